"""Which of a run's questions a task is for."""

from albilich.kernel import objects as o
from albilich.kernel.events import ASK
from albilich.kernel.outcome import verdict_of, verdicts_of
from albilich.kernel.state import State
from albilich.planning.exploration import ATTACK, EXPLORE, SETTLE
from albilich.planning.frontier import frontier_of
from albilich.planning.obligation import Obligation
from albilich.planning.research import focus_of, unanswered

_ASIDE = (ASK, EXPLORE, ATTACK, SETTLE)


def without_a_route(state: State) -> list[str]:
    """The open questions that no live route leads to."""
    led_to = {route.question for route in frontier_of(state).live}
    return [id for id in unanswered(state) if id not in led_to]


def question_for(state: State, work: Obligation) -> str:
    """The one that its target serves. Open questions take turns at work that serves none."""
    if len(verdicts := verdicts_of(state)) == 1 or work.duty in _ASIDE:
        return o.ROOT
    target, frontier = state.objects[work.target], frontier_of(state)
    about = state.objects[target.on] if isinstance(target, o.Attached) else target
    unsettled = unanswered(state)
    if work.duty == "write" or (about.id != o.ROOT and about.id in unsettled):
        return about.id
    routes = [about.id] if isinstance(about, o.Route) else frontier.serves.get(work.claim or "", ())
    served = [id for route in routes if (id := state.the(o.Route, route).question) in verdicts]
    if work.claim and not served:  # or its researcher would take a question for the task
        return state.lease_of(work.claim).question if state.origin[work.claim].task else o.ROOT
    if not served and (focus := focus_of(state)) != o.ROOT and focus in unsettled:
        return focus
    last = {t.question: n for n, t in enumerate(state.tasks.values()) if not (t.view or t.duty in _ASIDE)}
    choices = served or without_a_route(state) or unsettled or [verdict_of(state).question]
    return min(choices, key=lambda id: last.get(id, -1))
