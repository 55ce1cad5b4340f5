"""Each argument of a person cites all that the problem grants, so it must outlive a grant it never used."""

import re

from msgspec.structs import replace

from albilich.audit.writing import GRANTS, granting
from albilich.kernel import objects as o
from albilich.kernel.authority import CONTRIBUTOR
from albilich.kernel.events import Patch
from albilich.kernel.filing import NOTE
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.kernel.status import fallen, withdrawn
from albilich.planning.contributed import AGAIN, filings
from albilich.store.log import Store

_LINE = re.compile(rf"\n{GRANTS} (?:\[@given-\d+\](?:, )?)+\.")


def grants(state: State) -> list[str]:
    granted = (id for id, word in state.standing.items() if word == "granted" and id.startswith("given-"))
    return [id for id in granted if not withdrawn(state, id)]


def givens(state: State) -> list[str]:
    """Without the user's assumptions, which a text must cite itself."""
    return [id for id in grants(state) if state.the(o.Source, id).location.startswith("Given")]


def _with_grants(argument: str, ids: list[str]) -> str:
    words, _, note = argument.partition(NOTE)
    return words + NOTE + _LINE.sub("".join(f"\n{x}" for x in granting(ids)), note, count=1)


def _is_stranded(state: State, id: str, last: str) -> bool:
    """Whether it fell only by the harness's list of grants, and has not been filed since."""
    gone = {x for x in state.sources[id] if withdrawn(state, x)}
    if withdrawn(state, id) or not gone:
        return False
    own = o.citations(_with_grants(state.the(o.Inference, id).argument, []))
    failed = any(not x.reproduced for job in state.computations[id] for x in state.on(job, o.Rerun))
    since = min(state.born[x] for source in gone for x in state.falls[source] if x not in state.undone)
    return gone.isdisjoint(own) and not failed and (id == last or state.born[last] < since)


def _copy(state: State, old: o.Inference, first: str, id: str) -> o.Inference:
    text = old.argument.removesuffix(AGAIN.format(first)).replace(f"filed as {old.id}.", f"filed as {id}.")
    argument = _with_grants(text, givens(state)) + AGAIN.format(first)
    if len(argument) > o.MAX_TEXT:
        left = [x for x in givens(state) if x in state.sources[old.id]]
        argument = _with_grants(text, left) + AGAIN.format(first)
    return replace(old, id=id, argument=argument)


def regrant(store: Store, state: State) -> None:
    """Inside `writing`: file what is stranded again, and withdraw a copy whose original has returned."""
    for first, ids in filings(state).items():
        number, new = Numbering(state), list[o.Operation]()
        if alive := [id for id in ids if not fallen(state, id)]:
            later = (id for id in ids[ids.index(alive[0]) + 1 :] if not withdrawn(state, id))
            spare = (id for id in later if id not in alive or id not in state.acceptors)
            new += (o.Steering(number(o.Steering), id, "retract") for id in spare)
        elif stranded := [id for id in ids if _is_stranded(state, id, ids[-1])]:
            new.append(_copy(state, state.the(o.Inference, stranded[-1]), first, number(o.Inference)))
        if new:
            store.commit(Patch(CONTRIBUTOR, state.origin[first].worker, state.revision, tuple(new)))
