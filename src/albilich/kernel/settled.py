"""When a result that concludes no route has had all that a step of a solution needs."""

from albilich.kernel import objects as o
from albilich.kernel.contrary import contrary, refutations, unsettled
from albilich.kernel.outcome import shortfalls
from albilich.kernel.state import State
from albilich.kernel.status import status_of


def is_settled(state: State, literal: str) -> bool:
    """Every step under it has all its reviews, and nothing on the other side awaits a ruling."""
    status = status_of(state)
    if literal not in status.proof:
        return False
    spine = status.spine(literal)
    proved = {state.the(o.Inference, id).conclusion for id in spine}
    # A route that fell short claims no answer that another could contradict.
    routes = (r for r in state.all(o.Route) if r.conclusion in proved and r.id not in state.rejected)
    contested = any(contrary(state, route, status.spine(route.conclusion)) for route in routes)
    return not (contested or shortfalls(state, spine) or unsettled(state, refutations(state, spine)))
