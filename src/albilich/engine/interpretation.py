"""How the problem was read: what the harness finds in it with no model, and what an interpreter has said."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from math_core import LatexError, LatexToMathML

from albilich.errors import AlbilichError
from albilich.folding import plain_words
from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.literature.library import Library
from albilich.manuscript.read import from_text
from albilich.manuscript.records import Manuscript
from albilich.planning.interpretation import awaits_interpretation, interpretation_of
from albilich.planning.settings import settings_of
from albilich.reports import outline as b
from albilich.reports.describe import source_status
from albilich.reports.formulas import checked
from albilich.reports.prose import Prose
from albilich.tex.macros import definitions

_CITE = re.compile(r"\\cite[a-z]*\*?(?:\[[^\[\]]*\]){0,2}\{([^{}]*)\}")
_IDENTIFIER = re.compile(
    r"(?i)(?:arxiv[:\s]*|arxiv\.org/\w+/)(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})|\b(10\.\d{4,9}/[^\s{}]*\w)"
)
FRONT = 5_000
"""The characters of a document in which its own identifier is looked for."""


def _formulas(node: object) -> Iterator[b.Formula]:
    if isinstance(node, b.Formula):
        yield node
    elif isinstance(node, msgspec.Struct | tuple):
        for child in msgspec.structs.astuple(node) if isinstance(node, msgspec.Struct) else node:
            yield from _formulas(child)


def _is_unknown(name: str) -> bool:
    """To TeX's usual packages, as far as our typesetting knows them."""
    try:
        LatexToMathML(fancy_error=False).convert_with_local_state(f"\\{name}", displaystyle=False)
    except LatexError as error:
        return "Unknown command" in str(error) and checked(b.Formula(f"\\{name}{{1}}{{1}}")) is None
    return False


def _undefined_macros(problem: str) -> list[str]:
    prose, defined = Prose(problem, lambda _: None), {each.name for each in definitions(problem)}
    failing = (x.tex for x in _formulas(prose(prose.problem)) if checked(x) is None)
    names = dict.fromkeys(name for tex in failing for name in re.findall(r"\\(?:([a-zA-Z]+)|.)", tex))
    return [f"\\{name}" for name in names if name and name not in defined and _is_unknown(name)]


def _missing_papers(problem: str, manuscript: Manuscript, held: list[tuple[str, str, str]]) -> list[str]:
    """`held` has the id, the title and the first words of each document in the library."""

    def plain(text: str) -> str:
        return f" {' '.join(plain_words(text))} "

    keys = [x.key for x in manuscript.citations]
    keys += [key.strip() for keys in _CITE.findall(problem) for key in keys.split(",")]
    works = {key: f"[{key}] {manuscript.bibliography.get(key, '')}".strip() for key in keys}
    listed = " ".join(works.values())
    works |= {x[1] or x[2]: x[0] for x in _IDENTIFIER.finditer(problem) if (x[1] or x[2]) not in listed}

    def is_held(key: str, entry: str) -> bool:
        numbers = [x[1] or x[2] for x in _IDENTIFIER.finditer(entry)]
        return any(
            plain(key) == plain(id)
            or (len(title) > 10 and plain(title) in plain(entry))
            or any(plain(number) in plain(id) or number in front for number in numbers)
            for id, title, front in held
        )

    return [entry for key, entry in works.items() if not is_held(key, entry)]


def interpretation(state: State, library: Library) -> dict[str, Any]:
    problem, manuscript = state.the(o.Root, o.ROOT).text, Manuscript("")
    with suppress(AlbilichError):  # a problem need not be readable as a paper
        manuscript = from_text("problem", problem)
    cites = manuscript.citations or _CITE.search(problem) or _IDENTIFIER.search(problem)
    held = [
        (x.id, x.title, x.text[:FRONT]) for x in map(library.get, settings_of(state).library if cites else ())
    ]
    granted = (x for x in state.all(o.Source) if source_status(state, x.id) == "granted")
    # "Problem 17.3" is where it comes from.
    broken = (at for label, at in manuscript.dangling if not label.startswith(("problem-", "exercise-")))
    said = interpretation_of(state)
    return {
        "problem": problem,
        "granted": [{"id": x.id, "statement": x.statement} for x in granted],
        "undefined_macros": _undefined_macros(problem),
        "broken_references": list(dict.fromkeys(o.wording(at.text) for at in broken)),
        "missing_papers": _missing_papers(problem, manuscript, held),
        "interpretation": said and msgspec.json.decode(msgspec.json.encode(said)),
        "pending": awaits_interpretation(state),
    }
