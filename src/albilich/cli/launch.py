"""The processes behind a dashboard: one works on a run, one answers, and one serves after `solve`."""

import copy
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from albilich.backends.base import Backend
from albilich.cli import ask, audit, session, start
from albilich.cli.options import Config
from albilich.cli.output import say
from albilich.engine.problem import read_problem
from albilich.engine.run import QUESTION_TOKENS, Run
from albilich.errors import AlbilichError
from albilich.planning.settings import settings_of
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


def _brief(child: "subprocess.Popen[bytes]", path: Path, config: Config, **job: object) -> None:
    """It gets the settings that we have, since a file may have changed after we showed them."""
    assert child.stdin
    with suppress(BrokenPipeError), child.stdin:
        child.stdin.write(json.dumps([str(path), config.values, job], default=str).encode())


def _guide(config: Config) -> Backend:
    values = {name: value for name, value in config.values.items() if name != "max_cost"}  # which is a run's
    return session.choose_backends(Config.of(values), ask=False, roles=["guide"])["guide"]


class Launcher:
    """Each run works, and each question is answered, in a process of its own, which `close` ends."""

    def __init__(self, config: Config) -> None:
        self._config, self._lock = config, threading.Lock()
        self._children: list[subprocess.Popen[bytes]] = []

    @cached_property
    def _backends(self) -> dict[str, Backend]:
        return session.choose_backends(self._config, ask=False)

    def terms(self, run: Run) -> list[tuple[str, str]]:
        with run.reading() as state:
            if settings_of(state).paper:
                raise AlbilichError("This run writes a paper. Give `albilich paper` again to go on with it.")
        return session.terms(run, self._backends)

    @cached_property
    def _guide(self) -> Backend:
        return _guide(self._config)

    def terms_of_asking(self) -> list[tuple[str, str]]:
        return ask.terms(self._guide, QUESTION_TOKENS, None)

    def _launch(self, run: Run, has_begun: Callable[[], bool], **job: object) -> None:
        with tempfile.TemporaryFile() as errors:
            self._children.append(child := _spawn(stderr=errors))
            _brief(child, run.path, self._config, **job)
            while child.poll() is None and not has_begun():
                time.sleep(0.1)
            if child.returncode == 1:
                errors.seek(0)
                raise AlbilichError(errors.read().decode(errors="replace").rpartition("Error: ")[2].strip())

    def start(self, run: Run) -> None:
        with self._lock:
            if run.activity().attended:
                raise AlbilichError("A process is at work on this run already.")
            self._launch(run, lambda: run.activity().attended)

    def ask(self, run: Run, question: str) -> None:
        with self._lock:
            before = len(run.conversation())
            self._launch(run, lambda: len(run.conversation()) > before, question=question)

    def create(self, kind: Kind, source: Path, path: Path) -> None:
        config = copy.deepcopy(self._config)
        if kind == "audit":
            run = audit.prepare(source, path, config)
        elif kind == "draft":
            run = Run.from_draft(path, source, machine=config.machine(), **config.stored)
        else:
            run = start.create(read_problem(source), path, config)
        with run:
            if kind == "topic":
                run.explore(only=True)

    def open(self, path: Path, *, read_only: bool = False) -> Run:
        return Run.open(path, machine=self._config.machine(brief=True), read_only=read_only)

    @property
    def busy(self) -> bool:
        return any(child.poll() is None for child in self._children)

    def close(self) -> None:
        for child in self._children:
            child.terminate()
        for child in self._children:
            child.wait()


@contextmanager
def until_interrupted() -> Iterator[None]:
    """A closed terminal and a plain `kill` do as Ctrl-C does."""
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & {*dir(signal)}:
        signal.signal(getattr(signal, name), signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def _hand_over(dashboard: Dashboard, path: Path, config: Config) -> None:
    """If a page is open, have another process serve it, so that this one can exit."""
    link = dashboard.link
    if os.name == "posix" and link.listener and dashboard.audience.quiet < OPEN and not link.has_successor():
        child = _spawn(stderr=subprocess.DEVNULL, pass_fds=[link.listener.fileno()])
        link.bequeath(child.pid)
        _brief(child, path, config, listener=link.listener.fileno())
        say(f"The page stays for as long as it is open, served by process {child.pid}.", err=True)
    elif link.listener and not link.has_successor():
        say(f"The same link works again with: albilich ui {path}", err=True)


def in_sight(run: Run, config: Config, work: Callable[[], str]) -> str:
    """However the work ends, an open page gets the final state. Only an interrupt ends the page too."""
    launcher, reason = Launcher(config), ""
    with Dashboard(run, starter=launcher) as dashboard:
        say(f"Watch:   {dashboard.url}", err=True)
        try:
            reason = work()
        finally:
            dashboard.audience.see_off()
            if reason == "interrupted":
                launcher.close()
            else:
                _hand_over(dashboard, run.path, config)
    return reason


def _linger(run: Run, config: Config, listener: socket.socket) -> None:
    with until_interrupted(), closing(Launcher(config)) as launcher:
        with Dashboard(run, starter=launcher, listener=listener) as dashboard:
            dashboard.audience.hear("")
            waited = 0.0  # A successor that finds no work is gone at once, and would take the page with it.
            while run.path.exists() and waited < 3 and (dashboard.audience.quiet < LINGER or launcher.busy):
                time.sleep(0.5)
                waited = waited + 0.5 if dashboard.link.has_successor() else 0
        while launcher.busy:
            time.sleep(0.5)


def _main() -> None:
    path, values, job = json.load(sys.stdin)
    config = Config.of(values)
    with Run.open(path, machine=config.machine(brief=bool(job))) as run:
        if "listener" in job:
            _linger(run, config, socket.socket(fileno=job["listener"]))
        elif "question" in job:
            with until_interrupted():
                run.ask(job["question"], _guide(config))
        else:
            sys.exit(session.solve(run, session.choose_backends(config), config, ui=False, as_json=False))


if __name__ == "__main__":
    try:
        _main()
    except AlbilichError as error:
        sys.exit(f"Error: {error}")
