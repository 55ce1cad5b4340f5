"""arXiv: its search, and a paper's text."""

import gzip
import io
import posixpath
import re
import tarfile
import zlib
from collections.abc import Collection, Sequence
from xml.etree import ElementTree

from msgspec.structs import replace

from albilich.errors import AlbilichError
from albilich.literature.bibliography import Entry, made
from albilich.literature.cache import Reply
from albilich.literature.citations import says_withdrawn
from albilich.literature.documents import MAX_TEXT_BYTES, Document, pdf_document, read_text, tex_document
from albilich.literature.keywords import spellings
from albilich.literature.leads import Lead, arxiv_id, doi_in, tidy, unversioned
from albilich.literature.search_engines import RESULTS, SUMMARY
from albilich.literature.service import Service, ServiceError, Transient, expect
from albilich.tex.paper import Paper

MAX_DOWNLOAD_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 150_000_000
MAX_MEMBERS = 5_000
MAX_ROOTS = 10

_NAMESPACES = {
    "": "http://www.w3.org/2005/Atom",
    "arxiv": "http://arxiv.org/schemas/atom",
    "search": "http://a9.com/-/spec/opensearch/1.1/",
}
_ROOT = re.compile(rb"^[^%\n]*\\(?:document(?:class|style)|begin ?\{document\}|bye\b)", re.MULTILINE)


def _record(entry: ElementTree.Element) -> Entry:
    def field(name: str, limit: int = 300) -> str:
        return tidy(entry.findtext(name, namespaces=_NAMESPACES), limit)

    if "/api/errors" in field("id"):
        raise ServiceError(f"it refused the request ({field('summary')})")
    names = (tidy(name.text) for name in entry.iterfind("author/name", _NAMESPACES))
    fields = {
        "author": " and ".join(filter(None, names)),
        "title": field("title"),
        "year": field("published")[:4],
        "note": field("arxiv:journal_ref"),
        "eprint": arxiv_id(field("id")),
        "archiveprefix": "arXiv",
        "doi": doi_in(field("arxiv:doi")),
        "abstract": field("summary", SUMMARY),
    }
    notice = next(filter(says_withdrawn, (field("arxiv:comment", 500), field("summary", 2_000))), "")
    years = field("updated")[:4], *re.findall(r"\b(?:19|20)\d\d\b", fields["note"])
    retraction = notice and f"arXiv says: {tidy(notice)}"
    return replace(made("misc", fields), other_years=years, retraction=retraction)


def _feed(reply: Reply, start: int = 0) -> list[Entry]:
    expect(reply, 200, 400)
    try:
        feed = ElementTree.fromstring(reply.body)
        records = [_record(entry) for entry in feed.iterfind("entry", _NAMESPACES)]
        total = int(feed.findtext("search:totalResults", "", _NAMESPACES))
    except (ElementTree.ParseError, ValueError, LookupError):
        raise ServiceError(f"the reply (HTTP {reply.status}) is not an Atom feed") from None
    expect(reply, 200)
    if total > start and not records:
        raise Transient("it sent an empty page although there are matches")
    return [record for record in records if record.arxiv]


def latest(service: Service, ids: Collection[str]) -> list[Entry]:
    """A withdrawal is a new version, and the earlier ones say nothing of it."""
    ids = sorted({*map(unversioned, ids)})
    batches = [ids[start : start + 100] for start in range(0, len(ids), 100)]
    queries = [{"id_list": ",".join(batch), "max_results": len(batch)} for batch in batches]
    return [record for params in queries for record in service.ask("/api/query", _feed, params=params)]


def look_up(service: Service, ids: Collection[str]) -> list[Lead]:
    return [record.lead for record in latest(service, ids)]


def matching(service: Service, terms: Sequence[str], page: int = 1) -> list[Entry]:
    start = (page - 1) * RESULTS
    either = (" OR ".join(f"all:{form}" for form in spellings(term)) for term in terms)
    expression = " AND ".join(f"({forms})" if " OR " in forms else forms for forms in either)
    params = {"search_query": expression, "start": start, "max_results": RESULTS, "sortBy": "relevance"}
    return service.ask("/api/query", lambda reply: _feed(reply, start), params=params)


