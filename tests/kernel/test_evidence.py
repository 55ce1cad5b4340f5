"""The kernel's rules on evidence and its edges, with made-up records and so with no instrument."""

import pytest
from bench import ACCEPT, EXACT, Bench, claim, proof, refutation, route, source

from albilich import Rejected
from albilich.engine.holder import holder
from albilich.kernel import objects as o
from albilich.kernel.authority import HARNESS
from albilich.kernel.commit import faults
from albilich.kernel.events import Lease, Patch, Refusal, Release, Spend, Usage
from albilich.kernel.numbering import Numbering
from albilich.kernel.objects import MAX_TEXT
from albilich.kernel.outcome import is_live
from albilich.kernel.state import State
from albilich.kernel.status import fallen, status_of
from albilich.scheduler.plan import plan


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "run.albilich", cas=False)


def write(bench, kind, *fields, task=None):
    """As the harness, or as this task's reply. Gives the new id."""
    with bench.run.desk.store.writing() as state:
        item, lease = kind(Numbering(state)(kind), *fields), task and state.tasks[task.id]
        who = (lease.role, lease.worker, lease.base) if lease else (HARNESS, HARNESS, state.revision)
        bench.run.desk.store.commit(Patch(*who, (item,), task and task.id))
    return item.id


def job(bench, state="ok", size=MAX_TEXT):
    id = write(bench, o.Computation, "task-1", "gap", "q", "s", "code", "nobody")
    with bench.run.desk.store.writing():
        output = bench.run.desk.store.put("Output.")
    write(bench, o.Result, id, state, "4", output, size, 1.0)
    return id


def formalization(bench, claim):
    with bench.run.desk.store.writing() as state:
        task = Lease(
            f"task-{len(state.tasks) + 1}", "", "formalizer", "formalize", claim, "fay", state.revision
        )
        bench.run.desk.store.commit(task)
    return write(bench, o.Formalization, claim, "S", "source", "meaning", task=task)


def test_which_computations_can_be_cited(bench):
    running = write(bench, o.Computation, "task-1", "gap", "q", "s", "code", holder(bench.path))
    good, unsteady = job(bench), job(bench)
    write(bench, o.Rerun, good, True, "")
    write(bench, o.Rerun, unsteady, False, "")
    cases = {running: "not end", job(bench, "error"): "not end", job(bench, size=MAX_TEXT + 1): "prints less"}
    for id, reason in (cases | {unsteady: "another result"}).items():
        with pytest.raises(Rejected, match=f"for a: {id}.*{reason}"):
            bench.add(claims=[claim("a")], inferences=[proof("a", id)])
    bench.accept(*bench.add(claims=[claim("a")], inferences=[proof("a", good)]))
    assert bench.status("a") == "informally_verified"


def test_a_second_run_comes_before_acceptance_and_a_failed_one_fells_only_what_cites_it(bench):
    first, second = job(bench), job(bench)
    citing, other = bench.add(claims=[claim("a")], inferences=[proof("a", first), proof("a", second)])
    with pytest.raises(Rejected, match="has not been reproduced"):
        bench.accept(citing)
    write(bench, o.Rerun, first, False, "")
    write(bench, o.Rerun, second, True, "")
    assert [(fallen(bench.state, id), id in bench.state.owed) for id in (citing, other)] == [
        (True, True),
        (False, False),
    ]


def test_evidence_is_recorded_once_and_on_the_right_thing(bench):
    id = job(bench)
    bench.solved()
    bench.run.steer("challenge", "deep", "Why?")
    for kind, fields, reason in (
        (o.Result, (id, "error", "", "", 0, 0.0), "already has its result"),
        (o.Rerun, ("main", True, ""), "any computation"),
        (o.Certificate, ("main", "", (), ""), "any formalization"),
        (o.Lapse, ("integration-1", "Again."), "not in force"),
    ):
        with pytest.raises(Rejected, match=reason):
            write(bench, kind, *fields)
    with pytest.raises(Rejected, match="any claim"):
        formalization(bench, "root")


