"""Which statement each proof proves."""

import re
from bisect import bisect_left
from functools import cache
from itertools import pairwise

from albilich.folding import plain_words
from albilich.manuscript.kinds import PROOF, classify, usual
from albilich.manuscript.layout import Layout, between
from albilich.manuscript.names import by_name, names_of
from albilich.manuscript.outline import Argument, Block, Echo, Heading, Label, Statement
from albilich.manuscript.titles import MODIFIERS, announces_proof

REACH = 50
"""How many statements back a proof that gives no label or number is looked for."""

_POSED = ("Problem", "Exercise", "Question")
_CONDITION = re.compile(
    r"(?i)\b(?:using|assuming|from|given|via|by|modulo|under|with|without|based|implies|following|after"
    r"|admettant|partir|mit|mittels|usando)\b"
)
_BARE = re.compile(rf"(?i)[\W\d]*{MODIFIERS}{PROOF}\W*")
MAIN = re.compile(r"(?i)(?<![a-z])(?:main|principal|haupt|основн)|主")
_ANOTHER = re.compile(
    r"(?i)\b(?:second|third|another|alternat\w+|different|autre|deuxième|zweiter|anderer|otra|второе|другое)"
    r" (?:\w+ )?(?:proof|preuve|démonstration|beweis|demostración|prueba|доказательство)|proof [2-9]\b|另证"
)
# As in \begin{proof} (of Theorem 1).
_OPENING = re.compile(
    r"(?i)(?:\\[a-z]+|[\s{*_])*+"
    r"(?:(?:[(\[](?:proof )?|proof )?of\s[^\n]{1,80}?[).:\]](?!\w)"
    r"|\((?:\\[a-z]+\{|\{\\[a-z]+ )*(?:\w+[ ~])?\\(?:c|auto)?ref\{[^{}]*\}+\))"
)
_NAME = re.compile(r"(?:\w+[ ~])?\\[a-zA-Z]*ref\{[^{}]*\}\W*")
_TYPED = re.compile(rf"(?:\\[a-z]+|[\s{{}}])*Proof of {_NAME.pattern}")
_TURNS_TO = re.compile(r"(?i)\bpro(?:ve|of|ving)\b|d[eé]mon?str|preuve|prouv|beweis|probar|доказ|докаж|证明")
_FORMULA = re.compile(r"\$[^$]*\$|\\cite\w*(?:\[[^\]]*\])?\{[^{}]*\}")


def subject(heading: str) -> str:
    """The part of a proof's heading that says what is proved, and not from what."""
    masked = re.sub(r"(?<=ref)\{[^{}]*\}", lambda label: "_" * len(label[0]), heading)
    condition = _CONDITION.search(masked)
    return heading[: condition.start()] if condition else heading


def has_words(text: str) -> bool:
    return not text.isspace() and bool(
        re.search(r"[^\W\d]{2}", re.sub(r"\\[a-zA-Z]+(?:\{[^{}]*\})?", "", text))
    )


def last_sentence(text: str, start: int, end: int) -> int:
    """Where the last sentence of a stretch starts."""
    start = max(start, end - 600)
    stops = re.finditer(r"(?:[.!?]\s+(?=[^\Wa-z])|。|\n[ \t]*\n)(?=[\s\S]*?[^\W\d]{2})", text[start:end])
    return start + max((stop.end() for stop in stops), default=0)


