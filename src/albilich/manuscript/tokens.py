"""TeX as TeX reads it: command by command, with a macro's expansion read before what follows the macro.

We use pylatexenc's tokens and not its tree, since no tree can be built where one macro opens an environment
and another closes it.
"""

import re

from pylatexenc.latexwalker import LatexWalker  # type: ignore[import-untyped]
from pylatexenc.macrospec import LatexContextDb  # type: ignore[import-untyped]

from albilich.errors import AlbilichError

MAX_ARGUMENT = 50_000
# Past this many brackets that never close, each of which costs a search, the file is not TeX.
MAX_UNCLOSED = 200

_NO_SPECIALS = LatexContextDb()
_COMMAND = re.compile(r"\\(?=.)", re.DOTALL)
_NESTING = re.compile(r"\\.|[{}\]]", re.DOTALL)
_SPACE = re.compile(r"[ \t]*(?:\n[ \t]*)?")  # An empty line ends the search for an argument.


class _Text:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self._walker = LatexWalker(text, latex_context=_NO_SPECIALS)
        self._state = self._walker.make_parsing_state()

    def command(self, at: int) -> str:
        token = self._walker.get_token(at, environments=False, parsing_state=self._state)
        name: str = token.arg.removeprefix("\\") if token.tok != "macro" else token.arg
        self.position = at + 1 + len(name)
        return name


class Tokens:
    def __init__(self, text: str) -> None:
        self._stack = [_Text(text)]
        self._unclosed = 0
        self.start = 0  # of the last command, or of the macro in the paper's own text that led to it

    @property
    def end(self) -> int:
        """How far the paper's own text has been read."""
        return self._stack[0].position

    @property
    def depth(self) -> int:
        """How many expansions are being read."""
        return len(self._stack) - 1

    def push(self, expansion: str) -> None:
        self._stack.append(_Text(expansion))

    def drop_expansions(self) -> None:
        del self._stack[1:]

    def command(self) -> str | None:
        """The name of the next command, or None at the end."""
        while not (found := _COMMAND.search(self._stack[-1].text, self._stack[-1].position)):
            if not self.depth:
                return None
            self._stack.pop()
        if not self.depth:
            self.start = found.start()
        return self._stack[-1].command(found.start())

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

    def skip_past(self, closing: str) -> None:
        top = self._stack[-1]
        at = top.text.find(closing, top.position)
        top.position = at + len(closing) if at >= 0 else top.position

    def _enclosed(self, opening: str, closing: str) -> str | None:
        top, at = self._ahead()
        if not top.text.startswith(opening, at):
            return None
        depth = 0
        for mark in _NESTING.finditer(top.text, at + 1, at + MAX_ARGUMENT):
            if mark[0] == closing and not depth:
                top.position = mark.end()
                return top.text[at + 1 : mark.start()]
            if (depth := depth + (mark[0] == "{") - (mark[0] == "}")) < 0:
                return None
        self._unclosed += 1
        if self._unclosed > MAX_UNCLOSED:
            raise AlbilichError(f"The paper has over {MAX_UNCLOSED} braces or brackets that never close.")
        return None

    def option(self) -> str | None:
        return self._enclosed("[", "]")

    def group(self) -> str | None:
        return self._enclosed("{", "}")

    def argument(self) -> str:
        """A group, or else one token."""
        group = self.group()
        return group if group is not None else self.match(r"\\[a-zA-Z@]+|\\?[^\s{}]") or ""

    def star(self) -> bool:
        return self.match(r"\*") is not None
