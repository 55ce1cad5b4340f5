"""What a paper is made of."""

from typing import Literal

import msgspec

Kind = Literal["definition", "result", "other"]


class Span(msgspec.Struct, frozen=True):
    """The author's text, verbatim but for comments, and where it starts. In a PDF, `line` is the page."""

    text: str
    file: str  # relative to the paper's folder
    line: int


class Proof(msgspec.Struct, frozen=True):
    span: Span
    uses: tuple[str, ...] = ()  # keys of items and displays
    cites: tuple[str, ...] = ()  # keys of the bibliography


class Item(msgspec.Struct, frozen=True):
    """A statement. One of kind "other" (a remark, an example, a conjecture) is not asserted."""

    key: str  # its label, or else a key that edits to other parts of the paper leave alone
    kind: Kind
    name: str  # such as "Lemma 2.3 (Ruzsa covering)"
    statement: Span
    uses: tuple[str, ...] = ()  # of the statement alone, as are the citations
    cites: tuple[str, ...] = ()
    proofs: tuple[Proof, ...] = ()
    section: int = 0  # an index into the manuscript's sections


class Display(msgspec.Struct, frozen=True):
    """A labelled equation that is referred to from outside the item in whose proof it stands."""

    key: str
    span: Span
    owner: str | None = None  # None when it stands in prose


class Section(msgspec.Struct, frozen=True):
    title: str
    prose: tuple[Span, ...] = ()  # the text between items, in order


class Manuscript(msgspec.Struct, frozen=True):
    title: str
    macros: str = ""  # the paper's own definitions, verbatim
    sections: tuple[Section, ...] = ()
    items: tuple[Item, ...] = ()
    displays: tuple[Display, ...] = ()
    bibliography: dict[str, str] = {}
    structured: bool = True  # False for a PDF, whose text is all prose until it is carved
    dangling: tuple[tuple[str, Span], ...] = ()  # each reference to no label, and its place
    warnings: tuple[str, ...] = ()
