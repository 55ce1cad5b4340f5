"""A direction can be taken back, and says so when it does nothing."""

import pytest
from bench import ACCEPT, Bench, claim, proof, rejection, route, source
from program import albilich, as_json

from albilich import AlbilichError, Rejected
from albilich.engine.replay import Replay, export


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "run.albilich")


def undo(bench, done):
    return bench.run.steer("undo", done["id"])


def fates(bench):
    return [(x.action, x.standing) for x in reversed(bench.run.directions())]


def replayed(bench, tmp_path):
    assert bench.run.check()["outcome"] == bench.outcome
    (file := tmp_path / "recording.json").write_bytes(export(bench.run))
    list((replay := Replay(file, tmp_path / "again.albilich")).play())
    return replay.run.status()


@pytest.mark.parametrize(
    ("action", "target", "text"),
    [
        ("retract", "deep", ""),
        ("retract", "middle", "It looks wrong."),
        ("retract", "to-main", "Not this."),
        ("challenge", "deep", "Why?"),
        ("challenge", "to-main", "That is another question."),
    ],
)
def test_a_solution_returns_with_no_new_task(bench, tmp_path, action, target, text):
    bench.solved()
    before = bench.run.status()
    done = bench.run.steer(action, target, text)
    assert bench.outcome == "open"
    undo(bench, done)
    for after in (bench.run.status(), replayed(bench, tmp_path)):
        for key in ("outcome", "stop_reason", "claims", "routes", "open_debts", "tasks"):
            assert after[key] == before[key]
    assert fates(bench) == [(action, "undone"), ("undo", "in force")]
    assert "Overview" in bench.report() and "left out" not in bench.report()


def test_it_waits_for_every_direction_that_felled_it(bench):
    bench.solved()
    first, second = (bench.run.steer("retract", id) for id in ("deep", "middle"))
    undo(bench, first)
    assert (bench.outcome, bench.status("deep")) == ("open", "informally_verified")
    undo(bench, second)
    assert bench.outcome == "solved"


def test_an_objection_that_went_round_a_retracted_proof_reaches_it(bench):
    bench.solved()
    done = bench.run.steer("retract", "deep")
    [second] = bench.add(inferences=[proof("deep", words="Clearly")])
    bench.add(role="adversary", challenges=[{"on": "deep", "problem": "It fails for 7."}])
    bench.reject(second)
    undo(bench, done)
    assert (bench.outcome, bench.status("deep")) == ("open", "open")
    assert "It fails for 7." in bench.take("strict_verifier").packet


def test_what_a_verifier_has_upheld_stays(bench):
    _, _, deep = bench.solved()
    done = bench.run.steer("challenge", "deep", "Why?")
    bench.run.submit(bench.take("strict_verifier").token, rejection())
    with pytest.raises(Rejected, match="upheld"):
        undo(bench, done)
    assert deep in bench.state.rejected


def test_an_upheld_reason_outlives_its_retraction(bench):
    bench.solved()
    done = bench.run.steer("retract", "deep", "It divides by zero.")
    bench.reject(*bench.add(inferences=[proof("deep", words="Clearly")]))
    undo(bench, done)
    assert bench.outcome == "open"
    assert "It divides by zero." in bench.take("strict_verifier").packet


def test_a_dismissed_objection_of_another_still_needs_a_new_integration(bench):
    bench.solved()
    bench.add(role="adversary", challenges=[{"on": "deep", "problem": "Doubtful."}])
    bench.approve("strict_verifier")
    undo(bench, bench.run.steer("hint", text="Go on."))
    assert bench.outcome == "open"


def cited(bench, id):
    bench.add(claims=[claim("main")], inferences=[proof("main", id)], routes=[route("main")])
    bench.approve()


def test_a_grant_and_an_assumption(bench):
    assumed = bench.run.steer("assume", text="All is well.")
    cited(bench, assumed["id"])
    assert bench.outcome == "solved"
    undo(bench, assumed)
    assert (bench.outcome, bench.status("main")) == ("open", "open")
    bench.add(sources=[source("old")], inferences=[proof("main", "old")])
    bench.approve()
    granted = bench.run.steer("grant", "old")
    assert bench.outcome == "solved"
    undo(bench, granted)
    assert bench.outcome == "conditional"


def standard(bench):
    [step] = bench.add(
        sources=[source("old")],
        claims=[claim("main")],
        inferences=[proof("main", "old")],
        routes=[route("main")],
    )
    for _ in range(2):
        bench.run.submit(bench.reviewer(step).token, ACCEPT | {"standard": ["old"]})
    bench.approve()
    assert bench.outcome == "solved"


def test_a_retracted_source_is_standard_again(bench):
    standard(bench)
    undo(bench, bench.run.steer("retract", "old", "Misquoted."))
    assert (bench.outcome, bench.run.status()["sources"]) == ("solved", {"old": "standard"})


def test_a_source_that_was_faulted_while_granted_is_not_standard_again(bench):
    standard(bench)
    granted = bench.run.steer("grant", "old")
    [step] = bench.add(claims=[claim("side")], inferences=[proof("side", "old")])
    finding = {"kind": "source", "on": "old", "problem": "No such theorem."}
    bench.run.submit(bench.reviewer(step).token, rejection() | {"findings": [finding]})
    bench.approve()
    undo(bench, granted)
    assert bench.outcome == "conditional"


