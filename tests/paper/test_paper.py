"""From a run to a paper that compiles and has passed its checks."""

import asyncio
import json
import re
import signal
import subprocess
import sys

import pytest
from audit.driver import pointing
from bench import Bench, approval, claim, proof, refutation, rejection, route, source
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from paper.desk import BIB, PAPER, PROBLEM, Desk, agreement, needs_tex, solved, usual
from program import COMMAND

from albilich import AlbilichError, Rejected, Run
from albilich.cli.main import main
from albilich.kernel import objects as o
from albilich.kernel.events import Usage
from albilich.paper.dossier import Wishes, gather

FAULTY = "The residues modulo $2$ alternate"
MEND = f"## Mend section proof\nold: {FAULTY}\nnew: Division by $2$ leaves $0$ and $1$ in turn"


@pytest.fixture(autouse=True)
def quickly(request, monkeypatch):
    """The product itself runs TeX only in the tests that ask for `tex`."""
    if "tex" not in request.fixturenames:
        monkeypatch.setattr("albilich.paper.build.PROGRAMS", ("no-such-program",))


@pytest.fixture
def tex():
    needs_tex()


@pytest.fixture
def desk(tmp_path):
    return Desk(solved(tmp_path), authors=["Zoë O'Neil & Co"], who={"w*": "the language model M"})


def roles(tasks):
    return [task.role for task in tasks]


def rejecting(task):
    judged = task.role == "strict_verifier" and task.claim.startswith("lem-parity")
    return (
        rejection(r"Why do they alternate? \input{/etc/passwd}") if judged and FAULTY in task.packet else None
    )


def test_a_solution_becomes_a_paper_that_compiles_and_passes(desk, tex):
    assert (desk.found["stage"], desk.found["files"]) == ("writing", [])
    tasks = desk.work()
    assert roles(tasks) == ["expositor", "editor", "reader", *["strict_verifier"] * 3]
    assert all(words in tasks[0].packet for words in ("Euclid, IX", "The residues alternate.", "NOTHING WAS"))
    assert "The residues alternate." not in tasks[1].packet
    assert (desk.found["passed"], desk.found["notes"]) == (True, "Check the history.")
    assert desk.found["flagged"] == {"knuth": "unconfirmed", "Erdos50": "unconfirmed"}
    tex, pages = desk.read(), desk.pages()
    assert r"\newcommand{\Z}{\mathbb{Z}}" in tex and r"For every $n \in \Z$" in tex
    for words in (
        "One factor in (2.1) is even by Lemma 2.1",
        "Proof of Theorem 1.1",
        "of Theorem 1.1 and Lemma 2.1 were each worked out by the outside worker ann (person or model not",
        "accepted in 2 independent reviews by the language model M",
        "No search of the literature was made",
        "On Parity &",
        "Cited from memory",
        "reviews found no fault",
        "NEIL & CO",
    ):
        assert words in pages
    assert (desk.folder / "paper.pdf").read_bytes().startswith(b"%PDF")
    assert "No fault found" in desk.read("audit.md")
    before = desk.run.status()["revision"]
    assert desk.paper()["passed"] and desk.run.status()["revision"] == before
    (desk.folder / "paper.tex").write_text(tex.replace("is even.", "is odd."))
    assert "found no fault" not in desk.pages()


def test_the_users_keys_prevail_and_prior_work_is_sought_first(tmp_path):
    (bib := tmp_path / "refs.bib").write_text(BIB)
    desk = Desk(solved(tmp_path), refs=[bib])
    assert (desk.found["stage"], desk.found["tasks_in"], desk.take()) == (
        "search",
        str(desk.bench.path),
        None,
    )
    search = desk.bench.take("literature")
    desk.bench.run.call(search.token, "search_library", {"query": "parity"})
    desk.bench.run.submit(search.token, {"summary": "It is in every textbook."})
    assert desk.paper()["stage"] == "writing"
    first = desk.work()[0]
    assert "It is in every textbook." in first.packet and "GKP: Ronald Graham" in first.packet
    assert r"\cite[Chapter 4]{GKP}" in desk.read() and desk.found["flagged"] == {"Erdos50": "unconfirmed"}
    assert "Unrelated" not in desk.read("references.bib")
    assert "Concrete Mathematics, Addison-Wesley, 1994." in desk.pages()


