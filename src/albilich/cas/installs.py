"""Where a backend is installed, and the least that a job must be able to read in order to run it."""

import os
import re
import shutil
import sys
from pathlib import Path

import msgspec

from albilich.cas.systems import Backend
from albilich.errors import AlbilichError

# A prefix may be a home or a project folder, so it is never exposed whole. These files mark one that is
# given over to software, and name the parts of it that are.
_LAYOUTS = {
    "conda-meta": ("bin", "lib", "libexec", "share", "include", "*-conda-*"),
    "lib/init.g": ("bin", "lib", "grp", "pkg", "doc", "build", ".libs", "sysinfo.gap"),  # GAP from source
}
LIBRARIES = ("lib/lib*.so*", "lib/lib*.dylib")


class Install(msgspec.Struct, frozen=True):
    backend: Backend
    program: Path  # with links resolved
    packages: tuple[Path, ...]

    @property
    def prefix(self) -> Path:
        folder = self.program.parent
        if (settings := folder.parent / "pyvenv.cfg").is_file() and self.packages:
            # A virtual environment with its own copy of Python still uses the original's library.
            for line in settings.read_text().splitlines():
                key, _, value = line.partition("=")
                if key.strip() == "home":
                    folder = Path(value.strip())
        return folder.parent if folder.name == "bin" else folder

    def readable(self) -> list[Path]:
        prefix = self.prefix
        paths = [self.program, *self.packages]
        if self.packages:
            paths.append(self.program.parent.parent / "pyvenv.cfg")
        paths += [Path(name) for name in self.backend.files if name.startswith("/")]
        if prefix in (Path("/usr"), Path("/usr/local")):
            return paths  # every sandbox shows the system's software
        own = (*LIBRARIES, *(name for name in self.backend.files if not name.startswith("/")))
        patterns = next((parts for mark, parts in _LAYOUTS.items() if (prefix / mark).exists()), own)
        patterns += tuple(f"lib64/{name[4:]}" for name in patterns if name.startswith("lib/"))
        found = (path for pattern in patterns for path in sorted(prefix.glob(pattern)))
        return [*paths, *(Path(os.path.normpath(path)) for path in found)]

    def extras(self) -> list[str]:
        """The names of the packages that a job finds."""
        backend = self.backend
        found = [path.name for path in self.packages if path.name in backend.expected]
        for pattern in backend.shelves:
            found += (re.split(r"-\d|\.", path.name)[0].lower() for path in self.prefix.glob(pattern))
        return sorted(set(found))

    def compile_packages(self) -> None:
        """Some installers leave no bytecode, and a job cannot write any, so each would compile SymPy anew."""
        bare = (x for x in self.packages if (x / "__init__.py").exists() and not (x / "__pycache__").exists())
        if names := [path.name for path in bare if os.access(path, os.W_OK)]:
            import subprocess

            places = [str(path.parent) for path in self.packages]
            code = f"import sys; sys.path += sys.argv[1:]; import {', '.join(names)}"
            subprocess.run([self.program, "-I", "-S", "-c", code, *places], capture_output=True, check=False)


def chosen_program(name: str, setting: str) -> Path:
    """The program that a user named for a backend."""
    found = shutil.which(os.path.expanduser(setting))  # noqa: PTH111  (Path would drop a leading "./")
    if found is None:
        raise AlbilichError(f"The program set for {name}, {setting}, does not exist or cannot be run.")
    return Path(found).absolute()


def _named(place: Path, name: str) -> list[Path]:
    return sorted(place.glob(name)) if "*" in name else [place / name] * (place / name).exists()


def locate(backend: Backend, chosen: Path | None) -> Install | None:
    """Looks at files only: nothing is run."""
    if not backend.packages:
        found = chosen or shutil.which(backend.program)
        return Install(backend, Path(found).resolve(), ()) if found else None
    if chosen:
        places = sorted(chosen.parent.parent.glob("lib/python3*/*-packages"))
    else:
        places = [Path(place) for place in sys.path if place]
    packages = {
        name: next((path.resolve() for place in places for path in _named(place, name)), None)
        for name in backend.packages
    }
    if packages[backend.packages[0]] is None:
        return None
    program = (chosen or Path(sys.executable)).resolve()
    return Install(backend, program, tuple(path for path in packages.values() if path))
