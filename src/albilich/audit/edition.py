"""The version of a paper that is under audit, and the work that it leaves besides its reviews."""

from msgspec.structs import replace

from albilich.audit.blame import blamed
from albilich.audit.marks import THE_PROBLEM
from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR
from albilich.kernel.events import Patch
from albilich.kernel.numbering import Numbering
from albilich.kernel.objections import is_open
from albilich.kernel.state import State
from albilich.kernel.status import fallen, withdrawn
from albilich.planning.contributed import is_unread
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.settings import settings_of
from albilich.store.log import Store

REPAIR_TRIES = 2


def unread(state: State) -> list[str]:
    """The notes that stand for the parts still to be read."""
    # Format 1 named a part in one word, and kept no sentences to point at.
    return [
        id for id in settings_of(state).sections if " " in state.the(o.Note, id).text and is_unread(state, id)
    ]


def _edition(state: State) -> list[o.Place]:
    since = max([0, *(state.born[s.id] for s in state.all(o.Setting) if "manuscript" in s.values)])
    places = (place for place in state.all(o.Place) if state.born[place.id] > since)
    places = (place for place in places if state.origin[place.id].role == AUTHOR)
    # An argument that was filed again takes the place of the first.
    return list({(x.key, x.mark) if x.mark and x.on in state.premises else x.id: x for x in places}.values())


def edition(state: State) -> list[o.Place]:
    """Where each object of the paper's present version stands. Empty until that version is in the graph."""
    return state.derived(_edition)


def refile(store: Store, state: State) -> None:
    """Inside `writing`: a rejection is final, so an argument whose premises are cleared is filed again."""
    number, new = Numbering(state), list[o.Operation]()
    for place in (x for x in edition(state) if x.on in state.rejected and x.mark):
        if (debts := blamed(state, place.on)) and not any(is_open(state, debt) for debt in debts):
            old, id = state.the(o.Inference, place.on), number(o.Inference)
            argument = old.argument.replace(f"filed as {old.id}.", f"filed as {id}.")
            new += [replace(old, id=id, argument=argument), replace(place, id=number(o.Place), on=id)]
    if new:
        store.commit(Patch(AUTHOR, AUTHOR, state.revision, tuple(new)))


def cited(state: State) -> list[str]:
    """The sources that the paper's arguments take from the literature, unless those have fallen."""
    live = (x.on for x in edition(state) if x.on in state.sources and not fallen(state, x.on))
    sources = dict.fromkeys(source for inference in live for source in state.sources[inference])
    return [source for source in sources if state.standing[source] != "granted"]


def _is_refutable(place: o.Place) -> bool:
    """Claims about the running text, borrowed steps and the problem have no small cases of their own."""
    return place.kind not in ("prose", "steps") and place.name != THE_PROBLEM


def doubted(state: State) -> list[str]:
    """The paper's open claims whose every proof a verifier has rejected."""
    verdicts: dict[str, bool] = {}
    for place in edition(state):
        if (inference := state.get(o.Inference, place.on)) and _is_refutable(place):
            rejected = withdrawn(state, inference.id) and not blamed(state, inference.id)
            verdicts[inference.claim] = verdicts.get(inference.claim, True) and rejected
    return [claim for claim, rejected in verdicts.items() if rejected and claim in frontier_of(state).open]


def to_repair(state: State) -> list[str]:
    """A claim is mended only once a counterexample has been sought. A repair may bring its own lemmas."""
    if not settings_of(state).repair:
        return []
    frontier, done = frontier_of(state), history_of(state).done
    tried = [claim for claim in doubted(state) if done.get(("stress", claim))]
    wanted = {*tried, *(claim for claim in frontier.branch(*tried) if state.origin[claim].task)}
    return [c for c in frontier.leaves if c in wanted and len(done.get(("prove", c), ())) < REPAIR_TRIES]
