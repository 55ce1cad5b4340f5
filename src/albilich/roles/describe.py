"""Objects as Markdown, for packets, `lookup` and `albilich show`."""

import re
from collections.abc import Callable, Iterable

import msgspec

from albilich.kernel import objects as o
from albilich.kernel.outcome import is_live, verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen, is_faithful, reach, stands, status_of, withdrawn
from albilich.planning.obligations import integrated_routes, is_quoted

STANCES = {"proves": "The statement is true.", "disproves": "The statement is false.", "answers": ""}

Texts = Callable[[str], str]
"""From a digest to the text that the store keeps under it."""


def fenced(text: str, label: str = "") -> str:
    """In a fence that the text cannot close, so that nothing in it passes for the harness's own words."""
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~{3,}", text))])
    return f"{fence}{label}\n{text.rstrip()}\n{fence}"


def clip(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[:limit] + " […]"


def claim_status(state: State, claim: str) -> str:
    status = status_of(state)
    words = status.of(claim)
    if sources := status.conditional_on(claim):
        words += f", conditional on {', '.join(sources)}"
    if claim in state.successor:
        words += f", superseded by {state.successor[claim]}"
    return words + (", paused" if claim in state.paused else "")


def inference_status(state: State, id: str) -> str:
    if id in state.retracted:
        return "retracted"
    if fallen(state, id):
        return "rejected" if id in state.rejected else "rests on failed evidence"
    if stands(state, id):
        return "accepted"
    return "suspended by a challenge" if id in state.acceptors else "awaits review"


def route_status(state: State, route: o.Route) -> str:
    if route.id in state.owed:
        return "does not settle the problem"
    if route.id in integrated_routes(state):
        return "integrated" if verdict_of(state).integration else "integrated, but contradicted"
    if route.id in state.paused:
        return "paused"
    if not is_live(state, status_of(state), route):
        return "its conclusion is refuted or superseded"
    return "complete" if route.conclusion in status_of(state).proof else "live"


def source_status(state: State, id: str) -> str:
    if withdrawn(state, id):
        return "rejected" if id in state.rejected else "retracted"
    standing = "quoted, not yet checked" if is_quoted(state, id) else state.standing[id]
    return standing + (", challenged" if id in state.owed else "")


def stance(route: o.Route) -> str:
    return route.stance + (f": {route.answer}" if route.answer else "")


def definitions_in(state: State, texts: Iterable[str]) -> list[o.Definition]:
    """Every definition that these texts need, at any depth, oldest first."""

    def cited(text: str) -> list[str]:
        return [id for id in o.citations(text) if state.get(o.Definition, id)]

    needed = reach(
        (id for text in texts for id in cited(text)), lambda id: cited(state.the(o.Definition, id).text)
    )
    return [state.the(o.Definition, id) for id in sorted(needed, key=state.age.__getitem__)]


def source_text(source: o.Source) -> str:
    parts = {
        "Statement": source.statement,
        "Location": source.location,
        "Standing hypotheses": source.hypotheses,
        "Notation": source.notation,
        "Needed for": source.implication,
    }
    return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)


def computation_text(state: State, job: o.Computation, texts: Texts) -> str:
    parts = [fenced(f"Question: {job.question}\nScope: {job.scope}"), fenced(job.code, job.backend)]
    if job.cases:
        parts += [
            "It ran once with each of these in place of @CASE@:",
            fenced("\n".join(map(repr, job.cases))),
        ]
    for result in state.on(job.id, o.Result):
        parts += [f"Ended `{result.state}` ({result.version or job.backend}):", fenced(texts(result.output))]
    return "\n\n".join(parts)


def line(state: State, item: o.Object, limit: int = 600, shown: str | None = None) -> str:
    """One line: the id, how it stands, and up to `limit` characters of its text, or of what is `shown`."""
    label, text = _headline(state, item)
    return f"`{item.id}` ({label})" + (f": {clip(shown or text, limit)}" if text and limit else "")


