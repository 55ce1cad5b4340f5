"""The ids of objects that their authors do not name."""

from collections import Counter

from albilich.kernel import objects as o
from albilich.kernel.state import State


def prefix_of(kind: type[o.Object]) -> str:
    return {o.Computation: "cas", o.Root: "question"}.get(kind, kind.__name__.lower())


class Numbering:
    """Ids for the objects of one patch that authors do not name."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._taken: Counter[type] = Counter()

    def __call__(self, kind: type[o.Object]) -> str:
        while True:  # an author may have chosen the next one, or an undone direction may have it
            self._taken[kind] += 1
            id = f"{prefix_of(kind)}-{len(self._state.all(kind)) + self._taken[kind]}"
            if id not in self._state.objects:
                return id
