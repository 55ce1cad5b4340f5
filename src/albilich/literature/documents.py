"""A user's files, read as documents."""

import hashlib
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from albilich.errors import AlbilichError
from albilich.folding import fold as fold
from albilich.folding import plain_words as plain_words
from albilich.literature import bibliography
from albilich.literature.pages import PDF_PAGE_END
from albilich.tex.paper import Load, Paper, title_of

MAX_PDF_BYTES = 100_000_000
MAX_TEXT_BYTES = 10_000_000

TEX_SUFFIXES = (".tex", ".ltx", ".latex")
_SUFFIXES = (".pdf", *TEX_SUFFIXES, ".md", ".markdown", ".txt", ".bib")
_TEX_START = re.compile(r"(?:\s|%.*\n)*+\\document(?:class|style)")
_STYLES = re.compile(r"\\(?:usepackage|documentclass)\s*(?:\[[^\]]*\])?\s*\{([\w\s,./-]{1,300})\}")
# The control characters that text files do not use. They may hold a stray Ctrl-Z or an escape code.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")


class Piece(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a search can hit. Of its place, what is not known is left empty."""

    kind: Literal["result", "definition", "other", "entry", "passage"]
    text: str
    spoken: str
    start: int
    """In the document's text."""
    title: str = ""
    """Spoken too."""
    name: str = ""
    label: str = ""
    file: str = ""
    line: int = 0
    page: int = 0
    relations: tuple[str, ...] = ()
    """A digest of each equation and inequality of a statement."""
    section: str = ""
    """The heading above a statement, spoken."""


class Document(msgspec.Struct, frozen=True, omit_defaults=True):
    """A text to search and quote. In one from a PDF, and in no other, a form feed ends each page."""

    id: str
    title: str
    origin: str
    digest: str
    text: str
    pdf: bytes = b""
    """The file itself, on its way into a run."""
    withdrawn: str = ""
    """Why it supports no source, if a service has said so."""
    files: dict[str, str] = {}
    """Of TeX, as they were read, the root first. They only place the pieces, and no run keeps them."""
    pieces: tuple[Piece, ...] = ()
    """On their way into a run's index."""

    @property
    def is_tex(self) -> bool:
        return (
            self.origin.lower().endswith(TEX_SUFFIXES)
            or self.origin.startswith("arXiv:")
            or bool(_TEX_START.match(self.text))
        )

    @property
    def is_bibliography(self) -> bool:
        return self.origin.lower().endswith(".bib")


def read_text(data: bytes, name: str, legacy: str = "windows-1252") -> str:
    """The text of a file, in NFC and with plain line ends, however it was saved."""
    from bs4.dammit import UnicodeDammit

    if data in (b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"):
        return ""  # The library would log an empty file as one that it failed to decode.
    # A byte order mark decides, then this order. Statistical guessers misread short formulas in valid UTF-8.
    encodings = ["utf-8", legacy]
    text = None if data.startswith(b"%PDF-") else UnicodeDammit(data, user_encodings=encodings).unicode_markup
    if text is None or text.startswith(("%PDF-", "{\\rtf")):
        raise AlbilichError(f"{name} is not a text file. Save it as plain text in UTF-8.")
    if control := _BINARY.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise AlbilichError(
            f"{name} is not a text file: line {line} holds the control character U+{ord(control[0]):04X}. "
            "Save it as plain text in UTF-8."
        )
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))


def _document(name: str, title: str, text: str) -> Document:
    if not text.strip():
        raise AlbilichError(f"{name} has no text.")
    origin = Path(name).name.encode(errors="replace").decode()
    stem = Path(origin).stem
    slug = "-".join(re.findall(r"[a-z0-9]+", fold(stem)))[:40].strip("-") or "document"
    title = " ".join(title.split())[:200] or stem
    return Document(slug, title, origin, hashlib.sha256(text.encode()).hexdigest(), text)


def text_document(name: str, text: str) -> Document:
    heading = re.search(r"^#[^\S\n]+(.+)", text, re.MULTILINE)
    return _document(name, heading[1] if heading else "", text.replace(PDF_PAGE_END, "\n"))


def tex_document(name: str, paper: Paper, root: str, load: Load) -> Document:
    """`load` gives the paper's files, by the paths that the paper has for them."""
    document = _document(name, title_of(paper.text), paper.text.replace(PDF_PAGE_END, "\n"))
    files = {path: load(path) or "" for path in (root, *sorted(paper.inputs))}
    for names in _STYLES.findall(paper.text)[:200]:  # They may declare its theorems and macros.
        for style in (f"{x.strip()}.{suffix}" for x in names.split(",") for suffix in ("sty", "cls")):
            with suppress(AlbilichError):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(root), style))
                files |= {path: text} if (text := load(path)) else {}
    return msgspec.structs.replace(document, files=files)


