"""Compiling a paper, in an empty folder that TeX may not leave."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from albilich.paper.document import BIB, CHECKS, PDF, SYMBOLS, TEX, preamble
from albilich.paper.draft import CONTRIBUTIONS
from albilich.reports.latex import definitions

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


def _run(folder: str, *command: str) -> bool:
    guards = {"openin_any": "p", "openout_any": "p", "max_print_line": "1000", "SOURCE_DATE_EPOCH": "0"}
    quiet = subprocess.DEVNULL
    done = subprocess.run(
        command, cwd=folder, env=os.environ | guards, stdin=quiet, stdout=quiet, stderr=quiet, timeout=SECONDS
    )
    return not done.returncode


def has_tex() -> bool:
    return all(map(shutil.which, PROGRAMS))


def _compile(files: Mapping[str, str], passes: int) -> tuple[bytes, str]:
    """The PDF, if there was no error, and the log."""
    with tempfile.TemporaryDirectory(prefix="albilich-paper-") as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        try:
            compiled = _run(folder, *_LATEX)
            if compiled and files.get(BIB):
                _run(folder, "bibtex", "paper")
            compiled = compiled and all(_run(folder, *_LATEX) for _ in range(passes - 1))
        except subprocess.TimeoutExpired:
            return b"", f"! TeX did not end within {SECONDS} seconds."
        pdf, log = (b"".join(map(Path.read_bytes, Path(folder).glob(x))) for x in (PDF, "paper.log"))
        return pdf if compiled else b"", log.decode(errors="replace")


def build(files: Mapping[str, str], *, final: bool = True) -> Built:
    """Nothing, if TeX is not installed. Unless it is `final`, citations are left unresolved."""
    if not has_tex():
        return Built()
    pdf, log = _compile(files, 2 + final)
    if not pdf:
        found = _ERROR.search(log)
        return Built(error=f"{found[1]} At `{' '.join((found[2] or '').split())}`" if found else "it failed")
    # Only the writer's own lines count.
    lines = files[TEX].partition(rf"\label{{{CONTRIBUTIONS}}}")[0].split("\n")
    wide = (
        " ".join(lines[int(first) - (1 if last else 4) : int(last or first)])[-300:]
        for points, first, last in _OVERFULL.findall(log.partition("paper.bbl")[0])
        if int(points) > OVERHANG and int(first) < len(lines)
    )
    return Built(pdf, too_wide=tuple(dict.fromkeys(wide)))


def defined(names: Collection[str]) -> tuple[str, ...]:
    """Those of these names, all of letters, that mean something already in this machine's TeX."""
    if not (names and has_tex()):
        return ()
    tests = "".join(f"\\ifdefined\\{name}\\typeout{{taken {name}}}\\fi\n" for name in names)
    tex = f"{preamble()}\n\\begin{{document}}\n{tests}\\end{{document}}\n"
    return tuple(
        re.findall(r"(?m)^taken (\w+)$", _compile({TEX: tex, SYMBOLS: definitions(""), CHECKS: ""}, 1)[1])
    )
