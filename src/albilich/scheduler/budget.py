"""What may still be spent. Tokens and money are reckoned as the largest fraction used of any limit."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from albilich.kernel import objects as o
from albilich.kernel.events import ASK, Lease, Release, Usage
from albilich.kernel.state import State
from albilich.planning.breadth import researching
from albilich.planning.history import ATTEMPTS, history_of
from albilich.planning.obligation import CHECK, WRITE, Obligation
from albilich.planning.settings import Settings, choices, settings_of
from albilich.scheduler.ranking import stage_and_cost

LARGEST_SHARE = 0.25
"""That is set aside for one task. It may spend more, for as long as the budget has it."""
SMALLEST_TASK = Usage(fresh=8_000)
"""Less than this buys no reply."""
SPENT_ON = {
    "max_tokens": "tokens",
    "max_uncached_tokens": "uncached tokens",
    "max_cost": "dollars",
    "max_tasks": "tasks",
    "max_research": "research tasks",
    "max_minutes": "time",
}


def _amounts(settings: Settings, usage: Usage) -> tuple[tuple[float, float | None], ...]:
    return (
        (usage.tokens, settings.max_tokens),
        (usage.uncached, settings.max_uncached_tokens),
        (usage.cost or 0.0, settings.max_cost),
    )


def fraction(settings: Settings, usage: Usage) -> float:
    return max((spent / limit for spent, limit in _amounts(settings, usage) if limit), default=0.0)


def tasks_spent(state: State) -> int:
    """Not those that were lost, or done in another run."""
    return (
        len(state.applied)
        + sum(task.duty != ASK for task in state.open_tasks.values())
        - history_of(state).imported
    )


def _research_spent(state: State) -> int:
    return len(history_of(state).research) + len(researching(state))


def most_used(state: State, seconds: float) -> tuple[str, float]:
    """The limit of which most is spent after so much working time, and that part of it."""
    settings = settings_of(state)
    others = (
        (tasks_spent(state), settings.max_tasks),
        (_research_spent(state), settings.max_research),
        (seconds / 60, settings.max_minutes),
    )
    parts = [spent / limit if limit else -1 for spent, limit in (*_amounts(settings, state.spent), *others)]
    return [*SPENT_ON][parts.index(max(parts))], max(0, *parts)


def tightest(state: State) -> str:
    """The name of the limit, other than time, of which most is spent."""
    return most_used(state, 0)[0]


def part_used(state: State, seconds: float) -> str:
    """In words, or nothing if nothing counts against a limit."""
    name, part = most_used(state, seconds)
    return f"{part:.0%} of the {SPENT_ON[name]} allowed" if part else ""


def is_overdue(state: State, task: Lease, now: float) -> bool:
    """Whether time has run out for an open task. Research may run half way into the reserve."""
    settings = settings_of(state)
    part = 1 - settings.reserve / 2 if task.duty in ATTEMPTS else 1
    return state.seconds + now - state.clock >= part * 60 * (settings.max_minutes or float("inf"))


class Budget:
    def __init__(self, state: State) -> None:
        self.state, self.settings = state, settings_of(state)

    def _pool(self, obligation: Obligation | Lease) -> float:
        """Research leaves the reserve to the checks, and they leave a quarter of it to the write-up."""
        stage, _ = stage_and_cost(obligation.duty)
        if self.settings.reviews_only and stage == CHECK:
            return 1  # nothing is written afterwards
        return 1 - self.settings.reserve * {CHECK: 0.25, WRITE: 0}.get(stage, 1)

    def left(self, task: Lease) -> tuple[float, float, float]:
        """The tokens, uncached tokens and dollars that this task can still draw on."""
        if inquiry := self.state.get(o.Inquiry, task.target):
            used, dollars = self.state.usage[task.id], inquiry.max_cost or math.inf
            return inquiry.max_tokens - used.tokens, math.inf, dollars - (used.cost or 0)
        tokens, uncached, dollars = (left for left, _ in self._left(task))
        return tokens, uncached, dollars

    def _left(self, work: Obligation | Lease) -> Iterator[tuple[float, float | None]]:
        """With each limit. The reserve is a part of what broken requests have left of it."""
        pool, settings, state = self._pool(work), self.settings, self.state
        amounts = zip(_amounts(settings, state.spent), _amounts(settings, state.lost), strict=True)
        for (spent, limit), (lost, _) in amounts:
            yield pool * (limit - lost) - (spent - lost) if limit else math.inf, limit

    def _fraction_left(self, work: Obligation) -> float:
        return min((left / limit for left, limit in self._left(work) if limit), default=self._pool(work))

    @cached_property
    def _recent(self) -> dict[str, list[tuple[Lease, bool]]]:
        """Each role's last tasks under these settings that replied or ran out, and whether they ran out."""
        state, found = self.state, dict[str, list[tuple[Lease, bool]]]()
        since = state.born[choices(state)[-1].id]
        for id, ending in islice(reversed(state.endings.items()), 100):
            task, cut = state.tasks[id], isinstance(ending, Release)
            if task.base >= since and (not isinstance(ending, Release) or ending.why == "budget"):
                found.setdefault(task.role, []).append((task, cut))
        return found

    def _costs(self, role: str) -> list[float]:
        tasks = self._recent.get(role, [])[:5]
        return [fraction(self.settings, self.state.usage[task.id]) for task, _ in tasks] or [0.0]

    def ran_out(self, obligation: Obligation) -> bool:
        """Whether the budget as it stands has already failed to pay for this very work."""
        return any(
            cut and task.target == obligation.target for task, cut in self._recent.get(obligation.role, ())
        )

    def exhausted(self, obligation: Obligation) -> str | None:
        """`budget` or `time`, if that rules this work out even once the tasks in flight have ended."""
        state, settings, pool = self.state, self.settings, self._pool(obligation)
        if settings.max_minutes and state.seconds >= pool * settings.max_minutes * 60:
            return "time"
        if settings.max_tasks and tasks_spent(state) >= pool * settings.max_tasks:
            return "budget"
        is_research = stage_and_cost(obligation.duty)[0] not in (CHECK, WRITE)
        if is_research and settings.max_research and _research_spent(state) >= settings.max_research:
            return "budget"
        # Work that runs out is kept, so it is worth starting on less than it is likely to need.
        need = max(
            fraction(settings, SMALLEST_TASK), min(LARGEST_SHARE, *self._costs(obligation.role)) / 2, 1e-9
        )
        in_a_row = len([*takewhile(lambda x: x[1], self._recent.get(obligation.role, ()))])
        return "budget" if self._fraction_left(obligation) < need or in_a_row > 1 else None

    def affords(self, obligation: Obligation) -> bool:
        return not (self.exhausted(obligation) or self.ran_out(obligation))

    def share(self, obligation: Obligation) -> float | None:
        """What to set aside for a new task, or None while the tasks in flight hold too much."""
        state, settings = self.state, self.settings
        held = sum(
            max(0.0, t.share - fraction(settings, state.usage[t.id])) for t in state.open_tasks.values()
        )
        left, costs = self._fraction_left(obligation), self._costs(obligation.role)
        need = min(LARGEST_SHARE, max(fraction(settings, SMALLEST_TASK), sum(costs) / len(costs)))
        wanted = min(LARGEST_SHARE, max(left / settings.slots, 3 * need))
        share = min(wanted, left - held)
        return share if not held or share >= max(need, wanted / 2) else None
