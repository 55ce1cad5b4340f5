"""The run at a glance, as plain data."""

from collections import Counter
from typing import Any

import msgspec

from albilich.engine.activity import Activity
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Usage
from albilich.kernel.objections import deadlocks
from albilich.kernel.outcome import Verdict, spine_of, verdict_of, verdicts_of
from albilich.kernel.state import State
from albilich.kernel.status import recalled, status_of
from albilich.planning.blockers import blockers
from albilich.planning.contributed import current
from albilich.planning.history import history_of
from albilich.planning.prior_work import needed, surveys
from albilich.planning.settings import settings_of
from albilich.reports.best import best_result
from albilich.reports.contributed import brief
from albilich.reports.describe import route_status, source_status
from albilich.reports.exploration import findings
from albilich.reports.facts import author, open_debts, readings
from albilich.scheduler.plan import plan


def lifecycles(state: State) -> dict[str, str]:
    """Of the claims that are not simply `active`."""
    spines = (id for integration in state.integrations.values() for id in spine_of(state, integration))
    return (
        {id: "paused" for id in state.paused if state.get(o.Claim, id)}
        | dict.fromkeys(filter(status_of(state).is_superseded, state.successor), "superseded")
        | {state.the(o.Inference, id).claim: "integrated" for id in spines}
    )


def usage_fields(usage: Usage) -> dict[str, Any]:
    return {name: getattr(usage, name) for name in ("fresh", "cached", "output", "tokens", "cost")}


def _audit(state: State, texts: Texts) -> Any:
    from albilich.audit.lines import located
    from albilich.audit.standing import standing_of

    return msgspec.to_builtins({"audit": located(state, texts), "audit_summary": standing_of(state)})


def _achievements(state: State) -> dict[str, Any]:
    remembered = (note for note in state.all(o.Note) if note.kind == "remembered")
    return {
        "best": msgspec.to_builtins(best_result(state)),
        "research_tasks": len(history_of(state).research),
        "duties": dict(Counter(state.tasks[id].duty for id in state.applied)),
        "remembered": [
            {"task": state.origin[note.id].task, "by": author(state, note.id), "text": note.text}
            for note in remembered
        ],
    }


def _outcome(state: State, verdict: Verdict) -> dict[str, Any]:
    return {
        "outcome": verdict.outcome,
        "stance": verdict.route and verdict.route.stance,
        "answer": verdict.route and verdict.route.answer,
        "route": verdict.route and verdict.route.id,
        "conditional_on": recalled(state, verdict.spine),
        "readings": [{"id": d.id, "text": d.text} for d in readings(state, verdict)],
        "contrary": list(verdict.contrary),
    }


def summary(state: State, texts: Texts, now: Activity) -> dict[str, Any]:
    audit = _audit(state, texts) if settings_of(state).manuscript else {}
    status, verdict, lifecycle = status_of(state), verdict_of(state), lifecycles(state)
    literature = {
        "papers_needed": {source.id: source.location for source in needed(state)},
        "prior_work": msgspec.to_builtins(surveys(state)),
    }
    outcomes = {id: _outcome(state, each) | literature for id, each in verdicts_of(state).items()}
    return {
        **outcomes[verdict.question],
        "question": verdict.question,
        "questions": [
            {"id": id, "text": state.the(o.Root, id).text, **outcome} for id, outcome in outcomes.items()
        ],
        "deadlocked": deadlocks(state),
        "stop_reason": plan(state).stop_reason,
        "revision": state.revision,
        "claims": {
            claim.id: {
                "status": status.of(claim.id),
                "lifecycle": lifecycle.get(claim.id, "active"),
                "conditional_on": status.conditional_on(claim.id),
            }
            | ({"lean": found.version} if (found := status.certificate(claim.id)) else {})
            for claim in state.all(o.Claim)
        },
        "routes": {route.id: route_status(state, route) for route in state.all(o.Route)},
        "sources": {id: source_status(state, id) for id in state.standing},
        "open_debts": [
            {"id": d.id, "owner": d.on, "kind": d.kind, "text": d.text} for d in open_debts(state)
        ],
        "contributions": list(map(brief, current(state))),
        "tasks": len(state.tasks),
        "running": [
            {"id": task.id, "role": task.role, "target": task.target, "worker": task.worker}
            for task in map(state.tasks.__getitem__, now.running)
        ],
        "activity": {"phase": now.phase, "text": now.text},
        "blockers": {} if audit or verdict.route else blockers(state),
        "usage": usage_fields(state.spent),
        "lost": usage_fields(state.lost),
        "asked": usage_fields(state.asked),
        "explorations": msgspec.to_builtins([*findings(state, texts)]),
        "seconds": round(state.seconds, 1),
        "settings": dict(state.settings),
        **_achievements(state),
        **audit,
    }
