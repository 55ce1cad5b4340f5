"""The files that go into a job, and those that it leaves under `out/`."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from albilich.errors import AlbilichError
from albilich.kernel.computations import is_file_name, is_input_name

OUT = "out"
MAX_FILES = 2_000
Files = Mapping[str, bytes]


def furnish(folder: Path, inputs: Files) -> None:
    """Before the job's code runs, so nothing in the folder is of its making."""
    (folder / OUT).mkdir()
    for name, data in inputs.items():
        if not is_input_name(name):  # it may come from someone else's run
            raise AlbilichError(f"{name[:80]!r} is not the name of an input.")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def collect(folder: Path, room: int) -> tuple[dict[str, bytes], list[str]]:
    """The files that fit, the smallest first, and the names of the rest. The job's processes must be gone."""
    kept, unkept = dict[str, bytes](), list[str]()
    for name, found in sorted(_entries(folder / OUT), key=lambda entry: (entry[1].st_size, entry[0])):
        # A link would be followed with our rights, and not the job's.
        if stat.S_ISREG(found.st_mode) and is_file_name(name) and found.st_size <= room:
            with suppress(OSError):
                if len(kept) < MAX_FILES:
                    kept[name] = (folder / OUT / name).read_bytes()
                    room -= found.st_size
        if name not in kept:
            unkept.append(name)
    return kept, unkept


def _entries(out: Path) -> Iterator[tuple[str, os.stat_result]]:
    pending = [] if out.is_symlink() else [""]
    while pending:
        with suppress(OSError), os.scandir(out / (inside := pending.pop())) as entries:
            for entry in entries:
                name = inside + entry.name
                if entry.is_dir(follow_symlinks=False) and is_file_name(name):
                    pending.append(f"{name}/")
                else:
                    yield name, entry.stat(follow_symlinks=False)


def merged(cases: Mapping[int, Files]) -> dict[str, bytes]:
    """The files of all cases in one folder or, if their names clash, in a folder for each."""
    names = Counter(name for files in cases.values() for name in files)
    clash = any(
        times > 1 or any(str(folder) in names for folder in PurePosixPath(name).parents)
        for name, times in names.items()
    )
    return {
        f"case-{index + 1}/{name}" if clash else name: data
        for index, files in cases.items()
        for name, data in files.items()
    }
