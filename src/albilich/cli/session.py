"""`solve`: start or resume a run, and see it to its end."""

import asyncio
import math
import signal
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import click

from albilich.backends.base import Backend
from albilich.backends.choose import choices, open_backend
from albilich.cli.options import Config
from albilich.cli.output import say, say_json, spending
from albilich.cli.problem import before_research
from albilich.cli.progress import Progress
from albilich.cli.status import exit_code, verdict_lines
from albilich.engine.loop import Loop, unpriced
from albilich.engine.run import Run
from albilich.engine.turns import in_turns
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.authority import ROLES
from albilich.kernel.events import Usage
from albilich.planning.settings import Settings, require_prices, settings_of


def _ask_for_model(ask: bool) -> str:
    rows = [f"  {c.example:32} needs {c.needs}{' (found)' if c.ready else ''}" for c in choices()]
    listing = "\n".join(rows)
    if not (ask and sys.stdin.isatty() and sys.stderr.isatty()):
        raise AlbilichError(
            f"No model is set. Choose one with --model, ALBILICH_MODEL or albilich.toml:\n{listing}\n"
            "`albilich demo` needs none."
        )
    say(f"Which model should work on this, at your expense?\n{listing}", err=True)
    return str(click.prompt("Model", err=True))


def choose_backends(
    config: Config, *, ask: bool = True, roles: Collection[str] = ROLES
) -> dict[str, Backend]:
    values = config.values
    models, efforts = values.get("role_model", {}), values.get("role_effort", {})
    if unknown := (models.keys() | efforts.keys()) - set(ROLES):
        raise AlbilichError(f"There is no role {min(unknown)!r}. The roles are {', '.join(ROLES)}.")
    if not values.get("model") and "researcher" in models:
        models = dict.fromkeys(("explorer", "guide", "interpreter"), models["researcher"]) | models
    if not values.get("model") and not models.keys() >= set(roles):
        values["model"] = _ask_for_model(ask)
    default = values.get("model", "")
    teams = {role: [name.strip() for name in models.get(role, default).split(",")] for role in roles}
    local = any(name.startswith(("compatible:", "ollama:")) for team in teams.values() for name in team)
    if values.get("base_url") and not local:
        raise AlbilichError(
            "A base URL is set, but no model would use it, and a provider would be billed instead. "
            "Name the model as compatible:MODEL or ollama:MODEL, or drop the URL."
        )
    opened, backends = cache(open_backend), dict[str, Backend]()
    for role, team in teams.items():
        effort = efforts.get(role, values.get("effort"))
        backends |= in_turns(role, [opened(x, effort=effort, base_url=values.get("base_url")) for x in team])
    require_prices(config.stored.get("max_cost"), unpriced(backends.values()))  # before any run keeps it
    return backends


def _in_dollars(s: Settings, spent: Usage, backends: Iterable[Backend]) -> str:
    """The most that is left to pay, or nothing if no model has a price."""
    priced = [backend for backend in backends if backend.priced]

    def price(limit: int | None, used: int) -> float:
        return max(x.dollars(max(0, limit - used)) or 0 for x in priced) if limit else math.inf

    if not priced:
        return ""
    bound = min(price(s.max_tokens, spent.tokens), max(0, (s.max_cost or math.inf) - (spent.cost or 0)))
    uncached = price(s.max_uncached_tokens, spent.uncached)
    most, besides = (bound, "") if bound < math.inf else (uncached, ", and cached input besides")
    hint = "" if s.max_cost else " (--max-cost sets a limit)"
    more = " more" if spent.cost else ""
    return (f"up to ${most:,.2f}{more} at list prices{besides}" if most < math.inf else "NO LIMIT") + hint


def payers(backends: dict[str, Backend]) -> Iterator[tuple[str, str]]:
    for name, account in dict.fromkeys((backend.name, backend.account) for backend in backends.values()):
        roles = [key.partition(" ")[0] for key, backend in backends.items() if backend.name == name]
        some = "" if len(roles) in (len(ROLES), len(backends)) else f" for {', '.join(roles)}"
        yield "Model", f"{name}{some}. Pays: {account}"


