"""One object in full, for the side panel."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.meaning import Meanings
from albilich.kernel.outcome import verdicts_of
from albilich.kernel.status import withdrawn
from albilich.planning.settings import settings_of
from albilich.reports import outline as b
from albilich.reports import questions
from albilich.reports.markup import Child, el
from albilich.reports.passages import mark
from albilich.store.search import text_of
from albilich.web import tasks
from albilich.web.cards import card, contents, reading
from albilich.web.scene import Scene, folded, words


def details(scene: Scene, item: o.Object) -> Iterator[Child]:
    state, id = scene.state, item.id
    if id in verdicts_of(state):
        yield _question(scene, id)
    else:
        name = scene.audit.names.get(id, id) if scene.audit else id
        marks = () if isinstance(item, o.Inference) else scene.standing(item)
        yield el("h2", el("span.quiet", f"{item.type} "), name), el("p.quiet", marks), _whole(scene, item)
    remarks = [x for x in state.on(id, o.Attached) if isinstance(x, o.Note | o.Advice | o.Steering)]
    remarks = [x for x in remarks if not isinstance(x, o.Note) or text_of(x)]
    yield scene.listed("Notes, advice and steering", remarks[::-1], card, limit=5)


def _question(scene: Scene, id: str) -> Iterator[Child]:
    say = scene.about(id)
    _, *asked = questions.asked(say)
    yield el("h2", "The paper" if scene.audit else questions.title(say, id)), asked, say.outcome()
    if not scene.audit:
        yield reading(scene) if id == o.ROOT else None
        yield scene.question_buttons(id)
    yield scene.listed("Routes", [x for x in scene.state.all(o.Route) if x.question == id], card)


def _whole(scene: Scene, item: o.Object) -> Child:
    state, id = scene.state, item.id
    match item:
        case o.Claim():
            return _claim(scene, item)
        case o.Inference():
            return card(scene, item.claim), _argument(scene, item, open=True)
        case o.Route() | o.Computation():
            return contents(scene, item)
        case o.Definition():
            return (
                contents(scene, item),
                scene.byline(id),
                _signed(scene, id),
                scene.buttons(id, "sign", "challenge"),
            )
        case o.Source():
            users = {
                state.the(o.Inference, x).claim: None for x, cited in state.sources.items() if id in cited
            }
            return contents(scene, item), _verdicts(scene, id), scene.listed("Cited for", [*users], card)
        case o.Formalization():
            code = map(b.Listing, [item.source, *(found.proof for found in state.on(id, o.Certificate))])
            return card(scene, item.on), code, scene.buttons(id, "challenge", "retract"), _verdicts(scene, id)
    return card(scene, item)


def _signed(scene: Scene, id: str) -> Child:
    return [card(scene, signature) for signature in scene.state.on(id, o.Signature)]


def _verdicts(scene: Scene, id: str) -> Iterator[Child]:
    yield (card(scene, debt) for debt in scene.state.on(id, o.Debt))
    for review in scene.state.on(id, o.Review):
        old = "" if scene.state.is_current(review.id) else ", before the problem was amended"
        summary = mark(f"{review.verdict}ed"), f" by {scene.say.author(review.id)}{old}"
        yield folded(review.id, summary, scene.say.prose(review.reasoning), scene.byline(review.id))


def _argument(scene: Scene, inference: o.Inference, open: bool) -> Child:
    state, say, id = scene.state, scene.say, inference.id
    lacks = say.lacks(inference)
    text = scene.audit.words(inference.argument) if scene.audit else inference.argument
    standing = say.standing(inference)
    if lacks and standing == (mark("accepted"),):
        standing = (b.Mark("open", "accepted, if its premises hold"),)
    return folded(
        id,
        (b.strong("Refutation" if inference.refutes else "Proof"), f" {id} ", standing),
        el("p.quiet", "It needs what is not established: ", lacks, ".") if lacks else None,
        (say.prose(text), say.credit(inference), scene.byline(id)),
        _signed(scene, id),
        None if withdrawn(state, id) else scene.buttons(id, "sign", "challenge", "retract"),
        _verdicts(scene, id),
        (card(scene, note) for note in state.on(id, o.Note)),
        (card(scene, cited) for cited in state.sources[id] + state.computations[id]),
        open=open,
    )


def _claim(scene: Scene, claim: o.Claim) -> Iterator[Child]:
    state, say = scene.state, scene.say
    arguments = state.arguments[claim.id]
    yield el("div.statement", say.body(claim))
    yield [el("p.quiet", f"{at.name}, at {at.file}:{at.line}") for at in state.on(claim.id, o.Place)[-1:]]
    yield say.credit(claim), say.lean(claim.id)
    alive = [x for x in arguments if not withdrawn(state, x.id)]
    grave = (["challenge"] if alive else []) + (["retract"] if any(not x.refutes for x in alive) else [])
    actions: tuple[str, ...] = ("hint", "focus", "pause") if say.status.of(claim.id) == "open" else ("hint",)
    actions = () if scene.audit and not settings_of(state).repair else actions
    yield scene.buttons(claim.id, *actions, *grave, *(() if scene.audit else ("add", "explore")))
    yield (card(scene, id) for id in Meanings(state).of(claim.id))
    used = {say.status.proof.get(literal) for literal in (claim.id, o.NOT + claim.id)}
    ordered = sorted(arguments, key=lambda x: (x.id not in used, -state.age[x.id]))
    yield scene.listed("Arguments", ordered, lambda _, x: _argument(scene, x, x is ordered[0]), "None yet.")
    users = [x.claim for x in state.all(o.Inference) if claim.id in map(o.claim_of, state.premises[x.id])]
    users += [route.id for route in state.all(o.Route) if route.conclusion == claim.id]
    if users:
        yield el("h3", "Used by"), el("p", say.refs(dict.fromkeys(users)))
    if claim.supersedes:
        yield el("p.quiet", "It supersedes ", say.ref(claim.supersedes), ".")
    history: list[o.Object] = [claim, *arguments]
    history += [
        x for item in history for x in state.on(item.id, o.Attached) if not isinstance(x, o.Note | o.Place)
    ]
    yield scene.listed("History", sorted(history, key=lambda item: state.age[item.id]), _event)
    worked = [task for task in state.tasks.values() if task.claim == claim.id]
    yield scene.listed("Tasks", worked[::-1], tasks.brief, limit=8)


def _event(scene: Scene, item: o.Object) -> Child:
    what, id = getattr(item, "verdict", None) or getattr(item, "action", None), item.id
    who = f"{f' ({what})' if what else ''} by the {words(scene.state.origin[id].role)}"
    then = el("button.link", scene.when(id), data_at=scene.state.born[id], title="Show the run as it was")
    return el("p.quiet", then, ": ", scene.say.ref(id), who)
