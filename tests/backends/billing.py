"""A stand-in for a paid model behind the loopback server. It keeps its own bill, and can be made to fail.

No mathematics happens here. Its researcher takes numbered steps, each a tool call, and then proves a theorem
from lemmas. It knows how far it has got only from the request, as a model does.
"""

import asyncio
import random
import re
import socket
import threading
import time
from bisect import bisect_left
from collections.abc import Callable

from backends.accounts import APIS
from backends.servers import Refusal, Request, Server
from backends.single import LIMITS
from backends.wire import Answer
from bench import ACCEPT, EXACT, claim, proof, route
from msgspec.structs import replace

from albilich.backends.choose import open_backend
from albilich.engine.loop import Loop
from albilich.kernel.authority import ROLES

MODEL = "openai:gpt-5.5"
FRESH, CACHED, OUTPUT = 5e-6, 0.5e-6, 30e-6
"""Its list prices, in dollars a token."""
FAULTS = ("drop", "timeout", "error", "refuse")


def role_of(request: Request) -> str:
    return re.search(r"# Role: ([a-z_ ]+)", request.text)[1].replace(" ", "_")


def step_of(request: Request) -> int:
    """The number of steps that are done."""
    return max(map(int, re.findall(r"stepnumber(\d+)", request.text)), default=0)


def theorem(lemmas: int) -> dict:
    names = [f"lemma-{n}" for n in range(lemmas)]
    return {
        "summary": "Proved.",
        "claims": [claim(id) for id in ("main", *names)],
        "inferences": [proof("main", *names), *map(proof, names)],
        "routes": [route("main")],
    }


def _shared(text: str, other: str) -> int:
    """The length of their common start, which a provider reads from its cache."""
    return bisect_left(range(len(text)), True, key=lambda end: not other.startswith(text[: end + 1]))


def refuse_connections(server: Server, seconds: float) -> threading.Timer:
    """Stop listening now, and listen again on the same port later."""

    def listen() -> None:
        server.socket = socket.create_server(server.server_address, backlog=64)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    server.shutdown()
    server.socket.close()
    (timer := threading.Timer(seconds, listen)).start()
    return timer


class Paid:
    def __init__(self, server: Server, *, steps=0, lemmas=0, thought=400, last=2000, check=1000, delay=0.0):
        """`thought`, `last` and `check` are the output tokens of a step, the proof and any other reply."""
        self.server, self.steps, self.lemmas, self.delay = server, steps, lemmas, delay
        self.thought, self.last, self.check = thought, last, check
        self.bill = self.lost = 0.0
        """All that it has charged, and the part of that for the requests that broke."""
        self.window = 10**9
        self.runs_on = False
        """Whether a broken request is billed for all the output that it was allowed."""
        self.fault: Callable[[Request], str | None] = lambda _: None
        self.instead: Callable[[Request], Answer | None] = lambda _: None
        self.at_once = self.most_at_once = 0
        self._cache: list[str] = []
        self._lock = threading.Lock()
        self._away: threading.Timer | None = None
        server.socket.listen(64)
        server.script = self._serve

    def fail_at_random(self, seed: int, rate: float = 0.1) -> None:
        chance = random.Random(seed)
        self.fault = lambda _: chance.choice(FAULTS) if chance.random() < rate else None

    def asked(self, role: str) -> list[Request]:
        return [request for request in self.server.requests if role_of(request) == role]

    def solve(self, run, model=MODEL, tell=lambda _: None) -> str:
        backend = open_backend(APIS.get(model, model), base_url=f"{self.server.url}/v1")
        try:
            solving = Loop(run, dict.fromkeys(ROLES, backend), 0.02, tell).solve()
            return asyncio.run(asyncio.wait_for(solving, 120))
        finally:
            if self._away:
                self._away.join()

    def _intend(self, request: Request) -> Answer:
        role, step = role_of(request), step_of(request)
        if role == "researcher" and step < self.steps:
            calls = [("search_state", {"query": f"stepnumber{step + 1}"})]
            return Answer(thinking="So far so good. " * 40, calls=calls, output=self.thought)
        if role == "researcher":
            return Answer(thinking="Done.", calls=[("submit", theorem(self.lemmas))], output=self.last)
        replies = {"strict_verifier": ACCEPT, "integration_verifier": EXACT}
        return Answer(calls=[("submit", replies.get(role, {"summary": "Nothing."}))], output=self.check)

    def _serve(self, request: Request) -> Answer | Refusal:
        with self._lock:
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        time.sleep(self.delay)
        with self._lock:
            self.at_once -= 1
            return self._answer(request)

    def _answer(self, request: Request) -> Answer | Refusal:
        body = request.body
        text = repr([body.get(key) for key in ("tools", "instructions", "input", "messages", "contents")])
        fault, limit, size = self.fault(request), request.find(*LIMITS), len(text) // 4
        limit = limit if isinstance(limit, int) else 10**9  # Codex sets none.
        while any((size + 2) % step <= 6 for step in (500, 512)):  # a round count would be probed as a cut
            size += 1
        if size > self.window:
            return Refusal(400, {"code": "context_length_exceeded", "message": "The input is too long."})
        if fault == "error":
            return Refusal(503, {"message": "Unavailable."})
        if fault == "refuse" and not (self._away and self._away.is_alive()):
            self._away = refuse_connections(self.server, 0.1)  # The next requests meet it.
        answer = self.instead(request) or self._intend(request)
        if answer.output > limit:
            answer = Answer(thinking=answer.thinking or "Still thinking.", output=limit, capped=True)
        cached = max((_shared(text, old) for old in self._cache[-10:]), default=0) // 4
        self._cache.append(text)
        output = limit if self.runs_on and fault in ("drop", "timeout") else answer.output
        charge = FRESH * (size - cached) + CACHED * cached + OUTPUT * output
        self.bill += charge
        self.lost += charge if fault in ("drop", "timeout") else 0
        if fault == "timeout":
            return Refusal(504, {"message": "The gateway timed out."})
        end = fault if fault in ("drop", "hang") else "whole"
        return replace(answer, fresh=size - cached, cached=cached, end=end)
