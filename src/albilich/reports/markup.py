"""HTML that is built, never pasted: whatever is not already `Markup` gets escaped."""

from collections.abc import Iterable
from functools import lru_cache
from xml.etree import ElementTree

from markupsafe import Markup, escape

from albilich.reports import breaking, formulas
from albilich.reports import outline as b

Child = b.Inline | b.Block | None | Iterable["Child"]

WIDE = 12


def group(*children: Child) -> Markup:
    return Markup(_html(children))


def el(tag: str, *children: Child, **attributes: str | float | None) -> Markup:
    """`el("a.ref", "Lemma 1", data_id="x")` is `<a class="ref" data-id="x">Lemma 1</a>`."""
    name, *classes = tag.split(".")
    attributes["class"] = " ".join(classes).strip() or None
    written = "".join(f' {k.replace("_", "-")}="{escape(v)}"' for k, v in attributes.items() if v is not None)
    return Markup(f"<{name}{written}>{_html(children)}</{name}>")


def _html(child: Child) -> str:
    match child:
        case str() | None:
            return escape(child or "")
        case tuple() | Iterable():
            return "".join(map(_html, child))
        case b.Formula():
            return _formula(child)
        case b.Code():
            return el("code", child.text)
        case b.Styled():
            return el(child.style, child.content)
        case b.Ref():
            return el("a.ref", child.label, href=f"#{child.anchor}")
        case b.Mark():
            return el(f"span.mark.{child.tone}", child.text)
    return _block(child)


def _block(block: b.Block) -> Markup:
    match block:
        case b.Paragraph():
            return el("p", block.content)
        case b.Listing():
            return el("pre", el("code", block.text), tabindex=0)
        case b.Items():
            items = (el("li", item) for item in block.items)
            return el("ul" if block.start is None else "ol", items, start=block.start)
        case b.Table():
            head = el("thead", el("tr", (el("th", cell) for cell in block.head)))
            rows = (el("tr", (el("td", cell) for cell in row)) for row in block.rows)
            return el("div.wide", el("table", head, el("tbody", rows)))
        case b.Quote():
            return el("blockquote", block.body)
        case b.Heading():
            return el(f"h{block.level + 1}", block.text, id=block.anchor)
        case b.Notice():
            return el(f"section.notice.{block.tone}", el("h2", block.title), block.body)
        case b.Statement():
            title = el("header", el("h4", block.label), " ", el("span.quiet", block.remark))
            return el("section.statement", title, block.body, id=block.anchor)
        case b.Proof():
            return el("section.proof", block.titled, el("p.quiet.end", block.remark))


def _math(tex: str, display: bool) -> Markup:
    tree = formulas.mathml(tex, display)
    assert tree is not None
    return Markup(ElementTree.tostring(tree, encoding="unicode", short_empty_elements=False))


def _flowing(tex: str) -> Markup:
    """A browser never breaks a line inside a formula. A piece that is too wide for its column scrolls."""
    pieces = ((_math(x, False), breaking.width(x) > WIDE) for x in breaking.pieces(tex))
    return Markup("<wbr>").join(el("span.long", math) if wide else math for math, wide in pieces)


@lru_cache(maxsize=20_000)
def _formula(formula: b.Formula) -> Markup:
    if (tex := formulas.checked(formula)) is None:
        shown = el("code.unset", formulas.source(formula), title="This formula could not be typeset.")
        return el("span.display", shown) if formula.display else shown
    if not formula.display:
        return _flowing(tex)
    styled = rf"\displaystyle {tex}"
    if "\\\\" not in tex and breaking.width(tex) > 2 * WIDE and formulas.mathml(styled) is not None:
        return el("span.display", _flowing(styled))
    return group(el("span.display", _math(part, True)) for part in breaking.displays(tex))
