import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from literature import servers
from literature.servers import ARXIV_ID, DOI, STATEMENT, TITLE, Answer, entry, feed, html_error

from albilich.errors import AlbilichError
from albilich.literature.keywords import keywords, spellings

THEOREMS, PAPERS = ("theoremsearch", "matlas"), ("arxiv", "zbmath")


def ask(online, name, query="widgets"):
    return online.search_theorems(query) if name in THEOREMS else online.search_papers(query)


def test_one_theorem_from_two_services_is_one_lead(online):
    results = msgspec.to_builtins(online.search_theorems("defect of widgets"))
    assert "Untrusted" in results["notice"]
    assert results["services"] == dict.fromkeys(THEOREMS, "ok")
    assert list(results["leads"]) == [
        {
            "title": TITLE,
            "found_by": THEOREMS,
            "authors": "Ann Roe",
            "year": "2024",
            "journal": "Widget Letters",
            "arxiv": f"{ARXIV_ID}v2",
            "doi": DOI,
            "name": "Theorem 1",
            "statement": STATEMENT,
        }
    ]


def test_one_paper_from_two_services_is_one_lead(online):
    [lead] = online.search_papers("widgets").leads
    assert (lead.arxiv, lead.doi, lead.found_by) == (f"{ARXIV_ID}v2", DOI, PAPERS)
    assert lead.summary == "We bound the defect."


def test_different_results_stay_apart_and_the_services_take_turns(online, services, monkeypatch):
    hits = [servers.MATLAS_HIT | {"statement": STATEMENT.replace("-", sign)} for sign in "+/"]
    services.script("matlas", Answer(hits))
    assert [lead.found_by for lead in online.search_theorems("x").leads] == [
        (n,) for n in (*THEOREMS, "matlas")
    ]
    monkeypatch.setattr("albilich.literature.online.MAX_THEOREMS", 2)
    assert len(online.search_theorems("x").leads) == 2
    services.script(
        "zbmath",
        Answer({"result": [servers.ZBMATH_RECORD | {"contributors": {"authors": [{"name": "Poe, Bo"}]}}]}),
    )
    assert len(online.search_papers("widgets").leads) == 2


@pytest.mark.parametrize("names", [THEOREMS, PAPERS])
def test_no_match(online, names):
    results = ask(online, names[0], "nothing")
    assert (results.leads, results.services) == ((), dict.fromkeys(names, "no match"))


@pytest.mark.parametrize("name", THEOREMS + PAPERS)
@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        ([html_error(429)] * 3, "HTTP 429 (rate limited)"),
        ([html_error(502)] * 3, "HTTP 502"),
        ([html_error(403)], "HTTP 403"),
        ([html_error(404)], "HTTP 404"),
        ([html_error(200)], "is not"),
        ([Answer({"detail": "broken"}, 500)] * 3, "HTTP 500"),
        ([Answer({"detail": [{"msg": "bad"}]}, 422)], "HTTP 422"),
        ([Answer({"other": 1})], "the reply"),
    ],
)
def test_a_failure_is_told_apart_spares_the_others_and_is_not_cached(online, services, name, answers, reason):
    services.script(name, *answers)
    results = ask(online, name)
    status = results.services.pop(name)
    assert status.startswith("failed: ") and reason in status
    assert results.leads and set(results.services.values()) == {"ok"}
    assert ask(online, name).services[name] == "ok"


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        (
            "theoremsearch",
            {"theorems": [None, {"body": "B", "paper": {"title": "T", "year": None, "source": "ProofWiki"}}]},
            {"journal": "ProofWiki", "statement": "B"},
        ),
        (
            "matlas",
            [dict.fromkeys(servers.MATLAS_HIT, "") | {"title": "T", "statement": "B"}],
            {"statement": "B"},
        ),
        (
            "matlas",
            [{"title": "T", "statement": "B", "authors": list("ABCDE"), "year": 1999}],
            {"statement": "B", "authors": "A; B; C; D et al.", "year": "1999"},
        ),
        (
            "matlas",
            [{"title": "<i>T</i>", "statement": "B\x1b\ud800" + "x" * 9000, "doi": None, "entity_name": 4}],
            {"statement": "B " + "x" * 1197 + "…", "name": "4"},
        ),
        (
            "arxiv",
            feed(entry("math/0601001v1", "T", "", "<arxiv:doi>10.5555/A</arxiv:doi>")),
            {"arxiv": "math/0601001v1", "doi": "10.5555/a", "authors": "Ann Roe", "year": "2024"},
        ),
        (
            "zbmath",
            {
                "result": [
                    {"id": 1},
                    {"id": 2, "title": {"title": "Not shown: conflicting licenses."}, "links": None},
                    {"id": 3, "title": {"title": "T"}, "year": None, "source": None, "contributors": None},
                ]
            },
            {},
        ),
    ],
)
def test_null_absent_and_odd_fields(online, services, name, body, expected):
    services.script(name, Answer(body))
    [lead] = ask(online, name, "nothing").leads
    assert msgspec.to_builtins(lead) == {"title": "T", "found_by": (name,), **expected}


def test_later_pages_and_arxivs_spuriously_empty_one(online, services):
    services.script("arxiv", Answer(feed(total=25)), Answer(feed(entry(), total=25)), Answer(feed(total=25)))
    assert online.search_papers("widgets", page=3).services["arxiv"] == "ok"
    assert [request.fields["start"] for request in services.requests["arxiv"]] == ["20", "20"]
    assert services.requests["zbmath"][0].fields["page"] == "2"
    assert online.search_papers("widgets", page=4).services["arxiv"] == "no match"


