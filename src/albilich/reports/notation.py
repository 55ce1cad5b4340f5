"""A formula in the part of amsmath that every typesetter knows, and that fits between any delimiters."""

import re
from collections.abc import Callable
from functools import lru_cache

from albilich.folding import lettered
from albilich.reports import diagrams
from albilich.reports.atoms import cells, grid, items
from albilich.reports.macros import COMMAND, argument, expand
from albilich.tex.macros import Macro

_RENAMED = r"""
    mathbbm=\mathbb mathds=\mathbb mathbbold=\mathbb Bbb=\mathbb frak=\mathfrak bold=\mathbf bm=\boldsymbol
    pmb=\boldsymbol mathbold=\boldsymbol EuScript=\mathscr mathpzc=\mathcal mathup=\mathrm emph=\textit
    textsl=\textit mbox=\text hbox=\text textnormal=\text textup=\text textsc=\text textmd=\text fbox=\boxed
    dotsc=\ldots dotso=\ldots dotsb=\cdots dotsm=\cdots dotsi=\cdots hdots=\ldots mathellipsis=\ldots lt=<
    gt=> lbrack=[ rbrack=] lparen=( rparen=) medspace=\: thickspace=\; negthinspace=\! negmedspace=\! >=\:
    negthickspace=\! enskip=\enspace space=~ nobreakspace=~ vcentcolon=: coloneq=\coloneqq Coloneqq=::=
    eqqcolon==: dblcolon=:: thicksim=\sim thickapprox=\approx shortmid=\mid nshortmid=\nmid centerdot=\cdot
    shortparallel=\parallel varpropto=\propto smallfrown=\frown smallsmile=\smile dasharrow=\dashrightarrow
    bigtimes=\mathop{\times} N=\mathbb{N} Z=\mathbb{Z} Q=\mathbb{Q} R=\mathbb{R}
    sgn=\operatorname{sgn} lcm=\operatorname{lcm} degree=^\circ widecheck=\check widebar=\overline cr=\\
    newline=\\ S=\text{§} operatornamewithlimits=\operatorname* overbracket=\overbrace
    underbracket=\underbrace
"""
_ARROWS = """mapsto hookrightarrow hookleftarrow twoheadrightarrow twoheadleftarrow Rightarrow Leftarrow
leftrightarrow Leftrightarrow rightleftharpoons rightharpoonup"""
_IGNORED = """nonumber notag qedhere allowbreak nobreak displaybreak protect relax xspace hfill hfil strut
displaylimits limitsfont small footnotesize normalsize large Large - / @"""
_SYNONYMS = {
    **{name: Macro(body) for name, _, body in (pair.partition("=") for pair in _RENAMED.split())},
    **{f"x{name}": Macro(rf"\overset{{#2}}{{\underset{{#1}}{{\{name}}}}}", "om") for name in _ARROWS.split()},
    **dict.fromkeys(_IGNORED.split(), Macro("")),
    **dict.fromkeys(("ensuremath", "mathclap", "mathllap", "mathrlap", "vcenter"), Macro("{#1}", "m")),
    **dict.fromkeys(("shoveleft", "shoveright", "lefteqn", "mathnormal", "mathinner"), Macro("{#1}", "m")),
    **dict.fromkeys(("textcolor", "mathcolor"), Macro("{#3}", "omm")),
    **dict.fromkeys(("nicefrac", "sfrac"), Macro(r"{}^{#1}\!/_{#2}", "mm")),
    **dict.fromkeys(("ref", "cref", "Cref", "autoref"), Macro(r"\text{#1}", "m")),
    **dict.fromkeys(("color", "vspace"), Macro("", "som")),
    "eqref": Macro(r"\text{(#1)}", "m"),
    "cite": Macro(r"\text{[#2]}", "om"),
    "smash": Macro("{#2}", "om"),
    "xlongequal": Macro(r"\overset{#2}{\underset{#1}{=}}", "om"),
    "prescript": Macro("{}^{#1}_{#2}{#3}", "mmm"),
    "substack": Macro(r"\begin{subarray}{c}#1\end{subarray}", "m"),
}
_INNER = {
    **dict.fromkeys(("align", "alignat", "alignedat", "flalign", "split", "eqnarray"), "aligned"),
    **dict.fromkeys(("gather", "multline", "multlined"), "gathered"),
}
_FENCES = {"p": "()", "b": "[]", "B": (r"\{", r"\}"), "v": "||", "V": (r"\|", r"\|")}
_EDGE = re.compile(r"\\(begin|end)\s*\{([a-zA-Z]+\*?)\}")
_TAG = re.compile(r"\\(tag\*?|label)(?![a-zA-Z])")
_TEXT = re.compile(r"\\text(?:rm|it|bf|sf|tt)?(?=\s*\{)")
_NESTED = re.compile(r"(?<!\\)\$(.+?)\$|\\\((.+?)\\\)")
_EMS = {"pt": 0.1, "ex": 0.45, "em": 1, "mm": 0.28, "cm": 2.8, "in": 7.2}


