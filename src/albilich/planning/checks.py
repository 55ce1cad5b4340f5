"""The reviews that are owed, whatever the budget."""

from collections.abc import Collection, Iterator

from albilich.kernel import objects as o
from albilich.kernel.authority import reviewer_of
from albilich.kernel.contrary import opposing, ruling
from albilich.kernel.outcome import (
    awaits_review,
    contrary_of,
    is_candidate,
    shortfalls,
    spine_of,
    verdict_of,
    verdicts_of,
)
from albilich.kernel.state import State
from albilich.kernel.status import fallen, inferences_under, recalled, status_of, withdrawn
from albilich.kernel.views import judged_for
from albilich.planning.best import leading
from albilich.planning.exploration import results
from albilich.planning.frontier import frontier_of
from albilich.planning.obligation import Obligation
from albilich.planning.progress import progress_of
from albilich.planning.settings import settings_of


def _judge(state: State, duty: str, id: str) -> Obligation:
    target = state.objects[id]
    about = state.objects[target.on] if isinstance(target, o.Attached) else target
    claim = (
        about.claim
        if isinstance(about, o.Inference)
        else about.conclusion
        if isinstance(about, o.Route)
        else None
    )
    return Obligation(duty, reviewer_of(target) or "", id, about.id if isinstance(about, o.Claim) else claim)


def _may_become_standard(state: State, inference: str) -> bool:
    """Whether another review could raise a source of it. None can once a reviewer has not known it."""
    return any(state.vouchers.get(x) and not state.notes(x, "doubt") for x in recalled(state, [inference]))


def second_reviews(state: State, spine: Collection[str]) -> list[Obligation]:
    if settings_of(state).reviews_only:  # no solution is built from these
        # A paper's proofs have been reviewed before, but it takes two to find a source standard.
        citing = {id for id in spine if settings_of(state).paper and _may_become_standard(state, id)}
        short = (id for id in spine if len(state.acceptors[id]) < max(state.reviews, 2 * (id in citing)))
        return [_judge(state, "second_review", id) for id in short]
    return [_judge(state, "second_review", id) for id in shortfalls(state, spine)]


def is_quoted(state: State, source: str) -> bool:
    """Whether it has a quotation that no verifier has yet compared with it."""
    quotation = state.quotation(source)
    return bool(quotation and quotation.id not in state.acceptors and state.standing[source] != "granted")


def _is_challenged(state: State, id: str) -> bool:
    return id in state.owed and id not in state.deadlocked and not withdrawn(state, id)


def _reviews(state: State) -> Iterator[Obligation]:
    for inference in frontier_of(state).waiting:
        if inference.id in state.acceptors:
            if _is_challenged(state, inference.id):
                yield _judge(state, "challenge", inference.id)
        elif inference.claim in frontier_of(state).parked:
            continue
        # Sources first: a verifier cannot vouch from memory for a paper that only the user has.
        elif not any(is_quoted(state, source) for source in state.sources[inference.id]):
            yield _judge(state, "review", inference.id)
    for source in state.all(o.Source):
        if withdrawn(state, source.id) or source.id in state.deadlocked:
            continue
        if _is_challenged(state, judged_for(state, source.id)):
            yield _judge(state, "challenge", source.id)
        # A survey may quote much that no proof ever uses.
        elif is_quoted(state, source.id):
            users = (id for id, sources in state.sources.items() if source.id in sources)
            if any(not fallen(state, id) for id in users):
                yield _judge(state, "review", source.id)


def _faithfulness_reviews(state: State) -> Iterator[Obligation]:
    for formalization in state.all(o.Formalization):
        if _is_challenged(state, formalization.id):
            yield _judge(state, "challenge", formalization.id)
        elif formalization.id not in state.acceptors and not withdrawn(state, formalization.id):
            yield _judge(state, "review", formalization.id)


def integrated_routes(state: State) -> set[str]:
    return {integration.on for integration in state.integrations.values()}


