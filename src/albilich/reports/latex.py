"""An outline as an amsart paper that needs only LaTeX's base packages."""

from collections.abc import Iterable
from importlib.resources import files
from textwrap import wrap

from albilich.reports import outline as b
from albilich.reports.latex_text import formula, text, typewriter

LISTING_WIDTH = 92
TABLE_ROWS = 30


def definitions(body: str) -> str:
    """The packages and the macros that this output of a `Setter` needs, for any amsart document."""
    return files(__package__).joinpath("definitions.tex").read_text("utf-8")


def write(outline: b.Outline) -> str:
    setter = Setter({x.anchor for x in outline.references})
    parts = [
        files(__package__).joinpath("preamble.tex").read_text("utf-8") + definitions(""),
        rf"\title{{{text(outline.title)}}}",
        "\\begin{document}\n\\maketitle",
        _within("center", r"\footnotesize " + setter.line(outline.subtitle)),
        setter.blocks(outline.blocks),
        setter.bibliography(outline.references),
        "\\end{document}\n",
    ]
    return "\n\n".join(filter(None, parts))


def _within(environment: str, body: str, arguments: str = "") -> str:
    return f"\\begin{{{environment}}}{arguments}\n{body}\n\\end{{{environment}}}"


def _key(anchor: str) -> str:
    return anchor.replace("_", ":")


class Setter:
    def __init__(self, sources: set[str]) -> None:
        self.sources = sources

    def line(self, line: b.Line, flat: bool = False) -> str:
        return "".join(self._inline(item, flat) for item in line)

    def _inline(self, item: b.Inline, flat: bool) -> str:
        match item:
            case str():
                return text(item)
            case b.Formula():
                return formula(item, item.display and not flat)
            case b.Code():
                return typewriter(item.text)
            case b.Styled():
                return rf"\{'emph' if item.style == 'em' else 'textbf'}{{{self.line(item.content, flat)}}}"
            case b.Ref() if item.anchor in self.sources:
                return rf"\cite{{{_key(item.anchor)}}}"
            case b.Ref():
                return rf"\hyperref[{_key(item.anchor)}]{{{text(item.label).replace(' ', '~')}}}"
            case b.Mark():
                return rf"\textsc{{{text(item.text)}}}"

    def blocks(self, blocks: Iterable[b.Block]) -> str:
        return "\n\n".join(filter(None, map(self._block, blocks)))

    def _table(self, table: b.Table) -> str:
        """In pieces, since a tabular cannot break across pages."""
        cells = [[self.line(cell, flat=True) for cell in row] for row in (table.head, *table.rows)]
        head, *rows = ("{}" + " & ".join(row) + r" \\" for row in cells)
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        narrow = sum(widths) <= LISTING_WIDTH
        columns = "".join("l" if narrow else rf"p{{{0.8 * w / sum(widths):.3f}\linewidth}}" for w in widths)
        pieces = (rows[start : start + TABLE_ROWS] for start in range(0, len(rows) or 1, TABLE_ROWS))
        tables = (_within("tabular", "\n".join([head + r"\hline", *x]), f"{{{columns}}}") for x in pieces)
        return _within("center", "\n\n".join(tables))

    def _block(self, block: b.Block) -> str:
        match block:
            case b.Paragraph():
                return self.line(block.content).strip()
            case b.Listing():
                # Not verbatim, which the text itself could end.
                lines = (
                    piece
                    for line in block.text.expandtabs(4).split("\n")
                    for piece in wrap(line, LISTING_WIDTH, drop_whitespace=False) or [""]
                )
                rows = (rf"\mbox{{{typewriter(line, fixed=True)}}}\par" for line in lines)
                return _within("listing", "\n".join(rows))
            case b.Items():
                items = (
                    (r"\item{} " if block.start is None else rf"\item[{number}.] ") + self.blocks(item)
                    for number, item in enumerate(block.items, block.start or 0)
                )
                return _within("itemize", "\n".join(items)) if block.items else ""
            case b.Table():
                return self._table(block)
            case b.Quote():
                return _within("inset", self.blocks(block.body))
            case b.Heading():
                return rf"\{'sub' * (block.level - 1)}section*{{{text(block.text)}}}"
            case b.Notice():
                return _within("notice", self.blocks(block.body), f"{{{text(block.title)}}}")
            case b.Statement():
                arguments = f"{{{text(block.label)}}}{{{self.line(block.remark)}}}{{{_key(block.anchor)}}}"
                return _within("statement", self.blocks(block.body), arguments)
            case b.Proof():
                remark = rf"\par\nopagebreak\noindent{{\footnotesize {self.line(block.remark)}}}"
                return _within("proof", f"{self.blocks(block.body)}\n{remark}", f"[{text(block.title)}]")

    def bibliography(self, sources: Iterable[b.Statement]) -> str:
        entries = [
            rf"\bibitem{{{_key(x.anchor)}}} " + self.blocks(b.led(("(", *x.remark, ")"), x.body))
            for x in sources
        ]
        return _within("thebibliography", "\n\n".join(entries), "{99}") if entries else ""
