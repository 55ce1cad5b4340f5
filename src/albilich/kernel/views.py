"""What a checker sees: a function of the state and the target alone."""

from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec.structs import replace

from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, reviewer_of
from albilich.kernel.computations import files_text
from albilich.kernel.contrary import opposing, refutations, rivals
from albilich.kernel.events import Lease, View
from albilich.kernel.meaning import (
    Meanings,
    definitions_for,
    definitions_of_answer,
    handed_on,
    sense_of,
    statement_of,
)
from albilich.kernel.objections import debts_to_rule_on, quotations_for
from albilich.kernel.outcome import spine_of
from albilich.kernel.pages import pages_for
from albilich.kernel.state import State
from albilich.kernel.status import Status, fallen

CONTEXT = 300_000
"""The characters of a proof that one verifier reads."""


def judged_for(state: State, target: str) -> str:
    """A source is judged by its quotation, unless it is itself challenged."""
    quotation = None if target in state.owed else state.quotation(target)
    return quotation.id if quotation else target


def spine_for(state: State, target: str) -> tuple[str, ...]:
    """The proof along a route, if it has one."""
    route = state.get(o.Route, target)
    status = route and Status(state, [route.conclusion])
    return status.spine(route.conclusion) if route and status and route.conclusion in status.proof else ()


def with_view(state: State, lease: Lease) -> Lease:
    """A task with all that its checker is shown. It stays as it is if there is nothing for it to judge."""
    target, spine = state.objects[lease.target], spine_for(state, lease.target)
    if reviewer_of(target) != lease.role or (isinstance(target, o.Route) and not spine):
        return lease
    view = _view(state, state.objects[judged_for(state, lease.target)], spine)
    view = replace(view, pages=pages_for(state, view))
    route = state.get(o.Route, target.on if isinstance(target, o.Integration) else target.id)
    debts, question = debts_to_rule_on(state, view.judged), route.question if route else o.ROOT
    return replace(lease, spine=spine, view=view, debts=debts, question=question)


def _view(state: State, item: o.Object, spine: tuple[str, ...]) -> View:
    match item:
        case o.Route():
            return _route(state, item, spine)
        case o.Inference():
            view = _showing(state, item.id, Meanings(state), steps=[item])
            rejected = (
                q.id for s in view.sources for q in quotations_for(state, s) if q.id in state.rejected
            )
            view = replace(view, history=tuple(debt for id in rejected for debt in state.owed.get(id, ())))
            asked = tuple(s for s in view.sources if state.standing[s] in ("recalled", "standard"))
            return replace(view, lenient=state.origin[item.id].role == AUTHOR, asked=asked)
        case o.Integration():
            route, spine = state.the(o.Route, item.on), spine_of(state, item)
            cited = [route.conclusion, *o.citations(item.implication or "")]
            premises = [x for id in spine if (x := state.the(o.Inference, id).conclusion) in cited]
            more = [
                *definitions_of_answer(state, route),
                *(id for id in cited if state.get(o.Definition, id)),
            ]
            return _showing(state, item.id, Meanings(state, spine), premises=premises, more=more)
        case o.Formalization():
            return _showing(state, item.id, Meanings(state), premises=[item.on])
    source = item.on if isinstance(item, o.Quotation) else item.id
    view = _showing(state, item.id, Meanings(state), more=[source])
    return replace(view, sources=(source,), lenient=state.origin[source].role == AUTHOR)


def _showing(
    state: State,
    judged: str,
    meanings: Meanings,
    steps: Sequence[o.Inference] = (),
    premises: Iterable[str] = (),
    more: Iterable[str] = (),
) -> View:
    """These steps and premises, with all that they need, and the definitions for `more`."""
    proved = dict.fromkeys(step.conclusion for step in steps)
    cited = dict.fromkeys([*premises, *(premise for step in steps for premise in state.premises[step.id])])
    assumed = tuple(literal for literal in cited if literal not in proved)
    alone = bool(steps) and steps[0].id == judged
    read = {x: ids for x in (assumed if alone else (*assumed, *proved)) if (ids := meanings.of(x))}
    read |= handed_on(state, steps[0], sense_of(state, steps[0])) if alone else {}
    return View(
        judged,
        steps=tuple(step.id for step in steps),
        premises=assumed,
        definitions=definitions_for(state, [*more, *(step.id for step in steps), *chain(*read.values())]),
        meanings=read,
        sources=tuple(dict.fromkeys(id for step in steps for id in state.sources[step.id])),
        computations=tuple(dict.fromkeys(id for step in steps for id in state.computations[step.id])),
    )


