"""`albilich problem`, and the same before research begins: how the problem was read."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from albilich.cli.options import json_option, open_run, run_argument
from albilich.cli.output import say, say_json
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.kernel.events import IMPORT
from albilich.planning.interpretation import awaits_interpretation
from albilich.planning.settings import settings_of
from albilich.reports.describe import clip
from albilich.reports.interpretation import findings

SHOWN = 600
"""Characters of the problem at the start of a run."""


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _has_begun(run: Run) -> bool:
    """An audit has no problem to be read."""
    with run.reading() as state:
        worked = any(task.duty not in (IMPORT, "interpret") for task in state.tasks.values())
        return worked or settings_of(state).reviews_only


def defaults(run: Run, chosen: dict[str, Any]) -> dict[str, Any]:
    """A model's reading is worth paying for if somebody is there to correct it."""
    return (
        {"read_first": True} if _has_terminal() and "read_first" not in chosen and not _has_begun(run) else {}
    )


def show(run: Run) -> None:
    """Once work has begun, only what is granted."""
    found = run.problem()
    lines = [f"Problem: {clip(found['problem'], SHOWN)}", *findings(found)]
    for line in lines[1 : 1 + len(found["granted"])] if _has_begun(run) else lines:
        say(line, err=True)


def _answer(typed: str) -> str:
    """A "no" is a wish to correct it."""
    for word, meant in {"yes": "yes", "edit": "edit", "no": "edit", "quit": "quit"}.items():
        if word.startswith(typed.strip().lower()):
            return meant
    raise click.BadParameter("Answer yes, edit or quit.")


def before_research(run: Run, interpret: Callable[[], str]) -> str | None:
    """The reason to stop, if research is not to begin. `interpret` has a model read it, and gives its end."""
    if _has_begun(run):
        show(run)
        return None
    while True:
        with run.reading() as state:
            asks, pending = settings_of(state).read_first and _has_terminal(), awaits_interpretation(state)
        if pending and interpret() == "interrupted":
            return "interrupted"
        show(run)
        try:
            question = "Is that your problem? (yes, edit, quit)"
            answer = click.prompt(question, "yes", value_proc=_answer, err=True) if asks else "yes"
        except click.Abort:
            return "interrupted"
        if answer != "edit":
            return None if answer == "yes" else "stopped"
        try:
            if edited := click.edit(run.problem()["problem"], extension=".md"):
                run.amend(edited)
        except (AlbilichError, click.ClickException) as error:
            say(f"Not changed: {error}", err=True)


@click.command()
@run_argument
@click.option("--ask", is_flag=True, help="Have a model read it too, as the run's next task.")
@json_option
def problem(path: Path, ask: bool, as_json: bool) -> None:
    """Show how a run reads its problem, and what that leaves undefined. `albilich amend` corrects it."""
    found = open_run(path).problem(ask=ask)
    waits = ["A model will read it before any more research starts."] * found["pending"]
    say_json(found) if as_json else say("\n".join([found["problem"], "", *findings(found), *waits]).rstrip())
