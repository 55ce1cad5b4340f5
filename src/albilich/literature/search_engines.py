"""The search requests of TheoremSearch, Matlas and zbMATH Open, and their replies."""

from collections.abc import Sequence
from typing import Any

from albilich.literature.cache import Reply
from albilich.literature.citations import plain
from albilich.literature.keywords import spellings
from albilich.literature.leads import Lead, arxiv_id, byline, doi_in, tidy
from albilich.literature.service import Service, decode, dig, each

RESULTS = 10  # from each service; the fewest that matlas.ai accepts
STATEMENT = 1_200
SUMMARY = 500


def _records(reply: Reply, *path: str) -> list[Any]:
    return decode(reply, *path, kind=list)[:RESULTS]


def theoremsearch(service: Service, query: str) -> list[Lead]:
    hits = service.ask(
        "/search", lambda reply: _records(reply, "theorems"), body={"query": query, "n_results": RESULTS}
    )
    return [
        Lead(
            title=tidy(dig(hit, "paper", "title")),
            authors=byline(each(hit, "paper", "authors")),
            year=tidy(dig(hit, "paper", "year")),
            journal="" if (source := tidy(dig(hit, "paper", "source"))) == "arXiv" else source,
            arxiv=arxiv_id(dig(hit, "paper", "paper_id")) or arxiv_id(dig(hit, "paper", "link")),
            name=tidy(dig(hit, "name")),
            statement=statement,
        )
        for hit in hits
        if (statement := tidy(dig(hit, "body"), STATEMENT))  # never the slogan, which a machine wrote
    ]


def matlas(service: Service, query: str) -> list[Lead]:
    return [
        Lead(
            title=tidy(plain(tidy(dig(hit, "title"), 5_000))),
            authors=byline(each(hit, "authors") or [dig(hit, "authors")]),
            year=tidy(dig(hit, "year")),
            journal=tidy(dig(hit, "journal")),
            doi=doi_in(dig(hit, "doi")),
            name=tidy(dig(hit, "entity_name")),
            statement=statement,
        )
        for hit in service.ask("/api/search", _records, body={"query": query, "num_results": RESULTS})
        if (statement := tidy(dig(hit, "statement"), STATEMENT))
    ]


def _zbmath_records(reply: Reply) -> list[Any]:
    # No match is a 404 with the service's own envelope. Any other 404 comes from a wrong address.
    if reply.status == 404 and decode(reply, "status", "status_code", kind=int, status=404) == 404:
        return []
    return _records(reply, "result")


def _licensed(value: object, limit: int = 300) -> str:
    return "" if "conflicting licenses" in str(value) else tidy(value, limit)


def _zbmath_lead(record: Any) -> Lead:
    links = {tidy(dig(link, "type")): dig(link, "identifier") for link in each(record, "links")}
    return Lead(
        title=_licensed(dig(record, "title", "title")),
        authors=byline(_licensed(dig(author, "name")) for author in each(record, "contributors", "authors")),
        year=tidy(dig(record, "year")),
        journal=_licensed(dig(record, "source", "source")),
        arxiv=arxiv_id(links.get("arxiv")),
        doi=doi_in(links.get("doi")),
        summary=_licensed(dig(record, "editorial_contributions", 0, "text"), SUMMARY),
    )


def zbmath(service: Service, terms: Sequence[str], page: int = 1) -> list[Lead]:
    query = " & ".join(spellings(term)[0] for term in terms)
    params = {"search_string": query, "page": page - 1, "results_per_page": RESULTS}
    leads = map(_zbmath_lead, service.ask("/document/_search", _zbmath_records, params=params))
    return [lead for lead in leads if lead.title or lead.doi or lead.arxiv]
