"""The command that serves the dashboard."""

import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from albilich.cli.options import MACHINE, MODELS, STORED, Config, options
from albilich.cli.output import say
from albilich.planning.settings import parse_settings

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="On loopback. [any free one]"
)


@click.command()
@click.argument("path", metavar="[RUN|FOLDER]", type=click.Path(path_type=Path), default=".")
@port_option
@click.option("--new-link", is_flag=True, help="Make the old link useless.")
@options(*MODELS, *STORED, *MACHINE)
def ui(path: Path, port: int, new_link: bool, **flags: Any) -> None:
    """Watch, steer and start a run in the browser, or all those of a folder.

    The page starts work only with a model that is set here. A budget is for RUN, or for new runs.
    """
    from albilich.cli.launch import Launcher, until_interrupted
    from albilich.web.server import Dashboard

    config = Config(flags, path / "albilich.toml" if path.is_dir() else path)
    parse_settings(config.stored)
    with until_interrupted(), closing(Launcher(config)) as launcher:
        subject = path if path.is_dir() else launcher.open(path)
        if not isinstance(subject, Path):  # To look at a run changes it only by what was typed just now.
            source = click.get_current_context().get_parameter_source
            if typed := {x: v for x, v in config.stored.items() if source(x) == ParameterSource.COMMANDLINE}:
                subject.configure(**typed)
        with Dashboard(subject, port, launcher, new_link=new_link) as dashboard:
            say(dashboard.url)
            if not dashboard.link.listener:
                say("Another process serves this link now. This one takes over when it ends.", err=True)
            say("Ctrl-C stops serving, and any work that the page has started.", err=True)
            threading.Event().wait()