def test_arxivs_error_entry_is_not_a_paper(online, services):
    error = entry(title="Error", summary="bad id").replace("/abs/", "/api/errors#")
    services.script("arxiv", Answer(feed(error), 400))
    assert online.search_papers("2499.00001").services["arxiv"] == "failed: it refused the request (bad id)"


def test_a_query_stays_text(online, services):
    online.search_papers('the Möbius" OR (au:roe) | \\emph{gears}&start=9#')
    sent = services.requests["arxiv"][0].fields["search_query"]
    assert sent == "(all:mobius OR all:möbius) AND all:au AND all:roe AND all:gears AND all:start"
    assert services.requests["zbmath"][0].fields["search_string"] == "mobius & au & roe & gears & start"


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("K-theory of C*-algebras", ["k-theory", "c*-algebras"]),
        (r"$K$-theory of $C^*$-algebras", ["k-theory", "c*-algebras"]),
        (r"$\mathrm{C}^{\ast}$--algebras, W\(^*\)-algebras", ["c*-algebras", "w*-algebras"]),
        ("p-adic L-functions", ["p-adic", "l-functions"]),
        (r"$\ell$-adic \zeta function, ζ values", ["ell-adic", "zeta", "function", "values"]),
        (r"Erd\H{o}s--Ko--Rado and Erd{\H o}s", ["erdős-ko-rado", "erdős"]),
        (
            "Szemerédi\u2019s theorem, Calabi\u2013Yau 3-folds",
            ["szemerédi", "theorem", "calabi-yau", "3-folds"],
        ),
        (r"$L^2$ cohomology over $\mathbb{F}_q$ if $x \leq y$", ["l^2", "cohomology", "over", "f_q"]),
        (r"$\infty$-categories of $A_\infty$-algebras", ["infty-categories", "a_infty-algebras"]),
        ("l'Hôpital, Roe et al. 2403.00007 *", ["l'hôpital", "roe", "2403.00007"]),
    ],
)
def test_a_compound_or_a_name_is_one_term(query, terms):
    assert keywords(query) == terms


def test_a_compound_is_sent_as_a_phrase(online, services):
    online.search_papers(r"K-theory of C*-algebras by Erd\H{o}s")
    sent = services.requests["arxiv"][0].fields["search_query"]
    assert sent == 'all:"k-theory" AND all:"c*-algebras" AND (all:erdos OR all:erdős)'
    assert services.requests["zbmath"][0].fields["search_string"] == '"k-theory" & "c*-algebras" & erdos'


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.text(st.sampled_from([*'ab é"()&|:*-$^_{}\\ \uff02\u2474\u33c2']), max_size=20))
def test_no_term_holds_syntax(query):
    for form in (form for term in keywords(query) for form in spellings(term)):
        assert re.fullmatch(r'\w+|"\w[^"()&|:\\]*"', form)


def test_when_nothing_has_every_word_the_longest_are_tried(online, services):
    results = online.search_papers("nothing commutative sprocketwise new")
    assert [lead.title for lead in results.leads] == [TITLE]
    assert set(results.services.values()) == {"ok: nothing has every word, so only commutative sprocketwise"}


@pytest.mark.parametrize("status", [406, 408, 429, 500, 502, 503, 504, 520])
def test_a_passing_failure_is_tried_again(online, services, status):
    services.script("arxiv", html_error(status), html_error(status))
    assert online.search_papers("widgets").services["arxiv"] == "ok"


def test_useless_requests_are_not_sent(online, services):
    for call, reason in [
        (lambda: online.search_theorems(" \n"), "empty"),
        (lambda: online.search_papers("of the ?"), "no keyword"),
        (lambda: online.search_papers("widgets", page=0), "page"),
    ]:
        with pytest.raises(AlbilichError, match=reason):
            call()
    assert not services.requests


def test_the_probe_asks_every_service_past_the_cache(online, services):
    assert online.probe() == dict.fromkeys(servers.NAMES, "ok")
    services.down |= {"crossref", "matlas"}
    assert online.probe() == dict.fromkeys(servers.NAMES, "ok") | dict.fromkeys(
        services.down, "failed: HTTP 503"
    )


@pytest.mark.parametrize(
    "name",
    [
        ARXIV_ID,
        f"https://arxiv.org/pdf/{ARXIV_ID}v1.pdf",
        f"https://doi.org/{DOI.upper()}",
        "FLAT  {W}idgets.",
    ],
)
def test_a_paper_blocked_by_one_name_is_hidden_under_all(connect, services, name):
    online = connect([name])
    assert online.search_theorems("widgets").services == dict.fromkeys(THEOREMS, "no match")
    assert online.search_papers("widgets").leads == ()
    assert online.confirm(DOI).status == online.confirm("A. Roe, Flat widgets").status == "no match"
    with pytest.raises(AlbilichError, match="is blocked"):
        online.fetch_source(f"{ARXIV_ID}v2")
    assert {request.path for request in services.requests["arxiv"]} == {"/api/query"}


def test_other_papers_pass_a_blocklist(connect):
    online = connect(["2403.00008", "10.5555/other", "Widgets"])
    assert online.search_theorems("widgets").leads and online.confirm(DOI).work
    assert online.fetch_source(ARXIV_ID).title == TITLE


def test_what_cannot_be_checked_against_the_blocklist_is_withheld(connect, services):
    online = connect(["2403.00008"])
    services.down.add("arxiv")
    results = online.search_theorems("widgets")
    assert results.leads[0].found_by == ("theoremsearch",)
    assert "cannot be checked" in results.services["matlas"]
    assert online.confirm(DOI).status == "failed"
    with pytest.raises(AlbilichError, match="cannot be checked"):
        connect(["Some title"]).fetch_source(ARXIV_ID)
    services.down.clear()
    assert online.search_theorems("widgets").services["matlas"] == "ok"
