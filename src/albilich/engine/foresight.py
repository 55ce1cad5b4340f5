"""What a direction would do to the results, found by giving it to a copy of the run."""

from collections.abc import Mapping

import msgspec

from albilich.engine import questions, steering
from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.commit import commit
from albilich.kernel.events import Patch
from albilich.kernel.outcome import verdicts_of
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.store.timeline import Timeline


class Changes(msgspec.Struct, frozen=True):
    """Each as it is, and as it would be."""

    outcomes: dict[str, tuple[str, str]]
    """By question."""
    claims: dict[str, tuple[str, str]]


def _standing(state: State, claim: str) -> str:
    status = status_of(state)
    return status.of(claim).replace("_", " ") + " (conditionally)" * bool(status.conditional_on(claim))


def _changed(pairs: Mapping[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    return {id: (old, new) for id, (old, new) in pairs.items() if old != new}


def foresee(timeline: Timeline, action: str, target: str | None, text: str) -> Changes:
    """Raises Rejected if the direction would be refused."""
    before, after = timeline.state, timeline.at(timeline.state.revision)
    amends = action == "amend"
    operations = (
        questions.amendment(after, text) if amends else steering.direction(after, action, target, text)
    )
    commit(after, Patch(PERSON, PERSON, after.revision, tuple(operations)))
    then = {id: verdict.outcome for id, verdict in verdicts_of(after).items()}
    outcomes = {id: (x.outcome, then.get(id, "withdrawn")) for id, x in verdicts_of(before).items()}
    claims = {x.id: (_standing(before, x.id), _standing(after, x.id)) for x in before.all(o.Claim)}
    return Changes(_changed(outcomes), _changed(claims))
