"""Paid work is not lost, and the cap is not passed: whole runs, through the real client libraries."""

import resource
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from backends import accounts
from backends.accounts import APIS
from backends.billing import MODEL, OUTPUT, Paid, refuse_connections, role_of, step_of, theorem
from backends.servers import Refusal
from backends.single import LIMITS
from backends.test_solve import ALBILICH, COMPUTATION, output_of
from backends.wire import Answer
from bench import ACCEPT, PROBLEM, claim, proof, rejection, require, route

from albilich import AlbilichError, Run
from albilich.backends import dialogue, retry
from albilich.backends.base import Fatal
from albilich.backends.conversation import NEWS
from albilich.cli.status import status_lines
from albilich.kernel.events import Release

REFUSED_KEY = Refusal(401, {"message": "Incorrect API key."})


@pytest.fixture
def new(make):
    return lambda *problem, **settings: make(*problem, **{"cas": False} | settings)


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    monkeypatch.setattr(retry, "RESTS", (0.05,) * 40)
    monkeypatch.setattr(retry, "PAID_RESTS", (0.05,) * len(retry.PAID_RESTS))


def once(fault, when):
    left = [fault]
    return lambda request: left.pop() if left and when(request) else None


def repeated_steps(paid):
    steps = Counter(map(step_of, paid.asked("researcher")))
    return {step: count - 1 for step, count in steps.items() if count > 1}


def stop_at(paid, run, when, model=MODEL):
    """End the command at this request, which costs nothing."""
    serve = paid.server.script
    paid.server.script = lambda request: REFUSED_KEY if when(request) else serve(request)
    with pytest.raises(Fatal):
        paid.solve(run, model)
    paid.server.script = serve


def command(*flags, model=MODEL, folder=None, **options):
    (problem := (folder or Path.home()) / "problem.md").write_text(PROBLEM)
    words = [ALBILICH, "solve", problem, "--model", model, "--no-ui", "--no-cas", *flags]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def finished(folder=None):
    with Run.open((folder or Path.home()) / "problem.albilich") as run:
        run.check()
        return run.status()


def test_a_dropped_stream_costs_one_request_even_under_a_tight_cap(server, new):
    paid, bench = Paid(server, steps=40, thought=1400), new(max_cost=5)
    paid.fault = once("drop", lambda request: step_of(request) == 30)
    assert paid.solve(bench.run) == "solved"
    assert (repeated_steps(paid), len(bench.state.tasks)) == ({30: 1}, 5)
    assert 2 < paid.bill <= bench.state.spent.cost <= 5


@pytest.mark.parametrize("at", [1, 2])
@pytest.mark.parametrize("fault", ["drop", "timeout"])
@pytest.mark.parametrize("work", [{"last": 68_000}, {"steps": 12, "thought": 5000}], ids=["thought", "tools"])
def test_one_early_break_leaves_a_tight_cap_enough_for_the_work(work, fault, at, server, new):
    paid, bench = Paid(server, **work), new(max_cost=5)
    paid.runs_on, paid.fault = True, once(fault, lambda _: len(server.requests) == at)
    assert paid.solve(bench.run) == "solved"
    assert paid.bill - paid.lost > 2 and paid.bill <= bench.state.spent.cost + 1e-9 <= 5
    assert bench.run.status()["lost"]["cost"] == pytest.approx(paid.lost, abs=0.05)


def test_a_kill_in_the_first_long_thought_leaves_room_for_it(server):
    paid = Paid(server, last=68_000)
    paid.fault = once("hang", lambda _: True)
    with command("--max-cost=5") as process:
        assert server.hanging.wait(60)
        process.kill()
    assert "Broken requests: counted at their worst" in output_of(command("--max-cost=5"))
    assert (finished()["outcome"], len(paid.asked("researcher"))) == ("solved", 2)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_command_goes_on_from_the_request_in_flight(number, server):
    paid = Paid(server, steps=40)
    paid.fault = once("hang", lambda request: step_of(request) == 30)
    with command("--max-cost=5") as process:
        assert server.hanging.wait(60)
        process.send_signal(number)
        output_of(process)
    output_of(command("--max-cost=5"))
    status = finished()
    assert (status["outcome"], repeated_steps(paid)) == ("solved", {30: 1})
    assert server.requests[30].body["input"] == server.requests[31].body["input"]
    assert paid.bill <= status["usage"]["cost"] <= 5
    if number == signal.SIGKILL:  # Nobody saw how it ended.
        assert status["usage"]["output"] > server.requests[30].find(*LIMITS)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "openrouter"])
