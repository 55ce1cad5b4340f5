"""Advice and steering, and what has become of each of a person's directions."""

import re
from collections.abc import Iterator

from albilich.engine.directions import Direction, Standing, directions
from albilich.kernel import objects as o
from albilich.reports import outline as b
from albilich.reports.markup import Child, el
from albilich.web.cards import card
from albilich.web.scene import Scene, words

_TONES: dict[Standing, b.Tone] = {"in force": "good", "no effect": "conditional"}


def _effect(scene: Scene, direction: Direction) -> Iterator[Child]:
    for piece in re.split(r"(\w[\w.-]*-\d+)", direction.effect):
        yield scene.say.cite(piece) or piece


def _text(scene: Scene, direction: Direction) -> Child:
    if direction.action not in ("budget", "settings"):
        return scene.say.prose(direction.text)
    values = scene.state.the(o.Setting, direction.id).values
    return el("p", ", ".join(f"{words(x)}: {_value(values[x])}" for x in values if f"{x}=" in direction.text))


def _value(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case int() | float():
            return f"{value:,.15g}"
        case list():
            return ", ".join(map(str, value)) or "none"
    return str(value or "none")


def latest(scene: Scene) -> Iterator[Child]:
    for last in directions(scene.state)[:1]:
        yield "Your last direction, ", el("a", last.action, href="#/advice"), ": ", _effect(scene, last)
        if last.can_undo and scene.live:
            yield " ", el("button", "Undo", data_action="undo", data_target=last.id)


def summary(scene: Scene, direction: Direction) -> Child:
    on = None if direction.target == o.ROOT else (" on ", scene.say.ref(direction.target))
    standing = b.Mark(_TONES.get(direction.standing, "plain"), direction.standing)
    facts = el("span.quiet", standing, f" {direction.id}, {scene.when(direction.id)}")
    return el("header", el("h4", direction.action.capitalize(), on), " ", facts), _text(scene, direction)


def _card(scene: Scene, direction: Direction) -> Child:
    undo = scene.buttons(direction.id, "undo") if direction.can_undo else None
    effect = el("p.effect", _effect(scene, direction))
    return el("article.card", summary(scene, direction), effect, undo, data_key=direction.id)


def page(scene: Scene) -> Iterator[Child]:
    state = scene.state
    yield scene.listed("Your directions", directions(state), _card, "You have given none.")
    focus = [x.on for x in state.all(o.Steering) if x.action == "focus"]
    if scene.live and focus and focus[-1] != o.ROOT:
        yield el("button", "Drop the focus", data_action="focus", data_target=o.ROOT)
    yield scene.listed("Advice", state.all(o.Advice)[::-1], card, "None.")
