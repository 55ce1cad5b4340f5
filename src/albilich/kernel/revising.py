"""The fold of the two directions that reach back: an amendment of the problem, and an undoing."""

from typing import TYPE_CHECKING

from albilich.kernel import objects as o
from albilich.kernel.authority import HARNESS

if TYPE_CHECKING:
    from albilich.kernel.state import State

ROUNDS = 3
"""How often objections to one object are dismissed before the user is asked."""


def written(state: "State") -> o.Root:
    """The problem with which the run began."""
    return next(item for item in state.origin[o.ROOT].operations if isinstance(item, o.Root))


def amend(state: "State", amendment: o.Amendment) -> None:
    state.fell(amendment.drops, amendment)
    _reread(state)


def _reread(state: "State") -> None:
    """Weigh every verdict again, for the version of the problem that is now in force."""
    version = state.all(o.Amendment)[-1] if state.all(o.Amendment) else written(state)
    state.versions.append((state.revision, version.id))
    state.objects[o.ROOT] = state.kinds[o.Root][0] = o.Root(o.ROOT, version.text)
    untouched = _Untouched(state)
    state.acceptors, state.lenient = {}, {}
    for id, verdict, lenient in state.acceptances:
        if state.is_current(verdict) or untouched(id, verdict):
            state.count(id, verdict, lenient or not state.is_current(verdict))
    _weigh_dismissals(state)
    _weigh_falls(state)


class _Untouched:
    """Whether no amendment since a verdict has touched the argument that it is on."""

    def __init__(self, state: "State") -> None:
        amendments = state.all(o.Amendment)
        self._state = state
        self._order = {id: n for n, id in enumerate((o.ROOT, *(x.id for x in amendments)))}
        self._last = {id: self._order[x.id] for x in amendments for id in x.touches}

    def __call__(self, id: str, verdict: str) -> bool:
        given = self._order.get(self._state.version_of(verdict), -1)
        return id in self._state.premises and given >= self._last.get(id, 0)


def _weigh_falls(state: "State") -> None:
    """A rejection under another version leaves its findings, which are then challenges."""
    untouched = _Untouched(state)
    state.rejected, state.retracted = set(), set()
    for id, causes in state.falls.items():
        of_the_problem = isinstance(state.objects[id], o.Inference | o.Route)
        for cause in (state.objects[cause] for cause in causes if cause not in state.undone):
            judged = of_the_problem and isinstance(cause, o.Review | o.Debt)
            if not judged or state.is_current(cause.id) or untouched(id, cause.id):
                state.withdraw(id, cause)
    state.reassess(*state.standing)


def _weigh_dismissals(state: "State") -> None:
    """An objection may have been dismissed for a hypothesis that the problem no longer has."""
    before = (state.closed, state.closed_aside)
    state.closed, state.closed_aside = {}, {}
    for id in sorted({*before[0], *before[1]}, key=state.age.__getitem__):
        debt, verdicts = state.the(o.Debt, id), [x for side in before for x in side.get(id, ())]
        for verdict in verdicts:
            (state.closed if state.is_current(verdict.id) else state.closed_aside).setdefault(id, []).append(
                verdict
            )
        own = [x.id for x in verdicts if x.on == debt.on and state.born[x.id] > state.reopened.get(id, 0)]
        if id in state.undone or any(map(state.is_current, own)):
            _forgive(state, debt)
        elif id not in state.owed.get(debt.on, ()):
            state.owed.setdefault(debt.on, []).append(id)


def _forgive(state: "State", debt: o.Debt) -> None:
    if left := [id for id in state.owed.pop(debt.on, ()) if id != debt.id]:
        state.owed[debt.on] = left


def parts_of(state: "State", direction: str) -> list[o.Object]:
    """All that an undoing takes back. An objection that a verifier has upheld is no longer the user's."""
    given, after = state.origin[direction].operations, (state.born[direction] + 1, HARNESS)
    # The harness's own challenges that followed from it: a retraction's reason, or a dispute.
    followed = (x for x in state.all(o.Debt) if (state.born[x.id], state.origin[x.id].worker) == after)
    return [item for item in (*given, *followed) if item.id not in state.reopened]


def undo(state: "State", undoing: o.Undo) -> None:
    parts = parts_of(state, undoing.on)
    state.undone |= {item.id: undoing.id for item in parts}
    for item in parts:
        if isinstance(item, o.Attached):
            state.attached[item.on].remove(item)
        if isinstance(item, o.Steering | o.Signature | o.Setting | o.Amendment | o.Root):
            state.kinds[type(item)].remove(item)
    for item in parts:
        _take_back(state, item, undoing)
    state.doubted = {
        id: left for id, causes in state.doubted.items() if (left := causes - state.undone.keys())
    }
    if any(isinstance(item, o.Amendment) for item in parts):
        _reread(state)
    else:
        _weigh_falls(state)


def _is_repeated(state: "State", item: o.Steering) -> bool:
    same = (x for x in state.on(item.on, o.Steering) if x.action == item.action)
    return any(state.age[x.id] > state.age[item.id] for x in same)


def _take_back(state: "State", item: o.Object, undoing: o.Undo) -> None:
    match item:
        case o.Debt():
            _forgive(state, item)
        case o.Source():
            state.fell([item.id], undoing)
        case o.Setting():
            state.settings = {key: value for x in state.all(o.Setting) for key, value in x.values.items()}
        case o.Steering(action="grant"):
            if all(x.action != "grant" for x in state.on(item.on, o.Steering)):
                state.standing[item.on] = "recalled"
        case o.Steering(action="dismiss") if not _is_repeated(state, item):
            state.rounds[item.on], state.deadlocked[item.on] = ROUNDS, None
        case o.Steering(action="retract"):
            felled = (id for id, causes in state.falls.items() if item.id in causes)
            state.deadlocked |= {id: None for id in felled if state.rounds[id] >= ROUNDS}
        case o.Steering(action="pause" | "resume" | "stop"):
            state.paused.pop(item.on, None)
            for other in state.on(item.on, o.Attached):
                if isinstance(other, o.Steering | o.Advice) and other.action in ("pause", "resume", "stop"):
                    state.direct(other)