class Attacher:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.outline = layout, layout.outline
        self.proved: set[Statement] = set()
        self.proves_remarks = False
        self.heading = self.announcement = -1  # where the last one stands, and the last that names a proof
        self.seen: list[Statement] = []
        self.numbered: dict[str, list[Statement]] = {}
        for statement, name in names_of(self.outline).items():
            self.numbered.setdefault(name, []).append(statement)
        self.names = {name: Label(each[0].start) for name, each in self.numbered.items()}
        self.own_words = cache(lambda x: {w for w in plain_words(f"{x.note} {x.heading}") if not usual(w)})
        self.results = [each for each in self.outline.all(Statement) if each.kind == "result"]
        self.main = [x for x in self.results if MAIN.search(f"{x.heading} {x.note} {x.label}")][:REACH]

    def waiting(self, statements: list[Statement]) -> list[Statement]:
        """The results that have no proof yet, and are not quoted."""
        unproved = (each for each in statements if each.kind == "result" and each not in self.proved)
        return [each for each in unproved if not self.layout.cites(Block(each.start, 0, 0, each.inner_start))]

    def named(self, heading: str, labels: list[str], at: int) -> list[Statement] | None:
        """What a heading names. None if it names nothing, and empty if what it names is not there."""
        if labels := labels or [heading] * (heading in self.outline.labels):
            found = [self.copy_before(each, at) for each in self.layout.statements(labels)]
            known = [self.outline.labels.get(label) for label in labels]
            # The proof of a claim that was made in a proof is a part of that one.
            holders = (self.layout.owner(label.at) for label in known if label and not label.heading)
            found = found or [
                each for holder in holders if isinstance(holder, Argument) for each in holder.of
            ]
            if found or not all(label and label.heading for label in known):
                return found
        if len(heading := _FORMULA.sub("", subject(heading))) < 3 or _BARE.fullmatch(heading):
            return None
        if names := [each.key for each in by_name(heading, self.names, [])]:
            return [self.copy_before(self.numbered[x][0], at) for x in names if x in self.numbered]
        return self.described(heading, at)

    def announced(self, heading: Heading) -> list[Statement]:
        """What a section proves. One that is just called "Proof" proves the last result before it."""
        if _BARE.fullmatch(heading.title):
            return self.results[: bisect_left(self.results, heading.start, key=lambda each: each.start)][-1:]
        return self.named(heading.title, heading.proves, heading.start) or []

    def copy_before(self, statement: Statement, at: int) -> Statement:
        """Of several statements with one name, as claims often are, a proof means the last before it."""
        copies = self.numbered.get(f"{statement.genre}-{statement.number}".lower(), [])[:REACH]
        earlier = [each for each in copies if each.start < at and not each.label]
        return earlier[-1] if earlier and earlier[-1].start > statement.start else statement

    def described(self, heading: str, at: int) -> list[Statement] | None:
        """By words such as "the main result", "the lemma" or "Hall's theorem"."""
        words, genre = set(plain_words(heading)), (classify(heading) or ("", ""))[1]
        near = list(dict.fromkeys([*self.results[:REACH], *self.seen[-REACH:]]))
        for each in reversed(near):
            if (own := self.own_words(each)) and own <= words and each not in self.main:
                return [each]
        if MAIN.search(heading):
            main = [each for each in self.main if each.genre == (genre or "Theorem")] or self.main
            theorems = [each for each in near if each.genre == (genre or "Theorem")]
            return (self.waiting(main) or self.waiting(theorems) or main)[:1]
        if genre and len(words) > 5:  # It names a result that we do not have, unless that is just before it.
            before = self.layout.owner(self.layout.prose_before(Block(at, at)) - 1)
            return None if isinstance(before, Statement | Heading) else []
        alike = [each for each in self.seen[-REACH:] if genre and each.genre == genre]
        return (self.waiting(alike) or alike)[-1:] or None

    def led_to(self, proof: Argument) -> list[Statement]:
        """By a sentence such as "We can now prove Theorem 1.", a heading, or the proof's first words."""
        text, prose = self.layout.text, self.layout.prose_before(proof)
        if opening := _OPENING.match(text, proof.inner_start, proof.inner_end):
            start, end = opening.span()
        elif has_words(text[prose : proof.start]):
            start, end = last_sentence(text, prose, proof.start), proof.start
            if not (verb := _TURNS_TO.search(text, start, end)):
                return []
            opening = _TYPED.fullmatch(text, start, end)
            start = start if text[verb.start()] in "b证" else verb.start()  # there the object comes first
        elif isinstance(above := self.layout.owner(prose - 1), Heading) and _NAME.fullmatch(above.title):
            start, end = above.start, above.end
        else:
            return []
        words = subject(text[start:end])
        labels = [each.key for each in between(self.outline.references, start, start + len(words))]
        found = self.named(words, labels, proof.start) or []
        return found if opening else self.waiting(found)[:1]

    def nearest(
        self, proof: Argument, recent: list[Statement], announced: list[Statement]
    ) -> list[Statement]:
        """For a proof that names nothing. Remarks and definitions may stand between it and its result."""
        if led := self.led_to(proof):
            return led
        if proof.listed and has_words(self.layout.text[self.layout.prose_before(proof) : proof.start]):
            return []
        before = self.layout.owner((start := self.layout.prose_before(proof)) - 1)
        adjacent = not has_words(self.layout.text[start : proof.start])
        last = next((x for x in reversed(recent[-REACH:]) if x.kind == "result" or x.genre in _POSED), None)
        # Some authors prove their remarks.
        own = self.proves_remarks and adjacent and isinstance(before, Statement)
        if last and last not in self.proved and not own:
            return [last]
        if isinstance(before, Statement | Echo) and adjacent:
            return recent[-1:]
        if (
            announced
            and recent == announced
            and self.heading == self.announcement
            and not isinstance(before, Argument)
        ):
            return announced
        goes_on = proof.alternative or len(plain_words(proof.heading)) > 1
        if isinstance(before, Argument) and goes_on:
            # After a lemma's whole proof and some prose, "Proof that (1) implies (2)" turns to a theorem.
            turns = not (adjacent or proof.alternative or len(plain_words(before.heading)) > 1)
            theorems = [each for each in self.seen[-REACH:] if turns and each.genre == "Theorem"]
            return (
                before.of[0].genre != "Theorem" and self.waiting(theorems)[-1:] if before.of else []
            ) or before.of
        near = [each for each in recent[-REACH:] if each.start > self.heading]
        if waiting := self.waiting(announced) or self.waiting(near)[-1:]:
            return waiting
        if isinstance(before, Argument) and adjacent:
            return before.of
        return recent[-1:] if goes_on or (recent and recent[-1] not in self.proved) else []

    def drop_titles(self) -> None:
        """A "Proof of Lemma 1" is only a title if that lemma is stated again at once."""
        titles = {
            one
            for one, after in pairwise(self.outline.blocks)
            if isinstance(one, Argument)
            and isinstance(after, Statement)
            and one.proves == after.repeats != []
            if not has_words(re.sub(r"\\\\\[.*?\]", "", self.outline.inner(one)))
        }
        self.outline.blocks = [each for each in self.outline.blocks if each not in titles]
        self.layout.arrange()

    def attach(self) -> None:
        self.drop_titles()
        recent: list[Statement] = []
        announced: list[Statement] = []
        for block in self.outline.blocks:
            self.heading = block.start if isinstance(block, Heading) else self.heading
            if isinstance(block, Statement | Echo):
                stated = [block] if isinstance(block, Statement) else block.of
                recent += stated
                self.seen += stated
            elif isinstance(block, Heading) and announces_proof(block.title):
                announced, self.announcement = self.announced(block), block.start
                recent = list(announced) or recent
            elif isinstance(block, Heading) and block.divides:
                recent, announced = [], []
            elif isinstance(block, Argument) and block.outside is None:
                lead = max(self.layout.prose_before(block), block.start - 200)
                block.alternative = bool(
                    _ANOTHER.search(self.layout.text[lead : block.start] + block.heading)
                )
                named = (
                    block.resumes.of
                    if block.resumes
                    else self.named(block.heading, block.proves, block.start)
                )
                block.of = self.nearest(block, recent, announced) if named is None else named
                self.proved.update(block.of)
                self.proves_remarks |= any(each.genre == "Remark" for each in block.of)
                if not block.of and self.outline.subject is not None:
                    block.outside = self.outline.subject
                elif not block.of:
                    self.outline.warn(
                        block.start, "this proof is of no statement found, so it counts as prose."
                    )
        self.outline.blocks = [
            x for x in self.outline.blocks if not isinstance(x, Argument) or x.of or x.outside is not None
        ]
        self.layout.arrange()
