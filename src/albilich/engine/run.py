"""A run, as programs and the fronts see it."""

import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from albilich.engine import exploring, job_tools, leases, questions, searching, steering
from albilich.engine.activity import Activity, activity
from albilich.engine.desk import Desk
from albilich.engine.directions import Direction, directions
from albilich.engine.fetching import Fetched, fetch
from albilich.engine.machine import Machine
from albilich.engine.problem import checked, opening
from albilich.engine.setbacks import held_up
from albilich.engine.shelves import cut
from albilich.engine.summary import summary
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON, ROLES
from albilich.kernel.events import Patch
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.literature import embedding
from albilich.literature.documents import read_paths
from albilich.planning import prior_work
from albilich.planning.settings import setting, settings_of
from albilich.reports.exploration import findings
from albilich.scheduler.plan import find_a_route, plan
from albilich.store.log import Entry, Logged, Store
from albilich.store.timeline import Timeline
from albilich.tasks.task import Task, ToolSpec

if TYPE_CHECKING:
    from albilich.audit.layout import Submission
    from albilich.backends.base import Backend
    from albilich.engine.adding import Text, UsersDraft

__all__ = ["Run", "Task"]

USER = "user"
"""Whose the jobs are that no task started."""
QUESTION_TOKENS = 100_000


