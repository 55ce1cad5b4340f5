"""The first view: the graph, and what a mathematician asks first."""

from collections.abc import Iterator

from albilich.audit.report import CAUTION, TITLES, Referee
from albilich.audit.verdicts import main_results
from albilich.folding import plain_words
from albilich.kernel import objects as o
from albilich.kernel.outcome import verdicts_of
from albilich.planning.blockers import aside, blockers
from albilich.planning.frontier import frontier_of
from albilich.planning.research import partial_results
from albilich.reports import drawing, questions
from albilich.reports import outline as b
from albilich.reports.contributed import contributions
from albilich.reports.facts import open_debts
from albilich.reports.graph import MAX_WORDY, graph, spine
from albilich.reports.markup import Child, el, group
from albilich.web import tasks
from albilich.web.cards import card, reading
from albilich.web.scene import Scene, folded

BRIEF = 3
MAX_HITS = 2_000
SHORT_PROBLEM = 450


def picture(scene: Scene) -> Child:
    state, view, audit = scene.state, scene.view, scene.audit
    claims = [
        x.id for x in state.all(o.Claim) if not audit or x.id in audit.results or state.origin[x.id].task
    ]
    ids = claims + [id for cited in state.sources.values() for id in cited]
    labels = {id: audit.names.get(id, id) if audit else id for id in (spine(state) if view.spine else ids)}
    item = state.objects.get(view.id)
    chosen: str = getattr(item, "claim", None) or getattr(item, "conclusion", view.id)
    results, around = main_results(state), chosen if view.near else ""
    drawn = graph(scene.say, labels, failed=view.failed, fold=view.fold, results=results, around=around)
    drawn = tuple(audit.judged(drawn)) if audit else drawn
    large = len(labels) >= MAX_WORDY and any(node.anchor == chosen for node in drawn)
    canvas = el(
        "div.canvas",
        drawing.svg(drawn),
        tabindex=0,
        aria_label="Arrow keys pan; + and - zoom; 0 fits",
        data_chosen=chosen,
        data_large=("near" if view.near else "whole") if large else None,
    )
    return canvas, drawing.legend(drawn)


def hits(scene: Scene) -> Child:
    state, query = scene.state, scene.view.search
    matches = scene.run.search(query, MAX_HITS) if plain_words(query) else []
    named = [id for id, name in scene.audit.names.items() if name == query.strip()] if scene.audit else []
    ids = [query.strip(), *named, *(match["id"] for match in matches)]
    found = [state.objects[id] for id in dict.fromkeys(ids) if id in state.objects]
    # An id that is typed in full means that object, and not all that cite it.
    nodes = found[:1] if query.strip() in state.objects else found
    kinds: dict[str, list[o.Object]] = {
        kind: [] for kind in ("Claims", "Definitions", "Sources", "Other texts")
    }
    for item in found:
        kinds.get(f"{item.type.capitalize()}s", kinds["Other texts"]).append(item)
    lists = [scene.listed(f"{kind} that match", items, card, limit=10) for kind, items in kinds.items()]
    listed: Child = lists if found else el("p.quiet", "Nothing in the run has these words.")
    return el("div", listed, data_hits=" ".join(getattr(item, "claim", item.id) for item in nodes))


def _boxed(_: Scene, content: Child) -> Child:
    return el("div.card", content)


def _audit(scene: Scene, referee: Referee) -> Iterator[Child]:
    yield referee.notice(), el("p.quiet", CAUTION), tasks.at_work(scene)
    for severity, title in TITLES.items():
        yield scene.listed(title, list(referee.findings(severity)), _boxed)
    yield scene.listed("What was not checked", list(referee.unchecked()), _boxed)


def _obstacles(scene: Scene) -> Iterator[Child]:
    state = scene.state
    why = blockers(state)
    none = "" if frontier_of(state).live else "No route to a solution is open yet."
    yield scene.listed("What blocks the rest", [*why], lambda _, id: card(scene, id, why[id]), none, BRIEF)
    objections = list(map(scene.say.objection, reversed(open_debts(state))))
    yield scene.listed("Open objections", objections, _boxed, limit=BRIEF)
    results = [id for id in partial_results(state) if not id.startswith(o.NOT)]
    yield scene.listed("The main results proved", results, card, "Nothing yet.", BRIEF)
    yield scene.listed("Open, and needed by no route", aside(state), card, limit=BRIEF)


def _asked(scene: Scene, id: str) -> Iterator[Child]:
    state, say = scene.state, scene.about(id)
    _, *asked = questions.asked(say)
    short = len(state.the(o.Root, id).text) <= SHORT_PROBLEM
    yield folded("problem", b.strong(questions.title(say, id)), asked, open=short or not state.all(o.Claim))
    yield reading(scene) if id == o.ROOT and not state.all(o.Route) else None


def _overviews(scene: Scene) -> Iterator[Child]:
    verdicts = verdicts_of(scene.state)
    for id in verdicts:
        if overview := scene.about(id).overview():
            title = f"{questions.title(scene.say, id)}: overview" if len(verdicts) > 1 else "Overview"
            yield el("section", el("h3", title), overview, data_key=title)


def glance(scene: Scene) -> Iterator[Child]:
    state, say, verdict = scene.state, scene.say, scene.say.verdict
    if scene.audit:
        yield from _audit(scene, scene.audit.referee)
        return
    verdicts = verdicts_of(state)
    if len(verdicts) > 1:
        for id in verdicts:
            parts = _asked(scene, id), scene.about(id).outcome(), scene.question_buttons(id)
            yield el("section", parts, data_key=id)
        yield el("h3", "The whole run"), scene.buttons(o.ROOT, "extend", "explore")
        yield el("p.quiet", say.caution()), tasks.at_work(scene)
    else:
        yield say.outcome(), el("p.quiet", say.caution()), tasks.at_work(scene), _asked(scene, o.ROOT)
        yield scene.buttons(o.ROOT, "amend", "extend", "explore", "sign")
    yield None if verdict.route else _obstacles(scene)
    for id, each in verdicts.items():
        steps = [state.the(o.Inference, step).claim for step in reversed(each.spine)]
        title = f"{questions.title(say, id)}: the proof" if len(verdicts) > 1 else "The proof"
        yield scene.listed(f"{title}, from the top", steps, card, limit=BRIEF)
    refuted = [o.claim_of(literal) for literal in say.status.proof if literal.startswith(o.NOT)]
    yield scene.listed("What is refuted", refuted, card, limit=BRIEF)
    failures = list(say.dead_ends(() if verdict.route else open_debts(state)))[::-1]
    yield scene.listed("What failed, and why", failures, _boxed, limit=BRIEF)
    if yours := group(contributions(say)):
        yield el("section", el("h3", "What you have brought"), yours, data_key="yours")
    yield _overviews(scene)
