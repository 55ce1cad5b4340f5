"""What has become of each of a person's directions."""

from typing import Literal

from msgspec import Struct

from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.outcome import is_dead, verdict_of, verdicts_of
from albilich.kernel.signatures import why_lapsed
from albilich.kernel.state import State
from albilich.kernel.status import status_of, withdrawn
from albilich.kernel.undoing import DIRECTIONS, is_direction, undo_faults
from albilich.planning.frontier import frontier_of
from albilich.planning.settings import settings_of
from albilich.scheduler.plan import plan

Standing = Literal["in force", "no effect", "undone", "overridden", "lapsed", "ruled on"]
Fate = tuple[Standing, str]
LIMITS = ("tokens", "uncached_tokens", "cost", "minutes", "tasks")
_HALTS = ("pause", "resume", "stop")
_FACTS = {"unpriced", "raised_from", "library", "manuscript", "sections"}
"""Settings that record what was found or added, and direct nothing."""


class Direction(Struct, frozen=True):
    id: str
    action: str
    target: str
    text: str
    revision: int
    standing: Standing
    effect: str
    """The same as a sentence, with the reason."""
    first_task: str | None
    """For a hint, the first task that was given it."""
    can_undo: bool


def _chosen(setting: o.Setting) -> list[str]:
    return [name for name in setting.values if name not in _FACTS]


def _action(item: o.Object) -> tuple[str, str]:
    if isinstance(item, o.Setting):
        action = "budget" if {*_chosen(item)} <= {f"max_{name}" for name in LIMITS} else "settings"
        values = {name: "none" if item.values[name] is None else item.values[name] for name in _chosen(item)}
        return action, " ".join(f"{name}={value}" for name, value in values.items())
    if isinstance(item, o.Steering):
        return item.action, item.text
    text = item.statement if isinstance(item, o.Source) else getattr(item, "text", getattr(item, "name", ""))
    return DIRECTIONS[type(item)], text


def _why_idle(state: State, on: str) -> str | None:
    """Why no research will be done on this, whatever the budget."""
    settings, frontier, route = settings_of(state), frontier_of(state), state.get(o.Route, on)
    if settings.reviews_only and not settings.repair:
        return "an audit does no research, and its reviewers are shown no hint"
    if verdict_of(state).outcome == "solved":
        return "the run is solved. Ask a further question with `albilich extend`"
    if on != o.ROOT and (verdict := verdicts_of(state).get(on)) and verdict.outcome == "solved":
        return f"{on} is solved"
    if route and is_dead(state, status_of(state), route):
        return f"{on} is closed"
    top = frontier.top(on)
    if (
        not route
        and state.get(o.Claim, top)
        and top not in frontier.open
        and top not in frontier.status.disputed
    ):
        return f"{top} is no longer open. To doubt it, use `challenge`"
    return None


def _halt(state: State, item: o.Steering) -> Fate:
    halts = [x for x in state.on(item.on, o.Attached) if getattr(x, "action", None) in _HALTS]
    at = halts.index(item)
    if later := [x.id for x in halts[at + 1 :] if isinstance(x, o.Steering)]:
        return "overridden", f"Overridden by {later[0]}."
    if item.action == "resume":
        if at and getattr(halts[at - 1], "action", None) != "resume":
            return "in force", "In force."
        return "no effect", "It has no effect: nothing was paused there."
    if item.on == o.ROOT:
        return "in force", "In force: no task starts."
    reason = _why_idle(state, item.on) if state.get(o.Claim, item.on) else None
    return ("no effect", f"It has no effect: {reason}.") if reason else ("in force", "In force.")


