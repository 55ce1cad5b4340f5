"""Serves the dashboard from a background thread."""

import secrets
import socket
import threading
from typing import Self

import uvicorn

from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.web.app import application

STOP_SECONDS = 2


class Dashboard:
    """A context manager. Whoever has `url` can read and steer the run."""

    def __init__(self, run: Run, port: int = 0) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise AlbilichError(
                f"Cannot serve on port {port}: {error}. Choose another with --port."
            ) from error
        token = secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/{token}/"
        config = uvicorn.Config(
            application(run, token),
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
        self._thread = threading.Thread(
            target=self._server.run, args=([self._listener],), name="dashboard", daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join(STOP_SECONDS)
        self._listener.close()
