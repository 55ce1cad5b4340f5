"""`albilich jobs`: a run's computations, also while they are running."""

from pathlib import Path
from typing import Any

import click

from albilich.cli.options import json_option, open_run, run_argument
from albilich.cli.output import say, say_json
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.kernel.computations import is_file_name, is_input_name
from albilich.reports.describe import clip


def _line(job: dict[str, Any]) -> str:
    files = f", {len(job['files'])} file(s)" if job["files"] else ""
    return f"{job['id']} ({job['backend']}, {job['progress']}{files}): {clip(job['question'], 100)}"


def _save(run: Run, job: dict[str, Any], folder: Path) -> None:
    """In the places where the job had them."""
    names = {file["name"]: file["name"] for file in job["inputs"] if is_input_name(file["name"])}
    names |= {f"out/{file['name']}": file["name"] for file in job["files"] if is_file_name(file["name"])}
    if taken := [name for name in names if (folder / name).exists()]:
        raise AlbilichError(f"{folder / taken[0]} already exists. Name another folder.")
    for place, name in names.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_bytes(run.job_file(job["id"], name))
    say(f"Wrote {len(names)} file(s) under {folder}.", err=True)


@click.command()
@run_argument
@click.argument("id", required=False)
@click.option("--cancel", is_flag=True, help="Stop it. Its output and files are kept.")
@click.option(
    "--save", type=click.Path(path_type=Path, file_okay=False), help="Write its inputs and files here."
)
@json_option
def jobs(path: Path, id: str | None, cancel: bool, save: Path | None, as_json: bool) -> None:
    """List the computations, or show one with its output so far."""
    if id is None and (cancel or save):
        raise click.UsageError("--cancel and --save need a job's id, such as cas-1.")
    run = open_run(path)
    if id is None:
        found = run.jobs()
        say_json(found) if as_json else say("\n".join(map(_line, found)) or "No computations.")
        return
    job = run.cancel_job(id) if cancel else run.job(id)
    if save:
        _save(run, job, save)
    say_json(job) if as_json else say(f"{_line(job)}\n{job['output']}".rstrip())
