"""What the log holds."""

from msgspec import Struct


class Usage(Struct, frozen=True):
    """Tokens and money. The three counts do not overlap."""

    fresh: int = 0
    """Input that was not read from a cache, writes to the cache included."""
    cached: int = 0
    output: int = 0
    """Reasoning included."""
    cost: float | None = None
    """US dollars, or None when the model has no known price."""
