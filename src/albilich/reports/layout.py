"""Places a directed graph in layers. Graphviz would do it better, but weighs more than all the rest."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean

from msgspec import Struct

MAX_BENDS = 1_500
SWEEPS = 3
BEND = 0.2
"""The room that an edge takes where it crosses a layer. A node takes 1."""

Point = tuple[float, int]
"""A position within a layer, and the layer."""


class Layout(Struct, frozen=True):
    places: dict[str, Point]
    bends: dict[tuple[str, str], list[Point]]
    """For an edge that skips layers, from the upper end down."""


def _search(needs: Mapping[str, Sequence[str]]) -> tuple[list[str], list[str]]:
    """The nodes as a depth-first search enters them, and as it leaves them."""
    under = {other for others in needs.values() for other in others}
    entered: dict[str, None] = {}
    left: list[str] = []
    stack = [("", iter(sorted(needs, key=under.__contains__)))]
    while stack:
        node = next((other for other in stack[-1][1] if other not in entered), None)
        if node is None:
            left.append(stack.pop()[0])
        else:
            entered[node] = None
            stack.append((node, iter(needs[node])))
    return list(entered), left[:-1]


def _spread(wanted: list[float], sizes: list[float]) -> list[float]:
    """The nearest positions that keep the order and do not overlap, by pooling adjacent violators."""
    offsets = [0.0, *accumulate((a + b) / 2 for a, b in pairwise(sizes))]
    pools: list[tuple[float, int]] = []
    for position, offset in zip(wanted, offsets, strict=True):
        total, size = position - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / size:
            before = pools.pop()
            total, size = total + before[0], size + before[1]
        pools.append((total, size))
    starts = (total / size for total, size in pools for _ in range(size))
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]


def _layers(needs: Mapping[str, Sequence[str]], tops: Collection[str]) -> dict[str, int]:
    """Each node lies below all that need it, unless the edge closes a cycle. The `tops` are alone on top."""
    entered, left = _search(needs)
    rank = {node: number for number, node in enumerate(left)}
    layer = {node: int(bool(tops) and node not in tops) for node in entered}
    for node in reversed(left):
        for other in needs[node]:
            if rank[other] < rank[node]:
                layer[other] = max(layer[other], layer[node] + 1)
    return layer


def _pulled(row: list[str], neighbours: Mapping[str, list[str]], place: dict[str, float]) -> dict[str, float]:
    """The middle of each node's neighbours. One with none stays by the node before it, often its sibling."""
    wanted = {node: fmean([place[x] for x in neighbours[node]]) for node in row if neighbours[node]}
    wanted = wanted or {node: place[node] for node in row}
    last = next(iter(wanted.values()))
    for node in row:
        last = wanted.setdefault(node, last)
    return wanted


def lay_out(needs: Mapping[str, Sequence[str]], tops: Collection[str] = ()) -> Layout:
    layer = _layers(needs, tops)
    edges = [(node, other) for node in layer for other in needs[node] if layer[other] > layer[node]]
    bent = sum(layer[other] - layer[node] - 1 for node, other in edges) <= MAX_BENDS
    above, below, via = defaultdict(list), defaultdict(list), {}
    for node, other in edges:
        crossed = {f"{node} {other} {n}": n for n in range(layer[node] + 1, layer[other] if bent else 0)}
        layer |= crossed
        via[node, other] = list(crossed)
        for upper, lower in pairwise([node, *crossed, other]):
            below[upper].append(lower)
            above[lower].append(upper)
    rows = defaultdict(list)
    for node, number in layer.items():
        rows[number].append(node)
    place = {node: float(number) for row in rows.values() for number, node in enumerate(row)}

    def arrange(row: list[str], wanted: Mapping[str, float]) -> None:
        sizes = [1 if node in needs else BEND for node in row]
        place.update(zip(row, _spread([wanted[node] for node in row], sizes), strict=True))

    for neighbours in (above, below) * SWEEPS:
        for number in sorted(rows, reverse=neighbours is below):
            wanted = _pulled(rows[number], neighbours, place)
            if neighbours is above:
                rows[number].sort(key=wanted.__getitem__)
            arrange(rows[number], wanted)
    # Each node now stands over its premises. Those that have none move under what they support.
    for _, row in sorted(rows.items()):
        wanted = _pulled(row, above, place)
        arrange(row, {node: place[node] if below[node] else wanted[node] for node in row})
    least = min(place.values())
    points = {node: (place[node] - least, number) for node, number in layer.items()}
    bends = {edge: [points[node] for node in nodes] for edge, nodes in via.items()}
    return Layout({node: points[node] for node in needs}, bends)
