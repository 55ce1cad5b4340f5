"""A paper under audit: its units, and what the reviewers of each must be given."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from albilich.audit.layout import Layout
from albilich.audit.marks import ASSERTED, BACKGROUND, CLAIMED, Cited, Reading, runs_of
from albilich.audit.sentences import announced
from albilich.audit.units import Unit, Units
from albilich.errors import AlbilichError
from albilich.kernel.objects import wording
from albilich.kernel.status import reach
from albilich.manuscript.graph import cycles
from albilich.manuscript.kinds import PROOF
from albilich.manuscript.records import Reference, Span

MAX_STATEMENT = 20_000
"""This leaves room, within the kernel's limit, for what goes with it."""
NEARBY = 6_000
"""Characters of the definitions that go with a statement although nobody linked them to it."""
WHOLE = 25_000
"""An answer of up to this length is shown whole to those who judge whether it settles the problem."""
STEPS = 8
"""How many earlier steps a step may use unasked, in a text that sets out no results."""

# Not across the end of a heading, as in "Proof of existence. By Lemma 2".
_PROOF_OF = re.compile(
    rf"(?i)\b{PROOF}\s+(?:of|de|du|von|des)\s+"
    r"(?:(?:(?:th|lem|prop|cor)\w{0,3}\.|(?!by\b)\w+)[ ~]*(?:[ ~]|\n *)){0,2}\Z"
)
_SUPPOSING = re.compile(
    r"(?i)\b(?:assum|suppos|supon|condition|provided|impl[iy]|equivalent|предполож|(?:if|under|si|sous|wenn|falls|unter|если)\b)"
)
_PROPER_NAME = re.compile(r"\b[A-Z][^\W\d_]+")


class Pointer(NamedTuple):
    at: int
    targets: Sequence[int]
    use: bool
    reference: Reference | None = None


@dataclass
class Needs:
    """What goes with a statement, or with one proof of it."""

    premises: dict[Unit, int] = field(default_factory=dict)
    """Each with the sentence that uses it."""
    firm: set[Unit] = field(default_factory=set)
    """The premises that it surely relies on. Any other gives way rather than close a circle."""
    background: dict[Unit, None] = field(default_factory=dict)
    worded: dict[Unit, None] = field(default_factory=dict)
    """Statements that are shown only for their wording."""
    borrowed: dict[Unit, int] = field(default_factory=dict)
    """Results into whose proofs it points, each with the last such sentence."""
    shown: set[int] = field(default_factory=set)
    """Prose that it points at, such as an algorithm or a table."""
    broken: dict[str, Reference] = field(default_factory=dict)


Proofs = dict[Unit, list[tuple[list[int], Needs]]]


def _open_circles(proofs: Proofs, gives_way: Callable[[Unit, Unit], bool]) -> None:
    """A premise that is dropped is still shown, so its reviewer objects if the proof does need it."""
    units = {unit.key: unit for unit in proofs}
    edges = {unit.key: [x.key for _, needs in proofs[unit] for x in needs.premises] for unit in proofs}
    for circle in ({units[key] for key in keys} for keys in cycles(edges)):
        for unit, needs in ((x, each) for x in circle for _, each in proofs[x]):
            for premise in circle.intersection(needs.premises) - needs.firm:
                if gives_way(unit, premise):
                    del needs.premises[premise]


def names_work(words: str, key: str, entry: str) -> bool:
    """Whether a reader's words name a work, by its key or its first author."""
    names = (re.escape(x) for x in _PROPER_NAME.findall(entry)[:2])
    keyed = rf"[\[,] ?{re.escape(key)}[\],]" if key.isdigit() else rf"\b{re.escape(key)}\b"
    return bool(re.search("|".join([keyed, *(rf"\b{x}\b" for x in names)]), words))


