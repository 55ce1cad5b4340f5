"""The errors that are a user's or a model's to mend, and so are shown without a traceback."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping

_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "a text",
    "array": "a list",
}


def in_plain_words(error: Exception, given: Mapping[str, object]) -> str:
    """What msgspec found wrong with one of these fields, without its notation."""
    said, _, place = str(error).partition(" - at `$.")
    name = re.split(r"\W", place)[0]
    if unknown := re.fullmatch("Object contains unknown field `(.*)`", said):
        return f"{unknown[1][:60]!r} is not known."
    if name not in given:
        return "It is incomplete, or not in the right form."
    must = ""
    if wanted := re.match(r"Expected `(\w+)[^`]*`(?: ([<>]=?) (\S+))?", said):
        bound = {">=": "of at least", ">": "above", "<=": "of at most", "<": "below"}.get(wanted[2])
        must = f" It must be {_KINDS.get(wanted[1], 'a table')}"
        must += f" {bound} {float(wanted[3]):,.15g}." if bound else "."
    return f"{name} cannot be {repr(given[name])[:60]}.{must}"


class AlbilichError(Exception):
    """Something cannot be done. The message names the cause and, where there is one, the remedy."""


class Rejected(AlbilichError):
    """A reply, a tool call or a direction was refused, and changed nothing."""

    def __init__(self, reasons: Iterable[str], advice: str = "") -> None:
        self.reasons = list(dict.fromkeys(reasons))
        self.advice = advice
        """How to mend a reply without sending it whole."""
        super().__init__(self.reasons)

    def __str__(self) -> str:
        return "\n".join(self.reasons) + (f"\n\n{self.advice}" if self.advice else "")


def pip_install(*requirements: str) -> str:
    """The command for this very Python. A bare `pip` is another's, unless its environment was activated."""
    return shlex.join([sys.executable, "-m", "pip", "install", *requirements])
