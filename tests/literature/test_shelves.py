import gzip
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from bench import require
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from literature.servers import ARXIV_ID, archive
from program import albilich

from albilich.engine.run import Run
from albilich.errors import AlbilichError, Rejected
from albilich.literature import embedding, index
from albilich.literature.spoken import Voice, with_formulas_marked

FILES = {
    "main.tex": r"""\documentclass{article}
\usepackage{local}
\title{Sprockets}
\begin{document}
\section{Teeth}
% A comment, which takes a line.
\input{parts/teeth}
\begin{satz}
Every injective homomorphism of sprockets is a translate.
\end{satz}
\end{document}""",
    "local.sty": r"\newtheorem{satz}{Theorem}[section]\newcommand{\wt}{\mathrm{W}}",
    "parts/teeth.tex": r"""\begin{definition}[Wobble]\label{def:w}
Put $\wt[X] := \sum_i X_i$.
\end{definition}
%
% Two more.
\begin{satz}[M\"obius bound]\label{thm:mob}
We have $\wt[X] \geq 0$.
\end{satz}
\begin{proof}
By the Möbius bound for cogs, the Möbius bound of Erd\H{o}s is a Möbius bound.
\end{proof}
\begin{satz}\label{swap} $\wt[X, Y] = \wt[Y, X]$. \end{satz}""",
}


@pytest.fixture
def paper(tmp_path):
    for name, text in FILES.items():
        (path := tmp_path / "papers" / "one" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace("\n", "\r\n").encode())
    return tmp_path / "papers"


@pytest.fixture
def run(bench, paper):
    assert bench.run.add_references([paper]) == []
    return bench.run


def search(run, query, **more):
    return run.use("search_library", {"query": query, **more})["hits"]


def place(hit):
    return [hit.get(field) for field in ("name", "label", "file", "line", "page")]


BOUND = ["Theorem 1.1 (Möbius bound)", "thm:mob", "one/parts/teeth.tex", 6, None]


@pytest.mark.parametrize(
    "query", ["Mobius bound", "thm:mob", "Theorem 1.1", "the wobble is at least zero", r"M\"obius bound"]
)
def test_a_result_is_found_at_its_file_label_and_line(run, query):
    hit = search(run, query)[0]
    assert place(hit) == BOUND
    assert "\\wt[X] \\geq 0" in run.use("read_document", {"document": "main", "part": hit["part"]})["text"]


def test_other_words_no_label_and_prose(run):
    assert place(search(run, "one-to-one linear maps are shifts")[0]) == [
        "Theorem 1.3",
        None,
        "one/main.tex",
        9,
        None,
    ]
    assert search(run, "w(a, b) = w(b, a)")[0]["label"] == "swap"
    assert search(run, "swapping the arguments of the wobble")[0]["label"] == "swap"
    assert place(search(run, "Erdős")[0]) == [None, None, "one/parts/teeth.tex", 9, None]


def test_a_fetched_paper_is_placed_in_its_archive(make, connect, services):
    services.downloads["src", ARXIV_ID] = archive({f"one/{name}": text for name, text in FILES.items()})
    run = make(online=True).run
    run.use("fetch_source", {"arxiv_id": ARXIV_ID})
    assert place(search(run, "Mobius bound")[0]) == BOUND


def test_a_pdf_is_placed_on_its_own_pages(bench, fixtures):
    bench.run.add_references([fixtures / "widgets.pdf"])
    for query, name in (("Theorem 1", "Theorem 1"), ("notwithstanding", None)):
        hit = search(bench.run, query)[0]
        page = bench.run.use("read_document", {"document": "widgets", "page": hit["page"]})
        assert hit["snippet"][:60] in " ".join(page["text"].split()) and page["pdf_page"] == hit["page"]
        assert "line" not in hit and (not name or hit["name"].startswith(name))