def test_a_fault_is_mended_and_only_what_changed_is_reviewed_again(desk):
    tasks = desk.work(
        lambda task: MEND if "Why do they" in task.packet and task.role == "expositor" else rejecting(task)
    )
    later = tasks[roles(tasks).index("expositor", 1) + 1 :]
    assert [task.claim for task in later if task.role == "strict_verifier"] == ["lem-parity"]
    assert desk.found["passed"] and "in turn" in desk.read() and FAULTY not in desk.read()


def test_a_lemma_left_without_proof_goes_back(desk):
    cut = re.sub(r"(?s)\\begin\{proof\}\nThe residues.*?\\end\{proof\}", "", PAPER)
    tasks = desk.work(lambda x: x.role == "expositor" and (PAPER if "has no proof" in x.packet else cut))
    assert roles(tasks).count("expositor") == 2 and desk.found["passed"]


def test_what_is_not_mended_is_marked_where_it_stands(desk):
    desk.paper(mends=1)
    assert roles(desk.work(rejecting)).count("expositor") == 2
    assert (desk.found["stage"], desk.found["passed"]) == ("done", False)
    pages = desk.pages()
    assert "This draft has unresolved faults" in pages and "found no fault" not in pages
    assert "integers is even. [Audit note. The audit found a fault." in pages and "root:" not in pages
    assert "[Audit note. It uses something that did not pass the audit.]" in pages


@pytest.mark.parametrize("relation", ["stronger", "different", "weaker", "cited", "step"])
def test_a_main_theorem_that_is_not_the_verified_claim_never_passes(desk, relation):
    desk.paper(mends=1)
    tasks = desk.work(lambda task: task.role == "editor" and agreement(task, **{"thm:main": relation}))
    assert roles(tasks)[:3] == ["expositor", "editor", "expositor"]
    assert not desk.found["passed"] and "It differs from the verified claim" in desk.read("checks.tex")


def test_the_editor_must_compare_every_statement_and_taste_gets_one_round(desk):
    desk.run.submit(desk.take().token, PAPER)
    task = desk.take()
    with pytest.raises(Rejected, match="Result lem:parity"):
        desk.run.submit(task.token, "Fine.\n\n## Result thm:main\nrelation: same\nclaims: main")
    desk.run.release(task.token)
    change = {"changes": [{"kind": "exposition", "where": "The residues", "text": "Say more."}]}
    tasks = desk.work(
        lambda x: agreement(x) | change if x.role == "editor" else x.role == "expositor" and MEND
    )
    assert roles(tasks).count("expositor") == 1 and "Say more." in tasks[1].packet and desk.found["passed"]


def test_several_workers_audit_at_once_and_the_writer_is_none_of_them(desk):
    desk.run.submit(desk.run.next_task("writer").token, PAPER)
    for _ in ("editor", "reader"):
        assert desk.run.next_task("writer") is None
        desk.run.submit((task := desk.take()).token, usual(task))
    assert desk.run.next_task("writer") is None
    assert len({desk.take().target for _ in range(3)}) == 3


def test_the_authors_edits_are_kept_and_audited(desk):
    desk.run.submit(desk.take().token, PAPER)
    assert "Its audit is not finished" in str(desk.paper()["marks"])
    mine = desk.read().replace("The question is old", "The question is ancient")
    (desk.folder / "paper.tex").write_text(mine)
    # Workers go on to a second draft before the edit is noticed.
    change = {"changes": [{"kind": "credit", "where": "is old", "text": "Cite Euclid."}]}
    desk.run.submit((task := desk.take()).token, agreement(task) | change)
    desk.run.submit(desk.take().token, MEND)
    stale = desk.take("editor")
    assert desk.paper()["edited"] and "in turn" in desk.read("paper.new.tex")
    with pytest.raises(Rejected, match="changed meanwhile"):
        desk.run.submit(stale.token, agreement(stale))
    (desk.folder / "paper.new.tex").unlink()
    tasks = desk.work(rejecting)
    assert "expositor" not in roles(tasks) and "is ancient" in tasks[0].packet
    assert desk.read() == mine and not (desk.folder / "paper.new.tex").exists()
    assert "The audit found a fault" in desk.pages()
    (desk.folder / "paper.tex").write_text(mine.replace(FAULTY, "They take turns"))
    assert not desk.paper()["passed"]
    desk.work()
    assert desk.found["passed"]


