"""A program that confines itself with Landlock and seccomp, and then becomes the job.

    landlock.py IMPORT_PATH FOLDER READABLE... -- COMMAND...

Landlock guards the contents of files. Everything else that reaches outside a process (sockets, file modes,
keyrings, System V IPC, other processes' limits) is closed by allowing only the system calls listed here.
"""

import ctypes
import errno
import os
import sys
from pathlib import Path

OLDEST_ABI = 3  # Linux 6.2: before it, any file of the user's could be truncated
SIGNAL_ABI = 6  # Linux 6.12: from here on, Landlock itself keeps signals inside the job

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile copy_file_range
    open openat creat close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate truncate
    fadvise64 stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 link linkat symlink symlinkat memfd_create
    brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy
    clone clone3 fork vfork execve execveat exit exit_group wait4 waitid arch_prctl prctl set_tid_address
    set_robust_list rseq futex sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max getpriority getcpu getrlimit setrlimit getrusage times
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getgroups getresuid getresgid
    capget uname sysinfo getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack pause
    restart_syscall signalfd4 alarm getitimer setitimer timer_create timer_settime timer_gettime timer_delete
    timerfd_create timerfd_settime time gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd eventfd2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getsockopt setsockopt
"""
# These report success and do nothing, since programs call them in passing. The first two would let a process
# leave the group that the warden kills, and Landlock does not guard the others.
IGNORED = "setsid setpgid chmod fchmod fchmodat utime utimes utimensat"
IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS TIOCGWINSZ FIONREAD FIONBIO FIO(N)CLEX
FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030)  # duplicates, flags and locks; F_SETOWN sends signals
AF_UNIX, SOCK_STREAM, SOCK_TYPE_MASK = 1, 1, 0xF

DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
# Runtimes look up their own stack and the machine's size.
PROC = (
    "/proc/self/maps",
    "/proc/self/stat",
    "/proc/self/statm",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
)


def restrict_files(folder: str, readable: list[str]) -> int:
    """Returns the kernel's Landlock version."""
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)
    if rules.abi_version < OLDEST_ABI:
        raise OSError("Landlock needs Linux 6.2 or later")
    read = AccessFs.READ_FILE | AccessFs.EXECUTE
    for path in map(Path, (*readable, *PROC)):
        if path.exists():
            rules.add_path_rule(path, access=read | AccessFs.READ_DIR if path.is_dir() else read)
    rules.add_path_rule(*DEVICES, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(folder).add_path_rule(folder, access=AccessFs.EXECUTE | AccessFs.REFER)
    rules.apply()
    return int(rules.abi_version)


def drop_capabilities() -> None:
    """Root keeps none either, and no_new_privs stops execve from giving them back."""
    version_3_for_self = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if ctypes.CDLL(None, use_errno=True).capset(version_3_for_self, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def restrict_calls(abi: int) -> None:
    import pyseccomp
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    # ENOSYS makes a C library fall back from a new call to an old one.
    calls = pyseccomp.SyscallFilter(ERRNO(errno.ENOSYS))
    for name in ALLOWED.split():
        calls.add_rule(ALLOW, name)
    for name in IGNORED.split():
        calls.add_rule(ERRNO(0), name)
    calls.add_rule(ERRNO(errno.EACCES), "socket")
    # One end of a datagram pair could still send to any named socket.
    calls.add_rule(ALLOW, "socketpair", Arg(0, EQ, AF_UNIX), Arg(1, MASKED_EQ, SOCK_TYPE_MASK, SOCK_STREAM))
    for name, requests in (("ioctl", IOCTLS), ("fcntl", FCNTLS)):
        for request in requests:
            calls.add_rule(ALLOW, name, Arg(1, EQ, request))
    for name in ("prlimit64", "sched_setaffinity"):
        calls.add_rule(ALLOW, name, Arg(0, EQ, 0))
    only_itself = [] if abi >= SIGNAL_ABI else [Arg(0, EQ, os.getpid())]
    for name in ("kill", "tkill", "tgkill"):
        calls.add_rule(ALLOW, name, *only_itself)
    calls.load()


def main(import_path: str, folder: str, *rest: str) -> None:
    import signal

    sys.path += import_path.split(os.pathsep)
    split = rest.index("--")
    try:
        import pyseccomp  # noqa: F401  (it cannot be read once the files are restricted)

        drop_capabilities()
        restrict_calls(restrict_files(folder, list(rest[:split])))
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execv(rest[split + 1], rest[split + 1 :])
    except Exception as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
