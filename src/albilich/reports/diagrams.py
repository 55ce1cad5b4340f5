"""Commutative diagrams of tikz-cd, Xy-pic and amscd. What is not understood in full is left as it is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct

from albilich.reports.atoms import cells, grid
from albilich.tex.tokens import Tokens

MAX_SIDE = 20

Place = tuple[int, int]

_START = re.compile(r"\\begin\{(tikzcd|CD)\}|\\xymatrix\s*(?:@[^{}@]{0,20}){0,6}(?=\{)")
# For each option of tikz-cd: its names in Xy-pic, and the arrow to the right and to the left.
_LOOKS = {
    "rightarrow": ("->  >", r"\longrightarrow", r"\longleftarrow"),
    "leftarrow": ("<-", r"\longleftarrow", r"\longrightarrow"),
    "leftrightarrow": ("<->", r"\longleftrightarrow", r"\longleftrightarrow"),
    "Rightarrow": ("=>", r"\Longrightarrow", r"\Longleftarrow"),
    "Leftrightarrow": ("<=>", r"\Longleftrightarrow", r"\Longleftrightarrow"),
    "hook": ("^{(}-> _{(}-> ^(-> _(->", r"\hookrightarrow", r"\hookleftarrow"),
    "two heads": ("->> >>", r"\twoheadrightarrow", r"\twoheadleftarrow"),
    "tail": (">->", r"\rightarrowtail", r"\leftarrowtail"),
    "mapsto": ("|->", r"\longmapsto", ""),
    "dashed": ("-->", r"\dashrightarrow", r"\dashleftarrow"),
    "dotted": ("..> .>", r"\dashrightarrow", r"\dashleftarrow"),
    "squiggly": ("~>", r"\rightsquigarrow", ""),
    "equal": ("=", "=", "="),
    "no head": ("-", "\\text{\u2014}", "\\text{\u2014}"),
    "phantom": ("", "{}", "{}"),
}
_XY_LOOKS = {name: look for look, (names, _, _) in _LOOKS.items() for name in names.split() or [""]}
_SAME = {"hook'": "hook", "hookrightarrow": "hook", "twoheadrightarrow": "two heads", "maps to": "mapsto"}
_SAME |= {"equals": "equal", "dash": "no head", "dashrightarrow": "dashed", "rightarrowtail": "tail"}
_SAME |= {"rightsquigarrow": "squiggly", "to": "rightarrow"}
_COURSE = re.compile(r"(?:bend|shift) (?:left|right)(?:=-?\d{1,2}(?:\.\d{1,2})?(?:ex|pt|em)?)?|crossing over")
_LAYOUT = re.compile(
    r"near (?:start|end)|(?:very )?(?:thick|thin)|(?:pos|shorten ?[<>]|[xy]shift|color)\s*=.*|"
)
_STEEP = {(1, 0): r"\Big\downarrow", (-1, 0): r"\Big\uparrow", (1, 1): r"\searrow", (1, -1): r"\swarrow"}
_STEEP |= {(-1, 1): r"\nearrow", (-1, -1): r"\nwarrow"}


class Arrow(Struct):
    start: Place
    end: Place
    looks: list[str] = []
    course: list[str] = []
    labels: dict[str, str] = {}
    """By tikz-cd's mark: none for the left of one who follows the arrow, ' for the right, or description."""

    def move(self, letters: str) -> None:
        down, right = letters.count("d") - letters.count("u"), letters.count("r") - letters.count("l")
        self.end = self.start[0] + down, self.start[1] + right

    def label(self, side: str, tex: str) -> None:
        self.labels[side] = rf"{self.labels[side]}\;{tex}" if side in self.labels else tex


class Diagram(Struct, frozen=True):
    objects: list[list[str]]
    arrows: list[Arrow]


class _Unread(Exception):
    pass


def _side(arrow: Arrow, options: str, swapped: bool) -> str:
    down, right = arrow.end[0] - arrow.start[0], arrow.end[1] - arrow.start[1]
    if "description" in options or "marking" in options:
        return " description"
    for word, on_the_left in (("above", right), ("below", -right), ("right", down), ("left", -down)):
        if word in options and on_the_left:
            return "'" * (on_the_left < 0)
    return "'" * (swapped != ("'" in options or "swap" in options))


def _tikz_arrow(arrow: Arrow, name: str, tokens: Tokens) -> None:
    options = re.findall(r'(?:"[^"]*"|\{[^{}]*\}|[^,])+', tokens.option() or "")
    labels, swapped = [], False
    arrow.move(name.removesuffix("ar") if name != "arrow" else "")
    for option in (_SAME.get(x.strip(), x.strip()) for x in options):
        if label := re.fullmatch(r'"([^"]*)"(.*)', option):
            labels.append((label[1], label[2]))
        elif re.fullmatch("(?:to=)?[udlr]+", option):
            arrow.move(option)
        elif place := re.fullmatch(r"(from|to)=(\d\d?)-(\d\d?)", option):
            setattr(arrow, "start" if place[1] == "from" else "end", (int(place[2]) - 1, int(place[3]) - 1))
        elif option in _LOOKS or _COURSE.fullmatch(option):
            (arrow.looks if option in _LOOKS else arrow.course).append(option)
        elif curve := re.fullmatch(r"curve=\{height=(-?).*", option):
            arrow.course.append("bend left" if curve[1] else "bend right")
        elif option != "swap" and not _LAYOUT.fullmatch(option):
            raise _Unread
        swapped |= option == "swap"
    if arrow.start == arrow.end:
        arrow.move(tokens.group() or "")
    while (option := tokens.option() or "", text := tokens.group())[1] is not None:
        labels.append((text or "", option))
    for text, option in labels:
        arrow.label(_side(arrow, option, swapped), text)


def _xy_arrow(arrow: Arrow, _: str, tokens: Tokens) -> None:
    while part := tokens.match(
        r"@/[^/]*/|@<[^<>]*>|@|'\[[udlr]+\]|\[[udlr]+\]|[_^|]\s*(?:[-<>]|\([\d.]+\))*"
    ):
        if part == "@":
            if (look := tokens.group()) is None or look.replace(" ", "") not in _XY_LOOKS:
                raise _Unread
            arrow.looks.append(_XY_LOOKS[look.replace(" ", "")])
        elif part[0] == "@":
            side = "right" if ("_" in part) != ("-" in part) else "left"
            arrow.course.append(f"{'bend' if part[1] == '/' else 'shift'} {side}")
        elif part[0] == "[":
            arrow.move(part)
        elif part[0] != "'" and (text := tokens.argument()) != r"\hole":
            # As in ^\mathcal{F}, the label is one command with its argument.
            text += f"{{{group}}}" if text[:1] == "\\" and (group := tokens.group()) is not None else ""
            arrow.label({"^": "", "_": "'", "|": " description"}[part[0]], text)


def _matrix(body: str, read: Callable[[Arrow, str, Tokens], None]) -> Diagram:
    diagram = Diagram([], [])
    for row, texts in enumerate(cells(re.sub(r"(?<=&|\\)(?<![^\\&]\\)\[-?[\d.]+[a-z]{2}\]", "", body))):
        diagram.objects.append([])
        for column, text in enumerate(texts):
            tokens, kept, position = Tokens(text), "", 0
            while name := tokens.command(lambda x: bool(re.fullmatch("arrow|[udlr]{0,2}ar", x))):
                kept += text[position : tokens.start]
                diagram.arrows.append(Arrow((row, column), (row, column)))
                read(diagram.arrows[-1], name, tokens)
                position = tokens.end
            diagram.objects[-1].append((kept + text[position:]).strip())
    return diagram


def _amscd(body: str) -> Diagram:
    diagram = Diagram([], [])
    for number, (text, *_) in enumerate(cells(body)):
        row, parts = number // 2, re.split(r"@(?:([=|.])|([<>VA])((?:\{[^{}]*\}|[^{}@])*?)\2(.*?)\2)", text)
        if number % 2 == 0:
            diagram.objects.append(parts[::5])
        for column, (sign, way, first, second) in enumerate(
            zip(*(parts[n::5] for n in (1, 2, 3, 4)), strict=True)
        ):
            ends = [(row, column), (row + number % 2, column + 1 - number % 2)]
            start, end = ends[::-1] if way in ("<", "A") else ends
            sides = zip(("", "'"), (first, second) if way in (">", "A") else (second, first), strict=True)
            labels = {side: label for side, label in sides if label and label.strip()}
            diagram.arrows.extend([Arrow(start, end, ["equal"] if sign else [], [], labels)] * (sign != "."))
    return diagram


def _read(start: re.Match[str], tokens: Tokens) -> Diagram:
    if start[1]:
        options = (tokens.option() if start[1] == "tikzcd" else "") or ""
        begin = tokens.end
        tokens.skip_past(closing := rf"\end{{{start[1]}}}")
        if tokens.end == begin or re.search("arrows|every|cells", options):
            raise _Unread
        body = start.string[begin : tokens.end - len(closing)]
        body = body.replace(r"\&", "&") if "ampersand" in options else body
        found = _amscd(body) if start[1] == "CD" else _matrix(body, _tikz_arrow)
    else:
        found = _matrix((tokens.group() or "").replace(r"\ar@", r"\ar @"), _xy_arrow)
    ends = [place for arrow in found.arrows for place in (arrow.start, arrow.end)]
    height = max([len(found.objects), *(row + 1 for row, _ in ends)])
    width = max([*map(len, found.objects), *(column + 1 for _, column in ends)])
    odd = any(x.start == x.end or min(*x.start, *x.end) < 0 for x in found.arrows)
    if (
        odd
        or max(height, width) > MAX_SIDE
        or any(re.match(r"[|*]\[|[*@]\S", x) for r in found.objects for x in r)
    ):
        raise _Unread
    rows = found.objects + [[]] * (height - len(found.objects))
    return Diagram([row + [""] * (width - len(row)) for row in rows], found.arrows)


def replaced(tex: str, write: Callable[[Diagram], str]) -> str:
    """With each of its diagrams written anew."""
    done, position = "", 0
    try:
        while start := _START.search(tex, position):
            tokens = Tokens(tex, start.end())
            done += tex[position : start.start()] + write(_read(start, tokens))
            position = tokens.end
    except _Unread:
        return tex
    return done + tex[position:]


def as_tikz(diagram: Diagram, formula: Callable[[str], str]) -> str:
    """The diagram's own text is only in what `formula` gives, so it can set no option."""
    lines = [r" \& ".join(f"{{{formula(x)}}}" for x in row) for row in diagram.objects]
    arrows = ""
    for arrow in diagram.arrows:
        ends = (f"{key}={r + 1}-{c + 1}" for key, (r, c) in (("from", arrow.start), ("to", arrow.end)))
        labels = (f'"{{{formula(tex)}}}"{side}' for side, tex in arrow.labels.items())
        arrows += f"\n\\arrow[{', '.join([*ends, *arrow.looks, *arrow.course, *labels])}]"
    return "\\begin{tikzcd}[ampersand replacement=\\&]\n" + " \\\\\n".join(lines) + arrows + "\n\\end{tikzcd}"


