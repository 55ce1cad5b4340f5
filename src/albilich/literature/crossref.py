"""Crossref: whether a cited work exists, and its entry for a bibliography."""

import html
import re
from collections.abc import Callable, Collection
from typing import Any, Literal
from urllib.parse import quote

import msgspec

from albilich.folding import fold, plain_words
from albilich.literature.cache import Reply
from albilich.literature.leads import Lead, byline, doi_in, tidy
from albilich.literature.service import Service, decode, dig, each


class Work(msgspec.Struct, frozen=True):
    doi: str
    title: str
    entry: str


class Confirmation(msgspec.Struct, frozen=True, omit_defaults=True):
    """That a work exists says nothing about what it proves."""

    status: Literal["confirmed", "unconfirmed", "no match", "failed"]
    work: Work | None = None  # only when confirmed
    candidates: tuple[Work, ...] = ()
    reason: str = ""


def _plain(value: object) -> str:
    return tidy(html.unescape(re.sub(r"</?[a-zA-Z][\w:]*(?: [^<>]*=[^<>]*)?/?>", "", tidy(value, 5_000))))


def _surname(author: Any) -> str:
    return _plain(dig(author, "family") or dig(author, "name"))


def _years(record: Any) -> list[str]:
    """A work is often online a year before it is in print, and is cited by either."""
    dates = ("published-print", "issued", "published-online")
    return [year for date in dates if (year := tidy(dig(record, date, "date-parts", 0, 0)))]


def _work(record: Any) -> Work:
    doi, title = doi_in(dig(record, "DOI")), _plain(dig(record, "title", 0))
    authors = byline(
        f"{_plain(dig(author, 'given'))} {_surname(author)}" for author in each(record, "author")
    )
    venue = _plain(dig(record, "container-title", 0) or dig(record, "publisher"))
    year = "".join(f"({year})" for year in _years(record)[:1])
    issue = tidy(dig(record, "issue"))
    parts = (
        authors.replace(";", ","),
        title,
        tidy(f"{venue} {tidy(dig(record, 'volume'))} {year}"),
        issue and f"no. {issue}",
        tidy(dig(record, "page")),
        f"doi:{doi}",
    )
    return Work(doi, title, ", ".join(filter(None, parts)))


def _cites(citation: str, work: Work, record: Any) -> bool:
    """Whether a citation gives this work's whole title, an author of it, and no other year."""
    title = r"[\W_]+".join(plain_words(work.title))
    # Set off by punctuation, with no part number: "Widgets" is not "Round widgets" or "Widgets. II".
    pattern = rf"(?:^|[^\w\s-])\s*{title}(?=\s*(?:$|[^\w\s-]))(?!\W+(?:part|i{{1,3}}|iv|v|vi{{1,3}})\b)"
    rest, found = re.subn(pattern, " ", fold(citation), count=1)
    words = set(plain_words(rest))
    surnames = [
        plain_words(_surname(author))[-1:] for author in each(record, "author") or each(record, "editor")
    ]
    # A page range is not a year.
    years = set(re.findall(r"(?<![\w\u2013-])(?:1[6-9]|20)\d\d(?![\d\u2013-])", rest))
    return (
        bool(title and found)
        and any(words.intersection(surname) for surname in surnames)
        and (not years or bool(years.intersection(_years(record))))
    )


def _one(reply: Reply) -> list[Any]:
    # An unknown DOI is a 404 in plain text. One in HTML comes from a wrong address.
    if reply.status == 404 and not reply.body.lstrip().startswith(b"<"):
        return []
    return [decode(reply, "message", kind=dict)]


def _many(reply: Reply) -> list[Any]:
    return decode(reply, "message", "items", kind=list)


def _by_doi(service: Service, doi: str) -> list[Any]:
    return service.ask("/works/" + quote(doi, safe=""), _one)


def look_up(service: Service, dois: Collection[str]) -> list[Lead]:
    return [Lead(_work(record).title, doi=doi) for doi in dois for record in _by_doi(service, doi)]


def confirm(service: Service, citation: str, hidden: Callable[[Lead], bool]) -> Confirmation:
    doi = doi_in(citation)
    if doi:
        records = _by_doi(service, doi)
        citation = re.sub(r"(?i)(?:\bdoi:? *)?\S*10\.\d{4,9}(?:/|%2f)\S+", "", citation)
    else:
        records = service.ask("/works", _many, params={"query.bibliographic": citation, "rows": 5})
    works = [(work, record) for record in records if (work := _work(record)).doi]
    works = [(work, record) for work, record in works if not hidden(Lead(work.title, doi=work.doi))]
    if not works:
        reason = "Crossref lacks many books, preprints and other agencies' DOIs."
        return Confirmation("no match", reason=reason)
    for work, record in works:
        # A real DOI does not vouch for an invented title beside it.
        if (doi and not plain_words(citation)) or _cites(citation, work, record):
            return Confirmation("confirmed", work)
    reason = "No record agrees in title, author and year. If a candidate is meant, give its DOI alone."
    return Confirmation("unconfirmed", candidates=tuple(work for work, _ in works[:3]), reason=reason)
