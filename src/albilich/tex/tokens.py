"""TeX as TeX reads it: command by command, with a macro's expansion read before what follows the macro.

No tree is built, since one macro may open an environment and another close it.
"""

import math
import re
from collections.abc import Callable
from functools import lru_cache

MAX_ARGUMENT = 50_000

_COMMAND = re.compile(r"\\([a-zA-Z@\u00c0-\u024f\u0400-\u04ff]+|.)", re.DOTALL)
_NESTING = re.compile(r"\\.|([{}\[\]])", re.DOTALL)
_FLAT = re.compile(r"\{[^{}\\]{0,200}+\}")
_SPACE = re.compile(r"[ \t\r]*(?:\n[ \t]*)?")  # An empty line ends the search for an argument.


def _closers(text: str, start: int) -> dict[int, int | None]:
    """Where the group or the option at `start` ends, and each one inside it. None if it never does."""
    closers: dict[int, int | None] = {}
    opened = []
    for mark in _NESTING.finditer(text, start):
        if mark[1] in ("{", "["):
            opened.append(mark.start())
            closers[mark.start()] = None
        elif mark[1]:
            # Options do not nest, and one that is still open when its group ends never closes.
            while opened and text[opened[-1]] == "[":
                closers[opened.pop()] = mark.start() if mark[1] == "]" else None
            if opened and mark[1] == "}":
                closers[opened.pop()] = mark.start()
            if not opened:
                break
    return closers


@lru_cache(maxsize=32)
def _found_in(text: str) -> dict[int, int | None]:
    """Shared by every pass over this text, or one that is full of open braces would take minutes."""
    return {}


class _Text:
    def __init__(self, text: str, position: int = 0) -> None:
        self.text, self.position, self.closers = text, position, _found_in(text)


class Tokens:
    def __init__(self, text: str, position: int = 0) -> None:
        self._stack = [_Text(text, position)]
        self.start = position  # of the last command, or of the macro in the text itself that led to it
        self.unclosed = 0  # how many groups and options were asked for, and had no end

    @property
    def end(self) -> int:
        """How far the text itself has been read."""
        return self._stack[0].position

    @property
    def depth(self) -> int:
        """How many expansions are being read."""
        return len(self._stack) - 1

    def push(self, expansion: str) -> None:
        self._stack.append(_Text(expansion))

    def drop_expansions(self) -> None:
        del self._stack[1:]

    def command(self, wanted: Callable[[str], bool] = bool) -> str | None:
        """The name of the next command that is wanted, or None at the end."""
        stack = self._stack
        while True:
            top = stack[-1]
            for found in _COMMAND.finditer(top.text, top.position):
                if wanted(found[1]):
                    if len(stack) == 1:
                        self.start = found.start()
                    top.position = found.end()
                    return found[1]
            if len(stack) == 1:
                return None
            stack.pop()

    def until(self, pattern: re.Pattern[str]) -> tuple[str, str | None]:
        """Takes the text before the next match, and the match. None at the end of an expansion, or all."""
        top = self._stack[-1]
        found = pattern.search(top.text, top.position)
        passed = top.text[top.position : found.start() if found else None]
        top.position = found.end() if found else len(top.text)
        if not found and self.depth:
            self._stack.pop()
        return passed, found[0] if found else None

    def _ahead(self) -> tuple[_Text, int]:
        """Where the next argument would start. It may lie past the end of an expansion."""
        for top in reversed(self._stack):
            space = _SPACE.match(top.text, top.position)
            if (at := space.end() if space else top.position) < len(top.text):
                break
        return top, at

    def match(self, pattern: str) -> str | None:
        """Takes what comes next, if it has this form."""
        top, at = self._ahead()
        if found := re.compile(pattern).match(top.text, at):
            top.position = found.end()
        return found[0] if found else None

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """What comes next, if it has this form. It is not taken."""
        top, at = self._ahead()
        return pattern.match(top.text, at)

    def take(self, end: int) -> None:
        """Up to an offset in what `peek` gave."""
        self._ahead()[0].position = end

    def rewind(self, end: int) -> None:
        """To an earlier `end`, when no expansion is being read."""
        self._stack[0].position = end

    def skip_past(self, closing: str) -> None:
        top = self._stack[-1]
        at = top.text.find(closing, top.position)
        top.position = at + len(closing) if at >= 0 else top.position

    def _enclosed(self, opening: str, limit: float = MAX_ARGUMENT) -> str | None:
        top, at = self._ahead()
        if not top.text.startswith(opening, at):
            return None
        if flat := _FLAT.match(top.text, at):
            top.position = flat.end()
            return flat[0][1:-1]
        if at not in top.closers:
            top.closers.update(_closers(top.text, at))
        end = top.closers[at]
        if end is None or end - at >= limit:
            self.unclosed += 1
            return None
        top.position = end + 1
        return top.text[at + 1 : end]

    def option(self) -> str | None:
        return self._enclosed("[")

    def group(self) -> str | None:
        return self._enclosed("{")

    def pass_group(self) -> int:
        """Where a group of any length ends. Zero if none follows."""
        return 0 if self._enclosed("{", math.inf) is None else self.end

    def group_or_token(self) -> str | None:
        group = self.group()
        return group if group is not None else self.match(r"(?s)\\[a-zA-Z@]+|\\.|[^\s{}]")

    def argument(self) -> str:
        """Empty if it is missing."""
        return self.group_or_token() or ""

    def star(self) -> str:
        """Empty if there is none."""
        return self.match(r"\*") or ""
