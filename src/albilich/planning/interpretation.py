"""A model's reading of the problem, which the user is shown before research begins."""

import hashlib

import msgspec

from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.planning.settings import settings_of


class Interpretation(msgspec.Struct, frozen=True):
    asked: str
    terms: dict[str, str] = {}
    """Each undefined term, with the meaning adopted, or nothing if it could only be guessed."""
    missing: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


def _version(state: State) -> str:
    return hashlib.sha256(state.the(o.Root, o.ROOT).text.encode()).hexdigest()[:16]


def interpretation_note(state: State, id: str, found: Interpretation) -> o.Note:
    return o.Note(id, o.ROOT, "interpretation", msgspec.json.encode(found).decode(), _version(state))


def _interpretation(state: State) -> Interpretation | None:
    notes = [x for x in state.notes(o.ROOT, "interpretation") if x.where == _version(state)]
    return msgspec.json.decode(notes[-1].text, type=Interpretation) if notes else None


def interpretation_of(state: State) -> Interpretation | None:
    """Of the problem as it now stands."""
    return state.derived(_interpretation)


def awaits_interpretation(state: State) -> bool:
    return settings_of(state).read_first and interpretation_of(state) is None
