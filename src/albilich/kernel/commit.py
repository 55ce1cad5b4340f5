"""The one way to change a state: validate an event, apply it, and apply what follows from it."""

from collections import Counter
from collections.abc import Iterator

from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHORITY, CHECKING, HARNESS, ROLES
from albilich.kernel.contents import Contents
from albilich.kernel.events import Event, Lease, Patch, Refusal, Release, Spend
from albilich.kernel.outcome import flaws, spine_of
from albilich.kernel.reviews import challenged_by, lease_faults, verdict_faults
from albilich.kernel.state import State
from albilich.kernel.status import Status


class Numbering:
    """Ids for the objects of one patch that authors do not name."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._taken: Counter[type] = Counter()

    def __call__(self, kind: type[o.Object]) -> str:
        self._taken[kind] += 1
        prefix = "cas" if kind is o.Computation else kind.__name__.lower()
        return f"{prefix}-{len(self._state.all(kind)) + self._taken[kind]}"


def commit(state: State, event: Event, at: float = 0.0) -> list[Event]:
    """Returns the events to log, or raises Rejected with every reason and changes nothing."""
    if reasons := list(faults(state, event)):
        raise Rejected(reasons)
    state.apply(event, at)
    if isinstance(event, Patch) and (operations := tuple(_consequences(state, event))):
        follows = Patch(HARNESS, HARNESS, state.revision, operations)
        state.apply(follows, at)
        return [event, follows]
    return [event]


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


def _patch_faults(state: State, patch: Patch) -> Iterator[str]:
    lease = state.open_tasks.get(patch.task or "")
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


def _consequences(state: State, patch: Patch) -> Iterator[o.Debt | o.Lapse]:
    number = Numbering(state)
    for rerun in patch.operations:
        if isinstance(rerun, o.Rerun) and not rerun.reproduced:
            text = f"{rerun.on} gave another result when it was run again."
            citing = [id for id, jobs in state.computations.items() if rerun.on in jobs]
            yield from (o.Debt(number(o.Debt), id, "computation", text) for id in citing)
    for inference in _new_disputes(state):
        text = (
            f"{inference.claim} has both an accepted proof and an accepted refutation, so one of them or a "
            "premise is wrong. Check this argument again from the start, and how it reads the statement."
        )
        yield o.Debt(number(o.Debt), inference.id, "error", text)
    for integration in state.integrations.values():
        if found := flaws(state, state.the(o.Route, integration.on), spine_of(state, integration)):
            yield o.Lapse(number(o.Lapse), integration.id, "; ".join(found))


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
        for inference in status.standing.values()
        if inference.claim in status.disputed
        and all(premise in status.first_pass for premise in state.premises[inference.id])
        and not challenged_by(state, inference.id, HARNESS)
    ]
