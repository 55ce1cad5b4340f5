"""An outline as an amsart paper that needs only LaTeX's base packages."""

from collections.abc import Iterable
from importlib.resources import files

from albilich.reports import breaking, columns
from albilich.reports import outline as b
from albilich.reports.latex_text import formula, text, typewriter

TABLE = 42.0
"""The room for a table, in ems. On a narrower line its columns shrink alike."""


def definitions(body: str) -> str:
    """The packages and the macros that this output of a `Setter` needs, for any amsart document."""
    drawn = "\\IfFileExists{tikz-cd.sty}{\\usepackage{tikz-cd}}{}\n" * ("{tikzcd}" in body)
    return drawn + files(__package__).joinpath("definitions.tex").read_text("utf-8")


def write(outline: b.Outline) -> str:
    setter = Setter({x.anchor for x in outline.references})
    parts = [
        rf"\title{{{text(outline.title)}}}",
        "\\begin{document}\n\\maketitle",
        _within("center", r"\footnotesize " + setter.line(outline.subtitle)),
        setter.blocks(outline.blocks),
        setter.bibliography(outline.references),
        "\\end{document}\n",
    ]
    body = "\n\n".join(filter(None, parts))
    preamble = files(__package__).joinpath("preamble.tex").read_text("utf-8")
    return preamble.replace("% DEFINITIONS\n", definitions(body)) + "\n" + body


def _within(environment: str, body: str, arguments: str = "") -> str:
    return f"\\begin{{{environment}}}{arguments}\n{body}\n\\end{{{environment}}}"


def _key(anchor: str) -> str:
    return anchor.replace("_", ":")


class Setter:
    def __init__(self, sources: set[str]) -> None:
        self.sources = sources
        self._room = breaking.INLINE

    def line(self, line: b.Line, flat: bool = False) -> str:
        return "".join(self._inline(item, flat) for item in line)

    def _inline(self, item: b.Inline, flat: bool) -> str:
        match item:
            case str():
                return text(item, self._room)
            case b.Formula():
                return formula(item, item.display and not flat, self._room)
            case b.Code():
                return typewriter(item.text, room=self._room)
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

    def _cell(self, cell: b.Line, room: float) -> str:
        self._room = min(room + 0.01, breaking.INLINE)
        written, self._room = self.line(cell, flat=True), breaking.INLINE
        return rf"\cell{{{written}}}"

    def _table(self, table: b.Table, widths: list[float]) -> str:
        head, *rows = (" & ".join(map(self._cell, row, widths)) + r" \\" for row in (table.head, *table.rows))
        shares = "".join(rf"p{{{width / TABLE:.4f}\linewidth}}" for width in widths)
        body = _within("longtable", "\n".join([head + r"\hline\endhead", *rows]), f"{{{shares}}}")
        return _within("columns", body, f"{{{columns.GAP / 2 / TABLE:.4f}}}")

    def _block(self, block: b.Block) -> str:
        match block:
            case b.Paragraph():
                return self.line(block.content).strip()
            case b.Listing():
                # Not verbatim, which the text itself could end.
                rows = (
                    rf"\{'moreline' if more else 'codeline'}{{{typewriter(line, fixed=True)}}}"
                    for line, more in breaking.listing(block.text)
                )
                return _within("listing", "\n".join(rows))
            case b.Items():
                items = (
                    (r"\item{} " if block.start is None else rf"\item[{number}.] ") + self.blocks(item)
                    for number, item in enumerate(block.items, block.start or 0)
                )
                return _within("itemize", "\n".join(items)) if block.items else ""
            case b.Table():
                parts = columns.parts(block, TABLE)
                return "\n\n".join(self._table(*x) if isinstance(x, tuple) else self._block(x) for x in parts)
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
