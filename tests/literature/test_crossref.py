from urllib.parse import unquote

import pytest
from literature.servers import ARXIV_ID, CROSSREF_WORK, DOI, Answer, html_error

from albilich.literature.bibliography import parse


@pytest.mark.parametrize(
    "citation",
    [
        DOI,
        f"doi: {DOI}",
        "https://doi.org/10.5555%2FFLAT.7",
        "A. Roe, Flat widgets, Widget Lett. 4 (2025), 10-19.",
        r"Ro\'e, A.: \emph{Flat {W}idgets}. pp. 1990--2001",
        f"Ann Roe (2025). “Flat widgets” (doi:{DOI}).",
    ],
)
def test_a_work_is_confirmed(online, citation):
    confirmation = online.confirm(citation)
    assert confirmation.status == "confirmed"
    assert confirmation.work.entry == f"Ann Roe, Flat widgets, Widget Letters 4 (2025), 10-19, doi:{DOI}"


@pytest.mark.parametrize(
    "citation",
    [
        "A. Roe, Round widgets, 2025",
        "A. Roe, Almost flat widgets, 2025",
        "A. Roe, Non-flat widgets, 2025",
        "A. Roe, Flat widgets and sprockets, 2025",
        "A. Roe, Flat widgets. II, 2025",
        "A. Roe, Flat widgets, 1987",
        "B. Poe, Flat widgets, 2025",
        f"B. Poe, A proof of everything, doi:{DOI}",
    ],
)
def test_a_near_hit_is_only_a_candidate(online, citation):
    confirmation = online.confirm(citation)
    assert (confirmation.status, confirmation.work, confirmation.candidates[0].doi) == (
        "unconfirmed",
        None,
        DOI,
    )


def test_the_work_need_not_be_the_top_hit_and_fields_may_be_missing(online, services):
    bare = {"DOI": "10.5555/bare", "author": [{"name": "Roe"}], "issued": {"date-parts": [[None]]}}
    marked = CROSSREF_WORK | {"title": ["<i>Flat</i> widgets &amp; gears"]}
    services.script("crossref", Answer({"message": {"items": [bare, marked]}}), Answer({"message": bare}))
    assert online.confirm("Roe, Flat widgets & gears").work.title == "Flat widgets & gears"
    assert online.confirm("10.5555/bare").work.entry == "Roe, doi:10.5555/bare"


@pytest.mark.parametrize("citation", ["10.5555/unknown", "Roe, On nothing"])
def test_no_match(online, citation):
    assert online.confirm(citation).status == "no match"


@pytest.mark.parametrize(
    "answer",
    [html_error(429), html_error(404), html_error(200), Answer({"status": "failed", "message": [{}]}, 400)],
)
@pytest.mark.parametrize("citation", [DOI, "Roe, Flat widgets"])
def test_a_failure_is_no_verdict(online, services, answer, citation):
    services.script("crossref", answer, answer, answer)
    confirmation = online.confirm(citation)
    assert confirmation.status == "failed"
    assert str(answer.status) in confirmation.reason


def test_a_doi_stays_one_segment_of_the_path(online, services):
    online.confirm("10.5555/../../a?b#c")
    assert services.requests["crossref"][0].path == "/works/10.5555%2F..%2F..%2Fa%3Fb%23c"


@pytest.mark.parametrize("sentence", ["{}", "({}).", "[doi:{}]", "(see [{}]),", "(doi:{}.)"])
@pytest.mark.parametrize("doi", ["10.5555/0021-8693(72)90058-0", "10.5555/plain", "10.5555/part(2)"])
def test_a_doi_keeps_its_own_brackets_and_no_others(online, services, doi, sentence):
    online.confirm(sentence.format(doi))
    assert unquote(services.requests["crossref"][0].path) == f"/works/{doi}"


MATHML = '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML">{}</mml:math>'


@pytest.mark.parametrize(
    ("recorded", "cited"),
    [
        ("On <i>p</i>-adic <i>L</i>-functions", "On $p$-adic $L$-functions"),
        ("Sums in <b>F</b> <sub>2</sub><sup>n</sup>", r"Sums in $\mathbb{F}_2^n$"),
        ("Sums in F2n", r"Sums in \({\mathbb F}_{2}^{n}\)"),
        ("On &lt;i&gt;C&lt;/i&gt;*-algebras", r"On $C^\ast$-algebras"),
        (r"On $$\ell $$-adic $$\zeta $$ values", "On \u2113-adic ζ values"),
        ("The group " + MATHML.format("<mml:mi>S</mml:mi> <mml:mi>L</mml:mi>"), r"The group $\mathrm{SL}$"),
        (
            "On " + MATHML.format("<mml:mi>ε</mml:mi><mml:annotation>\\epsilon</mml:annotation>") + "-nets",
            r"On $\varepsilon$-nets",
        ),
        (
            "On <tex-math>$$q$$</tex-math>" + MATHML.format("<mml:mi>q</mml:mi>") + "-series",
            "On q-series",
        ),
        ("An n log n bound for Erdős\u2013Rényi graphs", r"An $n \log n$ bound for Erd\H os--R\'enyi graphs"),
        ("Primes p < q and q > 7", "Primes $p<q$ and $q>7$"),
    ],
)
def test_a_title_matches_in_any_markup_and_no_other_does(online, services, recorded, cited):
    answer = Answer({"message": {"items": [CROSSREF_WORK | {"title": [recorded]}]}})
    services.script("crossref", answer, answer)
    work = online.confirm(f"A. Roe, {cited}, 2025").work
    assert "<i>" not in work.entry and "mml" not in work.entry
    assert [entry.doi for entry in parse(work.bibtex).values()] == [DOI]
    assert online.confirm(f"A. Roe, More {cited}, 2025").status == "unconfirmed"


def test_a_subtitle_may_be_given_or_not(online, services):
    answer = Answer({"message": {"items": [CROSSREF_WORK | {"title": ["Gears"], "subtitle": ["A survey"]}]}})
    services.script("crossref", answer, answer)
    assert online.confirm("Roe, Gears").work and online.confirm("Roe, Gears \u2014 a survey").work


@pytest.mark.parametrize(
    ("citation", "status"),
    [
        (f"arXiv:{ARXIV_ID}v1, Theorem 2.1", "confirmed"),
        (ARXIV_ID, "confirmed"),
        (f"A. Roe, Flat widgets, https://arxiv.org/abs/{ARXIV_ID}.", "confirmed"),
        (f"doi:10.48550/arXiv.{ARXIV_ID}", "confirmed"),
        ("A. Roe, Flat widgets, preprint, 2024", "confirmed"),
        (f"B. Poe, A proof of everything, arXiv:{ARXIV_ID}", "unconfirmed"),
        ("arXiv:2403.00008", "no match"),
    ],
)
def test_a_preprint_is_confirmed_by_arxiv(online, citation, status):
    found = online.confirm(citation)
    assert (found.status, found.work and found.work.arxiv) == (status, found.work and f"{ARXIV_ID}v2")
