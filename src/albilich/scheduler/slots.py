"""Which work may start beside that which is running."""

from collections import Counter
from collections.abc import Iterator, Sequence

from albilich.kernel import objects as o
from albilich.kernel.outcome import strict_reviews, verdict_of
from albilich.kernel.state import State
from albilich.planning.frontier import frontier_of
from albilich.planning.obligation import Obligation
from albilich.planning.settings import settings_of
from albilich.scheduler.budget import Budget
from albilich.scheduler.plan import plan

REVIEWS = ("review", "second_review", "challenge")
"""The duties that do not depend on each other, and so cost the same in any order."""


def startable(state: State, running: Sequence[str]) -> Iterator[Obligation]:
    """Best first. `running` has the duties of this process's slots."""
    settings = settings_of(state)
    if len(running) < settings.slots:
        # Unless the user asks for more, anything else waits to learn from all that came before it.
        beside = settings.researchers > max(1, sum(duty not in REVIEWS for duty in running))
        free = settings.parallel or beside or not running
        yield from (offer for offer in plan(state).offers if free or offer.duty in REVIEWS)
        early = () if o.ROOT in state.paused else _early_reviews(state)
        yield from (offer for offer in early if Budget(state).affords(offer))


def _early_reviews(state: State) -> Iterator[Obligation]:
    """The further reviews that an argument under review will need if it is accepted.

    They are wasted if it is not, so there are none once the run has seen an argument rejected.
    """
    tasks = [task for task in state.open_tasks.values() if task.duty in REVIEWS]
    begun = Counter(task.target for task in tasks)
    for task in tasks:
        wanted = task.duty != "challenge" and task.target in state.derived(_hopeful_steps)
        if wanted and strict_reviews(state, task.target) + begun[task.target] < state.reviews:
            yield Obligation("second_review", task.role, task.target, task.claim)


def _hopeful_steps(state: State) -> set[str]:
    """The arguments of the routes that lack nothing but reviews."""
    frontier, steps = frontier_of(state), set[str]()
    if not (frontier.fallen or verdict_of(state).integration or settings_of(state).reviews_only):
        for route in frontier.live:
            claims = [claim for claim in frontier.branch(route.id) if claim in frontier.open]
            if all(len(frontier.alive[claim]) == 1 and claim not in frontier.leaves for claim in claims):
                steps.update(frontier.alive[claim][0].id for claim in claims)
    return steps
