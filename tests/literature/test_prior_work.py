import pytest
from bench import claim, proof, route
from literature.servers import ARXIV_ID, DOI, STATEMENT
from program import albilich, as_json
from simulation import StandIn, simulate

from albilich.engine import replay
from albilich.errors import AlbilichError, Rejected
from albilich.literature.bibliography import parse
from albilich.planning.prior_work import pending, surveys

BIB = "@book{GearBook, author={Poe, Bo}, title={The {B}ook of gears}, publisher={Cog}, year={1990}}"
PAPER = r"""\documentclass{article}\title{Round sprockets}\author{Cy Zo\"e\thanks{Paid.} \and Di Noe}
\begin{document}\section{One} Every sprocket is round.\end{document}"""
NOTES = "# Notes on cams\n\nEd Moe and Flo Loe\n\n## Introduction\n\nAs Gus Voe shows, cams turn."


def stock(bench, tmp_path):
    for name, text in {"refs.bib": BIB, "round.tex": PAPER, "cams.md": NOTES}.items():
        (tmp_path / name).write_text(text)
        assert bench.run.add_references([tmp_path / name]) == []


def works(*citations):
    return [{"citation": x, "relation": "method", "text": "It turns gears."} for x in citations]


def search(bench, *citations, tools=("search_library",)):
    task = bench.take("literature")
    for tool in tools:
        bench.run.call(task.token, tool, {"query": "flat widgets"})
    bench.send(task, summary="The bound is new.", precedents=works(*citations))
    return task


@pytest.mark.parametrize(
    ("citation", "standing", "key"),
    [
        ("GearBook", "bib", "GearBook"),
        (r"\cite[Theorem 2.1]{GearBook}", "bib", "GearBook"),
        ("B. Poe, The book of gears, Cog, 1990, Chapter 3", "bib", "GearBook"),
        ("round", "library", "Zoeround"),
        ("C. Zoë and D. Noe, Round sprockets, Lemma 1", "library", "Zoeround"),
        ("E. Moe, F. Loe, Notes on cams (2020)", "library", "Moenotes"),
        ("GearBook2", "unconfirmed", ""),
        ("B. Poe, The book of gears, 2011", "unconfirmed", ""),
        ("B. Poe, The second book of gears", "unconfirmed", ""),
        ("A. Roe, Round sprockets", "unconfirmed", ""),
        ("G. Voe, Notes on cams", "unconfirmed", ""),
        ("Notes on cams", "unconfirmed", ""),
        ("A. Roe, Flat widgets, 2025", "unconfirmed", ""),
    ],
)
def test_a_citation_is_confirmed_or_flagged_and_nothing_is_sent(
    bench, tmp_path, services, citation, standing, key
):
    stock(bench, tmp_path)
    found = bench.run.confirm_citation(citation)
    assert (found.standing, found.key, [*parse(found.bibtex)]) == (standing, key, [key] if key else [])
    assert not services.requests


def test_a_service_confirms_and_the_users_key_wins(make, tmp_path, connect, services):
    bench = make(online=True)
    found = bench.run.confirm_citation("Roe, Flat widgets")
    assert (found.standing, found.key) == ("service", "Roe2025flat")
    assert parse(found.bibtex)[found.key].fields["journal"] == "Widget Letters"
    (tmp_path / "r.bib").write_text(
        f"@article{{mine, author={{A. Roe}}, title={{Flat widgets}}, doi={{{DOI}}}}}"
    )
    bench.run.add_references([tmp_path / "r.bib"])
    assert bench.run.confirm_citation(f"doi:{DOI}").key == "mine"
    services.down |= {"crossref", "arxiv"}
    assert "failed" in bench.run.confirm_citation("Roe, Other widgets").detail


def test_a_search_is_recorded_reported_and_replayed(make, tmp_path, connect, services):
    bench = make()
    bench.solved()
    assert "Nothing was searched for prior work" in bench.report()
    stock(bench, tmp_path)
    bench.run.configure(online=True)
    [main] = bench.run.seek_prior_work()
    services.down.add("zbmath")
    task = bench.take("literature")
    assert "prior work" in task.instructions and main in task.packet
    with pytest.raises(Rejected, match="searched for nothing"):
        bench.send(task, summary="New.")
    bench.run.release(task.token)
    search(bench, "GearBook", DOI, "I. Made, This up, 2001", tools=("search_library", "search_papers"))
    survey = surveys(bench.state)[main]
    assert [x.reference.standing for x in survey.found] == ["bib", "service", "unconfirmed"]
    assert survey.searched == (("the library", "flat widgets"), ("arxiv", "flat widgets"))
    report = bench.report()
    for words in ("Bo Poe, The Book of gears", "NOT CONFIRMED", "No answer came from zbmath", "bound is new"):
        assert words in report
    assert (pending(bench.state), bench.outcome, bench.run.check()["valid"]) == ([], "solved", True)
    for format in ("html", "tex"):
        assert b"NOT CONFIRMED" in bench.run.report(format)

    (tmp_path / "recording.json").write_bytes(replay.export(bench.run))
    services.requests.clear()
    again = replay.Replay(tmp_path / "recording.json", tmp_path / "again.albilich")
    with again.run as run:
        list(again.play())
        assert run.status()["prior_work"] == bench.run.status()["prior_work"] and not services.requests


