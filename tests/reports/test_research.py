"""What the report says about each kind of run, read from its Markdown."""

import re
import subprocess
import sys

import pytest
from bench import claim, proof, refutation, route, source
from program import albilich
from reports import samples

from albilich import AlbilichError


def report(bench):
    return bench.run.report("md").decode()


def part(text, title):
    return text.split(f"\n## {title}\n")[1].split("\n## ")[0]


def test_a_solution_comes_in_dependency_order_with_its_reviews(bench):
    bench.solved()
    text = report(bench)
    assert "**Answer:** Yes" in part(text, "Solved, informally verified")
    assert re.findall(r"#### (.*)\n\n\(`(.*?)`", text) == [
        ("Lemma 1", "deep"),
        ("Lemma 2", "middle"),
        ("Theorem 3", "main"),
    ]
    assert "It follows for main, by [Lemma 2](#lemma-2)." in text
    basis = part(text, "What this rests on")
    assert "informal verification" in basis
    assert len(re.findall(r"2 accepting reviews, by worker-\d+, worker-\d+", basis)) == 3
    assert "not reviewed" in part(text, "Overview")
    assert bench.run.desk.store.head in text
    assert "token" not in text and "replay" not in text and "What remains" not in text


def test_a_deadlock_over_a_definition_shows_the_last_objection(bench):
    definitions = [{"id": "d", "text": "Tame means slow."}]
    bench.add(definitions=definitions, claims=[claim("a")], inferences=[proof("a", "d")], routes=[route("a")])
    for number in range(3):
        bench.approve("strict_verifier")
        fault = {"kind": "error", "on": "d", "where": "slow", "problem": f"Objection {number}."}
        bench.integrate("to-a", findings=[fault])
    bench.approve()
    for text in (part(report(bench), "Not solved"), albilich("status", bench.path).stdout):
        assert "Objection 2." in text and "Objection 1." not in text


def test_a_challenge_withdraws_the_answer_and_the_overview(bench):
    bench.solved()
    bench.run.steer("challenge", "middle", "Why $n > 0$?")
    text = report(bench)
    assert "Solved" not in text and "Theorem" not in text
    assert "withdrawn" in part(text, "Not solved")
    assert "left out" in part(text, "Overview") and "Nothing to add" not in text
    assert "says the user: Why $n > 0$?" in part(text, "What remains")
    assert re.findall(r"\(`(.*?)`", part(text, "Partial results")) == ["deep"]


def test_a_recalled_source_is_named_on_every_claim_above_it_until_it_is_checked(bench):
    bench.add(
        claims=[claim("main"), claim("step"), claim("free")],
        sources=[source("book")],
        inferences=[proof("main", "step", "free"), proof("step", "book"), proof("free")],
        routes=[route("main")],
    )
    bench.approve()
    text = report(bench)
    assert r"only if we may rely on [\[1\]](#1)" in part(text, "Solved only conditionally")
    assert re.findall(r"`(\w+)`, \*\*informally verified, conditional on", text) == ["step", "main"]
    assert part(text, "Where a referee should start").startswith(
        "\n1. [Lemma 2](#lemma-2): it cites a recalled"
    )
    samples.quoted(bench, "book")
    text = report(bench)
    assert "conditional" not in text
    assert "**checked**" in part(text, "What this rests on") and samples.BOOK in part(text, "References")


def test_an_assumption_stands_beside_the_answer(bench):
    bench.run.steer("assume", text="Every $n$ is small.")
    samples.argued(bench, "By [@given-1].")
    text = report(bench)
    assert "The proof assumes" in part(text, "Solved, informally verified")
    assert "Every $n$ is small (**granted**: an assumption)" in part(text, "What this rests on")


def test_an_unsolved_run_gives_results_leaves_objections_and_dead_ends(make):
    bench = make(samples.PROBLEM)
    samples.unsolved(bench, samples.computed(bench))
    text = report(bench)
    assert "3 of 6 claims verified (1 only conditionally), 1 refuted" in text
    assert r"$n \in \mathbb{Z}$" in part(text, "The problem") and "newcommand" not in text
    assert "#### Refuted claim" in part(text, "Partial results")
    leaves, waiting, _, objections = part(text, "What remains").split("\n### ")[1:]
    assert re.findall(r"\(`(.*?)`", leaves) == ["no-large"]
    assert "`main`, **open**" in waiting and "It needs [Open claim 5]" in waiting
    assert "is used for every $k$ at once" in objections
    assert "Sieve bounds" in part(text, "Dead ends")
    assert "**reproduced**" in text and "[2, 3, 5, 7, 11, 13, 17, 19]" in part(text, "Appendix: computations")


def test_a_contradicted_proof_is_not_a_solution(bench):
    bench.solved()
    bench.add(inferences=[refutation("middle")])
    text = report(bench)
    assert "contrary evidence: [Argument 1]" in part(text, "Not solved")
    assert "**integrated, but contradicted**" in text and "Answer:" not in text


def test_a_disputed_claim_is_no_partial_result(bench):
    inferences = bench.add(claims=[claim("both")], inferences=[proof("both"), refutation("both")])
    bench.accept(*inferences)
    bench.accept(*inferences)
    assert bench.status("both") == "disputed"
    text = report(bench)
    assert "#### Disputed claim 1" in text and "Partial results" not in text


def test_a_complete_proof_is_no_solution_before_its_integration(bench):
    bench.accept(*bench.chain("main"))
    assert "has not had all its reviews" in part(report(bench), "Not solved")


def test_a_cited_refutation_reads_as_a_negation(bench):
    claims = [claim("guess"), claim("main")]
    bench.accept(*bench.add(claims=claims, inferences=[refutation("guess"), proof("main", "not:guess")]))
    assert "by the negation of [Refuted claim 1]" in report(bench)


def test_a_long_problem_follows_what_the_result_rests_on(make, bench):
    def sections(bench):
        return re.findall("(?m)^## (The problem|What this rests on)", report(bench))

    assert (
        sections(bench) == sections(make("Is it so? " * 200))[::-1] == ["The problem", "What this rests on"]
    )


def test_many_steps_keep_the_first_page_short(bench):
    samples.large(bench, 40)
    text = report(bench)
    assert part(text, "What this rests on").count("\n- ") == 2
    assert len(re.findall(r"(?m)^\d\. ", part(text, "Where a referee should start"))) == 3


@pytest.mark.parametrize("format", ["md", "html", "tex"])
def test_a_replay_is_labelled(make, format):
    text = make(replay=True).run.report(format).decode()
    assert "Not solved (replay)" in text and "This run is a replay" in text


def test_the_past_never_shows_a_solution_between_its_challenge_and_its_lapse(bench):
    bench.solved()
    revision = bench.state.revision
    bench.run.steer("challenge", "deep", "No.")
    history = bench.run.timeline()
    assert history.at(revision).integrations
    assert not history.at(revision + 1).integrations


def test_an_unknown_format_is_refused(bench):
    with pytest.raises(AlbilichError, match="md, html, tex, pdf"):
        bench.run.report("docx")


def test_markdown_loads_no_typesetter(bench):
    code = (
        "import sys, albilich; albilich.Run.open(sys.argv[1]).report();"
        "print(*{'typst', 'starlette', 'markupsafe'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, bench.path], text=True).strip() == ""
