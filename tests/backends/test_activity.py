"""What a run says of the work on it, whatever has become of the process."""

import asyncio
import os
import signal

import pytest
from backends.accounts import APIS, CLIS, KEY, install
from backends.servers import Refusal
from backends.test_solve import output_of, solve
from backends.wire import Answer

from albilich import Run
from albilich.backends.choose import open_backend
from albilich.cli.status import status_lines
from albilich.engine import activity
from albilich.engine.loop import Loop
from albilich.kernel.authority import ROLES


def until(run, holds, model="openai"):
    """The run's activity once this holds of it, with a loop at work."""

    async def watch():
        solving = asyncio.create_task(
            Loop(run, dict.fromkeys(ROLES, open_backend((APIS | CLIS)[model])), 0.02).solve()
        )
        while not holds(now := run.activity()):
            assert not solving.done()
            await asyncio.sleep(0.02)
        solving.cancel()
        await asyncio.wait([solving])
        return now

    return asyncio.run(asyncio.wait_for(watch(), 60))


@pytest.mark.parametrize("model", ["openai", "anthropic", "google", "openrouter"])
def test_an_answer_is_seen_while_it_comes_and_no_key_with_it(model, server, bench):
    server.play(Answer(f"By {KEY} and {KEY[:12]}", "Try parity.", end="hang"))
    now = until(bench.run, lambda now: "By" in now.saying.get("task-1", ""), model)
    assert now.saying["task-1"].split() == ["Try", "parity.", "By", "[key]", "and"]
    assert (now.phase, now.running, now.attended) == ("working", ("task-1",), True) and now.seconds > 0
    after = bench.run.activity()
    assert (after.phase, after.saying, after.attended) == ("idle", {}, False)


def test_claude_codes_answer_is_seen_while_it_comes(server, bench):
    install("claude-code", server.url)
    server.play(Answer("Try parity.", end="hang"))
    assert until(bench.run, lambda now: any(now.saying.values()), "claude-code").saying == {
        "task-1": "Try parity."
    }


def test_a_usage_limit_shows_only_while_a_loop_waits_for_its_end(server, bench):
    server.play(Refusal(429, {"message": "Slow down."}, {"Retry-After": "7200"}))
    now = until(bench.run, lambda now: now.phase == "waiting")
    assert now.text.startswith("Nothing is at work. The account has met its usage limit. Paused until")
    assert bench.run.activity().phase == "idle"


def test_the_error_that_ended_the_work_stays_until_it_starts_again(server, home):
    server.play(Refusal(401, {"code": "invalid_api_key", "message": f"Incorrect API key provided: {KEY}"}))
    output_of(solve("openai", server))
    with Run.open(home / "problem.albilich") as run:
        assert "the key was refused" in run.status()["activity"]["text"]
        server.play(Answer(end="hang"))
        until(run, lambda now: now.running)
        assert run.activity().phase == "idle"


def test_a_suspended_or_killed_process_is_not_working(server, home, monkeypatch):
    server.play(Answer(end="hang"))
    process = solve("openai", server)
    try:
        assert server.hanging.wait(120)
        with Run.open(home / "problem.albilich") as run:
            assert "Now: 1 task running." in status_lines(run)
            with monkeypatch.context() as later:
                later.setattr(activity, "BEAT", 0)
                assert run.activity().phase == "silent"
            os.kill(process.pid, signal.SIGKILL)
            process.communicate()
            assert run.status()["running"] == []
            assert "Now: Nothing is at work. The process that was working on it is gone." in status_lines(run)
    finally:
        process.kill()


def test_a_run_at_rest_says_why(make):
    bench = make(max_tasks=1)
    assert "no model has been started" in bench.run.activity().text
    bench.run.steer("pause")
    assert bench.run.activity().phase == "paused"
    bench.run.steer("resume")
    task = bench.take()
    assert "An outside worker was last heard from" in bench.run.activity().text
    bench.send(task)
    assert "the limit on tasks" in bench.run.activity().text
