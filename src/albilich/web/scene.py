"""A run at one revision as one viewer has asked to see it, and the parts that every page is made of."""

import copy
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

from markupsafe import Markup
from msgspec import Meta, Struct

from albilich.engine.activity import Activity
from albilich.engine.run import Run
from albilich.kernel import objects as o
from albilich.kernel.outcome import verdicts_of
from albilich.kernel.state import State
from albilich.planning.exploration import conjectures, explorations
from albilich.planning.settings import settings_of
from albilich.reports import exploration
from albilich.reports import outline as b
from albilich.reports.markup import Child, el, group
from albilich.reports.passages import Passages
from albilich.reports.questions import title
from albilich.scheduler.plan import plan
from albilich.store.timeline import Timeline
from albilich.web.audits import AuditPassages

T = TypeVar("T")
Jobs = dict[str, dict[str, Any]]
"""The computations under way, by id."""
Page = Literal[
    "paper",
    "proof",
    "explored",
    "routes",
    "objections",
    "evidence",
    "notebook",
    "advice",
    "ask",
    "tasks",
    "cost",
]


class View(Struct, frozen=True, forbid_unknown_fields=True):
    page: Page | None = None
    """None for the first that the run has."""
    id: str = ""
    """The object or task in the side panel."""
    at: Annotated[int, Meta(ge=1)] | None = None
    """A past revision."""
    search: str = ""
    spine: bool = False
    fold: bool = False
    failed: bool = True
    near: bool = True
    """Whether a large graph gives way to the neighbours of what is chosen."""
    more: Annotated[int, Meta(ge=0, le=20)] = 0
    """How often the lists have been doubled in length."""


class Scene:
    def __init__(
        self, run: Run, timeline: Timeline, state: State, view: View, now: Activity, jobs: Jobs
    ) -> None:
        self.run, self.timeline, self.state, self.view, self.now = run, timeline, state, view, now
        self.live = state is timeline.state
        self.running = now.running if self.live else tuple(state.open_tasks)
        self.computing, self.jobs = jobs, jobs if self.live else {}
        self.seconds = now.seconds if self.live else state.seconds
        parts = state, self._cite, timeline.text, plan(state).stop_reason
        self.audit = AuditPassages(*parts) if settings_of(state).manuscript else None
        self.say = self.audit or Passages(*parts)
        self.page: Page = view.page or "paper"
        self.absent: list[Page] = ["routes", "notebook"] if self.audit else ["paper"]
        self.absent += [] if explorations(state) else ["explored"]
        if self.page in self.absent:
            self.page = "proof"

    def _cite(self, id: str) -> b.Ref | None:
        if id == o.ROOT:
            return b.Ref(id, "the paper" if self.audit else "the problem")
        if id in verdicts_of(self.state):
            return b.Ref(id, title(self.say, id))
        if self.audit and id in self.audit.names:
            return b.Ref(id, self.audit.names[id])
        if self.state.get(o.Definition, id):
            return b.Ref(id, f"[{id}]")
        return b.Ref(id, id) if id in self.state.objects or id in self.state.tasks else None

    def about(self, question: str) -> Passages:
        say = copy.copy(self.say)
        say.verdict = verdicts_of(self.state)[question]
        return say

    def question_buttons(self, id: str) -> Markup | None:
        return self.buttons(id, "hint", "sign", "amend" if id == o.ROOT else "undo")

    def standing(self, item: o.Object) -> b.Line:
        """One review verifies a claim but does not prove a conjecture, and a job may have been lost."""
        if job := self.jobs.get(item.id):
            return f"{job['backend']}, ", b.Mark("bad" if job["state"] == "lost" else "open", job["state"])
        is_guess = item.id in self._conjectures
        return exploration.remark(self.say, item.id) if is_guess else self.say.standing(item)

    @cached_property
    def _conjectures(self) -> set[str]:
        return set(conjectures(self.state))

    def when(self, id: str) -> str:
        return f"revision {self.state.born[id]}, {clock(self.timeline.times[self.state.born[id]])}"

    def byline(self, id: str) -> Markup:
        patch = self.state.origin[id]
        task = (f" as {words(patch.role)} in ", self.say.ref(patch.task)) if patch.task else None
        return el("p.quiet", f"By {self.say.author(id)}", task, f"; {self.when(id)}")

    def buttons(self, target: str, *actions: str) -> Markup | None:
        """None in the past, which cannot be steered. `pause` turns into `resume` when that is what fits."""
        actions += ("dismiss",) if target in self.state.deadlocked else ()
        shown = ("resume" if x == "pause" and target in self.state.paused else x for x in actions)
        buttons = (el("button", verb(x), data_action=x, data_target=target) for x in shown)
        return el("div.buttons", buttons) if self.live and actions else None

    def some(self, items: Sequence[T], limit: int) -> tuple[Sequence[T], Markup | None]:
        """The start of a long list, and a button for more, so that a page's size is bounded."""
        limit <<= self.view.more
        rest = len(items) - limit
        return items[:limit], el("button.more", f"Show more ({rest:,} left)") if rest > 0 else None

    def listed(
        self,
        title: str,
        items: Sequence[T],
        show: Callable[["Scene", T], Child],
        empty: str = "",
        limit: int = 25,
    ) -> Markup | None:
        if not (items or empty):
            return None
        shown, more = self.some(items, limit)
        heading = el("h3", title, el("span.quiet", f" {len(items):,}") if items else None)
        body = group(show(self, item) for item in shown) or el("p.quiet", empty)
        return el("section", heading, body, more, data_key=title)


def folded(key: str, summary: Child, *body: Child, open: bool = False) -> Markup:
    return el("details", el("summary", summary), body, data_key=key, open="" if open else None)


def table(head: Sequence[str], rows: Sequence[Sequence[Child]]) -> Markup:
    """A row's first cell must tell it from the others."""
    body = (el("tr", (el("td", cell) for cell in row), data_key=str(group(row[0]))) for row in rows)
    return el("table.figures", el("thead", el("tr", (el("th", name) for name in head))), el("tbody", body))


def verb(action: str) -> str:
    return {
        "sign": "Sign off",
        "extend": "Further question",
        "add": "Add your own",
        "cancel": "Cancel job",
    }.get(action, action.capitalize())


def words(name: str) -> str:
    return name.replace("_", " ")


def clock(at: float) -> str:
    return time.strftime("%d %b %H:%M:%S", time.localtime(at)).lstrip("0")
