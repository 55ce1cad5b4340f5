"""Leases, authority, debts, duplicates and staleness."""

import pytest
from bench import ACCEPT, EXACT, claim, proof, refutation, rejection, route, source

from albilich import Rejected
from albilich.kernel import objects as o
from albilich.kernel.commit import faults
from albilich.kernel.events import Patch, Refusal

MAY = {
    "researcher": "definition claim inference route source quotation note",
    "adversary": "definition claim inference route source quotation note debt",
    "literature": "source quotation note",
    "advisor": "definition claim route note advice",
    "strict_verifier": "review debt note",
    "counterexample_validator": "review debt note",
    "integration_verifier": "integration debt note",
    "writer": "exposition note",
}
ONE_OF_EACH = (
    o.Root("x", "?"), o.Definition("x", "t"), o.Claim("x", "s"), o.Inference("x", "a", "t"),
    o.Route("x", "a", "proves"), o.Source("x", "s", "l"), o.Computation("x", "t", "gap", "q", "s", "c", "h"),
    o.Setting("x", {}), o.Debt("x", "a", "gap", "t"), o.Review("x", "a", "accept", "r"),
    o.Integration("x", "a", "a", "r", "exact"), o.Lapse("x", "a", "t"), o.Rerun("x", "a", True, ""),
    o.Result("x", "a", "ok", "", "", 0, 0), o.Quotation("x", "a", "d", "h", "w", "", "p", ""),
    o.Note("x", "a", "remark", "t"),
    o.Exposition("x", "a", "t"), o.Advice("x", "a", "pause"), o.Steering("x", "a", "retract"),
)  # fmt: skip


@pytest.mark.parametrize("role", MAY)
def test_the_table_of_authority(bench, role):
    bench.accept(*bench.chain("a") * 2)
    waiting, against = bench.add(claims=[claim("b")], inferences=[proof("b"), refutation("b")])
    if role == "integration_verifier":
        task = bench.integrator("to-a")
    else:
        task = bench.force(
            role, {"strict_verifier": waiting, "counterexample_validator": against}.get(role, "root")
        )
    lease = bench.state.tasks[task.id]
    reasons = list(faults(bench.state, Patch(role, lease.worker, lease.base, ONE_OF_EACH, lease.id)))
    assert {x.type for x in ONE_OF_EACH if f"a {role} may not add a {x.type}" not in reasons} == set(
        MAY[role].split()
    )


def test_a_refusal_is_logged_with_every_reason_and_can_be_mended(bench):
    task = bench.take()
    with pytest.raises(Rejected) as refusal:
        bench.send(
            task, claims=[claim("a"), claim("a b")], inferences=[proof("a", "ghost")], routes=[route("z")]
        )
    assert len(refusal.value.reasons) == 3
    assert bench.run.desk.store.events()[-1].event == Refusal(task.id, tuple(refusal.value.reasons))
    bench.send(task, claims=[claim("a")])
    assert bench.status("a") == "open"


def test_a_token_is_secret_and_good_once(bench):
    task = bench.take()
    assert task.token.encode() not in bench.path.read_bytes()
    for guess in (task.id, bench.state.tasks[task.id].key, ""):
        with pytest.raises(Rejected, match="no task of this run has that token"):
            bench.run.submit(guess, {"summary": "Mine."})
    bench.send(task)
    with pytest.raises(Rejected, match="has ended"):
        bench.send(task)
    with pytest.raises(Rejected, match="has ended"):
        bench.run.call(task.token, "lookup", {"id": "root"})


def test_a_released_task_is_offered_again_and_a_late_reply_is_kept(bench):
    task = bench.take()
    assert bench.take() is None
    bench.run.release(task.token)
    assert bench.take().target == "root"
    with pytest.raises(Rejected, match="released"):
        bench.send(task, summary="Hours of work.")
    assert "Hours of work." in bench.run.desk.store.transcript(task.id)[-2].text


def test_a_silent_lease_expires(make):
    bench = make(lease_minutes=1e-9)
    first, second = bench.take(), bench.take()
    assert (bench.state.endings[first.id].why, second.target) == ("expired", "root")


def test_no_worker_reviews_its_own_work_or_the_same_thing_twice(bench):
    [inference] = bench.add(claims=[claim("a")], inferences=[proof("a")], routes=[route("a")], worker="ann")
    assert bench.take(worker="ann") is None
    with pytest.raises(Rejected, match="ann wrote or has already judged"):
        bench.reviewer(inference, worker="ann")
    bench.run.submit(bench.take(worker="bob").token, ACCEPT)
    assert bench.take(worker="bob") is None
    with pytest.raises(Rejected, match="bob wrote or has already judged"):
        bench.reviewer(inference, worker="bob")


@pytest.mark.parametrize("author", ["lemma", "proof", "route"])
def test_no_worker_integrates_a_spine_that_it_wrote_part_of(bench, author):
    bench.add(claims=[claim("b")], worker="lemma")
    bench.add(inferences=[proof("b")], worker="proof")
    bench.add(claims=[claim("a")], inferences=[proof("a", "b")])
    bench.add(routes=[route("a")], worker="route")
    bench.approve("strict_verifier")
    assert bench.take(worker=author) is None
    assert bench.take().role == "integration_verifier"


