"""An attempt on a claim or on the problem: its packet, and a reply that may hold arguments."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from albilich.kernel import objects as o
from albilich.kernel.objections import debts_to_rule_on, lineage
from albilich.kernel.status import fallen
from albilich.planning.checks import conflicts
from albilich.planning.notebook import current_notes, is_advice
from albilich.planning.obligation import AFRESH, BLIND
from albilich.roles._contributed import from_the_user
from albilich.roles._contribution import (
    BestResult,
    NewClaim,
    NewDefinition,
    NewInference,
    NewNote,
    NewQuotation,
    NewRoute,
    NewSource,
    nominated,
    noted,
    quoted,
    stated,
)
from albilich.roles._jobs import workbench
from albilich.roles._packet import Packet
from albilich.roles.role import Filing
from albilich.tasks.schema import Blank, Many, Record, Text

_MODES = {
    "think": "Put thought first: look for the structural reason, and compute only to test it.",
    "compute": "Experiment first: work out examples, look for the pattern or a counterexample, then prove.",
    "search": "Start from what is known: find the published results and methods that come nearest.",
}


class Attempt(Record, frozen=True):
    summary: Text
    definitions: Many[NewDefinition] = ()
    claims: Many[NewClaim] = ()
    inferences: Many[NewInference] = ()
    routes: Many[NewRoute] = ()
    sources: Many[NewSource] = ()
    quotations: Many[NewQuotation] = ()
    notes: Many[NewNote] = ()
    best_results: Many[BestResult] = ()
    requests: Annotated[Many[Text], Meta(description="Precise results to look for in published work.")] = ()
    remembered: Annotated[
        Blank, Meta(description="What you remembered of this problem or its solution, and from where.")
    ] = ""
    ill_posed: Annotated[
        Text | None, Meta(description="What the problem lacks, if it cannot be answered as set.")
    ] = None


def _repair(p: Packet, own: list[str]) -> Iterator[str]:
    """Every objection, and the argument that met them last. These may take the whole packet."""
    state = p.state
    attempts = sorted((i for c in own for i in state.arguments[c]), key=lambda i: -state.age[i.id])
    failed = [i for i in attempts if fallen(state, i.id) or state.is_blocked(i.id)]
    owners = [i.id for i in attempts] if p.lease.claim else [r.id for r in reversed(state.all(o.Route))]
    owners += [*own, *(source for i in attempts for source in state.sources[i.id])]
    # What the user has withdrawn, anywhere, is not to come back under another name.
    owners += [s.on for s in reversed(state.all(o.Steering)) if s.action == "retract" and s.text]
    debts = [debt for owner in owners for debt in state.owed.get(owner, ())]
    debts += debts_to_rule_on(state, failed[0].id) if failed else ()
    # The older objections of a long history must leave room for the proof.
    needed = sum(len(i.argument) + 1_000 for i in failed[:1]) / p.size
    share = 1 - needed if needed < 0.75 else 1
    yield from p.whole("Objections that a new attempt must meet", p.objects(debts), share)
    remarks = p.notes([i.id for i in failed[:1]], "remark")
    yield from p.whole("The last attempt, which failed", [*failed[:1], *remarks])
    clash = [route for pair in conflicts(state) for route in pair]
    yield from p.whole("Routes that a verifier found to contradict each other", clash, 0.1)
    yield from p.listed("Arguments on file for this claim", attempts, p.size // 40, 0)


def attempt_packet(p: Packet, ask: str) -> Iterator[str]:
    state, claim = p.state, p.lease.claim
    own, above = lineage(state, claim) if claim else [o.ROOT], p.frontier.above(claim)
    yield f"# Your task\n\n{ask}\n\n{_MODES.get(p.lease.mode or '', '')}".rstrip()
    if claim:
        yield from p.claim(claim)
    yield from p.hints([*own, *above] if claim else None)
    if p.lease.duty == BLIND:
        return
    yield from _repair(p, own)
    yield from from_the_user(p, own, above)
    near = {*own, *above}
    advice = [note for note in current_notes(state) if note.on in near and is_advice(state, note)]
    yield from p.whole("Advice, newest first", advice, 0.5)
    yield from p.notebook(0.35, [*own, *above])
    routes = [route for route in reversed(state.all(o.Route)) if not claim or route.id in near]
    served = [*routes[:3], *p.objects(above[1:-1][:3]), *routes[3:]]
    yield from p.whole("What it serves" if claim else "Routes on file", served, 0.06)
    if p.lease.target == o.ROOT:
        yield from p.under_way()
    if not claim:
        yield from p.whole("Open claims", p.objects(p.frontier.leaves), 0.06)
    yield from p.counted(workbench(state))
    yield from p.summaries(0.12, own)
    attempts = [i for c in own for i in reversed(state.arguments[c])][:2]
    first = p.named_in(ask, *(note.text for note in advice[:3]))
    first += [x for i in attempts for x in (*state.premises[i.id], i.id)]
    first += [route.conclusion for route in routes[:3] if not claim]
    about = state.the(o.Claim, claim).text if claim else state.the(o.Root, p.lease.question).text
    yield from p.results(f"{ask} {about}", first, proofs=p.lease.duty != AFRESH)


def attempt_patch(filing: Filing, reply: Attempt) -> Iterator[o.Operation]:
    yield from filing.notes("summary", reply.summary)
    yield from stated(
        *reply.definitions, *reply.claims, *reply.routes, *reply.sources, question=filing.lease.question
    )
    yield from quoted(filing, reply.quotations)
    for index, item in enumerate(reply.inferences, 1):
        if bool(item.proves) == bool(item.refutes):
            filing.reasons.append(f"argument {index} needs exactly one of `proves` and `refutes`")
            continue
        claim = item.proves or item.refutes or ""
        yield o.Inference(filing.id(o.Inference), claim, item.argument, not item.proves, item.credit)
    yield from filing.notes("request", *reply.requests)
    yield from filing.notes("remembered", reply.remembered.strip())
    yield from filing.notes("ill_posed", reply.ill_posed, on=o.ROOT)
    yield from noted(filing, reply.notes)
    yield from nominated(filing, reply.best_results, reply.claims)
