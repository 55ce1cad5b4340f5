"""`albilich ask` and `explore` through real client libraries, against a loopback server."""

import pytest
from backends import accounts
from backends.accounts import APIS, CLIS
from backends.wire import Answer
from program import albilich, as_json

REPLY = {
    "summary": "It rests on [@deep].",
    "proposals": [{"action": "challenge", "on": "deep", "text": "Zero?"}],
}


def guide(request):
    steps = [("lookup", {"id": "middle"}), ("submit", {"summary": "See [@shallow]."}), ("submit", REPLY)]
    return Answer("", "", steps[len(request.results) :][:1], fresh=len(request.text) // 4)


@pytest.mark.parametrize("provider", ["openai", "anthropic", *CLIS])
def test_an_answer_and_its_cost(bench, server, provider):
    if provider in CLIS:
        accounts.install(provider, server.url)
    bench.solved()
    server.script = guide
    turn = as_json("ask", bench.path, "What does it rest on?", "--model", (APIS | CLIS)[provider])
    assert turn["answer"] == REPLY["summary"] and "names no object" in server.requests[2].results[1]
    assert tuple(turn["usage"][kind] for kind in ("fresh", "cached", "output")) == server.reported()
    assert bench.run.status()["asked"] == turn["usage"] and bench.run.status()["stop_reason"] == "solved"


def test_a_chat_gives_a_direction_only_on_a_yes(bench, server):
    bench.solved()
    server.script = guide
    chat = ("ask", bench.path, "--chat", "--model", APIS["openai"])
    done = albilich(*chat, stdin="First?\n\n\n")
    assert "up to 100,000 tokens, or $" in done.stderr and "It took" in done.stdout
    assert bench.outcome == "solved"
    albilich(*chat, stdin="Second?\ny\n\n")
    assert "First?" in server.requests[-1].text and bench.outcome == "open"
    assert "Questions: " in albilich("status", bench.path).stdout


def test_a_cap_that_buys_nothing_sends_nothing(bench, server):
    done = albilich("ask", bench.path, "Why?", "--model", APIS["openai"], "--max-cost", "0.0001", code=1)
    assert "limit was reached" in done.stdout and not server.requests


def test_a_plain_answer_needs_no_tool_and_an_older_table_of_roles_no_new_entry(bench, server):
    server.play(Answer("It is open: see [@root]."))
    table = [f"--role-model=researcher={APIS['openai']}", "--role-model=writer=nobody:needed"]
    assert as_json("ask", bench.path, "Well?", *table)["links"][0]["id"] == "root"


def test_exploring_a_solved_run_says_when_its_budget_is_spent(bench, server):
    bench.solved()
    explore = ("explore", bench.path, "What of cubes?", "--model", APIS["openai"], "--no-ui")
    server.play(Answer("## Summary\nNothing."))
    assert "not finished" in albilich(*explore, "--max-tasks=1", code=4).stderr and not server.requests
    assert "Conjectures: none" in albilich(*explore, "--max-tasks=none").stdout
