"""The obligations that can be afforded, in order, or the reason that there are none."""

from msgspec import Struct
from msgspec.structs import replace

from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING, ROLES
from albilich.kernel.outcome import verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.breadth import FRESH, fresh_duty, has_free_seat, is_due, is_nearly_done, seat
from albilich.planning.checks import second_reviews
from albilich.planning.exploration import explores_only
from albilich.planning.frontier import frontier_of
from albilich.planning.history import ATTEMPTS
from albilich.planning.jobs import is_awaiting_jobs
from albilich.planning.obligation import WRITE, Obligation
from albilich.planning.prior_work import MAIN_RESULTS, PRIOR, asked_at
from albilich.planning.questions import without_a_route
from albilich.planning.research import is_researching, partial_results, why_closed
from albilich.planning.settings import settings_of
from albilich.roles.role import Work, role, role_for
from albilich.scheduler.budget import Budget
from albilich.scheduler.ranking import ranking


class Plan(Struct, frozen=True):
    offers: tuple[Obligation, ...] = ()
    """Best first, without those that are leased."""
    stop_reason: str | None = None


def is_wanted(state: State, work: Work) -> bool:
    """The one rule: work is offered only if this holds, and is cancelled once it does not."""
    return role(work.role).is_wanted(state, work)


def find_a_route() -> Obligation:
    return Obligation("route", role_for("route").name, o.ROOT)


def _is_aside(state: State, work: Obligation) -> bool:
    return work.duty in ("prove", "stress") and not frontier_of(state).serves.get(work.target)


def _owed(state: State) -> tuple[list[Obligation], list[Obligation]]:
    """What is owed now, and what is to be written at the end."""
    owed: list[Obligation] = []
    last: list[Obligation] = []
    for part in map(role, ROLES):
        writes = any(stage == WRITE for stage, _ in part.duties.values())
        (last if writes else owed).extend(work for work in part.owed(state) if part.is_wanted(state, work))
    # Claims that no route needs must not keep a route from being sought.
    aside = all(_is_aside(state, x) for x in owed if x.duty != "formalize")
    # Nor must the work on another question.
    if is_researching(state) and (aside or (frontier_of(state).live and without_a_route(state))):
        owed.append(find_a_route())
    elif is_nearly_done(state) and any(x.role in CHECKING for x in owed):
        # They would be paid for in vain if those reviews end the run.
        owed = [x for x in owed if not _is_aside(state, x)]
    return sorted(owed, key=ranking(state)), [] if explores_only(state) else last


def _with_breadth(state: State, owed: list[Obligation]) -> list[Obligation]:
    """A fresh attempt when its turn has come, and work on the whole problem for researchers who have none."""
    if not is_researching(state):
        return owed
    direct, is_free = find_a_route(), has_free_seat(state)
    more = [direct] if is_free and direct not in owed else []
    if settings_of(state).breadth and (is_free or is_due(state)):
        more.append(replace(direct, duty=fresh_duty(state)))
    return sorted(owed + more, key=ranking(state)) if more and not is_nearly_done(state) else owed


def _second_look(state: State) -> list[Obligation]:
    """At the main partial results, once nothing else can be done."""
    if verdict_of(state).integration or settings_of(state).reviews_only:
        return []
    reviews = second_reviews(state, status_of(state).spine(*partial_results(state)[:MAIN_RESULTS]))
    return [work for work in reviews if is_wanted(state, work)]


def _halted(state: State) -> Plan:
    """Only a search for prior work goes on, if it was asked for after the halt."""
    halt = [x for x in state.on(o.ROOT, o.Steering) if x.action in ("pause", "stop")][-1]
    owed = state.derived(_owed)[0] if asked_at(state) > state.born[halt.id] else []
    asked = [x for x in owed if x.duty == PRIOR and Budget(state).affords(x)]
    leased = {task.target for task in state.open_tasks.values() if task.duty == PRIOR}
    if asked or leased & {x.target for x in owed}:
        return Plan(tuple(x for x in asked if x.target not in leased))
    return Plan(stop_reason="stopped" if halt.action == "stop" else None)


def plan(state: State) -> Plan:
    if o.ROOT in state.paused:
        return _halted(state)
    budget, (owed, last) = Budget(state), state.derived(_owed)
    owed = _with_breadth(state, owed)
    why = {(x.duty, x.role): x for x in owed}
    short = {kind: reason for kind, example in why.items() if (reason := budget.exhausted(example))}
    affordable = [x for x in owed if (x.duty, x.role) not in short and not budget.ran_out(x)]
    lack = max(short.values(), default="budget" if len(affordable) < len(owed) else None)
    outcome = verdict_of(state).outcome
    awaited = [task for task in state.open_tasks.values() if is_wanted(state, task)]
    computing = not lack and is_awaiting_jobs(state)
    if not affordable and all(task.duty in ("second_review", "write") for task in awaited):
        affordable = [x for x in _second_look(state) if budget.affords(x)]
        # The write-up waits for the last reviews, which may change what there is to write.
        if not (affordable or awaited or computing):
            affordable = [x for x in last if budget.affords(x)]
    if not (affordable or awaited or computing):
        reason = outcome if outcome != "open" else lack or state.derived(why_closed)
        return Plan(stop_reason=reason)
    leased = {seat(task) for task in awaited if task.duty not in FRESH}
    return Plan(tuple(x for x in affordable if seat(x) not in leased))


def mode_of(state: State, obligation: Obligation) -> o.WorkMode | None:
    """The work mode of the approach, else the latest advice on the nearest thing that it serves."""
    if obligation.duty not in ATTEMPTS or obligation.duty in FRESH:
        return None
    if (approach := state.get(o.Advice, obligation.target)) and approach.mode:
        return approach.mode
    modes = {advice.on: advice.mode for advice in state.all(o.Advice) if advice.action == "mode"}
    above = frontier_of(state).above(obligation.claim) if modes else []
    return next((modes[id] for id in above if id in modes), None)
