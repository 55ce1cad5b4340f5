"""What is known, and still to be found out, about the literature around a run's results."""

from collections.abc import Sequence

from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.numbering import Numbering
from albilich.kernel.outcome import verdicts_of
from albilich.kernel.state import State
from albilich.kernel.status import recalled, status_of
from albilich.planning.research import partial_results
from albilich.planning.settings import settings_of

PRIOR = "prior"
"""The duty."""
MAIN_RESULTS = 3
RETRACTION_CHECK = "retraction check"
"""The worker in whose name the harness records a retraction."""


def main_results(state: State) -> list[str]:
    """The conclusion of each solution and, while any question is open, the first few partial results."""
    routes = [verdict.route for verdict in verdicts_of(state).values()]
    partial = [] if all(routes) else partial_results(state)[:MAIN_RESULTS]
    return [*dict.fromkeys([*(x.conclusion for x in routes if x), *map(o.claim_of, partial)])]


def searchable_since(state: State) -> int:
    """The revision at which the library or outside search last changed, which earns new tries."""
    return max(state.born[s.id] for s in state.all(o.Setting) if s.values.keys() & {"library", "online"})


def surveys(state: State) -> dict[str, o.Survey]:
    """The latest on each claim."""
    return {survey.on: survey for survey in state.all(o.Survey)}


def asked_at(state: State) -> int:
    """The revision at which prior work was last asked for."""
    return max((state.born[s.id] for s in state.all(o.Setting) if s.values.get("prior_work")), default=0)


def pending(state: State) -> list[str]:
    """The settled claims on which a search is asked for. Asking again repeats one that can now find more."""
    if not (wanted := settings_of(state).prior_work):
        return []
    done, proof, asked = surveys(state), status_of(state).proof, asked_at(state)

    def is_owed(claim: str) -> bool:
        if not (survey := done.get(claim)):
            return True
        outdated = survey.failed or state.lease_of(survey.id).base < searchable_since(state)
        return bool(outdated) and state.born[survey.id] < asked

    return [claim for claim in wanted if (claim in proof or o.NOT + claim in proof) and is_owed(claim)]


def request(state: State, claims: Sequence[str]) -> tuple[list[str], list[o.Operation]]:
    """The claims meant, and the record that asks for them. It is logged again, as that earns a new try."""
    wanted, proof = [*dict.fromkeys(map(o.claim_of, claims))] or main_results(state), status_of(state).proof
    if unsettled := [claim for claim in wanted if not {claim, o.NOT + claim} & proof.keys()]:
        raise AlbilichError(f"{unsettled[0][:80]} is not a claim that is verified or refuted.")
    values = {"prior_work": [*dict.fromkeys([*settings_of(state).prior_work, *wanted])]}
    return wanted, [o.Setting(Numbering(state)(o.Setting), values)] if wanted else []


def needed(state: State) -> list[o.Source]:
    """The sources that keep a solution conditional."""
    steps = (id for verdict in verdicts_of(state).values() for id in verdict.spine)
    return [state.the(o.Source, id) for id in recalled(state, steps)]


def retraction_of(state: State, source: str) -> str:
    """A sentence, if the work that it was taken from is withdrawn."""
    notes = state.notes(source, "doubt")
    return next((note.text for note in notes if state.origin[note.id].worker == RETRACTION_CHECK), "")