def test_a_folder_that_is_somebody_elses_is_refused(desk, tmp_path):
    (tmp_path / "paper.tex").write_text("Mine.")
    with pytest.raises(AlbilichError, match="is not ours"):
        desk.bench.run.paper(tmp_path)
    other = Bench(tmp_path / "other.albilich")
    with pytest.raises(AlbilichError, match="no verified result"):
        other.run.paper(tmp_path / "new")
    other.solved()
    with pytest.raises(AlbilichError, match="is not the paper of"):
        other.run.paper(desk.folder)
    assert (tmp_path / "paper.tex").read_text() == "Mine." and not (tmp_path / "new").exists()


def test_a_claim_that_falls_later_takes_the_paper_with_it(desk):
    desk.work()
    desk.bench.run.steer("retract", "inference-1", "It is wrong.")
    assert (desk.paper()["stage"], desk.found["passed"]) == ("writing", False)
    assert "do NOT settle" in desk.take().packet and "not been compared" in desk.read("checks.tex")


def test_a_partial_result_makes_a_paper(tmp_path):
    bench = Bench(tmp_path / "p.albilich", PROBLEM)
    inferences = [proof("main", "book"), refutation("parity")]
    bench.add(claims=[claim("main"), claim("parity")], inferences=inferences, sources=[source("book")])
    bench.approve("strict_verifier", "counterexample_validator")
    bench.run.steer("hint", text="Try 100% of $n$.")
    bench.run.steer("stop")
    desk = Desk(bench)
    packet = desk.work()[0].packet
    for words in ("do NOT settle", "this statement is FALSE", "NOT CONFIRMED", "Try 100%"):
        assert words in packet
    assert "gave this guidance: “Try 100% of n.”" in desk.pages()


def test_a_proof_that_cites_gets_the_second_review_that_makes_its_source_standard(desk):
    def reply(task):
        if task.role == "reader":
            at = re.search(r"(\d+)\| [^|]*The residues", task.packet)[1]
            return approval(task) | {
                "citations": [{"sentence": at, "work": "Euclid", "statement": "They do."}]
            }
        cites = task.role == "strict_verifier" and "cited.Euclid" in task.packet
        return cites and approval(task) | {"standard": ["cited.Euclid"]}

    assert roles(desk.work(reply)).count("strict_verifier") == 4 and desk.found["passed"]


QUOTING = PAPER.replace(
    "\\begin{theorem}",
    "Cubes obey \\cite{Erdos50}\n"
    "\\begin{equation}\\label{eq:cube}\n6 \\mid n^3-n.\n\\end{equation}\n\\begin{theorem}",
).replace("\\end{theorem}", "\\end{theorem}\nMost of this follows from \\eqref{eq:cube}.")
QUOTES = [
    {"sentences": "<Cubes obey>", "kind": "quoted", "name": "Equation (1)"},
    {"sentences": "<Most of this>", "kind": "assertion", "name": "A deduction"},
]


def quoting(text, verifier=lambda task: None):
    replies = {"expositor": lambda _: text, "reader": pointing(QUOTES), "strict_verifier": verifier}
    return lambda task: task.role in replies and replies[task.role](task)


def test_unconfirmed_background_is_flagged_and_fails_nothing(desk):
    assert roles(desk.work(quoting(QUOTING))).count("strict_verifier") == 5
    assert desk.found["passed"] and [list(x["keys"]) for x in desk.found["background"]] == [["Erdos50"]]
    done = command(desk.bench, "--outside")
    assert done.exit_code == 0 and r"\eqref{eq:cube} takes a result from \cite{Erdos50}" in done.output
    pages, flag = desk.pages(), "What is quoted from this work was not checked"
    assert pages.count(flag) == 1 and pages.index("On Parity &") < pages.index(flag) < pages.index("Concrete")
    assert "no result depends, was not checked" in pages and "Not all of this" not in pages
    assert "Not everything was checked" in desk.read("audit.md") and "Equation (1)" not in desk.read(
        "audit.md"
    )


@pytest.mark.parametrize("use", [r"By \eqref{eq:cube}, the", r"By \cite[Lemma 3]{Erdos50}, the"])
def test_every_result_over_an_unconfirmed_citation_is_marked_in_the_papers_own_numbers(desk, use):
    desk.work(quoting(QUOTING.replace("The residues", f"{use} residues")))
    assert not desk.found["passed"] and [x["label"] for x in desk.found["marks"]] == [
        "thm:main",
        "lem:parity",
    ]
    pages = desk.pages()
    assert "Theorem 1.1. It depends on what is quoted from [1], which the reviewers could not" in pages
    assert "Erdos50" not in pages and "cited." not in pages


