"""What a paper is made of. Every position is an offset into its `body.text`.

A manuscript stored by format 1 has no body, and so no parts, positions, references or citations.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, TypeVar

import msgspec

Kind = Literal["definition", "result", "other"]
Role = Literal["statement", "restatement", "proof", "heading", "prose", "preamble", "bibliography"]
Shown = Literal["equation", "entry", "claim", "hypothesis", "algorithm", "table", "figure"]
Aim = Literal["item", "part", "hypothesis", "display", "section", "nothing"]

ON_FILE = "@"
"""Begins the key of an item that is not the author's text, but an object of a run that the text names."""


class Span(msgspec.Struct, frozen=True):
    """The author's text, verbatim but for comments, and where it starts. In a PDF, `line` is the page."""

    text: str
    file: str  # relative to the paper's folder
    line: int
    start: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Body(msgspec.Struct, frozen=True, dict=True):
    """The whole paper as one text, with its inputs in place and without its comments."""

    text: str = ""
    places: tuple[tuple[int, str, int], ...] = ()  # from each of these offsets on: the file, and the line
    paged: bool = False  # whether a place is a page, in which lines are not counted

    @cached_property
    def _starts(self) -> list[int]:
        return [start for start, _, _ in self.places]

    @cached_property
    def _line_ends(self) -> list[int]:
        return [] if self.paged else [match.start() for match in re.finditer("\n", self.text)]

    def span(self, start: int, end: int) -> Span:
        """The text between two offsets, without the white space around it."""
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        first, file, line = self.places[bisect_right(self._starts, start) - 1]
        line += bisect_left(self._line_ends, start) - bisect_left(self._line_ends, first)
        return Span(text.strip(), file, line, start)

    def by_file(self, start: int, end: int) -> list[int]:
        """The ends of a stretch, and between them each offset at which it passes to another file."""
        inside = range(bisect_right(self._starts, start), bisect_left(self._starts, end))
        changes = (self._starts[at] for at in inside if self.places[at][1] != self.places[at - 1][1])
        return list(dict.fromkeys((start, *changes, end)))


class Part(msgspec.Struct, frozen=True):
    """A stretch of the body with its markup, such as a lemma from its \\begin to its \\end.

    A "restatement" is a macro that prints a statement again. A proof of no known statement is prose.
    """

    role: Role
    start: int
    end: int
    keys: tuple[str, ...] = ()  # the item that it states, or those that it proves
    title: str = ""  # of a heading or a proof


class Reference(msgspec.Struct, frozen=True):
    """One mention of a label, or in Markdown of a name such as "Lemma 2".

    | `aim`      | it points at                                                 | `key` is that of |
    | item       | a statement as a whole, or its proof                         | the item         |
    | part       | a formula or an entry in a statement, perhaps its conclusion | the item         |
    | hypothesis | what a statement assumes or how it writes, which is no use   | the item         |
    | display    | something labelled in the prose or in a proof                | the display      |
    | section    | a heading, or a bare place in the prose                      |                  |
    | nothing    | no label: it dangles                                         |                  |
    """

    label: str
    at: Span
    aim: Aim
    key: str = ""
    target: int = 0  # where the thing pointed at starts


class Citation(msgspec.Struct, frozen=True):
    """One use of one work."""

    key: str  # of the bibliography
    at: Span
    note: str = ""  # such as "Theorem 2.1"


class Missing(msgspec.Struct, frozen=True):
    """An input that could not be read, so that nothing in it is in the body."""

    name: str
    at: Span
    picture: bool = False  # it is in a figure, or is a drawing or a file of TeX's own: no argument is lost


class Proof(msgspec.Struct, frozen=True):
    """One whole proof, which may come in parts. An item with two of these has two alternative proofs."""

    span: Span  # of the first part
    rest: tuple[Span, ...] = ()
    in_prose: bool = (
        False  # the author did not mark it: it is a section's prose, or a sentence beside the statement
    )

    @property
    def parts(self) -> tuple[Span, ...]:
        return (self.span, *self.rest)


class Item(msgspec.Struct, frozen=True):
    """A statement. One of kind "other" (a remark, an example, a conjecture) is not set out as a result."""

    key: str  # its label; else in Markdown its number, as in lemma-2.1; else made from its words
    kind: Kind
    name: str  # such as "Lemme 2.3 (Ruzsa covering)"
    statement: Span
    proofs: tuple[Proof, ...] = ()
    number: str = ""  # as printed; empty if it has none, or we cannot tell it
    genre: str = ""  # its heading in English, such as "Lemma" or "Conjecture", if it is a usual one
    restates: str | None = None  # for a result with no proof: the one that seems to say the same, and has it


class Display(msgspec.Struct, frozen=True):
    """Something labelled that a proof can point at, and that is no item. Of a figure, only the caption."""

    key: str
    span: Span
    kind: Shown = "equation"


Mention = TypeVar("Mention", Reference, Citation, Missing)


def within(mentions: Sequence[Mention], start: int, end: int) -> Sequence[Mention]:
    """Those of a manuscript's references, citations or missing inputs that start in this stretch."""
    first, last = (bisect_left(mentions, offset, key=lambda each: each.at.start) for offset in (start, end))
    return mentions[first:last]


class Manuscript(msgspec.Struct, frozen=True):
    title: str
    macros: str = ""  # the paper's own definitions, verbatim
    items: tuple[Item, ...] = ()
    displays: tuple[Display, ...] = ()
    bibliography: dict[str, str] = {}
    dangling: tuple[tuple[str, Span], ...] = ()  # each reference to no label, but for tables of links
    warnings: tuple[str, ...] = ()
    body: Body = Body()
    parts: tuple[Part, ...] = ()  # in order: each character of the body is in exactly one
    references: tuple[Reference, ...] = ()  # in order, as are the next two
    citations: tuple[Citation, ...] = ()
    missing: tuple[Missing, ...] = ()
    damaged: tuple[tuple[str, Span], ...] = ()  # where a draft could only be read by guessing, and why
    pdf: bytes = b""  # the file, if it is one, on its way into a run
