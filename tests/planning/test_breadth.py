"""Long runs on a problem that does not yield: fresh attempts, several researchers, and several models."""

import asyncio

import pytest
from bench import Bench, approval, claim, proof, route

from albilich.cli import session
from albilich.cli.options import Config
from albilich.engine.loop import Loop
from albilich.engine.turns import in_turns
from albilich.kernel.authority import ROLES
from albilich.planning.history import ATTEMPTS


def duty(bench, task):
    return bench.state.tasks[task.id].duty


def stuck(bench):
    """The first worker reduces the problem to a lemma that nobody will prove."""
    notes = [{"kind": "obstacle", "text": "Squares."}]
    claims, inferences = [claim("a"), claim("hard")], [proof("a", "hard")]
    bench.send(bench.take(), claims=claims, inferences=inferences, routes=[route("a")], notes=notes)
    bench.approve()


def to_the_end(bench):
    tasks = []
    while task := bench.take():
        tasks.append(task)
        bench.run.submit(task.token, approval(task))
    return tasks


def test_a_run_goes_past_25_attempts_unaided_and_not_all_follow_the_first_plan(bench):
    stuck(bench)
    bench.run.steer("hint", text="From the user.")
    tasks = to_the_end(bench)
    duties = [duty(bench, task) for task in tasks if duty(bench, task) in ATTEMPTS]
    assert (len(duties), bench.run.status()["stop_reason"]) == (28, "stalled")
    assert duties[2::5] == ["blind", "afresh", "afresh", "blind", "afresh", "afresh"]
    assert duties.count("stress") == 3
    blind, afresh = ([t.packet for t in tasks if duty(bench, t) == name] for name in ("blind", "afresh"))
    assert all("From the user." in packet for packet in blind + afresh)
    assert not any(word in packet for packet in blind for word in ("Squares.", "of hard", "to-a"))
    assert all("Squares." in packet for packet in afresh)
    assert len({packet.partition("# Directions")[0] for packet in afresh}) == 4


def test_breadth_can_be_turned_off(make):
    stuck(bench := make(breadth=False))
    assert not {duty(bench, task) for task in to_the_end(bench)} & {"blind", "afresh"}


def test_as_many_outside_workers_research_at_once_as_the_user_allows(make):
    bench = make(researchers=3)
    first = list(iter(bench.take, None))
    assert [duty(bench, task) for task in first] == ["route", "blind", "blind"]
    for task in first:
        bench.send(task)
    assert [duty(bench, task) for task in iter(bench.take, None)] == ["route", "afresh", "blind"]


def test_nobody_starts_afresh_beside_a_proof_that_lacks_only_reviews(make):
    bench = make(researchers=3)
    bench.chain("a")
    assert [task.role for task in iter(bench.take, None)] == ["strict_verifier"]


def test_advice_on_a_side_claim_is_not_starved_by_the_route(make):
    stuck(bench := make(breadth=False))
    bench.add(
        role="advisor",
        claims=[claim("guess", parked=True)],
        approaches=[{"on": "guess", "text": "Count."}],
        priorities=["hard"],
    )
    bench.send(bench.take())
    assert bench.take("researcher").claim == "guess"


def test_the_limit_on_research_leaves_the_reviews_and_the_write_up(make):
    bench = make(max_research=2, researchers=3)
    for n, task in enumerate(list(iter(bench.take, None))):
        bench.send(task, claims=[claim(f"c{n}")], inferences=[proof(f"c{n}")])
    to_the_end(bench)
    status = bench.run.status()
    assert status["duties"] == {"route": 1, "blind": 1, "review": 2, "second_review": 2, "write": 1}
    assert (status["stop_reason"], status["research_tasks"]) == ("budget", 2)


def test_an_ever_better_result_keeps_a_run_going_and_the_advisor_comes_all_the_same(make):
    bench = make(patience=2, stall_after=1)
    advice = 0
    for n in range(10):
        best = [{"id": f"c{n}", "left": "More."}]
        bench.send(
            bench.take("researcher"), claims=[claim(f"c{n}")], inferences=[proof(f"c{n}")], best_results=best
        )
        advice += sum(task.role == "advisor" for task in bench.approve("strict_verifier", "advisor"))
    assert (advice, bench.run.status()["stop_reason"]) == (5, None)


