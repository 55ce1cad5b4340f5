"""A dashboard's port and token. They are kept in the user's cache, so that a link outlives its server."""

import random
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from albilich.engine.holder import holder, is_gone
from albilich.errors import AlbilichError
from albilich.folders import cache_folder
from albilich.store.log import digest

PORTS = range(20_000, 32_000)
"""Below those that the system gives to outgoing connections, which would often take ours."""


class _Kept(msgspec.Struct):
    port: int = 0
    token: str = ""
    servers: list[str] = []
    """The processes that serve the link or wait for their turn, the newest last."""


def listen(port: int) -> socket.socket | None:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return None


class Link:
    """Of a run or a folder. With no `listener`, another process of ours has the port for now."""

    def __init__(self, subject: Path, port: int, renew: bool, listener: socket.socket | None) -> None:
        self._subject, self._name = subject, holder(subject)
        self._file = cache_folder("links") / digest(repr(subject.resolve()))
        with self._kept() as kept:
            if renew and kept.servers:
                raise AlbilichError(
                    f"The old link is still served, by process {kept.servers[0].split()[1]}. End it first."
                )
            self.listener = listener or self._take(kept, port)
            kept.token = ("" if renew else kept.token) or secrets.token_urlsafe(24)
            kept.servers += [] if listener else [self._name]  # `bequeath` has entered an heir
        self.port, self.token = kept.port, kept.token

    @staticmethod
    def _take(kept: _Kept, asked: int) -> socket.socket | None:
        port = asked or kept.port
        listener = listen(port) if port else None
        if not listener and not (kept.servers and port == kept.port):
            if asked:
                raise AlbilichError(f"Cannot serve on port {port}. Choose another with --port.")
            # Whoever has the old port may have been sent the old token.
            listener = next(filter(None, map(listen, [*random.sample(PORTS, 20), 0])), None)
            if not listener:
                raise AlbilichError("Cannot serve the dashboard on 127.0.0.1. Go without it, with --no-ui.")
            port, kept.token = listener.getsockname()[1], ""
        kept.port = port
        return listener

    def _read(self) -> _Kept:
        try:
            kept = msgspec.json.decode(self._file.read_bytes(), type=_Kept)
        except (OSError, msgspec.DecodeError):
            return _Kept()
        kept.servers = [name for name in kept.servers if is_gone(self._subject, name) is False]
        return kept

    @contextmanager
    def _kept(self) -> Iterator[_Kept]:
        """Without a cache that can be written, the link lasts as long as its server."""
        with ExitStack() as stack:
            with suppress(OSError):
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                stack.enter_context(FileLock(self._file.with_name("lock")))
            yield (kept := self._read())
            with suppress(OSError):
                (new := self._file.with_suffix(".new")).touch(0o600)
                new.write_bytes(msgspec.json.encode(kept))
                new.replace(self._file)

    def bequeath(self, pid: int) -> None:
        """Name the process that gets our listener."""
        with self._kept() as kept:
            kept.servers.append(holder(self._subject, pid))

    def has_successor(self) -> bool:
        """Whether a later process waits to serve it."""
        return self._read().servers[-1:] not in ([], [self._name])

    def close(self) -> None:
        with self._kept() as kept, suppress(ValueError):
            kept.servers.remove(self._name)
        if self.listener:
            self.listener.close()
