"""Serves the dashboard from a background thread."""

import socket
import threading
import time
from pathlib import Path
from typing import Self

import uvicorn

from albilich.engine.run import Run
from albilich.web.app import application
from albilich.web.audience import Audience
from albilich.web.link import Link, listen
from albilich.web.starter import Starter

STOP_SECONDS = 2


class Dashboard:
    """A context manager, for a run or a folder. Whoever has `url` can read, steer and use the `starter`."""

    def __init__(
        self,
        subject: Run | Path,
        port: int = 0,
        starter: Starter | None = None,
        *,
        new_link: bool = False,
        listener: socket.socket | None = None,
    ) -> None:
        self.link = Link(subject if isinstance(subject, Path) else subject.path, port, new_link, listener)
        self.url, self.audience = f"http://127.0.0.1:{self.link.port}/{self.link.token}/", Audience()
        config = uvicorn.Config(
            application(subject, self.link.token, self.audience, starter),
            loop="asyncio",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        # Off the main thread, uvicorn makes its own loop and installs no signal handler.
        self._thread = threading.Thread(target=self._serve, name="dashboard", daemon=True)

    def _serve(self) -> None:
        while not (self.link.listener or self._server.should_exit):
            time.sleep(0.2)
            self.link.listener = listen(self.link.port)
        if self.link.listener:
            self._server.run([self.link.listener])

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join(STOP_SECONDS)
        self.link.close()