def test_markdown_and_a_bibliography(run, tmp_path):
    (tmp_path / "n.md").write_text("# Notes\n\nSome words.\n\n**Lemma 2 (Cams).** Each cam turns.\n")
    (tmp_path / "r.bib").write_text("\n\n@book{Poe90, author={Poe, Bo}, title={Ratchets}}")
    run.add_references([tmp_path / "n.md", tmp_path / "r.bib"])
    assert place(search(run, "cam")[0]) == ["Lemma 2 (Cams)", None, "n.md", 5, None]
    assert place(search(run, "ratchet")[0]) == [None, "Poe90", "r.bib", 3, None]
    assert search(run, "ratchet cam", document="main") == []
    with pytest.raises(Rejected, match=r"no document 'mian'\. The nearest ids are: main"):
        search(run, "x", document="mian")


@pytest.mark.parametrize("read_only", [False, True])
def test_a_stored_library_gains_labels_and_invents_no_line(tmp_path, paper, read_only):
    old = Path(__file__).parents[1] / "store" / "format-2" / "open.gz"
    (path := tmp_path / "old.albilich").write_bytes(gzip.decompress(old.read_bytes()))
    with Run.create(tmp_path / "new.albilich", "None.") as new:
        new.add_references([paper])
        x = new.desk.library.get("main")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "INSERT INTO library_documents VALUES (NULL, ?, ?, ?, ?, 1, ?)",
            (x.id, x.title, x.origin, x.digest, x.text),
        )
    before = path.read_bytes()
    with Run.open(path, read_only=read_only) as run:
        hit = search(run, "Mobius bound")[0]
        assert "(Möbius bound)" in hit["name"] and place(hit)[1:] == ["thm:mob", None, None, None]
        if read_only:
            assert path.read_bytes() == before
        else:
            run.add_references([paper])
            assert place(search(run, "Mobius bound")[0]) == BOUND


def test_a_quotation_is_placed_like_a_hit(run, bench):
    source = {"id": "s", "statement": "Such maps are translates.", "location": "Sprockets"}
    quote = {"source": "s", "document": "main", "quote": "Every injective homomorphism of sprockets"}
    bench.add(sources=[source], quotations=[quote])
    assert bench.state.quotation("s").where == "Sprockets (main.tex), Theorem 1.3, one/main.tex, from line 9"


def test_a_second_version_of_a_paper_does_not_repeat_its_hits(run, paper):
    (paper / "one" / "v2.tex").write_text(FILES["main.tex"].replace("Teeth", "More teeth"))
    run.add_references([paper])
    assert [hit.get("label") for hit in search(run, "Mobius")] == ["thm:mob", None]


def test_a_large_library_searches_by_the_rarest_words(run, monkeypatch):
    monkeypatch.setattr(index, "_POSTINGS", 2)
    assert len(search(run, "wobble cogs")) == 1


def test_the_command_prints_the_place_and_how_to_get_the_model(paper):
    done = albilich("search", "Mobius bound", "--ref", paper)
    assert done.stdout.startswith(
        "Theorem 1.1 (Möbius bound), label thm:mob, one/parts/teeth.tex:6, in Sprockets"
    )
    assert "page" not in done.stdout and done.stderr.count("albilich search-model") == 1


def test_python_and_mcp_are_told_how_to_get_the_model_and_a_task_is_not(run):
    assert "albilich search-model" in run.use("search_library", {"query": "cogs"})["advice"]
    task = run.next_task("w")
    assert "advice" not in run.call(task.token, "search_library", {"query": "cogs"})


def test_a_result_is_found_by_its_section_and_by_what_its_letters_stand_for(run, tmp_path):
    (tmp_path / "k.tex").write_text(
        r"""\begin{definition}[Backlash] Put $b(x) := x^2$. \end{definition}
        \section{Escapements} Write $k := b(y)$. \begin{lemma}\label{one} $k = 1$. \end{lemma}
        \section{Pawls} Now $k := g(y)$. \begin{lemma}\label{two} $k = 2$. \end{lemma}"""
    )
    run.add_references([tmp_path / "k.tex"])
    for query in ("escapement", "backlash"):
        assert {"one", "two"} & {hit.get("label") for hit in search(run, query)} == {"one"}


