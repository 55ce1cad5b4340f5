"""Facts about the past that planning needs. They only ever grow, so each event is read once."""

from collections import Counter, defaultdict
from itertools import islice
from weakref import WeakKeyDictionary

from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.events import IMPORT, Lease, Patch
from albilich.kernel.state import State
from albilich.planning.obligation import AFRESH, BLIND

ATTEMPTS = ("route", "prove", "approach", "stress", "callback", BLIND, AFRESH)
"""The duties that count against `patience`."""


class History:
    def __init__(self) -> None:
        self.done: dict[tuple[str, str], list[int]] = defaultdict(list)
        """The revisions at which each duty was done on each target."""
        self.research: list[int] = []
        self.last_attempt = ""
        """The duty of the latest research task."""
        self.fresh = 0
        """The revision of the latest attempt that was blind, or by another method."""
        self.attempts: Counter[tuple[str, str]] = Counter()
        """How often each research role has worked on each claim."""
        self.failures: dict[str, list[int]] = {}
        """When each claim was attempted in vain, or had a proof rejected."""
        self.rejections: dict[str, list[int]] = {}
        self.advised = 0
        """The revision on which advice was last given."""
        self.depth: dict[str, int] = {}
        """How many tasks deep each claim was stated. A corrected claim stays at its predecessor's depth."""
        self.cited: dict[str, list[str]] = {}
        """The claims that each inference cites, with either sign."""
        self.under: dict[str, list[str]] = defaultdict(list)
        """The claims that any argument about each claim cites."""
        self.over: dict[str, list[str]] = defaultdict(list)
        """The same the other way round."""
        self.imported = 0
        self.challenged = 0
        """The revision of a person's latest challenge."""
        self._tasks = self._debts = 0

    def catch_up(self, state: State) -> None:
        for id, revision in islice(state.applied.items(), self._tasks, None):
            self._task(state, state.tasks[id], revision)
        self._tasks = len(state.applied)
        for debt in state.all(o.Debt)[self._debts :]:
            self._debts += 1
            if state.origin[debt.id].role == PERSON:
                self.challenged = state.born[debt.id]
        for claim in state.all(o.Claim)[len(self.depth) :]:
            parent = state.lease_of(claim.id).claim or "" if state.origin[claim.id].task else ""
            self.depth[claim.id] = (
                self.depth[claim.supersedes] if claim.supersedes else self.depth.get(parent, 0) + 1
            )
        for inference in state.all(o.Inference)[len(self.cited) :]:
            self.cited[inference.id] = [o.claim_of(premise) for premise in state.premises[inference.id]]
            self.under[inference.claim] += self.cited[inference.id]
            for cited in self.cited[inference.id]:
                self.over[cited].append(inference.claim)

    def _task(self, state: State, task: Lease, revision: int) -> None:
        self.done[task.duty, task.target].append(revision)
        self.imported += task.duty == IMPORT
        if task.duty == "advise":
            self.advised = task.base
        if task.duty in ATTEMPTS:
            self.research.append(revision)
            self.last_attempt = task.duty
            self.fresh = revision if task.duty in (BLIND, AFRESH) else self.fresh
            self.attempts[task.role, task.claim or task.target] += 1
        if task.claim is None:
            return
        patch = state.endings[task.id]
        added = patch.operations if isinstance(patch, Patch) else ()
        judged = state.objects[task.target]
        rejected = getattr(added[0], "verdict", None) == "reject" and not getattr(judged, "refutes", False)
        attempted = task.duty in ("prove", "approach")
        in_vain = attempted and not any(isinstance(x, o.Inference) and x.claim == task.claim for x in added)
        if rejected:
            self.rejections.setdefault(task.claim, []).append(revision)
        if rejected or in_vain:
            self.failures.setdefault(task.claim, []).append(revision)


_HISTORIES: WeakKeyDictionary[State, History] = WeakKeyDictionary()


def _caught_up(state: State) -> History:
    history = _HISTORIES.get(state) or _HISTORIES.setdefault(state, History())
    history.catch_up(state)
    return history


def history_of(state: State) -> History:
    return state.derived(_caught_up)
