"""The sandboxes: command prefixes that leave a program one folder to write and a few paths to read."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import msgspec

from albilich.errors import AlbilichError

JOB = "/job"  # what the job's folder is called inside bubblewrap, and in any job's output

# Not the whole of /usr: containers keep the user's project in /usr/src.
SYSTEM = (
    *(
        f"{prefix}/{part}"
        for prefix in ("/usr", "/usr/local", "")
        for part in ("bin", "lib", "lib64", "libexec", "share", "include")
    ),
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/var/lib/gap",
    "/nix/store",
    *(f"/opt/homebrew/{part}" for part in ("bin", "lib", "share", "opt", "Cellar")),
)


class Sandbox(msgspec.Struct, frozen=True):
    name: str
    platform: str
    prefix: Callable[[Path, Sequence[str]], list[str]]  # from the job's folder and the readable paths
    mounts: bool = False  # whether the job finds its folder at JOB

    def home(self, folder: Path) -> str:
        """The job's folder, as the job sees it."""
        return JOB if self.mounts else str(folder)

    def wrap(self, command: Sequence[str], folder: Path, readable: Sequence[Path]) -> list[str]:
        paths = [path for path in dict.fromkeys((*SYSTEM, *map(str, readable))) if Path(path).exists()]
        return [*self.prefix(folder, paths), *command]


def script(name: str) -> list[str]:
    """The command for one of this package's own programs."""
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(name))]


def _bubblewrap(folder: Path, readable: Sequence[str]) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise AlbilichError("bwrap is not installed (sudo apt install bubblewrap)")
    # No --new-session: the warden has left the terminal already, and needs the process group kept.
    words = [str(Path(program).absolute()), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    words += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev", "--bind", str(folder), JOB]
    # Whatever can be written lies in the job's folder, where it is measured.
    for place in ("/tmp", "/dev/shm"):
        words += ["--bind", str(folder / "tmp"), place]
    # The job has a loopback of its own, over which Singular talks to its workers by this name.
    (folder / ".hosts").write_text("127.0.0.1 localhost sandbox\n")
    words += ["--ro-bind", str(folder / ".hosts"), "/etc/hosts"]
    for path in readable:
        words += ["--ro-bind", path, path]
    for place in ("/proc", "/dev", "/"):
        words += ["--remount-ro", place]
    return [*words, "--chdir", JOB, "--"]


def _landlock(folder: Path, readable: Sequence[str]) -> list[str]:
    places = []
    for module in ("py_landlock", "pyseccomp"):
        spec = find_spec(module)
        if spec is None or spec.origin is None:
            raise AlbilichError(f"the Python module {module} is not installed")
        places.append(str(Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]))
    return [*script("landlock.py"), os.pathsep.join(places), str(folder), *readable, "--"]


_SEATBELT = """(version 1) (deny default)
(allow process-fork process-exec file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.hostname" "kern.version" "kern.argmax" "kern.usrstack64" "kern.maxfilesperproc"))
(allow file-read* (literal "/" "/dev/zero" "/dev/random" "/dev/urandom"))
(allow file-read* file-write* (literal "/dev/null") (subpath (param "JOB")))
"""


def _sandbox_exec(folder: Path, readable: Sequence[str]) -> list[str]:
    """Not tested on macOS. Paths go in as parameters, so that none needs quoting."""
    words, profile = ["/usr/bin/sandbox-exec", "-D", f"JOB={folder}"], _SEATBELT
    system = ("/System/Library", "/System/Volumes/Preboot/Cryptexes", "/usr/local/Cellar", "/usr/local/opt")
    for index, path in enumerate((*system, *readable)):
        words += ["-D", f"READ{index}={Path(path).resolve()}"]
        profile += f'(allow file-read* file-map-executable (subpath (param "READ{index}")))\n'
    return [*words, "-p", profile]


SANDBOXES = {
    sandbox.name: sandbox
    for sandbox in (
        Sandbox("bubblewrap", "linux", _bubblewrap, mounts=True),
        Sandbox("landlock", "linux", _landlock),
        Sandbox("sandbox-exec", "darwin", _sandbox_exec),
    )
}


def candidates(choice: str) -> list[Sandbox]:
    """The sandboxes to try for a setting, best first."""
    if choice == "auto":
        return [sandbox for sandbox in SANDBOXES.values() if sandbox.platform == sys.platform]
    if choice not in SANDBOXES:
        raise AlbilichError(f"There is no sandbox called {choice!r}. Choose auto, {', '.join(SANDBOXES)}.")
    return [SANDBOXES[choice]]
