"""The command line, in real processes."""

import json
import os
import pty
import socket
import subprocess
from types import SimpleNamespace

import pytest
from bench import PROBLEM, approval, claim, proof, require, route
from literature.servers import STATEMENT, Services
from program import COMMAND, albilich, as_json

from albilich.cas.runner import Cas

UNUSED = socket.socket()
UNUSED.bind(("127.0.0.1", 0))
NO_SERVER = ["--model=compatible:m", f"--base-url=http://127.0.0.1:{UNUSED.getsockname()[1]}/v1", "--no-ui"]
"""A port of our own that refuses connections, for runs that must end before any request."""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.md").write_text(PROBLEM)
    return tmp_path


def test_outside_workers_solve_a_problem_with_a_computation(folder):
    require("landlock", not Cas().why_off())
    albilich("init", "p.md")
    token = as_json("task", "next", "p.albilich", "--worker", "ann")["token"]
    assert as_json("task", "next", "p.albilich", "--worker", "bob") == {
        "token": None,
        "reason": "try again after task-1 (ann)",
    }
    job = {
        "backend": "sympy",
        "question": "q",
        "scope": "s",
        "code": "import time; time.sleep(1); print('RESULT 0')",
    }
    assert as_json("task", "call", "p.albilich", token, "cas_start", json.dumps(job)) == {"id": "cas-1"}
    polled = as_json(
        "task", "call", "p.albilich", token, "cas_poll", "-", stdin='{"id": "cas-1", "wait": 60}'
    )
    assert polled["output"] == "RESULT 0\n"
    for bad, reason in ((r'{"summary": "\alpha"}', "double each backslash"), ("[]", "Expected `object`")):
        assert reason in as_json("task", "submit", "p.albilich", token, "-", stdin=bad, code=1)["reasons"][0]
    reply = {
        "summary": "So.",
        "claims": [claim("a")],
        "inferences": [proof("a", "cas-1")],
        "routes": [route("a")],
    }
    (folder / "reply.json").write_text(json.dumps(reply), "utf-16")
    albilich("task", "submit", "p.albilich", token, "reply.json")
    for worker in ("bob", "cy", "di", "ed"):
        task = SimpleNamespace(**as_json("task", "next", "p.albilich", "--worker", worker))
        albilich("task", "submit", "p.albilich", task.token, "-", stdin=json.dumps(approval(task)))
    assert as_json("status", "p.albilich")["stop_reason"] == "solved"
    assert as_json("check", "p.albilich", "--rerun")["rerun"] == {"cas-1": True}
    assert "RESULT 0" in albilich("show", "p.albilich", "cas-1").stdout
    albilich("export", "p.albilich", "-o", "recording.json")
    replayed = albilich("replay", "recording.json")
    assert ("REPLAY" in replayed.stderr, "cas-1 reproduces" in replayed.stderr) == (True, True)
    assert "Outcome: solved (a replay)" in replayed.stdout


def test_reading_a_run(bench):
    bench.solved()
    bench.run.steer("hint", text="Erdős")
    assert "Answer: Yes" in albilich("status", bench.path).stdout
    assert proof("middle", "deep")["argument"] in albilich("show", bench.path, "middle").stdout
    assert "Erdős" in albilich("show", bench.path, "root", env={"LC_ALL": "C", "PYTHONUTF8": "0"}).stdout
    assert as_json("show", bench.path, "task-2")["transcript"][-1]["kind"] == "reply"
    assert "finds to-main exact" in albilich("log", bench.path).stdout
    assert len(as_json("log", bench.path)) == as_json("check", bench.path)["events"]
    report = albilich("report", bench.path).stdout
    assert report.rindex("for deep") < report.rindex("for middle") < report.rindex("for main")


def test_steering(bench):
    bench.solved()
    albilich("steer", bench.path, "hint", "Try induction.")
    albilich("steer", bench.path, "budget", "cost=20 tokens=1.5M")
    albilich("steer", bench.path, "challenge", "deep", "Why?")
    status = as_json("status", bench.path)
    assert (status["outcome"], status["settings"]["max_cost"], status["settings"]["max_tokens"]) == (
        "open",
        20,
        1_500_000,
    )
    assert "needs a text" in albilich("steer", bench.path, "hint", "deep", code=1).stderr
    assert "there is deep" in albilich("steer", bench.path, "pause", "deeep", code=1).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (b"x" * 100_001, "limit"),
    ],
    ids=["empty", "blank", "binary", "oversized"],
)
@pytest.mark.parametrize("command", [["init"], ["solve", *NO_SERVER]])
def test_a_bad_problem(folder, content, message, command):
    (folder / "p.md").write_bytes(content)
    assert message in albilich(*command, "p.md", code=1).stderr
    assert not (folder / "p.albilich").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "p.md"], "No model is set"),
        (["solve", "p.md", "--model", "openai:gpt-5.6-sol"], "needs OPENAI_API_KEY"),
        (["solve", "p.md", "--model", "gpt-5.6-sol"], "PROVIDER:MODEL"),
        (["solve", "p.md", *NO_SERVER, "--role-model", "poet=ollama:m"], "no role 'poet'"),
        (["solve", "p.md", *NO_SERVER, "--program", "maple=/bin/true"], "no backend called 'maple'"),
        (["solve", "p.md", *NO_SERVER, "--model", "openai:m"], "no model would use it"),
        (["solve", "missing.md"], "No such file"),
        (["init", "p.md", "--reviews", "0"], "reviews"),
        (["init", "p.md", "--max-tokens", "lots"], "not an amount"),
        (["init", "p.md", "--ref", "missing.pdf"], "does not exist"),
        (["init", "p.md", "--run", "p.md"], "already exists"),
        (["init", "p.md", "--run", "no/folder.albilich"], "Cannot use"),
        (["status", "p.md"], "not an Albilich run"),
        (["status", "p.albilich"], "There is no run"),
        (["replay", "p.md"], "not a recording"),
        (["search", "widgets"], "nothing to search"),
    ],
)
def test_one_clear_message_and_no_file_left(folder, arguments, message):
    assert message in albilich(*arguments, code=1).stderr
    assert ([path.name for path in folder.iterdir()], (folder / "p.md").read_text()) == (["p.md"], PROBLEM)


