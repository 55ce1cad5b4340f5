"""The files' side of an import. What comes in, and with what standing, is `kernel/imports.py`."""

import re

from albilich.audit.grants import regrant
from albilich.engine.check import check
from albilich.engine.desk import Desk
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.computations import files_of
from albilich.kernel.copies import Origin
from albilich.kernel.imports import Import


def import_run(desk: Desk, other: Desk) -> list[str]:
    """Gives the ids that its settled claims have here. All of it lands, or none."""
    path = other.store.path
    if path.samefile(desk.store.path):
        raise AlbilichError(f"{path} cannot import itself.")
    name = re.sub(r"[^A-Za-z0-9]+", "-", path.stem).strip("-")[:24] or "run"
    origin = Origin(check(other), name, path.name, other.store.rows()[-1][3])

    def document(id: str) -> str:
        return desk.library.add(other.library.with_pdf(id))

    try:
        with desk.store.writing() as state:
            before = state.revision
            claims = Import(state, origin, desk.store.commit, document).run()
            regrant(desk.store, state)
            runs: list[o.Result | o.Rerun] = [*state.all(o.Result), *state.all(o.Rerun)]
            for item in runs:
                if state.born[item.id] > before:
                    desk.store.put(other.store.text(item.output))
            for file in files_of(state, before):
                desk.store.workbench.keep(file.name, other.store.file(file))
            return claims
    except Rejected as error:
        raise AlbilichError(f"{path} cannot be imported: {error}") from error
