"""The commands that read a run and change nothing."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from albilich.cli.options import FILE, MACHINE, Config, json_option, open_run, options, run_argument
from albilich.cli.output import event_line, reproduction, say, say_json, spending
from albilich.cli.status import status_lines
from albilich.engine.run import Run
from albilich.engine.toolbox import find
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.planning.notebook import NOTEBOOK
from albilich.reports.describe import describe
from albilich.reports.notebook import notebook_text
from albilich.store.log import is_database


@click.command()
@run_argument
@json_option
def status(path: Path, as_json: bool) -> None:
    """The outcome, what blocks the rest, and what it has cost."""
    run = open_run(path)
    if as_json:
        say_json(run.status())
    else:
        say("\n".join(status_lines(run)))


def _show_task(run: Run, state: State, id: str, as_json: bool) -> None:
    lease, transcript = state.tasks[id], run.transcript(id)
    if as_json:
        say_json(msgspec.to_builtins({"task": lease, "usage": state.usage[id], "transcript": transcript}))
        return
    say(f"# {event_line(state, lease)}\n\n{spending(state.usage[id])}")
    for entry in transcript:
        say(f"\n## {entry.kind}\n\n{fenced(entry.text)}")


@click.command()
@run_argument
@click.argument("id")
@json_option
def show(path: Path, id: str, as_json: bool) -> None:
    """One object in full, a task with its transcript, or the `notebook`."""
    run = open_run(path)
    with run.reading() as state:
        if id in state.tasks:
            _show_task(run, state, id, as_json)
            return
        if id == NOTEBOOK and id not in state.objects:
            say_json({"markdown": notebook_text(state)}) if as_json else say(notebook_text(state))
            return
        item = find(state, id)
        text = describe(state, item, run.text)
        related = {"inferences": state.arguments[item.id], "attached": state.on(item.id, o.Attached)}
        if as_json:
            say_json(msgspec.to_builtins(item) | msgspec.to_builtins(related) | {"markdown": text})
        else:
            say(text)


@click.command()
@run_argument
@json_option
def log(path: Path, as_json: bool) -> None:
    """Every event, oldest first."""
    run = open_run(path)
    with run.reading() as state:
        events = run.events()
        if as_json:
            say_json(msgspec.to_builtins(events))
            return
        times = (time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(logged.at)) for logged in events)
        lines = (f"{x.seq:>5} {at} {event_line(state, x.event)}" for x, at in zip(events, times, strict=True))
        say("\n".join(lines))


@click.command()
@run_argument
@click.option("--rerun", is_flag=True, help="Also repeat every computation under the result.")
@options(*MACHINE)
@json_option
def check(path: Path, rerun: bool, as_json: bool, **flags: Any) -> None:
    """Validate the whole log again, with no model."""
    try:
        found = Run.open(path, machine=Config(flags, path).machine()).check(
            rerun=rerun, progress=lambda news: say(news, err=True)
        )
    except AlbilichError as error:
        if as_json:
            say_json({"valid": False, "error": str(error)})
        raise
    if as_json:
        say_json(found)
    else:
        say(
            f"All {found['events']} events are valid. Outcome: {found['outcome']}. Last hash: {found['head']}"
        )
        if head := found["head_in_format_1"]:
            say(f"Before its upgrade from format 1, the last hash was {head}")
        for id, same in found["rerun"].items():
            say(f"{id} {reproduction(same, id not in found['varied'])}.")
    sys.exit(0 if found["valid"] else 1)


def _deliver(run: Run, data: bytes, output: Path | None) -> None:
    if output is None:
        say(data.decode().rstrip("\n"))
    elif is_database(output) or _is_problem(run, output):
        raise AlbilichError(f"{output} is a run, or this run's problem. Name another file.")
    else:
        output.write_bytes(data)
        say(f"Wrote {output}.", err=True)


def _is_problem(run: Run, path: Path) -> bool:
    from albilich.engine.problem import read_problem

    with suppress(AlbilichError), run.reading() as state:
        return path.is_file() and read_problem(path) == state.the(o.Root, o.ROOT).text
    return False


@click.command()
@run_argument
@click.option(
    "-o", "--output", type=FILE, help="A .md, .html, .tex or .pdf file. Markdown is printed otherwise."
)
def report(path: Path, output: Path | None) -> None:
    """The answer and its whole proof, or the partial results and what remains."""
    run = open_run(path)
    _deliver(run, run.report(output.suffix.lower().lstrip(".") if output else "md"), output)


@click.command()
@run_argument
@click.option("-o", "--output", type=FILE, help="The file to write. It is printed otherwise.")
def export(path: Path, output: Path | None) -> None:
    """Write a run's replies as a recording that `albilich replay` plays."""
    from albilich.engine import replay

    run = open_run(path)
    _deliver(run, replay.export(run), output)
