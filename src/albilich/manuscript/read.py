"""A paper in any of its formats, read into a manuscript."""

from itertools import pairwise
from pathlib import Path

from albilich.errors import AlbilichError
from albilich.literature import documents
from albilich.literature.documents import Document
from albilich.literature.pages import PDF_PAGE_END, cuts
from albilich.manuscript.assemble import MAX_SECTION, Sections, assemble
from albilich.manuscript.latex import Load, outline_tex
from albilich.manuscript.markdown import outline_markdown
from albilich.manuscript.records import Manuscript, Span
from albilich.manuscript.source import Folder, Source, check_size


def read_manuscript(path: Path) -> Manuscript:
    suffix, name = path.suffix.lower(), path.name.encode(errors="replace").decode()
    data = documents.file_bytes(path, name)
    if documents.is_pdf(path, data):
        return from_document(documents.pdf_document(name, data))
    if suffix in documents.TEX_SUFFIXES:
        folder = Folder(path)
        return _tex(folder.flatten(name, documents.read_text(data, name)), folder.read, Path(name).stem)
    if suffix in (".md", ".markdown"):
        outline = outline_markdown(name, documents.read_text(data, name))
        outline.title = outline.title or Path(name).stem
        return assemble(outline, 'Start each with a heading or a bold name, such as "**Lemma 2.**".')
    raise AlbilichError(f"{name} is in no format for a paper. Give a .tex, .md or .pdf file.")


def from_document(document: Document) -> Manuscript:
    """For a paper that is already one text. The lines of TeX are then those of that text."""
    if PDF_PAGE_END in document.text:
        return _pdf(document)
    return _tex(Source(document.origin, document.text), None, document.title)


def _tex(source: Source, load: Load | None, title: str) -> Manuscript:
    outline = outline_tex(source, load)
    outline.title = outline.title or title
    return assemble(
        outline, r"Give the root file, and put each result in an environment such as \begin{lemma}."
    )


def _pdf(document: Document) -> Manuscript:
    check_size(document.origin, document.text)
    sections = Sections(document.title)
    for number, page in enumerate(document.text.split(PDF_PAGE_END), 1):
        # A span keeps the white space at its end, by which `carve` knows that the next one follows at once.
        text = page.rstrip() + "\n"
        for start, end in pairwise(cuts(text, MAX_SECTION // 2)):
            sections.add(Span(text[start:end], document.origin, number))
    return Manuscript(document.title, sections=sections.finish(), structured=False)
