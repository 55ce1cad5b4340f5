"""The paper under audit in its own words, with each verdict and finding in the margin."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

from markupsafe import Markup

from albilich.audit.paper import Paper
from albilich.audit.report import verdict_mark
from albilich.audit.stored import paper_of
from albilich.audit.units import Unit, prose_key
from albilich.audit.verdicts import Assessment, Finding, quotation, squeezed
from albilich.manuscript.records import Span
from albilich.reports import outline as b
from albilich.reports.labels import Labels
from albilich.reports.markup import Child, el
from albilich.reports.prose import Prose
from albilich.tex.printed import printed
from albilich.web.audits import AuditPassages
from albilich.web.scene import Scene

_MARKED = re.compile("\ue010(\\d+)\ue011([^\ue010]*?)\ue012")


class Row(NamedTuple):
    """A paragraph, or as much of it as belongs to one statement or one proof."""

    at: Span
    keys: tuple[str, ...]
    """Of what it states or proves, or else of its part of the running text."""
    kind: str
    html: Markup


_ROWS: WeakKeyDictionary[Paper, list[Row]] = WeakKeyDictionary()


def _paragraphs(paper: Paper) -> Iterator[list[int]]:
    layout, classed = paper.layout, paper.classed

    def owner(at: int) -> object:
        return classed.proved.get(at) or classed.stated.get(at) or layout.sentences[at].part

    for _, group in groupby(range(len(layout.sentences)), owner):
        own, depth = list[int](), 0
        for at in group:
            # A list or a display is not cut, as its halves could not be set.
            if own and layout.opens_paragraph(at) and depth <= 0:
                yield own
                own = []
            own.append(at)
            text = layout.text([at]).replace("{proof}", "")
            depth += text.count("\\begin{") - text.count("\\end{")
        yield own


def _numbered(say: AuditPassages, whole: str, spans: list[Span]) -> list[str]:
    """Their texts, with the numbers that equations and sections have in the whole paper."""
    texts, ends = [say.referee.printed(x.text) for x in spans], [0, *(x.end for x in spans)]
    marked = (f"{whole[ends[n] : x.start]}\ue010{n}\ue011{texts[n]}\ue012" for n, x in enumerate(spans))
    done = {int(n): text for n, text in _MARKED.findall(Labels().problem("".join(marked)))}
    return [done.get(n, text) for n, text in enumerate(texts)]


def _rows(say: AuditPassages, paper: Paper) -> Iterator[Row]:
    layout, classed, paragraphs = paper.layout, paper.classed, list(_paragraphs(paper))
    spans = [layout.body.span(*layout.stretches(sentences)[0]) for sentences in paragraphs]
    prose = Prose(paper.manuscript.macros, lambda _: None)
    for (first, *_), at, text in zip(paragraphs, spans, _numbered(say, layout.body.text, spans), strict=True):
        unit, blocks = classed.stated.get(first), prose(text)
        units: list[Unit] = classed.proved.get(first) or [*filter(None, [unit])]
        if unit and unit.item and first == unit.sentences[0]:
            blocks = b.led((b.Styled("strong", (*prose.line(say.words(unit.name)), ".")),), blocks)
        kind = "proof" if first in classed.proved else "stated" if unit and unit.item else "prose"
        keys = tuple(x.key for x in units) or (prose_key(layout.sentences[first].part),)
        yield Row(at, keys, kind, el("div.words", blocks))


def _holder(rows: list[Row], file: str, line: int, where: str = "") -> Row:
    """Of those that start by this line, the last that has these words, or else the last."""
    before = [row for row in rows if row.at.file == file and row.at.line <= line][::-1] or rows[:1]
    words = quotation(where)
    return next((row for row in before if words and words in squeezed(row.at.text)), before[0])


def _finding(say: AuditPassages, finding: Finding) -> Child:
    tone: b.Tone = "plain" if finding.severity == "remark" else "bad"
    text = say.words(finding.text.removeprefix(f"{finding.where}: "))
    where = el("blockquote", say.prose.line(say.words(finding.where))) if finding.where else None
    who = el("span.quiet", f" says {say.author(finding.id)}") if finding.id else None
    return el("div.finding", b.Mark(tone, finding.severity), who, where, say.prose(text))


def _places(say: AuditPassages, rows: list[Row]) -> Iterator[tuple[Row, Assessment | Finding]]:
    own = defaultdict(list)
    for row in rows:
        for key in row.keys:
            own[key].append(row)
    for key, result in say.referee.results.items():
        mine = own[key] or own[key.rpartition("#")[0]]
        statement = next((row for row in own[key] if row.kind != "proof"), None)
        yield statement or _holder(mine or rows, result.file, result.line), result
        near = rows if result.kind == "prose" else mine or rows
        yield from ((_holder(near, x.file, x.line, x.where), x) for x in result.findings)


def page(scene: Scene) -> Iterator[Child]:
    say = scene.audit
    assert say
    paper = paper_of(scene.state, say.texts)
    yield el("h2.title", say.prose.line(printed(paper.manuscript.title)))
    if not (rows := _ROWS.get(paper) or _ROWS.setdefault(paper, list(_rows(say, paper)))):
        yield el("p.quiet", "This run is of format 1, which did not keep the paper's text.")
        return
    beside = defaultdict(list)
    for row, note in _places(say, rows):
        beside[row.at.start].append(note)
    for row in rows:
        results = [x for x in beside[row.at.start] if isinstance(x, Assessment)]
        findings = [x for x in beside[row.at.start] if isinstance(x, Finding)]
        verdicts = [el("p.verdict", say.ref(x.claim), " ", verdict_mark(x.verdict)) for x in results]
        yield el(
            f"div.row.{row.kind}" + ".faulty" * any(x.severity != "remark" for x in findings),
            row.html,
            el("div.margin", verdicts, (_finding(say, x) for x in findings)),
            data_key=row.at.start,
            data_result=results[0].claim if results else None,
        )
