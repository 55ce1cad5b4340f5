"""What earlier versions of a paper left on file, and which of it a new version takes over."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from itertools import pairwise
from typing import NamedTuple

from albilich.audit.sentences import unnumbered
from albilich.audit.writing import authors_words
from albilich.kernel import objects as o
from albilich.kernel.state import State

ALIKE = 0.5
"""The share of their words and pairs of words that two versions of one result have in common."""
MAX_PAIRS = 250_000


class Version(NamedTuple):
    key: str
    statement: str
    proof: str


def _words(text: str) -> set[str]:
    words = re.findall(r"\w+|[^\w\s$\\{}]", unnumbered(text))
    return {*words, *map(" ".join, pairwise(words))}


def _shared(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _paired(new: Mapping[str, Version], old: Mapping[str, Version]) -> dict[str, str]:
    """By the very words, then by the author's label, then by likeness, and only last by the number."""
    found, left = dict[str, str](), dict(old)

    def pair(name: str, id: str) -> None:
        if name not in found and id in left:
            found[name] = id
            del left[id]

    def pair_equal(olds: Mapping[str, str], news: Mapping[str, str]) -> None:
        ids: dict[str, list[str]] = {}
        for id, value in olds.items():
            ids.setdefault(value, []).append(id)
        for name, value in news.items():
            for id in reversed(ids.get(value, ())):
                pair(name, id)

    pair_equal(*({id: unnumbered(x.statement) for id, x in side.items()} for side in (old, new)))
    labelled = {name: x.key for name, x in new.items() if not re.fullmatch(r"[^\W\d]+-[\w.]+", x.key)}
    pair_equal({id: x.key for id, x in left.items()}, labelled)
    rest = {name: x for name, x in new.items() if name not in found}
    if len(rest) * len(left) <= MAX_PAIRS:
        news, olds = ({id: (_words(x[1]), _words(x[2])) for id, x in side.items()} for side in (rest, left))
        scores = (
            (_shared(a[0], b[0]), _shared(a[1], b[1]), name, id)
            for name, a in news.items()
            for id, b in olds.items()
        )
        alike = (x for x in scores if x[0] >= ALIKE or x[0] + x[1] >= 2 * ALIKE)
        for _, _, name, id in sorted(alike, key=lambda x: -x[0] - x[1]):
            pair(name, id)
    pair_equal({id: x.key for id, x in left.items()}, {name: x.key for name, x in new.items()})
    return found


class Earlier:
    def __init__(self, state: State, present: set[str], places: Iterable[o.Place], gone: Set[str]) -> None:
        """`present` has the digest of each unit of the new version. What is `gone` is entered anew."""
        self._state, self._present = state, present
        self.places = {place.on: place for place in places if place.on != o.ROOT}
        self.marked: dict[str, list[o.Place]] = defaultdict(list)
        for id, place in self.places.items():
            if id not in gone:
                self.marked[place.mark.partition(" ")[0]].append(place)

    def _last_argument(self, id: str) -> o.Inference | None:
        """The author's, for a claim. An argument is its own."""
        found = (x for x in reversed(self._state.arguments.get(id, ())) if x.id in self.places)
        return self._state.get(o.Inference, id) or next(found, None)

    def same(self, mark: str, governing: Set[str] = frozenset()) -> o.Place | None:
        """What is shown besides may have grown, unless by something `governing`, or after an objection."""
        core, *shown = mark.split()
        for place in reversed(self.marked[core]):
            seen, argument = set(place.mark.split()[1:]), self._last_argument(place.on)
            rejected = argument and argument.id in self._state.rejected
            if governing <= seen <= self._present and (seen >= set(shown) or not rejected):
                return place
        return None

    def predecessors(self, new: Mapping[str, Version], kept: set[str]) -> dict[str, str]:
        """The claim that each changed statement supersedes, whose objections its reviewers must meet."""
        old, taken = {}, kept | self._state.successor.keys()
        for id, place in self.places.items():
            claim, argument = self._state.get(o.Claim, id), self._last_argument(id)
            if claim and id not in taken and place.kind not in ("prose", "steps", "missing"):
                old[id] = Version(
                    place.key, authors_words(claim.text), authors_words(argument.text if argument else "")
                )
        return _paired(new, old) if old else {}
