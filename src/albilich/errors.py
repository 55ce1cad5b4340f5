"""The errors that are a user's or a model's to mend, and so are shown without a traceback."""

from collections.abc import Iterable


class AlbilichError(Exception):
    """Something cannot be done. The message names the cause and, where there is one, the remedy."""


class Rejected(AlbilichError):
    """A reply, a tool call or a direction was refused, and changed nothing."""

    def __init__(self, reasons: Iterable[str]) -> None:
        self.reasons = list(dict.fromkeys(reasons))
        super().__init__(self.reasons)

    def __str__(self) -> str:
        return "\n".join(self.reasons)
