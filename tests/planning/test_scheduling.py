"""What is offered, and in which order."""

import pytest
from bench import EXACT, approval, claim, proof, refutation, route, source

from albilich import Run
from albilich.scheduler.plan import is_wanted, plan


def offered(bench, *duties):
    return [(x.duty, x.target) for x in plan(bench.state).offers if x.duty in duties or not duties]


def to_prove(bench):
    return [target for _, target in offered(bench, "prove")]


def reduce(bench, top, *lemmas, new=True, **more):
    claims = [claim(id) for id in (*[top] * new, *lemmas)]
    bench.accept(
        *bench.add(claims=claims, inferences=[proof(top, *lemmas)], routes=[route(top)] * new, **more)
    )


def fail(bench, role="researcher"):
    task = bench.take(role)
    bench.send(task, summary="No luck.")
    return task


def test_an_easy_problem_costs_five_tasks(bench):
    bench.send(bench.take(), claims=[claim("a")], inferences=[proof("a")], routes=[route("a")])
    roles = []
    while task := bench.take():
        assert bench.take() is None
        assert bench.run.status()["stop_reason"] is None
        roles.append(task.role)
        bench.run.submit(task.token, approval(task))
    assert roles == ["strict_verifier", "strict_verifier", "integration_verifier", "writer"]
    assert bench.run.status()["stop_reason"] == "solved"


def test_the_same_state_gives_the_same_plan(bench):
    reduce(bench, "a", "x", "y", "z")
    with Run.open(bench.path).desk.store.reading() as other:
        assert plan(other) == plan(bench.state)


def test_the_order_of_the_key(bench):
    bench.add(claims=[claim("side")])
    reduce(bench, "a", "own", "tried", "shared")
    bench.accept(*bench.add(claims=[claim("b")], inferences=[proof("b", "shared")], routes=[route("b")]))
    bench.send(bench.force(target="tried", duty="prove"))
    [waiting] = bench.add(claims=[claim("extra")], inferences=[proof("extra")])
    order = [target for _, target in offered(bench, "review", "prove")]
    assert order == [waiting, "shared", "own", "tried", "side"]
    bench.add(role="advisor", priorities=["tried", "side"])
    assert [target for _, target in offered(bench, "review", "prove")][:3] == ["tried", "side", waiting]
    bench.run.steer("focus", "own")
    assert to_prove(bench)[:2] == ["own", "tried"]
    bench.run.steer("focus")
    assert to_prove(bench)[0] == "tried"


def test_a_claim_with_a_hopeful_argument_is_left_alone(bench):
    [inference] = bench.add(
        claims=[claim("a"), claim("b")], inferences=[proof("a", "b")], routes=[route("a")]
    )
    assert to_prove(bench) == ["b"]
    bench.reject(inference)
    assert to_prove(bench) == ["a", "b"]


@pytest.mark.parametrize("trouble", ["cycle", "refuted", "superseded"])
def test_a_reduction_that_leads_nowhere_reopens_its_claim(bench, trouble):
    reduce(bench, "a", "b")
    assert to_prove(bench) == ["b"]
    if trouble == "superseded":
        bench.add(claims=[claim("c", supersedes="b")])
    else:
        bench.accept(*bench.add(inferences=[proof("b", "a") if trouble == "cycle" else refutation("b")]))
    assert "a" in to_prove(bench)


def test_reductions_nest_no_deeper_than_the_limit(make):
    bench = make(max_depth=2)
    bench.send(bench.take(), claims=[claim("a")], routes=[route("a")])
    for top, lemma in ("ab", "bc"):
        task = bench.take("researcher")
        assert (task.target, "nest no deeper" in task.packet) == (top, top == "b")
        bench.send(task, claims=[claim(lemma)], inferences=[proof(top, lemma)])
        bench.approve("strict_verifier")
    assert to_prove(bench) == ["b"]


def test_research_behind_a_pause_is_not_offered_but_reviews_are(bench):
    reduce(bench, "a", "only", "shared")
    bench.accept(*bench.add(claims=[claim("b")], inferences=[proof("b", "shared")], routes=[route("b")]))
    bench.run.steer("pause", "to-a")
    assert to_prove(bench) == ["shared"]
    [inference] = bench.add(inferences=[proof("only")])
    assert offered(bench, "review") == [("review", inference)]
    bench.run.steer("pause", "to-b")
    bench.approve("strict_verifier")
    assert offered(bench) == [("route", "root")]
    bench.run.steer("resume", "to-a")
    assert to_prove(bench) == ["shared"]


def test_the_adversary_joins_after_a_failure_and_sees_the_dead_end(bench):
    reduce(bench, "a", "b")
    assert bench.take("adversary") is None
    bench.send(bench.take(), notes=[{"kind": "dead_end", "text": "Induction loses a factor of 2."}])
    beside = [bench.take(), bench.take()]
    assert [(task.role, task.target) for task in beside] == [("adversary", "b"), ("researcher", "b")]
    assert all("Induction loses a factor of 2." in task.packet for task in beside)


