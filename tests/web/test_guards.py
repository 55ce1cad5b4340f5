"""Who can start work or make a run, where, and with which model. Over real HTTP on loopback."""

import shutil
import socket
from contextlib import closing
from urllib.parse import urlsplit

import httpx2
import pytest
from audit.driver import lemma, tex
from backends import accounts
from backends.billing import MODEL
from backends.servers import Server

from albilich import AlbilichError, Run
from albilich.cli.launch import Launcher
from albilich.cli.options import Config
from albilich.engine.steering import ACTIONS
from albilich.folders import cache_folder
from albilich.web.actions import FORMS
from albilich.web.server import Dashboard


@pytest.fixture
def server(monkeypatch, stack):
    server = stack.enter_context(closing(Server()))
    for name, value in accounts.api_variables(server.url).items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "runs").mkdir()
    Run.create(folder / "mine.albilich", "Prove it.").close()
    Run.create(tmp_path / "private.albilich", "A secret.").close()
    (tmp_path / "private.tex").write_text("A secret.")
    for name in ("private.albilich", "private.tex"):
        (folder / name).symlink_to(tmp_path / name)
    (folder / "dangling.md").symlink_to(tmp_path / "made.md")
    return folder


@pytest.fixture
def serve(folder, server, stack):
    def serve(**values):
        launcher = stack.enter_context(closing(Launcher(Config.of(values))))
        url = stack.enter_context(Dashboard(folder, starter=launcher)).url
        headers = {"Origin": f"http://{urlsplit(url).netloc}"}
        return stack.enter_context(httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=120))

    yield serve
    assert not server.requests


def files(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def test_every_direction_has_its_dialog():
    assert FORMS.keys() >= ACTIONS.keys()


def test_nothing_is_listed_or_made_without_the_token_or_from_another_page(serve, folder):
    client, before = serve(model=MODEL), files(folder)
    offer = {"params": {"kind": "problem", "name": "new"}, "content": "Prove it."}
    assert client.get(client.base_url.copy_with(path="/wrong/list")).status_code == 403
    assert client.post(client.base_url.copy_with(path="/wrong/new"), **offer).status_code == 403
    assert client.post("new", **offer, headers={"Origin": "null"}).status_code == 403
    assert files(folder) == before


def test_nothing_outside_the_folder_is_read(serve):
    client = serve()
    assert "private" not in client.get("list").text and "mine" in client.get("list").text
    for name in ("private.albilich", "..%2Fprivate.albilich", "%2E%2E"):
        assert client.get(f"runs/{name}/view").status_code in (400, 404)
    for kind in ("problem", "audit", "draft"):
        for name in ("private.tex", "../private.tex", "mine.albilich"):
            assert "The folder has no" in client.post("preview", params={"kind": kind, "file": name}).text
        text = tex(r"\input{../private} \input{private}" + lemma("a", "One is odd.", "Count.", "theorem"))
        assert "secret" not in client.post("preview", params={"kind": kind}, content=text).text


@pytest.mark.parametrize(
    ("fields", "content", "reason"),
    [
        *(
            ({"name": x}, "Prove it.", "Name the run")
            for x in ("", "../new", "a/b", ".new", "a\0", "x" * 300)
        ),
        ({"name": "mine"}, "Prove it.", "has a mine.albilich already"),
        ({"name": "dangling"}, "Prove it.", "has a dangling.md already"),
        ({"name": "albilich", "upload": "albilich.toml"}, "model = 'x'", "is not one of"),
        ({"name": "new"}, " \n", "new.md is empty"),
        ({"name": "new"}, b"\0\1\2", "new.md is not a text file"),
        ({"name": "new", "kind": "audit", "upload": "a.pdf"}, b"%PDF-1.4 broken", "new.pdf"),
        ({"name": "new", "kind": "draft"}, "No theorem is here.", "theorem"),
        ({"name": "new", "model": MODEL}, "Prove it.", "'model' is not known"),
    ],
)
def test_a_bad_offer_gets_a_reason_and_leaves_nothing(serve, tmp_path, fields, content, reason):
    client, before = serve(), files(tmp_path).keys()
    response = client.post("new", params={"kind": "problem"} | fields, content=content)
    assert (response.status_code, files(tmp_path).keys()) == (400, before) and reason in response.text


@pytest.mark.parametrize(
    ("kind", "holds"),
    [
        ("problem", lambda status: not status["claims"]),
        ("topic", lambda status: status["explorations"]),
        ("draft", lambda status: status["contributions"]),
        ("audit", lambda status: status["settings"]["reviews_only"]),
    ],
)
def test_a_file_of_the_folder_becomes_a_run_with_the_users_settings(serve, folder, kind, holds):
    (folder / "part.tex").write_text(lemma("a", "One is odd.", "Count.", "theorem"))
    (folder / "paper.tex").write_text(tex(r"\input{part}"))
    client, offer = serve(max_tasks="7"), {"kind": kind, "name": "paper", "file": "paper.tex"}
    assert "One is odd." in client.post("preview", params=offer).text
    assert client.get(client.post("new", params=offer).json()["url"] + "view").status_code == 200
    with Run.open(folder / "paper.albilich") as run:
        assert run.status()["settings"]["max_tasks"] == 7 and holds(run.status())


@pytest.mark.parametrize("action", ["start", "ask"])
def test_a_key_is_no_choice_of_a_model(serve, action):
    response = serve().post("runs/mine.albilich/steer", json={"action": action, "text": "Why?"})
    assert "No model is set" in response.text


def test_work_starts_only_on_the_terms_that_were_shown(serve):
    client, address = serve(model=MODEL), "runs/mine.albilich/"
    shown = client.get(address + "dialog", params={"action": "start"}).json()["terms"]
    client.post(address + "steer", json={"action": "budget", "text": "900M"})
    for action, terms in [("start", ""), ("start", shown), ("ask", shown)]:
        response = client.post(address + "steer", json={"action": action, "terms": terms, "text": "Why?"})
        assert "not what you were shown" in response.text


def test_a_link_lasts_until_it_is_renewed_or_its_port_is_taken(bench):
    def link(**options):
        with Dashboard(bench.run, **options) as dashboard:
            return urlsplit(dashboard.url)

    first = link()
    assert link() == first
    assert {
        path.stat().st_mode & 0o077 for path in (cache_folder("links"), *cache_folder("links").glob("?" * 64))
    } == {0}
    renewed = link(new_link=True)
    assert renewed.path != first.path
    with socket.create_server(("127.0.0.1", renewed.port)):
        moved = link()
        assert moved.port != renewed.port and moved.path != renewed.path
    with Dashboard(bench.run), pytest.raises(AlbilichError, match="still served"):
        link(new_link=True)


def test_a_second_server_takes_over_the_link(bench):
    with Dashboard(bench.run) as first:
        second = Dashboard(bench.run)
    with second, httpx2.Client(transport=httpx2.HTTPTransport(retries=6), trust_env=False) as client:
        assert second.url == first.url and client.get(second.url).status_code == 200


def test_a_cache_that_cannot_be_written_is_no_obstacle(bench):
    shutil.rmtree(root := cache_folder("links").parent)
    root.write_text("Not a folder.")
    with Dashboard(bench.run) as dashboard:
        assert httpx2.get(dashboard.url, trust_env=False).status_code == 200
