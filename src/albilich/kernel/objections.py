"""The one rule for objections: each stays on what it locates until someone else rules on it."""

import re
from collections.abc import Collection, Iterator
from typing import Any, get_args

from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING, HARNESS
from albilich.kernel.events import Lease, Patch, View
from albilich.kernel.meaning import definitions_for, definitions_of_answer, readings_in
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State, faults_source
from albilich.kernel.status import fallen, inferences_under, reach, withdrawn

MAX_FINDINGS = 250
_APPROVAL = re.compile(r"\W*(accept(ed)?|exact|equivalent|stronger)\W*", re.IGNORECASE)
"""Any other verdict may be a rejection."""
PASSIVE = (o.Claim, o.Definition, o.Computation)
"""These have no reviewer, so an objection to one is ruled on for each argument that it bears on."""
OBJECTIONABLE = (o.Inference, o.Source, o.Quotation, o.Formalization, o.Route, *PASSIVE)


def lineage(state: State, claim: str) -> list[str]:
    """A claim, those that it supersedes, and any with the same wording: a new id sheds no history."""

    if len(state.twins[claim]) == 1 and not state.the(o.Claim, claim).supersedes:
        return [claim]

    def earlier(first: str) -> Iterator[str]:
        return (state.twins[old][0] for c in state.twins[first] if (old := state.the(o.Claim, c).supersedes))

    return [c for first in reach([state.twins[claim][0]], earlier) for c in reversed(state.twins[first])]


def quotations_for(state: State, source: str) -> list[o.Quotation]:
    """For it, or for any source in its words."""
    return [quotation for twin in state.twins[source] for quotation in state.on(twin, o.Quotation)]


def predecessors(state: State, id: str, *, later: bool = True, cited: bool = True) -> list[str]:
    """All whose faults this may share: other attempts at the same thing, and what it is made of."""
    match item := state.objects[id]:
        case o.Inference():
            claims = lineage(state, item.claim)
            attempts = (i.id for claim in claims for i in state.arguments[claim] if i.refutes == item.refutes)
            found = [other for other in attempts if later or _may_precede(state, other, id)]
            found += [cause for other in found if other != id for cause in downfall(state, other)]
            found += [] if item.refutes else (s for claim in claims for s in _sources_saying(state, claim))
            found += [x for source in _ungranted(state, id) if cited for x in predecessors(state, source)]
            found += [*claims, *_same_jobs(state, state.computations[id]), *definitions_for(state, [id])]
        case o.Source():
            found = [*state.twins[id], *_as_claim(state, item)]
        case o.Quotation():
            found = [*(q.id for q in quotations_for(state, item.on)), *predecessors(state, item.on)]
        case o.Formalization():
            found = [f.id for f in state.on(item.on, o.Formalization) if withdrawn(state, f.id)]
        case o.Route():
            claims = lineage(state, item.conclusion)
            routes = (r for r in state.all(o.Route) if state.ask_the_same(r, item))
            found = [r.id for r in routes if r.answers_like(item) or r.conclusion in claims]
            found += definitions_of_answer(state, item)
            if any(d.reading and d.id in state.owed for d in state.all(o.Definition)):
                steps = (i.id for i in inferences_under(state, [item.conclusion]) if not fallen(state, i.id))
                found += readings_in(state, steps)
        case _:
            found = []
    return [other for other in dict.fromkeys(found) if other != id]


def _ungranted(state: State, id: str) -> list[str]:
    return [source for source in state.sources.get(id, ()) if state.standing[source] != "granted"]


def _sources_saying(state: State, claim: str) -> list[str]:
    return state.sources_worded.get(o.wording(state.the(o.Claim, claim).statement), [])


def _as_claim(state: State, source: o.Source) -> list[str]:
    """The claims in its words, and their proofs: to cite a statement sheds no objection to it."""
    first = state.worded.get(o.wording(source.statement), ())[:1]
    claims = [claim for twin in first for claim in lineage(state, twin)]
    return [*claims, *(i.id for claim in claims for i in state.arguments[claim] if not i.refutes)]


def downfall(state: State, inference: str) -> list[str]:
    """What else holds the objections through which an argument fell."""
    sources = [source for source in state.sources[inference] if withdrawn(state, source)]
    debts = (debt for id in (inference, *sources) for debt in state.upheld.get(id, ()))
    return [*sources, *(state.the(o.Debt, debt).on for debt in debts)]


def _may_precede(state: State, other: str, id: str) -> bool:
    """Nothing tells when another run's argument was written."""
    return state.born[other] <= state.born[id] or state.is_imported(state.origin[other])


def _same_jobs(state: State, ids: tuple[str, ...]) -> list[str]:
    """These computations, and any other run of their code."""
    scripts = {(job.code, job.cases) for job in (state.the(o.Computation, id) for id in ids)}
    return [job.id for job in (state.all(o.Computation) if ids else ()) if (job.code, job.cases) in scripts]


