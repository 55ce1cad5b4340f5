"""A filed text as people are shown it, without the harness's bookkeeping. Checkers see it whole."""

import re

from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, CONTRIBUTOR
from albilich.kernel.state import State

NOTE = "\n\n(Note by the harness."
_FILING = re.compile(rf"(?<=\n\()Note by the harness\.\n(?:{o.AUTHORS_PROOF} .*, filed as \S+\.\n?)?")
_USE = re.compile(rf"(?<={o.AS_USED}) \(use [0-9a-f]+\)")


def unmarked(statement: str) -> str:
    """A source's, without the digest that sets one use of it apart from its likes."""
    return _USE.sub("", statement)


def _has_note(state: State, id: str) -> bool:
    """A model must not hide a hypothesis by writing such a note itself."""
    return state.origin[id].role in (AUTHOR, CONTRIBUTOR)


def in_brief(state: State, item: o.Claim | o.Source) -> str:
    """For a node or a line of a list."""
    return unmarked(item.statement.partition(NOTE)[0] if _has_note(state, item.id) else item.statement)


def with_definitions(state: State, item: o.Claim | o.Inference) -> str:
    """The note keeps what goes with the text."""
    return _FILING.sub("", item.text).removesuffix("\n\n()") if _has_note(state, item.id) else item.text
