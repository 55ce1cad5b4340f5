"""What a run was asked: the problem as it now reads, and any further questions."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.outcome import verdicts_of
from albilich.kernel.signatures import signers
from albilich.reports import outline as b
from albilich.reports.passages import Passages, count

_MARKS = {
    "solved": b.Mark("good", "solved"),
    "conditional": b.Mark("conditional", "solved only conditionally"),
    "open": b.Mark("open", "not solved"),
}


def title(say: Passages, question: str) -> str:
    number = [*verdicts_of(say.state)].index(question) + 1
    return "The problem" if question == o.ROOT else f"Question {number}"


def asked(say: Passages) -> Iterator[b.Block]:
    """The question that is being told of."""
    state, id = say.state, say.verdict.question
    yield b.Heading(title(say, id), anchor=id)
    yield b.Quote(say.problem() if id == o.ROOT else say.prose(state.the(o.Root, id).text))
    if id == o.ROOT and (amendments := state.all(o.Amendment)):
        times = "" if len(amendments) == 1 else f" {count(len(amendments), 'time')}"
        yield b.para(f"The user has amended it{times}. No review from before counts towards a solution.")
    if names := signers(state, id):
        yield b.para(f"Its reading was signed off by {', '.join(names)}.")


def outcomes(say: Passages) -> Iterator[b.Block]:
    """A line for each question, if there are several."""
    verdicts = verdicts_of(say.state)
    if len(verdicts) > 1:
        yield b.para(f"This run has {len(verdicts)} questions. The problem comes first.")
        yield from b.bullets(
            b.para(b.Ref(id, title(say, id)), ": ", _MARKS[verdict.outcome], ".")
            for id, verdict in verdicts.items()
        )
