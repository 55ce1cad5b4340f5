"""What is on the compiled pages: their text, their fonts and the places of their characters."""

import ctypes
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from importlib.util import find_spec
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
import pytest
from bench import Bench, require
from reports import samples
from web import chromium

from albilich.reports import formats
from albilich.reports import outline as b
from albilich.reports.prose import Prose
from albilich.web.server import Dashboard

PROBLEM = r"""\documentclass{amsart}
\newtheorem{conj}{Conjecture} \let\vp\varphi \DeclarePairedDelimiter\floor\lfloor\rfloor
\newcommand{\jac}[2]{\genfrac{(}{)}{}{}{#1}{#2}} \newcommand\first{y_1}
% \renewcommand\first{z}
\begin{document}
After L{\'e}vy, \AA{}berg, G\"ung\"or, \c{S}ent\"urk and Da\u{g}, let
\begin{equation}\label{eq:phi} \vp(n) = \floor[\Big]{n/2}. \end{equation}
\begin{conj}\label{c} Only $n = 4$ satisfies~\eqref{eq:phi}. \end{conj} Settle Conjecture~\ref{c}.
\end{document}"""
NOTATION = r"""
$\varinjlim_k \jac ab \frac\first2 \mathds{1}$
$\left[\begin{smallmatrix} p & q \\ r & s \end{smallmatrix}\right]$,
$\begin{dcases} u & v \end{dcases} \mathop{\mathrm{Res}}\limits_0$
$\operatorname{\mathbb{E}} \textit{Set} \sideset{}{'}\sum$
\begin{align*} a &= b \intertext{whence, for $t$,} c &\not\implies d \end{align*}
\begin{tabular}{l|r} order & $|H|$ \\ \hline even & 4096 \end{tabular}
\[\begin{tikzcd} P \arrow[r, "\pi", two heads] \arrow[d, "j"'] & Q \\ R \end{tikzcd}\]
\[\xymatrix{U \ar@{-->}[r]^w & V}\] \[\begin{CD} K @>k>> L \end{CD}\]
Phạm, Trần, Kęstutis, Đurić, Ляпунов and 5 ≢ 6.
"""
BIG = str(7**400)
SUM = " + ".join(f"{1000 + n} z^{{{n}}}" for n in range(60))
CODE = "def outer():\n    if deep:\n        return '--'"
LONG = [
    f"In words {BIG}, as code `{BIG}`, and ${BIG}$.",
    rf"$${BIG}$$ ${SUM}$ $${SUM}$$ $$\frac{{{SUM}}}{{\pi}}$$ $\sqrt{{{SUM}}}$ $$\left({SUM}\right)^\pi$$",
    rf"\begin{{align}} f &= {SUM} \\ &= g \end{{align}} $$\begin{{cases}} {SUM} & \pi \end{{cases}}$$",
    r"\begin{align*}" + r"\\".join(f"w &= {5000 + n}" for n in range(80)) + r"\end{align*}",
    rf"$\unknown {BIG}$",
    f"```\n{CODE}\n{BIG}\n```",
    "|" + "|".join("abcdefghijklmnop") + "|\n" + "|-" * 16 + "|\n|" + "|".join(str(9**n) for n in range(16)),
    f"- - > |n|value|\n    > |-|-|\n    > |{'W' * 60}|${BIG}$|",
    "|n|square|\n|-|-|\n" + "\n".join(f"|{n}|{n * n}|" for n in range(100, 170)),
    "|n|story|\n|-|-|\n|1|" + "it goes on 8 " * 500 + "|",
]
MARGIN = 60


class Sign(NamedTuple):
    text: str
    page: int
    box: tuple[float, float, float, float]
    font: str


def compiled(format, texts, folder):
    prose = Prose(PROBLEM, lambda _: None)
    blocks = tuple(block for text in texts for block in prose(prose.problem if text is PROBLEM else text))
    written = formats.render(b.Outline("Title", (), blocks), format)
    if format == "pdf":
        return pypdfium2.PdfDocument(written)
    require("pdflatex", shutil.which("pdflatex"))
    if format == "tex" and folder.name == "bare":
        written = written.replace(b"\\IfFileExists{", b"\\IfFileExists{missing-")
    (folder / "it.tex").write_bytes(written)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "it.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Missing character" not in (folder / "it.log").read_text(errors="replace")
    return pypdfium2.PdfDocument(folder / "it.pdf")


def signs(document):
    found, name = [], ctypes.create_string_buffer(100)
    for number, page in enumerate(document):
        text = page.get_textpage()
        for index in range(text.count_chars()):
            pypdfium2.raw.FPDFText_GetFontInfo(text.raw, index, name, 100, None)
            if (sign := chr(pypdfium2.raw.FPDFText_GetUnicode(text.raw, index))).strip():
                found.append(Sign(sign, number, text.get_charbox(index), name.value.decode().lower()))
    return found


