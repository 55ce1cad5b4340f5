"""What runs on a Dask worker. It uses the same sandbox and caps as a single machine."""

import asyncio
from functools import cache
from typing import Any

from distributed import Worker, WorkerPlugin, get_worker

from albilich.cas.files import Files
from albilich.cas.runner import Cas, Limits, Outcome
from albilich.lean.checker import Lean

RESOURCE = "albilich-"


class _Case:
    output, stop = "", False

    def show(self, output: str) -> None:
        self.output = output


_UNDER_WAY: dict[str, _Case] = {}


@cache
def _cas() -> Cas:
    return Cas()


@cache
def _lean(project: str | None) -> Lean:
    return Lean(project=project)


def _abilities() -> list[str]:
    backends = [] if _cas().why_off() else list(_cas().backends())
    backends += [f"{backend}:{name}" for backend in backends for name in _cas().extras(backend)]
    return backends + ([] if _lean(None).why_off() else ["lean"])


class Announce(WorkerPlugin):
    """Makes each worker, present or future, offer what it can run as resources."""

    name = "albilich"
    idempotent = True

    async def setup(self, worker: Worker) -> None:
        abilities = await asyncio.to_thread(_abilities)
        await worker.set_resources(**{RESOURCE + name: worker.state.nthreads for name in abilities})


def compute(key: str, backend: str, code: str, limits: Limits, inputs: Files) -> Outcome:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    _UNDER_WAY[key] = case = _Case()
    try:
        # Dask cannot stop a thread. It marks a task that nobody wants any more, as when its client has died.
        return _cas().run(
            backend, code, limits, lambda: case.stop or task.state == "cancelled", inputs, case.show
        )
    finally:
        _UNDER_WAY.pop(key, None)


def look(key: str, stop: bool) -> str | None:
    """The output so far of that case, if it is running here."""
    if (case := _UNDER_WAY.get(key)) is None:
        return None
    case.stop = stop
    return case.output


def ask_lean(project: str | None, method: str, *arguments: Any) -> Any:
    return getattr(_lean(project), method)(*arguments)
