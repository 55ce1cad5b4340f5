"""`add`: a person's lemma, proof, conjecture, definition or note."""

import json
from contextlib import suppress

import pytest
from audit.driver import Audit, pointing
from bench import Bench, claim, proof, rejection, source
from click.testing import CliRunner
from contributing.project import DRAFT, NOTATION, Project
from hypothesis import given, settings
from hypothesis import strategies as st

from albilich import AlbilichError
from albilich.cli.main import main
from albilich.kernel import objects as o
from albilich.planning.contributed import KINDS


@pytest.fixture
def p(tmp_path):
    return Project(tmp_path).read()


def arguments(done):
    return [(c["id"], x["refutes"], x["cites"]) for c in done["claims"] for x in c["arguments"]]


@pytest.mark.parametrize(
    ("text", "more"),
    [
        (r"\begin{proof}[Proof of Lemma~\ref{gap}]Halve it, by \ref{closed}.\end{proof}", {}),
        ("## Proof of gap\n\nHalve it, by [@closed].", {}),
        ("**Proof of [@gap].** Halve it, by `closed`. ∎", {}),
        ("Proof of Lemma 2. Halve it, by Lemma 1.", {}),
        ("*Proof.* Halve it, by [@closed].", {"on": "gap"}),
        ("Halve it, by [@closed].", {"on": "gap", "kind": "proof"}),
        ("**Lemma.** For odd $n$, $(n+1)/2$ is\nan integer.\n\n*Proof.* Halve it, by [@closed].", {}),
    ],
)
def test_a_proof_of_a_claim_on_file(p, text, more):
    done = p.run.add(text, by="Emmy", **more)
    assert (done["added"], arguments(done)) == (["inference-3"], [("gap", False, ["closed"])])
    assert "Halve it" in p.state.objects["inference-3"].argument


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("**Counterexample to gap.** Take $n = 2$.", {}),
        ("**Counterexample** (to [@gap]). Take $n = 2$.", {}),
        (r"\begin{counterexample}Take $n = 2$.\end{counterexample}", {"on": "gap"}),
        ("Take $n = 2$ in [@gap].", {"on": "gap", "kind": "counterexample"}),
        ("**Proof of [@not:gap].** Take $n = 2$.", {}),
    ],
)
def test_a_counterexample(p, text, more):
    assert arguments(p.run.add(text, **more)) == [("gap", True, [])]
    assert p.status("gap") == "open"
    p.approve()
    assert p.status("gap") == "refuted"


def test_a_persons_proof_counts_only_through_reviews_and_is_credited(p):
    p.approve()
    p.run.add("**Proof of gap.** It is plain.", by="Emmy")
    assert (p.status("gap"), p.take("strict_verifier", "Emmy")) == ("open", None)
    p.review({"gap": rejection("It is not plain.")})
    assert p.run.add("**Proof of gap.**  It is\nplain.", by="Emmy")["added"] == []
    p.run.add("**Proof of gap.** An odd $n$ is $2k-1$.", by="Emmy")
    task = p.take("strict_verifier")
    assert "It is not plain." in task.packet and "Emmy" not in task.packet
    p.run.release(task.token)
    p.approve()
    assert (p.outcome, len(p.state.acceptors["inference-4"])) == ("solved", 2)
    assert "Written by Emmy" in p.report()
    p.replayed()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (r"\begin{conjecture}\label{x}$T(n)$ is rarely prime.\end{conjecture}", None),
        ("Conjecture: $T(n)$ is rarely prime.", None),
        ("$T(n)$ is rarely prime.", "conjecture"),
        ("$T(n)$ is rarely prime.", "lemma"),
    ],
)
def test_a_conjecture_is_an_open_claim_in_the_drafts_notation(p, text, kind):
    (added,) = p.run.add(text, kind=kind)["claims"]
    assert (added["status"], added["arguments"]) == ("open", [])
    statement = p.state.objects[added["id"]].statement
    assert statement.startswith("$T(n)$ is rarely prime.")
    assert added["id"] in [x.claim for x in iter(lambda: p.take("researcher"), None)]


