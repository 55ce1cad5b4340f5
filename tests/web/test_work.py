"""The page beside real `solve` and `ui` processes, with a stand-in for a priced model. In Chromium."""

import pty
import re
import signal
import subprocess
import threading
from contextlib import suppress

import psutil
import pytest
from backends import accounts
from backends.billing import MODEL, Paid, role_of
from backends.servers import Refusal, Server
from backends.wire import Answer
from bench import PROBLEM
from program import COMMAND
from web.chromium import steer

from albilich import Run

FLAGS = ("--model", MODEL, "--no-cas")


@pytest.fixture
def server(monkeypatch):
    server = Server()
    for name, value in accounts.api_variables(server.url).items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def start(tmp_path, server):
    """Gives the process and its link. Afterwards it ends all that were started in this test's folder."""

    def start(*arguments, stdin=subprocess.DEVNULL):
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, text=True, **pipes)
        found = next(filter(None, (re.search(r"http://127\S+/\S{30,}/", line) for line in process.stdout)))
        return process, found[0]

    (tmp_path / "even.md").write_text(PROBLEM)
    yield start
    for process in ours(tmp_path):
        with suppress(psutil.Error):
            process.kill()


def ours(folder):
    found = psutil.process_iter(["cwd", "status"])
    return [x for x in found if x.info["cwd"] == str(folder) and x.info["status"] != psutil.STATUS_ZOMBIE]


def held(paid):
    """Keeps the stand-in from answering until the event is set."""
    go = threading.Event()
    paid.instead = lambda _: go.wait(120) and None
    return go


def now(page):
    return page.locator("[data-region=now]")


def test_solve_exits_and_its_page_stays_to_be_steered_and_started(start, server, visit, expect, tmp_path):
    go = held(paid := Paid(server))
    solve, url = start("solve", "even.md", *FLAGS)
    page = visit(url)
    expect(now(page)).to_have_text("1 task running.")
    go.set()
    output = solve.communicate(timeout=120)[0]
    assert solve.returncode == 0 and "The page stays" in output
    expect(now(page)).to_have_text("Nothing is at work. The run has finished.")
    tokens = sum(server.reported())
    expect(page.locator(".spent")).to_contain_text(f"5 tasks, {tokens:,} tokens, ${paid.bill:.2f}")

    page.locator("aside").get_by_role("link", name="main").first.click()
    steer(page, "aside", "Challenge", "Why?")
    expect(now(page)).to_contain_text("no model has been started")
    asked = len(server.requests)
    page.get_by_role("button", name="Start work").click()
    expect(page.locator("dialog")).to_contain_text(f"{MODEL}. Pays: the key in OPENAI_API_KEY")
    expect(page.locator("dialog")).to_contain_text(re.compile(r"up to \$\d+\.\d\d more"))
    assert len(server.requests) == asked
    paid.fault = lambda _: "hang"
    page.locator("dialog [name=send]").click()
    expect(now(page)).to_have_text("1 task running.")
    steer(page, ".top", "Stop")
    expect(now(page)).to_contain_text("The user stopped the run.")

    _, again = start("ui", "even.albilich")
    assert again == url
    wait_for(lambda: len(ours(tmp_path)) == 1, page)
    page.get_by_role("button", name="Start work").click()
    expect(page.locator("dialog")).to_contain_text("No model is set.")
    expect(page.locator("dialog [name=send]")).to_be_hidden()


def wait_for(holds, page):
    for _ in range(600):
        if holds():
            return
        page.wait_for_timeout(100)
    pytest.fail("it never came to hold")


def test_solve_leaves_nothing_behind_if_no_page_is_open(start, server, tmp_path):
    Paid(server)
    _, terminal = pty.openpty()
    solve, _ = start("solve", "even.md", *FLAGS, stdin=terminal)
    assert "The page stays" not in solve.communicate(timeout=120)[0]
    assert (solve.returncode, ours(tmp_path)) == (0, [])