def test_an_undone_hint_reaches_nobody(bench):
    undo(bench, bench.run.steer("hint", text="Use the wrong method."))
    kept = bench.run.steer("hint", text="Use parity.")
    task = bench.take()
    assert "Use parity." in task.packet and "wrong method" not in task.packet
    assert (bench.run.directions()[0].id, bench.run.directions()[0].first_task) == (kept["id"], task.id)


def test_pauses_and_budgets_say_which_is_in_force(bench):
    bench.run.steer("budget", text="5M")
    smaller = bench.run.steer("budget", text="1M")
    bench.run.steer("stop")
    resumed = bench.run.steer("resume")
    assert [standing for _, standing in fates(bench)] == ["overridden", "in force"] * 2
    undo(bench, smaller), undo(bench, resumed)
    status = bench.run.status()
    assert (status["settings"]["max_tokens"], status["stop_reason"]) == (5_000_000, "stopped")
    assert [standing for _, standing in fates(bench)][:4] == ["in force", "undone"] * 2


@pytest.mark.parametrize(
    ("action", "target", "text"),
    [
        ("hint", None, "Try."),
        ("focus", "deep", ""),
        ("pause", "deep", ""),
        ("resume", None, ""),
        ("budget", None, "9M"),
    ],
)
def test_a_direction_that_can_do_nothing_says_so(bench, action, target, text):
    bench.solved()
    done = bench.run.steer(action, target, text)
    assert done["standing"] == "no effect" and done["effect"].startswith("It has no effect")


def test_what_cannot_be_undone_is_refused_with_the_reason(tmp_path):
    bench = Bench(tmp_path / "run.albilich", "Given:\n\n- A fact.\n\nIs it so?")
    bench.chain("main")
    undone = undo(bench, hint := bench.run.steer("hint", text="Try."))
    reasons = {"main": "not a direction", "given-1": "came with", "root": "came with", "nothing": "nothing"}
    for id, reason in (reasons | {hint["id"]: "already", undone["id"]: "again"}).items():
        with pytest.raises(AlbilichError, match=reason):
            bench.run.steer("undo", id)


@pytest.mark.parametrize("text", ["20", "0.5", "999"])
def test_a_bare_small_budget_is_a_question(bench, text):
    with pytest.raises(AlbilichError, match="of what"):
        bench.run.steer("budget", text=text)


def test_a_sign_off_is_in_the_report_until_its_subject_changes(bench):
    bench.solved()
    bench.run.steer("sign", "deep", "Ada")
    bench.run.steer("sign", text="Bea")
    assert "Signed off by Ada" in bench.report() and "signed off by Bea" in bench.report()
    bench.add(definitions=[{"id": "d", "term": "even", "text": "Divisible by 4.", "reading": True}])
    assert fates(bench) == [("sign", "in force"), ("sign", "lapsed")]
    bench.run.steer("retract", "deep")
    bench.add(inferences=[proof("deep", words="Clearly")])
    bench.approve()
    assert bench.outcome == "solved" and "off by" not in bench.report()


def test_a_sign_off_is_no_review(bench):
    bench.chain("main")
    bench.run.steer("sign", "main", "Ada")
    assert bench.status("main") == "open"


def test_the_command_prints_the_id_to_undo(bench):
    bench.solved()
    assert "no effect" in albilich("steer", bench.path, "hint", "Try this.").stdout
    done = as_json("steer", bench.path, "retract", "deep")
    assert f"{done['id']} is undone" in albilich("steer", bench.path, "undo", done["id"]).stdout
    albilich("steer", bench.path, "sign", "Ada Byron")
    assert bench.outcome == "solved" and "Ada Byron" in bench.report()


@pytest.mark.parametrize("away", ["retract", "amend"])
def test_a_proof_that_returns_with_its_source_meets_what_it_missed(tmp_path, away):
    bench = Bench(tmp_path / "run.albilich", "Given:\n\n- A fact.\n\nIs it so?")
    cited(bench, "given-1")
    done = bench.run.amend("Is it so?") if away == "amend" else bench.run.steer("retract", "given-1")
    bench.reject(*bench.add(inferences=[proof("main", words="Otherwise")]), "It is false for 3.")
    undo(bench, done)
    assert (bench.outcome, bench.status("main")) == ("open", "open")


def test_a_proof_can_be_filed_again_once_its_assumption_is_back(bench):
    cited(bench, (done := bench.run.steer("assume", text="All is well."))["id"])
    undo(bench, done)
    bench.add(inferences=[proof("main", bench.run.steer("assume", text="All is well.")["id"])])
    bench.approve()
    assert bench.outcome == "solved"


def test_an_assumption_that_was_undone_elsewhere_stays_granted_here(bench, tmp_path):
    other = Bench(tmp_path / "other.albilich")
    undo(other, other.run.steer("assume", text="All is well."))
    cited(bench, bench.run.steer("assume", text="All is well.")["id"])
    bench.run.import_run(other.run)
    assert bench.outcome == "solved"


def test_a_hint_on_a_settled_claim_is_said_to_reach_whom_it_does(bench):
    bench.solved()
    bench.run.extend("And more?")
    assert "only for work on a whole question" in bench.run.steer("hint", "deep", "Use it.")["effect"]
    assert "Use it." in bench.take().packet


def test_a_topic_does_not_become_a_problem_by_an_undoing(bench):
    bench.run.steer("undo", bench.run.explore(only=True))
    assert bench.take() is None and bench.run.status()["stop_reason"] == "explored"