def test_definitions_go_with_what_uses_them(tmp_path):
    text = DRAFT.replace(r"\begin{document}", r"\newcommand{\N}{\mathbb N}\begin{document}")
    p = Project(tmp_path, text, "Is it so?").read()
    p.approve()
    assert len(p.run.add("**Definition.** A number is *dull* if it is even.")["definitions"]) == 1
    p.run.add(r"**Lemma.** Some $T(n)$ with $n \in \N$ is dull." + "\n\n*Proof.* Take $3$.")
    packet = p.take("strict_verifier").packet
    assert all(words in packet for words in ("if it is even", NOTATION, r"\mathbb N"))


@pytest.mark.parametrize(
    "heading",
    [
        *("## Proof of gap\n\n", "##\xa0Proof of gap\n", "Proof of gap. ", "**Proof of Lemma gap.** "),
        *("## Proof of gap (by induction)\n", "## Proof of `gap`, again\n", "## Proof of gap: parity\n"),
    ],
)
def test_a_lemma_and_a_proof_that_uses_it(p, heading):
    done = p.run.add(f"**Lemma 5.** $n-1$ is even.\n\n*Proof.* Look. ∎\n\n{heading}By Lemma 5.")
    assert arguments(done) == [("lemma-5", False, []), ("gap", False, ["lemma-5"])]


def test_it_cites_a_models_claims_sources_and_definitions(tmp_path):
    b = Bench(tmp_path / "run.albilich")
    b.add(
        claims=[claim("a"), claim("b")], sources=[source("s")], definitions=[{"id": "d", "text": "A notion."}]
    )
    done = b.run.add("**Lemma 1.** It is [@d].\n\n*Proof.* By [@a], [@not:b] and [@s].")
    assert arguments(done) == [("lemma-1", False, ["a", "not:b", "s"])]
    assert o.citations(b.state.objects["lemma-1"].statement) == ["d"]
    assert len(b.state.all(o.Source)) == len(b.state.all(o.Definition)) == 1


def test_prose_that_may_be_a_hypothesis_goes_to_a_reader_while_research_goes_on(p):
    done = p.run.add("Suppose that $n$ is prime.\n\n**Lemma 7.** $n$ is odd.\n\n*Proof.* Look.")
    assert (done["entered"], p.take("researcher").claim) == (False, "gap")
    p.read(pointing([{"sentences": "<Suppose>", "kind": "context"}]))
    (context,) = o.citations(p.state.objects["lemma-7"].statement)
    assert p.state.objects[context].text == "Suppose that $n$ is prime."
    p.replayed()


def test_a_reader_cannot_make_a_new_claim_of_one_on_file(p):
    p.run.add("Now for it.\n\n**Proof of gap.** By [@closed]. ∎")
    p.read(
        pointing(
            [{"sentences": "<Pair>", "kind": "quoted"}, {"sentences": "<is an integer>", "kind": "assertion"}]
        )
    )
    assert list(p.run.status()["claims"]) == ["closed", "gap", "main"]
    assert p.state.premises["inference-3"] == ("closed",)


def test_a_note_reaches_researchers_whole_and_no_reviewer(p):
    note = "# Idea\n\nTry [@nothing] and parity. " + "Then go on. " * 300 + "The end."
    assert p.run.add(note, on="main")["notes"]
    assert p.run.add(note, on="main")["added"] == []
    assert not any("parity" in task.packet for task in p.approve())
    assert note in p.take("researcher").packet


def test_it_is_added_while_a_model_works_on_the_same_claim(p):
    task = p.take("researcher")
    p.run.add("**Proof of gap.** An odd $n$ is $2k-1$.")
    p.send(task, inferences=[proof("gap")])
    p.approve()
    assert p.outcome == "solved"
    p.replayed()


