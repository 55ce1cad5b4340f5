"""What a researcher is told of the user's own mathematics, and of how the problem was read to them."""

from collections.abc import Iterator, Sequence

from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.planning.contributed import current
from albilich.planning.interpretation import interpretation_of
from albilich.reports.contributed import results
from albilich.roles._packet import Packet


def _interpretation(state: State) -> Iterator[str]:
    if said := interpretation_of(state):
        terms = (f"{term}: {meaning}" for term, meaning in said.terms.items() if meaning)
        title = "How the problem was read to the user. Its own text prevails, and you must define a `reading`"
        yield f"# {title}\n\n{fenced(chr(10).join([said.asked, *terms]))}"


def from_the_user(p: Packet, own: Sequence[str], above: Sequence[str]) -> Iterator[str]:
    """`own` is what the task is about, and `above` what that serves."""
    state, offers = p.state, current(p.state)
    yield from _interpretation(state)
    # A draft's prose bears on the result that it follows, and an added note on all beneath its subject.
    notes = [note for note in p.notes([*own, *above], "aside") if not note.where or note.on in own]
    notes = sorted(notes, key=lambda note: bool(note.where))
    yield from p.whole("The user's notes, which nobody has checked", notes, 0.25)
    # One who seeks a route needs the whole draft. Else only a later addition may be new to it.
    wanted = (x for x in reversed(offers) if not (p.lease.claim and x.is_draft))
    claims = dict.fromkeys(id for offer in wanted for id in reversed(results(state, offer)))
    title = "The user's own claims, last first. Cite them, or name one as a route's conclusion, as they stand"
    yield from p.whole(title, p.objects(claims), 0.05 if p.lease.claim else 0.2)
