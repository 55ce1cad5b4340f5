"""A run that starts from the user's draft."""

import json

import pytest
from audit.driver import lemma, pointing, tex
from bench import Bench, claim, proof, refutation, rejection, route
from click.testing import CliRunner
from contributing.project import DRAFT, NOTATION, Project

from albilich import AlbilichError, Run
from albilich.cli.main import main
from albilich.kernel import objects as o
from albilich.scheduler.plan import plan


def offered(project):
    return [(x.duty, x.target) for x in plan(project.state).offers]


def test_a_draft_is_read_reviewed_strictly_and_its_gap_is_researched_until_it_is_solved(tmp_path):
    p = Project(tmp_path)
    assert [duty for duty, _ in offered(p)] == ["read"]
    p.read()
    assert list(p.run.status()["claims"]) == ["closed", "gap", "main"]
    assert p.state.premises["inference-2"] == ("closed", "gap")
    assert offered(p) == [("review", "inference-1"), ("review", "inference-2"), ("prove", "gap")]
    assert p.take("strict_verifier", "Ada") is None
    reviews = p.approve()
    assert all(NOTATION in task.packet for task in reviews)
    assert not p.state.lenient
    task = p.take()
    assert (task.role, task.claim) == ("researcher", "gap")
    assert "I have no idea yet" in task.packet
    p.send(task, inferences=[proof("gap")])
    p.approve()
    assert p.outcome == "solved"
    assert {len(p.state.acceptors[f"inference-{n}"]) for n in (1, 2, 3)} == {2}
    report = p.report()
    assert report.count("Written by Ada") == 2
    assert "language models reviewed the proofs" in report and "harness" not in report and "()" not in report
    assert f"It has no proof there. Proved by {p.state.origin['inference-3'].worker}." in report
    assert p.replayed().status()["outcome"] == "solved"


def test_a_rejected_proof_is_repaired_and_a_false_lemma_refuted(tmp_path):
    p = Project(tmp_path).read()
    p.review({"closed": rejection("The pairing fails for odd n.")})
    assert {("prove", "closed"), ("stress", "closed"), ("prove", "gap")} <= {*offered(p)}
    task = p.force(target="closed", duty="prove")
    assert "The pairing fails for odd n." in task.packet
    p.send(task, inferences=[proof("closed")])
    p.send(p.force(target="gap", duty="prove"), inferences=[refutation("gap")])
    p.approve("strict_verifier", "counterexample_validator")
    assert (p.status("gap"), p.status("main"), p.outcome) == ("refuted", "open", "open")
    assert ("prove", "main") in offered(p)
    p.send(p.force(target="main", duty="prove"), inferences=[proof("main", "closed")])
    p.approve()
    assert p.outcome == "solved"
    assert "Refuted by worker-" in p.report()
    p.replayed()


def test_with_a_problem_a_researcher_is_shown_the_draft_and_names_the_route(tmp_path):
    text = DRAFT.replace(r"\begin{document}", r"\newcommand{\half}{/2}\begin{document}").replace(
        "(n+1)/2$.", r"(n+1)\half$."
    )
    p = Project(tmp_path, text, "When does $n$ divide $1 + \\dots + n$?").read()
    assert not p.run.status()["routes"]
    assert r"\newcommand{\half}{/2}" in p.approve()[0].packet
    p.send(p.take("researcher"), inferences=[proof("gap")])
    p.approve()
    task = p.take("researcher")
    assert task.claim is None
    assert "For odd $n$, $n$ divides $T(n)$." in task.packet
    p.send(task, routes=[route("main")])
    p.approve()
    assert p.outcome == "solved"


def test_a_broken_reference_is_no_claim_that_a_researcher_could_prove(tmp_path):
    p = Project(tmp_path, tex(lemma("main", "All is well.", r"By \ref{gone}.\input{lost}", "theorem"))).read()
    assert list(p.run.status()["claims"]) == ["main"]
    left = [x["what"] for x in p.run.status()["contributions"][0]["left_out"]]
    assert len(left) == 2 and "gone" in left[0] and "lost" in left[1]
    assert "Left out, at draft.tex:6" in p.report()


