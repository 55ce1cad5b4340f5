"""The format of a run file. Format N is the first N migrations; a released one is never edited."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"Albi")

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE events (
            seq INTEGER PRIMARY KEY, at REAL NOT NULL, body TEXT NOT NULL, link TEXT NOT NULL)""",
        "CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        "CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        # Bulk stays out of the log, so that it never slows the opening of a run.
        "CREATE TABLE texts (digest TEXT PRIMARY KEY, text TEXT NOT NULL)",
        """CREATE TABLE transcripts (
            seq INTEGER PRIMARY KEY, task TEXT NOT NULL, at REAL NOT NULL, kind TEXT NOT NULL,
            size INTEGER NOT NULL, digest TEXT NOT NULL REFERENCES texts)""",
        "CREATE INDEX transcripts_by_task ON transcripts (task)",
        "CREATE VIRTUAL TABLE search USING fts5 (id, text, tokenize = 'porter unicode61')",
        # The text comes last, so that SQLite reads the other columns without passing through it.
        """CREATE TABLE library_documents (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, title TEXT NOT NULL, origin TEXT NOT NULL,
            digest TEXT NOT NULL UNIQUE, pages INTEGER NOT NULL, text TEXT NOT NULL)""",
        """CREATE VIRTUAL TABLE library_passages
            USING fts5 (text, page UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')""",
    ),
    (  # and events of new kinds: see format_1.py
        "CREATE TABLE pdfs (key TEXT PRIMARY KEY, digest TEXT NOT NULL, data BLOB NOT NULL)",
        "CREATE TABLE turns (seq INTEGER PRIMARY KEY, worker TEXT NOT NULL, turn TEXT NOT NULL)",
        "CREATE INDEX turns_by_worker ON turns (worker)",
        "CREATE TABLE holds (task TEXT PRIMARY KEY, worst BLOB NOT NULL)",
    ),
    (  # and objects of new kinds
        "CREATE TABLE signs (holder TEXT PRIMARY KEY, body BLOB NOT NULL)",
        "CREATE TABLE library_withdrawals (number INTEGER PRIMARY KEY, why TEXT NOT NULL)",
        "DROP TABLE library_passages",  # The first search fills the next table.
        """CREATE VIRTUAL TABLE library_pieces
            USING fts5 (names, spoken, piece UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')""",
        "CREATE TABLE files (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
        """CREATE TABLE progress (
            job TEXT PRIMARY KEY, stop INTEGER NOT NULL, holder TEXT, started REAL, heard REAL, done INTEGER,
            output TEXT)""",
    ),
)


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Bring the file to the newest format, inside the caller's transaction."""
    for statements in MIGRATIONS[version(db) :]:
        for statement in statements:
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