def test_a_source_is_checked_by_an_independent_review_of_its_quotation(bench):
    bench.add(sources=[source("book"), source("other")])
    write(
        bench, o.Quotation, "book", "d", "h", "w", "", "p", "", task=bench.force("literature", worker="ann")
    )
    with pytest.raises(Rejected, match="ann wrote"):
        bench.reviewer("book", "ann")
    bench.accept("book", "other")
    assert bench.state.standing == {"book": "checked", "other": "recalled"}


def test_a_retracted_source_fells_what_cites_it(bench):
    [inference] = bench.add(
        claims=[claim("a")], sources=[source("book")], inferences=[refutation("a", "book")]
    )
    bench.accept(inference)
    assert bench.run.status()["claims"]["a"]["conditional_on"] == ["book"]
    bench.run.steer("retract", "book")
    assert (bench.status("a"), fallen(bench.state, inference)) == ("open", True)
    for action in ("retract", "challenge"):
        with pytest.raises(Rejected, match=r"final|neither"):
            bench.run.steer(action, "book", "Again.")


def test_formal_status_needs_a_certificate_a_faithful_statement_and_formal_premises(bench):
    def statuses():
        return [bench.status(id)[:2] for id in "abc"]

    bench.accept(*bench.chain("a", "b", "c"))
    rejected = formalization(bench, "b")
    bench.reject(rejected)
    top, low = formalization(bench, "a"), formalization(bench, "b")
    write(bench, o.Certificate, top, "proof", (low,), "4.33.1")
    write(bench, o.Certificate, rejected, "proof", (), "4.33.1")
    write(bench, o.Certificate, low, "proof", (), "4.33.1")
    bench.accept(top)
    assert statuses() == ["in", "in", "in"]
    assert [bench.reviewer(id).debts for id in (top, low)] == [[], ["debt-1"]]
    bench.accept(low)
    assert statuses() == ["fo", "fo", "in"]
    bench.run.steer("challenge", low, "Vacuous.")
    assert statuses() == ["in", "in", "in"]
    bench.accept(low)
    bench.run.steer("retract", top)
    assert statuses() == ["in", "fo", "in"]


def test_a_certificate_from_a_lean_with_kernel_bugs_gives_no_status(bench):
    bench.accept(*bench.chain("a"))
    bench.accept(statement := formalization(bench, "a"))
    bench.run.configure(formalize=["a"])
    write(bench, o.Certificate, statement, "proof", (), "4.33.0")
    assert bench.status("a") == "informally_verified"
    assert "A proof passed Lean 4.33.0" in bench.run.report("md").decode()
    assert "formalizer" in {offer.role for offer in plan(bench.state).offers}
    write(bench, o.Certificate, statement, "proof", (), "4.33.1")
    fields = bench.run.status()["claims"]["a"]
    assert (fields["status"], fields["lean"]) == ("formally_verified", "4.33.1")
    assert "(Lean 4.33.1)" in bench.run.report("md").decode()
    assert "formalizer" not in {offer.role for offer in plan(bench.state).offers}


def test_a_route_is_not_live_once_paused_superseded_or_refuted(bench):
    bench.add(claims=[claim(id) for id in "abcd"], routes=[route(id) for id in "abcd"])
    bench.add(role="advisor", pause=[{"on": "to-a"}, {"on": "to-d"}])
    bench.add(role="advisor", resume=["to-d"])
    bench.accept(*bench.add(claims=[claim("e", supersedes="b")], inferences=[refutation("c")]))
    state = bench.state
    assert [is_live(state, status_of(state), r) for r in state.all(o.Route)] == [False, False, False, True]


