"""The work that an instrument has under way, so that closing it can wait for that work to end."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from albilich.errors import AlbilichError


class Activity:
    """Thread-safe. Work that is under way must watch `closed`, and give up."""

    def __init__(self, instrument: str) -> None:
        self.closed = False
        self._instrument = instrument
        self._running = 0
        self._changed = threading.Condition()

    def require_open(self) -> None:
        if self.closed:
            raise AlbilichError(f"{self._instrument} has been shut down.")

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._changed:
            self.require_open()
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def close(self) -> None:
        """Refuse new work, and return when none is under way."""
        with self._changed:
            self.closed = True
            self._changed.wait_for(lambda: not self._running)