def _headline(state: State, item: o.Object) -> tuple[str, str]:
    match item:
        case o.Claim():
            return claim_status(state, item.id), item.statement
        case o.Inference():
            premises = ", ".join(state.premises[item.id] + state.sources[item.id])
            verb = f"{'refutes' if item.refutes else 'proves'} {item.claim}"
            return (
                f"{verb}{' from ' if premises else ''}{premises}; {inference_status(state, item.id)}",
                item.argument,
            )
        case o.Route():
            return f"route to {item.conclusion}; {route_status(state, item)}", f"{stance(item)}. {item.plan}"
        case o.Source():
            return f"source, {source_status(state, item.id)}", f"{item.statement} [{item.location}]"
        case o.Computation():
            ended = next((result.state for result in state.on(item.id, o.Result)), "running")
            return f"{item.backend}, {ended}", item.question
        case o.Attached():
            return _remark(state, item)
        case o.Definition() | o.Root():
            return item.type, item.text
    return item.type, msgspec.json.encode(item).decode()


def _remark(state: State, item: o.Attached) -> tuple[str, str]:
    author = state.origin[item.id]
    match item:
        case o.Debt():
            open_or_closed = "open" if item.id in state.owed.get(item.on, ()) else "closed"
            return f"{item.kind} in {item.on}, {open_or_closed}, from the {author.role}", item.text
        case o.Review():
            return f"{item.verdict} of {item.on}, by {author.worker}", item.reasoning
        case o.Integration():
            said = f"Asked: {item.asked}\n\n{item.reasoning}\n\n{item.implication or ''}"
            return f"{item.on} is {item.relation}, by {author.worker}", said
        case o.Note():
            return f"{author.role}'s {item.kind.replace('_', ' ')} on {item.on}", item.text
        case o.Advice():
            return f"advice on {item.on}: {item.action} {item.tasks or item.mode or ''}".strip(), item.text
        case o.Steering():
            return f"the user's {item.action} on {item.on}", item.text
    return _evidence(state, item)


def _evidence(state: State, item: o.Attached) -> tuple[str, str]:
    match item:
        case o.Quotation():
            return f"quotation for {item.on}, from {item.document}, {item.where}", item.passage
        case o.Formalization():
            how = (
                "faithful"
                if is_faithful(state, item.id)
                else "rejected"
                if item.id in state.rejected
                else "in doubt"
            )
            return f"Lean statement {item.name} of {item.on}, {how}", item.source
        case o.Certificate():
            return f"Lean proof of {item.on}, checked by {item.version}", item.proof
        case o.Place():
            return f"{item.name}, at {item.file}:{item.line}", ""
        case o.Rerun():
            return f"{item.on} {'was' if item.reproduced else 'was not'} reproduced", ""
        case o.Result():
            return f"{item.on} ended {item.state} in {item.seconds:.1f} s", ""
    return f"{item.type} of {item.on}", item.text if isinstance(item, o.Lapse | o.Exposition) else ""


def describe(state: State, item: o.Object, texts: Texts) -> str:
    """An object in full, with what it needs and all that is attached to it."""
    label, text = _headline(state, item)
    related: list[o.Object] = [*definitions_in(state, [text])]
    if isinstance(item, o.Source):
        text = source_text(item)
    elif isinstance(item, o.Computation):
        text = computation_text(state, item, texts)
    elif isinstance(item, o.Inference):
        related += [state.objects[o.claim_of(id)] for id in (item.claim, *state.premises[item.id])]
    elif isinstance(item, o.Route):
        related.append(state.objects[item.conclusion])
    parts = [f"# `{item.id}` ({label})", text]
    for inference in state.arguments[item.id] if isinstance(item, o.Claim) else ():
        # The proof in use is what a reader most often wants next.
        if status_of(state).proof.get(inference.conclusion) == inference.id:
            parts += [f"## `{inference.id}` ({_headline(state, inference)[0]})", inference.argument]
        else:
            related += [inference, *state.on(inference.id, o.Debt)]
    related += state.on(item.id, o.Attached)
    if related:
        parts += ["## Related", "\n".join(f"- {line(state, other)}" for other in related)]
    return "\n\n".join(parts)
