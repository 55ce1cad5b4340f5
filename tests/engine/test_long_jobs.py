"""Jobs that outlive their tasks, cases side by side, and what can be seen while they run."""

import asyncio
import json
import os
import signal

import psutil
import pytest
from bench import claim, proof, require, route
from cas.needs import eventually, need_backend
from engine.test_computations import poll, start
from program import albilich, as_json

from albilich import Rejected, Run
from albilich.cas.runner import Cas
from albilich.engine import job_progress, jobs
from albilich.engine.loop import Loop
from albilich.engine.replay import Replay, export
from albilich.kernel import objects as o

SEARCH = "import time; open('out/best', 'w').write('41'); print('so far', 41); time.sleep(120)"


@pytest.fixture(autouse=True)
def sandbox():
    require("landlock", not Cas().why_off())


@pytest.fixture
def make(make):
    """No long job outlives its test."""
    made = []
    yield lambda **settings: made.append(make(**settings)) or made[-1]
    for bench in made:
        for job in bench.run.jobs(live=True):
            bench.run.cancel_job(job["id"])


def supervisor(bench, id="cas-1"):
    return psutil.Process(int(bench.state.objects[id].holder.split()[1]))


def leave_searching(bench, **more):
    task = bench.take()
    start(bench, task, SEARCH, **{"hours": 1} | more)
    bench.send(task, summary="Check whatever it finds.")
    eventually(lambda: "so far 41" in bench.run.job("cas-1")["output"])


def test_an_outside_worker_leaves_a_job_and_the_run_waits_and_calls_back(make):
    bench = make(patience=1, stall_after=1, advisor=False)
    token = as_json("task", "next", bench.path, "--worker", "ann")["token"]
    job = {"backend": "sympy", "question": "Any?", "scope": "All.", "code": SEARCH, "hours": 2}
    as_json("task", "call", bench.path, token, "cas_start", json.dumps(job))
    albilich("task", "submit", bench.path, token, "-", stdin='{"summary": "Check whatever it finds."}')
    while task := bench.take():
        assert "Long jobs that are running" in task.packet
        bench.send(task)
    status = bench.run.status()
    assert (status["stop_reason"], status["activity"]["phase"]) == (None, "waiting")
    assert "try again after cas-1 (running" in as_json("task", "next", bench.path, "--worker", "bo")["reason"]
    eventually(lambda: as_json("jobs", bench.path, "cas-1")["output"] == "so far 41\n")

    assert as_json("jobs", bench.path, "cas-1", "--cancel")["output"] == "so far 41\n[cancelled]\n"
    back = bench.take()
    assert (back.role, back.target) == ("researcher", "cas-1")
    assert all(words in back.packet for words in ("so far 41", "best: 2 bytes", "Check whatever it finds."))
    assert (
        start(bench, back, "print(open('cas-1/best').read())", inputs=["cas-1"], wait=60)["output"] == "41\n"
    )
    bench.send(back)
    bench.approve()
    assert (bench.run.status()["stop_reason"], bench.run.check()["valid"]) == ("stalled", True)


def test_the_loop_waits_for_a_job_of_a_stalled_run(make):
    bench, told = make(patience=1, stall_after=1, advisor=False), []
    leave_searching(bench)
    while task := bench.take():
        bench.send(task)

    def tell(news):
        told.append(news)
        bench.run.cancel_job("cas-1")

    assert asyncio.run(Loop(bench.run, {}, 0.01, tell).solve()) == "idle"
    assert "Waiting for cas-1" in told[0] and bench.take().target == "cas-1"


def test_a_long_job_has_its_own_time_and_a_researcher_who_saw_it_end_is_not_called_back(make):
    bench = make(cas_seconds=0.1)
    task = bench.take()
    ended = start(bench, task, SEARCH, hours=1 / 3600, wait=60)
    assert (ended["output"], ended["files"]) == (
        "so far 41\n[stopped at the time cap of 1 s]\n",
        ["cas-1/best (2 bytes)"],
    )
    bench.send(task)
    assert bench.take().target == "root"


