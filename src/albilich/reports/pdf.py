"""An outline as a PDF, through Typst. Text reaches Typst only as string literals."""

import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

from albilich.errors import AlbilichError, pip_install
from albilich.reports import breaking, columns, formulas
from albilich.reports import outline as b
from albilich.reports.typst_math import equation, literal

TABLE = 42.0


def write(outline: b.Outline) -> bytes:
    try:
        import typst
    except ImportError as error:
        raise AlbilichError(f"A PDF needs Typst. Install it with: {pip_install('typst')}") from error

    with tempfile.TemporaryDirectory() as empty:
        compiler = typst.Compiler(root=empty)

        def build(source: str) -> bytes:
            pdf = compiler.compile(input=source.encode(), format="pdf")
            assert isinstance(pdf, bytes)
            return pdf

        @cache
        def builds(code: str) -> bool:
            try:
                return bool(build(f"#{code}"))
            except typst.TypstError:
                return False

        try:
            return build(_Writer(lambda _: True).document(outline))
        except typst.TypstError:
            # Seldom needed, and slow: try each formula alone, and show the bad ones as their source.
            return build(_Writer(builds).document(outline))


def _sum(parts: Iterable[str]) -> str:
    return "{[];" + ";".join(parts) + "}"


class _Writer:
    """Each method gives an expression of Typst's code mode. The functions that it calls are in paper.typ."""

    def __init__(self, builds: Callable[[str], bool]) -> None:
        self.builds = builds
        self._room = breaking.INLINE

    def document(self, outline: b.Outline) -> str:
        style = files(__package__).joinpath("paper.typ").read_text("utf-8")
        parts = literal(outline.title), self.line(outline.subtitle), self.blocks(outline.whole)
        return f"{style}\n#paper({', '.join(parts)})\n"

    def line(self, line: b.Line, flat: bool = False) -> str:
        return _sum(self._inline(item, flat) for item in line)

    def _words(self, text: str, function: str = "") -> str:
        fragments = breaking.fragments(text, self._room)
        return ";box();".join(f"{function}({literal(fragment)})" for fragment in fragments)

    def _formula(self, formula: b.Formula, display: bool) -> str:
        tex = formulas.checked(formula)
        parts = [] if tex is None else breaking.displays(tex) if display else breaking.pieces(tex, self._room)
        codes = [equation(tree) for part in parts if (tree := formulas.mathml(part, display)) is not None]
        if not codes or not all(map(self.builds, codes)):
            source = _sum([self._words(formulas.source(formula), "raw")])
            return f"shown({source})" if display else source
        if display:
            return ";".join(f"shown({code})" for code in codes)
        wide = (breaking.width(part) > self._room * 0.6 for part in parts)
        return ";box();".join(f"fit({code})" if fit else code for code, fit in zip(codes, wide, strict=True))

    def _cell(self, cell: b.Line, room: float) -> str:
        self._room = min(room + 0.01, breaking.INLINE)
        written, self._room = self.line(cell, flat=True), breaking.INLINE
        return written

    def _table(self, table: b.Table, widths: list[float]) -> str:
        head, *rows = (", ".join(map(self._cell, row, widths)) for row in (table.head, *table.rows))
        shares = "".join(f"{(width + columns.GAP) / TABLE:.2%}, " for width in widths)
        return f"align(center, table(columns: ({shares}), table.header({head}), {', '.join(rows)}))"

    def _inline(self, item: b.Inline, flat: bool) -> str:
        match item:
            case str():
                return self._words(item)
            case b.Formula():
                return self._formula(item, item.display and not flat)
            case b.Code():
                return self._words(item.text.replace("\n", " "), "raw")
            case b.Styled():
                return f"{'emph' if item.style == 'em' else 'strong'}({self.line(item.content, flat)})"
            case b.Ref():
                return f"link(label({literal(item.anchor)}), {literal(item.label)})"
            case b.Mark():
                return f"mark({literal(item.tone)}, {literal(item.text)})"

    def blocks(self, blocks: Iterable[b.Block]) -> str:
        return _sum(f"{self._block(block)};parbreak()" for block in blocks)

    def _block(self, block: b.Block) -> str:
        match block:
            case b.Paragraph():
                return self.line(block.content)
            case b.Listing():
                lines = (f"({literal(x)}, {str(more).lower()})" for x, more in breaking.listing(block.text))
                return f"listing({', '.join(lines)})"
            case b.Items():
                kind = "list(" if block.start is None else f"enum(start: {block.start}, "
                return f"{kind}tight: false, {', '.join(map(self.blocks, block.items))})"
            case b.Table():
                parts = columns.parts(block, TABLE)
                return ";".join(self._table(*x) if isinstance(x, tuple) else self._block(x) for x in parts)
            case b.Quote():
                return f"inset({self.blocks(block.body)})"
            case b.Heading():
                return f"heading(level: {block.level}, {self.line((block.text,))})"
            case b.Notice():
                return f"notice({literal(block.tone)}, {literal(block.title)}, {self.blocks(block.body)})"
            case b.Statement():
                names = f"{literal(block.anchor)}, {literal(block.label)}"
                return f"statement({names}, {self.line(block.remark)}, {self.blocks(block.body)})"
            case b.Proof():
                return f"proof({self.blocks(block.titled)}, {self.line(block.remark)})"
