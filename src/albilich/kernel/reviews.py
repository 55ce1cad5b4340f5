"""The rules of checking: who may judge what, what they must rule on, and when a verdict is stale."""

from collections.abc import Iterator
from contextlib import suppress

from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING, reviewer_of
from albilich.kernel.computations import is_reproduced
from albilich.kernel.events import IMPORT, Lease, Patch
from albilich.kernel.meaning import definitions_for
from albilich.kernel.objections import debts_to_rule_on, located
from albilich.kernel.outcome import flaws, spine_of
from albilich.kernel.state import State
from albilich.kernel.status import withdrawn
from albilich.kernel.views import first_unread, judged_for, other_answers, spine_for, whole_proof, with_view


def writer(state: State, id: str) -> str:
    """The harness logs a computation, and a worker wrote it."""
    job = state.get(o.Computation, id)
    return state.tasks[job.task].worker if job and job.task in state.tasks else state.origin[id].worker


def _authors(state: State, judged: str, spine: tuple[str, ...]) -> set[str]:
    item, written = state.objects[judged], [judged]
    if isinstance(item, o.Integration):
        spine = spine_of(state, item)
    if isinstance(item, o.Integration | o.Quotation):
        written.append(item.on)
    written += [quotation.id for quotation in state.on(judged, o.Quotation)]
    steps = [state.the(o.Inference, id) for id in spine]
    written += [id for step in steps for id in (step.id, step.claim, *state.sources[step.id])]
    if not state.format_1:
        written += definitions_for(state, spine)
        written += state.sources.get(judged, ())
        written += [job for id in (judged, *spine) for job in state.computations.get(id, ())]
    return {writer(state, id) for id in written}


def _accepted(state: State, id: str) -> set[str]:
    """Those who have said in any way that it is right."""
    workers = state.acceptors.get(id, set()) | state.vouchers.get(id, set())
    earlier = (x for x in state.on(id, o.Review) if x.verdict == "accept" and not state.is_current(x.id))
    workers |= {state.origin[review.id].worker for review in earlier}
    return workers.union(*(state.acceptors.get(q.id, ()) for q in state.on(id, o.Quotation)))


def barred_workers(state: State, judged: str, spine: tuple[str, ...] = ()) -> set[str]:
    """Those who wrote or judged it, or wrote or accepted anything whose debts they would now rule on."""
    debts = [state.the(o.Debt, debt) for debt in debts_to_rule_on(state, judged)]
    verdicts = (*state.on(judged, o.Review), *state.on(judged, o.Integration))
    barred = _authors(state, judged, spine) | {state.origin[verdict.id].worker for verdict in verdicts}
    barred |= {writer(state, step.claim) for x in debts if (step := state.get(o.Inference, x.on))}
    return barred.union(*({writer(state, x.on), *_accepted(state, x.on), *x.barred} for x in debts))


def lease_faults(state: State, lease: Lease) -> Iterator[str]:
    """What is wrong with handing out this checking task."""
    target = state.objects[lease.target]
    if reviewer_of(target) != lease.role:
        yield f"a {lease.role} does not judge {target.id}"
    elif withdrawn(state, target.id):
        yield f"{target.id} was rejected or retracted, which is final"
    elif not all(state.get(o.Inference, id) for id in lease.spine):
        yield "a spine is made of inferences"
    elif state.format_1:
        if lease.view or lease.worker in _authors(state, target.id, lease.spine):
            yield f"{lease.worker} wrote {target.id}, or the task is not of format 1"
    elif reasons := list(_view_faults(state, lease, target)):
        yield from reasons
    elif lease.worker in barred_workers(state, lease.judged, lease.spine):
        yield f"{lease.worker} wrote or has already judged {target.id}, or accepted what is objected to"


def _view_faults(state: State, lease: Lease, target: o.Object) -> Iterator[str]:
    if lease.duty == IMPORT and isinstance(target, o.Inference | o.Source):
        # It was shown in another run, whose log validates that view.
        if not lease.view or lease.judged not in (target.id, judged_for(state, target.id)):
            yield f"an imported review of {target.id} needs its view"
        elif lease.debts != debts_to_rule_on(state, lease.judged):
            yield f"those are not the debts to rule on for {target.id}"
        elif not {*lease.view.asked} <= {*state.sources.get(target.id, ())}:
            yield f"{target.id} does not cite those sources"
        return
    due = with_view(state, lease)
    if isinstance(target, o.Route) and (not lease.spine or lease.spine != spine_for(state, target.id)):
        yield f"{target.id} is not complete with that spine"
    elif lease.debts != due.debts:
        yield f"those are not the debts to rule on for {target.id}"
    elif lease != due:
        yield f"that is not what a checker of {target.id} is to be shown"
    elif isinstance(target, o.Route):
        yield from flaws(state, target, lease.spine)
        yield from [f"{target.id} is another run's"] if state.is_imported(state.origin[target.id]) else ()
    elif isinstance(target, o.Integration) and not (target.implication and target.id in state.integrations):
        yield f"{target.id} is not an implication in force"