def whole_proof(state: State, route: o.Route, spine: Sequence[str]) -> View:
    """The proof as the user gets it."""
    return _proof(state, route, spine, [state.the(o.Inference, id) for id in spine])


def _proof(state: State, route: o.Route, spine: Sequence[str], steps: Sequence[o.Inference]) -> View:
    # Each part has every definition, since a convention far down may govern a word at the top.
    more = [*definitions_of_answer(state, route), *spine]
    return _showing(state, route.id, Meanings(state, spine), steps, [route.conclusion], more)


def _route(state: State, route: o.Route, spine: tuple[str, ...]) -> View:
    view = _proof(state, route, spine, _next_part(state, route, spine))
    owners = (route.id, *view.steps, *view.sources, *view.definitions, *view.computations)
    routes = [other for other in state.all(o.Route) if state.ask_the_same(route, other)]
    earlier = [debt.id for id in owners for debt in state.on(id, o.Debt)]
    earlier += [debt for other in routes for debt in state.owed.get(other.id, ())]
    ruled_on = debts_to_rule_on(state, route.id)
    view = replace(view, history=tuple(debt for debt in dict.fromkeys(earlier) if debt not in ruled_on))
    others, against = rivals(state, route), _against(state, route, spine)
    read = {id: ids for id in against if (ids := sense_of(state, state.the(o.Inference, id)))}
    answers = other_answers(state, route)
    more = [*view.definitions, *chain(*read.values()), *against, *(other.id for other in others)]
    more += [*answers, *answers.values()]
    return replace(
        view,
        rivals=tuple(other.id for other in others),
        against=against,
        answers=tuple(answers),
        meanings=view.meanings | read,
        definitions=definitions_for(state, more),
    )


def other_answers(state: State, route: o.Route) -> dict[str, str]:
    """The integrated routes to other questions, with their conclusions."""
    answered = (state.the(o.Route, verdict.on) for verdict in state.integrations.values())
    return {other.id: other.conclusion for other in answered if other.question != route.question}


def _against(state: State, route: o.Route, spine: tuple[str, ...]) -> tuple[str, ...]:
    opposed = [i for other in rivals(state, route) for i in opposing(state, route, other)]
    return tuple({i.id: None for i in (*opposed, *refutations(state, spine)) if not fallen(state, i.id)})


def first_unread(state: State, route: o.Route, spine: tuple[str, ...]) -> int:
    """The index of the first step that no part in force has, with all that now speaks against the route."""
    leases = [state.lease_of(id) for id, part in state.parts.items() if part.on == route.id]
    against = {*_against(state, route, spine)} if leases else set()
    views = (lease.view for lease in leases if lease.view and {*lease.spine} == {*spine})
    read = {id for view in views if against <= {*view.against} for id in view.steps}
    return next(index for index, id in enumerate(spine) if id not in read)


def _next_part(state: State, route: o.Route, spine: tuple[str, ...]) -> list[o.Inference]:
    """All of the spine if it fits. Else as much as fits, from the last step that the part before it had."""
    first = first_unread(state, route, spine)
    always = (state.the(o.Definition, id).text for id in definitions_for(state, spine))
    asked = (state.the(o.Root, id).text for id in {o.ROOT, route.question})
    room = int(state.settings.get("context", CONTEXT)) - sum(map(len, (*asked, *always)))
    part: list[o.Inference] = []
    shown: set[str] = set()
    for index in range(max(0, first - 1), len(spine)):
        step = state.the(o.Inference, spine[index])
        sizes = _sizes(state, step)
        room -= sum(size for id, size in sizes.items() if id not in shown)
        if room < 0 and index > first:
            break
        part.append(step)
        shown.update(sizes)
    return part


def _sizes(state: State, step: o.Inference) -> dict[str, int]:
    sizes = {o.claim_of(x): len(statement_of(state, x)) for x in (step.claim, *state.premises[step.id])}
    sizes |= {id: len(state.the(o.Source, id).text) for id in state.sources[step.id]}
    for id in state.computations[step.id]:
        job = state.the(o.Computation, id)
        sizes[id] = len(job.code) + sum(map(len, job.cases)) + state.on(id, o.Result)[0].size
        sizes[id] += len(files_text(job.inputs))
    return sizes | {step.id: len(step.argument)}