@settings(
    derandomize=True,
    database=None,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(query=st.text(st.sampled_from([*'a"()*^-{}$\\:|é ']), max_size=20))
@example(query='" NEAR( AND * page: ^ - {x}')
def test_any_text_is_a_safe_query(run, query):
    assert any("cogs" in hit["snippet"] for hit in search(run, f"cogs {query}"))


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (r"$|A+B| \le \frac12 \sqrt{n}$", "size of a sum b is at most half square root n"),
        (r"generalized Sato--Tate, Erd\H{o}s-Ko-Rado", "generalized sato-tate gst, erdos-ko-rado ekr"),
        ("n ≥ 0 in \u2124", "n is nonnegative in integers"),
        (
            r"a $p$-adic \emph{colouring}\label{x} of $\alpha \in \mathbb{Q}$",
            "a p -adic coloring of alpha in rationals",
        ),
        (r"$f(x+y) \leq f(x) + f(y)$", "f(x sum y) is at most f(x) sum f(y) subadditive"),
        (r"a subgroup $H \leq G$ of $\mathbb{Z}/2$", "a subgroup h of g of integers modulo 2"),
        (r"$\frac{a}{b^{-1}} = |\{x_1, \dots, x_n\}|^{10}$", "a / b inverse equal size of x x 10"),
    ],
)
def test_formulas_are_read_aloud(written, said):
    assert Voice().say(written) == said


def test_a_defined_function_is_read_with_its_arguments():
    (voice := Voice()).learn("Wobble", "$W[X] := 1$")
    voice.learn("Gap", "$g(X, Y) := 1$")
    assert voice.say("$W[X, Y]$") == "joint wobble of x and y"
    assert voice.say("$g(|X|, Y)$") == "gap of size of x and y"
    assert voice.say("$g(X|Z; Y|W)$") == "conditional gap of x conditional z and y conditional w"


@pytest.mark.parametrize(
    ("typed", "marked"),
    [
        ("why d(x, y) = d(y, x) holds", "why $d(x, y) = d(y, x)$ holds"),
        ("sets in F_2^n", r"sets in $\mathbb{F}_2^n$"),
        *((x, x) for x in ("Lemma 3.2 on a p-adic K-theory", "Erdős's lem:a_b", "if $a + b$ is c + d")),
    ],
)
def test_the_formulas_of_a_query_need_no_dollars(typed, marked):
    assert with_formulas_marked(typed) == marked


def test_a_macro_that_grows_without_end_is_cut_off():
    assert len(Voice(r"\def\a{\a\a\a\a\a\a\a\a x}").say(r"\a" * 500)) < 20_000


def test_with_the_model_a_result_is_found_by_its_meaning(run, tmp_path, monkeypatch):
    monkeypatch.setenv("ALBILICH_SEARCH_MODEL", os.environ.get("ALBILICH_TEST_SEARCH_MODEL", str(tmp_path)))
    require("search-model", not embedding.why_off())
    facts = ["Every gear is cheap.", "Every gear is extremely heavy and massive.", "Every gear is red."]
    (tmp_path / "g.md").write_text("".join(f"**Lemma {n}.** {x}\n\n" for n, x in enumerate(facts, 1)))
    run.add_references([tmp_path / "g.md"])
    assert search(run, "gears weigh a lot")[0]["name"] == "Lemma 2"
    assert place(search(run, "Mobius bound")[0]) == BOUND
    assert "advice" not in run.use("search_library", {"query": "gears"})
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    monkeypatch.setenv("ALBILICH_SEARCH_MODEL", str(tmp_path))
    assert search(run, "gears weigh a lot")[0]["name"] != "Lemma 2"


def test_the_model_is_downloaded_only_on_request_and_checked(paper, services):
    require("search", embedding._is_installed())
    hub = {"HF_ENDPOINT": services.urls["matlas"], "HF_HOME": str(paper / "hub")}
    albilich("search", "Mobius", "--ref", paper, env=hub)
    assert not services.requests
    assert (
        "Search works without it"
        in albilich("search-model", env=hub | {"HF_HUB_OFFLINE": "1"}, code=1).stderr
    )
    for name in embedding.FILES:
        (path := embedding.folder() / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("cut short")
    with pytest.raises(AlbilichError, match="is damaged"):
        embedding.model()
