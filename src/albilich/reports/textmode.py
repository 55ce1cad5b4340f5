"""The TeX that stands between formulas, as Markdown. A command that is not known here stays as it was."""

import re

from albilich.folding import lettered
from albilich.reports.atoms import cells
from albilich.reports.macros import argument
from albilich.tex.tokens import Tokens

MAX_DEPTH = 20
BOLD, ITALIC, END = "\ue002", "\ue003", "\ue004"
"""They stand for TeX's groups, since Markdown's asterisks do not work beside spaces and punctuation."""

_PLAIN = "textrm textsf textsc textup textmd textnormal mbox hbox text fbox framebox centerline url nolinkurl"
_DROPPED = """
    label vspace hspace documentclass usepackage author date index theoremstyle bibliographystyle
    bibliography pagestyle thispagestyle color
"""
_SILENT = """
    noindent indent maketitle centering hfill qed qedhere newpage clearpage protect xspace relax newblock
    tableofcontents rm sc sf tt normalfont upshape scshape tiny scriptsize footnotesize small normalsize
    large Large LARGE huge Huge nobreak allowbreak ignorespaces unskip hline toprule midrule bottomrule / @
"""
_WRAPPERS = {
    **dict.fromkeys(("textbf", "paragraph"), BOLD + "{0}" + END),
    **dict.fromkeys(("emph", "textit", "textsl", "underline", "caption"), ITALIC + "{0}" + END),
    **dict.fromkeys(("title", "chapter", "section", "subsection", "subsubsection"), "\n\n# {0}\n\n"),
    **dict.fromkeys(_PLAIN.split(), "{0}"),
    **dict.fromkeys(_DROPPED.split(), ""),
    **dict.fromkeys(("cite", "citep", "citet"), "[{0}]"),
    "bibitem": "\n\n[{0}] ",
    "texttt": "`{0}`",
    "footnote": " ({0})",
    "enquote": "“{0}”",
    "textsuperscript": "^{0}",
    "textcolor": "{1}",
    "texorpdfstring": "{0}",
    "href": "{1} ({0})",
    "multicolumn": "{2}",
}
_COUNTS = {"textcolor": 2, "texorpdfstring": 2, "href": 2, "multicolumn": 3}
_SWITCHES = dict.fromkeys(("bf", "bfseries"), BOLD) | dict.fromkeys(("em", "it", "sl", "itshape"), ITALIC)
_WORDS = {
    **dict.fromkeys(_SILENT.split(), ""),
    **dict.fromkeys(("par", "smallskip", "medskip", "bigskip"), "\n\n"),
    **dict.fromkeys((" ", "\n", "quad", "qquad", "enspace", "newline", "linebreak", ";"), " "),
    **dict.fromkeys(("dots", "ldots", "textellipsis"), "…"),
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "S": "§",
    "P": "¶",
    ",": "\u202f",
    "dag": "†",
    "textbackslash": "\\\\",
    "textendash": "\u2013",
    "textemdash": "\u2014",
    "th": "þ",
    "TH": "Þ",
    "pounds": "£",
    "copyright": "©",
}
_TOKEN = re.compile(r"\\([a-zA-Z]+|\\(?=\s|\Z|\[\d)|.)|\{", re.DOTALL)
_SWITCH = re.compile(r"\s*\\([a-zA-Z]+)\s*")
# An accent of a letter that already has one, as in Vietnamese, is read on a second pass.
_GROUPED_LETTER = re.compile(r"\{(\\(?:[`'^~=.\"]|[a-zA-Z]{1,2}(?![a-zA-Z]))(?:[^{}]|\{[^{}]{0,9}\}){0,4})\}")
_STRUCTURE = re.compile(r"\\(?:(begin|end)\{([a-zA-Z]+)\*?\}|item(?![a-zA-Z]))(?:\[([^\]\n]{0,300})\])?\s*")
_TABULAR = re.compile(
    r"\\begin\{(tabular[x*]?|longtable)\}((?:(?!\\begin\{tabular).){0,20000}?)\\end\{\1\}", re.S
)
_RULES = re.compile(
    r"\\c(?:line|midrule)(?:\(\w*\))?\{[^{}]*\}|\\(?:hline|[a-z]+rule)\b|^\s*\[[\d.]+[a-z]{2}\]"
)
_LISTS = {"itemize": "-   ", "description": "-   ", "enumerate": "1.  "}
_UNNAMED = re.compile(
    "document|center|quote|quotation|flush(?:left|right)|trivlist|table|figure|subequations"
)


def _letter(group: re.Match[str]) -> str:
    """BibTeX's {\\'e} has braces that print nothing. Those of a command's argument stay."""
    letter, before = lettered(group[1]).strip(), group.string[max(0, group.start() - 20) : group.start()]
    return letter if len(letter) == 1 and not re.search(r"\\(?:[a-zA-Z]+|.)\Z", before) else group[0]


