"""The report on a run, in each format."""

from importlib import import_module

from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.planning.settings import settings_of
from albilich.reports import referee, research
from albilich.reports.history import History

WRITERS = {"md": "markdown", "html": "html", "tex": "latex", "pdf": "pdf"}
"""The module that writes each format. Only the one that is asked for is imported."""


def render(run: Run, format: str) -> bytes:
    if format not in WRITERS:
        raise AlbilichError(f"There is no report format {format!r}. The formats are {', '.join(WRITERS)}.")
    history = History(run)
    outline = (referee if settings_of(history.state).manuscript else research).outline(history)
    written: str | bytes = import_module(f"albilich.reports.{WRITERS[format]}").write(outline)
    return written.encode() if isinstance(written, str) else written
