"""The proof graph as SVG, and its legend."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from markupsafe import Markup
from msgspec.structs import replace

from albilich.reports import outline as b
from albilich.reports.layout import Point, lay_out
from albilich.reports.markup import el

LOOKS = {
    "formal": ("∎", "formally verified in Lean"),
    "verified": ("✓", "informally verified"),
    "conditional": ("(✓)", "verified if its recalled sources hold"),
    "reduced": ("⇐", "open, reduced to its premises"),
    "review": ("…", "awaits review"),
    "ready": ("?", "open, ready for work"),
    "challenged": ("!", "challenged"),
    "disputed": ("±", "both proved and refuted"),
    "refuted": ("✗", "refuted"),
    "idle": ("∥", "open, set aside"),
    "source": ("§", "standard, checked or granted source"),
    "recalled": ("§?", "recalled source"),
    "withdrawn": ("§✗", "withdrawn source"),
    "root": ("◇", "not solved"),
    # An audit's verdicts, besides `verified` and `conditional`.
    "false": ("✗", "false"),
    "error": ("✗", "error in its proof"),
    "gap": ("!", "gap in its proof"),
    "circular": ("↻", "circular"),
    "unproved": ("?", "no proof"),
    "unchecked": ("…", "not yet checked"),
    "blocked": ("⇐", "uses what is not established"),
    "quoted": ("§?", "cited, and not confirmed"),
    "paper": ("◇", "the paper"),
}
"""A sign for each, so that colour is never the only cue."""
_EDGES = {"accepted": "accepted", "pending": "not yet accepted", "failed": "failed"}
MARGIN, WIDEST_ROW = 12, 4


class _Frame:
    """From places in layers to pixels. Layers run down the page, or across it when they are wide."""

    def __init__(self, graph: Sequence[b.Node], places: Iterable[Point]) -> None:
        wordy, noted = any(n.text for n in graph), any(n.note for n in graph)
        narrow = min(170, 44 + 8 * max(max(len(n.label), len(n.note)) for n in graph))
        self.width, self.height = (230, 88) if wordy else (narrow, 42 if noted else 26)
        across, layers = (max(values) for values in zip(*places, strict=True))
        self.sideways = across > max(WIDEST_ROW, layers / 2)
        gaps = (56, 10) if self.sideways else (18, 36)
        self.step = self.width + gaps[0], self.height + gaps[1]
        x, y = self.corner((across, int(layers)))
        self.size = x + self.width + MARGIN, y + self.height + MARGIN

    def corner(self, point: Point) -> tuple[int, int]:
        x, y = point[::-1] if self.sideways else point
        return MARGIN + round(x * self.step[0]), MARGIN + round(y * self.step[1])

    def port(self, point: Point, side: int) -> tuple[int, int]:
        """The middle of the side that faces the layer before (0), or the layer after (1)."""
        x, y = self.corner(point)
        if self.sideways:
            return x + side * self.width, y + self.height // 2
        return x + self.width // 2, y + side * self.height

    def path(self, points: list[Point]) -> str:
        """From a premise up to what it supports."""
        parts = []
        for lower, upper in pairwise(reversed(points)):
            (x, y), (u, v) = self.port(lower, 0), self.port(upper, 1)
            m, n = (x + u) // 2, (y + v) // 2
            handles = f"{m} {y} {m} {v}" if self.sideways else f"{x} {n} {u} {n}"
            parts.append(f"{x} {y}C{handles} {u} {v}")
        return "M" + "L".join(parts)


def _node(node: b.Node, frame: _Frame, place: Point) -> Markup:
    sign, meaning = LOOKS[node.look]
    x, y = frame.corner(place)
    # A link cannot hold another.
    words = tuple(item.label if isinstance(item, b.Ref) else item for item in node.text)
    card = el(
        f"a.node.{node.look}",
        el("b", el("i", sign, aria_hidden="true"), node.label),
        el("small", node.note) if node.note else None,
        el("span", words) if words else None,
        href=f"#{node.anchor}",
        title=", ".join(filter(None, (f"{node.label}: {meaning}", node.note))),
    )
    return el("foreignObject", card, data_key=node.anchor, x=x, y=y, width=frame.width, height=frame.height)


def svg(graph: Sequence[b.Node], room: float = math.inf) -> Markup:
    """Where the statements would make it wider than the `room`, in pixels, a node has only its name."""
    tops = [node.anchor for node in graph if node.is_question]
    layout = lay_out({node.anchor: [other for other, _ in node.needs] for node in graph}, tops)
    places = layout.places
    points = [*places.values(), *(point for bends in layout.bends.values() for point in bends)]
    if (frame := _Frame(graph, points)).size[0] > room:
        graph = [replace(node, text=()) for node in graph]
        frame = _Frame(graph, points)
    edges = []
    for node in graph:
        for other, kind in node.needs:
            points = [places[node.anchor], *layout.bends.get((node.anchor, other), ()), places[other]]
            edges.append(el(f"path.edge.{kind}", d=frame.path(points), data_ends=f"{node.anchor} {other}"))
    tip = el("path", d="M0 0L8 4L0 8z")
    # An object's id never starts with an underscore, so this one cannot clash.
    arrow = el("marker", tip, id="_tip", refX=8, refY=4, markerWidth=8, markerHeight=8, orient="auto",
               markerUnits="userSpaceOnUse")  # fmt: skip
    nodes = (_node(node, frame, places[node.anchor]) for node in graph)
    width, height = frame.size
    size = {"viewBox": f"0 0 {width} {height}", "width": str(width), "height": str(height)}
    return el("svg.graph", arrow, edges, nodes, role="group", aria_label="The proof graph", **size)


def legend(graph: Sequence[b.Node]) -> Markup:
    shown = {node.look for node in graph}
    nodes = (el("li", el(f"span.node.{x}", sign), words) for x, (sign, words) in LOOKS.items() if x in shown)
    edges = (
        el("li", el("svg", el(f"path.{kind}", d="M0 5H26"), width=26, height=10), meaning)
        for kind, meaning in _EDGES.items()
    )
    return el("ul.legend", nodes, edges, aria_label="Legend")