class Run:
    """Safe to share between threads, and to open from several processes at once."""

    def __init__(self, store: Store, machine: Machine | None = None) -> None:
        self.path, self._store = store.path, store
        self.desk = Desk(store, machine or Machine())
        """For the engine's own modules."""

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], problem: str, *, machine: Machine | None = None, **settings: Any
    ) -> Self:
        """Never overwrites. Every setting is stored, so that no later change of defaults alters a run."""
        operations = (*opening(checked(problem)), *setting(State(), settings))
        machine = machine or Machine()
        machine.cas()  # so that a bad one is refused before there is a file
        return cls(Store.create(Path(path), [Patch(PERSON, PERSON, 0, operations)]), machine)

    @classmethod
    def from_draft(
        cls,
        path: str | os.PathLike[str],
        draft: "Text",
        problem: str | None = None,
        *,
        by: str | None = None,
        main: str | None = None,
        **settings: Any,
    ) -> Self:
        """`create`, from the user's draft: a path, or its text. Its `main` theorem may be the problem."""
        from albilich.engine.adding import UsersDraft

        read = UsersDraft(draft, by)
        run = cls.create(path, read.problem(main) if problem is None else problem, **settings)
        run.add(read)
        return run

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], *, machine: Machine | None = None, read_only: bool = False
    ) -> Self:
        return cls(Store.open(Path(path), read_only=read_only), machine)

    @staticmethod
    def exists(path: Path) -> bool:
        """An empty file is what a kill during `create` leaves, and counts as none."""
        return path.exists() and path.stat().st_size > 0

    def close(self) -> None:
        """Stop the computations that this object started, other than long jobs."""
        self.desk.jobs.close()
        self.desk.prover.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def status(self) -> dict[str, Any]:
        with self._store.reading() as state:
            stored = {"characters": self._store.characters(), "held_up": held_up(self._store, state)}
            return summary(state, self._store.text, self.activity()) | stored | {"jobs": self.jobs(live=True)}

    def activity(self, timeline: Timeline | None = None) -> Activity:
        """Whether anything is working on it, and why not. Whoever has a timeline need not plan twice."""
        with self._store.reading() as state:
            if timeline:
                timeline.catch_up()
            return activity(self._store, timeline.state if timeline else state)

    def search(self, words: str, limit: int = 20) -> list[dict[str, Any]]:
        """The objects that have these words, however they are accented, best first."""
        return searching.search(self._store, words, limit)

    def next_task(
        self,
        worker: str,
        role: str | None = None,
        *,
        patience: float = math.inf,
        progress: Callable[[str], None] = lambda _: None,
    ) -> Task | None:
        """Lease the best task that this worker may take. Cited computations are first run again.

        One that takes over `patience` seconds goes on in the background, and its review is passed over.
        """
        if role not in (None, *ROLES):
            raise AlbilichError(f"There is no role {role!r}. The roles are {', '.join(ROLES)}.")
        if not (worker.strip() and worker.isprintable() and len(worker) <= 200):
            raise AlbilichError("A worker's name is one line of up to 200 characters.")
        self.desk.retractions.sweep()
        deadline, slow = time.monotonic() + patience, set[str]()
        while True:
            with self._store.writing() as state:
                self.desk.expire(state)
                offers = (
                    x for x in leases.offers_to(state, worker, role) if not self.desk.obstacle(state, x)
                )
                offer = next((x for x in offers if slow.isdisjoint(leases.reruns_for(state, x))), None)
                if offer is None:
                    return None
                if not (reruns := leases.reruns_for(state, offer)):
                    return self.desk.assign(state, offer, worker)
            if not self.desk.jobs.rerun(reruns[0], progress, deadline - time.monotonic()):
                slow.add(reruns[0])

    def why_idle(self) -> str:
        """In words, why `next_task` gave nothing."""
        with self._store.reading() as state:
            now = plan(state)
            if now.stop_reason:
                return f"the run has stopped: {now.stop_reason}"
            if o.ROOT in state.paused:
                return "the run is paused"
            jobs = {job["id"]: job["progress"] for job in self.jobs(live=True)}
            free = (x for x in now.offers if jobs.keys().isdisjoint(leases.reruns_for(state, x)))
            if ready := sorted({x.role for x in free if not self.desk.obstacle(state, x)}):
                return f"what is ready needs another worker or role: {', '.join(ready)}"
            holders = {task.id: task.worker for task in state.open_tasks.values()} | jobs
            running = ", ".join(f"{id} ({words})" for id, words in holders.items())
            obstacles = (self.desk.obstacle(state, x) for x in now.offers)
            return next(filter(None, obstacles), f"try again after {running}")

    def task(self, token: str) -> Task:
        """An open task again, as it was handed out."""
        with self._store.reading() as state:
            lease = leases.lease_with(state, token)
            leases.require_open(state, lease)
            text = next(entry.text for entry in self._store.transcript(lease.id) if entry.kind == "packet")
            return self.desk.task(state, lease, token, text)

    def call(self, token: str, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Use a tool of the task's role. Raises Rejected."""
        return self.desk.call(token, tool, arguments)

    def submit(
        self, token: str, reply: dict[str, Any] | str, *, more: bool = False, dry_run: bool = False
    ) -> dict[str, Any]:
        """Apply a reply whole, or raise Rejected and keep it for mending. `more` only files these pieces."""
        return self.desk.submit(token, reply, more=more, dry_run=dry_run)

    def contribute(self, worker: str, reply: dict[str, Any] | str) -> dict[str, Any]:
        """Submit research that no task asked for."""
        with self._store.writing() as state:
            task = self.desk.assign(state, find_a_route(), worker)
        return self.submit(task.token, reply)

    def release(self, task: str) -> dict[str, Any]:
        """Give a task back, by its token or its id."""
        with self._store.writing() as state:
            lease = state.tasks.get(task) or leases.lease_with(state, task)
            leases.require_open(state, lease)
            self.desk.end(state, lease.id, "released")
        return {"released": lease.id}

    def steer(self, action: str, target: str | None = None, text: str = "") -> dict[str, Any]:
        """Gives the direction's `id`, by which it can be undone, and its `effect`."""
        with self._store.writing() as state:
            self.desk.expire(state)  # or the time since a crash would count as work
            done = steering.give(self.desk, state, steering.direction(state, action, target, text or ""))
        if action == "undo":  # The services were not asked about what was away.
            self.desk.retractions.sweep()
        return done

    def amend(self, problem: str) -> dict[str, Any]:
        """Correct the problem. `reopened` has the claims that are to be reviewed again."""
        return questions.amend(self.desk, problem)

    def extend(self, question: str) -> dict[str, Any]:
        """Ask a further question, which has an outcome of its own."""
        return questions.extend(self.desk, question)

    def directions(self) -> list[Direction]:
        """Those that the user has given, newest first, with what has become of each."""
        with self._store.reading() as state:
            return directions(state)

    def add(
        self,
        text: "Text | UsersDraft",
        *,
        by: str | None = None,
        kind: str | None = None,
        on: str | None = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """Add a person's own mathematics in TeX or Markdown, from a path or a string. Says what it became."""
        from albilich.engine.adding import add

        return add(self._store, text, by, kind, on, name)

    def problem(self, *, ask: bool = False) -> dict[str, Any]:
        """How the problem was read. With `ask`, a model is to read it too, before any more research."""
        from albilich.engine.interpretation import interpretation

        if ask:
            self.configure(read_first=True)
        with self._store.reading() as state:
            return interpretation(state, self.desk.library)

    def ask(
        self,
        question: str,
        model: "str | Backend | None" = None,
        *,
        new: bool = False,
        max_tokens: int = QUESTION_TOKENS,
        max_cost: float | None = None,
        tell: Callable[[str], None] = lambda _: None,
    ) -> dict[str, Any]:
        """Have a model answer a question about the run or, with none, leave it to an outside worker."""
        from albilich.engine import asking

        return asking.ask(
            self.desk, question, model, new, {"max_tokens": max_tokens, "max_cost": max_cost}, tell
        )

    def conversation(self) -> list[dict[str, Any]]:
        """Every question, with its answer, oldest first."""
        from albilich.engine import asking

        return asking.conversation(self._store)

    def confirm(self, id: str) -> dict[str, Any]:
        """Give the direction that the answer to this question proposed."""
        from albilich.engine import asking

        with self.reading() as state:
            return self.steer(*asking.proposed(state, id))

    def explore(
        self, text: str = "", *, claim: str | None = None, hypotheses: bool = False, only: bool = False
    ) -> str:
        """Ask for examples and conjectures. With `only`, seek no route. Gives the exploration's id."""
        with self._store.writing() as state:
            self.desk.expire(state)
            asked = exploring.request(state, text, claim, hypotheses=hypotheses, only=only)
            self.desk.direct(state, [] if asked.id in state.objects else [asked])
        return asked.id

    def explorations(self) -> list[dict[str, Any]]:
        """Each with its tables and its ranked conjectures."""
        with self.reading() as state:
            return [*map(msgspec.to_builtins, findings(state, self.text))]

    def configure(self, **settings: Any) -> None:
        with self._store.writing() as state:
            self.desk.expire(state)
            self.desk.direct(state, setting(state, settings))

    def add_references(
        self,
        paths: Iterable[str | os.PathLike[str]],
        progress: Callable[[str], None] = lambda _: None,
        *,
        required: bool = False,
    ) -> list[str]:
        """Put files or folders in the library. Returns a sentence on each file that was not read whole.

        If they are `required`, it is an error that none can be read.
        """
        documents, problems = read_paths(
            paths, lambda done, total, name: progress(f"Read {done}/{total}: {name}")
        )
        if required and not documents:
            raise AlbilichError("\n".join(problems))
        progress(f"Indexing {len(documents)} document(s)")
        documents = [*map(cut, documents)]
        with self._store.writing() as state:
            ids = [*settings_of(state).library, *map(self.desk.library.add, documents)]
            added = self.desk.direct(state, setting(state, {"library": list(dict.fromkeys(ids))}))
            if not added["added"]:  # A text that is held already may have come with a notice.
                self.desk.retractions.apply_known(state)
        return problems

    def confirm_citation(self, citation: str) -> o.Reference:
        """The work that it names, by the user's .bib, the library and, if the run is online, the services."""
        return self.desk.confirm(citation)

    def fetch(self, citations: Sequence[str] = ()) -> list[Fetched]:
        """Get these papers from arXiv, or those that a conditional solution needs, even if it is offline."""
        return [*fetch(self.desk, citations)]

    def seek_prior_work(self, claims: Sequence[str] = ()) -> list[str]:
        """Put these settled claims, or the main results, down for a search. Gives their ids."""
        with self._store.writing() as state:
            wanted, operations = prior_work.request(state, claims)
            self.desk.direct(state, operations)
        return wanted

    def import_run(self, other: "Run") -> list[str]:
        """Bring another run's results in, or up to date. Gives the ids that its settled claims have here."""
        from albilich.engine.importing import import_run

        claims = import_run(self.desk, other.desk)
        self.desk.retractions.sweep()
        return claims

    def audit(self, submission: "Submission") -> None:
        """Make this the version of the paper under audit."""
        from albilich.audit.submitting import submit_paper

        with self._store.writing() as state:
            if not settings_of(state).reviews_only or (state.tasks and not settings_of(state).manuscript):
                raise AlbilichError(f"{self.path} is not an audit. Name another file with --run.")
            submit_paper(self._store, state, submission)

    def paper(
        self,
        folder: str | os.PathLike[str],
        *,
        refs: Iterable[str | os.PathLike[str]] = (),
        authors: Iterable[str] = (),
        who: dict[str, str] | None = None,
        results: Iterable[str] = (),
        mends: int | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Start or bring up to date the paper in this folder. It calls no model, and says what is left."""
        from albilich.engine.paper import write_paper
        from albilich.paper.dossier import Wishes

        wishes = Wishes(tuple(authors), who or {}, tuple(results))
        return write_paper(self, Path(folder), wishes, refs, mends, settings)

    def formalize(self, claim: str = o.ROOT) -> None:
        """Put this claim's spine, or the solution's, down for Lean."""
        if reason := self.desk.prover.lean.why_off():
            raise AlbilichError(reason)
        with self._store.writing() as state:
            wanted = [*dict.fromkeys([*settings_of(state).formalize, claim])]
            # Logged even if it is no change, since asking again earns new tries.
            self.desk.direct(state, [o.Setting(Numbering(state)(o.Setting), {"formalize": wanted})])

    def export_lean(self, folder: Path) -> int:
        """Write a Lake project. Gives the number of proofs in it."""
        return self.desk.prover.export(folder)

    def jobs(self, *, live: bool = False) -> list[dict[str, Any]]:
        """How each computation stands. With `live`, only those that are running, or running again."""
        return job_tools.views(self.desk.jobs, live=live)

    def job(self, id: str) -> dict[str, Any]:
        """The same for one, with its output so far."""
        with self.reading() as state:
            return job_tools.view(self.desk.jobs, state, job_tools.job_with(state, id))

    def job_file(self, id: str, name: str) -> bytes:
        """One of a job's `files` or `inputs`."""
        return job_tools.file_of(self._store, id, name)

    def cancel_job(self, id: str) -> dict[str, Any]:
        """Stop it, or its second run. What it has printed and written is kept."""
        job_tools.cancel(self.desk.jobs, id)
        return self.job(id)

    def check(
        self, *, rerun: bool = False, progress: Callable[[str], None] = lambda _: None
    ) -> dict[str, Any]:
        """Validate the whole log again, with no model. Raises AlbilichError if it does not hold."""
        from albilich.engine import check

        return check.findings(self.desk, rerun, progress)

    def report(self, format: str = "md") -> bytes:
        from albilich.audit import report as referee
        from albilich.reports import formats, research

        timeline = self.timeline()
        kind = referee if settings_of(timeline.state).manuscript else research
        return formats.render(kind.outline(timeline, plan(timeline.state).stop_reason), format)

    def tools(self, *kits: str) -> list[ToolSpec]:
        """Those of these kits that this run and this machine have, for `use` outside any task."""
        with self.reading() as state:
            return self.desk.toolbox.specs(self.desk.toolbox.names(state, kits))

    def use(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        result = self.desk.toolbox.call(USER, tool, arguments)
        # Not in a task's replies: its model could do nothing about it.
        advice = tool == "search_library" and embedding.why_off()
        return result | {"advice": advice} if advice else result

    def computer_algebra(self) -> str:
        """The systems that are installed, or why none can be used."""
        return self.desk.jobs.cas.why_off() or ", ".join(self.desk.jobs.installed)

    def reading(self) -> AbstractContextManager[State]:
        """The newest state, which no other thread changes meanwhile."""
        return self._store.reading()

    def timeline(self) -> Timeline:
        return Timeline(self._store)

    def events(self, after: int = 0) -> list[Logged]:
        return self._store.events(after)

    def transcript(self, task: str) -> list[Entry]:
        return self._store.transcript(task)

    def text(self, digest: str) -> str:
        return self._store.text(digest)

    def pulse(self, task: str = "") -> tuple[int, float]:
        """The number of events, and when this task was last heard from: transcripts are not in the log."""
        with self.reading() as state:
            return self._store.seq, self._store.last_heard(task) if task in state.tasks else 0
