"""Whether the problem, and each further question, is settled."""

from collections.abc import Collection
from itertools import chain
from typing import Literal, get_args

from msgspec import Struct

from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.contrary import contrary
from albilich.kernel.meaning import Meanings, definitions_for, handed_on
from albilich.kernel.objections import debts_to_rule_on
from albilich.kernel.state import State
from albilich.kernel.status import Status, recalled, stands

Outcome = Literal["open", "conditional", "solved"]


class Verdict(Struct, frozen=True):
    outcome: Outcome = "open"
    integration: o.Integration | None = None
    route: o.Route | None = None
    spine: tuple[str, ...] = ()
    contrary: tuple[str, ...] = ()
    """The refutations and routes that keep an integrated route from counting."""
    question: str = o.ROOT


def is_dead(state: State, status: Status, route: o.Route) -> bool:
    """Another run's route is here only as evidence."""
    lost = status.is_superseded(route.conclusion) or o.NOT + route.conclusion in status.proof
    lost = lost or route.question in state.undone
    return lost or route.id in state.rejected or state.is_imported(state.origin[route.id])


def is_live(state: State, status: Status, route: o.Route) -> bool:
    return not (route.id in state.paused or is_dead(state, status, route))


def is_candidate(state: State, status: Status, route: o.Route) -> bool:
    """Complete, and so owed its checks. Only a person's pause puts them off."""
    halted = state.paused.get(route.id) == PERSON or route.id in state.deadlocked
    return route.conclusion in status.proof and not (halted or is_dead(state, status, route))


def strict_reviews(state: State, id: str) -> int:
    return len(state.acceptors.get(id, ())) - len(state.lenient.get(id, ()))


def shortfalls(state: State, spine: Collection[str]) -> dict[str, str]:
    """The steps of a proof that need another review, each with the reason."""
    meanings, reviews, found = Meanings(state, spine), state.reviews, {}
    old = state.excused.issuperset(spine)
    for id in spine:
        if strict_reviews(state, id) < reviews:
            found[id] = f"{id} has fewer than {reviews} accepting reviews"
        elif debts := debts_to_rule_on(state, id, later=False):
            found[id] = f"no review of {id} has ruled on {debts[0]}"
        elif state.defined and not _was_read_with(state, id, meanings, old):
            found[id] = f"no reviewer of {id} read it with the definitions of the proofs beneath it"
    return found


def _was_read_with(state: State, id: str, of_spine: Meanings, old: bool) -> bool:
    meanings = {premise: ids for premise in state.premises[id] if (ids := of_spine.of(premise))}
    step = state.the(o.Inference, id)
    meanings |= handed_on(state, step, of_spine.of(step.conclusion))
    reviews = (r for r in state.on(id, o.Review) if state.is_current(r.id))
    reviews = (r for r in reviews if state.origin[r.id].worker not in state.lenient.get(id, ()))
    # Format 1 showed what a step cites. In an `old` proof, the migration has found what else matters.
    cited = old or {*chain(*meanings.values())} <= {*definitions_for(state, [id])}
    views = (state.lease_of(review.id).view for review in reviews)
    return any(view.meanings == meanings if view else cited for view in views)


def flaws(state: State, route: o.Route, spine: tuple[str, ...]) -> list[str]:
    """Why this spine cannot carry an integration of this route."""
    disputed = Status(state, [route.conclusion]).disputed if state.contested else ()
    found = [f"{route.id} was rejected"] if route.id in state.rejected else []
    found += [f"{route.id} waits for the user"] if route.id in state.deadlocked else []
    found += [f"{route.question} was withdrawn"] if route.question in state.undone else []
    short, derived = shortfalls(state, spine), set[str]()
    for step in (state.the(o.Inference, id) for id in spine):
        if not stands(state, step.id):
            found.append(f"{step.id} does not stand")
        elif step.id in short:
            found.append(short[step.id])
        if step.claim in disputed:
            found.append(f"{step.claim} is disputed")
        if derived.issuperset(state.premises[step.id]):
            derived.add(step.conclusion)
    return found if route.conclusion in derived else [*found, f"the spine does not prove {route.conclusion}"]


def spine_of(state: State, integration: o.Integration) -> tuple[str, ...]:
    """The spine that its verifier saw."""
    return state.lease_of(integration.id).spine


def lapses_for(state: State, verdict: o.Integration) -> list[str]:
    """Why an integration cannot be in force."""
    if not state.is_current(verdict.id):
        return ["the problem has changed"]
    found = flaws(state, state.the(o.Route, verdict.on), spine_of(state, verdict))
    unheard = (debt for debt in debts_to_rule_on(state, verdict.on) if debt not in verdict.closes)
    return found + [f"{verdict.on} must answer {debt}" for debt in unheard]


def awaits_review(state: State, integration: o.Integration) -> bool:
    """The implication from a stronger theorem to the problem is an argument, and is reviewed like one."""
    return integration.relation == "stronger" and strict_reviews(state, integration.id) < state.reviews


def _verdict(state: State, question: str) -> Verdict:
    against: list[str] = []
    found = (i for i in state.integrations.values() if state.the(o.Route, i.on).question == question)
    found = (i for i in found if not awaits_review(state, i))
    for integration in sorted(
        found, key=lambda i: (bool(recalled(state, spine_of(state, i))), state.age[i.id])
    ):
        route, spine = state.the(o.Route, integration.on), spine_of(state, integration)
        if not (evidence := contrary(state, route, spine)):
            outcome: Outcome = "conditional" if recalled(state, spine) else "solved"
            return Verdict(outcome, integration, route, spine, question=question)
        against += evidence
    return Verdict(contrary=tuple(dict.fromkeys(against)), question=question)


def _verdicts(state: State) -> dict[str, Verdict]:
    return {root.id: _verdict(state, root.id) for root in state.all(o.Root)} or {o.ROOT: Verdict()}


def verdicts_of(state: State) -> dict[str, Verdict]:
    """The problem's, and then that of each further question."""
    return state.derived(_verdicts)


def _least_settled(state: State) -> Verdict:
    return min(verdicts_of(state).values(), key=lambda verdict: get_args(Outcome).index(verdict.outcome))


def verdict_of(state: State) -> Verdict:
    """That of the first of the least settled questions, so a run is solved only if all of them are."""
    return state.derived(_least_settled)


def contrary_of(state: State) -> list[str]:
    return [*dict.fromkeys(id for verdict in verdicts_of(state).values() for id in verdict.contrary)]
