"""What a job cannot do, under each Linux sandbox, as the present user and (for root) an ordinary one too.

The harness runs in a process of its own, so that it can be another user's, and can be killed.
"""

import os
import platform
import select
import socket
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from cas.needs import absent, eventually

NOBODY = 65534
KEY_CALLS = {"x86_64": (248, 250), "aarch64": (217, 219)}.get(platform.machine())  # add_key, keyctl
MODULES = ("albilich", "msgspec", "psutil", "py_landlock", "pyseccomp", "sympy", "mpmath", "flint")
HARNESS = """
import os, sys
from albilich.cas.runner import Cas, Limits
sandbox, code, memory, before = sys.argv[1:]
exec(before)
cas = Cas(sandbox=sandbox, warm=False)
outcome = cas.run("sympy", code.replace("HARNESS", str(os.getpid())), Limits(60, int(memory)))
print(outcome.state, outcome.output, sep="\\n", end="")
"""
# Prints the attempts that succeed. Any failure but the system's refusal is a fault in the test.
ATTEMPTS = """
import os, resource, socket
for attempt in {}:
    try:
        exec(attempt)
        print(attempt)
    except OSError:
        pass
"""


@pytest.fixture(scope="module")
def public_modules():
    """A copy of the modules that any user can read, wherever the checkout is."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        origins = [Path(find_spec(module).origin) for module in MODULES]
        sources = [path.parent if path.name == "__init__.py" else path for path in origins]
        sources += sources[-1].parent.glob("python_flint.libs")
        subprocess.run(["cp", "-aL", *sources, name], check=True)
        subprocess.run(["chmod", "-R", "a+rX", name], check=True)
        yield name


class Harness:
    def __init__(self, sandbox, home, python, user, path):
        self.sandbox, self.home, self.python, self.user, self.path = sandbox, home, python, user, path
        self.started = []

    def own(self, path):
        if self.user:
            os.chown(path, self.user, self.user)
        return path

    def start(self, code, memory=2048, before=""):
        environment = {"PATH": os.environ["PATH"], "PYTHONPATH": self.path, "API_KEY": "secret"}
        process = psutil.Popen(
            [self.python, "-c", HARNESS, self.sandbox, code, str(memory), before],
            env={**environment, "HOME": str(self.home), "TMPDIR": str(self.home)},
            cwd=self.home,
            stdout=subprocess.PIPE,
            text=True,
            **({"user": self.user, "group": self.user, "extra_groups": []} if self.user else {}),
        )
        self.started.append(process)
        return process

    def run(self, code, **options):
        return self.start(code, **options).communicate()[0]

    def succeeding(self, *attempts, **options):
        return self.run(ATTEMPTS.format(attempts), **options).splitlines()[1:]

    def folders(self):
        return list(self.home.glob("albilich-*"))


@pytest.fixture(params=["present-user", "ordinary-user"])
def harness(request, sandbox):
    python, user, path = sys.executable, None, ""
    if request.param == "ordinary-user":
        if os.getuid():
            pytest.skip("the present user is an ordinary one")
        user, path = NOBODY, request.getfixturevalue("public_modules")
        public = all(folder.stat().st_mode & 1 for folder in Path(python).resolve().parents)
        # Compiled modules need the same version of Python.
        python = Path(python).resolve() if public else Path(f"/usr/bin/python3.{sys.version_info.minor}")
        if not python.exists():
            absent(sandbox, f"an ordinary user can run neither this Python nor {python}")
    with tempfile.TemporaryDirectory() as home:
        harness = Harness(sandbox, Path(home), python, user, path)
        harness.own(home)
        yield harness
        for process in harness.started:
            if process.poll() is None:
                process.kill()
            process.wait()
            process.stdout.close()
        eventually(lambda: not harness.folders())


def test_the_users_files_are_out_of_reach(harness):
    canary = harness.home / "canary"
    canary.write_text("secret")
    before = harness.own(canary).stat()
    control = "open('mine', 'w').write('x'); os.rename('mine', 'tmp/mine')"
    attempts = [
        f"open('{canary}')",
        f"open('{canary}', 'a')",
        f"os.open('{canary}', os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate('{canary}', 0)",
        f"os.unlink('{canary}')",
        f"os.rename('{canary}', 'moved')",
        f"os.link('{canary}', 'linked')",
        f"os.symlink('{canary}', 'pointer'); open('pointer')",
        f"os.chown('{canary}', os.getuid(), -1)",
        f"os.setxattr('{canary}', 'user.x', b'x')",
        f"os.chmod('{canary}', 0o777); os.utime('{canary}', (0, 0)); raise OSError",
        f"open('{harness.home}/planted', 'w')",
        f"'canary' in os.listdir('{harness.home}') or open('')",
        f"open('/proc/HARNESS/root{canary}')",
        f"open({__file__!r})",
        "import sympy; open(sympy.__file__, 'a')",
    ]
    assert harness.succeeding(control, *attempts) == [control]
    after = canary.stat()
    assert (after.st_mode, after.st_mtime, after.st_ctime) == (
        before.st_mode,
        before.st_mtime,
        before.st_ctime,
    )
    assert list(harness.home.iterdir()) == [canary]


def test_no_listener_is_reached(harness):
    named, abstract = str(harness.home / "listener"), f"\0{harness.home}"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as hidden,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(named)
        harness.own(named)
        hidden.bind(abstract)
        datagrams = "socket.AF_UNIX, socket.SOCK_DGRAM"
        control = "socket.socketpair()"
        attempts = [
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()}); raise OSError",
            f"socket.socket({datagrams}).sendto(b'x', {named!r})",
            f"socket.socket({datagrams}).sendto(b'x', {abstract!r})",
            f"socket.socketpair({datagrams})[0].sendto(b'x', {named!r})",
        ]
        assert harness.succeeding(control, *attempts) == [control]
        assert not select.select([tcp, udp, unix, hidden], [], [], 0)[0]


def test_the_harness_and_its_environment_are_out_of_reach(harness):
    control = "os.kill(os.getpid(), 0)"
    attempts = [
        "os.kill(HARNESS, 0)",
        "open('/proc/HARNESS/environ').read()",
        "resource.prlimit(HARNESS, resource.RLIMIT_CORE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, HARNESS, 19)",
        "'secret' in str(os.environ) or open('')",
        "os.fstat(3)",
        "import ctypes; ctypes.CDLL(None).setrlimit(resource.RLIMIT_DATA, b'\\xff' * 16) and open('')",
    ]
    assert harness.succeeding(control, *attempts) == [control]


@pytest.mark.skipif(not KEY_CALLS, reason="the keyring calls' numbers are not known here")
def test_the_session_keyring_is_out_of_reach(harness):
    add_key, keyctl = KEY_CALLS
    call = "import ctypes; call = ctypes.CDLL(None).syscall; session = ctypes.c_long(-3)"
    # The harness first joins a new keyring of its own, and puts a canary there.
    plant = f"{call}; call({keyctl}, 1, None); call({add_key}, b'user', b'canary', b'x', 1, session)"
    found = f"print(call({keyctl}, 10, session, b'user', b'canary', 0) > 0)"
    output = harness.run(f"{call}; {found}", before=f"{plant}; {found}")
    if output.startswith("False"):
        pytest.skip("there are no keyrings here")
    assert output == "True\nok\nFalse\n"


ESCAPE = """
import os, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.setpgid(0, 0)
        os.close(1), os.close(2)
        open("escaped", "w").close()
        time.sleep(100)
    os._exit(0)
