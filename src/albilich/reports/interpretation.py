"""How the problem was read, in words."""

from collections.abc import Iterator
from typing import Any

from albilich.reports.describe import clip


def findings(found: dict[str, Any]) -> Iterator[str]:
    yield from (f"Granted: {x['id']}: {clip(x['statement'], 100)}" for x in found["granted"])
    lists = {
        "undefined_macros": "Macros that it does not define: {}",
        "broken_references": "It refers to what it does not state: {}",
        "missing_papers": "Cited, and not in the library (--ref adds a paper): {}",
    }
    yield from (text.format(clip("; ".join(found[key]), 1_000)) for key, text in lists.items() if found[key])
    if said := found["interpretation"]:
        yield f"A model reads it as: {said['asked']}"
        for term, meaning in said["terms"].items():
            yield f"Undefined: {term}. " + (
                f"Taken as: {meaning}" if meaning else "It could only be guessed."
            )
        yield from (f"Missing: {text}" for text in said["missing"])
        yield from (f"Doubt: {text}" for text in said["doubts"])
