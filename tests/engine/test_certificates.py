"""A search leaves files, a checker is given them, and only the checker is cited and run again."""

import hashlib
import json
import shutil
import sqlite3

import pytest
from bench import claim, proof, require, route
from engine.test_computations import poll, start
from program import albilich

from albilich import Rejected, Run
from albilich.cas.runner import Cas
from albilich.engine.replay import Replay, export
from albilich.errors import AlbilichError
from albilich.kernel import objects as o

SEARCH = "import os; open('out/pair', 'w').write('7 13 ' + os.urandom(8).hex())"
CHECKER = "a, b, salt = open('cas-1/pair').read().split(); print('RESULT', int(a) * int(b), salt)"


@pytest.fixture(autouse=True)
def sandbox():
    require("landlock", not Cas().why_off())


def certify(bench):
    """Gives the certificate, which no second search would write."""
    task = bench.take()
    assert start(bench, task, SEARCH, wait=60)["files"] == ["cas-1/pair (21 bytes)"]
    assert start(bench, task, CHECKER, inputs=["cas-1"], wait=60)["output"].startswith("RESULT 91 ")
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-2")], routes=[route("a")])
    return bench.run.job_file("cas-1", "pair")


def test_only_the_checker_is_run_again_and_its_reviewer_can_use_its_inputs(bench, tmp_path):
    data = certify(bench)
    review = bench.take("strict_verifier")
    listed = f"cas-1/pair: 21 bytes, SHA-256 {hashlib.sha256(data).hexdigest()}"
    assert (listed in review.packet, "UNTRUSTED" in review.packet, SEARCH in review.packet) == (
        True,
        True,
        False,
    )
    for name in ("cas-1", "inputs of cas-2"):
        own = start(bench, review, "print(open('cas-1/pair').read())", inputs=[name], wait=60)
        assert own["output"].encode() == data + b"\n"
    bench.run.release(review.token)
    bench.approve()
    assert (bench.outcome, [rerun.on for rerun in bench.state.all(o.Rerun)]) == ("solved", ["cas-2"])
    assert bench.run.check(rerun=True)["rerun"] == {"cas-2": True} and listed in bench.report()
    albilich("jobs", bench.path, "cas-2", "--save", tmp_path / "saved")
    assert (tmp_path / "saved/cas-1/pair").read_bytes() == data


def test_a_reviewer_gets_no_file_that_its_packet_does_not_list(bench):
    task = bench.take()
    start(bench, task, SEARCH, wait=60)
    start(bench, task, "open('out/x', 'w')", inputs=["cas-1"], wait=60)
    start(bench, task, "open('out/y', 'w')", wait=60)
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-3")])
    review = bench.take("strict_verifier")
    for name in ("cas-1", "inputs of cas-2", "cas-3"):
        with pytest.raises(Rejected, match="`inputs`"):
            start(bench, review, "1", inputs=[name])


def test_bad_inputs_are_named(bench):
    task = bench.take()
    start(bench, task, "1", wait=60)
    start(bench, task, "import time; time.sleep(99)")
    for name, why in {"cas-1": "left no file", "cas-2": "has not ended", "../x": "not the id"}.items():
        with pytest.raises(Rejected, match=why):
            start(bench, task, "1", inputs=[name])
    assert len(bench.state.all(o.Computation)) == 2


@pytest.mark.parametrize("change", ["UPDATE files SET data = zeroblob(21)", "DELETE FROM files"])
def test_a_changed_file_fails_the_check_and_is_given_to_no_job(bench, change, tmp_path):
    certify(bench)
    sqlite3.connect(copy := shutil.copy(bench.path, tmp_path / "copy")).executescript(change)
    run = Run.open(copy)
    for attempt in (run.check, lambda: run.next_task("ann", "strict_verifier")):
        with pytest.raises(AlbilichError, match="pair is missing or was changed"):
            attempt()
    assert run.pulse() == bench.run.pulse()


def test_a_recording_carries_the_inputs_and_leaves_out_the_search(bench, tmp_path):
    data = certify(bench)
    bench.approve()
    (file := tmp_path / "recording.json").write_bytes(export(bench.run))
    replay = Replay(file, tmp_path / "again")
    list(replay.play())
    with replay.run as run:
        assert (run.status()["outcome"], run.job("cas-1")["state"]) == ("solved", "cancelled")
        assert data[5:].decode() in run.job("cas-2")["output"] and run.check(rerun=True)["valid"]

    recording = json.loads(file.read_text())
    next(step for step in recording["steps"] if step.get("inputs"))["inputs"][0]["name"] = "cas-1/../../x"
    file.write_text(json.dumps(recording))
    with pytest.raises(AlbilichError, match="a name that no file may have"):
        list(Replay(file, tmp_path / "bad").play())


def test_an_import_carries_the_inputs_under_their_own_names(make):
    there, here, other = make(), make(), make()
    data = certify(there)
    own = certify(here)
    here.run.import_run(there.run)
    [_, copy] = [job for job in here.state.all(o.Computation) if job.inputs]
    assert (here.run.job_file(copy.id, "cas-1/pair"), here.run.job_file("cas-2", "cas-1/pair")) == (data, own)
    other.add(claims=[claim("a")])
    other.run.import_run(there.run)
    review = other.take("strict_verifier")
    found = start(other, review, "print(open('cas-1/pair').read())", inputs=["inputs of cas-1"], wait=60)
    assert found["output"].encode() == data + b"\n" and Run.open(other.path).check()["valid"]


def test_files_are_capped_for_a_job_and_for_the_run_and_the_model_is_told(make):
    bench = make(cas_out_mb=1, cas_files_mb=1)
    task = bench.take()
    code = "import os\nfor name, size in {}.items(): open('out/' + name, 'wb').write(os.urandom(size))"
    first = start(bench, task, code.format({"big": 2**20, "fits": 700_000}), wait=60)
    assert (first["files"], "'big'" in first["unkept"]) == (["cas-1/fits (700,000 bytes)"], True)
    start(bench, task, code.format({"more": 700_000, "small": 5}))
    second = poll(bench, task, "cas-2", wait=60)
    assert (second["files"], "'more'" in second["unkept"]) == (["cas-2/small (5 bytes)"], True)


def test_models_are_told_the_caps_and_the_packages(make):
    bench = make(cas_seconds=77, cas_memory_mb=999, cas_hours=2.5, cas_cores=3)
    bench.chain("a")
    researcher, reviewer = (
        next(tool for tool in task.tools if tool.name == "cas_start")
        for task in (bench.force(), bench.take("strict_verifier"))
    )
    for words in ("77 s, 999 MB", "Up to 3 case", "`hours`: up to 2.5", "networkx, numpy, pysat, scipy"):
        assert words in researcher.description
    assert "hours" not in reviewer.description and "hours" not in reviewer.schema["properties"]
