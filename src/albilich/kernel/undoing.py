"""Which directions can be undone, and what the harness adds once one is."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.numbering import Numbering
from albilich.kernel.objections import predecessors
from albilich.kernel.outcome import lapses_for, spine_of
from albilich.kernel.revising import parts_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen
from albilich.kernel.views import other_answers

DIRECTIONS: dict[type, str] = {
    o.Steering: "steer", o.Setting: "settings", o.Debt: "challenge", o.Source: "assume", o.Amendment: "amend",
    o.Root: "extend", o.Exploration: "explore", o.Signature: "sign", o.Undo: "undo",
}  # fmt: skip
"""What a direction's patch can begin with, and the action that gives it."""


def is_direction(state: State, id: str) -> bool:
    patch = state.origin.get(id)
    return patch is not None and patch.role == PERSON and type(patch.operations[0]) in DIRECTIONS


def undo_faults(state: State, id: str) -> Iterator[str]:
    if not is_direction(state, id):
        yield f"{id} is not a direction of yours"
        return
    given, parts = state.origin[id].operations, parts_of(state, id)
    if state.born[id] == 1:
        yield f"{id} came with the problem: amend that"
    elif any(item.id in state.undone for item in given):
        yield f"{id} is undone already"
    elif state.born[id] <= state.upgraded:
        yield f"{id} was given in format 1, whose directions are final"
    elif any(isinstance(item, o.Undo) for item in given):
        yield "an undoing is not undone: give the direction again"
    elif not parts:
        yield f"a verifier has upheld {id}, and that verdict is not yours to take back"
    else:
        yield from (fault for item in parts for fault in _obstacles(state, item))


def _obstacles(state: State, item: o.Object) -> Iterator[str]:
    match item:
        case o.Amendment() if item is not state.all(o.Amendment)[-1]:
            yield f"undo the later {state.all(o.Amendment)[-1].id} first"
        case o.Setting() if "manuscript" in item.values:
            yield "a version of a paper is not undone: audit the earlier one again"
        case o.Steering(action="retract"):
            for quotation in filter(None, (state.get(o.Quotation, id) for id in _felled_by(state, item))):
                if other := state.quotation(quotation.on):
                    yield f"{quotation.on} has another quotation now: retract {other.id} first"


def _felled_by(state: State, retraction: o.Object) -> list[str]:
    return [id for id, causes in state.falls.items() if retraction.id in causes]


def _raised_since(state: State, since: str, owners: list[str]) -> list[o.Debt]:
    debts = (debt for id in dict.fromkeys(owners) for debt in state.on(id, o.Debt))
    return [debt for debt in debts if state.born[debt.id] > state.born[since]]


def _users(state: State, *sources: str) -> list[str]:
    return [id for id, cited in state.sources.items() if not {*cited}.isdisjoint(sources)]


def passed_by(state: State, undoing: o.Undo, number: Numbering) -> Iterator[o.Operation]:
    """Objections went round an argument while it had fallen, and round a source while it was granted."""
    missed: dict[tuple[str, str], o.Debt] = {}
    for item in state.origin[undoing.on].operations:
        felled = _felled_by(state, item)
        for id in (*felled, *_users(state, *felled)):
            if id in state.premises and not fallen(state, id):
                granted = (source for source in state.sources[id] if state.on(source, o.Steering))
                others = [x for x in (*predecessors(state, id), *_users(state, *granted)) if x != id]
                missed |= {(id, debt.text): debt for debt in _raised_since(state, item.id, others)}
        if not (isinstance(item, o.Steering) and item.action == "grant"):
            continue
        if debts := _raised_since(state, item.id, _users(state, item.on)):
            text = "While it was granted, an objection to it could only go to the arguments that cite it."
            yield o.Note(number(o.Note), item.on, "doubt", text)
            if quotation := state.quotation(item.on):
                missed |= {(quotation.id, debt.text): debt for debt in debts}
    yield from (o.Debt(number(o.Debt), id, x.kind, x.text, x.where) for (id, _), x in missed.items())


def _is_unseen(state: State, verdict: o.Integration) -> bool:
    """Whether another question has an answer that no verifier has seen beside this one."""

    def saw(one: o.Integration, other: o.Integration) -> bool:
        view = state.lease_of(one.id).view
        return view is not None and other.on in view.answers

    answers = other_answers(state, state.the(o.Route, verdict.on))
    others = [other for other in state.integrations.values() if other.on in answers]
    return any(not (saw(verdict, other) or saw(other, verdict)) for other in others)


def revivals(state: State) -> Iterator[o.Revival]:
    """The integrations that lapsed through an undone direction, met no objection since, and lack nothing."""
    number, undone = Numbering(state), {state.born[id] for id in state.undone}
    lapses = {lapse.on: state.born[lapse.id] for lapse in state.all(o.Lapse)}
    for verdict in (
        state.the(o.Integration, id) for id, revision in lapses.items() if revision - 1 in undone
    ):
        spine = spine_of(state, verdict)
        under = [verdict.on, *spine, *(source for id in spine for source in state.sources[id])]
        in_force = verdict.id in state.integrations or verdict.id in state.parts
        objected = _raised_since(state, verdict.id, under)
        if not (in_force or objected or lapses_for(state, verdict) or _is_unseen(state, verdict)):
            yield o.Revival(number(o.Revival), verdict.id)
