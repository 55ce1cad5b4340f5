"""What each claim and each argument of a paper is made of, before it has an id."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from albilich.audit.marks import ASSERTED, BACKGROUND, Cited, runs_of
from albilich.audit.paper import Needs, Paper
from albilich.audit.units import Unit
from albilich.manuscript.records import Item, Reference
from albilich.store.log import digest

SETTLED = Path(__file__).with_name("problem.md").read_text("utf-8")
"""Many problems are questions, so the claim that a text settles one does not name the answer."""
EXCERPT = 10_000
"""The most that is shown of another proof."""

STEPS = "Each of these steps of a proof holds, under what is assumed where it stands:\n\n"
STANDING = "These standing hypotheses and conventions are in force:"
AT_THE_PROOF = "These are in force where the proof stands, though not at the statement:"
DEFINED = "These definitions go with it:"
_STRESSED = re.compile(
    r"(?:\\(?:emph|text(?:it|bf|sl))\{|\{\\(?:em|it|bf) |(?<![\w^*])\*++(?=\w))([^{}*]{1,80})"
)


def terms_in(text: str) -> set[str]:
    """The stems of its longer words, its commands, and its symbols that take an argument or an index."""
    return {x.lower()[:5] for x in re.findall(r"\\?[^\W\d_]{4,}|[^\W\d_]+[(_]", text)}


class Quote(NamedTuple):
    lead: str
    """With `{}` for the name, which another version of the paper may change."""
    name: str
    sentences: Sequence[int]


@dataclass
class Draft:
    text: str
    gist: str
    """The same whatever the paper's numbering."""
    background: dict[str, list[Unit]] = field(default_factory=dict)
    quotes: list[Quote] = field(default_factory=list)
    around: list[Unit] = field(default_factory=list)
    """What is shown in case it helps. An addition to this costs no new review."""
    premises: list[Unit] = field(default_factory=list)
    broken: Sequence[Reference] = ()
    citations: list[Cited] = field(default_factory=list)
    borrowed: dict[Unit, int] = field(default_factory=dict)
    """The premises whose proofs it takes steps from, each with the last such sentence."""
    source: str = ""
    """The source that says the same as a quoted result."""
    concludes: str = ""
    """For an argument, the statement on file of what it proves."""


def short_digest(*parts: object) -> str:
    return digest(repr(parts))[:12]


def title_of(item: Item | None) -> str:
    """A heading's note can hold a hypothesis, as in "Theorem 2 (under GRH)"."""
    note = item and re.search(r"\(.*\)$", item.name, re.DOTALL)
    return f"{note[0]} " if note else ""


