"""The objects of the proof graph. All are frozen: a change is a new object."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

MAX_TEXT = 40_000
"""The most that one text may hold: nothing that a checker is shown is ever cut."""

ROOT = "root"
NOT = "not:"
"""A *literal* is a claim's id, or this prefix and the id for the claim's negation."""

AS_USED = "as it is used there"
"""In the statement of a source that nobody has put into words."""

AUTHORS_PROOF = "End of the author's proof of"
CITES = "It cites these works."
"""In the note that an audit puts after an author's proof."""

Stance = Literal["proves", "disproves", "answers"]
Relation = Literal["exact", "equivalent", "stronger", "weaker", "different"]
DebtKind = Literal["error", "gap", "hypothesis", "undeclared", "source", "computation", "alignment"]
JobState = Literal["ok", "error", "timeout", "cancelled"]
NoteKind = Literal[
    "summary", "dead_end", "observation", "remark", "request", "ill_posed", "origin", "section", "reading",
    "remembered", "uncredited", "unlisted", "doubt", "terms",
    "obstacle", "technique", "evidence", "best", "offered", "aside", "interpretation",
    "table", "hypothesis", "further", "draft", "comparison",
]  # fmt: skip
Proposable = Literal["hint", "focus", "pause", "resume", "challenge", "retract"]
WorkMode = Literal["think", "compute", "search"]
Standing = Literal["bib", "library", "service", "unconfirmed", "retracted"]
Kinship = Literal["same", "stronger", "weaker", "method", "background"]
Page = tuple[str, int]
"""The key under which the run keeps a PDF, and the number of a page."""

# Anything in these brackets counts, so that a misspelt citation is refused and never passes for prose.
CITATION = re.compile(r"\[@([^\[\]]*)\]")


def citations(text: str) -> list[str]:
    return list(dict.fromkeys(CITATION.findall(text)))


def wording(text: str) -> str:
    """Texts are the same only if they differ in nothing but white space."""
    return " ".join(text.split())


def claim_of(literal: str) -> str:
    return literal.removeprefix(NOT)


class Object(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag=str.lower):
    id: str

    @property
    def type(self) -> str:
        return type(self).__name__.lower()


class Root(Object, frozen=True):
    """The problem, or a further question. It is not a claim, and is never cited."""

    text: str


class Amendment(Object, frozen=True):
    """The problem as it reads from now on."""

    text: str
    touches: tuple[str, ...] = ()
    """The arguments that lose their verdicts at once. No earlier review of any counts towards a solution."""
    drops: tuple[str, ...] = ()
    """The sources that the problem no longer grants."""


class Definition(Object, frozen=True):
    text: str
    term: str = ""
    """What it defines. Several are parted by semicolons."""
    reading: bool = False
    """Whether the problem uses that term and never defines it."""
    credit: str = ""
    """The work that it follows or repeats. Never a premise."""


class Claim(Object, frozen=True):
    statement: str
    supersedes: str | None = None
    credit: str = ""
    parked: bool = False
    """Kept for later: no task is spent on it until something calls on it. This bears on no status."""

    @property
    def text(self) -> str:
        return self.statement


class Inference(Object, frozen=True):
    """One argument for or against one claim. Its premises are exactly what it cites."""

    claim: str
    argument: str
    refutes: bool = False
    credit: str = ""

    @property
    def text(self) -> str:
        return self.argument

    @property
    def conclusion(self) -> str:
        return NOT + self.claim if self.refutes else self.claim


def spelt_out(inference: Inference, objects: Mapping[str, Object], *, format_1: bool = False) -> str:
    """The argument with statements in place of ids, so that renaming a lemma makes nothing new."""

    def statement(match: re.Match[str]) -> str:
        if not isinstance(cited := objects.get(claim_of(match[1])), Claim | Source):
            return match[0]
        # Format 1 told statements apart by the white space at their ends.
        return f"[{match[1].startswith(NOT)} {cited.statement if format_1 else cited.statement.strip()}]"

    return wording(CITATION.sub(statement, inference.argument))


