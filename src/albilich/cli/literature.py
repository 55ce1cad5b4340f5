"""The commands that look into the literature for a run."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from albilich.cli.options import (
    LIMITS,
    MODELS,
    Config,
    json_option,
    open_run,
    options,
    outside_option,
    ref_option,
    run_argument,
)
from albilich.cli.output import say, say_json
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.literature import embedding
from albilich.planning.prior_work import PRIOR, pending, surveys
from albilich.reports.prior_work import how_confirmed, what_was_searched

INCOMPLETE = 3


@click.command()
@run_argument
@click.argument("citations", metavar="[CITATION]...", nargs=-1)
@json_option
def fetch(path: Path, citations: tuple[str, ...], as_json: bool) -> None:
    """Get the papers that a conditional RUN needs, or those named, from arXiv into its library.

    Their citations are sent to arXiv and Crossref, and nothing else is. Exits 3 if any is still missing.
    """
    with open_run(path) as run:
        found = run.fetch(citations)
    if as_json:
        say_json(msgspec.to_builtins({"papers": found}))
    else:
        lines = [f"{x.citation}\n    {x.problem or f'In the library, as {x.document}.'}" for x in found]
        if any(x.problem for x in found):
            lines.append(f"Add a copy of your own with: albilich ref {path} FILE")
        if any(x.document for x in found):
            lines.append(f"To have the sources checked against them: albilich solve {path}")
        say("\n".join(lines) or "It needs no paper: no solution rests on a recalled source.")
    sys.exit(INCOMPLETE if any(x.problem for x in found) else 0)


@click.command("search-model")
def search_model() -> None:
    """Download the small model (24 MB) with which library search finds a result by its meaning.

    Hugging Face learns only that you asked for it. The model runs on this machine.
    """
    say(f"The search model is in {embedding.download()}.")


def _tell(run: Run, claims: list[str], as_json: bool) -> None:
    with run.reading() as state:
        done, owed = [x for claim, x in surveys(state).items() if claim in claims], pending(state)
    if as_json:
        say_json(msgspec.to_builtins({"surveys": done, "pending": owed}))
        return
    for survey in done:
        say(f"{survey.on}: {survey.text}")
        for x in survey.found:
            work = x.reference.entry or x.reference.citation
            say(f"  [{x.relation}] {work}\n    {how_confirmed(x.reference)}")
        say(what_was_searched(survey))
    if owed:
        say(f"Still to be searched: {', '.join(owed)}. Outside workers get it with `albilich task next`.")


@click.command()
@run_argument
@click.argument("claims", metavar="[CLAIM]...", nargs=-1)
@ref_option
@outside_option
@options(*MODELS, *LIMITS, "online", "blocked")
@json_option
def prior(
    path: Path, claims: tuple[str, ...], refs: tuple[str, ...], outside: bool, as_json: bool, **flags: Any
) -> None:
    """Search for prior work on the main results of RUN, or on these CLAIMs, and on their methods."""
    from albilich.cli import session, start
    from albilich.roles.role import role_for

    config = Config(flags, path)
    with Run.open(path, machine=config.machine()) as run:
        name = role_for(PRIOR).name
        backends = {} if outside else {name: session.choose_backends(config)[name]}
        start.reconfigure(run, config)
        start.add_references(run, refs)
        if not (wanted := run.seek_prior_work(claims)):
            raise AlbilichError("The run has no verified result yet.")
        if backends:
            session.work(run, backends, config, ui=False)
            session.write_report(run)
        _tell(run, wanted, as_json)