def test_a_key_in_the_environment_does_not_choose_the_model():
    assert "No model is set" in albilich("solve", "p.md", env={"OPENAI_API_KEY": "dummy"}, code=1).stderr


def test_a_terminal_is_asked_for_the_model():
    ours, theirs = pty.openpty()
    os.write(ours, b"openai:chosen\n")
    assert (
        subprocess.run([*COMMAND, "solve", "p.md"], stdin=theirs, stdout=theirs, stderr=theirs).returncode
        == 1
    )
    assert b"openai:chosen needs OPENAI_API_KEY" in os.read(ours, 10_000)


def test_nothing_is_overwritten(folder):
    albilich("init", "-", "--run", "p.albilich", stdin=PROBLEM)
    before = (folder / "p.albilich").read_bytes()
    assert "already exists" in albilich("init", "p.md", code=1).stderr
    assert "this run's problem" in albilich("report", "p.albilich", "-o", "p.md", code=1).stderr
    albilich("export", "p.albilich", "-o", "p.albilich", code=1)
    (folder / "p.md").write_text("Is it odd?")
    assert "albilich amend p.albilich" in albilich("solve", "p.md", *NO_SERVER, code=1).stderr
    assert (folder / "p.albilich").read_bytes() == before


def test_flags_then_the_environment_then_the_file(folder):
    (folder / "albilich.toml").write_text(
        'reviews = 3\nmax-depth = 3\nmax_tokens = "3M"\ncas = false', "utf-8-sig"
    )
    environment = {"ALBILICH_REVIEWS": "4", "ALBILICH_MAX_DEPTH": "5", "ALBILICH_BLOCKED": "Flat widgets"}
    settings = as_json("init", "p.md", "--reviews", "6", env=environment)["settings"]
    wanted = {
        "reviews": 6,
        "max_depth": 5,
        "max_tokens": 3_000_000,
        "cas": False,
        "blocked": ["Flat widgets"],
    }
    assert {name: settings[name] for name in wanted} == wanted
    for text, message in (
        ("revews = 3", "unknown setting 'revews'"),
        ("model = 3", "must be a text"),
        ("=", "TOML"),
    ):
        (folder / "albilich.toml").write_text(text)
        assert message in albilich("init", "p.md", "--run", "other", code=1).stderr


def test_exit_codes_and_the_opening_lines(make):
    solved, conditional, spent, stalled = (
        make(),
        make(),
        make(max_tokens=100),
        make(patience=1, stall_after=1),
    )
    solved.solved()
    sources = [{"id": "book", "statement": "So.", "location": "A book"}]
    conditional.add(
        claims=[claim("a")], sources=sources, inferences=[proof("a", "book")], routes=[route("a")]
    )
    conditional.approve()
    stalled.approve("advisor", "researcher")
    for bench, code in ((conditional, 3), (spent, 4), (stalled, 5), (solved, 0)):
        done = albilich("solve", bench.path, *NO_SERVER, code=code)
        assert bench.path.with_suffix(".report.md").exists()
    assert all(
        text in done.stderr for text in ("Budget:  2,000,000 tokens", "outside search is off", "Pays:")
    )


def test_escape_codes_never_reach_the_terminal(make):
    bench = make("Is \x1b[2J it so?")
    assert "\x1b" not in albilich("show", bench.path, "root", env={"FORCE_COLOR": "1"}).stdout


def test_search_and_doctor(folder):
    (folder / "notes.txt").write_text("Every gadget has four corners.")
    with Services() as services:
        assert (
            "four corners"
            in albilich("search", "gadgets", "--ref", "notes.txt", env=services.environment).stdout
        )
        assert not services.requests
        assert STATEMENT in albilich("search", "widgets", "--online", env=services.environment).stdout
        services.down.add("zbmath")
        found = as_json("doctor", "--online", env=services.environment, code=1)
    assert (found["services"]["arxiv"], found["services"]["zbmath"][:6]) == ("ok", "failed")
    assert len(found["cas"]["backends"]) == 8


def test_the_demo_needs_no_key_and_no_other_program():
    require("landlock", not Cas(sandbox="landlock").why_off())
    done = albilich("demo", "--run", "demo.albilich", env={"PATH": "/nowhere"})
    assert ("This is a REPLAY" in done.stderr, "cas-2 reproduces" in done.stderr) == (True, True)
    assert "RESULT first failure at n = 50" in done.stdout
    status = as_json("status", "demo.albilich")
    assert (status["stop_reason"], status["stance"], len(status["claims"])) == ("solved", "disproves", 4)
    assert "is a replay" in albilich("solve", "demo.albilich", *NO_SERVER, code=1).stderr
    assert (
        "cannot be replayed here" in albilich("demo", env={"ALBILICH_SANDBOX": "sandbox-exec"}, code=1).stderr
    )
