"""How much a model may write without taking its task over the allowance."""

import math
from collections.abc import Callable

from albilich.backends.base import Allowance, AllowanceSpent

LEAST_OUTPUT = 2000
"""Tokens. With less room no reply would fit, and providers refuse to think in so little."""

Price = Callable[[int, int], float | None]
"""The most that so many tokens of input and of output can cost."""


def tokens_in(characters: int) -> int:
    """An estimate on the high side: formulas take more tokens than prose, which has about four characters."""
    return math.ceil(characters / 3)


def room(left: Allowance, context: int, price: Price | None = None) -> float:
    """The output that fits after `context` tokens of input, even if the cache misses."""
    tokens = min(left.tokens, left.uncached) - context
    if price is None or (reading := price(context, 0)) is None:
        return tokens
    per_token = ((price(context, 1000) or 0) - reading) / 1000
    return min(tokens, (left.dollars - reading) / per_token) if per_token > 0 else tokens


def require_room(left: Allowance, context: int, price: Price | None = None) -> float:
    output = room(left, context, price)
    if output < LEAST_OUTPUT:
        raise AllowanceSpent(f"The task's allowance does not cover another request of {context:,} tokens.")
    return output