def objects(patch: Patch) -> bool:
    """Whether a checker's patch holds anything back."""
    return any(isinstance(x, o.Debt) or getattr(x, "verdict", None) == "reject" for x in patch.operations)


def staleness(state: State, lease: Lease, patch: Patch) -> list[str]:
    """What an approval relies on that has changed since its task began. An objection does not go stale."""
    if lease.role in CHECKING and lease.base < state.amended:  # its findings are kept as challenges
        return [f"this review of {lease.target} is stale: the problem has changed"]
    if state.format_1 or lease.role not in CHECKING or objects(patch):
        return []
    watched, target = [lease.target, lease.judged], state.objects[lease.target]
    changes = [] if lease.view else ["it began before the run was upgraded"]
    if isinstance(target, o.Route):
        watched += [id for inference in lease.spine for id in (inference, *state.sources[inference])]
        changes += flaws(state, target, lease.spine)
        unseen = other_answers(state, target).keys() - {*(lease.view.answers if lease.view else ())}
        changes += [f"{id} has answered another question" for id in sorted(unseen)]
        if lease.view and first_unread(state, target, lease.spine) < lease.spine.index(lease.view.steps[0]):
            changes.append("an earlier part has lapsed, or is out of date")
    elif lease.worker in barred_workers(state, lease.judged):
        changes.append(f"{lease.worker} has since accepted it, or what is objected to")
    changes += [f"{id} was rejected or retracted" for id in watched[:2] if withdrawn(state, id)]
    debts = (debt for id in watched for debt in state.on(id, o.Debt) if state.born[debt.id] > lease.base)
    changes += [f"{debt.on} has incurred {debt.id}" for debt in debts]
    return [f"this review of {lease.target} is stale: {change}" for change in dict.fromkeys(changes)]


def verdict_faults(state: State, lease: Lease, patch: Patch) -> Iterator[str]:
    """What is wrong with a checking role's patch, which holds its verdict and then its findings."""
    verdicts = [item for item in patch.operations if isinstance(item, o.Review | o.Integration)]
    if patch.partial or verdicts != [*patch.operations[:1]] or [x.on for x in verdicts] != [lease.judged]:
        yield f"this task gives exactly one verdict, and on {lease.judged}"
        return
    if lease.id not in state.open_tasks and objects(patch):
        yield f"{lease.id} has ended (expired), so its findings are kept as a challenge"
    verdict, debts = verdicts[0], [item for item in patch.operations if isinstance(item, o.Debt)]
    astray = (debt.on for debt in debts if not _may_locate(state, lease, debt.on))
    yield from (f"a finding is on {id}, which this task was not shown" for id in astray)
    yield from (
        f"closes: {id} is not one of the debts put to you" for id in verdict.closes if id not in lease.debts
    )
    left_open = [debt for debt in lease.debts if debt not in verdict.closes]
    if left_open and not objects(patch):
        yield f"an acceptance must name in `closes` each debt put to you: {', '.join(left_open)}"
    if isinstance(verdict, o.Review):
        yield from _review_faults(state, lease, verdict, bool(debts), bool(left_open))
    else:
        yield from _integration_faults(state, lease, verdict, debts)
    yield from staleness(state, lease, patch)


def _may_locate(state: State, lease: Lease, id: str) -> bool:
    """Whether a finding of this task can land on this object."""
    names = [id]
    if inference := state.get(o.Inference, id):
        names += [*state.twins[inference.claim], *state.sources[id]]
    for name in names:
        with suppress(Rejected):
            if id in located(state, lease, name):
                return True
    return False


def _review_faults(state: State, lease: Lease, review: o.Review, found: bool, upheld: bool) -> Iterator[str]:
    cited = lease.view.sources if lease.view else ()
    yield from (
        f"standard: {id[:90]} is not a source that you were shown"
        for id in review.standard
        if id not in cited
    )
    if review.verdict == "reject":
        if not (found or upheld):
            yield "a rejection needs a blocking finding, or a debt left open"
        return
    if found:
        yield "an acceptance cannot have a blocking finding: reject, or make it `minor` if it is"
    jobs = state.computations.get(review.on, ())
    yield from (f"{job} has not been reproduced" for job in jobs if not is_reproduced(state, job))


def _integration_faults(
    state: State, lease: Lease, verdict: o.Integration, debts: list[o.Debt]
) -> Iterator[str]:
    if verdict.relation == "stronger" and not (verdict.implication or "").strip():
        yield "`stronger` needs the implication from the conclusion to the problem, written out"
    if verdict.relation == "stronger" and lease.view:
        proof = whole_proof(state, state.the(o.Route, verdict.on), lease.spine)
        usable = {*proof.definitions, *(state.the(o.Inference, id).conclusion for id in lease.spine)}
        for id in (id for id in o.citations(verdict.implication or "") if id not in usable):
            yield f"implication: [@{id[:90]}] is neither a claim of this proof nor a definition"
    if not verdict.settles and not any(debt.on == verdict.on for debt in debts):
        yield f"a route that is `{verdict.relation}` owes a debt"
    for other in verdict.agrees_with:
        if not state.get(o.Route, other) or state.born[other] > lease.base:
            yield f"agrees_with: {other} is not a route that you were shown"
