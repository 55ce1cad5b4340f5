"""`albilich eval`: measure a model or a setting on a suite."""

from pathlib import Path
from typing import Any

import click

from albilich.cli.options import MACHINE, STORED, Config, json_option, options
from albilich.cli.output import say, say_json


@click.command("eval")
@click.argument("suite", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--outside", is_flag=True, required=True)
@click.option("--sample", type=click.IntRange(1))
@click.option("--seed", type=int, default=0)
@click.option("--exclude", multiple=True, type=click.Path(path_type=Path))
@click.option("--repeats", type=click.IntRange(1), default=1)
@options(*STORED, *MACHINE)
@json_option
def eval_(
    suite: Path,
    out: Path,
    outside: bool,
    sample: int | None,
    seed: int,
    exclude: tuple[Path, ...],
    repeats: int,
    as_json: bool,
    **given: Any,
) -> None:
    """Make a run for each problem or labelled proof of SUITE."""
    from albilich.evals import sampling, suites, trials

    config = Config(given)
    seen = {problem for folder in exclude for problem in trials.problems_in(folder)}
    items, _ = sampling.eligible(suites.read_suite(suite), seen)
    items = sampling.draw(items, sample, seed) if sample else items
    trials.present(out, items)
    for trial in trials.planned(out, items, [trials.BASE], repeats):
        trials.prepare(trial, config.stored, config.machine())
    runs = [{"id": t.item.id, "run": str(t.path)} for t in trials.present(out, items)]
    if as_json:
        say_json({"runs": runs})
    else:
        say("\n".join(f"{run['id']} {run['run']}" for run in runs))