def test_a_dispute_that_both_sides_survived_bars_integration(bench):
    [inference] = bench.chain("a")
    bench.accept(inference, inference)
    [against] = bench.add(claims=[claim("b")], inferences=[refutation("a", "b")])
    [lemma] = bench.add(inferences=[proof("b")])
    bench.accept(against, lemma, inference, against)
    bench.run.steer("challenge", lemma, "Why?")
    bench.integrate("to-a")
    bench.accept(lemma)
    assert (bench.status("a"), bench.state.integrations) == ("disputed", {})


def test_objections_to_other_attempts_are_put_to_a_reviewer(bench):
    first, second, third = bench.add(claims=[claim("a")], inferences=[proof("a", words=w) for w in "xyz"])
    bench.accept(first)
    bench.run.steer("challenge", first, "Why?")
    bench.reject(third)
    bench.reject(*bench.add(inferences=[proof("a", words="Later")]))
    assert bench.reviewer(second).debts == ["debt-1", "debt-2", "debt-3"]


def test_closing_one_debt_leaves_the_other(bench):
    [inference] = bench.chain("a")
    bench.accept(inference)
    task = bench.reviewer(inference)
    bench.run.steer("challenge", inference, "One.")
    bench.run.steer("challenge", inference, "Two.")
    with pytest.raises(Rejected, match="incurred debt-2"):
        bench.run.submit(task.token, ACCEPT)
    bench.accept(inference)
    assert bench.state.owed == {}


def test_what_makes_an_approval_stale(bench):
    [inference] = bench.chain("a")
    bench.accept(inference, inference)
    review, integration = bench.reviewer(inference), bench.integrator("to-a")
    bench.run.steer("retract", inference)
    for task, reply in ((review, ACCEPT), (integration, EXACT)):
        with pytest.raises(Rejected, match="stale"):
            bench.run.submit(task.token, reply)


def test_a_route_is_judged_once_by_a_worker_and_only_against_routes_that_it_saw(bench):
    [inference] = bench.chain("a")
    bench.accept(inference, inference)
    task = bench.integrator("to-a", "ann")
    bench.add(routes=[route("a", "Later", "late")])
    for other in ("late", "a"):
        with pytest.raises(Rejected, match="not a route that you were shown"):
            bench.run.submit(task.token, EXACT | {"agrees_with": [other]})
    bench.run.submit(task.token, EXACT | {"findings": [{"kind": "gap", "problem": "Hm.", "on": inference}]})
    bench.accept(inference)
    with pytest.raises(Rejected, match="ann wrote or has already judged"):
        bench.integrator("to-a", "ann")


def test_what_was_lost_before_a_task_began_does_not_make_it_stale(bench):
    bench.add(claims=[claim("a"), claim("b"), claim("c"), claim("d")])
    bench.add(claims=[claim("a2", supersedes="a")], inferences=[refutation("d")])
    bench.accept(*bench.add(inferences=[refutation("b")]))
    task = bench.force()
    bench.run.steer("hint", text="Meanwhile.")
    assert bench.send(task, inferences=[proof("c", "a", "b", "d")])["applied"]


def test_things_that_differ_are_no_duplicates_within_a_reply(bench):
    bench.add(claims=[claim("a"), claim("b"), claim("a") | {"id": "twin"}], routes=[route("a", "No", "no")])
    argument = "x" * MAX_TEXT
    assert bench.add(
        claims=[claim("a2", supersedes="a"), claim("b2", supersedes="b")],
        inferences=[{"proves": "a2", "argument": argument}, {"refutes": "a2", "argument": argument}],
        routes=[route("a2"), route("b2"), route("a2", "No", "r"), route("twin", "No")],
    )
    with pytest.raises(Rejected, match="repeats another route"):
        bench.add(routes=[route("twin", "Maybe", id) for id in "xy"])


@pytest.mark.parametrize(("action", "target"), [("stop", "a"), ("focus", "inference-1"), ("grant", "a")])
def test_a_direction_needs_the_right_kind_of_target(bench, action, target):
    bench.chain("a")
    with pytest.raises(Rejected, match="is not the id of any"):
        bench.run.steer(action, target)


