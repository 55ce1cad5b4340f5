"""The notebook, parked claims, and packets that hold whole what bears on their task."""

import pytest
from bench import claim, proof, refutation, route

from albilich import Rejected
from albilich.reports.notebook import notebook_text
from albilich.scheduler.plan import plan
from albilich.tasks.tools import TOOLS


def note(kind, text, *replaces, on="root"):
    return {"kind": kind, "text": text, "replaces": replaces, "on": on}


def id_of(bench, text):
    return next(id for id, item in bench.state.objects.items() if getattr(item, "text", "") == text)


def offered(bench):
    return [(x.duty, x.target) for x in plan(bench.state).offers]


def test_a_markdown_reply_fills_every_section(bench):
    bench.run.submit(
        bench.take().token,
        "Partly.\n\n## Lemma small\nIt holds below 9.\n\n## Proof\nBy cases.\n\n"
        "## Best result small\nAll from 9 on.\n\n## Obstacle\nSquares.\n\n"
        "## Technique on small\nPair them.\n\n"
        "## Dead end\nInduction.\n\n## Conjecture wide\nIt holds mod 4.\n\n## Evidence on wide\nUp to 99.\n",
    )
    text = notebook_text(bench.state)
    words = ["below 9", "from 9 on", "Squares.", "Pair them.", "Induction.", "mod 4", "Up to 99."]
    assert sorted(words, key=text.index) == words
    assert offered(bench) == [("review", "inference-1")]


def test_two_tasks_that_rewrite_one_entry_at_once_lose_nothing(bench):
    bench.add(notes=[note("obstacle", "Old."), note("technique", "Untouched.")])
    old, tasks = id_of(bench, "Old."), [bench.force(), bench.force()]
    for task, text in zip(tasks, ("First.", "Second."), strict=True):
        bench.send(task, notes=[note("obstacle", text, old)])
    texts = ("Old.", "Untouched.", "First.", "Second.", "Both.")
    assert [x for x in texts if x in bench.force().packet] == ["Untouched.", "First.", "Second."]
    bench.add(notes=[note("obstacle", "Both.", id_of(bench, "First."), id_of(bench, "Second."))])
    assert [x for x in texts if x in bench.force().packet] == ["Untouched.", "Both."]
    assert "Old." in bench.run.use("lookup", {"id": old})["text"]
    assert bench.run.check()["valid"]


def test_the_notebook_is_no_premise_and_no_checker_sees_it(bench):
    kinds = ("obstacle", "technique", "dead_end", "evidence", "observation")
    bench.chain("a")
    notes = [note(kind, "Trust me.", on=on) for kind in kinds for on in ("root", "a")]
    bench.add(notes=notes, best_results=[{"id": "a", "left": "Trust me."}])
    with pytest.raises(Rejected, match="can be cited, not note-"):
        bench.add(claims=[claim("b")], inferences=[proof("b", id_of(bench, "Trust me."))])
    checks = bench.approve("strict_verifier", "integration_verifier")
    assert [("Trust me." in task.packet) for task in checks] == [False] * 3


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"notes": [note("obstacle", "New.", "note-99")]}, "note-99 is not an entry"),
        ({"notes": [note("obstacle", "New.", "root")]}, "root is not an entry"),
        ({"best_results": [{"id": "root", "left": "Nothing."}]}, "not the id of a claim"),
    ],
)
def test_an_entry_must_name_what_is_there(bench, reply, reason):
    with pytest.raises(Rejected, match=reason):
        bench.add(**reply)


@pytest.mark.parametrize("role", ["researcher", "advisor"])
def test_a_parked_conjecture_is_shown_and_not_assigned(bench, role):
    bench.add(role=role, claims=[claim("guess", parked=True)], notes=[note("evidence", "To 99.", on="guess")])
    assert offered(bench) == [("route", "root")]
    packet = bench.force().packet
    assert "The statement of guess." in packet and "To 99." in packet


