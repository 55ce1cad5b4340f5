"""What each kind of server offers. The tools themselves are those that the built-in backends use."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from albilich.backends.base import Backend
from albilich.engine.run import QUESTION_TOKENS, Run
from albilich.engine.steering import ACTIONS
from albilich.engine.toolbox import paged
from albilich.planning.contributed import KINDS
from albilich.tasks.draft import submit_spec
from albilich.tasks.schema import Record, parse
from albilich.tasks.task import ToolSpec
from albilich.tasks.tools import Page, spec_of

PATIENCE = 60
"""Seconds for which `task_next` waits on a cited computation's second run, which then goes on alone."""


class Offer(NamedTuple):
    spec: ToolSpec
    use: Callable[[dict[str, Any]], dict[str, Any]]


class Status(Record, frozen=True):
    """The run's outcome, answer, claims, open debts, running tasks and spending."""


class Search(Record, frozen=True):
    """Find the claims, proofs, sources, definitions, objections and notes that have all these words."""

    words: str
    limit: int = 20


class Report(Record, frozen=True):
    """The report in Markdown: the answer and its proof, or the partial results and what remains."""

    page: Page = 1


class Jobs(Record, frozen=True):
    """How each computation stands or, with an `id`, one of them with its output so far."""

    id: str | None = None
    live: Annotated[bool, Meta(description="Only those that are running.")] = False


class Directions(Record, frozen=True):
    """The directions that the user has given, newest first, with what has become of each."""


class Amend(Record, frozen=True):
    """Correct the problem, on the user's word. No verdict on the old one carries over."""

    problem: Annotated[str, Meta(description="The whole new text.")]


class Extend(Record, frozen=True):
    """Add a further question of the user's, which has an outcome of its own."""

    question: str


class CancelJob(Record, frozen=True):
    """Stop any computation of the run, on the user's behalf. What it has printed and written is kept."""

    id: str


class Steer(Record, frozen=True):
    """Direct the run on the user's behalf. Grant or assume something only if the user has said so."""

    action: Annotated[str, Meta(description=" ".join(f"{name}: {text}" for name, text in ACTIONS.items()))]
    target: str | None = None
    text: str = ""


class Ask(Record, frozen=True):
    """Put the user's question about the run to this server's model, at the user's expense, or leave it for
    `task_next` if the server has none. It follows the last question, unless it is `new`."""

    question: str
    new: bool = False
    max_tokens: Annotated[int, Meta(ge=1, le=QUESTION_TOKENS)] = QUESTION_TOKENS


class Conversation(Record, frozen=True):
    """The questions that were asked about the run, with their answers."""


class Confirm(Record, frozen=True):
    """Give the direction that the answer to a question proposed. Do so only if the user has said so."""

    id: str


class Explore(Record, frozen=True):
    """Have examples computed and conjectures made, attacked and proved, around the problem or a claim. The
    work is done by `solve` or through `task_next`, and `status` has the findings."""

    text: str = ""
    claim: str | None = None
    hypotheses: Annotated[bool, Meta(description="Test which hypotheses are needed.")] = False
    only: Annotated[bool, Meta(description="The problem is only a topic: seek no solution.")] = False


class Add(Record, frozen=True):
    """Add the user's own lemma, proof, conjecture, definition, note or whole draft, in TeX or Markdown. Cite
    what is in the run as [@ID], and prove a claim of it under `Proof of ID`. A proof is reviewed like any."""

    text: str
    by: Annotated[str | None, Meta(description="The person whom the report credits.")] = None
    kind: Annotated[str | None, Meta(description=f"If no heading says: {', '.join(KINDS)}.")] = None
    on: Annotated[
        str | None, Meta(description="The claim that a proof, counterexample or note is about.")
    ] = None
    name: Annotated[str | None, Meta(description="Of its file. A draft replaces the one of that name.")] = (
        None
    )


class Problem(Record, frozen=True):
    """How the problem was read: what it grants, and any undefined macro or term, or missing paper."""

    ask: Annotated[bool, Meta(description="Have a model read it too, as the run's next task.")] = False


class PriorWork(Record, frozen=True):
    """Ask for a search for prior work on these settled claims, or on the main results. Each becomes a task of
    the role `literature`, and `status` gives what was found."""

    claims: tuple[str, ...] = ()


class FetchPapers(Record, frozen=True):
    """Get these papers from arXiv, or those that a conditional solution needs. Their citations are sent to
    arXiv and Crossref even if outside search is off, so do this only if the user has said so."""

    citations: tuple[str, ...] = ()