def _level(arrow: Arrow, leftwards: bool) -> str:
    """Empty if there is no such sign."""
    signs = [_LOOKS[look][1 + leftwards] for look in arrow.looks or ["rightarrow"]]
    if not all(signs):
        return ""
    sign = signs[0] if len(signs) == 1 else grid("subarray", [[x] for x in signs], "c")
    left, right = arrow.labels.get("", "") + arrow.labels.get(" description", ""), arrow.labels.get("'", "")
    above, below = (right, left) if leftwards else (left, right)
    if sign in (r"\longrightarrow", r"\longleftarrow") and (above or below):
        return sign.replace("long", "x") + (below and f"[{{{below}}}]") + f"{{{above}}}"
    sign = rf"\underset{{{below}}}{{{sign}}}" if below else sign
    return rf"\overset{{{above}}}{{{sign}}}" if above else sign


def _steep(arrow: Arrow, way: Place) -> str:
    signs = {"rightarrow": _STEEP[way], "phantom": "", **({} if way[1] else {"equal": r"\Big\Vert"})}
    sign = signs.get(arrow.looks[0] if arrow.looks else "rightarrow", _STEEP[way])
    sides = [arrow.labels.get("'", ""), arrow.labels.get("", "") + arrow.labels.get(" description", "")]
    west, east = (x and rf"{{\scriptstyle {x}}}" for x in sides[:: way[0]])
    # Each label is matched by a blank on the other side, so that the arrow stays in the middle.
    return (east and rf"\hphantom{east}") + f"{west}{{{sign}}}{east}" + (west and rf"\hphantom{west}")