while not os.path.exists("finish"):
    time.sleep(0.02)
"""


@pytest.mark.parametrize("ending", ["job exits", "harness killed", "warden killed"])
def test_no_process_is_left(harness, ending):
    process = harness.start(ESCAPE)
    (mark,) = eventually(lambda: list(harness.home.glob("*/escaped")))
    family = process.children(recursive=True)
    assert len(family) >= 3
    if ending == "job exits":
        mark.with_name("finish").touch()
    else:
        (process if ending == "harness killed" else process.children()[0]).kill()
    expected = {"job exits": "ok\n", "harness killed": "", "warden killed": "error\n[killed by SIGKILL]\n"}
    assert process.communicate()[0] == expected[ending]
    eventually(lambda: all(map(gone, family)) and not harness.folders())


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("code", "cap"),
    [
        ("for _ in range(80): os.fork() or time.sleep(50)", "cap of 64 processes"),
        ("os.fork(), os.fork(); a = b'x' * 10**8", "memory cap of 300 MB"),
        ("a = mmap.mmap(-1, 4 * 10**8)\nfor _ in range(400): a.write(b'x' * 10**6)", "memory cap of 300 MB"),
        ("open('big', 'w').truncate(2**31)", "disk cap"),
        ("os.mkdir('d', 0o300)\nfor n in range(3): open(f'd/{n}', 'w').truncate(10**8)", "disk cap"),
        ("a = [TemporaryFile() for _ in range(3)]\nfor f in a: f.write(bytes(10**8))", "disk cap"),
    ],
    ids=["processes", "forks", "shared memory", "one file", "locked folder", "deleted files"],
)
def test_caps_hold_for_the_job_as_a_whole(harness, code, cap):
    code = f"import mmap, os, time\nfrom tempfile import TemporaryFile\n{code}\ntime.sleep(50)"
    lines = harness.run(code, memory=300).splitlines()
    assert lines[0] == "error" and cap in lines[-1]
    assert not harness.folders()