def test_a_task_is_seen_at_work_and_a_kill_is_seen_too(start, server, visit, expect):
    look = Answer("First I look.", calls=[("search_state", {"query": "parity"})])
    server.play(look, Answer("Consider the parity of", "Let me think.", end="hang"))
    solve, url = start("solve", "even.md", *FLAGS)
    page = visit(url)
    expect(page.locator("aside .saying p")).to_have_text(["Let me think.", "Consider the parity of"])
    expect(page.locator("aside .step")).to_contain_text(["First I look.", "search_state query: parity"])
    for clock in (page.locator("aside .mark.live"), page.locator(".spent")):
        expect(clock).not_to_have_text(clock.inner_text())

    solve.send_signal(signal.SIGKILL)
    expect(page.locator(".offline")).to_contain_text("The server does not answer.")
    expect(page.get_by_text("Working now")).to_be_hidden()
    expect(page.get_by_role("button", name="Hint")).to_be_disabled()
    assert start("ui", "even.albilich", *FLAGS, "--max-cost=7")[1] == url
    expect(now(page)).to_contain_text("Nothing is at work. The process that was working on it is gone.")
    expect(page.get_by_text("Working now")).to_have_count(0)
    expect(page.get_by_role("button", name="Hint")).to_be_enabled()

    server.play(Refusal(429, {"message": "Slow down."}, {"Retry-After": "7200"}))
    page.get_by_role("button", name="Start work").click()
    expect(page.locator("dialog")).to_contain_text(re.compile(r"7(\.0)? US dollars"))
    page.locator("dialog [name=send]").click()
    expect(now(page)).to_contain_text("The account has met its usage limit. Paused until")


def test_a_question_is_answered_while_models_work_and_ctrl_c_ends_all(start, server, visit, expect, tmp_path):
    reply = {
        "summary": "See [@root], on $n^2$.",
        "proposals": [{"action": "hint", "on": "root", "text": "Factor."}],
    }
    server.script = lambda x: (
        Answer(calls=[("submit", reply)]) if role_of(x) == "guide" else Answer(end="hang")
    )
    solve, url = start("solve", "even.md", *FLAGS)
    page = visit(url + "#/ask")
    page.locator("main").get_by_role("button", name="Ask").click()
    expect(page.locator("dialog")).to_contain_text(re.compile(r"Pays: the key.*100,000 tokens, or \$"))
    page.locator("dialog textarea").fill("Why?")
    page.locator("dialog [name=send]").click()
    expect(page.locator("main article").get_by_role("link", name="the problem")).to_have_count(3)
    expect(page.locator("footer")).not_to_contain_text("hint")
    steer(page, "main", "Confirm")
    expect(page.locator("main")).to_contain_text("You have given this direction.")
    expect(page.locator("footer")).to_contain_text("hint")

    solve.send_signal(signal.SIGINT)
    solve.communicate(timeout=60)
    assert (solve.returncode, ours(tmp_path)) == (130, [])
    expect(page.locator(".offline")).to_contain_text("The server does not answer.")


def test_a_folder_lists_its_runs_and_starts_new_ones(start, server, visit, expect, tmp_path):
    paid = Paid(server)
    Run.create(tmp_path / "old.albilich", "Prove it.").close()
    (tmp_path / "broken.albilich").write_text("Not a run.")
    ui, url = start("ui", ".", *FLAGS, "--max-cost", "3")
    page = visit(url)
    expect(page.locator("[data-key='old.albilich']")).to_contain_text("no model has been started")
    expect(page.locator(".runs tr", has_text="broken")).to_contain_text("is not an Albilich run")
    page.get_by_label("Text", exact=True).fill(PROBLEM)
    expect(page.locator(".preview math")).to_have_count(2)
    page.get_by_label("Name").fill("old")
    page.get_by_role("button", name="Create").click()
    expect(page.locator("form .trouble")).to_contain_text("has a old.albilich already")
    page.get_by_label("Name").fill("Möbius 2.1")
    page.get_by_role("button", name="Create").click()
    expect(page.locator("dialog")).to_contain_text("up to $3.00 at list prices")
    assert not server.requests and (tmp_path / "Möbius 2.1.md").read_text() == PROBLEM
    page.locator("dialog [name=send]").click()
    expect(now(page)).to_contain_text("The run has finished.")
    page.get_by_role("link", name="Cost").click()
    expect(page.locator("main tr", has_text="$3.00")).to_contain_text(f"${paid.bill:.2f}")
    page.get_by_role("link", name="All runs").click()
    expect(page.locator(".runs tr", has_text="Möbius")).to_contain_text(
        re.compile(rf"Solved.*\${paid.bill:.2f}")
    )

    paper = "**Lemma 1.** Erdős has $1 < 2$.\r\n\r\n*Proof.* Count.\r\n".encode("utf-16")
    page.get_by_label("Audit a paper").check()
    page.get_by_label("Upload a file").set_input_files(
        {"name": "a.md", "mimeType": "text/plain", "buffer": paper}
    )
    expect(page.locator(".preview")).to_contain_text("Lemma 1. Erdős has")
    page.get_by_role("button", name="Create").click()
    paid.fault = lambda _: "hang"
    page.locator("dialog [name=send]").click()
    expect(now(page)).to_have_text("1 task running.")
    expect(page.locator(".row.stated")).to_contain_text("Erdős has")
    ui.send_signal(signal.SIGINT)
    ui.communicate(timeout=60)
    assert ours(tmp_path) == []
