"""What reports, the dashboard and `status` all pick out of a run."""

from collections.abc import Iterable

from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, HARNESS, PERSON
from albilich.kernel.identity import NOTATION
from albilich.kernel.objections import is_open
from albilich.kernel.outcome import Verdict, verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen
from albilich.kernel.terms import is_named_in
from albilich.kernel.views import whole_proof
from albilich.planning.frontier import frontier_of


def open_debts(state: State) -> list[o.Debt]:
    """The debts that still block something wanted, and not those of abandoned work."""
    unsettled, wanted = verdict_of(state).outcome == "open", frontier_of(state).reachable

    def matters(owner: o.Object) -> bool:
        if owner.id in state.retracted:
            return False
        if isinstance(owner, o.Inference):
            return not fallen(state, owner.id) or (unsettled and owner.claim in wanted)
        return unsettled or (isinstance(owner, o.Source | o.Quotation) and owner.id not in state.rejected)

    owed = [id for owner, debts in state.owed.items() if matters(state.objects[owner]) for id in debts]
    debts = (state.the(o.Debt, id) for id in sorted(owed, key=state.age.__getitem__))
    return [debt for debt in debts if is_open(state, debt)]


def last_objection(state: State, id: str) -> o.Debt:
    """To a step that waits for the user. It may be to what the step is made of, such as a definition."""
    ruled = [debt for debt, verdicts in state.closed.items() if any(x.on == id for x in verdicts)]
    return state.the(o.Debt, max([*ruled, *state.owed.get(id, ())], key=state.age.__getitem__))


def author(state: State, id: str) -> str:
    """The model, or the name of an outside worker."""
    patch = state.origin[id]
    if patch.task is None and patch.worker == patch.role:
        return {AUTHOR: "the author", PERSON: "the user", HARNESS: "Albilich"}[patch.role]
    return (patch.task and state.tasks[patch.task].model) or patch.worker


def sources_under(state: State, steps: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(source for id in steps for source in state.sources[id]))


def readings(state: State, verdict: Verdict | None = None) -> list[o.Definition]:
    """How the solution reads the terms that the problem uses: its definitions of them, flagged or not."""
    verdict = verdict or verdict_of(state)
    problem = state.the(o.Root, o.ROOT).text
    shown = whole_proof(state, verdict.route, verdict.spine).definitions if verdict.route else ()
    definitions = (state.the(o.Definition, id) for id in shown)
    return [
        d for d in definitions if d.reading or (is_named_in(d, problem) and not d.text.startswith(NOTATION))
    ]


def changes(state: State, verdict: Verdict) -> list[o.Object]:
    """What outdates an overview of this question. For a solution, only what bears on its own proof."""
    found: list[o.Object]
    if verdict.integration:
        under = [verdict.integration.on, *verdict.spine, *sources_under(state, verdict.spine)]
        found = [verdict.integration, *(item for id in under for item in state.on(id, o.Attached))]
    else:
        found = [
            *state.all(o.Debt),
            *state.all(o.Integration),
            *state.all(o.Inference),
            *state.all(o.Steering),
        ]
    grave = (x for x in found if not isinstance(x, o.Steering) or x.action in ("retract", "grant"))
    return [x for x in grave if x.id not in state.undone and not isinstance(x, o.Note | o.Signature)]


def acceptances(state: State, id: str) -> list[o.Review]:
    """The accepting reviews that an amendment has not set aside."""
    accepting = (review for review in state.on(id, o.Review) if review.verdict == "accept")
    return [review for review in accepting if state.origin[review.id].worker in state.acceptors.get(id, ())]
