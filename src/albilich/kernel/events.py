"""What the log holds. Only a patch changes the mathematics."""

from typing import Literal

from msgspec import Struct

from albilich.kernel.objects import ROOT, Operation, Page, WorkMode

IMPORT = "import"
"""The duty of a task that was done in another run."""
ASK = "ask"
"""The duty of answering a person's question. It is no work on the problem, and is counted apart."""

Why = Literal["released", "expired", "stale", "cancelled", "fault", "budget"]


class Usage(Struct, frozen=True):
    """Tokens and money. The three counts do not overlap."""

    fresh: int = 0
    """Input that was not read from a cache, writes to the cache included."""
    cached: int = 0
    output: int = 0
    """Reasoning included."""
    cost: float | None = None
    """US dollars, or None when the model has no known price."""

    @property
    def uncached(self) -> int:
        return self.fresh + self.output

    @property
    def tokens(self) -> int:
        return self.fresh + self.cached + self.output

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost is other.cost is None else (self.cost or 0) + (other.cost or 0)
        return Usage(self.fresh + other.fresh, self.cached + other.cached, self.output + other.output, cost)


class _Event(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class View(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a checker is shown besides the problem and the debts that it rules on. All are ids."""

    judged: str
    """What the verdict is on: the task's target, or the quotation of a source."""
    steps: tuple[str, ...] = ()
    """The inferences, each with its statement."""
    premises: tuple[str, ...] = ()
    """The literals that come without their proofs."""
    definitions: tuple[str, ...] = ()
    meanings: dict[str, tuple[str, ...]] = {}
    """The definitions with which each literal is read, and with which each of `against` reads its own."""
    sources: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    """The sources of which the checker says whether they are standard."""
    computations: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    """The arguments on file for a rival, or against anything in the proof or the same answer."""
    history: tuple[str, ...] = ()
    """Objections that bear on it and need no ruling."""
    lenient: bool = False
    """Whether the text is a paper's, and is held to a journal's standard in place of ours."""
    pages: tuple[Page, ...] = ()
    """Those that it sees as images."""
    answers: tuple[str, ...] = ()
    """The integrated routes to the run's other questions."""


class Lease(_Event, frozen=True):
    """The start of a task. It fixes who may reply, in which role, about what, having seen what."""

    id: str
    key: str
    """The SHA-256 of the token, so that reading the log gives no authority."""
    role: str
    duty: str
    target: str
    worker: str
    base: int
    claim: str | None = None
    debts: tuple[str, ...] = ()
    spine: tuple[str, ...] = ()
    mode: WorkMode | None = None
    model: str | None = None
    holder: str | None = None
    """The file in which it was given out and, if it is one of ours, the process that works on it."""
    share: float = 0.0
    """The part of the budget that no later task is started on."""
    view: View | None = None
    """For a checking role. Format 1 recorded none."""
    packet: str = ""
    """The SHA-256 of that view as text."""
    question: str = ROOT
    """The one that it is shown, and that its routes answer."""
    room: int = 0
    """The characters that any other role's packet may list, if that is not the default."""
    hints: tuple[str, ...] = ()
    """The user's directions that its packet holds."""

    @property
    def judged(self) -> str:
        return self.view.judged if self.view else self.target


class Patch(_Event, frozen=True):
    role: str
    worker: str
    base: int
    operations: tuple[Operation, ...]
    task: str | None = None
    partial: bool = False
    """What a task had filed when it was cut off. It is no reply, and does not end the task."""


class Refusal(_Event, frozen=True):
    task: str
    reasons: tuple[str, ...]


class Release(_Event, frozen=True):
    """The end of a task that had no reply applied."""

    task: str
    why: Why
    detail: str = ""


class Spend(_Event, frozen=True):
    task: str
    usage: Usage
    broken: bool = False
    """The request gave no count of its own, so this is its worst case."""


class Idle(_Event, frozen=True):
    """A stretch in which tasks were open, but the machine slept."""

    since: float
    until: float


class Upgrade(_Event, frozen=True):
    """The end of the events that were logged under the rules of format 1."""


Event = Idle | Lease | Patch | Refusal | Release | Spend | Upgrade
