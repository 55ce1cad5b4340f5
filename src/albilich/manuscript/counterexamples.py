"""Where the counterexamples of an addition are, wherever they stand among its lemmas and proofs."""

import re
from collections.abc import Callable, Iterator

from albilich.manuscript import outline as o
from albilich.manuscript.names import by_name, without_formulas
from albilich.manuscript.records import ON_FILE

REFUTES = re.compile(r"(?i:(?:(?:an?|another|second|the) )?(?:counter-?example|refutation|disproof)s?\b)")
_HEADING = re.compile(
    r"(?im)(?:^|(?<=[.!?∎□] ))[ \t>]{0,9}(?:(?:[-*+]|\d+[.)]) )?"
    r"(?P<markup>(?:[#*_{]|\\(?!begin|end)[a-z]+\*?)[ #*_{]{0,9}+){0,4}+"
    rf"(?P<heading>{REFUTES.pattern}(?: \d+)?(?P<of>[*_}}]* \(?(?:to|of|for|against) .{{1,120}}?)?)"
    r"(?:[.:](?=[\s*_}])|\*\*|[ *_}]*$)"
)
_ARTICLE = re.compile(r"(?i)(?:an?|the) ")
_SPOKEN = re.compile(
    r"(?i)\b(?:counter[- ]?examples?|refutations?|disproofs?|refut(?:es|ing)|disprov(?:es|ing))\b"
    r"(?=((?:(?![.!?][*_}]*\s|\n\s*\n)[\s\S]){0,120}))"
)


def spoken_of(text: str) -> Iterator[str]:
    """Each word or name that may be what a sentence, or a heading of any form, says is refuted."""
    for match in _SPOKEN.finditer(text):
        yield from (x.key for x in by_name(match[1], {}, []))
        yield from re.findall(r"ref\{([^{}]*)\}", match[1])
        yield from re.findall(r"[^\W_](?:[\w.:-]*[^\W_])?", without_formulas(match[1]))


def _own(outline: o.Outline) -> list[o.Block]:
    """All but the headings of sections, which do not end a counterexample."""
    return sorted((x for x in outline.blocks if not isinstance(x, o.Heading)), key=lambda x: x.start)


def _put(outline: o.Outline, argument: o.Argument) -> None:
    kept = (
        x
        for x in outline.blocks
        if not (isinstance(x, o.Heading) and x.start < argument.end and argument.start < x.end)
    )
    outline.blocks = sorted([*kept, argument], key=lambda x: (x.start, x.end))


def mark_headed(outline: o.Outline, named: Callable[[str], str | None], default: str | None) -> None:
    """Each runs from its heading to the next block. `named` gives the key of what a heading refutes."""
    text = outline.source.text
    for match in reversed([*_HEADING.finditer(text)]):
        start, heading, blocks = match.start(), match["heading"], _own(outline)
        around = next((x for x in blocks if x.start <= match.start("heading") < x.end), None)
        if around and (
            not isinstance(around, o.Statement | o.Argument) or match.start("heading") < around.inner_start
        ):
            continue
        # As in "A counterexample to it would be odd", or a sentence that was wrapped before this word.
        wrapped = heading[0].islower() and re.search(r"[\w,]\s?\Z", text[max(0, start - 2) : start])
        if not match["markup"] and (wrapped or _ARTICLE.match(heading)):
            continue
        heading += "}" * (heading.count("{") > heading.count("}"))  # as in \section{... \ref{main}}
        key = named(re.sub(r"[*]|_+\Z", "", heading))
        if around and not (key or (match["markup"] and match["of"])):
            continue
        end = inner_end = next((x.start for x in blocks if x.start > start), len(text))
        if around:
            inner_end, end, start = around.inner_end, around.end, max(start, around.inner_start)
            around.inner_end = around.end = start
            if not outline.inner(around).strip():
                outline.blocks.remove(around)
        _put(outline, o.Argument(start, start, inner_end, end, outside=key or default or ON_FILE))


def _prose(outline: o.Outline) -> Iterator[tuple[int, int]]:
    start, size = 0, len(outline.source.text)
    for block in (*_own(outline), o.Block(size, size, size, size)):
        yield start, block.start
        start = block.end


def mark_prose(outline: o.Outline, key: str) -> None:
    """All that is no statement and no proof is the counterexample, if it is more than titles."""
    text = outline.source.text
    for start, end in [*_prose(outline)]:
        edges = [
            start,
            *(at for x in outline.all(o.Heading) if start <= x.start < end for at in (x.start, x.end)),
            end,
        ]
        if any(text[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)):
            _put(outline, o.Argument(start, start, end, end, outside=key))
