"""One request on the wire, and what is known of it however it ends."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import ModelMessage, ModelResponse, PartDeltaEvent, PartStartEvent, ToolCallPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from albilich.backends import api_faults, network

POLL = 5.0
"""Seconds between looks at a background request whose stream was lost."""
_PARTING = 10
_ENDS = ("eos", "eos_token", "end_turn")
"""Other servers' words for "stop". Any other, such as "abort", may mean that the answer is not whole."""


class Exchange:
    def __init__(
        self,
        model: Model,
        tools: ModelRequestParameters,
        settings: ModelSettings,
        hear: Callable[[str], None],
    ) -> None:
        self.model, self._tools, self.settings = model, tools, settings
        self._hear = hear
        self._began = time.monotonic()
        self.response: ModelResponse | None = None
        """As much of it as came."""
        self.error: Exception | None = None
        self.whole = False
        self.hung_up = False
        """We ended it. For a background request, the provider has confirmed that."""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def is_free(self) -> bool:
        return not self.response and self.error is not None and api_faults.never_ran(self.error, self.seconds)

    @property
    def is_counted(self) -> bool:
        """Whether its usage is the provider's last word, or all that the provider was going to say."""
        if self.response and self.response.usage.output_tokens:
            # Others count as they go. OpenAI does so once, at the end, even of a response that failed.
            return bool(_last_word(self.response)) or self.model.system == "openai"
        return self.whole and self.error is None

    async def run(self, messages: list[ModelMessage]) -> None:
        """Raises nothing but a cancellation."""
        try:
            await self._read(messages)
            if job := self._job():
                await self._follow(messages, job)
        except asyncio.CancelledError:
            self.error, self.hung_up = None, "openai_background" not in (self.model.settings or {})
            raise
        finally:
            if job := self._job():
                # Unlike a stream, it would run on without us.
                with suppress(Exception):
                    await asyncio.wait_for(self.model.cancel_suspended_response(job), _PARTING)
                    self.hung_up = True

    async def _read(self, messages: list[ModelMessage]) -> None:
        self.error = None
        try:
            async with model_request_stream(
                self.model, messages, model_settings=self.settings, model_request_parameters=self._tools
            ) as stream:
                try:
                    async for event in stream:
                        self._hear(_words(event))
                finally:
                    self._take(stream.get())
        except Exception as error:  # The clients let errors of many libraries through.
            self.error = error
        response = self.response
        ended = response is not None and (bool(response.finish_reason) or _last_word(response) in _ENDS)
        # A connection that is lost after the last word has cost nothing of the answer.
        self.whole = ended and (self.error is None or isinstance(self.error, errors.ModelConnectionError))
        if self.response and self.whole:
            self.response = replace(self.response, state="complete")
        elif self.error is None:
            self.error = EOFError("the stream ended early")

    def _take(self, response: ModelResponse) -> None:
        # A resumed stream names its request only at its end.
        earlier = self.response.provider_response_id if self.response else None
        self.response = replace(response, provider_response_id=response.provider_response_id or earlier)

    def _job(self) -> ModelResponse | None:
        """The background request, for as long as the provider may be working on it."""
        response = self.response
        return replace(response, parts=[]) if response and response.state == "suspended" else None

    async def _follow(self, messages: list[ModelMessage], job: ModelResponse) -> None:
        """Stream it again from its start, which keeps its encrypted reasoning, or else poll it."""
        details = {"background": True, "last_sequence_number": 0}
        heard = time.monotonic()
        while self._job() and time.monotonic() - heard < network.SILENCE:
            await asyncio.sleep(POLL)
            before = self.response
            await self._read([*messages, replace(job, provider_details=details)])
            if self.response is not before:
                heard = time.monotonic()
            elif not isinstance(self.error, errors.ModelHTTPError | errors.ModelConnectionError):
                return  # It has failed or expired.
            elif isinstance(self.error, errors.ModelRequestRejectedError):
                if "last_sequence_number" not in details:
                    return
                del details["last_sequence_number"]  # OpenAI streams it again only in its first minutes.


def _words(event: object) -> str:
    """The text, the thought or the arguments of a call that an event adds."""
    match event:
        case PartStartEvent(part=ToolCallPart() as call):
            return f"\n\n{call.tool_name} {call.args or ''}"
        case PartStartEvent(part=part):
            return f"\n\n{getattr(part, 'content', '')}"
        case PartDeltaEvent(delta=delta):
            return str(getattr(delta, "content_delta", None) or getattr(delta, "args_delta", None) or "")
    return ""


def _last_word(response: ModelResponse) -> str | None:
    """Why the server ended it. Pydantic-ai has no `finish_reason` for a word that it does not know."""
    said = response.finish_reason or (response.provider_details or {}).get("finish_reason")
    return None if said in ("queued", "in_progress") else said
