"""From a person's direction to the objects that record it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import msgspec

from albilich.engine.desk import Desk
from albilich.engine.directions import LIMITS, direction_of
from albilich.engine.toolbox import find
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING
from albilich.kernel.numbering import Numbering
from albilich.kernel.objections import arguments_for, is_negated, named
from albilich.kernel.signatures import meaning_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen, status_of, withdrawn
from albilich.planning.contributed import filings
from albilich.planning.settings import parse_settings, require_prices, setting, settings_of
from albilich.tasks.schema import typed_text

ACTIONS = {
    "hint": "Give TEXT to all who work on TARGET, or on the whole problem.",
    "challenge": "Object to a claim, an argument or what it uses, until a verifier rules on TEXT.",
    "retract": "Withdraw an argument, a claim's proofs, a source or a route. A repair must answer TEXT.",
    "dismiss": "Let this stand, though objections to it have gone round three times.",
    "focus": "Work on this claim or route first. With no TARGET, drop the focus.",
    "pause": "Leave this claim or route alone. With no TARGET, start no new task.",
    "resume": "Undo a pause or a stop.",
    "grant": "Take this source as true.",
    "assume": "Take TEXT as true, as a new granted source.",
    "budget": "Change the budget. TEXT is tokens, as in 5M, or limits, as in 'cost=20 minutes=90'.",
    "stop": "End the run now.",
    "sign": "Sign off this step or definition, or with no TARGET the problem's reading. TEXT is your name.",
    "undo": "Take back the direction whose id is TARGET, as if it had not been given.",
}
LISTED = 8
"""Of the proofs that a direction fells. Every refutation is named."""
FEWEST_TOKENS = 1_000
"""No task fits in fewer, so a smaller number with no unit was meant as something else."""


def amount(text: str) -> int | float | None:
    """A limit as people type it: 2000000, 2,000,000, 500k, 1.5M, $20, or none."""
    if text.strip().lower() == "none":
        return None
    match = re.fullmatch(r"\$?(\d{1,3}(?:[,_]\d{3}){1,4}|\d{1,15})(\.\d+)?([km]?)", text.strip().lower())
    if match is None:
        raise AlbilichError(f"{text!r} is not an amount. Write it like 500000, 500k, 1.5M or none.")
    number = float(re.sub("[,_]", "", match[1]) + (match[2] or "")) * {"": 1, "k": 1e3, "m": 1e6}[match[3]]
    return round(number) if abs(number - round(number)) < 1e-6 else number


def _limits(text: str) -> dict[str, Any]:
    limits = {}
    for part in text.split():
        name, _, value = part.rpartition("=")
        if not name and "$" not in value and (amount(value) or math.inf) < FEWEST_TOKENS:
            raise AlbilichError(
                f"{value} of what? Write ${value}, tasks={value}, minutes={value} or {value}M."
            )
        name = name.replace("-", "_").removeprefix("max_") or ("cost" if "$" in value else "tokens")
        if name not in LIMITS:
            raise AlbilichError(f"{name!r} is not a limit. The limits are {', '.join(LIMITS)}.")
        limits[f"max_{name}"] = amount(value)
        try:
            parse_settings(limits)
        except AlbilichError as error:
            raise AlbilichError(
                str(error).replace(f"Bad setting: max_{name}", f"The limit on {name}")
            ) from error
    return limits


def _budget(state: State, limits: dict[str, Any]) -> list[o.Operation]:
    now = settings_of(state)
    require_prices(limits.get("max_cost"), now.unpriced)
    before = {name: old for name in limits if (old := getattr(now, name))} | now.raised_from
    raised = {name: old for name, old in before.items() if (limits.get(name) or math.inf) > old}
    return setting(state, limits | {"raised_from": raised})


def _proofs(state: State, claim: str) -> list[str]:
    """Whoever retracts a claim does not mean its counterexample."""
    if proofs := arguments_for(state, claim):
        return proofs
    against = "" if is_negated(claim) else ", ".join(arguments_for(state, o.NOT + claim))
    raise Rejected(
        [
            f"{claim} has no proof to retract"
            + (f"; to retract a refutation, name {against}" if against else "")
        ]
    )


def assumption(
    state: State, number: Numbering, text: str, location: str, beside: Sequence[o.Object] = ()
) -> list[o.Operation]:
    """A granted source, with an id that is neither on file nor `beside` it."""
    taken = {item.id for item in beside}
    id = next(id for n in count(1) if (id := f"given-{n}") not in state.objects and id not in taken)
    return [o.Source(id, text, location), o.Steering(number(o.Steering), id, "grant")]


def _signature(state: State, number: Numbering, on: str, name: str) -> o.Signature:
    if len(name) > 200 or not name.isprintable():
        raise Rejected(["a name is one line of up to 200 characters"])
    if state.get(o.Claim, on):
        proof = status_of(state).proof
        steps = [x for literal in (on, o.NOT + on) if (x := proof.get(literal))]
        steps = steps or [i.id for i in state.arguments[on] if not fallen(state, i.id)]
        if len(steps) != 1:
            raise Rejected([f"name the argument that you sign off: {on} has {', '.join(steps) or 'none'}"])
        on = steps[0]
    return o.Signature(number(o.Signature), on, name or "the user", meaning_of(state, on))


def direction(state: State, action: str, target: str | None, text: str) -> list[o.Operation]:
    if action not in ACTIONS:
        raise Rejected([f"there is no action {action!r}; there are {', '.join(ACTIONS)}"])
    text = typed_text(text.expandtabs(4)).strip()
    if not text and action in ("hint", "challenge", "assume", "budget"):
        raise Rejected([f"`{action}` needs a text"])
    if not target and action in ("challenge", "retract", "dismiss", "grant", "undo"):
        raise Rejected([f"`{action}` needs a target"])
    if len(text) > o.MAX_TEXT:
        raise Rejected(
            [f"the text has over {o.MAX_TEXT:,} characters: give so much with `albilich ref` or `add`"]
        )
    on, number = find(state, target or o.ROOT).id, Numbering(state)
    literal = o.NOT + on if is_negated(target or "") else on
    if action == "budget":
        return _budget(state, _limits(text))
    if action == "assume":
        return assumption(state, number, text, "Assumed by the user")
    if action == "sign":
        return [_signature(state, number, on, text)]
    if action == "undo":
        return [o.Undo(number(o.Undo), state.origin[on].operations[0].id if on != o.ROOT else on)]
    if action == "challenge":
        return [o.Debt(number(o.Debt), id, "gap", text) for id in named(state, literal)]
    targets = [on]
    if action == "retract" and state.get(o.Claim, on):
        targets = _proofs(state, literal)
    elif action == "dismiss":
        targets = [id for id in named(state, on) if id in state.deadlocked] or targets
    fields = [{"id": number(o.Steering), "on": id, "action": action, "text": text} for id in targets]
    return [msgspec.convert(item, o.Steering) for item in fields]


def _losses(
    state: State, alive: list[o.Inference], since: int
) -> tuple[list[o.Inference], list[o.Inference]]:
    """Those that have fallen with a source and have no copy, and the copies that are new."""
    kept = {id for ids in filings(state).values() if not all(fallen(state, x) for x in ids) for id in ids}
    lost = [x for x in alive if fallen(state, x.id) and not withdrawn(state, x.id) and x.id not in kept]
    return lost, [x for x in state.all(o.Inference) if state.born[x.id] > since]


def _told(lost: list[o.Inference], refiled: list[o.Inference]) -> Iterator[str]:
    for lead, arguments in (
        ("These cite a source that is gone, and fall with it", lost),
        ("These of yours are filed again with the present grants, for new reviews", refiled),
    ):
        against = [f"the refutation {x.id} of {x.claim}" for x in arguments if x.refutes]
        proofs = [f"the proof {x.id} of {x.claim}" for x in arguments if not x.refutes]
        more = f" and {len(proofs) - LISTED} more" if len(proofs) > LISTED else ""
        if arguments:
            yield f"{lead}: {', '.join(against + proofs[:LISTED])}{more}."


def give(desk: Desk, state: State, operations: Sequence[o.Operation]) -> dict[str, Any]:
    """Log a direction, and say what it does."""
    if not operations:
        effect = "It has no effect: nothing would change."
        nothing: dict[str, Any] = {"id": None, "standing": "no effect", "fallen": [], "refiled": []}
        return desk.direct(state, ()) | nothing | {"effect": effect}
    alive, before = [x for x in state.all(o.Inference) if not fallen(state, x.id)], state.revision
    done = desk.direct(state, operations)
    for task in [*state.open_tasks.values()]:
        if task.role in CHECKING and task.base < state.amended:
            desk.end(state, task.id, "stale", "the problem has changed")
    found = direction_of(state, operations[0].id)
    lost, refiled = _losses(state, alive, before)
    effect = " ".join([found.effect, *_told(lost, refiled)])
    ids = {"fallen": [x.id for x in lost], "refiled": [x.id for x in refiled]}
    return done | ids | {"id": found.id, "standing": found.standing, "effect": effect}
