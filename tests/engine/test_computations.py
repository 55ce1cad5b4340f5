"""Computations as a task meets them: jobs, citations and the second run."""

import psutil
import pytest
from bench import ACCEPT, claim, proof, require, route
from program import as_json

from albilich import Rejected, Run
from albilich.cas.runner import Cas
from albilich.engine.machine import Machine
from albilich.kernel import objects as o

FOREVER = "while True: pass"
RANDOM = "import os; print(os.urandom(8).hex())"


@pytest.fixture(autouse=True)
def sandbox():
    require("landlock", not Cas().why_off())


def start(bench, task, code, **more):
    arguments = {"backend": "sympy", "question": "What is it?", "scope": "One case.", "code": code}
    return bench.run.call(task.token, "cas_start", arguments | more)


def poll(bench, task, id, **more):
    return bench.run.call(task.token, "cas_poll", {"id": id, **more})


def cite(bench, code):
    task = bench.take()
    job = start(bench, task, code, wait=60)
    bench.send(task, claims=[claim("a")], inferences=[proof("a", job["id"])], routes=[route("a")])


def test_start_think_and_poll(bench):
    task = bench.take()
    assert start(bench, task, "import flint, sympy\nif 1:\n\tprint(flint.fmpz(91).factor(), sympy.pi)") == {
        "id": "cas-1"
    }
    assert poll(bench, task, "cas-1", wait=60) == {
        "id": "cas-1",
        "state": "ok",
        "output": "[(7, 1), (13, 1)] pi\n",
    }


def test_long_output_is_paged_and_too_long_to_cite(bench):
    task = bench.take()
    first = start(bench, task, "for n in range(10000): print(n)", wait=60)
    pages = [poll(bench, task, "cas-1", page=n + 1)["output"] for n in range(first["pages"])]
    assert "".join(pages).split() == [str(n) for n in range(10000)]
    assert first["end"].endswith("9999\n")
    with pytest.raises(Rejected, match="prints less"):
        bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-1")])


def test_only_a_job_that_ended_ok_can_be_cited(make):
    bench = make(cas_seconds=0.5)
    task = bench.take()
    assert [start(bench, task, code, wait=60)["state"] for code in ("1/0", FOREVER)] == ["error", "timeout"]
    start(bench, task, FOREVER)
    assert bench.run.call(task.token, "cas_cancel", {"id": "cas-3"})["state"] == "cancelled"
    with pytest.raises(Rejected) as refusal:
        bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-1", "cas-2", "cas-3")])
    assert sum("did not end `ok`" in reason for reason in refusal.value.reasons) == 3


def test_jobs_queue_under_the_cap_and_end_with_their_task(make):
    bench = make(cas_jobs=1)
    task, other = bench.take(), bench.force()
    start(bench, task, FOREVER)
    assert start(bench, other, "print(1)", wait=3)["state"] == "running"
    with pytest.raises(Rejected, match="you did not start"):
        bench.run.call(other.token, "cas_cancel", {"id": "cas-1"})
    bench.send(task)
    assert [poll(bench, other, id, wait=60)["state"] for id in ("cas-1", "cas-2")] == ["cancelled", "ok"]


def test_a_job_whose_process_was_killed_is_an_error(bench):
    task = bench.take()
    bench.run = Run.open(bench.path, machine=Machine(brief=True))
    start(bench, task, FOREVER)
    psutil.Process(int(bench.state.objects["cas-1"].holder.split()[1])).kill()
    assert "was lost" in poll(bench, task, "cas-1", wait=60)["output"]


def test_a_cited_computation_is_run_again_and_shown_to_the_reviewer(bench):
    cite(bench, RANDOM + "; print('RESULT', 6 * 7)")
    with pytest.raises(Rejected, match="has not been reproduced"):
        bench.run.submit((early := bench.reviewer("inference-1")).token, ACCEPT)
    bench.run.release(early.token)
    packet = bench.approve()[0].packet
    assert ("6 * 7" in packet, "RESULT 42" in packet, bench.outcome) == (True, True, "solved")
    assert bench.run.check(rerun=True)["rerun"] == {"cas-1": True}


@pytest.mark.parametrize("code", [RANDOM, "import os; print('RESULT', os.urandom(8).hex())"])
def test_one_that_does_not_reproduce_owes_a_debt_and_costs_no_review(bench, code):
    cite(bench, code)
    assert bench.take("strict_verifier") is None
    [debt] = bench.run.status()["open_debts"]
    assert (debt["owner"], debt["kind"]) == ("inference-1", "computation")
    task = bench.take("researcher")
    assert debt["text"] in task.packet
    with pytest.raises(Rejected, match="gave another result"):
        bench.send(task, inferences=[proof("a", "cas-1", words="Again")])


def test_a_machine_that_cannot_run_it_again_says_so_and_blames_nobody(bench):
    cite(bench, "print(1)")
    elsewhere = Run.open(bench.path, machine=Machine(sandbox="sandbox-exec"))
    assert elsewhere.next_task("ann") is None
    assert "cas-1, which cannot be run again here" in elsewhere.why_idle()
    assert bench.take().role == "strict_verifier"


