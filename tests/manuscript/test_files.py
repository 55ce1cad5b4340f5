import pytest
from manuscript.papers import BODY, MARKDOWN, document, lemma, proofs, read

from albilich.errors import AlbilichError
from albilich.literature import documents
from albilich.manuscript import source
from albilich.manuscript.read import from_document, read_manuscript
from albilich.tex import paper as tex


@pytest.mark.parametrize(("name", "text"), [("paper.tex", document()), ("paper.md", MARKDOWN)])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")]
)
def test_a_paper_is_the_same_however_it_was_saved(tmp_path, name, text, encoding, line_end):
    text = text.replace("ő", "ö").replace("∎", "QED")
    assert read(tmp_path, text.replace("\n", line_end).encode(encoding), name) == read(tmp_path, text, name)


@pytest.mark.parametrize(
    "skipped",
    [
        "% {}",
        "\\iffalse\n{}\\fi\n",
        "\\begin{{comment}}\n{}\\end{{comment}}\n",
        "\\begin{{verbatim}}\n{}\\end{{verbatim}}\n",
    ],
)
def test_what_is_commented_out_is_no_result_and_keeps_its_lines(tmp_path, skipped):
    skipped = skipped.format(lemma("a"))
    (item,) = read(tmp_path, skipped + lemma("a", "Half, % not \\ref{b}\n% whole\nor 50\\%.")).items
    assert item.statement.line == skipped.count("\n") + 1
    assert item.proofs[0].span.text == "Half, \nor 50\\%."


def test_a_percent_sign_in_a_files_name_starts_no_comment(tmp_path):
    (item,) = read(tmp_path, lemma("a"), "50%.tex").items
    assert (item.key, item.statement.file, item.statement.line) == ("a", "50%.tex", 1)


def test_nested_inputs_keep_their_files_and_lines(tmp_path):
    files = {
        "parts/one.tex": "% one\n% two\n"
        + lemma("a")
        + "\\input{parts/two} "
        + lemma("c")
        + "\\endinput\nNo.",
        "parts/two.tex": "\n" + lemma("b", r"\mine{a}") + "% last",
        "three.tex": "\\documentclass{subfiles}\n\\begin{document}\n" + lemma("e") + "\\end{document}\n",
        "own.sty": r"\newcommand{\mine}[1]{\ref{#1}} \def\in@ner{} \newtheorem{lemma}{Hilfssatz}",
    }
    body = "\\include{parts/one}\n" + lemma("d") + "\\subfile{three}\n" + lemma("f")
    paper = read(tmp_path, document(body, "\\usepackage{amsthm,own}\n"), others=files)
    assert [(item.key, item.statement.file, item.statement.line) for item in paper.items] == [
        ("a", "parts/one.tex", 3),
        ("b", "parts/two.tex", 2),
        ("c", "parts/one.tex", 4),
        ("d", "paper.tex", 4),
        ("e", "three.tex", 3),
        ("f", "paper.tex", 6),
    ]
    assert (proofs(paper)["b"], paper.items[0].name) == ([["a"]], "Hilfssatz 1")
    assert paper.macros == r"\newcommand{\mine}[1]{\ref{#1}}"


@pytest.mark.parametrize("name", ["absent", "../private", "link", "linked/private", "{}/private", "paper"])
def test_an_input_must_be_in_the_folder(tmp_path, name):
    (tmp_path / "private.tex").write_text(lemma("private"))
    (folder := tmp_path / "paper").mkdir()
    (folder / "link.tex").symlink_to(tmp_path / "private.tex")
    (folder / "linked").symlink_to(tmp_path)
    paper = read(folder, lemma("a") + f"\\input{{{name.format(tmp_path)}}}")
    assert [item.key for item in paper.items] == ["a"]
    assert [(x.name, x.at.line, x.picture) for x in paper.missing] == [(name.format(tmp_path), 2, False)]


def test_a_bibliography_or_a_package_outside_the_folder_is_not_read(tmp_path):
    files = {"../refs.bib": "@book{h, title={Private}}", "../own.sty": r"\def\private{}"}
    text = r"\usepackage{../own}" + lemma("a", r"\cite{h}") + r"\bibliography{../refs}"
    (tmp_path / "paper").mkdir()
    paper = read(tmp_path / "paper", text, others=files)
    assert (paper.bibliography, paper.macros) == ({}, "")


def test_inputs_that_a_macro_asks_for_stand_where_it_is_called(tmp_path):
    files = {
        "setup.tex": "\\newcommand{\\all}{\n% First.\n\\input{one}\n}\\def\\part#1{\\include{parts/#1}}",
        "one.tex": lemma("a"),
        "parts/two.tex": lemma("b"),
    }
    paper = read(tmp_path, document("\\all\n\\part{two}\n" + lemma("c"), "\\input{setup}\n"), others=files)
    places = [(item.key, item.statement.file, item.statement.line) for item in paper.items]
    assert (places, paper.missing) == (
        [("a", "one.tex", 1), ("b", "parts/two.tex", 1), ("c", "paper.tex", 5)],
        (),
    )


def test_inputs_named_from_the_folder_above(tmp_path):
    files = {"src/one.tex": lemma("a"), "two.tex": lemma("private")}
    paper = read(tmp_path, r"\input{./src/one}\input{src/../two}\input{two}", "src/paper.tex", files)
    assert ([item.key for item in paper.items], len(paper.missing)) == (["a"], 2)


def test_a_missing_picture_is_only_a_warning(tmp_path):
    paper = read(tmp_path, "\\input xy\n" + lemma("a", r"\input{plot.tikz}"))
    assert [each.split(": ")[0] for each in paper.warnings] == ["paper.tex, line 1", "paper.tex, line 3"]


def test_a_fetched_paper_gives_the_same_graph(tmp_path):
    files = {"main.tex": document("\\input{body}\\input{lost}\n"), "body.tex": BODY}
    flat = tex.Paper("main.tex", files["main.tex"], files.get)
    paper = from_document(documents.tex_document("main.tex", flat, "main.tex", files.get))
    assert proofs(paper) == proofs(read(tmp_path, document()))
    assert "the input lost is not in the paper's folder" in paper.warnings[0]


def test_files_that_are_no_paper(tmp_path, monkeypatch):
    with pytest.raises(AlbilichError, match="does not exist"):
        read_manuscript(tmp_path / "absent.tex")
    with pytest.raises(AlbilichError, match="is not a text file"):
        read(tmp_path, b"PK\x03\x04", "paper.docx")
    for name, text in (("paper.tex", "% Nothing.\n"), ("paper.txt", " \n")):
        with pytest.raises(AlbilichError, match="has no text"):
            read(tmp_path, text, name)
    monkeypatch.setattr(source, "MAX_CHARACTERS", 100)
    for name in ("paper.tex", "paper.md"):
        with pytest.raises(AlbilichError, match="more than 100 characters"):
            read(tmp_path, document(), name)
