"""`albilich add`: the user's own mathematics, into a run."""

import sys
from pathlib import Path

import click

from albilich.cli.options import json_option, open_run, run_argument
from albilich.cli.output import say, say_json
from albilich.literature.documents import MAX_TEXT_BYTES, read_text
from albilich.planning.contributed import KINDS
from albilich.reports.contributed import receipt_lines

by_option = click.option(
    "--by", metavar="NAME", envvar="ALBILICH_BY", help="Whom the report credits. [the user]"
)


@click.command()
@run_argument
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
@by_option
@click.option("--as", "kind", type=click.Choice(KINDS), help="What a text with no heading is. [a note]")
@click.option("--on", metavar="ID", help="The claim that a proof, a counterexample or a note is about.")
@json_option
def add(path: Path, file: Path, by: str | None, kind: str | None, on: str | None, as_json: bool) -> None:
    """Add a lemma, proof, conjecture, definition or note of your own, whether or not the run is running.

    FILE is TeX or Markdown, or - for standard input. Cite what is in the run as [@ID] or \\ref{ID}.
    """
    piped = str(file) == "-"
    given = read_text(sys.stdin.buffer.read(4 * MAX_TEXT_BYTES + 4), "Standard input") if piped else file
    done = open_run(path).add(given, by=by, kind=kind, on=on)
    say_json(done) if as_json else say("\n".join(receipt_lines(done)))