def test_models_are_told_only_of_what_is_there(make, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    bench = make()
    bench.run.desk.jobs.cas = Cas(sandbox="landlock")
    require("landlock", not bench.run.desk.jobs.cas.why_off())
    task = bench.take()
    [tool] = [tool for tool in task.tools if tool.name == "cas_start"]
    assert (tool.schema["properties"]["backend"]["enum"], "gap" in tool.description) == (["sympy"], False)
    with pytest.raises(Rejected, match="'gap' is not installed; these are: sympy"):
        start(bench, task, "1;", backend="gap")


def test_no_cas(make):
    bench = make(cas=False)
    with pytest.raises(Rejected, match="no tool 'cas_start'"):
        start(bench, bench.take(), "print(1)")


def test_cases_are_one_computation_that_is_ok_only_if_each_is(bench):
    task, code = bench.take(), "print('RESULT', 6 // @CASE@)"
    mixed = start(bench, task, code, cases=["2", "0", "3"], wait=60)
    assert (mixed["state"], mixed["output"].endswith("RESULT 2\n[2 of 3 cases ended ok]\n")) == (
        "error",
        True,
    )
    assert start(bench, task, code, cases=["1", "2"], wait=60)["state"] == "ok"
    for lopsided in ({"code": code}, {"code": "print(1)", "cases": ["1"]}):
        with pytest.raises(Rejected, match="go with @CASE@"):
            start(bench, task, **lopsided)
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-2")])
    assert "'1'\n'2'" in bench.take("strict_verifier").packet


def test_a_job_outlives_the_object_that_started_it(bench):
    task = bench.take()
    job = {"backend": "sympy", "question": "q", "scope": "s", "code": "import time; time.sleep(0.5)"}
    Run.open(bench.path).call(task.token, "cas_start", job)
    assert poll(bench, task, "cas-1", wait=60)["state"] == "ok"


def test_output_that_did_not_come_again_is_no_evidence(bench):
    cite(bench, RANDOM + "; print('RESULT ok')")
    review, _, integration, _ = bench.approve()
    witness = bench.run.desk.store.text(bench.state.on("cas-1", o.Result)[0].output).split()[0]
    for text in (review.packet, integration.packet, bench.report()):
        assert (witness in text, "RESULT ok" in text, "reproduced" in text) == (False, True, False)
    assert "DIFFERENT output" in review.packet
    assert as_json("check", bench.path, "--rerun")["varied"] == ["cas-1"]


def test_output_that_came_again_is_shown_whole(bench):
    cite(bench, "print('witness', 6 * 7); print('RESULT ok')")
    assert all("witness 42" in text for text in (bench.approve()[0].packet, bench.report()))


def test_an_objection_to_a_computation_holds_for_its_code_run_again(bench):
    cite(bench, "print('RESULT ok')")
    bench.run.steer("challenge", "cas-1", "It computes nothing.")
    job = start(bench, task := bench.force(), "print('RESULT ok')", wait=60)
    bench.send(task, claims=[claim("b")], inferences=[proof("b", job["id"])])
    assert {task.claim for task in bench.approve() if "It computes nothing." in task.packet} == {"a", "b"}


def test_the_author_of_a_computation_does_not_judge_it(bench):
    task = bench.take(worker="ann")
    job = start(bench, task, "print(True)", wait=60)["id"]
    bench.send(task)
    bench.add(claims=[claim("a")], inferences=[proof("a", job)])
    assert bench.take("strict_verifier", "ann") is None and bench.take("strict_verifier")


def test_a_computation_that_failed_here_does_not_keep_another_run_out(make):
    here, there = make(), make()
    cite(here, RANDOM)
    there.add(claims=[claim("a")])
    there.run.import_run(here.run)
    there.add(inferences=[proof("a", "cas-1", words="Again")])
    here.run.desk.jobs.rerun("cas-1")
    here.run.import_run(there.run)
    assert len(here.state.all(o.Inference)) == 2 and here.take("strict_verifier") is None


def test_a_checker_cannot_poll_for_the_output_that_its_packet_withholds(bench):
    cite(bench, RANDOM + "; print('RESULT 1')")
    task = bench.take("strict_verifier")
    with pytest.raises(Rejected, match="only your own jobs"):
        poll(bench, task, "cas-1")
    assert poll(bench, task, start(bench, task, "print(2)")["id"], wait=60)["output"] == "2\n"


def test_an_import_leaves_alone_an_argument_that_was_filed_again_with_a_new_computation(make):
    here, empty, third = make(), make("What else?"), make()
    task = here.take()
    jobs = [start(here, task, "print(1)", wait=60)["id"] for _ in range(2)]
    here.send(task, claims=[claim("a")], inferences=[proof("a", job) for job in jobs])
    here.run.steer("retract", "inference-1")
    here.run.import_run(empty.run)
    third.add(claims=[claim("a")])
    third.run.import_run(here.run)
    assert here.state.retracted == {"inference-1"} and third.take("strict_verifier")