def terms(run: Run, backends: dict[str, Backend]) -> list[tuple[str, str]]:
    """What the user is told before any work is paid for. Raises if these models cannot work on this run."""
    with run.reading() as state:
        s, spent, lost = settings_of(state), state.spent, state.lost
    require_prices(s.max_cost, unpriced(backends.values()))
    if s.replay:
        raise AlbilichError(f"{run.path} is a replay. Start a run of your own from its problem.")
    limits = {"tokens": s.max_tokens, "uncached tokens": s.max_uncached_tokens, "US dollars": s.max_cost}
    limits |= {"minutes": s.max_minutes, "tasks": s.max_tasks, "research tasks": s.max_research}
    budget = ", ".join(f"{limit:,} {unit}" for unit, limit in limits.items() if limit) or "NO LIMIT"
    search = "ON: outside services receive and keep the queries" if s.online else "off (--online turns it on)"
    broken = f", of which {spending(lost)} is the worst case of broken requests" if lost.tokens else ""
    lines = [
        *payers(backends),
        ("Budget", budget + (f" ({spending(spent)} spent{broken})" if spent.tokens else "")),
        ("Cost", _in_dollars(s, spent, backends.values())),
        ("CAS", run.computer_algebra() if s.cas else "off"),
        ("Search", f"{len(s.library)} document(s) in the library; outside search is {search}"),
    ]
    return [line for line in lines if line[1]]


def cancel_on_signals(task: asyncio.Task[Any]) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        with suppress(NotImplementedError, AttributeError):  # Windows has only Ctrl-C, which asyncio handles
            asyncio.get_running_loop().add_signal_handler(
                getattr(signal, name), lambda: task.cancelling() or task.cancel()
            )


async def _work(run: Run, backends: dict[str, Backend]) -> str:
    with Progress(run) as progress:
        loop = Loop(run, backends, tell=progress.tell)
        cancel_on_signals(solving := asyncio.create_task(loop.solve()))
        while not solving.done():
            await asyncio.wait([solving], timeout=0.25)
            progress.update(loop.setbacks.resume_at)
    return "interrupted" if solving.cancelled() else solving.result()


def write_report(run: Run) -> Path:
    path = run.path.with_suffix(".report.md")
    path.write_bytes(run.report())
    return path


def work(run: Run, backends: dict[str, Backend], config: Config, *, ui: bool, resume: bool = False) -> str:
    """Say who pays, and play these roles until they have no work. Returns the reason for stopping."""
    with run.reading() as state:
        halted = resume and o.ROOT in state.paused
        resumed = f" (resumed after {len(state.tasks)} tasks)" if state.tasks else ""
    lines = [("Run", f"{run.path}{resumed}"), *terms(run, backends)]
    run.configure(unpriced=unpriced(backends.values()))
    if halted:
        run.steer("resume")
    say("\n".join(f"{word + ':':9}{text}" for word, text in lines), err=True)
    readers = {role: backend for role, backend in backends.items() if role == "interpreter"}
    try:
        if resume and (reason := before_research(run, lambda: asyncio.run(_work(run, readers)))):
            return reason
        if not ui:
            return asyncio.run(_work(run, backends))
        from albilich.cli.launch import in_sight

        return in_sight(run, config, lambda: asyncio.run(_work(run, backends)))
    except AlbilichError:
        with suppress(AlbilichError, OSError):  # a full disk must not hide its own message
            write_report(run)
        raise


def solve(run: Run, backends: dict[str, Backend], config: Config, *, ui: bool, as_json: bool) -> int:
    """Returns the exit code."""
    reason = work(run, backends, config, ui=ui, resume=True)
    report = write_report(run)
    if as_json:
        say_json(run.status() | {"run": str(run.path), "report": str(report)})
    else:
        say("\n".join(["", *verdict_lines(run), f"Report: {report}"]))
    for job in (job for job in run.jobs(live=True) if job["hours"] and reason not in ("solved", "stopped")):
        say(
            f"{job['id']} is {job['progress']}. To stop it: albilich jobs {run.path} {job['id']} --cancel",
            err=True,
        )
    if reason == "interrupted":
        say(f"Interrupted. To go on: albilich solve {run.path}", err=True)
    return exit_code(run, reason)
