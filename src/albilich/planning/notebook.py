"""The run's notebook: the notes that no later one has replaced. Nothing rests on it, and no checker sees it.

A worker rewrites it by sending only the entries that change. If two replace one entry at once, both of
theirs stay, until a third puts one in their place.
"""

from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHORITY, CHECKING
from albilich.kernel.state import State
from albilich.planning.frontier import frontier_of

NOTEBOOK = "notebook"
"""The name by which it is looked up."""
KINDS = ("obstacle", "technique", "dead_end", "evidence", "observation")
_OF_OPEN_CLAIMS = ("obstacle", "evidence")


def advises(state: State, id: str) -> bool:
    """Whether it comes from a role that gives advice."""
    return o.Advice in AUTHORITY[state.origin[id].role]


def is_entry(state: State, note: o.Note) -> bool:
    return note.kind in KINDS and state.origin[note.id].role not in CHECKING


def _replaced(state: State) -> dict[str, str]:
    return {id: note.id for note in state.all(o.Note) for id in note.replaces}


def replaced(state: State) -> dict[str, str]:
    """The latest note to have taken each one's place."""
    return state.derived(_replaced)


def _current(state: State) -> list[o.Note]:
    notes, unsettled = state.all(o.Note), frontier_of(state).open

    def is_outdated(note: o.Note) -> bool:
        settled = state.get(o.Claim, note.on) is not None and note.on not in unsettled
        return note.id in replaced(state) or (settled and note.kind in _OF_OPEN_CLAIMS)

    return [note for note in reversed(notes) if is_entry(state, note) and not is_outdated(note)]


def current_notes(state: State) -> list[o.Note]:
    """Newest first."""
    return state.derived(_current)


def is_advice(state: State, note: o.Note) -> bool:
    """An advisor's remark is for those who work on or under its subject, and is not in the notebook."""
    return note.kind == "observation" and advises(state, note.id)


def entries(state: State) -> list[o.Note]:
    return [note for note in current_notes(state) if not is_advice(state, note)]
