"""Reading a table out of what a computation printed. No model types its rows."""

import re
from itertools import takewhile

from albilich.errors import AlbilichError

MOST_ROWS = 100
_BAR = re.compile(r"(?:^|\s)\|(?=\s|$)")
"""With space around it, so that `|G|` stays in its cell."""


def _cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in _BAR.split(line.strip())]
    return cells[1:-1] if cells[0] == cells[-1] == "" else cells  # as Markdown frames them


def rows_of(output: str, name: str) -> list[list[str]]:
    """The header first."""
    lines = [line.removeprefix("RESULT ").strip() for line in output.splitlines()]
    if (title := f"TABLE {name}") not in lines:
        raise AlbilichError(f"the job printed no line {title!r}")
    after = takewhile(
        lambda line: "|" in line and not line.startswith("TABLE "), lines[lines.index(title) + 1 :]
    )
    rows = [_cells(line) for line in after if not re.fullmatch(r"[|: ]*--[-|: ]*", line)]
    if not 2 <= len(rows) <= MOST_ROWS + 1 or len(rows[0]) < 2:
        raise AlbilichError(
            f"after {title!r}, print a header and 1 to {MOST_ROWS} rows, with ` | ` between cells"
        )
    if ragged := [row for row in rows if len(row) != len(rows[0])]:
        raise AlbilichError(
            f"the row {' | '.join(ragged[0])[:80]!r} has not the header's {len(rows[0])} cells"
        )
    return rows
