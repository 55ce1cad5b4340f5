"""Whether research goes on, on what, and what it has come to so far."""

from collections.abc import Iterable, Iterator

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.objections import deadlocks
from albilich.kernel.outcome import verdict_of, verdicts_of
from albilich.kernel.settled import is_settled
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.best import leading, nominated
from albilich.planning.contributed import awaits_draft
from albilich.planning.exploration import explores_only, pursued
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.interpretation import awaits_interpretation
from albilich.planning.obligation import Obligation
from albilich.planning.progress import progress_of
from albilich.planning.settings import settings_of


def why_closed(state: State) -> str | None:
    """The reason to stop once the checks are done, if no more research is to be paid for."""
    if deadlocks(state) and verdict_of(state).outcome == "open":
        return "deadlocked"
    if settings_of(state).reviews_only:
        return "reviewed"
    if explores_only(state) and not unanswered(state):
        return "explored"
    partial_ok = settings_of(state).completion == "partial_ok"
    if partial_ok and (
        any(is_partial(state, route) for route in state.all(o.Route))
        or any(is_settled(state, literal) for literal in leading(state))
    ):
        return "partial"
    if progress_of(state).is_ill_posed():
        return "ill_posed"
    return "stalled" if progress_of(state).stalled else None


def unanswered(state: State) -> list[str]:
    """The questions to which a route is still sought. A topic is none."""
    topic = explores_only(state) and o.ROOT
    return [id for id, verdict in verdicts_of(state).items() if not verdict.integration and id != topic]


def is_researching(state: State) -> bool:
    unread = awaits_draft(state) or awaits_interpretation(state)
    return not (verdict_of(state).integration or state.derived(why_closed) or unread)


def still_matters(state: State, work: Obligation | Lease) -> bool:
    """Whether research on this claim, or on the whole problem, can still help."""
    if isinstance(work, Lease) and work.claim is None:
        verdict = verdicts_of(state).get(work.question)
        if verdict is None or verdict.outcome == "solved":
            return False
    return work.claim in state.derived(_worth_research) or work.claim in state.derived(pursued)


def _worth_research(state: State) -> set[str | None]:
    frontier = frontier_of(state)
    parked = frontier.parked.intersection(frontier.open) - frontier.resting
    return set() if verdict_of(state).outcome == "solved" else {None, *frontier.reachable, *parked}


def proposed(state: State, duty: str, role: str, items: Iterable[o.Attached]) -> Iterator[Obligation]:
    """Work that a model asked for is tried once."""
    for item in items:
        if not history_of(state).done.get((duty, item.id)):
            top = frontier_of(state).top(item.on)
            yield Obligation(duty, role, item.id, top if state.get(o.Claim, top) else None)


def is_partial(state: State, route: o.Route) -> bool:
    """Whether it proves something that was judged true to the problem, but weaker."""
    weaker = any(verdict.relation == "weaker" for verdict in state.verdicts(route.id))
    return weaker and route.conclusion in status_of(state).proof


def partial_results(state: State) -> list[str]:
    """The established literals that workers call best or that no other one uses, the most telling first."""
    status, settled = status_of(state), progress_of(state).settled
    used = {premise for inference in status.proof.values() for premise in state.premises[inference]}
    partial = {route.conclusion for route in state.all(o.Route) if is_partial(state, route)}
    tops = [literal for literal in reversed(status.proof) if literal in partial or literal not in used]
    height: dict[str, int] = {}
    for literal, inference in status.proof.items():
        height[literal] = 1 + max((height[premise] for premise in state.premises[inference]), default=0)
    tops.sort(key=lambda literal: (literal not in partial, literal not in settled, -height[literal]))
    return [*dict.fromkeys(nominated(state) + tops)]


def focus_of(state: State) -> str:
    """Where a person last pointed. The root means everywhere."""
    return next((s.on for s in reversed(state.all(o.Steering)) if s.action == "focus"), o.ROOT)