def test_a_fault_is_no_mathematical_failure(bench):
    reduce(bench, "a", "b")
    for _ in range(9):
        bench.run.release(bench.take().token)
    assert offered(bench) == [("prove", "b")]


def test_the_advisor_comes_after_tasks_with_no_progress_and_side_lemmas_are_none(bench):
    reduce(bench, "a", "b")
    for n in range(4):
        assert not offered(bench, "advise")
        bench.send(bench.take("researcher"), claims=[claim(f"side{n}")], inferences=[proof(f"side{n}")])
        bench.approve("strict_verifier")
    task = bench.take()
    assert (task.role, "4 research tasks have brought no progress" in task.packet) == ("advisor", True)
    assert "| to-a | 4 | 0 | b |" in task.packet
    bench.send(task)
    assert not offered(bench, "advise")


def test_progress_puts_the_advisor_off(bench):
    reduce(bench, "a", *"bcdefg")
    for _ in range(5):
        task = bench.take()
        bench.send(task, inferences=[proof(task.target)])
        bench.approve("strict_verifier")
    assert offered(bench) == [("prove", "g")]


def test_the_advisor_comes_after_repeated_rejection(bench):
    bench.reject(*bench.chain("a"))
    assert not offered(bench, "advise")
    bench.reject(*bench.add(inferences=[proof("a", words="Again")]), "The same gap.")
    packet = bench.take("advisor").packet
    assert "2 proofs of `a` have been rejected" in packet
    assert "The same gap." in packet


def test_the_advisor_comes_when_routes_meet_the_same_obstacle(bench):
    reduce(bench, "a", "shared")
    fail(bench)
    assert not offered(bench, "advise")
    bench.accept(*bench.add(claims=[claim("b")], inferences=[proof("b", "shared")], routes=[route("b")]))
    assert "2 routes are stuck on `shared`" in bench.take("advisor").packet


def test_a_refutation_that_costs_a_route_is_reviewed_twice_and_calls_the_advisor(bench):
    reduce(bench, "a", "b")
    fatal, _ = ids = bench.add(claims=[claim("side")], inferences=[refutation("b"), refutation("side")])
    bench.accept(*ids)
    assert offered(bench, "second_review", "advise") == [("second_review", fatal), ("advise", "root")]


def test_advice_changes_the_schedule_and_reaches_only_what_it_bears_on(bench):
    reduce(bench, "a", "x")
    reduce(bench, "b", "y")
    approaches = [{"on": "a", "text": "Use characters.", "mode": "think"}, {"text": "Count orbits."}]
    notes, modes = [{"on": "to-a", "text": "Mind the prime 2."}], [{"on": "to-b", "mode": "compute"}]
    bench.add(role="advisor", summary="A private diagnosis.", approaches=approaches, notes=notes, modes=modes)
    tasks = {task.target: task for task in iter(bench.take, None)}
    words = (
        "Use characters.",
        "Count orbits.",
        "Mind the prime 2.",
        "Experiment first",
        "A private diagnosis.",
    )
    assert {target: [w for w in words if w in task.packet] for target, task in tasks.items()} == {
        "advice-1": ["Use characters.", "Mind the prime 2."],
        "advice-2": ["Count orbits."],
        "x": ["Mind the prime 2."],
        "y": ["Experiment first"],
    }
    assert tasks["advice-1"].tools == tasks["advice-2"].tools == tasks["y"].tools
    bench.send(tasks["advice-1"])
    assert not offered(bench, "approach")


def test_a_branch_rests_when_its_budget_is_spent(bench):
    reduce(bench, "a", "x")
    bench.add(role="advisor", budgets=[{"on": "to-a", "tasks": 2}])
    assert [fail(bench).target for _ in range(3)] == ["x", "x", "root"]
    bench.add(role="advisor", resume=["to-a"])
    assert to_prove(bench) == ["x"]


@pytest.mark.parametrize("advisor", [True, False])
def test_a_run_stalls_after_repeated_advice_and_a_hint_revives_it(make, advisor):
    bench = make(patience=2, stall_after=2, advisor=advisor)
    roles = [fail(bench, None).role for _ in range(8)]
    assert roles.count("advisor") == 2 * advisor
    assert (bench.take(), bench.run.status()["stop_reason"]) == (None, "stalled")
    bench.run.steer("hint", text="Think of parity.")
    assert "Think of parity." in bench.take().packet


def test_the_end_of_the_budget_goes_to_partial_results_and_the_write_up(make):
    bench = make(max_tasks=10, reserve=0.5)
    bench.send(bench.take(), claims=[claim("a"), claim("b")], inferences=[proof("b")], routes=[route("a")])
    duties = []
    while task := bench.take():
        duties.append(bench.state.tasks[task.id].duty)
        bench.run.submit(task.token, approval(task))
    assert duties == ["review", "prove", "blind", "stress", "second_review", "write"]
    assert bench.run.status()["stop_reason"] == "budget"
    bench.run.steer("budget", text="tasks=30")
    assert bench.take().claim == "a"