def pdf_document(name: str, data: bytes) -> Document:
    from albilich.literature.pdf import read_pdf

    return msgspec.structs.replace(_document(name, *read_pdf(data, name)), pdf=data)


def file_bytes(path: Path, name: str) -> bytes:
    limit = MAX_PDF_BYTES if path.suffix.lower() == ".pdf" else MAX_TEXT_BYTES
    try:
        if not path.is_file():
            raise AlbilichError(
                f"{name} is not a regular file." if path.exists() else f"{name} does not exist."
            )
        if path.stat().st_size > limit:
            raise AlbilichError(f"{name} is larger than the limit of {limit // 10**6} MB for its kind.")
        return path.read_bytes()
    except OSError as error:
        raise AlbilichError(f"{name} cannot be read: {error.strerror}.") from error


def text_inside(folder: Path, path: Path, name: str, legacy: str = "windows-1252") -> str | None:
    """None unless it is a file in the folder: somebody else's paper must not pull in the user's others."""
    target = Path(os.path.realpath(path))
    if target.is_relative_to(os.path.realpath(folder)) and os.path.isfile(target):  # noqa: PTH113 (never raises)
        return read_text(file_bytes(target, name), name, legacy)
    return None


def is_pdf(path: Path, data: bytes) -> bool:
    return path.suffix.lower() == ".pdf" or data.startswith(b"%PDF-")


class _File(msgspec.Struct, frozen=True):
    """What came of reading one file, and the other files that went into it."""

    document: Document | None
    problem: str = ""
    inputs: frozenset[str] = frozenset()


def _bibliography(name: str, text: str) -> _File:
    faults: list[str] = []
    if not bibliography.parse(text, faults.append):
        raise AlbilichError(f"{name} has no BibTeX entry.")
    more = f", and {len(faults) - 3} more" if faults[3:] else ""
    problem = f"{name} was not read whole: {'; '.join(faults[:3])}{more}." if faults else ""
    return _File(_document(name, "", text.replace(PDF_PAGE_END, "\n")), problem)


def _read(path: Path, folder: Path) -> _File:
    name = path.relative_to(folder).as_posix()

    def load(relative: str) -> str | None:
        if relative == name:  # It may be a link.
            return text
        return text_inside(folder, folder / relative, f"{relative}, an input of {name},")

    try:
        data = file_bytes(path, name)
        if is_pdf(path, data):
            return _File(pdf_document(name, data))
        text = read_text(data, name)
        if path.suffix.lower() == ".bib":
            return _bibliography(name, text)
        if path.suffix.lower() not in TEX_SUFFIXES and not _TEX_START.match(text):
            return _File(text_document(name, text))
        paper = Paper(name, text, load)
        missing = ", ".join(dict.fromkeys(paper.missing))
        problem = missing and f"{name} was read without these inputs, which are not in its folder: {missing}."
        inputs = frozenset(os.path.realpath(folder / relative) for relative in paper.inputs)
        return _File(tex_document(name, paper, name, load), problem, inputs)
    except AlbilichError as error:
        return _File(None, str(error))


def _walk(folder: Path, problems: list[str]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        problems.append(f"The folder {Path(error.filename).name} cannot be read: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=report):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                yield Path(parent, name)


def read_paths(
    paths: Iterable[str | os.PathLike[str]], progress: Callable[[int, int, str], None] = lambda *_: None
) -> tuple[list[Document], list[str]]:
    """The documents in these files and folders, and a sentence on each file that was not read, or not whole.

    `progress` is told after each file how many are done, how many there are, and the file's name.
    """
    problems: list[str] = []
    folders: dict[Path, Path] = {}  # for each file, the folder that bounds its inputs
    for path in map(Path, paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            found = dict.fromkeys(_walk(path, problems), path)
            if not found:
                problems.append(
                    f"The folder {path.resolve().name} has no PDF, TeX, BibTeX, Markdown or text file."
                )
            folders |= found
        else:
            folders.setdefault(path, path.parent)
    files: dict[str, _File] = {}
    for done, (path, folder) in enumerate(folders.items(), 1):
        files[os.path.realpath(path)] = _read(path, folder)
        progress(done, len(folders), path.name)
    # A chapter is kept inside its paper only, where the hypotheses that were stated earlier precede it.
    chapters = {
        part
        for real, file in files.items()
        for part in file.inputs
        if part in files and real not in files[part].inputs
    }
    kept = [file for real, file in files.items() if real not in chapters]
    problems += [file.problem for file in kept if file.problem]
    return [file.document for file in kept if file.document], problems
