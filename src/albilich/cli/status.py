"""A run's standing, in words and as an exit code."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from albilich.audit.standing import CLEAN, standing_of
from albilich.cli.output import spending
from albilich.engine.run import Run
from albilich.engine.setbacks import held_up
from albilich.kernel import objects as o
from albilich.kernel.filing import in_brief, with_definitions
from albilich.kernel.objections import deadlocks
from albilich.kernel.outcome import Verdict, verdict_of, verdicts_of
from albilich.kernel.state import State
from albilich.kernel.status import recalled, status_of
from albilich.planning.blockers import aside, blockers
from albilich.planning.contributed import current
from albilich.planning.settings import settings_of
from albilich.reports import exploration
from albilich.reports.answers import beyond_stance
from albilich.reports.best import best_lines
from albilich.reports.contributed import brief, left_out
from albilich.reports.describe import STANCES, clip, line, target_of
from albilich.reports.facts import last_objection, open_debts, readings, sources_under
from albilich.reports.prior_work import papers_needed
from albilich.scheduler.budget import tightest
from albilich.scheduler.plan import plan

EXIT_CODES = {
    "solved": 0, "conditional": 3, "budget": 4, "time": 4, "stalled": 5, "ill_posed": 5, "deadlocked": 5,
    "partial": 6, "stopped": 7, "reviewed": 8, "explored": 0, "interrupted": 130,
}  # fmt: skip

_NEXT = {
    "budget": "The budget is spent. Resume with a larger one, such as --{limit}.",
    "time": "The time is spent. Resume with a larger --max-minutes.",
    "stalled": "Repeated advice brought no progress. Give a hint with `albilich steer`, and resume.",
    "ill_posed": "Two workers find the problem ill-posed. Mend it, or give a hint, and resume.",
    "deadlocked": "Objections have gone round three times. Let the step stand with `albilich steer RUN "
    "dismiss ID`, or uphold them with `retract`, and resume.",
    "partial": "It stopped at a partial result. Resume with --completion full_proof_first.",
    "reviewed": "No review is left to do.",
    "explored": "The exploration is over. A hint on a conjecture, or on the topic, buys more work.",
    "stopped": "The user stopped it. `albilich solve` resumes it.",
}
_SHOWN = 8


def exit_code(run: Run, reason: str) -> int:
    with run.reading() as state:
        if reason == "reviewed" and (
            not settings_of(state).manuscript or standing_of(state).headline == CLEAN
        ):
            return 0
        outcome = verdict_of(state).outcome
        return EXIT_CODES.get(reason if outcome == "open" or reason == "interrupted" else outcome, 0)


def _answer(state: State, verdict: Verdict) -> Iterator[str]:
    if verdict.route:
        yield " ".join(
            filter(None, ("Answer:", STANCES[verdict.route.stance], beyond_stance(verdict.route)))
        ).rstrip()
        yield from (f"Reading: {reading.text}" for reading in readings(state, verdict))
        yield f"Proved: {with_definitions(state, state.the(o.Claim, verdict.route.conclusion))}"
    if standard := [id for id in sources_under(state, verdict.spine) if state.standing[id] == "standard"]:
        yield f"It uses {', '.join(standard)}: known to the reviewers, not checked against a text."
    if sources := recalled(state, verdict.spine):
        yield f"It rests on {', '.join(sources)}, which nobody has checked against a text."
    if verdict.contrary:
        yield f"An integrated route is held back by {', '.join(verdict.contrary)}."


def verdict_lines(run: Run) -> list[str]:
    with run.reading() as state:
        verdict, reason = verdict_of(state), plan(state).stop_reason
        lines = [f"Outcome: {verdict.outcome}" + (" (a replay)" if settings_of(state).replay else "")]
        if settings_of(state).manuscript:
            lines = standing_of(state).lines(_SHOWN)
        lines += best_lines(state)
        verdicts = verdicts_of(state)
        for id, each in verdicts.items():
            if len(verdicts) > 1:
                lines.append(f"{id} is {each.outcome}: {clip(state.the(o.Root, id).text, 100)}")
            lines += (f"{'  ' if len(verdicts) > 1 else ''}{x}" for x in _answer(state, each))
        if reason and not verdict.route:
            lines.append(_NEXT[reason].format(limit=tightest(state).replace("_", "-")))
        if reason == "ill_posed":
            lines.append(state.notes(o.ROOT, "ill_posed")[-1].text)
        for id in deadlocks(state):
            lines += [f"  {line(state, x, 300)}" for x in (state.objects[id], last_objection(state, id))]
        lines += exploration.lines(state)
        if state.asked.tokens:
            lines.append(f"Questions: {spending(state.asked)}, apart from the budget")
        lines += papers_needed(state, run.path)
        if state.lost.tokens:
            lines.append(f"Broken requests: counted at their worst, as {spending(state.lost)}")
        used = f", {spending(state.spent)}" if state.spent.tokens else ""
        return [*lines, f"Work: {len(state.tasks)} tasks{used}, {state.seconds / 60:.1f} minutes"]


def _listing(
    state: State, title: str, items: Sequence[o.Object], why: Mapping[str, str] = {}
) -> Iterator[str]:
    if items:
        yield f"\n{title}:"
    for item in items[:_SHOWN]:
        told = line(state, item, 120, in_brief(state, item) if isinstance(item, o.Claim | o.Source) else None)
        yield f"  {told}" + (f" [It {why[item.id]}.]" if item.id in why else "")
    if len(items) > _SHOWN:
        yield f"  and {len(items) - _SHOWN} more"


def status_lines(run: Run) -> list[str]:
    with run.reading() as state:
        lines = verdict_lines(run)
        counts = Counter(status_of(state).of(claim.id) for claim in state.all(o.Claim))
        # An audit's verdicts are about the author's proofs, and a mended claim would contradict them.
        if not (audit := settings_of(state).manuscript):
            lines.append("Claims: " + (", ".join(f"{n} {status}" for status, n in counts.items()) or "none"))
        lines.append(f"Now: {(now := run.activity()).text}")
        running = (state.tasks[id] for id in now.running)
        lines += [f"Running: {t.id}, {t.role} on {target_of(t)}, by {t.worker}" for t in running]
        lines += [
            f"Computing: {x['id']}, {x['progress']}: {clip(x['question'], 80)}" for x in run.jobs(live=True)
        ]
        for setback in held_up(run.desk.store, state):
            at = time.strftime("%a %H:%M:%S", time.localtime(setback["at"]))
            lines.append(f"Held up: {setback['task']}, {at}: {setback['text']}")
        for text in map(brief, current(state)):
            lines += [f"Waits for a reader: {text['file']}"] * (not text["entered"])
            lines += left_out(text, _SHOWN)
        lines += _listing(state, "Routes", state.all(o.Route)[::-1])
        if verdict_of(state).outcome == "open" and not audit:
            why = blockers(state)
            lines += _listing(state, "What blocks the rest", [state.objects[id] for id in why], why)
            lines += _listing(state, "Open, and needed by no route", [state.objects[x] for x in aside(state)])
        return [*lines, *_listing(state, "Open debts", open_debts(state))]
