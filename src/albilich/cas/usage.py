"""What a job uses as a whole. The kernel's limits hold only for each process or file alone."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

BLOCK = 4096  # the least that a file is charged, so that a swarm of empty ones counts too


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def threads(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.num_threads()
    return total


def memory_exceeds(processes: list[psutil.Process], cap: int) -> bool:
    resident = proportional = 0
    for process in processes:
        with suppress(psutil.Error):
            resident += process.memory_info().rss
    if resident <= cap:
        return False
    # Forks share most of their pages. Apportioning those is slow, so it is left until it matters.
    for process in processes:
        with suppress(psutil.Error):
            try:
                memory = process.memory_full_info()
                proportional += getattr(memory, "pss", memory.uss)
            except psutil.AccessDenied:
                proportional += process.memory_info().rss
    return proportional > cap


def disk_exceeds(folder: Path, processes: list[psutil.Process], cap: int) -> bool:
    total = sum(_deleted_but_open(processes).values())
    try:
        for size in _sizes(folder):
            total += max(size, BLOCK)
            if total >= cap:
                break
    except OSError:
        return True  # a folder that is locked or too deep to measure could hide anything
    return total >= cap


def _sizes(folder: Path) -> Iterator[int]:
    pending = [str(folder)]
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    yield entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)


def _deleted_but_open(processes: list[psutil.Process]) -> dict[int, int]:
    sizes = {}
    for process in processes:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(OSError):
                    file = descriptor.stat()
                    if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                        sizes[file.st_ino] = file.st_blocks * 512
    return sizes
