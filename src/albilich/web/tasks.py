"""The tasks, running and past, each with its packet and transcript."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from albilich.kernel import objects as o
from albilich.kernel.events import Lease, Patch, Release
from albilich.reports import outline as b
from albilich.reports.describe import clip, target_of
from albilich.reports.markup import Child, el
from albilich.reports.passages import count
from albilich.reports.prose import printable
from albilich.store.log import Entry
from albilich.web.cards import card
from albilich.web.cost import money
from albilich.web.scene import Scene, clock, folded, table, words

RECENT = 4
STEPS = ("text", "thinking", "call", "refusal", "retry", "context")
_KEY = re.compile(r'"?[{,] ?"(\w+)": ?"?')
_ESCAPE = re.compile(r'\\(["\\n])')


def _ending(scene: Scene, task: Lease) -> Child:
    match scene.state.endings.get(task.id):
        case Release(why=why):
            return b.Mark("bad" if why in ("fault", "budget") else "plain", f"ended: {why}")
        case Patch(operations=(o.Review(verdict=verdict), *_)):
            return b.Mark("good" if verdict == "accept" else "bad", f"{verdict}ed")
        case Patch(operations=(o.Integration(relation=relation), *_)):
            return b.Mark("plain", f"judged {relation}")
        case Patch():
            return b.Mark("plain", "done")
    if task.id not in scene.running:
        return b.Mark("bad", "abandoned")
    return el("span.mark.open.live", "running", _elapsed(scene, task))


def _elapsed(scene: Scene, task: Lease) -> str:
    first = scene.timeline.transcript(task.id)[:1] if scene.live else []
    return "".join(f" {timedelta(seconds=max(0, int(time.time() - entry.at)))}" for entry in first)


def _work(scene: Scene, task: Lease) -> Child:
    return f"{words(task.duty)}: ", scene.say.ref(task.claim or target_of(task))


def brief(scene: Scene, task: Lease) -> Child:
    who = scene.say.ref(task.id), f" {words(task.role)}, "
    return el("p.quiet", who, _work(scene, task), " ", _ending(scene, task), data_key=task.id)


def _call(text: str) -> str:
    """A tool's name and its arguments, which may be unfinished, with TeX and lines as they were meant."""
    return printable(_ESCAPE.sub(lambda match: match[1].replace("n", "\n"), _KEY.sub(r" \1: ", text)))


def _step(scene: Scene, entry: Entry) -> Child:
    if entry.kind in ("text", "thinking"):
        return el("p.step", scene.say.prose.line(clip(entry.text, 300)))
    return el("p.step", el("b", entry.kind), " ", clip(_call(entry.text), 160))


def _progress(scene: Scene, task: Lease) -> Child:
    """What a running task has last done, and the end of what it is writing."""
    if not (scene.live and task.id in scene.running):
        return None
    steps = [entry for entry in scene.timeline.transcript(task.id) if entry.kind in STEPS]
    text, opening, arguments = scene.now.saying.get(task.id, "").partition(' {"')
    call = el("p.call", _call(opening + arguments)) if opening else None
    saying = el("div.saying", el("div", scene.say.prose(text), call)) if text else None
    jobs = [card(scene, id) for id, job in scene.jobs.items() if job["task"] == task.id]
    waits = None if steps or saying else el("p.quiet", "It has sent nothing yet.")
    return el("div.live", (_step(scene, entry) for entry in steps[-RECENT:]), saying, jobs, waits)


def at_work(scene: Scene) -> Child:
    def show(_: Scene, task: Lease) -> Child:
        return el("div.card", brief(scene, task), _progress(scene, task), data_key=task.id)

    running = [scene.state.tasks[id] for id in scene.running]
    listed = scene.listed("Working now" if scene.live else "At work then", running, show)
    others = [
        id for id, job in scene.jobs.items() if job["task"] not in scene.running and job["state"] != "lost"
    ]
    return el("div.live", listed, scene.listed("Computing", others, card), data_key="working")


def page(scene: Scene) -> Child:
    state = scene.state
    ordered = sorted(state.tasks.values(), key=lambda task: task.id in scene.running)[::-1]
    shown, more = scene.some(ordered, 100)
    rows = [
        (
            scene.say.ref(task.id),
            (words(task.role), el("div.quiet", task.model or task.worker)),
            _work(scene, task),
            _ending(scene, task),
            f"{state.usage[task.id].tokens:,}" if state.usage[task.id].tokens else "",
        )
        for task in shown
    ]
    head = ("Task", "Role", "Work", "State", "Tokens" if state.spent.tokens else "")
    return el("h3", "Tasks"), table(head, rows) if rows else el("p.quiet", "None yet."), more


def _turn(_: Scene, turn: tuple[int, Entry]) -> Child:
    number, entry = turn
    text = entry.text
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    start = printable(clip(entry.text, 50))
    summary = el("b", entry.kind), el("span.quiet", f" {clock(entry.at)} · {start}")
    return folded(f"turn-{number}", summary, el("pre", el("code", printable(text))))


def details(scene: Scene, task: Lease) -> Iterator[Child]:
    usage, ending = scene.state.usage[task.id], scene.state.endings.get(task.id)
    facts = [task.model or f"the outside worker {task.worker}", f"from revision {task.base}"]
    facts += [count(usage.tokens, "token")] if usage.tokens else []
    facts += [] if usage.cost is None else [money(usage)]
    yield el("h2", task.id), el("p.quiet", _ending(scene, task), " ", ", ".join(facts))
    yield el("p", f"The {words(task.role)}, ", _work(scene, task))
    if isinstance(ending, Release):
        yield el("p", printable(ending.detail))
    elif ending:
        summaries = [x for x in ending.operations if isinstance(x, o.Note) and x.kind == "summary"]
        yield [el("blockquote", scene.say.body(note)) for note in summaries]
        if added := scene.say.refs(x.id for x in ending.operations if x not in summaries):
            yield el("p.quiet", "It added ", added, ".")
    yield _progress(scene, task)
    turns = list(enumerate(scene.timeline.transcript(task.id)))
    yield scene.listed("Packet and transcript", turns, _turn, limit=60)
