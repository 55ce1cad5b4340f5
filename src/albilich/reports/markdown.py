"""An outline as Markdown, which stays inert in a viewer with or without support for mathematics."""

import re
from collections.abc import Iterable

from albilich.reports import formulas
from albilich.reports import outline as b
from albilich.reports.macros import COMMAND
from albilich.reports.prose import printable

_SPECIAL = re.compile(r"[\\`*\[\]<$|~#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|!$")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>=]))")


def write(outline: b.Outline) -> str:
    return f"# {_text(outline.title)}\n\n{_blocks([b.Paragraph(outline.subtitle), *outline.whole])}\n"


def _text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text).replace("\n", " "))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _formula(formula: b.Formula, flat: bool) -> str:
    """Spaces mean nothing to TeX, and keep a viewer that knows no TeX from seeing a tag or a link."""
    if (tex := formulas.checked(formula)) is None:
        # A viewer that knows more TeX than we do could be made to follow a link, or to redefine a sign.
        code = _inline(b.Code(formulas.source(formula)), flat)
        return f"\n{code}\n" if formula.display and not flat else code
    tex = tex.replace("`", "'").strip() or "{}"
    tex = re.sub(r"<(?=\S)|\](?=[(:])", r"\g<0> ", tex)
    if flat:
        tex = COMMAND.sub(lambda match: r"\Vert " if match[1] == "|" else match[0], tex)
        tex = tex.replace("|", r"\vert ").strip()
    tex += " " if tex.endswith("\\") else ""
    return f"\n$${tex}$$\n" if formula.display and not flat else f"${tex}$"


def _inline(item: b.Inline, flat: bool) -> str:
    match item:
        case str():
            return _text(item)
        case b.Formula():
            return _formula(item, flat)
        case b.Code():
            text = " ".join(item.text.split())
            # A table splits its cells before it looks for code, and two spans that touch would merge.
            if "`" in text or not text or (flat and "|" in text):
                return _text(text)
            return f"`{text}`"
        case b.Styled():
            stars, inner = "**" if item.style == "strong" else "*", _line(item.content, flat=True).strip()
            return stars + inner + stars if inner else ""
        case b.Ref():
            return f"[{_text(item.label)}](#{_slug(item.label)})"
        case b.Mark():
            return f"**{_text(item.text)}**"


def _line(line: b.Line, flat: bool = False) -> str:
    text = ""
    for part in (_inline(item, flat) for item in line):
        if text.endswith("$") and part[:1].isdigit():  # Viewers would take that for a price.
            part = f"&#{ord(part[0])};{part[1:]}"
        text += f" {part}" if (text[-1:], part[:1]) in (("`", "`"), ("$", "$"), ("]", "(")) else part
    return text


def _slug(label: str) -> str:
    """The anchor that viewers give to the heading with this label, so that the file needs no HTML."""
    return re.sub(r"[^\w-]", "", label.lower().replace(" ", "-"))


def _indented(text: str, first: str, rest: str) -> str:
    return "\n".join(((rest if n else first) + line).rstrip() for n, line in enumerate(text.split("\n")))


def _blocks(blocks: Iterable[b.Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: b.Block) -> str:
    match block:
        case b.Paragraph():
            lines = (line.strip() for line in _line(block.content).split("\n"))
            return "\n\n".join(_BLOCK_START.sub(r"\1\\", line) for line in lines if line)
        case b.Listing():
            fence = _ticks(block.text, 3)
            return f"{fence}\n{block.text}\n{fence}"
        case b.Items():
            items = []
            for number, item in enumerate(block.items, block.start or 0):
                bullet = "- " if block.start is None else f"{number}. "
                items.append(_indented(_blocks(item), bullet, " " * len(bullet)))
            return "\n".join(items)
        case b.Table():
            rows = [[_line(cell, flat=True) for cell in row] for row in (block.head, *block.rows)]
            rows.insert(1, ["---"] * len(block.head))
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case b.Quote():
            return _indented(_blocks(block.body), "> ", "> ")
        case b.Heading():
            return f"#{'#' * block.level} {_text(block.text)}"
        case b.Notice():
            return _blocks([b.Heading(block.title), *block.body])
        case b.Statement():
            return f"#### {_text(block.label)}\n\n{_blocks([b.para('(', *block.remark, ')'), *block.body])}"
        case b.Proof():
            return _blocks([*block.titled, b.para("∎ ", b.Styled("em", block.remark))])