@pytest.mark.parametrize(("completion", "reason"), [("partial_ok", "partial"), ("full_proof_first", None)])
def test_the_completion_policy(make, completion, reason):
    bench = make(completion=completion)
    bench.chain("a")
    bench.approve("strict_verifier")
    bench.run.submit(bench.take().token, EXACT | {"relation": "weaker"})
    bench.approve("writer")
    assert bench.run.status()["stop_reason"] == reason


def test_pause_and_stop(bench):
    for action, reason in (("pause", None), ("stop", "stopped")):
        bench.run.steer(action)
        assert (bench.take(), bench.run.status()["stop_reason"]) == (None, reason)
    bench.run.steer("resume")
    assert bench.take().role == "researcher"


def test_work_becomes_pointless_only_when_nothing_can_come_of_it(bench):
    reduce(bench, "a", "b")
    lease = bench.state.tasks[bench.take().id]
    [inference] = bench.add(inferences=[proof("b")])
    assert is_wanted(bench.state, lease)
    bench.accept(inference)
    assert not is_wanted(bench.state, lease)


def test_debts_of_abandoned_work_are_not_listed(bench):
    bench.reject(*bench.add(claims=[claim("old")], inferences=[proof("old")]))
    bench.add(sources=[source("book")])
    assert len(bench.run.status()["open_debts"]) == 1
    bench.solved()
    assert bench.run.status()["open_debts"] == []


def test_a_problem_that_two_researchers_find_ill_posed_is_not_worked_to_a_stall(bench):
    bench.send(bench.take(), ill_posed="It never says what e_c is.")
    task = bench.take()
    assert "It never says what e_c is." in task.packet
    bench.send(task, ill_posed="The five graphs are not given.")
    assert (bench.take(), bench.run.status()["stop_reason"]) == (None, "ill_posed")
    bench.run.steer("hint", text="e_c is the eccentricity.")
    assert bench.take().role == "researcher"


@pytest.mark.parametrize(("agrees", "reason"), [([], "stalled"), (["to-main"], "solved")])
def test_routes_that_cancel_are_reconciled_or_the_run_stalls(bench, agrees, reason):
    bench.solved()
    bench.chain("other", answer="Always")
    bench.approve()
    for n in range(200):
        if (task := bench.take()) is None:
            break
        reply = approval(task) | ({"agrees_with": agrees} if task.role == "integration_verifier" else {})
        if task.role == "researcher":
            id = f"again{n}"
            reply |= {"claims": [claim(id)], "inferences": [proof(id)], "routes": [route(id, "Always")]}
        bench.run.submit(task.token, reply)
    assert bench.run.status()["stop_reason"] == reason


def test_the_advisor_cannot_call_itself(bench):
    reduce(bench, "a", "shared")
    fail(bench)
    bench.add(routes=[route("shared", id="first")])
    bench.send(bench.take("advisor"), pause=[{"on": "first"}], routes=[route("shared", "Also", "second")])
    assert bench.take("advisor") is None


def test_a_second_review_never_goes_to_the_first_reviewer(bench):
    bench.reject(*bench.chain("a"))
    bench.add(inferences=[proof("a", words="Again")])
    task = bench.take(worker="ann")
    bench.run.submit(task.token, approval(task))
    assert bench.take("strict_verifier", "ann") is None


def test_a_claim_that_is_verified_after_it_was_superseded_has_its_route_back(bench):
    bench.chain("a")
    bench.add(claims=[claim("b", supersedes="a")])
    bench.approve()
    assert (bench.outcome, bench.run.status()["claims"]["a"]["lifecycle"]) == ("solved", "integrated")


@pytest.mark.parametrize(("cites", "reason"), [(lambda n: n - 1, None), (lambda n: 0, "stalled")])
@pytest.mark.parametrize("routed", [False, True])
def test_lemmas_that_build_on_each_other_are_progress(make, cites, reason, routed):
    bench = make(stall_after=4)
    if routed:
        bench.add(claims=[claim("goal")], routes=[route("goal")])
    for n in range(30):
        bench.approve("strict_verifier", "advisor")
        if task := bench.take("researcher"):
            premises = [f"c{cites(n)}"] if n else []
            bench.send(task, claims=[claim(f"c{n}")], inferences=[proof(f"c{n}", *premises)])
    bench.approve()
    assert bench.run.status()["stop_reason"] == reason


@pytest.mark.parametrize("breeding", [False, True])
def test_claims_that_no_route_needs_take_turns_with_the_search_for_one(make, breeding):
    bench, targets = make(patience=100, breadth=False), []
    bench.send(bench.take(), claims=[claim("side")])
    for n in range(12):
        targets.append((task := bench.take()).target)
        bench.send(task, **{"claims": [claim(f"side{n}")]} if breeding else {})
    # One that has failed twice gives way for good.
    turns = [False, True] * 6 if breeding else [False, True] * 3 + [True] * 6
    assert [target == "root" for target in targets] == turns
