"""Printing. Text from models and papers never reaches the terminal as an escape sequence."""

import json
import re
from typing import Any

import click

from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, CONTRIBUTOR, PERSON
from albilich.kernel.computations import varied
from albilich.kernel.events import Event, Idle, Lease, Patch, Refusal, Release, Spend, Upgrade, Usage
from albilich.kernel.state import State
from albilich.reports.describe import clip, target_of

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n").replace("\f", "\n"))


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(harmless(text), err=err)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def spending(usage: Usage) -> str:
    cost = "" if usage.cost is None else f", ${usage.cost:.2f}"
    return f"{usage.tokens:,} tokens{cost}"


def reproduction(results: bool, whole: bool) -> str:
    if not results:
        return "does NOT reproduce"
    return "reproduces" if whole else "gives the same RESULT lines, but other output"


def _operation(state: State, item: o.Object) -> str | None:
    match item:
        case o.Inference():
            return f"{item.id} {'against' if item.refutes else 'for'} {item.claim}"
        case o.Review():
            return f"{item.verdict}s {item.on}"
        case o.Integration():
            return f"finds {item.on} {item.relation}"
        case o.Debt():
            return f"{item.id} on {item.on} ({item.kind}: {clip(item.text, 100)})"
        case o.Lapse():
            return f"{item.on} lapses ({item.text})"
        case o.Computation():
            return f"{item.id} starts in {item.backend}: {clip(item.question, 100)}"
        case o.Result():
            return f"{item.on} ends {item.state} after {item.seconds:.1f} s"
        case o.Rerun():
            return f"{item.on} {reproduction(item.reproduced, not varied(state, item.on))}"
        case o.Advice() | o.Steering() | o.Undo() | o.Revival() | o.Signature():
            return f"{getattr(item, 'action', item.type)} on {item.on}"
        case o.Setting():
            return "sets " + clip(", ".join(f"{name}={value}" for name, value in item.values.items()), 100)
        case o.Note() | o.Place():
            return None
    return f"{item.type} {item.id}" if item.type not in item.id else item.id


def event_line(state: State, event: Event) -> str:
    match event:
        case Lease():
            about = f" ({event.claim})" if event.claim not in (None, event.target) else ""
            duty = event.duty.replace("_", " ")
            return f"{event.id} {event.role}: {duty} {target_of(event)}{about}, by {event.worker}"
        case Refusal():
            return f"{event.task} reply refused: {clip('; '.join(event.reasons), 200)}"
        case Release():
            return f"{event.task} ends with no reply ({event.why}) {clip(event.detail, 200)}".rstrip()
        case Upgrade():
            return "the run is upgraded from format 1"
        case Idle():
            return f"the machine slept for {event.until - event.since:.0f} s"
        case Spend():
            return f"{event.task} spends {spending(event.usage)}"
        case Patch():
            parts = [text for item in event.operations if (text := _operation(state, item))] or ["notes only"]
            more = f", and {len(parts) - 8} more" if len(parts) > 8 else ""
            used = state.usage.get(event.task or "")
            whose = {PERSON: "user", CONTRIBUTOR: event.worker, AUTHOR: "author"}.get(event.role, "harness")
            who = f"{event.task} done:" if event.task else f"{whose}:"
            return f"{who} {', '.join(parts[:8])}{more}" + (
                f" [{spending(used)}]" if used and used.tokens else ""
            )
