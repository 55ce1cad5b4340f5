"""Numbers for a text's equations, theorems and sections, and for what refers to them.

The problem is numbered as TeX would. In any other text only what it refers to itself is: equations go on from
the problem's, and theorems get letters, so that none is taken for a result of the report.
"""

import copy
import re
from collections.abc import Mapping
from functools import partial

from albilich.reports.atoms import items
from albilich.tex.counters import COMMANDS, Counters
from albilich.tex.tokens import Tokens

_THEOREMS = """theorem lemma proposition corollary conjecture claim definition example remark problem question
fact observation assumption hypothesis exercise"""
_ROWS = ("align", "alignat", "flalign", "gather", "eqnarray")
_SECTIONS = ("chapter", "section", "subsection", "subsubsection")
_REFERENCE = re.compile(r"\\(eqref|[cCv]?ref|autoref)\*?\s*\{([^{}]{1,300})\}")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_TAG = re.compile(r"\\tag\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_KNOWN = re.compile(f"begin|end|item|label|newtheorem|{'|'.join(_SECTIONS)}|{COMMANDS.pattern}")

Target = tuple[str, str]
"""What it is, and its number. An equation has no such word."""


def _reference(targets: Mapping[str, Target], match: re.Match[str]) -> str:
    """One that leads nowhere is printed as its name."""
    shown = []
    for name in map(str.strip, match[2].split(",")):
        kind, number = targets.get(name, (None, name))
        named = match[1] not in ("ref", "eqref") and kind is not None
        shown.append(
            f"({number})" if match[1] == "eqref" or (named and not kind) else f"{kind} " * named + number
        )
    return rf"\mbox{{{', '.join(shown)}}}"


class Labels:
    def __init__(self) -> None:
        self._counters, self._counters.started = Counters(), True
        self._titles = {name: name.capitalize() for name in _THEOREMS.split()}
        self._unnumbered: set[str] = set()
        self._targets: dict[str, Target] = {}
        self._wanted: set[str] | None = None  # the labels to be numbered, or None for everything
        self._tags: set[str] = set()
        self._open: list[Target | None] = [None]  # what a label would name, in each open environment
        self._letters = 0

    def problem(self, text: str) -> str:
        self._wanted = None if re.search(r"\\label|\\documentclass", text) else set()
        return self._numbered(text)

    def other(self, text: str) -> str:
        if not re.search(r"\\(?:begin|[a-zA-Z]*ref)", text):
            return text
        own = copy.copy(self)
        own._counters, own._open = copy.deepcopy(self._counters), [None]
        own._titles, own._unnumbered, own._targets = {**self._titles}, {*self._unnumbered}, {**self._targets}
        own._wanted = {name.strip() for _, names in _REFERENCE.findall(text) for name in names.split(",")}
        return own._numbered(text)

    def _numbered(self, text: str) -> str:
        self._tags = set(_TAG.findall(text))
        tokens, parts, position = Tokens(text), [], 0
        while command := tokens.command(lambda name: bool(_KNOWN.fullmatch(name))):
            start = tokens.start
            if (written := self._read(command, tokens, text)) is not None and start >= position:
                parts += [text[position:start], written]
                position = tokens.end
        return _REFERENCE.sub(partial(_reference, self._targets), "".join(parts) + text[position:])

    def _read(self, command: str, tokens: Tokens, text: str) -> str | None:
        """What takes its place, if anything."""
        if command == "begin":
            return self._begin(tokens.argument(), tokens, text)
        if command == "end":
            del self._open[max(1, len(self._open) - 1) :]
        elif command == "item" and (last := self._open[-1]) and last[0] == "item":
            self._open[-1] = ("item", tokens.option() or str(int(last[1]) + 1 if last[1].isdigit() else 1))
        elif command == "label" and (last := next(filter(None, self._open[:-4:-1]), None)):
            self._targets[tokens.argument()] = (last[0], last[1].strip("()."))
        elif command in _SECTIONS:
            return self._section(command, tokens)
        elif command == "newtheorem":
            self._declare(tokens)
            return ""
        elif COMMANDS.fullmatch(command):
            self._counters.read(command, tokens)
            return ""
        return None

    def _declare(self, tokens: Tokens) -> None:
        star, name, shared = tokens.star(), tokens.argument(), tokens.option()
        self._titles[name] = tokens.argument()[:100]
        self._unnumbered |= {name} if star else set()
        if shared:
            self._counters.share(name, shared)
        elif parent := tokens.option():
            self._counters.nest(name, parent)

    def _section(self, command: str, tokens: Tokens) -> str | None:
        if tokens.star() or (title := (tokens.option(), tokens.group())[1]) is None:
            return None
        if self._wanted is not None:
            self._open[-1] = ("the section", f"“{_LABEL.sub('', title)[:100]}”")
            return None
        self._counters.heading(command, _SECTIONS.index(command))
        self._open[-1] = ("Section", number := self._counters.number(command))
        self._targets |= dict.fromkeys(_LABEL.findall(title), ("Section", number))
        return rf"\{command}*{{{number}. {title}}}"

    def _begin(self, name: str, tokens: Tokens, text: str) -> str | None:
        if name.rstrip("*") in (*_ROWS, "equation", "multline"):
            return self._display(name, tokens, text)
        self._open.append(("item", "0") if name == "enumerate" else None)
        if name not in self._titles:
            return None
        note, number = tokens.option(), ""
        if self._wanted is None and name not in self._unnumbered:
            self._counters.step(name)
            number = self._counters.number(name)
        elif (label := tokens.peek(_LABEL)) and label[1] in (self._wanted or ()):
            number = chr(ord("A") + self._letters % 26) + "'" * (self._letters // 26 % 9)
            self._letters += 1
        self._open[-1] = (self._titles[name], number) if number else None
        head = " ".join(filter(None, (self._titles[name], number, note and f"({note})")))
        return rf"\begin{{trivlist}}\textbf{{{head}.}} "

    def _display(self, name: str, tokens: Tokens, text: str) -> str | None:
        start, closing = tokens.end, rf"\end{{{name}}}"
        end = text.find(closing, start, start + 8_000)
        if end < 0 or tokens.depth:
            return None
        tokens.rewind(end + len(closing))
        rows: list[list[str]] = [[]]
        for item in items(text[start:end]):
            if item.strip() == "\\\\" and name.rstrip("*") in _ROWS:
                rows.append([])
            else:
                rows[-1].append(item)
        numbered = "\\\\".join(self._row("".join(row), name.endswith("*")) for row in rows)
        return rf"\begin{{{name}}}{numbered}{closing}"

    def _row(self, row: str, starred: bool) -> str:
        names = _LABEL.findall(row)
        counted = row.strip() and not starred and not re.search(r"\\no(?:tag|number)", row)
        if tag := _TAG.search(row):
            number = tag[1]
        elif self._wanted.intersection(names) if self._wanted is not None else counted or names:
            self._counters.step("equation")
            # A model numbers by hand as well, and two of its equations must not share a number.
            while self._wanted is not None and self._counters.number("equation") in self._tags:
                self._counters.step("equation")
            number = self._counters.number("equation")
            row = rf"{row.rstrip()} \tag{{{number}}}"
        else:
            return row
        self._targets |= dict.fromkeys(names, ("", number))
        return _LABEL.sub("", row)
