"""A paper in any of its formats, read into a manuscript."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path

from albilich.errors import AlbilichError
from albilich.literature import documents
from albilich.literature.documents import Document
from albilich.literature.pages import PDF_PAGE_END
from albilich.manuscript.assemble import assemble
from albilich.manuscript.markdown import outline_markdown
from albilich.manuscript.outline import Argument, Outline, Statement
from albilich.manuscript.records import Body, Manuscript, Part
from albilich.manuscript.source import Source, check_size, uncommented
from albilich.tex.paper import Load, Paper

_WHOLE_TEX = re.compile(r"(?m)^[ \t]*\\(?:document(?:class|style)|begin\{document\})")
_SOME_TEX = re.compile(
    r"\\(?:begin\{(?:theorem|thm|lem|prop|cor|claim|conj|def|remark|example|counterex|proof|thebibliography)"
    r"|section\*?\{|textbf\{)"
)
_INPUTENC = re.compile(
    rb"(?m)^[^%\n]*\\usepackage\s*\[(?:(cp125\d|cp866|koi8-[ru]|latin[2-9]))\]\s*\{inputenc\}"
)

Compiled = Callable[[Outline], None]
Finish = Callable[[Outline, str], Manuscript]
"""Takes an outline, and the title for a text that has none."""


def read_manuscript(path: Path, finish: Finish = assemble) -> Manuscript:
    name = path.name.encode(errors="replace").decode()
    data = documents.file_bytes(path, name)
    if documents.is_pdf(path, data):
        return from_document(documents.pdf_document(name, data))
    # A file that is not UTF-8 is in the encoding that the paper gives TeX.
    legacy = [encoding.decode() for encoding in _INPUTENC.findall(data)[:1]]
    text, files = documents.read_text(data, name, *legacy), {path}

    def load(relative: str) -> str | None:
        # A root file in src/ that is compiled from the folder above asks for src/intro.tex.
        parts, above = Path(relative).parts, path.parent.resolve().parts
        inside = (
            parts[count:] for count in range(len(parts)) if count == 0 or parts[:count] == above[-count:]
        )
        for file in (path.parent.joinpath(*each) for each in inside):
            if (found := documents.text_inside(path.parent, file, relative, *legacy)) is not None:
                files.add(file)
                return found
        return None

    def compiled(outline: Outline) -> None:
        from albilich.manuscript.latex_compiled import take_numbers

        aux = path.with_suffix(".aux")
        with suppress(AlbilichError, OSError):  # The paper can do without it.
            fresh = all(each.stat().st_mtime < aux.stat().st_mtime for each in files)
            take_numbers(outline, aux.name, load, fresh)

    if path.suffix.lower() in documents.TEX_SUFFIXES:
        return finish(_tex(name, text, load, compiled), Path(name).stem)
    return from_text(name, text, load, finish)


def from_text(name: str, text: str, load: Load = lambda _: None, finish: Finish = assemble) -> Manuscript:
    """For a text in no declared format, such as a chatbot's answer. `load` gives a file beside it."""
    whole = _WHOLE_TEX.search(text)
    if whole and "```" not in text[: whole.start()]:
        return finish(_tex(name, text, load), Path(name).stem)
    outline = outline_markdown(name, _not_empty(name, text))
    if _SOME_TEX.search(text) and not outline.all(Statement):
        # Outside a whole TeX file a percent sign is as likely a percentage, so nothing is dropped.
        tex = _outline_tex(Source(name, text), None)
        proves = tex.all(Argument) and not outline.all(Argument) and finish is not assemble
        outline = tex if tex.all(Statement) or tex.bibliography or proves else outline
    return finish(outline, Path(name).stem)


def from_document(document: Document) -> Manuscript:
    """For a paper that is already one text. The lines of TeX are then those of that text."""
    if PDF_PAGE_END in document.text:
        return _pdf(document)
    return assemble(_outline_tex(Source(document.origin, document.text), None), document.title)


def _outline_tex(source: Source, load: Load | None, compiled: Compiled = lambda _: None) -> Outline:
    from albilich.manuscript import (
        latex,
    )  # on demand: a short addition in Markdown is quicker than this import

    return latex.outline_tex(source, load, compiled)


def _not_empty(name: str, text: str) -> str:
    if not text.strip():
        raise AlbilichError(f"{name} has no text.")
    return text


def _tex(name: str, text: str, load: Load, compiled: Compiled = lambda _: None) -> Outline:
    source = Source(name, Paper(name, text, load, uncommented).text)
    _not_empty(name, source.text)
    return _outline_tex(source, load, compiled)


def _pdf(document: Document) -> Manuscript:
    check_size(document.origin, document.text)
    pages = [page.rstrip() + "\n" for page in document.text.split(PDF_PAGE_END)]
    starts = [0, *accumulate(map(len, pages))]
    places = tuple((start, document.origin, number) for number, start in enumerate(starts[:-1], 1))
    parts = tuple(Part("prose", *page) for page in pairwise(starts))
    return Manuscript(document.title, body=Body("".join(pages), places, True), parts=parts, pdf=document.pdf)
