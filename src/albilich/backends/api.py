"""Models behind an API: one streamed request at a time, each capped beforehand and counted afterwards."""

import time
from functools import cached_property
from urllib.parse import urlsplit

from msgspec import Struct
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ThinkingPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from albilich.backends import api_faults, images, keys, network
from albilich.backends.allowance import LEAST_OUTPUT
from albilich.backends.base import Assignment, ContextFull, Fault
from albilich.backends.exchange import Exchange
from albilich.backends.meter import Meter
from albilich.backends.providers import HOSTED, Target, connect
from albilich.backends.retry import UNKNOWN_REST, Busy
from albilich.backends.truncation import Watch
from albilich.kernel.authority import CHECKING
from albilich.kernel.events import Usage

_PROBE = 16
"""The least output that a server may be asked for, when only its count of the input is wanted."""
TRUNCATED = (
    "{name}: the prompt and the answer do not fit in the server's context{window}, and it drops text without "
    "saying so. Give the model more, as with OLLAMA_CONTEXT_LENGTH=64000 ollama serve."
)


class Prompt(Struct, frozen=True):
    messages: list[ModelMessage]
    tools: ModelRequestParameters
    size: int
    """Its tokens: the provider's last count, and an estimate of what came since."""
    brief: bool = False
    """Whether the model is to think little, whatever its effort."""


class Answer(Struct, frozen=True):
    response: ModelResponse
    size: int
    """The tokens of the prompt and the response together."""
    room: int
    """The limit on output that was sent."""


