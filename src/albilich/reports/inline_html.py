"""A line of an outline as HTML."""

from functools import lru_cache
from xml.etree import ElementTree

from markupsafe import Markup

from albilich.reports import formulas
from albilich.reports import outline as b
from albilich.reports.markup import el, group


@lru_cache(maxsize=20_000)
def _formula(formula: b.Formula) -> Markup:
    if (tree := formulas.tree(formula)) is None:
        shown = el("code.unset", formulas.source(formula), title="This formula could not be typeset.")
    else:
        shown = Markup(ElementTree.tostring(tree, encoding="unicode", short_empty_elements=False))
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
