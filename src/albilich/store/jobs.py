"""What a run keeps of its computations outside the log: their files, and how far the running ones are."""

import hashlib
import sqlite3
import time

import msgspec

from albilich.errors import AlbilichError
from albilich.kernel.objects import File


class Progress(msgspec.Struct, frozen=True):
    """Of a job's first run or, if it has a result, of its second."""

    holder: str
    started: float
    heard: float
    done: int
    """The cases that have ended."""
    output: str


class Workbench:
    """Use it inside the store's `reading` or `writing`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def keep(self, name: str, data: bytes) -> File:
        file = File(name, len(data), hashlib.sha256(data).hexdigest())
        self.db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (file.digest, data))
        return file

    def read(self, file: File) -> bytes:
        row = self.db.execute("SELECT data FROM files WHERE digest = ?", (file.digest,)).fetchone()
        data = row[0] if row and isinstance(row[0], bytes) else None
        if data is None or (len(data), hashlib.sha256(data).hexdigest()) != (file.size, file.digest):
            raise AlbilichError(f"The run is damaged: its file {file.name} is missing or was changed.")
        return data

    def size(self) -> int:
        return int(self.db.execute("SELECT total(length(data)) FROM files").fetchone()[0])

    def progress(self, job: str) -> Progress | None:
        sql = "SELECT holder, started, heard, done, output FROM progress WHERE job = ? AND started"
        row = self.db.execute(sql, (job,)).fetchone()
        return Progress(*row) if row else None

    def reporting(self) -> list[str]:
        return [job for (job,) in self.db.execute("SELECT job FROM progress")]

    def report(self, job: str, holder: str, started: float, done: int, output: str) -> None:
        row = (job, self.must_stop(job), holder, started, time.time(), done, output)
        self.db.execute("INSERT OR REPLACE INTO progress VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def ask_to_stop(self, job: str) -> None:
        sql = "INSERT INTO progress (job, stop) VALUES (?, 1) ON CONFLICT (job) DO UPDATE SET stop = 1"
        self.db.execute(sql, (job,))

    def must_stop(self, job: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM progress WHERE job = ? AND stop", (job,)).fetchone())

    def forget(self, job: str) -> None:
        self.db.execute("DELETE FROM progress WHERE job = ?", (job,))
