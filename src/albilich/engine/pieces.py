"""A document, cut for search into the statements that the paper reader finds, and passages between."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from msgspec.structs import replace

from albilich.errors import AlbilichError
from albilich.folding import lettered
from albilich.literature import bibliography
from albilich.literature.documents import Document, Piece
from albilich.literature.pages import PDF_PAGE_END, cuts, pdf_page
from albilich.literature.ranking import SNIPPET
from albilich.literature.spoken import Voice
from albilich.manuscript.assemble import assemble
from albilich.manuscript.kinds import usual
from albilich.manuscript.latex import outline_tex
from albilich.manuscript.read import from_document, from_text
from albilich.manuscript.records import Body, Item, Manuscript, Span
from albilich.manuscript.source import Source, uncommented
from albilich.tex.paper import Paper

_STATEMENT, _PRINTED_STATEMENT = 3_000, 900
# At the start of a paragraph, since a line may also begin with the mention of a lemma.
_PRINTED = re.compile(
    r"(?:\A|(?<=\f)|(?<=[\n.□]\n))(?P<name>(?P<genre>[^\W\d]{4,}) (?:[A-Z]\.?)?[\d.]*\w"
    r"(?:\s\((?:[^()]|\([^()]*\)){1,200}\))?)(?:[.:]\s|\s(?=[A-Z]))"
)
_END = re.compile(r"(?m)^\f?(?:Proof|D[ée]monstration|Preuve|Beweis)\b")
_BROKEN = re.compile(r"-\n(?<=[a-z]{2}-\n)(?=[a-z]{2})")


def _printed(document: Document) -> Manuscript:
    """In a PDF, a statement runs from a heading such as "Lemma 2.1 (Name)." to its proof, or the next."""
    text, items = document.text, []
    heads = [
        (x, found[0])
        for x in _PRINTED.finditer(text)
        if (found := usual(x["genre"])) and x["genre"][0].isupper()
    ]
    ends = [head.start() for head, _ in heads[1:]] + [len(text)]
    for (head, kind), end in zip(heads, ends, strict=False):
        proof = _END.search(text, head.end(), end := min(end, head.end() + _PRINTED_STATEMENT))
        statement = Span(
            text[head.start("name") : proof.start() if proof else end], "", 0, head.start("name")
        )
        items.append(Item("", kind, " ".join(_BROKEN.sub("", head["name"]).split()), statement))
    return Manuscript("", items=tuple(items), body=Body(text))


def _from_files(files: dict[str, str]) -> Manuscript:
    root = next(iter(files))
    source = Source(root, Paper(root, files[root], files.get, uncommented).text)
    beside = {posixpath.relpath(name, posixpath.dirname(root) or "."): text for name, text in files.items()}
    return assemble(outline_tex(source, beside.get), "")


def _read(document: Document) -> Manuscript:
    """Its body has places only if they are those of the user's files."""
    if PDF_PAGE_END in document.text:
        return _printed(document)
    with suppress(AlbilichError):  # What the reader refuses is still searched, in passages.
        if document.files:
            return _from_files(document.files)
        if not document.is_tex:
            return from_text(document.origin, document.text)
        return replace(paper := from_document(document), body=Body(paper.body.text))
    return Manuscript("", body=Body(document.text))


def _title(item: Item) -> str:
    return item.name.partition("(")[2].removesuffix(")")


def _sections(paper: Manuscript, voice: Voice) -> dict[str, str]:
    """The nearest heading above each statement, by its key."""
    sections, heading = dict[str, str](), ""
    for part in paper.parts:
        if part.role == "heading":
            heading = voice.say(part.title)
        elif part.role == "statement":
            sections |= dict.fromkeys(part.keys, heading)
    return sections


def _passages(body: Body, start: int, end: int) -> Iterator[tuple[int, int, None]]:
    """None crosses into another file or page."""
    pages = (start + x.end() for x in re.finditer(PDF_PAGE_END, body.text[start:end]))
    for first, last in pairwise(sorted({*body.by_file(start, end), *pages}) if start < end else ()):
        yield from ((first + x, first + y, None) for x, y in pairwise(cuts(body.text[first:last], SNIPPET)))


def _stretches(paper: Manuscript) -> Iterator[tuple[int, int, Item | None]]:
    """All of the body in order, but for the markup around statements."""
    at, marked = 0, {key: x for x in paper.parts if x.role == "statement" for key in x.keys}
    for item in sorted(paper.items, key=lambda x: x.statement.start):
        own, whole = item.statement, marked.get(item.key, item.statement)
        yield from _passages(paper.body, at, whole.start)
        yield own.start, min(own.end, own.start + _STATEMENT), item
        yield from _passages(paper.body, own.start + _STATEMENT, own.end)
        at = max(at, whole.end)
    yield from _passages(paper.body, at, len(paper.body.text))


def _entries(document: Document) -> Iterator[Piece]:
    voice, text, at, line = Voice(), document.text, 0, 1
    for key, entry in bibliography.parse(text).items():
        if found := re.compile(rf"[{{(]\s*{re.escape(key)}\s*,").search(text, at):
            at, line = found.start(), line + text.count("\n", at, found.start())
        spoken = voice.say(f"{entry.line} {entry.fields.get('abstract', '')}")
        yield Piece(
            "entry", entry.line, spoken, at, label=key, file=document.origin, line=line if found else 0
        )


def _of_paper(document: Document) -> Iterator[Piece]:
    paper, at = _read(document), 0
    body, voice, printed = paper.body, Voice(paper.macros), PDF_PAGE_END in document.text
    for definition in (item for item in paper.items if item.kind == "definition"):
        voice.learn(_title(definition), definition.statement.text)
    sections = _sections(paper, voice)
    labels = {*re.findall(r"\\label\s*(?:\[\w*\])?\{([^{}]*)\}", body.text)}
    for start, end, item in _stretches(paper):
        if not (text := body.text[start:end].strip()):
            continue
        at = found if (found := document.text.find(text[:200], at, at + 50_000)) >= 0 else at
        prose = _BROKEN.sub("", text.removeprefix(item.name) if item else text) if printed else text
        piece = Piece("passage", text, voice.say(prose), at, page=pdf_page(document.text, at) or 0)
        voice.note(text)
        if body.places:
            piece = replace(piece, file=(span := body.span(start, end)).file, line=span.line)
        if item:
            # The reader makes up a key for a statement that has no label.
            names = {"name": lettered(item.name), "label": item.key if item.key in labels else ""}
            piece = replace(piece, relations=voice.relations(prose), section=sections.get(item.key, ""))
            yield replace(piece, kind=item.kind, title=voice.say(_title(item)), **names)
        elif re.search(r"\w\w", piece.spoken):
            yield piece


def pieces_of(document: Document) -> tuple[Piece, ...]:
    """At least one, by which the index knows that it has the document."""
    pieces = tuple(_entries(document) if document.is_bibliography else _of_paper(document))
    return pieces or (Piece("passage", "", "", 0),)