def search(service: Service, terms: Sequence[str], page: int = 1) -> list[Lead]:
    return [record.lead for record in matching(service, terms, page)]


def has_text(service: Service, id: str) -> bool:
    """The feed does not mark a withdrawal, and its comment need not name it. But it leaves no files."""

    def found(reply: Reply) -> bool:
        expect(reply, 200, 403, 404)
        return reply.status != 404

    return any(service.ask(f"/{kind}/{unversioned(id)}", found, max_bytes=0) for kind in ("pdf", "src"))


def _members(data: bytes) -> dict[str, bytes]:
    """A tar's regular files. Nothing touches the disk: a name is only a key, and no link is followed."""
    files, total = {}, 0
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for count, member in enumerate(archive):
            total += member.size  # A sparse file can claim more than the archive holds.
            if count >= MAX_MEMBERS or member.size < 0 or total > MAX_UNPACKED_BYTES:
                raise AlbilichError("its archive holds too much")
            if member.isreg() and member.size <= MAX_TEXT_BYTES and (file := archive.extractfile(member)):
                files[posixpath.normpath(member.name)] = file.read()
    return files


def _from_tex(files: dict[str, bytes], roots: list[str]) -> Document:
    def load(path: str) -> str | None:
        return read_text(files[path], path) if path in files else None

    papers = {root: Paper(root, load(root) or "", load) for root in roots[:MAX_ROOTS]}
    # Beside the paper there may be a letter, a template or figures, each with a preamble of its own.
    paper = papers.get(root := max(papers, key=lambda root: len(papers[root].text), default=""))
    if paper is None or ("\\includepdf" in paper.text and len(paper.text) < 3_000):
        raise AlbilichError("it holds no paper in TeX")
    return tex_document("its source", paper, root, load)


def _unpack(data: bytes) -> Document:
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
            if len(data) > MAX_UNPACKED_BYTES:
                raise AlbilichError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
        elif not data.startswith(b"%PDF-") and data[257:262] != b"ustar":
            raise AlbilichError("it is neither an archive nor a PDF")
        if data.startswith(b"%PDF-"):
            return pdf_document("the PDF", data)
        if data[257:262] == b"ustar" or b"\0" in data[:512]:
            files = _members(data)
            sources = [name for name in files if name.lower().endswith((".tex", ".ltx"))]
            return _from_tex(files, [name for name in sources if _ROOT.search(files[name])])
    except (OSError, EOFError, zlib.error, tarfile.TarError, ValueError, RecursionError) as error:
        raise AlbilichError("its archive is damaged") from error
    if data.startswith(b"%!PS") or len(data) > MAX_TEXT_BYTES or b"\\" not in data:
        raise AlbilichError("it holds no paper in TeX")
    return _from_tex({"paper.tex": data}, ["paper.tex"])


def _download(service: Service, kind: str, id: str) -> Document:
    def parse(reply: Reply) -> Document:
        if reply.status in (403, 404):
            raise AlbilichError("arXiv refuses it" if reply.status == 403 else "arXiv has none")
        expect(reply, 200)
        document = _unpack(reply.body)
        version = re.search(r"\d(v\d+)\.", reply.disposition)
        exact = unversioned(id) + version[1] if version else id
        title = document.title if document.title != "its source" else f"arXiv:{exact}"
        return replace(document, id="arxiv-" + exact.replace("/", "-"), title=title, origin=f"arXiv:{exact}")

    return service.ask(f"/{kind}/{id}", parse, max_bytes=MAX_DOWNLOAD_BYTES)


def fetch(service: Service, id: str) -> Document:
    reasons = []
    for kind, label in (("src", "The source"), ("pdf", "The PDF")):
        try:
            return _download(service, kind, id)
        except AlbilichError as error:
            reasons.append(f"{label}: {str(error).rstrip('.')}.")
            if isinstance(error, Transient):
                break  # The service has asked again and again to be left alone.
    raise AlbilichError(f"arXiv:{id} could not be fetched. {' '.join(reasons)}")
