"""Attempts that do not follow the plan of whoever came first."""

from bisect import bisect_right

from albilich.kernel.events import Lease, Release
from albilich.kernel.state import State
from albilich.planning.frontier import frontier_of
from albilich.planning.history import ATTEMPTS, history_of
from albilich.planning.obligation import AFRESH, BLIND, Obligation
from albilich.planning.progress import progress_of
from albilich.planning.settings import settings_of

FRESH = (BLIND, AFRESH)
FIRST, BETWEEN = 2, 4
"""The research tasks in vain before the first fresh attempt, and those between two."""


def seat(work: Obligation | Lease) -> tuple[str, str, str]:
    """Tasks that agree in this are the same work. Only a fresh attempt can have several at once."""
    return work.role, work.target, work.duty if work.duty in FRESH else ""


def researching(state: State) -> list[Lease]:
    return [task for task in state.open_tasks.values() if task.duty in ATTEMPTS]


def begun(state: State, *duties: str) -> int:
    """The tasks of these duties that have replied, or still may."""
    tasks = (task for task in state.tasks.values() if task.duty in duties)
    return sum(not isinstance(state.endings.get(task.id), Release) for task in tasks)


def is_due(state: State) -> bool:
    """Whether it is a fresh attempt's turn, before any other research."""
    history, frontier = history_of(state), frontier_of(state)
    if any(frontier.serves.get(leaf) and leaf not in history.failures for leaf in frontier.leaves):
        return False  # a plan has not failed before its lemmas have been tried
    if progress_of(state).vain < FIRST or any(task.duty in FRESH for task in researching(state)):
        return False
    return (
        not history.fresh or len(history.research) - bisect_right(history.research, history.fresh) >= BETWEEN
    )


def has_free_seat(state: State) -> bool:
    """Whether the user wants more researchers at work beside those who are."""
    return settings_of(state).researchers > max(1, len(researching(state)))


def is_nearly_done(state: State) -> bool:
    """Whether some route lacks nothing but reviews."""
    frontier = frontier_of(state)
    leaves = set(frontier.leaves)
    return any(
        all(
            frontier.alive.get(claim) and claim not in leaves
            for claim in frontier.branch(route.id)
            if claim in frontier.open
        )
        for route in frontier.live
    )


def fresh_duty(state: State) -> str:
    """Blind while there is nothing to differ from, and then each third, since a blind one may repeat work."""
    return BLIND if not history_of(state).research or begun(state, *FRESH) % 3 == 0 else AFRESH
