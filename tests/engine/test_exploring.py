"""Explorations, with scripted workers and real computations."""

import asyncio

import pytest
from bench import ACCEPT, approval, claim, proof, refutation, require, route, source
from program import albilich, as_json
from simulation import StandIn

from albilich import AlbilichError, Rejected
from albilich.cas.runner import Cas
from albilich.engine.loop import Loop
from albilich.engine.replay import Replay, export
from albilich.kernel.authority import ROLES
from albilich.reports.tables import rows_of

TOPIC = "Let $a(n)$ be the sum of the first $n$ odd numbers. What is true of it?"
JOB = {
    "backend": "sympy",
    "question": "The first sums.",
    "scope": "n up to 4",
    "code": "print('TABLE sums')\nprint('n | a(n)')\n"
    "for n in range(1, 5): print(n, '|', sum(range(1, 2 * n, 2)))",
    "wait": 60,
}
FINDINGS = """The sums look like squares.

## Table sums
computation: cas-1
The first sums.

## Conjecture odd
evidence: It holds for $n = 1$.
Every $a(n)$ is odd.

## Conjecture square
evidence: Checked for $n \\le 4$ [@cas-1].
For $n \\ge 1$, $a(n) = n^2$.

## Proof
Add a gnomon.
"""


def guess(id, **more):
    return claim(id, evidence="Small cases.", **more)


def standings(bench):
    return {x["id"]: x["standing"] for found in bench.run.explorations() for x in found["conjectures"]}


def work(bench, replies=lambda duty, task: None):
    """Do all that is offered. Gives each duty with its claim."""
    done = []
    while task := bench.take():
        duty = bench.state.tasks[task.id].duty
        reply = replies(duty, task)
        bench.run.submit(task.token, {"summary": "Done."} | reply if reply else approval(task))
        done.append((duty, task.claim))
        assert len(done) < 60, "it does not end"
    return done


@pytest.fixture
def topic(make):
    bench = make(TOPIC)
    bench.run.explore(only=True)
    return bench


def test_from_a_table_to_a_proof_and_its_replay(topic, tmp_path):
    require("landlock", not Cas().why_off())
    task = topic.take()
    topic.run.call(task.token, "cas_start", JOB)
    topic.run.submit(task.token, FINDINGS)
    arguments = {("attack", "odd"): refutation("odd"), ("settle", "square"): proof("square")}

    def replies(duty, task):
        if (duty, task.claim) == ("attack", "square"):
            assert "Checked for $n" in task.packet and "guessed from examples" in task.packet
        if duty == "settle":
            assert "A sketch of a proof: Add a gnomon." in task.packet
        if duty == "explore":
            assert "`odd` (refuted)" in task.packet and "It fails for odd" in task.packet
        return (duty, task.claim) in arguments and {"inferences": [arguments[duty, task.claim]]}

    assert work(topic, replies) == [
        *[("attack", "odd"), ("review", "odd"), ("second_review", "odd"), ("attack", "square")],
        *[("settle", "square"), ("review", "square"), ("second_review", "square"), ("explore", None)],
    ]
    status = topic.run.status()
    assert (status["stop_reason"], status["outcome"]) == ("explored", "open")
    assert [*standings(topic).items()] == [("square", "proved"), ("odd", "refuted")]
    assert status["explorations"][0]["tables"][0]["rows"] == [["1", "1"], ["2", "4"], ["3", "9"], ["4", "16"]]
    report = topic.report()
    for words in (
        "1 proved, 1 refuted",
        "| 4 | 16 |",
        "It follows for square",
        "It fails for odd",
        "Nothing to add",
    ):
        assert words in report
    assert "Not solved" not in report and "no route" not in report
    assert b"<table" in topic.run.report("html") and topic.run.report("tex")
    (tmp_path / "recording.json").write_bytes(export(topic.run))
    replay = Replay(tmp_path / "recording.json", tmp_path / "again.albilich")
    assert [*replay.play()] and replay.run.explorations() == status["explorations"]
    assert replay.run.check()["valid"] and replay.run.status()["stop_reason"] == "explored"


