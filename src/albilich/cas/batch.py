"""A computation under way: its cases side by side, and what they have printed so far."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from msgspec.structs import replace

from albilich.cas.cases import PLACEHOLDER, combined, listing, section
from albilich.cas.files import MAX_FILES, Files
from albilich.cas.outcome import Limits, Outcome, State
from albilich.cas.runner import Cas
from albilich.errors import AlbilichError
from albilich.kernel.objects import Computation

TICK = 0.1


class Batch:
    """A script with no cases is one case. Only the thread that calls `run` may use this."""

    def __init__(self, cas: Cas, job: Computation, inputs: Files, limits: Limits) -> None:
        self._cas, self._job, self._inputs, self._limits = cas, job, inputs, limits
        self.ended: dict[int, Outcome] = {}
        self._running: dict[int, str] = {}
        self._arrivals: SimpleQueue[tuple[int, Outcome | Exception]] = SimpleQueue()
        self._last = max(0, len(job.cases) - 1)
        """The last case that is still wanted."""
        self._why = ""
        self._stopped: State | None = None
        self.failure: Exception | None = None
        """What kept a case from being run at all, which is no fault of its code."""
        self._printed = self._files = self._bytes = 0

    def so_far(self) -> str:
        cases, running = self._job.cases, sorted(self._running.items())
        if not cases:
            return "".join(text for _, text in running)
        parts = [*listing(cases, self.ended), *(section(cases[n], "running", text) for n, text in running)]
        return "".join(f"{part}\n" for part in parts)

    def run(
        self, width: Callable[[], int], cancelled: Callable[[], bool], seconds: float = math.inf
    ) -> Outcome:
        """`width` is how many cases may run at once, and `seconds` the time for all of them together."""
        deadline, begun = time.monotonic() + seconds, 0
        try:
            while True:
                while self._may_start(begun) and len(self._running) < (width() if begun else 1):
                    self._running[begun] = ""
                    threading.Thread(target=self._case, args=(begun,), daemon=True).start()
                    begun += 1
                if not self._running:
                    break
                with suppress(Empty):
                    self._arrive(*self._arrivals.get(timeout=TICK))
                if self._stopped or not (self._running or self._may_start(begun)):
                    continue
                if cancelled():
                    self._stop("cancelled", "cancelled")
                elif self._job.cases and time.monotonic() > deadline:
                    self._stop("timeout", f"stopped at the time cap of {seconds:g} s")
        except BaseException:
            self._stop("cancelled", "cancelled")
            raise
        return self._outcome()

    def _may_start(self, index: int) -> bool:
        return index <= self._last and not self._stopped and self._printed <= self._limits.output_bytes

    def _stop(self, state: State, why: str) -> None:
        if not self._stopped:
            self._stopped, self._why = state, why

    def _case(self, index: int) -> None:
        job = self._job
        code = job.code.replace(PLACEHOLDER, job.cases[index]) if job.cases else job.code

        def unwanted() -> bool:
            return bool(self._stopped) or index > self._last

        def show(output: str) -> None:
            self._running[index] = output

        try:
            self._arrivals.put(
                (index, self._cas.run(job.backend, code, self._limits, unwanted, self._inputs, show))
            )
        except Exception as error:
            self._arrivals.put((index, error))

    def _arrive(self, index: int, outcome: Outcome | Exception) -> None:
        del self._running[index]
        if isinstance(outcome, Exception):
            self.failure = self.failure or outcome
            self._stop("error", str(outcome))
            return
        self.ended[index] = outcome = self._within_cap(outcome)
        self._printed += len(outcome.output)
        if index > self._last or self._stopped:
            return
        # The first in the list, and not the first to end, so that a second run stops at the same place.
        if outcome.state == "cancelled":
            self._stop("cancelled", "cancelled")
        elif outcome.state != "ok" and self._job.stop_on_error:
            self._last, self._why = index, "stopped at the first that failed"
        elif outcome.state == "ok" and self._job.until and f"\n{self._job.until}" in f"\n{outcome.output}":
            self._last, self._why = index, "stopped at the first hit"

    def _within_cap(self, outcome: Outcome) -> Outcome:
        """The caps on files are on all cases together."""
        kept = {}
        for name, data in outcome.files.items():
            if self._files < MAX_FILES and self._bytes + len(data) <= self._limits.files_bytes:
                kept[name] = data
                self._files, self._bytes = self._files + 1, self._bytes + len(data)
        return replace(outcome, files=kept, unkept=(*outcome.unkept, *(outcome.files.keys() - kept)))

    def _outcome(self) -> Outcome:
        if self.failure and not isinstance(self.failure, AlbilichError):
            raise self.failure
        if not self._job.cases:
            return self.ended.get(0) or Outcome("error", self._why, "", 0)
        # After a cancellation nothing is thrown away, since nothing will be run again.
        wanted = {n: outcome for n, outcome in self.ended.items() if self._stopped or n <= self._last}
        return combined(self._job.cases, wanted, self._limits, self._stopped or "ok", self._why)
