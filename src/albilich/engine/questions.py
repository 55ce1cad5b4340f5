"""Correcting the problem, and asking a further question."""

from typing import Any

from albilich.engine.desk import Desk
from albilich.engine.notation import touched
from albilich.engine.problem import GIVEN, checked, opening
from albilich.engine.steering import assumption, give
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.kernel.status import status_of, withdrawn
from albilich.planning.settings import settings_of


def _givens(text: str) -> list[str]:
    return [item.statement for item in opening(text) if isinstance(item, o.Source)]


def _require_research(state: State) -> None:
    if settings_of(state).reviews_only:
        raise AlbilichError("An audit has no problem of its own. Edit the paper, and audit it again.")


def amendment(state: State, problem: str) -> list[o.Operation]:
    givens = _givens(problem := checked(problem))
    _require_research(state)
    if problem == state.the(o.Root, o.ROOT).text:
        raise AlbilichError("That is the problem as it stands, so there is nothing to amend.")
    number = Numbering(state)
    granted = (x for x in state.all(o.Source) if state.standing[x.id] == "granted")
    old = {x.statement: x.id for x in granted if x.location == GIVEN and not withdrawn(state, x.id)}
    drops = tuple(id for statement, id in old.items() if statement not in givens)
    operations: list[o.Operation] = [
        o.Amendment(number(o.Amendment), problem, touched(state, problem), drops)
    ]
    for statement in (statement for statement in givens if statement not in old):
        operations += assumption(state, number, statement, GIVEN, operations)
    return operations


def amend(desk: Desk, problem: str) -> dict[str, Any]:
    with desk.store.writing() as state:
        desk.expire(state)
        before = [*status_of(state).proof]
        done = give(desk, state, amendment(state, problem))
        return done | {"reopened": [o.claim_of(x) for x in before if x not in status_of(state).proof]}


def extend(desk: Desk, text: str) -> dict[str, Any]:
    if _givens(text := checked(text, "The question")):
        raise AlbilichError(
            "A further question grants nothing. Make its `Given` list its hypotheses, or use `steer assume`."
        )
    with desk.store.writing() as state:
        _require_research(state)
        desk.expire(state)
        if same := [root.id for root in state.all(o.Root) if o.wording(root.text) == o.wording(text)]:
            raise AlbilichError(f"That question is on file already, as {same[0]}.")
        return give(desk, state, [o.Root(Numbering(state)(o.Root), text)])
