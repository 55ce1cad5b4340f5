"""The open pages, known by their polls."""

import math
import time

POLLING = 3
"""Seconds within which a page in sight has polled."""
OPEN = 90
"""A browser lets a hidden page poll once a minute."""
PARTING = 5


class Audience:
    def __init__(self) -> None:
        self._heard: dict[str, float] = {}
        self._current: dict[str, float] = {}
        """When each page last had all that there was to show."""

    def hear(self, page: str, current_at: float = 0) -> None:
        self._heard[page] = time.monotonic()
        self._current[page] = current_at

    @property
    def quiet(self) -> float:
        """Seconds since any page was heard from."""
        return time.monotonic() - max(self._heard.copy().values(), default=-math.inf)

    def see_off(self) -> None:
        """Wait until the pages in sight have the final state, or for a few seconds."""
        start = time.monotonic()
        pages = [page for page, at in self._heard.copy().items() if start - at < POLLING]
        while time.monotonic() < start + PARTING and any(
            self._current.get(page, 0) < start for page in pages
        ):
            time.sleep(0.05)
