"""Answers a person's question about the run. No plan offers its work, or waits for it."""

import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.contents import NUMBERED
from albilich.kernel.events import ASK, Lease
from albilich.kernel.objections import OBJECTIONABLE, bare
from albilich.kernel.outcome import Verdict, verdicts_of
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.kernel.status import recalled
from albilich.planning.obligation import PLAN, Obligation
from albilich.planning.settings import settings_of
from albilich.reports import exploration
from albilich.reports.describe import line
from albilich.roles._packet import Packet
from albilich.roles.role import Filing, Role
from albilich.store.search import text_of, words
from albilich.tasks.schema import Many, Record, Text

NAME = "guide"
ROOM = 12_000
"""Characters, for the run and again for the conversation. All else is a `lookup` away."""
_NEAREST = 8
_STEERED = (o.Claim, o.Route, o.Root)


class Proposal(Record, frozen=True):
    action: o.Proposable
    text: Text
    on: Annotated[str, Meta(description="An id. By default, the whole problem.")] = o.ROOT


class Reply(Record, frozen=True):
    bare = True

    summary: Text
    proposals: Many[Proposal] = ()


def answer_to(state: State, inquiry: str) -> o.Explanation | None:
    return next(iter(state.on(inquiry, o.Explanation)), None)


def to_answer(inquiry: str) -> Obligation:
    return Obligation(ASK, NAME, inquiry)


def waiting(state: State) -> list[Obligation]:
    """The questions that are left for an outside worker. One that was put to a model stays with it."""
    unanswered = [x.id for x in state.all(o.Inquiry) if not answer_to(state, x.id)]
    taken = (t for t in state.tasks.values() if t.duty == ASK and (t.model or t.id in state.open_tasks))
    held = {task.target for task in taken} if unanswered else ()
    return [to_answer(id) for id in unanswered if id not in held]


def _conversation(state: State, inquiry: o.Inquiry) -> Iterator[str]:
    turns, room = list[str](), ROOM
    while earlier := state.get(o.Inquiry, inquiry.follows):
        inquiry, answer = earlier, answer_to(state, earlier.id)
        said = (
            f"{answer.text}\n\n{answer.proposal and 'Proposed: '}{answer.proposal}" if answer else "(None.)"
        )
        turn = f"The user asked:\n\n{fenced(inquiry.text)}\n\nThe answer:\n\n{fenced(said.strip())}"
        if (room := room - len(turn)) < 0 and turns:
            turns.append("Earlier questions are left out.")
            break
        turns.append(turn)
    if turns:
        yield "\n\n".join(["# The conversation so far", *reversed(turns)])


def _nearest(state: State, question: str) -> list[o.Object]:
    """The objects that it names, and then the failures that share most words with it."""
    named = [state.objects[id] for id in re.findall(r"\w(?:[\w.-]*\w)?", question) if id in state.objects]
    wanted = {word for word in words(question) if len(word) > 3}
    failures = [*state.all(o.Debt), *(note for note in state.all(o.Note) if note.kind == "dead_end")]
    shared = {x: len(wanted.intersection(words(text_of(x) or ""))) for x in failures[::-1][:500]}
    return [*dict.fromkeys([*named, *sorted(shared, key=lambda x: -shared[x])[:_NEAREST]])]


def _outcome(state: State, verdict: Verdict) -> str:
    if settings_of(state).manuscript:
        from albilich.audit.standing import standing_of

        return "This run audits a paper.\n\n" + fenced("\n".join(standing_of(state).lines(2 * _NEAREST)))
    sources = ", ".join(recalled(state, verdict.spine))
    along = f", along `{verdict.route.id}`" if verdict.route else ""
    asked = line(state, state.objects[verdict.question]) if verdict.question != o.ROOT else "The problem"
    return f"- {asked}: `{verdict.outcome}`{along}{sources and ', on the unchecked sources '}{sources}."


def _packet(state: State, lease: Lease, _: Texts) -> Iterator[str]:
    p, inquiry = Packet(state, lease, ROOM), state.the(o.Inquiry, lease.target)
    yield "# The outcome\n\n" + "\n".join(_outcome(state, verdict) for verdict in verdicts_of(state).values())
    yield from p.listed(
        "What the question names, and what has failed", _nearest(state, inquiry.text), 4_000, 400
    )
    if conjectures := "\n".join(exploration.lines(state)):
        yield f"# How the conjectures stand\n\n{fenced(conjectures)}"
    yield from p.hints(None)
    yield from p.state_of_work()
    yield from _conversation(state, inquiry)
    yield f"# Your task\n\nAnswer the user's question:\n\n{fenced(inquiry.text)}"


def _false_links(state: State, text: str) -> Iterator[str]:
    """An id of the harness's own form is a link, with or without its brackets."""
    plain = (word for word in re.findall(r"(?<![\w.-])[a-z]+-\d+\b", text) if NUMBERED.fullmatch(word))
    for id in dict.fromkeys(
        [*map(o.claim_of, o.citations(text)), *(x for x in plain if x not in state.tasks)]
    ):
        if id not in state.objects:
            yield f"{id[:90]!r} names no object of this run: use `search_state`, and one id to a bracket"


def _patch(filing: Filing, reply: Reply) -> Iterator[o.Explanation]:
    state, id = filing.state, filing.id(o.Explanation)
    filing.reasons += _false_links(state, "\n".join([reply.summary, *(x.text for x in reply.proposals)]))
    if answer_to(state, filing.lease.target):
        filing.reasons.append("the question has been answered meanwhile")
    if not reply.proposals:
        yield o.Explanation(id, filing.lease.target, reply.summary)
        return
    proposal, *others = reply.proposals
    target = state.objects.get(on := bare(proposal.on))
    kinds = (o.Claim, *OBJECTIONABLE) if proposal.action in ("challenge", "retract") else _STEERED
    if others:
        filing.reasons.append("an answer has at most one proposal")
    if not isinstance(target, kinds):
        names = ", ".join(kind.__name__.lower() for kind in kinds)
        filing.reasons.append(f"the `on` of a {proposal.action} is the id of one of these: {names}")
    yield o.Explanation(id, filing.lease.target, reply.summary, proposal.action, on, proposal.text)


ROLE = Role(
    name=NAME,
    duties={ASK: (PLAN, 1)},
    owed=lambda _: (),
    is_wanted=lambda *_: False,
    kits=("state", "library"),
    packet=_packet,
    reply=Reply,
    patch=_patch,
)
