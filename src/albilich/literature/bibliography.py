"""Works as BibTeX entries: those of a user's file, and those made from a service's record."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec

from albilich.folding import lettered
from albilich.literature.citations import cites, says_withdrawn, words
from albilich.literature.leads import Lead, arxiv_id, arxiv_in, byline, doi_in

_NAMES = re.compile(r"\s+and\s+(?![^{}]*\})", re.IGNORECASE)
_MAX_MACROS = 1_000_000


class Entry(msgspec.Struct, frozen=True):
    key: str
    type: str
    fields: dict[str, str]
    """In TeX, by their names in lower case."""
    other_years: tuple[str, ...] = ()
    """A work is often online a year before it is in print, and is cited by either."""
    retraction: str = ""
    """What a service says of its withdrawal."""
    updates: str = ""
    """Its errata, and the like."""

    def _first(self, *names: str) -> str:
        return next(filter(None, map(self.fields.get, names)), "")

    @property
    def title(self) -> str:
        return self._first("title")

    @property
    def year(self) -> str:
        return "".join(re.findall(r"\d{4}", self._first("year", "date"))[:1])

    @property
    def doi(self) -> str:
        return doi_in(self._first("doi", "url").replace("\\_", "_"))

    @property
    def arxiv(self) -> str:
        elsewhere = " ".join(self._first(name) for name in ("url", "doi", "journal", "note", "howpublished"))
        return arxiv_id(self._first("eprint")) or arxiv_in(elsewhere)

    @property
    def names(self) -> list[str]:
        return [name for name in _NAMES.split(self._first("author", "editor")) if name not in ("", "others")]

    @property
    def surnames(self) -> list[str]:
        return [word for name in self.names for word in words(name.split(",")[0])[-1:]]

    @property
    def withdrawn(self) -> str:
        noted = any(says_withdrawn(self._first(name)) for name in ("title", "note", "pubstate", "addendum"))
        return self.retraction or ("its own record says that it was withdrawn" if noted else "")

    def is_cited_by(self, citation: str) -> bool:
        title = re.sub(r"(?i)^\W*(?:retracted|withdrawn)(?: article)?\W+", "", self.title)
        titles = title, f"{title} {self._first('subtitle')}"
        return cites(citation, titles, self.surnames, [*filter(None, (self.year, *self.other_years))])

    @property
    def line(self) -> str:
        names = [" ".join(name.split(", ")[::-1]) for name in self.names]
        venue = self._first("journal", "journaltitle", "booktitle", "publisher", "school")
        parts = (
            ", ".join(names[:4]) + " et al." * (len(names) > 4),
            self.title,
            f"{venue} {self._first('volume')} {self.year and f'({self.year})'}",
            self._first("number") and f"no. {self._first('number')}",
            self._first("pages").replace("--", "-"),
            f"doi:{self.doi}" if self.doi else self.arxiv and f"arXiv:{self.arxiv}",
        )
        line = lettered(", ".join(filter(None, (" ".join(part.split()) for part in parts))))
        return re.sub(r"(\$[^$]*\$)|\\([&%#_])|[{}]", lambda x: x[1] or x[2] or "", line)

    @property
    def lead(self) -> Lead:
        title, note, summary = (_unescaped(self._first(name)) for name in ("title", "note", "abstract"))
        where = self.year, note, self.arxiv, self.doi
        return Lead(title, (), byline(self.names), *where, summary=summary, withdrawn=self.withdrawn)

    @property
    def bibtex(self) -> str:
        fields = "".join(
            f"  {name} = {{{value}}},\n" for name, value in self.fields.items() if name != "abstract"
        )
        return f"@{self.type}{{{self.key},\n{fields}}}"


def _unescaped(tex: str) -> str:
    return re.sub(r"\\([&%#])", r"\1", tex)


def _as_tex(text: str) -> str:
    """A service's text as a field, which must not end early or comment out the next."""
    depth, balanced = 0, not text.endswith("\\")
    for brace in re.findall("[{}]", text):
        depth += 1 if brace == "{" else -1
        balanced &= depth >= 0
    text = text if balanced and not depth else re.sub(r"[{}\\]", "", text)
    return re.sub(r"(?<!\\)[&%#]", r"\\\g<0>", text)


def made(type: str, fields: Mapping[str, str]) -> Entry:
    """With a key such as Roe2025flat."""
    entry = Entry("", type, {name: _as_tex(value) for name, value in fields.items() if value})
    word = next((word for word in words(entry.title) if len(word) > 3), "")
    key = "".join(entry.surnames[:1]).capitalize() + entry.year + word
    return msgspec.structs.replace(entry, key=re.sub(r"[^A-Za-z0-9]", "", key) or "work")


def parse(text: str, complain: Callable[[str], None] = lambda _: None) -> dict[str, Entry]:
    """By key, each standing alone. `complain` is told what could not be read."""
    from pybtex.database.input.bibtex import LowLevelParser, month_names
    from pybtex.exceptions import PybtexError
    from pybtex.utils import CaseInsensitiveDict

    entries: dict[str, Entry] = {}
    macros = CaseInsensitiveDict(month_names)
    # Biber takes these lines for comments, and so do authors.
    parser = LowLevelParser(re.sub(r"(?m)^[ \t]*%.*", "", text), macros=macros)
    parser.handle_error = lambda error: complain(str(error))
    with suppress(PybtexError):
        for command, body in parser:
            if (kind := command.lower()) == "string" and len(macros.get(body[0] or "", "")) > _MAX_MACROS:
                complain(f"the string {body[0]} is too long, and nothing after it was read")
                break
            if kind in ("string", "preamble") or not body[0]:
                continue
            fields = {name.lower(): " ".join("".join(parts).split()) for name, parts in body[1]}
            if entries.setdefault(body[0], entry := Entry(body[0], kind, fields)) is not entry:
                complain(f"the key {body[0]} is used twice")
    return {key: _with_parent(entry, entries) for key, entry in entries.items()}


def _with_parent(entry: Entry, entries: Mapping[str, Entry]) -> Entry:
    if not (parent := entries.get(entry.fields.get("crossref", ""))):
        return entry
    fields = {"booktitle": parent.title} | parent.fields | entry.fields
    own = {name: x for name, x in fields.items() if name != "crossref" and (name != "doi" or entry.doi)}
    return Entry(entry.key, entry.type, own)
