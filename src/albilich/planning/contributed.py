"""The texts that people have brought to a run, and who wrote what."""

from typing import NamedTuple

from albilich.kernel import objects as o
from albilich.kernel.authority import CONTRIBUTOR
from albilich.kernel.state import State

DRAFT = "draft"
INCOMPLETE = "incomplete"


class Offer(NamedTuple):
    """One version of a draft, or one addition."""

    id: str
    by: str
    name: str
    """Of its file."""
    is_draft: bool
    version: str
    """The digest under which the run keeps it."""
    entered: tuple[o.Operation, ...] | None
    """What it became, once it has been read."""


def person(state: State, id: str) -> str | None:
    """The name of the person who wrote this object of this run, or None if no person did."""
    patch = state.origin[id]
    return patch.worker if patch.role == CONTRIBUTOR else None


def offer_note(id: str, version: str, name: str, is_draft: bool) -> o.Note:
    return o.Note(id, o.ROOT, "offered", f"{version} {name}", DRAFT * is_draft)


def _offers(state: State) -> list[Offer]:
    entered = {x.key: state.origin[x.id].operations for x in state.on(o.ROOT, o.Place) if x.kind == "paper"}
    found: dict[str, Offer] = {}
    for note in state.notes(o.ROOT, "offered"):
        version, _, name = note.text.partition(" ")
        offer = Offer(note.id, person(state, note.id) or "", name, bool(note.where), version, None)
        if offer.is_draft:  # a version that was replaced before it was read never enters
            found = {id: x for id, x in found.items() if x.entered or not (x.is_draft and x.name == name)}
        found[note.id] = offer._replace(entered=entered.get(note.id))
    return list(found.values())


def offers(state: State) -> list[Offer]:
    """Oldest first."""
    return state.derived(_offers)


def is_unread(state: State, part: str) -> bool:
    """One that was read only in part is read again."""
    return [note.where for note in state.notes(part, "reading")] in ([], [INCOMPLETE])


def unread_parts(state: State, offer: Offer) -> list[str]:
    return [x.id for x in state.notes(offer.id, "section") if not offer.entered and is_unread(state, x.id)]


def awaits_draft(state: State) -> bool:
    """Research that began without the draft would do its work again."""
    return any(offer.is_draft and not offer.entered for offer in offers(state))
