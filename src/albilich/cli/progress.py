"""Following a run: a line for each event and, on a terminal, a live table of what is running."""

import sys
import time
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from albilich.cli.output import event_line, harmless, spending
from albilich.engine.run import Run
from albilich.kernel.events import Lease, Spend
from albilich.kernel.objects import ROOT
from albilich.reports.describe import target_of
from albilich.scheduler.budget import part_used


class Progress:
    """Writes to standard error, which leaves standard output to the result."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.live = (
            Live(console=self.console, auto_refresh=False, transient=True) if sys.stderr.isatty() else None
        )
        self.started: dict[str, float] = {}
        self.seen, _ = run.pulse()

    def __enter__(self) -> Self:
        if self.live:
            self.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            self.live.stop()
            self.live = None
        self.update()

    def _print(self, at: float, text: str) -> None:
        self.console.print(f"{time.strftime('%H:%M:%S', time.localtime(at))} {harmless(text)}")

    def tell(self, news: str) -> None:
        """What is not in the log, such as a retry or a pause."""
        self.update()
        self._print(time.time(), news)

    def update(self, resume_at: float = 0) -> None:
        with self.run.reading() as state:
            for logged in self.run.events(self.seen):
                self.seen = logged.seq
                if isinstance(logged.event, Lease):
                    self.started[logged.event.id] = logged.at
                if not isinstance(logged.event, Spend):
                    self._print(logged.at, event_line(state, logged.event))
            if self.live:
                self.live.update(self._table(resume_at), refresh=True)

    def _table(self, resume_at: float) -> Group:
        table, now = Table.grid(padding=(0, 2)), time.time()
        with self.run.reading() as state:
            for task in state.open_tasks.values():
                age = _clock(now - self.started.get(task.id, now))
                table.add_row(
                    task.id, task.role, task.claim or target_of(task), age, spending(state.usage[task.id])
                )
            used = part_used(state, state.seconds + (now - state.clock if state.open_tasks else 0))
            total = f"{len(state.tasks)} tasks, {spending(state.spent)}"
            total += f", {used}" if used else ""
            total += ". Paused by the user" if ROOT in state.paused else ""
        if resume_at > now:
            total += f". Paused: resuming in {_clock(resume_at - now)}"
        return Group(table, Text(total, style="bold"))


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
