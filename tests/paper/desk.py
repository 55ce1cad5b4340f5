"""A solved run, and scripted workers who write and check its paper."""

import itertools
import re
import shutil
import subprocess

from bench import Bench, approval, require, route

from albilich import Run

PROBLEM = r"""\newcommand{\Z}{\mathbb{Z}} \DeclareMathOperator{\ord}{ord} \renewcommand{\H}{\mathcal{H}}
Is $n^2 + n$ even for every $n \in \Z$?"""
BIB = """@string{aw = "Addison-Wesley"}
@book{GKP, author={Graham, Ronald and Knuth, Donald and Patashnik, Oren},
  title={Concrete Mathematics}, publisher=aw, year={1994}}
@article{other, author={Roe, Jane}, title={Unrelated}, journal={J}, year=2000}
"""
PAPER = r"""Check the history.

## Title
The parity of $n^2+n$

## Abstract
We show that $n^2+n$ is even for every integer $n$. The result is classical.

## Keywords
Parity

## Section intro
title: Introduction
The question is old \cite[Chapter 4]{knuth}, and was known to Erdős \cite{Erdos50}.
\begin{theorem}\label{thm:main}
For every $n \in \Z$, the number $n^2+n$ is even.
\end{theorem}

## Section proof
title: The proof
\begin{lemma}\label{lem:parity}
One of two consecutive integers is even.
\end{lemma}
\begin{proof}
The residues modulo $2$ alternate, as in $\H$.
\end{proof}
\begin{proof}[Proof of Theorem~\ref{thm:main}]
We have
\begin{equation}\label{eq:factor}
n^2+n = n(n+1).
\end{equation}
One factor in \eqref{eq:factor} is even by Lemma~\ref{lem:parity}.
\end{proof}

## Reference knuth
author: Graham, R. and Knuth, D. and Patashnik, O.
title: Concrete Mathematics
year: 1994

## Reference Erdos50
author: Erdős, Paul
title: On Parity & Ångström's $p$-adic sums
journal: Some Journal
year: 1950
"""


def needs_tex():
    require("pdflatex", all(map(shutil.which, ("pdflatex", "bibtex"))))


def solved(folder, argument="The residues alternate.", bench=None):
    bench = bench or Bench(folder / "even.albilich", PROBLEM)
    claims = [
        {"id": "main", "statement": r"For every $n \in \Z$, $n^2 + n$ is even."},
        {"id": "parity", "statement": "One of two consecutive integers is even.", "credit": "Euclid, IX"},
    ]
    proofs = [
        {"proves": "main", "argument": "Factor, and use [@parity]."},
        {"proves": "parity", "argument": argument},
    ]
    bench.add(worker="ann", claims=claims, inferences=proofs, routes=[route("main")])
    bench.approve()
    assert bench.outcome == "solved"
    return bench


def agreement(task, **relations):
    """An editor who finds each statement to be the claim that its label names."""
    labels = re.findall(r"(?m)^(\S+) \(", task.packet.rpartition("# Your task")[2])
    results = [
        {
            "label": x,
            "relation": relations.get(x, "same"),
            "claims": [x.split(":")[1]],
            "text": "It lacks $n>0$.",
        }
        for x in labels
    ]
    return {"summary": "Compared.", "results": results}


def usual(task):
    if task.role == "expositor":
        return "Nothing to change.\n\n## Keywords\nParity" if "# The present draft" in task.packet else PAPER
    return agreement(task) if task.role == "editor" else approval(task)


class Desk:
    def __init__(self, bench, **wishes):
        self.bench, self.folder, self.names = bench, bench.path.parent / "out", itertools.count(1)
        self.found = self.paper(**wishes)
        self.run = Run.open(self.folder / "paper.albilich")

    def paper(self, **wishes):
        self.found = self.bench.run.paper(self.folder, **wishes)
        return self.found

    def take(self, role=None):
        return self.run.next_task(f"w{next(self.names)}", role)

    def work(self, reply=lambda task: None):
        """`reply` gives those that are not the usual ones. Returns the tasks."""
        done = []
        while task := self.take():
            self.run.submit(task.token, reply(task) or usual(task))
            done.append(task)
            assert len(done) < 100
        assert self.run.check()["valid"]
        self.paper()
        return done

    def read(self, name="paper.tex"):
        return (self.folder / name).read_text("utf-8")

    def pages(self):
        """The text of the paper, compiled as its author would."""
        import pypdfium2

        needs_tex()
        copy = shutil.copytree(self.folder, self.folder.with_name(f"compiled-{next(self.names)}"))
        latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
        for command in (latex, ["bibtex", "paper"], latex, latex):
            done = subprocess.run(command, cwd=copy, capture_output=True, text=True, errors="replace")
            assert done.returncode == 0, done.stdout[-2000:]
        assert "undefined" not in done.stdout
        pages = pypdfium2.PdfDocument(copy / "paper.pdf")
        return " ".join(
            " ".join(x.get_textpage().get_text_range() for x in pages).replace("\ufffe", "").split()
        )
