"""The literature researcher's search for the forerunners of one result and its method."""

import json
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

from msgspec import Meta

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.prior_work import PRIOR
from albilich.planning.settings import settings_of
from albilich.reports.describe import clip
from albilich.roles._packet import ROOM, Packet
from albilich.roles.role import Filing, Workshop
from albilich.store.log import Entry
from albilich.tasks.schema import Record, Text

MAX_WORKS = 25
_SEARCHES = ("search_library", "search_theorems", "search_papers")


class NewPrecedent(Record, frozen=True, kw_only=True):
    headings: ClassVar = {"Precedent": ""}

    citation: Annotated[
        Text, Meta(description="A key of the user's .bib, a document's id, or authors, title and year.")
    ]
    relation: Annotated[o.Kinship, Meta(description="How it stands to our result.")]
    text: Text


def packet(state: State, lease: Lease) -> Iterator[str]:
    p, status, claim = Packet(state, lease, 2 * ROOM), status_of(state), lease.target
    refuted = o.NOT + claim in status.proof
    ours = "the refutation of" if refuted else "the result"
    yield f"# Your task\n\nFind the prior work on {ours} `{claim}`, and on the method of its proof."
    yield from p.claim(claim)
    spine = status.spine(*{claim, o.NOT + claim} & status.proof.keys())[::-1]
    steps = [state.the(o.Inference, id) for id in spine]
    lemmas = p.objects([step.claim for step in steps])
    yield from p.listed("The lemmas under it", lemmas, 4_000, 500)
    yield from p.listed(
        "The sources that it cites", p.objects([x for id in spine for x in state.sources[id]]), 3_000
    )
    credits = [x.credit for x in (*lemmas, *steps) if isinstance(x, o.Claim | o.Inference) and x.credit]
    credits += [note.text for note in state.all(o.Note) if note.kind in ("uncredited", "remembered")]
    if credits:
        lines = (f"- {clip(text, 400)}" for text in [*dict.fromkeys(credits)][:20])
        yield "# Works that its authors and reviewers named\n\n" + "\n".join(lines)
    yield from p.listed("The arguments, last first", steps, p.room, max(1_500, p.room // (len(steps) + 1)))
    yield from p.listed("Other searches for prior work", state.all(o.Survey)[::-1], 1_500)


def confirmed(workshop: Workshop, lease: Lease, works: Sequence[NewPrecedent]) -> dict[str, o.Reference]:
    citations = {work.citation for work in works[:MAX_WORKS] if work.citation.strip()}
    return {citation: workshop.confirm(citation) for citation in citations if lease.duty == PRIOR}


def _searches(transcript: Sequence[Entry]) -> tuple[list[tuple[str, str]], list[str]]:
    """Where each query was put, and the services that never answered. Calls may overlap their results."""
    queries: list[tuple[str, str]] = []
    answered: dict[str, dict[str, bool]] = {tool: {} for tool in _SEARCHES}
    for entry, after in zip(transcript, [*transcript[1:], None], strict=True):
        tool, _, arguments = entry.text.partition(" ")
        if entry.kind == "call" and tool in _SEARCHES and not (after and after.kind == "refusal"):
            given = json.loads(arguments)
            queries += [(tool, str(given.get("query")))] if isinstance(given, dict) else []
        elif entry.kind == "result" and "notice" in (result := json.loads(entry.text)):
            statuses = {"the library": "ok"} if "hits" in result else result.get("services", {})
            places = answered[_SEARCHES[0 if "hits" in result else 2 if "arxiv" in statuses else 1]]
            places |= {
                name: places.get(name) or not how.startswith("failed") for name, how in statuses.items()
            }
    where = {tool: ", ".join(name for name, ok in places.items() if ok) for tool, places in answered.items()}
    failed = [name for places in answered.values() for name, ok in places.items() if not ok]
    return [(where[tool], query) for tool, query in dict.fromkeys(queries) if where[tool]], failed


def survey(filing: Filing, summary: str, works: Sequence[NewPrecedent]) -> o.Survey:
    """What was searched and what is confirmed are the harness's words, and never the model's."""
    state, lease = filing.state, filing.lease
    tasks = [
        x.id
        for x in state.tasks.values()
        if (x.worker, x.duty, x.target) == (lease.worker, PRIOR, lease.target)
    ]
    since = max((state.born[x.id] for x in state.on(lease.target, o.Survey)), default=0)
    own = (id for id in tasks if state.tasks[id].base >= since)
    searched, failed = _searches([entry for id in own for entry in filing.workshop.store.transcript(id)])
    if settings_of(state).searchable and not (searched or failed):
        filing.reasons.append("you have searched for nothing: use the search tools first")
    if len(works) > MAX_WORKS:
        filing.reasons.append(f"give at most {MAX_WORKS} works")
    found = (
        o.Precedent(filing.examined[x.citation], x.relation, x.text)
        for x in works
        if x.citation in filing.examined
    )
    return o.Survey(filing.id(o.Survey), lease.target, summary, tuple(found), tuple(searched), tuple(failed))
