"""Crossref: the works that a citation may name, and which were retracted."""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from albilich.literature.bibliography import Entry, made
from albilich.literature.cache import Reply
from albilich.literature.citations import plain
from albilich.literature.leads import Lead, doi_in, tidy
from albilich.literature.service import Service, decode, dig, each

# Nothing says which part a partial retraction takes back.
_RETRACTIONS = ("retraction", "partial_retraction", "withdrawal", "removal")
_TYPES = {
    "journal-article": ("article", "journal"),
    "proceedings-article": ("inproceedings", "booktitle"),
    "book-chapter": ("incollection", "booktitle"),
    "book": ("book", "series"),
    "monograph": ("book", "series"),
    "edited-book": ("book", "series"),
}


def _field(record: Any, *path: str | int) -> str:
    return tidy(plain(tidy(dig(record, *path), 5_000)))


def _names(record: Any, role: str) -> str:
    parts = ((_field(x, "family") or _field(x, "name"), _field(x, "given")) for x in each(record, role))
    return " and ".join(filter(None, (", ".join(filter(None, name)) for name in parts)))


def _kind(update: Any) -> str:
    return re.sub(r"\W+", "_", tidy(dig(update, "type")).lower())


def _day(update: Any) -> list[int]:
    return [part for part in each(update, "updated", "date-parts", 0) if isinstance(part, int)]


def _told(update: Any) -> str:
    notice = doi_in(dig(update, "DOI"))
    return _kind(update).replace("_", " ") + (notice and f" (doi:{notice})")


def _retraction(record: Any) -> str:
    """A notice of retraction supports as little as the work, whose title it often has."""
    updates = each(record, "updated-by")
    back = max((_day(x) for x in updates if _kind(x) == "reinstatement"), default=[])
    for update in (*updates, *each(record, "update-to")):
        if _kind(update) in _RETRACTIONS and not [] < _day(update) < back:
            return f"Crossref records a {_told(update)}"
    return ""


def _entry(record: Any) -> Entry:
    dates = ("published-print", "issued", "published-online")
    years = [year for date in dates if (year := tidy(dig(record, date, "date-parts", 0, 0)))]
    venue = _field(record, "container-title", 0)
    kind, where = _TYPES.get(_field(record, "type"), ("article" if venue else "misc", "journal"))
    fields = {
        "author": _names(record, "author"),
        "editor": _names(record, "editor"),
        "title": _field(record, "title", 0),
        "subtitle": _field(record, "subtitle", 0),
        where: venue,
        "publisher": "" if kind == "article" else _field(record, "publisher"),
        "volume": _field(record, "volume"),
        "number": _field(record, "issue"),
        "pages": re.sub("-+", "--", _field(record, "page")),
        "year": "".join(years[:1]),
    }
    entry = made(kind, fields)
    return replace(
        entry,
        fields=entry.fields | {"doi": doi_in(dig(record, "DOI"))},
        other_years=tuple(years[1:]),
        retraction=_retraction(record),
        updates=", ".join(dict.fromkeys(map(_told, each(record, "updated-by")[:5]))),
    )


def _one(reply: Reply) -> list[Any]:
    # An unknown DOI is a 404 in plain text. One in HTML comes from a wrong address.
    if reply.status == 404 and not reply.body.lstrip().startswith(b"<"):
        return []
    return [decode(reply, "message", kind=dict)]


def _works(service: Service, **params: str | int) -> list[Entry]:
    records = service.ask("/works", lambda reply: decode(reply, "message", "items", kind=list), params=params)
    return [entry for entry in map(_entry, records) if entry.doi]


def by_doi(service: Service, doi: str) -> list[Entry]:
    return [*map(_entry, service.ask("/works/" + quote(doi, safe=""), _one))]


def by_dois(service: Service, dois: Collection[str]) -> list[Entry]:
    """In one request. A comma would end its filter."""
    wanted = [f"doi:{doi}" for doi in sorted(dois) if "," not in doi]
    return _works(service, filter=",".join(wanted), rows=len(wanted)) if wanted else []


def like(service: Service, citation: str) -> list[Entry]:
    return _works(service, **{"query.bibliographic": citation}, rows=5)


def look_up(service: Service, dois: Collection[str]) -> list[Lead]:
    return [entry.lead for doi in dois for entry in by_doi(service, doi)]
