"""The best partial result: who chooses it, when it is a headline, and in whose words."""

import pytest
from bench import claim, proof, refutation, route, source

from albilich.cli.status import status_lines


def offer(bench, id, *premises, task=None, **more):
    best = [{"id": id, "left": f"All but {id}."}]
    reply = {"claims": [claim(id)], "inferences": [proof(id, *premises)], "best_results": best} | more
    return [x for x in bench.send(task or bench.force(duty="request"), **reply)["added"] if "inference" in x]


def best(bench):
    return (bench.run.status()["best"] or {}).get("claim")


def test_it_opens_the_report_and_status_only_when_every_step_is_reviewed_twice(bench):
    [under] = bench.add(claims=[claim("under")], inferences=[proof("under")])
    [top] = offer(bench, "top", "under")
    bench.accept(top, top, under)
    assert best(bench) is None and "Best partial" not in bench.report()
    assert [task.target for task in bench.approve("strict_verifier")] == [under]
    for text in (bench.report(), "\n".join(status_lines(bench.run))):
        order = ["Best partial result, reviewed twice", "The statement of top.", "unreviewed", "All but top."]
        assert sorted(order, key=text.index) == order
    assert bench.report().index("All but top.") < bench.report().index("2 of 2 claims")
    bench.run.steer("challenge", "under", "Why?")
    assert best(bench) is None


def test_only_the_leading_result_is_worth_second_reviews(bench):
    bench.add(claims=[claim("trifle")], inferences=[proof("trifle")])
    offer(bench, "a")
    assert [task.claim for task in bench.approve("strict_verifier")] == ["trifle", "a", "a"]


def test_a_later_choice_leads_once_it_is_checked_and_gives_way_if_it_falls(bench):
    offer(bench, "a")
    bench.approve("strict_verifier")
    [later] = offer(bench, "b")
    assert best(bench) == "a"
    bench.approve("strict_verifier")
    assert best(bench) == "b"
    bench.run.steer("retract", later)
    assert best(bench) == "a"


@pytest.mark.parametrize("blind", [True, False])
def test_one_who_had_not_seen_the_leader_does_not_displace_it_and_the_advisor_may(bench, blind):
    early = None if blind else bench.force()
    offer(bench, "a")
    offer(bench, "b", task=early or bench.force(duty="blind"))
    bench.approve("strict_verifier")
    assert best(bench) == "a"
    bench.add(role="advisor", worker="ada", best_results=[{"id": "b", "left": "Little."}])
    bench.approve("strict_verifier")
    assert bench.run.status()["best"].items() >= {"claim": "b", "chosen_by": "ada", "left": "Little."}.items()


def test_it_says_what_it_rests_on_and_what_the_routes_lack(bench):
    bench.add(
        claims=[claim("goal")], routes=[route("goal")], definitions=[{"id": "tame", "text": "Tame is odd."}]
    )
    offer(bench, "a", "book", sources=[source("book")], claims=[{"id": "a", "statement": "3 is [@tame]."}])
    bench.approve("strict_verifier")
    found = bench.run.status()["best"]
    assert (found["conditional_on"], found["open"], found["definitions"]) == (
        ["book"],
        ["goal"],
        {"tame": "Tame is odd."},
    )
    for text in (bench.report(), "\n".join(status_lines(bench.run))):
        assert "only if we may rely on" in text.partition("All but a.")[0]


def test_a_refutation_is_never_printed_as_a_theorem(bench):
    offer(bench, "strong", inferences=[refutation("strong")])
    bench.approve("counterexample_validator")
    assert "The following is false." in bench.report()
    assert "This is FALSE: The statement of strong." in "\n".join(status_lines(bench.run))


def test_it_is_withheld_while_a_counterexample_awaits_review(bench):
    offer(bench, "a")
    bench.approve("strict_verifier")
    [against] = bench.add(inferences=[refutation("a")])
    assert best(bench) is None
    bench.reject(against)
    assert best(bench) == "a"


def test_with_no_choice_it_is_the_top_of_the_tallest_proof_and_says_so(bench):
    ids = bench.add(claims=[*map(claim, "abc")], inferences=[proof("a", "b"), proof("b"), proof("c")])
    bench.accept(*ids, *ids)
    assert best(bench) == "a" and "not for its worth" in bench.report()
    bench.solved()
    assert best(bench) is None


def test_partial_ok_stops_at_it(make):
    offer(bench := make(completion="partial_ok"), "a")
    bench.approve()
    assert (bench.run.status()["stop_reason"], best(bench)) == ("partial", "a")


def test_status_says_who_remembered_what(bench):
    bench.send(bench.take(worker="ann"), remembered="Euclid did it.")
    assert bench.run.status()["remembered"] == [{"task": "task-1", "by": "ann", "text": "Euclid did it."}]


def test_the_writer_has_the_last_word_and_its_choice_is_reviewed_like_any(make):
    bench = make(max_research=1)
    bench.send(bench.take(), claims=[*map(claim, "abcd")], inferences=[*map(proof, "abcd")])
    bench.approve("strict_verifier")
    assert best(bench) == "d"
    bench.send(bench.take("writer"), best_results=[{"id": "a", "left": "Little."}])
    assert best(bench) == "d"
    bench.approve()
    assert (best(bench), bench.run.status()["stop_reason"]) == ("a", "budget")


def test_the_report_has_the_current_notebook(bench):
    bench.add(notes=[{"kind": kind, "text": "Outdated."} for kind in ("obstacle", "dead_end")])
    notes = [
        {"kind": "obstacle", "text": "Squares.", "replaces": ["note-2", "note-3"]},
        {"kind": "evidence", "on": "guess", "text": "Up to 99."},
    ]
    bench.add(claims=[claim("guess", parked=True)], notes=notes)
    report = bench.report()
    assert all(words in report for words in ("Squares.", "statement of guess.", "Up to 99."))
    assert "Outdated." not in report
    assert "replaced by note-5" in bench.run.use("lookup", {"id": "note-2"})["text"]


def test_the_answer_to_one_question_is_no_partial_result_of_the_next(bench):
    bench.solved()
    bench.run.extend("And for cubes?")
    assert best(bench) is None
    offer(bench, "part", task=bench.take())
    bench.approve("strict_verifier")
    assert best(bench) == "part" and "All but part." in bench.report()
