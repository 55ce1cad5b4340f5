"""What comes of a job, and the limits that decide it."""

from collections.abc import Callable
from typing import Literal

import msgspec

from albilich.errors import AlbilichError

State = Literal["ok", "error", "timeout", "cancelled"]
Cancelled = Callable[[], bool]
Show = Callable[[str], None]
"""Is given all the output so far, now and then."""


class Limits(msgspec.Struct, frozen=True):
    seconds: float = 300
    memory_mb: int = 2048
    output_bytes: int = 1_000_000
    files_bytes: int = 32 * 2**20

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if not 0 < (value := getattr(self, name)) < 2**40:
                raise AlbilichError(f"The CAS limit {name} must be positive and finite, not {value}.")


class Outcome(msgspec.Struct, frozen=True):
    state: State
    output: str  # stdout and stderr; a last line in brackets names a cap that was hit
    version: str  # empty if the backend did not start
    seconds: float  # from the release of the code, so without the backend's start
    files: dict[str, bytes] = {}  # what it left under out/
    unkept: tuple[str, ...] = ()  # the names of what else it left there