def _steering(state: State, item: o.Steering, first: str | None) -> Fate:
    if item.action in _HALTS:
        return _halt(state, item)
    if first:
        return "in force", f"In force. It was first given to {first}."
    if item.action == "focus":
        last = next(x for x in reversed(state.all(o.Steering)) if x.action == "focus")
        if last is not item:
            return "overridden", f"Overridden by {last.id}."
    if item.action == "grant" and withdrawn(state, item.on):
        return "overridden", f"{item.on} was withdrawn."
    if item.action not in ("hint", "focus"):
        return "in force", "In force."
    if reason := _why_idle(state, item.on):
        if item.action == "hint" and not _why_idle(state, o.ROOT):
            return "in force", f"In force, but only for work on a whole question, as {reason}."
        return "no effect", f"It has no effect: {reason}."
    if plan(state).stop_reason in ("budget", "time"):
        return "in force", "In force, but no task can follow it until the budget is raised."
    return "in force", "In force." + (" No task has been given it yet." if item.action == "hint" else "")


def _challenge(state: State, debt: o.Debt) -> Fate:
    if debt.id in state.reopened:
        return "ruled on", "A verifier upheld it."
    if verdicts := state.closed.get(debt.id):
        return "ruled on", f"Dismissed in {verdicts[0].id}."
    if state.get(o.Route, debt.on) and state.is_current(debt.id):
        return "in force", f"In force: {debt.on} is closed."
    if withdrawn(state, debt.on):
        return "in force", f"{debt.on} has fallen, and any repair must answer this."
    return "in force", f"In force: no solution can use {debt.on} until a verifier rules on it."


def _setting(state: State, item: o.Setting) -> Fate:
    later = [x for x in state.all(o.Setting) if state.age[x.id] > state.age[item.id]]
    by = {name: x.id for x in reversed(later) for name in _chosen(item) if name in x.values}
    if len(by) == len(_chosen(item)):
        return "overridden", f"Overridden by {', '.join(dict.fromkeys(by.values()))}."
    if _action(item)[0] == "budget" and plan(state).stop_reason == "solved":
        return "no effect", "It has no effect: the run is solved, so there is nothing to spend on."
    return "in force", "In force" + (f", except for {', '.join(by)}." if by else ".")


def _fate(state: State, item: o.Object, first: str | None) -> Fate:
    if item.id in state.undone:
        return "undone", f"Undone by {state.undone[item.id]}."
    match item:
        case o.Steering():
            return _steering(state, item, first)
        case o.Debt():
            return _challenge(state, item)
        case o.Setting():
            return _setting(state, item)
        case o.Signature() if reason := why_lapsed(state, item):
            return "lapsed", f"It has lapsed: {reason}."
        case o.Amendment() if item is not state.all(o.Amendment)[-1]:
            return "overridden", f"Overridden by {state.all(o.Amendment)[-1].id}."
        case o.Source() if withdrawn(state, item.id):
            return "overridden", f"{item.id} was withdrawn."
        case o.Root():
            return "in force", f"In force. It is {verdicts_of(state)[item.id].outcome}."
        case o.Undo():
            return "in force", f"{item.on} is undone."
    return "in force", "In force."


def direction_of(state: State, id: str, first: str | None = None) -> Direction:
    """A direction is one patch, and goes by the id of its first object."""
    item = state.origin[id].operations[0]
    action, text = _action(item)
    target = item.on if isinstance(item, o.Attached) else o.ROOT
    fate, can_undo = _fate(state, item, first), not any(undo_faults(state, item.id))
    return Direction(item.id, action, target, text, state.born[id], *fate, first, can_undo)


def directions(state: State) -> list[Direction]:
    """Newest first, without what came with the problem or a paper."""
    patches = ((id, patch.operations[0]) for id, patch in state.origin.items() if patch.role == PERSON)
    given = [item for id, item in patches if id == item.id and is_direction(state, id) and state.born[id] > 1]
    given = [
        x for x in given if not isinstance(x, o.Setting) or (_chosen(x) and "manuscript" not in x.values)
    ]
    first = {hint: task.id for task in reversed(state.tasks.values()) for hint in task.hints}
    return [direction_of(state, item.id, first.get(item.id)) for item in reversed(given)]
