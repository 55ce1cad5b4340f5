"""The rules of checking: who may judge what, what they must rule on, and when a verdict is stale."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.authority import reviewer_of
from albilich.kernel.events import Lease, Patch
from albilich.kernel.outcome import flaws
from albilich.kernel.state import State, wording
from albilich.kernel.status import Status, fallen, reach, withdrawn


def lineage(state: State, claim: str) -> list[str]:
    """A claim, those that it supersedes, and any with the same wording: a new id sheds no history."""

    if len(state.twins[claim]) == 1 and not state.the(o.Claim, claim).supersedes:
        return [claim]

    def earlier(first: str) -> Iterator[str]:
        return (state.twins[old][0] for c in state.twins[first] if (old := state.the(o.Claim, c).supersedes))

    return [c for first in reach([state.twins[claim][0]], earlier) for c in reversed(state.twins[first])]


def debts_to_rule_on(state: State, target: str) -> tuple[str, ...]:
    """Its own open debts, and those of earlier attempts at the same thing."""
    owners = [target]
    if inference := state.get(o.Inference, target):
        owners += [
            earlier.id
            for claim in lineage(state, inference.claim)
            for earlier in state.arguments[claim]
            if earlier.refutes == inference.refutes
            and state.age[earlier.id] < state.age[target]
            and fallen(state, earlier.id)
        ]
    elif source := state.get(o.Source, target):
        same = (s.id for s in state.all(o.Source) if wording(s.statement) == wording(source.statement))
        owners += filter(state.rejected.__contains__, same)
    elif formalization := state.get(o.Formalization, target):
        owners += [f.id for f in state.on(formalization.on, o.Formalization) if f.id in state.rejected]
    return tuple(debt for owner in dict.fromkeys(owners) for debt in state.owed.get(owner, ()))


def barred_workers(state: State, target: str, spine: tuple[str, ...]) -> set[str]:
    """Those who wrote what is to be judged, or have judged it with the same debts before."""
    written = [target, *(quotation.id for quotation in state.on(target, o.Quotation))]
    for id in spine:
        written += [id, state.the(o.Inference, id).claim, *state.sources[id]]
    debts = set(debts_to_rule_on(state, target))
    verdicts = [*state.on(target, o.Review), *state.on(target, o.Integration)]
    judged = [verdict.id for verdict in verdicts if set(state.lease_of(verdict.id).debts) == debts]
    return {state.origin[id].worker for id in written + judged}


def lease_faults(state: State, lease: Lease) -> Iterator[str]:
    """What is wrong with handing out this checking task."""
    target = state.objects[lease.target]
    if reviewer_of(target) != lease.role:
        yield f"a {lease.role} does not judge {target.id}"
        return
    if isinstance(target, o.Route):
        status = Status(state, [target.conclusion])
        if target.conclusion not in status.proof or lease.spine != status.spine(target.conclusion):
            yield f"{target.id} is not complete with that spine"
            return
        yield from flaws(state, target, lease.spine)
    if withdrawn(state, target.id):
        yield f"{target.id} was rejected or retracted, which is final"
    if lease.debts != debts_to_rule_on(state, target.id):
        yield f"those are not the debts to rule on for {target.id}"
    if lease.worker in barred_workers(state, target.id, lease.spine):
        yield f"{lease.worker} wrote or has already judged {target.id}"


def staleness(state: State, lease: Lease, patch: Patch) -> list[str]:
    """What an approval relies on that has changed since its task began. A rejection is never stale."""
    if any(isinstance(item, o.Debt) for item in patch.operations):
        return []
    match patch.operations:
        case (o.Review(verdict="accept"), *_):
            unseen = [debt for debt in state.owed.get(lease.target, ()) if debt not in lease.debts]
            gone = ["it was rejected or retracted"] if withdrawn(state, lease.target) else []
            changes = gone + [f"it has incurred {debt}" for debt in unseen]
        case (o.Integration(settles=True), *_):
            relied = [id for inference in lease.spine for id in (inference, *state.sources[inference])]
            debts = [debt for id in relied for debt in state.on(id, o.Debt)]
            changes = flaws(state, state.the(o.Route, lease.target), lease.spine)
            changes += [f"{d.on} has incurred {d.id}" for d in debts if state.born[d.id] > lease.base]
        case _:
            return []
    return [f"this review of {lease.target} is stale: {change}" for change in changes]


def verdict_faults(state: State, lease: Lease, patch: Patch) -> Iterator[str]:
    """What is wrong with a checking role's patch, which holds its verdict and then its findings."""
    verdicts = [item for item in patch.operations if isinstance(item, o.Review | o.Integration)]
    if len(verdicts) != 1 or verdicts[0] is not patch.operations[0] or verdicts[0].on != lease.target:
        yield f"this task gives exactly one verdict, and on {lease.target}"
        return
    debts = [item for item in patch.operations if isinstance(item, o.Debt)]
    for debt in debts:
        if debt.on != lease.target and debt.on not in lease.spine:
            yield f"a finding is on {debt.on}, which is neither {lease.target} nor an inference on its spine"
    if isinstance(verdicts[0], o.Review):
        yield from _review_faults(state, lease, verdicts[0], debts)
    else:
        yield from _integration_faults(state, lease, verdicts[0], debts)
    yield from staleness(state, lease, patch)


def _review_faults(state: State, lease: Lease, review: o.Review, debts: list[o.Debt]) -> Iterator[str]:
    for debt in review.closes:
        if debt not in lease.debts:
            yield f"closes: {debt} is not one of the debts put to you"
    left_open = [debt for debt in lease.debts if debt not in review.closes]
    if review.verdict == "reject":
        if not debts and not left_open:
            yield "a rejection needs a blocking finding, or a debt left open"
        return
    if debts:
        yield "an acceptance cannot have a blocking finding: reject, or make it `minor` if it is"
    if left_open:
        yield f"an acceptance must name in `closes` each debt put to you: {', '.join(left_open)}"
    for job in state.computations.get(review.on, ()):
        if not any(rerun.reproduced for rerun in state.on(job, o.Rerun)):
            yield f"{job} has not been reproduced"


def challenged_by(state: State, inference: str, role: str) -> bool:
    return any(state.origin[debt.id].role == role for debt in state.on(inference, o.Debt))


def _integration_faults(
    state: State, lease: Lease, verdict: o.Integration, debts: list[o.Debt]
) -> Iterator[str]:
    if verdict.relation == "stronger" and not (verdict.implication or "").strip():
        yield "`stronger` needs the implication from the conclusion to the problem, written out"
    if not verdict.settles and not any(debt.on == verdict.on for debt in debts):
        yield f"a route that is `{verdict.relation}` owes a debt"
    for other in verdict.agrees_with:
        if not state.get(o.Route, other) or state.born[other] > lease.base:
            yield f"agrees_with: {other} is not a route that you were shown"
    for debt in debts:
        if debt.on != verdict.on and challenged_by(state, debt.on, lease.role):
            yield f"a second challenge to {debt.on} is owed by the route"