def _placed(diagram: Diagram, arrow: Arrow) -> tuple[str, bool]:
    """Its sign for the middle of its way, if it has one, and whether that says all."""
    (row, column), down, right = arrow.start, arrow.end[0] - arrow.start[0], arrow.end[1] - arrow.start[1]
    length = max(abs(down), abs(right))
    way = down // length, right // length
    if down % length or right % length:
        return "", False
    if any(diagram.objects[row + n * way[0]][column + n * way[1]] for n in range(1, length)):
        return "", False
    if not down:
        return (sign := _level(arrow, right < 0)), bool(sign)
    whole = {"rightarrow", "phantom", *(() if right else ("equal",))}.issuperset(arrow.looks)
    forwards = not {"leftarrow", "leftrightarrow", "Leftrightarrow", "equal", "no head"} & {*arrow.looks}
    return _steep(arrow, way) if whole or forwards else "", whole


def _array_rows(diagram: Diagram, signs: dict[Place, list[str]]) -> Iterator[list[str]]:
    for row in range(2 * len(diagram.objects) - 1):
        found = []
        for column in range(2 * len(diagram.objects[0]) - 1):
            here = signs[row, column]
            stacked = grid("matrix", [[x] for x in here]) if here[1:] and row % 2 == 0 else r"\,".join(here)
            found.append(stacked or ("" if row % 2 or column % 2 else diagram.objects[row // 2][column // 2]))
        yield found


def as_array(diagram: Diagram) -> str:
    """For a format that cannot draw. An arrow that the grid cannot show in full is spelled out under it."""
    signs: dict[Place, list[str]] = defaultdict(list)
    rest = []
    for arrow in diagram.arrows:
        sign, whole = _placed(diagram, arrow)
        signs[arrow.start[0] + arrow.end[0], arrow.start[1] + arrow.end[1]] += [sign] * bool(sign)
        start, end = (diagram.objects[row][column] for row, column in (arrow.start, arrow.end))
        rest += [[f"{{{start}}} {_level(arrow, False)} {{{end}}}"]] * (not whole)
    array = grid("matrix", list(_array_rows(diagram, signs)))
    return grid("gathered", [[array], [r"\text{with }" + rest[0][0]], *rest[1:]]) if rest else array
