import hashlib
import io
import shutil
import subprocess
import sys

import pypdfium2
import pytest

from albilich.errors import AlbilichError
from albilich.literature import documents
from albilich.literature.documents import read_paths, read_text
from albilich.tex import paper as tex


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "n\xd7n", "Poincaré\u2019s bound: x² ± 1\nand “more”\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_text_is_the_same_however_it_was_saved(text, encoding, line_end):
    assert read_text(text.replace("\n", line_end).encode(encoding), "p.txt") == text


def test_accents_are_composed():
    assert read_text("Ho\u0308lder".encode(), "p.txt") == "H\xf6lder"


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"PK\x03\x04\x14\0", b"%PDF-1.4\n", b"{\\rtf1 x}"]
)
def test_other_formats_are_refused_by_name(data):
    with pytest.raises(AlbilichError, match=r"p\.txt is not a text file"):
        read_text(data, "p.txt")


def test_a_pdf_keeps_its_pages_scripts_accents_and_negations(fixtures):
    [document], problems = read_paths([fixtures / "widgets.pdf"])
    assert not problems
    assert (document.id, document.origin) == ("widgets", "widgets.pdf")
    assert document.title == "Flat widgets of finite order"
    assert document.digest == hashlib.sha256(document.text.encode()).hexdigest()
    first, second, _ = document.text.split("\f")
    assert "Erdős, Poincaré and Möbius" in first
    for formula in ("t ≠ 0 and t ∉ S", "x_{1} + 2^{k+1} \u2212 2^{k} + 1", "∑", "s ↦ s\u2032"):
        assert formula in second


def test_a_glyph_without_a_unicode_map_is_neither_misread_nor_dropped(fixtures):
    text = read_paths([fixtures / "unmapped.pdf"])[0][0].text
    assert "p ∤ n and \u2113\u2032 ⩾ 2 ≠ \\frac{1}{2}" in text
    assert "a\ufffdb⩽2^{n_{i}}" in text.replace(" ", "")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a % no\n  % no\nb", "a \nb"),
        ("50\\% yes \\\\% no", "50\\% yes \\\\"),
        ("\\url{a%20b} \\verb|%| yes", None),
        ("\\begin{verbatim}\n% yes\n\\end{verbatim}", None),
        ("a\\begin{comment}no\\end{comment}b", "ab"),
        ("a\\iffalse no \\ifx\\p\\q no \\else no \\fi $p \\iff q$ \\ifthenelse{x}{y}{z} \\fi b", "a b"),
        ("\\iffalse no \\else yes", " yes"),
        ("a\\if0\nno\n\\fi b", "a b"),
        ("%\\iffalse\nyes\n%\\fi\n", "yes\n"),
        ("\\let\\ifdraft\\iffalse yes \\ifdraft x \\fi", None),
        ("\\def\\hide{\\iffalse} yes", None),
        ("yes\n\\end{document}\nno", "yes\n\\end{document}\n"),
    ],
)
def test_what_tex_would_skip_is_dropped(source, expected):
    assert tex.uncomment(source) == (expected or source)


def test_a_paper_in_many_files_is_one_document(tmp_path):
    files = {
        "Main Paper.tex": "\\title[W]{On {\\em flat}\\\\ widgets}\n\\input{parts/one}\n%\\input{parts/old}\n",
        "parts/one.tex": "First. \\include{parts/two}\\bibliography{all}",
        "parts/two.tex": "Second.",
        "parts/old.tex": "% all gone\nOld.",
        "Main Paper.bbl": " References.",
    }
    write(tmp_path, files)
    (paper, old), problems = read_paths([tmp_path])
    assert (paper.id, paper.title, old.text, problems) == ("main-paper", "On flat widgets", "Old.", [])
    assert paper.text.endswith("\nFirst. Second. References.\n")
    assert read_paths([tmp_path / "Main Paper.tex"]) == ([paper], [])


def test_inputs_stay_inside_the_folder(tmp_path):
    inputs = f"\\input{{../diary}} \\input{{{tmp_path}/diary}} \\input{{link}}"
    write(tmp_path, {"diary.tex": "private", "paper/main.tex": inputs})
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "diary.tex")
    [document], [problem] = read_paths([tmp_path / "paper/main.tex"])
    assert document.text == inputs
    assert "main.tex was read without these inputs" in problem


def test_inputs_that_loop_or_multiply_end(tmp_path, monkeypatch):
    monkeypatch.setattr(tex, "MAX_INPUTS", 50)
    write(tmp_path, {"loop/a.tex": "A \\input{b}", "loop/b.tex": "B \\input{a}"})
    assert read_paths([tmp_path / "loop"])[0][0].text == "A B \\input{a}"
    write(tmp_path, {f"{n}.tex": f"\\input{{{n + 1}}}" * 9 for n in range(9)})
    assert "too large with its inputs" in read_paths([tmp_path / "0.tex"])[1][0]


def test_each_bad_file_gets_its_own_message_and_the_rest_are_read(tmp_path, fixtures, monkeypatch):
    monkeypatch.setattr(documents, "MAX_TEXT_BYTES", 1_000_000)
    scan, buffer = pypdfium2.PdfDocument.new(), io.BytesIO()
    scan.new_page(600, 800)
    scan.save(buffer)
    files = {
        "big.txt": "x" * 1_000_001,
        "cut.pdf": (fixtures / "widgets.pdf").read_bytes()[:3000],
        "empty.tex": "% only a comment\n",
        "image.txt": b"\0\1\2",
        "scan.pdf": buffer.getvalue(),
        "sub/Über.MD": "Intro\n\n# Notes\n100% true\f",
        "figure.png": b"\0",
        ".git/config.txt": "hidden",
    }
    write(tmp_path, files)
    shutil.copy(fixtures / "locked.pdf", tmp_path)
    steps = []
    [notes], problems = read_paths([tmp_path, tmp_path / "gone.pdf"], lambda *step: steps.append(step))
    assert (notes.id, notes.title, notes.origin) == ("uber", "Notes", "Über.MD")
    assert notes.text.endswith("100% true\n")
    starts = [
        "big.txt is larger than the limit of 1 MB",
        "cut.pdf is damaged",
        "empty.tex has no text",
        "image.txt is not a text file",
        "locked.pdf is encrypted",
        "scan.pdf has no text on most pages: it is probably a scan",
        "gone.pdf does not exist",
    ]
    assert [problem[: len(start)] for problem, start in zip(problems, starts, strict=True)] == starts
    assert (steps[0], steps[-1]) == ((1, 8, "big.txt"), (8, 8, "gone.pdf"))


def test_an_empty_folder_is_reported(tmp_path):
    assert read_paths([tmp_path]) == (
        [],
        [f"The folder {tmp_path.name} has no PDF, TeX, BibTeX, Markdown or text file."],
    )


def test_the_offline_modules_import_no_heavy_library():
    code = "import sys, albilich.literature.library, albilich.literature.quotation; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"bs4", "httpx2", "pypdfium2"} & set(loaded.split())
