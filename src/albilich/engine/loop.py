"""The concurrent loop: keep every slot busy with the best work, until the run stops."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from albilich.backends.base import AllowanceSpent, Backend, Fault
from albilich.backends.keys import scrub
from albilich.engine import entries, leases
from albilich.engine.activity import Beacon
from albilich.engine.assignment import RunAssignment
from albilich.engine.lineage import displaced, succession
from albilich.engine.run import Run
from albilich.engine.setbacks import Setbacks
from albilich.engine.turns import room_for, whose_turn
from albilich.errors import AlbilichError
from albilich.kernel.events import Idle, Why
from albilich.kernel.state import State
from albilich.planning.history import ATTEMPTS
from albilich.planning.jobs import running_long
from albilich.planning.obligation import Obligation
from albilich.planning.settings import require_prices, settings_of
from albilich.scheduler.budget import Budget, is_overdue
from albilich.scheduler.plan import is_wanted, plan
from albilich.scheduler.slots import startable
from albilich.store.log import Unwritable

TICK = 0.2
"""How soon the loop notices what other processes have written."""
ASLEEP = 5
"""Seconds by which a tick is late, with no work done, if the machine slept or the process was suspended."""


def unpriced(backends: Iterable[Backend]) -> list[str]:
    return sorted({backend.name for backend in backends if not backend.priced})


class Loop:
    def __init__(
        self,
        run: Run,
        backends: Mapping[str, Backend],
        tick: float = TICK,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        """The loop plays the roles that `backends` has, and ends when only other roles have work."""
        self.desk, self.backends, self.tick, self.tell = run.desk, backends, tick, tell
        self.busy: dict[asyncio.Task[None], str] = {}
        """Each slot's task, or the computation that it runs again."""
        self.setbacks = Setbacks(run.desk.store, tick, tell)
        self._scribe = entries.Scribe(run.desk.store)
        self._beacon = Beacon(run.desk.store, (backend.name for backend in backends.values()))
        self._assignments: dict[str, RunAssignment] = {}
        self._cancelled: dict[str, str] = {}
        self._awaited: set[str] = set()
        self._awake: tuple[float, float] | None = None
        """The clock and the processor time at the last step, if it left a task open."""

    async def solve(self) -> str:
        """Returns the reason for stopping. However it ends, no task or process of ours is left."""
        failure = ""
        try:
            return await self._solve()
        except AlbilichError as error:
            failure = scrub(str(error))
            raise
        finally:
            self._beacon.leave(failure)

    async def _solve(self) -> str:
        # Tool calls mostly wait, so each may have a thread.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
        with closing(self._scribe):
            self._scribe.reserve()
            try:
                return await self._run()
            except Unwritable as error:
                self._scribe.failure = error
                if not all(slot.done() for slot in self.busy):
                    self.tell("The disk is full. Waiting for the answers in flight, which will be kept.")
                    await asyncio.wait(self.busy)
                raise
            finally:
                await self._drain()

    async def _run(self) -> str:
        while (reason := await self._checked_step()) is None:
            if not self.busy:
                self._say_who_is_awaited()
                await asyncio.sleep(self.tick)
                continue
            done, _ = await asyncio.wait(self.busy, timeout=self.tick, return_when=asyncio.FIRST_COMPLETED)
            for slot in done:
                self._free(slot)
        return reason

    async def _checked_step(self) -> str | None:
        if self.desk.retractions.due():
            await asyncio.to_thread(self.desk.retractions.sweep)
        return self._step()

    def _free(self, slot: asyncio.Task[None]) -> None:
        if not slot.cancelled():
            slot.result()
        self._scribe.check()
        id = self.busy[slot]
        with self.desk.store.writing() as state:
            self.desk.end(state, id, "cancelled", self._cancelled.pop(id, "interrupted"))
        self._assignments.pop(id, None)
        del self.busy[slot]  # only now, so that it is drained if the write fails

    async def _drain(self) -> None:
        if self.busy:  # a thread that waits for one of these cannot be cancelled otherwise
            self.desk.jobs.cas.close()
            self.desk.prover.close()
        for slot in self.busy:
            slot.cancel()
        await asyncio.gather(*self.busy, return_exceptions=True)
        self._scribe.close()
        with self.desk.store.writing() as state:
            for id in self.busy.values():
                self.desk.end(state, id, "cancelled", self._cancelled.get(id, "interrupted"))
        self.busy.clear()
        with self.desk.store.reading() as state:
            entries.tidy(self.desk.store, state)

    def _step(self) -> str | None:
        self._scribe.check()
        with self.desk.store.writing() as state:
            now, worked = time.time(), time.process_time()
            if self._awake and now - (since := self._awake[0] + worked - self._awake[1]) > self.tick + ASLEEP:
                self.desk.store.commit(Idle(since, now))
            self.desk.expire(state)
            require_prices(settings_of(state).max_cost, unpriced(self.backends.values()))
            reason = plan(state).stop_reason
            self._cancel_unwanted(state, reason, now)
            while not reason and now >= self.setbacks.resume_at and self._fill(state):
                pass
            self._awake = (now, worked) if state.open_tasks else None
            self._beacon.show(self.setbacks.resting, {id: x.saying for id, x in self._assignments.items()})
            if reason:
                # A task that has submitted may still be reporting its usage.
                return None if set(self.busy.values()) & state.tasks.keys() else reason
            stuck = (
                not (self.busy or state.open_tasks) and now >= self.setbacks.resume_at and plan(state).offers
            )
            obstacle = stuck and self.desk.obstacle(state, stuck[0])
        if stuck and any(offer.role in self.backends for offer in stuck):
            raise AlbilichError(obstacle or f"Tasks keep failing: {self.setbacks.last_fault}")
        return "idle" if stuck else None

    def _say_who_is_awaited(self) -> None:
        with self.desk.store.reading() as state:
            tasks = [task for task in state.open_tasks.values() if task.id not in self._awaited]
            silence = f" It expires after {settings_of(state).lease_minutes:g} minutes of silence."
            jobs = [job for job in running_long(state) if job.id not in self._awaited]
        for job in jobs:
            self._awaited.add(job.id)
            self.tell(
                f"Waiting for {job.id}, a long job of up to {job.hours:g} hours. `albilich jobs` shows it."
            )
        for task in tasks:
            self._awaited.add(task.id)
            self.tell(f"Waiting for {task.id}, which {task.worker} holds.{'' if task.model else silence}")

    def _cancel_unwanted(self, state: State, reason: str | None, now: float) -> None:
        for slot, id in self.busy.items():
            task = state.open_tasks.get(id)
            if task is None or id in self._cancelled:
                continue
            why = reason if is_wanted(state, task) else "no longer needed"
            if why := "out of time" if is_overdue(state, task, now) else why:
                self._cancelled[id] = why
                slot.cancel()

    def _offers(self, state: State) -> Iterator[Obligation]:
        running = [state.tasks[id].duty if id in state.tasks else "review" for id in self.busy.values()]
        for offer in startable(state, running):
            yield from displaced(self.desk.store, state) if offer.duty in ATTEMPTS else ()
            yield offer

    def _fill(self, state: State) -> bool:
        """Start the best work that can be started, if there is any."""
        if self.setbacks.wary and self.busy:
            return False
        budget = Budget(state)
        for offer in self._offers(state):
            reruns = leases.reruns_for(state, offer)
            if (
                offer.role not in self.backends
                or self.setbacks.set_aside(offer)
                or self.desk.obstacle(state, offer)
            ):
                continue
            if reruns:
                if reruns[0] in self.busy.values():
                    continue
                self.busy[asyncio.create_task(self._rerun(reruns[0]))] = reruns[0]
                return True
            if (share := budget.share(offer)) is None:
                return False  # lesser work must not take what this is waiting for
            self._start(state, offer, share)
            return True
        return False

    async def _rerun(self, job: str) -> None:
        soon = asyncio.get_running_loop().call_soon_threadsafe
        await asyncio.to_thread(self.desk.jobs.rerun, job, lambda news: soon(self.tell, news))

    def _start(self, state: State, offer: Obligation, share: float) -> None:
        backend = whose_turn(state, offer, self.backends)
        model = backend.name
        worker, earlier = succession(self.desk.store, state, offer, model)
        # Any other task has a fresh context, and so is a new worker.
        worker = worker or f"{model} #{len(state.tasks) + 1}"
        task = self.desk.assign(state, offer, worker, model, share, room_for(backend))
        if earlier:
            self.desk.store.record(task.id, "context", f"This goes on from {', '.join(earlier)}.")
        assignment = RunAssignment(self.desk, self._scribe, task, earlier, self.tell)
        self._assignments[task.id] = assignment
        self.busy[asyncio.create_task(self._work(backend, assignment, offer))] = task.id

    async def _work(self, backend: Backend, assignment: RunAssignment, offer: Obligation) -> None:
        id, store = assignment.task.id, self.desk.store
        try:
            await backend.work(assignment)
            fault = Fault("the model ended without a valid reply")
        except Fault as error:
            fault = error
        self._scribe.check()
        why: Why = "budget" if isinstance(fault, AllowanceSpent) else "fault"
        with store.writing() as state:
            self.desk.end(state, id, why, scrub(str(fault)))
            if type(fault) is Fault:  # it has replied, or its conversation leads nowhere
                store.unfinished.forget(state.tasks[id].worker)
        self.setbacks.note(id, offer, fault)
