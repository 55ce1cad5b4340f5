"""Questions about a run: they are answered whatever its state, and move nothing in it."""

import asyncio
import gzip
import shutil
from pathlib import Path

import pytest
from bench import approval
from program import albilich, as_json
from simulation import StandIn, priced

from albilich import AlbilichError, Rejected, Run
from albilich.backends.base import Fatal
from albilich.engine.loop import Loop
from albilich.engine.replay import Replay, export
from albilich.kernel.authority import ROLES
from albilich.kernel.events import Usage
from albilich.scheduler.plan import plan

HINT = "It fails for odd $n$, says [@debt-1].\n\n## Proposal hint\non: main\nTreat odd $n$ apart."


class Talker(StandIn):
    def __init__(self, work):
        super().__init__(seed=1, seconds=0)
        self.work = work


async def plainly(assignment):
    async with assignment.holding(lambda _: priced(900, 100)):
        assignment.spend(priced(900, 100))
    await assignment.submit("See [@root].")


def standing(bench):
    status = bench.run.status()
    moved = ("revision", "tasks", "characters", "asked")
    return plan(bench.state), {key: value for key, value in status.items() if key not in moved}


def answer(bench, question, reply, **more):
    turn = bench.run.ask(question, **more)
    task = bench.take()
    assert (turn["state"], task.role, task.target) == ("waiting", "guide", turn["id"])
    bench.run.submit(task.token, reply)
    return task, bench.run.conversation()[-1]


@pytest.fixture
def failed(bench):
    bench.reject(bench.chain("main")[0], "The pairing misses an element.")
    return bench


@pytest.mark.parametrize("how", ["open", "solved", "pause", "stop", "budget"])
def test_a_question_is_answered_in_any_run_and_moves_nothing(make, how):
    bench = make(max_tasks=50)
    bench.solved() if how == "solved" else bench.chain("main")
    if how in ("pause", "stop"):
        bench.run.steer(how)
    if how == "budget":
        bench.run.steer("budget", text="tokens=1")
    before = standing(bench)
    _, outside = answer(bench, "Where do we stand?", "At [@main].")
    own = bench.run.ask("And now?", Talker(plainly))
    assert (outside["answer"], own["answer"], own["by"][:8]) == ("At [@main].", "See [@root].", "stand-in")
    assert standing(bench) == before
    assert own["usage"] == bench.run.status()["asked"] and own["usage"]["cost"] == 0.01


def test_the_guide_can_read_and_nothing_else(failed):
    failed.run.ask("Why did the pairing argument fail?")
    task = failed.take()
    assert "The pairing misses an element." in task.packet
    assert {tool.name for tool in task.tools} == {"lookup", "search_state"}
    assert "rejected" in failed.run.call(task.token, "lookup", {"id": "inference-1"})["text"]
    with pytest.raises(Rejected, match="unknown field `claims`"):
        failed.run.submit(task.token, {"summary": "So.", "claims": [{"id": "x", "statement": "X."}]})
    assert failed.take("guide") is None


@pytest.mark.parametrize("link", ["[@nothing]", "[@main, debt-1]", "`inference-7`", "debt-2", "[@task-1]"])
def test_an_answer_links_only_to_what_is_there(failed, link):
    failed.run.ask("Why?")
    task = failed.take()
    with pytest.raises(Rejected, match="names no object"):
        failed.run.submit(task.token, f"Because of {link}.")
    failed.run.submit(task.token, "In task-1, [@inference-1] left $n-1$ out of [@main].")
    links = failed.run.conversation()[0]["links"]
    assert [(x["id"], x["status"]) for x in links] == [
        ("inference-1", "proves main; rejected"),
        ("main", "open"),
    ]


def test_a_follow_up_sees_the_conversation_and_a_new_one_does_not(failed):
    answer(failed, "Which walrus?", "The tusked one.")
    answer(failed, "Why that one?", "It is odd.")
    packet = answer(failed, "And then?", "No more.")[0].packet
    places = [packet.index(x) for x in ("Which walrus?", "The tusked one.", "It is odd.", "And then?")]
    assert places == sorted(places)
    assert "walrus" not in answer(failed, "Afresh?", "Yes.", new=True)[0].packet


def test_a_proposal_reaches_nobody_until_it_is_confirmed(failed, tmp_path):
    _, turn = answer(failed, "What next?", HINT)
    assert turn["proposal"] == {
        "action": "hint",
        "target": "main",
        "text": "Treat odd $n$ apart.",
        "confirmed": False,
    }
    task = failed.take("researcher")
    assert "Treat odd" not in task.packet + str(
        failed.run.call(task.token, "search_state", {"query": "apart"})
    )
    failed.run.release(task.token)
    failed.run.confirm(turn["id"])
    assert "Treat odd $n$ apart." in failed.take("researcher").packet
    with pytest.raises(Rejected, match="given already"):
        failed.run.confirm(turn["id"])
    (tmp_path / "recording.json").write_bytes(export(failed.run))
    replay = Replay(tmp_path / "recording.json", tmp_path / "again.albilich")
    assert [*replay.play()] and replay.run.conversation() == failed.run.conversation()
    assert replay.run.conversation()[0]["proposal"]["confirmed"]