def test_a_resumed_conversation_is_the_same_with_its_sealed_reasoning(provider, server, new):
    paid, bench = Paid(server, steps=4), new()
    stop_at(paid, bench.run, lambda request: step_of(request) == 3, provider)
    assert paid.solve(bench.run, provider) == "solved"
    before, after = server.requests[3:5]
    assert before.body == after.body
    assert after.text.count("c2VhbGVk" if provider == "google" else "sealed") == 3


def test_a_saved_conversation_grows_in_step_with_its_length_and_goes_with_the_reply(server, new):
    sizes = []
    for steps in (10, 20):
        paid, bench = Paid(server, steps=30), new()
        stop_at(paid, bench.run, lambda request, steps=steps: step_of(request) == steps)
        sizes.append(sum(map(len, bench.run.desk.store.unfinished.turns(f"{MODEL} #1"))))
    assert sizes[0] < sizes[1] <= 2.01 * sizes[0]
    paid.solve(bench.run)
    assert bench.run.desk.store.unfinished.workers() == set()


def test_a_resumed_researcher_hears_what_is_new_and_another_model_what_was_done(server, new):
    paid, bench = Paid(server, steps=6), new()
    stop_at(paid, bench.run, lambda request: step_of(request) == 2)
    bench.run.steer("hint", text="Think of parity.")
    stop_at(paid, bench.run, lambda request: step_of(request) == 4)
    assert "Think of parity." in server.requests[3].text.partition(NEWS[:20])[2]
    assert server.requests[3].text.count(PROBLEM) == 1
    assert paid.solve(bench.run, "anthropic") == "solved"
    assert repeated_steps(paid) == {2: 1, 4: 1} and "sealed" not in server.requests[6].text


def test_a_try_with_a_wrong_model_does_not_lose_the_conversation(server, new):
    paid, bench = Paid(server, steps=3), new()
    stop_at(paid, bench.run, lambda request: step_of(request) == 2)
    stop_at(paid, bench.run, lambda _: True, "anthropic")
    assert paid.solve(bench.run) == "solved"
    assert server.requests[2].body == server.requests[4].body


def test_a_conversation_that_cannot_be_read_gives_way_to_its_digest(server, new):
    paid, bench = Paid(server, steps=3), new()
    stop_at(paid, bench.run, lambda request: step_of(request) == 2)
    with bench.run.desk.store.writing():
        bench.run.desk.store.db.execute("UPDATE turns SET turn = replace(turn, 'part_kind', 'sort')")
    assert (paid.solve(bench.run), repeated_steps(paid)) == ("solved", {2: 1})
    assert "sealed" not in server.requests[3].text


def test_research_goes_on_though_its_own_pieces_changed_what_is_owed(server, new):
    paid, bench = Paid(server), new()
    plan = {"claims": [claim("main")], "routes": [route("main")], "more": True}
    rest = {"summary": "Done.", "inferences": [proof("main")]}
    replies = [Answer(calls=[("submit", reply)]) for reply in (plan, rest)]
    paid.instead = lambda request: role_of(request) == "researcher" and replies[len(request.results)]
    stop_at(paid, bench.run, lambda request: request.results)
    assert "main" in bench.state.objects
    assert (paid.solve(bench.run), len(paid.asked("researcher"))) == ("solved", 3)


@pytest.mark.parametrize("change", [None, "packet", "model"])
def test_a_checker_resumes_only_as_itself_and_on_the_same_packet(change, server, new):
    paid, bench = Paid(server), new(parallel=1)
    [inference] = bench.chain("main")
    look = Answer(thinking="A private doubt.", calls=[("lookup", {"id": "root"})])
    paid.instead = lambda request: role_of(request) == "strict_verifier" and not request.results and look
    stop_at(paid, bench.run, lambda request: request.results)
    if change == "packet":
        bench.run.steer("challenge", inference, "Why?")
    stop_at(paid, bench.run, lambda _: True, "openai" if change == "model" else MODEL)
    first, second = (bench.state.tasks[id].worker for id in ("task-2", "task-3"))
    assert (first == second) == ("A private doubt." in server.requests[-1].text) == (change is None)
    if change is None:
        assert paid.solve(bench.run) == "solved"
        assert len(bench.state.acceptors[inference]) == 2


