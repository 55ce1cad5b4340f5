"""Whether anything is working on a run, and why not. The log cannot say, since a kill writes nothing."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec.structs import replace

from albilich.engine import leases
from albilich.engine.holder import holder, is_gone
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.events import ASK
from albilich.kernel.state import State
from albilich.planning.jobs import running_long
from albilich.planning.settings import settings_of
from albilich.scheduler.budget import SPENT_ON, tightest
from albilich.scheduler.plan import plan
from albilich.store.log import Store

FRESH = 0.5
"""Seconds between a loop's signs, while it has news."""
BEAT = 30
"""The same when it has none. After three, it counts as silent."""
Phase = Literal["working", "waiting", "paused", "stopped", "failed", "silent", "idle"]


class Sign(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one loop last said of itself."""

    models: tuple[str, ...]
    resting: str = ""
    """Why it starts no task for now, and until when."""
    saying: dict[str, str] = {}
    """The end of each task's answer in flight."""
    failure: str = ""
    """The error that ended it."""
    at: float = 0.0


class Activity(msgspec.Struct, frozen=True):
    phase: Phase
    text: str
    running: tuple[str, ...]
    """The open tasks whose holders are still there."""
    attended: bool
    """Whether a loop is there to take up new work."""
    seconds: float
    """The working time, up to this moment."""
    saying: dict[str, str]


class Beacon:
    """Keeps one loop's sign in the run."""

    def __init__(self, store: Store, models: Iterable[str]) -> None:
        self._store, self._holder = store, holder(store.path)
        self._last = Sign(tuple(sorted(set(models))))

    def show(self, resting: str, saying: dict[str, str]) -> None:
        """Inside `writing`."""
        now, last, signs = time.time(), self._last, self._store.unfinished
        if not last.at:
            for name, sign in _signs(self._store).items():
                if not _is_there(self._store, name, sign):
                    signs.sign(name, None)
        if resting != last.resting or not 0 <= now - last.at < (BEAT if saying == last.saying else FRESH):
            self._last = Sign(last.models, resting, saying, at=now)
            signs.sign(self._holder, msgspec.json.encode(self._last))

    def leave(self, failure: str) -> None:
        last = replace(self._last, resting="", saying={}, failure=failure)
        with suppress(AlbilichError), self._store.writing():  # a full disk must not hide its own message
            self._store.unfinished.sign(self._holder, msgspec.json.encode(last) if failure else None)


def _signs(store: Store) -> dict[str, Sign]:
    return {name: msgspec.json.decode(body, type=Sign) for name, body in store.unfinished.signs().items()}


def _is_silent(sign: Sign) -> bool:
    return time.time() - sign.at > 3 * BEAT


def _is_there(store: Store, name: str, sign: Sign) -> bool:
    gone = is_gone(store.path, name)
    return not (sign.failure or (_is_silent(sign) if gone is None else gone))


def _when(at: float) -> str:
    return time.strftime("%a %H:%M:%S", time.localtime(at))


def _stop(state: State, reason: str) -> str:
    from albilich.reports.passages import STOPS  # which is slow to load, and most commands do without

    if reason == "budget":
        return f"The budget ran out: the limit on {SPENT_ON[tightest(state)]} leaves no room."
    return STOPS.get(reason, "The run has finished.")


def _at_work(store: Store, state: State, running: list[str], loops: list[Sign]) -> tuple[Phase, str]:
    if loops and all(map(_is_silent, loops)):
        since = _when(max(sign.at for sign in loops))
        return "silent", f"Its process has given no sign since {since}. It may be suspended."
    rest = next((sign.resting for sign in loops if sign.resting), "")
    if not running:
        return ("waiting", rest) if rest else ("working", f"{', '.join(loops[0].models)} is between tasks.")
    parts = [f"{len(running)} task{'s' if running[1:] else ''} running."]
    if outside := [id for id in running if not state.tasks[id].model]:
        parts.append(
            f"An outside worker was last heard from on {_when(max(map(store.last_heard, outside)))}."
        )
    parts += ["The user has paused the run, so no other will start."] * (o.ROOT in state.paused)
    return "working", " ".join([*parts, rest]).strip()


def _at_rest(state: State, reason: str | None, ended: list[Sign]) -> tuple[Phase, str]:
    if reason:
        return "stopped", _stop(state, reason)
    if o.ROOT in state.paused:
        return "paused", "The user paused the run."
    if failure := next((sign.failure for sign in ended if sign.failure), ""):
        return "failed", f"The work ended on an error: {failure}"
    if ended or any(task.model and task.duty != ASK for task in state.open_tasks.values()):
        return "failed", "The process that was working on it is gone."
    if settings_of(state).replay:
        return "idle", "It is a replay, on which no model can be started."
    return "idle", "There is work to do, but no model has been started on it."


def activity(store: Store, state: State) -> Activity:
    """Inside `reading`."""
    signs, reason = _signs(store), plan(state).stop_reason
    loops = [sign for name, sign in signs.items() if _is_there(store, name, sign)]
    lost = {task.id for task in leases.abandoned(store, state)}
    running = [id for id in state.open_tasks if id not in lost]
    working = [id for id in running if state.tasks[id].duty != ASK]
    if working or (loops and not reason and o.ROOT not in state.paused):
        phase, text = _at_work(store, state, working, loops)
    else:
        phase, text = _at_rest(state, reason, [sign for sign in signs.values() if sign not in loops])
    computing = [job.id for job in running_long(state) if not is_gone(store.path, job.holder)]
    if computing and not working:
        waiting = phase in ("working", "idle") and not plan(state).offers
        phase, text = ("waiting", "") if waiting else (phase, text)
        text = f"No task is running, but {', '.join(computing)} is computing. {text}".strip()
    elif phase != "working":
        text = f"Nothing is at work. {text}"
    text += " A question is being answered." * (working != running)
    since = max(0.0, time.time() - state.clock) if working and phase == "working" else 0
    saying = {id: words for sign in loops for id, words in sign.saying.items() if id in running}
    return Activity(phase, text, tuple(running), bool(loops), state.seconds + since, saying)
