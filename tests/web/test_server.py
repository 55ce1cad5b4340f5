"""The server, over real HTTP on loopback."""

import asyncio
import gzip
import signal
import socket
import threading
import typing
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from bench import approval
from bs4 import BeautifulSoup
from program import albilich
from reports import samples

from albilich import AlbilichError, Run
from albilich.web import viewer
from albilich.web.scene import Page, View
from albilich.web.server import Dashboard


@pytest.fixture
def client(bench):
    with Dashboard(bench.run) as dashboard, httpx2.Client(base_url=dashboard.url, trust_env=False) as client:
        client.headers["Origin"] = f"http://{urlsplit(dashboard.url).netloc}"
        yield client


def region(client, name, **view):
    response = client.get("view", params=view)
    assert response.status_code == 200, response.text
    return BeautifulSoup(response.json()["regions"][name], "html.parser")


def nodes(client, **view):
    return {node["href"][1:] for node in region(client, "main", **view).select("a.node")}


def test_nothing_is_served_without_the_token(client):
    for path in ("/", "/view", "/wrong/view", "/é/", client.base_url.path[:-2] + "/"):
        assert client.get(client.base_url.copy_with(path=path)).status_code == 403
    assert "script-src 'self'" in client.get("").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid", "Origin": "http://example.invalid"},
        {"Host": "localhost.example.invalid", "Origin": "http://localhost.example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused(bench, client, headers):
    assert client.get("view", headers=headers).status_code == 403
    assert client.post("steer", json={"action": "stop"}, headers=headers).status_code == 403
    assert bench.state.revision == 1


def test_steering_needs_an_origin(bench, client):
    assert client.post("steer", json={"action": "pause"}).json()["revision"] == 2
    del client.headers["Origin"]
    assert client.post("steer", json={"action": "resume"}).status_code == 403
    assert "root" in bench.state.paused


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"action": "\xff"}', b'{"action": "fly"}', b'{"action": "hint"}', b" " * 300_000]
)
def test_a_bad_direction_gets_a_reason(bench, client, body):
    response = client.post("steer", content=body)
    assert response.status_code == 400 and response.text
    assert bench.state.revision == 1


@pytest.mark.parametrize("path", ["view?page=x", "view?at=0", "view?more=99", "report.exe"])
def test_a_bad_request_gets_a_reason(client, path):
    assert client.get(path).status_code == 400


