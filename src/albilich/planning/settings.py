"""The settings that a run keeps in its log."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from albilich.errors import AlbilichError, in_plain_words
from albilich.kernel import objects as o
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import REVIEWS, State
from albilich.kernel.views import CONTEXT

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(gt=0, le=1e12)]
Hours = Annotated[float, Meta(ge=0, le=100_000)]

REVIEWS_AT_ONCE = 8


def _for(text: str) -> Meta:
    """A setting with this help is the user's to set, by a flag."""
    return Meta(description=text)


class Commission(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a paper's run is to write and check. Each text here is a digest."""

    origin: str
    """Of the first event of the run that has the results."""
    dossier: str = ""
    basis: str = ""
    """Of the part of the dossier that a model writes from."""
    text: str = ""
    audited: str = ""
    """The last text that went to the audit."""
    mends: Annotated[int, Meta(ge=0)] = 3
    edited: bool = False
    """Whether the author has taken the text over."""


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    max_tokens: Annotated[Count | None, _for("Budget in all tokens, as in 500k, 5M or none.")] = 2_000_000
    max_uncached_tokens: Annotated[Count | None, _for("Budget in fresh input and output tokens.")] = None
    max_cost: Annotated[Amount | None, _for("Budget in US dollars.")] = None
    max_minutes: Annotated[Amount | None, _for("Budget in minutes of work.")] = None
    max_tasks: Annotated[Count | None, _for("Budget in tasks.")] = None
    max_research: Annotated[Count | None, _for("Budget in research tasks. Their reviews come on top.")] = None
    reserve: Annotated[float, Meta(ge=0, le=0.9), _for("The part kept for checks and the write-up.")] = 0.2
    parallel: Annotated[
        Annotated[int, Meta(ge=1, le=64)] | None,
        _for(f"Tasks at a time. [auto: one, or up to {REVIEWS_AT_ONCE} reviews]"),
    ] = None
    researchers: Annotated[int, Meta(ge=1, le=64), _for("Research tasks to keep going at once.")] = 1
    breadth: Annotated[bool, _for("Start some attempts blind, or from another method.")] = True
    packet: Annotated[
        Annotated[int, Meta(ge=4_000, le=2_000_000)] | None,
        _for("Characters of earlier work in a researcher's packet. [60000, or less for a small context]"),
    ] = None
    reviews: Annotated[Count, _for("Accepting reviews for each step of the final proof.")] = REVIEWS
    context: Annotated[int, Meta(ge=1_000), _for("Characters of a proof that one verifier reads.")] = CONTEXT
    max_depth: Annotated[Count, _for("How deep reductions may nest.")] = 4
    completion: Annotated[
        Literal["full_proof_first", "partial_ok"], _for("Or partial_ok, to stop at a checked partial result.")
    ] = "full_proof_first"
    read_first: Annotated[
        bool,
        _for("Have a model say how it reads the problem before research. `solve` on a terminal sets it."),
    ] = False
    advisor: Annotated[bool, _for("Call the advisor when work stalls.")] = True
    patience: Annotated[Count, _for("Research tasks without progress before the advisor is called.")] = 4
    stall_after: Annotated[Count, _for("Rounds of advice without progress before the run stops.")] = 6
    explore_rounds: Annotated[Count, _for("Rounds of conjectures in an exploration.")] = 2
    explore_tries: Annotated[int, Meta(ge=0), _for("Tasks spent on proving one conjecture.")] = 3
    repairs: Annotated[int, Meta(ge=0), _for("How often a model may mend a refused reply.")] = 3
    lease_minutes: Annotated[Amount, _for("Silence after which an outside worker's task expires.")] = 120
    cas: Annotated[bool, _for("Offer computer algebra.")] = True
    cas_jobs: Annotated[Count, _for("Computations at a time.")] = 4
    cas_seconds: Annotated[Amount, _for("Time for one computation.")] = 300
    cas_memory_mb: Annotated[int, Meta(ge=256), _for("Memory for one computation.")] = 2048
    cas_cores: Annotated[Count | None, _for("Cases at a time. [auto: the cores, as memory allows]")] = None
    cas_hours: Annotated[Hours, _for("Time for a long job, which outlives its task. 0 allows none.")] = 4
    cas_total_hours: Annotated[Hours, _for("Time for all long jobs of the run.")] = 12
    cas_long_jobs: Annotated[Count, _for("Long jobs at a time.")] = 2
    cas_out_mb: Annotated[int, Meta(ge=1, le=128), _for("Files that are kept of one computation.")] = 32
    cas_files_mb: Annotated[Count, _for("Files that are kept of all computations.")] = 512
    online: Annotated[bool, _for("Search outside services, which keep the queries.")] = False
    blocked: Annotated[
        tuple[str, ...], _for("A paper to hide from them: an arXiv id, a DOI or a title.")
    ] = ()
    library: tuple[str, ...] = ()
    """The documents that the user has added."""
    reviews_only: bool = False
    """The run checks the proofs that it was given, and looks for no others."""
    manuscript: str | None = None
    """In an audit, the digest of the paper."""
    sections: tuple[str, ...] = ()
    """The notes that stand for the parts of that paper that must be read."""
    repair: bool = False
    paper: Commission | None = None
    formalize: tuple[str, ...] = ()
    """The claims whose spines go into Lean. The root stands for the solution's."""
    prior_work: tuple[str, ...] = ()
    """The claims on which a search for prior work was asked for."""
    replay: bool = False
    """Whether the replies were recorded in another run."""
    unpriced: tuple[str, ...] = ()
    """Those of the models last chosen for the run that have no known price."""
    raised_from: dict[str, float] = {}
    """What each limit was before steering raised it."""

    @property
    def slots(self) -> int:
        return self.parallel or max(REVIEWS_AT_ONCE, self.researchers)

    @property
    def searchable(self) -> bool:
        return self.online or bool(self.library)


def parse_settings(values: Mapping[str, Any]) -> Settings:
    try:
        return msgspec.convert(dict(values), Settings, strict=False)
    except msgspec.ValidationError as error:
        raise AlbilichError(f"Bad setting: {in_plain_words(error, values)}") from error


def require_prices(max_cost: object, unpriced: Sequence[str]) -> None:
    if max_cost and unpriced:
        raise AlbilichError(
            f"No price is known for {', '.join(unpriced)}, so a budget in money cannot hold. "
            "Use --max-cost none, and a budget in tokens."
        )


def _stored(state: State) -> Settings:
    return parse_settings(state.settings)


def settings_of(state: State) -> Settings:
    return state.derived(_stored)


def choices(state: State) -> list[o.Setting]:
    """The records that changed how the run works, without those that only note a fact."""
    return [x for x in state.all(o.Setting) if x.values.keys() - {"unpriced", "raised_from"}]


def setting(state: State, values: Mapping[str, Any]) -> list[o.Operation]:
    """The record of those values that are changes, if any are."""
    raised = {name: old for name, old in settings_of(state).raised_from.items() if name not in values}
    given = state.settings | {"raised_from": raised} | dict(values)
    wanted = msgspec.json.decode(msgspec.json.encode(parse_settings(given)))
    # A run from before a setting existed has its default, and the user has not just chosen that.
    before = msgspec.json.decode(msgspec.json.encode(settings_of(state))) if state.settings else {}
    changes = {name: value for name, value in wanted.items() if before.get(name, ...) != value}
    return [o.Setting(Numbering(state)(o.Setting), changes)] if changes else []
