"""Where tasks are handed out and replies come in. A method that takes a state runs inside `writing`."""

import secrets
import weakref
from collections.abc import Sequence
from typing import Any

import msgspec

from albilich.audit.grants import regrant
from albilich.engine import entries, leases, replies
from albilich.engine.holder import holder, outsider
from albilich.engine.jobs import Jobs
from albilich.engine.machine import Machine
from albilich.engine.news import news
from albilich.engine.retractions import Retractions
from albilich.engine.sent import drafts_of, keep_objections, to_json
from albilich.engine.toolbox import Toolbox
from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel import packets
from albilich.kernel.authority import PERSON
from albilich.kernel.events import Lease, Patch, Release, Why
from albilich.kernel.pages import MAX_PAGES
from albilich.kernel.state import State
from albilich.kernel.views import with_view
from albilich.lean.prover import Prover
from albilich.planning.obligation import Obligation
from albilich.planning.questions import question_for
from albilich.reports.notebook import in_full
from albilich.roles.role import prompts, role
from albilich.scheduler.plan import mode_of
from albilich.store.log import Store, Unwritable, digest
from albilich.tasks.task import Image, Task


class Desk:
    def __init__(self, store: Store, machine: Machine) -> None:
        self.store, self.machine = store, machine
        self.jobs = Jobs(store, machine)
        self.prover = Prover(store, machine.lean)
        self.toolbox = Toolbox(store, self.jobs, self.prover)
        self.library, self.references = self.toolbox.library, self.toolbox.references
        self.retractions = Retractions(self.references)
        weakref.finalize(self, self.prover.close)

    def confirm(self, citation: str) -> o.Reference:
        return self.retractions.find(citation, ask=self.references.may_ask()).reference

    def obstacle(self, state: State, offer: Obligation) -> str | None:
        """Why this machine cannot prepare that task, if it cannot."""
        for id in leases.reruns_for(state, offer):
            if reason := self.jobs.why_not(state.the(o.Computation, id).backend):
                return f"{offer.target} cites {id}, which cannot be run again here: {reason}"
        return role(offer.role).obstacle(self)

    def expire(self, state: State) -> None:
        """End the tasks and the jobs whose holders are gone."""
        self.jobs.reap(state)
        for task in leases.abandoned(self.store, state):
            self.end(state, task.id, "expired")

    def assign(
        self,
        state: State,
        work: Obligation,
        worker: str,
        model: str | None = None,
        share: float = 0,
        room: int = 0,
    ) -> Task:
        """Lease this work. With a `model`, this process is the one that holds it."""
        token = secrets.token_hex(16)
        lease = Lease(
            id=f"task-{len(state.tasks) + 1}",
            key=digest(token),
            worker=worker,
            base=state.revision,
            mode=mode_of(state, work),
            model=model,
            holder=(holder if model else outsider)(self.store.path),
            share=share,
            room=room,
            question=question_for(state, work),
            **msgspec.structs.asdict(work),
        )
        lease = with_view(state, lease)
        if lease.view:
            text = packets.packet(state, lease, self.store.text)
            self.store.commit(msgspec.structs.replace(lease, packet=digest(text)))
        else:
            parts = role(lease.role).packet(state, lease, self.store.text)
            text = packets.with_problem(state, [*packets.further_question(state, lease), *parts])
            hints = tuple(x.id for x in state.all(o.Steering) if x.text and in_full(state, x) in text)
            self.store.commit(msgspec.structs.replace(lease, hints=hints))
        task = self.task(state, lease, token, text)
        self.store.record(task.id, "instructions", task.instructions)
        self.store.record(task.id, "schema", msgspec.json.encode([task.reply_schema, task.tools]).decode())
        self.store.record(task.id, "packet", task.packet)
        if (start := role(lease.role).on_file(state)) and not any(drafts_of(self.store, task.id)):
            self.store.record(task.id, "filed", to_json([start, {}]))
        return task

    def _tools(self, state: State, lease: Lease) -> list[str]:
        return self.toolbox.names(state, role(lease.role).kits)

    def task(self, state: State, lease: Lease, token: str, packet: str) -> Task:
        part, tools = role(lease.role), self.toolbox.specs(self._tools(state, lease), lease.id)
        about = (lease.id, lease.role, lease.target, lease.claim, [*lease.debts])
        pages = lease.view.pages if lease.view else [*part.pages(state, lease, self.store.text)][:MAX_PAGES]
        images = tuple(Image(page, png) for pdf, page in pages if (png := self.library.picture(pdf, page)))
        instructions = part.instructions(state, lease, {tool.name for tool in tools})
        instructions += f"\n{prompts('_pages')}" if pages else ""
        return Task(token, *about, instructions, packet, part.schema, tools, images)

    def call(self, token: str, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        with self.store.writing() as state:
            lease = leases.lease_with(state, token)
            leases.require_open(state, lease)
            names = self._tools(state, lease)
            self.store.record(lease.id, "call", f"{tool} {to_json(arguments)}")
        try:
            if tool not in names:
                raise Rejected([f"this task has no tool {tool[:40]!r}; it has: {', '.join(names) or 'none'}"])
            result = self.toolbox.call(lease.id, tool, arguments)
        except Rejected as refusal:
            self.record(lease.id, "refusal", str(refusal))
            raise
        with self.store.writing() as state:
            result = result | news(self.store, state, lease)
            self.store.record(lease.id, "result", to_json(result))
        if tool == "confirm_citation" and result.get("status") == "retracted":
            self.confirm(arguments["citation"])
        return result

    def record(self, task: str, kind: str, text: str) -> None:
        with self.store.writing():
            self.store.record(task, kind, text)

    def submit(self, token: str, sent: Any, *, more: bool = False, dry_run: bool = False) -> dict[str, Any]:
        with self.store.reading() as state:
            lease = leases.lease_with(state, token)
        submission = replies.Submission(self, lease, sent, more=more)
        if dry_run:
            with self.store.reading() as state:
                return submission.rehearse(state)
        try:
            with self.store.writing() as state:
                answer = submission.apply(state)
        except Unwritable:
            if lease.model:  # an outside worker still has it
                entries.put_aside(
                    self.store, lease, "unsaved", sent if isinstance(sent, str) else to_json(sent)
                )
            raise
        if isinstance(answer, Rejected):
            raise answer
        return answer

    def end(self, state: State, task: str, why: Why, detail: str = "") -> None:
        """End a task without a reply, if it is still open."""
        if task in state.open_tasks:
            replies.enter_filed(self, state, state.tasks[task])
            self.store.commit(Release(task, why, detail))
            entries.take_in(self.store, state.tasks[task])
            if why not in ("fault", "budget"):  # the task that goes on from it may wait for them
                self.jobs.cancel(state, task)
            keep_objections(self.store, state, state.tasks[task])

    def direct(self, state: State, operations: Sequence[o.Operation]) -> dict[str, Any]:
        """Log a person's patch."""
        if operations:
            self.store.commit(Patch(PERSON, PERSON, state.revision, tuple(operations)))
        # A new document may be the notice of a withdrawal, and an undoing may bring back what had fallen.
        if any(
            isinstance(x, o.Undo) or (isinstance(x, o.Setting) and "library" in x.values) for x in operations
        ):
            self.retractions.apply_known(state)
        regrant(self.store, state)
        return {"revision": state.revision, "added": [item.id for item in operations]}
