"""A task in the hands of a model behind an API: request after request, until it has replied."""

import json
from collections.abc import Sequence

from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart

from albilich.backends import plain_text
from albilich.backends.api import Answer, Api, Prompt
from albilich.backends.base import Allowance, Assignment, ContextFull, Fault, Stuck
from albilich.backends.conversation import Conversation
from albilich.backends.providers import HOSTED
from albilich.backends.recap import recap
from albilich.backends.retry import patiently
from albilich.backends.room import Rooms
from albilich.errors import Rejected
from albilich.kernel.authority import CHECKING
from albilich.kernel.events import Usage

MOST_REQUESTS = 400
"""For one task. It ends a loop of tool calls even where no budget is set."""
CUT_OFFS = 3
"""In a row, before a task is given up."""
SLIPS = 5
"""Useless answers in a row that are borne with, once a conversation has work in it."""
FULL, RECAP = 0.7, 0.2
"""Of the context that the packet leaves: when the rest is compacted, and to how much."""
LEAST_RECAP = 200
"""Tokens. With less to cut, it is the packet that does not fit."""
CRAMPED, CHURNS = 16_000, 5
"""A task that has fewer tokens beside its packet is given up once it overflows at once so often in a row."""

HURRY = "This task's budget is nearly spent. Call `submit` now with what you have, and say what is missing."
RELAX = "There is more budget now, so you need not hurry."
CUT_OFF = "You reached the limit on output before this call was complete. Send a shorter one."
UNFINISHED = (
    "You reached the limit of {:,} tokens of output, thinking included, before your answer was complete, and "
    "nothing was submitted. Do not start over. Think in shorter stretches, and send what you have in pieces."
)
LOST = (
    "Your last answers were lost on the way, as long ones can be. Think in shorter stretches, and send what "
    "you have in pieces."
)
TAKE_NOTES = (
    "Your context is nearly full, and all but your task will now be shortened. Write, as plain text with no "
    "tool call, the notes that you need to go on: what you have established and how, what failed, and what "
    "is next."
)
MODEST_WINDOW = 32_000


class ApiBackend:
    def __init__(self, api: Api) -> None:
        self.api, self._rooms = api, Rooms(api)
        self.name, self.account, self.priced = api.name, api.account, api.priced

    @property
    def window(self) -> int | None:
        """The tokens of its context. A server of the user's own that has not said is taken to have few."""
        return self.api.window or (None if self.name.partition(":")[0] in HOSTED else MODEST_WINDOW)

    def dollars(self, tokens: int) -> float | None:
        return self.api.dollars(tokens)

    async def work(self, assignment: Assignment) -> None:
        await _Dialogue(self.api, self._rooms, assignment).run()


