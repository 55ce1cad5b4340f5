"""`albilich add`: the user's own mathematics, into a run."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from albilich.cli.options import json_option, open_run, run_argument
from albilich.cli.output import say, say_json
from albilich.literature.documents import MAX_TEXT_BYTES, read_text
from albilich.planning.contributed import KINDS

LISTED = 20

by_option = click.option(
    "--by", metavar="NAME", envvar="ALBILICH_BY", help="Whom the report credits. [the user]"
)


def left_out(text: dict[str, Any], limit: int) -> list[str]:
    lines = [f"Left out: {x['file']}:{x['line']}: {x['what']}." for x in text["left_out"]]
    return lines[:limit] + [f"  and {len(lines) - limit} more, which the report lists"] * (len(lines) > limit)


def receipt_lines(done: dict[str, Any]) -> Iterator[str]:
    if not done["entered"]:
        yield f"{done['file']} is on file as {done['id']}. It enters once a reader has classed its sentences."
    elif not done["added"]:
        yield f"{done['file']} has nothing that is not on file already."
    else:
        yield f"{done['file']} is added as {done['id']}, and credited to {done['by']}."
        for claim in done["claims"][:LISTED]:
            yield f"  {claim['name']}: the claim {claim['id']}, {claim['status']}"
            for x in claim["arguments"]:
                cites = f", from {', '.join(x['cites'])}" if x["cites"] else ""
                yield f"    {'refutation' if x['refutes'] else 'proof'} {x['id']}{cites}: {x['status']}"
        yield from [f"  and {len(done['claims']) - LISTED} more"] * (len(done["claims"]) > LISTED)
        yield from (
            f"  {key.capitalize()}: {', '.join(done[key])}" for key in ("definitions", "notes") if done[key]
        )
        if not (done["claims"] or done["definitions"]):
            yield "It is a note, which researchers see and nobody checks. --as gives another kind."
    yield from left_out(done, LISTED)
    yield from (f"Warning: {warning}" for warning in done["warnings"])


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
