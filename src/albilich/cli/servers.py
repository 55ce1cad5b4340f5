"""The command that serves the dashboard."""

import threading
from contextlib import suppress
from pathlib import Path

import click

from albilich.cli.options import (
    open_run,
    run_argument,
)
from albilich.cli.output import say

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="On loopback. [any free one]"
)


@click.command()
@run_argument
@port_option
def ui(path: Path, port: int) -> None:
    """Watch and steer a run in the browser."""
    from albilich.web.server import Dashboard

    with Dashboard(open_run(path), port) as dashboard, suppress(KeyboardInterrupt):
        say(dashboard.url)
        say("Ctrl-C stops serving.", err=True)
        threading.Event().wait()
