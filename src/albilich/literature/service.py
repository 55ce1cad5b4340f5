"""One outside service over HTTP: paced, cached, capped, and never led to another host."""

import json
import re
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx2

from albilich.errors import AlbilichError
from albilich.literature import cache
from albilich.literature.cache import Reply, Turn

MAX_REPLY_BYTES = 5_000_000
MAX_REDIRECTS = 3
TRIES = 3
TIMEOUT = 30
PATIENCE = 10  # the longest pause that a call sits through, in seconds

T = TypeVar("T")

_HEADERS = {
    "User-Agent": "albilich (literature search for mathematical research)",
    "Accept-Encoding": "identity",
}
_ARXIV = {("https", "arxiv.org", None), ("https", "export.arxiv.org", None)}


class ServiceError(AlbilichError):
    """A service failed, which says nothing about whether it has a match."""


class Transient(ServiceError):
    """A failure that is worth another try."""


def expect(reply: Reply, *statuses: int) -> None:
    # The body of an error is left out: it is often a page of HTML, and it is nobody's to trust.
    if reply.status not in statuses:
        raise ServiceError(f"HTTP {reply.status}")


def decode(reply: Reply, *path: str, kind: type[T], status: int = 200) -> T:
    """The value at this path of a JSON reply."""
    expect(reply, status)
    try:
        value = dig(json.loads(reply.body), *path)
    except (ValueError, RecursionError):
        raise ServiceError(f"the reply (HTTP {reply.status}) is not JSON") from None
    if not isinstance(value, kind):
        raise ServiceError("the reply has an unexpected form")
    return value


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path, or None. The services leave out or null nearly any field."""
    try:
        for step in path:
            value = None if isinstance(value, str) else value[step]
    except (LookupError, TypeError):
        return None
    return value


def each(value: Any, *path: str | int) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def _pause(headers: httpx2.Headers) -> float:
    """The seconds that a reply asks us to wait."""
    with suppress(KeyError, ValueError, OverflowError):
        after = headers["retry-after"]
        return float(after) if after.isdigit() else parsedate_to_datetime(after).timestamp() - time.time()
    rate = f"{headers.get('x-rate-limit-limit')}/{headers.get('x-rate-limit-interval')}"
    match = re.fullmatch(r"([1-9]\d{0,8})/(\d{1,8})s", rate)
    return int(match[2]) / int(match[1]) if match else 0


def _within(base: httpx2.URL, target: httpx2.URL) -> bool:
    origins = {(url.scheme, url.host, url.port) for url in (base, target)}
    return len(origins) == 1 or origins <= _ARXIV


@dataclass(frozen=True)
class Service:
    name: str
    url: str
    interval: float
    fresh: bool = False  # whether to pass over cached replies

    def ask(
        self,
        path: str,
        parse: Callable[[Reply], T],
        *,
        params: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        max_bytes: int = MAX_REPLY_BYTES,
    ) -> T:
        """GET, or POST a JSON body. A reply is cached only if `parse` accepts it. Raises ServiceError.

        With no `max_bytes`, only the status is read.
        """
        key = json.dumps([self.url, path, params, body, bool(max_bytes)])
        if not self.fresh and (cached := cache.get(key)):
            return parse(cached)
        headers = _HEADERS | ({"Accept": "application/json"} if body else {})
        method = "POST" if body else "GET"

        def attempt(turn: Turn) -> T:
            with httpx2.Client(headers=headers, timeout=TIMEOUT) as client:
                request = client.build_request(method, self.url + path, params=params, json=body)
                reply = self._follow(turn, client, request, max_bytes)
            result = parse(reply)
            cache.put(key, reply)
            return result

        try:
            with cache.turn(f"{self.name} {self.url}", 2 * TIMEOUT) as turn:
                # Whoever had the turn before may have asked the same.
                if not self.fresh and (cached := cache.get(key)):
                    return parse(cached)
                for _ in range(TRIES - 1):
                    with suppress(Transient, httpx2.ReadError, httpx2.RemoteProtocolError):
                        return attempt(turn)
                return attempt(turn)
        except httpx2.TimeoutException as error:
            raise ServiceError(f"no reply within {TIMEOUT:g} s") from error
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise ServiceError(f"cannot be reached ({str(error)[:200] or type(error).__name__})") from error
        except TimeoutError as error:
            raise ServiceError("busy with other requests from this machine") from error
        except OSError as error:
            raise ServiceError(f"the cache is unusable ({error.strerror}): set ALBILICH_CACHE_DIR") from error

    def _follow(self, turn: Turn, client: httpx2.Client, request: httpx2.Request, max_bytes: int) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply, redirect = self._send(turn, client, request, max_bytes)
            if redirect is None:
                return reply
            if not _within(httpx2.URL(self.url), redirect.url):
                raise ServiceError("it redirects to another host")
            request = redirect
        raise ServiceError("too many redirects")

    def _send(
        self, turn: Turn, client: httpx2.Client, request: httpx2.Request, max_bytes: int
    ) -> tuple[Reply, httpx2.Request | None]:
        if (wait := turn.wait()) > max(PATIENCE, self.interval):
            raise ServiceError(f"rate limited for another {wait:.0f} s")
        time.sleep(wait)
        pause = self.interval
        turn.pause(pause)  # in case this process dies during the request
        deadline = time.monotonic() + 2 * TIMEOUT
        try:
            with closing(client.send(request, stream=True)) as response:
                pause, status = max(pause, _pause(response.headers)), response.status_code
                # arXiv's front servers answer 406 when they throttle.
                if status in (406, 408, 429) or status >= 500:
                    pause = max(pause, 2 * self.interval)
                    raise Transient("HTTP 429 (rate limited)" if status == 429 else f"HTTP {status}")
                data = bytearray()
                for chunk in response.iter_bytes() if max_bytes else ():
                    data += chunk
                    if len(data) > max_bytes:
                        raise ServiceError(f"the reply is larger than {max_bytes // 10**6} MB")
                    if time.monotonic() > deadline:
                        raise ServiceError(f"the reply took more than {2 * TIMEOUT:g} s")
        finally:
            turn.pause(pause)
        disposition = response.headers.get("content-disposition", "")
        return Reply(status, bytes(data), disposition), response.next_request
