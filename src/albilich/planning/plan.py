"""The obligations that can be afforded, in order, or the reason that there are none."""

from msgspec import Struct

from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING
from albilich.kernel.events import Lease
from albilich.kernel.outcome import flaws, verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen, status_of, withdrawn
from albilich.planning.audit import audit_work
from albilich.planning.budget import Budget
from albilich.planning.formal import formal_work
from albilich.planning.frontier import frontier_of
from albilich.planning.history import ATTEMPTS
from albilich.planning.obligations import (
    FIND_A_ROUTE,
    WRITE_UP,
    Obligation,
    checks,
    closing,
    is_partial,
    research,
)
from albilich.planning.progress import progress_of
from albilich.planning.ranking import ranking
from albilich.planning.settings import settings_of


class Plan(Struct, frozen=True):
    offers: tuple[Obligation, ...] = ()
    """Best first, without those that are leased."""
    stop_reason: str | None = None


def _research_closed(state: State) -> str | None:
    if settings_of(state).reviews_only:
        return "reviewed"
    partial_ok = settings_of(state).completion == "partial_ok"
    if partial_ok and any(is_partial(state, route) for route in state.all(o.Route)):
        return "partial"
    if progress_of(state).is_ill_posed():
        return "ill_posed"
    return "stalled" if progress_of(state).stalled else None


def _owed(state: State) -> list[Obligation]:
    owed = checks(state)
    if not _research_closed(state):
        owed += research(state)
        if not owed and verdict_of(state).outcome == "open":
            owed = [FIND_A_ROUTE]
    owed += [*audit_work(state), *formal_work(state)]
    return sorted(owed, key=ranking(state))


def plan(state: State) -> Plan:
    if o.ROOT in state.paused:
        stopped = [s for s in state.on(o.ROOT, o.Steering) if s.action in ("pause", "stop")][
            -1
        ].action == "stop"
        return Plan(stop_reason="stopped" if stopped else None)
    budget, owed = Budget(state), state.derived(_owed)
    why = {(x.duty, x.role): x for x in owed}
    short = {kind: reason for kind, example in why.items() if (reason := budget.exhausted(example))}
    affordable = [x for x in owed if (x.duty, x.role) not in short]
    outcome = verdict_of(state).outcome
    awaited = [task for task in state.open_tasks.values() if not is_pointless(state, task)]
    if not affordable and all(task.duty in ("second_review", "write") for task in awaited):
        last = [x for x in closing(state) if not budget.exhausted(x)]
        # The writer waits for the last reviews, which may change what there is to write.
        affordable = [x for x in last if x != WRITE_UP or (len(last) == 1 and not awaited)]
    if not affordable and not awaited:
        reason = outcome if outcome != "open" else max(short.values(), default=_research_closed(state))
        return Plan(stop_reason=reason)
    leased = {(task.role, task.target) for task in state.open_tasks.values()}
    return Plan(tuple(x for x in affordable if (x.role, x.target) not in leased))


def is_pointless(state: State, task: Lease) -> bool:
    """Whether nothing that this open task could bring is still wanted."""
    if task.role == "integration_verifier":
        return bool(flaws(state, state.the(o.Route, task.target), task.spine))
    if task.role in CHECKING:
        return fallen(state, task.target) if task.target in state.premises else withdrawn(state, task.target)
    if task.role == "formalizer":
        return task.target not in status_of(state).proof
    if task.role == "reader":
        return task.target not in settings_of(state).sections
    if task.role == "writer":
        return False
    if verdict_of(state).outcome == "solved":
        return True
    if task.claim is None or task.duty not in (*ATTEMPTS, "request"):
        return False
    # An adversary is also sent against claims that are settled, when their results conflict.
    conflict = task.duty == "stress" and (
        task.claim in status_of(state).disputed or verdict_of(state).contrary
    )
    return task.claim not in frontier_of(state).reachable and not conflict


def mode_of(state: State, obligation: Obligation) -> o.WorkMode | None:
    """The work mode of the approach, else the advisor's latest word on the nearest thing that it serves."""
    if obligation.duty not in ATTEMPTS:
        return None
    if (approach := state.get(o.Advice, obligation.target)) and approach.mode:
        return approach.mode
    modes = {advice.on: advice.mode for advice in state.all(o.Advice) if advice.action == "mode"}
    above = frontier_of(state).above(obligation.claim) if modes else []
    return next((modes[id] for id in above if id in modes), None)