class Route(Object, frozen=True):
    """An attempt to settle the root by one concluding claim."""

    conclusion: str
    stance: Stance
    answer: str | None = None
    plan: str = ""
    question: str = ROOT

    @property
    def position(self) -> tuple[str, str, str]:
        """Routes to one question that differ in this are rivals."""
        return self.stance, wording(self.answer or ""), self.question

    def answers_like(self, other: "Route") -> bool:
        """The same answer is the same under the stance `answers` as under one of the others."""
        stances, same = {self.stance, other.stance}, self.position[1] == other.position[1]
        return same and (len(stances) == 1 or ("answers" in stances and bool(self.answer)))

    @property
    def text(self) -> str:
        return self.stance + (f": {self.answer}" if self.answer else "")


class Source(Object, frozen=True):
    """A result cited from the literature, or granted by a person."""

    statement: str
    location: str
    hypotheses: str = ""
    notation: str = ""
    implication: str = ""
    filing: int = 0
    """For an import's copy: how often the very same had been filed before it, where it was written."""

    @property
    def is_unstated(self) -> bool:
        """Whether it only points at a use, so that a quotation has no statement to be compared with."""
        return AS_USED in self.statement

    @property
    def text(self) -> str:
        parts = {
            "Statement": self.statement,
            "Location": self.location,
            "Standing hypotheses": self.hypotheses,
            "Notation": self.notation,
            "Needed for": self.implication,
        }
        return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)


class File(Struct, frozen=True, forbid_unknown_fields=True):
    """One that a job left, or was given. The store keeps it outside the log, under its SHA-256."""

    name: str
    size: int
    digest: str


class Computation(Object, frozen=True):
    task: str
    backend: str
    question: str
    scope: str
    code: str
    holder: str
    """The process that runs it."""
    cases: tuple[str, ...] = ()
    filing: int = 0
    """As for a source."""
    inputs: tuple[File, ...] = ()
    until: str = ""
    """Its cases stop at the first that prints a line which starts with this."""
    stop_on_error: bool = False
    hours: float = 0
    """The time of a long job, which outlives its task."""


class Setting(Object, frozen=True):
    values: dict[str, Any]


class Attached(Object, frozen=True):
    on: str
    """The id of the object that this one is about."""


class Debt(Attached, frozen=True):
    """An objection, which blocks what it is on until a ruling closes it."""

    kind: DebtKind
    text: str
    where: str = ""
    """The words that it is about, which `text` begins with."""
    barred: tuple[str, ...] = ()
    """If it comes from another run: those who had written or accepted what it was on there."""


class Review(Attached, frozen=True):
    """A verdict on anything but a route. Of an inference: if its premises hold, its conclusion follows."""

    verdict: Literal["accept", "reject"]
    reasoning: str
    closes: tuple[str, ...] = ()
    standard: tuple[str, ...] = ()
    """The cited sources that the reviewer knows as established theorems, in just that form."""


class Integration(Attached, frozen=True):
    """A verdict on whether a route's conclusion settles the root."""

    asked: str
    reasoning: str
    relation: Relation
    implication: str | None = None
    agrees_with: tuple[str, ...] = ()
    """The rival routes that do not contradict it."""
    closes: tuple[str, ...] = ()

    @property
    def settles(self) -> bool:
        return self.relation in ("exact", "equivalent", "stronger")


class Lapse(Attached, frozen=True):
    """The end of an integration."""

    text: str


class Revival(Attached, frozen=True):
    """The return of an integration, once the direction through which it lapsed is undone."""


class Result(Attached, frozen=True):
    """How a computation ended."""

    state: JobState
    version: str
    output: str
    """The SHA-256 of the output, which the store keeps outside the log."""
    size: int
    seconds: float
    files: tuple[File, ...] = ()
    unkept: str = ""
    """What is to be said of the other files that it left."""


class Receipt(Attached, frozen=True):
    """A research task has read how a long job ended, so nobody need be called back."""

    task: str


class Rerun(Attached, frozen=True):
    """A computation's second run, in a fresh sandbox."""

    reproduced: bool
    output: str


class Quotation(Attached, frozen=True):
    """The passage that states a source, as the harness found it in a document that it holds."""

    document: str
    digest: str
    where: str
    before: str
    passage: str
    after: str
    pages: tuple[Page, ...] = ()


