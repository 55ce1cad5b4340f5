"""Turns a request for a view into the regions of the page."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

from markupsafe import Markup
from msgspec.structs import replace

from albilich.engine.activity import Activity
from albilich.engine.run import Run
from albilich.planning.settings import settings_of
from albilich.reports import exploration
from albilich.reports.facts import open_debts
from albilich.reports.markup import Child, el, group
from albilich.scheduler.budget import part_used
from albilich.scheduler.plan import plan
from albilich.store.timeline import Timeline
from albilich.web import cards, conversation, cost, directions, margins, overview, tasks
from albilich.web.details import details
from albilich.web.scene import Jobs, Page, Scene, View, clock
from albilich.web.starter import Starter

PAGES: dict[Page, Callable[[Scene], Child]] = {
    "paper": margins.page,
    "proof": overview.picture,
    "explored": lambda scene: exploration.sections(scene.say, scene.state.objects),
    "routes": cards.routes,
    "objections": cards.objections,
    "evidence": cards.evidence,
    "notebook": cards.notebook,
    "advice": directions.page,
    "ask": conversation.page,
    "tasks": tasks.page,
    "cost": cost.page,
}
REMEDIES = {
    **dict.fromkeys(("budget", "time"), ("budget", "Raise the budget")),
    "stalled": ("hint", "Give a hint"),
    "ill_posed": ("amend", "Amend the problem"),
}


class Viewer:
    """It renders from its own copy of the state and under its own lock, so a run never waits for it."""

    def __init__(self, run: Run, starter: Starter | None = None) -> None:
        self.run, self.starter = run, starter
        self._lock, self._own = threading.Lock(), secrets.token_hex(4)
        self._past = lru_cache(maxsize=2)(lambda revision: self._timeline.at(revision))
        self._drawn: tuple[object, Markup] = None, Markup()

    @cached_property
    def _timeline(self) -> Timeline:
        return self.run.timeline()

    def _now(self) -> tuple[Activity, Jobs]:
        self._timeline.catch_up()
        plan(self._timeline.state)  # which is slow the first time, and so is not left to the store's lock
        jobs = {job["id"]: self.run.job(job["id"]) for job in self.run.jobs(live=True)}
        return self.run.activity(self._timeline), jobs

    def _pulse(self, id: str, now: Activity, jobs: Jobs) -> str:
        """While tasks run, it changes each second, with their clocks."""
        heard = [self.run.pulse(task)[1] for task in (id, *now.running)]
        news = (
            len(self._timeline.events),
            heard,
            now.text,
            now.attended,
            now.running and int(time.time()),
            *now.saying.values(),
        )
        return f"{self._own} {hash(repr((news, [(x['progress'], x['output']) for x in jobs.values()])))}"

    def pulse(self, id: str) -> str:
        """Changes whenever a view of this object might."""
        with self._lock:
            return self._pulse(id, *self._now())

    @contextmanager
    def scene(self, view: View | None = None) -> Iterator[Scene]:
        with self._lock:
            view, (now, jobs), timeline = view or View(), self._now(), self._timeline
            past = view.at and view.at < timeline.state.revision
            yield Scene(self.run, timeline, self._past(view.at) if past else timeline.state, view, now, jobs)

    def _main(self, scene: Scene) -> Child:
        """The two pages that are slow to make do not change with the clock."""
        if scene.page not in ("paper", "proof"):
            return PAGES[scene.page](scene)
        view = replace(scene.view, search="", id="" if scene.page == "paper" else scene.view.id)
        if self._drawn[0] != (key := (scene.state.revision, view)):
            self._drawn = key, group(PAGES[scene.page](scene))
        return self._drawn[1]

    def show(self, view: View) -> dict[str, Any]:
        with self.scene(view) as scene:
            pulse, timeline, revision = (
                self._pulse(view.id, scene.now, scene.computing),
                scene.timeline,
                scene.state.revision,
            )
            latest = timeline.state.revision
            regions = {
                "top": _top(scene),
                "now": _now(scene, bool(self.starter)),
                "tabs": _tabs(scene),
                "main": self._main(scene),
                "side": _side(scene),
                "effect": directions.latest(scene),
            }
            return {
                "pulse": pulse,
                "page": scene.page,
                "name": timeline.path.stem,
                "title": f"{timeline.path.stem}: {scene.say.outcome().title}",
                "latest": latest,
                "moment": f"Revision {revision} of {latest}, {clock(timeline.times[revision])}",
                "regions": {key: group(region) for key, region in regions.items()},
            }


def _top(scene: Scene) -> Iterator[Child]:
    outcome, used = scene.say.outcome(), part_used(scene.state, scene.seconds)
    yield el("h1", scene.timeline.path.stem), el(f"span.mark.outcome.{outcome.tone}", outcome.title)
    yield el("span.quiet.spent", scene.say.spending(scene.seconds), used and f" · {used}")
    halt = ("pause", "stop") if scene.say.stop_reason is None else ("pause",) * ("root" in scene.state.paused)
    research = not settings_of(scene.state).reviews_only or settings_of(scene.state).repair
    yield scene.buttons("root", *(("hint", "add", "assume") if research else ()), "budget", *halt)


def _now(scene: Scene, can_start: bool) -> Child:
    """Whether anything is working, and what would set it going."""
    now, reason = scene.now, scene.say.stop_reason
    remedy: Child = None
    if not scene.live:
        return el("p.past", "You are looking at the past. Now: ", now.text)
    if reason in REMEDIES:
        action, words = REMEDIES[reason]
        remedy = el("button.main", words, data_action=action, data_target="root")
    elif reason in (None, "stopped") and not (now.attended or settings_of(scene.state).replay):
        command = " To start it: ", el("code", f"albilich solve {scene.timeline.path.name}")
        button = el("button.main", "Start work…", data_action="start", data_target="root")
        remedy = button if can_start else None if now.running else command
    return el(f"p.{now.phase}", el("span", now.text), remedy)


def _tabs(scene: Scene) -> Iterator[Child]:
    owed, titles = len(open_debts(scene.state)), {"advice": "Advice and steering"}
    for page in (page for page in PAGES if page not in scene.absent):
        badge = (" ", el("span.mark.bad", str(owed))) if page == "objections" and owed else None
        current = "page" if page == scene.page else None
        yield el("a", titles.get(page, page.capitalize()), badge, href=f"#/{page}", aria_current=current)


def _side(scene: Scene) -> Child:
    id, state = scene.view.id, scene.state
    if not id:
        return overview.hits(scene) if scene.view.search.strip() else overview.glance(scene)
    if id in state.tasks:
        body: Child = tasks.details(scene, state.tasks[id])
    elif id in state.objects:
        body = details(scene, state.objects[id])
    else:
        body = el("p", f"There is no {id} at revision {state.revision}.")
    back = "← Search results" if scene.view.search.strip() else "← Summary"
    return el("div", el("a.quiet.back", back, href=f"#/{scene.page}"), body, data_key=id)
