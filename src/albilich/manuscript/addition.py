"""A short text that is added to a run. What it names of the run follows it, as items that are not its own."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from msgspec.structs import replace

from albilich.errors import AlbilichError
from albilich.kernel.objects import CITATION, NOT, claim_of
from albilich.manuscript import outline as o
from albilich.manuscript.assemble import assemble
from albilich.manuscript.attach import subject
from albilich.manuscript.counterexamples import REFUTES, mark_headed, mark_prose
from albilich.manuscript.names import by_name, names_of
from albilich.manuscript.records import ON_FILE, Item, Kind, Manuscript, Part, Reference

GENRES: dict[str, Kind] = {"lemma": "result", "conjecture": "other", "definition": "definition"}
"""What a text with no heading can be said to be, besides an argument or a note."""
NOTES = ("Remark", "Note", "Warning", "Question", "Problem")
"""The headings of what is no claim, unless a proof goes with it or uses it."""
SHOWN = 19_000
"""Characters of an object on file, which leave it within the limit of a statement."""

_CITED = re.compile(rf"{CITATION.pattern}|`([\w.:-]+)`")
# As in "Proof of gap", "Proof of Lemma gap" and "Proof of gap (second attempt)".
_WORD = re.compile(
    r"\b(?:of|to|for)\s+(?:the\s+)?(?:[^\W\d]+[\s~]+)??[(`\"]*([\w.:-]*\w)"
    r"(?:[\s`\".:)]*\Z|[`\"]?\s*[(,;\u2013\u2014]|[`\"]?:\s|\s+--?\s)"
)
_HOW = "Name it by its id, as in `Proof of [@ID]` or `Counterexample to [@ID]`, or give the id with --on."


@dataclass
class Addition:
    names: Mapping[str, str]
    """The id for each label and each name such as lemma-2, and for `@` and an id."""
    told: Callable[[str], tuple[Kind, str]]
    """What an id, or a claim's negation, says."""
    kind: str | None = None
    on: str | None = None
    """The claim that a proof of nothing else is about."""

    def _named(self, outline: o.Outline, heading: str, labels: list[str]) -> str | None:
        """The object on file that a heading names, unless the text has its own of that name."""
        words, own = subject(heading), {*outline.labels, *names_of(outline).values()}
        found = [*(ON_FILE + id for id in CITATION.findall(words)), *labels]
        found += [*re.findall(r"ref\{([^{}]*)\}", words), *(x.key for x in by_name(words, {}, []))]
        found += _WORD.findall(words)
        if not found or found[0] in own:
            return None
        # Or a slip in an id would make this a part of the proof before it.
        if found[0] not in self.names and words.rstrip(".:*) ").endswith(
            (f" of {found[0]}", f"to {found[0]}")
        ):
            for near in get_close_matches(found[0], [x for x in self.names if x[0] != ON_FILE], 1, 0.8):
                raise AlbilichError(
                    f"The run has no claim {found[0]!r}, which a heading names. Is it {near!r}?"
                )
        return self.names.get(found[0])

    def _refuted(self, outline: o.Outline, heading: str) -> str | None:
        """The key of the negation of the claim that a heading names."""
        id = self._named(outline, heading, [])
        return id and ON_FILE + (claim_of(id) if id.startswith(NOT) else NOT + id)

    def _is_counterexample(self, outline: o.Outline, block: o.Statement) -> bool:
        titled = block.genre in ("Example", *NOTES) and REFUTES.match(block.note)
        return block.genre == "Counterexample" or bool(titled and self._refuted(outline, block.note))

    def _about(self, outline: o.Outline, against: str | None) -> Iterator[o.Block]:
        """Its blocks, with each argument about a claim on file marked so."""
        last = None  # what the block before refutes, since a bare proof after it is its own
        for block in outline.blocks:
            refuted = None
            if isinstance(block, o.Statement) and self._is_counterexample(outline, block):
                refuted = self._refuted(outline, block.note) or against or ON_FILE
                block = o.Argument(block.start, block.inner_start, block.inner_end, block.end)
            elif isinstance(block, o.Argument):
                if block.outside:
                    refuted = block.outside
                elif REFUTES.match(block.heading):
                    refuted = self._refuted(outline, block.heading) or against or ON_FILE
                elif id := self._named(outline, block.heading, block.proves):
                    block.outside = ON_FILE + NOT * (self.kind == "counterexample" and id == self.on) + id
                elif last and not block.proves and block.heading.strip(".: ").lower() in ("", "proof"):
                    refuted = last
            if isinstance(block, o.Argument) and refuted:
                block.outside = refuted
            last = refuted
            yield block

    def _whole(self, outline: o.Outline) -> None:
        """A text with no headings is all of one kind."""
        text = outline.source.text
        start = max([0, *(x.end for x in outline.all(o.Preamble) if not x.start)])
        end = min(
            [
                len(text),
                *(
                    x.start
                    for x in outline.blocks
                    if isinstance(x, o.Preamble | o.Bibliography) and x.start > start
                ),
            ]
        )
        whole: o.Block
        if self.kind in GENRES:
            genre = self.kind.capitalize()
            whole = o.Statement(start, start, end, end, GENRES[self.kind], genre, genre)
        elif self.kind == "proof":
            whole = o.Argument(start, start, end, end)
        else:
            return
        outline.blocks = [*(x for x in outline.blocks if not isinstance(x, o.Heading)), whole]

    def finish(self, outline: o.Outline, title: str) -> Manuscript:
        if self.kind == "note":
            outline.blocks = [x for x in outline.blocks if isinstance(x, o.Preamble)]
        elif not any(isinstance(x, o.Statement | o.Argument) for x in outline.blocks):
            self._whole(outline)
        against = self.on and ON_FILE + NOT + self.on
        if self.kind != "note":
            mark_headed(outline, partial(self._refuted, outline), against)
        outline.blocks = list(self._about(outline, against))
        marked = {x.outside for x in outline.all(o.Argument)}
        if self.kind == "counterexample" and against and against not in marked:
            mark_prose(outline, against)
        outline.subject = ON_FILE + NOT * (self.kind == "counterexample") + self.on if self.on else ON_FILE
        manuscript = assemble(outline, title)
        proofs = [part for part in manuscript.parts if part.role == "proof"]
        for part in (part for part in proofs if part.keys == (ON_FILE,)):
            at = manuscript.body.span(part.start, part.end)
            raise AlbilichError(
                f"{at.file}, line {at.line}: this argument is about no claim here or in the run. {_HOW}"
            )
        wanted = against or ON_FILE + NOT
        keys = (key for part in proofs for key in part.keys)
        if self.kind == "counterexample" and not any(
            x == wanted if against else x.startswith(wanted) for x in keys
        ):
            raise AlbilichError(
                f"No part of this text is a counterexample to {self.on or 'a claim of the run'}. Begin that "
                "part with `Counterexample to [@ID].`, in a paragraph of its own."
            )
        # A note asserts nothing, so what it names need not be there.
        return (
            self._joined(manuscript)
            if proofs or any(x.genre not in NOTES for x in manuscript.items)
            else manuscript
        )

    def _references(self, manuscript: Manuscript) -> Iterator[Reference]:
        body = manuscript.body
        cited = {match.start(): match for match in _CITED.finditer(body.text)}
        for match in cited.values():
            at, key = body.span(*match.span()), match[1] or match[2]
            own = any(x.at.start == at.start + 1 and x.aim != "nothing" for x in manuscript.references)
            if (id := self.names.get(ON_FILE + key)) and not own:
                yield Reference(key, at, "item", ON_FILE + id)
            elif match[1] and not own and re.split("[,;]", key)[0] not in manuscript.bibliography:
                yield Reference(key, at, "nothing")
        for each in (x for x in manuscript.references if x.aim != "nothing" or x.at.start - 1 not in cited):
            id = self.names.get(each.label) if each.aim == "nothing" else None
            yield replace(each, aim="item", key=ON_FILE + id) if id else each

    def _joined(self, manuscript: Manuscript) -> Manuscript:
        references = sorted(self._references(manuscript), key=lambda x: x.at.start)
        for at in (x.at for x in references if x.aim == "nothing" and re.search(r"@|\\\w*ref", x.at.text)):
            raise AlbilichError(
                f"{at.file}, line {at.line}: {at.text[:90]} is nothing here, and names no one object of "
                "the run. `albilich status` lists the ids. Cite the literature in words or with \\cite."
            )
        keys = [*(key for part in manuscript.parts for key in part.keys), *(x.key for x in references)]
        body, items, parts = manuscript.body, dict[str, Item](), list(manuscript.parts)
        for key in dict.fromkeys(key for key in keys if key.startswith(ON_FILE)):
            (kind, said), start = self.told(key[1:]), len(body.text)
            text, places = f"{body.text}\n\n{said[:SHOWN]}", (*body.places, (start, "the run", 1))
            body = replace(body, text=text, places=places)
            items[key] = Item(key, kind, f"`{key[1:]}` of the run", body.span(start, len(text)))
            parts.append(Part("statement", start, len(text), (key,)))
        taken = {x.at.start + 1 for x in references if x.key in items}
        return replace(
            manuscript,
            body=body,
            items=(*manuscript.items, *items.values()),
            parts=tuple(parts),
            references=tuple(
                replace(x, target=items[x.key].statement.start) if x.key in items else x for x in references
            ),
            citations=tuple(
                x for x in manuscript.citations if taken.isdisjoint((x.at.start, x.at.start + 1))
            ),
            dangling=tuple((x.label, x.at) for x in references if x.aim == "nothing"),
            warnings=tuple(x for x in manuscript.warnings if not x.startswith("The bibliography")),
        )
