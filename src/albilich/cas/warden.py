"""The program that stays outside the sandbox, one for each job, and outlives whatever the job starts.

The kernel's parent-death signal follows the thread that spawned a process and reaches only that one process.
So the warden watches its own standard input instead, which ends when the parent does, however it died.

    warden.py FOLDER SIZE
    in:   a marshalled order of SIZE bytes; then a line with the seconds allowed, which releases the job,
          and may be followed by one that allows fewer; then anything else, or the end, to stop it
    out:  the job's process id; then its exit status, once none of its processes is left
    err:  the job's output

It runs as a script with no site-packages, and imports little, because every cold start waits for it.
"""

import marshal
import os
import resource
import select
import signal
import sys
import time
from contextlib import suppress

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, ADDR_NO_RANDOMIZE = 1, 36, 0x0040000
KEYCTL, JOIN_SESSION_KEYRING = {"x86_64": 250, "aarch64": 219}.get(os.uname().machine), 1
LINUX = sys.platform == "linux"
if LINUX:
    import ctypes

    libc = ctypes.CDLL(None)


def become(command: list[str], environment: dict[str, str], limits: dict[int, int], gate: int) -> None:
    os.setpgid(0, 0)
    os.dup2(gate, 0)
    os.dup2(2, 1)
    if LINUX:
        libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        # Objects that hash by address would otherwise come out of a set in a new order on every run.
        libc.personality(ADDR_NO_RANDOMIZE)
        if KEYCTL:  # no namespace hides the user's session keyring, so swap it for an empty one
            libc.syscall(KEYCTL, JOIN_SESSION_KEYRING, None)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    for kind, wanted in limits.items():
        hard = resource.getrlimit(kind)[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (limit, limit))
    os.execve(command[0], command, environment)


def watch(job: int, parent: int, gate: int, cue: bytes, signals: int) -> int | None:
    """The job's exit status, or None when neither it nor its files are wanted."""
    deadline = None
    # A fork of the parent can hold our input open, hence the look at the parent itself.
    while os.getppid() == parent:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == job:
                return os.waitstatus_to_exitcode(ended[1])
        if deadline is not None and time.monotonic() >= deadline:
            return -signal.SIGKILL
        ready = select.select([0, signals], [], [], 0.5)[0]
        if signals in ready and signal.SIGTERM in os.read(signals, 4096):
            break
        if 0 in ready:
            if not (orders := os.read(0, 4096)).endswith(b"\n"):
                break
            if deadline is None:
                os.write(gate, cue)
                os.close(gate)
            # The parent keeps the time too, but it may be suspended.
            deadline = time.monotonic() + float(orders.split()[-1])
    return None


def end(job: int) -> None:
    """Kill the job's process group and wait for every descendant.

    Landlock's filter lets nothing leave the group. Under bubblewrap the group holds the first process of the
    PID namespace, and the rest die with that.
    """
    with suppress(OSError):
        os.killpg(job, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def remove(folder: str) -> None:
    # These tools cope with any depth and follow no link. A job may have locked its own folders.
    script = 'rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'
    os.execve("/bin/sh", ["sh", "-c", script, folder], {"PATH": "/usr/bin:/bin"})


def main(folder: str, size: int) -> None:
    try:
        order = b""
        while len(order) < size and (part := os.read(0, size - len(order))):
            order += part
        parent, command, environment, limits, cue = marshal.loads(order)
        if LINUX:
            libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        job_input, gate = os.pipe()
        job = os.fork()
        if job == 0:
            try:
                become(command, environment, limits, job_input)
            except (OSError, ValueError) as error:
                os.write(2, f"cannot start {command[0]}: {error}\n".encode())
            finally:
                os._exit(127)
        try:
            # The job does this too. Whichever comes first, the group exists before anything can stop it.
            with suppress(OSError):
                os.setpgid(job, job)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            os.write(1, b"%d\n" % job)
            status = watch(job, parent, gate, cue, signals)
        finally:
            end(job)
        if status is not None:
            os.write(1, b"%d\n" % status)
        os.dup2(2, 1)
        # The parent may want the job's files, so they stay until it lets go.
        while status is not None and os.getppid() == parent:
            if select.select([0], [], [], 0.5)[0] and not os.read(0, 4096).endswith(b"\n"):
                break
    finally:
        remove(folder)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
