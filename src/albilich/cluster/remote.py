"""The instruments, with their work sent to a cluster."""

import asyncio
import concurrent.futures
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from typing import Any, cast

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError

from albilich.cas.outcome import Cancelled, Show
from albilich.cas.runner import Backend, Cas, Limits, Outcome
from albilich.cas.systems import BACKENDS
from albilich.cluster import worker
from albilich.errors import AlbilichError
from albilich.kernel.lean import RECOMMENDED
from albilich.lean.checker import Checked, Lean, Statement

POLL = 0.02
LOOK = 2
"""Seconds between looks at a young case's output."""
HANDOVER = 20
"""Seconds in which a case that was stopped must hand over what it has."""
QUEUED = 16
_LOST = (KilledWorker, ClosedClientError, OSError, asyncio.CancelledError, concurrent.futures.CancelledError)


class _Client(Client):
    def __del__(self) -> None:
        """We close ours. Dask would also close one that failed to connect, and wait on its stopped loop."""


class Connection:
    def __init__(self, address: str) -> None:
        # Dask logs a traceback for each error that it also raises, and we report those ourselves.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address = address
        self._lock = threading.Lock()
        self._client: Any = None
        self._seen: set[str] = set()
        self._reached = self._closed = False

    def _connected(self) -> Any:
        with self._lock:
            if self._closed:
                raise AlbilichError("The connection to the cluster has been closed.")
            if not self._is_up():
                self._drop()
            try:
                self._client = self._client or _Client(self.address, set_as_default=False)  # type: ignore[no-untyped-call]
                # Each time, since Dask may have reconnected by itself, to a scheduler that began anew.
                self._client.register_plugin(worker.Announce())
            except Exception as error:  # Dask lets its transport's and its workers' errors through.
                self._drop()
                raise AlbilichError(f"Cannot use the cluster at {self.address}: {error}") from error
            self._reached = True
            return self._client

    def _is_up(self) -> bool:
        return getattr(self._client, "status", None) == "running"

    def abilities(self) -> set[str]:
        """All that any worker has offered. A batch system takes workers away and sends others."""
        # Every task asks this. Once the scheduler is lost, only a job should wait for it, or fail by it.
        if self._is_up() or not self._seen:
            with suppress(AlbilichError) if self._reached else nullcontext():
                for info in self._connected().scheduler_info(n_workers=-1).get("workers", {}).values():
                    self._seen |= {name.removeprefix(worker.RESOURCE) for name in info["resources"]}
        return self._seen

    def threads(self) -> int:
        with suppress(*_LOST, AttributeError):
            return int(self._client.scheduler_info().get("total_threads", 0))
        return 0

    def call(
        self,
        ability: str,
        function: Callable[..., Any],
        *arguments: Any,
        give_up: Callable[[Any], bool] = lambda _: False,
    ) -> Any:
        """Its result, or None if it was given up. Dask reruns what a dead worker held."""
        client, future = self._connected(), None
        try:
            # As one value, or Dask would look through the arguments for tasks of its own.
            future = client.submit(
                partial(function, *arguments), pure=False, resources={worker.RESOURCE + ability: 1}
            )
            while not future.done():
                if self._closed or (give_up(client) and not future.done()):
                    return None
                if client.status != "running":
                    raise OSError("its scheduler is gone")
                time.sleep(POLL)
            return future.result()
        except _LOST as error:
            raise AlbilichError(f"The cluster at {self.address} lost the job: {error}") from error
        finally:
            if future is not None:
                future.release()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._drop()

    def _drop(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            with suppress(Exception):
                client.close()


class RemoteCas(Cas):
    def __init__(self, address: str) -> None:
        super().__init__(warm=False)
        self._counted, self._threads = -math.inf, 0
        self._cluster = Connection(address)

    def backends(self) -> dict[str, Backend]:
        abilities = self._cluster.abilities()
        return {name: backend for name, backend in BACKENDS.items() if name in abilities}

    def why_off(self) -> str | None:
        if self.backends():
            return None
        return f"No worker with a sandbox has joined {self._cluster.address} yet."

    def extras(self, backend: str) -> list[str]:
        pairs = (ability.partition(":") for ability in self._cluster.abilities())
        return sorted(name for owner, _, name in pairs if owner == backend and name)

    def width(self, memory_mb: int, jobs: int = 1, cores: int | None = None) -> int:
        """The scheduler shares out the workers. Some cases wait there, so that a batch system sends more."""
        if time.monotonic() > self._counted + LOOK:
            self._counted, self._threads = time.monotonic(), self._cluster.threads()
        return cores or max(QUEUED, self._threads)

    def run(
        self,
        backend: str,
        code: str,
        limits: Limits,
        cancelled: Cancelled = lambda: False,
        inputs: Mapping[str, bytes] = {},
        show: Show = lambda _: None,
    ) -> Outcome:
        key, begun = secrets.token_hex(8), time.monotonic()
        due, stopping, output = begun + LOOK, False, ""

        def give_up(client: Any) -> bool:
            """A case that is running is asked to stop, so that its output and files come back."""
            nonlocal due, stopping, output
            now = time.monotonic()
            if now < due and (stopping or not cancelled()):
                return False
            asked, stopping = stopping, cancelled()
            due = now + (HANDOVER if stopping else max(LOOK, min((now - begun) / 10, 60)))
            answers = (
                client.run(worker.look, key, stopping, on_error="ignore")
                if client.status == "running"
                else {}
            )
            running = [text for text in answers.values() if text is not None]
            show(output := running[0] if running else output)
            return stopping and (asked or not running)

        outcome = self._cluster.call(
            backend, worker.compute, key, backend, code, limits, dict(inputs), give_up=give_up
        )
        return outcome or Outcome("cancelled", output, "", 0)

    def close(self) -> None:
        super().close()
        self._cluster.close()


class RemoteLean(Lean):
    """An export is still written here, with this machine's Lean."""

    def __init__(self, address: str, program: str | None, project: str | None) -> None:
        super().__init__(program, project)
        self._cluster = Connection(address)

    def _ask(self, method: str, *arguments: Any) -> Any:
        answer = self._cluster.call("lean", worker.ask_lean, self._project, method, *arguments)
        if answer is None:
            raise AlbilichError("Lean has been shut down.")
        return answer

    @cached_property
    def _facts(self) -> tuple[str, str]:
        return self._ask("version"), self._ask("habits")

    def why_off(self) -> str | None:
        if "lean" in self._cluster.abilities():
            return None
        return f"No worker of {self._cluster.address} has Lean {RECOMMENDED} or later."

    def version(self) -> str:
        return self._facts[0]

    def habits(self) -> str:
        return self._facts[1]

    def state(self, statement: Statement, known: Mapping[str, Statement]) -> Checked:
        return cast(Checked, self._ask("state", statement, known))

    def prove(
        self, statement: Statement, proof: str, premises: Sequence[str], known: Mapping[str, Statement]
    ) -> Checked:
        return cast(Checked, self._ask("prove", statement, proof, premises, known))

    def close(self) -> None:
        self._cluster.close()
