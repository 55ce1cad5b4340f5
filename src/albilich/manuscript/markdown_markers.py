"""The lines of a Markdown paper at which something starts or ends."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt

from albilich.manuscript.kinds import PROOF, usual
from albilich.manuscript.outline import Argument, Block, Heading, Statement
from albilich.manuscript.titles import NOTE, NUMBER, STOPS, starts_sentence, titled

# An indented line is far more often a formula than code.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["code", "reference", "inline"])
_RUN_IN = re.compile(
    r"[ \t>]*(?:[-*+] +)?(?P<stars>\*{1,3}|_{1,3})(?P<title>[^\W_].{0,300}?)(?P=stars)"
    rf"(?:\s*[*_]{{0,2}}(?P<note>{NOTE})[*_]{{0,2}})?"
    rf"(?P<stop>[*_]{{0,2}}[{STOPS}][*_]{{0,2}})?"
)
_BARE = re.compile(
    rf"[ \t>]*(?P<title>(?P<word>[^\W\d_a-z][^\W\d_]*+)(?: of (?:the )?(?:[mM]ain )?[^\W\d]+)?(?: ?{NUMBER})?"
    rf"(?: ?{NOTE})?)(?:[{STOPS}](?![0-9])|\s*$|(?<=[0-9)])(?=\s+[^\W\d_a-z]{{2}}))"
)
_BARE_GENRES = ("Theorem", "Lemma", "Corollary")
_OPENING_GENRES = ("Proposition", "Claim", "Conjecture", "Definition")
"""With no number or markup, these head a statement only in a text's first line."""
_IDENTIFIER = re.compile(r"\{[^{}]*?#([\w:.-]+)[^{}]*\}")
_FENCE = re.compile(r":{3,}\s*(?P<attributes>.*?)[\s:]*")
_NAME = re.compile(r"""(?:name|title)=["']([^"']*)""")


class Rule(Block):
    """A thematic break, or the end of a quoted block."""


class Fence(Block):
    """The line that closes a fenced div."""


class Aside(Block):
    """The line that opens a fenced div which is neither a statement nor a proof."""


# A block, and its level: that of a heading, or one of these.
FENCED, RUN_IN = 0, 7
Marker = tuple[Block, int]


def _div(attributes: str, start: int, end: int) -> Block:
    if not attributes:
        return Fence(start, end)
    identifier, name = _IDENTIFIER.search(attributes), _NAME.search(attributes)
    label, note = identifier and identifier[1], name[1] if name else ""
    # Quarto gives the kind as the identifier's prefix.
    for word in re.findall(r"(?:^|[{.#])(\w+)", _NAME.sub("", attributes)):
        if re.fullmatch(PROOF, word, re.IGNORECASE):
            return Argument(start, end, heading=note)
        if found := usual(word):
            return Statement(
                start, end, kind=found[0], genre=found[1], heading=found[1], note=note, label=label
            )
    return Aside(start, end)


def _heading(title: str, level: int, start: int, end: int) -> Block:
    identifier = _IDENTIFIER.search(title)
    title = _IDENTIFIER.sub("", title).strip()
    # In a heading, a number is enough to set the name apart from a title.
    block = titled(title, start, end) or titled(
        re.sub(r"^(\w+ [0-9][0-9.]*) (?![a-z])", r"\1: ", title), start, end
    )
    if isinstance(block, Statement):
        block.label = identifier and identifier[1]
        # "Definitions" and "Examples" head a section.
        if block.number or not block.heading.endswith("s") or block.heading == "Hypothesis":
            return block
    elif block and not re.match(r"(?i)\W*(?:proofs|preuves)\b", title):
        return block
    return Heading(start, end, end, end, title, level)


def _line(line: str, start: int) -> Marker | None:
    line = line.replace("\xa0", " ")
    if fence := _FENCE.fullmatch(line[:500].rstrip()):
        return _div(fence["attributes"], start, start + len(line)), FENCED
    if match := _RUN_IN.match(line):
        title, after = match["title"], line[match.end() :]
        if not (match["stop"] or title.endswith(tuple(STOPS))) and starts_sentence(after):
            return None
        block = titled(f"{title} {match['note'] or ''}", start, start + match.end())
        if isinstance(block, Argument) and match["note"] and not re.match(r"\(of |\([\w ]*\)", match["note"]):
            block = titled(title, start, start + match.end("title") + len(match["stars"]))
    elif match := _BARE.match(line):
        block = titled(match["title"], start, start + match.end())
        genres = _BARE_GENRES + (_OPENING_GENRES if start == 0 else ())
        if isinstance(block, Statement) and not (block.number or block.genre in genres):
            return None
    else:
        return None
    if isinstance(block, Statement):
        block.run_in = True
    return (block, RUN_IN) if block else None


def markers(text: str, masked: str) -> Iterator[Marker]:
    """`masked` is the text with its displayed formulas blotted out, as their lines may look like markup."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    starts[-1] -= 1
    tokens = _MARKDOWN.parse(masked.replace("\xa0", " "))
    quote_end, in_quote = 0, False
    for index, token in enumerate(tokens):
        first, last = token.map or (0, 0)
        if token.type == "blockquote_open" and not token.level:
            quote_end, in_quote = starts[last], False
        elif token.type == "blockquote_close" and not token.level and in_quote:
            yield Rule(quote_end, quote_end), RUN_IN
        elif token.type == "hr":
            yield Rule(starts[first], starts[last]), RUN_IN
        elif token.type == "heading_open":
            level, in_quote = int(token.tag[1]), True
            yield _heading(tokens[index + 1].content, level, starts[first], starts[last]), level
        elif token.type == "paragraph_open":
            for at in range(first, last):
                marker = _line(lines[at], starts[at])
                # A line that only continues a sentence starts nothing.
                continues = at > first and re.search(r"(?:^|\s)[a-z]{2,},?\s*$", lines[at - 1][-40:])
                if marker and not (continues and marker[1] == RUN_IN and isinstance(marker[0], Statement)):
                    in_quote = True
                    yield marker
