"""What is found in a TeX or Markdown paper, as offsets into its text, before references are followed."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from albilich.manuscript.records import Kind, Missing, Shown
from albilich.manuscript.source import Source

B = TypeVar("B", bound="Block")


@dataclass(eq=False)
class Block:
    """From `start` to `end` with its heading, and from `inner_start` to `inner_end` without."""

    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0


@dataclass(eq=False)
class Statement(Block):
    kind: Kind = "result"
    genre: str = ""
    heading: str = ""
    number: str = ""
    note: str = ""
    label: str | None = None
    counted: bool = False  # TeX numbers it, as far as we know
    run_in: bool = False  # nothing marks its end
    repeats: list[str] = field(default_factory=list)  # the labels by which its heading names another
    restates: "Statement | None" = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.heading, self.number, self.note and f"({self.note})")))


@dataclass(eq=False)
class Echo(Block):
    """A macro that prints a statement again."""

    of: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class Argument(Block):
    """A proof, or a part of one."""

    heading: str = ""
    proves: list[str] = field(default_factory=list)  # the labels that its author gave for what it proves
    of: list[Statement] = field(default_factory=list)
    alternative: bool = False  # it starts another proof, and does not go on with the last
    resumes: "Argument | None" = None  # the proof that a lemma interrupted
    listed: bool = False  # it is in a list of the prose, and so of that list's entry
    in_prose: bool = False
    outside: str | None = None  # the key of what it proves, if that is not in this text


@dataclass(eq=False)
class Heading(Block):
    title: str = ""
    level: int = 0
    proves: list[str] = field(default_factory=list)

    @property
    def divides(self) -> bool:
        """Whether it is a section's, or a chapter's."""
        return self.level <= 2


class Bibliography(Block):
    pass


class Preamble(Block):
    pass


class Mention(NamedTuple):
    """A reference or a citation."""

    start: int
    end: int
    key: str
    note: str = ""


class Label(NamedTuple):
    """With no `display`, it stands for the statement or the proof that it is in, unless it is a heading's."""

    at: int
    display: Block | None = None
    kind: Shown = "equation"
    heading: bool = False


@dataclass
class Outline:
    source: Source
    title: str = ""
    macros: str = ""
    blocks: list[Block] = field(default_factory=list)  # all that is not prose
    labels: dict[str, Label] = field(default_factory=dict)
    references: list[Mention] = field(default_factory=list)
    citations: list[Mention] = field(default_factory=list)
    bibliography: dict[str, str] = field(default_factory=dict)
    missing: list[Missing] = field(default_factory=list)
    damaged: dict[int, str] = field(default_factory=dict)  # by offset
    warnings: list[str] = field(default_factory=list)
    subject: str | None = None  # the key of what is proved by a proof of nothing in this text

    def all(self, kind: type[B]) -> list[B]:
        return [block for block in self.blocks if isinstance(block, kind)]

    def inner(self, block: Block) -> str:
        return self.source.text[block.inner_start : block.inner_end]

    def warn(self, offset: int, text: str) -> None:
        self.warnings.append(f"{self.source.where(offset)}: {text}")

    def never_closed(self, block: Statement | Argument) -> None:
        what = "A proof" if isinstance(block, Argument) else "A statement"
        self.damaged[block.start] = f"{what} that is never closed: its end was guessed"

    def label(self, name: str, label: Label) -> bool:
        """Whether the name was free."""
        if name in self.labels:
            self.warn(label.at, f"the label {name} is given again. References go to its first place.")
            return False
        self.labels[name] = label
        return True
