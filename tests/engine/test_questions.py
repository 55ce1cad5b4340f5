"""Amending the problem, and asking further questions."""

import pytest
from bench import EXACT, Bench, approval, claim, proof, refutation, rejection, route
from engine.test_undo import replayed
from program import albilich, as_json

from albilich import AlbilichError, Rejected

OLD = "Call an integer good if it is even. Call it fine if it is good. Is 8 fine?"
NEW = OLD.replace("even", "odd")
FURTHER = "Is 10 fine too?"


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "run.albilich", OLD)


def lemma(bench, id, statement, argument="Clearly."):
    [step] = bench.add(
        claims=[{"id": id, "statement": statement}], inferences=[{"proves": id, "argument": argument}]
    )
    bench.accept(step, step)
    return step


def outcomes(bench):
    return {x["id"]: x["outcome"] for x in bench.run.status()["questions"]}


def test_a_solution_is_checked_anew_under_the_new_problem(bench, tmp_path):
    bench.solved()
    bench.run.amend(NEW)
    assert (bench.outcome, bench.status("deep")) == ("open", "informally_verified")
    tasks = bench.approve()
    assert [task.role for task in tasks] == ["strict_verifier"] * 6 + ["integration_verifier", "writer"]
    assert all(NEW in task.packet and OLD not in task.packet for task in tasks)
    assert bench.outcome == replayed(bench, tmp_path)["outcome"] == "solved"
    assert NEW in bench.report() and "amended" in bench.report()


@pytest.mark.parametrize(
    ("statement", "argument", "kept"),
    [
        ("8 is good.", "Clearly.", False),
        ("8 is fine.", "Clearly.", False),
        ("Goodness is inherited.", "Clearly.", False),
        ("Circles are round.", "They are good.", False),
        ("The number of the problem is small.", "Clearly.", False),
        ("Circles are round.", "Look at one.", True),
    ],
)
def test_a_claim_that_may_hang_on_the_change_is_reviewed_again(bench, statement, argument, kept):
    step = lemma(bench, "a", statement, argument)
    assert bench.run.amend(NEW)["reopened"] == ([] if kept else ["a"])
    assert bench.status("a") == ("informally_verified" if kept else "open")
    assert getattr(bench.take("strict_verifier"), "target", None) == (None if kept else step)


@pytest.mark.parametrize(
    ("old", "new", "statement"),
    [
        (
            r"\newcommand{\K}{\mathbb{R}} Solve it.",
            r"\newcommand{\K}{\mathbb{C}} Solve it.",
            r"$\K$ is ordered.",
        ),
        ("Let $ab = 1$. Go.", "Let $ab = 2$. Go.", "$b^{-1}$ lies near."),
        ("Let f(x) = 1. Go.", "Let f(x) = 2. Go.", "f(0) = 1."),
        ("设群是有限的。求解。", "设群是无限的。求解。", "群有极大子群。"),
        ("Graphs are finite. Go.", "Go.", "Every graph ends."),
    ],
)
def test_notation_of_any_kind_is_noticed(tmp_path, old, new, statement):
    lemma(bench := Bench(tmp_path / "run.albilich", old), "a", statement)
    assert bench.run.amend(new)["reopened"] == ["a"]


def test_open_work_and_dead_ends_stay(bench):
    notes = [{"kind": "dead_end", "text": "Pairing fails."}]
    bench.add(
        claims=[claim("main"), claim("gap")],
        inferences=[proof("main", "gap")],
        routes=[route("main")],
        notes=notes,
    )
    bench.approve()
    bench.run.amend(NEW)
    task = bench.take("researcher")
    assert task.target == "gap" and "Pairing fails." in task.packet and NEW in task.packet


def test_a_route_that_fell_short_is_judged_again(bench):
    bench.chain("main")
    bench.approve("strict_verifier")
    bench.integrate("to-main", relation="weaker")
    bench.run.amend(NEW)
    bench.approve("strict_verifier")
    task = bench.take("integration_verifier")
    assert "before the problem was amended" in task.packet
    bench.run.submit(task.token, approval(task))
    assert bench.outcome == "solved"


def test_a_proof_that_lacked_the_hypothesis_is_reviewed_again_with_its_objection(bench):
    [step] = bench.add(claims=[{"id": "a", "statement": "7 is good."}], inferences=[proof("a")])
    bench.reject(step, "7 is not even.")
    bench.run.amend(NEW)
    assert "7 is not even." in (task := bench.take("strict_verifier")).packet and task.target == step


def test_the_old_counterexample_is_ruled_on_before_the_new_solution(bench):
    bench.chain("no", answer="No")
    bench.approve()
    bench.run.amend(NEW)
    bench.run.steer("pause", "to-no")
    bench.chain("yes")
    bench.approve()
    assert (bench.outcome, bench.run.status()["contrary"]) == ("open", ["to-no"])


