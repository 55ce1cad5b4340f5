"""What each button means, and the carrying out. Paid work needs the digest of the terms that were shown."""

from typing import Any

import msgspec

from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.reports.contributed import receipt_lines
from albilich.reports.markup import el, group
from albilich.reports.prose import printable
from albilich.store.log import digest
from albilich.web.starter import Starter
from albilich.web.viewer import Viewer


class Order(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    action: str
    target: str | None = None
    text: str = ""
    terms: str = ""
    kind: str = ""
    """Of an addition or an exploration."""
    by: str = ""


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
    "hint": Form("Everyone who works on {} is given this text.", "Your hint", verb="Send"),
    "challenge": Form("This suspends {} until a verifier rules on it.", "Your objection", grave=True),
    "retract": Form("This withdraws {}.", "Your reason, which a repair must answer", True, grave=True),
    "dismiss": Form("This lets {} stand against the objections.", "Your reason", True, grave=True),
    "grant": Form("This takes {} as true, with no check.", grave=True),
    "assume": Form("This text is taken as true, with no check. The report says so.", "The assumption"),
    "focus": Form("Work on {} comes first."),
    "pause": Form("No new task starts on {}."),
    "resume": Form("Work on {} may go on."),
    "stop": Form("This ends the tasks that are running, and the run. It can be started again."),
    "budget": Form(
        "Give tokens (5M), dollars ($20) or limits (minutes=90 tasks=none).", "Limits", verb="Set"
    ),
    "sign": Form("The report will say that you checked {}. That lapses if it changes.", "Your name", True),
    "undo": Form("This takes the direction back. The log keeps both.", grave=True),
    "cancel": Form("This stops {}. What it has printed and written is kept.", verb="Stop it"),
    "amend": Form("The work stays, but no verdict on the old problem counts for the new.", "The problem"),
    "extend": Form("A generalisation, say. It has an outcome of its own.", "The question", verb="Add it"),
    "add": Form("A proof of yours is reviewed like any other. Cite as [@id].", "Markdown or TeX", verb="Add"),
    "explore": Form("Models compute examples around {}, and make conjectures.", "What to look at", True),
    "ask": Form("The answer is not reviewed, and changes nothing.", "Your question"),
    "confirm": Form("This gives the direction that the answer proposed."),
    "start": Form("Models work on the run until it ends or the budget is spent."),
}


def terms(viewer: Viewer, action: str) -> tuple[list[tuple[str, str]], str]:
    """With their digest. An action that costs nothing has none."""
    if action not in ("start", "ask"):
        return [], ""
    if not viewer.starter:
        raise AlbilichError("This page cannot start a model. One from `albilich ui` can.")
    lines = viewer.starter.terms(viewer.run) if action == "start" else viewer.starter.terms_of_asking()
    return lines, digest(repr(lines))


def _agreed(viewer: Viewer, order: Order) -> Starter:
    if order.terms != terms(viewer, order.action)[1] or not viewer.starter:
        raise AlbilichError("The model or the budget is not what you were shown. Open this dialog again.")
    return viewer.starter


def carry_out(viewer: Viewer, order: Order) -> dict[str, Any]:
    run, text, on = viewer.run, order.text, None if order.target == o.ROOT else order.target
    match order.action:
        case "start":
            _agreed(viewer, order).start(run)
        case "ask":
            _agreed(viewer, order).ask(run, text)
        case "cancel":
            run.cancel_job(on or "")
        case "confirm":
            return run.confirm(on or "")
        case "amend":
            return run.amend(text)
        case "extend":
            return run.extend(text)
        case "explore":
            run.explore(text, claim=on, hypotheses=order.kind == "hypotheses")
        case "add":
            lines = receipt_lines(run.add(text, by=order.by or None, kind=order.kind or None, on=on))
            return {"receipt": group(el("p", printable(line)) for line in lines)}
        case _:
            return run.steer(order.action, order.target, text)
    return {}