def test_the_users_limits_hold(make):
    bench = make(cas_hours=2, cas_total_hours=3, cas_long_jobs=2)
    task = bench.take()
    for hours, refusal in [
        (2.1, "at most 2 now"),
        (2, None),
        (1.5, "at most 1 now"),
        (0.5, None),
        (0.1, "beside"),
    ]:
        if refusal:
            with pytest.raises(Rejected, match=refusal):
                start(bench, task, SEARCH, hours=hours)
        else:
            start(bench, task, SEARCH, hours=hours)
    for settings, refusal in [({"cas_hours": 0}, "no long job"), ({"max_minutes": 30}, r"at most 0\.(5|49)")]:
        with pytest.raises(Rejected, match=refusal):
            start(other := make(**settings), other.take(), SEARCH, hours=1)
    bench.send(task, claims=[claim("a")], inferences=[proof("a")])
    review = bench.take("strict_verifier")
    with pytest.raises(Rejected, match="no long job"):
        start(bench, review, SEARCH, hours=0.1)
    with pytest.raises(Rejected, match="did not start"):
        bench.run.call(review.token, "cas_cancel", {"id": "cas-1"})
    assert bench.run.call(bench.force().token, "cas_cancel", {"id": "cas-1"})["state"] == "cancelled"


def test_a_chain_of_tiny_long_jobs_does_not_keep_a_stalled_run_going(make, monkeypatch):
    monkeypatch.setattr("albilich.planning.jobs.FEW", 1)
    task = (bench := make(cas_total_hours=1)).take()
    assert [start(bench, task, "1", hours=0.01, wait=60)["state"] for _ in range(2)] == ["ok", "ok"]
    with pytest.raises(Rejected, match="used up"):
        start(bench, task, "1", hours=0.01)


