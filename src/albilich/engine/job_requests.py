"""What a task may ask of a job, and the words in which it is told."""

from collections.abc import Iterator, Sequence

from albilich.cas.cases import PLACEHOLDER
from albilich.cas.files import MAX_FILES
from albilich.cas.outcome import Limits
from albilich.cas.process import DISK_MB
from albilich.engine.lineage import lineage
from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING
from albilich.kernel.computations import INPUTS_OF
from albilich.kernel.numbering import Numbering
from albilich.kernel.objections import bare
from albilich.kernel.state import State
from albilich.planning.jobs import hours_left, result_of, running_long, unfinished
from albilich.planning.settings import Settings, settings_of
from albilich.tasks.tools import CasStart

MAX_UNFINISHED = 8
MAX_INPUT_MB = DISK_MB // 2
LONG_ROLES = ("researcher", "adversary")


def is_foreign(state: State, task: str, job: o.Computation) -> bool:
    """A checker's packet has all that the kernel lets it see of another's computation."""
    lease = state.tasks.get(task)
    return bool(lease and lease.role in CHECKING and job.task not in lineage(state, task))


def may_run_long(state: State, task: str) -> bool:
    lease, settings = state.tasks.get(task), settings_of(state)
    allowed = settings.cas_hours and settings.cas_total_hours and not settings.reviews_only
    return bool(allowed and lease and lease.role in LONG_ROLES)


def caps(state: State, task: str, cores: int) -> str:
    """The same for every task of a role, so that providers can cache it."""
    settings = settings_of(state)
    text = (
        f"Caps on a job, or on each of its cases: {settings.cas_seconds:g} s, {settings.cas_memory_mb} MB of "
        f"memory, {DISK_MB} MB of disk. Up to {cores} case(s) run at once. Each starts a process, which can "
        "take a second, so loop over small ones inside a case. In all a "
        f"job may print {Limits().output_bytes:,} bytes ({o.MAX_TEXT:,}, and a short line for each case, if "
        f"it is to be cited), and leave {settings.cas_out_mb} MB in {MAX_FILES:,} files. It ends with your "
        "task"
    )
    if not may_run_long(state, task):
        return f"{text}."
    return (
        f"{text}, unless you give it `hours`: up to {settings.cas_hours:g}, for {settings.cas_long_jobs} "
        f"job(s) at a time and {settings.cas_total_hours:g} hours in the whole run. Try such a job on a "
        "small size first. Do not wait for it: send your reply, and a researcher is called when it ends."
    )


def unkept_remark(settings: Settings, names: Sequence[str]) -> str:
    if not names:
        return ""
    return (
        f"{len(names)} file(s) were not kept, such as {min(names)[:80]!a}. Only plain files are, named with "
        f"letters, digits, spaces and _.,+=@()[]-, up to {MAX_FILES:,} files and {settings.cas_out_mb} MB "
        f"for a job and {settings.cas_files_mb} MB for the run."
    )


def admit(state: State, task: str, request: CasStart) -> tuple[o.File, ...]:
    """Gives the job's inputs, or raises Rejected."""
    if reasons := list(_faults(state, task, request)):
        raise Rejected(reasons)
    files = dict.fromkeys(file for entry in request.inputs for file in _inputs(state, task, entry))
    if len({file.name for file in files}) < len(files):
        raise Rejected(["two of these `inputs` have different files of the same name: use them in two jobs"])
    if sum(file.size for file in files) > MAX_INPUT_MB * 2**20 or len(files) > 2 * MAX_FILES:
        raise Rejected([f"`inputs` may have {MAX_INPUT_MB} MB and {2 * MAX_FILES:,} files in all"])
    return tuple(files)


def _faults(state: State, task: str, request: CasStart) -> Iterator[str]:
    if bool(request.cases) != (PLACEHOLDER in request.code) or sum(map(len, request.cases)) > o.MAX_TEXT:
        yield f"`cases`, of {o.MAX_TEXT:,} characters at most, go with {PLACEHOLDER} in the code"
    if (request.until or request.stop_on_error) and not request.cases:
        yield "`until` and `stop_on_error` go with `cases`"
    if sum(job.task == task for job in unfinished(state)) >= MAX_UNFINISHED:
        yield f"{MAX_UNFINISHED} of your jobs have not ended: wait for one, or cancel it"
    if not request.hours:
        return
    if not may_run_long(state, task):
        yield "this task may start no long job: leave out `hours`"
    elif len(running := running_long(state)) >= settings_of(state).cas_long_jobs:
        yield f"no further long job may run beside {', '.join(job.id for job in running)}"
    elif request.hours > (left := hours_left(state)):
        most = int(left * 1000) / 1000
        yield f"`hours` may be at most {most:g} now" if most else "this run's long jobs are used up"


def _inputs(state: State, task: str, entry: str) -> Sequence[o.File]:
    id = bare(entry.strip().removeprefix(INPUTS_OF)).rstrip("/")
    job, lease = state.get(o.Computation, id), state.tasks.get(task)
    shown = lease.view.computations if lease and lease.view else ()
    if entry.strip().startswith(INPUTS_OF):
        if job and job.inputs and (id in shown or not is_foreign(state, task, job)):
            return job.inputs
        raise Rejected([f"`inputs`: {id[:40]!r} is no job of yours or of your packet that had inputs"])
    # In a checker's packet the name is a folder's, which after an import is no job's id.
    given = (file for cited in shown for file in state.the(o.Computation, cited).inputs)
    if files := [file for file in given if file.name.startswith(f"{id}/")]:
        return files
    if job is None or is_foreign(state, task, job):
        raise Rejected([f"`inputs`: {id[:40]!r} is not the id of a job whose files you may use"])
    if (result := result_of(state, id)) is None:
        raise Rejected([f"`inputs`: {id} has not ended. Wait for it, or cancel it, which keeps its files"])
    if not result.files:
        raise Rejected([f"`inputs`: {id} left no file under out/. {result.unkept}".strip()])
    return [o.File(f"{id}/{file.name}", file.size, file.digest) for file in result.files]


def computation(
    state: State, task: str, request: CasStart, holder: str, inputs: tuple[o.File, ...]
) -> o.Computation:
    return o.Computation(
        Numbering(state)(o.Computation),
        task,
        request.backend,
        request.question,
        request.scope,
        request.code,
        holder,
        request.cases,
        inputs=inputs,
        until=request.until,
        stop_on_error=request.stop_on_error,
        hours=request.hours,
    )
