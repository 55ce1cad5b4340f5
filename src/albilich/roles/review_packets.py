"""What the checking roles see. Nothing here is cut, and nothing tells of another reviewer's acceptance."""

from collections.abc import Iterable, Iterator

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.outcome import is_candidate
from albilich.kernel.reviews import lineage
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.obligations import integrated_routes
from albilich.roles.describe import Texts, computation_text, definitions_in, fenced, source_text, stance


def _section(title: str, entries: Iterable[tuple[str, str]]) -> Iterator[str]:
    for index, (name, text) in enumerate(entries):
        if not index:
            yield f"# {title}"
        yield f"## {name}\n\n{fenced(text)}"


def _statement(state: State, literal: str) -> tuple[str, str]:
    name = f"[@{literal}]" + (": that this statement is FALSE" if literal.startswith(o.NOT) else "")
    return name, state.the(o.Claim, o.claim_of(literal)).statement


def _background(state: State, texts: list[str], sources: Iterable[str]) -> Iterator[str]:
    cited = [(f"[@{id}] ({state.standing[id]})", source_text(state.the(o.Source, id))) for id in sources]
    definitions = definitions_in(state, texts + [text for _, text in cited])
    yield from _section("Definitions", ((f"[@{d.id}]", d.text) for d in definitions))
    yield from _section("Sources", cited)


def _debts(state: State, lease: Lease) -> Iterator[str]:
    debts = [state.the(o.Debt, id) for id in lease.debts]
    about = {True: "a challenge to what you are judging", False: "raised against an earlier attempt"}
    entries = [(f"{d.id} ({d.kind}; {about[d.on == lease.target]})", d.text) for d in debts]
    yield from _section("Debts to rule on", entries)


def inference_packet(state: State, lease: Lease, texts: Texts) -> Iterator[str]:
    inference = state.the(o.Inference, lease.target)
    statement = state.the(o.Claim, inference.claim).statement
    premises = [_statement(state, literal) for literal in state.premises[inference.id]]
    verb = "refutes" if inference.refutes else "proves"
    yield f"# Your task\n\nJudge whether the argument {verb} the statement."
    needed = [statement, inference.argument, *(text for _, text in premises)]
    yield from _background(state, needed, state.sources[inference.id])
    yield from _section("Premises, which you assume", premises) if premises else ["# Premises\n\nNone."]
    for id in state.computations[inference.id]:
        yield f"# Computation [@{id}]\n\n{computation_text(state, state.the(o.Computation, id), texts)}"
    yield f"# The statement (`{inference.claim}`)\n\n{fenced(statement)}"
    yield f"# The argument (`{inference.id}`)\n\n{fenced(inference.argument)}"
    yield from _debts(state, lease)


def source_packet(state: State, lease: Lease) -> Iterator[str]:
    yield f"# Your task\n\nJudge the source `{lease.target}`."
    yield from _background(state, [], [lease.target])
    for q in state.on(lease.target, o.Quotation):
        parts = (("The text before it", q.before), ("The passage", q.passage), ("The text after it", q.after))
        yield from _section(f"Its quotation, which the harness found in `{q.document}`, {q.where}", parts)
    yield from _debts(state, lease)


def faithfulness_packet(state: State, lease: Lease) -> Iterator[str]:
    formalization = state.the(o.Formalization, lease.target)
    statement = state.the(o.Claim, formalization.on).statement
    yield "# Your task\n\nJudge whether the Lean statement `Goal` says the same as the claim."
    yield from _background(state, [statement], [])
    yield f"# The claim\n\n{fenced(statement)}"
    yield f"# The Lean statement, as it was written\n\n{fenced(formalization.source, 'lean')}"
    yield f"# The same, as Lean's kernel has it\n\n{fenced(formalization.meaning, 'lean')}"
    yield from _debts(state, lease)


def integration_packet(state: State, lease: Lease) -> Iterator[str]:
    route = state.the(o.Route, lease.target)
    *lemmas, final = (state.the(o.Inference, id) for id in lease.spine)
    conclusion = state.the(o.Claim, route.conclusion).statement
    spine = [
        (f"{name} (by `{i.id}`)", text) for i in lemmas for name, text in [_statement(state, i.conclusion)]
    ]
    integrated = integrated_routes(state)
    others = [other for other in state.all(o.Route) if other.id != route.id]
    rivals = [
        (f"`{r.id}`", f"{stance(r)}\n\nIts conclusion: {state.the(o.Claim, r.conclusion).statement}")
        for r in others
        if r.position != route.position and (r.id in integrated or is_candidate(state, status_of(state), r))
    ]
    earlier = lineage(state, route.conclusion)
    objections = [
        (f"Against `{r.id}`", f"That route: {stance(r)}\n\nThe objection: {debt.text}")
        for r in others
        if r.conclusion in earlier
        for debt in state.on(r.id, o.Debt)
    ]
    yield f"# Your task\n\nJudge whether the route `{route.id}` settles the problem."
    yield f"# Its stance and answer\n\n{fenced(stance(route))}"
    yield f"# Its concluding claim (`{route.conclusion}`)\n\n{fenced(conclusion)}"
    needed = [conclusion, stance(route), final.argument, *(text for _, text in spine + rivals)]
    yield from _background(state, needed, dict.fromkeys(s for id in lease.spine for s in state.sources[id]))
    yield from _section("The other statements on its spine", spine)
    yield f"# The final argument (`{final.id}`)\n\n{fenced(final.argument)}"
    yield from _section("Rival routes", rivals)
    yield from _section("Objections to earlier routes with this conclusion", objections)
