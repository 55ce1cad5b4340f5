"""The one key by which obligations are ordered."""

from collections.abc import Callable, Container
from functools import cache

from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.planning.best import nominations
from albilich.planning.breadth import FRESH, is_due
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.obligation import RESEARCH, Obligation
from albilich.planning.research import focus_of
from albilich.roles.role import role_for

REPAIR, FRESH_START, UNTRIED, ADVISED, FURTHER, IF_IDLE, WORN_OUT = range(7)
"""The order of research. Advice never runs dry, so whatever must be tried comes before it."""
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


def _turn(state: State, work: Obligation, attempts: int, best: Container[str]) -> int:
    """`best` has the claims that the best partial results need."""
    if work.duty in FRESH:
        return FRESH_START if is_due(state) else IF_IDLE
    if work.duty == "approach":
        return ADVISED
    frontier, history, claim = frontier_of(state), history_of(state), work.claim
    if claim is None or claim not in frontier.open or work.duty == "request":
        return FURTHER if work.duty == "route" else UNTRIED
    failures, rejections = history.failures.get(claim, []), history.rejections.get(claim, [])
    needed = frontier.serves.get(claim) or claim in best
    if needed and work.duty == "prove" and 0 < len(rejections) <= REPAIRS and rejections[-1] == failures[-1]:
        return REPAIR
    if not attempts and (needed or state.origin[claim].role not in (work.role, role_for("route").name)):
        return UNTRIED
    return WORN_OUT if len(failures) >= SIDE_TRIES and not frontier.serves.get(claim) else FURTHER


def ranking(state: State) -> Callable[[Obligation], tuple[int, ...]]:
    frontier, history = frontier_of(state), history_of(state)
    focus = frontier.branch(focus_of(state)) if focus_of(state) != o.ROOT else {}
    priorities, best = priorities_of(state), frontier.branch(*nominations(state))
    priority = {c: rank for rank, id in reversed(list(enumerate(priorities))) for c in frontier.branch(id)}

    def key(obligation: Obligation) -> tuple[int, ...]:
        stage, cost = stage_and_cost(obligation.duty)
        claim = obligation.claim
        # Work on no one claim serves them all, so no focus or priority can starve it.
        routes = len(frontier.live) if claim is None else len(frontier.serves.get(claim, ()))
        attempts = history.attempts.get((obligation.role, claim or obligation.target), 0)
        if obligation.duty == "route":  # it takes turns with the claims that no route needs
            routes, attempts = 0, len(history.research) + 1 if history.last_attempt == "route" else -1
        turn = _turn(state, obligation, attempts, best) if stage == RESEARCH else UNTRIED
        steered = claim in focus or claim in priority
        return (
            0 if steered or turn < IF_IDLE else turn,
            claim is not None and bool(focus) and claim not in focus,
            0 if claim is None or turn == ADVISED else priority.get(claim, len(priorities)),
            stage,
            turn,
            -routes,
            attempts,
            cost,
            state.age[obligation.target],
        )

    return key
