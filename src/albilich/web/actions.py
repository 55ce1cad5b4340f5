"""What a button does: the dialog that it opens, and the carrying out."""

from collections.abc import Iterator
from typing import Any

import msgspec

from albilich.engine.directions import directions
from albilich.engine.foresight import foresee
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.reports.markup import Child, el, group
from albilich.reports.passages import count, mark
from albilich.store.log import digest
from albilich.web import cost, previews
from albilich.web.directions import summary
from albilich.web.scene import Scene, verb
from albilich.web.starter import Starter
from albilich.web.viewer import Viewer

LISTED = 12


class Order(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    action: str
    target: str | None = None
    text: str = ""
    terms: str = ""
    """For what is paid for: the digest of the terms that the user was shown."""


class Form(msgspec.Struct, frozen=True):
    meaning: str
    """`{}` stands for the target."""
    asks: str = ""
    """The label of its text, if it takes one."""
    optional: bool = False
    grave: bool = False
    """Whether it can change what stands."""
    verb: str = ""


FORMS = {
    "hint": Form("Everyone who works on {} is given this text.", "Your hint"),
    "challenge": Form(
        "This suspends {} until a verifier rules on your objection.", "Your objection", grave=True
    ),
    "retract": Form(
        "This withdraws {}.", "Your reason, which a repair must answer", optional=True, grave=True
    ),
    "dismiss": Form("This lets {} stand against the objections.", "Your reason", optional=True, grave=True),
    "grant": Form("This takes {} as true, with no check.", grave=True),
    "assume": Form("This text is taken as true, with no check. The report says so.", "The assumption"),
    "focus": Form("Work on {} comes first."),
    "pause": Form("No new task starts on {}."),
    "resume": Form("Work on {} may go on."),
    "stop": Form("This ends the tasks that are running, and the run. It can be started again."),
    "budget": Form(
        "Give tokens, as in 5M; dollars, as in $20; or limits, as in minutes=90 tasks=none.", "New limits"
    ),
    "sign": Form(
        "The report will say that you have checked {}. That lapses if it changes.", "Your name", optional=True
    ),
    "undo": Form("This takes the direction back. The log keeps both.", grave=True),
    "cancel": Form("This stops {}. What it has printed and written is kept.", verb="Stop it"),
    "amend": Form(
        "Claims, dead ends and the notebook stay. No verdict on the old problem counts for the new one.",
        "The problem as it should read",
        verb="Amend",
    ),
    "extend": Form("A generalisation or a sharper bound, say. It has an outcome of its own.", "The question"),
    "start": Form("Models work on the run until it ends or the budget is spent."),
}


def _terms(viewer: Viewer) -> tuple[list[tuple[str, str]], str]:
    if not viewer.starter:
        raise AlbilichError("This page cannot start a model. One from `albilich ui` can.")
    terms = viewer.starter.terms(viewer.run)
    return terms, digest(repr(terms))


def _agreed(viewer: Viewer, order: Order) -> Starter:
    if order.terms != _terms(viewer)[1] or not viewer.starter:
        raise AlbilichError("The model or the budget is not what you were shown. Open this dialog again.")
    return viewer.starter


def _subject(scene: Scene, item: o.Object) -> Child:
    if isinstance(item, o.Computation):
        return scene.say.prose(item.question)
    claim = scene.state.get(o.Claim, getattr(item, "claim", None) or getattr(item, "conclusion", None))
    return el("div.statement", scene.say.body(claim or item))


def _consequences(scene: Scene, order: Order) -> Iterator[Child]:
    after = foresee(scene.timeline, order.action, order.target, order.text or "?")
    if after.outcome:
        yield el(
            "p.warning", "The outcome goes from ", mark(after.outcome[0]), " to ", mark(after.outcome[1]), "."
        )
    if not after.claims:
        yield el("p.quiet", "No claim changes its status.")
        return
    changes = [
        el("li", scene.say.ref(id), f": from {old} to {new}") for id, (old, new) in after.claims.items()
    ]
    rest = len(changes) - LISTED
    yield el("h3", f"What changes: {count(len(changes), 'claim')}")
    yield el("ul.changes", changes[:LISTED], el("li", f"and {rest:,} more") if rest > 0 else None)


def _body(viewer: Viewer, order: Order, form: Form) -> Iterator[Child]:
    with viewer.scene() as scene:
        item = scene.state.objects.get(order.target or o.ROOT)
        if item is None:
            raise AlbilichError(f"There is no {order.target} in this run.")
        name = scene.say.ref(item.id)
        what: Child = (
            ("the proofs of ", name) if order.action == "retract" and isinstance(item, o.Claim) else name
        )
        before, slot, after = form.meaning.partition("{}")
        if order.action == "sign" and isinstance(item, o.Root):
            what = "how ", name, " is read"
        yield el("h2", verb(order.action), None if item.id == o.ROOT else (": ", name))
        yield el("p.quiet", before, slot and what, after)
        if order.action == "undo":
            given = (x for x in directions(scene.state) if x.id == item.id)
            yield [el("div.card", summary(scene, direction)) for direction in given]
        elif item.id != o.ROOT:
            yield _subject(scene, item)
        yield _consequences(scene, order) if form.grave else None
        yield cost.budget(scene) if order.action == "budget" else None


def _problem(viewer: Viewer) -> str:
    with viewer.run.reading() as state:
        return state.the(o.Root, o.ROOT).text


def dialog(viewer: Viewer, order: Order) -> dict[str, Any]:
    if not (form := FORMS.get(order.action)):
        raise AlbilichError(f"There is no action {order.action!r}.")
    terms, key = _terms(viewer) if order.action == "start" else ([], "")
    table = el("table.figures.terms", (el("tr", el("th", word), el("td", text)) for word, text in terms))
    return {
        "html": group(_body(viewer, order, form), table if terms else None),
        "asks": form.asks + " (optional)" * form.optional,
        "required": bool(form.asks and not form.optional),
        "verb": "Send"
        if form.asks and not (form.grave or form.optional)
        else form.verb or verb(order.action),
        "terms": key,
        "text": _problem(viewer) if order.action == "amend" else "",
    }


def preview(viewer: Viewer, order: Order) -> str:
    """The text as it will be set, if it has any mathematics."""
    with viewer.scene() as scene:
        if order.action == "amend":
            changed = order.text.strip() != scene.state.the(o.Root, o.ROOT).text
            return group(_consequences(scene, order) if changed else None, previews.problem(order.text))
        typeset = order.action != "budget" and ("$" in order.text or "\\" in order.text)
        return group(scene.say.prose(order.text[: o.MAX_TEXT])) if typeset else ""


def carry_out(viewer: Viewer, order: Order) -> dict[str, Any]:
    run = viewer.run
    match order.action:
        case "cancel":
            return run.cancel_job(order.target or "")
        case "amend":
            return run.amend(order.text)
        case "extend":
            return run.extend(order.text)
        case "start":
            _agreed(viewer, order).start(run)
            return {}
    return run.steer(order.action, order.target, order.text)