def test_every_sentence_is_in_some_object(tmp_path):
    long = "".join(f"Step {n} is long and holds. " for n in range(1_600))
    body = (
        "An opening thought.\n\\begin{definition}A number is \\emph{dull} if it is even.\\end{definition}\n"
        + lemma("guess", "No prime is dull.", kind="conjecture")
        + lemma("aside", "Nobody uses this remark.", kind="remark")
        + lemma("long", "A tiring fact.", long)
        + lemma("known", r"\cite{Euclid} There are many primes.")
        + lemma("main", "All is well.", r"By \ref{known}.", "theorem")
        + "A closing thought."
    )
    p = Project(tmp_path, tex(body)).read()
    kept = " ".join(getattr(x, "text", "") for id, x in p.state.objects.items() if id != o.ROOT)
    for words in ("opening thought", "it is even", "No prime", "this remark", "Step 1599", "closing thought"):
        assert words in kept
    assert {"guess", "long", "known"} <= p.run.status()["claims"].keys()
    assert "too long" in p.run.status()["contributions"][0]["left_out"][0]["what"]
    p.approve()
    assert p.outcome == "conditional"


def test_an_edited_draft_keeps_its_reviews_and_what_models_have_corrected(tmp_path):
    p = Project(tmp_path).read()
    p.accept("inference-1")
    p.add(claims=[claim("mended", supersedes="gap")])
    before = p.state.revision
    again = p.run.add(p.draft, kind="draft")
    assert (again["added"], again["warnings"]) == ([], [])
    assert p.state.revision == before
    p.edit("Combine", "Put together").edit("Pair $k$", "Match $k$")
    assert list(p.run.status()["claims"]) == ["closed", "gap", "main", "mended"]
    assert (p.status("closed"), p.state.retracted) == ("informally_verified", {"inference-2"})
    p.edit("$n$ divides", "$n$ is a factor of")
    assert p.state.successor["main"] == "main.v2"
    assert len(p.run.status()["contributions"]) == 1
    assert "`amend` corrects it" in p.run.add(p.draft, kind="draft")["warnings"][0]
    p.replayed()


def test_a_version_that_was_replaced_before_it_was_read_never_enters(tmp_path):
    p = Project(tmp_path)
    p.edit("Pair $k$", "Match $k$")
    assert [x.argument[:5] for x in p.state.all(o.Inference)] == ["Match", "Combi"]
    p.replayed()


def test_an_import_brings_a_drafts_results_with_their_author_and_no_more_trust(tmp_path):
    p = Project(tmp_path).read()
    p.approve()
    other = Bench(tmp_path / "other.albilich", p.state.objects[o.ROOT].text)
    assert other.run.import_run(p.run) == ["run.closed"]
    assert (other.status("run.closed"), other.status("run.main")) == ("informally_verified", "open")
    assert {other.state.origin[x.id].worker for x in other.state.all(o.Inference)} == {"Ada"}
    other.add(inferences=[proof("run.gap")], routes=[route("run.main", None, stance="proves")])
    other.approve()
    assert other.outcome == "solved"
    assert {len(other.state.acceptors[x.id]) for x in other.state.all(o.Inference)} == {2}
    assert other.run.check()["valid"]


def theorem(label, statement, by=""):
    return lemma(label, statement, by and rf"By \ref{{{by}}}.", "theorem")


@pytest.mark.parametrize(
    ("body", "chosen"),
    [
        (theorem("a", "Big.", "b") + theorem("b", "Small."), "Big."),
        (theorem("a", "Big.") + lemma("c", "Follows.", r"By \ref{a}.", "corollary"), "Big."),
        (theorem("thm:main", "Big.") + theorem("b", "Small.", "thm:main"), "Big."),
        (theorem("a", "Big.") + theorem("b", r"\cite{X} Theirs."), "Big."),
        (lemma("a", "Small.", "Clear.") + lemma("c", "Hoped.", kind="conjecture"), "Hoped."),
    ],
)
def test_the_main_theorem_is_the_problem(tmp_path, body, chosen):
    p = Project(tmp_path, tex(body)).read()
    assert p.state.objects[o.ROOT].text.endswith(f"Prove or disprove:\n\n{chosen}")
    (only,) = p.state.all(o.Route)
    assert p.state.objects[only.conclusion].statement == chosen


