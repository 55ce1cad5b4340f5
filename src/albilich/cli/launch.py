"""The processes behind a dashboard: one that works on a run, and one that serves it after `solve`."""

import copy
import json
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from albilich.backends.base import Backend
from albilich.cli import session, start
from albilich.cli.options import Config
from albilich.cli.output import say
from albilich.engine.problem import read_problem
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.web.audience import OPEN
from albilich.web.server import Dashboard
from albilich.web.starter import Kind

LINGER = 600
"""Seconds for which a page is served after it was last heard from."""


def _spawn(**streams: Any) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", "albilich.cli.launch"]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True, **streams
    )


def _brief(child: "subprocess.Popen[bytes]", path: Path, config: Config, listener: int | None = None) -> None:
    """It gets the settings that we have, since a file may have changed after we showed them."""
    assert child.stdin
    with suppress(BrokenPipeError), child.stdin:
        child.stdin.write(json.dumps([str(path), config.values, listener], default=str).encode())


class Launcher:
    """A context manager. Each run works in a process of its own, which ends with it."""

    def __init__(self, config: Config) -> None:
        self._config, self._lock = config, threading.Lock()
        self._children: list[subprocess.Popen[bytes]] = []

    @cached_property
    def _backends(self) -> dict[str, Backend]:
        return session.choose_backends(self._config, ask=False)

    def terms(self, run: Run) -> list[tuple[str, str]]:
        return session.terms(run, self._backends)

    def start(self, run: Run) -> None:
        with self._lock, tempfile.TemporaryFile() as errors:
            if run.activity().attended:
                raise AlbilichError("A process is at work on this run already.")
            self._children.append(child := _spawn(stderr=errors))
            _brief(child, run.path, self._config)
            while child.poll() is None and not run.activity().attended:
                time.sleep(0.1)
            if child.returncode == 1:
                errors.seek(0)
                raise AlbilichError(errors.read().decode(errors="replace").rpartition("Error: ")[2])

    def create(self, kind: Kind, source: Path, path: Path) -> None:
        from albilich.cli.audit import prepare

        config = copy.deepcopy(self._config)
        (
            prepare(source, path, config)
            if kind == "audit"
            else start.create(read_problem(source), path, config)
        ).close()

    def open(self, path: Path, *, read_only: bool = False) -> Run:
        return Run.open(path, machine=self._config.machine(brief=True), read_only=read_only)

    @property
    def busy(self) -> bool:
        return any(child.poll() is None for child in self._children)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.terminate()
        for child in self._children:
            child.wait()


@contextmanager
def until_interrupted() -> Iterator[None]:
    """A closed terminal and a plain `kill` do as Ctrl-C does."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def hand_over(dashboard: Dashboard, path: Path, config: Config) -> None:
    """If a page is open, have another process serve it, so that this one can exit."""
    link = dashboard.link
    if link.listener and dashboard.audience.quiet < OPEN and not link.has_successor():
        child = _spawn(stderr=subprocess.DEVNULL, pass_fds=[link.listener.fileno()])
        link.bequeath(child.pid)
        _brief(child, path, config, link.listener.fileno())
        say(f"The page stays for as long as it is open, served by process {child.pid}.", err=True)


def _linger(run: Run, config: Config, listener: socket.socket) -> None:
    with until_interrupted(), Launcher(config) as launcher:
        with Dashboard(run, starter=launcher, listener=listener) as dashboard:
            dashboard.audience.hear("")
            while run.path.exists() and not dashboard.link.has_successor():
                if dashboard.audience.quiet > LINGER and not launcher.busy:
                    break
                time.sleep(0.5)
        while launcher.busy:
            time.sleep(0.5)


def _main() -> None:
    path, values, listener = json.load(sys.stdin)
    config = Config.of(values)
    with Run.open(path, machine=config.machine(brief=listener is not None)) as run:
        if listener is None:
            sys.exit(session.solve(run, session.choose_backends(config), config, ui=False, as_json=False))
        _linger(run, config, socket.socket(fileno=listener))


if __name__ == "__main__":
    try:
        _main()
    except AlbilichError as error:
        sys.exit(f"Error: {error}")
