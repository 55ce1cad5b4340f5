"""The macros that a text defines. They are expanded here, so that no typesetter ever sees a definition."""

import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from albilich.tex.macros import Macro, definitions, ended
from albilich.tex.tokens import Tokens

MAX_EXPANSIONS = 500
MAX_GROWTH = 20_000
MAX_NESTING = 100

COMMAND = re.compile(r"\\([a-zA-Z]+|.)", re.DOTALL)
_ACTIVE = re.compile(rf"{COMMAND.pattern}|[_^]", re.DOTALL)
_PROGRAM = re.compile(r"\\(?:[a-z]{2,20}_[a-z_]{2,40}:[nNcx]|csname|expandafter|ifx)")
_TWO = "frac dfrac tfrac cfrac binom dbinom tbinom overset underset stackrel sideset"
_ONE = """sqrt hat widehat tilde widetilde bar overline underline vec dot ddot dddot check breve acute grave
mathring overrightarrow overleftarrow overleftrightarrow underrightarrow underleftarrow overbrace underbrace
xrightarrow xleftarrow boxed cancel pmod pod phantom hphantom vphantom hspace operatorname boldsymbol mathrm
mathit mathbf mathsf mathtt mathbb mathcal mathscr mathfrak mathop mathbin mathrel mathord mathopen mathclose
mathpunct text textrm textit textbf textsf texttt"""
ARITY = {"_": 1, "^": 1, r"\genfrac": 6}
ARITY |= {f"\\{name}": count for count, names in enumerate((_ONE, _TWO), 1) for name in names.split()}
"""How many arguments TeX's own commands take."""


def argument(text: str, start: int) -> tuple[str, int] | None:
    """The group or the token at `start`, and where it ends."""
    tokens = Tokens(text, start)
    found = tokens.group_or_token()
    return None if found is None else (found, tokens.end)


def separate(
    text: str, known: Mapping[str, Macro] = {}, shown: Callable[[str], str] = lambda _: ""
) -> tuple[dict[str, Macro], str]:
    """The macros, with those that were known, and the text without their definitions.

    One is `shown` if it stands in a sentence, or if the reader needs it, since it cannot be expanded.
    """
    macros, kept, position = dict(known), [], 0
    for each in definitions(text, macros):
        before = text[position : each.start]
        needed = not (each.macro.exact or each.macro.alias) or re.search(r"\w:? \Z", before[-3:])
        kept += [before, shown(text[each.start : each.end]) if needed else ""]
        position = each.end
    usable = {
        name: replace(macro, exact=False) if _PROGRAM.search(macro.body) else macro
        for name, macro in macros.items()
        if macro.exact or not macro.alias
    }
    return usable, "".join(kept) + text[position:]


class _Stuck(Exception):
    pass


class _Expansion:
    def __init__(self, tex: str, macros: Mapping[str, Macro], math: bool) -> None:
        self.tokens, self.macros, self.math = Tokens(tex), macros, math
        self.steps, self.room = MAX_EXPANSIONS + len(tex), MAX_GROWTH + 4 * len(tex)
        self.parts = [""]

    def _write(self, text: str) -> None:
        if text:
            self.parts[-1] = ended(self.parts[-1]) if text[0].isalpha() else self.parts[-1]
            self.parts.append(text)

    def read(self, inserted: str | None = None) -> None:
        """To the end of the text, or of one that is inserted. Its last command may take what follows it."""
        if inserted is not None:
            self.tokens.push(inserted)
        if self.tokens.depth > MAX_NESTING:
            raise _Stuck
        while True:
            passed, token = self.tokens.until(_ACTIVE)
            self._write(passed)
            if token is None:
                return
            self._command(token)

    def _command(self, token: str) -> None:
        macro = self.macros.get(token[1:])
        if macro is None or macro.alias:
            self._primitive(macro.body if macro else token)
            return
        values = macro.arguments(self.tokens) if macro.exact else [None]
        self.steps -= 1
        self.room -= len(macro.body) + macro.body.count("#") * max((len(x or "") for x in values), default=0)
        if self.steps < 0 or self.room < 0 or (None in values and self.math):
            raise _Stuck
        if None in values:
            self._write(token + "".join(f"{{{value}}}" for value in values if value))
        else:
            self.read(macro.filled(values))

    def _primitive(self, token: str) -> None:
        r"""An argument stays one argument: with \def\a{x_1}, \frac\a2 is not \frac x_12."""
        self._write(token)
        if not self.math or token not in ARITY:
            return
        self._write(self.tokens.star() if token in (r"\operatorname", r"\hspace") else "")
        if token.startswith((r"\sqrt", r"\x")) and (option := self.tokens.option()) is not None:
            self.read(f"[{option}]")
        for _ in range(ARITY[token]):
            if (group := self.tokens.group()) is not None:
                self.read(f"{{{group}}}")
            elif (single := self.tokens.match(r"(?s)\\[a-zA-Z]+|\\.|[^\s{}]")) is None:
                return
            elif single in "_^":
                raise _Stuck
            elif single > "~" or (
                single[1:].isalpha() and (token[1:] or single in ARITY or single[1:] in self.macros)
            ):
                self._write("{")
                self.read(single)
                self._write("}")
            else:
                self._write(single)


def expand(tex: str, macros: Mapping[str, Macro], math: bool = True) -> str | None:
    """None if it would never end or grow out of bounds, or if a macro in a formula cannot be followed."""
    expansion = _Expansion(tex, macros, math)
    try:
        expansion.read()
    except _Stuck:
        return None
    return "".join(expansion.parts)
