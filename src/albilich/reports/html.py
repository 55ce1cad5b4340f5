"""An outline as HTML: blocks for the dashboard, and one self-contained page."""

from collections.abc import Iterable
from importlib.resources import files

from markupsafe import Markup

from albilich.reports import drawing
from albilich.reports import outline as b
from albilich.reports.inline_html import line
from albilich.reports.markup import el, group

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def stylesheet() -> str:
    return "".join(files(__package__).joinpath(name).read_text("utf-8") for name in ("text.css", "graph.css"))


def write(outline: b.Outline) -> str:
    head = el("head", _HEAD, el("title", outline.title), el("style", Markup(stylesheet())))
    top = el("h1", outline.title), el("p.quiet", line(outline.subtitle))
    page = el("html", head, el("body.report", el("main.text", top, blocks(outline.blocks))), lang="en")
    return f"<!doctype html>\n{page}\n"


def blocks(content: Iterable[b.Block]) -> Markup:
    return group(map(_block, content))


def _block(block: b.Block) -> Markup:
    match block:
        case b.Paragraph():
            return el("p", line(block.content))
        case b.Listing():
            return el("pre", el("code", block.text), tabindex=0)
        case b.Items():
            items = (el("li", blocks(item)) for item in block.items)
            return el("ul" if block.start is None else "ol", items, start=block.start)
        case b.Table():
            head = el("thead", el("tr", (el("th", line(cell)) for cell in block.head)))
            rows = (el("tr", (el("td", line(cell)) for cell in row)) for row in block.rows)
            return el("div.wide", el("table", head, el("tbody", rows)))
        case b.Quote():
            return el("blockquote", blocks(block.body))
        case b.Heading():
            return el(f"h{block.level + 1}", block.text, id=block.anchor)
        case b.Notice():
            return el(f"section.notice.{block.tone}", el("h2", block.title), blocks(block.body))
        case b.Statement():
            title = el("header", el("h4", block.label), " ", el("span.quiet", line(block.remark)))
            return el("section.statement", title, blocks(block.body), id=block.anchor)
        case b.Proof():
            return el("section.proof", blocks(block.titled), el("p.quiet.end", line(block.remark)))
        case b.Bibliography():
            return blocks([b.Heading("References"), *block.entries])
        case b.Graph():
            figure = el("div.wide", drawing.svg(block)), drawing.legend(node.look for node in block.nodes)
            return group(el("h2", "The proof graph"), el("figure", figure))
