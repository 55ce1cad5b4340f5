"""The macros that a problem defines. They are expanded here, so that no typesetter ever sees a definition."""

import re
from functools import lru_cache

from msgspec import Struct

MAX_EXPANSIONS = 500
MAX_GROWTH = 20_000

COMMAND = re.compile(r"\\([a-zA-Z]+|.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(r"\s*(\\[a-zA-Z]+|\\.|[^\s}])", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^\]]*)\]")
_DEFINITION = re.compile(
    r"""
    \\(?P<how>(?:re)?newcommand|providecommand|DeclareMathOperator|DeclarePairedDelimiter|def)(?P<star>\*?)
    \s*(?P<brace>\{)?\s*\\(?P<name>[a-zA-Z]+)\s*(?(brace)\})
    \s*(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]*)\])?|(?P<parameters>(?:\#\d)*))\s*(?=\{)
    """,
    re.VERBOSE,
)


class Macro(Struct, frozen=True):
    body: str
    arguments: int = 0
    default: str | None = None


@lru_cache(maxsize=32)
def _closers(text: str) -> dict[int, int]:
    """Where each group ends. Found in one pass, or a text full of open braces would take minutes."""
    closers, opened = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            closers[opened.pop()] = brace.start()
    return closers


def argument(text: str, start: int) -> tuple[str, int] | None:
    """The group or the token at `start`, and where it ends."""
    token = _TOKEN.match(text, start)
    if token is None or token[1] != "{":
        return token and (token[1], token.end())
    end = _closers(text).get(token.end() - 1)
    return None if end is None else (text[token.end() : end], end + 1)


def definitions(text: str) -> tuple[dict[str, Macro], str]:
    """The macros, and the text without their definitions."""
    macros, kept, position = {}, [], 0
    while (match := _DEFINITION.search(text, position)) and (found := argument(text, match.end())):
        kept.append(text[position : match.start()])
        body, position = found
        count = int(match["count"] or len(match["parameters"]) // 2)
        if match["how"] == "DeclareMathOperator":
            body = rf"\operatorname{match['star']}{{{body}}}"
        elif match["how"] == "DeclarePairedDelimiter" and (found := argument(text, position)):
            body, count, position = rf"\left{body} #1\right{found[0]} ", 1, found[1]
        macros[match["name"]] = Macro(body, count, match["default"])
    return macros, "".join(kept) + text[position:]


def _call(macro: Macro, text: str, position: int) -> tuple[str, int] | None:
    values = []
    if macro.arguments and text.startswith("*", position):
        position += 1
    if macro.default is not None:
        option = _OPTION.match(text, position)
        values, position = ([option[1]], option.end()) if option else ([macro.default], position)
    while len(values) < macro.arguments:
        if (found := argument(text, position)) is None:
            return None
        values.append(found[0])
        position = found[1]
    if macro.body.count("#") * max(map(len, values), default=0) > MAX_GROWTH:
        return None
    parts = re.split(f"#([1-{len(values)}])", macro.body) if values else [macro.body]
    parts[1::2] = (values[int(number) - 1] for number in parts[1::2])
    return "".join(map(_ended, parts)), position


def _ended(tex: str) -> str:
    """So that a letter which follows does not become part of the last command's name."""
    return tex + " " if re.search(r"\\[a-zA-Z]+\Z", tex[-40:]) else tex


def expand(tex: str, macros: dict[str, Macro]) -> str:
    """Unchanged if it would never end, or grow out of bounds."""
    text, position, steps = tex, 0, 0
    while macros and (match := COMMAND.search(text, position)):
        position = match.end()
        if match[1] in macros and (call := _call(macros[match[1]], text, position)):
            before = _ended(text[: match.start()])
            text, position, steps = before + call[0] + text[call[1] :], len(before), steps + 1
            if steps > MAX_EXPANSIONS or len(text) > len(tex) + MAX_GROWTH:
                return tex
    return text
