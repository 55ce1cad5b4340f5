"""Taking away what a withdrawn or retracted work gives to a source, however the work came into the run."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from albilich.engine.references import Finding, References
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.authority import HARNESS
from albilich.kernel.events import Patch
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.literature import bibliography
from albilich.literature.works import has_id_of
from albilich.planning.prior_work import RETRACTION_CHECK, retraction_of
from albilich.planning.settings import settings_of

REST = 300
"""Seconds for which the services are left alone once one has failed."""

Check = tuple[o.Source | o.Quotation, bool]
"""What is checked, and whether the services are asked."""


def _leaning(state: State) -> list[o.Source | o.Quotation]:
    """Every live quotation, and every source that an argument cites or that has one."""
    quotations = [x for x in state.all(o.Quotation) if x.id not in state.rejected]
    ids = {id for ids in state.sources.values() for id in ids} | {x.on for x in quotations}
    return [
        *(x for x in state.all(o.Source) if x.id in ids and state.standing[x.id] != "granted"),
        *quotations,
    ]


def _citation(item: o.Source | o.Quotation) -> str:
    return (item.location if isinstance(item, o.Source) else item.document).strip()


class Retractions:
    """Each process checks each source and quotation once for each state of the library."""

    def __init__(self, references: References) -> None:
        self._references, self._store, self._library = references, references.store, references.library
        self._done: set[Check] = set()
        self._stamp = ""
        self._rest_until = 0.0
        self._lock = threading.Lock()

    def due(self) -> list[Check]:
        with self._store.reading() as state:
            if settings_of(state).replay:  # It repeats what was found then.
                return []
            if (stamp := self._library.stamp()) != self._stamp:
                self._done, self._stamp = set(), stamp
            ask = settings_of(state).online and time.time() > self._rest_until
            return [(x, ask) for x in state.derived(_leaning) if (x, ask) not in self._done]

    def sweep(self) -> None:
        """Call it outside any lock."""
        with self._lock:
            while due := self.due():
                done = self._done  # which is dropped if the library changes meanwhile
                for item, ask in due:
                    citation = _citation(item)
                    found = self._references.find(citation, ask=ask) if citation else None
                    if found and found.reference.standing == "retracted":
                        with self._store.writing() as state:
                            self._fell(state, [item], found)
                    elif found and not found.complete:
                        self._rest_until = time.time() + REST
                        break
                    done.add((item, ask))

    def apply_known(self, state: State) -> None:
        """Inside the `writing` that changed the library or what stands. It asks no service."""
        self._done = set()
        for item in () if settings_of(state).replay else filter(_citation, state.derived(_leaning)):
            if (found := self._references.find(_citation(item), ask=False)).reference.standing == "retracted":
                self._fell(state, [item], found)

    def find(self, citation: str, *, ask: bool) -> Finding:
        """Look a work up. If it has fallen, so does all that the run has from it, cited yet or not."""
        found = self._references.find(citation, ask=ask)
        if found.reference.standing == "retracted":
            self._done = set()
            entries = bibliography.parse(found.reference.bibtex).values()

            def is_from_it(source: o.Source) -> bool:
                at = _citation(source)
                return at == citation.strip() or any(has_id_of(at, x) or x.is_cited_by(at) for x in entries)

            # Whoever may only read the run still gets the answer.
            with suppress(AlbilichError), self._store.writing() as state:
                if not settings_of(state).replay:
                    self._fell(state, [*filter(is_from_it, state.all(o.Source))], found)
                    self.apply_known(state)
        return found

    def _fell(self, state: State, items: Sequence[o.Source | o.Quotation], found: Finding) -> None:
        """A doubt ends the standing `standard`, and a quotation that is retracted checks nothing."""
        why = found.reference.detail
        text = f"{found.reference.entry} supports nothing: {why.rstrip('.')}."
        if found.document:
            self._library.withdraw(found.document, why)
        fallen = [x for x in state.all(o.Quotation) if x.document == found.document]
        sources = [*(x.id for x in items if isinstance(x, o.Source)), *(x.on for x in fallen)]
        number = Numbering(state)
        operations: list[o.Operation] = [
            *(o.Steering(number(o.Steering), x.id, "retract") for x in fallen if x.id not in state.rejected),
            *(
                o.Note(number(o.Note), id, "doubt", text)
                for id in dict.fromkeys(sources)
                if not retraction_of(state, id)
            ),
        ]
        if operations:
            self._store.commit(Patch(HARNESS, RETRACTION_CHECK, state.revision, tuple(operations)))
