"""Says how it reads the problem, so that the user can correct it before research is paid for."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from msgspec import Meta

from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.outcome import verdict_of
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.planning.interpretation import Interpretation, awaits_interpretation, interpretation_note
from albilich.planning.obligation import PLAN, Obligation
from albilich.planning.research import why_closed
from albilich.planning.settings import settings_of
from albilich.roles.role import Filing, Role
from albilich.tasks.schema import Many, Record

NAME = "interpreter"
Short = Annotated[str, Meta(min_length=1, max_length=2_000)]


class Term(Record, frozen=True):
    body = "meaning"
    headings: ClassVar = {"Term": "term"}

    term: Short
    meaning: Annotated[str, Meta(max_length=2_000)] = ""


class Reply(Record, frozen=True):
    summary: Short
    terms: Many[Term] = ()
    missing: Many[Short] = ()
    doubts: Many[Short] = ()


def _is_wanted(state: State, _: object = None) -> bool:
    return awaits_interpretation(state) and not (verdict_of(state).integration or state.derived(why_closed))


def _packet(state: State, lease: Lease, _: Texts) -> Iterator[str]:
    if held := settings_of(state).library:
        yield f"# The documents in the library\n\n{fenced(', '.join(held[:100]))}"
    yield "# Your task\n\nSay how you read the problem."


def _patch(filing: Filing, reply: Reply) -> Iterator[o.Note]:
    state = filing.state
    if any(state.born[x.id] > filing.lease.base for x in state.all(o.Amendment)):
        raise Rejected(["the problem was amended meanwhile: release this task"])
    terms = {x.term: x.meaning for x in reply.terms}
    yield interpretation_note(
        state, filing.id(o.Note), Interpretation(reply.summary, terms, reply.missing, reply.doubts)
    )


ROLE = Role(
    name=NAME,
    duties={"interpret": (PLAN, 0)},
    owed=lambda _: [Obligation("interpret", NAME, o.ROOT)],
    is_wanted=_is_wanted,
    packet=_packet,
    reply=Reply,
    patch=_patch,
)
