"""An outline as one self-contained page of HTML."""

from importlib.resources import files

from markupsafe import Markup

from albilich.reports import drawing
from albilich.reports import outline as b
from albilich.reports.markup import Child, el

GRAPH_ROOM = 1_300
"""Pixels. In a wider drawing the nodes keep only their names."""

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def stylesheet() -> str:
    return "".join(files(__package__).joinpath(name).read_text("utf-8") for name in ("text.css", "graph.css"))


def write(outline: b.Outline) -> str:
    head = el("head", _HEAD, el("title", outline.title), el("style", Markup(stylesheet())))
    top = el("h1", outline.title), el("p.quiet", outline.subtitle)
    body: list[Child] = [*outline.whole]
    if outline.graph:
        figure = el(
            "figure", el("div.wide", drawing.svg(outline.graph, GRAPH_ROOM)), drawing.legend(outline.graph)
        )
        body.insert(outline.front, (el("h2", "The proof graph"), figure))
    page = el("html", head, el("body.report", el("main.text", top, body)), lang="en")
    return f"<!doctype html>\n{page}\n"
