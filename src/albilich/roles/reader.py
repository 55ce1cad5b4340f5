"""Classes each sentence of one part of a paper or a draft, by pointing at it."""

import re
from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from albilich.audit import marks
from albilich.audit.bearings import bearings_of
from albilich.audit.edition import unread
from albilich.audit.marks import ASSERTED, PROBLEM, Reading, renamed, runs_of
from albilich.audit.paper import Paper
from albilich.audit.stored import paper_of, readings_of
from albilich.audit.view import ranges, reader_packet
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.state import State
from albilich.planning.contributed import INCOMPLETE, Offer, unread_parts
from albilich.planning.obligation import PLAN, Obligation
from albilich.planning.settings import settings_of
from albilich.roles.role import Filing, Role
from albilich.tasks.schema import Blank, Many, Record, Text

NAME = "reader"
Numbers = Annotated[Blank, Meta(description="Numbers of sentences, as in 4, 12-15.")]
_RANGE = re.compile(r"(\d{1,9})(?:\s*[-\u2013]\s*(\d{1,9}))?")


class Passage(Record, frozen=True):
    sentences: Numbers
    kind: marks.Kind
    name: Blank = ""
    of: Blank = ""
    until: Blank = ""


class Link(Record, frozen=True):
    sentence: Blank
    uses: Numbers = ""
    mentions: Numbers = ""


class Citation(Record, frozen=True):
    body = "statement"

    sentence: Blank
    work: Text
    used: bool = True
    statement: Blank = ""


class Reply(Record, frozen=True):
    summary: Text
    passages: Many[Passage] = ()
    links: Many[Link] = ()
    citations: Many[Citation] = ()


def _due(state: State) -> dict[str, Offer | None]:
    """The parts to be read, each with its offer unless it is an audit's."""
    return {**dict.fromkeys(unread(state)), **unread_parts(state)}


def _asked(state: State, lease: Lease, texts: Texts) -> tuple[Paper, list[int]]:
    if lease.target not in (due := state.derived(_due)):
        raise Rejected(["that part has been read, or the paper was edited meanwhile: release this task"])
    paper = paper_of(state, texts, due[lease.target])
    part = int(state.the(o.Note, lease.target).text.split()[1])
    sentences = paper.layout.parts[part]
    return paper, [x for x in sentences if x in paper.classed.unread] or sentences


class _Pointing:
    """Turns a reply's numbers into sentences, and gathers what is wrong with them."""

    def __init__(self, paper: Paper, asked: list[int]) -> None:
        self.paper, self.asked, self.reasons = paper, set(asked), list[str]()

    def numbers(self, text: str) -> tuple[int, ...]:
        found, size = list[int](), len(self.paper.layout.sentences)
        for piece in filter(None, map(str.strip, re.split("[,;]", text))):
            match = _RANGE.fullmatch(piece)
            if match and 1 <= int(match[1]) <= int(match[2] or match[1]) <= size:
                found += range(int(match[1]) - 1, int(match[2] or match[1]))
            else:
                self.reasons.append(f"{piece[:40]!r} is not a number or a range of numbers from 1 to {size}")
        return tuple(dict.fromkeys(found))

    def own(self, text: str) -> list[int]:
        """A range may run past the reader's own sentences, but must have one."""
        faults, found = len(self.reasons), [x for x in self.numbers(text) if x in self.asked]
        if not found and faults == len(self.reasons):
            self.reasons.append(
                f"{text[:40]!r} has none of your sentences, which are {ranges(self.asked)[:200]}"
            )
        return found

    def mark(self, passage: Passage) -> marks.Mark:
        settles = passage.of.strip().lower() == "problem" and self.paper.classed.problem
        of, kind = (PROBLEM,) if settles else self.numbers(passage.of), passage.kind
        if kind == "proof" and not of:
            self.reasons.append(
                f"the proof at {passage.sentences[:40]} needs `of`: a sentence of what it proves"
            )
        known, proposed = self.paper.classed.marks, self.paper.layout.proposed
        # A sentence that is asked again for its links stays in the unit that it was in.
        settled = (x for x in self.asked if x in known and x not in proposed and known[x].kind == kind)
        runs = runs_of(set(self.own(passage.sentences)).difference(settled))
        of = of if kind == "proof" or (kind in ASSERTED and not settles) else ()
        return marks.Mark(runs, kind, o.wording(passage.name)[:80], of, self.numbers(passage.until)[-1:])

    def reading(self, reply: Reply) -> Reading:
        found = tuple(mark for mark in map(self.mark, reply.passages) if mark.runs)
        links = tuple(
            marks.Link(at, self.numbers(x.uses), self.numbers(x.mentions))
            for x in reply.links
            for at in self.own(x.sentence)
        )
        citations = tuple(
            marks.Cited(at, o.wording(x.work)[:500], x.statement.strip(), x.used)
            for x in reply.citations
            for at in self.own(x.sentence)[:1]
        )
        if self.reasons:
            raise Rejected(dict.fromkeys(self.reasons))
        reading = Reading(tuple(sorted(self.asked)), found, links, citations)
        return replace(reading, bearings=bearings_of(self.paper.layout, reading))


def _patch(filing: Filing, reply: Reply) -> Iterator[o.Note]:
    paper, asked = _asked(filing.state, filing.lease, filing.workshop.store.text)
    layout, reading = paper.layout, _Pointing(paper, asked).reading(reply)
    offer = filing.state.derived(_due)[filing.lease.target]
    try:
        read = Paper(layout, [*readings_of(filing.state, layout, offer), reading])
    except AlbilichError as error:
        raise Rejected([str(error)]) from error
    text = msgspec.json.encode(renamed(reading, lambda x: layout.sentences[x].id)).decode()
    left = "" if read.classed.unread.isdisjoint(asked) else INCOMPLETE
    yield o.Note(filing.id(o.Note), filing.lease.target, "reading", text, left)


def _pages(state: State, lease: Lease, texts: Texts) -> tuple[o.Page, ...]:
    paper, asked = _asked(state, lease, texts)
    return paper.layout.pages(asked)


def _enter(filing: Filing, _: Reply) -> None:
    from albilich.audit.contributing import enter_read
    from albilich.audit.entry import enter

    (enter if settings_of(filing.state).manuscript else enter_read)(filing.workshop.store, filing.state)


ROLE = Role(
    name=NAME,
    duties={"read": (PLAN, 1)},
    owed=lambda state: (Obligation("read", NAME, id) for id in state.derived(_due)),
    is_wanted=lambda state, work: work.target in state.derived(_due),
    packet=lambda state, lease, texts: reader_packet(*_asked(state, lease, texts)),
    pages=_pages,
    reply=Reply,
    patch=_patch,
    follow_up=_enter,
)
