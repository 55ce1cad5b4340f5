"""A run file, and the state that its log folds to."""

import hashlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

import msgspec

from albilich.errors import AlbilichError, Rejected
from albilich.kernel.commit import commit
from albilich.kernel.events import Event, Patch
from albilich.kernel.objects import File
from albilich.kernel.state import State
from albilich.store import format_1, migrations, search
from albilich.store.jobs import Workbench
from albilich.store.unfinished import Unfinished

_DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def link(previous: str, at: float, body: str) -> str:
    """Each event's hash covers all before it, so that an edit anywhere shows."""
    return digest(f"{previous} {at!r} {body}")


def is_database(path: Path) -> bool:
    """Whether this is a file that starts as an SQLite database does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


class Unwritable(AlbilichError):
    """The disk is full, or failing."""


class Logged(msgspec.Struct, frozen=True):
    seq: int
    at: float
    event: Event


class Entry(msgspec.Struct, frozen=True):
    """One turn of a task's transcript."""

    at: float
    kind: str
    text: str


class Store:
    """Threads and processes share a run by taking the write lock, catching up, validating and appending."""

    def __init__(self, path: Path, mode: str) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._forget()
        with self._plain_errors():
            uri = f"{path.resolve().as_uri()}?mode={mode}"
            self.db = sqlite3.connect(
                uri, uri=True, timeout=120, isolation_level=None, check_same_thread=False
            )
            # The default rollback journal keeps a run in one file, which a write-ahead log would not.
            self.db.execute("PRAGMA synchronous = FULL")

    @classmethod
    def create(cls, path: Path, events: Sequence[Event]) -> Self:
        """One transaction, so that a kill leaves a whole run or an empty file."""
        exists = AlbilichError(f"{path} already exists. Resume it, or name another file with --run.")
        if path.is_file() and path.stat().st_size and not is_database(path):
            raise exists
        store = cls(path, "rwc")
        with store._transaction():
            if store.db.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
                raise exists
            migrations.migrate(store.db)
            for event in events:
                store.commit(event)
        return store

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False) -> Self:
        if not path.is_file():
            raise AlbilichError(f"There is no run at {path}.")
        store = cls(path, "rw")
        with store._plain_errors():
            if store.db.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
                raise AlbilichError(f"{path} is not an Albilich run.")
            found, newest = migrations.version(store.db), len(migrations.MIGRATIONS)
        if found > newest:
            raise AlbilichError(
                f"{path} is a run of the newer format {found}, and this version reads up to {newest}. "
                "Upgrade Albilich to open it."
            )
        if found < newest:
            store._migrate(read_only)
        if read_only:
            store.db.execute("PRAGMA query_only = true")
        return store

    def _migrate(self, read_only: bool) -> None:
        # A run that we may only read, such as an archived one, is migrated in memory each time.
        places = self.path, self.path.resolve().parent
        if frozen := read_only or not all(os.access(place, os.W_OK) for place in places):
            with self._plain_errors(), closing(self.db):
                self.db.backup(
                    copy := sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
                )
            self.db = copy
        with self._transaction():
            if migrations.version(self.db) == 1:  # unless another process got here first
                self._catch_up()
                self._state.format_1 = True
                for event in format_1.events(
                    self._state, lambda id: [(x.kind, x.text) for x in self.transcript(id)]
                ):
                    # At the time of the last event, so that copies of a run stay the same.
                    self.commit(event, self._state.clock)
            migrations.migrate(self.db)
            self._catch_up()
            search.index_anew(self.db, self._state.objects.values())
        self.db.execute(f"PRAGMA query_only = {frozen}")

    @property
    def unfinished(self) -> Unfinished:
        return Unfinished(self.db)

    @property
    def workbench(self) -> Workbench:
        return Workbench(self.db)

    def _forget(self) -> None:
        self._state = State()
        self.seq = 0
        self.head = ""
        """The last event's link, which stands for the whole log."""
        self._uncommitted = False

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # without its extension
            # With no room for its journal, SQLite says that it cannot open it.
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or (
                code == sqlite3.SQLITE_CANTOPEN and self.seq
            ):
                raise Unwritable(
                    f"Cannot use {self.path}: the disk is full or failing ({error}). "
                    "Make room, and give the same command again."
                ) from error
            if code == sqlite3.SQLITE_NOTADB:
                raise AlbilichError(f"{self.path} is not an Albilich run.") from error
            raise AlbilichError(f"Cannot use {self.path}: {error}.") from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self.lock, self._plain_errors():
            try:
                self.db.execute("BEGIN IMMEDIATE")
                yield
                self.db.execute("COMMIT")
                self._uncommitted = False
            finally:
                if self._uncommitted:
                    self._forget()
                self.db.rollback()

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The newest state, which no other thread changes meanwhile."""
        with self.lock, self._plain_errors():
            self._catch_up()
            yield self._state

    @contextmanager
    def writing(self) -> Iterator[State]:
        """The same with the write lock. All that is written inside lands together, or not at all."""
        with self._transaction():
            self._catch_up()
            yield self._state

    def _catch_up(self) -> None:
        for seq, at, body, head in self.rows(self.seq):
            try:
                self._state.apply(_DECODER.decode(body), at)
            except BaseException as error:
                self._forget()
                if isinstance(error, msgspec.DecodeError | LookupError | AssertionError):
                    raise AlbilichError(f"{self.path} is damaged at event {seq}: {error!r}.") from error
                raise
            self.seq, self.head = seq, head

    def rows(self, after: int = 0) -> list[tuple[int, float, str, str]]:
        with self.lock, self._plain_errors():
            return self.db.execute("SELECT * FROM events WHERE seq > ? ORDER BY seq", (after,)).fetchall()

    def events(self, after: int = 0) -> list[Logged]:
        return [Logged(seq, at, _DECODER.decode(body)) for seq, at, body, _ in self.rows(after)]

    def commit(self, event: Event, at: float | None = None) -> None:
        """Validate and append, inside `writing`. Raises Rejected."""
        at, before = at or time.time(), self._uncommitted
        self._uncommitted = True
        try:
            events = commit(self._state, event, at)
        except Rejected:
            self._uncommitted = before
            raise
        for logged in events:
            body = msgspec.json.encode(logged).decode()
            self.seq, self.head = self.seq + 1, link(self.head, at, body)
            self.db.execute("INSERT INTO events VALUES (?, ?, ?, ?)", (self.seq, at, body, self.head))
            if isinstance(logged, Patch):
                search.index(self.db, logged.operations)

    def put(self, text: str) -> str:
        """Keep a text under its digest, inside `writing`."""
        key = digest(text)
        self.db.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (key, text))
        return key

    def text(self, key: str) -> str:
        with self.lock, self._plain_errors():
            row = self.db.execute("SELECT text FROM texts WHERE digest = ?", (key,)).fetchone()
        if row is None or digest(row[0]) != key:
            raise AlbilichError(f"{self.path} is damaged: the text {key[:12]} is missing or was changed.")
        return str(row[0])

    def file(self, file: File) -> bytes:
        with self.lock, self._plain_errors():
            return self.workbench.read(file)

    def record(self, task: str, kind: str, text: str) -> None:
        """Add to a task's transcript, inside `writing`."""
        text = text.encode(errors="backslashreplace").decode()  # a model can send half a surrogate pair
        row = (task, time.time(), kind, len(text), self.put(text))
        self.db.execute("INSERT INTO transcripts VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def transcript(self, task: str) -> list[Entry]:
        sql = "SELECT at, kind, text FROM transcripts JOIN texts USING (digest) WHERE task = ? ORDER BY seq"
        with self.lock, self._plain_errors():
            return [Entry(*row) for row in self.db.execute(sql, (task,))]

    def packets(self) -> dict[str, str]:
        """The digest of what each task was given."""
        with self.lock, self._plain_errors():
            return dict(self.db.execute("SELECT task, digest FROM transcripts WHERE kind = 'packet'"))

    def last_heard(self, task: str) -> float:
        with self.lock:
            sql = "SELECT coalesce(max(at), 0) FROM transcripts WHERE task = ?"
            return float(self.db.execute(sql, (task,)).fetchone()[0])

    def characters(self) -> int:
        """The size of all transcripts together, without the harness's own copies of replies."""
        with self.lock:
            sql = "SELECT total(size) FROM transcripts WHERE kind NOT IN ('draft', 'filed')"
            return int(self.db.execute(sql).fetchone()[0])

    def search(self, query: str, limit: int, *, narrow: bool = False) -> list[search.Match]:
        with self.reading() as state:
            return search.search(self.db, state.objects, query, limit, narrow=narrow)

    def close(self) -> None:
        with self.lock:
            self.db.close()
