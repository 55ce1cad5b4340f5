"""A formula or a sentence is printed as it was meant, or as its source, and never as another."""

import random
import re

import pytest

from albilich.kernel import objects as o
from albilich.reports import answers, breaking, formulas, latex_text, markdown
from albilich.reports import outline as b
from albilich.reports.prose import Prose


def printed(text, problem=""):
    """As Markdown, whose formulas are in the form that every format sets."""
    prose = Prose(problem, lambda _: None)
    return markdown.write(b.Outline("T", (), prose(text or prose.problem))).removeprefix("# T").strip()


@pytest.mark.parametrize(
    ("problem", "text", "expected"),
    [
        (r"\def\a{x_1}", r"$\frac\a2 \hat\a \sqrt[\a]\a$", r"$\frac{x_1}2 \hat{x_1} \sqrt[x_1]{x_1}$"),
        (r"\def\m{-1} \def\o{\overline}", r"$x^\m y_\o z$", r"$x^{-1} y_{\overline z}$"),
        (r"\newcommand\c[1]{#1^c}", r"$\c*$", "$*^c$"),
        (r"\DeclarePairedDelimiterX\i[2](){#1;#2}", r"$\i[\big]ab$", r"$\left( a;b\right)$"),
        (r"\def\Pr(#1){P_#1}", r"$\Pr(A)$", r"`\Pr(A)`"),
        (r"\renewcommand\phi{\phi_0}", r"$\phi$", r"`\phi`"),
        ("\\documentclass{a}\n\\def\\r{a}\n%\\def\\r{b}\n", r"$\r$", "$a$"),
        ("", r"\renewcommand\Re{\mathbb R} $\Re$ `\def\Im{1}` $\Im$", r"$\mathbb R$ `\def\Im{1}` $\Im$"),
        ("", r"We put \def\h{2} in $\h$.", r"We put `\def\h{2}` in $2$."),
        ("", r"$a\hspace{-9cm}-b\kern900pt c$", r"$a-b\hspace{4.00em} c$"),
        (r"\def\uses#1{\clist_map_inline:nn{#1}{}}", r"\uses{a}", r"\\uses{a}"),
        ("", "$a % or b\n+ c$", "`a % or b + c`"),
        ("", r"$\begin{aligned}[t]a\end{aligned}$", r"$\begin{aligned}a\end{aligned}$"),
        ("", r"$\href{x}{y}$ $\gdef\g{2}$ $\g$", r"`\href{x}{y}`  $2$"),
        ("", "$3 for $x$, $4-$5, and $y$7", r"\$3 for $x$, \$4-\$5, and $y$&#55;"),
        ("", "(a)_n b_{k} and __all__, _so_", r"(a)\_n b\_{k} and \_\_all\_\_, *so*"),
        ("", "Take x\n- y, or y\n+ 2 z", "Take x - y, or y + 2 z"),
        ("", "Two cases:\n- x is 1\n- y is 2", "Two cases:\n\n- x is 1\n- y is 2"),
        (
            "",
            r"{\'E}mile, \emph{\'e}t\'e, {\it so}, {1, 2}, \verb|\'e|",
            r"Émile, *é*té, *so*, {1, 2}, `\'e`",
        ),
        ("", "\\begin{verbatim}\n  $a$ \\item\n\\end{verbatim}", "```\n  $a$ \\item\n```"),
    ],
)
def test_it_is_printed_as_meant(problem, text, expected):
    assert printed(text, problem) == expected


def test_small_calligraphic_letters_are_ones_that_every_math_font_has():
    assert "".join(formulas.mathml(r"\mathcal{ho}\ell").itertext()) == "\u210e\U0001d45c\u2113"


def test_the_definitions_of_one_text_do_not_reach_another():
    prose = Prose("", lambda _: None)
    prose(r"\renewcommand\le{\ge} $a \le b$")
    assert prose.line(r"$a \le b$") == (b.Formula(r"a \le b"),)


def test_the_problem_is_numbered_as_tex_would_and_other_texts_go_on_from_it():
    problem = r"""\newtheorem{thm}{Theorem}[section] \newtheorem{lem}[thm]{Lemma} By \cref{l} in \S\ref{s}.
    \section{One}\label{s} \begin{thm} \begin{align} a \\ b \notag \\ c \label{c} \end{align} \end{thm}
    \begin{lem}[Key]\label{l} \begin{enumerate} \item x \item\label{i} y \end{enumerate} \end{lem}"""
    shown = printed("", problem)
    assert "By Lemma 1.2 in §1." in shown and "**Lemma 1.2 (Key).**" in shown
    assert re.findall(r"\\text\{\((\d)\)", shown) == ["1", "2"]
    text = r"""\begin{lemma}\label{m} $$u \tag{3}$$ \begin{equation}\label{e} v \end{equation} \end{lemma}
    See \eqref{c}, \ref{i}, \eqref{e}, Lemma \ref{m} and \ref{lost}."""
    assert printed(text, problem).endswith("See (2), 2, (4), Lemma A and lost.")


