"""Choosing a task for a worker, and finding it again by its token."""

import time
from collections.abc import Iterator

from albilich.engine.holder import is_gone
from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING
from albilich.kernel.events import Lease, Release
from albilich.kernel.reviews import barred_workers
from albilich.kernel.state import State
from albilich.kernel.views import judged_for, spine_for
from albilich.planning.obligation import Obligation
from albilich.planning.settings import settings_of
from albilich.roles.guide import waiting
from albilich.scheduler.plan import plan
from albilich.store.log import Store, digest


def reruns_for(state: State, obligation: Obligation) -> list[str]:
    """The computations that must be run again before this review is worth paying for."""
    return [job for job in state.computations.get(obligation.target, ()) if not state.on(job, o.Rerun)]


def offers_to(state: State, worker: str, role: str | None) -> Iterator[Obligation]:
    def is_barred(target: str) -> bool:
        return worker in barred_workers(state, judged_for(state, target), spine_for(state, target))

    # Whoever wrote a paper checks none of it.
    wrote = any(state.origin[note.id].worker == worker for note in state.notes(o.ROOT, "draft"))
    for offer in (*waiting(state), *plan(state).offers):
        if wrote and offer.duty != "compose":
            continue
        if role in (None, offer.role) and not (offer.role in CHECKING and is_barred(offer.target)):
            yield offer


def abandoned(store: Store, state: State) -> list[Lease]:
    """The open tasks whose process has died or, where we cannot see one, that have long been silent."""
    deadline = time.time() - 60 * settings_of(state).lease_minutes

    def expired(task: Lease) -> bool:
        gone = is_gone(store.path, task.holder) if task.holder else None
        return store.last_heard(task.id) < deadline if gone is None else gone

    return [task for task in state.open_tasks.values() if expired(task)]


def lease_with(state: State, token: str) -> Lease:
    """The task that this token was made for, open or not."""
    key = digest(token.encode(errors="replace").decode())
    for task in reversed(state.tasks.values()):
        if task.key == key:
            return task
    raise Rejected(["no task of this run has that token"])


def require_open(state: State, task: Lease) -> None:
    if ending := state.endings.get(task.id):
        how = ending.why if isinstance(ending, Release) else "its reply was applied"
        raise Rejected([f"{task.id} has ended ({how}): take a new task"])