def test_each_checking_role_has_its_own_objects(bench):
    inference, against = bench.add(claims=[claim("a")], inferences=[proof("a"), refutation("a")])
    for role, target in (("counterexample_validator", inference), ("strict_verifier", against)):
        with pytest.raises(Rejected, match="does not judge"):
            bench.force(role, target, "review")


def test_a_rejection_is_final(bench):
    [inference] = bench.chain("a")
    bench.reject(inference)
    assert bench.take("strict_verifier") is None
    with pytest.raises(Rejected, match="final"):
        bench.reviewer(inference)


def test_what_is_on_file_is_refused_under_any_id(bench):
    reply = {
        "claims": [claim("a"), claim("b")],
        "inferences": [{"proves": "a", "argument": "By [@b], done."}],
    }
    bench.reject(*bench.add(**reply))
    twins = [{"id": "a2", "statement": "The  statement\nof a."}, claim("b") | {"id": "b2"}]
    for target, argument in (("a", "By [@b], done."), ("a2", "By [@b],\n done. "), ("a2", "By [@b2], done.")):
        with pytest.raises(Rejected, match=r"already on file \(inference-1\)"):
            bench.add(claims=twins, inferences=[{"proves": target, "argument": argument}])
    with pytest.raises(Rejected, match="in this reply"):
        bench.add(inferences=[proof("b"), proof("b")])


def test_a_route_is_tried_once(bench):
    bench.chain("a")
    with pytest.raises(Rejected, match="conclusion, stance and answer of to-a"):
        bench.add(routes=[route("a", " Yes", id="again")])
    bench.approve("strict_verifier")
    bench.integrate("to-a", relation="weaker")
    with pytest.raises(Rejected, match="conclusion, stance and answer of to-a"):
        bench.add(claims=[claim("a") | {"id": "twin"}], routes=[route("twin")])
    bench.add(routes=[route("a", "No", id="other")])
    bench.approve("strict_verifier")
    assert "does not settle the problem" in bench.take("integration_verifier").packet


@pytest.mark.parametrize("heir", [None, claim("b", supersedes="a"), claim("a") | {"id": "b"}])
def test_the_debts_of_a_rejected_proof_follow_the_claim(bench, heir):
    bench.reject(*bench.chain("a"), "The case n = 0 is missing.")
    bench.add(claims=[heir] if heir else [], inferences=[proof("b" if heir else "a", words="Again")])
    task = bench.take("strict_verifier")
    assert task.debts == ["debt-1"]
    assert "The case n = 0 is missing." in task.packet
    with pytest.raises(Rejected, match="must name in `closes`"):
        bench.run.submit(task.token, ACCEPT)
    bench.run.submit(task.token, ACCEPT | {"closes": ["debt-1"]})
    assert bench.run.status()["open_debts"] == []


def test_a_rejection_closes_nothing(bench):
    bench.reject(*bench.chain("a"))
    bench.add(inferences=[proof("a", words="Again")])
    bench.run.submit(bench.take("strict_verifier").token, rejection("New.") | {"closes": ["debt-1"]})
    bench.add(inferences=[proof("a", words="Once more")])
    assert bench.take("strict_verifier").debts == ["debt-1", "debt-2"]


def test_a_verdict_must_fit_its_findings(bench):
    bench.chain("a")
    task, minor = bench.take(), [{"kind": "minor", "where": "line 1", "problem": "A typo."}]
    with pytest.raises(Rejected, match="cannot have a blocking finding"):
        bench.run.submit(task.token, rejection() | {"verdict": "accept"})
    with pytest.raises(Rejected, match="needs a blocking finding"):
        bench.run.submit(task.token, rejection() | {"findings": minor})
    bench.run.submit(task.token, ACCEPT | {"findings": minor})
    assert (bench.status("a"), bench.run.status()["open_debts"]) == ("informally_verified", [])


def test_only_an_unverified_claim_is_superseded_and_only_once(bench):
    bench.accept(*bench.add(claims=[claim("a"), claim("b")], inferences=[proof("a")]))
    with pytest.raises(Rejected, match="is verified"):
        bench.add(claims=[claim("a2", supersedes="a")])
    bench.add(claims=[claim("b2", supersedes="b")])
    with pytest.raises(Rejected, match="already superseded"):
        bench.add(claims=[claim("b3", supersedes="b")])


@pytest.mark.parametrize(("verdict", "status"), [("accept", "informally_verified"), ("reject", "open")])
def test_a_challenge_suspends_until_it_is_dismissed_or_upheld(bench, verdict, status):
    [inference] = bench.chain("a")
    bench.accept(inference)
    bench.add(role="adversary", challenges=[{"on": "a", "problem": "Try n = 0."}])
    assert bench.status("a") == "open"
    task = bench.take("strict_verifier")
    bench.run.submit(
        task.token, {"reasoning": "So.", "verdict": verdict, "closes": task.debts * (verdict == "accept")}
    )
    assert (task.debts, bench.status("a")) == (["debt-1"], status)


