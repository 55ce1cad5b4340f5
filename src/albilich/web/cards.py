"""Any object in brief, and the pages that are lists of them."""

from collections.abc import Iterator
from itertools import groupby

from markupsafe import Markup

from albilich.kernel import objects as o
from albilich.kernel.objections import is_open
from albilich.kernel.outcome import awaits_review, is_dead
from albilich.kernel.signatures import why_lapsed
from albilich.kernel.status import withdrawn
from albilich.planning.blockers import blockers
from albilich.planning.frontier import frontier_of
from albilich.reports import describe
from albilich.reports import outline as b
from albilich.reports.facts import open_debts
from albilich.reports.interpretation import findings
from albilich.reports.markup import Child, el
from albilich.reports.notebook import TITLES, sections
from albilich.reports.prose import printable
from albilich.store.search import text_of
from albilich.web import jobs
from albilich.web.scene import Scene, folded, words


def card(scene: Scene, item: o.Object | str, why: str = "") -> Markup:
    """Of an object, or of its id, with what it lacks."""
    say, item = scene.say, scene.state.objects[item] if isinstance(item, str) else item
    marks: Child = scene.standing(item)
    if isinstance(item, o.Attached):
        mark, said = _remark(scene, item)
        marks = b.Mark("plain", "undone") if item.id in scene.state.undone else mark, " on ", say.ref(item.on)
        body: Child = said, scene.byline(item.id)
    elif isinstance(item, o.Root):
        body = say.problem() if item.id == o.ROOT else say.body(item)
    elif isinstance(item, o.Computation):
        question, *rest = say.body(item)
        body = question, jobs.progress(scene, item.id), folded("code", "Scope, code and output", rest)
    else:
        body = contents(scene, item)
    head = el("header", el("h4", say.ref(item.id)), " ", el("span.quiet", marks))
    lack = el("p.why", f"It {why}.") if why and not isinstance(item, o.Source) else None
    return el("article.card", head, lack, body, data_key=item.id)


def contents(scene: Scene, item: o.Object) -> Iterator[Child]:
    state, id = scene.state, item.id
    yield scene.say.body(item)
    if isinstance(item, o.Source) and not withdrawn(state, id):
        grant = ("grant",) if state.standing[id] != "granted" else ()
        yield scene.buttons(id, *grant, "challenge", "retract")
    if isinstance(item, o.Computation):
        yield jobs.progress(scene, id), jobs.files(scene, id)
    if isinstance(item, o.Route):
        yield card(scene, item.conclusion)
        yield _lacks(scene, item) if not is_dead(state, scene.say.status, item) else None
        yield (card(scene, x) for x in state.on(id, o.Attached) if isinstance(x, o.Integration | o.Debt))
        yield scene.buttons(id, "hint", "focus", "pause")


def _lacks(scene: Scene, route: o.Route) -> Child:
    lacks = blockers(scene.state, [route])
    lines = []
    for why, pairs in groupby(lacks.items(), key=lambda pair: pair[1]):
        shown, more = scene.some([id for id, _ in pairs], 12)
        lines.append(el("li", scene.say.refs(shown), f": {'each' if shown[1:] else 'it'} {why}. ", more))
    return (el("p", "It waits for:"), el("ul.lacks", lines)) if lines else None


def _remark(scene: Scene, item: o.Attached) -> tuple[b.Mark, Child]:
    state, say = scene.state, scene.say
    kind, body = item.type, say.body(item)
    match item:
        case o.Debt() if is_open(state, item):
            return b.Mark("bad", "upheld" if item.on in state.rejected else "open"), body
        case o.Debt():
            kind = "closed"
        case o.Review():
            kind, body = item.verdict, say.prose(item.reasoning)
        case o.Integration():
            in_force = item.id in state.integrations or item.id in state.parts
            lapse = None if in_force else next((x.text for x in state.on(item.id, o.Lapse)[::-1]), None)
            kind = f"judged {item.relation}{', since lapsed' if lapse else ''}"
            reviewed = item.relation == "stronger" and not awaits_review(state, item)
            body = say.led(item.asked, b.strong("Asked:")) + say.led(item.reasoning, b.strong("Verdict:"))
            body += say.led(item.implication, b.strong(f"Implication, {'' if reviewed else 'un'}reviewed:"))
            body += say.led(lapse, b.strong("Lapsed:"))
        case o.Note() if text_of(item) is None:  # a record that the harness keeps for itself
            kind, body = item.kind, ()
        case o.Note():
            kind = f"{words(item.kind)}, unreviewed"
        case o.Advice():
            kind = " ".join(map(str, filter(None, (item.action, item.tasks, item.mode))))
        case o.Steering():
            kind = item.action
        case o.Signature():
            lapse = why_lapsed(state, item)
            kind, body = "lapsed sign-off" if lapse else "signed off", say.prose(item.name)
        case o.Quotation() | o.Result() | o.Rerun():
            body = say.prose(describe.line(state, item))
    return b.Mark("plain", kind), body


def reading(scene: Scene) -> Child:
    """How the problem was read, and what it leaves undefined."""
    lines = [*findings(scene.run.problem())] if scene.live and not scene.audit else []
    # A macro is named, and so must not be expanded.
    shown = (printable(line) if line.startswith("Macros") else scene.say.prose.line(line) for line in lines)
    return el("div.warning", (el("p", line) for line in shown)) if lines else None


def routes(scene: Scene) -> Iterator[Child]:
    state = scene.state
    won = [x for x in state.all(o.Route) if describe.route_status(state, x) == "integrated"]
    live = [x for x in frontier_of(state).live if x not in won]
    yield scene.listed("Routes that gave an answer", won, card)
    yield scene.listed("Live routes", live, card, "" if scene.say.verdict.route else "There is none.")
    yield scene.listed("Set aside", [x for x in state.all(o.Route) if x not in won + live], card)


def notebook(scene: Scene) -> Iterator[Child]:
    def entry(_: Scene, items: list[o.Object]) -> Child:
        return [card(scene, item) for item in items]

    found = sections(scene.state)
    yield el("p.quiet", "What the models have noted for each other. Nobody has checked it.")
    yield [scene.listed(title, found[kind], entry) for kind, title in TITLES.items()]
    kinds = ("remark", "request", "ill_posed", "remembered", "uncredited", "unlisted", "aside")
    others = [note for note in reversed(scene.state.all(o.Note)) if note.kind in kinds]
    yield scene.listed("Other notes", others, card, "None.")


def objections(scene: Scene) -> Iterator[Child]:
    state, blocking = scene.state, open_debts(scene.state)
    urgent = {debt.id for debt in blocking}
    rest = [debt for debt in reversed(state.all(o.Debt)) if debt.id not in urgent]
    yield scene.listed("Objections that block work", blocking[::-1], card, "There is none.")
    yield scene.listed("To abandoned work", [debt for debt in rest if is_open(state, debt)], card)
    yield scene.listed("Answered or dismissed", [debt for debt in rest if not is_open(state, debt)], card)


def evidence(scene: Scene) -> Iterator[Child]:
    state = scene.state
    cited = {job for ids in state.computations.values() for job in ids}
    ordered = sorted(state.all(o.Computation), key=lambda job: (job.id not in cited, -state.age[job.id]))
    yield scene.listed("Sources and assumptions", state.all(o.Source), card, "None.")
    yield scene.listed("Computations, the cited ones first", ordered, card, "None.")
    yield scene.listed("Definitions", state.all(o.Definition), card)
