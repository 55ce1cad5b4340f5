"""The HTML, TeX and PDF reports, built with the real programs."""

import re
import shutil
import subprocess
import sys
from itertools import combinations

import pypdfium2
import pytest
from bench import require
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from reports import samples

from albilich import AlbilichError
from albilich.reports import latex_signs, pdf
from albilich.reports.layout import lay_out

AWKWARD = r"""
Signs # $ % & _ ^ ~ \ { } < > | "q" and ∞ ≤ β², Erdős, 群, 😀.

$β ∈ Ω$, $\unknown{x}$, $x^\max$, $\text{a_b}$, $\frac{1}$, $a & b$, $\begin{pmatrix} 1 \\ [2] \end{pmatrix}$

\begin{align} a &= b \tag{1} \\ c &= \begin{cases} 1 & \text{if $x$} \end{cases} \end{align}

| [a] | $|x|$ |
|---|---|
| [b] | $$y$$ |

- [a]
  - b
    1. c
       - d
         - e
           > f

```
\end{verbatim} \end{listing} $ ^^5c
```
"""


def text_of(data):
    return " ".join(
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)).split()
    )


def pdflatex(run, folder):
    """Allowed to run commands, so that only the report itself keeps it from doing so."""
    require("pdflatex", shutil.which("pdflatex"))
    (folder / "report.tex").write_bytes(run.report("tex"))
    command = ["pdflatex", "-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "report.tex"]
    for _ in range(2):
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120
        )
        assert done.returncode == 0, done.stdout[-2000:]
    assert "undefined" not in done.stdout
    return (folder / "report.pdf").read_bytes()


def typst(run, _):
    return run.report("pdf")


@pytest.mark.parametrize("build", [pdflatex, typst])
def test_an_unsolved_run_is_printed_with_its_references(make, tmp_path, build):
    bench = make(samples.PROBLEM)
    samples.unsolved(bench)
    text = text_of(build(bench.run, tmp_path))
    assert "Not solved" in text and "By Lemma 2 and [2], since" in text
    assert re.search(r"\[2\].{0,150}a\. korselt", text.lower().split("references")[-1])
    assert "\\" not in text


@pytest.mark.parametrize("build", [pdflatex, typst])
def test_awkward_text_breaks_no_build(bench, tmp_path, build):
    samples.argued(bench, AWKWARD, *samples.ATTACKS, "The end.")
    text = text_of(build(bench.run, tmp_path))
    assert r"\unknown{x}" in text and r"\end{listing}" in text and "The end." in text
    assert "pmatrix" not in text


@pytest.mark.parametrize("build", [pdflatex, typst])
def test_model_text_reads_no_file_and_runs_no_command(make, tmp_path, build):
    secret = tmp_path / "secret.tex"
    secret.write_text("swordfish")
    commands = [
        r"\input{secret}",
        r"^^5cinput{secret}",
        r"\csname input\endcsname{secret}",
        r"\begin{input}secret \end{input}",
        r"\immediate\write18{touch made}",
        r"\steal",
        f'"); read("{secret}"); ("',
        '#read("secret.tex")',
    ]
    forms = ["{}", "${}$", r"$\text{{{}}}$", "$${}$$", "`{}`", "```\n\\end{{verbatim}}\n{}\n```"]
    bench = make(r"\newcommand{\steal}{\input{secret}} Is it so? \input{secret}")
    samples.argued(bench, *(form.format(command) for form in forms for command in commands))
    text = text_of(build(bench.run, tmp_path))
    assert r"\input{secret}" in text and "swordfish" not in text
    assert not (tmp_path / "made").exists()


def test_every_listed_symbol_compiles(bench, tmp_path):
    symbols, _ = latex_signs.listed()
    samples.argued(bench, *(f"$\\{name}$" for name in symbols), " ".join(latex_signs.symbols()))
    pdflatex(bench.run, tmp_path)
    assert r"\char92" not in (tmp_path / "report.tex").read_text()


def test_a_formula_that_typst_refuses_costs_only_itself(bench, monkeypatch):
    equation = pdf.equation
    monkeypatch.setattr(pdf, "equation", lambda tree: equation(tree).replace("sqrt(", "missing("))
    samples.argued(bench, r"$\sqrt2$ and $\frac12$")
    text = text_of(typst(bench.run, None))
    assert r"\sqrt2" in text and "frac" not in text


def test_a_pdf_without_typst_names_the_pip_of_this_python(bench, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(AlbilichError, match=re.escape(f"{sys.executable} -m pip install typst")):
        bench.run.report("pdf")


def test_the_html_stands_alone_and_every_link_lands(make):
    bench = make(samples.PROBLEM)
    samples.unsolved(bench)
    page = BeautifulSoup(bench.run.report("html"), "html.parser")
    assert not page.select("script, link, [src], .unset")
    ids = [tag["id"] for tag in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {tag["href"] for tag in page.select("[href]")} <= {f"#{id}" for id in ids}
    looks = {node["href"]: node["class"][1] for node in page.select("a.node")}
    assert looks == {
        "#root": "root",
        "#main": "reduced",
        "#squarefree": "verified",
        "#carmichael": "verified",
        "#three-primes": "conditional",
        "#no-large": "ready",
        "#guess": "refuted",
        "#given-1": "source",
        "#korselt": "recalled",
    }


@given(st.lists(st.sets(st.integers(1, 11), max_size=3), min_size=12, max_size=12))
def test_no_two_nodes_overlap_even_with_cycles(edges):
    places = lay_out({str(node): [*map(str, sorted(others))] for node, others in enumerate(edges)}).places
    assert len(places) == 12
    assert all(abs(a[0] - b[0]) > 0.999 for a, b in combinations(places.values(), 2) if a[1] == b[1])


def test_a_very_deep_chain_is_laid_out_in_order():
    places = lay_out({str(n): [str(n + 1)] * (n < 2999) for n in range(3000)}).places
    assert [layer for _, layer in places.values()] == list(range(3000))