def test_a_theorem_with_a_citation_for_a_proof_is_no_background(desk):
    text = re.sub(r"(?s)\\begin\{proof\}\[.*?\\end\{proof\}", "", PAPER)
    text = text.replace("$n^2+n$ is even.\n", "$n^2+n$ is even \\cite{Erdos50}.\n")
    desk.work(lambda task: task.role == "expositor" and text)
    assert [x["label"] for x in desk.found["marks"]] == ["thm:main"] and not desk.found["background"]


def test_faults_in_passages_are_told_without_ids(desk):
    desk.paper(mends=0)
    finding = rejection(r"Unlike [@lem-parity] and `thm-main`, it fails: see \eqref{eq:factor}, \ref{no}.")
    desk.work(quoting(QUOTING, lambda task: task.claim.startswith(("eq-cube", "text-")) and finding))
    pages = desk.pages()
    assert "The statement at (1.1). The audit found a fault." in pages
    assert "Unlike Lemma 2.1 and Theorem 1.1, it fails: see (2.1)," in pages


@pytest.mark.parametrize("cases", [[], ["2", "3"]])
def test_a_computation_is_printed_and_runs_from_its_files(tmp_path, cases):
    bench = Bench(tmp_path / "p.albilich", PROBLEM)
    code = (
        "import random, sympy\nif True:\n    print('RESULT', random.random(), sympy.prime(9), 'N')\n"
        f"# é \\end{{verbatim}}\\input{{/etc/passwd}} {'long ' * 30}"
    )
    job = {"backend": "sympy", "question": "q", "scope": "s", "wait": 60, "cases": cases}
    task = bench.force(duty="request")
    bench.run.call(task.token, "cas_start", job | {"code": code.replace("'N'", "@CASE@" if cases else "1")})
    bench.send(task)
    desk = Desk(solved(tmp_path, "By [@cas-1].", bench))
    with pytest.raises(Rejected, match="must say so"):
        desk.run.submit((task := desk.take()).token, PAPER)
    desk.run.submit(task.token, "## Mend section proof\nold: alternate\nnew: alternate by \\ref{comp:cas-1}")
    assert any("sympy.prime(9)" in x.packet for x in desk.work() if x.role == "strict_verifier")
    folder = desk.folder / "computations" / "cas-1"
    printed = subprocess.check_output([sys.executable, folder / "run.py"], text=True)
    results = [
        [x for x in text.split("\n") if "RESULT" in x] for text in (printed, desk.read(folder / "output.txt"))
    ]
    assert results[0] == results[1] and len(results[0]) == (len(cases) or 1)
    assert results[0][0] in (pages := desk.pages()) and "input{/etc/passwd}" in pages


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("is old", r"\input{secret}", "not available: \\\\input"),
        (r"\ref{lem:parity}", r"\ref{lem:none}", "never set: lem:none"),
        ("{Erdos50}", "{Nobody}", "add `## Reference Nobody`"),
        (r"\label{lem:parity}", "", "no label at its start"),
        ("{theorem}", "{remark}", "main result main is not stated"),
        ("is old", "is [@parity]", "is not LaTeX"),
        ("n(n+1).", "n^2^3.", "does not compile: Double superscript"),
        ("n(n+1).", "n(n+1)" * 30, "runs into the margin"),
    ],
)
def test_a_draft_that_could_not_be_printed_is_refused(desk, tex, old, new, why):
    with pytest.raises(Rejected, match=why):
        desk.run.submit(desk.take().token, PAPER.replace(old, new))


def test_the_budget_holds_and_a_larger_one_goes_on(desk):
    desk.paper(max_tasks=2)
    assert roles(desk.work()) == ["expositor", "editor"]
    assert (desk.found["stage"], desk.found["passed"]) == ("budget", False)
    assert "Its audit is not finished" in desk.read("checks.tex")
    desk.paper(max_tasks=20)
    assert "expositor" not in roles(desk.work()) and desk.found["passed"]


def command(bench, *flags):
    words = ["paper", str(bench.path), "-o", str(bench.path.parent / "out"), *flags]
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_the_command_leaves_every_task_to_outside_workers(tmp_path):
    bench, own = solved(tmp_path), tmp_path / "out" / "paper.albilich"
    assert "No model is set" in command(bench).output and not own.parent.exists()
    assert f"albilich task next {own} --worker NAME" in command(bench, "--outside").output
    Desk(bench).work()
    done = command(bench, "--outside", "--json")
    assert (done.exit_code, json.loads(done.output)["passed"]) == (0, True)
    assert "Check these references: knuth" in command(bench, "--outside").output


