"""Looks for counterexamples, and for the faulty step when results conflict."""

from collections.abc import Iterator

from albilich.audit.edition import doubted
from albilich.kernel.events import Lease
from albilich.kernel.outcome import verdict_of
from albilich.kernel.state import State
from albilich.planning.checks import in_conflict
from albilich.planning.exploration import ATTACK
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.obligation import RESEARCH, Obligation
from albilich.planning.research import (
    is_researching,
    still_matters,
)
from albilich.planning.settings import settings_of
from albilich.roles._arguments import Attempt, attempt_packet, attempt_patch
from albilich.roles._contribution import (
    Challenge,
    challenged,
)
from albilich.roles._packet import Packet
from albilich.roles.role import Role, Work
from albilich.tasks.schema import Many

NAME = "adversary"


class Reply(Attempt, frozen=True):
    challenges: Many[Challenge] = ()


def _targets(state: State) -> Iterator[str]:
    history = history_of(state)
    yield from (claim for claim in doubted(state) if not history.done.get(("stress", claim)))
    if not is_researching(state):
        return
    for claim in filter(history.failures.__contains__, frontier_of(state).leaves):
        # After the first failure, the fourth, the sixteenth, and so on.
        if len(history.failures[claim]) >> 2 * len(history.done["stress", claim]):
            yield claim
    for claim in state.derived(in_conflict):
        latest = max([state.born[claim], *(state.born[i.id] for i in state.all_sides(claim))])
        if max([0, *history.done["stress", claim]]) < latest:
            yield claim


def _is_wanted(state: State, work: Work) -> bool:
    conflict = verdict_of(state).outcome != "solved" and work.claim in state.derived(in_conflict)
    return conflict or still_matters(state, work)


def _ask(state: State, lease: Lease) -> str:
    if lease.duty == ATTACK:
        return (
            f"The conjecture `{lease.claim}` was guessed from examples. Before anyone tries to prove it, "
            "try to refute it: on degenerate cases, and well beyond its evidence. Add no route."
        )
    if settings_of(state).manuscript:
        return (
            f"A paper's proof of `{lease.claim}` was rejected. Try small cases: is the statement itself "
            "false? Send a counterexample or a note, and no repair."
        )
    if lease.claim in frontier_of(state).open:
        return f"Try to refute the claim `{lease.claim}`, which has resisted proof."
    return f"Accepted results about `{lease.claim}` conflict. Find the faulty step, and challenge it."


ROLE = Role(
    name=NAME,
    duties={"stress": (RESEARCH, 4)},
    owed=lambda state: (Obligation("stress", NAME, claim, claim) for claim in _targets(state)),
    is_wanted=_is_wanted,
    kits=("state", "cas", "library"),
    supplements=lambda *_: ["_arguments", "_computations", "_notebook"],
    packet=lambda state, lease, _: attempt_packet(Packet(state, lease), _ask(state, lease)),
    piecemeal=True,
    reply=Reply,
    patch=lambda filing, reply: (*attempt_patch(filing, reply), *challenged(filing, reply.challenges)),
)
