"""The tokens and the cost of a request to a model API."""

from genai_prices import calc_price
from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
from pydantic_ai.usage import RequestUsage

from albilich.backends.allowance import tokens_in
from albilich.kernel.events import Usage


class Meter:
    def __init__(self, price_list: str | None, model: str) -> None:
        self._price_list = price_list
        self._model = model

    def at_most(self, context: int, output: int) -> float | None:
        """The price if all the input is written to the cache, which is the dearest case."""
        writes = {"cache_write_tokens": context, "cache_write_1h_tokens": context}
        return self._price(RequestUsage(input_tokens=context, output_tokens=output, details=None, **writes))

    def read(self, response: ModelResponse | None, context: int, *, whole: bool) -> Usage:
        """What the provider reported, with estimates for what it did not get to report."""
        usage = RequestUsage() + response.usage if response else RequestUsage()
        usage.input_tokens = usage.input_tokens or context
        if response and not (whole and usage.output_tokens):
            usage.output_tokens = max(usage.output_tokens, tokens_in(_characters(response)))
        billed = (response.provider_details or {}).get("cost") if response else None  # OpenRouter says it.
        return Usage(
            fresh=max(0, usage.input_tokens - usage.cache_read_tokens),
            cached=usage.cache_read_tokens,
            output=usage.output_tokens,
            cost=self._price(usage) if billed is None else float(billed),
        )

    def _price(self, usage: RequestUsage) -> float | None:
        if self._price_list is None:
            return None
        try:
            return float(calc_price(usage, self._model, provider_id=self._price_list).total_price)
        except (LookupError, ValueError):  # An unknown model, or counts that contradict each other.
            return None


def _characters(response: ModelResponse) -> int:
    prose = [part.content for part in response.parts if isinstance(part, TextPart | ThinkingPart)]
    calls = [str(part.args or "") for part in response.parts if isinstance(part, ToolCallPart)]
    return sum(map(len, prose + calls))
