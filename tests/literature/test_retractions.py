import pytest
from bench import claim, proof, route
from literature import servers
from literature.servers import ARXIV_ID, DOI, SOURCE, STATEMENT, entry

from albilich import Run
from albilich.engine import replay
from albilich.errors import AlbilichError, Rejected
from albilich.literature.citations import says_withdrawn

CITATION = "A. Roe, Flat widgets, Theorem 1"


def update(kind, year=2026):
    return {"DOI": "10.5555/notice", "type": kind, "updated": {"date-parts": [[year, 1, 1]]}}


def by_comment(services):
    services.entry = entry(extra="<arxiv:comment>This paper has been withdrawn: a gap.</arxiv:comment>")


def silently(services):
    services.entry = entry(extra="<arxiv:comment>Lemma 3 has a gap.</arxiv:comment>")
    services.downloads["src", f"{ARXIV_ID}v1"] = services.downloads.pop(("src", ARXIV_ID))


def in_print(services):
    services.entry = entry(extra=f"<arxiv:doi>{DOI}</arxiv:doi>")
    services.work = servers.CROSSREF_WORK | {"updated-by": [update("retraction")]}


@pytest.mark.parametrize(
    "text",
    [
        "This paper has been withdrawn by the author due to a sign error",
        "withdrawn",
        "12 pages. Withdrawn because Lemma 2 is false",
        "The authors have decided to withdraw this submission",
        "Paper withdrawn; see arXiv:2403.00008",
        "arXiv admin note: This article is temporarily withdrawn from arXiv",
        "RETRACTED ARTICLE: Flat widgets",
        "Retracted: Flat widgets",
    ],
)
def test_a_notice_is_recognised(text):
    assert says_withdrawn(text)


@pytest.mark.parametrize(
    "text",
    [
        "Retracted complexes and absolute retracts",
        "v2: we have withdrawn the claim in Section 3",
        "Replaces the withdrawn paper arXiv:2403.00008",
        "This paper was withdrawn from Widget Letters and will appear elsewhere",
        "This paper has not been withdrawn",
        "A ball is withdrawn, and then another. The disc is retracted.",
        "In this paper balls are withdrawn at random",
    ],
)
def test_a_mention_is_no_notice(text):
    assert not says_withdrawn(text)


@pytest.mark.parametrize("fall", [by_comment, silently, in_print])
def test_no_version_of_a_withdrawn_paper_is_fetched_or_confirmed(online, services, fall):
    services.downloads["src", f"{ARXIV_ID}v1"] = services.downloads["src", ARXIV_ID]
    fall(services)
    with pytest.raises(AlbilichError, match="supports no source"):
        online.fetch_source(f"{ARXIV_ID}v1")
    with pytest.raises(AlbilichError):
        online.fetch_source(ARXIV_ID)
    assert online.confirm(f"Any title, arXiv:{ARXIV_ID}v1").status == "retracted"


def test_an_old_version_is_not_fetched_unchecked(online, services):
    services.downloads["src", f"{ARXIV_ID}v1"] = services.downloads["src", ARXIV_ID]
    services.script("arxiv", *[servers.html_error(503)] * 6)
    with pytest.raises(AlbilichError, match="cannot be checked for a withdrawal"):
        online.fetch_source(f"{ARXIV_ID}v1")
    assert STATEMENT in online.fetch_source(f"{ARXIV_ID}v1").text


@pytest.mark.parametrize("fall", [by_comment, in_print])
def test_a_lead_from_any_service_is_marked(online, services, fall):
    fall(services)
    leads = (*online.search_theorems("widgets").leads, *online.search_papers("widgets").leads)
    assert len(leads) == 2 and all(lead.withdrawn for lead in leads)


@pytest.mark.parametrize(
    ("more", "status"),
    [
        *(({"updated-by": [update(x)]}, "retracted") for x in ("retraction", "Withdrawal", "removal")),
        ({"updated-by": [update("erratum"), update("partial_retraction")]}, "retracted"),
        ({"update-to": [update("retraction")]}, "retracted"),
        ({"title": ["RETRACTED ARTICLE: Flat widgets"]}, "retracted"),
        ({"updated-by": [update("retraction"), update("reinstatement", 2025)]}, "retracted"),
        ({"updated-by": [update("retraction"), update("reinstatement", 2027)]}, "confirmed"),
        ({"updated-by": [update("erratum"), None]}, "confirmed"),
    ],
)
@pytest.mark.parametrize("citation", [DOI, CITATION])
def test_crossrefs_updates(online, services, more, status, citation):
    services.work = servers.CROSSREF_WORK | more
    found = online.confirm(citation)
    assert found.status == status and found.reason


def argue(bench, location=CITATION, document=None):
    source = {"id": "s", "statement": STATEMENT, "location": location}
    quotations = [{"source": "s", "document": document, "quote": STATEMENT}] if document else []
    bench.add(
        sources=[source],
        quotations=quotations,
        claims=[claim("a")],
        inferences=[proof("a", "s")],
        routes=[route("a")],
    )