@pytest.mark.parametrize(
    ("call", "offer"),
    [
        (lambda b: b.add(routes=[route("guess")]), ("prove", "guess")),
        (lambda b: b.add(claims=[claim("a")], inferences=[proof("a", "guess")]), ("prove", "guess")),
        (lambda b: b.add(role="advisor", priorities=["guess"]), ("prove", "guess")),
        (lambda b: b.run.steer("focus", "guess"), ("prove", "guess")),
        (
            lambda b: b.add(role="advisor", approaches=[{"on": "guess", "text": "Count."}]),
            ("approach", "advice-1"),
        ),
        (lambda b: b.add(inferences=[proof("guess")]), ("review", "inference-1")),
        (lambda b: b.add(inferences=[refutation("guess")]), ("review", "inference-1")),
    ],
)
def test_a_parked_conjecture_is_taken_up_when_called_on(bench, call, offer):
    bench.add(claims=[claim("guess", parked=True)])
    call(bench)
    assert offer in offered(bench)


def test_a_parked_lemma_is_reviewed_only_once_it_is_cited(bench):
    claims = [claim(id, parked=True) for id in ("spare", "under")]
    bench.add(claims=claims, inferences=[proof("spare", "under"), proof("under")])
    assert offered(bench) == [("route", "root")]
    bench.add(claims=[claim("a")], inferences=[proof("a", "spare")], routes=[route("a")])
    bench.approve()
    assert bench.outcome == "solved"


def test_a_repairer_has_every_objection_the_proof_and_the_advice_whole(bench):
    argument, problems = "Step. " * 4_000 + "End.", [f"Fault {n}. " * 200 + "Over." for n in range(5)]
    bench.add(claims=[claim("a")], inferences=[{"proves": "a", "argument": argument}], routes=[route("a")])
    findings = [{"kind": "gap", "where": "Step", "problem": text} for text in problems]
    verdict = {"reasoning": "No.", "verdict": "reject", "findings": findings}
    bench.run.submit(bench.take().token, verdict)
    advice = [f"Advice {n}. " * 250 + "Done." for n in range(4)]
    bench.add(role="advisor", notes=[{"on": "a", "text": text} for text in advice])
    packet = bench.take("researcher").packet
    assert all(text in packet for text in (argument, *problems, *advice))


def test_the_proofs_that_are_best_or_named_come_first_and_whole(bench):
    ids = ["named-one", "best", "taught", *(f"l{n}" for n in range(12))]
    arguments = {id: f"The idea of {id}. " + "word " * 2_000 + "End." for id in ids}
    bench.accept(
        *bench.add(
            claims=[*map(claim, ids)], inferences=[{"proves": k, "argument": v} for k, v in arguments.items()]
        )
    )
    bench.add(
        role="advisor",
        approaches=[{"text": "Generalise named-one."}],
        best_results=[{"id": "best", "left": "Much."}],
        notes=[note("technique", "Pair them.", on="taught")],
    )
    packet = bench.take("researcher").packet
    assert all(arguments[id] in packet for id in ids[:3])
    assert len(packet) < 62_000 and "No room for these" in packet


def test_a_lease_records_the_hints_that_it_was_given(bench):
    bench.add(claims=[claim("a"), claim("b")])
    long = "Think. " * 5_000 + "End."
    given = [bench.run.steer("hint", on, long)["added"][0] for on in ("a", "b")]
    task = bench.force(target="a", duty="prove")
    assert long in task.packet and bench.state.tasks[task.id].hints == (given[0],)


@pytest.mark.parametrize("role", ["researcher", "adversary", "advisor", "strict_verifier"])
@pytest.mark.parametrize("cas", [True, False])
def test_instructions_speak_only_of_the_tools_that_the_task_has(make, role, cas):
    bench = make(cas=cas)
    [inference] = bench.chain("a")
    task = bench.reviewer(inference) if role == "strict_verifier" else bench.force(role)
    tools = {tool.name for tool in task.tools}
    assert {name for name in TOOLS if f"`{name}`" in task.instructions} <= tools
    assert ("`cas_start`" in task.instructions) == ("cas_start" in tools)
    assert "<!--" not in task.instructions and "## Quotation" not in task.instructions


def test_lookup_takes_several_ids_and_the_notebook(bench):
    bench.add(claims=[claim("a"), claim("b")], notes=[note("obstacle", "Squares.")])
    for arguments in ({"ids": ["a", "[@b]", "notebook", "nil"]}, {"id": "a, b notebook,nil"}):
        found = bench.run.use("lookup", arguments)
        assert all(words in found["text"] for words in ("of a.", "of b.", "Squares."))
        assert found["missing"] == ["there is no 'nil' in this run"]
    for arguments in ({}, {"ids": ["nil"]}, {"ids": [f"c{n}" for n in range(51)]}):
        with pytest.raises(Rejected):
            bench.run.use("lookup", arguments)
