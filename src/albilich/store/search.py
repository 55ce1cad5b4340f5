"""The full-text index of the proof graph."""

import re
import sqlite3

from albilich.kernel import objects as o


def words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\W_]+", text.lower())))


def any_of(text: str) -> str:
    """An FTS5 query for the words of any text. Each is quoted, so that none is taken for syntax."""
    return " OR ".join(f'"{word}"' for word in words(text)[:40]) or '""'


def text_of(item: o.Object) -> str | None:
    """The words by which an object is found."""
    match item:
        case o.Note(kind="section" | "reading" | "origin"):
            return None
        case o.Definition() | o.Debt() | o.Note() | o.Advice():
            return item.text
        case o.Claim():
            return item.statement
        case o.Inference():
            return item.argument
        case o.Source():
            return f"{item.statement} {item.location}"
        case o.Route():
            return f"{item.answer or ''} {item.plan}"
        case o.Computation():
            return f"{item.question} {item.scope}"
    return None


def index(db: sqlite3.Connection, items: tuple[o.Object, ...]) -> None:
    rows = [(item.id, text) for item in items if (text := text_of(item))]
    db.executemany("INSERT INTO search VALUES (?, ?)", rows)


def search(db: sqlite3.Connection, query: str, limit: int) -> list[tuple[str, str]]:
    """The best matches, each as an id and a snippet."""
    sql = "SELECT id, snippet(search, 1, '', '', '…', 48) FROM search(?) ORDER BY rank LIMIT ?"
    return db.execute(sql, (any_of(query), limit)).fetchall()