def test_a_dismissal_does_not_outlive_its_problem(bench):
    lemma(bench, "a", "Circles are round.")
    bench.run.steer("challenge", "a", "Not so.")
    bench.approve()
    done = bench.run.amend(NEW)
    assert bench.status("a") == "open"
    bench.run.steer("undo", done["id"])
    assert bench.status("a") == "informally_verified"


@pytest.mark.parametrize("expired", [False, True])
def test_a_verdict_in_flight_is_not_applied_to_the_new_problem(bench, expired):
    bench.chain("main")
    bench.approve("strict_verifier")
    task, research = bench.take("integration_verifier"), bench.force()
    if expired:
        bench.expire(task)
    bench.run.amend(NEW)
    for reply in (EXACT, EXACT | {"relation": "different"}):
        with pytest.raises(Rejected):
            bench.run.submit(task.token, reply)
    assert bench.outcome == "open" and "to-main" not in bench.state.rejected
    assert bench.send(research, claims=[claim("kept")])["applied"]


def test_undoing_it_brings_back_the_old_solution_and_nothing_of_the_new(bench):
    bench.solved()
    done = bench.run.amend(NEW)
    lemma(bench, "a", "7 is good.")
    bench.run.steer("undo", done["id"])
    assert (bench.outcome, bench.status("a")) == ("solved", "open")
    assert OLD in bench.report() and bench.run.check()["outcome"] == "solved"


def test_the_givens_are_those_of_the_new_problem(tmp_path):
    bench = Bench(tmp_path / "run.albilich", "Given:\n\n- One.\n- Two.\n\nGo.")
    bench.add(claims=[claim("a")], inferences=[proof("a", "given-1")])
    bench.approve()
    done = bench.run.amend("Given:\n\n- Two.\n- Three.\n- Four.\n\nGo.")
    granted = dict.fromkeys(("given-2", "given-3", "given-4"), "granted")
    assert (bench.run.status()["sources"], bench.status("a")) == ({"given-1": "retracted"} | granted, "open")
    bench.run.steer("undo", done["id"])
    assert [*bench.run.status()["sources"].values()] == ["granted"] * 2 + ["retracted"] * 2
    assert bench.status("a") == "informally_verified"


@pytest.mark.parametrize("problem", [OLD, NEW, "Another."])
def test_no_import_carries_an_old_review_to_the_new_problem(bench, tmp_path, problem):
    lemma(bench, "a", "Circles are round.")
    bench.run.amend(NEW)
    (other := Bench(tmp_path / "other.albilich", problem)).run.import_run(bench.run)
    assert other.status("run.a") == "open"


def test_a_further_question_has_its_own_outcome(bench, tmp_path):
    bench.solved()
    assert bench.run.extend(FURTHER)["id"] == "question-2"
    assert (bench.outcome, outcomes(bench)) == ("open", {"root": "solved", "question-2": "open"})
    assert bench.run.status()["stop_reason"] is None
    assert "Solved, informally verified" in bench.report() and FURTHER in bench.report()
    task = bench.take()
    assert task.role == "researcher" and FURTHER in task.packet
    bench.send(task, claims=[claim("ten")], inferences=[proof("ten", "deep")], routes=[route("ten", "No")])
    tasks = bench.approve()
    assert [(x.role[0], FURTHER in x.packet) for x in tasks] == [
        ("s", False),
        ("s", False),
        ("i", True),
        ("w", True),
    ]
    assert "The statement of main." in tasks[2].packet
    status = replayed(bench, tmp_path)
    assert [(x["outcome"], x["answer"]) for x in status["questions"]] == [("solved", "Yes"), ("solved", "No")]
    assert status["stop_reason"] == "solved"
    assert bench.report().count("Solved, informally verified") == 2
    assert bench.report().count("It follows for deep") == 1


def test_a_fault_in_a_shared_lemma_opens_both(bench):
    bench.solved()
    bench.run.extend(FURTHER)
    bench.send(bench.take(), claims=[claim("ten")], inferences=[proof("ten", "deep")], routes=[route("ten")])
    bench.approve()
    bench.add(inferences=[refutation("deep")])
    assert outcomes(bench) == {"root": "open", "question-2": "open"}


def test_the_old_theorem_does_not_answer_the_new_question_without_a_verdict(bench):
    bench.solved()
    bench.run.extend(FURTHER)
    bench.send(bench.take(), routes=[route("main", id="again")])
    task = bench.take()
    assert (task.role, bench.outcome) == ("integration_verifier", "open")
    bench.run.submit(task.token, EXACT | {"relation": "weaker"})
    assert outcomes(bench) == {"root": "solved", "question-2": "open"}


def test_open_questions_take_turns(bench):
    bench.run.extend(FURTHER)
    shown = []
    for _ in range(3):
        shown.append(FURTHER in (task := bench.take("researcher")).packet)
        bench.send(task)
    assert shown == [False, True, False]


