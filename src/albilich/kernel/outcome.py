"""Whether the root is settled."""

from itertools import combinations
from typing import Literal

from msgspec import Struct

from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.state import State
from albilich.kernel.status import Status, derive, fallen, inferences_under, recalled, stands, status_of


class Verdict(Struct, frozen=True):
    outcome: Literal["open", "conditional", "solved"] = "open"
    integration: o.Integration | None = None
    route: o.Route | None = None
    spine: tuple[str, ...] = ()
    contrary: tuple[str, ...] = ()
    """The refutations and routes that keep an integrated route from counting."""


def is_live(state: State, status: Status, route: o.Route) -> bool:
    return not (route.id in state.paused or is_dead(state, status, route))


def is_dead(state: State, status: Status, route: o.Route) -> bool:
    conclusion = route.conclusion
    return route.id in state.owed or conclusion in state.successor or o.NOT + conclusion in status.proof


def _is_wanted(state: State, status: Status, route: o.Route) -> bool:
    """An advisor's pause does not count, or it could hide contrary evidence."""
    return not (state.paused.get(route.id) == PERSON or is_dead(state, status, route))


def is_candidate(state: State, status: Status, route: o.Route) -> bool:
    """Complete, and so owed its checks."""
    return route.conclusion in status.proof and _is_wanted(state, status, route)


def flaws(state: State, route: o.Route, spine: tuple[str, ...]) -> list[str]:
    """Why this spine cannot carry an integration of this route."""
    disputed = Status(state, [route.conclusion]).disputed if state.contested else ()
    found = [f"{route.id} owes a debt"] if route.id in state.owed else []
    for id in spine:
        if not stands(state, id):
            found.append(f"{id} does not stand")
        elif len(state.acceptors[id]) < state.reviews:
            found.append(f"{id} has fewer than {state.reviews} accepting reviews")
        if (claim := state.the(o.Inference, id).claim) in disputed:
            found.append(f"{claim} is disputed")
    return found


def spine_of(state: State, integration: o.Integration) -> tuple[str, ...]:
    """The spine that its verifier saw."""
    return state.lease_of(integration.id).spine


def waiting_refutations(state: State, spine: tuple[str, ...]) -> list[str]:
    """Arguments against the spine that await a review, their own or that of a lemma they need."""
    ours = [state.the(o.Inference, id) for id in spine]
    against = [
        other
        for inference in ours
        for other in state.all_sides(inference.claim)
        if other.refutes != inference.refutes and not fallen(state, other.id)
    ]
    under = inferences_under(state, [other.claim for other in against])
    hoped, _ = derive(state, [i for i in under if not fallen(state, i.id)])
    return [i.id for i in against if not stands(state, i.id) or i.conclusion in hoped]


def _rivals(state: State) -> list[str]:
    """Routes that contradict an integrated one, and integrated ones that cancel."""
    routes = {id: state.the(o.Route, integration.on) for id, integration in state.integrations.items()}
    agreed = {
        frozenset((routes[id].position, state.the(o.Route, other).position))
        for id, integration in state.integrations.items()
        for other in integration.agrees_with
        if any(r.id == other and state.born[earlier] < state.born[id] for earlier, r in routes.items())
    }
    cancelled = [
        route.id
        for a, b in combinations(routes.values(), 2)
        if a.position != b.position and frozenset((a.position, b.position)) not in agreed
        for route in (a, b)
    ]
    judged = {route.position for route in routes.values()}
    status = status_of(state)
    others = [r for r in state.all(o.Route) if r.position not in judged and _is_wanted(state, status, r)]
    # A rival that is only suspended still counts, until a verifier has ruled on the challenge.
    under = inferences_under(state, [route.conclusion for route in others])
    accepted = [i for i in under if i.id in state.acceptors and not fallen(state, i.id)]
    complete, _ = derive(state, accepted, barred=status.disputed)
    return cancelled + [route.id for route in others if route.conclusion in complete]


def _verdict(state: State) -> Verdict:
    if not state.integrations:
        return Verdict()
    best = min(state.integrations.values(), key=lambda i: bool(recalled(state, spine_of(state, i))))
    spine = spine_of(state, best)
    if contrary := _rivals(state) + waiting_refutations(state, spine):
        return Verdict(contrary=tuple(dict.fromkeys(contrary)))
    route = state.the(o.Route, best.on)
    return Verdict("conditional" if recalled(state, spine) else "solved", best, route, spine)


def verdict_of(state: State) -> Verdict:
    return state.derived(_verdict)
