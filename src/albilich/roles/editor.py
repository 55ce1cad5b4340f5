"""Compares a paper's theorems with the verified claims, and reads it for credit and clarity."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta

from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.objections import bare
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.manuscript.records import Manuscript
from albilich.paper import progress
from albilich.paper.dossier import Dossier, dossier_of
from albilich.paper.progress import Fault
from albilich.planning.obligation import CHECK, Obligation
from albilich.planning.settings import settings_of
from albilich.roles.role import Filing, Role
from albilich.tasks.schema import Blank, Many, Record, Text

NAME = "editor"


class Result(Record, frozen=True):
    label: str
    relation: Literal["same", "weaker", "step", "cited", "stronger", "different"]
    claims: Annotated[Many[str], Meta(description="The ids of the verified claims.")] = ()
    text: Blank = ""


class Change(Record, frozen=True):
    kind: Literal["overclaim", "credit", "exposition"]
    where: Text
    text: Text


class Reply(Record, frozen=True):
    summary: Text
    results: Many[Result] = ()
    changes: Many[Change] = ()


def _results(paper: Manuscript) -> dict[str, str]:
    return {item.key: item.name for item in paper.items if item.kind == "result"}


def _packet(state: State, _: Lease, texts: Texts) -> Iterator[str]:
    paper = progress.manuscript_of(state, texts)
    body = paper.body.text
    yield dossier_of(state, texts).facts
    yield f"# The paper\n\n{fenced(paper.macros + body[max(0, body.find(chr(92) + 'title')) :])}"
    if works := [f"{key}: {entry}" for key, entry in paper.bibliography.items()]:
        yield f"# Its bibliography\n\n{fenced(chr(10).join(works))}"
    if (earlier := progress.comparison(state, earlier=True)) is not None:
        listed = "\n".join(f"{x.kind}, at {x.where}: {x.text}" for x in earlier) or "Nothing."
        yield f"# What was asked of an earlier version\n\n{fenced(listed)}"
        yield "Compare each statement afresh, and repeat what is not mended. Raise only grave new points."
    labels = "\n".join(f"{key} ({name})" for key, name in _results(paper).items())
    yield f"# Your task\n\nGive a `Result` for each of these labels, and any `Change`.\n\n{fenced(labels)}"


def _misfits(reply: Reply, labels: dict[str, str], claims: set[str]) -> Iterator[str]:
    given = [x.label for x in reply.results]
    yield from (f"give one `## Result {label}`" for label in labels if given.count(label) != 1)
    for x in reply.results:
        if x.label not in labels:
            yield f"{x.label[:80]} is not among the labels of your task"
        elif x.relation in ("same", "weaker", "step") and not (x.claims and claims >= {*map(bare, x.claims)}):
            yield f"result {x.label}: `claims` must have the ids of verified claims, and no others"
        elif x.relation in ("stronger", "different") and not x.text:
            yield f"result {x.label}: say what differs"


def _faults(reply: Reply, dossier: Dossier) -> Iterator[Fault]:
    wrong = [x for x in reply.results if x.relation in ("stronger", "different")]
    yield from (Fault("statement", x.label, x.text) for x in wrong)
    for main in (result.id for result in dossier.results if result.main):
        stating = [x for x in reply.results if main in map(bare, x.claims) and x.relation != "step"]
        if not any(x.relation == "same" or x in wrong for x in stating):
            why = f"No theorem states the whole of the main result. {stating[0].text if stating else ''}"
            yield Fault("statement", stating[0].label if stating else main, why.strip())
    yield from (Fault(x.kind, x.where, x.text) for x in reply.changes)


def _patch(filing: Filing, reply: Reply) -> Iterator[o.Note]:
    state, texts = filing.state, filing.workshop.store.text
    if not progress.wants_editing(state) or progress.has_moved(state, filing.lease):
        raise Rejected(["the paper or its results have changed meanwhile: release this task"])
    dossier, labels = dossier_of(state, texts), _results(progress.manuscript_of(state, texts))
    filing.reasons += _misfits(reply, labels, {x.id for x in dossier.results})
    yield progress.comparison_note(state, filing.id(o.Note), list(_faults(reply, dossier)))


ROLE = Role(
    name=NAME,
    duties={"compare": (CHECK, 0)},
    owed=lambda state: [Obligation("compare", NAME, o.ROOT)] * bool(settings_of(state).paper),
    is_wanted=lambda state, work: progress.wants_editing(state) and not progress.has_moved(state, work),
    kits=("library",),
    packet=_packet,
    reply=Reply,
    patch=_patch,
    follow_up=lambda filing, _: progress.advance(filing.workshop.store, filing.state),
)
