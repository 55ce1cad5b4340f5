"""`albilich paper`: write a run's results as a paper, and check it."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from albilich.cli import start
from albilich.cli.options import (
    MACHINE,
    MODELS,
    Config,
    json_option,
    options,
    outside_option,
    run_argument,
)
from albilich.cli.output import say, say_json
from albilich.cli.status import EXIT_CODES
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.kernel.events import Usage
from albilich.kernel.state import State
from albilich.planning.settings import settings_of

SEARCH_SHARE = 0.25
_SETTINGS = (
    "max_tokens max_uncached_tokens max_cost max_minutes max_tasks reviews parallel cas online blocked"
)
_HEADLINES = {
    "search": "Prior work is to be sought first.",
    "writing": "The paper is to be written, or revised.",
    "checking": "The paper is being checked.",
    "budget": "The budget is spent. Give the command again with a larger one, such as --max-tokens.",
    "time": "The time is spent. Give the command again with a larger --max-minutes.",
}


def _limits(state: State) -> dict[str, Any]:
    return {name: getattr(settings_of(state), name) for name in _amounts(Usage())}


def _amounts(usage: Usage) -> dict[str, float]:
    return {"max_tokens": usage.tokens, "max_uncached_tokens": usage.uncached, "max_cost": usage.cost or 0.0}


def _whole(limits: dict[str, float]) -> dict[str, float]:
    return {name: x if name == "max_cost" else math.ceil(x) for name, x in limits.items()}


@contextmanager
def _charged(run: Run, own: Run) -> Iterator[None]:
    """The search is made in the first run. It is paid for from a share of the paper's budget."""
    with run.reading() as state, own.reading() as paper:
        kept, before = _limits(state), _amounts(state.spent)
        budget = {name: limit for name, limit in _limits(paper).items() if limit}
    caps = {name: before[name] + x * SEARCH_SHARE for name, x in budget.items()}
    run.configure(**_whole({name: min(cap, kept[name] or cap) for name, cap in caps.items()}))
    try:
        yield
    finally:
        run.configure(**kept)
        with run.reading() as state:
            spent = _amounts(state.spent)
        left = {name: max(x - (spent[name] - before[name]), x / 2) for name, x in budget.items()}
        own.configure(**_whole(left))


def _lines(found: dict[str, Any], outside: bool) -> Iterator[str]:
    stage = found["stage"]
    if stage == "done":
        yield (
            "The paper passed its checks."
            if found["passed"]
            else "The checks are over. This is marked in it:"
        )
    else:
        yield _HEADLINES.get(
            stage, f"The checks stopped: {stage}. See `albilich status {found['tasks_in']}`."
        )
    yield from (f"  {mark['what']}: {mark['why']}" for mark in found["marks"] if stage == "done")
    if outside and stage in ("search", "writing", "checking"):
        role = " --role literature" * (stage == "search")
        yield f"Workers: albilich task next {found['tasks_in']} --worker NAME{role}"
        yield "When no task is left, give this command again."
    if found["edited"]:
        yield "You have edited the paper, so it is checked as you left it, and no model changes it."
    if found["files"]:
        yield "Files: " + ", ".join(x for x in found["files"] if "computations" not in Path(x).parts[-3:-2])
        yield f"Searched for prior work: {', '.join(found['searched']) or 'nothing (see --ref, --online)'}."
    if found["flagged"]:
        yield "Check these references: " + ", ".join(
            f"{key} ({why})" for key, why in found["flagged"].items()
        )
    if found["background"]:
        yield "Nothing confirmed this background. No result depends on it, but check it against the works:"
        yield from (f"  {aside['what']}" for aside in found["background"])
    if found["pdf_error"]:
        yield f"No PDF was made: {found['pdf_error']}"
    if found["notes"]:
        yield f"From its writer: {found['notes']}"


@click.command()
@run_argument
@click.option("-o", "--output", "folder", required=True, type=click.Path(path_type=Path, file_okay=False))
@click.option("--bib", "--ref", "refs", multiple=True, metavar="PATH", help="Your .bib file, or papers.")
@click.option("--author", "authors", multiple=True, metavar="NAME", help="For the title page.")
@click.option("--who", multiple=True, metavar="WORKER=TEXT", help="What an outside worker is. * matches any.")
@click.option("--result", "results", multiple=True, metavar="CLAIM", help="A main result. [the best ones]")
@click.option("--mends", type=click.IntRange(0), help="How often a model may revise the paper. [3]")
@outside_option
@options(*MODELS, *_SETTINGS.split(), *MACHINE)
@json_option
def paper(
    path: Path,
    folder: Path,
    refs: tuple[str, ...],
    authors: tuple[str, ...],
    who: tuple[str, ...],
    results: tuple[str, ...],
    mends: int | None,
    outside: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write RUN's results as a LaTeX paper in a folder, audit it, and mend or mark what fails.

    Give it again to go on, or to check your edits, which are never overwritten. Exit codes are
    those of `solve`, with 0 if the paper passed and 8 if something is marked in it.
    """
    from albilich.cli import session

    config = Config(flags, path)
    start.require_paths(refs)
    if bad := [pair for pair in who if not all(pair.partition("="))]:
        raise AlbilichError(f"--who takes WORKER=TEXT, not {bad[0]!r}.")
    backends = {} if outside else session.choose_backends(config)
    settings = {name: x for name, x in config.stored.items() if name in _SETTINGS.split()}
    wishes: dict[str, Any] = {
        "authors": authors,
        "who": dict(x.split("=", 1) for x in who),
        "results": results,
        "mends": mends,
    }
    with Run.open(path, machine=config.machine()) as run:
        found, reason = run.paper(folder, refs=refs, **wishes, **settings), ""
        for warning in found["warnings"]:
            say(f"Warning: {warning}", err=True)
        if backends and found["stage"] != "done":
            with Run.open(folder / "paper.albilich", machine=config.machine()) as own:
                if found["stage"] == "search":
                    with _charged(run, own):
                        reason = session.work(run, {"literature": backends["literature"]}, config, ui=False)
                        run.paper(folder)  # under the search's limits, so that one which ran out is over
                if reason != "interrupted":
                    if found["stage"] == "stopped":
                        own.steer("resume")
                    reason = session.work(own, backends, config, ui=False)
            found = run.paper(folder)
    say_json(found) if as_json else say("\n".join(_lines(found, outside)))
    if reason == "interrupted":
        say("Interrupted. Give the same command to go on.", err=True)
        sys.exit(EXIT_CODES[reason])
    if found["stage"] == "done":
        sys.exit(0 if found["passed"] else EXIT_CODES["reviewed"])
    sys.exit(EXIT_CODES.get(found["stage"], 0))