def test_the_jobs_of_a_conversation_outlive_an_outage(server, make):
    paid, bench = Paid(server), make()
    require("sympy", "sympy" in bench.run.computer_algebra())
    slow = COMPUTATION | {"code": "import time; time.sleep(1); print('RESULT', 7)", "wait": 0}
    cited = theorem(0) | {"inferences": [{"proves": "main", "argument": "By [@cas-1]."}]}
    endless = slow | {"code": "import time; time.sleep(600)"}
    calls = [("cas_start", slow), ("cas_start", endless), ("cas_cancel", {"id": "cas-2"})]
    calls += [("cas_poll", {"id": "cas-1", "wait": 60}), ("submit", cited)]
    paid.instead = lambda r: role_of(r) == "researcher" and Answer(calls=[calls[len(r.results)]])
    paid.fault = lambda request: 3 <= len(server.requests) <= 8 and "error"
    assert paid.solve(bench.run) == "solved"
    *_, cancelled, polled = paid.asked("researcher")[-1].results
    assert "cancelled" in cancelled and "RESULT 7" in polled
    assert bench.state.origin["inference-1"].task != "task-1"


@pytest.mark.parametrize("kind", ["errors", "refused connections"])
def test_an_outage_pauses_the_run_where_the_user_sees_it(kind, server, new):
    paid, bench, told = Paid(server, steps=6), new(), []

    def outage(request):
        if kind == "errors":
            return 4 <= len(server.requests) < 40 and "error"
        return len(server.requests) == 4 and refuse_connections(server, 1) and None

    def tell(line):
        told.append((line, "\n".join(status_lines(bench.run))))

    paid.fault = outage
    assert paid.solve(bench.run, tell=tell) == "solved"
    assert bench.run.status()["held_up"] == []
    assert any("Paused until" in line and f": {line}" in status for line, status in told)
    assert [step_of(x) for x in paid.asked("researcher")] == sorted(map(step_of, paid.asked("researcher")))
    assert bench.state.spent.cost == pytest.approx(paid.bill)


def test_the_real_pauses_outlast_twenty_minutes(monkeypatch):
    monkeypatch.undo()
    assert min(sum(retry.RESTS), sum(retry.PAID_RESTS)) > 20 * 60
    assert 3 < sum(retry.PAUSES[: retry.FEW]) < 20


def test_refused_connections_before_the_first_request_are_told_at_once_and_waited_out(
    server, new, monkeypatch
):
    monkeypatch.setattr(retry, "PAUSES", (0.2, 0.4, 0.8, 1.6))
    paid, told = Paid(server), []
    away = refuse_connections(server, 600)

    def tell(line):
        told.append(line)
        if len(told) == 2:
            away.cancel()
            away.function()

    assert paid.solve(new().run, tell=tell) == "solved"
    assert "cannot be reached" in told[0]


def test_an_address_that_has_never_answered_ends_the_command(server, new):
    paid, bench = Paid(server), new()
    away = refuse_connections(server, 600)
    with pytest.raises(Fatal, match="Check its address"):
        paid.solve(bench.run)
    away.cancel()
    away.function()
    assert (len(bench.state.tasks), bench.state.spent.tokens) == (1, 0)


@pytest.mark.parametrize("known", [False, True])
def test_a_full_context_is_compacted_and_the_work_goes_on(known, server, new):
    paid, bench = Paid(server, steps=60), new()
    paid.window = 9000
    if known:
        serve = server.script
        full = Refusal(400, {"code": "context_length_exceeded", "message": "maximum context length is 9000"})
        server.script = lambda request: full if isinstance(step := serve(request), Refusal) else step
    notes = Answer("The key is parity.")
    paid.instead = lambda request: dialogue.TAKE_NOTES in request.text and notes
    assert (paid.solve(bench.run), len(bench.state.tasks)) == ("solved", 5)
    asked = paid.asked("researcher")
    assert len(server.requests) - len(server.answers) <= 2
    assert len(asked) < 75 and all(PROBLEM in request.text for request in asked)
    assert notes.text in asked[-1].text
    assert bench.state.refusals == {}


def test_a_context_with_no_room_to_work_in_ends_the_task_soon(server, new):
    paid, bench = Paid(server), new()
    paid.window = 7500
    paid.instead = lambda _: Answer(thinking="Hm. " * 2000, calls=[("lookup", {"id": "root"})])
    with pytest.raises(AlbilichError, match="no room to work"):
        paid.solve(bench.run)
    assert len(server.answers) < 12


