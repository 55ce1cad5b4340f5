"""The texts that people have brought to a run, and who wrote what."""

from typing import NamedTuple

from albilich.kernel import objects as o
from albilich.kernel.authority import CONTRIBUTOR
from albilich.kernel.state import State

DRAFT = "draft"
KINDS = ("lemma", "conjecture", "definition", "proof", "counterexample", "note", DRAFT)
"""What the user may say that a text is."""
THE_USER = "the user"
INCOMPLETE = "incomplete"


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


def _offers(state: State) -> list[Offer]:
    entered = {x.key: state.origin[x.id].operations for x in state.on(o.ROOT, o.Place) if x.kind == "paper"}
    found = (offer_in(x, state.origin[x.id].worker) for x in state.all(o.Note) if x.kind == "offered")
    return [offer._replace(entered=entered.get(offer.id, ())) for offer in found]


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


def awaits_draft(state: State) -> bool:
    """Research that began without the draft would do its work again."""
    return any(offer.is_draft and not offer.entered for offer in current(state))
