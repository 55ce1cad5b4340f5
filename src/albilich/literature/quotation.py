"""Whether a document holds a quotation. Pure.

Both texts are cut into symbols and the gaps between them, which hold white space and hyphens. The symbols
must be the same. Two gaps may differ only in ways that cannot change a meaning.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

import msgspec

from albilich.errors import AlbilichError
from albilich.literature.pages import parts, pdf_page, pdf_pages

MIN_SYMBOLS = 20
BEFORE, AFTER = 4_000, 1_500
_LEAD_IN = 500

_INVISIBLE = re.compile("\xad\\s*|[\u200b\u2060\ufeff]")
_MATH = re.compile(
    r"""\$\$.{0,5000}?\$\$ | \$(?:\\.|[^$\\]){0,5000}+\$ | \\\[.{0,5000}?\\\] | \\\(.{0,5000}?\\\)
    | \\begin\{(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math)\*?\}
      .{0,20000}?\\end\{\1
    | \\.""",
    re.VERBOSE | re.DOTALL,
)
_OPERATOR = "=+*/^_<>|\u2200-\u22ff"
_LETTER = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0400-\u04ff\ufb00-\ufb06"
_BROKEN_WORD = re.compile(
    rf"(?<![\w\\{_OPERATOR}])(?<![{_OPERATOR}] )"
    rf"([{_LETTER}]+)(-[ \t]*\n\s*)([{_LETTER}]++)(?!\w| ?[{_OPERATOR}])"
)
_SYLLABLE = re.compile("(?=..).*[aeiouy\u0430-\u044f]")
# What ties a neighbour to the first or last symbol of a match: a sign, a stroke, a script, a prime.
# An underscore that only opens or closes Markdown's italics ties nothing.
_TIED_BEFORE = re.compile(r"(?:(?<!\\)\\|\^\{?|[^\s_]_\{?|\\not\s*)\Z")
_TIED_WORD_BEFORE = re.compile(r"(?:[^\W_]|[\u0300-\u036f\xad\u2212\xb1-]|\w[\xad-][ \t]*\n\s*)\Z")
_TIED_AFTER = re.compile(
    r"[\u0300-\u036f]|(?<![.,;:])(?:[\xb2\xb3\xb9\u2070-\u209c\u2032-\u2034]|\s*\^|\s*_\{|_(?!_)[\w\\])"
)
_TIED_WORD_AFTER = re.compile(r"[^\W_]|[\xad-](?:[ \t]*\n\s*)?\w|'(?!')")


class Passage(msgspec.Struct, frozen=True, omit_defaults=True):
    """The document's own text from `start` to `end`, and what surrounds it."""

    text: str
    before: str
    after: str
    start: int
    end: int
    pdf_page: int | None = None


@cache
def _symbols(character: str) -> str:
    if character.isspace() or character == "-" or _INVISIBLE.match(character):
        return ""
    # Compatibility forms are for ligatures only: they would also turn a superscript 2 into a 2.
    return unicodedata.normalize("NFKD" if "\ufb00" <= character <= "\ufb06" else "NFD", character)


def _is_letter(symbol: str) -> bool:
    return symbol.isalpha() or (symbol != "\u0338" and unicodedata.combining(symbol) > 0)


class Symbols:
    def __init__(self, text: str) -> None:
        self.text = text.replace("\u2010", "-")  # Unicode's own hyphen, which is never a minus sign
        each = list(map(_symbols, self.text))
        self.symbols = "".join(each)
        self.offsets = [offset for offset, part in enumerate(each) for _ in part]

    def span(self, index: int) -> tuple[int, int]:
        """Where the gap before a symbol lies. The gap after the last one has the next index."""
        end = self.offsets[index] if index < len(self.offsets) else len(self.text)
        return (self.offsets[index - 1] + 1 if index else 0), end

    def gap(self, index: int) -> str:
        return _INVISIBLE.sub("", self.text[slice(*self.span(index))])

    @cached_property
    def _math(self) -> list[int]:
        return [edge for match in _MATH.finditer(self.text) for edge in match.span()]

    def in_math(self, index: int) -> bool:
        return bisect_right(self._math, self.offsets[index]) % 2 == 1

    def breaks_word(self, index: int) -> bool:
        """Whether this gap is a hyphen that only ends a line. In doubt it is a minus, as in ad-bc."""
        start, end = self.span(index)
        for match in _BROKEN_WORD.finditer(self.text, max(0, start - 40), end + 40):
            if match.start(2) == start:
                left, right = (unicodedata.normalize("NFKD", half) for half in match.group(1, 3))
                syllables = _SYLLABLE.match(left.lower()) and _SYLLABLE.match(right)
                return bool(syllables) and len(left + right) >= 5 and right.islower()
        return False

    def around(self, index: int) -> str:
        offset = self.span(index)[1]
        return " ".join(self.text[max(0, offset - 40) : offset + 40].split())


def _same_gap(document: Symbols, at: int, quoted: Symbols, index: int) -> bool:
    ours, theirs = document.gap(at), quoted.gap(index)
    if ours.count("-") != theirs.count("-"):
        joined = document.breaks_word(at) if not theirs else not ours and quoted.breaks_word(index)
        return joined and not document.in_math(at)
    if bool(ours) == bool(theirs):
        return True
    # "in finite" is not "infinite", and "2 3" is not "23".
    pair = quoted.symbols[index - 1 : index + 1]
    return not (all(map(_is_letter, pair)) or pair.isdigit())


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether a match leaves no part of a word, a number or a symbol outside."""
    before, first, last = text[max(0, start - 40) : start], text[start], text[end - 1]
    return not (
        _TIED_BEFORE.search(before)
        or (first.isalnum() and _TIED_WORD_BEFORE.search(before))
        or (first.isdigit() and re.search(r"(?:\d,|(?<![^\W\d])\.)\Z", before))
        or (first in ".," and before[-1:].isdigit() and text[start + 1].isdigit())
        or _TIED_AFTER.match(text, end)
        or ((last.isalnum() or last in "-\\" or _is_letter(last)) and _TIED_WORD_AFTER.match(text, end))
        or re.search(r"\d[.,]\d", text[end - 2 : end + 2])
    )


def _match_at(document: Symbols, at: int, quoted: Symbols) -> tuple[int, int] | None:
    """The extent of the quotation, whose symbols are known to be at this index, if all else agrees too."""
    count = len(quoted.symbols)
    (outer_start, start), (end, outer_end) = document.span(at), document.span(at + count)
    if outer_start > start or end > outer_end:
        return None  # It takes one part of a ligature, or leaves the stroke of a negation.
    for _ in range(quoted.gap(0).count("-")):
        if (start := document.text.rfind("-", outer_start, start)) < 0:
            return None
    for _ in range(quoted.gap(count).count("-")):
        if not (end := document.text.find("-", end, outer_end) + 1):
            return None
    agree = (_same_gap(document, at + index, quoted, index) for index in range(1, count))
    return (start, end) if _is_whole(document.text, start, end) and all(agree) else None


def _occurrences(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def places(document: Symbols, quoted: Symbols) -> Iterator[tuple[int, int]]:
    """The extent of every passage that the quotation repeats."""
    for at in _occurrences(document.symbols, quoted.symbols) if quoted.symbols else ():
        if span := _match_at(document, at, quoted):
            yield span


def find(text: str, quotation: str) -> Passage | None:
    """The first passage that the quotation repeats. Raises AlbilichError if it is trivially short."""
    document, quoted = Symbols(text), Symbols(quotation)
    if len(quoted.symbols) < MIN_SYMBOLS:
        raise AlbilichError(
            f"The quotation is too short to show anything: it needs {MIN_SYMBOLS} characters besides spaces. "
            "Quote the whole statement, with its hypotheses."
        )
    for start, end in places(document, quoted):
        before, after = text[max(0, start - BEFORE) : start], text[end : end + AFTER]
        return Passage(text[start:end], before, after, start, end, pdf_page(text, start))
    return None


def printed_on(text: str, passage: Passage) -> range:
    """The pages of a PDF that show a passage and the lines just before it, which may hold its hypotheses."""
    return pdf_pages(text, passage.start - _LEAD_IN, passage.end)


def _anchor(document: str, quoted: str, size: int = 10) -> tuple[int, int] | None:
    """The first piece of the quotation that the nearest passage shares, as its index in each."""
    starts = range(0, len(quoted) - size + 1, max(2, len(quoted) // 200))
    shared = [
        (at, index)
        for index in starts
        for at in islice(_occurrences(document, quoted[index : index + size]), 200)
    ]
    votes = Counter(at - index for at, index in shared)
    if not votes or max(votes.values()) < max(2, len(starts) / 8):
        return None
    best = votes.most_common(1)[0][0]
    near = [(at, index) for at, index in shared if abs(at - index - best) < 200]
    return min(near, key=lambda pair: (pair[1], abs(pair[0] - pair[1] - best)))


def hint(text: str, quotation: str) -> str:
    """For a quotation that `find` did not find: where it first departs from the nearest passage."""
    document, quoted = Symbols(text), Symbols(quotation)
    anchor = _anchor(document.symbols, quoted.symbols)
    if anchor is None:
        return "No passage resembles the quotation. Search the document, read that part and copy from it."
    at, index = anchor
    while at and index and document.symbols[at - 1] == quoted.symbols[index - 1]:
        at, index = at - 1, index - 1
    if not index:
        while document.symbols[at : at + 1] == quoted.symbols[index : index + 1] != "" and (
            not index or _same_gap(document, at, quoted, index)
        ):
            at, index = at + 1, index + 1
    part = min(bisect_right(offsets := parts(text), document.span(at)[1]), len(offsets) - 1)
    if index == len(quoted.symbols):
        return (
            f"The quotation starts or ends inside a word, a number or a formula. In part {part} the "
            f"document has «{document.around(at - index)}» at the start "
            f"and «{document.around(at)}» at the end."
        )
    return (
        f"The quotation has «{quoted.around(index)}» where the nearest passage, in part {part}, has "
        f"«{document.around(at)}». Copy the document's text exactly, markup included, and leave nothing out."
    )
