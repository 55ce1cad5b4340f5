"""Stand-ins for the outside services, on loopback.

    with Services() as services:
        os.environ.update(services.environment)  # or give it to a subprocess

Each service knows one paper, "Flat widgets", finds nothing for a query with the word "nothing", and
refuses the requests that the real one is documented to refuse. `script` queues other replies.
"""

import gzip
import io
import json
import tarfile
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

NAMES = ("theoremsearch", "matlas", "arxiv", "zbmath", "crossref")
ARXIV_ID, DOI, TITLE = "2403.00007", "10.5555/flat.7", "Flat widgets"
STATEMENT = "Every flat widget of order $n$ has defect at most $n^2 - 1$."
SOURCE = (
    f"\\documentclass{{article}}\n\\title{{{TITLE}}}\n\\begin{{document}}\n{STATEMENT}\n\\end{{document}}\n"
)

THEOREMSEARCH_HIT = {
    "name": "Theorem 1",
    "body": STATEMENT,
    "slogan": "Defects are small.",
    "label": None,
    "link": None,
    "paper": {
        "paper_id": f"{ARXIV_ID}v2",
        "source": "arXiv",
        "title": TITLE,
        "authors": ["Ann Roe"],
        "link": f"https://arxiv.org/abs/{ARXIV_ID}v2",
        "year": 2024,
    },
}
MATLAS_HIT = {
    "type": "paper",
    "entity_name": "Theorem 1",
    "doi": f"doi.org/{DOI}",
    "title": "Flat Widgets",
    "authors": "Roe, Ann",
    "journal": "Widget Letters",
    "year": "2025",
    "statement": STATEMENT,
    "candidate_id": "17",
}
ZBMATH_RECORD = {
    "id": 7,
    "title": {"title": TITLE, "subtitle": None},
    "year": "2025",
    "contributors": {"authors": [{"name": "Roe, Ann"}]},
    "source": {"source": "Widget Lett. 4, 10-19 (2025)."},
    "links": [{"type": "doi", "identifier": DOI}],
}
CROSSREF_WORK = {
    "DOI": DOI,
    "title": [TITLE],
    "author": [{"given": "Ann", "family": "Roe"}],
    "container-title": ["Widget Letters"],
    "volume": "4",
    "page": "10-19",
    "issued": {"date-parts": [[2025, 2]]},
}


@dataclass
class Answer:
    body: object = b""  # bytes and str go as they are, and anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    path: str  # as sent, still percent-encoded
    fields: dict  # the query string, or the JSON body
    headers: dict
    at: float


def html_error(status, **headers):
    return Answer("<!DOCTYPE html><html><body><h1>Sorry</h1></body></html>", status, headers)


def entry(id=f"{ARXIV_ID}v2", title=TITLE, summary="We bound\n  the defect.", extra=""):
    return (
        f"<entry><id>http://arxiv.org/abs/{id}</id><title>{escape(title)}</title><summary>{summary}</summary>"
        f"<published>2024-03-01T09:00:00Z</published><author><name>Ann Roe</name></author>{extra}</entry>"
    )


def feed(*entries, total=None):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom" '
        'xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/" xmlns:arxiv="http://arxiv.org/schemas/atom">'
        f"<opensearch:totalResults>{len(entries) if total is None else total}</opensearch:totalResults>"
        f"{''.join(entries)}</feed>"
    )


def archive(files, *special):
    """A gzipped tar of these texts by name, and of any TarInfo without content, such as a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
        for member in special:
            tar.addfile(member)
    return gzip.compress(buffer.getvalue(), 1)


def _arxiv(services, path, fields, hits):
    kind, _, id = path[1:].partition("/")
    if path == "/api/query":
        known = ARXIV_ID in fields.get("id_list", ARXIV_ID)
        return Answer(feed(*hits(services.entry)) if known else feed())
    if download := services.downloads.get((kind, id.removesuffix("v2"))):
        name = f"arXiv-{id.removesuffix('v2').replace('/', '')}v2.{'tar.gz' if kind == 'src' else 'pdf'}"
        return Answer(download, headers={"Content-Disposition": f'attachment; filename="{name}"'})
    return html_error(404)


def _usual(services, name, method, path, fields):
    def hits(hit):
        return [] if "nothing" in json.dumps(fields) else [hit]

    match method, name, path:
        case "POST", "theoremsearch", "/search" if "query" in fields:
            return Answer({"theorems": hits(THEOREMSEARCH_HIT)})
        case "POST", "matlas", "/api/search" if fields.get("query") and 10 <= fields["num_results"] <= 200:
            return Answer(hits(MATLAS_HIT))
        case "GET", "arxiv", _:
            return _arxiv(services, path, fields, hits)
        case "GET", "zbmath", "/document/_search" if "search_string" in fields:
            status = 200 if hits(ZBMATH_RECORD) else 404
            return Answer({"result": hits(ZBMATH_RECORD) or None, "status": {"status_code": status}}, status)
        case "GET", "crossref", "/works":
            return Answer({"status": "ok", "message": {"items": hits(services.work)}})
        case "GET", "crossref", _:
            known = unquote(path) == f"/works/{DOI}"
            return Answer({"status": "ok", "message": services.work}) if known else Answer("Not found.", 404)
    return Answer({"detail": [{"msg": "invalid request"}]}, 422)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        services, url = self.server.services, urlsplit(self.path)
        _, name, path = url.path.split("/", 2)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fields = json.loads(body) if body else dict(parse_qsl(url.query))
        services.requests[name].append(Request(f"/{path}", fields, dict(self.headers), time.time()))
        queue = services.scripted[name]
        answer = queue.popleft() if queue else _usual(services, name, self.command, f"/{path}", fields)
        if name in services.down:
            answer = html_error(503)
        time.sleep(answer.delay)
        data = answer.body if isinstance(answer.body, bytes | str) else json.dumps(answer.body)
        with suppress(ConnectionError):  # The client hangs up on a late or oversized reply.
            self._send(answer, data.encode() if isinstance(data, str) else data)

    def _send(self, answer, data):
        self.send_response(answer.status)
        for header, value in answer.headers.items():
            self.send_header(header.replace("_", "-"), value)
        self.end_headers()  # with no Content-Length, as arXiv's downloads may come
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Services:
    def __init__(self):
        self.requests = defaultdict(list)
        self.scripted = defaultdict(deque)
        self.down = set()
        self.entry, self.work = entry(), CROSSREF_WORK  # what arXiv and Crossref hold
        self.downloads = {("src", ARXIV_ID): archive({"main.tex": SOURCE})}  # by "src" or "pdf", and id
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.services = self
        self.urls = {name: f"http://127.0.0.1:{self._server.server_port}/{name}" for name in NAMES}
        self.environment = {f"ALBILICH_{name.upper()}_URL": url for name, url in self.urls.items()}
        self.environment |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

    def script(self, name, *answers):
        """The next replies of one service, after which it behaves as usual again."""
        self.scripted[name].extend(answers)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