def test_a_finding_must_be_on_the_spine(bench):
    bench.chain("a")
    [side] = bench.add(claims=[claim("side")], inferences=[proof("side")])
    bench.approve("strict_verifier")
    with pytest.raises(Rejected, match="no part of what you judge"):
        bench.integrate("to-a", findings=[{"kind": "gap", "problem": "Doubtful.", "on": side}])


def test_an_integration_is_stale_once_its_spine_was_touched(bench):
    _, low = bench.chain("a", "b")
    bench.approve("strict_verifier")
    task = bench.take("integration_verifier")
    bench.run.steer("challenge", low, "Why?")
    bench.accept(low)
    with pytest.raises(Rejected, match="stale"):
        bench.run.submit(task.token, EXACT)
    assert task.id not in bench.state.open_tasks


def test_a_rejection_is_never_stale(bench):
    [inference] = bench.chain("a")
    bench.accept(inference, inference)
    task = bench.reviewer(inference)
    bench.run.steer("challenge", inference, "Why?")
    bench.accept(inference)
    bench.approve()
    assert bench.outcome == "solved"
    bench.run.submit(task.token, rejection())
    assert bench.outcome == "open"


@pytest.mark.parametrize("change", ["superseded", "refuted"])
@pytest.mark.parametrize("inference", [proof("a"), proof("b", "a")])
def test_research_on_a_lost_claim_is_refused_but_stays_open(bench, change, inference):
    bench.add(claims=[claim("a"), claim("b")])
    task = bench.force()
    if change == "superseded":
        bench.add(claims=[claim("a2", supersedes="a")])
    else:
        bench.accept(*bench.add(inferences=[refutation("a")]))
    with pytest.raises(Rejected, match=f"while you worked, a was {change}"):
        bench.send(task, inferences=[inference])
    assert bench.send(task, inferences=[proof("b")])["added"] == [f"inference-{1 + (change == 'refuted')}"]


def test_other_changes_cost_no_task_its_work(bench):
    first, second = bench.add(
        claims=[claim("a"), claim("b")], inferences=[proof("a"), proof("a", words="Also")]
    )
    research, review = bench.force(), bench.reviewer(second)
    bench.reject(first)
    bench.run.steer("hint", text="Try induction.")
    bench.chain("other")
    bench.send(research, inferences=[proof("b", "a")])
    bench.run.submit(review.token, ACCEPT)
    assert bench.status("a") == "informally_verified"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"claims": [claim("a"), {"id": "b", "statement": "As in [@a]."}]}, "cites only definitions"),
        ({"claims": [claim("a")], "inferences": [proof("a", "x, @y")]}, "one id to a bracket"),
        (
            {"claims": [claim("a")], "sources": [source("s")], "inferences": [proof("a", "not:s")]},
            "not a claim",
        ),
        ({"claims": [claim("a")], "inferences": [{"argument": "So."}]}, "exactly one of"),
        ({"claims": [claim("a")], "inferences": [{"proves": "a", "argument": " "}]}, "is empty"),
        ({"claims": [claim("root")]}, "keeps for itself"),
        ({"claims": [claim("a"), claim("a")]}, "is taken"),
        ({"sources": [source("given-1")]}, "keeps for itself"),
        ({"claims": [claim(f"c{n}") for n in range(251)]}, "length <= 250"),
        ({"claims": [{"id": "a", "statement": "$\frac12$"}]}, "unescaped backslash"),
        ({"claims": [{"id": "a", "statement": "$\theta$"}]}, "unescaped backslash"),
        ({"claims": [{"id": "a", "statement": "$\rho$"}]}, "unescaped backslash"),
        ({"claims": [{"id": "a", "statement": "\ud800"}]}, "surrogate"),
        ({"notes": [{"text": "Hm.", "on": "ghost"}]}, "ghost is not the id"),
        ({"claims": [claim("a")], "routes": [route("not:a", id="r")]}, "state the negation as a claim"),
        ({"claims": [claim("a")], "inferences": [proof("not:a")]}, "use `refutes`"),
        ({"definitions": [{"id": id, "text": "The same."} for id in "de"]}, "e repeats another definition"),
        ({"challenges": []}, "unknown field"),
    ],
)
def test_bad_replies(bench, reply, reason):
    with pytest.raises(Rejected, match=reason):
        bench.add(**reply)


def test_what_a_person_decides_no_model_undoes(bench):
    bench.add(claims=[claim("a")])
    bench.run.steer("pause", "a")
    bench.run.steer("assume", text="The Riemann hypothesis.")
    bench.add(role="advisor", pause=[{"on": "a"}])
    with pytest.raises(Rejected, match="only a person resumes"):
        bench.add(role="advisor", resume=["a"])
    with pytest.raises(Rejected, match="a person granted"):
        bench.add(role="adversary", challenges=[{"on": "given-1", "problem": "Unproved."}])
