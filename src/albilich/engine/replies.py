"""A reply's way into the run: read, joined to what was sent before, checked whole, and applied."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from albilich.engine import leases
from albilich.engine.sent import drafts_of, keep_objections, to_json
from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING
from albilich.kernel.commit import faults
from albilich.kernel.events import Lease, Patch, Refusal
from albilich.kernel.reviews import staleness
from albilich.kernel.state import State
from albilich.kernel.status import fallen
from albilich.planning.settings import settings_of
from albilich.roles.role import Filing, role
from albilich.store.log import Store
from albilich.tasks import draft
from albilich.tasks.schema import Check, Data, fields_of

if TYPE_CHECKING:
    from albilich.engine.desk import Desk

MOST_REFUSALS = 20
"""For a built-in model that meets each reason with a new slip."""

_VERBATIM = ("quote",)
"""The fields of a reply that copy a document."""
_UNFINISHED = {"summary": "These pieces were filed before the task ended."}
_MENDING = (
    "Nothing was applied, but your reply is kept, with these pieces: {}. Send only what is to change. "
    "A piece or a field replaces the one with its name. Under `## Mend NAME`, `field: value` lines set a "
    "piece's fields, and an `old:` and a `new:` line replace words in it. `## Drop NAME` removes one. "
    'In JSON: {{"mend": [{{"piece": NAME, FIELD: VALUE, "old": ..., "new": ...}}], "drop": [NAME]}}.'
)


class Submission:
    """All that is slow is done on making one, before the write lock is taken."""

    def __init__(self, desk: "Desk", lease: Lease, sent: Any, *, more: bool = False) -> None:
        self.desk, self.lease, self.role, self.sent = desk, lease, role(lease.role), sent
        self.data: Data | None = None
        self.more, self.examined, self.left_out = more, None, list[str]()
        self.reasons: list[str] = []
        self.readings: list[Any] = []
        try:
            self._read()
        except Rejected as refusal:
            self.reasons += refusal.reasons

    def _read(self) -> None:
        kind: type = self.role.reply
        checks = self.lease.role in CHECKING
        sent = draft.read(kind, self.sent)
        filed, before = drafts_of(self.desk.store, self.lease.id)
        afresh = draft.is_complete(kind, sent.data) if checks else draft.replaces(kind, before, sent)
        if afresh and checks and not draft.is_complete(kind, before):
            filed = {"findings": before.get("findings", [])}
        joined = draft.Draft(kind, filed if afresh and not self.more else before)
        self.data, self.more = joined.merged(sent.data), self.more or sent.data.get("more") in (True, "true")
        if afresh:
            self.left_out = sorted(draft.pieces(kind, before).keys() - draft.pieces(kind, self.data).keys())
        self.reasons += [*sent.reasons, *joined.reasons]
        # Markdown is read by its headings, so only a verdict can show that a finding was taken for prose.
        if checks and not (sent.is_json or self.data.get("verdict") or fields_of(kind)["verdict"].required):
            self.reasons.append(
                "`## Verdict` is missing: reject if you have a blocking finding, or else accept"
            )
        if self.more and checks:
            self.reasons.append("a verdict cannot be filed in pieces")
        data = _UNFINISHED | self.data if self.more and not checks else self.data
        check = Check(_VERBATIM)
        self.readings.append(check.record(kind, data))
        if check.reasons:
            self.reasons += check.reasons
            self.readings.append(Check(other=True).record(kind, data))
        self.examined = self.role.examine and self.role.examine(self.desk, self.lease, self.readings[0])

    def _patch(self, state: State, reading: Any) -> tuple[Patch, list[str]]:
        lease, filing = self.lease, Filing(state, self.lease, self.desk, self.examined)
        try:
            operations = tuple(self.role.patch(filing, reading))
        except Rejected as refusal:
            return Patch(lease.role, lease.worker, lease.base, (), lease.id), filing.reasons + refusal.reasons
        patch = Patch(lease.role, lease.worker, lease.base, operations, lease.id)
        return patch, [*filing.reasons, *faults(state, patch)]

    def checked(self, state: State) -> Patch:
        """Raises Rejected, with every reason."""
        if not state.awaits(self.lease.id):
            leases.require_open(state, self.lease)
        tried = [self._patch(state, reading) for reading in self.readings]
        certain = {*tried[-1][1]} if tried else ()
        reasons = [
            *self.reasons,
            *(reason for _, found in tried[:1] for reason in found if reason in certain),
        ]
        if reasons:
            titles = ", ".join(draft.pieces(self.role.reply, self.data or {})) or "none"
            advice = "" if self.data is None else _MENDING.format(titles)
            raise Rejected((reason.encode(errors="replace").decode() for reason in reasons), advice)
        return tried[0][0]

    def rehearse(self, state: State) -> Data:
        try:
            return {"applied": False, "acceptable": True} | self._receipt(state, self.checked(state))
        except Rejected as refusal:
            raise Rejected(refusal.reasons) from None

    def apply(self, state: State) -> Data | Rejected:
        """A refusal is returned, so that it is logged."""
        store, lease = self.desk.store, self.lease
        earlier = any(entry.kind == "reply" for entry in store.transcript(lease.id))
        if self.data is not None and (
            not isinstance(self.sent, dict) or to_json(self.data) != to_json(self.sent)
        ):
            store.record(lease.id, "draft", to_json(self.data))
        store.record(lease.id, "reply", self.sent if isinstance(self.sent, str) else to_json(self.sent))
        try:
            patch = self.checked(state)
        except Rejected as refusal:
            self._refuse(state, refusal)
            return refusal
        receipt = self._receipt(state, patch)
        if self.more:
            store.record(lease.id, "filed", to_json([self.data, {}]))
            if lease.id not in state.open_tasks:
                enter_filed(self.desk, state, lease)
                keep_objections(store, state, lease)
            return {"applied": False, "filed": [*draft.pieces(self.role.reply, self.data or {})]} | receipt
        store.commit(patch)
        self.desk.jobs.cancel(state, lease.id)
        if earlier and getattr(patch.operations[0], "verdict", None) != "accept":
            keep_objections(store, state, lease, mended=True)
        self.role.follow_up(Filing(state, lease, self.desk, self.examined), self.readings[0])
        added = [item.id for item in patch.operations if not isinstance(item, o.Note)]
        return {"applied": True, "revision": state.revision, "added": added} | receipt

    def _receipt(self, state: State, patch: Patch) -> Data:
        return _premises_read(state, self.lease, patch) | (
            {"left_out": self.left_out} if self.left_out else {}
        )

    def _refuse(self, state: State, refusal: Rejected) -> None:
        store, lease = self.desk.store, self.lease
        store.record(lease.id, "refusal", "\n".join(refusal.reasons))
        if lease.id not in state.open_tasks:
            keep_objections(store, state, lease, last=lease.id in state.applied)
            return
        store.commit(Refusal(lease.id, tuple(refusal.reasons)))
        sound = len(self.readings) == 1 and self._patch(state, self.readings[0])[0]
        if sound and sound.operations and (stale := staleness(state, lease, sound)):
            self.desk.end(state, lease.id, "stale", stale[0])
        elif lease.model and _is_stuck(store, state, lease):
            detail = f"no valid reply in {state.refusals[lease.id]} tries: {' '.join(refusal.reasons)}"
            self.desk.end(state, lease.id, "fault", detail[:500])


def _premises_read(state: State, lease: Lease, patch: Patch) -> Data:
    """What each argument was read to rest on, and the claims that no argument is on file for."""
    new = {item.id: item for item in patch.operations}
    arguments = [item for item in patch.operations if isinstance(item, o.Inference)]
    read = [{"concludes": x.conclusion, "premises": o.citations(x.argument)} for x in arguments]
    named = [id for id, x in new.items() if not getattr(x, "parked", False)]
    named += [id for x in arguments for id in o.citations(x.argument)]
    named += [x.conclusion for x in patch.operations if isinstance(x, o.Route)]
    named += [lease.claim] if lease.claim and lease.role not in CHECKING else []
    argued = {x.claim for x in arguments} | {getattr(x, "supersedes", "") for x in patch.operations}
    open_claims = [
        id
        for id in dict.fromkeys(map(o.claim_of, named))
        if isinstance(new.get(id) or state.objects.get(id), o.Claim)
        and id not in argued
        and all(fallen(state, x.id) for x in state.arguments.get(id, ()))
    ]
    return {"read": read, "open": open_claims} if read or open_claims else {}


def _is_stuck(store: Store, state: State, lease: Lease) -> bool:
    """A model that mends some of what it is told is getting on."""
    entries, repairs = store.transcript(lease.id), settings_of(state).repairs
    refusals = Counter(
        x.text for at, x in enumerate(entries) if x.kind == "refusal" and entries[at - 1].kind == "reply"
    )
    return max(refusals.values()) > repairs or state.refusals[lease.id] > max(repairs, MOST_REFUSALS)


def enter_filed(desk: "Desk", state: State, lease: Lease) -> None:
    """Enter the pieces that a task has filed, as far as they still fit the run, since it is cut off."""
    (filed, kept), kind = drafts_of(desk.store, lease.id), role(lease.role).reply
    if not (filed and role(lease.role).piecemeal):
        return
    whole = _UNFINISHED | draft.renamed(filed, state.objects)

    def without(titles: Iterable[str]) -> Patch | None:
        with suppress(Rejected):
            data = draft.Draft(kind, whole).merged({"drop": [*titles]})
            return Submission(desk, lease, data | {"drop": "all"}).checked(state)
        return None

    left = [] if without([]) else [*draft.pieces(kind, whole)]
    # A piece may need a later one, so each is tried again for as long as any gets in.
    while fitting := next((title for title in left if without(x for x in left if x != title)), None):
        left.remove(fitting)
    if patch := without(left):
        desk.store.commit(replace(patch, partial=True))
        rest = draft.Draft(kind, kept).merged({"drop": [*draft.pieces(kind, filed)]})
        desk.store.record(lease.id, "filed", to_json([{}, rest]))
