"""The contract between the loop and whatever plays the roles."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, Protocol

from msgspec import Struct

from albilich.errors import AlbilichError
from albilich.kernel.events import Usage
from albilich.tasks.task import Task


class Allowance(Struct, frozen=True):
    """What a task may still spend. Infinity where there is no limit."""

    tokens: float
    uncached: float
    dollars: float

    def covers(self, usage: Usage) -> bool:
        return (
            usage.tokens <= self.tokens
            and usage.uncached <= self.uncached
            and (usage.cost or 0) <= self.dollars
        )


class Endpoint(Struct, frozen=True):
    """How to start a stdio MCP server that offers one task's tools, and `submit` for its reply."""

    command: list[str]
    env: dict[str, str]


class Assignment(Protocol):
    """One task in a backend's hands. Its packet, tool calls and replies are recorded for the backend."""

    task: Task

    @property
    def endpoint(self) -> Endpoint: ...

    async def call(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Raises Rejected, whose reasons go back to the model."""

    async def submit(self, reply: dict[str, Any] | str) -> dict[str, Any]:
        """Returns a receipt for the model, or raises Rejected. Either way it goes on while `is_open()`."""

    def is_open(self) -> bool:
        """False once a reply is applied, the review is stale or the repairs are used up."""

    def record(self, kind: str, text: str) -> None:
        """Add what only the backend sees, such as "thinking" or "text", to the transcript."""

    def spend(self, usage: Usage) -> None:
        """Count one request as soon as it ends, however it ends."""

    def left(self) -> Allowance: ...

    # The rest are written for one that keeps nothing, and shares its allowance with no other.

    @asynccontextmanager
    async def holding(self, worst: Callable[[Allowance], Usage]) -> AsyncIterator[None]:
        """Set aside the most that a request can use, given what is left, as soon as those in flight allow."""
        worst(self.left())
        yield

    def lose(self, worst: Usage) -> None:
        """In place of `spend`, for a request that broke before the provider had counted it."""
        self.spend(worst)

    def lost(self) -> Usage:
        """What such requests have taken from the budget."""
        return Usage()

    def stream(self, words: str) -> None:
        """More of the answer in flight, for whoever is watching."""
        return

    def save(self, turn: str) -> None:
        """Keep one more turn of the conversation, for a task that goes on from this one."""
        return

    def saved(self) -> list[str]:
        return []

    def past(self) -> list[tuple[str, str]]:
        """The kinds and texts of the transcript, after those of the attempts that this one takes over."""
        return []


class Backend(Protocol):
    @property
    def name(self) -> str:
        """The model as the user named it, such as `openai:gpt-5.6-sol`."""

    @property
    def account(self) -> str:
        """Who pays, in a few words and without any secret."""

    @property
    def priced(self) -> bool:
        """Whether its usage has a cost in dollars, so that a money budget can bind it."""

    def dollars(self, tokens: int) -> float | None:
        """The most that so many tokens can cost."""

    async def work(self, assignment: Assignment) -> None:
        """Work until the task is closed, or raise Fault. May be cancelled at any time."""


class Fault(AlbilichError):
    """The task ends for a reason that has nothing to do with mathematics.

    After a plain one, the next attempt has a fresh context. After any other kind, the conversation goes on.
    """


class Stuck(Fault):
    """To try this task again would end the same way."""


class AllowanceSpent(Fault):
    """The budget does not cover another request."""


class ContextFull(Fault):
    """The prompt does not fit in the model's context."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window
        """The tokens that would fit, if the server said so."""


class UsageLimit(Fault):
    """The account must rest."""

    def __init__(self, message: str, until: float) -> None:
        super().__init__(message)
        self.until = until
        """Seconds since the epoch."""


class Fatal(Fault):
    """No other task would fare better: a wrong key, an empty quota, an unknown model."""
