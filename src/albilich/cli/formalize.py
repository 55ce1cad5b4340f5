"""`albilich formalize`: check a run's proofs in Lean."""

import sys
from pathlib import Path
from typing import Any

import click

from albilich.cli.options import (
    LIMITS,
    MACHINE,
    MODELS,
    Config,
    json_option,
    options,
    outside_option,
    run_argument,
    ui_option,
)
from albilich.cli.output import say
from albilich.engine.run import Run
from albilich.engine.toolbox import find
from albilich.errors import AlbilichError
from albilich.kernel.objects import ROOT
from albilich.kernel.outcome import verdict_of
from albilich.kernel.status import status_of
from albilich.lean.schedule import to_formalize
from albilich.roles.role import role_for

NOT_WHOLLY_FORMAL = 9


@click.command()
@run_argument
@click.argument("claim", default=ROOT)
@click.option("--export", type=click.Path(path_type=Path), metavar="DIR", help="Only write the Lake project.")
@outside_option
@options(*MODELS, *LIMITS, "parallel", *MACHINE)
@ui_option
@json_option
def formalize(
    path: Path, claim: str, export: Path | None, outside: bool, ui: bool, as_json: bool, **flags: Any
) -> None:
    """State and prove in Lean the solution of RUN, or one verified CLAIM, with the lemmas under it.

    Exits 0 if all of them are then formally verified, and 9 if not.
    """
    from albilich.cli import session, start

    config = Config(flags, path)
    with Run.open(path, machine=config.machine()) as run:
        if export:
            say(f"Wrote {export}, with {run.export_lean(export)} proof(s). Build it with `lake build`.")
            return
        with run.reading() as state:
            claim = find(state, claim).id
            if claim == ROOT and not verdict_of(state).route:
                raise AlbilichError("The problem is not solved yet: name a verified claim.")
            if claim != ROOT and claim not in status_of(state).proof:
                raise AlbilichError(f"{claim} is not a verified claim.")
        backends = {} if outside else session.choose_backends(config)
        start.reconfigure(run, config)
        run.formalize(claim)
        if outside:
            say(f"{path} is ready for `albilich task next`.")
            return
        # No research is paid for here, even if the problem is open.
        names = [role_for(duty).name for duty in ("formalize", "review")]
        roles = {name: backends[name] for name in names}
        code = session.solve(run, roles, config, ui=ui, as_json=as_json)
        with run.reading() as state:
            statuses = [status_of(state).of(inference.claim) for inference in to_formalize(state)]
        formal = statuses.count("formally_verified")
        say(f"Formally verified: {formal} of {len(statuses)} claims.", err=as_json)
        sys.exit(code if code == 130 else 0 if 0 < formal == len(statuses) else NOT_WHOLLY_FORMAL)