def test_proved_takes_all_that_a_step_of_a_solution_does(topic):
    topic.send(topic.take(), claims=[guess("a")])
    assert standings(topic) == {"a": "not attacked"}
    topic.send(topic.take())
    assert standings(topic) == {"a": "survived an attack"}
    top, lemma = topic.add(
        claims=[claim("b")], inferences=[proof("a", "b"), proof("b", "book")], sources=[source("book")]
    )
    for step in (top, top, lemma):
        topic.accept(step)
        assert standings(topic) != {"a": "proved"} and "proved" not in topic.report().split("## ")[0]
    assert (topic.status("a"), standings(topic)) == ("informally_verified", {"a": "under review"})
    topic.accept(lemma)
    assert standings(topic) == {"a": "conditionally proved"}
    topic.run.steer("grant", "book")
    assert standings(topic) == {"a": "proved"}
    [against] = topic.add(inferences=[refutation("b")])
    assert standings(topic) == {"a": "under review"}
    topic.reject(against)
    assert standings(topic) == {"a": "proved"}
    topic.run.steer("challenge", lemma, "Why?")
    assert standings(topic) != {"a": "proved"}


@pytest.mark.parametrize("way", ["in vain", "lemmas", "corrections", "rounds"])
def test_it_ends_whatever_the_workers_do(topic, way):
    def replies(duty, task):
        new = task.id.replace("task", "c")
        if duty == "explore":
            return {"claims": [guess(new)], "further": "More." * (way == "rounds")}
        if way == "lemmas" and duty == "settle":
            return {"claims": [claim(new)], "inferences": [proof(task.claim, new)]}
        return way == "corrections" and {"claims": [claim(new, supersedes=task.claim)]}

    duties = [duty for duty, _ in work(topic, replies) if "review" not in duty]
    tries = ["attack" if way == "corrections" else "settle"] * 3
    assert duties == ["explore", "attack", *tries] * (2 if way == "rounds" else 1)
    assert topic.run.status()["stop_reason"] == "explored" and "proved" not in standings(topic).values()


def test_a_hint_earns_new_tries(make):
    bench = make(TOPIC, explore_tries=1)
    bench.run.explore(only=True)
    work(bench, lambda duty, _: duty == "explore" and {"claims": [guess("a")]})
    bench.run.steer("hint", "a", "Induct.")
    assert work(bench) == [("settle", "a")]
    bench.run.steer("hint", text="Look modulo 4.")
    assert work(bench) == [("explore", None)]


def test_which_hypotheses_of_a_solved_runs_theorem_are_needed(bench):
    bench.solved()
    assert bench.run.explore(claim="main", hypotheses=True) == bench.run.explore(
        claim="main", hypotheses=True
    )
    task = bench.take()
    assert "which hypotheses of the claim `main`" in task.packet
    tests = [guess(id, drops=f"It is {id}.") for id in ("finite", "odd", "tame")]
    bench.send(task, claims=tests, inferences=[refutation("finite")])
    done = work(bench, lambda *x: (x[0], x[1].claim) == ("settle", "odd") and {"inferences": [proof("odd")]})
    assert ("attack", "finite") not in done and ("explore", None) not in done
    needs = {x["id"]: x["need"] for x in bench.run.explorations()[0]["conjectures"]}
    assert needs == {"finite": "needed", "odd": "not needed", "tame": "undecided"}
    assert bench.run.status()["stop_reason"] == "solved"
    for words in ("Solved", "| It is finite. | needed |", "It follows for odd", "It fails for finite"):
        assert words in bench.report()


def test_a_further_question_on_a_topic_is_solved_and_the_topic_is_not_attempted(topic):
    work(topic)
    question = topic.run.extend("Is $a(n)$ a square?")["id"]
    answer = {"claims": [claim("a")], "inferences": [proof("a")], "routes": [route("a")]}
    work(topic, lambda _, task: task.role == "researcher" and answer)
    assert {task.question for task in topic.state.tasks.values() if task.role == "researcher"} == {question}
    assert topic.run.status()["stop_reason"] == "explored" and "Solved" in topic.report()


def test_an_exploration_can_be_undone(bench):
    bench.solved()
    id = bench.run.explore("What of cubes?")
    bench.send(bench.take(), claims=[guess("a")])
    assert bench.run.status()["stop_reason"] is None
    bench.run.steer("undo", id)
    assert (bench.run.status()["stop_reason"], bench.run.explorations()) == ("solved", [])
    assert bench.run.explore("What of cubes?") != id