class _Dialogue:
    def __init__(self, api: Api, rooms: Rooms, assignment: Assignment) -> None:
        self.api, self.rooms, self.assignment = api, rooms, assignment
        self.talk = Conversation(assignment)
        self._checking = assignment.task.role in CHECKING
        self._window: int | None = None
        """What this conversation has shown the context to hold at most."""
        self._left: Allowance | None = None
        """Before the last request."""
        self._bearable = SLIPS if self.talk.messages else plain_text.NUDGES
        self._misses = self._cut_offs = self._churns = 0

    async def run(self) -> None:
        talk, resumed = self.talk, bool(self.talk.messages)
        if talk.pending:
            await self._deal_with(talk.pending)
            if not self.assignment.is_open():
                return
        talk.catch_up()
        if not resumed and (earlier := self._recap()):
            talk.add("said", earlier)
        for remaining in reversed(range(MOST_REQUESTS)):
            self._advise(remaining)
            try:
                answer = await patiently(self.assignment, self._request)
            except ContextFull as full:
                self._make_fit(full)
                continue
            await self._deal_with(talk.pending)
            if not self.assignment.is_open():
                return
            if self._cut_offs == CUT_OFFS:
                raise Stuck(
                    f"{self.api.name} ran past its limit of {answer.room:,} tokens of output {CUT_OFFS} "
                    "times in a row. Try a lower --effort, or another model."
                )
        raise Fault(f"{self.api.name} sent no reply in {MOST_REQUESTS} requests.")

    def _advise(self, remaining: int) -> None:
        """Say so if the budget or the context is near its end."""
        talk, left = self.talk, self.assignment.left()
        pace = next((text for text in reversed(talk.said) if text in (HURRY, RELAX)), RELAX)
        # Once it is hurried, only a clear rise in the budget takes that back.
        margin = 4 if pace == HURRY else 1
        short = remaining < 3 or self.rooms.is_short(left, self._left or left, talk.size, margin)
        self._left = left
        if short != (pace == HURRY):
            talk.add("said", HURRY if short else RELAX)
        free = self._free()
        if free and talk.size - talk.base > max(FULL * free, LEAST_RECAP) and TAKE_NOTES not in talk.said:
            talk.add("said", TAKE_NOTES)

    async def _request(self) -> Answer:
        talk, room = self.talk, 0
        cut = self._cut_offs > 0 or any(text.startswith(UNFINISHED[:24]) for text in talk.said)

        def worst(left: Allowance) -> Usage:
            nonlocal room
            room = self.rooms.choose(
                left, self.assignment.lost(), talk.size, cut=cut, checking=self._checking
            )
            return self.api.worst(talk.size, room)

        async with self.rooms.trying():
            if self.rooms.keeps_breaking and LOST not in talk.said:
                talk.add("said", LOST)
            async with self.assignment.holding(worst):
                prompt = Prompt(talk.messages, talk.tools, talk.size, brief=self._cut_offs > 1)
                self._hear(answer := await self.api.request(self.assignment, prompt, room))
        return answer

    def _hear(self, answer: Answer) -> None:
        talk, response = self.talk, answer.response
        if response.finish_reason == "content_filter":
            raise Fault("The provider's content filter stopped the answer.")
        self._cut_offs = self._cut_offs + 1 if response.finish_reason == "length" else 0
        self.rooms.note(response.usage.output_tokens, cut=self._cut_offs > 0, checking=self._checking)
        if not self._cut_offs or response.tool_calls:
            return talk.hear(response, answer.size)
        # Providers refuse an answer that ends in thought, so what can be read of it is quoted.
        self.assignment.record("retry", f"The answer was cut off after {answer.room:,} tokens.")
        seen = [(x.part_kind, x.content) for x in response.parts if isinstance(x, TextPart | ThinkingPart)]
        return talk.add("said", f"{UNFINISHED.format(answer.room)}\n\n{self._recap(seen)}".strip())

    async def _deal_with(self, response: ModelResponse | None) -> None:
        talk = self.talk
        if response is None:
            return
        noting, text, sound = TAKE_NOTES in talk.said, response.text or "", False
        if not (talk.calls or noting):
            sound = bool(text.strip())
            talk.add("said", (await plain_text.submit_text(self.assignment, text))[0])
        while talk.calls and self.assignment.is_open():
            cut = response.finish_reason == "length" and len(talk.calls) == 1
            result, well_formed = await self._run(talk.calls[0], cut)
            talk.add("result", result)
            sound |= well_formed
        if not self.assignment.is_open():
            return
        if noting:
            if text.strip():
                self.assignment.record("notes", text)
            self._compact()
        # The engine never sees these answers, and so cannot put a limit on them.
        self._misses = 0 if sound or noting or self._cut_offs else self._misses + 1
        self._bearable = SLIPS if sound else self._bearable
        if self._misses > self._bearable:
            raise Fault(f"The model sent no valid reply or call in {self._misses} tries in a row.")

    async def _run(self, call: ToolCallPart, cut: bool) -> tuple[str, bool]:
        """The result, and whether the call was well formed."""
        try:
            if cut:
                raise Rejected([CUT_OFF])
            given = call.args if isinstance(call.args, dict) else plain_text.json_object(call.args or "{}")
        except Rejected as refusal:
            self.assignment.record("malformed", f"{call.tool_name}: {refusal}\n{call.args}")
            return plain_text.refused(refusal), False
        try:
            submits = call.tool_name == "submit"
            result = await (
                self.assignment.submit(given) if submits else self.assignment.call(call.tool_name, given)
            )
        except Rejected as refusal:
            return plain_text.refused(refusal), True
        return json.dumps(result, ensure_ascii=False), True

    def _free(self) -> int | None:
        """The tokens of the context that the packet leaves, if that is known."""
        window = min(filter(None, (self._window, self.api.window)), default=None)
        return window and max(1, window - self.talk.base)

    def _recap(self, entries: Sequence[tuple[str, str]] | None = None) -> str:
        tokens = max(LEAST_RECAP // 2, RECAP * min(self._free() or 100_000, 200_000))
        return recap(self.assignment.past() if entries is None else entries, int(3 * tokens))

    def _compact(self) -> None:
        before, answers = self.talk.size, sum(isinstance(x, ModelResponse) for x in self.talk.messages)
        self._churns = self._churns + 1 if answers <= 2 and (self._free() or 0) < CRAMPED else 0
        if self._churns >= CHURNS:
            raise Stuck(f"The context of {self.api.name} leaves no room to work beside this task's packet.")
        self.talk.add("recap", self._recap() or "Go on with your task.")
        self.assignment.record(
            "context", f"The context was compacted from {before:,} to {self.talk.size:,} tokens."
        )

    def _make_fit(self, full: ContextFull) -> None:
        if self.talk.size - self.talk.base < LEAST_RECAP:
            raise Stuck(str(full)) from None
        self._window = min(full.window or self.talk.size, self.talk.size)
        self._compact()
