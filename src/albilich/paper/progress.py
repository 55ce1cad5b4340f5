"""How far a paper has come: written, read by the editor, audited, and mended."""

from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from albilich.audit.edition import unread
from albilich.audit.layout import Submission
from albilich.audit.submitting import submit_paper
from albilich.audit.verdicts import Assessment, assessments
from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease, Patch
from albilich.kernel.state import State
from albilich.manuscript.records import Manuscript
from albilich.paper.dossier import Dossier, hand
from albilich.paper.draft import drafts
from albilich.planning.checks import checks
from albilich.planning.obligation import Obligation
from albilich.planning.settings import Commission, setting, settings_of
from albilich.store.log import Store


class Fault(Struct, frozen=True):
    """What the editor found."""

    kind: Literal["statement", "overclaim", "credit", "exposition"]
    where: str
    """For a `statement`, its label. Otherwise words of the paper."""
    text: str


def _terms(commission: Commission) -> str:
    return f"{commission.text} {commission.basis}"


def comparison_note(state: State, id: str, faults: list[Fault]) -> o.Note:
    commission = settings_of(state).paper
    assert commission
    return o.Note(id, o.ROOT, "comparison", msgspec.json.encode(faults).decode(), _terms(commission))


def comparison(state: State, *, earlier: bool = False) -> list[Fault] | None:
    """Of the text as it stands with the claims as they stand, or None if there has been none."""
    commission = settings_of(state).paper
    notes = [
        x
        for x in state.notes(o.ROOT, "comparison")
        if commission and (earlier or x.where == _terms(commission))
    ]
    return msgspec.json.decode(notes[-1].text, type=list[Fault]) if notes else None


def is_outdated(state: State) -> bool:
    """Whether there is no draft of the results as they now are."""
    commission = settings_of(state).paper
    return bool(commission and commission.basis not in [x.where for x in drafts(state)[-1:]])


def _tries(state: State, commission: Commission) -> int:
    """How many drafts there are of the results as they now are."""
    return sum(note.where == commission.basis for note in drafts(state))


def is_audited(state: State) -> bool:
    commission = settings_of(state).paper
    entered = bool(commission and commission.text and commission.text == commission.audited)
    return entered and not state.derived(unread) and not state.derived(checks)


def has_moved(state: State, work: Obligation | Lease) -> bool:
    """Whether the text or the results have changed since this task began."""
    if not isinstance(work, Lease):
        return False
    values = [(state.born[x.id], x.values["paper"]) for x in state.all(o.Setting) if x.values.get("paper")]
    then, now = [x for born, x in values if born <= work.base][-1], values[-1][1]
    return any(then[name] != now[name] for name in ("text", "basis"))


def wants_writing(state: State) -> bool:
    commission = settings_of(state).paper
    if not commission or commission.edited or not commission.basis:
        return False
    if is_outdated(state):
        return True
    if _tries(state, commission) > commission.mends or (found := comparison(state)) is None:
        return False
    if commission.text != commission.audited:
        return bool(found)
    if not has_moved(state, state.lease_of(drafts(state)[-1].id)):
        return False  # its writer saw nothing to change
    # Matters of taste get one round, or there would be no end to them.
    grave = any(x.kind != "exposition" for x in found)
    return is_audited(state) and (grave or any(map(needs_mending, assessments(state))))


def needs_mending(result: Assessment) -> bool:
    return result.is_faulty or result.verdict in ("unproved", "blocked")


def wants_editing(state: State) -> bool:
    commission = settings_of(state).paper
    current = commission and commission.text and (commission.edited or not is_outdated(state))
    return bool(current) and comparison(state) is None


def writers(state: State, dossier: Dossier) -> list[str]:
    return [hand(state, note.id, dossier.wishes.who) for note in drafts(state)]


def manuscript_of(state: State, texts: Texts) -> Manuscript:
    commission = settings_of(state).paper
    assert commission
    return msgspec.json.decode(texts(commission.text), type=Manuscript)


def commit(store: Store, state: State, commission: Commission) -> None:
    if operations := setting(state, {"paper": msgspec.to_builtins(commission)}):
        store.commit(Patch(PERSON, PERSON, state.revision, tuple(operations)))


def advance(store: Store, state: State, manuscript: Manuscript | None = None) -> None:
    """Inside `writing`: make this the paper's text, and have it audited.

    A first draft waits for the editor, since what is then rewritten would have been reviewed in vain.
    """
    commission = settings_of(state).paper
    assert commission
    if manuscript:
        commission = replace(commission, text=store.put(msgspec.json.encode(manuscript).decode()))
        commit(store, state, commission)
    first = (
        _tries(state, commission) == 1 and commission.mends and not (commission.edited or commission.audited)
    )
    if not (first and comparison(state) != []):
        # Even if it is unchanged, since `albilich audit` may have put another version in.
        submit_paper(store, state, Submission(manuscript_of(state, store.text)))
        commit(store, state, replace(commission, audited=commission.text))