def test_the_loop_explores_and_stops(topic):
    class Worker(StandIn):
        def reply(self, state, task, chance):
            if task.role == "explorer":
                return {"summary": "Two.", "claims": [guess("t.0"), guess("t.hopeless")]}
            return (
                {"summary": "So.", "inferences": [proof("t.0")]}
                if (task.role, task.claim) == ("researcher", "t.0")
                else approval(task)
            )

    loop = Loop(topic.run, dict.fromkeys(ROLES, Worker(1, seconds=0)), tick=0.01)
    assert asyncio.run(loop.solve()) == "explored"
    assert standings(topic) == {"t.0": "proved", "t.hopeless": "survived an attack"}


def test_a_spent_budget_is_not_called_explored(make):
    bench = make(TOPIC, max_tasks=2)
    bench.run.explore(only=True)
    work(bench, lambda duty, _: duty == "explore" and {"claims": [guess("a")]})
    assert bench.run.status()["stop_reason"] == "budget"


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ({"tables": [{"name": "t", "computation": "cas-1", "caption": "Mine."}]}, "not a computation"),
        ({"claims": [claim("a", evidence="See [@cas-4].")]}, "cas-4 is not on file"),
        ({"claims": [claim("a")]}, "required field `evidence`"),
        ({"claims": [guess(f"c{n}") for n in range(7)]}, "at most 6"),
    ],
)
def test_findings_that_are_not_backed_are_refused(topic, reply, why):
    with pytest.raises(Rejected, match=why):
        topic.send(topic.take(), **reply)


def test_tables_as_programs_print_them():
    output = "x\nTABLE a\n| G | |G| |\n|---|---|\n| S3 | 6 |\n"
    output += "RESULT TABLE b\nn | m\nRESULT 1 | -2\ndone\nTABLE c\nn | m\n1 | 2 | 3"
    assert rows_of(output, "a") == [["G", "|G|"], ["S3", "6"]]
    assert rows_of(output, "b") == [["n", "m"], ["1", "-2"]]
    for name, why in {"c": "header's 2 cells", "d": "no line 'TABLE d'"}.items():
        with pytest.raises(AlbilichError, match=why):
            rows_of(output, name)


def test_the_command_with_outside_workers(tmp_path):
    (tmp_path / "odd.md").write_text(TOPIC)
    run = tmp_path / "odd.albilich"
    assert "No model is set" in albilich("explore", tmp_path / "odd.md", code=1).stderr and not run.exists()
    for given in ("odd.md", "odd.md", "odd.albilich"):
        assert len(as_json("explore", tmp_path / given, "--outside")["explorations"]) == 1
    replies = [FINDINGS.partition("## Table")[0] + "## Conjecture a\nevidence: By hand.\nIt is even."]
    replies += ["No.\n\n## Counterexample to a\n$a(1) = 1$."] + [
        f"{ACCEPT['reasoning']}\n## Verdict\naccept"
    ] * 2
    for n, reply in enumerate([*replies, "## Summary\nNothing more."]):
        task = as_json("task", "next", run, "--worker", f"w{n}")
        albilich("task", "submit", run, task["token"], "-", stdin=reply)
    assert "stopped: explored" in albilich("task", "next", run, "--worker", "w").stdout
    assert "a (refuted): It is even." in albilich("status", run).stdout
    assert "not a claim" in albilich("explore", run, "--claim", "inference-1", "--outside", code=1).stderr
    assert as_json("check", run)["valid"]


@pytest.mark.parametrize("use", ["table", "evidence", "none"])
def test_a_replay_runs_a_search_only_if_a_reply_needs_it(bench, tmp_path, use):
    require("landlock", not Cas().why_off())
    bench.run.explore(only=True)
    task = bench.take()
    job = JOB | {"code": JOB["code"] + "\nopen('out/data.csv', 'w').write('1,1')"}
    assert bench.run.call(task.token, "cas_start", job)["state"] == "ok"
    tables = [{"name": "sums", "computation": "cas-1", "caption": "Sums."}] * (use == "table")
    evidence = "See [@cas-1]." if use == "evidence" else "Small cases."
    bench.send(task, tables=tables, claims=[claim("square", evidence=evidence)])
    (file := tmp_path / "recording.json").write_bytes(export(bench.run))
    list((replay := Replay(file, tmp_path / "again")).play())
    with replay.run as run:
        assert run.job("cas-1")["state"] == ("cancelled" if use == "none" else "ok")
        assert run.explorations() == bench.run.explorations()
