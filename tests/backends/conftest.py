"""Every test here has an empty environment and home and, where the system allows it, only loopback."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import pytest
from backends import accounts
from backends.fakes import FakeAssignment
from backends.servers import Server

from albilich.backends import retry

CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(retry, "PAUSES", (0, 0, 0))
    variables = {
        "HOME": str(tmp_path),
        "PATH": str(tmp_path / "bin"),
        "TMPDIR": str(tmp_path / "tmp"),
        "ALBILICH_TEST_REQUIRE": os.environ.get("ALBILICH_TEST_REQUIRE", ""),
    }
    with mock.patch.dict(os.environ, variables, clear=True):
        yield tmp_path


@pytest.fixture(autouse=True)
def only_loopback() -> Iterator[None]:
    """`unshare -n` for this thread, and so for the threads and processes that it starts."""
    if sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as before:
        entered = libc.unshare(CLONE_NEWNET) == 0
        if entered:
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", 1))
        yield
        assert not entered or libc.setns(before.fileno(), CLONE_NEWNET) == 0


@pytest.fixture
def server(home: Path, only_loopback: None) -> Iterator[Server]:
    server = Server()
    os.environ.update(accounts.api_variables(server.url))
    yield server
    server.close()


@pytest.fixture
def assignment(home: Path) -> FakeAssignment:
    return FakeAssignment(home)
