"""Computations: the harness runs them and records them, so no model ever writes an output."""

import math
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from albilich.cas.batch import Batch
from albilich.cas.runner import Backend, Limits, Outcome
from albilich.engine import job_requests
from albilich.engine.holder import holder, is_gone
from albilich.engine.job_progress import Reporter, Tell, progress_line
from albilich.engine.lineage import lineage
from albilich.engine.machine import Machine
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import HARNESS
from albilich.kernel.computations import reproduces
from albilich.kernel.events import Patch
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.planning.jobs import HOUR, is_moot, is_stopped, result_of, unfinished
from albilich.planning.settings import settings_of
from albilich.store.jobs import Progress
from albilich.store.log import Store
from albilich.tasks.tools import CasStart

MB = 2**20
SLACK = 2
"""A second run has this much more time: a busy machine must not make a sound computation look unsound."""
START = 10
"""Seconds that it is allowed for starting each case."""
QUICK = 10
"""Seconds of work for which a second run needs no process of its own."""
SILENCE = 900
"""Seconds after which a job on another machine counts as lost."""


class Jobs:
    def __init__(self, store: Store, machine: Machine, *, alone: bool = False) -> None:
        """`alone` is for the process that does nothing but run one job."""
        self.store, self.machine, self.alone = store, machine, alone
        self.cas = machine.cas()
        # A running job's thread keeps this object alive, so only the end of the process cuts one short.
        weakref.finalize(self, self.cas.close)
        self._installed: dict[str, Backend] = {}
        self._threads: list[threading.Thread] = []
        self._ended = threading.Condition()

    def log(self, state: State, item: o.Operation) -> None:
        self.store.commit(Patch(HARNESS, HARNESS, state.revision, (item,)))

    @property
    def installed(self) -> dict[str, Backend]:
        if self.machine.cluster or not self._installed:  # a cluster's workers come and go
            self._installed = self.cas.backends()
        return self._installed

    def why_not(self, backend: str) -> str | None:
        """Why this machine cannot run that backend, if it cannot."""
        installed = self.installed
        missing = f"the backend {backend[:40]!r} is not installed; these are: {', '.join(installed)}"
        return self.cas.why_off() if backend in installed else missing

    def start(self, task: str, request: CasStart, recorded: tuple[o.File, ...] | None = None) -> str:
        """A replay gives the inputs that were `recorded`."""
        with self._launching(detached=self.machine.brief or bool(request.hours)) as (name, launch):
            with self.store.writing() as state:
                self.reap(state)
                inputs = job_requests.admit(state, task, request) if recorded is None else recorded
                self.log(state, job := job_requests.computation(state, task, request, name, inputs))
            launch(job.id)
        return job.id

    def skip(self, state: State, task: str, request: CasStart) -> None:
        """Inside `writing`: give a job its number in a replay, and do not run it."""
        self.log(state, job := job_requests.computation(state, task, request, holder(self.store.path), ()))
        self.finish(
            state, job.id, Outcome("cancelled", "[Nothing cites it, so the replay left it out.]", "", 0)
        )

    @contextmanager
    def _launching(self, *, detached: bool) -> Iterator[tuple[str, Callable[[str], object]]]:
        """Gives the name of the process that will supervise a job, and what sets it to work."""
        path = self.store.path
        if not detached:
            yield holder(path), self._in_a_thread
            return
        # By way of a shell that exits, so that it is no child of ours, and is not killed with our family.
        script, pipe = 'exec 3<&0; "$@" <&3 3<&- >/dev/null 2>&1 & echo $!', subprocess.PIPE
        command = ["/bin/sh", "-c", script, "sh", sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as shell:
            assert shell.stdin and shell.stdout
            orders = shell.stdin
            name = holder(path, int(shell.stdout.readline()))
            yield name, lambda id: orders.write(msgspec.json.encode([str(path.resolve()), id, self.machine]))

    def _in_a_thread(self, id: str) -> None:
        thread = threading.Thread(target=self.supervise, args=(id,), daemon=True)
        thread.start()
        self._threads = [thread, *(other for other in self._threads if other.is_alive())]

    def is_queued(self, state: State, job: o.Computation) -> bool:
        """Long jobs have places of their own."""
        ahead = (j for j in unfinished(state) if state.age[j.id] < state.age[job.id] and not j.hours)
        busy = sum(is_gone(self.store.path, j.holder) is False for j in ahead)
        return not job.hours and busy >= settings_of(state).cas_jobs

    def supervise(self, id: str) -> None:
        """Wait for a free place, run the job, and record how it ended."""
        # If even the record cannot be written, as on a full disk, the job counts as lost once we exit.
        with suppress(AlbilichError):
            while True:
                with self.store.reading() as state:
                    job = state.the(o.Computation, id)
                    if (unwanted := self._is_unwanted(job)) or not self.is_queued(state, job):
                        break
                self._pause(0.1)
            outcome = Outcome("cancelled", "", "", 0)
            try:
                outcome = outcome if unwanted else self._run(job, None, Reporter(self.store, job).save)[0]
            except AlbilichError as error:
                outcome = Outcome("error", str(error), "", 0)
            with self.store.writing() as state:
                self.finish(state, id, outcome)
        with self._ended:
            self._ended.notify_all()

    def _is_unwanted(self, job: o.Computation, *, again: bool = False) -> bool:
        if self.alone and not self.store.path.exists():
            return True
        with suppress(AlbilichError), self.store.reading() as state:  # a busy file is no reason to stop
            if again:
                moot = self.alone and state.derived(is_stopped)
            else:  # It has a result if another machine has given it up as lost.
                moot = bool(result_of(state, job.id) or (job.hours and state.derived(is_moot)))
            return moot or self.store.workbench.must_stop(job.id)
        return False

    def _run(
        self, job: o.Computation, first: o.Result | None, watch: Callable[[Batch], None]
    ) -> tuple[Outcome, Exception | None]:
        """With the `first` run's result, this is a second one."""
        with self.store.reading() as state:
            settings = settings_of(state)
            inputs = {file.name: self.store.file(file) for file in job.inputs}
        each, together = job.hours * HOUR or settings.cas_seconds, job.hours * HOUR or math.inf
        if first:  # This machine may have fewer cores.
            each, together = SLACK * each, SLACK * max(together, first.seconds + START * len(job.cases))
        limits = Limits(each, settings.cas_memory_mb, files_bytes=settings.cas_out_mb * MB)
        batch = Batch(self.cas, job, inputs, limits)

        def width() -> int:
            with suppress(AlbilichError), self.store.reading() as state:
                sharing = {job.id, *(other.id for other in unfinished(state) if other.cases)}
                return self.cas.width(limits.memory_mb, len(sharing), settings_of(state).cas_cores)
            return 1

        def cancelled() -> bool:
            watch(batch)
            return self._is_unwanted(job, again=bool(first))

        return batch.run(width, cancelled, together), batch.failure

    def _pause(self, seconds: float) -> None:
        """Sleep, but wake as soon as a job of this process ends."""
        with self._ended:
            self._ended.wait(seconds)

    def finish(self, state: State, id: str, outcome: Outcome) -> None:
        bench, settings = self.store.workbench, settings_of(state)
        bench.forget(id)
        if result_of(state, id):
            return
        room = settings.cas_files_mb * MB - bench.size() if outcome.files else 0
        files, unkept = list[o.File](), [*outcome.unkept]
        for name, data in sorted(outcome.files.items(), key=lambda file: len(file[1])):
            if (room := room - len(data)) >= 0:
                files.append(bench.keep(name, data))
            else:
                unkept.append(name)
        result = o.Result(
            Numbering(state)(o.Result),
            id,
            outcome.state,
            outcome.version,
            self.store.put(outcome.output),
            len(outcome.output),
            round(outcome.seconds, 3),
            tuple(sorted(files, key=lambda file: file.name)),
            job_requests.unkept_remark(settings, unkept),
        )
        self.log(state, result)

    def cancel(self, state: State, task: str) -> None:
        """Inside `writing`: stop the jobs that do not outlive this task."""
        for job in unfinished(state):
            if not job.hours and job.task in lineage(state, task):
                self.stop(state, job.id)

    def stop(self, state: State, id: str) -> None:
        """Inside `writing`. Whichever process runs the job sees this, and records what it has so far."""
        if not result_of(state, id) or self.store.workbench.progress(id):
            self.store.workbench.ask_to_stop(id)
            self.reap(state)

    def is_lost(self, id: str, name: str) -> bool:
        """Inside `reading`: whether the process with this name runs the job no longer."""
        if (gone := is_gone(self.store.path, name)) is not None:
            return gone
        progress = self.store.workbench.progress(id)
        return time.time() - progress.heard > SILENCE if progress else self.store.workbench.must_stop(id)

    def reap(self, state: State) -> None:
        """Inside `writing`: end the jobs whose processes are gone, with what they had printed."""
        bench = self.store.workbench
        for job in unfinished(state):
            if self.is_lost(job.id, job.holder):
                last = bench.progress(job.id)
                output, seconds = (last.output, last.heard - last.started) if last else ("", 0)
                output = f"{output.rstrip()}\n[The process that ran this job was lost.]".lstrip()
                ending: o.JobState = "cancelled" if bench.must_stop(job.id) else "error"
                self.finish(state, job.id, Outcome(ending, output, "", seconds))

    def wait(self, id: str, seconds: float) -> o.Result | None:
        deadline = time.monotonic() + seconds
        while True:
            with self.store.reading() as state:
                job = state.get(o.Computation, id)
                if job is None:
                    raise Rejected([f"there is no job {id[:40]!r}"])
                if result := result_of(state, id):
                    return result
                lost = self.is_lost(id, job.holder)
            if lost:
                with self.store.writing() as state:
                    self.reap(state)
            elif (left := deadline - time.monotonic()) <= 0:
                return None
            else:
                self._pause(min(left, 0.03))

    def run_again(
        self, id: str, tell: Tell = lambda _: None, *, shared: bool = False
    ) -> tuple[bool, Outcome]:
        """Whether a fresh run gives the recorded result. Only if it is `shared` is anything written."""
        with self.store.reading() as state:
            job, [result] = state.the(o.Computation, id), state.on(id, o.Result)
        if reason := self.why_not(job.backend):
            raise AlbilichError(f"Cannot run {id} again: {reason}")
        reporter = Reporter(self.store, job)

        def watch(batch: Batch) -> None:
            if shared:
                reporter.save(batch)
            if reporter.is_time_to_tell():
                tell(progress_line(job, result, reporter.seconds, len(batch.ended)))

        outcome, failure = self._run(job, result, watch)
        if failure:
            raise failure
        if outcome.state == "cancelled":
            raise AlbilichError(f"The second run of {id} was interrupted.")
        return outcome.state == "ok" and reproduces(self.store.text(result.output), outcome.output), outcome

    def rerun(self, id: str, tell: Tell = lambda _: None, patience: float = math.inf) -> bool:
        """Log a job's second run, which only one process makes. False if that is still going on.

        With limited `patience`, a slow one gets a process of its own, so that it outlives the caller.
        """
        with self.store.reading() as state:
            job, [result] = state.the(o.Computation, id), state.on(id, o.Result)
        deadline, reporter, begun = time.monotonic() + patience, Reporter(self.store, job), False
        detached = patience < math.inf and result.seconds + len(job.cases) > QUICK
        while True:
            with self.store.reading() as state:
                if state.on(id, o.Rerun):
                    return True
                progress = self.rerunning(id)
            self.cas.require_open()
            if progress is None and begun:
                raise AlbilichError(f"The second run of {id} was interrupted. Try again.")
            if progress is None:
                begun = self._begin_rerun(id, tell, detached=detached)
            elif time.monotonic() >= deadline:
                return False
            else:
                if reporter.is_time_to_tell():
                    tell(progress_line(job, result, time.time() - progress.started, progress.done))
                self._pause(0.1)

    def rerunning(self, id: str) -> Progress | None:
        """Inside `reading`: how far the second run of a job that has ended is, if one is going on."""
        progress = self.store.workbench.progress(id)
        return progress if progress and not self.is_lost(id, progress.holder) else None

    def _begin_rerun(self, id: str, tell: Tell, *, detached: bool) -> bool:
        with self._launching(detached=detached) as (name, launch):
            with self.store.writing() as state:
                if state.on(id, o.Rerun) or self.rerunning(id):
                    return False
                self.store.workbench.forget(id)
                self.store.workbench.report(id, name, time.time(), 0, "")
            launch(id) if detached else self.repeat(id, tell)
        return True

    def repeat(self, id: str, tell: Tell = lambda _: None) -> None:
        """Make and log the second run that this process has taken on."""
        try:
            reproduced, outcome = self.run_again(id, tell, shared=True)
            with self.store.writing() as state:
                if not state.on(id, o.Rerun):
                    output = self.store.put(outcome.output)
                    self.log(state, o.Rerun(Numbering(state)(o.Rerun), id, reproduced, output))
        finally:
            with self.store.writing():
                self.store.workbench.forget(id)

    def close(self) -> None:
        self.cas.close()
        for thread in self._threads:
            thread.join()


def _supervise_one(path: str, id: str, machine: dict[str, Any]) -> None:
    with closing(Jobs(Store.open(Path(path)), Machine(**machine), alone=True)) as jobs:
        # As at a shutdown: the job's output and files are worth the moment that it takes to keep them.
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=jobs.cas.close).start())
        with jobs.store.reading() as state:
            again = result_of(state, id)
        jobs.repeat(id) if again else jobs.supervise(id)


if __name__ == "__main__" and (orders := sys.stdin.buffer.read()):
    _supervise_one(*msgspec.json.decode(orders))
