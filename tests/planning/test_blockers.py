"""What a route lacks, as `status` and the dashboard both give it."""

from bench import claim, proof, refutation, route, source

from albilich.cli.status import status_lines
from albilich.planning import blockers as why
from albilich.reports.describe import inference_status
from albilich.scheduler.budget import part_used


def tangled(bench):
    """A route that lacks one thing of each kind, beside claims that it does not need."""
    needs = ("bare", "fresh", "doubted", "doomed", "hen", "cited", "once")
    bench.add(claims=[claim(f"stray-{n}") for n in range(4)])
    main, _, doubted, doomed, hen, egg, cited, once, against = bench.add(
        claims=[claim(id) for id in ("main", *needs, "egg", "false", "under-false")],
        sources=[source("book")],
        inferences=[
            *(proof("main", *needs), proof("fresh"), proof("doubted")),
            *(proof("doomed", "false", "under-false"), proof("hen", "egg"), proof("egg", "hen")),
            *(proof("cited", "book"), proof("once"), refutation("false")),
        ],
        routes=[route("main")],
    )
    bench.accept(main, doubted, doomed, hen, egg, cited, cited, once, against)
    bench.run.steer("challenge", "doubted", "Why?")
    return doomed


def test_a_route_lacks_all_that_it_lacks_and_nothing_else(bench):
    doomed = tangled(bench)
    assert list(bench.run.status()["blockers"].items()) == [
        ("bare", why.UNPROVED),
        ("doomed", why.FROM_REFUTED),
        ("hen", why.CIRCULAR),
        ("egg", why.CIRCULAR),
        ("doubted", why.CHALLENGED),
        ("fresh", why.UNREVIEWED),
        ("book", why.RECALLED),
        ("once", why.SHORT),
    ]
    assert inference_status(bench.state, doomed) == "rests on a refuted claim"
    blocking, _, rest = "\n".join(status_lines(bench.run)).partition("needed by no route")
    assert "`bare`" in blocking and "stray" not in blocking and "stray-3" in rest


def test_a_complete_route_lacks_its_last_check(bench):
    bench.chain("main")
    bench.approve("strict_verifier")
    assert bench.run.status()["blockers"] == {"to-main": why.UNJUDGED}
    bench.approve()
    assert bench.run.status()["blockers"] == {}


def test_the_part_used_is_that_of_the_tightest_limit(make):
    bench = make(max_tasks=4, max_minutes=10)
    assert part_used(bench.state, 0) == ""
    bench.chain("main")
    assert part_used(bench.state, 60) == "25% of the tasks allowed"
    assert part_used(bench.state, 300) == "50% of the time allowed"
