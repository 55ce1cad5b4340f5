"""Compiling a paper, in an empty folder that TeX may not leave."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from albilich.paper.document import BIB, PDF, TEX

PROGRAMS = ("pdflatex", "bibtex")
SECONDS = 120
OVERHANG = 12
"""Points by which a line may run into the margin."""

_LATEX = ("pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", TEX)
_ERROR = re.compile(r"(?m)^! (.*)(?:(?s:.{0,2000}?)^l\.\d+ (.*\n.*))?")
_OVERFULL = re.compile(r"(?m)^Overfull \\hbox \((\d+)\.\d+pt too wide\) .*?lines? (\d+)(?:--(\d+))?")


class Built(NamedTuple):
    pdf: bytes = b""
    error: str = ""
    too_wide: tuple[str, ...] = ()
    """The source of each line that runs off the page."""

    @property
    def is_installations(self) -> bool:
        """Whether the error is a missing package or font."""
        return bool(re.search(r"File `.*' not found|not loadable|Font .* not found", self.error))


def _run(folder: str, *command: str) -> bool:
    guards = {"openin_any": "p", "openout_any": "p", "max_print_line": "1000", "SOURCE_DATE_EPOCH": "0"}
    quiet = subprocess.DEVNULL
    done = subprocess.run(
        command, cwd=folder, env=os.environ | guards, stdin=quiet, stdout=quiet, stderr=quiet, timeout=SECONDS
    )
    return not done.returncode


def build(files: Mapping[str, str], *, final: bool = True) -> Built:
    """Nothing, if TeX is not installed. Unless it is `final`, references are left unresolved."""
    if not all(map(shutil.which, PROGRAMS)):
        return Built()
    with tempfile.TemporaryDirectory(prefix="albilich-paper-") as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        try:
            compiled = _run(folder, *_LATEX)
            if compiled and files[BIB]:
                _run(folder, "bibtex", "paper")
            compiled = compiled and all(_run(folder, *_LATEX) for _ in range(1 + final))
        except subprocess.TimeoutExpired:
            return Built(error=f"TeX did not end within {SECONDS} seconds")
        logs = [path.read_text("utf-8", "replace") for path in Path(folder).glob("paper.log")]
        if not compiled:
            found = _ERROR.search("".join(logs))
            return Built(
                error=f"{found[1]} At `{' '.join((found[2] or '').split())}`" if found else "it failed"
            )
        lines = files[TEX].split("\n")
        wide = (
            " ".join(lines[int(first) - (1 if last else 4) : int(last or first)])[-300:]
            for points, first, last in _OVERFULL.findall(logs[0])
            if int(points) > OVERHANG
        )
        return Built(Path(folder, PDF).read_bytes(), too_wide=tuple(dict.fromkeys(wide)))
