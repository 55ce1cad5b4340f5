"""What the log holds. Only a patch changes the mathematics."""

from typing import Literal

from msgspec import Struct

from albilich.kernel.objects import Operation, WorkMode

Why = Literal["released", "expired", "stale", "cancelled", "fault", "budget"]


class Usage(Struct, frozen=True):
    """Tokens and money. The three counts do not overlap."""

    fresh: int = 0
    """Input that was not read from a cache, writes to the cache included."""
    cached: int = 0
    output: int = 0
    """Reasoning included."""
    cost: float | None = None
    """US dollars, or None when the model has no known price."""

    @property
    def uncached(self) -> int:
        return self.fresh + self.output

    @property
    def tokens(self) -> int:
        return self.fresh + self.cached + self.output

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost is other.cost is None else (self.cost or 0) + (other.cost or 0)
        return Usage(self.fresh + other.fresh, self.cached + other.cached, self.output + other.output, cost)


class _Event(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class Lease(_Event, frozen=True):
    """The start of a task. It fixes who may reply, in which role, about what, having seen what."""

    id: str
    key: str
    """The SHA-256 of the token, so that reading the log gives no authority."""
    role: str
    duty: str
    target: str
    worker: str
    base: int
    claim: str | None = None
    debts: tuple[str, ...] = ()
    spine: tuple[str, ...] = ()
    mode: WorkMode | None = None
    model: str | None = None
    holder: str | None = None
    """The process that works on it, if that is one of ours."""
    share: float = 0.0
    """The part of the budget that it may spend."""


class Patch(_Event, frozen=True):
    role: str
    worker: str
    base: int
    operations: tuple[Operation, ...]
    task: str | None = None


class Refusal(_Event, frozen=True):
    task: str
    reasons: tuple[str, ...]


class Release(_Event, frozen=True):
    """The end of a task that had no reply applied."""

    task: str
    why: Why
    detail: str = ""


class Spend(_Event, frozen=True):
    task: str
    usage: Usage


Event = Lease | Patch | Refusal | Release | Spend
