"""The `albilich` program."""

import io
import sys
from typing import Any

import click

from albilich.cli import reading, serving, working
from albilich.cli.auditing import audit
from albilich.cli.doctor import doctor
from albilich.cli.evaluating import eval_
from albilich.cli.formalizing import formalize
from albilich.cli.output import harmless
from albilich.cli.task import task
from albilich.errors import AlbilichError


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except AlbilichError as error:
            raise click.ClickException(harmless(str(error))) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(f"{error.filename or 'System'}: {error.strerror or error}.") from error


@click.group(
    cls=_Program,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    commands=[
        *(working.solve, working.init, working.steer, working.ref, working.demo, working.replay),
        *(reading.status, reading.show, reading.log, reading.check, reading.report, reading.export),
        *(serving.ui, serving.mcp, serving.search, task, doctor, eval_, audit, formalize),
    ],
)
@click.version_option(package_name="albilich")
def main() -> None:
    """Long mathematical research with language models, over a checked proof graph."""
