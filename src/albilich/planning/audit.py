"""What an audit owes besides its reviews."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.kernel.status import withdrawn
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.obligations import Obligation
from albilich.planning.settings import settings_of

REPAIR_TRIES = 2


def unread(state: State) -> list[str]:
    return [id for id in settings_of(state).sections if not state.on(id, o.Note)]


def edition(state: State) -> list[o.Place]:
    """Where each object of the paper's present version stands. Empty until that version is in the graph."""
    since = max([0, *(state.born[s.id] for s in state.all(o.Setting) if "manuscript" in s.values)])
    return [place for place in state.all(o.Place) if state.born[place.id] > since]


def doubted(state: State) -> list[str]:
    """The paper's claims whose every proof a verifier has rejected."""
    verdicts: dict[str, bool] = {}
    for place in edition(state):
        if inference := state.get(o.Inference, place.on):
            verdicts[inference.claim] = verdicts.get(inference.claim, True) and withdrawn(state, inference.id)
    return [claim for claim, rejected in verdicts.items() if rejected]


def audit_work(state: State) -> Iterator[Obligation]:
    if not settings_of(state).manuscript:
        return
    yield from (Obligation("read", "reader", id) for id in unread(state))
    frontier, history = frontier_of(state), history_of(state)
    claims = [claim for claim in doubted(state) if claim in frontier.open]
    for claim in claims:
        if not history.done.get(("stress", claim)):
            yield Obligation("stress", "adversary", claim, claim)
    if settings_of(state).repair:
        # A mended proof may bring lemmas of its own. Nobody mends a claim before the adversary has tried it.
        tried = [claim for claim in claims if history.done.get(("stress", claim))]
        own = [claim for claim in frontier.branch(*tried) if state.origin[claim].task]
        for claim in set(frontier.leaves).intersection(tried + own):
            if len(history.done.get(("prove", claim), ())) < REPAIR_TRIES:
                yield Obligation("prove", "researcher", claim, claim)