def shelve(bench, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    bench.run.add_references([tmp_path / name])
    return bench.run.status()["settings"]["library"][-1]


COPIES = [
    (f"{ARXIV_ID}v1.tex", SOURCE, "A paper", silently),
    ("w.txt", f"Widget Letters, doi:{DOI}\n\n{STATEMENT}", "A paper", in_print),
    ("w.tex", SOURCE.replace(r"\begin{doc", r"\author{Ann Roe}\begin{doc"), "A paper", in_print),
    ("w.md", f"# Flat widgets\n\nAnn Roe\n\n{STATEMENT}", CITATION, in_print),
]


@pytest.mark.parametrize(("name", "text", "location", "fall"), COPIES)
@pytest.mark.parametrize("fallen", [True, False])
def test_the_users_own_copy_stops_supporting_a_solution(
    bench, tmp_path, connect, services, name, text, location, fall, fallen
):
    document = shelve(bench, tmp_path, name, text)
    argue(bench, location, document)
    bench.approve()
    assert bench.outcome == "solved" and not services.requests
    if fallen:
        fall(services)
    bench.run.configure(online=True)
    bench.run.next_task("anyone")
    assert bench.outcome == ("conditional" if fallen else "solved") and bench.run.check()["valid"]
    if fallen:
        bench.run.configure(online=False)
        assert "supports nothing" in bench.report()
        with pytest.raises(Rejected, match="supports no source"):
            bench.add(quotations=[{"source": "s", "document": document, "quote": STATEMENT[6:]}])


@pytest.mark.parametrize("fallen", [True, False])
def test_reviewers_cannot_make_its_result_standard(make, tmp_path, connect, services, fallen):
    if fallen:
        in_print(services)
    argue(bench := make(online=True))
    for _ in range(2):
        task = bench.take("strict_verifier")
        bench.run.submit(task.token, {"verdict": "accept", "reasoning": "Fine.", "standard": ["s"]})
    assert bench.state.standing["s"] == ("recalled" if fallen else "standard")
    (tmp_path / "recording.json").write_bytes(replay.export(bench.run))
    again = replay.Replay(tmp_path / "recording.json", tmp_path / "again.albilich")
    with again.run as run:
        list(again.play())
        assert run.status()["sources"] == bench.run.status()["sources"]


def test_an_import_is_checked_too(make, tmp_path, connect, services):
    first = make()
    argue(first, document=shelve(first, tmp_path, "w.tex", COPIES[2][1]))
    first.approve()
    in_print(services)
    second = make(online=True)
    [id] = second.run.import_run(first.run)
    assert second.run.status()["claims"][id]["conditional_on"]


def test_a_failed_check_is_made_again(make, connect, services, monkeypatch):
    in_print(services)
    services.down.add("crossref")
    argue(bench := make(online=True))
    bench.take()
    assert not bench.state.doubted
    services.down.clear()
    monkeypatch.setattr(bench.run.desk.retractions, "_rest_until", 0)
    bench.run.next_task("anyone")
    assert bench.state.doubted


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.txt", f"RETRACTED\nFlat widgets\n{STATEMENT}"),
        ("w.bib", f"@misc{{w, abstract = {{{STATEMENT}}}}}"),
    ],
)
def test_a_stamped_copy_and_a_bibliography_cannot_be_quoted_even_offline(bench, tmp_path, name, text):
    with pytest.raises(Rejected, match="supports no source"):
        argue(bench, document=shelve(bench, tmp_path, name, text))


NOTICE = (
    f"@misc{{roe, author={{Ann Roe}}, title={{Flat widgets}}, eprint={{{ARXIV_ID}}}, "
    "note={This paper has been withdrawn}}"
)


def solve(bench, tmp_path, location=CITATION, *, quoted=True):
    argue(bench, location, shelve(bench, tmp_path, *COPIES[0][:2]) if quoted else None)
    while not quoted and (task := bench.take("strict_verifier")):
        bench.run.submit(task.token, {"verdict": "accept", "reasoning": "Fine.", "standard": ["s"]})
    bench.approve()
    assert bench.outcome == "solved"


@pytest.mark.parametrize(("location", "quoted"), [(CITATION, True), (CITATION, False), ("A paper", True)])
def test_a_notice_counts_as_soon_as_it_is_added(bench, tmp_path, location, quoted):
    solve(bench, tmp_path, location, quoted=quoted)
    shelve(bench, tmp_path, "r.bib", NOTICE)
    assert bench.outcome == bench.run.check()["outcome"] == "conditional"
    (tmp_path / "recording.json").write_bytes(replay.export(bench.run))
    again = replay.Replay(tmp_path / "recording.json", tmp_path / "again.albilich")
    with again.run as run:
        list(again.play())
        assert run.status()["outcome"] == "conditional"


def test_an_undoing_brings_back_no_quotation_from_it(bench, tmp_path):
    solve(bench, tmp_path)
    given = bench.run.steer("retract", "quotation-1")["id"]
    shelve(bench, tmp_path, "r.bib", NOTICE)
    bench.run.steer("undo", given)
    assert bench.outcome != "solved" and bench.state.standing["s"] == "recalled"


@pytest.mark.parametrize("quoted", [True, False])
@pytest.mark.parametrize("how", ["fetch", "confirm", "tool"])
def test_what_a_service_says_counts_at_once(bench, tmp_path, connect, services, how, quoted):
    solve(bench, tmp_path, quoted=quoted)
    task = bench.force("literature") if how == "tool" else None
    by_comment(services)
    bench.run.configure(online=how != "fetch")
    citation = f"arXiv:{ARXIV_ID}"
    if task:
        assert bench.run.call(task.token, "confirm_citation", {"citation": citation})["status"] == "retracted"
    elif how == "fetch":
        assert "supports nothing" in bench.run.fetch([citation])[0].problem
    else:
        assert bench.run.confirm_citation(citation).standing == "retracted"
    assert bench.outcome == "conditional"


def test_a_reader_of_the_run_is_told_and_changes_nothing(bench, tmp_path, connect, services):
    solve(bench, tmp_path)
    by_comment(services)
    bench.run.configure(online=True)
    with Run.open(bench.path, read_only=True) as run:
        assert run.confirm_citation(f"arXiv:{ARXIV_ID}").standing == "retracted"
    assert bench.outcome == "solved"