class Api:
    def __init__(self, name: str, variable: str | None, effort: str | None, base_url: str | None) -> None:
        """`variable` names the key."""
        self.name = name
        self._target = target = Target.named(name, effort, base_url)
        self._key = keys.read(variable) if variable else "none"
        self._model, self._http = connect(target, self._key)
        self._url = self._model.base_url or ""
        host = urlsplit(self._url).netloc.rpartition("@")[2]
        self.account = (
            f"the key in {variable}, at {host}" if variable else f"the server at {host}, with no key"
        )
        self._meter = Meter(target)
        self.worst, self.dollars = self._meter.worst, self._meter.dollars
        self.priced = self.dollars(1) is not None
        self._watch = None if target.prefix in HOSTED else Watch(self._http, self._url, target.model)
        # These are learned from the server's answers.
        self.most_output = target.most_output
        self._window: int | None = None
        self._summaries = True
        self._blind = False
        self._doubted_until = 0.0

    @property
    def window(self) -> int | None:
        """The tokens that the model's context holds, if that is known."""
        known = (self._window, self._watch and self._watch.window, self._model.profile.get("context_window"))
        return min((window for window in known if window), default=None)

    async def request(self, assignment: Assignment, prompt: Prompt, room: int) -> Answer:
        """Make one request for at most `room` tokens of output, and account for it however it ends."""
        # Otherwise an outage would use up the budget, one worst case after another.
        if time.monotonic() < self._doubted_until and await network.is_down(self._http, self._url):
            raise Busy(f"{self.name}: the server is still down.")
        response, usage, limit = await self._send(assignment, prompt, room)
        if self._watch and not await self._saw_it_all(self._watch, assignment, prompt, response, usage):
            window = f" of {self.window:,} tokens" if self._watch.window else ""
            raise ContextFull(TRUNCATED.format(name=self.name, window=window), self.window)
        return Answer(response, self._meter.context_after(response, usage, prompt.size), limit)

    async def _send(
        self, assignment: Assignment, prompt: Prompt, room: int
    ) -> tuple[ModelResponse, Usage, int]:
        text_only = images.without(prompt.messages)
        messages = text_only if text_only and self._blind else prompt.messages
        while True:
            limit = self._limit(prompt, room)
            settings = self._target.thinking(prompt.brief)
            settings.update(ModelSettings(max_tokens=limit, thinking_summary=self._summaries))
            exchange = Exchange(self._model, prompt.tools, settings, assignment.stream)
            try:
                await exchange.run(messages)
            finally:
                usage = self._account_for(assignment, exchange, prompt.size, limit)
            if exchange.whole and exchange.response:
                self._doubted_until = 0
                return exchange.response, usage, limit
            assert exchange.error
            if exchange.is_free and (next_room := self._adapt(exchange, prompt.size, limit)):
                room = next_room
                continue
            if text_only and messages is not text_only and images.may_be_refused(exchange.error):
                messages, self._blind = text_only, images.is_blind(exchange.error)
                assignment.record("retry", images.TEXT_ONLY)
                continue
            # Raised out here, the fault has no link to an error that may quote the key.
            fault = api_faults.fault_of(exchange.error, self.name, prompt.size)
            if isinstance(fault, Busy) and not exchange.is_free:
                fault.billed, self._doubted_until = True, time.monotonic() + UNKNOWN_REST
            raise fault

    def _adapt(self, refused: Exchange, size: int, limit: int) -> int | None:
        """Remove the cause of a refusal, if we can. Gives the limit on output for the next try."""
        error = refused.error
        assert error
        self._window = api_faults.window_in(error, size) or self._window
        if refused.settings["thinking_summary"] and api_faults.refuses_summaries(error):
            self._summaries = False
            return limit
        if self._watch and api_faults.wants_reasoning_back(error) and refused.model is not self._echoing:
            self._model = self._echoing
            return limit
        if self.window and LEAST_OUTPUT <= self.window - size < limit:
            return self.window - size
        if limit >= 2 * LEAST_OUTPUT and api_faults.refuses_output_limit(error):
            if "context" not in str(error):  # A full context says nothing about the next task.
                self.most_output = limit // 2
            return limit // 2
        return None

    @cached_property
    def _echoing(self) -> Model:
        return connect(self._target, self._key, echo=True)[0]

    def _limit(self, prompt: Prompt, room: int) -> int:
        # The size is an estimate on the high side, so the server has the last word on what fits.
        fits = max(self.window - prompt.size, LEAST_OUTPUT) if self.window else room
        return min(room, fits, self.most_output)

    def _account_for(self, assignment: Assignment, exchange: Exchange, size: int, limit: int) -> Usage:
        if exchange.is_free:
            return Usage()
        response = exchange.response
        if response and exchange.is_counted:
            usage = self._meter.whole(response, size, limit)
            assignment.spend(usage)
        else:
            stopped = exchange.hung_up and self._target.stops_with_us
            stopped |= api_faults.was_turned_away(exchange.error) and not (response and response.parts)
            usage = self._meter.broken(response, size, limit, exchange.seconds if stopped else None)
            assignment.lose(usage)
        for part in response.parts if response and limit > _PROBE else ():
            if isinstance(part, TextPart | ThinkingPart) and part.content.strip():
                assignment.record(part.part_kind, keys.scrub(part.content))
        return usage

    async def _saw_it_all(
        self, watch: Watch, assignment: Assignment, prompt: Prompt, response: ModelResponse, usage: Usage
    ) -> bool:
        def read(response: ModelResponse, usage: Usage) -> int:
            return usage.fresh + usage.cached if response.usage.input_tokens else 0

        async def count(messages: list[ModelMessage], tools: ModelRequestParameters) -> int:
            probe = Prompt(messages, tools, prompt.size, brief=True)
            try:
                return read(*(await self._send(assignment, probe, _PROBE))[:2])
            except Fault as fault:
                if type(fault) is not Fault:
                    raise
            # Some models refuse to think in so little.
            return read(*(await self._send(assignment, probe, 2 * LEAST_OUTPUT))[:2])

        await watch.ask_window()
        if watch.window and response.usage.input_tokens and usage.tokens > watch.window:
            return False  # The answer pushed the start of the prompt out.
        checking = assignment.task.role in CHECKING
        return await watch.was_whole(prompt.messages, prompt.tools, read(response, usage), checking, count)
