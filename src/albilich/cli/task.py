"""`albilich task`: how any agent, or a person, plays a role."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import click
import msgspec

from albilich.cli.options import json_option, open_run, run_argument
from albilich.cli.output import say, say_json
from albilich.engine.run import Task
from albilich.errors import Rejected
from albilich.kernel.authority import ROLES
from albilich.literature.documents import read_text
from albilich.tasks.draft import MAX_REPLY, as_sent
from albilich.tasks.schema import json_value

PATIENCE = 60
"""Seconds to wait for a second run. An agent's shell may not allow much longer."""


@click.group()
def task() -> None:
    """Work on a run from outside: take a task, use its tools, send a reply."""


def _saved_images(task: Task) -> list[dict[str, Any]]:
    if not task.images:
        return []
    folder = Path(tempfile.mkdtemp(prefix=f"albilich-{task.id}-"))
    return [{"page": image.page, "path": str(image.save(folder))} for image in task.images]


def _for_reading(path: Path, task: Task) -> str:
    images = "".join(f"- Page {image['page']}: {image['path']}\n" for image in _saved_images(task))
    tools = "".join(
        f"\n## {t.name}\n\n{t.description}\n\nArguments: {json.dumps(t.schema)}\n" for t in task.tools
    )
    calling = (
        f"Call one with: albilich task call {path} {task.token} TOOL JSON (or - to read the JSON from stdin)"
    )
    return (
        f"{task.instructions}\n{task.packet}\n"
        + (f"# The pages of the PDF\n\nOpen these images, if you can.\n\n{images}\n" if images else "")
        + (f"# Tools\n\n{calling}\n{tools}\n" if tools else "")
        + f"# Reply schema, if you send JSON\n\n{json.dumps(task.reply_schema)}\n\n"
        f"Submit with: albilich task submit {path} {task.token} FILE (or - for stdin). "
        "With --dry-run it is only checked."
    )


@task.command("next")
@run_argument
@click.option("--worker", required=True, help="Your name. No worker reviews what it wrote.")
@click.option("--role", type=click.Choice(ROLES), help="Take only a task of this role.")
@json_option
def next_(path: Path, worker: str, role: str | None, as_json: bool) -> None:
    """Take the next task."""
    run = open_run(path)
    found = run.next_task(worker, role, patience=PATIENCE, progress=lambda news: say(news, err=True))
    if as_json and found:
        say_json(msgspec.to_builtins(found) | {"images": _saved_images(found)})
    elif as_json:
        say_json({"token": None, "reason": run.why_idle()})
    else:
        say(_for_reading(path, found) if found else f"No task: {run.why_idle()}.")


def text_of(data: bytes) -> str:
    if len(data) > MAX_REPLY:
        raise Rejected([f"it is over the limit of {MAX_REPLY:,} bytes"])
    return read_text(data, "What you sent")


def parse_json(data: bytes) -> Any:
    return json_value(text_of(data))


def answer(attempt: Callable[[], dict[str, Any]]) -> None:
    try:
        click.echo(json.dumps(attempt(), ensure_ascii=False))
    except Rejected as refusal:
        advice = {"advice": refusal.advice} if refusal.advice else {}
        click.echo(json.dumps({"refused": True, "reasons": refusal.reasons} | advice, ensure_ascii=False))
        sys.exit(1)


@task.command()
@run_argument
@click.argument("token")
@click.argument("tool")
@click.argument("arguments", metavar="JSON", default="{}")
@json_option
def call(path: Path, token: str, tool: str, arguments: str, as_json: bool) -> None:
    """Use a tool of the task's role. JSON may be - for standard input. Prints JSON."""
    data = (
        sys.stdin.buffer.read(MAX_REPLY + 1)
        if arguments == "-"
        else arguments.encode(errors="surrogateescape")
    )
    answer(lambda: open_run(path).call(token, tool, parse_json(data)))


@task.command()
@run_argument
@click.argument("token")
@click.argument("file", type=click.File("rb"))
@click.option("--more", is_flag=True, help="Check and keep these pieces, and leave the task open.")
@click.option("--dry-run", is_flag=True, help="Only say whether it would be taken, and how it is read.")
@json_option
def submit(path: Path, token: str, file: BinaryIO, more: bool, dry_run: bool, as_json: bool) -> None:
    """Send the reply in FILE, or - for standard input, as Markdown or JSON. Exits 1 if it is refused."""
    run, data = open_run(path), file.read(MAX_REPLY + 1)
    answer(lambda: run.submit(token, as_sent(text_of(data)), more=more, dry_run=dry_run))


@task.command()
@run_argument
@click.argument("token")
def release(path: Path, token: str) -> None:
    """Give a task back, by its token or its id."""
    answer(lambda: open_run(path).release(token))
