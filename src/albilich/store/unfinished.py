"""What is kept only while work is under way: conversations, requests in flight, and each loop's sign."""

import sqlite3

import msgspec

from albilich.kernel.events import Usage


class Unfinished:
    """Use it inside the store's `reading` or `writing`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def add_turn(self, worker: str, turn: str) -> None:
        self.db.execute("INSERT INTO turns VALUES (NULL, ?, ?)", (worker, turn))

    def turns(self, worker: str) -> list[str]:
        rows = self.db.execute("SELECT turn FROM turns WHERE worker = ? ORDER BY seq", (worker,))
        return [turn for (turn,) in rows]

    def workers(self) -> set[str]:
        """Those who have a conversation."""
        return {worker for (worker,) in self.db.execute("SELECT DISTINCT worker FROM turns")}

    def forget(self, worker: str) -> None:
        self.db.execute("DELETE FROM turns WHERE worker = ?", (worker,))

    def hold(self, task: str, worst: Usage) -> None:
        self.db.execute("INSERT OR REPLACE INTO holds VALUES (?, ?)", (task, msgspec.json.encode(worst)))

    def holds(self) -> dict[str, Usage]:
        """The most that each task's request in flight can cost."""
        rows = self.db.execute("SELECT task, worst FROM holds")
        return {task: msgspec.json.decode(worst, type=Usage) for task, worst in rows}

    def release(self, task: str) -> None:
        self.db.execute("DELETE FROM holds WHERE task = ?", (task,))

    def sign(self, holder: str, body: bytes | None) -> None:
        """Put up a loop's sign, or take it down."""
        if body:
            self.db.execute("INSERT OR REPLACE INTO signs VALUES (?, ?)", (holder, body))
        else:
            self.db.execute("DELETE FROM signs WHERE holder = ?", (holder,))

    def signs(self) -> dict[str, bytes]:
        return dict(self.db.execute("SELECT holder, body FROM signs"))
