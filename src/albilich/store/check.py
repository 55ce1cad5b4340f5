"""Validation of a whole log, from nothing."""

import msgspec

from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.commit import commit
from albilich.kernel.events import Event
from albilich.kernel.state import State
from albilich.store.log import Store, link


def check_log(store: Store) -> State:
    """Put every event through the kernel again. Raises AlbilichError at the first that fails."""
    state, head = State(), ""
    due: list[Event] = []
    for seq, at, body, stored in store.rows():
        try:
            head = link(head, at, body)
            if head != stored:
                raise Rejected(["it was changed, or an event before it was removed"])
            event: Event = msgspec.json.decode(body, type=Event)
            due = due or commit(state, event, at)
            if due.pop(0) != event:
                raise Rejected(["it is not what follows from the event before it"])
        except (Rejected, msgspec.DecodeError) as error:
            raise AlbilichError(f"Event {seq} of {store.path} is not valid: {error}") from error
    if due or o.ROOT not in state.objects:
        raise AlbilichError(f"The log of {store.path} is cut short.")
    for result in state.all(o.Result):
        store.text(result.output)
    return state
