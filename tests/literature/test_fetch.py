import gzip
import tarfile

import pytest
from literature.servers import ARXIV_ID, SOURCE, STATEMENT, TITLE, Answer, Services, archive, feed, html_error

from albilich.errors import AlbilichError
from albilich.literature import arxiv


@pytest.fixture
def pdf(fixtures):
    return (fixtures / "widgets.pdf").read_bytes()


def test_a_tar_gives_the_main_file_with_its_inputs(online, services):
    files = {
        "./letter.tex": "\\documentclass{letter} Dear editor",
        "./paper.tex": SOURCE.replace(STATEMENT, "\\input{parts/a}% unproved\n\\input b"),
        "./parts/a.tex": STATEMENT,
        "./b.tex": "The end.",
    }
    services.downloads["src", ARXIV_ID] = archive(files)
    document = online.fetch_source(ARXIV_ID)
    assert (document.id, document.origin) == (f"arxiv-{ARXIV_ID}v2", f"arXiv:{ARXIV_ID}v2")
    assert (document.title, document.text) == (TITLE, SOURCE.replace(STATEMENT, f"{STATEMENT}\nThe end."))


def test_one_gzipped_file_under_an_old_identifier(online, services):
    services.downloads["src", "math/0601001"] = gzip.compress(
        "\\magnification=1200 Möbius \\bye".encode("latin-1")
    )
    document = online.fetch_source("arXiv:math.GR/0601001")
    assert (document.id, document.title) == ("arxiv-math-0601001v2", "arXiv:math/0601001v2")
    assert "Möbius" in document.text


def test_a_pdf_that_was_submitted_as_the_source(online, services, pdf):
    services.downloads["src", ARXIV_ID] = pdf
    assert "Erdős" in online.fetch_source(ARXIV_ID).text
    assert [request.path for request in services.requests["arxiv"]] == ["/api/query", f"/src/{ARXIV_ID}"]


@pytest.mark.parametrize(
    "source",
    [
        Answer(gzip.compress(b"%!PS-Adobe-2.0\n(\\050) show")),
        Answer(archive({"main.tex": "\\documentclass{article}\\includepdf{paper.pdf}"})),
        Answer(archive({"readme.txt": "no TeX"})),
        Answer(archive({"main.tex": SOURCE})[:-40]),
        *map(html_error, (200, 403, 404, 410)),
    ],
)
def test_without_usable_tex_the_pdf_is_read(online, services, pdf, source):
    services.script("arxiv", Answer(feed()), source)
    services.downloads["pdf", ARXIV_ID] = pdf
    assert online.fetch_source(ARXIV_ID).title == "Flat widgets of finite order"


def test_an_unknown_paper_is_told_from_a_failure(online, services):
    with pytest.raises(AlbilichError, match=r"The source: arXiv has none\. The PDF: arXiv has none"):
        online.fetch_source("2403.99999")
    services.script("arxiv", Answer(feed()), *[html_error(429)] * 3)
    with pytest.raises(AlbilichError, match=r"The source: HTTP 429 \(rate limited\)\.$"):
        online.fetch_source(ARXIV_ID)


def test_links_and_outside_names_in_an_archive_lead_nowhere(online, services, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "diary.tex").write_text("private")
    link = tarfile.TarInfo("link.tex")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "diary.tex")
    text = f"\\documentclass{{article}} \\input{{link}} \\input{{diary}} \\input{{{tmp_path}/diary}}"
    services.downloads["src", ARXIV_ID] = archive({"main.tex": text, f"{tmp_path}/planted": "x"}, link)
    assert online.fetch_source(ARXIV_ID).text == text
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("MAX_UNPACKED_BYTES", 10**6, "unpacks to more than 1 MB"), ("MAX_MEMBERS", 1, "holds too much")],
)
def test_a_bomb_is_refused(online, services, monkeypatch, limit, value, reason):
    monkeypatch.setattr(arxiv, limit, value)
    services.downloads["src", ARXIV_ID] = archive({"main.tex": SOURCE, "padding": "0" * 2 * 10**6})
    with pytest.raises(AlbilichError, match=reason):
        online.fetch_source(ARXIV_ID)


def test_only_an_identifier_is_fetched(online, services):
    for text in ("", f"{services.urls['arxiv']}/src/{ARXIV_ID}", f"{ARXIV_ID}/../x", f"arxiv/{ARXIV_ID}"):
        with pytest.raises(AlbilichError, match="not an arXiv identifier"):
            online.fetch_source(text)
    assert not services.requests


def test_redirects_are_followed_within_the_service_only(online, services):
    services.script("arxiv", Answer(feed()), html_error(301, Location=f"/arxiv/src/{ARXIV_ID}v2"))
    assert online.fetch_source(ARXIV_ID).title == TITLE
    with Services() as other:
        services.script(
            "arxiv", Answer(feed()), html_error(302, Location=f"{other.urls['arxiv']}/src/{ARXIV_ID}")
        )
        with pytest.raises(AlbilichError, match="redirects to another host"):
            online.fetch_source("2403.00008")
    assert not other.requests
    services.script("arxiv", Answer(feed()), *[html_error(302, Location="/arxiv/src/again")] * 4)
    with pytest.raises(AlbilichError, match="too many redirects"):
        online.fetch_source("2403.00008")
