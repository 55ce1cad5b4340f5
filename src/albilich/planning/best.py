"""The best partial result. Workers choose it, and none words it: it is a reviewed claim, as it stands."""

from albilich.kernel import objects as o
from albilich.kernel.outcome import verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.obligation import BLIND
from albilich.planning.settings import settings_of


def _nominations(state: State) -> dict[str, o.Note]:
    ranked: list[o.Note] = []
    notes = (note for note in state.all(o.Note) if note.kind == "best")
    # Of several in one reply, the first is its author's favourite.
    for note in sorted(notes, key=lambda note: (state.born[note.id], -state.age[note.id])):
        patch = state.origin[note.id]
        blind = patch.task is not None and state.tasks[patch.task].duty == BLIND
        first = ranked[0].id if ranked else note.id
        unseen = state.origin[first] is not patch and (blind or state.born[first] > patch.base)
        ranked.insert(int(unseen), note)
    found: dict[str, o.Note] = {}
    for note in ranked:
        found.setdefault(note.on, note)
    return found


def nominations(state: State) -> dict[str, o.Note]:
    """By claim, best first. The latest leads, unless its author had not been shown the one that did."""
    return state.derived(_nominations)


def nominated(state: State) -> list[str]:
    """Those of them that are established, as literals."""
    proof = status_of(state).proof
    return [x for claim in nominations(state) for x in (claim, o.NOT + claim) if x in proof]


def leading(state: State) -> list[str]:
    """The one of them that is owed its further reviews while the research goes on."""
    if verdict_of(state).integration or settings_of(state).reviews_only:
        return []
    return nominated(state)[:1]
