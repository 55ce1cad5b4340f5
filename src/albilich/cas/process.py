"""One sandboxed program and everything that it starts, under caps. Knows nothing of computer algebra."""

import marshal
import os
import resource
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from albilich.cas.sandbox import Sandbox, script
from albilich.errors import AlbilichError

MB = 2**20
DISK_MB = 256
PROCESSES = 64
THREADS = 1024
TICK = 0.1

End = Literal["exited", "matched", "cancelled", "time", "output", "memory", "disk", "processes"]


class Process:
    """Starts at once, in a new folder that is its home. Its standard input stays silent until `release`.

    `files` are put in that folder first: bytes as a file, a path as a link. After an exit the folder can be
    read until `close`. One thread at a time may use a Process, and it need not be the one that made it.
    `mapped_mb` is the size of the libraries that it may map, which do not count as its memory.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        command: Sequence[str],
        *,
        memory_mb: int,
        mapped_mb: int = 0,
        readable: Sequence[Path] = (),
        environment: Mapping[str, str] = {},
        files: Mapping[str, bytes | Path] = {},
        cue: bytes = b"",
    ) -> None:
        self.memory_mb, self._mapped_mb = memory_mb, mapped_mb
        self.output = bytearray()  # stdout and stderr, in the order written
        self.status: int | None = None  # as a shell gives it: 128 plus the number for a signal
        self._reports = b""
        self._released = False
        self.folder = Path(tempfile.mkdtemp(prefix="albilich-")).resolve()
        try:
            self._furnish(files)
            home = sandbox.home(self.folder)
            basics = {"PATH": "/usr/bin:/bin", "HOME": home, "TMPDIR": f"{home}/tmp", "LC_ALL": "C.UTF-8"}
            wrapped = sandbox.wrap(command, self.folder, readable)
            limits = _limits(memory_mb + mapped_mb)
            order = marshal.dumps((os.getpid(), wrapped, {**basics, **environment}, limits, cue))
            pipe = subprocess.PIPE
            self._warden = subprocess.Popen(
                [*script("warden.py"), str(self.folder), str(len(order))],
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=self.folder,
                env={},
                start_new_session=True,
            )
        except BaseException:
            shutil.rmtree(self.folder)
            raise
        self._tell(order)
        self._selector = selectors.PollSelector()
        for stream in (self._warden.stdout, self._warden.stderr):
            assert stream
            self._selector.register(stream, selectors.EVENT_READ)

    def _furnish(self, files: Mapping[str, bytes | Path]) -> None:
        (self.folder / "tmp").mkdir()
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_bytes(content)

    def _tell(self, message: bytes) -> None:
        assert self._warden.stdin
        with suppress(BrokenPipeError):
            self._warden.stdin.write(message)

    def release(self, seconds: float) -> None:
        """Send the cue and close the input. The warden stops the job soon after `seconds` in any case."""
        self._released = True
        self._tell(b"%f\n" % (seconds + 1))

    def halt(self) -> bool:
        """End a job that has been released, and keep its folder. True once none of its processes is left."""
        self._tell(b"0\n")
        while self.status is None:
            self._read(TICK)
        return len(self._reports.split()) == 2

    def _read(self, timeout: float) -> bool:
        events = self._selector.select(timeout)
        for key, _ in events:
            data = os.read(key.fd, 1 << 16)
            if key.fileobj is self._warden.stderr:
                self.output += data
            else:
                self._reports += data
            if not data:
                self._selector.unregister(key.fileobj)
                if key.fileobj is self._warden.stdout:
                    self._note_exit()
        return bool(events)

    def _note_exit(self) -> None:
        numbers = [int(word) for word in self._reports.split()]
        if len(numbers) == 1 and self._released:  # the warden may have been killed
            with suppress(OSError):
                os.killpg(numbers[0], signal.SIGKILL)
        status = numbers[1] if len(numbers) == 2 else -signal.SIGKILL
        self.status = status if status >= 0 else 128 - status

    def alive(self) -> bool:
        while self._read(0):
            pass
        return self.status is None and self.folder.is_dir()

    def wait(
        self,
        seconds: float,
        output_bytes: int,
        cancelled: Callable[[], bool] = lambda: False,
        until: Callable[[bytearray], object] = lambda _: False,
    ) -> End:
        """Collect output until the program exits, a cap is hit, or the output satisfies `until`."""
        start = time.monotonic()
        deadline, tick = start + seconds, start + TICK
        while True:
            if len(self.output) > output_bytes:
                return "output"
            if until(self.output):
                return "matched"
            now = time.monotonic()
            if not self._selector.get_map():
                return "time" if now >= deadline and self.status == 128 + signal.SIGKILL else "exited"
            # If we were suspended, the program may have ended in good time, so read what is waiting first.
            if now >= deadline and not self._read(0):
                return "time"
            if now >= tick:
                if end := "cancelled" if cancelled() else self._excess():
                    return end
                tick = time.monotonic() + TICK
            self._read(max(0, min(tick, deadline) - now))

    def _excess(self) -> End | None:
        from albilich.cas import footprint

        processes = footprint.descendants(self._warden.pid)
        if len(processes) > PROCESSES or footprint.threads(processes) > THREADS:
            return "processes"
        if footprint.memory_exceeds(processes, self.memory_mb * MB, self._mapped_mb * MB):
            return "memory"
        return "disk" if footprint.disk_exceeds(self.folder, processes, DISK_MB * MB) else None

    def close(self) -> None:
        """Returns when every process of the job is gone, and its folder too."""
        assert self._warden.stdin and self._warden.stdout and self._warden.stderr
        if self._warden.stdin.closed:
            return
        self._tell(b"stop")
        for stream in (self._warden.stdin, self._warden.stderr):
            stream.close()
        killed = self._warden.wait() < 0
        if killed and self.status is None:
            self._reports += self._warden.stdout.read()
            self._note_exit()
        self._warden.stdout.close()
        if killed:
            shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def cap_remark(end: End, seconds: float, output_bytes: int, memory_mb: int) -> str:
    """What became of a job that did not end by itself."""
    remarks = {
        "cancelled": "cancelled",
        "time": f"stopped at the time cap of {seconds:g} s",
        "output": f"stopped at the output cap of {output_bytes} bytes",
        "memory": f"stopped at the memory cap of {memory_mb} MB",
        "disk": f"stopped at the disk cap of {DISK_MB} MB",
        "processes": f"stopped at the cap of {PROCESSES} processes or {THREADS} threads",
    }
    return remarks[end]


def _limits(memory_mb: int) -> dict[int, int]:
    # One file may be longer than the disk cap, because Singular maps a long and nearly empty one.
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 4 * DISK_MB * MB, resource.RLIMIT_NOFILE: 1024}
    if sys.platform == "linux":
        # Not RLIMIT_AS: garbage collectors reserve far more addresses than they use.
        limits[resource.RLIMIT_DATA] = memory_mb * MB
        # A brake on a fork bomb between two looks. It counts the user's other threads too, hence the margin.
        with suppress(OSError):
            existing = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
            limits[resource.RLIMIT_NPROC] = existing + 4 * THREADS
    return limits


def first_working(sandboxes: Sequence[Sandbox]) -> Sandbox | str:
    """The first sandbox that really runs a program here, or else why none does."""
    reasons = []
    for sandbox in sandboxes:
        try:
            with Process(sandbox, ["/bin/sh", "-c", ":"], memory_mb=512) as probe:
                end = probe.wait(20, 10_000)
            if end == "exited" and probe.status == 0:
                return sandbox
            lines = probe.output.decode(errors="replace").strip().splitlines()
            reason = lines[-1] if lines else "it did not run a trivial program"
        except (AlbilichError, OSError) as error:
            reason = str(error)
        reasons.append(f"{sandbox.name}: {reason}")
    return "; ".join(reasons)
