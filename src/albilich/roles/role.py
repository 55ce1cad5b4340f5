"""What a role is, and where to find one."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from msgspec import Struct

from albilich.kernel import objects as o
from albilich.kernel.authority import ROLES
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.planning.obligation import Obligation
from albilich.tasks.form import form
from albilich.tasks.schema import schema_of

if TYPE_CHECKING:
    from albilich.lean.prover import Prover
    from albilich.literature.library import Library
    from albilich.store.log import Store

Reply = TypeVar("Reply")
Work = Obligation | Lease

_WITH_TOOL = re.compile(r"^<!-- with (\w+) -->\n(.*?)^<!-- end -->\n", re.DOTALL | re.MULTILINE)
_NEEDS_A_LIBRARY = ("quotations", "requests")


class Workshop(Protocol):
    """What the harness establishes things with."""

    store: "Store"
    library: "Library"
    prover: "Prover"

    def confirm(self, citation: str) -> o.Reference:
        """Slow, so it is for `examine`."""


class Filing:
    """A reply on its way to a patch. The role, the worker and the base revision come from the lease alone."""

    def __init__(self, state: State, lease: Lease, workshop: Workshop, examined: Any) -> None:
        self.state, self.lease, self.workshop, self.examined = state, lease, workshop, examined
        self.id = Numbering(state)
        self.reasons: list[str] = []
        """Why the reply is refused. The rest of it is still checked."""
        self.subject = lease.claim or (lease.target if state.get(o.Source, lease.target) else o.ROOT)

    def notes(self, kind: o.NoteKind, *texts: str | None, on: str | None = None) -> Iterator[o.Note]:
        return (o.Note(self.id(o.Note), on or self.subject, kind, text) for text in texts if text)


class Role(Struct, Generic[Reply], frozen=True, kw_only=True):
    name: str
    """That of its module and its prompt too."""
    duties: Mapping[str, tuple[int, int]]
    """Each one's stage, and its estimated cost relative to the others of that stage."""
    owed: Callable[[State], Iterable[Obligation]]
    is_wanted: Callable[[State, Work], bool]
    """Work is offered only if this holds, and is cancelled once it does not."""
    kits: tuple[str, ...] = ()
    supplements: Callable[[State, Lease], Iterable[str]] = lambda *_: ()
    """The shared prompts that follow its own."""
    packet: Callable[[State, Lease, Texts], Iterable[str]] = lambda *_: ()
    """What follows the problem. A checker has none, since its packet is the kernel's."""
    pages: Callable[[State, Lease, Texts], Iterable[o.Page]] = lambda *_: ()
    """Those of a PDF that it sees as images. A checker's too are the kernel's."""
    on_file: Callable[[State], dict[str, Any]] = lambda _: {}
    """A reply that the task starts with, and has only to mend."""
    reply: type[Reply]
    """No field names a role, a status, a revision or a premise."""
    patch: Callable[[Filing, Reply], Iterable[o.Operation]]
    piecemeal: bool = False
    """Whether the pieces that it has filed are worth entering if its task is cut off."""
    obstacle: Callable[[Workshop], str | None] = lambda _: None
    """Why this machine cannot serve the role, if it cannot."""
    examine: Callable[[Workshop, Lease, Reply], Any] | None = None
    """Slow checks of a reply, made before the write lock is taken."""
    follow_up: Callable[[Filing, Reply], None] = lambda *_: None
    """What the harness logs once the patch is applied."""

    @property
    def schema(self) -> dict[str, Any]:
        kind: type = self.reply
        return schema_of(kind)

    def instructions(self, state: State, lease: Lease, tools: Container[str]) -> str:
        """They speak of no tool that the task lacks."""
        kind: type = self.reply
        text = prompts(self.name, *self.supplements(state, lease), "_reply")
        text = _WITH_TOOL.sub(lambda part: part[2] if part[1] in tools else "", text)
        return text + form(kind, () if "search_library" in tools else _NEEDS_A_LIBRARY)


@cache
def prompts(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(f"{name}.md").read_text("utf-8") for name in names)


@cache
def role(name: str) -> Role[Any]:
    found: Role[Any] = import_module(f"albilich.roles.{name}").ROLE
    return found


@cache
def role_for(duty: str) -> Role[Any]:
    """The first in the authority table that has this duty."""
    return next(found for found in map(role, ROLES) if duty in found.duties)
