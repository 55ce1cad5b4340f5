"""The paper under audit in its own words, with each verdict and finding in the margin."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from albilich.audit.layout import Layout
from albilich.audit.paper import Paper
from albilich.audit.report import verdict_mark
from albilich.audit.stored import paper_of
from albilich.audit.units import Unit
from albilich.audit.verdicts import Assessment, Finding, quotation, squeezed
from albilich.reports import outline as b
from albilich.reports.markup import Child, el
from albilich.tex.printed import printed
from albilich.web.audits import AuditPassages
from albilich.web.scene import Scene


@dataclass
class Row:
    """A paragraph, or as much of it as belongs to one statement or one proof."""

    sentences: list[int]
    unit: Unit | None
    proof: bool
    opens: bool
    notes: list[Child] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def rows_of(paper: Paper) -> list[Row]:
    layout, classed, rows = paper.layout, paper.classed, list[Row]()

    def owner(at: int) -> tuple[Unit | None, bool]:
        return (classed.proved[at][0], True) if at in classed.proved else (classed.stated.get(at), False)

    for (unit, proof), group in groupby(range(len(layout.sentences)), owner):
        depth = 0
        for number, at in enumerate(group):
            # A list or a display is not cut, as its halves could not be set.
            if not number or (layout.opens_paragraph(at) and depth <= 0):
                rows.append(Row([], unit, proof, not number))
            rows[-1].sentences.append(at)
            text = layout.text([at]).replace("{proof}", "")
            depth += text.count("\\begin{") - text.count("\\end{")
    return rows


def _text(say: AuditPassages, layout: Layout, row: Row) -> b.Blocks:
    unit, text = row.unit, say.words(layout.text(row.sentences))
    if row.opens and unit and unit.item and not row.proof and row.sentences[0] == unit.sentences[0]:
        return b.led((b.Styled("strong", (*say.prose.line(say.words(unit.name)), ".")),), say.prose(text))
    return say.prose(text)


def _holder(layout: Layout, rows: list[Row], finding: Finding) -> Row:
    """Of those that start by its line, the last that has its words, or else the last."""
    starts = ((layout.span(row.sentences[0]), row) for row in rows)
    before = [row for at, row in starts if at.file == finding.file and at.line <= finding.line] or rows[:1]
    words = quotation(finding.where)
    return next(
        (x for x in before[::-1] if words and words in squeezed(layout.text(x.sentences))), before[-1]
    )


def _finding(say: AuditPassages, finding: Finding) -> Child:
    tone: b.Tone = "plain" if finding.severity == "remark" else "bad"
    text = say.words(finding.text.removeprefix(f"{finding.where}: "))
    where = el("blockquote", say.prose.line(say.words(finding.where))) if finding.where else None
    who = el("span.quiet", f" says {say.author(finding.id)}") if finding.id else None
    return el("div.finding", b.Mark(tone, finding.severity), who, where, say.prose(text))


def _annotate(say: AuditPassages, paper: Paper, rows: list[Row]) -> dict[int, Assessment]:
    """Gives the result that each row opens, by the row's first sentence."""
    own, heads = defaultdict(list), dict[int, Assessment]()
    for row in rows:
        own[row.unit and row.unit.key].append(row)
    for key, result in say.referee.results.items():
        mine = own.get(key) or own.get(key.rpartition("#")[0])
        home = mine and next((row for row in mine if not row.proof), mine[0])
        home = home or _holder(
            paper.layout, rows, Finding("", "remark", "", "", "", result.file, result.line)
        )
        heads.setdefault(home.sentences[0], result)
        home.notes.append(el("p.verdict", say.ref(result.claim), " ", verdict_mark(result.verdict)))
        for finding in result.findings:
            # A proof that serves several results is filed under the first.
            served = [
                x for x in rows if any(u.key == key for u in paper.classed.proved.get(x.sentences[0], ()))
            ]
            near = sorted([*(x for x in mine or () if not x.proof), *served], key=lambda x: x.sentences)
            row = _holder(paper.layout, near or rows, finding)
            row.notes.append(_finding(say, finding))
            row.faults += [finding.severity] * (finding.severity != "remark")
    return heads


def page(scene: Scene) -> Iterator[Child]:
    say = scene.audit
    assert say
    paper = paper_of(scene.state, say.texts)
    yield el("h2.title", say.prose.line(printed(paper.manuscript.title)))
    if not (rows := rows_of(paper)):
        yield el("p.quiet", "This run is of format 1, which did not keep the paper's text.")
        return
    heads = _annotate(say, paper, rows)
    for row in rows:
        first = row.sentences[0]
        kind = "proof" if row.proof else "stated" if row.unit and row.unit.item else "prose"
        yield el(
            f"div.row.{kind}{'.faulty' if row.faults else ''}",
            el("div.words", _text(say, paper.layout, row)),
            el("div.margin", row.notes),
            data_key=first,
            data_result=heads[first].claim if first in heads else None,
        )
