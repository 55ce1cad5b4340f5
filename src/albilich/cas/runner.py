"""Run code in a computer algebra system. The machinery is imported only when something is run."""

import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from albilich.cas.activity import Activity
from albilich.cas.installs import Install, chosen_program, locate
from albilich.cas.outcome import Cancelled, Limits, Outcome, Show
from albilich.cas.sandbox import Sandbox, candidates
from albilich.cas.systems import BACKENDS, Backend
from albilich.errors import AlbilichError

if TYPE_CHECKING:
    from albilich.cas.job import Job

__all__ = ["Backend", "Cas", "Finding", "Limits", "Outcome", "Survey"]


class Finding(msgspec.Struct, frozen=True):
    """One backend on this machine. A missing one has no path; one that cannot run has a problem."""

    name: str
    path: str | None = None
    version: str | None = None
    problem: str | None = None
    install: str | None = None
    install_without_root: str | None = None
    packages: str = ""


class Survey(msgspec.Struct, frozen=True):
    sandbox: str | None
    why_off: str | None
    backends: tuple[Finding, ...]


class Cas:
    """Thread-safe. With `warm`, each backend that has been used keeps one fresh process waiting for a job."""

    def __init__(self, programs: Mapping[str, str] = {}, *, sandbox: str = "auto", warm: bool = True) -> None:
        self._programs = {_known(name).name: chosen_program(name, path) for name, path in programs.items()}
        self._candidates = candidates(sandbox)
        self._warm = warm
        self._lock = threading.Lock()
        self._probed: Sandbox | str | None = None
        self._found: dict[str, Install] = {}
        self._spares: dict[str, Job] = {}
        self._activity = Activity("Computer algebra")

    def _locate(self, name: str) -> Install | None:
        if name not in self._found and (install := locate(_known(name), self._programs.get(name))):
            self._found[name] = install
        return self._found.get(name)

    def backends(self) -> dict[str, Backend]:
        """The installed backends."""
        return {name: backend for name, backend in BACKENDS.items() if self._locate(name)}

    def extras(self, backend: str) -> list[str]:
        """The packages that it has here."""
        install = self._locate(backend)
        return install.extras() if install else []

    def width(self, memory_mb: int, jobs: int = 1, cores: int | None = None) -> int:
        """How many cases each of so many jobs may run at once. They leave half of the memory alone."""
        own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**20
        return max(1, (cores or min(own, memory // 2 // memory_mb)) // jobs)

    def _sandbox(self) -> Sandbox | str:
        if not self._candidates:
            return "Computer algebra is off: there is no sandbox for this system. On Windows, use WSL 2."
        from albilich.cas.process import first_working

        with self._lock:
            if self._probed is None:
                found = first_working(self._candidates)
                off = f"Computer algebra is off, because no sandbox works here ({found})."
                self._probed = off if isinstance(found, str) else found
            return self._probed

    def require_open(self) -> None:
        self._activity.require_open()

    def why_off(self) -> str | None:
        """Why no code can be run here, if that is so."""
        sandbox = self._sandbox()
        return sandbox if isinstance(sandbox, str) else None

    def run(
        self,
        backend: str,
        code: str,
        limits: Limits,
        cancelled: Cancelled = lambda: False,
        inputs: Mapping[str, bytes] = {},
        show: Show = lambda _: None,
    ) -> Outcome:
        """Run the code in a process of its own, and return when nothing of that is left."""
        install = self._locate(backend)
        if install is None:
            installed = ", ".join(self.backends()) or "none"
            raise AlbilichError(f"The backend {backend} is not installed. Installed: {installed}.")
        try:
            source = code.encode()
        except UnicodeEncodeError as error:
            raise AlbilichError(f"The code is not valid Unicode, at character {error.start}.") from None
        sandbox = self._sandbox()
        if isinstance(sandbox, str):
            raise AlbilichError(sandbox)
        from albilich.cas.job import Job

        try:
            with self._activity.working():
                job = self._spare(backend, limits.memory_mb) or Job(sandbox, install, limits.memory_mb)
                outcome = job.run(source, limits, lambda: self._activity.closed or cancelled(), inputs, show)
                # Only now, so that the next start does not compete with this job. The outcome can do without.
                if self._warm and outcome.version:
                    with self._lock, suppress(OSError):
                        if not self._activity.closed and backend not in self._spares:
                            self._spares[backend] = Job(sandbox, install, limits.memory_mb)
                return outcome
        except OSError as error:
            raise AlbilichError(f"Cannot run {backend}: {error}") from error

    def _spare(self, backend: str, memory_mb: int) -> "Job | None":
        with self._lock:
            job = self._spares.pop(backend, None)
        if job and not (job.process.memory_mb == memory_mb and job.process.alive()):
            job.process.close()
            return None
        return job

    def survey(self) -> Survey:
        """Start every installed backend, to learn its version and that it works in the sandbox."""
        from concurrent.futures import ThreadPoolExecutor

        sandbox = self._sandbox()
        with ThreadPoolExecutor() as pool:
            findings = tuple(pool.map(self._examine, BACKENDS.values()))
        return Survey(None if isinstance(sandbox, str) else sandbox.name, self.why_off(), findings)

    def _examine(self, backend: Backend) -> Finding:
        install = self._locate(backend.name)
        if install is None:
            return Finding(
                backend.name, install=backend.install, install_without_root=backend.install_without_root
            )
        if self.why_off():  # even a version is asked for only in a sandbox
            return Finding(backend.name, str(install.program))
        outcome = self.run(backend.name, backend.nothing, Limits())
        problem = None if outcome.state == "ok" else outcome.output.strip()
        return Finding(
            backend.name,
            str(install.program),
            outcome.version or None,
            problem,
            packages=backend.stock(install.extras()),
        )

    def close(self) -> None:
        """Cancel the running jobs, and return when no process is left."""
        self._activity.close()
        with self._lock:
            while self._spares:
                self._spares.popitem()[1].process.close()


def _known(name: str) -> Backend:
    if name not in BACKENDS:
        raise AlbilichError(f"There is no backend called {name!r}. The backends are {', '.join(BACKENDS)}.")
    return BACKENDS[name]