@pytest.mark.parametrize(
    ("text", "more", "error"),
    [
        ("**Proof of nothing.** Look.", {}, "line 1: this argument is about no claim"),
        ("**Lemma.** So.\n\n*Proof.* Yes.\n\n**Proof of gapp.** Look.", {}, "Is it 'gap'"),
        ("**Proof of gap.**\nBy [@closd].", {}, r"line 2: \[@closd\] is nothing here"),
        (r"\begin{lemma}So.\end{lemma}\begin{proof}By \ref{closd}.\end{proof}", {}, "closd"),
        ("Look.", {"kind": "proof"}, "about no claim"),
        ("Look.", {"kind": "proof", "on": "root"}, "no claim 'root'"),
        ("Look.", {"kind": "poem"}, "The kinds are"),
        ("Look.", {"by": "A\x07"}, "one line"),
        ("lemma.tex", {}, "name of a file"),
        ("\n", {}, "no text"),
        ("**Lemma.** " + "So it is. " * 3_000, {}, "over 20,000"),
    ],
)
def test_what_cannot_be_added_is_refused_with_its_cause(p, text, more, error):
    before = p.state.revision
    with pytest.raises(AlbilichError, match=error):
        p.run.add(text, **more)
    assert p.state.revision == before


def test_a_solved_run_hears_a_counterexample_and_says_that_a_conjecture_gets_no_work(p):
    p.run.add("**Proof of gap.** An odd $n$ is $2k-1$.")
    p.approve()
    assert "use `extend`" in p.run.add("Conjecture: More is true.")["warnings"][0]
    p.run.add("**Counterexample to gap.** Take $n = 2$.")
    assert p.outcome == "open"
    p.run.submit(p.take("counterexample_validator").token, rejection("Two is even."))
    assert p.outcome == "solved"
    p.replayed()


def test_what_the_kernel_refuses_once_it_has_been_read_is_listed_and_holds_nothing_up(p):
    p.run.add("Hello there.\n\n**Definition.** The notation of this earlier problem. It is so.")
    p.read(pointing())
    assert "only an import may use" in p.run.status()["contributions"][-1]["left_out"][0]["what"]
    p.replayed()


PIECES = [
    *("**Lemma 1.** ", "**Proof.** ", "## Proof of gap\n", "Counterexample to main. ", "**Definition.** "),
    *(r"\begin{lemma}", r"\end{lemma}", r"\begin{proof}", r"\end{proof}", r"\label{gap}", r"\ref{closed} "),
    *(
        "[@gap] ",
        "[@not:main] ",
        "`closed` ",
        "[@",
        "By Lemma 1. ",
        r"\cite{a} ",
        "So it is. ",
        "∎",
        "\n\n",
        "$",
    ),
]


def test_any_text_is_refused_or_enters_with_no_trust(p):
    @settings(max_examples=120, derandomize=True, deadline=None)
    @given(
        st.lists(st.sampled_from(PIECES), min_size=3, max_size=9),
        st.sampled_from([None, *KINDS]),
        st.booleans(),
    )
    def add(pieces, kind, on):
        with suppress(AlbilichError):
            p.run.add("".join(pieces), kind=kind, on="gap" if on else None)
        p.read(pointing())

    add()
    status = p.run.status()
    assert all(x["entered"] for x in status["contributions"]) and len(p.state.all(o.Inference)) > 10
    assert not any(
        x["what"].startswith("All of it") for text in status["contributions"] for x in text["left_out"]
    )
    assert {x["status"] for x in status["claims"].values()} == {"open"}
    p.replayed()


def test_an_audit_takes_none(tmp_path):
    with pytest.raises(AlbilichError, match="is an audit"):
        Audit(tmp_path).start().run.add("**Lemma.** So.")


def test_from_the_command_line(p, tmp_path):
    (file := tmp_path / "proof.md").write_bytes("**Proof of gap.** Größe,\r\nby [@closed].".encode("utf-16"))
    said = CliRunner().invoke(main, ["add", str(p.path), str(file), "--by", "Emmy"]).output
    assert "credited to Emmy" in said and "proof inference-3, from closed: awaits review" in said
    piped = CliRunner().invoke(main, ["add", str(p.path), "-", "--as", "lemma", "--json"], input="So it is.")
    assert p.state.objects[json.loads(piped.stdout)["claims"][0]["id"]].statement == "So it is."
