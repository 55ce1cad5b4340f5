"""Writes the overview that opens the report."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.meaning import definitions_for
from albilich.kernel.outcome import Verdict, verdicts_of
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.kernel.status import recalled
from albilich.planning.obligation import WRITE, Obligation
from albilich.planning.settings import settings_of
from albilich.roles._contribution import BestResult, nominated
from albilich.roles._packet import Packet
from albilich.roles.role import Role
from albilich.tasks.schema import Many, Record, Text

NAME = "writer"


class Reply(Record, frozen=True):
    bare = True

    summary: Text
    best_results: Many[BestResult] = ()


def _owed(state: State) -> list[Obligation]:
    return [Obligation("write", NAME, id) for id, x in verdicts_of(state).items() if _is_outdated(state, x)]


def _is_outdated(state: State, verdict: Verdict) -> bool:
    news: list[o.Object]
    if verdict.integration:
        # An overview that calls the result conditional is out of date once its sources are settled.
        sources = {source for id in verdict.spine for source in state.sources[id]}
        sources |= {quotation.id for source in sources for quotation in state.on(source, o.Quotation)}
        news = [
            verdict.integration,
            *(x for s in sources for x in (*state.on(s, o.Review), *state.on(s, o.Steering))),
        ]
    else:
        news = [*state.all(o.Claim)[-1:], *state.all(o.Review)[-1:]]
    texts = (text for text in state.on(verdict.question, o.Exposition) if state.is_current(text.id))
    written = max([0, *(state.lease_of(text.id).base for text in texts)])
    return not settings_of(state).reviews_only and any(state.born[item.id] > written for item in news)


def _packet(state: State, lease: Lease, _: Texts) -> Iterator[str]:
    p, verdict = Packet(state, lease), verdicts_of(state)[lease.question]
    if verdict.route is None:
        yield "# Your task\n\nThe problem is NOT solved. Write the overview of the partial results."
        yield from p.state_of_work()
        return
    sources = recalled(state, verdict.spine)
    how = f"solved on condition of the unchecked sources {', '.join(sources)}" if sources else "solved"
    yield f"# Your task\n\nThe problem is {how}. Write the overview.\n\n{fenced(verdict.route.text)}"
    spine = [state.the(o.Inference, id) for id in reversed(verdict.spine)]
    claims = [state.the(o.Claim, inference.claim) for inference in spine]
    yield from p.listed("The claims, conclusion first", claims, 6_000, 1_500)
    yield from p.listed("Definitions", p.objects(definitions_for(state, verdict.spine)), 5_000, 2_500)
    yield from p.listed("Referees' remarks", p.notes([verdict.route.id, *verdict.spine], "remark"), 1_500)
    yield from p.listed("The arguments", spine, p.room, max(3_000, p.room // len(spine) - 200))


ROLE = Role(
    name=NAME,
    duties={"write": (WRITE, 1)},
    owed=_owed,
    is_wanted=lambda state, work: work.target not in state.undone,
    kits=("state",),
    packet=_packet,
    reply=Reply,
    patch=lambda filing, reply: [
        o.Exposition(filing.id(o.Exposition), filing.lease.target, reply.summary),
        *nominated(filing, reply.best_results, ()),
    ],
)
