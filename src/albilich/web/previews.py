"""A problem or a paper as it would be read, before there is a run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from albilich.audit.layout import Layout, Submission
from albilich.audit.preview import preview
from albilich.audit.report import as_printed
from albilich.engine.adding import UsersDraft
from albilich.engine.problem import opening, read_problem
from albilich.kernel import objects as o
from albilich.kernel.state import REVIEWS
from albilich.manuscript.read import read_manuscript
from albilich.manuscript.records import Manuscript
from albilich.reports import outline as b
from albilich.reports.markup import Child, el
from albilich.reports.passages import count
from albilich.reports.prose import Prose, printable
from albilich.tex.printed import printed
from albilich.web.starter import Kind

SHOWN = 40


def problem(text: str) -> Iterator[Child]:
    prose = Prose(text, lambda _: None)
    yield prose(prose.problem)
    if given := [prose(x.statement) for x in opening(text) if isinstance(x, o.Source)]:
        yield el("h3", "Taken as true"), b.bullets(given)


def _results(manuscript: Manuscript, found: dict[str, Any]) -> Iterator[Child]:
    prose, items = Prose(manuscript.macros, lambda _: None), {x.key: x for x in manuscript.items}
    results = [*found["claims"].values()]
    yield el(
        "h3", prose.line(printed(manuscript.title)), el("span.quiet", f" {count(len(results), 'result')}")
    )
    warnings = [*found["warnings"], *(f"The input {name} is missing." for name in found["missing"])]
    yield (el("p.warning", printable(warning)) for warning in warnings)
    for result in results[:SHOWN]:
        name = b.Styled("strong", (*prose.line(result["name"]), "." if result["proofs"] else " (no proof)."))
        yield b.led((name,), prose(as_printed(result["statement"], items)))
    if not results:
        yield prose(manuscript.body.text[: o.MAX_TEXT // 8])


def of_file(kind: Kind, source: Path) -> Child:
    if kind in ("problem", "topic"):
        return problem(read_problem(source))
    manuscript = read_manuscript(source)
    found = preview(Layout(Submission(manuscript)), REVIEWS, None)
    if kind == "draft":
        return el("h3", "The problem"), problem(UsersDraft(source).problem()), _results(manuscript, found)
    cost = "The audit takes roughly {tasks} tasks and {tokens:,} tokens.".format_map(found["estimate"])
    return el("p.quiet", cost), _results(manuscript, found)
