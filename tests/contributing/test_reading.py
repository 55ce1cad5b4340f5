"""How the problem was read, before research begins."""

import json

import click
import pytest
from bench import Bench
from click.testing import CliRunner

from albilich import Rejected
from albilich.cli import problem
from albilich.cli.main import main

PROBLEM = r"""\newcommand{\Z}{\mathbb{Z}}\newcommand{\Aut}{\operatorname{Aut}_\priv}
As in \cite[Section 2]{smith,jones} and arXiv:2401.01234, let $G \le \Aut(\Z)$ and
\[ \left( \frac{\wid(G)}{2} \right) \leq 1 \\ \mbox{x} \]
Prove that $G$ is *tame*, using Lemma~\ref{lem:key}.

Given:
- Every widget is blue.
"""
READING = """## Summary
Whether each such $G$ is tame.
## Term tame
Having finitely many orbits.
## Term $\\wid$
## Doubts
- $G$ may be empty.
"""


def test_what_is_found_with_no_model(tmp_path):
    b = Bench(tmp_path / "run.albilich", PROBLEM)
    found = b.run.problem()
    assert found["undefined_macros"] == [r"\priv", r"\wid"]
    assert found["broken_references"] == [r"\ref{lem:key}"]
    assert found["missing_papers"] == ["[smith]", "[jones]", "arXiv:2401.01234"]
    assert found["granted"] == [{"id": "given-1", "statement": "Every widget is blue."}]
    (tmp_path / "smith.md").write_text("# On widgets\n\narXiv:2401.01234v2\n")
    b.run.add_references([tmp_path / "smith.md"])
    assert b.run.problem()["missing_papers"] == ["[jones]"]


def test_a_plain_problem_raises_no_alarm_and_costs_no_task(tmp_path):
    b = Bench(
        tmp_path / "run.albilich",
        r"Problem 17.3 asks: for $x \in [0, 1]$, is $\sum_{k \ge 1} \binom{k}{2} x^k < \infty$?",
    )
    assert list(problem.findings(b.run.problem())) == []
    assert b.take().role == "researcher"


def test_research_waits_for_an_interpreter_and_follows_it_and_no_verifier_sees_it(tmp_path):
    b = Bench(tmp_path / "run.albilich", PROBLEM, read_first=True)
    task = b.take()
    assert (task.role, task.tools, b.take()) == ("interpreter", [], None)
    b.run.submit(task.token, READING)
    said = CliRunner().invoke(main, ["problem", str(b.path)]).output
    assert "Undefined: tame. Taken as: Having finitely many orbits." in said
    assert "Undefined: $\\wid$. It could only be guessed." in said and "Doubt: $G$ may be empty" in said
    task = b.take()
    assert "finitely many orbits" in task.packet
    b.run.release(task.token)
    b.chain("a")
    assert not any("finitely many orbits" in task.packet for task in b.approve())
    assert (b.outcome, b.run.check()["valid"]) == ("solved", True)


def test_a_reading_is_of_one_version_of_the_problem(tmp_path):
    b = Bench(tmp_path / "run.albilich")
    assert json.loads(CliRunner().invoke(main, ["problem", str(b.path), "--ask", "--json"]).stdout)["pending"]
    b.run.submit(b.take().token, READING)
    b.run.amend("Is it odd?")
    assert b.run.problem()["interpretation"] is None
    task = b.take("interpreter")
    b.run.amend("Is it prime?")
    with pytest.raises(Rejected):
        b.run.submit(task.token, READING)


@pytest.mark.parametrize(
    ("terminal", "typed", "reason", "readings", "text"),
    [
        (True, "\n", None, 1, "Is it so?"),
        (True, "what\nq\n", "stopped", 1, "Is it so?"),
        (True, "e\nyes\n", None, 2, "Is it so for odd $n$?"),
        (True, "", "interrupted", 1, "Is it so?"),
        (False, "", None, 0, "Is it so?"),
    ],
)
def test_only_a_terminal_is_asked(tmp_path, monkeypatch, terminal, typed, reason, readings, text):
    b = Bench(tmp_path / "run.albilich", "Is it so?")
    monkeypatch.setattr(problem, "_has_terminal", lambda: terminal)
    monkeypatch.setattr(click, "edit", lambda *_, **__: "Is it so for odd $n$?\n")
    b.run.configure(**problem.defaults(b.run, {}))

    def interpret():
        b.run.submit(b.take("interpreter").token, READING)
        return "idle"

    with CliRunner().isolation(typed):
        assert problem.before_research(b.run, interpret) == reason
    assert (len(b.state.tasks), b.run.problem()["problem"]) == (readings, text)
