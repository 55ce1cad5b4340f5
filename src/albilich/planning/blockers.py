"""All that a route still lacks, each with the reason."""

from collections.abc import Iterable, Iterator

from albilich.kernel import objects as o
from albilich.kernel.objections import is_negated
from albilich.kernel.outcome import awaits_review, shortfalls
from albilich.kernel.state import State
from albilich.kernel.status import reach, recalled, status_of
from albilich.planning.frontier import frontier_of

WHY = (
    DEADLOCKED := "waits for the user's ruling",
    DISPUTED := "is both proved and refuted",
    UNPROVED := "has no proof",
    FROM_REFUTED := "has a proof only from a refuted claim",
    CIRCULAR := "has a proof only in a circle",
    CHALLENGED := "has a proof that is challenged",
    UNREVIEWED := "has a proof that awaits review",
    RECALLED := "is a source that nobody has checked",
    SHORT := "needs one more review",
    UNJUDGED := "needs the check that it settles the problem",
)
"""Those that need a person or an idea come first."""


def refuted_premises(state: State, inference: str) -> list[str]:
    """The literals that it cites and whose opposites are established."""
    proof = status_of(state).proof
    return [x for x in state.premises[inference] if (o.claim_of(x) if is_negated(x) else o.NOT + x) in proof]


def _hopeful(state: State, literal: str) -> list[o.Inference]:
    alive = frontier_of(state).alive.get(o.claim_of(literal), ())
    return [i for i in alive if i.conclusion == literal and not refuted_premises(state, i.id)]


def _why_open(state: State, literal: str, leaves: set[str]) -> str | None:
    """Nothing for a claim that lacks only its premises."""
    status, claim, hopeful = status_of(state), o.claim_of(literal), _hopeful(state, literal)
    if claim in status.disputed:
        return DISPUTED
    if not hopeful:
        alive = frontier_of(state).alive.get(claim, ())
        return FROM_REFUTED if any(i.conclusion == literal for i in alive) else UNPROVED
    if claim in leaves and literal in reach(_cited(state, literal), lambda x: _cited(state, x)):
        return CIRCULAR
    if any(i.id in status.steps for i in hopeful):
        return None
    if any(id in state.deadlocked for i in hopeful for id in (i.id, *state.sources[i.id])):
        return DEADLOCKED
    return CHALLENGED if any(i.id in state.acceptors for i in hopeful) else UNREVIEWED


def _cited(state: State, literal: str) -> Iterator[str]:
    return (premise for inference in _hopeful(state, literal) for premise in state.premises[inference.id])


def _last_check(state: State, route: o.Route) -> str | None:
    if route.id in state.deadlocked:
        return DEADLOCKED
    judged = any(i.on == route.id and not awaits_review(state, i) for i in state.integrations.values())
    return UNJUDGED if route.conclusion in status_of(state).proof and not judged else None


def blockers(state: State, routes: Iterable[o.Route] | None = None) -> dict[str, str]:
    """Of these routes or of the live ones, by id, in the order of `WHY` and then from the top."""
    status, frontier = status_of(state), frontier_of(state)
    routes, leaves = list(frontier.live if routes is None else routes), set(frontier.leaves)
    needed = reach((route.conclusion for route in routes), lambda literal: _cited(state, literal))
    unproved = [literal for literal in needed if literal not in status.proof]
    spine = status.spine(*(literal for literal in needed if literal in status.proof))
    found = {o.claim_of(literal): _why_open(state, literal, leaves) for literal in unproved}
    found |= dict.fromkeys(
        recalled(state, [*spine, *(i.id for x in unproved for i in _hopeful(state, x))]), RECALLED
    )
    found |= {state.the(o.Inference, id).claim: SHORT for id in shortfalls(state, spine)}
    found |= {route.id: _last_check(state, route) for route in routes}
    return dict(sorted(((id, why) for id, why in found.items() if why), key=lambda pair: WHY.index(pair[1])))


def aside(state: State) -> list[str]:
    """The claims that are open to work, and that no live route needs."""
    frontier = frontier_of(state)
    return [claim for claim in frontier.leaves if not frontier.serves.get(claim)]
