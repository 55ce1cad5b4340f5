"""Facts about the past that planning needs. They only ever grow, so each event is read once."""

from collections import Counter, defaultdict
from itertools import islice
from weakref import WeakKeyDictionary

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.state import State

ATTEMPTS = ("route", "prove", "approach", "stress")
"""The duties that count against the advisor's patience."""
IMPORT = "import"
"""The duty of a task that was done in another run."""


class History:
    def __init__(self) -> None:
        self.done: dict[tuple[str, str], list[int]] = defaultdict(list)
        """The revisions at which each duty was done on each target."""
        self.research: list[int] = []
        self.attempts: Counter[tuple[str, str]] = Counter()
        """How often each research role has worked on each claim."""
        self.failures: dict[str, list[int]] = {}
        """When each claim was attempted in vain, or had a proof rejected."""
        self.rejections: dict[str, list[int]] = {}
        self.advised = 0
        """The revision that the advisor last saw."""
        self.depth: dict[str, int] = {}
        """How many tasks deep each claim was stated. A corrected claim stays at its predecessor's depth."""
        self.cited: dict[str, list[str]] = {}
        """The claims that each inference cites, with either sign."""
        self.under: dict[str, list[str]] = defaultdict(list)
        """The claims that any argument about each claim cites."""
        self.imported = 0
        self._tasks = 0

    def catch_up(self, state: State) -> None:
        for id, revision in islice(state.applied.items(), self._tasks, None):
            self._task(state, state.tasks[id], revision)
        self._tasks = len(state.applied)
        for claim in state.all(o.Claim)[len(self.depth) :]:
            parent = state.lease_of(claim.id).claim or "" if state.origin[claim.id].task else ""
            self.depth[claim.id] = (
                self.depth[claim.supersedes] if claim.supersedes else self.depth.get(parent, 0) + 1
            )
        for inference in state.all(o.Inference)[len(self.cited) :]:
            self.cited[inference.id] = [o.claim_of(premise) for premise in state.premises[inference.id]]
            self.under[inference.claim] += self.cited[inference.id]

    def _task(self, state: State, task: Lease, revision: int) -> None:
        self.done[task.duty, task.target].append(revision)
        self.imported += task.duty == IMPORT
        if task.duty == "advise":
            self.advised = task.base
        if task.duty in ATTEMPTS:
            self.research.append(revision)
            self.attempts[task.role, task.claim or task.target] += 1
        if task.claim is None:
            return
        argued = any(state.born[inference.id] == revision for inference in state.arguments[task.claim])
        rejected = task.role == "strict_verifier" and any(
            review.verdict == "reject" and state.born[review.id] == revision
            for review in state.on(task.target, o.Review)
        )
        if rejected:
            self.rejections.setdefault(task.claim, []).append(revision)
        if rejected or (task.duty in ("prove", "approach") and not argued):
            self.failures.setdefault(task.claim, []).append(revision)


_HISTORIES: WeakKeyDictionary[State, History] = WeakKeyDictionary()


def _caught_up(state: State) -> History:
    history = _HISTORIES.get(state) or _HISTORIES.setdefault(state, History())
    history.catch_up(state)
    return history


def history_of(state: State) -> History:
    return state.derived(_caught_up)