def test_a_checkers_packet_is_never_cut(server, new):
    paid, bench = Paid(server), new(parallel=1)
    argument = " ".join(f"Step {n} holds." for n in range(1500))
    bench.add(**theorem(0) | {"inferences": [{"proves": "main", "argument": argument}]})
    paid.window = 5000
    with pytest.raises(AlbilichError, match="does not fit"):
        paid.solve(bench.run)
    assert len(server.requests) == 1
    paid.window, calls = 11_000, iter(range(12))
    think = Answer(thinking="Hm. " * 600, calls=[("lookup", {"id": "root"})])
    paid.instead = lambda _: next(calls, None) is not None and think
    assert paid.solve(bench.run) == "solved"
    assert any(entry.kind == "context" for entry in bench.run.transcript("task-3"))
    assert all(argument in request.text for request in paid.asked("strict_verifier"))


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "compatible"])
def test_a_model_that_is_cut_off_is_told_so_and_gets_the_room_that_the_budget_has(provider, server, new):
    paid, bench = Paid(server, steps=2, last=60_000), new(max_tokens=430_000)
    paid.fault = lambda _: len(server.requests) in (1, 3) and "timeout"  # after which it gets less room
    assert paid.solve(bench.run, provider) == "solved"
    cut, whole = paid.asked("researcher")[-2:]
    assert cut.find(*LIMITS) < 60_000 <= whole.find(*LIMITS)
    assert f"limit of {cut.find(*LIMITS):,} tokens" in whole.text and "Done." in whole.text


def test_a_model_that_always_thinks_too_long_is_never_sent_the_same_request(server, new):
    paid, bench = Paid(server, last=10**6), new()
    for _ in range(2):
        with pytest.raises(AlbilichError, match="3 times in a row"):
            paid.solve(bench.run)
    assert len({request.text for request in server.requests}) == len(server.requests) == 6
    assert [request.find("effort") for request in server.requests[:3]] == ["high", "high", "low"]


def test_a_reply_in_plain_text_that_was_cut_off_is_not_submitted(server, new):
    paid, bench = Paid(server), new()
    paid.instead = once(Answer("Yes.\n\n## Lemma half\nEvery number is", capped=True), lambda _: True)
    assert (paid.solve(bench.run), "half" in bench.state.objects) == ("solved", False)


@pytest.mark.parametrize("work", [{"last": 68_000}, {"steps": 12, "thought": 5000}], ids=["thought", "tools"])
def test_a_cap_that_covers_the_work_changes_nothing(work, server, new):
    bills = []
    for cap in (None, 5):
        paid = Paid(server, **work)
        assert paid.solve(new(max_cost=cap).run) == "solved"
        bills.append(paid.bill)
    assert 2 < bills[0] == pytest.approx(bills[1], rel=0.01)
    assert not any(dialogue.HURRY in request.text for request in server.requests)


def test_work_that_ran_out_of_budget_goes_on_when_there_is_more(server, new):
    paid, bench = Paid(server, steps=15, thought=2500), new(max_cost=1)
    assert (paid.solve(bench.run), paid.solve(bench.run)) == ("budget", "budget")
    assert "such as --max-cost." in status_lines(bench.run)[1]
    assert 0.7 < paid.bill <= 1 and dialogue.HURRY in paid.asked("researcher")[-1].text
    bench.run.steer("budget", text="cost=10")
    assert (paid.solve(bench.run), repeated_steps(paid)) == ("solved", {})
    assert dialogue.RELAX in paid.asked("researcher")[-1].text


@pytest.mark.parametrize("cap", [5, None])
def test_a_gateway_that_times_out_on_billed_requests_is_counted_and_given_up(cap, server, new):
    paid, bench = Paid(server), new(max_cost=cap, max_tokens=None)
    paid.runs_on, paid.fault = True, lambda _: "timeout"
    if cap:
        assert paid.solve(bench.run) == "budget"
    else:
        with pytest.raises(Fatal, match="failed for too long"):
            paid.solve(bench.run)
    assert 3 < paid.bill <= bench.state.spent.cost <= (cap or 10.5)


def test_reviews_that_all_time_out_are_tried_again_one_at_a_time(server, new):
    paid, bench = Paid(server, delay=0.2), new()
    bench.add(**theorem(6))
    paid.runs_on, paid.fault = True, lambda _: "timeout"
    with pytest.raises(Fatal, match="failed for too long"):
        paid.solve(bench.run)
    rooms = [request.find(*LIMITS) for request in server.requests]
    assert rooms[:10] == [64_000] * 9 + [32_000] and set(rooms[10:]) == {8000} and len(rooms) <= 24