def joined(found):
    return unicodedata.normalize(
        "NFKC", "".join(sign.text for sign in found).encode("utf-16", "surrogatepass").decode("utf-16")
    )


@pytest.fixture(scope="module", params=["tex", "pdf"])
def long(request, tmp_path_factory):
    document = compiled(request.param, LONG, tmp_path_factory.mktemp("long"))
    return document[0].get_size(), signs(document)


def test_nothing_leaves_the_page_or_is_too_small_to_read(long):
    (width, height), found = long
    assert [x for x in found if x.box[0] < MARGIN or x.box[2] > width - MARGIN] == []
    assert [x for x in found if x.box[1] < 20 or x.box[3] > height - 20] == []
    assert min(x.box[3] - x.box[1] for x in found if x.text.isdigit()) > 2.5


def test_no_digit_is_lost_or_overprinted(long):
    _, found = long
    written = Counter(re.findall(r"\d", "".join(LONG)))
    assert not written - Counter(sign.text for sign in found)
    digits = sorted((x.page, round(x.box[1]), x.box[0], x.box[2]) for x in found if x.text.isdigit())
    assert [a for a, z in pairwise(digits) if a[:2] == z[:2] and z[2] < a[3] - 1] == []
    assert all(str(9**n) in joined(found) for n in range(16))


def test_code_keeps_its_indentation_and_its_signs(long):
    text = "".join(sign.text for sign in long[1])
    outer, middle, inner = (long[1][text.index(x)].box[0] for x in ("defouter", "ifdeep", "return'--'"))
    assert middle - outer > 15 and inner - middle == pytest.approx(middle - outer, abs=1)


@pytest.mark.parametrize(("format", "name"), [("tex", "full"), ("tex", "bare"), ("pdf", "full")])
def test_notation_is_set_and_not_shown_as_source(tmp_path, format, name):
    (tmp_path / name).mkdir()
    text = joined(signs(compiled(format, [PROBLEM, NOTATION], tmp_path / name)))
    assert not re.search(r"\\|U\+|begin|eq:phi|tikz|matrix", text)
    for words in (
        "(1)Conjecture1.",
        "satisfies(1).",
        "SettleConjecture1.",
        "whence,fort,",
        "even4096",
        "Ляпунов",
    ):
        assert words in text
    assert "y12" in text and set("PQRπjUVwKLk") <= set(text)
    if name == "full":
        assert "Lévy,Åberg,Güngör,ŞentürkandDağ," in text and "Phạm,Trần,Kęstutis," in text


def test_tex_takes_no_letter_from_a_font_that_lacks_it(tmp_path):
    text = (
        r"$\mathbb{1} \mathbb{F_q} \mathcal{Ext} \mathscr{Ab} {\cal Ob} \mathcal{7} \mathfrak{\Gamma}$ "
        + "\U0001d7d9 \U0001d4c0"
    )
    found = signs(compiled("tex", [text], tmp_path))
    only_capitals = [sign.text for sign in found if re.search("msbm|cmsy|rsfs|eus[mb]|eufm", sign.font)]
    assert only_capitals == list("FEAO")
    assert re.search("1+Fq+ExtAbOb7Γ1+k", joined(found))


def test_the_report_and_the_dashboard_set_it_all_within_the_window(tmp_path):
    require("chromium", chromium.PROGRAM and find_spec("playwright"))
    bench = Bench(tmp_path / "run.albilich", PROBLEM)
    samples.argued(bench, "Plainly.", statement="\n\n".join([NOTATION, *LONG[:4], *LONG[5:8]]))
    (tmp_path / "report.html").write_bytes(bench.run.report("html"))
    # Whatever reaches past the edge of its column must be in something that scrolls.
    lost = """root => [...root.querySelectorAll('math, code, td')].filter(x => {
        for (let up = x.parentElement; up != root; up = up.parentElement)
            if (getComputedStyle(up).overflowX == 'auto') return false;
        return x.getBoundingClientRect().right > root.getBoundingClientRect().right + 1;
    }).length"""
    with bench.run, Dashboard(bench.run) as dashboard, chromium.launched() as browser:
        for url, where in (((tmp_path / "report.html").as_uri(), "main"), (dashboard.url + "#main", "aside")):
            page = browser.new_page(viewport={"width": 420, "height": 800})
            page.goto(url)
            page.wait_for_selector(f"{where} td:has-text('4096')")
            assert page.locator(".unset").count() == 0
            assert page.locator(where).first.evaluate(lost) == 0
            assert "\U0001d7d9" in page.locator(where).first.text_content()
