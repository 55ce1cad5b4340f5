"""The one way to change a state: validate an event, apply it, and apply what follows from it."""

from collections.abc import Iterator

from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHORITY, CHECKING, HARNESS, PERSON, ROLES
from albilich.kernel.contents import Contents
from albilich.kernel.events import Event, Lease, Patch, Refusal, Release, Spend, Upgrade
from albilich.kernel.numbering import Numbering
from albilich.kernel.outcome import lapses_for
from albilich.kernel.reviews import lease_faults, verdict_faults
from albilich.kernel.state import State
from albilich.kernel.status import Status
from albilich.kernel.undoing import passed_by, revivals

RETRACTED = "The user retracted it, saying: "


def commit(state: State, event: Event, at: float = 0.0) -> list[Event]:
    """Returns the events to log, or raises Rejected with every reason and changes nothing."""
    if reasons := list(faults(state, event)):
        raise Rejected(reasons)
    state.apply(event, at)
    events = [event]
    undoes = isinstance(event, Patch) and any(isinstance(item, o.Undo) for item in event.operations)
    # A log of format 1 has its own consequences in it, and those that it lacks follow from the upgrade.
    while not state.format_1 and isinstance(event, Patch | Upgrade):
        follows: list[o.Operation] = [*_challenges(state, event)] or [*_lapses(state)]
        follows += revivals(state) if undoes and not follows else ()
        if not follows:
            break
        event = Patch(HARNESS, HARNESS, state.revision, tuple(follows))
        state.apply(event, at)
        events.append(event)
    return events


def faults(state: State, event: Event) -> Iterator[str]:
    match event:
        case Patch():
            yield from _patch_faults(state, event)
        case Lease():
            if event.id in state.tasks or event.base != state.revision:
                yield f"{event.id} is not a new task at revision {state.revision}"
            elif event.role not in ROLES or event.target not in state.objects:
                yield f"there is no role {event.role}, or no target {event.target}"
            elif event.role in CHECKING:
                yield from lease_faults(state, event)
        case Refusal() | Release() if event.task not in state.open_tasks:
            yield f"{event.task} is not open"
        case Spend() if event.task not in state.tasks:
            yield f"there is no {event.task}"
        case Upgrade() if not state.format_1:
            yield "the run is not of format 1"


def _patch_faults(state: State, patch: Patch) -> Iterator[str]:
    lease = state.tasks[patch.task] if patch.task and state.awaits(patch.task) else None
    if patch.role in ROLES or patch.task:
        if lease is None or (patch.role, patch.worker, patch.base) != (lease.role, lease.worker, lease.base):
            yield "the patch does not have the role, worker and base revision of an open task"
            return
    elif patch.base != state.revision:
        yield f"the patch is not based on revision {state.revision}"
    allowed = AUTHORITY.get(patch.role, ())
    yield from (f"a {patch.role} may not add a {x.type}" for x in patch.operations if type(x) not in allowed)
    yield from Contents(state, patch).faults()
    if lease and lease.role in CHECKING:
        yield from verdict_faults(state, lease, patch)


def _challenges(state: State, event: Patch | Upgrade) -> Iterator[o.Operation]:
    number = Numbering(state)
    for item in event.operations if isinstance(event, Patch) else ():
        if isinstance(item, o.Rerun) and not item.reproduced:
            text = f"{item.on} gave another result when it was run again."
            citing = [id for id, jobs in state.computations.items() if item.on in jobs]
            yield from (o.Debt(number(o.Debt), id, "computation", text) for id in citing)
        elif isinstance(item, o.Steering) and (debt := retraction_debt(state, item, number)):
            yield debt
        elif isinstance(item, o.Undo):
            yield from passed_by(state, item, number)
    for inference in _new_disputes(state):
        # It names no id, so that an import knows the same challenge in another run by its words.
        text = (
            "The statement has both an accepted proof and an accepted refutation, so one of them or a "
            "premise is wrong. Check this argument again from the start, and how it reads the statement."
        )
        yield o.Debt(number(o.Debt), inference.id, "error", text)


def retraction_debt(state: State, item: o.Steering, number: Numbering) -> o.Debt | None:
    """A person's reason for a retraction is an objection, which every later attempt must meet."""
    reasoned = item.action == "retract" and item.text and state.origin[item.id].role == PERSON
    return o.Debt(number(o.Debt), item.on, "error", RETRACTED + item.text) if reasoned else None


def _lapses(state: State) -> Iterator[o.Lapse]:
    number = Numbering(state)
    for verdict in (*state.parts.values(), *state.integrations.values()):
        if found := lapses_for(state, verdict):
            yield o.Lapse(number(o.Lapse), verdict.id, "; ".join(found))


def _new_disputes(state: State) -> list[o.Inference]:
    """Both sides of each dispute, unless the harness has challenged them before."""
    two_sided = [
        claim
        for claim in state.contested
        if len({i.refutes for i in state.all_sides(claim) if i.id in state.acceptors}) == 2
    ]
    status = Status(state, two_sided)
    return [
        inference
        for inference in status.steps.values()
        if inference.claim in status.disputed
        and all(premise in status.first_pass for premise in state.premises[inference.id])
        and not any(state.origin[debt.id].worker == HARNESS for debt in state.on(inference.id, o.Debt))
    ]
