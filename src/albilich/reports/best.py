"""The best partial result, as it opens the report and `status`."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct

from albilich.kernel import objects as o
from albilich.kernel.filing import with_definitions
from albilich.kernel.meaning import Meanings
from albilich.kernel.outcome import strict_reviews, verdict_of
from albilich.kernel.settled import is_settled
from albilich.kernel.state import State
from albilich.kernel.status import recalled, status_of
from albilich.planning.best import nominations
from albilich.planning.exploration import explores_only
from albilich.planning.frontier import frontier_of
from albilich.planning.research import partial_results
from albilich.planning.settings import settings_of
from albilich.reports import outline as b
from albilich.reports.facts import author, sources_under

if TYPE_CHECKING:
    from albilich.reports.passages import Passages

TRIED = 30
NAMED = 6


class Best(Struct, frozen=True):
    claim: str
    statement: str
    refuted: bool
    """Whether the result is that the statement is false."""
    definitions: dict[str, str]
    reviews: int
    """The fewest that any of its steps has."""
    conditional_on: list[str]
    assumes: list[str]
    """The granted sources under it."""
    chosen_by: str | None
    left: str | None
    """In the words of whoever chose it, which nobody has checked."""
    open: list[str]
    """The unproved claims that live routes need."""

    def title(self) -> str:
        reviews = {1: "once", 2: "twice"}.get(self.reviews, f"{self.reviews} times")
        return f"Best partial result, reviewed {reviews}"

    def choice(self) -> str:
        if self.chosen_by:
            return f"That it is the best is the judgement of {self.chosen_by}."
        return "It was picked by its place among the proofs, and not for its worth."


def _best(state: State) -> Best | None:
    verdict, status, frontier = verdict_of(state), status_of(state), frontier_of(state)
    if verdict.route or settings_of(state).reviews_only or explores_only(state):
        return None
    # While answers contradict each other, none of them is a headline.
    answers = {route.conclusion for route in state.all(o.Route) if verdict.contrary}

    def is_ours(claim: str) -> bool:
        earlier = state.born[claim] < state.born[verdict.question] or state.is_imported(state.origin[claim])
        note = nominations(state).get(claim)
        return not earlier or bool(note and state.born[note.id] > state.born[verdict.question])

    candidates = (x for x in partial_results(state) if is_ours(o.claim_of(x)))
    for literal in islice(candidates, TRIED):
        if not is_settled(state, literal):
            continue
        spine, claim = status.spine(literal), state.the(o.Claim, o.claim_of(literal))
        if any(state.the(o.Inference, id).conclusion in answers for id in spine):
            continue
        note = nominations(state).get(claim.id)
        # What was said of another question, or before the problem changed, says nothing of this one.
        if note and not (state.is_current(note.id) and state.lease_of(note.id).question == verdict.question):
            note = None
        return Best(
            claim.id,
            claim.statement,
            refuted=literal != claim.id,
            definitions={id: state.the(o.Definition, id).text for id in Meanings(state, spine).of(literal)},
            reviews=min(strict_reviews(state, id) for id in spine),
            conditional_on=recalled(state, spine),
            assumes=[id for id in sources_under(state, spine) if state.standing[id] == "granted"],
            chosen_by=author(state, note.id) if note else None,
            left=note.text if note else None,
            open=[leaf for leaf in frontier.leaves if frontier.serves.get(leaf)],
        )
    return None


def best_result(state: State) -> Best | None:
    """Of an unsolved problem: the first in rank that has had all the reviews that a solution needs."""
    return state.derived(_best)


def best_blocks(say: "Passages") -> Iterator[b.Block]:
    if not (best := best_result(say.state)):
        return
    false = " The following is false." if best.refuted else ""
    yield b.para(b.strong(best.title()), " (", say.ref(best.claim), f").{false}")
    yield b.Quote(say.prose(with_definitions(say.state, say.state.the(o.Claim, best.claim))))
    if best.definitions:
        yield b.para("It is read with ", *say.refs(best.definitions), ".")
    if best.conditional_on:
        why = ", which a model recalled and nobody has checked against a document."
        yield b.para("It holds only if we may rely on ", *say.refs(best.conditional_on), why)
    if best.assumes:
        yield b.para("It assumes ", *say.refs(best.assumes), ", which the user granted.")
    yield b.para(b.em(best.choice()))
    yield from say.led(best.left, b.strong("What is left"), f", says {best.chosen_by}, unreviewed:")
    if best.open:
        more = f" and {len(best.open) - NAMED} more" if best.open[NAMED:] else ""
        yield b.para(b.strong("Still unproved"), " on the routes: ", *say.refs(best.open[:NAMED]), f"{more}.")
    elif not best.left:
        yield b.para(b.strong("What is left:"), " the problem itself.")


def best_lines(state: State) -> Iterator[str]:
    if not (best := best_result(state)):
        return
    statement = with_definitions(state, state.the(o.Claim, best.claim))
    yield f"{best.title()} ({best.claim}): {'This is FALSE: ' * best.refuted}{statement}"
    yield from (f"  Definition {id}: {text}" for id, text in best.definitions.items())
    if best.conditional_on:
        yield f"  It holds only if we may rely on the unchecked {', '.join(best.conditional_on)}."
    if best.assumes:
        yield f"  It assumes {', '.join(best.assumes)}, which you granted."
    yield f"  {best.choice()}"
    yield f"What is left, unreviewed: {best.left}" if best.left else "What is left: the problem itself."
