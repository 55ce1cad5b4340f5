"""Which work a citation names, by the user's .bib, the library and, if allowed, the outside services."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.literature import bibliography
from albilich.literature.bibliography import Entry
from albilich.literature.leads import tidy, unversioned
from albilich.literature.library import Library
from albilich.literature.works import as_cited, has_id_of, has_key
from albilich.planning.settings import settings_of
from albilich.store.log import Store

if TYPE_CHECKING:
    from albilich.literature.online import Confirmation, Online


class Finding(Struct, frozen=True):
    reference: o.Reference
    document: str = ""
    """The work's text, if the library holds it."""
    complete: bool = True
    """False if a service that should have been asked failed."""


def _reference(citation: str, standing: o.Standing, entry: Entry, detail: str) -> o.Reference:
    return o.Reference(citation, standing, entry.key, entry.bibtex, entry.line, detail)


class References:
    """Call it outside any lock: it may wait for a service."""

    def __init__(self, store: Store, library: Library) -> None:
        self.store, self.library = store, library
        self._online: dict[tuple[str, ...], Online] = {}

    def online(self) -> "Online":
        from albilich.literature.online import Online

        with self.store.reading() as state:
            blocked = settings_of(state).blocked
            self._online[blocked] = self._online.get(blocked) or Online(blocked)
            return self._online[blocked]

    def may_ask(self) -> bool:
        with self.store.reading() as state:
            return settings_of(state).online and not settings_of(state).replay

    def _held(self, citation: str) -> tuple[Entry | None, str, Entry | None]:
        """Its entry in the user's .bib, and the document that it is, with the entry made from that."""
        with self.store.reading():
            entries, works = self.library.bibliography().values(), self.library.works()
        named = (x for x in entries if has_key(citation, x.key) or has_id_of(citation, x))
        own = next(named, None) or next((x for x in entries if x.is_cited_by(citation)), None)
        names = [citation, *filter(None, (own.line, own.doi, own.arxiv) if own else ())]
        for id, (work, head) in works.items():
            for name in names:
                if (
                    found := work
                    if has_key(name, id) or has_id_of(name, work)
                    else as_cited(name, work, head)
                ):
                    return own, id, found
        return own, "", None

    def _notice(self, known: list[Entry]) -> str:
        """Why it is withdrawn, if another entry or copy with its identifier says so."""
        with self.store.reading():
            others = [*self.library.bibliography().values(), *(x for x, _ in self.library.works().values())]
        ids = {id for x in known for id in (x.doi, unversioned(x.arxiv)) if id}
        return next((x.withdrawn for x in others if ids & {x.doi, unversioned(x.arxiv)} and x.withdrawn), "")

    def find(self, citation: str, *, ask: bool) -> Finding:
        """Takes a .bib key, a document's id, an arXiv id, a DOI, or authors and a title."""
        if not (citation := tidy(citation, 1_000)):
            raise AlbilichError("The citation is empty.")
        own, document, held = self._held(citation)
        known = [entry for entry in (own, held) if entry]
        # A key or a document's id means nothing to a service, and a bare title confirms nothing.
        names = [x.line for x in known if x.names or x.doi or x.arxiv] if known else [citation]
        answers = [*map(self.online().confirm, dict.fromkeys(names))] if ask else []
        complete = all(answer.status != "failed" for answer in answers)
        reference = _judged(citation, own, held, document, answers)
        if known and reference.standing != "retracted" and (why := self._notice(known)):
            reference = _reference(citation, "retracted", known[0], why)
        return Finding(reference, document, complete)


def _judged(
    citation: str, own: Entry | None, held: Entry | None, document: str, answers: list["Confirmation"]
) -> o.Reference:
    """The user's entry comes first, for its key. A service knows more of a work than its first page does."""
    recorded = next((entry for x in answers if x.work for entry in _entries(x.work.bibtex)), None)
    if not (entry := own or recorded or held):
        why = "; ".join(f"{x.status}: {x.reason}" for x in answers) or "outside search is off"
        return o.Reference(citation, "unconfirmed", detail=f"it is not in the library, and {why}")
    reasons = [x.withdrawn for x in (own, held) if x] + [x.reason for x in answers if x.status == "retracted"]
    if why := next(filter(None, reasons), ""):
        return _reference(citation, "retracted", entry, why)
    places: dict[Literal["bib", "library", "service"], object] = {
        "bib": own and f"{own.key} in the user's .bib",
        "library": document and f"{document} in the library",
        "service": recorded and ("on arXiv" if recorded.arxiv else "at Crossref"),
    }
    standing = next(name for name, place in places.items() if place)
    updates = "".join(f". {x.reason.rstrip('.')}" for x in answers if x.status == "confirmed" and x.reason)
    return _reference(citation, standing, entry, ", ".join(map(str, filter(None, places.values()))) + updates)


def _entries(bibtex: str) -> list[Entry]:
    return [*bibliography.parse(bibtex).values()]
