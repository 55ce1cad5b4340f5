"""What the page needs of the user's own settings. Nothing in a request can choose a model or a key."""

from pathlib import Path
from typing import Literal, Protocol

from albilich.engine.run import Run

Kind = Literal["problem", "draft", "topic", "audit"]


class Starter(Protocol):
    def terms(self, run: Run) -> list[tuple[str, str]]:
        """The models, who pays and the budget, each under a word. Raises if the work cannot start."""

    def start(self, run: Run) -> None:
        """Returns once the work has begun."""

    def terms_of_asking(self) -> list[tuple[str, str]]: ...

    def ask(self, run: Run, question: str) -> None:
        """Returns once the question has been put."""

    def create(self, kind: Kind, source: Path, path: Path) -> None:
        """Make a run from a file, and start no model."""

    def open(self, path: Path, *, read_only: bool = False) -> Run: ...
