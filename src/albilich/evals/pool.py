"""Working on many runs, and judging many answers, at once."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from albilich.backends.base import Backend, Fatal, Fault, UsageLimit
from albilich.backends.keys import scrub
from albilich.engine.loop import Loop
from albilich.engine.machine import Machine
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.evals.grades import Grades, Question
from albilich.evals.judge import Judging
from albilich.evals.trials import Trial
from albilich.kernel import objects as o

T = TypeVar("T")
Tell = Callable[[str], None]


class Crew(Struct, frozen=True):
    """Who works on an arm's runs, and with what."""

    backends: Mapping[str, Backend]
    machine: Machine


async def _each(items: Sequence[T], work: Callable[[T], Awaitable[str]], jobs: int, tell: Tell) -> bool:
    """Returns whether all went well. One failure stops the rest only if they would fare no better."""
    queue, results = iter(items), []

    async def slot() -> None:
        for item in queue:
            try:
                line = await work(item)
                results.append(True)
            except (Fatal, UsageLimit):
                raise
            except AlbilichError as error:
                line = f"Failed: {scrub(str(error))}"
                results.append(False)
            tell(f"[{len(results)}/{len(items)}] {line}")

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(jobs):
                group.create_task(slot())
    except ExceptionGroup as errors:  # early releases of Python 3.11 would wrap what `except*` raises
        if all(isinstance(error, AlbilichError) for error in errors.exceptions):
            raise errors.exceptions[0] from None
        raise
    return all(results)


async def solve_all(trials: Sequence[Trial], crews: Mapping[str, Crew], jobs: int, tell: Tell) -> bool:
    async def solve(trial: Trial) -> str:
        crew, name = crews[trial.arm], f"{trial.item.id} ({trial.arm}, {trial.repeat})"
        with Run.open(trial.path, machine=crew.machine) as run:
            with run.reading() as state:
                if o.ROOT in state.paused:  # the loop would hold its slot until someone resumed it
                    return f"{name}: paused"
            try:
                return f"{name}: {await Loop(run, crew.backends).solve()}"
            except Fatal:
                raise
            except AlbilichError as error:
                raise AlbilichError(f"{name}: {error}") from error
            finally:  # or the long jobs of all trials would pile up
                for job in (job for job in run.jobs(live=True) if job["hours"]):
                    await asyncio.to_thread(run.cancel_job, job["id"])

    return await _each(trials, solve, jobs, tell)


async def judge_all(
    questions: Sequence[Question], grades: Grades, model: Backend, jobs: int, tell: Tell
) -> bool:
    async def judge(question: Question) -> str:
        assignment = Judging(grades, question, model.name)
        await model.work(assignment)
        if not (grade := grades.get(question.key)):
            raise Fault(f"{model.name} gave no valid verdict on {question.key}.")
        return f"{question.key}: {grade.verdict} ({assignment.spent.tokens:,} tokens)"

    return await _each(questions, judge, jobs, tell)