def test_the_problem_has_no_layout_and_raises_no_alarm(tmp_path):
    p = Project(
        tmp_path, DRAFT.replace(r"\begin{document}", r"\title{Sums of Integers}\begin{document}\maketitle")
    ).read()
    assert not any("maketitle" in getattr(x, "text", "") for x in p.state.objects.values())
    found = p.run.problem()
    assert (found["missing_papers"], found["broken_references"], found["undefined_macros"]) == ([], [], [])


@pytest.mark.parametrize(
    "given",
    ["## Given\n\n- Every group is cyclic.", "**Given:**\n- Every group is cyclic.",
     "\\paragraph{Given}\\begin{itemize}\\item Every group is cyclic.\\end{itemize}"],
)  # fmt: skip
def test_a_draft_grants_nothing(tmp_path, given):
    p = Project(tmp_path, f"{given}\n\n**Theorem 1.** All is well.", name="draft.md").read(pointing())
    found = p.run.problem()
    assert ("is cyclic" in found["problem"], found["granted"], len(p.state.all(o.Route))) == (True, [], 1)


def test_after_an_amendment_the_corrected_draft_is_solved_and_replays(tmp_path):
    p = Project(tmp_path).read()
    p.approve()
    p.run.amend(p.state.objects[o.ROOT].text.replace("For odd $n$", "For odd $n > 0$"))
    p.edit("For odd $n$, $n$ divides", "For odd $n > 0$, $n$ divides")
    p.run.add("**Proof of gap.** An odd $n$ is $2k-1$.")
    p.approve()
    assert (p.outcome, p.run.status()["route"]) == ("solved", "to-main.v2")
    p.replayed()


def test_the_problem_has_the_notation_of_a_long_markdown_draft(tmp_path):
    history = "".join(f"People have long wondered about item {n}. " for n in range(600))
    text = (
        f"# Sums\n\nThroughout, $G$ is a finite group.\n\n{history}\n\n**Theorem 1.** $G$ is *tame*.\n\n"
        "*Proof.* Look. ∎\n\n**Definition 2.** A group is *tame* if it is small.\n"
    )
    p = Project(tmp_path, text, name="draft.md")
    problem = p.state.objects[o.ROOT].text
    assert "$G$ is a finite group" in problem and "if it is small" in problem and len(problem) < 9_000
    p.read(pointing())
    assert list(p.run.status()["routes"]) == ["to-theorem-1"]


@pytest.mark.parametrize(
    ("text", "more", "error"),
    [
        ("Just some thoughts.", {}, "sets out no theorem"),
        (DRAFT, {"main": "x"}, "closed, gap, main"),
        (" ", {}, "no text"),
    ],
)
def test_a_draft_that_cannot_be_used_leaves_no_run(tmp_path, text, more, error):
    with pytest.raises(AlbilichError, match=error):
        Run.from_draft(tmp_path / "run.albilich", text, **more)
    assert not list(tmp_path.iterdir())


def test_init_from_a_draft(tmp_path):
    (draft := tmp_path / "draft.tex").write_text(DRAFT)
    done = CliRunner().invoke(
        main, ["init", "--from", str(draft), "--by", "Ada", "--main", "Lemma 2", "--json"]
    )
    status = json.loads(done.stdout)
    assert (status["run"], status["contributions"][0]["by"]) == (str(tmp_path / "draft.albilich"), "Ada")
    with Run.open(status["run"]).reading() as state:
        assert "Prove or disprove:\n\nFor odd $n$, $(n+1)/2$" in state.objects[o.ROOT].text
    assert "a PROBLEM, or a draft" in CliRunner().invoke(main, ["init"]).output
