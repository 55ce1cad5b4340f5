"""The proof graph: the problem, the claims and the sources, and what each needs."""

from collections.abc import Collection, Mapping

from albilich.kernel import objects as o
from albilich.kernel.filing import in_brief
from albilich.kernel.outcome import is_dead, verdicts_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen, reach, recalled, status_of, withdrawn
from albilich.planning.blockers import refuted_premises
from albilich.planning.frontier import frontier_of
from albilich.planning.research import partial_results
from albilich.reports import outline as b
from albilich.reports.passages import Passages, count
from albilich.reports.questions import title

MAX_WORDY = 40
"""In a larger graph a node shows only its name."""
NEIGHBOURS = 12
"""The most premises, and the most users, that a neighbourhood shows."""
Needs = dict[str, b.Edge]


def _leaves(state: State) -> set[str]:
    return set(frontier_of(state).leaves)


def _claim_look(state: State, claim: str) -> str:
    status, frontier = status_of(state), frontier_of(state)
    if (word := status.of(claim)) == "informally_verified":
        return "conditional" if status.conditional_on(claim) else "verified"
    if word != "open":
        return "formal" if word == "formally_verified" else word
    alive = [i for i in frontier.alive[claim] if not refuted_premises(state, i.id)]
    if any(i.id in state.acceptors and i.id not in status.steps for i in alive):
        return "challenged"
    if claim not in frontier.reachable:
        return "idle"
    if claim in state.derived(_leaves) or not alive:
        return "ready"
    return "reduced" if any(i.id in status.steps and not i.refutes for i in alive) else "review"


def look(state: State, id: str) -> str:
    """Of a question, a claim or a source."""
    if verdict := verdicts_of(state).get(id):
        return {"solved": "verified", "conditional": "conditional"}.get(verdict.outcome, "root")
    if id not in state.standing:
        return _claim_look(state, id)
    if state.is_blocked(id):
        return "withdrawn" if withdrawn(state, id) else "challenged"
    return "recalled" if state.standing[id] == "recalled" else "source"


def _needs(state: State, id: str) -> Needs:
    status, verdict = status_of(state), verdicts_of(state).get(id)
    edges: list[tuple[str, b.Edge]] = []
    for route in (x for x in state.all(o.Route) if x.question == id) if verdict else ():
        unsettled: b.Edge = "failed" if is_dead(state, status, route) else "pending"
        edges.append((route.conclusion, "accepted" if verdict and route == verdict.route else unsettled))
    for inference in state.arguments.get(id, ()):
        kind: b.Edge = "failed" if fallen(state, inference.id) else "pending"
        kind = "accepted" if inference.id in status.steps else kind
        kind = "failed" if refuted_premises(state, inference.id) else kind
        cited = (*state.premises[inference.id], *state.sources[inference.id])
        edges += [(o.claim_of(other), kind) for other in cited]
    # Of several edges between two nodes, the last, and so the strongest, is kept.
    best = dict(sorted(edges, key=lambda edge: ("failed", "pending", "accepted").index(edge[1])))
    return {other: best[other] for other, _ in edges}


def spine(state: State) -> set[str]:
    """The proof; failing that, what the live routes need; failing that, the partial results."""
    verdicts = verdicts_of(state)
    status, frontier, steps = (
        status_of(state),
        frontier_of(state),
        [id for x in verdicts.values() for id in x.spine],
    )
    wanted = frontier.branch(*(route.id for route in frontier.live if not verdicts[route.question].route))
    settled = [x for claim in wanted for x in (claim, o.NOT + claim) if x in status.proof]
    steps += status.spine(*(settled if wanted or steps else partial_results(state)))
    return {*wanted, *(x for id in steps for x in (state.the(o.Inference, id).claim, *state.sources[id]))}


def _folded(state: State, needs: dict[str, Needs]) -> dict[str, int]:
    """Cuts off what lies under each verified claim. Gives the number of premises that each has lost."""
    proof = status_of(state).proof
    under = {other for edges in needs.values() for other in edges}
    tops = [id for id in needs if id not in under]
    hidden = reach(tops, needs.__getitem__).keys() - reach(tops, lambda x: () if x in proof else needs[x])
    lost = {id: len(hidden & edges.keys()) for id, edges in needs.items()}
    for id in hidden:
        del needs[id]
    return lost


def _near(needs: dict[str, Needs], centre: str) -> dict[str, str]:
    """Cuts the graph down to a node and its neighbours. Says of each what it has out of sight."""
    users: dict[str, list[str]] = {id: [] for id in needs}
    for id, edges in needs.items():
        for other in edges:
            users[other].append(id)
    kept = {centre, *users[centre][:NEIGHBOURS], *[*needs[centre]][:NEIGHBOURS]}
    notes = {}
    for id in kept:
        rest = {*needs[id], *users[id]} - kept
        notes[id] = count(len(rest), "more link") if rest else ""
    for id in needs.keys() - kept:
        del needs[id]
    return notes


def graph(
    say: Passages,
    labels: Mapping[str, str],
    *,
    failed: bool = True,
    fold: bool = False,
    results: Mapping[str, bool] = {},
    around: str = "",
) -> tuple[b.Node, ...]:
    """Of the problem and of those claims and sources that have a label.

    A run with no routes may name its main `results`, each with whether it stands.
    A graph that is too large for its statements is cut down to what lies `around` a node, if one is named.
    """
    state, verdicts = say.state, verdicts_of(say.state)
    ids = [*verdicts, *(x.id for x in (*state.all(o.Claim), *state.all(o.Source)) if x.id in labels)]
    looks = {id: look(state, id) for id in ids}
    if not failed:
        used = spine(state)
        ids = [id for id in ids if id in used or looks[id] not in ("refuted", "idle", "withdrawn")]
    kept = set(ids)
    needs = {id: _only(_needs(state, id), kept, failed) for id in ids}
    needs[o.ROOT] |= {id: "accepted" if sound else "pending" for id, sound in results.items() if id in kept}
    lost = _folded(state, needs) if fold else {}
    beyond = _near(needs, around) if around in needs and len(needs) > MAX_WORDY else {}
    nodes, wordy = [], len(needs) <= MAX_WORDY
    for id, edges in needs.items():
        item = state.objects[id]
        sources = recalled(state, verdicts[id].spine) if id in verdicts else say.status.conditional_on(id)
        notes = ["still open"] if wordy and looks[id] == "reduced" else []
        notes += ["if " + ", ".join(labels.get(source, source) for source in sources)] if sources else []
        notes += [f"{lost[id]} folded"] if lost.get(id) else []
        notes += [beyond[id]] if beyond.get(id) else []
        text = say.prose.line(in_brief(state, item)) if wordy and isinstance(item, o.Claim | o.Source) else ()
        text = say.prose.line(item.text) if wordy and isinstance(item, o.Root) and id != o.ROOT else text
        label = title(say, id) if id in verdicts else labels[id]
        shown = tuple(_only(edges, needs, failed).items())
        nodes.append(b.Node(id, label, looks[id], text, "; ".join(notes), shown, id in verdicts))
    return tuple(nodes)


def _only(edges: Needs, shown: Collection[str], failed: bool) -> Needs:
    return {id: kind for id, kind in edges.items() if id in shown and (failed or kind != "failed")}