def test_a_gateway_with_a_deadline_gets_a_shorter_answer_through(server, new):
    paid, bench = Paid(server), new()
    paid.fault = lambda request: (
        role_of(request) == "researcher" and request.find(*LIMITS) > 10_000 and "timeout"
    )
    assert paid.solve(bench.run) == "solved"
    assert [dialogue.LOST in request.text for request in paid.asked("researcher")] == [False] * 2 + [True] * 2


def test_the_room_comes_back_after_an_outage_of_billed_tries(server, new):
    paid, bench = Paid(server, last=50_000), new()
    paid.fault = lambda _: len(server.requests) <= 4 and "timeout"
    assert paid.solve(bench.run) == "solved"
    assert [request.find(*LIMITS) for request in paid.asked("researcher")[4:]] == [8000, 32_000, 128_000]


@pytest.mark.parametrize("cap", [3, 12])
def test_requests_in_parallel_do_not_pass_the_cap(cap, server, new):
    paid, bench = Paid(server, check=10**6, delay=0.1), new(max_cost=cap)
    bench.add(**theorem(6))
    assert paid.solve(bench.run) == "budget"
    assert 0.9 * cap < paid.bill <= cap
    assert (paid.most_at_once > 1) == (cap > 2 * 128_000 * OUTPUT)


@pytest.mark.parametrize("slips", [(6, 12, 18, 24), (5, 6, 7)])
def test_malformed_calls_among_good_ones_do_not_lose_the_task(slips, server, new):
    paid, bench = Paid(server, steps=30), new()
    paid.instead = lambda _: len(server.requests) in slips and Answer(calls=[("search_state", "{query")])
    assert paid.solve(bench.run) == "solved"
    assert not any(isinstance(ending, Release) for ending in bench.state.endings.values())


def test_a_full_disk_gives_a_clear_error_and_keeps_the_paid_reply(server, home):
    paid, lemma = Paid(server), "A long step. " * 2500
    reply = theorem(0) | {"inferences": [{"proves": "main", "argument": lemma}]}

    def fill(request):
        if role_of(request) == "researcher":
            size = (home / "problem.albilich").stat().st_size
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
        return role_of(request) == "researcher" and Answer(calls=[("submit", reply)], output=9000)

    require("linux", hasattr(resource, "prlimit"))
    paid.instead, process = fill, command()
    assert ("the disk is full" in output_of(process), process.returncode) == (True, 1)
    output_of(command())
    status = finished()
    assert (status["outcome"], len(paid.asked("researcher"))) == ("solved", 1)
    assert status["usage"]["cost"] == pytest.approx(paid.bill)
    assert not [*home.glob("*.unsaved")]


def test_reviews_run_side_by_side_and_cost_the_same(server, new):
    tasks = []
    for parallel, most in ((1, 1), (None, 8)):
        paid, bench = Paid(server, lemmas=6, delay=0 if parallel else 0.5), new(parallel=parallel)
        assert (paid.solve(bench.run), paid.most_at_once) == ("solved", most)
        tasks.append(Counter(task.role for task in bench.state.tasks.values()))
    assert tasks[0] == tasks[1]


def test_a_rejection_beside_an_acceptance_stands(server, new):
    paid, bench = Paid(server, delay=0.3), new(max_tasks=3, reserve=0)
    [inference], verdicts = bench.chain("main"), [rejection(), ACCEPT]
    paid.instead = lambda _: verdicts and Answer(calls=[("submit", verdicts.pop())])
    paid.solve(bench.run)
    assert (paid.most_at_once, inference in bench.state.rejected, bench.outcome) == (2, True, "open")


def test_a_copy_of_a_live_run_does_not_wait_for_the_original(server, home):
    paid = Paid(server, steps=4)
    paid.fault = once("hang", lambda request: step_of(request) == 2)
    with command() as original:
        try:
            assert server.hanging.wait(60)
            with Run.open(shutil.copy(home / "problem.albilich", home / "copy.albilich")) as copy:
                assert (paid.solve(copy), repeated_steps(paid)) == ("solved", {2: 1})
            with Run.open(home / "problem.albilich") as run:
                assert run.next_task("another") is None
        finally:
            original.kill()


