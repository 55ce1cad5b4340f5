"""What belongs to this computer and this process, and so is never kept in a run."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import msgspec

from albilich.cas.runner import Cas
from albilich.errors import AlbilichError, pip_install

if TYPE_CHECKING:
    from albilich.lean.checker import Lean


class Machine(msgspec.Struct, frozen=True):
    programs: dict[str, str] = {}
    sandbox: str = "auto"
    lean_project: str | None = None
    cluster: str | None = None
    """The address of a Dask scheduler."""
    brief: bool = False
    """This process is about to exit, so each job gets a process of its own."""

    def __post_init__(self) -> None:
        if self.cluster and not find_spec("distributed"):
            raise AlbilichError(
                f"A cluster needs the extra `cluster`. In the clone: {pip_install('.[cluster]')}"
            )

    def cas(self) -> Cas:
        if self.cluster:
            from albilich.cluster.remote import RemoteCas

            return RemoteCas(self.cluster)
        programs = {name: path for name, path in self.programs.items() if name != "lean"}
        return Cas(programs, sandbox=self.sandbox, warm=not self.brief)

    def lean(self) -> "Lean":
        if self.cluster:
            from albilich.cluster.remote import RemoteLean

            return RemoteLean(self.cluster, self.programs.get("lean"), self.lean_project)
        from albilich.lean.checker import Lean

        return Lean(self.programs.get("lean"), self.lean_project, sandbox=self.sandbox)

    def flags(self) -> list[str]:
        """The command line that gives another process the same machine."""
        single = {"sandbox": self.sandbox, "lean-project": self.lean_project, "cluster": self.cluster}
        programs = [f"--program={name}={path}" for name, path in self.programs.items()]
        return programs + [f"--{name}={value}" for name, value in single.items() if value]
