"""The OEIS. Its robots.txt bars programs from /search, so terms are sought here, in its own dumps."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Sequence
from typing import Any

from albilich.errors import AlbilichError
from albilich.literature.cache import Reply
from albilich.literature.service import Service, ServiceError, decode, dig, each, expect

URL = "https://oeis.org"
INTERVAL = 10.0
"""Seconds between requests, as its robots.txt asks."""
MAX_DUMP, MAX_UNPACKED = 100_000_000, 300_000_000
LEAST_TERMS, MATCHES, TEXT = 4, 10, 3_000
CREDIT = "From the OEIS, under CC BY-SA 4.0: give the A-number as credit. A match is a lead, not evidence."


def _service() -> Service:
    return Service("oeis", (os.environ.get("ALBILICH_OEIS_URL") or URL).rstrip("/"), INTERVAL)


def _dump(reply: Reply) -> bytes:
    """Lines that each start with an A-number and a space, after some comments."""
    expect(reply, 200)
    text = reply.body
    if text.startswith(b"\x1f\x8b"):  # or else the HTTP client has unpacked it
        try:
            text = gzip.GzipFile(fileobj=io.BytesIO(text)).read(MAX_UNPACKED + 1)
        except (OSError, EOFError, zlib.error):
            raise ServiceError("its file is damaged") from None
    if len(text) > MAX_UNPACKED or not re.search(rb"(?m)^A\d{6,7} ", text[:10_000]):
        raise ServiceError("its file has an unexpected form")
    return b"\n" + text


def _line(text: bytes, at: int) -> tuple[int, str]:
    """Where the line around this place starts, and the line."""
    start, end = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at)
    return start, text[start : end if end >= 0 else None].decode(errors="replace").strip()


def _matches(dump: bytes, terms: Sequence[int]) -> list[tuple[int, str, str]]:
    """How many terms come before ours, the A-number, and all the terms."""
    needle, found = f",{','.join(map(str, terms))},".encode(), []
    at = dump.find(needle)
    while at >= 0:
        start, line = _line(dump, at)
        id, _, data = line.partition(" ")
        if id != "#":
            found.append((dump.count(b",", start, at), id, data.strip(",")))
        at = dump.find(needle, max(at + 1, start + len(line)))
    # The classical sequences have low numbers, and often begin a term or two before one's own.
    return sorted(found, key=lambda match: (match[0] > 3, int(match[1][1:]) if match[1][1:].isdigit() else 0))


def _terms(text: str) -> list[int]:
    words = re.split(r"[\s,;]+", text.replace("\u2212", "-").strip("[](){} ,.\u2026\n"))
    if len(words) < LEAST_TERMS or not all(re.fullmatch(r"[-+]?[0-9]{1,300}", word) for word in words):
        raise AlbilichError(f"Give at least {LEAST_TERMS} consecutive terms, as integers parted by commas.")
    return [*map(int, words)]


def _tries(terms: list[int]) -> list[list[int]]:
    """An entry may start later than ours, and the dump holds only some 200 characters of each."""
    short = [term for n, term in enumerate(terms) if n < 8 or len(",".join(map(str, terms[: n + 1]))) <= 120]
    return [terms, *(x for x in (short, short[1:], short[2:]) if len(x) > LEAST_TERMS and x != terms)]


def search(text: str) -> dict[str, Any]:
    tries = _tries(_terms(text))
    try:
        dump = _service().ask("/stripped.gz", _dump, max_bytes=MAX_DUMP)
        used, found = next(((x, found) for x in tries if (found := _matches(dump, x))), (tries[0], []))
        names = _service().ask("/names.gz", _dump, max_bytes=MAX_DUMP) if found else b""
    except ServiceError as error:
        raise AlbilichError(
            f"The OEIS could not be searched, which says nothing of a match: {error}."
        ) from error

    def name(id: str) -> str:
        at = names.find(f"\n{id} ".encode())
        return _line(names, at + 1)[1].partition(" ")[2][:500] if at >= 0 else ""

    matches = [
        {"id": id, "name": name(id), "terms": data[:400], "terms_before": before}
        for before, id, data in found[:MATCHES]
    ]
    return {"credit": CREDIT, "matched": ",".join(map(str, used)), "count": len(found), "matches": matches}


def _entry(reply: Reply) -> dict[str, Any]:
    if reply.status == 404:
        raise ServiceError("there is no such entry")
    record = decode(reply, kind=dict)
    if not isinstance(dig(record, "name"), str):
        raise ServiceError("the reply has an unexpected form")
    texts = {key: str(record.get(key) or "") for key in ("name", "data", "offset", "keyword", "author")}
    texts |= {key: "\n".join(map(str, each(record, key))) for key in ("formula", "comment", "reference")}
    return {key: text[:TEXT] + " […]" * (len(text) > TEXT) for key, text in texts.items() if text}


def read(id: str) -> dict[str, Any]:
    if not (number := re.fullmatch(r"[Aa]?([0-9]{1,7})", id.strip())):
        raise AlbilichError("An entry's id is an A-number, such as A000045.")
    id = f"A{int(number[1]):06}"
    try:
        return {"credit": CREDIT, "id": id} | _service().ask(f"/{id}", _entry, params={"fmt": "json"})
    except ServiceError as error:
        raise AlbilichError(f"{id} could not be read from the OEIS: {error}.") from error
