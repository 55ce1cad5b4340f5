"""From an outline to a manuscript: keys, parts and items."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from albilich.errors import AlbilichError
from albilich.folding import plain_words
from albilich.manuscript import outline as o
from albilich.manuscript.attach import Attacher
from albilich.manuscript.layout import Layout
from albilich.manuscript.records import Item, Manuscript, Part, Proof
from albilich.manuscript.references import Resolver
from albilich.manuscript.source import CONFLICT
from albilich.manuscript.unmarked import propose

MAX_ITEMS = 10_000


def _keys(outline: o.Outline) -> dict[o.Statement, str]:
    """Without a label, from its words, as its number would change with every statement put before it."""
    copies: Counter[str] = Counter()

    def derived(statement: o.Statement) -> str:
        digest = hashlib.sha256(" ".join(outline.inner(statement).split()).encode(errors="replace"))
        stem = "-".join([*plain_words(statement.heading), digest.hexdigest()[:6]])
        while True:
            copies[stem] += 1
            key = stem if copies[stem] == 1 else f"{stem}-{copies[stem]}"
            if key not in outline.labels:
                return key

    return {each: each.label or derived(each) for each in outline.all(o.Statement)}


def _part(block: o.Block, keys: dict[o.Statement, str]) -> Part:
    place = block.start, block.end
    if isinstance(block, o.Heading):
        return Part("heading", *place, title=block.title)
    if isinstance(block, o.Statement):
        return Part("statement", *place, (keys[block],))
    if isinstance(block, o.Echo):
        return Part("restatement", *place, tuple(keys[each] for each in block.of))
    if isinstance(block, o.Argument):
        of = tuple(keys[each] for each in block.of) if block.outside is None else (block.outside,)
        return Part("proof", *place, of, block.heading)
    return Part("bibliography" if isinstance(block, o.Bibliography) else "preamble", *place)


def _parts(outline: o.Outline, keys: dict[o.Statement, str]) -> Iterator[Part]:
    """Whatever lies between two blocks is prose."""
    body, position = outline.source.body, 0
    for block in (*outline.blocks, None):
        for start, end in pairwise(body.by_file(position, block.start if block else len(body.text))):
            yield Part("prose", start, end)
        if block:
            yield _part(block, keys)
            position = block.end


def _items(outline: o.Outline, keys: dict[o.Statement, str]) -> Iterator[Item]:
    body = outline.source.body
    proofs: dict[o.Statement, list[Proof]] = {statement: [] for statement in keys}
    for block in outline.all(o.Argument):
        span = body.span(block.inner_start, block.inner_end)
        for own in (proofs[statement] for statement in block.of):
            if own and not block.alternative:
                own[-1] = replace(own[-1], rest=(*own[-1].rest, span))
            else:
                own.append(Proof(span, in_prose=block.in_prose))
    for each, key in keys.items():
        each.number = "" if "\\" in each.number else each.number
        span = body.span(each.inner_start, each.inner_end)
        restates = keys[each.restates] if each.restates else None
        yield Item(key, each.kind, each.name, span, tuple(proofs[each]), each.number, each.genre, restates)


def _conflicts(text: str) -> Iterator[int]:
    """Where each starts, or where it ends if the author has deleted its first marker."""
    last = ""
    for marker in CONFLICT.finditer(text):
        if marker[0][0] == "<" or (marker[0][0] == ">" and last != "<"):
            yield marker.start()
        last = marker[0][0] if marker[0][0] in "<>" else last


def assemble(outline: o.Outline, title: str) -> Manuscript:
    """`title` is for a paper with none."""
    source, outline.title = outline.source, outline.title or title
    if len(outline.all(o.Statement)) > MAX_ITEMS:
        raise AlbilichError(f"{source.name} has more than {MAX_ITEMS:,} statements. Give one part at a time.")
    attacher = Attacher(layout := Layout(outline))
    attacher.attach()
    propose(attacher)
    resolver = Resolver(layout, keys := _keys(outline), attacher.numbered)
    references = tuple(resolver.references())
    dangling = tuple(dict.fromkeys(resolver.dangling(references)))
    if unknown := sorted({each.key for each in outline.citations} - outline.bibliography.keys()):
        outline.warnings.append(f"The bibliography has no entry for {', '.join(unknown)}.")
    outline.damaged |= dict.fromkeys(_conflicts(source.text), "A merge conflict: both versions were read")
    for at, cause in (damaged := sorted(outline.damaged.items())):
        outline.warn(at, f"{cause}.")
    return Manuscript(
        title=outline.title,
        macros=outline.macros,
        items=tuple(_items(outline, keys)),
        displays=tuple(resolver.displays.values()),
        bibliography=outline.bibliography,
        dangling=dangling,
        warnings=tuple(dict.fromkeys(outline.warnings)),
        body=source.body,
        parts=tuple(_parts(outline, keys)),
        references=references,
        citations=tuple(resolver.citations()),
        missing=tuple(outline.missing),
        damaged=tuple((cause, source.body.span(at, at)) for at, cause in damaged),
    )
