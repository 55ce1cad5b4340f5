"""The sandboxed process by itself, with no computer algebra."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from cas.needs import eventually, need_sandbox

from albilich.cas.process import Process
from albilich.cas.sandbox import SANDBOXES


def shell(sandbox, script, **options):
    return Process(SANDBOXES[sandbox], ["/bin/sh", "-c", script], memory_mb=100, **options)


def test_files_go_in_and_come_out(sandbox):
    with shell(
        sandbox, "read word; cat in - >out; echo $word >>out; exit 7", files={"in": b"a\n"}, cue=b"b\n"
    ) as job:
        job.release(20)
        assert (job.wait(20, 100), job.status) == ("exited", 7)
        assert (job.folder / "out").read_text() == "a\nb\n"
    assert not job.folder.exists()


@pytest.mark.parametrize(("mapped_mb", "end"), [(0, "memory"), (300, "exited")])
def test_a_library_that_is_mapped_and_read_is_not_the_jobs_memory(mapped_mb, end, sandbox, tmp_path):
    with (library := tmp_path / "library").open("wb") as file:
        file.truncate(300 * 2**20)
    reader = f"import mmap, time; f = open({str(library)!r}); m = mmap.mmap(f.fileno(), 0, prot=1)"
    python = Path(sys.executable).resolve()
    command = [str(python), "-c", f"{reader}; m[::4096]; time.sleep(1)"]
    readable = [library, Path(sys.base_prefix)]
    with Process(SANDBOXES[sandbox], command, memory_mb=100, mapped_mb=mapped_mb, readable=readable) as job:
        job.release(30)
        assert job.wait(30, 1000) == end and not job.output


def test_the_time_cap_holds_while_the_parent_is_not_looking(sandbox):
    with shell(sandbox, "sleep 100") as job:
        job.release(0.01)
        eventually(lambda: not job.alive())
        assert job.wait(0, 100) == "time"


def test_a_job_that_ended_while_the_parent_was_not_looking_is_not_late(sandbox):
    with shell(sandbox, "echo a; touch over") as job:
        job.release(20)
        eventually(lambda: (job.folder / "over").exists() and not psutil.Process(job._warden.pid).children())
        time.sleep(0.2)
        assert (job.wait(0, 100), job.output) == ("exited", b"a\n")


def test_kernels_before_signal_scoping_still_keep_signals_inside():
    need_sandbox("landlock")
    code = (
        "import os; from albilich.cas.landlock import restrict_calls; restrict_calls(abi=4)\n"
        f"os.kill(os.getpid(), 0); print('itself', flush=True); os.kill({os.getpid()}, 0)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "itself\n" and "OSError" in result.stderr


def test_a_job_that_is_stopped_as_it_starts_leaves_nothing(sandbox):
    before = set(psutil.Process().children(recursive=True))
    for _ in range(40):
        shell(sandbox, "sleep 100").close()
    assert set(psutil.Process().children(recursive=True)) <= before
