"""The commands that change what a run is asked."""

from pathlib import Path
from typing import Any

import click

from albilich.cli.options import json_option, open_run, run_argument
from albilich.cli.output import say, say_json
from albilich.cli.start import piped_problem
from albilich.engine.problem import read_problem
from albilich.engine.run import Run
from albilich.errors import AlbilichError


def _read(given: str) -> str:
    """A file, standard input, or the text itself."""
    if given == "-":
        return piped_problem()
    path = Path(given)
    if len(given) < 250 and "\n" not in given and path.is_file():
        return read_problem(path)
    if len(given.split()) == 1 or given.lower().endswith((".md", ".tex", ".txt")):
        raise AlbilichError(f"The file {given[:200]} does not exist.")
    return given


def _tell(run: Run, done: dict[str, Any], lines: list[str]) -> None:
    going = (
        "The models at work take it up." if run.activity().attended else f"Go on: albilich solve {run.path}"
    )
    say("\n".join([*lines, going, f"To take it back: albilich steer {run.path} undo {done['id']}"]))


@click.command()
@run_argument
@click.argument("problem")
@json_option
def amend(path: Path, problem: str, as_json: bool) -> None:
    """Correct the problem. PROBLEM is all of the new one: a file, - for standard input, or the text."""
    done = (run := open_run(path)).amend(_read(problem))
    if as_json:
        return say_json(done)
    reopened = done["reopened"]
    lines = [f"{done['id']}: the problem is amended, and no verdict on the old one counts for it."]
    if done["fallen"] or done["refiled"]:
        lines.append(done["effect"])
    if reopened:
        more = f" and {len(reopened) - 8} more" if len(reopened) > 8 else ""
        lines.append(f"These may hang on what changed, and are open again: {', '.join(reopened[:8])}{more}.")
    return _tell(run, done, lines)


@click.command()
@run_argument
@click.argument("text")
@json_option
def extend(path: Path, text: str, as_json: bool) -> None:
    """Ask a further question in the same run. TEXT is the question, a file, or - for standard input."""
    done = (run := open_run(path)).extend(_read(text))
    if as_json:
        return say_json(done)
    return _tell(run, done, [f"{done['id']} is open. Earlier results stand."])
