"""A version of the paper as its files."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from albilich.manuscript.read import from_text
from albilich.manuscript.records import Manuscript
from albilich.paper import programs
from albilich.paper.bibliography import entries, key_of
from albilich.paper.credit import contributions
from albilich.paper.dossier import Dossier
from albilich.paper.draft import APPENDIX, CONTRIBUTIONS, Version
from albilich.paper.gate import Gate, rekeyed
from albilich.reports.latex import definitions
from albilich.reports.latex_text import text
from albilich.tex.paper import Load

TEX, BIB, SYMBOLS, CHECKS, PDF = "paper.tex", "references.bib", "symbols.tex", "checks.tex", "paper.pdf"


def preamble() -> str:
    return files(__package__).joinpath("preamble.tex").read_text("utf-8").rstrip()


def _body(version: Version, dossier: Dossier, writers: Sequence[str], gate: Gate) -> Iterator[str]:
    draft, keys = version.draft, {cited: key_of(cited, found) for cited, found in version.works.items()}

    def tex(words: str) -> str:
        return rekeyed(gate.tex(words), keys)

    short = f"[{{{tex(draft.short_title)}}}]" if draft.short_title else ""
    authors = [rf"\author{{{text(name)}}}" for name in dossier.wishes.authors] or [r"% \author{Your name}"]
    fields = {r"\subjclass[2020]": draft.msc, r"\keywords": draft.keywords}
    given = (f"{name}{{{tex(words).removesuffix('.')}}}" for name, words in fields.items() if words)
    yield "\n".join([rf"\title{short}{{{tex(draft.title)}}}", *authors, *given])
    yield r"\begin{document}"
    yield f"\\begin{{abstract}}\n{tex(draft.abstract)}\n\\end{{abstract}}"
    yield r"\maketitle"
    for section in draft.sections:
        yield rf"\section{{{tex(section.title)}}}\label{{sec:{section.id}}}"
        yield tex(section.text)
    yield rf"\section{{Disclosure}}\label{{{CONTRIBUTIONS}}}"
    yield contributions(draft, dossier, writers, gate)
    if dossier.programs:
        yield f"\\appendix\n\\section{{Computations}}\\label{{{APPENDIX}}}"
        yield from programs.appendix(dossier.programs)
    if version.works:
        yield f"\\bibliographystyle{{amsplain}}\n\\bibliography{{{BIB.removesuffix('.bib')}}}"
    yield "\\end{document}\n"


def sources(version: Version, dossier: Dossier, writers: Sequence[str]) -> dict[str, str]:
    """All that it takes to compile the paper, but for the marks."""
    gate = dossier.gate()
    body = "\n\n".join(_body(version, dossier, writers, gate))
    tex = "\n\n".join(filter(None, (preamble(), gate.definitions(), body)))
    return {TEX: tex, BIB: "\n".join(entries(version, gate)), SYMBOLS: definitions(body)}


def manuscript(load: Load) -> Manuscript:
    """As the audit reads it: without its own marks, and the same whether or not it has been compiled."""

    def source(name: str) -> str | None:
        return "" if name in (CHECKS, SYMBOLS) else None if name.endswith((".aux", ".bbl")) else load(name)

    return from_text(TEX, load(TEX) or "", source)
