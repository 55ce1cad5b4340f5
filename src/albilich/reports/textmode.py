"""The TeX that stands between formulas, as Markdown. A command that is not known here stays as it was."""

import re
import unicodedata

from albilich.reports.macros import COMMAND, argument

MAX_DEPTH = 20
BOLD, ITALIC, END = "\ue002", "\ue003", "\ue004"
"""They stand for TeX's groups, since Markdown's asterisks do not work beside spaces and punctuation."""

_WRAPPERS = {
    **dict.fromkeys(("textbf", "paragraph"), BOLD + "{}" + END),
    **dict.fromkeys(("emph", "textit", "textsl", "underline"), ITALIC + "{}" + END),
    **dict.fromkeys(("title", "chapter", "section", "subsection", "subsubsection"), "\n\n# {}\n\n"),
    **dict.fromkeys(("textrm", "textsf", "textsc", "textup", "textnormal", "mbox", "url", "ref"), "{}"),
    **dict.fromkeys(("label", "vspace", "hspace", "documentclass", "usepackage", "author", "date"), ""),
    "texttt": "`{}`",
    "eqref": "({})",
    "cite": "[{}]",
    "footnote": " ({})",
}
LETTERS = {"dots": "…", "ss": "ß", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "ae": "æ", "oe": "œ"}
_WORDS = {
    **dict.fromkeys(("noindent", "maketitle", "centering", "hfill", "qed", "newpage"), ""),
    **dict.fromkeys(("par", "smallskip", "medskip", "bigskip"), "\n\n"),
    **dict.fromkeys((" ", "quad", "qquad"), " "),
    "ldots": "…",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "S": "§",
    **LETTERS,
}
ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303"}
ACCENTS |= {"H": "\u030b", "v": "\u030c", "c": "\u0327"}
_OPTIONS = re.compile(r"\*?(?:\[([^\]\n]*)\])?")
_STRUCTURE = re.compile(r"\\(?:(begin|end)\{([a-zA-Z]+)\*?\}|item(?![a-zA-Z]))(?:\[([^\]\n]*)\])?\s*")
_LISTS = {"itemize": "-   ", "description": "-   ", "enumerate": "1.  "}
_UNNAMED = ("document", "center", "quote", "quotation", "flushleft")


def _command(name: str, text: str, position: int, depth: int) -> tuple[str, int] | None:
    if name in _WORDS:
        return _WORDS[name], position + 2 * text.startswith("{}", position)
    if name in ACCENTS and (found := argument(text, position)) and re.fullmatch("[a-zA-Z]", found[0]):
        return unicodedata.normalize("NFC", found[0] + ACCENTS[name]), found[1]
    options = _OPTIONS.match(text, position)
    if name in _WRAPPERS and options and (found := argument(text, options.end())):
        inner = found[0] + (f", {options[1]}" if options[1] and name == "cite" else "")
        return _WRAPPERS[name].format(_commands(" ".join(inner.split()), depth + 1)), found[1]
    return None


def _commands(text: str, depth: int = 0) -> str:
    parts, position = [], 0
    while depth < MAX_DEPTH and (match := COMMAND.search(text, position)):
        done, end = _command(match[1], text, match.end(), depth) or (match[0], match.end())
        parts += [text[position : match.start()], done]
        position = end
    return "".join(parts) + text[position:]


def _environments(text: str) -> str:
    first, *rest = _STRUCTURE.split(text)
    parts, lists = [first], list[str]()
    for edge, name, option, body in zip(*(rest[i::4] for i in range(4)), strict=True):
        lead = ""
        if edge is None:
            lead = f"{BOLD}{option}{END} " if option else ""
        elif name in _LISTS:
            lists = [*lists, _LISTS[name]][:MAX_DEPTH] if edge == "begin" else lists[:-1]
        elif edge == "begin" and name not in _UNNAMED:
            lead = f"{BOLD}{name.capitalize()}{f' ({option})' if option else ''}.{END} "
        indent = "    " * len(lists)
        start = indent[4:] + lists[-1] if edge is None and lists else indent
        parts.append(f"\n\n{start}{lead}" + re.sub(r"\n[ \t]*", "\n" + indent, body))
    return "".join(parts)


def is_tex(text: str) -> bool:
    """Whether text without its formulas is TeX, and not Markdown."""
    return bool(re.search(r"\\(?:documentclass|item|(?:sub)*section|textbf|emph|noindent|begin)\b", text))


def as_markdown(text: str) -> str:
    if is_tex(text):
        text = re.sub(r"(?s)\A.*?\\begin\{document\}", "", text) if r"\documentclass" in text else text
        text = re.sub(r"(?<=\S)(?<!\\)~(?=\S)", "\u00a0", text)
        text = re.sub(r"(?<![-|:\n])---(?![-|:])", "\u2014", text)
        text = re.sub(r"(?<=\w)--(?=\w)", "\u2013", text)
    return _environments(_commands(text))
