"""Making known how far a computation is: to other processes through the run's file, and to a person."""

import time
from collections.abc import Callable
from contextlib import suppress

from albilich.cas.batch import Batch
from albilich.engine.holder import holder
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.store.log import Store

Tell = Callable[[str], object]
FIRST_WORD = 5
HEARTBEAT = 60


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def progress_line(job: o.Computation, first: o.Result, seconds: float, done: int) -> str:
    how_far = f"{done} of {len(job.cases)} cases" if job.cases else f"it first took {duration(first.seconds)}"
    return f"{job.id} has been running again for {duration(seconds)} ({how_far})"


class Reporter:
    """The older a job is, the less often it reports."""

    def __init__(self, store: Store, job: o.Computation) -> None:
        self._store, self._job, self._started = store, job, time.time()
        self._looked = self._saved = self._told = 0.0
        self._last: tuple[int, str] | None = None

    @property
    def seconds(self) -> float:
        return time.time() - self._started

    def is_time_to_tell(self) -> bool:
        if due := self.seconds > self._told + max(FIRST_WORD, min(self._told / 2, 600)):
            self._told = self.seconds
        return due

    def save(self, batch: Batch) -> None:
        now, store = self.seconds, self._store
        if now < self._looked + max(0.3, min(now / 30, 20)):
            return
        self._looked, news = now, (len(batch.ended), batch.so_far())
        if news != self._last or now > self._saved + HEARTBEAT:
            # Hours of work must not end because this cannot be written.
            with suppress(AlbilichError), store.writing():
                store.workbench.report(self._job.id, holder(store.path), self._started, *news)
                self._last, self._saved = news, now
