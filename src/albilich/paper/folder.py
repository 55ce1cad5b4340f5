"""The paper's folder, in which nothing is replaced but what we wrote ourselves."""

import hashlib
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from albilich.errors import AlbilichError
from albilich.store.log import Store, digest


def _receipt(name: str, content: bytes) -> str:
    return f"wrote {name} {hashlib.sha256(content).hexdigest()}"


class Folder:
    def __init__(self, store: Store) -> None:
        self.store, self.path = store, store.path.parent

    def _wrote(self, name: str, content: bytes) -> bool:
        with suppress(AlbilichError):
            return bool(self.store.text(digest(_receipt(name, content))))
        return False

    def is_authors(self, name: str, file: str = "") -> bool:
        """Whether something stands there that we did not write."""
        path = self.path / (file or name)
        return path.is_symlink() or (path.exists() and not self._wrote(name, path.read_bytes()))

    def write(self, name: str, content: bytes, *, aside: bool = False) -> Path | None:
        """Beside the author's own file if there is one, unless the author has had this very content."""
        file, path = name, Path(name)
        if aside or self.is_authors(name):
            if self._wrote(name, content):
                return None
            others = (str(path.with_suffix(f".new{n if n > 1 else ''}{path.suffix}")) for n in count(1))
            file = next(other for other in others if not self.is_authors(name, other))
        target = self.path / file
        if not (target.exists() and target.read_bytes() == content):
            # First the receipt: after a kill in between, the file is still known as ours.
            with self.store.writing():
                self.store.put(_receipt(name, content))
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                (whole := Path(scratch, target.name)).write_bytes(content)
                whole.replace(target)
        return target