@pytest.mark.parametrize(
    "reply",
    [
        {"pause": [{"on": "root"}]},
        {"resume": ["root"]},
        {"priorities": ["root"]},
        {"budgets": [{"on": "root", "tasks": 1}]},
    ],
)
def test_the_advisor_cannot_halt_or_restart_the_run(bench, reply):
    with pytest.raises(Rejected, match="root is not the id of any claim or route"):
        bench.add(role="advisor", **reply)


def test_events_about_tasks_must_fit_the_log(bench):
    task = bench.take()
    bench.send(task)
    revision = bench.state.revision
    for event in (
        Lease(task.id, "", "researcher", "route", "root", "ann", revision),
        Lease("task-2", "", "researcher", "route", "root", "ann", revision - 1),
        Lease("task-2", "", "person", "route", "root", "ann", revision),
        Lease("task-2", "", "researcher", "route", "ghost", "ann", revision),
        Patch("person", "person", revision - 1, ()),
        Patch("researcher", "ann", revision, ()),
        Refusal(task.id, ()),
        Release(task.id, "released"),
        Spend("task-2", Usage()),
    ):
        assert list(faults(bench.state, event)), event


def test_usage_adds_up_and_an_unknown_cost_is_not_zero():
    assert Usage(1, 2, 3) + Usage(10, 20, 30) == Usage(11, 22, 33, None)
    assert [(a + b).cost for a in (Usage(), Usage(cost=2)) for b in (Usage(), Usage(cost=3))] == [
        None,
        3,
        2,
        5,
    ]


def test_a_second_proof_of_one_claim_does_not_end_the_derivation(bench):
    inferences = [proof("a"), proof("a", words="Also"), proof("b")]
    bench.accept(*bench.add(claims=[claim("a"), claim("b")], inferences=inferences))
    assert bench.status("b") == "informally_verified"


def test_a_dispute_between_twins_challenges_the_sides_whose_premises_hold(bench):
    claims = [claim("a"), claim("a") | {"id": "twin"}, claim("lemma"), claim("open")]
    inferences = [proof("lemma"), proof("a", "open"), proof("a", "lemma"), refutation("twin", "lemma")]
    *_, sound, against = ids = bench.add(claims=claims, inferences=inferences)
    bench.accept(*ids)
    assert set(bench.state.owed) == {sound, against}


@pytest.mark.parametrize(
    "reply",
    [
        {"definitions": [{"id": "d", "text": "As in [@a]."}]},
        {"sources": [source("s") | {"statement": "[@a]"}]},
    ],
)
def test_a_definition_or_a_source_cannot_smuggle_in_a_claim(bench, reply):
    with pytest.raises(Rejected, match="cites only definitions"):
        bench.add(claims=[claim("a")], **reply)


def test_there_is_one_root_and_at_least_one_review(bench):
    for item in (o.Root("root", "Is it so?"), o.Setting("setting-2", {"reviews": 0})):
        assert list(faults(bench.state, Patch("person", "person", bench.state.revision, (item,))))


def test_time_counts_while_someone_works_and_spending_adds_up():
    state, usage = State(), Usage(1, 2, 3)
    first, second = (Lease(id, "", "researcher", "route", "root", "ann", 0) for id in ("task-1", "task-2"))
    log = [
        (100, first),
        (102, Spend("task-1", usage)),
        (103, Spend("task-1", usage)),
        (103.5, Release("task-1", "fault")),
    ]
    for at, event in [
        *log,
        (200, second),
        (201, Spend("task-2", usage)),
        (900, Release("task-2", "expired")),
    ]:
        state.apply(event, at)
    assert (state.seconds, state.usage["task-1"].tokens, state.spent.tokens) == (4.5, 12, 18)
