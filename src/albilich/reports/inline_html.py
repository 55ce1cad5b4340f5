"""A line of an outline as HTML."""

from functools import lru_cache
from xml.etree import ElementTree

from markupsafe import Markup

from albilich.reports import formulas
from albilich.reports import outline as b
from albilich.reports.markup import el, group

LONG = 12
_BREAKS = frozenset("=<>≤≥≠≡≅∈⊂⊆→⇒⟹+,")


def _pieces(tree: ElementTree.Element) -> list[ElementTree.Element]:
    """A browser never breaks a line inside a formula, so a long one is cut after its relations and sums."""
    pieces = [ElementTree.Element("math")]
    for child in tree:
        pieces[-1].append(child)
        if child.tag == "mo" and child.text in _BREAKS and len(pieces[-1]) > 2:
            # Something must follow, or the operator would be spaced as a postfix one.
            ElementTree.SubElement(pieces[-1], "mi")
            pieces.append(ElementTree.Element("math"))
    return pieces


@lru_cache(maxsize=20_000)
def _formula(formula: b.Formula) -> Markup:
    if (tree := formulas.tree(formula)) is None:
        shown = el("code.unset", formulas.source(formula), title="This formula could not be typeset.")
    else:
        pieces = [tree] if formula.display or len(tree) < LONG else _pieces(tree)
        texts = (ElementTree.tostring(x, encoding="unicode", short_empty_elements=False) for x in pieces)
        shown = Markup("<wbr>".join(texts))
    return el("span.display", shown) if formula.display else shown


def _inline(item: b.Inline) -> str:
    match item:
        case str():
            return item
        case b.Formula():
            return _formula(item)
        case b.Code():
            return el("code", item.text)
        case b.Styled():
            return el(item.style, line(item.content))
        case b.Ref():
            return el("a.ref", item.label, href=f"#{item.anchor}")
        case b.Mark():
            return el(f"span.mark.{item.tone}", item.text)


def line(content: b.Line) -> Markup:
    return group(map(_inline, content))
