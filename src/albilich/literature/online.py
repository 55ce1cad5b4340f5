"""Outside search. Nothing is sent until a method of Online is called."""

import dataclasses
import os
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Literal

import msgspec
from msgspec.structs import replace

from albilich.errors import AlbilichError
from albilich.literature import arxiv, crossref
from albilich.literature.bibliography import Entry
from albilich.literature.citations import only_locates, says_withdrawn
from albilich.literature.documents import Document
from albilich.literature.keywords import fewer, keywords
from albilich.literature.leads import (
    NOTICE,
    Blocklist,
    Lead,
    Results,
    arxiv_id,
    arxiv_in,
    doi_in,
    merge,
    tidy,
    unversioned,
    without_ids,
)
from albilich.literature.search_engines import RESULTS, matlas, theoremsearch, zbmath
from albilich.literature.service import Service, ServiceError

# Each service's address, and the seconds between two requests to it.
SERVICES = {
    "theoremsearch": ("https://api.theoremsearch.com", 2.0),
    "matlas": ("https://matlas.ai", 1.0),
    "arxiv": ("https://export.arxiv.org", 3.0),
    "zbmath": ("https://api.zbmath.org/v1", 1.0),
    "crossref": ("https://api.crossref.org", 1.0),
}
MAX_QUERY = 2_000
MAX_THEOREMS = 10

_Search = Callable[[Service], tuple[list[Lead], str]]
"""Gives its leads, and how the service answered."""
_NO_TEXT = "its latest version on arXiv has no text, as after a withdrawal"
_UNCHECKED = "its results cannot be checked against the blocked papers while arXiv or Crossref is down"


class Work(msgspec.Struct, frozen=True, omit_defaults=True):
    title: str
    entry: str
    doi: str = ""
    arxiv: str = ""
    bibtex: str = ""


class Confirmation(msgspec.Struct, frozen=True, omit_defaults=True):
    """That a work exists says nothing about what it proves."""

    status: Literal["confirmed", "retracted", "unconfirmed", "no match", "failed"]
    work: Work | None = None  # only when confirmed or retracted
    candidates: tuple[Work, ...] = ()
    reason: str = ""


def _work(entry: Entry, whole: bool = True) -> Work:
    return Work(entry.lead.title, entry.line, entry.doi, entry.arxiv, entry.bibtex if whole else "")


def _whole(search: Callable[[Service, str], list[Lead]], query: str) -> _Search:
    return lambda service: (search(service, query), "ok")


def _by_terms(
    search: Callable[[Service, Sequence[str], int], list[Lead]], terms: list[str], page: int, service: Service
) -> tuple[list[Lead], str]:
    leads = search(service, terms, page)
    if leads or fewer(terms) == terms or (page > 1 and search(service, terms, 1)):
        return leads, "ok"
    return search(
        service, fewer(terms), page
    ), f"ok: nothing has every word, so only {' '.join(fewer(terms))}"


def _searches(query: str, page: int = 1) -> tuple[dict[str, _Search], dict[str, _Search]]:
    """For theorems, and for papers."""
    terms = keywords(query)
    return (
        {"theoremsearch": _whole(theoremsearch, query), "matlas": _whole(matlas, query)},
        {
            "arxiv": partial(_by_terms, arxiv.search, terms, page),
            "zbmath": partial(_by_terms, zbmath, terms, page),
        },
    )


def _query(text: str) -> str:
    if query := tidy(text, MAX_QUERY):
        return query
    raise AlbilichError("The query is empty.")


def _ask_all(
    searches: Mapping[str, _Search], services: Mapping[str, Service]
) -> tuple[dict[str, list[Lead]], dict[str, str]]:
    """The leads of each service that answered, and for every one "ok" or the reason why it failed."""
    with ThreadPoolExecutor(len(searches)) as pool:
        answers = {name: pool.submit(search, services[name]) for name, search in searches.items()}
    found, statuses = {}, dict.fromkeys(searches, "ok")
    for name, answer in answers.items():
        try:
            leads, statuses[name] = answer.result()
            found[name] = [replace(lead, found_by=(name,)) for lead in leads]
        except ServiceError as error:
            statuses[name] = f"failed: {error}"
    return found, statuses


