"""Finds out what is known, and quotes it."""

from collections.abc import Iterator

from albilich.audit.edition import cited
from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.meaning import definitions_for
from albilich.kernel.outcome import spine_of
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.kernel.status import recalled, status_of
from albilich.planning.exploration import results
from albilich.planning.history import history_of
from albilich.planning.obligation import CHECK, PLAN, RESEARCH, Obligation
from albilich.planning.prior_work import PRIOR, pending, searchable_since
from albilich.planning.research import (
    is_researching,
    proposed,
    still_matters,
)
from albilich.planning.settings import settings_of
from albilich.roles import _prior_work
from albilich.roles._contribution import (
    NewNote,
    NewQuotation,
    NewSource,
    noted,
    quoted,
    stated,
)
from albilich.roles._packet import Packet
from albilich.roles._prior_work import NewPrecedent
from albilich.roles.role import Filing, Role
from albilich.tasks.schema import Many, Record, Text

NAME = "literature"
SOURCE_TRIES = 2


class Reply(Record, frozen=True):
    summary: Text
    sources: Many[NewSource] = ()
    quotations: Many[NewQuotation] = ()
    notes: Many[NewNote] = ()
    precedents: Many[NewPrecedent] = ()


def _owed(state: State) -> Iterator[Obligation]:
    yield from (Obligation(PRIOR, NAME, claim) for claim in pending(state))
    if not settings_of(state).searchable:
        return
    done = history_of(state).done
    if is_researching(state):
        yield from proposed(
            state, "request", NAME, (note for note in state.all(o.Note) if note.kind == "request")
        )
        if not done["survey", o.ROOT]:
            yield Obligation("survey", NAME, o.ROOT)
    since = searchable_since(state)
    wanted = recalled(state, (id for i in state.integrations.values() for id in spine_of(state, i)))
    wanted += recalled(state, status_of(state).spine(*results(state)))
    for source, tries in (dict.fromkeys(wanted, SOURCE_TRIES) | dict.fromkeys(cited(state), 1)).items():
        if state.the(o.Source, source).is_unstated:
            continue
        if sum(revision > since for revision in done["source", source]) < tries and not state.quotation(
            source
        ):
            yield Obligation("source", NAME, source)


def _packet(state: State, lease: Lease, _: Texts) -> Iterator[str]:
    if lease.duty == PRIOR:
        yield from _prior_work.packet(state, lease)
        return
    p, target = Packet(state, lease), state.objects[lease.target]
    if isinstance(target, o.Source):
        p.shown.add(target.id)
        ask = f"A proof relies on the recalled source `{target.id}`. Find its text, and attach a quotation."
        if state.origin[target.id].role == AUTHOR:
            ask += " A paper under audit cites it: attach the cited passage even if it says something else."
        yield f"# Your task\n\n{ask}\n\n{fenced(target.text)}"
        yield from p.listed("Definitions", p.objects(definitions_for(state, [target.id])), 3_000, 1_500)
        debts = [debt for q in state.on(target.id, o.Quotation) for debt in state.owed.get(q.id, ())]
        yield from p.listed("Why earlier quotations were rejected", p.objects(debts), 3_000, 1_500)
    elif isinstance(target, o.Note):
        yield f"# Your task\n\nThe team asks for this:\n\n{fenced(target.text)}"
    else:
        yield "# Your task\n\nIs this already settled? Record the few known results that bear most on it."
    if lease.claim:
        yield from p.claim(lease.claim)
    yield from p.hints([target.id, *p.frontier.above(lease.claim)])
    earlier = [n for n in reversed(state.all(o.Note)) if state.origin[n.id].role == NAME]
    yield from p.listed("Earlier searches", earlier, 2_000)
    yield from p.listed("Sources on file", state.all(o.Source)[::-1], 3_000, 300)


def _patch(filing: Filing, reply: Reply) -> Iterator[o.Operation]:
    if filing.lease.duty == PRIOR:
        yield _prior_work.survey(filing, reply.summary, reply.precedents)
    else:
        yield from filing.notes(
            "summary", reply.summary, *(f"{x.citation}: {x.text}" for x in reply.precedents)
        )
    yield from (*stated(*reply.sources), *quoted(filing, reply.quotations), *noted(filing, reply.notes))


ROLE = Role(
    name=NAME,
    duties={"source": (CHECK, 2), "survey": (PLAN, 1), "request": (RESEARCH, 1), PRIOR: (CHECK, 3)},
    owed=_owed,
    is_wanted=lambda state, work: work.duty == PRIOR or still_matters(state, work),
    kits=("state", "library", "outside"),
    supplements=lambda _, lease: ["_prior_work"] * (lease.duty == PRIOR),
    packet=_packet,
    piecemeal=True,
    reply=Reply,
    patch=_patch,
    examine=lambda workshop, lease, reply: _prior_work.confirmed(workshop, lease, reply.precedents),
)
