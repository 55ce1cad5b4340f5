"""Reading a model's text, and writing it out again without giving it any power."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reports.samples import ATTACKS

from albilich.reports import formulas, markdown
from albilich.reports import outline as b
from albilich.reports.markup import group
from albilich.reports.prose import Prose

MACROS = r"""
\newcommand{\Z}{\mathbb Z} \newcommand\pair[2][0]{(#1,#2)} \def\abs#1{\lvert#1\rvert}
\DeclareMathOperator*{\rk}{rk} \newcommand{\loop}{\loop\loop} \newcommand{\name}{the $x$ rule}
"""
HARMLESS = {"p", "em", "strong", "code", "pre", "ul", "ol", "li", "blockquote"}
HARMLESS |= {"table", "thead", "tbody", "tr", "th", "td"}
read = Prose(MACROS, lambda id: b.Ref(id, "Lemma 1") if id == "a" else None)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (r"$a_1 * b_2$ and \(c_*\)", (b.Formula("a_1 * b_2"), " and ", b.Formula("c_*"))),
        ("So\n$$\nx\n= y\n- z\n$$\nholds", ("So", " ", b.Formula("x\n= y\n- z", True), "holds")),
        (r"\[a \\[2pt] b\]", (b.Formula(r"a \\[2pt] b", True),)),
        (r"$\text{if $x$}$", (b.Formula(r"\text{if $x$}"),)),
        ("It costs $5 or $6.", ("It costs $5 or $6.",)),
        ("`$x$ [@a]`", (b.Code("$x$ [@a]"),)),
        ("[G:H](x)", ("[G:H](x)",)),
        ("By [@a]; [@b]", ("By ", b.Ref("a", "Lemma 1"), "; ", "[@b]")),
        (r"$x \overset{[@a]}= y$", (b.Formula(r"x \overset{\text{Lemma 1}}= y"),)),
        (r"$\abs x\Z\pair1\pair[a]{b}$", (b.Formula(r"\lvert x\rvert\mathbb Z(0,1)(a,b)"),)),
        (r"$\rk A, \Zeta$", (b.Formula(r"\operatorname*{rk} A, \Zeta"),)),
        (r"$\loop$", (b.Formula(r"\loop", exact=False),)),
        (r"\name.", ("the ", b.Formula("x"), " rule.")),
        (r"\textbf{Erd\H{o}s }--", (b.Styled("strong", ("Erdős",)), "--")),
    ],
)
def test_a_line(text, line):
    assert read(text) == (b.Paragraph(line),)


@pytest.mark.parametrize(
    ("problem", "tex", "expanded"),
    [
        (r"\let\eps\varepsilon", r"\eps", r"\varepsilon"),
        (r"\let\old\phi \let\phi=\varphi \let\varphi\old", r"\phi\varphi", r"\varphi\phi"),
        (r"\def\a{x} \providecommand\a{y} \let\b\a \gdef\a{z}", r"\a\b", "zx"),
        (r"\DeclarePairedDelimiter\set\{\}", r"\set[\big]{x}", r"\left\{ x\right\}"),
        (r"\NewDocumentCommand\f{m m}{#1\\#2\#1}", r"\f ab", r"a\\b\#1"),
        (r"\def\f(#1,#2){#1+#2}", r"\f(a,b)", r"\f(a,b)"),
        (r"\NewDocumentCommand\f{O{2}}{x^#1}", r"\f", r"\f"),
        (r"\let\mathcal\relax", r"\mathcal A", r"\mathcal A"),
        (r"\def\f#1{[#1]}", r"{\f}", r"{\f}"),
        (r"Use \def or \\let \b x. \newcommand\a{ \def\c{y}", r"\a\b\c", r"\a\b y"),
    ],
)
def test_a_macro_is_expanded_rightly_or_not_at_all(problem, tex, expanded):
    (formula,) = Prose(problem, lambda _: None).line(f"${tex}$")
    assert formula.tex == expanded
    assert formula.exact == (tex != expanded or "mathcal" in tex)


def test_a_macro_brings_in_no_unprintable_character():
    prose = Prose("\\def\\a{\ue0007\ue001\u202e}", lambda _: None)
    assert prose(r"\a") == (b.para("\ufffd7\ufffd\ufffd"),)


def test_a_product_is_not_emphasis():
    assert "".join(read("2*a*b and G^* or H^*")[0].content) == "2*a*b and G^* or H^*"


def test_tex_lists_nest():
    text = r"\begin{enumerate} \item a \begin{itemize}\item b\end{itemize} \item c \end{enumerate} d"
    inner = b.Items(((b.para("b"),),))
    assert read(text) == (b.Items(((b.para("a"), inner), (b.para("c"),)), 1), b.para("d"))


def test_a_listing_is_kept_as_it_is():
    code = "if x:\n    y = '$a$ \\textbf{b} [@a]'"
    assert read(f"```python\n{code}\n```") == (b.Listing(code),)


@pytest.mark.parametrize(
    "tex",
    [
        r"x \tag{*}",
        r"\begin{equation}\label{eq_a} \begin{split} a &= b \\[6pt] &= c \end{split}\end{equation}",
        r"\begin{eqnarray*} a &=& b \nonumber \end{eqnarray*}",
        r"\sum_{\substack{a \\ b}} \widetilde X \mbox{ for $x$ in \(y\)} \eqref{eq_a} 5%",
    ],
)
def test_common_tex_is_typeset(tex):
    assert formulas.checked(b.Formula(tex, True)) is not None


@pytest.mark.parametrize(
    "tex", [r"\unknown", r"\frac{1}", "x^a^b", r"\sqrt" * 1100 + "x", "x" * 41000], ids=len
)
def test_what_cannot_be_typeset_is_shown_as_its_source(tex):
    assert BeautifulSoup(group(read(f"${tex}$ b")), "html.parser").text == f"{tex} b\n".strip()


def check_inert(text):
    blocks = read(text)
    written = markdown.write(b.Outline("T", (), blocks)).removeprefix("# T")
    # A viewer that allows HTML and knows no TeX is the one that could be fooled.
    viewed = BeautifulSoup(MarkdownIt("commonmark").enable("table").render(written), "html.parser")
    assert {tag.name for tag in viewed.find_all()} <= HARMLESS, written
    page = BeautifulSoup(group(blocks), "html.parser")
    for tag in page.find_all():
        assert tag.name in HARMLESS | {"span", "div", "wbr"} or tag.name == "math" or tag.find_parent("math")
        assert not any(name in ("href", "src", "id") or name.startswith("on") for name in tag.attrs)


@pytest.mark.parametrize("text", [*ATTACKS, "\n\n".join(ATTACKS), "*" * 3000 + "a" + "*" * 3000], ids=len)
def test_model_text_is_never_markup(text):
    check_inert(text)


PIECES = [
    *"`$*_\\|[]()<>#!-=~:{}& \n\ue000\ue002",
    *("\n\n", "```", "$$", r"\(", r"\)", r"\[", r"\]", "> ", "- ", "1. ", "    ", "''", "a", "\r"),
    *("<b>", "[a](b)", "![a](b)", "# a", "\n|-|\n", r"\textbf{", r"\item ", r"\begin{itemize}", r"\text{"),
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_no_mixture_of_delimiters_is_markup(text):
    check_inert(text)
