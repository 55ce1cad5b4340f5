"""Tokens and money: against the budget, over time, and by role."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from markupsafe import Markup

from albilich.kernel import objects as o
from albilich.kernel.events import Usage
from albilich.planning.history import history_of
from albilich.planning.settings import settings_of
from albilich.reports.markup import Child, el
from albilich.reports.passages import count, duration
from albilich.scheduler.budget import tasks_spent
from albilich.web.scene import Scene, table, words

WIDTH, HEIGHT, LEFT, EDGE = 640, 170, 76, 22


def money(usage: Usage) -> str:
    return "no known price" if usage.cost is None else _dollars(usage.cost)


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}"


def _whole(amount: float) -> str:
    return f"{amount:,.0f}"


def budget(scene: Scene) -> Child:
    state, settings, spent = scene.state, settings_of(scene.state), scene.state.spent
    tasks = tasks_spent(state)
    limits: list[tuple[str, float | None, float | None, Callable[[float], str]]] = [
        ("Tokens", spent.tokens or None, settings.max_tokens, _whole),
        ("Uncached tokens", spent.uncached or None, settings.max_uncached_tokens, _whole),
        ("Cost", spent.cost, settings.max_cost, _dollars),
        ("Working time", scene.seconds, settings.max_minutes and 60 * settings.max_minutes, duration),
        ("Tasks", tasks, settings.max_tasks, _whole),
        ("Research tasks", len(history_of(state).research), settings.max_research, _whole),
    ]
    rows = [
        (
            name,
            "not reported" if used is None else show(used),
            show(limit) if limit else "none",
            el("progress", value=used, max=limit, aria_label=name) if limit and used is not None else None,
        )
        for name, used, limit, show in limits
    ]
    lost = count(state.lost.tokens, "token") + (f" ({money(state.lost)})" if state.lost.cost else "")
    broken = el("p.quiet", f"This includes {lost} as the worst case of broken requests.")
    return table(("", "Used", "Limit", ""), rows), broken if state.lost.tokens else None


def _chart(points: list[tuple[float, float]], limit: float | None, show: Callable[[float], str]) -> Markup:
    """A running total against working time. A limit far above it would flatten it, and is left out."""
    span, total = max(points[-1][0], 1), points[-1][1]
    limit = limit if limit and limit <= 10 * total else None
    top, base = max(total, limit or 0), HEIGHT - EDGE

    def y(value: float) -> int:
        return round(base - value / top * (base - EDGE))

    steps = dict.fromkeys(f"H{round(LEFT + at / span * (WIDTH - LEFT))}V{y(value)}" for at, value in points)
    marks = [
        el("path.area", d=f"M{LEFT} {base}{''.join(steps)}H{WIDTH}V{base}z"),
        el("text.end", show(top), x=LEFT - 6, y=EDGE + 4),
        el("text.end", show(0), x=LEFT - 6, y=base + 4),
        el("text", "start", x=LEFT, y=HEIGHT - 5),
        el("text.end", f"{duration(span)} of work", x=WIDTH, y=HEIGHT - 5),
    ]
    if limit:
        marks += [
            el("path.limit", d=f"M{LEFT} {y(limit)}H{WIDTH}"),
            el("text", "limit", x=LEFT, y=y(limit) - 5),
        ]
    return el("svg.chart", marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=show(total))


def _over_time(scene: Scene) -> Iterator[Child]:
    settings, spent = settings_of(scene.state), scene.state.spent
    totals = [(at, usage) for at, usage in scene.timeline.spending if usage.tokens <= spent.tokens]
    if spent.tokens:
        yield el("h3", "Tokens over time")
        yield _chart([(at, usage.tokens) for at, usage in totals], settings.max_tokens, _whole)
    if spent.cost:
        yield el("h3", "Cost over time")
        yield _chart([(at, usage.cost or 0) for at, usage in totals], settings.max_cost, _dollars)


def _by_role(scene: Scene) -> Markup:
    state = scene.state
    tasks = Counter(task.role for task in state.tasks.values())
    used: dict[str, Usage] = defaultdict(Usage)
    for task in state.tasks.values():
        used[task.role] += state.usage[task.id]
    rows = []
    for role, usage in sorted(used.items(), key=lambda pair: -pair[1].tokens):
        figures = (*map(_whole, (usage.fresh, usage.cached, usage.output)), money(usage))
        rows.append((words(role), _whole(tasks[role]), *(figures if usage.tokens else [""] * 4)))
    return table(("Role", "Tasks", "Fresh input", "Cached input", "Output", "Cost"), rows)


def page(scene: Scene) -> Iterator[Child]:
    yield el("h3", "Against the budget"), budget(scene), scene.buttons(o.ROOT, "budget")
    if uncounted := len(scene.state.tasks) - tasks_spent(scene.state):
        yield el("p.quiet", f"{count(uncounted, 'task')} besides: cut short, imported, or your questions.")
    if outside := sum(task.model is None for task in scene.state.tasks.values()):
        yield el("p.quiet", f"Outside workers report no tokens or cost. They took {outside:,} of the tasks.")
    if (asked := scene.state.asked).tokens:
        yield el("p.quiet", f"Your questions are apart from it: {asked.tokens:,} tokens, {money(asked)}.")
    yield _over_time(scene)
    yield el("h3", "By role"), _by_role(scene)
