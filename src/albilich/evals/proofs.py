"""Labelled proofs: which can be put to the verifiers, and how one enters a run."""

from collections.abc import Iterator
from itertools import islice

from albilich.audit.drafts import SETTLED
from albilich.audit.layout import Layout, Submission
from albilich.audit.paper import Paper
from albilich.audit.writing import taken_in, taking
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.evals.suites import Item
from albilich.kernel import objects as o
from albilich.kernel.filing import NOTE
from albilich.kernel.objects import MAX_TEXT
from albilich.manuscript.read import from_text
from albilich.tasks.schema import text_fault

AUTHOR = "the suite"
MAX_SOURCES = 200


def _claim(item: Item) -> str:
    return f"{SETTLED}\n{item.question}"


def unfit(item: Item) -> str | None:
    """Why a run would refuse this proof. It is never mended, since its label is for the text as it is."""
    texts = (item.proof or "", _claim(item))
    if not texts[0].strip():
        return "empty"
    if max(map(len, texts)) > MAX_TEXT:
        return f"too long: over {MAX_TEXT:,} characters"
    if any(map(o.citations, texts)):
        return "holds [@...], which would be read as a citation"
    if any(map(text_fault, texts)):
        return "control characters"
    return None


def _sources(proof: str) -> Iterator[tuple[str, str, str]]:
    """Each use of a cited work, and each other entry of the bibliography: its place, its use and the work."""
    try:
        layout = Layout(Submission(from_text("the proof", proof)))
        citations = list(Paper(layout).citations(range(len(layout.sentences))))
    except AlbilichError:  # its verifiers still get all of its text
        return
    yield from ((sentence := layout.sentence(x.at), taken_in(sentence), x.work) for x in citations)
    keys = {citation.key for x in citations for citation in layout.citations(x.at)}
    for key, entry in layout.manuscript.bibliography.items():
        if key not in keys:
            yield entry, f"What the argument attributes to this work, {o.AS_USED}: {entry}", entry


def enter(run: Run, item: Item) -> None:
    """A verifier objects to a result that is no source, so the proof's citations are made sources."""
    proof, sources, notes = item.proof or "", list[dict[str, str]](), ""
    for place, statement, work in islice(_sources(proof), MAX_SOURCES):
        note = f"\n{taking(place, id := f'cited-{len(sources) + 1}')}"
        if len(proof + NOTE + notes + note) < MAX_TEXT:
            sources.append({"id": id, "statement": statement, "location": work})
            notes += note
    reply = {
        "summary": "A solution to be checked.",
        "sources": sources,
        "claims": [{"id": "solution", "statement": _claim(item)}],
        "inferences": [{"proves": "solution", "argument": proof + (f"{NOTE}{notes})" if notes else "")}],
    }
    run.contribute(AUTHOR, reply)
