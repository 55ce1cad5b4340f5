"""When a result that concludes no route has had all that a step of a solution needs."""

from albilich.kernel.contrary import refutations, unsettled
from albilich.kernel.outcome import shortfalls
from albilich.kernel.state import State
from albilich.kernel.status import status_of


def is_settled(state: State, literal: str) -> bool:
    """Every step under it has all its reviews, and nothing on the other side awaits a ruling."""
    status = status_of(state)
    if literal not in status.proof:
        return False
    spine = status.spine(literal)
    return not (shortfalls(state, spine) or unsettled(state, refutations(state, spine)))