class Online:
    """Blocking, and safe to share between threads."""

    def __init__(self, blocked: Sequence[str] = ()) -> None:
        self._services = {
            name: Service(name, (os.environ.get(f"ALBILICH_{name.upper()}_URL") or url).rstrip("/"), interval)
            for name, (url, interval) in SERVICES.items()
        }
        self._given = Blocklist().plus(blocked)
        self._complete: Blocklist | None = None
        self._lock = threading.Lock()

    def search_theorems(self, query: str) -> Results:
        """Statements that resemble a query in natural language."""
        return self._search(_searches(_query(query))[0], MAX_THEOREMS)

    def search_papers(self, query: str, *, page: int = 1) -> Results:
        """Papers that match a few keywords: the next ten from each service on each page."""
        if not 1 <= page <= 100:
            raise AlbilichError("The page must be between 1 and 100.")
        if not keywords(query := _query(query)):
            raise AlbilichError(
                "The query has no keyword. Give a few words of a title, an abstract or a name."
            )
        searches = _searches(query, page)[1]
        if id := arxiv_id(query):
            searches["arxiv"] = lambda service: (arxiv.look_up(service, [id] * (page == 1)), "ok")
        return self._search(searches, 2 * RESULTS)

    def confirm(self, citation: str) -> Confirmation:
        """Whether the work exists, and stands, that a DOI, an arXiv id, or an author and a title name."""
        citation = _query(citation)
        doi, id, rest = doi_in(citation), arxiv_in(citation), without_ids(citation)
        try:
            records = self._allowed(self._named(doi, id) if doi or id else self._like(rest))
            # A real DOI does not vouch for an invented title beside it.
            meant = [x for x in records if ((doi or id) and only_locates(rest)) or x.is_cited_by(rest)]
            for record in records if doi or id else meant:
                if why := self._retraction(record) or self._lacks_text(record.arxiv):
                    return Confirmation("retracted", _work(record), reason=why)
        except ServiceError as error:
            return Confirmation("failed", reason=str(error))
        if meant:
            updates = meant[0].updates
            return Confirmation(
                "confirmed", _work(meant[0]), reason=updates and f"It has updates: {updates}."
            )
        if not records:
            return Confirmation("no match", reason="Crossref and arXiv lack many books and older papers.")
        reason = "No record agrees in title, author and year. If a candidate is meant, give its id alone."
        return Confirmation("unconfirmed", None, tuple(_work(x, whole=False) for x in records[:3]), reason)

    def preprint(self, citation: str) -> str:
        """The arXiv id of the work whose author and title a citation gives, if any. Raises ServiceError."""
        return next((x.arxiv for x in self._preprints(without_ids(citation))), "")

    def _preprints(self, citation: str) -> list[Entry]:
        # Its title is most often the longest or the second longest part of a citation. A preprint is older.
        parts = sorted(map(keywords, re.split(r'[,;"\u201c\u201d]|(?<=\w\w)\. ', citation)), key=len)
        undated = re.sub(r"\b(?:19|20)\d\d\b", "", citation)
        for terms in filter(None, parts[:-3:-1]):
            if found := [x for x in arxiv.matching(self._services["arxiv"], terms) if x.is_cited_by(undated)]:
                return self._allowed(found)
        return []

    def _named(self, doi: str, id: str) -> list[Entry]:
        articles = crossref.by_doi(self._services["crossref"], doi) if doi and not arxiv_id(doi) else []
        return articles + arxiv.latest(self._services["arxiv"], [id] if id else [])

    def _like(self, citation: str) -> list[Entry]:
        records = crossref.like(self._services["crossref"], citation.strip(", "))
        return (
            records if any(x.is_cited_by(citation) for x in records) else records + self._preprints(citation)
        )

    def _allowed(self, records: list[Entry]) -> list[Entry]:
        blocklist = self._blocklist()
        if any(blocklist.doubts(record.lead) for record in records):
            raise ServiceError(_UNCHECKED)
        return [record for record in records if not blocklist.blocks(record.lead)]

    def _retraction(self, record: Entry) -> str:
        """A preprint falls with the article that it became."""
        if record.withdrawn or not (record.arxiv and record.doi):
            return record.withdrawn
        return next((x.withdrawn for x in crossref.by_doi(self._services["crossref"], record.doi)), "")

    def _lacks_text(self, id: str) -> str:
        return _NO_TEXT if id and not arxiv.has_text(self._services["arxiv"], id) else ""

    def fetch_source(self, identifier: str) -> Document:
        """An arXiv paper, from its TeX source or else its PDF. Raises AlbilichError."""
        if not (id := arxiv_id(identifier)):
            raise AlbilichError(
                f"{tidy(identifier, 80)!r} is not an arXiv identifier, such as 2412.17324v1 or math/0601001."
            )
        service, blocklist = self._services["arxiv"], self._blocklist()
        known = [Lead("", arxiv=id)]
        if (blocklist.titles or blocklist.dois) and not blocklist.blocks(known[0]):
            try:
                known += arxiv.look_up(service, [id])
                if blocklist.doubts(known[-1]):
                    raise ServiceError("Crossref is down")
            except ServiceError as error:
                raise AlbilichError(
                    f"arXiv:{id} cannot be checked against the blocked papers: {error}."
                ) from error
        if not any(map(blocklist.blocks, known)):
            self._require_standing(id)
            document = arxiv.fetch(service, id)
            if not blocklist.blocks(Lead(document.title)):
                return document
        raise AlbilichError(f"arXiv:{id} is blocked in this run.")

    def _require_standing(self, id: str) -> None:
        """While the feed is down, the latest version can still be had: it has no text if it is withdrawn."""
        why = ""
        with suppress(ServiceError):
            why = "".join(map(self._retraction, arxiv.latest(self._services["arxiv"], [id])))
        try:
            why = why or self._lacks_text(id if id != unversioned(id) else "")
        except ServiceError as error:
            raise AlbilichError(f"arXiv:{id} cannot be checked for a withdrawal: {error}.") from error
        if why:
            raise AlbilichError(f"arXiv:{id} was not fetched, and supports no source: {why.rstrip('.')}.")

    def probe(self) -> dict[str, str]:
        """For each service "ok", or "failed: " and the reason. Sends each one fixed query, past the cache."""
        theorems, papers = _searches(query := "simple groups")
        works = _whole(lambda service, query: [x.lead for x in crossref.like(service, query)], query)
        services = {
            name: dataclasses.replace(service, fresh=True) for name, service in self._services.items()
        }
        return _ask_all(theorems | papers | {"crossref": works}, services)[1]

    def _marked(self, leads: list[Lead]) -> tuple[Lead, ...]:
        """The services that index theorems keep those of papers that have fallen since."""
        ids = {lead.arxiv for lead in leads if lead.arxiv and "arxiv" not in lead.found_by}
        records: list[Entry] = []
        with suppress(ServiceError):  # A lead is no evidence, and its paper is checked again when it is used.
            records += arxiv.latest(self._services["arxiv"], ids)
        with suppress(ServiceError):
            records += crossref.by_dois(self._services["crossref"], {x.doi for x in leads if x.doi})
        why = {unversioned(x.arxiv) or x.doi: x.withdrawn for x in records if x.withdrawn}

        def reason(lead: Lead) -> str:
            titled = "its title says that it was withdrawn" if says_withdrawn(lead.title) else ""
            return lead.withdrawn or why.get(unversioned(lead.arxiv)) or why.get(lead.doi) or titled

        return tuple(replace(lead, withdrawn=reason(lead)) for lead in leads)

    def _search(self, searches: Mapping[str, _Search], limit: int) -> Results:
        blocklist = self._blocklist()
        found, statuses = _ask_all(searches, self._services)
        # One service may give the DOI of a paper that is blocked by its arXiv id, and another only that DOI.
        caught = [lead for leads in found.values() for lead in leads if blocklist.blocks(lead)]
        blocklist = blocklist.plus(name for lead in caught for name in (lead.arxiv, lead.doi, lead.title))
        for name, leads in found.items():
            allowed = [lead for lead in leads if not blocklist.blocks(lead)]
            found[name] = [lead for lead in allowed if not blocklist.doubts(lead)]
            if not found[name]:
                statuses[name] = f"failed: {_UNCHECKED}" if allowed else "no match"
        return Results(NOTICE, self._marked(merge(found.values())[:limit]), statuses)

    def _blocklist(self) -> Blocklist:
        """The blocked papers under all their names: one service gives a title where another gives an id."""
        with self._lock:
            if self._complete is not None:
                return self._complete
            blocklist = self._given
            for field, look_up, service, ids in (
                ("arxiv", arxiv.look_up, "arxiv", blocklist.arxiv),
                ("doi", crossref.look_up, "crossref", blocklist.dois),
            ):
                try:
                    leads = look_up(self._services[service], ids)
                    blocklist = blocklist.plus(name for lead in leads for name in (lead.doi, lead.title))
                except ServiceError:
                    blocklist = replace(blocklist, only_by=blocklist.only_by | {field})
            if not blocklist.only_by:
                self._complete = blocklist
            return blocklist
