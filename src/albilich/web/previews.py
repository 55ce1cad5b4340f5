"""A problem or a paper as it would be read, before there is a run."""

from collections.abc import Iterator
from pathlib import Path

from albilich.audit.layout import Layout, Submission
from albilich.audit.preview import preview
from albilich.audit.report import as_printed
from albilich.engine.problem import opening
from albilich.kernel import objects as o
from albilich.kernel.state import REVIEWS
from albilich.manuscript.read import read_manuscript
from albilich.reports import outline as b
from albilich.reports.markup import Child, el
from albilich.reports.passages import count
from albilich.reports.prose import Prose, printable
from albilich.tex.printed import printed

SHOWN = 40


def problem(text: str) -> Iterator[Child]:
    prose = Prose(text, lambda _: None)
    yield prose(prose.problem)
    if given := [prose(x.statement) for x in opening(text) if isinstance(x, o.Source)]:
        yield el("h3", "Taken as true"), b.bullets(given)


def paper(source: Path) -> Iterator[Child]:
    manuscript = read_manuscript(source)
    found, prose = (
        preview(Layout(Submission(manuscript)), REVIEWS, None),
        Prose(manuscript.macros, lambda _: None),
    )
    items, results, cost = (
        {x.key: x for x in manuscript.items},
        [*found["claims"].values()],
        found["estimate"],
    )
    yield el("h3", prose.line(printed(manuscript.title)))
    size = f"Roughly {cost['tasks']} tasks and {cost['tokens']:,} tokens."
    yield el("p.quiet", f"{count(len(results), 'result')} set out. {size}")
    warnings = [*found["warnings"], *(f"The input {name} is missing." for name in found["missing"])]
    yield (el("p.warning", printable(warning)) for warning in warnings)
    for result in results[:SHOWN]:
        name = b.Styled("strong", (*prose.line(result["name"]), "." if result["proofs"] else " (no proof)."))
        yield b.led((name,), prose(as_printed(result["statement"], items)))
    if not results:
        yield prose(manuscript.body.text[: o.MAX_TEXT // 8])
