"""A document as a plain list of typed blocks. Every format is written from it.

A `str` is always literal text, so a format that escapes each one cannot be made to emit markup.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Tone = Literal["good", "conditional", "open", "bad", "plain"]


class Formula(Struct, frozen=True):
    tex: str
    """With the problem's macros expanded, and without delimiters. Not yet known to be valid or safe."""
    display: bool = False
    exact: bool = True
    """False if a macro in it could not be expanded. Typeset, it might be another formula."""


class Code(Struct, frozen=True):
    text: str


class Styled(Struct, frozen=True):
    style: Literal["em", "strong"]
    content: "Line"


class Ref(Struct, frozen=True):
    """A link to the block with this anchor."""

    anchor: str
    label: str


class Mark(Struct, frozen=True):
    """How something stands. Only the harness makes one."""

    tone: Tone
    text: str


Inline = str | Formula | Code | Styled | Ref | Mark
Line = tuple[Inline, ...]


class Paragraph(Struct, frozen=True):
    content: Line


class Listing(Struct, frozen=True):
    text: str


class Items(Struct, frozen=True):
    items: tuple["Blocks", ...]
    start: int | None = None
    """The first number, or None for bullets."""


class Table(Struct, frozen=True):
    head: tuple[Line, ...]
    rows: tuple[tuple[Line, ...], ...]


class Quote(Struct, frozen=True):
    body: "Blocks"


class Heading(Struct, frozen=True):
    text: str
    level: Literal[1, 2] = 1
    anchor: str | None = None
    """For a node of the graph to point to."""


class Notice(Struct, frozen=True):
    """What must not be missed."""

    tone: Tone
    title: str
    body: "Blocks"


class Statement(Struct, frozen=True):
    """A lemma, a definition or the like, which a `Ref` can point to."""

    anchor: str
    label: str
    remark: Line
    body: "Blocks"


class Proof(Struct, frozen=True):
    title: str
    body: "Blocks"
    remark: Line

    @property
    def titled(self) -> "Blocks":
        """The body, led by the title."""
        return led((em(f"{self.title}."),), self.body)


Edge = Literal["accepted", "pending", "failed"]


class Node(Struct, frozen=True):
    anchor: str
    label: str
    look: str
    """A key of `drawing.LOOKS`."""
    text: Line = ()
    note: str = ""
    needs: tuple[tuple[str, Edge], ...] = ()
    is_question: bool = False


Block = Paragraph | Listing | Items | Table | Quote | Heading | Notice | Statement | Proof
Blocks = tuple[Block, ...]


class Outline(Struct, frozen=True):
    title: str
    subtitle: Line
    blocks: Blocks
    references: tuple[Statement, ...] = ()
    graph: tuple[Node, ...] = ()
    """Only HTML draws it, after the first `front` blocks."""
    front: int = 0

    @property
    def whole(self) -> Blocks:
        """For a format that has no bibliography of its own."""
        return self.blocks + section("References", self.references)


def para(*content: Inline) -> Paragraph:
    return Paragraph(content)


def strong(text: str) -> Styled:
    return Styled("strong", (text,))


def em(text: str) -> Styled:
    return Styled("em", (text,))


def led(lead: Line, body: Blocks) -> Blocks:
    """The body with these words at the start of its first paragraph."""
    if body and isinstance(first := body[0], Paragraph):
        return (Paragraph((*lead, " ", *first.content)), *body[1:])
    return (Paragraph(lead), *body)


def section(title: str, blocks: Iterable[Block], level: Literal[1, 2] = 1) -> Blocks:
    """Nothing, when there is nothing to put under the heading."""
    body = tuple(blocks)
    return (Heading(title, level), *body) if body else ()


def bullets(items: Iterable[Blocks | Paragraph]) -> Blocks:
    found = tuple((item,) if isinstance(item, Paragraph) else item for item in items)
    return (Items(found),) if found else ()