@pytest.mark.parametrize(
    "source",
    [
        r"""\begin{tikzcd} A \ar[r, hook, "f"] & B \\ C \arrow["g"', from=2-1, to=1-1] \end{tikzcd}""",
        r"\begin{tikzcd} A \rar[hook]{f} & B \\ C \arrow[swap]{u}{g} \end{tikzcd}",
        r"\xymatrix@C=1em{A \ar@{^{(}->}[r]^-f & B \\ C \ar[u]_{g}}",
    ],
)
def test_a_diagram_has_the_same_arrows_in_any_notation(source):
    arrows = re.findall(r"\\arrow\[(.*)\]", latex_text.diagram(source))
    assert arrows == ['from=1-1, to=1-2, hook, "{f}"', """from=2-1, to=1-1, "{g}"'"""]
    assert r"A & \overset{f}{\hookrightarrow} & B" in (array := formulas.checked(b.Formula(source)))
    assert r"{\Big\uparrow}{\scriptstyle g}" in array


def test_an_arrow_that_the_grid_cannot_show_is_spelled_out():
    assert r"{A} \xrightarrow{h} {C}" in formulas.checked(b.Formula(r"\xymatrix{A \ar@/^/[rr]^h & B & C}"))


@pytest.mark.parametrize(
    "body",
    [
        r"A \ar[r, /utils/exec=\input{x}] & B",
        r'A \ar[r, "\input{x}"] & B',
        r"|[execute at begin node=x]| A \ar[r] & B",
        r"A \ar[loop] & B",
        r"A \ar[l] & B",
    ],
)
def test_a_diagram_that_is_not_understood_is_shown_as_its_source(body):
    written = latex_text.formula(b.Formula(rf"\begin{{tikzcd}}{body}\end{{tikzcd}}"), False)
    assert written.startswith(r"\texttt{") and r"\input" not in written


@pytest.mark.parametrize(
    "part",
    ["(", r"\sin[", r"\lvert ", "{(}", "(x^)", r"(\text{)}", r"\bigl)", r"\not(", r"(\textstyle)", "⟨"],
)
def test_brackets_that_never_close_are_not_given_to_the_converter(part):
    assert formulas.checked(b.Formula(part * 20)) is None
    assert formulas.checked(b.Formula(part * 3 + "(" * 40 + ")" * 40)) is not None


PARTS = [
    *"ab1+=,-",
    "(a)",
    "x^2",
    r"\sin ",
    r"\frac{a+b}{c}",
    r"\left(a+1\right)^3",
    r"\text{so it is}",
    r"\not\in ",
]


@pytest.mark.parametrize("form", ["@", r"\sqrt{@}", "{@}_k"])
@pytest.mark.parametrize("seed", range(4))
def test_breaking_a_formula_keeps_every_sign_in_order(seed, form):
    def text(texts):
        return re.sub(
            r"[\s\u2061-\u2064]", "", "".join("".join(formulas.mathml(x).itertext()) for x in texts)
        )

    tex = form.replace("@", "".join(random.Random(seed).choices(PARTS, k=100)))
    assert text(breaking.displays(tex)) == text(breaking.pieces(tex)) == text([tex])
    assert max(map(breaking.width, breaking.displays(tex))) <= breaking.SHRUNK


@pytest.mark.parametrize(
    ("stance", "answer", "rest"),
    [
        ("disproves", "False. It fails at 7.", "It fails at 7."),
        ("disproves", "**The claim is false:** take 7.", "take 7."),
        ("proves", "True", ""),
        ("disproves", "False for odd n.", "False for odd n."),
        ("proves", "False. So it is.", "False. So it is."),
        ("answers", "True.", "True."),
    ],
)
def test_an_answer_does_not_repeat_its_stance(stance, answer, rest):
    route = o.Route(id="r", conclusion="c", stance=stance, answer=answer, plan="")
    assert answers.beyond_stance(route) == rest


def test_a_bare_subscript_in_an_answer_is_set():
    line = tuple(answers.indexed(("At b_17, by n_max in x_1.py",)))
    assert line == ("At ", b.Formula("b_{17}"), ", by n_max in x_1.py")
