"""Validation of a whole log, from nothing."""

from itertools import pairwise

import msgspec

from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.commit import commit
from albilich.kernel.computations import files_of, reproduces
from albilich.kernel.events import IMPORT, Event, Upgrade
from albilich.kernel.state import State
from albilich.store.log import Store, link

_UPGRADE = msgspec.json.encode(Upgrade()).decode()


def head_in_format_1(rows: list[tuple[int, float, str, str]]) -> str | None:
    """The hash with which a migrated log ended before."""
    return next((before[3] for before, row in pairwise(rows) if row[2] == _UPGRADE), None)


def check_log(store: Store) -> State:
    """Put every event through the kernel again. Raises AlbilichError at the first that fails."""
    rows = store.rows()
    state, head = State(format_1=head_in_format_1(rows) is not None), ""
    due: list[Event] = []
    for seq, at, body, stored in rows:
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
    _check_texts(store, state)
    return state


def _check_texts(store: Store, state: State) -> None:
    """The log holds only the digests of outputs, files and packets."""
    for file in {(file.digest, file.size): file for file in files_of(state)}.values():
        store.file(file)
    for result in state.all(o.Result):
        output = store.text(result.output)
        for rerun in state.on(result.on, o.Rerun):
            if rerun.reproduced and not reproduces(output, store.text(rerun.output)):
                raise AlbilichError(f"{result.on} is logged as reproduced, but its two outputs disagree.")
    given = store.packets()
    for lease in state.tasks.values():
        if lease.view and lease.duty != IMPORT:
            if given.get(lease.id) != lease.packet:
                raise AlbilichError(f"The packet of {lease.id} in {store.path} is not the one in its lease.")
            store.text(lease.packet)
