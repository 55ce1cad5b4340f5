"""Objects as Markdown, for packets, `lookup` and `albilich show`."""

import msgspec

from albilich.kernel import objects as o
from albilich.kernel.computations import Texts, files_text, is_reproduced, varied
from albilich.kernel.events import Lease
from albilich.kernel.meaning import definitions_for
from albilich.kernel.objections import is_open
from albilich.kernel.outcome import awaits_review, is_live, verdicts_of
from albilich.kernel.packets import fenced, script_text
from albilich.kernel.state import State
from albilich.kernel.status import fallen, is_faithful, stands, status_of, withdrawn
from albilich.planning.blockers import refuted_premises
from albilich.planning.checks import is_quoted
from albilich.planning.frontier import frontier_of
from albilich.planning.notebook import replaced

STANCES = {"proves": "The statement is true.", "disproves": "The statement is false.", "answers": ""}


def clip(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[:limit] + " […]"


def target_of(task: Lease) -> str:
    """Work on any question as a whole is leased on the root."""
    return task.question if task.target == o.ROOT else task.target


def claim_status(state: State, claim: str) -> str:
    status = status_of(state)
    words = status.of(claim)
    if certificate := status.certificate(claim):
        words += f" by Lean {certificate.version}"
    if sources := status.conditional_on(claim):
        words += f", conditional on {', '.join(sources)}"
    if status.is_superseded(claim):
        words += f", superseded by {state.successor[claim]}"
    if claim in frontier_of(state).parked and words == "open":
        words += ", parked"
    return words + (", paused" if claim in state.paused else "")


def inference_status(state: State, id: str) -> str:
    if id in state.retracted:
        return "retracted"
    if fallen(state, id):
        return "rejected" if id in state.rejected else "rests on failed evidence"
    if refuted_premises(state, id):
        return "rests on a refuted claim"
    if stands(state, id):
        return "accepted"
    if id in state.deadlocked:
        return "waits for the user"
    return "suspended by a challenge" if id in state.acceptors else "awaits review"


def route_status(state: State, route: o.Route) -> str:
    if state.is_imported(state.origin[route.id]):
        return "another run's"
    if route.question in state.undone:
        return "its question was withdrawn"
    if route.id in state.rejected:
        return "does not settle the problem"
    if state.is_blocked(route.id):
        return "waits for the user" if route.id in state.deadlocked else "suspended by a challenge"
    if any(i.on == route.id and not awaits_review(state, i) for i in state.integrations.values()):
        return (
            "integrated" if verdicts_of(state)[route.question].integration else "integrated, but contradicted"
        )
    if route.id in state.paused:
        return "paused"
    if not is_live(state, status_of(state), route):
        return "its conclusion is refuted or superseded"
    return "complete" if route.conclusion in status_of(state).proof else "live"


def source_status(state: State, id: str) -> str:
    if withdrawn(state, id):
        return "rejected" if id in state.rejected else "retracted"
    standing = "quoted, not yet checked" if is_quoted(state, id) else state.standing[id]
    return standing + (", challenged" if state.is_blocked(id) else "")


def rerun_status(state: State, job: str) -> str:
    if not is_reproduced(state, job):
        return "not reproduced" if state.on(job, o.Rerun) else "not run again"
    return "only its RESULT lines came again" if varied(state, job) else "reproduced"


def computation_text(state: State, job: o.Computation, texts: Texts) -> str:
    parts = script_text(job)
    for result in state.on(job.id, o.Result):
        parts += [f"Ended `{result.state}` ({result.version or job.backend}):", fenced(texts(result.output))]
        parts += ["It left these files:", fenced(files_text(result.files))] if result.files else []
    return "\n\n".join(parts)


def line(state: State, item: o.Object, limit: int = 600, shown: str | None = None) -> str:
    """One line: the id, how it stands, and up to `limit` characters of its text, or of what is `shown`."""
    label, text = headline(state, item)
    return f"`{item.id}` ({label})" + (f": {clip(shown or text, limit)}" if text and limit else "")


def headline(state: State, item: o.Object) -> tuple[str, str]:
    label, text = _as_given(state, item)
    return label + (", undone" if item.id in state.undone else ""), text


def _as_given(state: State, item: o.Object) -> tuple[str, str]:
    match item:
        case o.Claim():
            return claim_status(state, item.id), item.statement
        case o.Inference():
            premises = ", ".join(state.premises[item.id] + state.sources[item.id])
            what = f"{'refutes' if item.refutes else 'proves'} {item.claim}{premises and ' from '}{premises}"
            return f"{what}; {inference_status(state, item.id)}", item.argument
        case o.Route():
            goal = item.conclusion + ("" if item.question == o.ROOT else f", for {item.question}")
            return f"route to {goal}; {route_status(state, item)}", f"{item.text}. {item.plan}"
        case o.Source():
            return f"source, {source_status(state, item.id)}", f"{item.statement} [{item.location}]"
        case o.Computation():
            ended = next((result.state for result in state.on(item.id, o.Result)), "running")
            return f"{item.backend}, {ended}", item.question
        case o.Attached():
            return _remark(state, item)
        case o.Root() if item.id != o.ROOT:
            return "further question", item.text
        case o.Definition() | o.Root() | o.Amendment() | o.Inquiry():
            return item.type, item.text
    return item.type, msgspec.json.encode(item).decode()


def _remark(state: State, item: o.Attached) -> tuple[str, str]:
    author = state.origin[item.id]
    match item:
        case o.Debt():
            open_or_closed = "open" if is_open(state, item) else "closed"
            return f"{item.kind} in {item.on}, {open_or_closed}, from the {author.role}", item.text
        case o.Review():
            return f"{item.verdict} of {item.on}, by {author.worker}", item.reasoning
        case o.Integration():
            said = f"Asked: {item.asked}\n\n{item.reasoning}\n\n{item.implication or ''}"
            return f"{item.on} is {item.relation}, by {author.worker}", said
        case o.Note():
            later = f", replaced by {by}" if (by := replaced(state).get(item.id)) else ""
            return f"{author.role}'s {item.kind.replace('_', ' ')} on {item.on}{later}", item.text
        case o.Advice():
            return f"advice on {item.on}: {item.action} {item.tasks or item.mode or ''}".strip(), item.text
        case o.Steering():
            return f"the user's {item.action} on {item.on}", item.text
        case o.Signature():
            return f"sign-off on {item.on}", item.name
    return _evidence(state, item)


def _evidence(state: State, item: o.Attached) -> tuple[str, str]:
    match item:
        case o.Quotation():
            return f"quotation for {item.on}, from {item.document}, {item.where}", item.passage
        case o.Formalization():
            doubt = "rejected" if item.id in state.rejected else "in doubt"
            how = "faithful" if is_faithful(state, item.id) else doubt
            return f"Lean statement {item.name} of {item.on}, {how}", item.source
        case o.Certificate():
            return f"Lean proof of {item.on}, checked by Lean {item.version}", item.proof
        case o.Place():
            return f"{item.name}, at {item.file}:{item.line}", ""
        case o.Rerun():
            return f"{item.on}: {rerun_status(state, item.on)}", ""
        case o.Result():
            return f"{item.on} ended {item.state} in {item.seconds:.1f} s", ""
    return f"{item.type} of {item.on}", getattr(item, "text", "")


def describe(state: State, item: o.Object, texts: Texts) -> str:
    """An object in full, with what it needs and all that is attached to it."""
    label, text = headline(state, item)
    related: list[o.Object] = [state.objects[id] for id in definitions_for(state, [item.id]) if id != item.id]
    if isinstance(item, o.Source):
        text = item.text
    elif isinstance(item, o.Computation):
        text = computation_text(state, item, texts)
    elif isinstance(item, o.Inference):
        related += [state.objects[o.claim_of(id)] for id in (item.claim, *state.premises[item.id])]
    elif isinstance(item, o.Route):
        related.append(state.objects[item.conclusion])
    parts = [f"# `{item.id}` ({label})", text]
    if isinstance(item, o.Definition | o.Claim | o.Inference) and item.credit:
        parts.append(f"Credit: {item.credit}")
    for inference in state.arguments[item.id] if isinstance(item, o.Claim) else ():
        # The proof in use is what is most often wanted next.
        if status_of(state).proof.get(inference.conclusion) == inference.id:
            parts += [f"## `{inference.id}` ({headline(state, inference)[0]})", inference.argument]
        else:
            related += [inference, *state.on(inference.id, o.Debt)]
    related += state.on(item.id, o.Attached)
    if related:
        parts += ["## Related", "\n".join(f"- {line(state, other)}" for other in related)]
    return "\n\n".join(parts)