class Formalization(Attached, frozen=True):
    """A claim's statement in Lean. It counts once a verifier has accepted that it says the same."""

    name: str
    source: str
    meaning: str
    """Its definitions as the harness printed them from Lean's kernel."""
    uses: tuple[str, ...] = ()


class Certificate(Attached, frozen=True):
    """The harness's own check that this Lean proof derives a formalization from those in `premises`."""

    proof: str
    premises: tuple[str, ...]
    version: str


class Place(Attached, frozen=True):
    """Where an object stands in the paper under audit, or in a text that a person has contributed."""

    key: str
    name: str
    file: str
    line: int
    kind: Literal["", "paper", "result", "assertion", "steps", "prose", "context", "missing", "omitted"] = ""
    """What of the paper it is. On the root: the paper as a whole, or something that is not checked."""
    mark: str = ""
    """Digests of what it says, by which a later version of the paper finds it again."""
    pages: tuple[Page, ...] = ()


class Note(Attached, frozen=True):
    kind: NoteKind
    text: str
    where: str = ""
    replaces: tuple[str, ...] = ()
    """The entries of the notebook whose place it takes."""


class Exposition(Attached, frozen=True):
    text: str


class Reference(Struct, frozen=True, omit_defaults=True):
    """A citation, and the work that the harness found it to name."""

    citation: str
    standing: Standing
    key: str = ""
    """The user's own, if the work is in their .bib."""
    bibtex: str = ""
    entry: str = ""
    """The same as one line."""
    detail: str = ""
    """Where it was confirmed, or why it is flagged."""

    @property
    def confirmed(self) -> bool:
        return self.standing not in ("unconfirmed", "retracted")


class Precedent(Struct, frozen=True):
    reference: Reference
    relation: Kinship
    text: str


class Survey(Attached, frozen=True):
    """A search for prior work on a claim and its method. Nothing relies on it."""

    text: str
    found: tuple[Precedent, ...] = ()
    searched: tuple[tuple[str, str], ...] = ()
    """Where each query was put, and the query, as the harness recorded them."""
    failed: tuple[str, ...] = ()
    """The services that gave no answer."""


class Advice(Attached, frozen=True):
    action: Literal["approach", "prioritise", "pause", "resume", "budget", "mode"]
    text: str = ""
    tasks: int | None = None
    mode: WorkMode | None = None


class Steering(Attached, frozen=True):
    action: Literal["hint", "focus", "pause", "resume", "retract", "grant", "dismiss", "stop"]
    text: str = ""


class Undo(Attached, frozen=True):
    """Takes back the whole patch of a person's direction. The log keeps both."""


class Signature(Attached, frozen=True):
    """A person's sign-off on an argument, a definition, or the reading of a question."""

    name: str
    meaning: tuple[str, ...] = ()
    """What it was read with."""


class Exploration(Attached, frozen=True):
    """A person's request for examples and conjectures, around the root or a claim."""

    text: str = ""
    hypotheses: bool = False
    """Whether it asks which hypotheses are needed."""
    only: bool = False
    """Whether the root is a topic, to which no route is sought."""


class Inquiry(Object, frozen=True):
    """A person's question about the run, with the most that its answer may cost. It bears on nothing."""

    text: str
    max_tokens: int
    max_cost: float | None = None
    follows: str | None = None


class Explanation(Attached, frozen=True):
    """The answer to an inquiry. A direction that it proposes is only words, until a person gives it."""

    text: str
    action: Proposable | None = None
    target: str = ROOT
    proposal: str = ""


Worded = Definition | Claim | Inference | Route | Source
"""What can cite a definition, in its `text`."""

Operation = (
    Root | Definition | Claim | Inference | Route | Source | Computation | Setting | Debt | Review
    | Integration | Lapse | Result | Rerun | Receipt | Quotation | Note | Exposition | Advice | Steering
    | Formalization | Certificate | Place | Survey
    | Amendment | Revival | Undo | Signature
    | Exploration | Inquiry | Explanation
)  # fmt: skip
"""The only operation there is adds an object."""