class Drafts:
    def __init__(self, paper: Paper) -> None:
        self.paper, self.layout = paper, paper.layout
        self._gists: dict[Unit, str] = {}

    def said(self, unit: Unit) -> str:
        return title_of(unit.item) + self.layout.text(unit.sentences)

    def gist(self, unit: Unit) -> str:
        if unit not in self._gists:
            self._gists[unit] = short_digest(title_of(unit.item), self.layout.gist(unit.sentences))
        return self._gists[unit]

    def governing(self, unit: Unit, around: Iterable[Unit]) -> set[str]:
        """The gists of those definitions that may give a meaning to its words, judged by what they stress."""
        used = terms_in(self.layout.text(unit.sentences + unit.argued))
        texts = ((x, self.layout.text(x.sentences)) for x in around)
        return {
            self.gist(x) for x, text in texts if used & terms_in(" ".join(_STRESSED.findall(text)) or text)
        }

    def _excerpt(self, sentences: list[int]) -> list[int]:
        """If they are too long, their beginning and their end."""
        kept, room = set(), EXCERPT
        for sentence in (x for pair in zip(reversed(sentences), sentences, strict=True) for x in pair):
            if sentence not in kept and (room := room - len(self.layout.sentence(sentence))) < 0:
                break
            kept.add(sentence)
        return sorted(kept)

    def _quotes(self, needs: Needs, premises: Iterable[Unit] = ()) -> Iterator[Quote]:
        for unit in (unit for unit in needs.worded if unit not in premises):
            yield Quote(
                "The wording of {}, which is not to be assumed unless it is a premise:",
                unit.name,
                unit.sentences,
            )
        for unit, last in needs.borrowed.items():
            if unit not in premises:
                excerpt = self._excerpt([x for x in unit.argued if x <= last])
                yield Quote("From the proof of {}, for its wording alone:", unit.name, excerpt)
        for run in runs_of(needs.shown):
            yield Quote("It points at this, which describes and proves nothing:", "", run)

    def statement(self, unit: Unit) -> Draft:
        paper, needs = self.paper, self.paper.statements[unit]
        standing, quotes = paper.contexts_at(unit.sentences[:1]), list(self._quotes(needs))
        if outer := paper.outer.get(unit):
            first = min(unit.sentences + unit.argued)
            so_far = [x for x in range(outer.argued[0], first) if not paper.classed.is_loose(x)]
            lead = "All that this proof has assumed or shown so far is a hypothesis here:"
            quotes += [
                Quote(
                    "It is a step in the proof of {}, which is not to be assumed:",
                    outer.name,
                    outer.sentences,
                )
            ]
            quotes += [Quote(lead, "", self._excerpt(so_far))]
            standing = list(dict.fromkeys(paper.contexts_at(outer.sentences[:1]) + standing))
        background = {STANDING: standing, DEFINED: [x for x in needs.background if x not in standing]}
        if not unit.sentences:
            text = f"{SETTLED}\n{self.layout.submission.problem}"
            return Draft(text, text)
        around = [x for x in paper.nearby(paper.end(unit)) if x not in needs.background]
        return Draft(self.said(unit), self.gist(unit), background, quotes, around)

    def _unwritten(self, unit: Unit) -> str:
        if not unit.sentences:
            return "The author draws no conclusion in so many words. What follows must settle the problem."
        if unit.kind == "assertion":
            return "The author gives no argument but what is in the statement itself."
        return "The author gives no separate proof: it restates, or follows at once from, what it may use."

    def proof(self, unit: Unit, sentences: list[int], needs: Needs) -> Draft:
        paper, layout, told = self.paper, self.layout, self.paper.statements[unit]
        standing = paper.contexts_at(sentences or paper.where(unit)[:1])
        others = [x for x in needs.background if x not in told.background]
        background = {
            AT_THE_PROOF: [x for x in others if x in standing],
            DEFINED: [x for x in others if x not in standing],
        }
        quotes = [x for x in self._quotes(needs, needs.premises) if x not in self._quotes(told)]
        if not unit.sentences and paper.is_answer:
            quotes.append(
                Quote(
                    "The whole text. What a premise covers is reviewed elsewhere:",
                    "",
                    range(len(layout.sentences)),
                )
            )
        relied = (x for each in (*told.background, *others) for x in each.sentences)
        own = unit.sentences if unit.kind == "assertion" else []
        return Draft(
            layout.text(sentences) or self._unwritten(unit),
            layout.gist(sentences),
            background,
            quotes,
            around=[] if unit.sentences and not unit.on_file else paper.nearby(len(layout.sentences)),
            premises=list(needs.premises),
            broken=list(needs.broken.values()),
            borrowed={x: last for x, last in needs.borrowed.items() if x in needs.premises},
            citations=list(paper.citations([*sentences, *own, *relied])),
        )

    def steps(self, unit: Unit, last: int) -> tuple[Draft, Draft, list[int]]:
        """A claim that a proof is right as far as this sentence, its argument, and their sentences.

        The result itself would not do as the premise, since another proof may come to establish it.
        """
        proof, needs = next(each for each in self.paper.proofs[unit] if last in each[0])
        sentences = proof if self._excerpt(proof) == proof else [x for x in proof if x <= last]
        shown, told = self._excerpt(sentences), self.statement(unit)
        argument = self.proof(unit, sentences, needs)
        setting = Quote(
            "They are steps towards {}, whose hypotheses are in force:", unit.name, unit.sentences
        )
        background = told.background | {
            k: told.background.get(k, []) + x for k, x in argument.background.items()
        }
        text, gist = STEPS + self.layout.text(shown), STEPS + self.layout.gist(shown)
        return Draft(text, gist, background, [setting, *told.quotes], told.around), argument, sentences

    def _running(self, part: int, prose: set[int], room: int) -> Iterator[str]:
        """A part as it reads, with at most `room` characters of each statement, and without its proofs."""
        classed = self.paper.classed

        def holder(sentence: int) -> Unit | str:
            return classed.stated.get(sentence) or ("" if sentence in prose else "<omitted/>")

        for unit, group in groupby(self.layout.parts[part], key=holder):
            text = self.layout.text(sentences := list(group))
            if isinstance(unit, str):
                yield unit or text
            elif sentences[0] in prose:
                tag = "open" if unit.kind == "open" else "given"
                yield f"<{tag}>{title_of(unit.item)}{text}</{tag}>"
            elif room:
                yield f"<elsewhere>{unit.name}. {text[:room]}{' ...' * (len(text) > room)}</elsewhere>"

    def prose(self, part: int, limit: int) -> Draft:
        """All that was not taken for a claim is reviewed too, so that nothing escapes by its class."""
        paper, layout, stated = self.paper, self.layout, self.paper.classed.stated
        prose, here = paper.prose(part), dict.fromkeys(stated[x] for x in layout.parts[part] if x in stated)
        texts = ("\n\n".join(self._running(part, set(prose), room)) for room in (EXCERPT, 500, 0))
        text = next(text for text in texts if len(text) <= limit or "<elsewhere>" not in text)
        needs = paper.pointed_at(prose)
        far = [x for x in needs.worded if x not in here]
        defined = [x for x in (*paper.contexts_at(prose[:1]), *needs.background) if x not in here]
        given = [x for x in prose if x in stated and stated[x].kind in BACKGROUND]
        return Draft(
            text,
            repr([(layout.gist([x]), x in given) for x in prose]),
            {DEFINED: list(dict.fromkeys(defined))},
            [Quote("{} is reviewed elsewhere, and says:", x.name, x.sentences) for x in far]
            + [
                Quote("It points at this in another part:", "", run)
                for run in runs_of(needs.shown - set(prose))
            ],
            around=[*paper.nearby(prose[0]), *(x for x in here if x.kind in ASSERTED)],
            citations=list(paper.citations(given)),
        )