def test_a_withdrawn_question_takes_its_work_with_it(bench):
    bench.solved()
    done = bench.run.extend(FURTHER)
    bench.send(bench.take(), claims=[claim("ten")], routes=[route("ten")])
    task = bench.take()
    bench.run.steer("undo", done["id"])
    assert (bench.run.status()["stop_reason"], outcomes(bench)) == ("solved", {"root": "solved"})
    bench.send(task, inferences=[proof("ten")], routes=[route("ten", "No", "late")])
    bench.run.submit(bench.take().token, rejection())
    assert FURTHER not in bench.report()


def test_bad_input_is_refused(bench):
    for call, text, reason in [
        (bench.run.amend, OLD, "nothing to amend"),
        (bench.run.amend, " ", "empty"),
        (bench.run.extend, "x" * 100_001, "limit"),
        (bench.run.extend, OLD, "already"),
        (bench.run.extend, "Given:\n\n- All.\n\nGo.", "grants nothing"),
    ]:
        with pytest.raises(AlbilichError, match=reason):
            call(text)
    assert bench.state.revision == 1


def test_the_commands(bench, tmp_path):
    (file := tmp_path / "new.md").write_text(NEW, encoding="utf-16")
    assert as_json("amend", bench.path, file)["id"] == "amendment-1"
    assert "undo question-2" in albilich("extend", bench.path, FURTHER).stdout
    assert [x["text"] for x in as_json("status", bench.path)["questions"]] == [NEW, FURTHER]
    assert "question-2" in albilich("status", bench.path).stdout
    assert "does not exist" in albilich("extend", bench.path, "my question.md", code=1).stderr


def answer(bench, question, id, text):
    routes = [route(id, text)]
    bench.send(bench.force(target=question), claims=[claim(id)], inferences=[proof(id)], routes=routes)


def test_a_question_that_is_asked_again_keeps_its_rivals(bench):
    bench.solved()
    answer(bench, first := bench.run.extend(FURTHER)["id"], "no", "No")
    bench.approve()
    bench.run.steer("undo", first)
    answer(bench, bench.run.extend(FURTHER)["id"], "yes", "Yes")
    bench.approve()
    assert (bench.outcome, bench.run.status()["contrary"]) == ("open", ["to-no"])


def test_two_answers_are_not_integrated_unseen_by_each_other(bench):
    bench.chain("main")
    answer(bench, bench.run.extend(FURTHER)["id"], "ten", "No")
    bench.approve("strict_verifier")
    first, second = bench.integrator("to-main"), bench.integrator("to-ten")
    bench.run.submit(first.token, EXACT)
    with pytest.raises(Rejected, match="another question"):
        bench.run.submit(second.token, EXACT)


def test_the_first_answer_is_no_partial_result_of_the_second_question(bench):
    bench.chain("main")
    bench.add(best_results=[{"id": "main", "left": "Nothing."}])
    bench.approve()
    bench.run.extend(FURTHER)
    assert bench.run.status()["best"] is None


def test_neither_of_two_rival_answers_is_the_best_result(bench):
    bench.chain("yes")
    bench.chain("no", answer="No")
    bench.approve("strict_verifier")
    assert bench.run.status()["best"] is None


def test_a_side_claim_waits_for_a_complete_route_and_is_no_task_on_a_further_question(bench):
    bench.solved()
    bench.add(claims=[claim("side")])
    question = bench.run.extend(FURTHER)["id"]
    assert FURTHER not in bench.force(target="side", duty="request").packet
    answer(bench, question, "ten", "No")
    assert bench.take("researcher") is None


def test_the_report_tells_which_reviews_are_from_before(bench):
    lemma(bench, "kept", "Circles are round.")
    step = lemma(bench, "touched", "8 is good.")
    bench.run.amend(NEW)
    bench.run.submit(bench.reviewer(step, "newcomer").token, approval(bench.reviewer(step)))
    assert "1 accepting review, by newcomer." in bench.report()
    assert "2 accepting reviews (2 before the problem was amended)" in bench.report()


def test_an_answer_is_not_revived_beside_one_that_was_integrated_in_its_absence(bench):
    bench.solved()
    question = bench.run.extend(FURTHER)["id"]
    done = bench.run.steer("retract", "deep")
    answer(bench, question, "ten", "No")
    bench.approve()
    bench.run.steer("undo", done["id"])
    assert outcomes(bench) == {"root": "open", question: "solved"}
    assert "The statement of ten." in bench.take("integration_verifier").packet


def test_an_imported_refutation_meets_its_claim_once_the_problems_are_one(bench, tmp_path):
    other = Bench(tmp_path / "other.albilich", NEW)
    other.accept(*other.add(claims=[claim("deep")], inferences=[refutation("deep")]))
    bench.chain("main", "deep")
    bench.run.import_run(other.run)
    bench.run.amend(NEW)
    bench.approve()
    assert (bench.outcome, bench.run.status()["contrary"]) == ("open", ["inference-3"])
