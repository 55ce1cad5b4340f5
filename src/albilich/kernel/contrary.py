"""The one rule for contrary evidence: it is ruled on before the problem counts as solved."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from albilich.kernel import objects as o
from albilich.kernel.events import View
from albilich.kernel.identity import home
from albilich.kernel.meaning import Meanings, sense_of
from albilich.kernel.objections import arguments_for
from albilich.kernel.state import State
from albilich.kernel.status import fallen, reach, stands, withdrawn


def opposing(state: State, route: o.Route, other: o.Route) -> list[o.Inference]:
    """The arguments that speak against a route: for another answer, or against its own in other words."""
    differs = other.position[:2] != route.position[:2]
    alike = route.answers_like(other) or other.stance == route.stance != "answers"
    twins = state.twins[other.conclusion] if other is not route and state.ask_the_same(route, other) else ()
    return [i for twin in twins for i in state.arguments[twin] if (alike if i.refutes else differs)]


def _alike(state: State) -> dict[str, list[str]]:
    """An import's copy names its problem, which an amendment may since have made ours."""
    groups, found = defaultdict[tuple[str, ...], list[str]](list), {}
    for claim in state.all(o.Claim):
        found[claim.id] = groups[tuple(map(o.wording, home(state, claim.statement)))]
        found[claim.id].append(claim.id)
    return found


def refutations(state: State, spine: Iterable[str]) -> list[o.Inference]:
    """The arguments on the other side of any claim of a spine, or against a source in its very words."""
    ours = [state.the(o.Inference, id) for id in spine]
    found = [other for i in ours for other in state.all_sides(i.claim) if other.refutes != i.refutes]
    cited = (s for i in ours for s in state.sources[i.id])
    claims = (c for s in cited for c in state.worded.get(o.wording(state.the(o.Source, s).statement), ()))
    if state.amended:
        alike = state.derived(_alike)
        copies = ((i, c) for i in ours for c in alike[i.claim] if c not in state.twins[i.claim])
        found += [
            other for i, claim in copies for other in state.arguments[claim] if other.refutes != i.refutes
        ]
    return found + [i for claim in dict.fromkeys(claims) for i in state.arguments[claim] if i.refutes]


def unsettled(state: State, arguments: Iterable[o.Inference]) -> list[o.Inference]:
    """Those that await a review, or would hold if all that awaits one were accepted. No pause matters."""
    alive = [i for i in arguments if not fallen(state, i.id)]
    hoped = _hoped(state, (premise for i in alive for premise in state.premises[i.id]))
    return [i for i in alive if not stands(state, i.id) or _premises(state, i.id) <= hoped]


def _first(state: State, literal: str) -> str:
    """The same statement under its first id."""
    claim = o.claim_of(literal)
    return literal.removesuffix(claim) + state.twins[claim][0]


def _premises(state: State, inference: str) -> set[str]:
    return {_first(state, premise) for premise in state.premises[inference]}


def _hoped(state: State, literals: Iterable[str]) -> set[str]:
    """What follows from the arguments under these that have not fallen, whichever ids they use."""
    missing: dict[str, set[str]] = {}
    users: dict[str, list[str]] = defaultdict(list)

    def cited(literal: str) -> Iterator[str]:
        for id in arguments_for(state, literal):
            if not fallen(state, id):
                missing[id] = _premises(state, id)
                for premise in missing[id]:
                    users[premise].append(id)
                    yield premise

    def conclusions(ids: Iterable[str]) -> list[str]:
        return [_first(state, state.the(o.Inference, id).conclusion) for id in ids if not missing[id]]

    def follows(literal: str) -> list[str]:
        for id in users[literal]:
            missing[id].discard(literal)
        return conclusions(users[literal])

    needed = reach((_first(state, literal) for literal in literals), cited)
    return set(reach([*conclusions(missing), *(x for x in needed if _is_cited(state, x))], follows))


def _is_cited(state: State, literal: str) -> bool:
    """Whether a source that a solution could rest on says it, word for word."""
    claim = state.get(o.Claim, literal)
    sources = state.sources_worded.get(o.wording(claim.statement), ()) if claim else ()
    alive = (id for id in sources if not withdrawn(state, id))
    return any(state.standing[id] != "recalled" or state.quotation(id) for id in alive)


def rivals(state: State, route: o.Route) -> list[o.Route]:
    """However they were judged: a conclusion that does not settle the problem may still contradict this."""
    against = {other: opposing(state, route, other) for other in state.all(o.Route)}
    evidence = set(unsettled(state, {i: None for found in against.values() for i in found}))
    return [other for other, found in against.items() if not evidence.isdisjoint(found)]


def _senses_seen(state: State, view: View, route: o.Route) -> set[tuple[str, ...]]:
    """The definitions with which a verifier read this route's conclusion, as its own or as a rival."""
    twins = state.twins[route.conclusion]
    shown = [id for id in view.against if state.the(o.Inference, id).conclusion in twins]
    return {view.meanings.get(id, ()) for id in ([route.conclusion] if view.judged == route.id else shown)}


def ruling(
    state: State, route: o.Route, spine: Collection[str], rival: o.Route
) -> tuple[o.Integration, bool] | None:
    """The latest verdict by a verifier who saw both as they now read, and whether they can hold together."""
    against = unsettled(state, opposing(state, route, rival))
    refuting = {i.id for i in against if i.refutes}
    # A refutation of the same answer is met by this route's own verifier, who must object if it applies.
    same = len(refuting) == len(against) if against else rival.position == route.position
    verdicts = [(verdict, rival.id) for verdict in state.verdicts(route.id)]
    for verdict in () if same else state.verdicts(rival.id):
        # The rival's verifier cannot meet such a refutation, but can still find a conflict.
        if not refuting or (route.id not in verdict.agrees_with and state.lease_of(verdict.id).view):
            verdicts.append((verdict, route.id))
    senses = {
        route: {Meanings(state, spine).of(route.conclusion)},
        rival: {sense_of(state, i) for i in against if not i.refutes},
    }
    for verdict, other in sorted(verdicts, key=lambda pair: -state.age[pair[0].id]):
        lease, agrees = state.lease_of(verdict.id), other in verdict.agrees_with
        if (view := lease.view) is None:
            # Format 1 did not record who saw what. Only its last word counts, on a rival judged before.
            known = all(state.born[i.id] <= state.upgraded for i in against)
            judged = any(state.age[x.id] < state.age[verdict.id] for x in state.on(other, o.Integration))
            if verdict.settles or agrees:
                kept = state.excused.issuperset(spine)
                return (verdict, True) if known and kept and (same or (agrees and judged)) else None
        elif lease.spine[-1] not in view.steps:
            continue  # of a proof in parts, the last rules
        elif same:
            objected = any(isinstance(x, o.Debt) for x in state.origin[verdict.id].operations)
            if not objected and refuting <= {*view.against} and {*lease.spine} == {*spine}:
                return verdict, True
        elif other in view.rivals and (verdict.settles or agrees):
            seen = all(now <= _senses_seen(state, view, r) for r, now in senses.items())
            if seen and refuting <= {*view.against}:
                return verdict, agrees
            if not agrees:
                return None  # an older agreement does not outlive a conflict, in whatever sense
    return None


def contrary(state: State, route: o.Route, spine: Collection[str]) -> list[str]:
    """The routes and the refutations that keep this route from counting."""
    ruled = ((rival, ruling(state, route, spine, rival)) for rival in rivals(state, route))
    found = [rival.id for rival, verdict in ruled if not (verdict and verdict[1])]
    return found + [i.id for i in unsettled(state, refutations(state, spine))]
