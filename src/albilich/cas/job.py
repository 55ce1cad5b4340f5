"""One computation: a backend's driver in a sandbox, from its start to the text that a model reads."""

import re
import signal
import time
from pathlib import Path

from albilich.cas.files import Files, collect, furnish
from albilich.cas.installs import Install
from albilich.cas.outcome import Cancelled, Limits, Outcome, Show, State
from albilich.cas.process import End, Process, cap_remark
from albilich.cas.sandbox import JOB, Sandbox
from albilich.cas.systems import READY

START_SECONDS = 120
_START_BYTES = 100_000
_SHOWN_A_SECOND = 100_000  # bytes: cleaning a long output at every tick would take a core
_READY = re.compile(rb"%s (.*)\n" % READY.encode())
_PACKAGES = ".packages"
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONPATH": _PACKAGES,
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "TERM": "dumb",
    "TZ": "UTC",
    # A thread for each core would make the memory needed, and some rounding, depend on the machine.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "GC_NPROCS": "1",
}
_STATES: dict[End, State] = {"time": "timeout", "cancelled": "cancelled"}


class Job:
    """Starts the backend at once. The code may come much later, and there is only ever one piece."""

    def __init__(self, sandbox: Sandbox, install: Install, memory_mb: int) -> None:
        backend = install.backend
        self._install = install
        install.compile_packages()
        files: dict[str, bytes | Path] = {f"{_PACKAGES}/{path.name}": path for path in install.packages}
        files[f"start.{backend.suffix}"] = backend.driver.encode()
        arguments = [word.replace("{memory}", str(memory_mb)) for word in backend.arguments]
        files |= {name: Path(__file__).with_name(name).read_bytes() for name in backend.helpers}
        shell = ["/bin/sh", "-c", backend.launcher, backend.name] if backend.launcher else []
        self.process = Process(
            sandbox,
            [*shell, str(install.program), *arguments],
            memory_mb=memory_mb,
            readable=install.readable(),
            environment={**_ENVIRONMENT, "PATH": f"{install.program.parent}:/usr/bin:/bin"},
            files=files,
            cue=backend.cue.encode(),
        )

    def run(self, code: bytes, limits: Limits, cancelled: Cancelled, inputs: Files, show: Show) -> Outcome:
        backend, version, seconds = self._install.backend, "", 0.0
        files, unkept, shown, due = dict[str, bytes](), list[str](), 0, 0.0

        def look() -> bool:
            nonlocal shown, due
            if len(process.output) > shown and time.monotonic() > due:
                shown = len(process.output)
                due = time.monotonic() + shown / _SHOWN_A_SECOND
                show(self._text(limits))
            return cancelled()

        with self.process as process:
            # Starting has its own allowance, so that a cold job has as long as a warm one.
            end = process.wait(START_SECONDS, _START_BYTES, cancelled, until=_READY.search)
            if ready := _READY.search(process.output):
                version = ready[1].decode(errors="replace").strip()
                process.output = process.output[ready.end() :]
                text = b"%s\n%s\n" % (backend.rewrite(code), backend.epilogue.encode())
                (process.folder / f"job.{backend.suffix}").write_bytes(text)
                furnish(process.folder, inputs)
                start = time.monotonic()
                process.release(limits.seconds)
                end = process.wait(limits.seconds, limits.output_bytes, look)
                seconds = time.monotonic() - start
                if process.halt():
                    files, unkept = collect(process.folder, limits.files_bytes)
        output = self._text(limits)
        state, remark = self._judge(end, output, limits)
        if not ready and state != "cancelled":
            why = f"it took over {START_SECONDS} s" if end == "time" else remark
            state, remark = "error", f"{backend.name} did not start" + (f": {why}" if why else "")
        if remark:
            output += ("\n" if output and not output.endswith("\n") else "") + f"[{remark}]\n"
        return Outcome(state, output, version, seconds, files, tuple(unkept))

    def _text(self, limits: Limits) -> str:
        return self._clean(self.process.output[: limits.output_bytes].decode(errors="replace"))

    def _judge(self, end: End, output: str, limits: Limits) -> tuple[State, str]:
        backend, status = self._install.backend, self.process.status or 0
        if end == "exited":
            if status == 0 and not (backend.errors and re.search(backend.errors, output, re.MULTILINE)):
                return "ok", ""
            if re.search(backend.out_of_memory, output, re.MULTILINE):
                end = "memory"
            elif status == 128 + signal.SIGXFSZ or "File too large" in output:
                end = "disk"
            elif status - 128 in tuple(signal.Signals):
                return "error", f"killed by {signal.Signals(status - 128).name}"
            else:
                return "error", "" if output.strip() else f"exit status {status}"
        remark = cap_remark(end, limits.seconds, limits.output_bytes, limits.memory_mb)
        return _STATES.get(end, "error"), remark

    def _clean(self, output: str) -> str:
        """Take out what belongs to this machine or this run: paths and addresses."""
        install = self._install
        output = output.replace(str(self.process.folder), JOB)
        names = {str(path): path.name for path in install.packages}
        names[str(install.program)] = install.backend.program
        names[str(install.prefix)] = names["/usr"] = "<prefix>"
        names.pop("/", None)
        paths = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        output = re.sub(
            rf"(?<![\w)])(?:\.\./)*(?:\.\.)?({paths})(?![\w-])", lambda path: names[path[1]], output
        )
        for pattern in (rf"{JOB}/{re.escape(_PACKAGES)}/", *install.backend.noise):
            output = re.sub(pattern, "", output, flags=re.MULTILINE)
        return re.sub(r"(?<= at 0x)[0-9a-f]{6,}|(?<= @0x)[0-9a-f]{6,}|(?<=ip: 0x)[0-9a-f]{6,}", "...", output)
