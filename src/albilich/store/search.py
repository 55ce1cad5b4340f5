"""The full-text index of the proof graph. It holds folded text, and snippets are cut from the original."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from msgspec import Struct

from albilich.folding import plain_words
from albilich.kernel import objects as o
from albilich.kernel.filing import NOTE, unmarked

MOST_WORDS = 40
SNIPPET = 48
"""Words."""
SNIPPETS = 50
"""Later hits have none, so that to ask for every hit is cheap."""

_GREEK = str.maketrans(
    {code: f" {unicodedata.name(chr(code)).split()[-1].lower()} " for code in range(0x3B1, 0x3CA)}
    | {0x3BB: " lambda "}
)
_VARIANT = re.compile(r"\\var(?=epsilon|theta|pi|rho|sigma|phi|kappa)")
_CHUNK = re.compile(r"(?:\\(?:[a-zA-Z]|ss|a[ae]|oe) |\S)+")
"""The space that ends a command, as in `Erd\\H os`, parts no words."""


class Match(Struct, frozen=True):
    id: str
    snippet: str
    matched: list[str]
    """What is to be marked in the snippet, as it is spelt there."""


def words(text: str) -> list[str]:
    return list(dict.fromkeys(plain_words(text)))


def _indexed(text: str) -> str:
    """With Greek letters under TeX's names for them."""
    folded = " ".join(plain_words(_VARIANT.sub(r"\\", text)))
    return folded if folded.isascii() else folded.translate(_GREEK)


def text_of(item: o.Object) -> str | None:
    """The words by which an object is found."""
    match item:
        case o.Note(
            kind="section" | "draft" | "comparison" | "reading" | "origin" | "offered" | "interpretation"
        ):
            return None
        case o.Definition():
            return f"{item.text} {item.term} {item.credit}"
        case o.Claim() | o.Inference():
            return f"{item.text.partition(NOTE)[0]} {item.credit}"
        case o.Root() | o.Debt() | o.Note() | o.Advice() | o.Steering() | o.Exposition():
            return item.text
        case o.Source():
            return f"{unmarked(item.statement)} {item.location} {item.hypotheses} {item.notation}"
        case o.Route():
            return f"{item.answer or ''} {item.plan}"
        case o.Computation():
            return f"{item.question} {item.scope}"
    return None


def index(db: sqlite3.Connection, items: Iterable[o.Object]) -> None:
    rows = [(item.id, _indexed(text)) for item in items if (text := text_of(item))]
    db.executemany("INSERT INTO search VALUES (?, ?)", rows)


def index_anew(db: sqlite3.Connection, items: Iterable[o.Object]) -> None:
    db.execute("DELETE FROM search")
    index(db, items)


@lru_cache(50_000)
def _words_of(chunk: str) -> list[str]:
    return _indexed(chunk).split()


def _match(item: o.Object, found: set[str]) -> Match:
    """The stretch of its text that has most of the words found."""
    chunks = _CHUNK.findall(text_of(item) or "")
    held = {at: own for at, chunk in enumerate(chunks) if (own := found.intersection(_words_of(chunk)))}

    def worth(at: int) -> int:
        return len({word for near in range(at, at + SNIPPET * 3 // 4) for word in held.get(near, ())})

    start = max(0, min(max([*held][:200], key=worth, default=0) - SNIPPET // 4, len(chunks) - SNIPPET))
    end = start + SNIPPET
    snippet = "…" * (start > 0) + " ".join(chunks[start:end]) + "…" * (end < len(chunks))
    return Match(item.id, snippet, [*dict.fromkeys(chunks[at] for at in held if start <= at < end)])


def search(
    db: sqlite3.Connection, objects: Mapping[str, o.Object], query: str, limit: int, *, narrow: bool
) -> list[Match]:
    """Best first. A `narrow` search takes any word only if nothing has them all, or their beginnings."""
    # Each word is quoted, so that none is taken for syntax.
    quoted = [f'"{word}"' for word in dict.fromkeys(_indexed(query).split())][:MOST_WORDS]
    tries = [" ".join(quoted), "* ".join(quoted) + "*"] if narrow else []
    sql = "SELECT id, rowid FROM search(?) ORDER BY rank LIMIT ?"
    marked = "SELECT highlight(search, 1, '<', '>') FROM search(?) WHERE rowid = ?"

    def match(terms: str, id: str, row: int) -> Match:
        [text] = db.execute(marked, (terms, row)).fetchone()
        return _match(objects[id], {*" ".join(re.findall("<(.*?)>", text)).split()})

    for terms in [*tries, " OR ".join(quoted)] if quoted else ():
        # Another process may have indexed more since we caught up.
        if rows := [row for row in db.execute(sql, (terms, limit)) if row[0] in objects]:
            rest = [Match(id, "", []) for id, _ in rows[SNIPPETS:]]
            return [match(terms, *row) for row in rows[:SNIPPETS]] + rest
    return []
