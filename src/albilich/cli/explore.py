"""`albilich explore`: what is true here?"""

import sys
from pathlib import Path
from typing import Any

import click

from albilich.cli import start
from albilich.cli.options import (
    MACHINE,
    MODELS,
    STORED,
    Config,
    json_option,
    options,
    outside_option,
    ref_option,
    run_option,
    ui_option,
)
from albilich.cli.output import say, say_json
from albilich.cli.status import EXIT_CODES
from albilich.engine.run import Run
from albilich.kernel import objects as o
from albilich.planning.checks import checks
from albilich.planning.exploration import conjectures, explorations, standing
from albilich.roles.role import role
from albilich.scheduler.plan import plan


def _is_cut_short(run: Run) -> bool:
    """Says so too, since a run that is solved gives no other reason for stopping."""
    with run.reading() as state:
        reason, owed = plan(state).stop_reason, [*role("explorer").owed(state)]
        unchecked = "under review" in (standing(state, id) for id in conjectures(state)) and checks(state)
    if short := bool(reason and (owed or unchecked)):
        cure = "Resume the run." if reason == "stopped" else "Give a larger budget."
        say(f"The exploration is not finished, and the run has stopped. {cure}", err=True)
    return short


@click.command()
@click.argument("given", metavar="TOPIC|RUN", type=click.Path(path_type=Path, allow_dash=True))
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@click.option("--claim", metavar="ID", help="Explore around this claim of RUN.")
@click.option("--hypotheses", is_flag=True, help="Test which hypotheses of the theorem or claim are needed.")
@run_option
@outside_option
@options(*MODELS, *STORED, *MACHINE)
@ref_option
@ui_option
@json_option
def explore(
    given: Path,
    words: tuple[str, ...],
    claim: str | None,
    hypotheses: bool,
    run_file: Path | None,
    outside: bool,
    refs: tuple[str, ...],
    ui: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Compute examples of TOPIC (.md, .txt, .tex or -), make conjectures, attack them, and prove what holds.

    In a RUN, do so beside its other work. Exit codes are those of `solve`, with 0 when all is explored.
    """
    config = Config(flags, given)
    topic, path = start.locate(given, run_file)
    start.require_paths(refs)
    is_new = topic is not None and not Run.exists(path)
    if is_new and claim:
        raise click.UsageError("--claim names a claim of a run.")
    run = None if is_new else start.resume_or_create(topic, path, config)
    backends = {}
    if not outside:
        from albilich.cli import session

        backends = session.choose_backends(config)
    with run or start.resume_or_create(topic, path, config) as run:
        with run.reading() as state:
            is_topic = topic is not None and not (state.tasks or state.all(o.Claim))
            resumes = explorations(state) and not (words or claim or hypotheses)
        if not resumes:
            run.explore(" ".join(words), claim=claim, hypotheses=hypotheses, only=is_topic)
        start.reconfigure(run, config)
        start.add_references(run, refs)
        if not outside:
            code = session.solve(run, backends, config, ui=ui, as_json=as_json)
            sys.exit(
                EXIT_CODES["budget"]
                if code in (0, EXIT_CODES["conditional"]) and _is_cut_short(run)
                else code
            )
        if as_json:
            say_json(run.status() | {"run": str(path)})
        elif not _is_cut_short(run):
            say(f"{path} is ready for `albilich task next`.")
