"""The one key by which obligations are ordered."""

from collections.abc import Callable
from functools import cache

from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.planning.best import nominations
from albilich.planning.breadth import FRESH, is_due
from albilich.planning.frontier import frontier_of
from albilich.planning.history import History, history_of
from albilich.planning.obligation import RESEARCH, Obligation
from albilich.planning.research import focus_of
from albilich.roles.role import role_for

NOW, IF_IDLE, LAST = range(3)
REPAIRS = 2
"""The rejected proofs of a claim whose repair goes before other research."""
SIDE_TRIES = 2
"""The failures after which a claim that no route needs gives way to all other work."""


@cache
def stage_and_cost(duty: str) -> tuple[int, int]:
    return role_for(duty).duties[duty]


def priorities_of(state: State) -> list[str]:
    """The latest list that was advised, in its order."""
    given = [advice for advice in state.all(o.Advice) if advice.action == "prioritise"]
    return [advice.on for advice in given if state.born[advice.id] == state.born[given[-1].id]]


def _is_repair(history: History, claim: str) -> bool:
    rejections = history.rejections.get(claim, [])
    return 0 < len(rejections) <= REPAIRS and rejections[-1] == history.failures[claim][-1]


def ranking(state: State) -> Callable[[Obligation], tuple[int, ...]]:
    frontier, history = frontier_of(state), history_of(state)
    focus = frontier.branch(focus_of(state)) if focus_of(state) != o.ROOT else {}
    priorities, best = priorities_of(state), nominations(state)
    priority = {c: rank for rank, id in reversed(list(enumerate(priorities))) for c in frontier.branch(id)}

    def key(obligation: Obligation) -> tuple[int, ...]:
        stage, cost = stage_and_cost(obligation.duty)
        claim = obligation.claim
        # Work on no one claim serves them all, so no focus or priority can starve it.
        routes = len(frontier.live) if claim is None else len(frontier.serves.get(claim, ()))
        attempts = history.attempts.get((obligation.role, claim or obligation.target), 0)
        if obligation.duty == "route":  # it takes turns with the claims that no route needs
            routes, attempts = 0, len(history.research) + 1 if history.last_attempt == "route" else -1
        asked_for, turn = obligation.duty == "approach" or obligation.duty in FRESH, NOW
        everyone = max(1, len(frontier.live))
        if obligation.duty in FRESH:
            routes, attempts, turn = everyone, -1, NOW if is_due(state) else IF_IDLE
        elif asked_for:  # after a route's untried lemmas, and before any is tried once more
            routes, attempts = everyone, 1
        elif (
            obligation.duty == "prove" and claim and (routes or claim in best) and _is_repair(history, claim)
        ):
            routes, attempts = everyone, -2
        elif stage == RESEARCH and claim and not (routes or claim in focus or claim in priority):
            turn = LAST if len(history.failures.get(claim, ())) >= SIDE_TRIES else NOW
        return (
            turn,
            claim is not None and bool(focus) and claim not in focus,
            0 if claim is None or asked_for else priority.get(claim, len(priorities)),
            stage,
            -routes,
            attempts,
            cost,
            state.age[obligation.target],
        )

    return key
