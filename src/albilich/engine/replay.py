"""A run as a script of what people and models did, and that script played through the engine again.

The replies are the recorded ones. Everything else happens anew: validation, status, and each computation
but the searches that no reply needs.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from albilich.audit.contributing import contribute
from albilich.audit.grants import regrant
from albilich.audit.layout import Submission
from albilich.audit.stored import submission_of
from albilich.audit.submitting import submit_paper
from albilich.engine.machine import Machine
from albilich.engine.run import Run
from albilich.engine.sent import whole_replies
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.authority import CONTRIBUTOR, HARNESS, PERSON
from albilich.kernel.events import IMPORT, Event, Lease, Patch, Release, Why
from albilich.kernel.revising import written
from albilich.kernel.state import State
from albilich.literature.documents import Document
from albilich.planning.contributed import offer_in, offers
from albilich.planning.obligation import Obligation
from albilich.tasks.tools import CasStart


class _Step(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class Take(_Step, frozen=True):
    worker: str
    work: Obligation


class Bring(_Step, frozen=True):
    """The start of a task that was done in another run."""

    lease: Lease


class Submit(_Step, frozen=True):
    task: str
    reply: dict[str, Any]


class Enter(_Step, frozen=True):
    """What a task added with no reply here: it was done in another run, or was cut off."""

    task: str
    operations: tuple[o.Operation, ...]
    partial: bool = False


class Drop(_Step, frozen=True):
    task: str
    why: Why
    detail: str = ""


class Compute(_Step, frozen=True):
    task: str
    request: CasStart
    inputs: tuple[o.File, ...] = ()
    skip: bool = False
    """For a search that no reply needs. What later jobs took from it is in the recording."""


class Await(_Step, frozen=True):
    job: str
    finished: bool
    """False for a job that was cut off, which is not worth waiting for."""


class Repeat(_Step, frozen=True):
    job: str


class Direct(_Step, frozen=True):
    operations: tuple[o.Operation, ...]


class Object(_Step, frozen=True):
    """What the harness logged on another's behalf: a late objection, one from another run, or a receipt."""

    worker: str
    debts: tuple[o.Operation, ...]


class Contribute(_Step, frozen=True):
    """A person's draft or addition, from which its objects follow."""

    by: str
    note: o.Note


class Regrant(_Step, frozen=True):
    """People's arguments follow the problem's grants, if the step before has not seen to that."""


Step = (
    Regrant | Contribute | Take | Bring | Submit | Enter | Drop | Compute | Await | Repeat | Direct | Object
)


class Recording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    problem: str
    settings: dict[str, Any]
    steps: list[Step]
    documents: list[Document] = []
    """Only those that were quoted."""
    papers: dict[str, Submission] = {}
    """Each version of a paper under audit, and each text of a person's, by its digest."""
    files: dict[str, bytes] = {}
    """The inputs of the jobs that are run, by their digests."""


def _needed(state: State) -> set[str]:
    """The jobs without whose output a reply is refused: those of arguments, of tables and of evidence."""
    ids = {job for cited in state.computations.values() for job in cited}
    ids.update(x.on for x in state.all(o.Note) if x.kind == "table")
    evidence = (x.text for x in state.all(o.Note) if x.kind == "evidence")
    return ids.union(o.claim_of(id) for text in evidence for id in o.citations(text))


def _compute(run: Run, job: o.Computation) -> Compute:
    fields = msgspec.structs.asdict(job)
    request = CasStart(
        **{name: fields[name] for name in CasStart.__struct_fields__ if name not in ("inputs", "wait")}
    )
    with run.reading() as state:
        is_search = job.hours or any(result.files for result in state.on(job.id, o.Result))
        skip = bool(is_search) and job.id not in state.derived(_needed)
    return Compute(job.task, request, () if skip else job.inputs, skip)


def _contribution(patch: Patch) -> Step | None:
    match patch.operations:
        case (o.Note(kind="offered") as note, *_):
            return Contribute(patch.worker, note)
        case (o.Inference(),) | (o.Steering(),):
            return Regrant()
    return None


def _step(run: Run, event: Event) -> Step | None:
    match event:
        case Lease() if event.duty == IMPORT:
            return Bring(event)
        case Lease():
            return Take(event.worker, msgspec.convert(event, Obligation, from_attributes=True))
        case Release():
            return Drop(event.task, event.why, event.detail)
        case Patch(task=str(task)):
            applied = [reply for reply, taken in whole_replies(run.transcript(task)) if taken]
            # What a survey's searches found cannot be found again.
            if applied and not (event.partial or any(isinstance(x, o.Survey) for x in event.operations)):
                return Submit(task, applied[0])
            return Enter(task, event.operations, event.partial)
        case Patch() if event.role == CONTRIBUTOR:
            return _contribution(event)
        case Patch() if event.role == PERSON:
            return Direct(event.operations)
        case Patch(operations=(o.Computation() as job,)):
            return _compute(run, job)
        case Patch(operations=(first, *_)) if event.role == HARNESS != event.worker or isinstance(
            first, o.Receipt
        ):
            return Object(event.worker, event.operations)
        case Patch(operations=(o.Result() as result,)):
            return Await(result.on, result.state in ("ok", "error"))
        case Patch(operations=(o.Rerun() as rerun,)):
            return Repeat(rerun.on)
    return None


