"""The `albilich` program."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from albilich.cli.output import harmless
from albilich.errors import AlbilichError

_COMMANDS = {
    "runs": ("solve", "init", "steer", "ref", "import", "demo", "replay"),
    "questions": ("amend", "extend"),
    "inspect": ("status", "show", "log", "check", "report", "export"),
    "servers": ("ui",),
    "instruments": ("mcp", "search"),
    "add": ("add",),
    "problem": ("problem",),
    "explore": ("explore",),
    "ask": ("ask",),
    "audit": ("audit",),
    "paper": ("paper",),
    "formalize": ("formalize",),
    "literature": ("prior", "fetch", "search-model"),
    "eval": ("eval",),
    "task": ("task",),
    "jobs": ("jobs",),
    "doctor": ("doctor",),
}


class _Program(click.Group):
    """Imports only the command that is run, since an outside worker starts a process for every call."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        for module, names in _COMMANDS.items():
            if name in names:
                found = vars(import_module(f"albilich.cli.{module}")).values()
                return next(x for x in found if isinstance(x, click.Command) and x.name == name)
        return None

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
)
@click.version_option(package_name="albilich")
def main() -> None:
    """Long mathematical research with language models, over a checked proof graph."""