class TaskNext(Record, frozen=True):
    """Take the next task: its token, instructions, packet, reply schema and tools. One conversation is one
    worker and keeps one name, so that it is never asked to review what it wrote."""

    worker: str
    role: str | None = None


class TaskCall(Record, frozen=True):
    """Use one of a task's tools."""

    token: str
    tool: str
    arguments: dict[str, Any] = msgspec.field(default_factory=dict)


class TaskSubmit(Record, frozen=True):
    """Send a task's reply, as a Markdown document or an object. With `more`, only file these pieces."""

    token: str
    reply: str | dict[str, Any]
    more: bool = False
    dry_run: bool = False


class Paper(Record, frozen=True):
    """Start the run's paper in a folder, or write its files again. It calls no model: `tasks_in` is the run
    whose tasks write and check it. `refs` are .bib files or papers; `results` the main claims."""

    folder: str
    refs: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    who: Annotated[dict[str, str], Meta(description="What each outside worker is.")] = {}  # noqa: RUF012
    results: tuple[str, ...] = ()
    mends: int | None = None


class TaskRelease(Record, frozen=True):
    """Give a task back."""

    token: str


def instruments(run: Run, *kits: str) -> list[Offer]:
    return [Offer(spec, partial(run.use, spec.name)) for spec in run.tools(*kits)]


def without_run(scratch: Run) -> list[Offer]:
    return instruments(scratch, "cas", "library", "outside", "oeis")


def offer(name: str, kind: type[Record], use: Callable[[Any], dict[str, Any]], *verbatim: str) -> Offer:
    # What is inside a reply or a call is checked, and any refusal logged, by the run.
    return Offer(
        spec_of(name, kind), lambda data: use(parse(kind, data, verbatim=("reply", "arguments", *verbatim)))
    )


def for_reading(run: Run) -> list[Offer]:
    """Nothing that writes, computes or goes online."""
    return [
        offer("status", Status, lambda _: run.status()),
        offer("search", Search, lambda r: {"hits": run.search(r.words, r.limit)}),
        offer("conversation", Conversation, lambda _: {"conversation": run.conversation()}),
        offer("report", Report, lambda r: paged("text", run.report().decode(), r.page)),
        offer("directions", Directions, lambda _: {"directions": msgspec.to_builtins(run.directions())}),
        offer("jobs", Jobs, lambda r: run.job(r.id) if r.id else {"jobs": run.jobs(live=r.live)}),
        *instruments(run, "state", "library"),
    ]


def with_run(run: Run, guide: Backend | None = None) -> list[Offer]:
    def next_task(request: TaskNext) -> dict[str, Any]:
        task = run.next_task(request.worker, request.role, patience=PATIENCE)
        return dict(msgspec.to_builtins(task)) if task else {"token": None, "reason": run.why_idle()}

    return [
        *for_reading(run),
        offer("steer", Steer, lambda r: run.steer(r.action, r.target, r.text)),
        offer("amend", Amend, lambda r: run.amend(r.problem)),
        offer("extend", Extend, lambda r: run.extend(r.question)),
        offer("cancel_job", CancelJob, lambda r: run.cancel_job(r.id)),
        offer("ask", Ask, lambda r: run.ask(r.question, guide, new=r.new, max_tokens=r.max_tokens)),
        offer("confirm", Confirm, lambda r: run.confirm(r.id)),
        offer("explore", Explore, lambda r: {"id": run.explore(**msgspec.structs.asdict(r))}),
        offer("add", Add, lambda r: run.add(r.text, by=r.by, kind=r.kind, on=r.on, name=r.name), "text"),
        offer("problem", Problem, lambda r: run.problem(ask=r.ask)),
        offer("paper", Paper, lambda r: run.paper(**msgspec.structs.asdict(r))),
        offer("prior_work", PriorWork, lambda r: {"claims": run.seek_prior_work(r.claims)}),
        offer("fetch_papers", FetchPapers, lambda r: {"papers": msgspec.to_builtins(run.fetch(r.citations))}),
        offer("task_next", TaskNext, next_task),
        offer("task_call", TaskCall, lambda r: run.call(r.token, r.tool, r.arguments)),
        offer(
            "task_submit", TaskSubmit, lambda r: run.submit(r.token, r.reply, more=r.more, dry_run=r.dry_run)
        ),
        offer("task_release", TaskRelease, lambda r: run.release(r.token)),
        *instruments(run, "cas", "outside", "oeis"),
    ]


def of_task(run: Run, token: str) -> list[Offer]:
    """Only the tools of the task's role, and the way to reply."""
    task = run.task(token)
    tools = [Offer(spec, partial(run.call, token, spec.name)) for spec in task.tools]
    return [*tools, Offer(submit_spec(task), partial(run.submit, token))]
