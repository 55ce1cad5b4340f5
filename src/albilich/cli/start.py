"""From a problem or a run on the command line to an open run."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from albilich.cli.options import Config
from albilich.cli.output import say
from albilich.engine.problem import MAX_FILE, problem_from, read_problem
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.objects import wording
from albilich.literature import embedding
from albilich.planning.settings import parse_settings, settings_of
from albilich.reports.contributed import receipt_lines
from albilich.store.log import is_database

if TYPE_CHECKING:
    from albilich.engine.adding import UsersDraft


def piped_problem() -> str:
    return problem_from(sys.stdin.buffer.read(MAX_FILE + 1), "Standard input")


def locate(given: Path, run_file: Path | None) -> tuple[str | None, Path]:
    """The problem's text, or None if a run was named, and the run's path."""
    if str(given) == "-":
        return piped_problem(), run_file or Path("problem.albilich")
    if given.suffix == ".albilich" or is_database(given):
        if run_file and run_file.resolve() != given.resolve():
            raise AlbilichError(f"{given} is a run already, so --run has no meaning.")
        return None, given
    return read_problem(given), run_file or given.with_suffix(".albilich")


def locate_with(
    given: Path | None, run_file: Path | None, draft: Path | None, main: str | None, by: str | None
) -> tuple[str | None, Path, "UsersDraft | None"]:
    """The same with a draft, whose main theorem is the problem if there is no other."""
    if main and (given or not draft):
        raise click.UsageError("--main picks the problem from a draft, so it needs --from and no PROBLEM.")
    if not draft:
        if not given:
            raise click.UsageError("Give a PROBLEM, or a draft with --from.")
        return *locate(given, run_file), None
    from albilich.engine.adding import UsersDraft

    own = UsersDraft(draft, by)
    if given:
        return *locate(given, run_file), own
    return own.problem(main), run_file or draft.with_suffix(".albilich"), own


def add_draft(run: Run, draft: "UsersDraft | None") -> None:
    if draft:
        say("\n".join(receipt_lines(run.add(draft))), err=True)


def create(problem: str, path: Path, config: Config) -> Run:
    return Run.create(path, problem, machine=config.machine(), **config.stored)


def resume_or_create(problem: str | None, path: Path, config: Config) -> Run:
    parse_settings(config.stored)
    if problem is not None and not Run.exists(path):
        return create(problem, path, config)
    run = Run.open(path, machine=config.machine())
    with run.reading() as state:
        if problem is not None and wording(problem) != wording(state.the(o.Root, o.ROOT).text):
            raise AlbilichError(
                f"That is not the problem of {path}. Correct the run with `albilich amend {path} FILE`, "
                f"start another with --run, or go on with it as it is: albilich solve {path}"
            )
    return run


def reconfigure(run: Run, config: Config, **more: Any) -> None:
    """The same command given again does not take back what steering has added to a limit."""
    with run.reading() as state:
        before = settings_of(state).raised_from
    kept = [name for name, value in config.stored.items() if name in before and before[name] == value]
    for name in kept:
        say(f"Keeping the {name} that was raised by steering. Use `steer budget` to lower it.", err=True)
    run.configure(**{name: value for name, value in config.stored.items() if name not in kept}, **more)


def add_references(run: Run, refs: Sequence[str]) -> None:
    """Fails if a path is missing or nothing can be read: going on without would waste the budget."""
    if not refs:
        return
    require_paths(refs)
    problems = run.add_references(refs, lambda step: say(step, err=True), required=True)
    for problem in problems:
        say(f"Warning: {problem}", err=True)
    if advice := embedding.why_off():
        say(advice, err=True)


def require_paths(refs: Sequence[str | Path]) -> None:
    if missing := [ref for ref in refs if not Path(ref).exists()]:
        raise AlbilichError(f"The file {missing[0]} does not exist.")


def import_runs(run: Run, paths: Sequence[Path]) -> list[str]:
    claims: list[str] = []
    for path in paths:
        with Run.open(path) as other:
            claims += (found := run.import_run(other))
        say(f"Imported {len(found)} settled claim(s) from {path}.", err=True)
    return claims