def _group(inner: str, tex: bool, depth: int) -> str | None:
    """Outside TeX, braces are a set's, unless they open with a switch of font."""
    switch = _SWITCH.match(inner)
    if switch and switch[1] in _SWITCHES:
        return _SWITCHES[switch[1]] + _commands(inner[switch.end() :], tex, depth + 1) + END
    return _commands(inner, tex, depth + 1) if tex or (switch and switch[1] in _WORDS) else None


def _command(name: str, tokens: Tokens, tex: bool, depth: int) -> str | None:
    if name in _WORDS or name in _SWITCHES:
        return _WORDS.get(name, "")
    if name == "\\":
        tokens.match(r"\[[\d.]+[a-z]{2}\]")
        return " "
    if name not in _WRAPPERS:
        return None
    option = (tokens.star(), tokens.option())[1]
    given = [tokens.group_or_token() for _ in range(_COUNTS.get(name, 1))]
    if None in given:
        return None
    given[0] = f"{given[0]}, {option}" if option and "cite" in name else given[0]
    return _WRAPPERS[name].format(*(_commands(" ".join((x or "").split()), tex, depth + 1) for x in given))


def _commands(text: str, tex: bool, depth: int = 0) -> str:
    parts, position, kept = [], 0, -1
    while depth < MAX_DEPTH and (match := _TOKEN.search(text, position)):
        tokens = Tokens(text, match.end() if match[1] else match.start())
        if match[1]:
            done = _command(match[1], tokens, tex, depth)
        else:
            # The arguments of an unknown command, and a script, keep their braces.
            inner, taken = (
                tokens.group(),
                match.start() == kept or text.endswith(("_", "^", "]"), 0, match.start()),
            )
            done = None if inner is None or taken else _group(inner, tex, depth)
        parts += [text[position : match.start()], match[0] if done is None else done]
        position = match.end() if done is None else tokens.end + 2 * text.startswith("{}", tokens.end)
        kept = tokens.end if done is None else kept
    return "".join(parts) + text[position:]


def _table(match: re.Match[str]) -> str:
    """Its first row is taken for its head."""
    body = re.sub(r"^\[[tcb]\]", "", match[2])
    for _ in range(1 if match[1] in ("tabular", "longtable") else 2):
        body = body[(argument(body, 0) or ("", 0))[1] :]
    rows = []
    for row in cells(body):
        texts = (" ".join(_RULES.sub("", cell).split()).replace("|", r"\|") for cell in row)
        spans = ((x, re.match(r"\\multicolumn\{(\d\d?)\}", x)) for x in texts)
        rows.append([cell for x, span in spans for cell in (x, *[""] * (int(span[1]) - 1 if span else 0))])
    width = max(map(len, rows))
    lines = [f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows if any(row)]
    return "\n\n" + "\n".join([*lines[:1], *["|" + "-|" * width] * bool(lines), *lines[1:]]) + "\n\n"


def _environments(text: str) -> str:
    first, *rest = _STRUCTURE.split(text)
    parts, lists = [first], list[str]()
    for edge, name, option, body in zip(*(rest[i::4] for i in range(4)), strict=True):
        lead = ""
        if edge is None:
            lead = f"{BOLD}{option}{END} " if option else ""
        elif name in _LISTS:
            lists = [*lists, _LISTS[name]][:MAX_DEPTH] if edge == "begin" else lists[:-1]
        elif edge == "begin" and not _UNNAMED.fullmatch(name):
            lead = f"{BOLD}{name.capitalize()}{f' ({option})' if option else ''}.{END} "
        elif edge == "end" and option is not None:
            lead = f"[{option}] "
        indent = "    " * len(lists)
        start = indent[4:] + lists[-1] if edge is None and lists else indent
        parts.append(f"\n\n{start}{lead}" + re.sub(r"\n[ \t]*", "\n" + indent, body))
    return "".join(parts)


def is_tex(text: str) -> bool:
    """Whether text without its formulas is TeX, and not Markdown."""
    words = r"documentclass|item|(?:sub)*section|text(?:bf|it)|emph|noindent|begin|cite|mbox|bf|em|it"
    return bool(re.search(rf"\\(?:{words})\b", text))


def as_markdown(text: str) -> str:
    tex, document = is_tex(text), r"\documentclass" in text
    if document and (body := text.partition(r"\begin{document}")[2]):
        text = body
    text = lettered(lettered(_GROUPED_LETTER.sub(_letter, text)))
    if tex:
        text = re.sub(r"(?<=\S)(?<!\\)~(?=\S)", "\u00a0", text)
        text = re.sub(r"(?<![-|:\n])---(?![-|:])", "\u2014", text)
    if tex or "--" in text:
        text = re.sub(r"(?<=\w)--(?=\w)" if tex else r"(?<=[^\W\d_]{2})--(?=[A-Z][^\W\d_])", "\u2013", text)
    # Only in a whole document is every pair of braces TeX's: a model writes {1, 2} beside its \emph.
    return _environments(_commands(_TABULAR.sub(_table, text), document))
