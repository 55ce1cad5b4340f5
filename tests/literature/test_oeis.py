"""The OEIS, against a loopback server with made-up entries in its formats."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from albilich import AlbilichError, Rejected
from albilich.literature import oeis

LONG = [7**n for n in range(40)]
TERMS = f"""# A comment ,1,3,8,21,
A900001 ,5,5,5,5,5,1,3,8,21,56,
A900002 ,0,1,3,8,21,56,1,3,8,21,
A900003 ,11,3,8,21,-1,3,8,21,1,3,8,210,
A900004 ,{",".join(map(str, LONG[1:18]))},
"""
NAMES = "# A comment\nA900001 Late widgets.\nA900002 Möbius widgets.\nA900004 Powers."
ENTRY = {
    "number": 900002,
    "name": "Möbius widgets.",
    "data": "0,1,3",
    "offset": "0,3",
    "formula": ["a", "b" * 9000],
}


@pytest.fixture
def site(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, body = server.pages.get(self.path, (404, b"<html>"))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        server.pages = {
            "/stripped.gz": (200, gzip.compress(TERMS.encode())),
            "/names.gz": (200, gzip.compress(NAMES.encode())),
            "/A900002?fmt=json": (200, json.dumps(ENTRY).encode()),
        }
        monkeypatch.setenv("ALBILICH_OEIS_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(oeis, "INTERVAL", 0)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def found(terms):
    return [(x["id"], x["name"], x["terms_before"]) for x in oeis.search(terms)["matches"]]


def test_terms_are_sought_here_and_never_sent(site):
    assert found("1, 3, 8, 21") == [("A900002", "Möbius widgets.", 1), ("A900001", "Late widgets.", 5)]
    assert found("[\u22121 3 8 21]") == [("A900003", "", 4)]
    assert found(",".join(map(str, LONG))) == [("A900004", "Powers.", 0)]
    assert found("2,4,6,9,...") == []
    assert site.asked == ["/stripped.gz", "/names.gz"]


def test_an_entry_comes_clipped_and_with_its_credit(site):
    entry = oeis.read("a900002")
    assert (entry["offset"], entry["formula"][:3]) == ("0,3", "a\nb") and len(entry["formula"]) < 4000
    assert "CC BY-SA" in entry["credit"]
    for id, why in {"A45": "A000045 could not be read.*no such entry", "../x": "A-number"}.items():
        with pytest.raises(AlbilichError, match=why):
            oeis.read(id)


@pytest.mark.parametrize("terms", ["1,2,3", "1,2,x,4", "1.5,2,3,4", ""])
def test_bad_terms_ask_nothing(site, terms):
    with pytest.raises(AlbilichError, match="at least 4"):
        oeis.search(terms)
    assert not site.asked


@pytest.mark.parametrize(
    "page", [(403, b"No."), (200, b"<html>"), (200, gzip.compress(TERMS.encode())[:-30])]
)
def test_a_failure_is_not_taken_for_no_match_nor_kept(site, page):
    good, site.pages["/stripped.gz"] = site.pages["/stripped.gz"], page
    with pytest.raises(AlbilichError, match="says nothing of a match"):
        oeis.search("1,3,8,21")
    site.pages["/stripped.gz"] = good
    assert len(found("1,3,8,21")) == 2


def test_only_an_online_explorer_has_it(site, make):
    off, on = make(), make(online=True)
    for bench in (off, on):
        bench.run.explore(only=True)
    task = off.take("explorer")
    with pytest.raises(Rejected, match="has no tool"):
        off.run.call(task.token, "search_oeis", {"terms": "1,3,8,21"})
    assert not site.asked and "OEIS" not in task.instructions
    task = on.take("explorer")
    assert on.run.call(task.token, "search_oeis", {"terms": "1,3,8,21"})["count"] == 2
    assert on.run.call(task.token, "read_oeis", {"id": "A900002"})["name"] == "Möbius widgets."
