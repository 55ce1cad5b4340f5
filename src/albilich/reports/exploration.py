"""What the explorations have found: as plain data, and as a part of the report."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, get_args

from msgspec import Struct

from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.exploration import ATTACK, Standing, conjectures, explorations, rounds_of, standing
from albilich.planning.settings import settings_of
from albilich.reports import outline as b
from albilich.reports.describe import clip
from albilich.reports.tables import rows_of

if TYPE_CHECKING:
    from albilich.reports.passages import Passages

_NEED = {"refuted": "needed", "proved": "not needed"}
_TONES: dict[str, b.Tone] = {
    "proved": "good",
    "conditionally proved": "conditional",
    "conditionally refuted": "conditional",
    "refuted": "bad",
    "disputed": "bad",
}


class Table(Struct, frozen=True):
    name: str
    caption: str
    computation: str
    head: list[str]
    rows: list[list[str]]


class Conjecture(Struct, frozen=True):
    id: str
    statement: str
    standing: Standing
    conditional_on: list[str]
    evidence: list[str]
    computations: list[str]
    """Those that its evidence cites."""
    attacks: list[str]
    """What the adversary said of each."""
    corrects: str | None
    drops: str | None
    """The hypothesis of a theorem that it does without."""
    need: str | None
    """Whether that hypothesis is `needed`, `not needed` or `undecided`."""


class Findings(Struct, frozen=True):
    id: str
    on: str
    text: str
    rounds: int
    summaries: list[str]
    ill_posed: str | None
    tables: list[Table]
    conjectures: list[Conjecture]
    """By how they stand, and then as the explorer ranked them."""


def _conjecture(state: State, claim: o.Claim) -> Conjecture:
    how, evidence = standing(state, claim.id), [note.text for note in state.notes(claim.id, "evidence")]
    said = (note for note in state.notes(claim.id, "summary") if state.origin[note.id].task)
    drops = next((note.text for note in state.notes(claim.id, "hypothesis")), None)
    return Conjecture(
        id=claim.id,
        statement=claim.statement,
        standing=how,
        conditional_on=status_of(state).conditional_on(claim.id),
        evidence=evidence,
        computations=[id for id in o.citations(" ".join(evidence)) if state.get(o.Computation, id)],
        attacks=[note.text for note in said if state.lease_of(note.id).duty == ATTACK],
        corrects=claim.supersedes,
        drops=drops,
        need=drops and _NEED.get(how, "undecided"),
    )


def _table(state: State, note: o.Note, texts: Texts) -> Table:
    head, *rows = rows_of(texts(state.on(note.on, o.Result)[0].output), note.where)
    return Table(note.where, note.text, note.on, head, rows)


def findings(state: State, texts: Texts) -> Iterator[Findings]:
    for asked in explorations(state):
        rounds = rounds_of(state)[asked.id]
        notes = [note for x in rounds for note in x.notes]
        found = (_conjecture(state, state.the(o.Claim, id)) for id in ranked(state, asked.id))
        yield Findings(
            id=asked.id,
            on=asked.on,
            text=asked.text,
            rounds=len(rounds),
            summaries=[note.text for note in notes if note.kind == "summary"],
            ill_posed=next(
                (note.text for x in rounds[-1:] for note in x.notes if note.kind == "ill_posed"), None
            ),
            tables=[_table(state, note, texts) for note in notes if note.kind == "table"],
            conjectures=[*found],
        )


def lines(state: State) -> Iterator[str]:
    yield from (f"The explorer has not yet reported on {id}." for id, x in rounds_of(state).items() if not x)
    if any(rounds_of(state).values()):
        yield f"Conjectures: {tally(state)}"
    for id in ranked(state):
        drops = "".join(f" [without: {clip(x.text, 80)}]" for x in state.notes(id, "hypothesis"))
        yield f"  {id} ({standing(state, id)}): {clip(state.the(o.Claim, id).statement, 300)}{drops}"


def tally(state: State) -> str:
    counts = Counter(standing(state, id) for id in conjectures(state))
    return ", ".join(f"{counts[how]} {how}" for how in get_args(Standing) if counts[how]) or "none"


def remark(say: "Passages", conjecture: str) -> b.Line:
    how, sources = standing(say.state, conjecture), say.status.conditional_on(conjecture)
    rests = (" on ", *say.refs(sources)) if how.startswith("conditional") else ()
    return b.Mark(_TONES.get(how, "open"), how), *rests


def notice(say: "Passages", state_of_run: str) -> b.Notice:
    """In place of the outcome, where there is no problem to solve."""
    title = "Explored" if say.stop_reason == "explored" else "Partly explored"
    replay = " (replay)" if settings_of(say.state).replay else ""
    return b.Notice("plain", title + replay, (b.para(f"{state_of_run} Conjectures: {tally(say.state)}."),))


def _entry(say: "Passages", x: Conjecture, elsewhere: Container[str]) -> b.Blocks:
    body = say.prose(x.statement) + say.credit(say.state.the(o.Claim, x.id))
    title = "Evidence, unreviewed:" if x.computations else "Evidence, unreviewed and with no computation:"
    for lead, texts in {title: x.evidence, "The adversary, unreviewed:": x.attacks}.items():
        body += tuple(block for text in texts for block in say.led(text, b.em(lead)))
    how = *remark(say, x.id), *((", a correction of ", say.ref(x.corrects)) if x.corrects else ())
    if x.id not in elsewhere and (ref := say.cite(x.id)):
        return (b.Statement(x.id, ref.label, (b.Code(x.id), ", ", *how), body),)
    return b.led((b.Styled("strong", (say.ref(x.id),)), " (", *how, ")."), body)


def _hypotheses(say: "Passages", tests: list[Conjecture]) -> Iterator[b.Block]:
    if tests:
        rows = ((say.prose.line(x.drops or ""), (x.need or "",), (say.ref(x.id),)) for x in tests)
        yield b.Table((("Hypothesis",), ("It is",), ("The theorem without it",)), tuple(rows))
        yield b.para("That each statement lacks just that hypothesis is the explorer's word: compare them.")


def _tables(say: "Passages", tables: list[Table]) -> Iterator[b.Block]:
    from albilich.reports.prose import printable  # every command loads this module, and few need Markdown

    def line(cells: list[str]) -> tuple[b.Line, ...]:
        return tuple(say.prose.line(cell) if "$" in cell else (printable(cell),) for cell in cells)

    for table in tables:
        yield from say.led(table.caption, "As printed by ", say.ref(table.computation), ", unreviewed:")
        yield b.Table(line(table.head), tuple(map(line, table.rows)))


def ranked(state: State, *ids: str) -> list[str]:
    return sorted(conjectures(state, *ids), key=lambda id: get_args(Standing).index(standing(state, id)))


def sections(say: "Passages", elsewhere: Container[str]) -> Iterator[b.Block]:
    """A conjecture that is stated `elsewhere`, above its proof, has its anchor there."""
    for found in findings(say.state, say.texts):
        entries = [block for x in found.conjectures for block in _entry(say, x, elsewhere)]
        yield b.Heading("Exploration", anchor=found.id)
        if found.on != o.ROOT:
            yield b.para("Around ", say.ref(found.on), ".")
        yield from say.led(found.text, b.em("The user asked:"))
        yield from say.led(found.ill_posed, b.strong("Ill-posed,"), " says the explorer:")
        if not found.rounds:
            yield b.para("The explorer has not reported yet.")
        yield from b.section("Hypotheses", _hypotheses(say, [x for x in found.conjectures if x.drops]), 2)
        yield from b.section("Conjectures", entries, 2)
        yield from b.section("Tables", _tables(say, found.tables), 2)
        said = (b.Quote(say.prose(text)) for text in found.summaries)
        yield from b.section("The explorer's account, before any attack or review", said, 2)
