"""Lean in a run: the harness alone checks a proof, and records the certificate."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from albilich.engine.jobs import Machine
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import HARNESS
from albilich.kernel.commit import Numbering
from albilich.kernel.events import Lease, Patch
from albilich.kernel.state import State
from albilich.kernel.status import is_faithful, reach, status_of
from albilich.planning.formal import reviewed_statement
from albilich.roles.replies import LeanText
from albilich.store.log import Store

if TYPE_CHECKING:
    from albilich.formal.lean import Checked, Lean, Statement


def _known(state: State) -> dict[str, "Statement"]:
    from albilich.formal.lean import Statement

    return {f.name: Statement(f.name, f.source, f.uses) for f in state.all(o.Formalization)}


def _names(state: State, ids: tuple[str, ...]) -> list[str]:
    return [state.the(o.Formalization, id).name for id in ids]


class Examination(msgspec.Struct, frozen=True):
    """What Lean said of one attempt."""

    name: str
    premises: tuple[str, ...]
    """The ids of the formalizations that the proof assumes."""
    stated: "Checked | None"
    proved: "Checked | None"

    @property
    def complaints(self) -> list[str]:
        parts = (("statement", self.stated), ("proof", self.proved))
        return [
            f"Lean refuses the {part}:\n{found.messages}" for part, found in parts if found and not found.ok
        ]


class Prover:
    def __init__(self, store: Store, machine: Machine) -> None:
        self.store, self.machine = store, machine

    @cached_property
    def lean(self) -> "Lean":
        from albilich.formal.lean import Lean

        machine = self.machine
        return Lean(machine.programs.get("lean"), machine.lean_project, sandbox=machine.sandbox)

    def examine(self, lease: Lease, text: LeanText) -> Examination:
        """Slow, so never under the store's lock."""
        from albilich.formal.lean import Statement

        with self.store.reading() as state:
            known, frozen = _known(state), reviewed_statement(state, lease.target)
            reviewed = {f.name: f.id for f in state.all(o.Formalization) if is_faithful(state, f.id)}
        if unknown := [name for name in (*text.uses, *text.premises) if name not in reviewed]:
            raise Rejected(f"{name[:40]} is not the name of a reviewed statement" for name in unknown)
        if frozen and (text.statement or frozen.name in text.premises):
            raise Rejected([f"this claim's statement is frozen as {frozen.name}: send only a proof of it"])
        if not (frozen or text.statement):
            raise Rejected(["this claim has no reviewed statement, so a proof needs one beside it"])
        name = frozen.name if frozen else f"S{lease.id.removeprefix('task-')}"
        statement = known[name] if frozen else Statement(name, text.statement or "", text.uses)
        try:
            stated = None if frozen else self.lean.state(statement, known)
            provable = text.proof and (stated is None or stated.ok)
            proved = self.lean.prove(statement, text.proof or "", text.premises, known) if provable else None
        except AlbilichError as error:
            raise Rejected([str(error)]) from error
        return Examination(name, tuple(reviewed[name] for name in text.premises), stated, proved)

    def certify(self, state: State, found: Examination, proof: str) -> None:
        """Inside `writing`, once the statement is on file."""
        if found.proved and found.proved.ok:
            on = next(f.id for f in state.all(o.Formalization) if f.name == found.name)
            certificate = o.Certificate(
                Numbering(state)(o.Certificate), on, proof, found.premises, self.lean.version()
            )
            self.store.commit(Patch(HARNESS, HARNESS, state.revision, (certificate,)))

    def recheck(self, state: State) -> Iterator[tuple[str, bool]]:
        """Check each certificate that counts again, and that its reviewer was shown its true meaning."""
        for certificate in status_of(state).formal.values():
            formalization, known = state.the(o.Formalization, certificate.on), _known(state)
            statement = known[formalization.name]
            stated = self.lean.state(statement, known)
            same = stated.meaning == formalization.meaning or certificate.version != self.lean.version()
            proved = self.lean.prove(statement, certificate.proof, _names(state, certificate.premises), known)
            yield certificate.id, same and proved.ok

    def export(self, folder: Path) -> int:
        """Write every reviewed statement, and the proofs that count. Gives the number of those."""
        with self.store.reading() as state:
            known, formal = _known(state), status_of(state).formal
            by_name = {f.name: f for f in state.all(o.Formalization)}
            wanted = reach(
                (f.name for f in by_name.values() if is_faithful(state, f.id)), lambda n: known[n].uses
            )
            # Statements without a proof first, and then the proofs, each after its premises.
            order = [f for name, f in by_name.items() if name in wanted and f.id not in formal]
            order += [state.the(o.Formalization, id) for id in formal]
            items = [
                (
                    known[f.name],
                    c.proof if c else None,
                    _names(state, c.premises if c else ()),
                    state.the(o.Claim, f.on).statement,
                )
                for f in order
                for c in [formal.get(f.id)]
            ]
        if not items:
            raise AlbilichError("This run has no reviewed Lean statement to export.")
        self.lean.export(folder, items)
        return len(formal)

    def close(self) -> None:
        if "lean" in vars(self):
            self.lean.close()
