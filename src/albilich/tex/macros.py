"""The definitions of macros, in every form that we read."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from albilich.tex.tokens import Tokens

_MAX_STEPS = 10
_DEFINER = re.compile(
    "(?:new|renew|provide)commandx?|[egx]?def|let|[a-zA-Z]+DocumentCommand"
    "|Declare(?:RobustCommand|MathOperator|PairedDelimiterX?)"
)
_DEFINITION = re.compile(rf"\\(?<!\\\\)({_DEFINER.pattern})(?=[\s*{{]*+\\)")


class Macro(Struct, frozen=True):
    body: str
    parameters: str = ""  # a letter each: m is mandatory, o optional and s a star
    default: str = ""
    exact: bool = True  # whether these fields say all that a call of it does
    alias: bool = False  # of a command as it was before any definition, so its body is not expanded again

    def arguments(self, tokens: Tokens) -> list[str | None]:
        """None for each that is missing."""
        return [self._argument(letter, tokens) for letter in self.parameters]

    def _argument(self, letter: str, tokens: Tokens) -> str | None:
        if letter == "o":
            return self.default if (option := tokens.option()) is None else option
        return tokens.star() if letter == "s" else tokens.group_or_token()

    def filled(self, arguments: Sequence[str | None]) -> str:
        values = {"##": "#"} | {f"#{number}": value for number, value in enumerate(arguments, 1)}
        parts = filter(None, (values.get(x, x) for x in re.split(r"(\\[\\#]|#[#1-9])", self.body)))
        return "".join(ended(part) if after[:1].isalpha() else part for part, after in pairwise([*parts, ""]))

    def call(self, tokens: Tokens) -> str:
        return self.filled(self.arguments(tokens))


class Definition(Struct, frozen=True):
    name: str  # without its backslash
    macro: Macro
    start: int
    end: int


def ended(tex: str) -> str:
    """So that a letter which follows does not become part of the last command's name."""
    return tex + " " if re.search(r"\\[a-zA-Z]+\Z", tex[-40:]) else tex


def spelled(name: str, macros: dict[str, Macro]) -> str:
    """A label that macros put together, as in \\label{\\prefix.1}."""
    for _ in range(_MAX_STEPS if "\\" in name else 0):
        if not (command := (tokens := Tokens(name)).command(macros.__contains__)):
            break
        value = macros[command].call(tokens)
        name = (name[: tokens.start] + value + name[tokens.end :].lstrip())[:500]
    return name


def read_macro(command: str, tokens: Tokens) -> Macro | None:
    """The parameters and the body that follow the name of a macro or an environment."""
    default, exact = None, True
    if "Document" in command:
        letters = tokens.argument()
        parameters = re.sub(r"\{[^{}]*\}|[^mos]", "", letters.lower())
        exact = not letters.strip("m ")
    elif command.endswith("x"):  # of the package xargs, which lists the optional parameters by number
        digit, optional = (
            re.search("[0-9]", tokens.option() or ""),
            re.findall(r"(\d)\s*=", tokens.option() or ""),
        )
        parameters = "".join("mo"[str(n + 1) in optional] for n in range(int(digit[0]) if digit else 0))
        exact = not optional
    elif command.endswith("def"):
        pattern = tokens.match(r"[^{}\n]{0,80}") or ""
        parameters, exact = "m" * pattern.count("#"), bool(re.fullmatch(r"(?:#\d)*\s*", pattern))
    else:
        digit, default = re.search("[0-9]", tokens.option() or ""), tokens.option()
        count = int(digit[0]) if digit else 0
        parameters = "m" * count if default is None else "o" + "m" * (count - 1)
    body = tokens.group_or_token()
    return None if body is None else Macro(body, parameters[:9], default or "", exact)


def _paired(command: str, tokens: Tokens) -> Macro | None:
    """The star and the option only choose a size, so the delimiters always grow."""
    digit = re.search("[0-7]", tokens.option() or "")
    left, right = tokens.argument(), tokens.group_or_token()
    body = tokens.group_or_token() if command.endswith("X") else "#1"
    if right is None or body is None:
        return None
    body = re.sub("#([1-7])", lambda match: f"#{int(match[1]) + 2}", body.replace(r"\delimsize", r"\middle"))
    count = int(digit[0]) if digit else int(not command.endswith("X"))
    return Macro(rf"\left{left or '.'} {body}\right{right or '.'} ", "so" + "m" * count)


def defines(command: str) -> bool:
    return bool(_DEFINER.fullmatch(command))


def define(command: str, tokens: Tokens, macros: dict[str, Macro]) -> str | None:
    """If this command starts a definition, reads it into `macros` and gives the macro's name."""
    if not defines(command):
        return None
    star, name = tokens.star(), tokens.argument().strip().removeprefix("\\")
    if name == "csname" and (spelled := tokens.match(r"[^\\]{1,80}\\endcsname")):
        name = spelled.removesuffix("\\endcsname")
    if command == "let":
        tokens.match("=")
        other = tokens.group_or_token()
        # These only free the name, for a package to define it.
        alias = Macro(other or "", exact=other not in (r"\relax", r"\undefined", r"\@undefined"), alias=True)
        macro = None if other is None else macros.get(other[1:], alias)
    elif "Paired" in command:
        macro = _paired(command, tokens)
    elif (macro := read_macro(command, tokens)) and command == "DeclareMathOperator":
        macro = Macro(rf"\operatorname{star}{{{macro.body}}}")
    if macro is None:
        return None
    if command != "providecommand" or name not in macros:
        macros[name] = macro
    return name


def definitions(text: str, macros: dict[str, Macro] | None = None) -> Iterator[Definition]:
    """Those of a text that need not be TeX, in which a command that names no macro is only mentioned."""
    macros = {} if macros is None else macros
    position = 0
    while match := _DEFINITION.search(text, position):
        tokens = Tokens(text, match.end())
        if name := define(match[1], tokens, macros):
            yield Definition(name, macros[name], match.start(), tokens.end)
        position = tokens.end
