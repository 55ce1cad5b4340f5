"""Finds routes, and proves claims."""

from collections.abc import Iterator

from albilich.audit.edition import to_repair
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.outcome import verdict_of
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.kernel.status import recalled
from albilich.planning.best import nominations
from albilich.planning.breadth import FRESH
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.jobs import callbacks
from albilich.planning.obligation import PLAN, RESEARCH, Obligation
from albilich.planning.progress import progress_of
from albilich.planning.research import (
    is_researching,
    proposed,
    still_matters,
    why_closed,
)
from albilich.planning.settings import settings_of
from albilich.roles._arguments import Attempt, attempt_packet, attempt_patch
from albilich.roles._breadth import fresh_ask
from albilich.roles._jobs import callback_ask
from albilich.roles._packet import Packet
from albilich.roles.role import Role

NAME = "researcher"


def approaches(state: State) -> Iterator[Obligation]:
    return proposed(state, "approach", NAME, (x for x in state.all(o.Advice) if x.action == "approach"))


def _owed(state: State) -> Iterator[Obligation]:
    verdict = verdict_of(state)
    yield from callbacks(state)
    if is_researching(state):
        yield from approaches(state)
        yield from (Obligation("prove", NAME, claim, claim) for claim in frontier_of(state).leaves)
    elif verdict.integration and verdict.outcome == "conditional" and not state.derived(why_closed):
        # A hint is how a person asks for a proof that does without the recalled sources.
        hints = [state.born[s.id] for s in state.all(o.Steering) if s.action == "hint"]
        if max([0, *hints]) > max(
            [state.born[verdict.integration.id], *history_of(state).done["route", o.ROOT]]
        ):
            yield Obligation("route", NAME, o.ROOT)
    yield from (Obligation("prove", NAME, claim, claim) for claim in to_repair(state))


def _ask(state: State, lease: Lease, texts: Texts) -> str:
    if lease.duty == "callback":
        return callback_ask(state, lease, texts)
    if lease.duty in FRESH:
        return fresh_ask(state, lease)
    if lease.duty == "approach":
        goal = f"the claim `{lease.claim}`" if lease.claim else "the problem"
        then = "If it fails, find out why, and go on to the best idea that this suggests."
        seen = state.lease_of(lease.target).base
        if later := [id for id in nominations(state) if state.born[id] > seen]:
            then += (
                f" Its author had not seen {', '.join(f'`{id}`' for id in later[:5])}. If that outdates it, "
                "take the best next step from there instead."
            )
        return f"Try this approach to {goal}:\n\n{fenced(state.the(o.Advice, lease.target).text)}\n\n{then}"
    if lease.duty == "advise":
        return " ".join(
            [*progress_of(state).triggers(), "Step back, and attack the problem by a new method."]
        )
    if lease.claim is None:
        sources = recalled(state, verdict_of(state).spine)
        without = f" A proof on file rests on {', '.join(sources)}: do without." if sources else ""
        return "Settle the problem, or get nearer to it than anyone here has." + without
    deepest = frontier_of(state).depth[lease.claim] >= settings_of(state).max_depth
    limit = " Leave no lemma open: reductions may nest no deeper." if deepest else ""
    failures = len(history_of(state).failures.get(lease.claim, ()))
    again = (
        f" {failures} attempts have failed. If it is out of your reach too, prove what you can of it, "
        "or reach what it serves by another way."
    )
    return f"Prove the claim `{lease.claim}`, or refute it if it is false.{again * (failures > 1)}{limit}"


ROLE = Role(
    name=NAME,
    duties={
        "callback": (PLAN, 1),
        "approach": (RESEARCH, 2),
        "prove": (RESEARCH, 3),
        "route": (RESEARCH, 5),
        **dict.fromkeys(FRESH, (RESEARCH, 5)),
    },
    owed=_owed,
    is_wanted=still_matters,
    kits=("state", "cas", "library"),
    supplements=lambda *_: ["_arguments", "_computations", "_notebook"],
    packet=lambda state, lease, texts: attempt_packet(Packet(state, lease), _ask(state, lease, texts)),
    piecemeal=True,
    reply=Attempt,
    patch=attempt_patch,
)
