"""Computes examples and makes conjectures. It also owes the attacks on them, and the attempts at proof."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from msgspec import Meta

from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.objections import bare
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.planning.checks import checks
from albilich.planning.exploration import (
    ATTACK,
    EXPLORE,
    SETTLE,
    conjectures,
    explorations,
    last_steered,
    rounds_of,
    standing,
    to_try,
)
from albilich.planning.obligation import PLAN, Obligation
from albilich.planning.settings import settings_of
from albilich.reports.tables import rows_of
from albilich.roles._contribution import Credit, NewDefinition, NewInference, NewSource, stated
from albilich.roles._packet import Packet
from albilich.roles.role import Filing, Role, Work
from albilich.tasks.schema import Blank, Many, Record, Text

NAME = "explorer"
MOST, MOST_DROPS = 6, 12
"""Conjectures in one round, and tests of hypotheses besides."""
ROOM = 20_000
_ROLES = {ATTACK: "adversary", SETTLE: "researcher"}


class NewTable(Record, frozen=True):
    body = "caption"

    name: Annotated[str, Meta(min_length=1, max_length=80, description="As the job printed it, after TABLE.")]
    computation: Annotated[str, Meta(description="The id of that job.")]
    caption: Text


class NewConjecture(Record, frozen=True):
    body = "statement"
    headings: ClassVar = dict.fromkeys(("Conjecture", "Claim", "Theorem", "Lemma"), "id")

    id: str
    statement: str
    evidence: Annotated[Text, Meta(description="The cases that were tested, and how.")]
    drops: Annotated[Blank, Meta(description="In a test of a theorem, the hypothesis that it lacks.")] = ""
    credit: Credit = ""


class Reply(Record, frozen=True):
    summary: Text
    definitions: Many[NewDefinition] = ()
    tables: Many[NewTable] = ()
    claims: Many[NewConjecture] = ()
    inferences: Many[NewInference] = ()
    sources: Many[NewSource] = ()
    further: Annotated[Blank, Meta(description="What another round should look into.")] = ""
    ill_posed: Annotated[Blank, Meta(description="What the topic lacks, if it cannot be explored.")] = ""


def _wants_a_round(state: State, exploration: o.Exploration) -> bool:
    """Once all is done: if the user or the explorer asked for one, or a guess has fallen."""
    rounds = rounds_of(state)[exploration.id]
    if not rounds:
        return True
    last = rounds[-1]
    steered = exploration.only and last_steered(state, o.ROOT) > last.revision
    guesses = (id for id in last.conjectures if not (state.notes(id, "hypothesis") or id in state.successor))
    fell = any(standing(state, id) == "refuted" for id in guesses)
    asked = any(note.kind == "further" for note in last.notes)
    more = (fell or asked) and len(rounds) < settings_of(state).explore_rounds
    return (steered or more) and not state.derived(checks)


def _owed(state: State) -> Iterator[Obligation]:
    for exploration in explorations(state):
        work = [Obligation(duty, _ROLES[duty], id, id) for duty, id in to_try(state, exploration.id)]
        yield from work
        if not work and _wants_a_round(state, exploration):
            yield Obligation(EXPLORE, NAME, exploration.id)


def _is_wanted(state: State, work: Work) -> bool:
    return work.duty != EXPLORE or work.target in rounds_of(state)


def _packet(state: State, lease: Lease, _: Texts) -> Iterator[str]:
    p, asked = Packet(state, lease, ROOM), state.the(o.Exploration, lease.target)
    claim, rounds = state.get(o.Claim, asked.on), rounds_of(state).get(asked.id, [])
    subject = f"the claim `{claim.id}`" if claim else "the problem"
    goal = (
        "Find out which hypotheses of {} are needed."
        if asked.hypotheses
        else "Find out what is true around {}."
    )
    wish = f"\n\nThe user asks:\n\n{fenced(asked.text)}" if asked.text else ""
    again = " This is a further round: mend what was refuted, go deeper, and repeat nothing." * bool(rounds)
    yield f"# Your task\n\n{goal.format(subject)} Send at most {MOST} conjectures.{again}{wish}"
    if claim:
        yield from p.claim(claim.id)
    yield from p.hints([asked.on, o.ROOT])
    if earlier := conjectures(state):
        lines = (f"- `{id}` ({standing(state, id)}): {state.the(o.Claim, id).text}" for id in earlier)
        yield "# The conjectures so far\n\n" + "\n".join(lines)
        p.shown.update(earlier)
    notes = (note for x in reversed(rounds) for note in x.notes if note.kind in ("summary", "further"))
    yield from p.whole("Your earlier rounds", notes, 0.2)
    yield from p.whole(
        "Counterexamples", (i for id in earlier for i in state.arguments[id] if i.refutes), 0.3
    )
    yield from p.results(asked.text + (claim or state.the(o.Root, o.ROOT)).text, [claim.id] if claim else [])


def _output(filing: Filing, id: str) -> str:
    results = filing.state.on(id, o.Result)
    if not results or results[0].state != "ok":
        raise AlbilichError(f"{id[:90]} is not a computation that ended `ok`")
    return filing.workshop.store.text(results[0].output)


def _table(filing: Filing, table: NewTable) -> Iterator[o.Note]:
    try:
        rows_of(_output(filing, job := bare(table.computation)), table.name)
        yield o.Note(filing.id(o.Note), job, "table", table.caption, table.name)
    except AlbilichError as error:
        filing.reasons.append(f"table {table.name}: {error}")


def _conjecture(filing: Filing, new: NewConjecture, reply: Reply) -> Iterator[o.Operation]:
    state, own = (
        filing.state,
        {x.id for x in stated(*reply.definitions, *reply.sources)} | {x.id for x in reply.claims},
    )
    if same := state.worded.get(o.wording(new.statement)):
        filing.reasons.append(f"conjecture {new.id} is on file already, as {same[0]}")
    for id in map(o.claim_of, o.citations(new.evidence)):
        failed = state.get(o.Computation, id) and [x.state for x in state.on(id, o.Result)] != ["ok"]
        if failed or not (id in state.objects or id in own):
            filing.reasons.append(f"the evidence for {new.id}: {id[:90]} is not on file, or did not end `ok`")
    yield o.Claim(new.id, new.statement, credit=new.credit, parked=True)
    yield from filing.notes("evidence", new.evidence, on=new.id)
    yield from filing.notes("hypothesis", new.drops.strip(), on=new.id)


def _patch(filing: Filing, reply: Reply) -> Iterator[o.Operation]:
    drops = sum(bool(x.drops.strip()) for x in reply.claims)
    if drops > MOST_DROPS or len(reply.claims) - drops > MOST:
        filing.reasons.append(f"send at most {MOST} conjectures, and {MOST_DROPS} tests of hypotheses")
    yield from filing.notes("summary", reply.summary, on=filing.lease.target)
    yield from stated(*reply.definitions, *reply.sources)
    yield from (note for table in reply.tables for note in _table(filing, table))
    yield from (item for new in reply.claims for item in _conjecture(filing, new, reply))
    for x in reply.inferences:
        if x.refutes:
            yield o.Inference(filing.id(o.Inference), x.refutes, x.argument, True, x.credit)
        else:  # no review is paid for until the conjecture has been attacked
            yield from filing.notes("observation", f"A sketch of a proof: {x.argument}", on=x.proves)
    yield from filing.notes("further", reply.further.strip(), on=filing.lease.target)
    yield from filing.notes("ill_posed", reply.ill_posed.strip(), on=filing.lease.target)


ROLE = Role(
    name=NAME,
    duties={EXPLORE: (PLAN, 1), ATTACK: (PLAN, 2), SETTLE: (PLAN, 3)},
    owed=_owed,
    is_wanted=_is_wanted,
    kits=("state", "cas", "library", "oeis"),
    packet=_packet,
    reply=Reply,
    patch=_patch,
)