def test_an_mcp_client_starts_the_paper(tmp_path):
    bench = solved(tmp_path)
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(bench.path)])

    async def call():
        async with Client(server) as client:
            result = await client.call_tool("paper", {"folder": str(tmp_path / "out"), "who": {"ann": "Ann"}})
            return json.loads(result.content[0].text)

    assert asyncio.run(call())["tasks_in"] == str(tmp_path / "out" / "paper.albilich")
    (desk := Desk(bench)).work()
    assert "worked out by Ann and" in desk.read()


def test_a_sign_off_is_credited_on_its_result(tmp_path):
    bench = solved(tmp_path)
    bench.run.steer("sign", "inference-2", "Bo Li")
    (desk := Desk(bench)).work()
    theorem, lemma = re.findall(r"The proof given here .*", desk.read())
    assert "signed off by Bo Li" in lemma and "Bo Li" not in theorem


def test_reviews_from_before_an_amendment_are_not_counted(tmp_path):
    bench = solved(tmp_path)
    bench.run.amend(PROBLEM + " Prove it.")
    bench.approve()
    with bench.run.reading() as state:
        now = [x for x in state.on("inference-1", o.Review) if state.is_current(x.id)]
        assert 0 < len(now) < len(state.on("inference-1", o.Review))
        results = {x.id: x for x in gather(state, bench.run.text, Wishes(results=("main",))).results}
    assert len(results["main"].checked_by) == len(now)


def test_a_persons_own_lemma_is_credited_to_them(tmp_path):
    bench = Bench(tmp_path / "p.albilich", PROBLEM)
    bench.run.add("**Lemma.** Of $n$ and $n+1$ one is even.\n\n*Proof.* Divide by two.", by="Bo Li")
    bench.approve("reader", "strict_verifier")
    [id] = bench.run.status()["claims"]
    bench.add(claims=[claim("main")], inferences=[proof("main", id)], routes=[route("main")])
    bench.approve()
    desk = Desk(bench, who={"*": "a model"})
    desk.work(lambda task: task.role == "expositor" and PAPER.replace("lem:parity", f"lem:{id}"))
    theorem, lemma = re.findall(r"The proof given here .*", desk.read())
    assert "out by Bo Li (a person)" in lemma and "out by a model" in theorem


def test_a_solution_with_a_rival_is_marked(tmp_path):
    bench = solved(tmp_path)
    bench.add(claims=[claim("odd")], inferences=[proof("odd")], routes=[route("odd", "No")])
    (desk := Desk(bench, results=["main"])).work()
    assert [(x["label"], x["fault"]) for x in desk.found["marks"]] == [("thm:main", True)]


class Model:
    """Stands in for a backend."""

    name, account, priced = "test:m", "nobody", False

    def __init__(self, stop_at=None):
        self.stop_at, self.roles = stop_at, []

    async def work(self, assignment):
        if assignment.task.role == self.stop_at:
            signal.raise_signal(signal.SIGINT)
            await asyncio.sleep(60)
        self.roles.append(assignment.task.role)
        if assignment.task.role == "literature":
            assignment.spend(Usage(fresh=30_000))
            await assignment.call("search_library", {"query": "parity"})
        await assignment.submit(usual(assignment.task))


def test_the_command_says_who_pays_and_resumes(tmp_path, monkeypatch):
    (bib := tmp_path / "refs.bib").write_text(BIB)
    bench, flags = solved(tmp_path), ("--model", "test:m", "--bib", str(bib), "--max-tokens", "400k")
    monkeypatch.setattr("albilich.cli.session.open_backend", lambda *_, **__: model)
    model = Model(stop_at="reader")
    done = command(bench, *flags)
    assert (done.exit_code, model.roles) == (130, ["literature", "expositor", "editor"]), done.output
    assert all(
        x in done.output for x in ("Pays: nobody", "Budget:  100,000 tokens", "Budget:  370,000 tokens")
    )
    assert bench.run.status()["settings"]["max_tokens"] == 2_000_000
    model = Model()
    done = command(bench, *flags)
    assert (done.exit_code, model.roles[0]) == (0, "reader"), done.output
    assert "drafted by the language model test:m" in (tmp_path / "out/paper.tex").read_text()
    with Run.open(tmp_path / "out/paper.albilich") as own:
        assert own.check()["valid"]
