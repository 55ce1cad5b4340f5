"""Text from a model, a problem or a bibliography has no power in the paper."""

import re
import subprocess

import pytest
from bench import require
from hypothesis import given, settings
from hypothesis import strategies as st
from paper.desk import needs_tex

from albilich.kernel.objects import Reference
from albilich.paper.bibliography import entries
from albilich.paper.build import build, defined
from albilich.paper.document import sources
from albilich.paper.dossier import Dossier, Wishes
from albilich.paper.draft import Draft, Section, Version
from albilich.paper.gate import Gate
from albilich.tex.bibtex import bibtex

MACROS = r"""\newcommand{\swap}[2]{#2#1} \newcommand{\read}{\input{x}} \newcommand{\open}[1]{\begin{#1}}
\def\again{\again} \newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}} \def\label#1{#1}
\newcommand{\pair}[2][x]{(#1,#2)} \DeclarePairedDelimiter{\abs}{\lvert}{\rvert} \let\epsilon\varepsilon
\newcommand{\R}{\ensuremath{\mathbb{R}}}"""


@pytest.mark.parametrize(
    "text",
    [
        r"\input{x}",
        r"\csname input\endcsname",
        r"\begin{input}{x}\end{input}",
        r"\begin {input}",
        r"^^5cinput x",
        r"\swap\begin{center}{input}\end{center}",
        r"\read",
        r"\open{input}",
        r"\again",
        r"\end{document}",
        "a % hidden",
        "a \\\\% hidden",
        "open {",
        "} {",
        "$x",
        "x\\",
        r"$\phantom{n > 0}$",
        r"a\\[-9cm] b",
        r"\ref{\input}",
        r'\begin{tikzcd} A \arrow[r, "\input{x}"] & B \end{tikzcd}',
        r"\cite\emph",
        r"\newcommand{\a}{b}",
        "群",
    ],
)
def test_power_is_refused(text):
    assert Gate(MACROS).faults(text)


def document(text, problem="", works=None):
    draft = Draft(title="T", abstract="A.", sections=(Section("s", "S", text),))
    dossier = Dossier(Wishes(), problem, (), (), (), (), {}, "", "", taken=defined(Gate(problem).names))
    files = sources(Version(draft, works or {}), dossier, ["w"])
    return files | {"checks.tex": ""}


def test_ordinary_mathematics_passes_and_compiles():
    needs_tex()
    text = r"""Poincar{\'e}, Erd\H{o}s and Erdoğan~-- 5\%. \be \pair{y} = \abs{\epsilon} ≤ 1 \ee $a$$b$
    \begin{align*} a &= \sum_{\substack{i<j\\ j}} 1 \\[2pt]
    \intertext{so} b &= \begin{cases} 1 & \text{if $x$} \end{cases}
    \end{align*} \begin{enumerate}\item[(a)] One.\end{enumerate} \[ \{ \mathbb{1} \} \]
    \[ \begin{tikzcd} \R \arrow[r, "f"] & B \end{tikzcd} \]"""
    assert Gate(MACROS).faults(text) == []
    files = document(text, MACROS)
    assert r"\newcommand{\pair}[2][{x}]" in files["paper.tex"] and r"\input{x}" not in files["paper.tex"]
    assert r"\mathbb{1}" not in files["paper.tex"] and r"\newcommand{\R}" in files["paper.tex"]
    require("tikz-cd", subprocess.run(["kpsewhich", "tikz-cd.sty"], capture_output=True).stdout)
    assert build(files, final=False)[1:] == ("", ())


def test_a_problem_may_take_any_short_or_common_name_for_a_macro():
    needs_tex()
    names = [*map(chr, range(65, 91)), *map(chr, range(97, 123))]
    names += [
        x * 2 for x in names
    ] + "span Form Hat email div Re Im deg rank eps norm set id im ord vec not".split()  # noqa: SIM905
    problem = "".join(rf"\newcommand{{\{name}}}{{x}}" for name in names)
    assert build(document(" ".join(f"$\\{name}$" for name in names), problem), final=False).error == ""


def test_a_bibliography_entry_holds_only_text():
    needs_tex()
    given = r"""@online{K+1, author={M{\"u}ller, A. and Łoś, J.}, title={On $L^2$ \& 5% of \input{x}},
      note={see a_b, \url{https://example.org/a_b}}, date={2020-01-02}}"""
    works = {"K+1": Reference("K+1", "bib", "K+1", given)}
    files = document(r"\cite{K+1}", works=works)
    assert r"\input" not in files["references.bib"] and "year = {2020}" in files["references.bib"]
    assert r"\url{https://example.org/a_b}" in files["references.bib"]
    assert build(files).error == ""
    retracted = {"K+1": Reference("K+1", "retracted", "K+1", given)}
    assert "retracted" in "".join(
        entries(Version(Draft(title="T", abstract="A", sections=()), retracted), Gate())
    )


def test_a_preprints_number_is_printed_and_is_shown_to_the_editor():
    works = {"K": Reference("K", "bib", "K", "@misc{K, title={T}, eprint={2401.00001}}")}
    [entry] = entries(Version(Draft(title="T", abstract="A", sections=()), works), Gate())
    assert "note = {arXiv:2401.00001}" in entry and "2401.00001" in bibtex(entry, {"K"})["K"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"\\{}$%^ a\n", "input", r"\swap", r"\pair", r"\begin", "{center}", r"\end"]))
)
def test_whatever_passes_is_balanced_and_reads_nothing(pieces):
    gate, text = Gate(MACROS), "".join(pieces)
    if not gate.faults(text):
        tex = re.sub(r"\\[\\{}%^]", " ", gate.tex(text))
        assert tex.count("{") == tex.count("}") and not any(x in tex for x in (r"\input", "%", "^^"))
