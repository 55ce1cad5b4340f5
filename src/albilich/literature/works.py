"""Which work a document of the library is, as far as its first page says."""

import re

from msgspec.structs import replace

from albilich.folding import lettered
from albilich.literature.bibliography import Entry, made
from albilich.literature.citations import around_title, only_locates, says_withdrawn, words
from albilich.literature.documents import Document
from albilich.literature.leads import arxiv_id, arxiv_in, doi_in, unversioned, without_ids
from albilich.literature.pages import PDF_PAGE_END
from albilich.tex.tokens import Tokens

_HEAD = 3_000
_STAMP = re.compile(r"arXiv:\s?(\S+v\d+)\s+\[")
_END_OF_HEAD = re.compile(r"(?im)\\(?:section|chapter|bibitem)|^\W*(?:1\W+)?(?:introduction|references)\b")
_NO_NAME = re.compile(r"(?s)\\(?:thanks|footnote|inst|orcid\w*|textsuperscript)\b.*|\\\\.*|\$[^$]*\$")


def head_of(document: Document) -> str:
    """What precedes the paper itself, where every identifier and notice is about the paper."""
    start = max(0, document.text.find("\\begin{document}"))
    page = document.text[start : start + _HEAD].partition(PDF_PAGE_END)[0]
    return _END_OF_HEAD.split(page)[0]


def _authors(tex: str) -> str:
    lists = (Tokens(tex, x.end()).group() for x in re.finditer(r"\\author\s*(?:\[[^\]]*\])?(?=\s*\{)", tex))
    parts = (_NO_NAME.sub("", part) for x in lists for part in re.split(r"\\and\b", x or ""))
    names = (name.strip() for part in parts for name in re.split(r",|\band\b", lettered(part)))
    return " and ".join(" ".join(name.replace("~", " ").split()) for name in names if name)


def work_of(document: Document) -> Entry:
    head, stem = head_of(document), re.sub(r"\.[a-z]+$", "", document.origin)
    stamp = _STAMP.search(document.text[: document.text.find(PDF_PAGE_END) + 1])
    id = arxiv_id(stem) or arxiv_id(stamp and stamp[1])
    fields = {"author": _authors(document.text), "title": document.title, "doi": doi_in(head)}
    entry = made("misc", fields | {"eprint": id, "archiveprefix": id and "arXiv"})
    noticed = "it says itself that it was withdrawn" if says_withdrawn(head) else ""
    return replace(entry, retraction=document.withdrawn or noticed)


def unquotable(document: Document) -> str:
    """Why its words are no evidence for a source, if they are none."""
    return "it is a bibliography" if document.is_bibliography else work_of(document).withdrawn


def has_id_of(citation: str, entry: Entry) -> bool:
    """Whether it gives the work's identifier, and no other title."""
    ids = {doi_in(citation), unversioned(arxiv_in(citation))} & {entry.doi, unversioned(entry.arxiv)}
    return any(ids) and only_locates(without_ids(citation))


def has_key(citation: str, key: str) -> bool:
    """As in "GKP", "[GKP, Theorem 2]" or "\\cite{GKP}"."""
    if key not in citation:
        return False
    rest, found = re.subn(rf"(?<![\w:./-]){re.escape(key)}(?![\w:/-])", "", citation, count=1)
    return bool(found) and only_locates(rest)


def as_cited(citation: str, entry: Entry, head: str) -> Entry | None:
    """The entry, if the citation names it. If it marks no author, those cited must be in its head."""
    if entry.names:
        return entry if entry.is_cited_by(citation) else None
    before, _ = around_title(citation, entry.title) or ("", "")
    names = {word for word in words(before) if word[2:] and word.isalpha() and word != "and"}
    if not names or not names <= {*words(head)} - {*words(entry.title)}:
        return None
    people = (name for name in re.split(r"[,;&(]|\band\b|\bet al\b", citation) if {*words(name)} & names)
    cited = (name.strip() for name in people if {*words(name)} <= {*words(before)})
    filled = made(entry.type, entry.fields | {"author": " and ".join(cited)})
    return replace(filled, retraction=entry.retraction)
