"""The paper that a run holds, with its readings."""

from weakref import WeakKeyDictionary

import msgspec

from albilich.audit.layout import Layout, Submission
from albilich.audit.marks import Reading, renamed
from albilich.audit.paper import Paper
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.state import State
from albilich.planning.contributed import Offer, versions
from albilich.planning.settings import settings_of

# A book takes seconds to lay out, and each of its readers needs it.
_KEPT: WeakKeyDictionary[State, tuple[str, int, Paper]] = WeakKeyDictionary()


def submission_of(texts: Texts, version: str) -> Submission:
    return msgspec.json.decode(texts(version), type=Submission)


class _Macros(msgspec.Struct):
    macros: str


class _Preamble(msgspec.Struct):
    manuscript: _Macros


def macros_of(texts: Texts, version: str) -> str:
    """Without decoding the rest, which for a book takes longer than all else in an addition."""
    return msgspec.json.decode(texts(version), type=_Preamble).manuscript.macros


def readings_of(state: State, layout: Layout, offer: Offer | None = None) -> list[Reading]:
    """Those of every version, as far as they still hold: of this offer, or else of the paper under audit."""
    notes = (note for note in state.all(o.Note) if note.kind == "reading")
    if offer:
        parts = {part.id for x in versions(state, offer) for part in state.notes(x.id, "section")}
        notes = (note for note in list(notes) if note.on in parts)
    return [renamed(msgspec.json.decode(note.text, type=Reading), layout.index.get) for note in notes]


def paper_of(state: State, texts: Texts, offer: Offer | None = None) -> Paper:
    version = offer.version if offer else settings_of(state).manuscript or ""
    read = sum(x.kind == "reading" for x in state.all(o.Note))
    kept = _KEPT.get(state)
    if not kept or kept[:2] != (version, read):
        same = kept and kept[0] == version and kept[2].layout
        layout = same or Layout(submission_of(texts, version))
        kept = _KEPT[state] = version, read, Paper(layout, readings_of(state, layout, offer))
    return kept[2]
