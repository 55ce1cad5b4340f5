"""A table on a page: the widths of its columns, in ems, and its parts if they do not fit side by side."""

from collections.abc import Iterator

from albilich.reports import breaking, formulas
from albilich.reports import outline as b

GAP = 1.2
NARROWEST = 7.0
"""A column that wants more than this is not squeezed below it."""
MAX_LINES = 30


def _width(line: b.Line) -> float:
    total = 0.0
    for item in line:
        match item:
            case b.Formula():
                total += breaking.width(tex) if (tex := formulas.checked(item)) else 0.55 * len(item.tex)
            case b.Styled():
                total += 1.15 * _width(item.content)
            case str():
                total += breaking.text_width(item)
            case _:
                total += 0.62 * len(item.label if isinstance(item, b.Ref) else item.text)
    return total


def _groups(wanted: list[float], room: float) -> list[list[int]]:
    """The first column names the rows, so each part has it."""
    groups = [[0]]
    for column in range(1, len(wanted)):
        if groups[-1][1:] and sum(min(wanted[n], NARROWEST) + GAP for n in [*groups[-1], column]) > room:
            groups.append([0])
        groups[-1].append(column)
    return groups


def parts(table: b.Table, room: float) -> Iterator[tuple[b.Table, list[float]] | b.Items]:
    """A part with a row that might be taller than a page comes as a list, which can be broken anywhere."""
    sizes = [list(map(_width, row)) for row in (table.head, *table.rows)]
    wanted = [max(1, *column) for column in zip(*sizes, strict=True)]
    for group in _groups(wanted, room):
        head, *rows = (tuple(row[n] for n in group) for row in (table.head, *table.rows))
        widths = breaking.shares([wanted[n] for n in group], room - GAP * len(group))
        if all(wanted[n] <= MAX_LINES * width for n, width in zip(group, widths, strict=True)):
            yield b.Table(head, tuple(rows)), widths
        else:
            named = (zip(head, row, strict=True) for row in rows or [((),) * len(head)])
            yield b.Items(tuple(tuple(b.para(b.Styled("strong", x), ": ", *y) for x, y in r) for r in named))