def test_a_job_ends_when_its_run_is_deleted(make, tmp_path):
    run = Run.create(path := tmp_path / "doomed", "Is it?")
    job = {"backend": "sympy", "question": "Any?", "scope": "All.", "code": SEARCH, "hours": 0.05}
    run.call(run.next_task("ann").token, "cas_start", job)
    eventually(lambda: run.job("cas-1")["output"])
    with run.reading() as state:
        process = psutil.Process(int(state.objects["cas-1"].holder.split()[1]))
    path.unlink()
    eventually(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("how", ["solved", "stopped", "shut down"])
def test_a_job_that_is_ended_from_outside_keeps_its_work(make, how, tmp_path):
    leave_searching(bench := make())
    process = supervisor(bench)
    assert process.ppid() != os.getpid()
    {"solved": bench.solved, "stopped": lambda: bench.run.steer("stop"), "shut down": process.terminate}[
        how
    ]()
    eventually(lambda: bench.run.job("cas-1")["state"] == "cancelled")
    assert bench.run.job_file("cas-1", "best") == b"41"
    (file := tmp_path / "recording.json").write_bytes(export(bench.run))
    list((replay := Replay(file, tmp_path / "again")).play())
    assert (
        replay.run.status()["outcome"] == bench.outcome and "left it out" in replay.run.job("cas-1")["output"]
    )


def test_a_job_that_is_lost_keeps_its_output_and_calls_back(make):
    leave_searching(bench := make())
    supervisor(bench).send_signal(signal.SIGKILL)
    eventually(lambda: bench.run.job("cas-1")["state"] == "lost")
    back = bench.take()
    assert back.target == "cas-1" and "so far 41\n[The process that ran this job was lost.]" in back.packet


def test_cases_run_side_by_side_show_as_they_end_and_survive_a_cancellation(make):
    bench = make(cas_cores=2)
    task, code = bench.take(), "import time; print('at', @CASE@); open('out/@CASE@', 'w'); time.sleep(@CASE@)"
    start(bench, task, code, cases=["120", "0", "121", "122"])
    running = "[case 0: ok]\nat 0\n[case 120: running]\nat 120\n[case 121: running]\nat 121\n"
    eventually(lambda: poll(bench, task, "cas-1")["output"] == running)
    assert "1 of 4 cases ended" in poll(bench, task, "cas-1")["progress"]
    ended = bench.run.call(task.token, "cas_cancel", {"id": "cas-1"})
    assert (ended["state"], len(ended["files"])) == ("cancelled", 3)
    assert "at 120\n[cancelled]\n[case 0: ok]\nat 0\n" in ended["output"]
    assert ended["output"].endswith("[1 of 4 cases ended ok; cancelled, with 1 left out]\n")


def test_cases_stop_at_the_first_hit_in_the_list_however_many_run_at_once(make):
    bench = make(cas_cores=4)
    code = "import time; time.sleep(@CASE@); print('RESULT', 'hit' if @CASE@ in (1, 0.1) else 'none')"
    ended = start(
        bench, task := bench.take(), code, cases=["0", "1", "0.1", "120", "121"], until="RESULT hit", wait=60
    )
    assert (ended["state"], ended["output"].splitlines()[2:]) == (
        "ok",
        ["[case 1: ok]", "RESULT hit", "[2 of 5 cases ended ok; stopped at the first hit, with 3 left out]"],
    )
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-1")])
    bench.run.configure(cas_cores=1)
    packet = bench.take("strict_verifier").packet
    assert "printed exactly this" in packet and "shows nothing about the later cases" in packet


def test_cases_stop_at_the_first_error_or_when_their_time_is_up(make):
    task, code = (bench := make(cas_cores=2)).take(), "import time; time.sleep(@CASE@)"
    failed = start(bench, task, code, cases=["0", "-1", "120", "121"], stop_on_error=True, wait=60)
    assert failed["state"] == "error" and failed["output"].endswith("first that failed, with 2 left out]\n")
    late = start(bench, task, code, cases=["0.9"] * 50, hours=1 / 3600, wait=60)
    assert late["state"] == "timeout" and "stopped at the time cap of 1 s, with" in late["output"]
    with pytest.raises(Rejected, match="go with `cases`"):
        start(bench, task, "1", until="RESULT")


def test_cases_that_print_more_than_one_text_may_hold_can_be_cited(make):
    need_backend("pari")
    task = (bench := make()).take()
    code = 'print("RESULT ", @CASE@, " ", 10^1340)'
    start(bench, task, code, backend="pari", cases=[str(n) for n in range(10, 40)], wait=60)
    assert bench.state.on("cas-1", o.Result)[0].size > o.MAX_TEXT
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-1")])
    assert (
        "[cases number 1 to 30: ok, with 1 line(s) each]\nRESULT 10 1" in bench.take("strict_verifier").packet
    )


def test_a_slow_second_run_is_made_once_in_the_background_and_shows_progress(make, monkeypatch):
    monkeypatch.setattr(jobs, "QUICK", 0)
    monkeypatch.setattr(job_progress, "FIRST_WORD", 0.1)
    task, told = (bench := make(cas_cores=1)).take(), []
    start(bench, task, "import time; time.sleep(0.7); print(@CASE@)", cases=["1", "2"], wait=60)
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-1")], routes=[route("a")])
    assert bench.run.next_task("bo", "strict_verifier", patience=0) is None
    assert "try again after cas-1 (rerunning" in bench.run.why_idle()
    assert bench.run.next_task("cy", "strict_verifier", progress=told.append)
    assert any("cas-1 has been running again" in news and "1 of 2 cases" in news for news in told)
    told.clear()
    bench.accept("inference-1")
    assert bench.run.check(rerun=True, progress=told.append)["rerun"] == {"cas-1": True} and told
    assert not bench.run.jobs(live=True)
