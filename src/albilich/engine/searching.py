"""A person's search of a run."""

from typing import Any

import msgspec

from albilich.errors import AlbilichError
from albilich.folding import plain_words
from albilich.reports.describe import headline
from albilich.store.log import Store

LONGEST = 1_000


def search(store: Store, words: str, limit: int) -> list[dict[str, Any]]:
    if len(words) > LONGEST or not plain_words(words):
        raise AlbilichError(f"A search needs a word or a number, and takes up to {LONGEST:,} characters.")
    if limit < 1:
        raise AlbilichError("The limit on hits is at least 1.")
    with store.reading() as state:
        hits = ((hit, state.objects[hit.id]) for hit in store.search(words, min(limit, 10**9), narrow=True))
        return [
            msgspec.structs.asdict(hit) | {"type": item.type, "status": headline(state, item)[0]}
            for hit, item in hits
        ]