class Model:
    account, priced = "nobody", False

    def __init__(self, name, window=None):
        self.name, self.window, self.packets, self.most = name, window, [], 0

    async def work(self, assignment):
        self.packets.append(assignment.task.packet)
        with assignment.desk.store.reading() as state:
            self.most = max(self.most, len(state.open_tasks))
        await asyncio.sleep(0.01)
        await assignment.submit(approval(assignment.task))


def solve(bench, *researchers):
    backends = dict.fromkeys(ROLES, Model("other")) | in_turns("researcher", researchers)
    return asyncio.run(Loop(bench.run, backends, tick=0.01).solve())


def test_models_take_turns_and_each_gets_a_packet_that_fits(make):
    bench = make(max_research=4, breadth=False)
    bench.add(notes=[{"kind": "dead_end", "text": f"Failure {n}. " + "word " * 200} for n in range(60)])
    large, small = Model("large", 400_000), Model("small", 16_000)
    assert solve(bench, large, small) == "budget"
    assert [task.model for task in bench.state.tasks.values() if task.duty == "route"] == [
        "large",
        "small",
    ] * 2
    assert max(map(len, small.packets)) < 12_000 < min(map(len, large.packets))
    bench.run.configure(packet=100_000)
    assert len(bench.force().packet) > max(map(len, large.packets))


@pytest.mark.parametrize("researchers", [1, 3])
def test_built_in_researchers_work_at_once_only_if_allowed(make, researchers):
    solve(make(max_research=3, researchers=researchers), model := Model("one"))
    assert model.most == researchers


def test_models_that_are_parted_by_commas_share_their_role(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(session, "open_backend", lambda name, **_: Model(name))
    backends = session.choose_backends(Config({"model": "a", "role_model": ("strict_verifier=a, b",)}))
    assert [text for _, text in session.payers(backends)] == [
        "a. Pays: nobody",
        "b for strict_verifier. Pays: nobody",
    ]
    bench = Bench(tmp_path / "p.albilich")
    bench.chain("x", "y")
    assert asyncio.run(Loop(bench.run, backends, tick=0.01).solve()) == "solved"
    reviews = [(task.claim, task.model) for task in bench.state.tasks.values() if "review" in task.duty]
    assert sorted(reviews) == [("x", "a"), ("x", "b"), ("y", "a"), ("y", "b")]


def test_a_repair_comes_before_advice_and_advice_is_used_up_before_more_is_asked(make):
    bench = make(breadth=False, patience=2)
    best = [{"id": "part", "left": "More."}]
    bench.reject(*bench.add(claims=[claim("part")], inferences=[proof("part")], best_results=best))
    bench.add(role="advisor", approaches=[{"text": f"Way {n}."} for n in range(4)])
    duties = [duty(bench, task) for task in to_the_end(bench)]
    assert duties[:7] == ["prove", "stress", *["approach"] * 4, "advise"]


def test_advice_starves_neither_a_lemma_of_the_best_result_nor_the_advisors_claim(make):
    bench = make(breadth=False)
    claims, inferences = [*map(claim, ("part", "under", "trifle"))], [proof("part", "under"), proof("under")]
    top, under = bench.add(
        claims=claims, inferences=inferences, best_results=[{"id": "part", "left": "More."}]
    )
    bench.accept(top)
    bench.reject(under)
    bench.add(role="advisor", claims=[claim("step")], approaches=[{"text": "Count."}])
    assert [bench.take("researcher").target for _ in range(4)] == ["under", "step", "advice-1", "trifle"]


def test_an_attempt_hears_once_of_what_others_file_meanwhile(tmp_path):
    bench = Bench(tmp_path / "run.albilich")
    attempt, blind = bench.force(), bench.force(duty="blind")
    bench.add(claims=[claim("found")], notes=[{"kind": "dead_end", "text": "Pairing fails."}])

    def heard(task):
        return bench.run.call(task.token, "lookup", {"id": "root"}).get("filed_by_others_meanwhile")

    assert [text.rpartition(": ")[2] for text in heard(attempt)] == [
        "The statement of found.",
        "Pairing fails.",
    ]
    assert heard(attempt) is heard(blind) is None


def test_an_approach_says_which_results_came_after_it(tmp_path):
    bench = Bench(tmp_path / "run.albilich")
    advisor = bench.force("advisor", duty="advise")
    bench.add(claims=[claim("far")], best_results=[{"id": "far", "left": "Little."}])
    bench.send(advisor, approaches=[{"on": "root", "text": "Get halfway."}])
    assert "had not seen `far`" in bench.force(target="advice-1", duty="approach").packet