def export(run: Run) -> bytes:
    with run.desk.store.reading() as state:
        if state.settings.get("paper"):
            raise AlbilichError(f"{run.path} is a paper's run, which cannot be replayed without its results.")
        steps = [step for logged in run.desk.store.events(after=1) if (step := _step(run, logged.event))]
        documents = [run.desk.library.get(id) for id in sorted({q.document for q in state.all(o.Quotation)})]
        # Each was quoted before it fell, and the steps have what its fall took away.
        documents = [msgspec.structs.replace(x, withdrawn="") for x in documents]
        versions = [s.values["manuscript"] for s in state.all(o.Setting) if s.values.get("manuscript")]
        versions += [offer.version for offer in offers(state)]
        papers = {key: submission_of(run.desk.store.text, key) for key in versions}
        problem, settings = written(state).text, state.all(o.Setting)[0].values
        inputs = (file for step in steps if isinstance(step, Compute) for file in step.inputs)
        files = {file.digest: run.desk.store.file(file) for file in inputs}
        recording = Recording(problem, settings, steps, documents, papers, files)
    return msgspec.json.format(msgspec.json.encode(recording), indent=1) + b"\n"


class Replay:
    def __init__(self, file: Path, path: Path, machine: Machine | None = None) -> None:
        try:
            self.recording = msgspec.json.decode(file.read_bytes(), type=Recording)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise AlbilichError(f"{file} is not a recording made by `albilich export`: {error}.") from error
        settings = self.recording.settings | {"replay": True}
        self.run = Run.create(path, self.recording.problem, machine=machine, **settings)
        self._tokens: dict[str, str] = {}

    def play(self) -> Iterator[Step]:
        """Yields each step once it is done."""
        steps = self.recording.steps
        jobs = {f"cas-{n}": s.request for n, s in enumerate((s for s in steps if isinstance(s, Compute)), 1)}
        # A job that no argument cites, such as a verifier's spot check, may fail here without harm.
        for job in (jobs[step.job] for step in steps if isinstance(step, Repeat) and step.job in jobs):
            if reason := self.run.desk.jobs.why_not(job.backend):
                raise AlbilichError(f"This recording cannot be replayed here: {reason}")
        with self.run.desk.store.writing():
            for document in self.recording.documents:
                self.run.desk.library.add(document)
            for data in self.recording.files.values():
                self.run.desk.store.workbench.keep("", data)
        for number, step in enumerate(self.recording.steps, 1):
            try:
                self._do(step)
            except (AlbilichError, KeyError) as error:
                raise AlbilichError(
                    f"The replay departs from its recording at step {number}: {error}"
                ) from error
            yield step

    def _do(self, step: Step) -> None:
        run = self.run
        match step:
            case Submit():
                run.submit(self._tokens[step.task], step.reply)
            case Compute(skip=False):
                run.desk.jobs.start(step.task, step.request, step.inputs)
            case Await():
                if not step.finished:
                    with run.desk.store.writing() as state:
                        run.desk.jobs.stop(state, step.job)
                run.desk.jobs.wait(step.job, float("inf"))
            case Repeat():
                run.desk.jobs.rerun(step.job)
            case _:
                with run.desk.store.writing() as state:
                    self._write(state, step)

    def _write(self, state: State, step: Step) -> None:
        run = self.run
        match step:
            case Take():
                task = run.desk.assign(state, step.work, step.worker)
                self._tokens[task.id] = task.token
            case Bring():
                run.desk.store.commit(msgspec.structs.replace(step.lease, base=state.revision))
            case Enter():
                lease = state.tasks[step.task]
                run.desk.store.commit(
                    Patch(lease.role, lease.worker, lease.base, step.operations, lease.id, step.partial)
                )
            case Object():
                run.desk.store.commit(Patch(HARNESS, step.worker, state.revision, step.debts))
            case Contribute():
                offer = offer_in(step.note, step.by)
                contribute(run.desk.store, state, self.recording.papers[offer.version], offer)
            case Regrant():
                regrant(run.desk.store, state)
            case Drop():
                run.desk.end(state, step.task, step.why, step.detail)
            case Compute():
                run.desk.jobs.skip(state, step.task, step.request)
            case Direct():
                audit = next(
                    (x for x in step.operations if isinstance(x, o.Setting) and "manuscript" in x.values),
                    None,
                )
                if audit:
                    submit_paper(run.desk.store, state, self.recording.papers[audit.values["manuscript"]])
                else:
                    run.desk.direct(state, step.operations)
