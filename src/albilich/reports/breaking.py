"""Where what is too long for a line or a page is broken, in every format that has to know.

Widths are estimates, in ems. A writer measures the pieces, and shrinks one that is still too wide.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

from albilich.reports import formulas
from albilich.reports.atoms import ENVIRONMENT, atoms, cells, grid, items

LINE = 40.0
SHRUNK = 48.0
"""A display up to this width is rather shrunk than broken."""
INLINE = 30.0
PIECE = 10.0
ROWS = 16
LONG_WORD = 34.0
LISTING = 88

_RELATION = re.compile(
    r"[=<>≤≥≠≡]|\\(?:q?quad|[lgn]eq?(?:slant)?|equiv|approx|sim(?:eq)?|cong|ll|gg|to|(?:long)?mapsto|iff|not"
    r"|implies|in|su[bp]set(?:eq)?|lesssim|coloneqq|x?(?:[lL]ong)?[rR]ightarrow.*|(?:over|under)set|stackrel)"
)
_OPERATION = re.compile(r"[-+]|\\(?:pm|mp|cdot|o?times|oplus|cup|cap|wedge|vee|land|lor|circ|setminus)")
_NAME = re.compile(
    r"\\(?:a?r?c?(?:sin|cos|tan)h?|log|ln|exp|lim.*|max|min|sup|inf|det|dim|deg|gcd|ker|[bp]?mod)"
)
_STACKED = re.compile(r"\\(?:[dtc]?frac|[dt]?binom|(?:over|under)set|stackrel)")
_UNSEEN = re.compile(
    r"\\(?:math[a-z]+|operatorname\*?|text[a-z]*|[bB]igg?[lrm]?|.*style|.*limits|boldsymbol|!)"
)
_DECLARATION = re.compile(
    r"\\(?:over|choose|atop|rm|bf|it|sf|tt|cal|(?:text|script|scriptscript)style|middle.*)"
)
_FENCED = re.compile(r"(?s)\s*\\left\s*(\\[a-zA-Z]+|\\?.)(.*)\\right\s*(\\[a-zA-Z]+|\\?.)")


def _item_width(item: str) -> float:
    if item.startswith("{"):
        return width(item[1:-1])
    if fenced := _FENCED.fullmatch(item):
        return width(fenced[2]) + 1
    if block := ENVIRONMENT.fullmatch(item):
        return sum(column + 1 for column in _columns(cells(block[3]))) * (0.7 if "sub" in block[1] else 1)
    for pattern, size in ((_RELATION, 1.4), (_OPERATION, 1.2), (_NAME, 1.8), (_UNSEEN, 0)):
        if pattern.fullmatch(item):
            return size
    return 0.5 if item.isdigit() or item.islower() or item in "()[],|'" else 0.8


def _atom_width(atom: Sequence[str]) -> float:
    head, *rest = (item.strip() for item in atom)
    base, scripts, previous = [], [0.0], head
    for item in rest:
        if previous in ("_", "^"):
            scripts.append(0.7 * _item_width(item))
        elif head.startswith(r"\text"):
            base.append(0.47 * len(item))
        elif item not in ("_", "^"):
            base.append(_item_width(item))
        previous = item
    own = max(base, default=0) + 0.3 if _STACKED.fullmatch(head) else _item_width(head) + sum(base)
    return max(own, *scripts) if head.endswith("brace") else own + max(scripts)


@lru_cache(maxsize=20_000)
def width(tex: str) -> float:
    return sum(map(_atom_width, atoms(tex)))


def _columns(rows: list[list[str]]) -> list[float]:
    return [max(map(width, column)) for column in zip_longest(*rows, fillvalue="")]


def shares(wanted: Sequence[float], room: float) -> list[float]:
    """Those that want less than an equal share have it, and the others share what is left."""
    for number, each in enumerate(sorted(wanted)):
        if each > (share := room / (len(wanted) - number)):
            return [min(x, share) for x in wanted]
        room -= each
    return list(wanted)


def _is_breakable(tex: str) -> bool:
    return not any(_DECLARATION.fullmatch(item.strip()) for item in items(tex))


def _narrowed(item: str, room: float) -> str:
    """With what is too long inside it on several lines."""
    inner = item.strip()
    if _item_width(inner) <= room:
        return item
    if inner.startswith("{"):
        return f"{{{_stacked(inner[1:-1], room)}}}"
    if fenced := _FENCED.fullmatch(inner):
        return rf"\left{fenced[1]} {_stacked(fenced[2], room - 1)}\right{fenced[3]} "
    if not (block := ENVIRONMENT.fullmatch(inner)):
        return item
    rows = cells(block[3])
    if "aligned" in block[1]:
        return grid("aligned", _aligned(rows, room))
    rooms = shares(_columns(rows), room)
    rows = [[_stacked(x, max(PIECE, share)) for x, share in zip(row, rooms, strict=False)] for row in rows]
    return block[1] + r" \\ ".join(map(" & ".join, rows)) + block[4]


def _loosened(tex: str, room: float) -> Iterator[list[str]]:
    """Its atoms, with those that are too wide taken apart, or else narrowed."""
    for atom in atoms(tex):
        head, rest = atom[0].strip(), "".join(atom[1:])
        if _atom_width(atom) <= room:
            yield atom
        elif head.startswith(r"\text") and len(atom) == 2 and "{" not in rest.strip()[1:]:
            words = re.findall(r"(?:\\[a-zA-Z]+|\\.|\S){1,20} ?| ", rest.strip()[1:-1])
            yield from ([head, f"{{{word}}}"] for word in words)
        elif head.startswith("{") and not rest and _is_breakable(head[1:-1]):
            yield from _loosened(head[1:-1], room)
        elif (fenced := _FENCED.fullmatch(head)) and r"\begin" not in head:
            inner = "".join(re.sub(r"^\s*\\middle", r"\\Bigm", item) for item in items(fenced[2]))
            opened = rf"\Bigl{fenced[1]} {{{inner}}}\Bigr{fenced[3]} {rest}"
            yield from _loosened(re.sub(r"\\Big[lr]\. ", "{}", opened), room)
        else:
            yield atom if head.startswith(r"\text") else [_narrowed(item, room) for item in atom]


def _cost(before: str, after: str) -> float:
    """Of a break between two atoms, by their first items."""
    if _RELATION.fullmatch(before) or _OPERATION.fullmatch(before) or before in "([:" or after in ",.;)]!":
        return 9
    if _RELATION.fullmatch(after) or before in ",;" or _OPERATION.fullmatch(after):
        return 1 if _OPERATION.fullmatch(after) else 0
    return 6 if (before + after).replace(".", "").isdigit() else 4


def _lines(tex: str, length: float, room: float) -> list[str]:
    """Of about this length. No atom is left wider than the room, if that can be helped."""
    if width(tex) <= length or not _is_breakable(tex) or tex.lstrip().startswith(r"\hline"):
        return [tex]
    found = [atom for atom in _loosened(tex, room) if atom[0].strip() or atom[1:]]
    style = r"\displaystyle " if found[0][0].strip() == r"\displaystyle" else ""
    lines, start, used, depth = [], 0, 0.0, 0
    breaks: list[tuple[float, int, float]] = []  # the cost, the atom after it, and the width before it
    for number, atom in enumerate(found):
        head = atom[0].strip()
        if number > start:
            breaks.append((_cost(found[number - 1][0].strip(), head) + min(depth, 2), number, used))
        depth = max(0, depth + (head in ("(", "[", r"\{")) - (head in (")", "]", r"\}")))
        used += _atom_width(atom)
        if used > length and breaks:
            cost, at, before = min(breaks, key=lambda x: x[0] - 5 * x[2] / length + 6 * (x[2] < 3))
            if cost < 4 or used > min(room, 1.6 * length):
                lines.append("".join(item for each in found[start:at] for item in each))
                start, used, breaks = at, used - before, [(c, n, w - before) for c, n, w in breaks if n > at]
    lines.append("".join(item for each in found[start:] for item in each))
    # The empty groups keep the space around an operator at either end.
    return [(style + "{}") * (n > 0) + line + "{}" * (n < len(lines) - 1) for n, line in enumerate(lines)]


def _continued(tex: str, room: float, first: str = "") -> list[list[str]]:
    lines = _lines(tex, room - 1, room - 1)
    return [[first, lines[0]], *(["", rf"\quad {line}"] for line in lines[1:])]


def _stacked(tex: str, room: float) -> str:
    rows = _continued(tex, room + 1)
    return grid("aligned", rows) if rows[1:] else rows[0][1]


def _aligned(rows: list[list[str]], room: float) -> list[list[str]]:
    columns = _columns(rows)
    if len(columns) == 2 and columns[0] < room / 2:
        return [line for row in rows for line in _continued("".join(row[1:]), room - columns[0], row[0])]
    joined = (r"\qquad ".join(" ".join(row[n : n + 2]) for n in range(0, len(row), 2)) for row in rows)
    return [line for row in joined for line in _continued(row, room)]


def _sound(pieces: list[str], tex: str, display: bool) -> list[str]:
    return pieces if all(formulas.mathml(piece, display) is not None for piece in pieces) else [tex]


def displays(tex: str) -> list[str]:
    """A displayed formula as one or more, each narrow enough for a line and short enough for a page."""
    wide = width(tex) > SHRUNK
    if not wide and tex.count("\\\\") < ROWS:
        return [tex]
    first, *rest = items(tex)
    block = ENVIRONMENT.fullmatch(first)
    name, columns = "aligned", ""
    if block and re.search("aligned|gathered|{array", block[1]) and width("".join(rest)) < PIECE:
        if "array" in block[1] and (narrow := ENVIRONMENT.fullmatch(_narrowed(first, SHRUNK))):
            block = narrow
        name, columns = [*re.findall(r"\{(.*?)\}", block[1]), ""][:2]
        rows = cells(block[3])
        rows[-1][-1] += "".join(rest)
        if wide and name != "array":
            name, rows = "aligned", _aligned(rows, LINE)
    else:
        rows = _continued(tex, LINE) if wide else [[tex]]
    size = len(rows) if len(rows) <= ROWS else ROWS // 2
    return _sound([grid(name, rows[n : n + size], columns) for n in range(0, len(rows), size)], tex, True)


def pieces(tex: str, room: float = INLINE, whole: float = PIECE) -> list[str]:
    """A formula in running text, cut where a line may end if it is wider than `whole`."""
    if len(tex) < whole / 2 or width(tex) <= min(whole, room):
        return [tex]
    return _sound(_lines(tex, min(PIECE, room), room), tex, False)


def text_width(text: str) -> float:
    return sum(
        1 if sign in "WM" or sign > "\u1fff" else 0.8 if sign.isupper() or sign in "mw" else 0.52
        for sign in text
    )


def fragments(text: str, room: float = INLINE) -> list[str]:
    """The text, cut inside each word that might not fit on a line."""
    # In a list, a table's columns are narrower than was planned.
    cuts, longest = [0], LONG_WORD if room >= INLINE else max(0.75 * room, min(room, 7))
    for word in re.finditer(r"[^ \n]{8,}", text):
        if text_width(word[0]) <= longest:
            continue
        cuts += [n for n in range(word.start() + 4, word.end() - 1, 4) if not unicodedata.combining(text[n])]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def listing(text: str) -> Iterator[tuple[str, bool]]:
    """Its printed lines, each with whether it goes on from the one before. No character is dropped."""
    for line in text.expandtabs(4).split("\n"):
        start = 0
        while len(line) - start > LISTING:
            end = line.rfind(" ", start + LISTING * 3 // 4, start + LISTING) + 1 or start + LISTING
            yield line[start:end], start > 0
            start = end
        yield line[start:], start > 0
