"""What a task's fault means for the rest of the run: to try again, to pause, or to give up."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from albilich.backends.base import Fatal, Fault, Stuck, UsageLimit
from albilich.backends.keys import scrub
from albilich.backends.retry import Outage
from albilich.errors import AlbilichError
from albilich.kernel.events import Release
from albilich.kernel.state import State
from albilich.planning.obligation import Obligation
from albilich.planning.settings import settings_of
from albilich.store.log import Store

TRIES = 3
"""Faults on one obligation before it is set aside."""
FAULTS_IN_A_ROW = 6


def held_up(store: Store, state: State) -> list[dict[str, Any]]:
    """The retries of the open tasks or, if there is none, the pause after the last."""
    tasks = [*state.open_tasks] or [*state.endings][-1:]
    last = ((id, entry) for id in tasks for entry in store.transcript(id)[-1:])
    return [{"task": id, "at": entry.at, "text": entry.text} for id, entry in last if entry.kind == "retry"]


class Setbacks:
    def __init__(self, store: Store, tick: float, tell: Callable[[str], None]) -> None:
        self._store, self._tick, self._tell = store, tick, tell
        self.resume_at = 0.0
        """When the pause for a usage limit or an outage ends."""
        self._rest = ""
        self.wary = False
        """No task has ended well since an outage whose tries are billed, so only one at a time may try."""
        self.last_fault = ""
        self._in_a_row = 0
        self._faults: Counter[Obligation] = Counter()
        self._outages: dict[Obligation, list[Outage]] = {}
        """Those since each piece of work last got anywhere."""

    @property
    def resting(self) -> str:
        """Why no task may start now, if none may."""
        return self._rest if time.time() < self.resume_at else ""

    def set_aside(self, offer: Obligation) -> bool:
        return self._faults[offer] >= TRIES

    def note(self, task: str, offer: Obligation, fault: Fault) -> None:
        """A task has ended, by this fault unless it had ended before. Raises if the command is to end."""
        with self._store.reading() as state:
            ending, slots, began = state.endings[task], settings_of(state).slots, state.spent.tokens > 0
        if isinstance(fault, Fatal):
            raise fault
        if isinstance(fault, Outage):
            if fault.unreachable and not began:  # the address is more likely wrong than away
                raise Fatal(str(fault))
            self._wait_out(task, offer, fault)
        elif isinstance(fault, UsageLimit):
            self._pause(task, fault.until, "The account has met its usage limit.")
        elif isinstance(ending, Release) and ending.why == "fault":
            self._faults[offer] += TRIES if isinstance(fault, Stuck) else 1
            self._in_a_row, self.last_fault = self._in_a_row + 1, ending.detail
            if self._in_a_row >= FAULTS_IN_A_ROW + slots - 1:
                raise AlbilichError(f"{self._in_a_row} tasks in a row have failed. The last: {ending.detail}")
        else:
            self.wary, self._in_a_row = False, 0
            del self._faults[offer]
            self._outages.pop(offer, None)

    def _wait_out(self, task: str, offer: Obligation, outage: Outage) -> None:
        progressed = any(entry.kind in ("call", "reply") for entry in self._store.transcript(task))
        before = [] if progressed else self._outages.get(offer, [])
        rests = sum(other.paid == outage.paid for other in before)
        if rests >= len(outage.rests):
            raise Fatal(f"{outage} It has failed for too long. Give the same command to go on from here.")
        self._outages[offer] = [*before, outage]
        self.wary |= outage.paid
        self._pause(task, time.time() + outage.rests[rests], scrub(str(outage)))

    def _pause(self, task: str, until: float, why: str) -> None:
        before, self.resume_at = self.resume_at, max(self.resume_at, until, time.time() + self._tick)
        news = f"{why} Paused until {time.strftime('%a %H:%M:%S', time.localtime(self.resume_at))}."
        self._rest = news
        with self._store.writing():
            self._store.record(task, "retry", news)
        if self.resume_at > before:
            self._tell(news)
