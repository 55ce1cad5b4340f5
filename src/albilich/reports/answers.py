"""A route's answer, as it stands in a headline."""

import re
from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.reports import outline as b

_LEAD = r"(?i)\s*\**(?:th(?:e|is) (?:statement|claim|conjecture) is )?{}\**(?:[.:;,!]\**(?:\s+|\Z)|\Z)"
_SAID = {"proves": re.compile(_LEAD.format("true")), "disproves": re.compile(_LEAD.format("false"))}
_INDEXED = re.compile(r"(?<![\w\\./])([A-Za-z])_(\d+|[a-z]|\{[\w+,-]{1,20}\})(?![\w^]|\.\w)")


def beyond_stance(route: o.Route) -> str:
    """Without a first word that only repeats the stance, which is printed before it."""
    said = route.stance in _SAID and _SAID[route.stance].match(route.answer or "")
    return (route.answer or "")[said.end() if said else 0 :]


def indexed(line: b.Line) -> Iterator[b.Inline]:
    """With a_51 as a formula: models often write a short answer without TeX."""
    for item in line:
        first, *rest = _INDEXED.split(item) if isinstance(item, str) else (item,)
        yield first
        for letter, index, words in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            yield from (b.Formula(f"{letter}_{{{index}}}"), words)
