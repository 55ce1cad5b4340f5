"""`albilich solve` as a user runs it, from the problem to `solved`, through each kind of backend."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest
from backends import accounts
from backends.accounts import APIS, CLIS, KEY
from backends.servers import Refusal, Request, Server
from backends.wire import Answer
from bench import require
from lean.waiver import waive

ALBILICH = str(Path(sys.executable).with_name("albilich"))
LEAN = shutil.which("lean")
MODELS = APIS | CLIS
COMPUTATION = {
    "backend": "sympy",
    "question": "What is the sum?",
    "scope": "1 to 100",
    "code": "print('RESULT', sum(range(101)))",
}
RESEARCH = {
    "summary": "Added up.",
    "claims": [{"id": "sum", "statement": "The integers from 1 to 100 add up to 5050."}],
    "inferences": [{"proves": "sum", "argument": "The finite sum is computed in [@cas-1]."}],
    "routes": [{"id": "adding", "conclusion": "sum", "stance": "answers", "answer": "5050"}],
}
LEAN_TEXT = {
    "statement": "def Goal : Prop := (List.range 101).sum = 5050",
    "proof": "theorem result : Goal := by\n  unfold Goal\n  decide +kernel",
}
STEPS = {
    "researcher": [
        ("cas_start", COMPUTATION),
        ("cas_poll", {"id": "cas-1", "wait": 60}),
        ("submit", RESEARCH | {"status": "verified"}),
        ("submit", RESEARCH),
    ],
    "strict_verifier": [("submit", {"reasoning": "It is 100 * 101 / 2.", "verdict": "accept"})],
    "integration_verifier": [("submit", {"asked": "The sum.", "reasoning": "It is.", "relation": "exact"})],
    "reader": [("submit", {"summary": "Read.", "passages": [{"sentences": "1-24", "kind": "exposition"}]})],
    "interpreter": [("submit", {"summary": "It asks for a sum.", "terms": [{"term": "integer"}]})],
    "formalizer": [("lean_check", LEAN_TEXT), ("submit", LEAN_TEXT | {"summary": "By evaluation."})],
    "writer": [("submit", {"summary": "The sum is 5050."})],
}


def mathematician(request: Request) -> Answer:
    role = re.search(r"# Role: ([a-z_ ]+)", request.text)[1].replace(" ", "_")
    steps = STEPS[role][len(request.results) :]
    # A gateway that echoes the key is the likeliest way for it to reach a transcript.
    return Answer(f"Signed, {KEY}.", "Gauss did this.", steps[:1], fresh=len(request.text) // 4)


def solve(provider: str, server: Server) -> subprocess.Popen[str]:
    if provider in CLIS:
        accounts.install(provider, server.url)
    problem = accounts.write("problem.md", "What is the sum of the integers from 1 to 100?")
    command = [ALBILICH, "solve", problem.name, "--model", MODELS[provider], "--json", "--no-ui"]
    if provider == "compatible":
        command += ["--base-url", f"{server.url}/v1"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, cwd=problem.parent, text=True, start_new_session=True, **pipes)


def output_of(process: subprocess.Popen[str]) -> str:
    try:
        output, _ = process.communicate(timeout=120)
    finally:
        process.kill()
    assert "Traceback" not in output and KEY not in output, output
    assert not any(
        KEY.encode() in path.read_bytes() for path in Path.home().glob("problem.*") if path.is_file()
    )
    return output


def status() -> dict:
    return json.loads(
        subprocess.check_output([ALBILICH, "status", Path.home() / "problem.albilich", "--json"])
    )


@pytest.mark.parametrize("provider", [name for name in MODELS if name != "ollama"])
def test_a_problem_is_solved(provider, server):
    server.script = mathematician
    process = solve(provider, server)
    output = output_of(process)
    after = status()

    assert (process.returncode, after["outcome"], after["answer"]) == (0, "solved", "5050"), output
    _, polled, refused = server.requests[3].results
    assert "RESULT 5050" in polled and "unknown field `status`" in refused
    assert tuple(after["usage"][kind] for kind in ("fresh", "cached", "output")) == server.reported()
    assert bool(after["usage"]["cost"]) == (provider in ("openai", "anthropic", "google", "openrouter"))
    # The whole schema arrives, down to the fields of a route.
    assert "The id of the concluding claim." in server.requests[0].text
    assert accounts.survivors() == []


def test_a_wrong_key_stops_the_run_at_once(server):
    server.play(Refusal(401, {"code": "invalid_api_key", "message": f"Incorrect API key provided: {KEY}"}))
    process = solve("openai", server)
    assert "the key was refused" in output_of(process)
    assert process.returncode != 0 and len(server.requests) == 1


def test_a_usage_limit_pauses_the_run_and_it_resumes(server):
    arrivals = []

    def limited(request):
        arrivals.append(time.time())
        if len(arrivals) > 1:
            return mathematician(request)
        limit = {
            "status": "rejected",
            "reset": str(int(arrivals[0]) + 2),
            "representative-claim": "five_hour",
        }
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
        return Refusal(429, {"type": "rate_limit_error", "message": "limit"}, headers)

    server.script = limited
    assert "usage limit" in output_of(solve("claude-code", server))
    assert status()["outcome"] == "solved"
    assert arrivals[1] >= int(arrivals[0]) + 2


@pytest.mark.parametrize("provider", ["anthropic", *CLIS])
def test_ctrl_c_leaves_no_process_and_keeps_the_count(provider, server, home):
    endless = Answer(calls=[("cas_start", COMPUTATION | {"code": "import time; time.sleep(600)"})])
    server.play(endless, Answer("So", end="hang"))
    process = solve(provider, server)
    try:
        while not server.hanging.wait(0.1):
            assert process.poll() is None
        os.killpg(process.pid, signal.SIGINT)
    finally:
        output_of(process)
    assert accounts.survivors() == []
    assert list(home.glob("tmp/albilich-*")) == []
    assert status()["usage"]["cached"] >= endless.cached


def test_on_a_terminal_with_the_dashboard_and_a_model_for_one_role(server):
    pages = []

    def watched(request):
        if not pages:
            link = re.search(r"http://127\S+", os.read(ours, 10_000).decode())[0]
            pages.append(urllib.request.urlopen(link).status)
        time.sleep(0.3)  # long enough for the table to be drawn
        return mathematician(request)

    server.script, shown = watched, b""
    ours, theirs = pty.openpty()
    problem = accounts.write("problem.md", "What is the sum of the integers from 1 to 100?")
    roles = ["--role-model", f"writer={APIS['anthropic']}", "--role-effort", "researcher=low"]
    command = [ALBILICH, "solve", problem, "--model", APIS["openai"], "--no-read-first", *roles]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        while not pages and process.poll() is None:
            time.sleep(0.05)
        with suppress(OSError):  # how a terminal ends
            while data := os.read(ours, 10_000):
                shown += data
    assert (process.returncode, pages) == (0, [200]), shown
    assert re.search(rb"researcher +root +0:00:\d\d +[\d,]+ tokens, \$", shown)
    assert b"Answer: 5050" in shown
    assert [request.find("effort") for request in server.requests[3:5]] == ["low", "high"]
    assert [request.path.endswith("responses") for request in server.requests[-2:]] == [True, False]


def test_on_a_terminal_no_research_is_paid_for_until_the_reading_is_confirmed(server):
    server.script = mathematician
    problem = accounts.write("problem.md", "What is the sum of the integers from 1 to 100?")
    command = [ALBILICH, "solve", problem, "--model", APIS["openai"], "--no-ui"]
    for answer, code in ((b"quit\n", 7), (b"\n", 0)):
        (ours, theirs), shown = pty.openpty(), b""
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            while b"Is that your problem?" not in shown:
                shown += os.read(ours, 10_000)
            assert b"It asks for a sum." in shown and b"Undefined: integer" in shown
            assert len(server.requests) == 1
            os.write(ours, answer)
            with suppress(OSError):  # how a terminal ends
                while os.read(ours, 10_000):
                    pass
        assert process.returncode == code


def test_a_draft_is_solved_with_no_terminal(server):
    server.script = mathematician
    draft = accounts.write("problem.md", "**Theorem 1.** It is $5050$.\n\n*Proof.* Pair them. " + "So. " * 22)
    command = [ALBILICH, "solve", "--from", draft, "--by", "Carl", "--model", APIS["openai"], "--no-ui"]
    for _ in range(2):  # the second time it only resumes
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        assert (done.returncode, len(server.requests)) == (0, 5), done.stderr
    assert "Written by Carl" in draft.with_suffix(".report.md").read_text()


def test_a_paper_is_audited(server):
    server.script = mathematician
    paper = shutil.copy(Path(__file__).parents[2] / "examples/sumsets.tex", Path.home())
    command = [ALBILICH, "audit", paper, "--model", APIS["anthropic"], "--no-ui"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "7 verified, 1 quoted, 2 conditional" in done.stdout) == (8, True), done.stderr
    assert "Not everything was checked" in (Path.home() / "sumsets.report.md").read_text()


@pytest.mark.parametrize("afterwards", [False, True])
def test_a_solution_is_formalized(server, afterwards, monkeypatch):
    waive(monkeypatch)
    require("lean", LEAN)
    server.script = mathematician
    problem = accounts.write("problem.md", "What is the sum of the integers from 1 to 100?")
    flags = ["--model", APIS["openai"], "--no-ui", f"--program=lean={LEAN}"]
    at_once = [] if afterwards else ["--formalize"]
    subprocess.run([ALBILICH, "solve", problem, *flags, *at_once], check=True, timeout=200)
    if afterwards:
        subprocess.run(
            [ALBILICH, "formalize", problem.with_suffix(".albilich"), *flags], check=True, timeout=200
        )
    assert status()["claims"]["sum"]["status"] == "formally_verified"
