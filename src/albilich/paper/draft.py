"""A paper as its writer sends it, and what makes one unfit to be set."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.paper.dossier import Dossier
from albilich.paper.gate import KEY, LABEL, RESULTS, cited
from albilich.tasks.schema import Blank, Many, Record, Text

CONTRIBUTIONS, APPENDIX = "sec:contributions", "sec:computations"
"""The labels of the sections that the harness writes."""
HEADLINE = 80

_RESULT = re.compile(
    rf"\\begin\{{({'|'.join(RESULTS)})\}}\s*(?:\[(?:[^][{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})*\])?"
    rf"\s*(?:\\label\{{({LABEL})\}})?"
)


class Section(Record, frozen=True):
    id: str
    title: Text
    text: Text


class Work(Record, frozen=True):
    id: str
    author: Annotated[Text, Meta(description="As in BibTeX: Erdős, Paul and Turán, Pál.")]
    title: Text
    year: Blank = ""
    journal: Blank = ""
    booktitle: Blank = ""
    publisher: Blank = ""
    volume: Blank = ""
    number: Blank = ""
    pages: Blank = ""
    doi: Blank = ""
    arxiv: Blank = ""

    @property
    def citation(self) -> str:
        return self.doi or self.arxiv or ", ".join(filter(None, (self.author, self.title, self.year)))


class Draft(Record, frozen=True, kw_only=True):
    summary: Annotated[Blank, Meta(description="For the author, and not printed: what to check.")] = ""
    title: Text
    short_title: Annotated[Blank, Meta(description="If the title has over 60 characters.")] = ""
    abstract: Text
    keywords: Blank = ""
    msc: Annotated[Blank, Meta(description="The 2020 classification, as in Primary 11B37.")] = ""
    sections: Many[Section]
    references: Many[Work] = ()

    def texts(self) -> dict[str, str]:
        """All its LaTeX, by what a refusal calls it."""
        front = {
            name: getattr(self, name) for name in ("title", "short_title", "abstract", "keywords", "msc")
        }
        titles = {f"the title of section {x.id}": x.title for x in self.sections}
        return front | titles | {f"section {x.id}": x.text for x in self.sections}

    def cited(self) -> list[str]:
        return list(dict.fromkeys(key for text in self.texts().values() for key in cited(text)))

    def results(self) -> list[tuple[str, str]]:
        """The environment and the label of each, in order."""
        return [found for section in self.sections for found in _RESULT.findall(section.text)]


class Version(Struct, frozen=True):
    draft: Draft
    works: dict[str, o.Reference]
    """What the harness found for each key that it cites."""


def drafts(state: State) -> list[o.Note]:
    return state.notes(o.ROOT, "draft")


def version_in(note: o.Note) -> Version:
    return msgspec.json.decode(note.text, type=Version)


def claim_in(label: str) -> str:
    """`lem:ID` states the claim ID, and `lem:ID:name` is a step of its proof."""
    return [*label.split(":"), ""][1]


def _labels(draft: Draft, dossier: Dossier) -> Iterator[str]:
    text = "\n".join(draft.texts().values())
    labels = Counter(re.findall(rf"\\label\{{({LABEL})\}}", text))
    labels.update([CONTRIBUTIONS, *(f"sec:{x.id}" for x in draft.sections)])
    labels.update(f"comp:{x.job.id}" for x in dossier.programs)
    labels.update([APPENDIX] if dossier.programs else [])
    if twice := [label for label, times in labels.items() if times > 1]:
        yield f"these labels are set twice (a section gets sec:ID by itself): {', '.join(twice[:20])}"
    used = dict.fromkeys(re.findall(rf"\\(?:eq)?ref\{{({LABEL})\}}", text))
    if dangling := [label for label in used if label not in labels]:
        yield f"these labels are referred to, and never set: {', '.join(dangling[:20])}"
    if unused := [f"comp:{x.job.id}" for x in dossier.programs if f"comp:{x.job.id}" not in used]:
        yield rf"the proof that relies on a computation must say so: Computation~\ref{{{unused[0]}}}"


def _results(draft: Draft, dossier: Dossier) -> Iterator[str]:
    claims, results = {x.id for x in dossier.results}, draft.results()
    for kind, label in results:
        if claim_in(label) not in claims and not label.startswith("cited:"):
            yield (
                rf"a {kind} has {f'the label {label}' if label else 'no label at its start'}. It needs "
                rf"\label{{{kind[:3]}:ID}} with the id of the verified claim that it states, "
                f"{kind[:3]}:ID:name for a step in that claim's proof, or cited:name for a known result"
            )
    stated = {claim_in(label) for _, label in results if label.count(":") == 1}
    for result in (x for x in dossier.results if x.main and x.id not in stated):
        yield rf"the main result {result.id} is not stated: it needs a theorem with \label{{thm:{result.id}}}"


def faults(draft: Draft, dossier: Dossier) -> Iterator[str]:
    gate = dossier.gate()
    for name, text in draft.texts().items():
        yield from (f"{name}: {fault}" for fault in gate.faults(text))
        if found := re.search(r"\[@[^]]*\]|\*\*\w[^*\n]*\*\*", text):
            yield rf"{name}: {found[0][:60]} is not LaTeX. Use \ref, \cite or \emph"
    for pieces, pattern in ((draft.sections, LABEL), (draft.references, KEY)):
        for id, times in Counter(x.id for x in pieces).items():
            if times > 1 or not re.fullmatch(pattern, id):
                yield f"{id[:60]!r} is used twice, or is no id: use letters, digits and hyphens"
    if len(draft.short_title or draft.title) > HEADLINE:
        yield f"for the head of each page, give a `## Short title` of at most {HEADLINE} characters"
    yield from _labels(draft, dossier)
    yield from _results(draft, dossier)
