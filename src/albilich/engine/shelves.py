"""Putting documents in the library, and searching it."""

import sqlite3
from bisect import bisect_right

from msgspec import Struct
from msgspec.structs import replace

from albilich.errors import AlbilichError
from albilich.literature import ranking
from albilich.literature.documents import Document, Piece
from albilich.literature.index import Index, Match
from albilich.literature.library import Library
from albilich.literature.pages import parts
from albilich.literature.spoken import Voice, with_formulas_marked
from albilich.literature.works import work_of
from albilich.store.log import Store
from albilich.store.migrations import migrate

MAX_HITS = 8


class Hit(Struct, frozen=True, omit_defaults=True, kw_only=True):
    document: str
    title: str
    name: str = ""
    label: str = ""
    file: str = ""
    line: int = 0
    page: int = 0
    """Of a PDF. No other document has any."""
    part: int
    """What `read_document` takes."""
    snippet: str
    withdrawn: str = ""


def cut(document: Document) -> Document:
    """With its pieces. It is slow, so call it outside any lock."""
    from albilich.engine.pieces import pieces_of

    return replace(document, pieces=pieces_of(document))


class Shelves:
    def __init__(self, store: Store, library: Library) -> None:
        self._store, self._library = store, library
        self._index = library.index

    def _catch_up(self) -> None:
        """Index what came without its files, as in an older run. If we may not write, in memory."""
        with self._store.reading():
            missing = [
                (number, id) for number, id in self._library.numbers().items() if not self._index.has(number)
            ]
        for number, id in missing:
            with self._store.reading():
                document, pieces = self._library.get(id), self._library.index.pieces(number)
            pieces = pieces or cut(document).pieces
            if self._index is not self._library.index:
                with self._store.reading():
                    self._index.put(number, pieces)
            elif not self._kept(number, pieces):
                migrate(memory := sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False))
                self._index = Index(memory)
                return self._catch_up()
        return None

    def _kept(self, number: int, pieces: tuple[Piece, ...]) -> bool:
        try:
            with self._store.writing():
                if not self._index.has(number):
                    self._index.put(number, pieces)
        except AlbilichError:
            return False
        return True

    def search(self, query: str, document: str | None = None) -> list[Hit]:
        """The statements and passages that best answer a query, in one document or in all."""
        self._catch_up()
        query = query.encode(errors="replace").decode()
        spoken, relations = Voice().say(with_formulas_marked(query)), Voice().relations(query)
        with self._store.reading():
            number = None if document is None else self._library.number(document)
            matches = self._index.matches(" ".join([*relations, spoken]), number, ranking.MATCHES)
        found = ranking.best(query, spoken, relations, matches)[:MAX_HITS]
        with self._store.reading():
            ids = self._library.numbers()
            documents = {number: self._library.get(ids[number]) for number in {x.number for x in found}}
        return [_hit(match, documents[match.number]) for match in found]


def _hit(match: Match, document: Document) -> Hit:
    piece = match.piece
    return Hit(
        document=document.id,
        title=document.title,
        **{name: getattr(piece, name) for name in ("name", "label", "file", "line", "page")},
        part=bisect_right(parts(document.text), piece.start),
        snippet=ranking.snippet(piece),
        withdrawn=work_of(document).withdrawn,
    )