def _space(match: re.Match[str]) -> str:
    """Never so much that it would push a sign off the page, or hide it under another."""
    length = re.fullmatch(r"\s*(-?(?:\d+\.?\d*|\.\d+))\s*([a-z]{2})\s*", match[1][:40])
    ems = float(length[1]) * _EMS.get(length[2], 1) if length else 1
    return rf"\hspace{{{min(ems, 4):.2f}em}}" if ems > -0.5 else ""


_RESPELLED: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\\\\\*?\s*\[\s*-?[\d.]+\s*(?:pt|e[mx]|[cm]m|in|\\[a-z]+)\s*\]|\\\\\*(?=\s)": r"\\\\",
    r"\\not\s*(?:\\[,;!]\s*)*(?:\||\\(?:vert|mid)(?![a-zA-Z]))": r"\\nmid ",
    r"\\not\s*\\implies(?![a-zA-Z])": r"\\;\\not\\Longrightarrow\\;",
    r"\\not\s*\\impliedby(?![a-zA-Z])": r"\\;\\not\\Longleftarrow\\;",
    r"\\not\s*\\iff(?![a-zA-Z])": r"\\;\\not\\Longleftrightarrow\\;",
    r"(\\(?:left|right|[bB]igg?[lr]?))\s*<": r"\1\\langle ",
    r"(\\(?:left|right|[bB]igg?[lr]?))\s*>": r"\1\\rangle ",
    r"\\text\s*\{\s*\\(rm|it|bf|sf|tt)(?![a-zA-Z])\s*": r"\\text\1{",
    r"\\underset\{\}\{(\\[a-zA-Z]+|=)\}": r"\1",
    r"""(?<!\\)\\['"`](?:[a-zA-Z]|\{[a-zA-Z]\})""": lambda match: lettered(match[0]),
    r"\\hspace\*": r"\\hspace",
    r"\\cfrac\[[lr]\]": r"\\cfrac",
    r"\\[hm]?(?:kern|skip)\s*(-?[\d.]+)\s*(pt|e[mx]|[cm]m)": r"\\hspace{\1\2}",
    r"\\hspace\s*\{([^{}]*)\}": _space,
    r"\\addtocounter\{equation\}\{1\}\s*\\tag\{\\theequation\}": "",
    r"\\m(?:kern|skip|space)\s*(\{)?(-?)[\d.]+\s*mu(?(1)\})": lambda match: r"\!" if match[2] else r"\,",
    r"(?:\\!\s*){5,}": r"\\!\\!\\!\\!",
}


def _tagged(tex: str) -> tuple[str, str]:
    """Without its tag, and the tag. A label that was given no number is printed as its name."""
    found, kept, position = {}, "", 0
    while (match := _TAG.search(tex, position)) and (name := argument(tex, match.end())):
        found[match[1]] = name[0]
        kept, position = kept + tex[position : match.start()], name[1]
    words = found.get("tag", found.get("label"))
    if "tag" in found and COMMAND.fullmatch(words or ""):
        words = f"${words}$"
    words = found.get("tag*", words and f"({words})")
    return kept + tex[position:], rf"\qquad\text{{{words}}}" if words else ""


def _columns(body: str) -> tuple[str, str]:
    """An array's alignments and rules, and its rows."""
    written, end = argument(body, 0) or ("", 0)
    written = re.sub(r"\*\{(\d\d?)\}\{([^{}]*)\}", lambda match: match[2] * int(match[1]), written)
    return re.sub("[^lcr|]", "", re.sub("[pmb]", "l", re.sub(r"\{.*?\}+", "", written))), body[end:]


def _environment(name: str, body: str) -> str:
    if name in ("equation", "displaymath"):
        return "".join(_tagged(body))
    if name in ("aligned", "alignedat", "gathered", "multlined", "array", "tabular"):
        body = re.sub(r"^\[[tcb]\]", "", body)
    columns, body = (
        _columns(body) if name.endswith(("array", "at", "tabular")) and name[0] != "e" else ("", body)
    )
    rows = cells(body)
    if name in _INNER:
        tagged = [_tagged(" & ".join(row)) for row in rows]
        rows = [cells(row + tag)[0] for row, tag in tagged]
    if name == "eqnarray":
        rows = [[row[0], " ".join(row[1:])] for row in rows]
    if name in ("dcases", "drcases"):
        rows = [[rf"\displaystyle {cell}" for cell in row] for row in rows]
    if name == "tabular":
        rows = [[re.sub(r"^((?:\\hline\s*)*)(.*)", r"\1\\text{\2}", cell) for cell in row] for row in rows]
        rows[-1] = [r"\hline"] if re.fullmatch(r"\\hline\s*\\text\{\}", rows[-1][0]) else rows[-1]
    return _laid_out(name, rows, columns)