def _is_inherited(state: State, id: str, heir: str, judged: Collection[str]) -> bool:
    """Unless a verdict on one of the `judged` has closed it."""
    if any(verdict.on in judged for verdict in state.closed.get(id, ())):
        return False
    # That another conclusion fell short says nothing of this one. Its verifier is shown it all the same.
    debt, verdict = state.the(o.Debt, id), state.origin[id].operations[0]
    route = state.get(o.Route, debt.on)
    fell_short = isinstance(verdict, o.Integration) and shortfall_text(verdict.relation, "") in debt.text
    if route and fell_short and state.the(o.Route, heir).conclusion not in state.twins[route.conclusion]:
        return False
    return heir not in state.excused or state.born[id] > state.upgraded


def debts_to_rule_on(state: State, id: str, *, later: bool = True) -> tuple[str, ...]:
    """Its own open debts, and those of its predecessors that no review of it has closed.

    It cannot have copied an argument that came `later`, so a finished review is not reopened for one.
    """
    if not (state.owed or state.upheld):
        return ()
    debts = list(state.owed.get(id, ()))
    # A ruling on a source meets only what comes through that source.
    ways = [(predecessors(state, id, later=later, cited=False), [id])]
    for source in _ungranted(state, id):
        ways.append(
            (predecessors(state, source), [id, source, *(q.id for q in state.on(source, o.Quotation))])
        )
    for others, judged in ways:
        # One that felled an argument outlives its dismissal for another.
        theirs = (x for other in others for x in (*state.owed.get(other, ()), *state.upheld.get(other, ())))
        debts += (debt for debt in theirs if _is_inherited(state, debt, id, judged))
    return tuple(dict.fromkeys(debts))


def is_gone(state: State, id: str) -> bool:
    return fallen(state, id) if id in state.premises else withdrawn(state, id)


def deadlocks(state: State) -> list[str]:
    """What only the user can rule on now."""
    return [id for id in state.deadlocked if not is_gone(state, id)]


def is_open(state: State, debt: o.Debt) -> bool:
    """Whether it is neither dismissed nor, where its owner will get no ruling, met by an heir."""
    if debt.id not in state.owed.get(debt.on, ()):
        return False
    return debt.id not in state.closed or not (
        is_gone(state, debt.on) or isinstance(state.objects[debt.on], PASSIVE)
    )


def arguments_for(state: State, *literals: str) -> list[str]:
    """Under any id, accepted or not."""
    twins = (x.removesuffix(o.claim_of(x)) + twin for x in literals for twin in state.twins[o.claim_of(x)])
    found = (i for twin in twins for i in state.arguments[o.claim_of(twin)] if i.conclusion == twin)
    return [i.id for i in found if not withdrawn(state, i.id)]


def bare(id: str) -> str:
    """However it is bracketed."""
    return o.claim_of(id.strip("[@] "))


def is_negated(id: str) -> bool:
    return id.strip("[@] ").startswith(o.NOT)


def _holders(state: State, claim: str) -> list[str]:
    """Its proofs, and the claim itself if it has none or has a successor, whose proof may be the older."""
    proofs = arguments_for(state, claim)
    return proofs if proofs and state.successor.keys().isdisjoint(state.twins[claim]) else [*proofs, claim]


def named(state: State, id: str) -> list[str]:
    """Where a challenge goes. A claim stands for all arguments about it, and keeps it for those to come."""
    negated = is_negated(id)
    if not state.get(o.Claim, id := bare(id)):
        return [id]
    refuting = arguments_for(state, o.NOT + id) or ([id] if negated else [])
    return [*dict.fromkeys([*_holders(state, id), *refuting])]


def _or_its_users(state: State, id: str) -> list[str]:
    """What a person granted is not for a model to judge, but its use is."""
    if state.standing.get(id) != "granted":
        return [id]
    return [user for user, sources in state.sources.items() if id in sources and not withdrawn(state, user)]


def located(state: State, lease: Lease, on: str | None) -> list[str]:
    """Where a checker's finding goes, given what it names. Raises Rejected if that is no part of its task."""
    judged, on = state.objects[lease.judged], bare(on or "")
    own = judged.on if isinstance(judged, o.Integration) else judged.id
    view, steps = lease.view or View(own), lease.spine or (lease.view.steps if lease.view else ())
    literals = {*view.premises, *(state.the(o.Inference, id).conclusion for id in steps)}
    used = {id for step in steps for id in (step, *state.sources[step], *state.computations[step])}
    if isinstance(judged, o.Route):
        # A route survives a fault in its proof, but not one in the reading or the answer that it gives.
        if on in (*definitions_of_answer(state, judged), *readings_in(state, steps)):
            return [own, on]
        used.update(definitions_for(state, steps))
    else:
        used.update(view.definitions, view.sources)
    if o.NOT + on in literals:
        found = named(state, o.NOT + on)
    elif on in literals:
        found = _holders(state, on)
    elif on in used:
        found = _or_its_users(state, on)
    elif on in ("", own, judged.id, o.ROOT, lease.question, lease.claim):
        found = []
    else:
        raise Rejected([f"a finding is on {on[:90]}, which is no part of what you judge: name one, or no id"])
    # A review that finds fault rejects what it judges.
    return found if found and isinstance(judged, o.Route) else [*dict.fromkeys([own, *found])]


