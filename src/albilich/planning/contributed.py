"""The texts that people have brought to a run, and who wrote what."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from albilich.kernel import objects as o
from albilich.kernel.authority import CONTRIBUTOR
from albilich.kernel.state import State
from albilich.kernel.status import fallen

DRAFT = "draft"
KINDS = ("lemma", "conjecture", "definition", "proof", "counterexample", "note", DRAFT)
"""What the user may say that a text is."""
THE_USER = "the user"
INCOMPLETE = "incomplete"
AGAIN = "\n\n(It is {}, with the problem's grants as they are now.)"
_AGAIN = re.compile(re.escape(AGAIN).replace(r"\{\}", r"(inference-\d+)") + r"\Z")


class Offer(NamedTuple):
    """One version of a draft, or one addition."""

    by: str
    name: str
    """Of its file."""
    is_draft: bool
    on: str = o.ROOT
    """What its notes are about."""
    id: str = ""
    version: str = ""
    """The digest under which the run keeps it."""
    entered: tuple[o.Operation, ...] = ()
    """What it became, once it has been read."""


def person(state: State, id: str) -> str | None:
    """The name of the person who wrote this object of this run, or None if no person did."""
    patch = state.origin[id]
    return patch.worker if patch.role == CONTRIBUTOR else None


def offer_note(offer: Offer) -> o.Note:
    return o.Note(offer.id, offer.on, "offered", f"{offer.version} {offer.name}", DRAFT * offer.is_draft)


def offer_in(note: o.Note, by: str) -> Offer:
    version, _, name = note.text.partition(" ")
    return Offer(by, name, bool(note.where), note.on, note.id, version)


def _filings(state: State) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for each in (x for x in state.all(o.Inference) if person(state, x.id)):
        again = len(state.origin[each.id].operations) == 1 and _AGAIN.search(each.argument)
        found.setdefault(again[1] if again else each.id, []).append(each.id)
    return found


def filings(state: State) -> dict[str, list[str]]:
    """For each argument of a person: itself, and its copies with other grants."""
    return state.derived(_filings)


def _in_force(state: State, entered: tuple[o.Operation, ...]) -> tuple[o.Operation, ...]:
    """The place of an argument that was filed again goes to the copy that counts."""
    families = state.derived(_families)

    def moved(place: o.Place) -> o.Place:
        ids = families[place.on]
        kept = [id for id in ids if not any(person(state, x.id) for x in state.on(id, o.Steering))] or ids
        return replace(place, on=next((id for id in ids if not fallen(state, id)), kept[-1]))

    return tuple(moved(x) if isinstance(x, o.Place) and x.on in families else x for x in entered)


def _families(state: State) -> dict[str, list[str]]:
    return {id: ids for ids in filings(state).values() if len(ids) > 1 for id in ids}


def _offers(state: State) -> list[Offer]:
    entered = {x.key: state.origin[x.id].operations for x in state.on(o.ROOT, o.Place) if x.kind == "paper"}
    found = (offer_in(x, state.origin[x.id].worker) for x in state.all(o.Note) if x.kind == "offered")
    return [offer._replace(entered=_in_force(state, entered.get(offer.id, ()))) for offer in found]


def offers(state: State) -> list[Offer]:
    """Oldest first."""
    return state.derived(_offers)


def versions(state: State, offer: Offer) -> list[Offer]:
    """A draft's are those with its name. An addition stands alone, since a scratch file is used again."""
    return [x for x in offers(state) if x.is_draft and x.name == offer.name] if offer.is_draft else [offer]


def current(state: State) -> list[Offer]:
    """Without the earlier versions of drafts."""
    return list({x.name if x.is_draft else (x.id,): x for x in offers(state)}.values())


def is_unread(state: State, part: str) -> bool:
    """One that was read only in part is read again."""
    return [note.where for note in state.notes(part, "reading")] in ([], [INCOMPLETE])


def unread_parts(state: State) -> dict[str, Offer]:
    """The notes that stand for the parts that wait for a reader, each with what it is a part of."""
    parts = ((part.id, x) for x in current(state) if not x.entered for part in state.notes(x.id, "section"))
    return {id: offer for id, offer in parts if is_unread(state, id)}


def is_stand_in(state: State, id: str) -> bool:
    """Whether it holds the place of an argument whose text waits for a reader."""
    if not (person(state, id) and isinstance(first := state.origin[id].operations[0], o.Note)):
        return False
    return any(offer.id == first.id and not offer.entered for offer in offers(state))


def awaits_draft(state: State) -> bool:
    """Research that began without the draft would do its work again."""
    return any(offer.is_draft and not offer.entered for offer in current(state))