def test_with_nothing_to_search_it_says_so_and_new_papers_earn_a_new_search(bench, tmp_path):
    bench.solved()
    wanted = bench.run.seek_prior_work()
    search(bench, "B. Poe, The book of gears", tools=())
    assert "Nothing was searched: this is from a model's memory" in bench.report()
    bench.run.seek_prior_work()
    stock(bench, tmp_path)
    assert bench.run.seek_prior_work() == pending(bench.state) == wanted
    search(bench, "B. Poe, The book of gears")
    assert "NOT CONFIRMED" not in bench.report()
    bench.run.seek_prior_work()
    assert pending(bench.state) == []


@pytest.mark.parametrize("halt", ["stop", "pause"])
def test_a_halted_run_is_searched_and_stays_halted(bench, halt):
    bench.add(claims=[claim("a"), claim("b")], inferences=[proof("a")])
    bench.accept("inference-1")
    with pytest.raises(AlbilichError, match="b is not a claim that is verified"):
        bench.run.seek_prior_work(["b"])
    bench.run.steer(halt)
    assert bench.run.seek_prior_work() == ["a"]
    task = bench.take()
    assert (task.role, bench.run.next_task("other")) == ("literature", None)
    piece = "## Precedent\ncitation: B. Poe, Gears: a $q$-survey, 1990\nrelation: weaker\n\nFor $n = 2$.\n\n"
    bench.run.submit(task.token, "## Summary\nFolklore.\n\n" + piece * 2)
    first, _ = surveys(bench.state)["a"].found
    assert (first.reference.citation, first.text) == ("B. Poe, Gears: a $q$-survey, 1990", "For $n = 2$.")
    assert bench.run.next_task("other") is None
    assert bench.run.status()["stop_reason"] == ("stopped" if halt == "stop" else None)


def conditional(bench, *locations):
    sources = [
        {"id": f"s{n}", "statement": f"{STATEMENT} ({n})", "location": x} for n, x in enumerate(locations)
    ]
    steps = [proof("a", *(source["id"] for source in sources))]
    bench.add(sources=sources, claims=[claim("a")], inferences=steps, routes=[route("a")])
    bench.approve()
    assert bench.outcome == "conditional"


def test_the_command_that_a_conditional_run_names_leads_to_solved(bench, connect, services):
    conditional(bench, "A. Roe, Flat widgets, Widget Letters 4 (2025), Theorem 1")
    told = albilich("status", bench.run.path).stdout
    command = f"albilich fetch {bench.run.path}"
    assert "s0: A. Roe, Flat widgets" in told and command in told
    assert "Papers that are needed" in bench.report() and not services.requests
    [paper] = bench.run.fetch()
    assert paper.document == f"arxiv-{ARXIV_ID}v2" and not bench.run.status()["settings"]["online"]
    assert as_json(*command.split()[1:])["papers"][0]["document"] == paper.document
    quotation = {"source": "s0", "document": paper.document, "quote": STATEMENT}
    bench.send(bench.take("literature"), summary="Found.", quotations=[quotation])
    bench.approve()
    assert bench.outcome == "solved" and "needed" not in bench.report()


def test_what_cannot_be_fetched_is_said_and_a_wrong_id_fetches_no_other_paper(bench, connect, services):
    conditional(bench, f"B. Poe, All about cams, arXiv:{ARXIV_ID}", DOI)
    services.downloads["src", ARXIV_ID] = b"unreadable"
    wrong, closed = bench.run.fetch()
    assert "not confirmed" in wrong.problem and f"https://doi.org/{DOI}" in closed.problem
    assert not bench.run.status()["settings"]["library"]


class Librarian(StandIn):
    def reply(self, state, task, chance):
        return {"summary": "Nothing like it is known.", "precedents": works("B. Poe, The book of gears")}


def test_a_built_in_worker_searches_on_a_stopped_run_and_does_no_research(bench):
    bench.add(claims=[claim("a"), claim("b")], inferences=[proof("a")])
    bench.accept("inference-1")
    bench.run.steer("stop")
    bench.run.seek_prior_work()
    before = len(bench.state.tasks)
    simulate(bench.run, Librarian(0))
    assert [task.duty for task in bench.state.tasks.values()][before:] == ["prior"]
    assert "NOT CONFIRMED" in albilich("prior", bench.run.path, "--outside").stdout
    assert bench.run.status()["stop_reason"] == "stopped"
