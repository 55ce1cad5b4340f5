"""Computations as models and people meet them."""

import time
from typing import Any

import msgspec

from albilich.engine import job_requests
from albilich.engine.job_progress import duration
from albilich.engine.jobs import Jobs
from albilich.engine.lineage import lineage
from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.planning.jobs import result_of, unfinished
from albilich.planning.settings import settings_of
from albilich.store.log import Store
from albilich.tasks import tools as t
from albilich.tasks.schema import Record
from albilich.tasks.task import ToolSpec

MAX_WAIT = 600
STOPPING = 30
"""Seconds to wait for a job that was told to stop."""
FILES_LISTED = 30


def start_spec(jobs: Jobs, task: str) -> ToolSpec:
    habits = {
        name: f"{backend.habits} {backend.stock(jobs.cas.extras(name))}".strip()
        for name, backend in jobs.installed.items()
    }
    with jobs.store.reading() as state:
        settings = settings_of(state)
        caps = job_requests.caps(state, task, jobs.cas.width(settings.cas_memory_mb, 1, settings.cas_cores))
        return t.cas_start_spec(habits, caps, long=job_requests.may_run_long(state, task))


def call(jobs: Jobs, task: str, request: Record) -> dict[str, Any]:
    if isinstance(request, t.CasStart):
        if reason := jobs.why_not(request.backend):
            raise Rejected([reason])
        id = jobs.start(task, request)
        return _poll(jobs, task, id, request.wait) if request.wait else {"id": id}
    assert isinstance(request, t.CasPoll | t.CasCancel)
    with jobs.store.reading() as state:
        job = state.get(o.Computation, request.id)
        foreign = job and job_requests.is_foreign(state, task, job)
    if isinstance(request, t.CasPoll):
        if foreign:
            raise Rejected([f"you did not start {request.id}, and may poll only your own jobs"])
        return _poll(jobs, task, request.id, request.wait, request.page)
    with jobs.store.writing() as state:
        if job is None or not (job.task in lineage(state, task) or _inherits(state, task, job)):
            raise Rejected([f"you did not start a job {request.id[:40]!r}"])
        if not result_of(state, job.id):
            jobs.stop(state, job.id)
    return _poll(jobs, task, job.id, STOPPING)


def _inherits(state: State, task: str, job: o.Computation) -> bool:
    """A long job whose task has ended is any researcher's."""
    return bool(job.hours) and job.task not in state.open_tasks and job_requests.may_run_long(state, task)


def _poll(jobs: Jobs, task: str, id: str, wait: float, page: int = 1) -> dict[str, Any]:
    jobs.wait(id, min(wait, MAX_WAIT))
    with jobs.store.reading() as state:
        job, result = state.the(o.Computation, id), result_of(state, id)
        seen = view(jobs, state, job)
        output = jobs.store.text(result.output) if result else seen["output"]
        news = result and job.hours and job_requests.may_run_long(state, task)
    reply = {"id": id, "state": result.state if result else "running", **t.paged("output", output, page)}
    if page == 1 and "pages" in reply:  # Conclusions and errors come last.
        reply["end"] = output[-1_000:]
    if result is None:
        return reply | {"progress": seen["progress"]}
    if news:
        with jobs.store.writing() as state:
            if not state.on(id, o.Receipt):
                jobs.log(state, o.Receipt(Numbering(state)(o.Receipt), id, task))
    files = [f"{id}/{file.name} ({file.size:,} bytes)" for file in result.files[:FILES_LISTED]]
    if len(result.files) > FILES_LISTED:
        files.append(f"and {len(result.files) - FILES_LISTED} more")
    return reply | {name: value for name, value in {"files": files, "unkept": result.unkept}.items() if value}


def job_with(state: State, id: str) -> o.Computation:
    if job := state.get(o.Computation, id):
        return job
    raise Rejected([f"there is no job {id[:40]!r}"])


def cancel(jobs: Jobs, id: str) -> None:
    with jobs.store.writing() as state:
        jobs.stop(state, job_with(state, id).id)
    jobs.wait(id, STOPPING)


def file_of(store: Store, id: str, name: str) -> bytes:
    with store.reading() as state:
        files = [*job_with(state, id).inputs, *(file for end in state.on(id, o.Result) for file in end.files)]
    if file := next((file for file in files if file.name == name), None):
        return store.file(file)
    raise Rejected([f"{id} has no file {name[:80]!r}"])


def views(jobs: Jobs, *, live: bool) -> list[dict[str, Any]]:
    with jobs.store.reading() as state:
        chosen = state.all(o.Computation)
        if live:
            reporting = filter(jobs.rerunning, jobs.store.workbench.reporting())
            ids = {*(job.id for job in unfinished(state)), *reporting}
            chosen = [job for job in chosen if job.id in ids] if ids else []
        return [view(jobs, state, job, output=False) for job in chosen]


def view(jobs: Jobs, state: State, job: o.Computation, *, output: bool = True) -> dict[str, Any]:
    """Inside `reading`. How a job stands, as plain data. It writes nothing."""
    result = result_of(state, job.id)
    live = jobs.rerunning(job.id) if result else jobs.store.workbench.progress(job.id)
    seconds = time.time() - live.started if live else result.seconds if result else 0
    if result:
        standing: str = "rerunning" if live else result.state
    elif jobs.is_lost(job.id, job.holder):
        standing, seconds = "lost", live.heard - live.started if live else 0
    else:
        standing = "queued" if not live and jobs.is_queued(state, job) else "running"
    cases = f", with {live.done} of {len(job.cases)} cases ended" if live and job.cases else ""
    limit = f" of at most {duration(job.hours * 3600)}" if job.hours and not result else ""
    found = {
        "id": job.id,
        "task": job.task,
        "backend": job.backend,
        "question": job.question,
        "state": standing,
        "progress": standing
        if standing == "queued"
        else f"{standing} after {duration(seconds)}{limit}{cases}",
        "seconds": round(seconds, 1),
        "hours": job.hours,
        "cases": len(job.cases),
        "cases_ended": live.done if live else None,
        "inputs": msgspec.to_builtins([*job.inputs]),
        "files": msgspec.to_builtins([*result.files]) if result else [],
    }
    if output:
        found["output"] = live.output if live else jobs.store.text(result.output) if result else ""
    return found
