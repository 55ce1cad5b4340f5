"""What each exploration has found, how its conjectures stand, and what is still to be tried on them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from albilich.kernel import objects as o
from albilich.kernel.events import Patch
from albilich.kernel.settled import is_settled
from albilich.kernel.state import State
from albilich.kernel.status import reach, status_of
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.settings import settings_of

EXPLORE, ATTACK, SETTLE = "explore", "attack", "settle"
"""None is among the attempts on the problem, so none counts against its `patience`."""

Standing = Literal[
    "proved", "conditionally proved", "under review", "survived an attack", "not attacked", "disputed",
    "superseded", "conditionally refuted", "refuted",
]  # fmt: skip
"""In the order in which they are listed."""


class Round(NamedTuple):
    """One reply of the explorer's."""

    revision: int
    conjectures: list[str]
    """Best first."""
    notes: list[o.Note]


def explorations(state: State) -> list[o.Exploration]:
    return [x for x in state.all(o.Exploration) if x.id not in state.undone]


def _rounds(state: State) -> dict[str, list[Round]]:
    found: dict[str, list[Round]] = {x.id: [] for x in explorations(state)}
    for id, revision in state.applied.items() if found else ():
        task, patch = state.tasks[id], state.endings[id]
        if task.duty == EXPLORE and task.target in found and isinstance(patch, Patch):
            claims = [x.id for x in patch.operations if isinstance(x, o.Claim)]
            notes = [x for x in patch.operations if isinstance(x, o.Note)]
            found[task.target].append(Round(revision, claims, notes))
    return found


def rounds_of(state: State) -> dict[str, list[Round]]:
    return state.derived(_rounds)


def explores_only(state: State) -> bool:
    """Whether the root is a topic, to which no route is sought. An undoing leaves it one."""
    return any(x.only for x in state.all(o.Exploration))


def versions(state: State, conjecture: str) -> list[str]:
    """It, and the corrections that have taken its place in turn."""
    return [*reach([conjecture], lambda id: [state.successor[id]] if id in state.successor else [])]


def conjectures(state: State, *ids: str) -> list[str]:
    """With their corrections. By default, those of every exploration."""
    rounds = (x for id in ids or rounds_of(state) for x in rounds_of(state)[id])
    return [id for x in rounds for first in x.conjectures for id in versions(state, first)]


def results(state: State) -> list[str]:
    """The literals derived about conjectures, which are reviewed as fully as a solution's."""
    proof = status_of(state).proof
    return [sign + id for id in conjectures(state) for sign in ("", o.NOT) if sign + id in proof]


def standing(state: State, conjecture: str) -> Standing:
    status = status_of(state)
    if is_settled(state, conjecture):
        return "conditionally proved" if status.rests_on[conjecture] else "proved"
    if is_settled(state, refutation := o.NOT + conjecture):
        return "conditionally refuted" if status.rests_on[refutation] else "refuted"
    if conjecture in status.disputed:
        return "disputed"
    waiting = any(argument.claim == conjecture for argument in frontier_of(state).waiting)
    if waiting or conjecture in status.proof or refutation in status.proof:
        return "under review"
    if conjecture in state.successor:
        return "superseded"
    return "survived an attack" if history_of(state).done.get((ATTACK, conjecture)) else "not attacked"


def pursued(state: State) -> set[str]:
    """The open conjectures and lemmas on which work can still help."""
    frontier = frontier_of(state)
    tops = (id for id in conjectures(state) if id in frontier.open and id not in frontier.resting)
    return {id for id in frontier.branch(*tops) if id in frontier.open and id not in frontier.resting}


def last_steered(state: State, *ids: str) -> int:
    """A direction earns new tries."""
    given = (x for id in ids for x in state.on(id, o.Steering) if x.action in ("hint", "focus", "retract"))
    return max((state.born[x.id] for x in given), default=0)


def _has_tries(state: State, family: list[str]) -> bool:
    """Its corrections and lemmas draw on the same tries, so that no chain of them goes on for ever."""
    frontier, since = frontier_of(state), last_steered(state, *family)
    tasks = {task for id in family for task in frontier.tasks_in(id, since) if task in state.applied}
    first = ATTACK, family[0]
    spent = [t for t in map(state.tasks.__getitem__, tasks) if t.duty in (ATTACK, SETTLE)]
    return sum((t.duty, t.target) != first for t in spent) < settings_of(state).explore_tries


def to_try(state: State, exploration: str) -> Iterator[tuple[str, str]]:
    """Each duty with its claim. A conjecture is attacked before anyone is paid to prove it."""
    frontier, done, wanted = frontier_of(state), history_of(state).done, state.derived(pursued)
    for family in (versions(state, id) for x in rounds_of(state)[exploration] for id in x.conjectures):
        if (claim := family[-1]) not in wanted:
            continue
        bare = claim in frontier.parked or not frontier.alive[claim] or claim in frontier.leaves
        if bare and not done.get((ATTACK, claim)):
            if claim == family[0] or _has_tries(state, family):
                yield ATTACK, claim
        elif _has_tries(state, family):
            branch = frontier.branch(claim)
            leaves = [claim] if bare else [leaf for leaf in frontier.leaves if leaf in branch]
            yield from ((SETTLE, leaf) for leaf in leaves[:1])