def _laid_out(name: str, rows: list[list[str]], columns: str) -> str:
    width = max(map(len, rows))
    if name in ("array", "subarray", "tabular"):
        columns += "c" * (width - len(columns.replace("|", "")))
        return grid("array" if name == "tabular" else name, rows, columns)
    if name.endswith("rcases"):
        return rf"\left.{grid('array', rows, 'l' * width)}\right\}}"
    if name.endswith("cases"):
        return grid("cases", rows) if width < 3 else rf"\left\{{{grid('array', rows, 'l' * width)}\right."
    if name[1:] == "smallmatrix" and name[0] in _FENCES:
        left, right = _FENCES[name[0]]
        return rf"\left{left}{grid('smallmatrix', rows)}\right{right}"
    name = _INNER.get(name, name)
    return grid("aligned" if name == "gathered" and width > 1 else name, rows)


def _environments(tex: str) -> str:
    """From the innermost outwards."""
    stack, position = [("", "")], 0
    for edge in _EDGE.finditer(tex):
        name, body = stack.pop()
        body, position = body + tex[position : edge.start()], edge.end()
        if edge[1] == "begin":
            stack += [(name, body), (edge[2], "")]
        elif name != edge[2]:
            return tex
        else:
            if name.endswith("matrix*"):
                body = re.sub(r"^\[[lcr]\]", "", body)
            elif name.endswith("cases*"):
                body = r" \\ ".join(rf"{row[0]} & \text{{{' '.join(row[1:])}}}" for row in cells(body))
            stack[-1] = (stack[-1][0], stack[-1][1] + _environment(name.rstrip("*"), body))
    return tex if stack[1:] else stack[0][1] + tex[position:]


def _unnested(tex: str) -> str:
    r"""From `\text{if $x$ is}` to `\text{if }{x}\text{ is}`."""
    parts, position = [], 0
    while (match := _TEXT.search(tex, position)) and (found := argument(tex, match.end())):
        pieces = _NESTED.split(found[0])
        for words, *inner in zip(pieces[::3], [*pieces[1::3], None], [*pieces[2::3], None], strict=True):
            words = (
                re.sub(r"(?<!\\)_", r"\\_", lettered(words)).replace("---", "\u2014").replace("--", "\u2013")
            )
            words = words.replace("``", "“").replace("''", "”")
            parts += [tex[position : match.start()], match[0], "{", words, "}"]
            parts += [f"{{{_unnested(formula)}}}" for formula in inner if formula]
            position = match.start()
        position = found[1]
    return "".join(parts) + tex[position:]


def _calligraphic(tex: str) -> str:
    r"""From `{\cal A}` to `{\mathcal{A}}`."""
    if match := re.match(r"\s*\\cal(?![a-zA-Z])\s*", tex):
        return rf"\mathcal{{{tex[match.end() :]}}}"
    for match in reversed(list(re.finditer(r"(?<!\\)\{\s*\\cal(?![a-zA-Z])", tex))):
        if found := argument(tex, match.start()):
            tex = f"{tex[: match.start()]}{{{_calligraphic(found[0])}}}{tex[found[1] :]}"
    return tex


@lru_cache(maxsize=20_000)
def normal(tex: str) -> str | None:
    """On one line. None if it cannot be read, or could be read in two ways."""
    # After a number, or with no line to end, a per cent sign is meant. Elsewhere it may start a comment.
    tex = re.sub(r"(?m)^[ \t]*%.*\n?|(?<![\\\d])%[ \t]*\n", "", tex)
    if re.search(r"(?<![\\\d])%.*\n", tex):
        return None
    tex = re.sub(r"\\.|%", lambda match: r"\%" if match[0] == "%" else match[0], " ".join(tex.split()))
    expanded = expand(diagrams.replaced(tex + " " * tex.endswith("\\"), diagrams.as_array), _SYNONYMS)
    if expanded is None:
        return None
    tex = expanded
    for pattern, spelling in _RESPELLED.items():
        tex = re.sub(pattern, spelling, tex)
    tex = _environments(_calligraphic(tex))
    if "\\\\" in tex and "\\\\" in map(str.strip, items(tex)):
        tex = _environment("gather", tex)
    tex = _unnested("".join(_tagged(tex))).strip()
    return tex + " " * tex.endswith("\\")
