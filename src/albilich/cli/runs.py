"""The commands that start, resume, steer and replay a run."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from albilich.cli import start
from albilich.cli.add import by_option
from albilich.cli.options import (
    FILE,
    MACHINE,
    MODELS,
    STORED,
    Config,
    json_option,
    open_run,
    options,
    ref_option,
    run_argument,
    run_option,
    ui_option,
)
from albilich.cli.output import say, say_json
from albilich.cli.problem import defaults, show
from albilich.cli.status import verdict_lines
from albilich.engine.run import Run
from albilich.engine.steering import ACTIONS
from albilich.errors import AlbilichError

problem_argument = click.argument(
    "given", metavar="[PROBLEM]", required=False, type=click.Path(path_type=Path, allow_dash=True)
)
draft_option = click.option(
    "--from", "draft", type=FILE, help="Start from your own draft, in TeX or Markdown."
)
main_option = click.option("--main", metavar="LABEL", help="With no PROBLEM, the result that is the problem.")
keep_option = click.option("--run", "run_file", type=FILE, help="Keep the replayed run in this file.")


import_option = click.option(
    "--import",
    "imports",
    multiple=True,
    type=FILE,
    metavar="RUN",
    help="Bring in another run's settled claims.",
)


@click.command()
@problem_argument
@draft_option
@main_option
@by_option
@run_option
@options(*MODELS, *STORED, *MACHINE)
@ref_option
@import_option
@click.option("--formalize", is_flag=True, help="Once it is solved, go on to check the proof in Lean.")
@ui_option
@json_option
def solve(
    given: Path | None,
    draft: Path | None,
    main: str | None,
    by: str | None,
    run_file: Path | None,
    refs: tuple[str, ...],
    imports: tuple[Path, ...],
    formalize: bool,
    ui: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Work on PROBLEM (.md, .txt, .tex, or - for standard input), or resume it or its run.

    Exit codes: 0 solved, 1 error, 2 bad usage, 3 conditional, 4 budget or time, 5 it needs you, 6 partial,
    7 stopped, 130 interrupted.
    """
    from albilich.cli import session

    config = Config(flags, given or draft)
    problem, path, own = start.locate_with(given, run_file, draft, main, by)
    if not given and Run.exists(path):
        problem = None  # the draft goes on changing
    start.require_paths([*refs, *imports])
    # An existing run is checked before the model, and a new one is made only once the model is sure.
    run = start.resume_or_create(problem, path, config) if problem is None or Run.exists(path) else None
    backends = session.choose_backends(config)
    with run or start.resume_or_create(problem, path, config) as run:
        start.reconfigure(run, config, **defaults(run, config.stored))
        start.add_references(run, refs)
        start.import_runs(run, imports)
        start.add_draft(run, own)
        if formalize:
            run.formalize()
        sys.exit(session.solve(run, backends, config, ui=ui, as_json=as_json))


@click.command()
@problem_argument
@draft_option
@main_option
@by_option
@run_option
@options(*STORED)
@ref_option
@import_option
@json_option
def init(
    given: Path | None,
    draft: Path | None,
    main: str | None,
    by: str | None,
    run_file: Path | None,
    refs: tuple[str, ...],
    imports: tuple[Path, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Make a run without starting a model, for outside workers."""
    problem, path, own = start.locate_with(given, run_file, draft, main, by)
    if problem is None:
        raise AlbilichError(f"{given} is a run, and `init` takes a problem.")
    start.require_paths([*refs, *imports])
    run = start.create(problem, path, Config(flags, given or draft))
    start.add_references(run, refs)
    start.import_runs(run, imports)
    start.add_draft(run, own)
    if as_json:
        say_json(run.status() | {"run": str(path)})
    else:
        show(run)
        say(f"Made {path}. Outside search is {'ON' if run.status()['settings']['online'] else 'off'}.")


@click.command(epilog="\b\n" + "\n".join(f"{name:10} {text}" for name, text in ACTIONS.items()))
@run_argument
@click.argument("action", metavar="ACTION", type=click.Choice(list(ACTIONS)))
@click.argument("target", required=False)
@click.argument("text", default="")
@json_option
def steer(path: Path, action: str, target: str | None, text: str, as_json: bool) -> None:
    """Direct a run, whether or not it is running."""
    run = open_run(path)
    with run.reading() as state:
        if action in ("hint", "assume", "budget", "sign") and not text and target not in state.objects:
            target, text = None, target or ""
    done = run.steer(action, target, text)
    if as_json:
        say_json(done)
    else:
        say(f"{done['id']}: {done['effect']}" if done["id"] else done["effect"])
        if (now := run.activity()).phase in ("idle", "failed"):
            say(f"{now.text} To start it: albilich solve {path}")


@click.command()
@run_argument
@click.argument("refs", metavar="PATH...", nargs=-1, required=True)
def ref(path: Path, refs: tuple[str, ...]) -> None:
    """Add papers to a run's library, whether or not it is running."""
    start.add_references(open_run(path), refs)


@click.command("import")
@run_argument
@click.argument("other", type=FILE)
@json_option
def import_(path: Path, other: Path, as_json: bool) -> None:
    """Bring the settled claims of the run OTHER into RUN, or bring them up to date."""
    run = open_run(path)
    before = run.status()["claims"]
    claims = start.import_runs(run, [other])
    status = run.status()
    now = {id: status["claims"][id]["status"] for id in before}
    changed = {id: word for id, word in now.items() if word != before[id]["status"]}
    if as_json:
        say_json({"claims": claims, "changed": changed, "outcome": status["outcome"]})
    else:
        say("\n".join([*(f"{id} is now {word}." for id, word in changed.items()), *verdict_lines(run)]))


def _replay(recording: Path, run_file: Path | None, as_json: bool) -> None:
    from albilich.cli.progress import Progress
    from albilich.engine.replay import Replay

    say("This is a REPLAY: the models' replies are recorded. Validation and computations run now.", err=True)
    with tempfile.TemporaryDirectory() as folder:
        replaying = Replay(
            recording, run_file or Path(folder, f"{recording.stem}.albilich"), Config({}).machine()
        )
        with replaying.run as run:
            with Progress(run) as progress:
                for _ in replaying.play():
                    progress.update()
            if as_json:
                say_json(run.status())
            else:
                say("\n".join(["", run.report().decode(), *verdict_lines(run)]))


@click.command()
@click.argument("recording", type=FILE)
@keep_option
@json_option
def replay(recording: Path, run_file: Path | None, as_json: bool) -> None:
    """Play a recording from `albilich export` through the engine, with no model."""
    _replay(recording, run_file, as_json)


@click.command()
@keep_option
@json_option
def demo(run_file: Path | None, as_json: bool) -> None:
    """Replay a real run. Needs no key."""
    _replay(Path(__file__).with_name("demo.json"), run_file, as_json)