def test_every_page_and_object_renders_now_and_in_the_past(bench, client):
    bench.run.steer("assume", text="It is given.")
    samples.unsolved(bench, samples.computed(bench))
    samples.quoted(bench, "korselt")
    samples.charge(bench)
    for action, target in [
        ("challenge", "korselt"),
        ("retract", "not:guess"),
        ("focus", "main"),
        ("stop", None),
    ]:
        bench.run.steer(action, target, "Why?")
    bench.run.steer("sign", "carmichael", "Ada")
    bench.run.steer("undo", bench.run.extend("And for even numbers?")["id"])
    bench.run.extend("And for squares?")
    bench.run.add("**Lemma.** One is odd.\n\n*Proof.* Count.")
    bench.run.explore("Small cases.")
    bench.run.ask("Why?")
    bench.run.amend("Is it so?")
    state = bench.state
    for revision in (1, state.revision // 2, state.revision - 1, state.revision):
        for page in typing.get_args(Page):
            assert region(client, "main", page=page, at=revision).text
    for id in [*state.objects, *state.tasks][1:]:
        side = region(client, "side", id=id)
        assert id in side.h2.text.lower().replace(" ", "-") or id.startswith("question")
        assert '{"' not in side.text or id in state.tasks or id.startswith("cas")
    assert "There is no main at revision 1" in region(client, "side", id="main", at=1).text


def test_the_filters_of_the_graph(bench, client):
    bench.run.steer("assume", text="It is given.")
    samples.unsolved(bench)
    everything = nodes(client)
    assert everything - nodes(client, failed=False) == {"guess"}
    assert everything - nodes(client, spine=True) == {"guess"}
    assert everything - nodes(client, fold=True) == {"carmichael", "korselt", "given-1"}
    assert "if korselt; 2 folded" in region(client, "main", fold=True).text


def test_a_hint_and_a_challenge_show_when_they_took_effect(bench, client):
    inference, *_ = bench.solved()
    bench.run.steer("challenge", "main", "Why?")
    assert "until a verifier rules on it" in region(client, "effect").text
    bench.accept(inference)
    assert "Dismissed in review-7" in region(client, "effect").text
    bench.run.steer("hint", text="Think of parity.")
    bench.reviewer(inference)
    assert "No task has been given it yet" in region(client, "effect").text
    assert f"first given to {bench.force().id}" in region(client, "effect").text


def test_what_the_harness_notes_in_the_settings_is_no_direction(bench, client):
    bench.run.steer("budget", text="900M")
    bench.run.configure(unpriced=["local"])
    [direction] = region(client, "main", page="advice").select(".card")
    assert direction.p.text == "max tokens: 900,000,000"


def test_cost_is_shown_only_where_it_was_reported(bench, client):
    bench.solved()
    page = region(client, "main", page="cost")
    assert "not reported" in page.text and "$" not in page.text and not page.select(".chart")
    samples.charge(bench)
    page = region(client, "main", page="cost")
    assert f"{bench.state.spent.tokens:,}" in page.text and len(page.select(".chart")) == 2


def test_a_change_by_another_process_or_in_a_transcript_changes_the_pulse(bench, client):
    task = bench.force()
    pulses = [client.get("pulse", params={"id": task.id}).json()]
    with Run.open(bench.path) as other:
        for change in (lambda: other.steer("pause"), lambda: other.desk.record(task.id, "text", "Hmm.")):
            change()
            pulses.append(client.get("pulse", params={"id": task.id}).json())
    assert len(set(pulses)) == 3


def test_the_store_is_free_while_a_page_is_rendered(bench, client, monkeypatch):
    def page(_):
        writer = threading.Thread(target=bench.run.steer, args=["pause"], daemon=True)
        writer.start()
        writer.join(10)
        return "blocked" if writer.is_alive() else "free"

    monkeypatch.setitem(viewer.PAGES, "routes", page)
    assert region(client, "main", page="routes").text == "free"


def test_it_leaves_the_callers_loop_and_signals_alone_and_stops(bench):
    async def main():
        before = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        async with httpx2.AsyncClient(trust_env=False) as client:
            with Dashboard(bench.run) as dashboard:
                assert (await client.get(dashboard.url)).status_code == 200
                assert [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)] == before
            assert "dashboard" not in [thread.name for thread in threading.enumerate()]
            with pytest.raises(httpx2.TransportError):
                await client.get(dashboard.url)

    asyncio.run(main())


def test_a_port_in_use_is_named(bench):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(AlbilichError, match="--port"):
        Dashboard(bench.run, taken.getsockname()[1])


def test_an_audit_is_headed_by_its_findings(tmp_path):
    paper = tmp_path / "paper.md"
    paper.write_text("**Lemma 1.** One is odd.\n\n*Proof.* It is not even. ∎\n", "utf-8")
    albilich("audit", paper, "--outside", "--no-cas")
    with Run.open(paper.with_suffix(".albilich")) as run:
        while task := run.next_task(f"worker-{run.desk.store.seq}"):
            run.submit(task.token, approval(task))
        shown = viewer.Viewer(run).show(View())
    assert shown["title"] == "paper: No fault found"
    top = BeautifulSoup(shown["regions"]["top"], "html.parser")
    assert top.select_one(".outcome.good").text == "No fault found"


@pytest.mark.parametrize(
    "stored",
    sorted(Path(__file__).parents[1].glob("store/format-*/*.gz")),
    ids=lambda x: x.parent.name + x.stem,
)
def test_every_page_of_an_older_run_renders(stored, tmp_path):
    (path := tmp_path / "old.albilich").write_bytes(gzip.decompress(stored.read_bytes()))
    with Run.open(path) as run, run.reading() as state:
        shown = viewer.Viewer(run)
        for page, id in zip(typing.get_args(Page), [*state.objects][::-3], strict=False):
            assert shown.show(View(page, id))["regions"]["main"]


def test_an_import_uses_none_of_the_budget_of_tasks(make, bench, client):
    earlier = make()
    earlier.solved()
    bench.run.import_run(earlier.run)
    assert bench.state.applied
    rows = [[cell.text for cell in row] for row in region(client, "main", page="cost").select("tbody tr")]
    assert next(row[1] for row in rows if row[0] == "Tasks") == "0"
