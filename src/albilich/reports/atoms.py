"""The parts of a formula's source, at its top level. Joined again, they give the source."""

import re

from albilich.reports.macros import ARITY

TOKEN = re.compile(
    r"""\s*(?: \\(?:begin|end)\{[^{}]*\} | \\(?:left|right|middle)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)
      | \\(?:sqrt|x[a-z]+arrow)\[[^\[\]]*\] | \\operatorname\* | \\[a-zA-Z]+ | \\. | \S ) | \s+""",
    re.VERBOSE | re.DOTALL,
)
ENVIRONMENT = re.compile(
    r"(?s)\s*(\\begin\{((?:sub)?array)\}\{[^{}]*\}|\\begin\{[^{}]*\})(.*)(\\end\{[^{}]*\})"
)
_OPENS = re.compile(r"\s*(?:\{|\\begin\{|\\left(?![a-zA-Z]))")
_CLOSES = re.compile(r"\s*(?:\}|\\end\{|\\right(?![a-zA-Z]))")
SIZE = re.compile(r"\\[bB]igg?[lrm]?")
_ATTACHED = frozenset(("_", "^", "'", r"\limits", r"\nolimits"))


def step(token: str) -> int:
    """By how much it changes the depth."""
    return bool(_OPENS.match(token)) - bool(_CLOSES.match(token))


def items(tex: str) -> list[str]:
    r"""Tokens, groups, environments, and stretches from \left to \right."""
    found: list[list[str]] = []
    depth = 0
    for token in TOKEN.findall(tex):
        if depth <= 0:
            found.append([])
        found[-1].append(token)
        depth += step(token)
    return ["".join(item) for item in found]


def atoms(tex: str) -> list[list[str]]:
    """Each item with its arguments and its scripts."""
    found: list[list[str]] = []
    wanted = 0
    for item in items(tex):
        name = item.strip()
        if not found or not (wanted or name in _ATTACHED):
            found.append([])
        found[-1].append(item)
        arity = (
            1 if SIZE.fullmatch(name) or name == r"\not" else ARITY.get(name.partition("[")[0].rstrip("*"), 0)
        )
        wanted = max(wanted - 1, 0) + arity
    return found


def cells(body: str) -> list[list[str]]:
    """Of an environment, row by row."""
    rows: list[list[list[str]]] = [[[]]]
    for item in items(body):
        if item.strip() == "\\\\":
            rows.append([[]])
        elif item.strip() == "&":
            rows[-1].append([])
        else:
            rows[-1][-1].append(item)
    found = [["".join(cell).lstrip() for cell in row] for row in rows]
    return found[:-1] if found[1:] and found[-1] == [""] else found


def grid(name: str, rows: list[list[str]], columns: str = "") -> str:
    """The environment with these cells. A row that began with a bracket would lose it as an option."""
    lines = (re.sub(r"^(?=\s*[\[*])", "{}", " & ".join(row)) for row in rows)
    return rf"\begin{{{name}}}" + (columns and f"{{{columns}}}") + r" \\ ".join(lines) + rf"\end{{{name}}}"
