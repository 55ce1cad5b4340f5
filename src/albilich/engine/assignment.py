"""One task in the hands of a built-in backend."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import msgspec

from albilich.backends.base import Allowance, Endpoint
from albilich.backends.keys import scrub, secrets
from albilich.engine.desk import Desk
from albilich.engine.entries import LOSS, SPEND, TURN, Scribe
from albilich.kernel.events import ASK, Usage
from albilich.kernel.state import State
from albilich.roles.role import role
from albilich.scheduler.budget import Budget
from albilich.tasks.task import Task

TOKEN_VARIABLE = "ALBILICH_TASK_TOKEN"
PATIENCE = 0.1
"""Seconds between looks at whether the other requests in flight leave room for this one."""
SAYING = 6_000
"""The characters at the end of an answer in flight that a watcher sees."""


class RunAssignment:
    def __init__(
        self, desk: Desk, scribe: Scribe, task: Task, earlier: Sequence[str], tell: Callable[[str], None]
    ) -> None:
        """`earlier` has the tasks from which this one takes over."""
        self.desk, self.task, self._scribe, self._earlier, self._tell = desk, task, scribe, earlier, tell
        self._saying = ""
        with desk.store.reading() as state:
            self._lease = state.tasks[task.id]

    @property
    def endpoint(self) -> Endpoint:
        path, flags = str(self.desk.store.path.resolve()), self.desk.jobs.machine.flags()
        command = [sys.executable, "-P", "-m", "albilich", "mcp", path, "--task", *flags]
        # With these it finds the same computer algebra systems, and a cluster's certificates.
        shared = {name: value for name, value in os.environ.items() if name.startswith("DASK_")}
        return Endpoint(
            command, {TOKEN_VARIABLE: self.task.token, "PATH": os.environ.get("PATH", ""), **shared}
        )

    async def call(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        self._scribe.check()
        return await asyncio.to_thread(self.desk.call, self.task.token, tool, arguments)

    async def submit(self, reply: dict[str, Any] | str) -> dict[str, Any]:
        self._scribe.check()
        if role(self.task.role).examine:  # that takes long enough to hold up the other slots
            return await asyncio.to_thread(self.desk.submit, self.task.token, reply)
        return self.desk.submit(self.task.token, reply)

    def is_open(self) -> bool:
        with self.desk.store.reading() as state:
            return self.task.id in state.open_tasks

    def stream(self, words: str) -> None:
        self._saying = (self._saying + words)[-2 * SAYING :]

    @property
    def saying(self) -> str:
        """Without an end that may be the first part of a key."""
        text = scrub(self._saying)[-SAYING:]
        begun = [n for key in secrets() for n in range(4, len(key)) if text.endswith(key[:n])]
        return text[: len(text) - max(begun, default=0)].strip().encode(errors="replace").decode()

    def record(self, kind: str, text: str) -> None:
        text, self._saying = scrub(text), ""
        self._scribe.write(self._lease, kind, text)
        if kind in ("retry", "context"):
            self._tell(f"{self.task.id} {text}")

    def past(self) -> list[tuple[str, str]]:
        tasks = (*self._earlier, self.task.id)
        return [(entry.kind, entry.text) for id in tasks for entry in self.desk.store.transcript(id)]

    def save(self, turn: str) -> None:
        self._scribe.write(self._lease, TURN, turn)

    def saved(self) -> list[str]:
        with self.desk.store.reading():
            return self.desk.store.unfinished.turns(self._lease.worker)

    def spend(self, usage: Usage) -> None:
        self._saying = ""
        self._scribe.write(self._lease, SPEND, msgspec.json.encode(usage).decode())

    def lose(self, worst: Usage) -> None:
        self._saying = ""
        self._scribe.write(self._lease, LOSS, msgspec.json.encode(worst).decode())

    def lost(self) -> Usage:
        with self.desk.store.reading() as state:
            return state.lost

    def left(self) -> Allowance:
        with self.desk.store.reading() as state:
            return self._left(state)

    def _left(self, state: State) -> Allowance:
        self._scribe.check()
        return Allowance(*Budget(state).left(self._lease))

    def _held(self, state: State) -> list[Usage]:
        """For other requests, from the same budget. Each question has one of its own."""
        holds = {} if self._lease.duty == ASK else self.desk.store.unfinished.holds()
        return [worst for id, worst in holds.items() if state.tasks[id].duty != ASK]

    @asynccontextmanager
    async def holding(self, worst: Callable[[Allowance], Usage]) -> AsyncIterator[None]:
        store = self.desk.store
        while True:
            with store.writing() as state:
                wanted = worst(left := self._left(state))
                if left.covers(sum(self._held(state), wanted)):
                    store.unfinished.hold(self.task.id, wanted)
                    break
            await asyncio.sleep(PATIENCE)
        try:
            yield
        finally:
            if not self._scribe.failure:
                with store.writing():
                    store.unfinished.release(self.task.id)