def test_a_copy_does_not_wait_for_an_outside_worker_and_the_original_says_that_it_does(server, new, home):
    paid, bench, told = Paid(server), new(), []
    task = bench.run.next_task("ann")
    with Run.open(shutil.copy(bench.run.path, home / "copy.albilich")) as copy:
        assert paid.solve(copy) == "solved"

    def tell(line):
        told.append(line)
        bench.run.submit(task.token, theorem(0))

    assert paid.solve(bench.run, tell=tell) == "solved"
    assert told == ["Waiting for task-1, which ann holds. It expires after 120 minutes of silence."]


def test_the_start_says_what_it_can_cost_and_steering_outlasts_the_same_command(server, home):
    Paid(server, steps=10)
    first = output_of(command("--max-tokens=20k"))
    assert "Cost:    up to $0.90 at list prices" in first and finished()["stop_reason"] == "budget"
    with Run.open(home / "problem.albilich") as run:
        run.steer("budget", text="1M")
    assert "raised by steering" in output_of(command("--max-tokens=20k"))
    assert (finished()["outcome"], finished()["settings"]["max_tokens"]) == ("solved", 1_000_000)
    assert "up to $1.50 more" in output_of(
        command("--max-tokens=900k", f"--max-cost={finished()['usage']['cost'] + 1.5}")
    )
    assert finished()["settings"]["max_tokens"] == 900_000


def test_a_cost_limit_on_an_unpriced_model_is_refused_where_it_is_typed(server, home):
    Paid(server)
    local = {"model": APIS["compatible"]}, f"--base-url={server.url}/v1"
    assert "No price is known" in output_of(command(local[1], "--max-cost=5", **local[0]))
    assert not (home / "problem.albilich").exists()
    assert "Cost:" not in output_of(command(local[1], **local[0]))
    assert "No price is known" in output_of(command(local[1], "--max-cost=5", **local[0]))
    with Run.open(home / "problem.albilich") as run, pytest.raises(AlbilichError, match="No price is known"):
        run.steer("budget", text="$5")
    assert finished()["settings"]["max_cost"] is None
    output_of(command("--max-cost=5"))
    assert finished()["settings"]["max_cost"] == 5


@pytest.mark.parametrize("provider", accounts.CLIS)
def test_a_programs_next_attempt_gets_what_the_last_one_filed_and_computed(provider, server, make):
    accounts.install(provider, server.url)
    bench, paid = make(), Paid(server)
    piece = {"claims": [claim("parity")], "notes": [{"kind": "observation", "text": "Odd."}], "more": True}
    calls = [("cas_start", COMPUTATION | {"wait": 60}), ("submit", piece)]

    def script(request):
        if len(bench.state.tasks) > 1:
            bench.run.steer("stop")
        elif len(request.results) < 2:
            return Answer(calls=[calls[len(request.results)]])
        return Refusal(400, {"message": "Broken."})

    server.script = script
    assert paid.solve(bench.run, accounts.CLIS[provider]) == "stopped"
    assert "parity" in bench.state.objects
    assert all(words in server.requests[-1].text for words in ("cas-1", "RESULT 5050", "of parity."))


@pytest.mark.parametrize("provider", [*APIS, *accounts.CLIS])
def test_mending_one_field_beside_a_long_proof_takes_few_tokens(provider, server, new):
    if provider in accounts.CLIS:
        accounts.install(provider, server.url)
    paid, bench = Paid(server), new(reviews=1)
    piece = (
        "## Lemma parity\nOne of two consecutive integers is even.\n\n## Proof\nClear.\n\n## To be continued"
    )
    argument = "By [@parity]. " + "A long step. " * 2400
    rest = f"Yes.\n\n## Theorem main\nIt is even.\n\n## Proof\n{argument}\n\n"
    rest += "## Route factor\nconclusion: main\nstance: affirmative\nanswer: Yes"
    texts = [piece, rest, "## Mend factor\nstance: answers"]
    answers = [Answer(text, output=len(text) // 3) for text in texts]
    verdicts = {
        "strict_verifier": Answer("Each step holds.\n\n## Verdict\nverdict: accept"),
        "integration_verifier": Answer("The same.\n\n## Verdict\naccept\nasked: Parity.\nrelation: exact"),
        "writer": Answer("It is even."),
    }
    paid.instead = lambda request: verdicts.get(role_of(request)) or answers[min(len(server.requests), 3) - 1]
    assert paid.solve(bench.run, accounts.CLIS.get(provider, provider)) == "solved"
    assert len(argument) > 30_000 and argument.strip() in bench.state.arguments["main"][0].argument
    assert bench.state.refusals == {"task-1": 1}
    assert 0 < bench.state.usage["task-1"].output - answers[0].output - answers[1].output < 500