class Paper:
    def __init__(self, layout: Layout, readings: Sequence[Reading] = ()) -> None:
        self.layout, self.manuscript, self.only = layout, layout.manuscript, layout.submission.only
        self.classed = Units(layout, readings)
        self._promote()
        self.units = {unit.key: unit for unit in self.classed.named()}
        self.asserted = [unit for unit in self.units.values() if unit.kind in ASSERTED]
        for unit in self.asserted:
            if len(layout.text(unit.sentences)) > MAX_STATEMENT:
                at = layout.span(unit.sentences[0])
                place = f"{unit.name}, at {at.file}:{at.line},"
                raise AlbilichError(f"The statement of {place} has over {MAX_STATEMENT:,} characters.")
        self._definitions = [
            unit for unit in self.units.values() if unit.kind == "definition" and not unit.on_file
        ]
        self._contexts = [unit for unit in self.units.values() if unit.kind == "context"]
        self._steps = [unit for unit in self.asserted if unit.kind in CLAIMED and unit.sentences]
        self.is_answer = bool(self.classed.problem) and len(layout.body.text) <= WHOLE
        self.stepwise = self.is_answer or not any(unit.kind == "statement" for unit in self._steps)
        """Whether it is one running argument."""

    def pointers(self, sentences: Iterable[int]) -> Iterator[Pointer]:
        """Whether a reference is a use is decided for each sentence, and the user has the last word."""
        layout, classed = self.layout, self.classed
        for at in (x for x in sentences if x in classed.links or layout.references(x)):
            said: dict[Unit | int, bool] = {}
            for link in classed.links.get(at, ()):
                said |= {classed.stated.get(x, x): x in link.uses for x in (*link.mentions, *link.uses)}
            for reference in layout.references(at):
                targets: Sequence[int] = layout.targets(reference)
                unit = classed.stated.get(targets[0]) if targets else None
                use = bool(targets) and said.get(unit or targets[0], reference.aim != "hypothesis")
                before = layout.body.text[max(0, reference.at.start - 40) : reference.at.start]
                if unit and reference.aim == "item" and _PROOF_OF.search(before):
                    targets = unit.proofs.get(0, targets)
                yield Pointer(at, targets, use, reference)
            for link in classed.links.get(at, ()):
                for use in (True, False):
                    named = (x for x in (*link.uses, *link.mentions) if said[classed.stated.get(x, x)] == use)
                    yield from (Pointer(at, run, use) for run in runs_of(named))

    def _is_foreign(self, reference: Span) -> bool:
        """Whether a name typed by hand is the problem's, or a reader found that it is another work's."""
        numbers = set(re.findall(r"(?<!\w)\(([\w.]+)\)", reference.text))
        given = re.findall(r"(?:(?<!\w)\(|\\tag\{)([\w.]+)[)}]", self.layout.submission.problem)
        if numbers and not reference.text[0].isalpha() and numbers <= set(given):
            return True
        sentences = self.layout.between(reference.start, reference.end)
        works = (cited.work for at in sentences for cited in self.classed.citations.get(at, ()))
        return "\\" not in reference.text and any(wording(reference.text) in work for work in works)

    def dangling(self) -> list[tuple[str, Span]]:
        return [(label, at) for label, at in self.manuscript.dangling if not self._is_foreign(at)]

    def _promote(self) -> None:
        """Prose that an argument relies on is an assertion, whatever it was called."""
        layout, classed = self.layout, self.classed
        units = [*dict.fromkeys(classed.stated.values()), *filter(None, [classed.problem])]
        for unit in (unit for unit in units if unit.kind in ASSERTED):
            own = unit.kind == "assertion"
            told = {x for pointer in self.pointers(() if own else unit.sentences) for x in pointer.targets}
            for pointer in list(self.pointers([*(unit.sentences if own else ()), *unit.argued])):
                display = layout.displays.get(pointer.reference.key) if pointer.reference else None
                loose = [x for x in pointer.targets if classed.is_loose(x) and x not in told]
                if loose and pointer.use and (not display or display.kind in ("equation", "claim", "entry")):
                    units.append(new := classed.promote(loose))
                    first = loose[0]
                    while not layout.opens_paragraph(first) and classed.is_loose(first - 1):
                        first -= 1
                    classed.prove([new], range(first, loose[0]))

    def contexts_at(self, sentences: Sequence[int]) -> list[Unit]:
        """The contexts that are in force at any of these."""
        return [
            unit
            for unit in self._contexts
            if (later := bisect_right(sentences, unit.sentences[0])) < len(sentences)
            and (unit.until is None or sentences[later] <= unit.until)
        ]

    def nearby(self, sentence: int) -> list[Unit]:
        """The last definitions before it."""
        found, room = [], NEARBY
        before = bisect_left(self._definitions, sentence, key=lambda x: x.sentences[0])
        for unit in reversed(self._definitions[max(0, before - NEARBY // 100) : before]):
            if (size := sum(len(self.layout.sentence(x)) for x in unit.sentences)) <= room:
                found.append(unit)
                room -= size
        return found[::-1]

    def where(self, unit: Unit) -> list[int]:
        """The problem is settled at the end."""
        return unit.sentences or [len(self.layout.sentences) - 1]

    def end(self, unit: Unit) -> int:
        """The last sentence of its statement and its proofs."""
        return max(self.where(unit) + unit.argued)

    @cached_property
    def outer(self) -> dict[Unit, Unit]:
        """For an assertion that stands in the middle of a proof, what that proof proves."""
        found: dict[Unit, Unit] = {}
        for unit in (unit for unit in self._steps if unit.kind in ("assertion", "quoted")):
            first = min(unit.sentences + unit.argued)
            before = self.classed.proved.get(first - 1, [self.classed.stated.get(first - 1)])[0]
            before = found.get(before, before) if before else None
            if before and before.sentences and self._is_under_way(before, first):
                found[unit] = before
        return found

    def _is_under_way(self, unit: Unit, at: int) -> bool:
        """Whether its proof is going on at this sentence, and does not just come somewhere after it."""
        layout, argued = self.layout, unit.argued
        if (resumes := next((x for x in argued if x > at), None)) is None:
            return False

        def marked(x: int) -> bool:
            return x in layout.alternative and x not in layout.guessed

        if marked(at):
            return True
        if marked(resumes) or announced(layout.sentence(resumes)) == "proof":
            return False
        dividers = (*layout.headings, *layout.results[""])
        return argued[0] < at or not any(at < x <= resumes for x in dividers)

    def _follow(self, needs: Needs, own: Sequence[Unit], sentences: Sequence[int], proof: bool) -> None:
        """Add what these sentences point at, and what is needed in turn to understand that."""
        classed = self.classed
        queue = [(pointer, True) for pointer in self.pointers(sentences)]
        queue += [(x, False) for unit in needs.background for x in self.pointers(unit.sentences)]
        for (at, targets, use, reference), direct in queue:
            if reference and reference.aim == "nothing" and not self._is_foreign(reference.at):
                needs.broken.setdefault(reference.label, reference)
            for target in targets:
                unit = classed.stated.get(target) or next(iter(classed.proved.get(target, ())), None)
                if unit is None:
                    if target not in needs.shown:  # as an algorithm may call another
                        queue += [(x, False) for x in self.pointers([target])]
                    needs.shown.add(target)
                    continue
                if unit in own or not unit.sentences or set(own) & set(classed.proved.get(target, ())):
                    continue
                among = needs.background if unit.kind in BACKGROUND else needs.worded
                if unit not in among and (unit.kind in BACKGROUND or (direct and not (proof and use))):
                    queue += [(x, False) for x in self.pointers(unit.sentences)]
                among[unit] = None
                if direct and target in classed.proved:
                    needs.borrowed[unit] = max(target, needs.borrowed.get(unit, 0))
                # What a statement names is at hand in its proof, unless it is a later or an open one.
                at_hand = unit.kind != "open" and (target < at or not reference)
                if use and unit.kind in ASSERTED and (at_hand or (direct and proof)):
                    needs.premises.setdefault(unit, at)
                    needs.firm.update([unit] if direct and proof and target in classed.stated else ())

    def pointed_at(self, prose: Sequence[int]) -> Needs:
        self._follow(needs := Needs(), [], prose, proof=False)
        return needs

    @cached_property
    def statements(self) -> dict[Unit, Needs]:
        found = {}
        for unit in self.asserted:
            needs = found[unit] = Needs()
            if not unit.on_file:
                needs.background = dict.fromkeys(self.contexts_at(unit.sentences[:1]))
                self._follow(needs, [unit], unit.sentences, proof=False)
        return found

    def _earlier(self, unit: Unit) -> list[Unit]:
        """What a step follows on from, even if no reader said so."""
        first = min(self.where(unit) + unit.argued) if unit.sentences else len(self.layout.sentences)
        before = bisect_left(self._steps, first, key=lambda x: x.sentences[0])
        if self.stepwise:
            return self._steps[max(0, before - STEPS) : before]
        last = self._steps[before - 1] if before and unit.kind == "assertion" else None
        return [last] if last and last.kind == "assertion" and self.end(last) + 1 == first else []

    def _proof(self, unit: Unit, sentences: list[int], inner: list[Unit]) -> Needs:
        told = self.statements[unit]
        needs = Needs(background=dict.fromkeys(self.contexts_at(sentences or self.where(unit)[:1])))
        own = self.classed.proved[sentences[0]] if sentences else [unit]
        self._follow(needs, own, sentences + (unit.sentences if unit.kind == "assertion" else []), proof=True)
        if unit.kind == "assertion":  # prose often says what it is for
            needs.firm.clear()
        else:  # as in "Assume Conjecture 1" and "under the hypotheses of Theorem 2"
            needs.firm -= told.worded.keys()
            supposes = _SUPPOSING.search(self.layout.text(unit.sentences))
            assumed = [x for x in told.worded if x.kind == "open" and supposes]
            needs.premises = {x: at for x, at in needs.premises.items() if x not in assumed}
        restated = self.units.get(unit.item.restates or "") if unit.item and not unit.proofs else None
        implied = [*inner, *(self._earlier(unit) if unit.kind == "assertion" or not unit.sentences else ())]
        implied += [restated] if restated and restated.kind in ASSERTED else []
        needs.premises = dict.fromkeys(implied, self.where(unit)[0]) | told.premises | needs.premises
        needs.broken |= told.broken
        return needs

    def _is_argued(self, unit: Unit) -> bool:
        """Whether a statement with no proof is said to be evident, or to follow from others."""
        linked = any(link.uses for at in unit.sentences for link in self.classed.links.get(at, ()))
        follows = (linked and self.statements[unit].premises) or (unit.item and unit.item.restates)
        return unit.kind == "assertion" or not unit.sentences or bool(unit.kind == "statement" and follows)

    @cached_property
    def proofs(self) -> Proofs:
        """The sentences of each proof of each statement, and what it needs."""
        inner: dict[Unit, list[Unit]] = {}
        for unit, outer in self.outer.items():
            inner.setdefault(outer, []).append(unit)
        found = {
            unit: [
                (proof, self._proof(unit, proof, inner.get(unit, [])))
                for proof in list(unit.proofs.values()) or [[]] * self._is_argued(unit)
            ]
            for unit in self.asserted
        }
        if (problem := self.classed.problem) and (self.stepwise or not found[problem][0][1].premises):
            used = {x for proofs in found.values() for _, needs in proofs for x in needs.premises}
            main = (x for x in self._steps if x not in used and x.kind == "statement")
            found[problem][0][1].premises |= dict.fromkeys(main, self.where(problem)[0])
        ends = {unit: self.end(unit) for unit in found}
        # A look ahead gives way first, since that is most often a mere mention.
        _open_circles(found, lambda unit, premise: ends[premise] >= ends[unit])
        _open_circles(found, lambda *_: True)
        return found

    def premises(self, key: str) -> list[str]:
        return list(dict.fromkeys(x.key for _, needs in self.proofs[self.units[key]] for x in needs.premises))

    def citations(self, sentences: Iterable[int]) -> Iterator[Cited]:
        """Each use of the literature. One that no reader spoke of counts as a use."""
        bibliography = self.manuscript.bibliography
        for at in sentences:
            found, said = list(self.layout.citations(at)), self.classed.citations.get(at, [])
            if said:
                named = " ".join(x.work for x in said)
                short = len(said) < len({x.key for x in found})
                found = [
                    x for x in found if short and not names_work(named, x.key, bibliography.get(x.key, ""))
                ]
            works = [f"[{x.key}] {bibliography.get(x.key, '')} {x.note}".strip() for x in found]
            yield from said
            yield from [Cited(at, "; ".join(dict.fromkeys(works)))] if works else ()

    def audited(self) -> list[Unit]:
        """All that is asserted, or the result that was asked for, with all that they need."""
        named = (x.key for x in self.asserted if self.only in (x.key, x.name))
        tops = list(named) if self.only else [x.key for x in self.asserted if x.kind != "open"]
        wanted = reach(tops, self.premises)
        return [unit for unit in self.asserted if unit.key in wanted]

    def prose(self, part: int) -> list[int]:
        """The sentences of a part that were classed, and that no other review answers for."""
        classed = self.classed
        return [
            x
            for x in self.layout.parts[part]
            if x in classed.marks
            and x not in classed.proved
            and (x not in classed.stated or classed.stated[x].kind in (*BACKGROUND, "open"))
        ]

    def audited_parts(self) -> list[int]:
        """Those whose running text is reviewed: with `only`, any that gives its reviewers something."""
        if not self.only:
            return list(self.layout.parts)
        given = set[int]()
        for unit in self.audited():
            for needs in (self.statements[unit], *(needs for _, needs in self.proofs[unit])):
                given.update(needs.shown, *(x.sentences for x in needs.background))
            given.update(*(x.sentences for x in self.nearby(self.end(unit))))
        return [part for part, sentences in self.layout.parts.items() if not given.isdisjoint(sentences)]

    def to_read(self) -> list[int]:
        """The parts with a sentence that is unread, up to the last that `only` is known to need."""
        last = max(map(self.end, self.audited() if self.only else ()), default=len(self.layout.sentences))
        unread = (x for x in sorted(self.classed.unread) if x <= last)
        return list(dict.fromkeys(self.layout.sentences[x].part for x in unread))

    def unclassed(self) -> list[int]:
        return [
            x for x in sorted(self.classed.unread) if x not in self.classed.marks and self.classed.is_loose(x)
        ]
