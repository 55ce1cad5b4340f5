"""The library's pieces, in the run's file, and those that share words with a query."""

import re
import sqlite3
from collections.abc import Sequence
from itertools import pairwise

import msgspec

from albilich.literature.documents import Piece

_SHIFT = 24  # A piece's rowid starts with its document's number, so one document is a range of rowids.
_MAX_TERMS = 48
_POSTINGS = 6_000  # Ranking takes time for each piece that holds each term.
_FILLERS = (
    "a an and any are as at be by does every for has if in is it its of on or some that the then to with"
)
_WEIGHTS = "2.0, 1.0, 0.0"


class Match(msgspec.Struct, frozen=True):
    number: int
    """Of the document."""
    piece: Piece
    score: float


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _terms(spoken: str) -> list[str]:
    """FTS5 strings made of letters and digits alone, so that no query is ever read as syntax."""
    words, fillers = _words(spoken), _FILLERS.split()
    # As phrases, "3.2" and "covering lemma" rank a piece that has them above one with their words.
    pairs = [f"{x} {y}" for x, y in pairwise(words) if x not in fillers and y not in fillers]
    terms = [word for word in words if word not in fillers] or words
    return [f'"{term}"' for term in dict.fromkeys([*terms, *pairs])][:_MAX_TERMS]


def _rows(number: int | None) -> tuple[int, int]:
    return (0, 2**62) if number is None else (number << _SHIFT, (number + 1 << _SHIFT) - 1)


class Index:
    """Works on the caller's connection, under the caller's lock, and never commits."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def has(self, number: int) -> bool:
        query = "SELECT 1 FROM library_pieces WHERE rowid = ?"
        return bool(self._db.execute(query, (number << _SHIFT,)).fetchone())

    def pieces(self, number: int) -> tuple[Piece, ...]:
        rows = self._db.execute("SELECT piece FROM library_pieces WHERE rowid BETWEEN ? AND ?", _rows(number))
        return tuple(msgspec.json.decode(piece, type=Piece) for (piece,) in rows)

    def put(self, number: int, pieces: Sequence[Piece]) -> None:
        """In place of any that the document had."""
        self._db.execute("DELETE FROM library_pieces WHERE rowid BETWEEN ? AND ?", _rows(number))
        self._db.executemany(
            "INSERT INTO library_pieces (rowid, names, spoken, piece) VALUES (?, ?, ?, ?)",
            (
                (
                    rowid,
                    f"{x.title} {x.name.partition('(')[0]} {x.label} {' '.join(x.relations)}",
                    f"{x.spoken} {x.section}",
                    msgspec.json.encode(x),
                )
                for rowid, x in enumerate(pieces, number << _SHIFT)
            ),
        )

    def matches(self, spoken: str, number: int | None, limit: int) -> list[Match]:
        """By BM25, best first, in one document or in all."""
        if not (expression := self._expression(spoken, _rows(number))):
            return []
        rows = self._db.execute(
            f"""SELECT rowid, piece, -rank FROM library_pieces WHERE library_pieces MATCH ?
            AND rank MATCH 'bm25({_WEIGHTS})' AND rowid BETWEEN ? AND ? ORDER BY rank LIMIT ?""",
            (expression, *_rows(number), limit),
        )
        return [Match(rowid >> _SHIFT, msgspec.json.decode(x, type=Piece), score) for rowid, x, score in rows]

    def _expression(self, spoken: str, rows: tuple[int, int]) -> str:
        """The rarest terms. In a large library the commonest cost the most and hardly change the order."""
        count = """SELECT count(*) FROM (SELECT 1 FROM library_pieces
            WHERE library_pieces MATCH ? AND rowid BETWEEN ? AND ? LIMIT ?)"""
        counts = {x: self._db.execute(count, (x, *rows, _POSTINGS)).fetchone()[0] for x in _terms(spoken)}
        chosen, total = [], 0
        for term in sorted(counts, key=counts.__getitem__):
            total += counts[term]
            if counts[term] and total <= _POSTINGS:
                chosen.append(term)
        return " OR ".join(chosen)
