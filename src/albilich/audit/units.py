"""The units of a paper. Each sentence is in one, or else is unclassed, and then is not checked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from albilich.audit.bearings import bearings_of
from albilich.audit.layout import Layout
from albilich.audit.marks import (
    ASSERTED,
    CLAIMED,
    PROBLEM,
    THE_PROBLEM,
    Cited,
    Kind,
    Link,
    Mark,
    Reading,
    runs_of,
)
from albilich.audit.sentences import announced, unnumbered
from albilich.manuscript.records import ON_FILE, Item
from albilich.store.log import digest

APART = 5
"""The sentences between two definitions, or two contexts, that one mark may join."""
AN_ASSERTION = "An assertion in the text"
_NAMES = {"assertion": AN_ASSERTION, "quoted": "A cited result", "open": "An open statement"}


@dataclass(eq=False)
class Unit:
    kind: Kind
    name: str
    sentences: list[int]
    """Without those of its proofs. The problem has none."""
    item: Item | None = None
    until: int | None = None
    proofs: dict[int, list[int]] = field(default_factory=dict)
    """Each whole proof, with all its parts."""
    key: str = ""

    @property
    def on_file(self) -> str | None:
        """The id that it has in the run already, if the text only names it."""
        return self.key[1:] if self.key.startswith(ON_FILE) else None

    @property
    def argued(self) -> list[int]:
        return sorted(sentence for proof in self.proofs.values() for sentence in proof)


def prose_key(part: int) -> str:
    return f"prose-{part}"


def _in_force(layout: Layout, readings: Sequence[Reading]) -> tuple[dict[int, Reading], list[Mark]]:
    """The last reading of each sentence, and the marks, of which a later or a narrower one prevails."""
    latest, marks = dict[int, Reading](), []
    for reading in readings:
        now = bearings_of(layout, reading)
        stale = {at for at, bearing in reading.bearings.items() if now.get(at) != bearing}
        for mark in sorted(reading.marks, key=lambda mark: -len(mark.sentences)):
            moved = (mark.of or mark.kind == "context") and mark.sentences[0] in stale
            interrupted = mark.kind != "exposition" and any(runs_of(run) != (run,) for run in mark.runs)
            if moved or interrupted:
                stale.update(mark.sentences)
            else:
                marks.append(mark)
        latest |= dict.fromkeys(reading.asked, reading)
        for sentence in stale:
            latest.pop(sentence, None)
    return latest, marks


class Units:
    """The parser's proposal, then the readings, then the user's corrections."""

    def __init__(self, layout: Layout, readings: Sequence[Reading]) -> None:
        self.layout, corrections = layout, layout.submission.corrections
        latest, marks = _in_force(layout, readings)
        self.marks = dict(layout.proposed)
        for mark in marks:
            self.marks |= {x: mark for run in runs_of(mark.sentences) for x in self._allowed(mark, run)}
        on_file = (layout.proposed[at] for key, at in layout.first.items() if key.startswith(ON_FILE))
        for mark in (*corrections.marks, *on_file):
            self.marks |= dict.fromkeys(mark.sentences, mark)
        self.unread = {x for x in range(len(layout.sentences)) if x not in latest or x not in self.marks}
        self.links: dict[int, list[Link]] = defaultdict(list)
        self.citations: dict[int, list[Cited]] = defaultdict(list)
        for reading in (*readings, corrections):
            for link in (x for x in reading.links if reading is corrections or latest.get(x.at) is reading):
                self.links[link.at].append(link)
            for cited in (x for x in reading.citations if latest.get(x.at) is reading):
                self.citations[cited.at].append(cited)
        self.stated: dict[int, Unit] = {}
        """The unit of each sentence that is neither in a proof nor exposition."""
        self.proved: dict[int, list[Unit]] = {}
        """What each sentence of a proof proves."""
        problem = Unit("statement", THE_PROBLEM, [], key="problem")
        self.problem = problem if layout.submission.problem else None
        self._statements()
        self._proofs()

    def _allowed(self, mark: Mark, run: tuple[int, ...]) -> Iterator[int]:
        """A reader can trim and reassign what the author set out, but cannot make it disappear."""
        layout = self.layout
        opened = [x for x in run if x in layout.proposed and layout.proposed[x].runs[0][0] == x]
        opened = [x for x in opened if x not in layout.guessed]
        for sentence in run:
            proposed = layout.proposed.get(sentence)
            if proposed is None:
                loose = mark.kind not in (*CLAIMED, "proof")
                allowed = not (loose and announced(layout.sentence(sentence)) in ("result", "proof"))
            elif proposed.runs[0][0] < run[0]:
                allowed = proposed.kind not in ASSERTED or layout.opens_paragraph(run[0])
            elif sentence in layout.guessed:
                allowed = not opened
            # A solution often begins with its "Problem", which fixes the hypotheses.
            elif proposed.kind in ASSERTED and layout.items[sentence].genre != "Problem":
                allowed = len(opened) == 1 and mark.kind in CLAIMED
            else:
                other = mark.kind == "proof" if proposed.kind == "proof" else mark.kind != "exposition"
                allowed = len(opened) == 1 and other
            if allowed:
                yield sentence

    def _statements(self) -> None:
        layout, made = self.layout, dict[int, Unit]()
        for sentence, mark in sorted(self.marks.items()):
            if mark.kind in ("proof", "exposition"):
                continue
            item, before = layout.items.get(sentence), self.stated.get(sentence - 1)
            continued = self.stated.get(mark.of[0]) if mark.of else None
            if item and before and before.item is item and mark is layout.proposed.get(sentence):
                continued = before
            unit = continued or made.get(id(mark))
            # Definitions and contexts that are far apart may have come in one mark.
            if unit is None or (mark.kind not in ASSERTED and sentence - unit.sentences[-1] > APART):
                unit = made[id(mark)] = Unit(mark.kind, mark.name, [], until=next(iter(mark.until), None))
            if item and layout.first[item.key] == sentence and not unit.item:
                unit.item, unit.name, unit.key = item, item.name, item.key
            unit.sentences.append(sentence)
            self.stated[sentence] = unit

    def _proofs(self) -> None:
        orphans: dict[int, list[int]] = defaultdict(list)
        for _, group in groupby(sorted(self.marks), key=lambda sentence: id(self.marks[sentence])):
            if (mark := self.marks[(sentences := list(group))[0]]).kind == "proof":
                named = (self.problem if x == PROBLEM else self.stated.get(x) for x in mark.of)
                continued = (unit for x in mark.of for unit in self.proved.get(x, ()))
                if owners := [x for x in dict.fromkeys((*named, *continued)) if x and x.kind in ASSERTED]:
                    proposed = mark is self.layout.proposed.get(sentences[0])
                    self.prove(owners, sentences, self.layout.alternative.get(sentences[0], 0) * proposed)
                else:
                    orphans[id(mark)] += sentences
        for sentences in orphans.values():  # a proof of no statement is reviewed for whatever it says
            self.promote(sentences)

    def prove(self, units: list[Unit], sentences: Sequence[int], alternative: int = 0) -> None:
        self.proved |= dict.fromkeys(sentences, units)
        for unit in units if sentences else ():
            unit.kind = "assertion" if unit.kind == "assertion" else "statement"
            unit.proofs.setdefault(alternative, []).extend(sentences)

    def promote(self, sentences: list[int]) -> Unit:
        """Make an assertion of prose."""
        unit = Unit("assertion", "", sentences)
        self.stated |= dict.fromkeys(sentences, unit)
        return unit

    def is_loose(self, sentence: int) -> bool:
        """Whether it is exposition, or unclassed."""
        return sentence not in self.stated and sentence not in self.proved

    def named(self) -> list[Unit]:
        """All but exposition, in order, each with a name and a key of its own."""
        layout, units = self.layout, list(dict.fromkeys(unit for _, unit in sorted(self.stated.items())))
        units += [self.problem] if self.problem else []
        starts = ((layout.between(x.span.start, x.span.end), key) for key, x in layout.displays.items())
        labels = {sentences[0]: key for sentences, key in starts if sentences}
        taken = set(map(prose_key, layout.parts))
        for unit in sorted(units, key=lambda unit: unit.item is None):
            label = next((labels[x] for x in unit.sentences if x in labels), "")
            item = layout.items.get(unit.sentences[0]) if unit.sentences else None
            words = re.findall(r"\w+(?:\.\w+)*", unit.name.partition(":")[0].lower())
            numbered = len(words) <= 3 and re.search(r"\d|\b[A-Z]\b", unit.name) and "-".join(words)
            stem = (
                unit.key or label or numbered or f"text-{digest(unnumbered(layout.text(unit.sentences)))[:6]}"
            )
            unit.key, copy = stem, 1
            while unit.key in taken:
                unit.key = f"{stem}-{(copy := copy + 1)}"
            taken.add(unit.key)
            if tag := re.search(r"\\tag\{([^{}\\]*)\}", layout.text(unit.sentences) if not unit.item else ""):
                unit.name = re.sub(r"\([\d.]+\)", f"({tag[1]})", unit.name)  # it may have been renumbered
            elif label and not unit.item and f"\\label{{{label}}}" in layout.text(unit.sentences):
                # TeX numbers it, so a reader's number for it is a guess.
                unit.name = "" if re.search(r"\([\d.]+\)", unit.name) else unit.name
            unnamed = f"The formula {label}" if label else _NAMES.get(unit.kind, "A passage")
            unit.name = unit.name or (f"An assertion in {item.name}" if item else unnamed)
        return units