def _held_back(state: State) -> Iterator[tuple[o.Route, o.Route, bool]]:
    """Each integrated route with a rival that holds it back, and whether they were found to conflict."""
    rivals = [rival for id in contrary_of(state) if (rival := state.get(o.Route, id))]
    latest = {i.on: spine_of(state, i) for i in state.integrations.values() if rivals}
    for route in (state.the(o.Route, id) for id in sorted(latest)):
        for rival in rivals:
            found = ruling(state, route, latest[route.id], rival)
            if opposing(state, route, rival) and not (found and found[1]):
                yield route, rival, found is not None


def conflicts(state: State) -> list[tuple[o.Route, o.Route]]:
    return [(route, rival) for route, rival, ruled in _held_back(state) if ruled]


def _must_see_again(state: State) -> set[str]:
    """The integrated routes with a rival that no review, and no verifier of its own, is going to settle."""
    status, found = status_of(state), set()
    waiting = {inference.id for inference in frontier_of(state).waiting}
    for route, rival, ruled in _held_back(state):
        pending = any(i.id in waiting for i in inferences_under(state, state.twins[rival.conclusion]))
        unjudged = is_candidate(state, status, rival) and rival.id not in integrated_routes(state)
        if not (ruled or pending or (unjudged and rival.position != route.position)):
            found.add(route.id)
    return found


def _route_checks(state: State) -> Iterator[Obligation]:
    status, solved = status_of(state), {id for id, x in verdicts_of(state).items() if x.outcome == "solved"}
    if verdict_of(state).outcome == "solved" or settings_of(state).reviews_only:
        return
    # The best that each position has been integrated with: True if that rests on no recalled source.
    integrated: dict[tuple[str, ...], bool] = {}
    for integration in state.integrations.values():
        position, spine = state.the(o.Route, integration.on).position, spine_of(state, integration)
        integrated[position] = integrated.get(position, False) or not recalled(state, spine)
        if awaits_review(state, integration) and position[2] not in solved:
            yield _judge(state, "review", integration.id)
    again, clash = _must_see_again(state), conflicts(state)
    for route in (
        r for r in state.all(o.Route) if r.question not in solved and is_candidate(state, status, r)
    ):
        spine = status.spine(route.conclusion)
        adds_nothing = route.position in integrated and (integrated[route.position] or recalled(state, spine))
        # While two routes conflict, the verifier of a new one may find that they agree.
        if adds_nothing and route.id not in again and (not clash or route.id in integrated_routes(state)):
            continue
        yield from second_reviews(state, spine) or [_judge(state, "integrate", route.id)]
    against = (i.conclusion for route, rival in clash for i in opposing(state, route, rival))
    yield from second_reviews(state, status.spine(*filter(status.proof.__contains__, against)))


def checks(state: State) -> list[Obligation]:
    status = status_of(state)
    weighty = (
        status.steps
        if settings_of(state).reviews_only
        else status.spine(*progress_of(state).refuted(), *leading(state), *results(state))
    )
    found = (*_reviews(state), *_faithfulness_reviews(state), *_route_checks(state))
    return list(dict.fromkeys([*found, *second_reviews(state, weighty)]))


def in_conflict(state: State) -> list[str]:
    """Claims that have survived a dispute, or conclude routes that contradict each other."""
    disputed = [claim for claim in state.contested if claim in status_of(state).disputed]
    against = (state.get(o.Inference, id) for id in contrary_of(state))
    waiting = {inference.id for inference in frontier_of(state).waiting}
    # A refutation whose premises are proved only under other ids makes no dispute, and is one all the same.
    disputed += [
        i.claim for i in against if i and waiting.isdisjoint(x.id for x in inferences_under(state, [i.claim]))
    ]
    return [*dict.fromkeys(disputed + [route.conclusion for pair in conflicts(state)[:1] for route in pair])]