def finding_text(where: str, problem: str) -> str:
    return f"{where}: {problem}" if where else problem


def shortfall_text(relation: str, reasoning: str) -> str:
    return f"The conclusion is {relation}, and does not settle the problem. {reasoning}"


def _text(item: dict[str, Any], key: str) -> str:
    value = item.get(key)
    return value[: o.MAX_TEXT].encode(errors="replace").decode() if isinstance(value, str) else ""


def _findings(reply: dict[str, Any], settled: bool, mended: bool) -> list[dict[str, Any]]:
    """The blocking findings of a reply that need not fit its schema. A rejected route is `settled`."""
    given = filter(None, map(reply.get, ("findings", "challenges")))
    lists = (value if isinstance(value, list | tuple) else [value] for value in given)
    found = [x if isinstance(x, dict) else {"problem": x} for value in lists for x in value[:MAX_FINDINGS]]
    found = [x if _text(x, "problem") else x | {"problem": str(x)} for x in found if x.get("kind") != "minor"]
    said, reasoning = (
        [str(reply[x]) for x in ("verdict", "relation") if reply.get(x)],
        _text(reply, "reasoning"),
    )
    relation = next((x for x in ("weaker", "different") if x in str(reply.get("relation")).lower()), None)
    if relation:
        short = not settled and all(x.get("on") for x in found)
        return (
            [*found, {"kind": "alignment", "problem": shortfall_text(relation, reasoning)}]
            if short
            else found
        )
    if found or mended or all(map(_APPROVAL.fullmatch, said)):
        return found
    return [
        {
            "problem": "\n\n".join(filter(None, (*(x for x in said if x != "reject"), reasoning)))
            or "It was rejected."
        }
    ]


def _places(state: State, lease: Lease, on: str) -> list[str]:
    targets = [id for id in named(state, on) if isinstance(state.objects.get(id), OBJECTIONABLE)]
    if not targets and lease.claim and lease.role not in CHECKING:
        targets = named(state, lease.claim)
    if lease.role in CHECKING:
        try:
            targets = located(state, lease, on)
        except Rejected:
            targets = [*located(state, lease, None), *targets]
    return targets


def unheard(state: State, lease: Lease, reply: object, *, mended: bool = False) -> Patch | None:
    """The objections in a reply that came too late or was refused, as challenges, unless they are on file."""
    if not isinstance(reply, dict):
        return None
    number, debts = Numbering(state), dict[tuple[str, str], o.Debt]()
    doubts: dict[tuple[str, str], None] = {}
    answer = state.endings.get(lease.id)
    applied = [getattr(x, "text", "") for x in answer.operations] if isinstance(answer, Patch) else []
    for finding in _findings(reply, lease.target in state.rejected, mended):
        where, problem = _text(finding, "where"), _text(finding, "problem")
        kind: o.DebtKind = finding["kind"] if finding.get("kind") in get_args(o.DebtKind) else "error"
        text = finding_text(where, problem)
        # The reply that was applied may have located it better, or made it a remark.
        places = [] if mended and text in applied else _places(state, lease, _text(finding, "on"))
        # A grant that nothing cites yet has no argument to hold the objection.
        doubts |= {(id, text): None for id in places if not _or_its_users(state, id)}
        for on in (id for place in places for id in _or_its_users(state, place)):
            since = (
                x for x in state.on(on, o.Debt) if state.born[x.id] > lease.base or x.id not in state.closed
            )
            said = [x.text for x in since if state.origin[x.id].worker == lease.worker]
            said += [x.reasoning for x in state.on(on, o.Review) if x.verdict == "reject"]
            if {text, problem}.isdisjoint(said) and (on, text) not in debts:
                debts[on, text] = o.Debt(number(o.Debt), on, kind, text, where)
    vouched = [bare(str(id)) for id in reply["standard"]] if isinstance(reply.get("standard"), list) else []
    asked = (id for id in (lease.view.asked if lease.view else ()) if id not in vouched)
    text = "A reviewer whose reply was not applied did not know this as a standard result."
    accepted = reply.get("verdict") == "accept"
    doubts |= {(id, text): None for id in asked if accepted or faults_source(debts.values(), id)}
    faulted = (debt.on for debt in debts.values() if debt.on in state.standing and lease.role in CHECKING)
    doubts |= {(id, text): None for id in faulted}
    new = ((id, text) for id, text in doubts if all(note.text != text for note in state.notes(id, "doubt")))
    added: tuple[o.Operation, ...] = (
        *debts.values(),
        *(o.Note(number(o.Note), id, "doubt", text) for id, text in new),
    )
    return Patch(HARNESS, lease.worker, state.revision, added) if added else None
