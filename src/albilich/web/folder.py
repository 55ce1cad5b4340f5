"""A folder's runs, and new ones. No name from a request can lead outside it."""

import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from markupsafe import Markup

from albilich.errors import AlbilichError
from albilich.reports.markup import Child, el, group
from albilich.reports.prose import printable
from albilich.web import previews
from albilich.web.scene import clock
from albilich.web.starter import Kind, Starter
from albilich.web.viewer import Viewer

MAX_UPLOAD = 30_000_000
RUN = ".albilich"
SOURCES = (".md", ".markdown", ".txt", ".tex", ".pdf")
_NAME = re.compile(r"\w[\w .+-]{0,59}")


class Offer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a new run is to be made of. The request's body is the pasted text or the upload."""

    kind: Kind
    name: str = ""
    upload: str = ""
    """The name that the file had."""
    file: str = ""
    """One that is in the folder already."""


class Folder:
    def __init__(self, path: Path, starter: Starter) -> None:
        self._path, self._starter, self._lock = path.resolve(), starter, threading.Lock()
        self._viewers: dict[tuple[str, int], Viewer] = {}
        self._rows: dict[str, tuple[object, Markup]] = {}
        """Of the runs at rest, each with the stamp of its file."""

    def _files(self, *suffixes: str) -> dict[str, Path]:
        found = (
            x for x in sorted(self._path.iterdir()) if x.suffix.lower() in suffixes and x.name.isprintable()
        )
        return {x.name: x for x in found if x.is_file() and x.resolve().is_relative_to(self._path)}

    def _file(self, name: str, *suffixes: str) -> Path:
        if not (path := self._files(*suffixes).get(name)):
            raise AlbilichError(f"The folder has no {name[:80]}.")
        return path

    def viewer(self, name: str) -> Viewer:
        path = self._file(name, RUN)
        with self._lock:
            if (key := (name, path.stat().st_ino)) not in self._viewers:
                self._viewers[key] = Viewer(self._starter.open(path), self._starter)
            return self._viewers[key]

    def _cells(self, viewer: Viewer) -> tuple[Markup, bool]:
        """With whether they can change while the file does not."""
        with viewer.scene() as scene:
            outcome, now = scene.say.outcome(), scene.now
            state = el(f"span.mark.{outcome.tone}", outcome.title), el(f"div.quiet.{now.phase}", now.text)
            cells = el("td", state), el("td", scene.say.spending(now.seconds))
            return group(cells, el("td", clock(scene.state.clock))), bool(now.attended or now.running)

    def _row(self, path: Path) -> Child:
        stamp = (found := path.stat()).st_mtime_ns, found.st_size, found.st_ino
        known, cells = self._rows.get(path.name, (None, Markup()))
        try:
            if path.name in self._rows and known is None:
                cells, busy = self._cells(self.viewer(path.name))
                self._rows[path.name] = None if busy else stamp, cells
            elif known != stamp:
                # To list a run of an older format must not upgrade it.
                with self._starter.open(path, read_only=True) as run:
                    cells, busy = self._cells(Viewer(run))
                self._rows[path.name] = None if busy else stamp, cells
        except AlbilichError as error:
            return el("tr", el("td", path.stem), el("td.trouble", printable(str(error)), colspan=3))
        return el(
            "tr", el("td", el("a", path.stem, href=f"runs/{quote(path.name)}/")), cells, data_key=path.name
        )

    def show(self) -> dict[str, Any]:
        runs = sorted(self._files(RUN).values(), key=lambda path: -path.stat().st_mtime)
        head = el("thead", el("tr", (el("th", x) for x in ("Run", "State", "Cost", "Last event"))))
        table = el("table.figures.runs", head, el("tbody", map(self._row, runs)))
        files = [name for name in self._files(*SOURCES) if ".report." not in name]
        return {
            "name": printable(self._path.name),
            "runs": table if runs else el("p.quiet", "This folder has no run yet."),
            "files": group(
                el("option", "A file in this folder…", value=""), (el("option", x, value=x) for x in files)
            ),
        }

    @contextmanager
    def _source(self, offer: Offer, data: bytes) -> Iterator[Path]:
        """What comes in a request is read in an empty folder, so that it can input no file."""
        if offer.file:
            yield self._file(offer.file, *SOURCES)
            return
        pasted = ".tex" if re.search(rb"(?m)^\s*\\(documentclass|begin\{document\})", data) else ".md"
        if (suffix := Path(offer.upload).suffix.lower() if offer.upload else pasted) not in SOURCES:
            raise AlbilichError(f"{offer.upload[:80]} is not one of {', '.join(SOURCES)}.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, (offer.name if _NAME.fullmatch(offer.name) else "text") + suffix)
            path.write_bytes(data)
            try:
                yield path
            except AlbilichError as error:
                raise AlbilichError(str(error).replace(f"{folder}/", "")) from error

    def preview(self, offer: Offer, data: bytes) -> str:
        with self._source(offer, data) as source:
            return group(previews.of_file(offer.kind, source))

    def create(self, offer: Offer, data: bytes) -> dict[str, str]:
        """Never overwrites. The text is kept beside the run, where the user can edit it."""
        if not _NAME.fullmatch(offer.name):
            raise AlbilichError("Name the run with up to 60 letters, digits, spaces, dots and dashes.")
        path = self._path / (offer.name + RUN)
        with self._lock, self._source(offer, data) as source:
            copy = None if offer.file else self._path / source.name
            for taken in (
                x
                for x in (path, copy, path.with_suffix(".report.md"))
                if x and (x.exists() or x.is_symlink())
            ):
                raise AlbilichError(f"The folder has a {taken.name} already. Choose another name.")
            try:
                self._starter.create(offer.kind, source, path)
            except AlbilichError:
                path.unlink(missing_ok=True)
                raise
            if copy:
                with copy.open("xb") as file:
                    file.write(data)
        return {"url": f"runs/{quote(path.name)}/"}
