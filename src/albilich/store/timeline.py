"""A private copy of a run's state, which can be read at length without holding the store's lock."""

from albilich.kernel.authority import HARNESS
from albilich.kernel.events import Patch, Spend, Usage
from albilich.kernel.state import State
from albilich.store.log import Logged, Store


class Timeline:
    def __init__(self, store: Store) -> None:
        self._store, self.path, self.text, self.transcript = store, store.path, store.text, store.transcript
        self.events: list[Logged] = []
        self.state = State()
        self.head = ""
        self.times = [0.0]
        """When each revision was made."""
        self.spending: list[tuple[float, Usage]] = []
        """The working time and the total spent, after each charge."""
        self.catch_up()

    def catch_up(self) -> None:
        with self._store.reading():
            seq, self.head = self._store.seq, self._store.head
        for logged in self._store.events(len(self.events)) if seq > len(self.events) else ():
            if logged.seq <= seq:
                self.state.apply(logged.event, logged.at)
                self.events.append(logged)
                if isinstance(logged.event, Patch):
                    self.times.append(logged.at)
                if isinstance(logged.event, Spend):
                    self.spending.append((self.state.seconds, self.state.spent))

    def at(self, revision: int) -> State:
        """The run just before its next revision, or just after what the harness made of this one."""
        state = State()
        for logged in self.events:
            event = logged.event
            if isinstance(event, Patch) and state.revision >= revision and not _follows(event):
                break
            state.apply(event, logged.at)
        return state


def _follows(patch: Patch) -> bool:
    """A lapse or a dispute is logged with its cause, and no one ever saw the state between the two."""
    return patch.role == HARNESS and all(x.type in ("lapse", "revival", "debt") for x in patch.operations)
