"""Decides where the next effort goes, when work has stalled or met a surprise."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease, Usage
from albilich.kernel.objects import WorkMode
from albilich.kernel.state import State
from albilich.planning.notebook import advises, current_notes
from albilich.planning.obligation import PLAN, Obligation
from albilich.planning.progress import progress_of
from albilich.planning.research import (
    focus_of,
    is_researching,
    still_matters,
)
from albilich.planning.settings import settings_of
from albilich.roles._contribution import (
    BestResult,
    NewClaim,
    NewDefinition,
    NewNote,
    NewRoute,
    nominated,
    noted,
    stated,
)
from albilich.roles._packet import Packet
from albilich.roles.researcher import approaches
from albilich.roles.role import Filing, Role, role_for
from albilich.tasks.schema import Blank, Many, Record, Text

NAME = "advisor"


class Approach(Record, frozen=True):
    text: Text
    on: str = "root"
    mode: WorkMode | None = None


class Pause(Record, frozen=True):
    body = "why"

    on: str
    why: Blank = ""


class BranchBudget(Record, frozen=True):
    on: str
    tasks: Annotated[int, Meta(ge=1, le=10_000)]


class Mode(Record, frozen=True):
    on: str
    mode: Annotated[WorkMode | None, Meta(description="Null ends the emphasis.")] = None


class Reply(Record, frozen=True):
    summary: Text
    approaches: Many[Approach] = ()
    definitions: Many[NewDefinition] = ()
    claims: Many[NewClaim] = ()
    routes: Many[NewRoute] = ()
    priorities: Many[str] = ()
    pause: Many[Pause] = ()
    resume: Many[str] = ()
    budgets: Many[BranchBudget] = ()
    modes: Many[Mode] = ()
    notes: Many[NewNote] = ()
    best_results: Many[BestResult] = ()


def _is_called(state: State) -> bool:
    """Mere lack of progress calls for no new advice while the last has enough left to keep everyone busy."""
    progress, settings = progress_of(state), settings_of(state)
    triggers = progress.triggers()
    if len(triggers) == 1 and progress.idle >= settings.patience:
        return sum(still_matters(state, work) for work in approaches(state)) < settings.researchers
    return bool(triggers)


def _owed(state: State) -> Iterator[Obligation]:
    if is_researching(state) and _is_called(state):
        yield Obligation("advise", NAME if settings_of(state).advisor else role_for("route").name, o.ROOT)


def _spending(p: Packet) -> str:
    state, frontier = p.state, p.frontier
    rows = ["| route | tasks | tokens | blocked by |", "|---|---|---|---|"]
    for route in state.all(o.Route)[-20:]:
        tasks, branch = frontier.tasks_in(route.id), frontier.branch(route.id)
        tokens = sum((state.usage[task] for task in tasks), Usage()).tokens
        leaves = [claim for claim in frontier.leaves if claim in branch]
        blocked = ", ".join(leaves[:4]) + (f" and {len(leaves) - 4} more" if len(leaves) > 4 else "")
        rests = "(paused, or its budget is spent)" if route.id in frontier.resting else blocked
        rows.append(f"| {route.id} | {len(tasks)} | {tokens:,} | {rests} |")
    limit = settings_of(state).max_tokens
    total = f"In all: {len(state.applied)} tasks, {state.spent.tokens:,} tokens" + (
        f" of {limit:,}." if limit else "."
    )
    return "\n".join(["# Spending by branch\n", *(rows if len(rows) > 2 else ()), "", total])


def _packet(state: State, lease: Lease, _: Texts) -> Iterator[str]:
    p = Packet(state, lease)
    focus = f" The user's focus is on `{focus_of(state)}`." if focus_of(state) != o.ROOT else ""
    yield f"# Your task\n\n{' '.join(progress_of(state).triggers()[:8])} Decide what to do next.{focus}"
    yield from p.hints(None)
    notes = [note for note in state.all(o.Note) if note.kind == "summary"] + current_notes(state)
    said: list[o.Object] = [n for n in notes if advises(state, n.id) and n.kind in ("summary", "observation")]
    said += state.all(o.Advice)
    yield from p.whole("Earlier advice, newest first", sorted(said, key=lambda x: -state.age[x.id]), 0.2)
    yield from p.under_way()
    yield from p.state_of_work()
    yield _spending(p)


def _patch(filing: Filing, reply: Reply) -> Iterator[o.Operation]:
    id = filing.id
    yield from filing.notes("summary", reply.summary)
    yield from stated(*reply.definitions, *reply.claims, *reply.routes, question=filing.lease.question)
    yield from (o.Advice(id(o.Advice), x.on, "approach", x.text, mode=x.mode) for x in reply.approaches)
    yield from (o.Advice(id(o.Advice), on, "prioritise") for on in reply.priorities)
    yield from (o.Advice(id(o.Advice), x.on, "pause", x.why) for x in reply.pause)
    yield from (o.Advice(id(o.Advice), on, "resume") for on in reply.resume)
    yield from (o.Advice(id(o.Advice), x.on, "budget", tasks=x.tasks) for x in reply.budgets)
    yield from (o.Advice(id(o.Advice), x.on, "mode", mode=x.mode) for x in reply.modes)
    yield from noted(filing, reply.notes)
    yield from nominated(filing, reply.best_results, reply.claims)


ROLE = Role(
    name=NAME,
    duties={"advise": (PLAN, 1)},
    owed=_owed,
    is_wanted=still_matters,
    kits=("state", "cas", "library"),
    supplements=lambda *_: ["_notebook"],
    packet=_packet,
    reply=Reply,
    patch=_patch,
)
