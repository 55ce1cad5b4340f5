"""What the checking roles share: findings, and the review of anything but a route."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from msgspec import Meta

from albilich.audit.edition import refile, unread
from albilich.audit.grants import regrant
from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.objections import bare, finding_text, is_gone, located
from albilich.kernel.objects import DebtKind
from albilich.kernel.state import State
from albilich.planning.checks import checks
from albilich.planning.contributed import is_stand_in
from albilich.planning.obligation import CHECK, Obligation
from albilich.roles.role import Filing, Role, Work
from albilich.tasks.schema import Blank, Many, Record, Text


class Finding(Record, frozen=True, kw_only=True):
    body, objects = "problem", True

    kind: Literal[DebtKind, "minor"]
    where: Blank = ""
    problem: Text
    on: Annotated[
        str | None, Meta(description="The id of what is at fault, if it is not what you judge.")
    ] = None


Uncredited = Annotated[
    Blank, Meta(description="Published work that the text repeats or follows without credit.")
]


class ReviewReply(Record, frozen=True, kw_only=True):
    # The verdict comes last, so that a model decides after it has checked.
    reasoning: Text
    findings: Many[Finding] = ()
    closes: Many[str] = ()
    standard: Annotated[
        Many[str], Meta(description="The ids of the recalled sources that are established in just that form.")
    ] = ()
    unlisted: Annotated[Many[Text], Meta(description="Classical named theorems used with no source.")] = ()
    uncredited: Uncredited = ""
    verdict: Literal["accept", "reject"]


def findings(filing: Filing, found: Iterable[Finding]) -> Iterator[o.Debt | o.Note]:
    for finding in found:
        text = finding_text(finding.where, finding.problem)
        try:
            places = located(filing.state, filing.lease, finding.on)
        except Rejected as refusal:
            filing.reasons += refusal.reasons
            places = located(filing.state, filing.lease, None)
        if finding.kind == "minor":
            yield o.Note(filing.id(o.Note), places[0], "remark", text, finding.where)
            continue
        yield from (o.Debt(filing.id(o.Debt), on, finding.kind, text, finding.where) for on in places)
        # It keeps its grant here, but is not to pass for standard in a run that imports it.
        if filing.state.standing.get(source := bare(finding.on or "")) == "granted":
            yield from filing.notes("doubt", text, on=source)


def owed_by(name: str, state: State) -> list[Obligation]:
    # Until an edited paper has been read, nothing says which of its arguments are out of date.
    return [] if state.derived(unread) else [work for work in state.derived(checks) if work.role == name]


def _is_wanted(state: State, work: Work) -> bool:
    if isinstance(state.objects[work.target], o.Integration):
        return work.target in state.integrations
    # A verdict on a stand-in could let the run be solved before its text has entered.
    return not (is_gone(state, work.target) or is_stand_in(state, work.target))


def _supplements(state: State, lease: Lease) -> list[str]:
    if lease.view and lease.view.lenient:
        return ["_verdict", "_audit"]
    kinds: dict[type, list[str]] = {o.Formalization: ["_faithfulness"], o.Integration: ["_implication"]}
    return ["_verdict", *kinds.get(type(state.objects[lease.target]), ())]


def _patch(filing: Filing, reply: ReviewReply) -> Iterator[o.Operation]:
    judged, standard = filing.lease.judged, tuple(map(bare, reply.standard))
    yield o.Review(filing.id(o.Review), judged, reply.verdict, reply.reasoning, reply.closes, standard)
    yield from findings(filing, reply.findings)
    yield from filing.notes("unlisted", *reply.unlisted, on=judged)
    yield from filing.notes("uncredited", reply.uncredited.strip(), on=judged)


def _file_again(filing: Filing) -> None:
    refile(filing.workshop.store, filing.state)
    regrant(filing.workshop.store, filing.state)


def reviewing(name: str) -> Role[ReviewReply]:
    """The roles that review differ only in their prompts, and in what the kernel gives them to judge."""
    return Role(
        name=name,
        duties=dict.fromkeys(("challenge", "review", "second_review"), (CHECK, 1)),
        owed=lambda state: owed_by(name, state),
        is_wanted=_is_wanted,
        kits=("cas",),
        supplements=_supplements,
        reply=ReviewReply,
        patch=_patch,
        follow_up=lambda filing, _: _file_again(filing),
    )
