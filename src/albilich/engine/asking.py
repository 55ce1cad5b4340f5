"""A person's questions about a run: putting one to a model, and reading the conversation."""

import asyncio
from collections.abc import Callable, Container
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import Any

from albilich.backends.base import AllowanceSpent, Backend, Fault
from albilich.backends.choose import open_backend
from albilich.backends.keys import scrub
from albilich.engine.assignment import RunAssignment
from albilich.engine.desk import Desk
from albilich.engine.entries import Scribe
from albilich.engine.leases import abandoned
from albilich.engine.summary import usage_fields
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.events import ASK, Lease, Release, Usage, Why
from albilich.kernel.filing import in_brief, unmarked
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.planning.settings import parse_settings, require_prices
from albilich.reports.describe import clip, headline
from albilich.roles.guide import answer_to, to_answer
from albilich.store.log import Store
from albilich.tasks.schema import typed_text
from albilich.tasks.task import Task


def _put(
    desk: Desk, text: str, model: Backend | None, new: bool, limits: dict[str, Any]
) -> tuple[str, Task | None]:
    """Log a question. With a model, its task is leased in the same write, so that nobody else takes it."""
    if not (text := typed_text(text.replace("\r\n", "\n").expandtabs(4)).strip()):
        raise AlbilichError("The question is empty.")
    cap = parse_settings(limits)
    if cap.max_tokens is None:
        raise AlbilichError("A question always has a limit in tokens.")
    require_prices(cap.max_cost, [model.name] if model and not model.priced else [])
    with desk.store.writing() as state:
        desk.expire(state)
        last = None if new else next((x.id for x in reversed(state.all(o.Inquiry))), None)
        inquiry = o.Inquiry(Numbering(state)(o.Inquiry), text, cap.max_tokens, cap.max_cost, last)
        desk.direct(state, [inquiry])
        if model is None:
            return inquiry.id, None
        worker = f"{model.name} #{len(state.tasks) + 1}"
        return inquiry.id, desk.assign(state, to_answer(inquiry.id), worker, model.name)


async def _answer(desk: Desk, task: Task, model: Backend, tell: Callable[[str], None]) -> None:
    """One try. However it ends, the task is closed and what it used is counted."""
    why: Why = "cancelled"
    detail = "It was interrupted."
    try:
        with closing(Scribe(desk.store)) as scribe:
            await model.work(RunAssignment(desk, scribe, task, (), tell))
        why, detail = "fault", "The model ended without a valid reply."
    except AllowanceSpent:
        why, detail = "budget", "The question's limit was reached. Ask again with a higher one."
    except Fault as fault:
        why, detail = "fault", scrub(str(fault))
    finally:
        with desk.store.writing() as state:
            desk.end(state, task.id, why, detail)
            desk.store.unfinished.forget(state.tasks[task.id].worker)


def _wait_for_answer(desk: Desk, task: Task, model: Backend, tell: Callable[[str], None]) -> None:
    with ThreadPoolExecutor(1) as pool:
        work = _answer(desk, task, model, tell)
        try:
            asyncio.get_running_loop()  # a notebook has one, beside which no other can run
            finish = pool.submit(asyncio.run, work).result
        except RuntimeError:
            finish = partial(asyncio.run, work)
        finish()


def ask(
    desk: Desk,
    text: str,
    model: str | Backend | None,
    new: bool,
    limits: dict[str, Any],
    tell: Callable[[str], None],
) -> dict[str, Any]:
    backend = open_backend(model) if isinstance(model, str) else model
    id, task = _put(desk, text, backend, new, limits)
    if backend and task:
        _wait_for_answer(desk, task, backend, tell)
    with desk.store.reading() as state:
        return _turn(state, state.the(o.Inquiry, id), [t for t in state.tasks.values() if t.target == id])


def _is_confirmed(state: State, answer: o.Explanation) -> bool:
    return any(
        state.born[x.id] > state.born[answer.id]
        and state.origin[x.id].role == PERSON
        and getattr(x, "action", "challenge") == answer.action
        and o.wording(getattr(x, "text", "")) == o.wording(answer.proposal)
        for x in (*state.all(o.Steering), *state.all(o.Debt))
    )


def proposed(state: State, id: str) -> tuple[str, str, str]:
    """The direction that the answer to this question proposes, as the arguments of `steer`."""
    found = answer_to(state, id)
    if not (found and found.action):
        raise Rejected([f"{id[:90]!r} is not a question whose answer proposes a direction"])
    if _is_confirmed(state, found):
        raise Rejected([f"the direction proposed for {id} has been given already"])
    return found.action, found.target, found.proposal


def _link(state: State, id: str) -> dict[str, str]:
    status, text = headline(state, item := state.objects[id])
    text = in_brief(state, item) if isinstance(item, o.Claim) else unmarked(text)
    return {"id": id, "type": item.type, "status": status, "text": clip(text, 200)}


def _turn(
    state: State, inquiry: o.Inquiry, tasks: list[Lease], lost: Container[Lease] = ()
) -> dict[str, Any]:
    found, last = answer_to(state, inquiry.id), tasks[-1] if tasks else None
    ending = state.endings.get(last.id) if last else None
    if last and last in lost:
        ending = Release(last.id, "expired")
    failure = (
        ending.detail or "Its process ended." if last and last.model and isinstance(ending, Release) else None
    )
    progress = (
        "answered" if found else "failed" if failure else "working" if last and not ending else "waiting"
    )
    cited = dict.fromkeys(map(o.claim_of, o.citations(found.text))) if found else {}
    turn = {
        "id": inquiry.id,
        "question": inquiry.text,
        "follows": inquiry.follows,
        "state": progress,
        "failure": None if found else failure,
        "answer": found and found.text,
        "by": found and state.origin[found.id].worker,
        "links": [_link(state, id) for id in cited if id in state.objects],
        "proposal": None,
        "usage": usage_fields(sum((state.usage[task.id] for task in tasks), Usage())),
        "max_tokens": inquiry.max_tokens,
        "max_cost": inquiry.max_cost,
    }
    if found and found.action:
        direction = {"action": found.action, "target": found.target, "text": found.proposal}
        turn["proposal"] = direction | {"confirmed": _is_confirmed(state, found)}
    return turn


def conversation(store: Store) -> list[dict[str, Any]]:
    with store.reading() as state:
        asked, lost = [task for task in state.tasks.values() if task.duty == ASK], abandoned(store, state)
        return [_turn(state, x, [t for t in asked if t.target == x.id], lost) for x in state.all(o.Inquiry)]
