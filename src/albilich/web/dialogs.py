"""What the user is shown before an action: its subject, what it would change, and who would pay."""

from collections.abc import Iterator
from typing import Any

from albilich.engine.asking import proposed
from albilich.engine.directions import directions
from albilich.engine.foresight import foresee
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.outcome import verdicts_of
from albilich.planning.contributed import KINDS
from albilich.reports.markup import Child, el, group
from albilich.reports.passages import count
from albilich.web import cost, previews
from albilich.web.actions import FORMS, Order, terms
from albilich.web.cards import reading
from albilich.web.conversation import proposal
from albilich.web.directions import summary
from albilich.web.scene import Scene, verb
from albilich.web.viewer import Viewer

LISTED = 12


def _consequences(scene: Scene, action: str, target: str | None, text: str) -> Iterator[Child]:
    after = foresee(scene.timeline, action, target, text)
    for id, (old, new) in after.outcomes.items():
        which = (" of ", scene.say.ref(id)) if len(verdicts_of(scene.state)) > 1 else None
        yield el("p.warning", "The outcome", which, f" goes from {old} to {new}.")
    if not after.claims:
        yield el("p.quiet", "No claim changes its status.")
        return
    changes = [el("li", scene.say.ref(id), f": from {x} to {y}") for id, (x, y) in after.claims.items()]
    rest = len(changes) - LISTED
    yield el("h3", f"What changes: {count(len(changes), 'claim')}")
    yield el("ul.changes", changes[:LISTED], el("li", f"and {rest:,} more") if rest > 0 else None)


def _subject(scene: Scene, item: o.Object) -> Child:
    if isinstance(item, o.Computation):
        return el("div.statement", scene.say.prose(item.question))
    claim = scene.state.get(o.Claim, getattr(item, "claim", None) or getattr(item, "conclusion", None))
    return None if item.id == o.ROOT else el("div.statement", scene.say.body(claim or item))


def _choice(label: str, options: dict[str, str]) -> Child:
    return el(
        "label", label, el("select", (el("option", x, value=key) for key, x in options.items()), name="kind")
    )


def _particulars(scene: Scene, action: str, item: o.Object) -> Iterator[Child]:
    if action == "undo":
        yield [el("div.card", summary(scene, x)) for x in directions(scene.state) if x.id == item.id]
    elif action == "confirm":
        action, target, text = proposed(scene.state, item.id)
        yield proposal(scene, {"action": action, "target": target, "text": text})
        yield _consequences(scene, action, target, text) if FORMS[action].grave else None
    else:
        yield _subject(scene, item)
    if action == "budget":
        yield cost.budget(scene)
    elif action == "add":
        kinds = {"": "as its headings say"} | {x: f"a {x}" for x in KINDS}
        kinds = kinds if item.id == o.ROOT else {x: kinds[x] for x in ("proof", "counterexample", "note")}
        yield _choice("It is ", kinds), el("label", "By ", el("input", type="text", name="by"))
    elif action == "explore":
        yield _choice("Find ", {"": "what is true", "hypotheses": "which hypotheses are needed"})
    elif item.id == o.ROOT and (action == "sign" or (action == "start" and not scene.state.tasks)):
        yield None if scene.audit else el("div.statement", scene.say.problem()), reading(scene)


def _body(scene: Scene, order: Order) -> Iterator[Child]:
    action, form = order.action, FORMS[order.action]
    if (item := scene.state.objects.get(order.target or o.ROOT)) is None:
        raise AlbilichError(f"There is no {order.target} in this run.")
    name: Child = scene.say.ref(item.id)
    yield el("h2", verb(action), None if item.id == o.ROOT else (": ", name))
    if action == "retract" and isinstance(item, o.Claim):
        name = "the proofs of ", name
    elif action == "sign" and isinstance(item, o.Root):
        name = "how ", name, " is read"
    before, slot, after = form.meaning.partition("{}")
    yield el("p.quiet", before, slot and name, after), _particulars(scene, action, item)
    yield _consequences(scene, action, item.id, "A reason.") if form.grave else None


def dialog(viewer: Viewer, order: Order) -> dict[str, Any]:
    if not (form := FORMS.get(order.action)):
        raise AlbilichError(f"There is no action {order.action!r}.")
    lines, key = terms(viewer, order.action)
    table = el("table.figures.terms", (el("tr", el("th", word), el("td", text)) for word, text in lines))
    with viewer.scene() as scene:
        return {
            "html": group(_body(scene, order), table if lines else None),
            "asks": form.asks + " (optional)" * form.optional,
            "required": bool(form.asks and not form.optional),
            "text": scene.state.the(o.Root, o.ROOT).text if order.action == "amend" else "",
            "verb": form.verb or verb(order.action),
            "terms": key,
        }


def preview(viewer: Viewer, order: Order) -> str:
    """The text as it will be set, if it has any mathematics."""
    with viewer.scene() as scene:
        if order.action == "amend":
            changed = order.text.strip() != scene.state.the(o.Root, o.ROOT).text
            after = _consequences(scene, "amend", None, order.text) if changed else None
            return group(after, previews.problem(order.text))
        typeset = order.action != "budget" and ("$" in order.text or "\\" in order.text)
        return group(scene.say.prose(order.text[: o.MAX_TEXT])) if typeset else ""
