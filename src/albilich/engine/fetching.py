"""Getting the papers that a conditional solution needs. The user asks for it, so it needs no `online`."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from albilich.engine.desk import Desk
from albilich.engine.shelves import cut
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.numbering import Numbering
from albilich.literature import bibliography
from albilich.planning.prior_work import needed
from albilich.planning.settings import settings_of


class Fetched(Struct, frozen=True):
    citation: str
    document: str = ""
    """Its id in the library, if it is there now."""
    problem: str = ""


def _fetched(desk: Desk, citation: str) -> Fetched:
    online, found = desk.references.online(), desk.retractions.find(citation, ask=True)
    reference = found.reference
    if reference.standing == "retracted":
        return Fetched(citation, problem=f"It supports nothing: {reference.detail.rstrip('.')}.")
    if found.document:
        return Fetched(citation, found.document)
    entry = next(iter(bibliography.parse(reference.bibtex).values()), None)
    where = f" Get it at https://doi.org/{entry.doi}" if entry and entry.doi else ""
    try:
        # An id that was only recalled may be that of another paper, so the title decides.
        if id := (entry.arxiv or online.preprint(entry.line)) if entry else online.preprint(citation):
            document = cut(online.fetch_source(id))
            with desk.store.writing():
                return Fetched(citation, desk.library.add(document))
    except AlbilichError as error:
        return Fetched(citation, problem=f"It could not be fetched: {str(error).rstrip('.')}.{where}")
    unknown = "" if entry else f" It is not confirmed: {reference.detail.rstrip('.')}."
    return Fetched(citation, problem=f"It was not found on arXiv.{where}{unknown}")


def fetch(desk: Desk, citations: Sequence[str]) -> Iterator[Fetched]:
    with desk.store.reading() as state:
        citations = citations or [source.location for source in needed(state)]
    for citation in dict.fromkeys(citations):
        got = _fetched(desk, citation)
        with desk.store.writing() as state:
            if got.document:  # Logged even if it is no change, since it earns new tries.
                ids = [*dict.fromkeys([*settings_of(state).library, got.document])]
                desk.direct(state, [o.Setting(Numbering(state)(o.Setting), {"library": ids})])
        yield got
