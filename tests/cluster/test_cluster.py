"""A real Dask scheduler and worker processes on loopback, with TLS."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from bench import approval, claim, proof, require, route
from lean.waiver import waive
from program import albilich, as_json

from albilich.cas.runner import Cas, Limits
from albilich.errors import AlbilichError

DASK = Path(sys.executable).with_name("dask")
PAGE = Path(__file__).parents[2] / "docs/tools.md"


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Cluster:
    def __init__(self, folder):
        # The manual's own lines make the certificate and the settings.
        setup = next(
            block
            for block in re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)
            if "openssl" in block
        )
        listing = subprocess.run(
            ["bash", "-c", f"{setup}\nenv"], cwd=folder, capture_output=True, text=True
        ).stdout
        self.tls = dict(line.split("=", 1) for line in listing.splitlines() if line.startswith("DASK_"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"tls://127.0.0.1:{free.getsockname()[1]}"
        self.env, self.processes = self.tls | {"ALBILICH_CLUSTER": self.address}, []
        self.start("scheduler", f"--host={self.address}")

    def start(self, *arguments, **env):
        command = [DASK, *arguments, "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        self.processes.append(
            subprocess.Popen(command, env=os.environ | self.tls | env, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]

    def worker(self, **env):
        return self.start("worker", self.address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny", **env)

    def offers(self, backend):
        until(lambda: backend in as_json("doctor", env=self.env)["cluster"])

    def call(self, bench, task, tool, **arguments):
        return as_json("task", "call", bench.path, task.token, tool, json.dumps(arguments), env=self.env)

    def compute(self, bench, task, code, backend="sympy", **more):
        return self.call(
            bench, task, "cas_start", backend=backend, question="q", scope="s", code=code, **more
        )


@pytest.fixture
def cluster(tmp_path):
    require("dask", find_spec("distributed") and shutil.which("openssl") and not Cas().why_off())
    yield (cluster := Cluster(tmp_path))
    for process in cluster.processes:
        process.kill()
        process.wait()


def sleepers(worker):
    """Its sandboxed processes that have started `sleep`."""
    found = []
    for child in psutil.Process(worker.pid).children(recursive=True):
        try:
            if child.name() == "sleep":
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


def test_a_worker_killed_in_mid_job_loses_no_case_and_doubles_none(cluster, bench):
    workers = [cluster.worker() for _ in range(3)]
    cluster.offers("sympy")
    task, cases = bench.take(), [str(n) for n in range(9)]
    code = "import subprocess; subprocess.run(['/usr/bin/sleep', '1']); print('RESULT', @CASE@ ** 2)"
    cluster.compute(bench, task, code, cases=cases)
    victim = until(lambda: next(filter(sleepers, workers), None))
    victim.kill()
    done = cluster.call(bench, task, "cas_poll", id="cas-1", wait=120)
    assert (done["state"], re.findall(r"RESULT (\d+)", done["output"])) == (
        "ok",
        [str(n * n) for n in range(9)],
    )
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-1")], routes=[route("a")])
    review = as_json("task", "next", bench.path, "--worker", "ann", env=cluster.env)
    assert "9 of 9 cases ended ok" in review["packet"]
    bench.run.submit(review["token"], approval(bench.run.task(review["token"])))
    assert as_json("check", bench.path, "--rerun", env=cluster.env)["rerun"] == {"cas-1": True}


def test_the_sandbox_and_caps_hold_and_a_cancelled_job_dies(cluster, make, tmp_path):
    worker, bench = cluster.worker(SECRET="canary"), make(cas_seconds=8)
    cluster.offers("sympy")
    (tmp_path / "canary").write_text("canary")
    task = bench.take()
    cases = ["print(os.environ.get('SECRET'))", f"open({str(tmp_path / 'canary')!r})", "bytearray(8 << 30)"]
    done = cluster.compute(bench, task, "import os; @CASE@", cases=cases, wait=120)
    assert (done["state"], re.findall(r": (ok|error)\]", done["output"])) == (
        "error",
        ["ok", "error", "error"],
    )
    assert "ok]\nNone\n" in done["output"]
    cluster.compute(bench, task, "import subprocess; subprocess.run(['/usr/bin/sleep', '600'])")
    until(lambda: sleepers(worker))
    assert cluster.call(bench, task, "cas_cancel", id="cas-2")["state"] == "cancelled"
    until(lambda: not sleepers(worker))
    assert cluster.compute(bench, task, "while True: pass", wait=120)["state"] == "timeout"


def test_output_and_files_come_back_from_a_job_that_is_stopped_and_go_to_the_next(cluster, bench):
    cluster.worker()
    cluster.offers("sympy")
    token = as_json("task", "next", bench.path, "--worker", "ann", env=cluster.env)["token"]
    task = bench.run.task(token)
    code = "import time; open('out/best', 'wb').write(bytes([255, 0])); print('so far'); time.sleep(300)"
    cluster.compute(bench, task, code, hours=0.1)
    until(lambda: bench.run.job("cas-1")["output"] == "so far\n")
    assert bench.run.cancel_job("cas-1")["output"] == "so far\n[cancelled]\n"
    done = cluster.compute(bench, task, "print(*open('cas-1/best', 'rb').read())", inputs=["cas-1"], wait=120)
    assert done["output"] == "255 0\n"
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "cas-2")])
    assert "255 0" in as_json("task", "next", bench.path, "--worker", "bo", env=cluster.env)["packet"]


def test_each_job_goes_to_a_worker_that_has_its_backend(cluster, bench, monkeypatch):
    waive(monkeypatch)
    require("pari", shutil.which("gp"))
    require("lean", shutil.which("lean"))
    cluster.worker(PATH="/nowhere")
    cluster.offers("sympy")
    assert as_json("doctor", env=cluster.env)["cluster"] == ["sympy"]
    cluster.worker()
    cluster.offers("pari")
    task = bench.take()
    done = cluster.compute(bench, task, "print(@CASE@!)", "pari", cases=["3", "4", "5", "6"], wait=120)
    assert (done["state"], re.findall(r"^\d+$", done["output"], re.MULTILINE)) == (
        "ok",
        ["6", "24", "120", "720"],
    )
    bench.send(task, claims=[claim("a")], inferences=[proof("a")], routes=[route("a")])
    bench.approve()
    here = cluster.env | {"PATH": "/nowhere"}
    albilich("formalize", bench.path, "--outside", env=here)
    token = as_json("task", "next", bench.path, "--worker", "ann", env=here)["token"]
    reply = (
        '{"summary": "So.", "statement": "def Goal : Prop := 1 = 1", "proof": "theorem result : Goal := rfl"}'
    )
    albilich("task", "submit", bench.path, token, "-", stdin=reply, env=here)
    bench.approve()
    assert bench.status("a") == "formally_verified"


@pytest.mark.parametrize("back", ["at once", "after Dask has given up"])
def test_a_lost_scheduler_costs_its_job_and_the_next_one_connects_anew(back, cluster):
    import dask.config

    from albilich.cluster.remote import RemoteCas

    worker = cluster.worker()
    cluster.offers("sympy")
    patience = {"distributed.comm.timeouts.connect": "60s" if back == "at once" else "2s"}
    tls = {name[5:].lower().replace("__", "."): value for name, value in cluster.tls.items()}
    settings = dask.config.set(tls | patience)
    with settings, closing(RemoteCas(cluster.address)) as cas, ThreadPoolExecutor() as pool:
        assert cas.why_off() is None

        def run(code):
            return cas.run("sympy", code, Limits()).output

        job = pool.submit(run, "import subprocess; subprocess.run(['/usr/bin/sleep', '600'])")
        until(lambda: job.done() or sleepers(worker))
        cluster.processes[0].kill()
        worker.kill()
        with pytest.raises(AlbilichError, match="lost the job"):
            job.result(60)
        if back != "at once":
            until(lambda: cas._cluster._client.status == "closed")
            assert cas.why_off() is None
            with pytest.raises(AlbilichError, match="Cannot use the cluster"):
                run("print(1)")
        assert cas.why_off() is None

        cluster.start("scheduler", f"--host={cluster.address}")
        cluster.worker()
        until(lambda: cas._cluster._is_up() if back == "at once" else cluster.offers("sympy") or True)
        assert run("print(6 * 7)") == "42\n"


def test_a_client_without_the_certificate_is_told_so(cluster):
    stranger = {"ALBILICH_CLUSTER": cluster.address, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    assert "Cannot use the cluster" in albilich("doctor", env=stranger, code=1).stderr
