"""Naming the process that holds a task or a job, so that another can tell when it is gone."""

import os
import platform

from albilich.store.log import digest


def holder(pid: int | None = None) -> str:
    return f"{_host()} {pid or os.getpid()} {_started(pid or os.getpid())}"


def is_gone(name: str) -> bool | None:
    """None if it ran on another machine, where we cannot look."""
    host, pid, started = name.split()
    return _started(int(pid)) != started if host == _host() else None


def _host() -> str:

    # Runs get shared, and need not tell the machine's name.
    return digest(platform.node())[:8]


def _started(pid: int) -> str:
    """Process ids are used again, so the start time is part of the name."""
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return "gone"
        # Counted from boot where that is how it is kept, so that setting the clock changes nothing.
        return f"{process.create_time() - (psutil.boot_time() if psutil.LINUX else 0):.2f}"
    except psutil.Error:
        return "gone"
