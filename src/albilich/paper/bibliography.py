"""The paper's BibTeX file. Whoever wrote an entry, it holds only text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import fsum

import msgspec

from albilich.kernel import objects as o
from albilich.literature.bibliography import Entry, parse
from albilich.literature.citations import words
from albilich.paper.draft import Version, Work
from albilich.paper.gate import Gate
from albilich.reports.latex_text import text

SHELF = 150
_FLAGS = {
    "unconfirmed": "Cited from memory; the details are not confirmed",
    "retracted": r"\textbf{This work was retracted or withdrawn}",
}
_TYPES = (
    "article book booklet inbook incollection inproceedings mastersthesis phdthesis techreport unpublished"
)
_FIELDS = (
    "author editor title journal booktitle series edition volume number chapter pages publisher school "
    "institution address howpublished year note"
)
_BIBLATEX = {"journaltitle": "journal", "location": "address"}
_LINK = re.compile(r"\\url\{([^{}]*)\}")


def _plain(value: str, gate: Gate) -> str:
    """As it is if that is harmless, and else without its commands."""
    value = re.sub(r"(?<!\\)([&%#])", r"\\\1", " ".join(value.split()))
    outside_math = re.sub(r"\$[^$]*\$|\\.", "", value)
    # BibTeX counts every brace, even one after a backslash.
    if not (gate.faults(value) or re.search(r"\\[{}]|\\(?:cite|label|ref|begin)\b", value)):
        return gate.tex(value) if not re.search("[_^]", outside_math) else text(re.sub("[{}]", "", value))
    return text(re.sub(r"\\[a-zA-Z]+ ?|[\\{}]", "", value))


def _link(address: str) -> str:
    return rf"\url{{{address}}}" if re.fullmatch(r"[\w:/.?=&+()~;,-]+", address, re.ASCII) else ""


def _entry(key: str, kind: str, given: Mapping[str, str], flag: str, gate: Gate) -> str:
    given = {_BIBLATEX.get(name, name): value for name, value in given.items() if value}
    given.setdefault("year", given.get("date", "")[:4])
    links = [*_LINK.findall(" ".join(given.values())), given.get("url", "")]
    fields = {x: _plain(_LINK.sub("", given[x]), gate) for x in _FIELDS.split() if given.get(x)}
    # The style prints none of these fields, and sets a title's capitals in lower case.
    arxiv = given.get("eprint", "") if "arxiv" not in fields.get("journal", "").lower() else ""
    notes = [fields.get("note"), arxiv and f"arXiv:{_plain(arxiv, gate)}"]
    notes += [] if fields.keys() & {"journal", "publisher"} or arxiv else [_link(links[0])]
    fields["note"] = ". ".join(filter(None, [*notes, flag]))
    fields["title"] = f"{{{fields['title']}}}" if fields.get("title") else ""
    fields["eprint"] = _plain(arxiv, gate)  # the editor is shown no note
    fields["doi"] = given["doi"] if _link(given.get("doi", "")) else ""
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind if kind in _TYPES.split() else 'misc'}{{{key},\n{lines}}}\n"


def _as_recalled(work: Work) -> tuple[str, dict[str, str]]:
    kinds = {"article": work.journal, "incollection": work.booktitle, "book": work.publisher, "misc": "any"}
    return next(x for x in kinds if kinds[x]), msgspec.structs.asdict(work) | {"eprint": work.arxiv}


def shelf(known: Iterable[Entry], facts: str) -> tuple[str, ...]:
    """Authors often keep one file for all their papers, so those that share most rare words come first."""
    said = set(words(facts))
    shared = {f"{x.key}: {x.line[:300]}": said.intersection(words(x.line)) for x in known}
    uses = Counter(word for found in shared.values() for word in found)
    return tuple(sorted(shared, key=lambda line: -fsum(1 / uses[word] for word in shared[line]))[:SHELF])


def key_of(cited: str, found: o.Reference) -> str:
    """The user's own key prevails over the writer's."""
    return found.key if found.standing == "bib" else cited


def entries(version: Version, gate: Gate) -> Iterator[str]:
    recalled = {work.id: work for work in version.draft.references}
    for key, (cited, found) in {key_of(*pair): pair for pair in version.works.items()}.items():
        known = next(iter(parse(found.bibtex).values()), None)
        kind, fields = (known.type, known.fields) if known else _as_recalled(recalled[cited])
        yield _entry(key, kind, fields, _FLAGS.get(found.standing, ""), gate)
