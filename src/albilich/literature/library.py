"""The documents of a run, in its SQLite file, and their reading in parts."""

import sqlite3
from difflib import get_close_matches

import msgspec

from albilich.errors import AlbilichError
from albilich.literature import bibliography, images
from albilich.literature.bibliography import Entry
from albilich.literature.documents import Document
from albilich.literature.index import Index
from albilich.literature.pages import PDF_PAGE_END, parts, pdf_page
from albilich.literature.works import head_of, work_of

_PICTURES = 32


class Page(msgspec.Struct, frozen=True, omit_defaults=True):
    document: str
    title: str
    page: int
    pages: int
    text: str
    pdf_page: int | None = None


class Library:
    """Works on the caller's connection, under the caller's lock, and never commits."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._execute = connection.execute
        self.index = Index(connection)
        self._pictures: dict[tuple[str, int], bytes] = {}
        self._known: tuple[str, dict[str, Entry], dict[str, tuple[Entry, str]]] = "", {}, {}

    def add(self, document: Document) -> str:
        """The id under which the text is held. Call it inside a transaction."""
        images.keep(self._db, document.pdf, document.digest)
        held = self._execute(
            "SELECT id FROM library_documents WHERE digest = ?", (document.digest,)
        ).fetchone()
        id = str(held[0]) if held else self._insert(document)
        self.withdraw(id, document.withdrawn)
        # A text that is given again with its files gains their lines.
        if document.pieces and (document.files or not self.index.has(self.number(id))):
            self.index.put(self.number(id), document.pieces)
        return id

    def _insert(self, document: Document) -> str:
        id, count = document.id, 1
        while self._execute("SELECT 1 FROM library_documents WHERE id = ?", (id,)).fetchone():
            count += 1
            id = f"{document.id}-{count}"
        row = (
            id,
            document.title,
            document.origin,
            document.digest,
            len(parts(document.text)) - 1,
            document.text,
        )
        self._execute("INSERT INTO library_documents VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        return id

    def withdraw(self, id: str, why: str) -> None:
        """Mark a document for good as one that supports no source."""
        if why:
            self._execute("INSERT OR IGNORE INTO library_withdrawals VALUES (?, ?)", (self.number(id), why))

    def ids(self) -> list[str]:
        return [*self.numbers().values()]

    def numbers(self) -> dict[int, str]:
        return dict(self._execute("SELECT number, id FROM library_documents ORDER BY number"))

    def place(self, id: str, offset: int) -> str:
        """Where this offset of a document's text is, in the author's terms, as far as that is known."""
        text, before = self.get(id).text, [x for x in self.index.pieces(self.number(id)) if x.start <= offset]
        piece = next((x for x in before[-1:] if offset < x.start + len(x.text)), None)
        line = piece and piece.line and f"{piece.file}, from line {piece.line}"
        page = (number := pdf_page(text, offset)) and f"PDF page {number}"
        return ", ".join(x for x in (piece and piece.name, line, page) if x)

    def bibliography(self) -> dict[str, Entry]:
        """The entries of the user's .bib files, by key. A later file prevails."""
        return self._catalogue()[0]

    def works(self) -> dict[str, tuple[Entry, str]]:
        """Each other document as a work, with the text that precedes the paper itself."""
        return self._catalogue()[1]

    def stamp(self) -> str:
        """It changes with each new document and each withdrawal, whichever process wrote them."""
        query = "SELECT digest, why FROM library_documents LEFT JOIN library_withdrawals USING (number)"
        return str(self._execute(query).fetchall())

    def _catalogue(self) -> tuple[dict[str, Entry], dict[str, tuple[Entry, str]]]:
        if (stamp := self.stamp()) != self._known[0]:
            entries, works = dict[str, Entry](), {}
            for document in map(self.get, self.ids()):
                if document.is_bibliography:
                    entries |= bibliography.parse(document.text)
                else:
                    works[document.id] = work_of(document), head_of(document)
            self._known = stamp, entries, works
        return self._known[1:]

    def get(self, id: str) -> Document:
        query = """SELECT id, title, origin, digest, text, x'', coalesce(why, '')
            FROM library_documents LEFT JOIN library_withdrawals USING (number) WHERE number = ?"""
        return Document(*self._execute(query, (self.number(id),)).fetchone())

    def with_pdf(self, id: str) -> Document:
        """With all that another run needs to hold it as this one does."""
        document = self.get(id)
        pdf, pieces = images.kept(self._db, document.digest), self.index.pieces(self.number(id))
        return msgspec.structs.replace(document, pdf=pdf, pieces=pieces)

    def picture(self, key: str, page: int) -> bytes | None:
        """A page as a PNG, if the run has that PDF. Several tasks get the same, so the last few are kept."""
        if (key, page) not in self._pictures and (pdf := images.kept(self._db, key)):
            self._pictures = dict([*self._pictures.items()][-_PICTURES:])
            self._pictures[key, page] = images.picture(pdf, page)
        return self._pictures.get((key, page))

    def read(self, id: str, page: int = 1) -> Page:
        document = self.get(id)
        offsets = parts(document.text)
        pages = len(offsets) - 1
        if not 1 <= page <= pages:
            raise AlbilichError(f"{id} has no part {page}: its parts are 1 to {pages}.")
        text = document.text[offsets[page - 1] : offsets[page]].replace(PDF_PAGE_END, "\n")
        return Page(id, document.title, page, pages, text, pdf_page(document.text, offsets[page - 1]))

    def number(self, id: str) -> int:
        id = id.encode(errors="replace").decode()
        if row := self._execute("SELECT number FROM library_documents WHERE id = ?", (id,)).fetchone():
            return int(row[0])
        near = get_close_matches(id, self.ids(), n=5, cutoff=0)
        held = f"The nearest ids are: {', '.join(near)}." if near else "The library is empty."
        raise AlbilichError(f"There is no document {id!r}. {held}")
