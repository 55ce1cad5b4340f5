"""Jobs that outlive their tasks: which are running, which await a researcher, and what time is left."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.outcome import verdict_of
from albilich.kernel.state import State
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.obligation import Obligation
from albilich.planning.research import why_closed
from albilich.planning.settings import settings_of

HOUR = 3600
FEW, AN_HOUR = 8, 2
"""A run may have a few long jobs, or so many for each of its hours. Each brings a task, so a chain of tiny
ones would keep a stalled run spending."""


def result_of(state: State, job: str) -> o.Result | None:
    return next(iter(state.on(job, o.Result)), None)


def unfinished(state: State) -> list[o.Computation]:
    jobs = state.all(o.Computation)
    return [] if len(jobs) == len(state.all(o.Result)) else [j for j in jobs if not result_of(state, j.id)]


def _long_jobs(state: State) -> list[o.Computation]:
    """Those that were started by a task of this run."""
    return [job for job in state.all(o.Computation) if job.hours and job.task in state.tasks]


def running_long(state: State) -> list[o.Computation]:
    return [job for job in unfinished(state) if job.hours]


def hours_left(state: State) -> float:
    """The most that a new long job may ask for. One that is running holds all that it asked for."""
    settings, used = settings_of(state), 0.0
    for job in state.derived(_long_jobs):
        result = result_of(state, job.id)
        used += min(job.hours, result.seconds / HOUR) if result else job.hours
    if len(state.derived(_long_jobs)) >= max(FEW, AN_HOUR * settings.cas_total_hours):
        return 0
    limits = [settings.cas_hours, settings.cas_total_hours - used]
    if settings.max_minutes:
        limits.append(settings.max_minutes / 60 - state.seconds / HOUR - used)
    return max(0, min(limits))


def is_awaiting_jobs(state: State) -> bool:
    """Whether the run must not give up yet, since a long job may still bring something new."""
    return bool(running_long(state)) and _can_use_results(state)


def is_stopped(state: State) -> bool:
    halts = [x.action for x in state.on(o.ROOT, o.Steering) if x.action in ("pause", "stop")]
    return o.ROOT in state.paused and halts[-1:] == ["stop"]


def is_moot(state: State) -> bool:
    """Whether long jobs are to be stopped. A pause, or the end of the budget, leaves them running."""
    return is_stopped(state) or verdict_of(state).outcome == "solved"


def _can_use_results(state: State) -> bool:
    return not verdict_of(state).integration and state.derived(why_closed) in (None, "stalled")


def callbacks(state: State) -> Iterator[Obligation]:
    """One for each long job whose end no researcher has seen."""
    for job in state.derived(_long_jobs):
        seen = state.on(job.id, o.Receipt) or history_of(state).done.get(("callback", job.id))
        if (
            result_of(state, job.id)
            and not seen
            and job.task not in state.open_tasks
            and _can_use_results(state)
        ):
            claim, frontier = state.tasks[job.task].claim, frontier_of(state)
            wanted = claim in frontier.open and claim in frontier.reachable
            yield Obligation("callback", "researcher", job.id, claim if wanted else None)