@pytest.mark.parametrize(
    ("proposal", "why"),
    [
        ("grant\non: main\nTrust it.", "one of challenge"),
        ("focus\non: nothing\nThere.", "the `on` of a focus"),
        ("retract\nAll of it.", "the `on` of a retract"),
        ("hint\nOne.\n\n## Proposal pause\non: main\nTwo.", "at most one"),
    ],
)
def test_a_proposal_that_could_not_be_given_is_refused(failed, proposal, why):
    failed.run.ask("What next?")
    with pytest.raises(Rejected, match=why):
        failed.run.submit(failed.take().token, f"Do this.\n\n## Proposal {proposal}")
    with pytest.raises(Rejected, match="not a question whose answer proposes"):
        failed.run.confirm("inquiry-1")


@pytest.mark.parametrize("cap", [{"max_tokens": 30_000}, {"max_cost": 0.3}])
def test_a_model_that_never_ends_is_cut_off_at_the_cap(failed, cap):
    turn = failed.run.ask("Why?", StandIn(1, seconds=0, runaway=1), **cap)
    assert (turn["state"], turn["answer"]) == ("failed", None) and "limit" in turn["failure"]
    assert 10_000 < turn["usage"]["tokens"] <= 30_000
    assert failed.take("guide") is None and not failed.state.open_tasks


def test_a_question_does_not_wait_for_the_requests_of_research(failed):
    store, task = failed.run.desk.store, failed.take()
    with store.writing():
        store.unfinished.hold(task.id, Usage(fresh=1_000_000))

    async def in_a_notebook():
        return failed.run.ask("Why?", Talker(plainly))

    assert asyncio.run(in_a_notebook())["state"] == "answered"
    assert failed.run.submit(task.token, approval(task))["applied"]


def test_the_loop_works_on_and_ends_while_a_question_is_being_answered(bench):
    async def slowly(assignment):
        loop = Loop(bench.run, dict.fromkeys(ROLES, StandIn(3, width=2, depth=1, seconds=0)), tick=0.01)
        assert await loop.solve() == "solved" and assignment.is_open()
        await assignment.submit("It is [@t].")

    bench.run.ask("For an outside worker.")
    assert bench.run.ask("What is proved?", Talker(slowly))["links"][0]["status"] == "informally_verified"
    assert [turn["state"] for turn in bench.run.conversation()] == ["waiting", "answered"]


def test_a_fault_or_an_interrupt_closes_the_task(failed):
    async def refused(assignment):
        raise Fatal("The key is wrong.")

    async def interrupted(assignment):
        assignment.spend(priced(5, 0))
        raise KeyboardInterrupt

    assert failed.run.ask("Why?", Talker(refused))["failure"] == "The key is wrong."
    with pytest.raises(KeyboardInterrupt):
        failed.run.ask("Why?", Talker(interrupted))
    assert not failed.state.open_tasks and failed.run.status()["asked"]["tokens"] == 5


def test_a_question_whose_process_was_killed_is_not_said_to_be_in_work(failed):
    async def killed(assignment):
        with Run.open(shutil.copy(failed.path, failed.path.with_name("copy.albilich"))) as copy:
            seen.extend(turn["state"] for run in (failed.run, copy) for turn in run.conversation())

    seen = []
    failed.run.ask("Why?", Talker(killed))
    assert seen == ["working", "failed"]  # no process works on a copy


def test_in_an_audit_the_guide_is_told_the_verdicts(tmp_path):
    stored = Path(__file__).parents[1] / "store/format-2/audit.gz"
    (tmp_path / "audit.albilich").write_bytes(gzip.decompress(stored.read_bytes()))
    with Run.open(tmp_path / "audit.albilich") as run:
        run.ask("What is wrong?")
        assert run.status()["audit_summary"]["headline"] in run.next_task("ann", "guide").packet


def test_a_bad_question_is_not_logged(failed):
    free = Talker(plainly)
    free.priced = False
    for why, arguments in {
        "empty": {"question": " \n"},
        "over 40,000": {"question": "x" * 40_001},
        "limit in tokens": {"question": "Why?", "max_tokens": None},
        "No price": {"question": "Why?", "model": free, "max_cost": 1},
        "PROVIDER:MODEL": {"question": "Why?", "model": "nobody"},
    }.items():
        with pytest.raises(AlbilichError, match=why):
            failed.run.ask(**arguments)
    assert failed.run.conversation() == []


def test_the_command_with_an_outside_worker(failed):
    assert "No model is set" in albilich("ask", failed.path, "Why?", code=1).stderr
    assert "task next" in albilich("ask", failed.path, "What", "next?", "--outside").stdout
    task = as_json("task", "next", failed.path, "--worker", "ann")
    albilich("task", "submit", failed.path, task["token"], "-", stdin=HINT)
    shown = albilich("ask", failed.path).stdout
    for words in ("inquiry-1: What next?", "[@debt-1] (gap in inference-1, open", "--confirm inquiry-1"):
        assert words in shown
    albilich("ask", failed.path, "--confirm", "inquiry-1")
    assert as_json("ask", failed.path)["conversation"][0]["proposal"]["confirmed"]
