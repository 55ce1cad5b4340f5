"""Checking a run again with no model: its log, its quotations and, if asked, its computations."""

from collections.abc import Iterator
from typing import Any

from albilich.engine.desk import Desk
from albilich.engine.job_progress import Tell
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.outcome import verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.store.check import check_log, head_in_format_1
from albilich.store.log import digest


def check(desk: Desk) -> State:
    """Raises AlbilichError at the first thing that does not hold."""
    state = check_log(desk.store)
    for quotation in state.all(o.Quotation):
        with desk.store.reading():
            text = desk.library.get(quotation.document).text
        if (
            digest(text) != quotation.digest
            or quotation.before + quotation.passage + quotation.after not in text
        ):
            raise AlbilichError(f"{quotation.id} is not in {quotation.document} as the run now holds it.")
    return state


def _rerun_all(desk: Desk, state: State, tell: Tell) -> Iterator[tuple[str, bool, bool]]:
    """Repeat each computation under the result, or under every partial result, and each Lean proof.

    Gives its id, whether its results came again, and whether all its output did.
    """
    spine = verdict_of(state).spine or status_of(state).proof.values()
    for id in dict.fromkeys(job for inference in spine for job in state.computations[inference]):
        same, outcome = desk.jobs.run_again(id, tell)
        yield id, same, digest(outcome.output) == state.on(id, o.Result)[0].output
    yield from ((id, same, same) for id, same in desk.prover.recheck(state))


def findings(desk: Desk, rerun: bool, tell: Tell) -> dict[str, Any]:
    state, rows = check(desk), desk.store.rows()
    repeated = list(_rerun_all(desk, state, tell)) if rerun else []
    return {
        "valid": all(same for _, same, _ in repeated),
        "events": len(rows),
        "head": rows[-1][3],
        "head_in_format_1": head_in_format_1(rows),
        "outcome": verdict_of(state).outcome,
        "rerun": {id: same for id, same, _ in repeated},
        "varied": [id for id, same, whole in repeated if same and not whole],
    }
