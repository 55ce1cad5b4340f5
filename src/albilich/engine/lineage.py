"""Going on with work that was cut short. It gets a new task, under the name of the worker who began it."""

from collections.abc import Iterator

import msgspec

from albilich.kernel import packets
from albilich.kernel.authority import CHECKING
from albilich.kernel.events import Lease, Release
from albilich.kernel.reviews import barred_workers
from albilich.kernel.state import State
from albilich.kernel.views import with_view
from albilich.planning.breadth import FRESH, seat
from albilich.planning.history import ATTEMPTS
from albilich.planning.obligation import Obligation
from albilich.scheduler.budget import Budget
from albilich.scheduler.plan import is_wanted, plan
from albilich.store.log import Store, digest


def lineage(state: State, task: str) -> list[str]:
    """The tasks of one built-in worker up to this one, oldest first. Anyone else's stands alone."""
    own = state.tasks.get(task)
    if own is None or not own.model:
        return [task]
    ids = [x.id for x in state.tasks.values() if (x.worker, x.model) == (own.worker, own.model)]
    return ids[: ids.index(task) + 1]


def cut_short(state: State) -> Iterator[Lease]:
    """The last task of each built-in worker who has not replied, newest first.

    Research that someone has done since, or is doing, is left out, and so is what the user gave back.
    """
    workers: set[str] = set()
    done: set[tuple[str, ...]] = set()
    for task in reversed(state.tasks.values()):
        ending, work = state.endings.get(task.id), seat(task)
        if isinstance(ending, Release):
            last = task.model and task.worker not in workers and work not in done
            if last and ending.why not in ("released", "stale"):
                yield task
        elif task.role not in CHECKING and task.duty not in FRESH:
            done.add(work)
        workers.add(task.worker)


def succession(store: Store, state: State, offer: Obligation, model: str) -> tuple[str | None, list[str]]:
    """The worker who goes on with this work, if any can, and the tasks of which it is told.

    Research is told of every attempt. A checker or a fresh attempt is told of none but its own.
    """
    attempts = [task for task in cut_short(state) if seat(task) == seat(offer)]
    own = [task for task in attempts if task.model == model]
    if offer.role in CHECKING:
        attempts = own = [task for task in own if _stands(store, state, task)][:1]
    elif offer.duty in FRESH:
        attempts = own = own[:1]
    return own[0].worker if own else None, [id for x in reversed(attempts) for id in lineage(state, x.id)]


def _stands(store: Store, state: State, task: Lease) -> bool:
    """Whether this checker may still judge, and would be shown exactly what it was shown then."""
    now = with_view(state, msgspec.structs.replace(task, view=None))
    return (
        task.view is not None
        and now == task
        and task.worker not in barred_workers(state, task.judged, task.spine)
        and digest(packets.packet(state, now, store.text)) == task.packet
    )


def displaced(store: Store, state: State) -> Iterator[Obligation]:
    """Research with a saved conversation that is no longer offered, as when its own pieces gave a route."""
    workers = store.unfinished.workers() - {task.worker for task in state.open_tasks.values()}
    if not workers:
        return
    offered = set(map(seat, plan(state).offers))
    for task in cut_short(state):
        if task.worker in workers and task.duty in ATTEMPTS and seat(task) not in offered:
            work = msgspec.convert(task, Obligation, from_attributes=True)
            if is_wanted(state, work) and Budget(state).affords(work):
                yield work
