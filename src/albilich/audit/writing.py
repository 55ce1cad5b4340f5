"""Drafts as texts of the proof graph: the author's words, and the harness's note on what goes with them."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from albilich.audit.drafts import DEFINED, Draft, Drafts, short_digest
from albilich.audit.marks import BACKGROUND, Cited
from albilich.audit.units import Unit
from albilich.kernel import objects as o
from albilich.kernel.contents import NUMBERED
from albilich.kernel.filing import NOTE
from albilich.kernel.objects import MAX_TEXT, wording
from albilich.kernel.state import State
from albilich.kernel.status import reach
from albilich.tex.macros import definitions

GRANTS = "The problem grants"
MEANT = "\n\nThe text is meant to settle this problem:\n\n"
_PROOF = re.compile(r"(?s)\\begin\{proof\}(?!\s*\[)(.*)\\end\{proof\}")
_LAYOUT = re.compile(r"\\(?:maketitle|tableofcontents|(?:new|clear)page)(?![a-zA-Z])\s*")
_COMMAND = re.compile(r"\\[a-zA-Z]+")


def verbatim(text: str) -> str:
    """Only this is changed, since it would read as a citation."""
    return text.strip().replace("[@", "[ @") or "(This is empty.)"


def unwrapped(text: str) -> str:
    """Without mere layout, the label that opens a statement, or the environment around a whole proof."""
    proof = _PROOF.fullmatch(text := _LAYOUT.sub("", text).strip())
    text = proof[1] if proof and "\\end{proof}" not in proof[1] else text
    return re.sub(r"\A\s*\\label\{[^{}]*\}", "", text).strip()


def authors_words(text: str) -> str:
    """Format 1 began its notes in two other ways."""
    return re.split(rf"{re.escape(NOTE)}|\n\n\((?:Read with \[@|{o.AUTHORS_PROOF})", text)[0]


def citing(ids: Iterable[str]) -> str:
    return ", ".join(f"[@{id}]" for id in ids)


def granting(ids: list[str]) -> list[str]:
    return [f"{GRANTS} {citing(ids)}."] if ids else []


def taken_in(sentence: str, use: str = "") -> str:
    """The statement of a source that nobody has put into words. `use` sets it apart from its likes."""
    mark = use and f" (use {use})"
    return f"The result that this sentence takes from the literature, {o.AS_USED}{mark}: {sentence}"


def taking(sentence: str, source: str) -> str:
    return f'At "{verbatim(wording(sentence)[:60])}" it takes [@{source}] from the literature.'


def macros_in(text: str) -> dict[str, str]:
    """All the definitions of each, since a paper may change one on the way."""
    found: dict[str, list[str]] = {}
    for each in definitions(text):
        found.setdefault(f"\\{each.name}", []).append(text[each.start : each.end])
    return {name: " and later ".join(texts) for name, texts in found.items()}


def _fitted(text: str, room: int) -> str:
    return text if len(text) <= room else text[: max(0, room - 30)] + " [The rest is too long.]"


class Writer:
    """Makes a definition or a source only if none on file has its text."""

    MACRO = "A macro has changed: [@{}].", "This macro now reads, for {}: {}"
    """The note on a macro that the problem does not have in this form, and its definition."""

    def __init__(self, state: State, drafts: Drafts) -> None:
        self.state, self.drafts, self.layout = state, drafts, drafts.layout
        self.new: dict[str, o.Operation] = {}
        self.defined = dict(state.defined)
        self.sources = {(x.statement, x.location): x.id for x in state.all(o.Source)}
        first = macros_in(state.the(o.Root, o.ROOT).text.partition(MEANT)[0])
        self.macros = self.inherited(first) | macros_in(self.layout.manuscript.macros)
        self.changed = {name for name, text in self.macros.items() if first.get(name) != text}

    def inherited(self, problems: dict[str, str]) -> dict[str, str]:
        """What becomes of the problem's macros if the text does not define them."""
        return dict.fromkeys(problems, "The paper no longer defines it.")

    def free_id(self, key: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", key).strip("-_.")[:70] or "item"
        stem += "." if NUMBERED.fullmatch(stem) else ""
        candidates = (stem if n == 1 else f"{stem}.v{n}" for n in count(1))
        return next(id for id in candidates if id not in self.state.objects and id not in self.new)

    def _define(self, key: str, text: str) -> str:
        if wording(text) not in self.defined:
            id = self.defined[wording(text)] = self.free_id(key)
            self.new[id] = o.Definition(id, text)
        return self.defined[wording(text)]

    def text_of(self, unit: Unit) -> str:
        return _fitted(verbatim(self.drafts.said(unit)), MAX_TEXT)

    def definition(self, unit: Unit) -> str:
        return unit.on_file or self._define(unit.key.replace("text-", f"{unit.kind}."), self.text_of(unit))

    def source(self, key: str, statement: str, location: str) -> str:
        if (statement, location) not in self.sources:
            id = self.sources[statement, location] = self.free_id(f"cited.{key}")
            self.new[id] = o.Source(id, statement, location)
        return self.sources[statement, location]

    def cited(self, cited: Cited, draft: Draft) -> str:
        """The same sentence may take another result in another proof."""
        use = short_digest(draft.concludes, draft.gist, draft.citations.index(cited))
        statement = cited.statement or taken_in(self.layout.sentence(cited.at), use)
        work = verbatim(cited.work)
        key = re.split(r"[\s,;]", work)[0][:30].strip("[]")
        return self.source(key, _fitted(verbatim(statement), MAX_TEXT), work)

    def _changed_macros(self, draft: Draft) -> list[str]:
        """The root has the macros of the first version. One that has changed since goes with what uses it."""
        if not self.changed:
            return []
        units = (
            x for group in (*draft.background.values(), draft.around) for x in group if x.kind in BACKGROUND
        )
        texts = [
            draft.text,
            *map(self.drafts.said, units),
            *(self.layout.text(x.sentences) for x in draft.quotes),
        ]
        used = reach(_COMMAND.findall(" ".join(texts)), lambda x: _COMMAND.findall(self.macros.get(x, "")))
        return sorted(self.changed.intersection(used))

    def mark(self, draft: Draft, *more: object) -> str:
        """A digest of all that a review of it relies on, and then one for each thing shown besides."""
        gist = self.drafts.gist
        core = short_digest(
            draft.gist,
            [list(map(gist, units)) for units in draft.background.values()],
            [(quote.lead, self.layout.gist(quote.sentences)) for quote in draft.quotes],
            [self.macros[name] for name in self._changed_macros(draft)],
            [(x.work, x.statement, x.used, self.layout.gist([x.at])) for x in draft.citations],
            more,
        )
        return " ".join([core, *map(gist, draft.around)])

    def notes(self, draft: Draft) -> Iterator[str]:
        for lead, units in draft.background.items():
            if units := units + [x for x in draft.around if lead == DEFINED and x.kind in BACKGROUND]:
                yield f"{lead} {citing(dict.fromkeys(map(self.definition, units)))}."
        for name in self._changed_macros(draft):
            text = self.MACRO[1].format(name, verbatim(self.macros[name]))
            yield self.MACRO[0].format(self._define(f"macro.{name}", text))
        for cited in draft.citations:
            if cited.used:
                yield taking(self.layout.sentence(cited.at), self.cited(cited, draft))
            else:
                work = verbatim(cited.work)[:150]
                yield f"This is cited only for credit, and nothing may be taken from it: {work}"

    def write(self, draft: Draft, *notes: str) -> str:
        """Only what is quoted from elsewhere gives way to the kernel's limit."""
        lines = [*notes, *self.notes(draft)]
        room = MAX_TEXT - 200 - len(draft.text) - sum(len(line) + 1 for line in lines)
        for lead, name, sentences in draft.quotes:
            quote = verbatim(f"{lead.format(name)}\n<quote>{self.layout.text(sentences)}")
            if room > 200:
                lines.append(f"{_fitted(quote, room - 10)}</quote>")
                room -= len(lines[-1]) + 1
        note = NOTE + "".join(f"\n{line}" for line in lines) + ")" if lines else ""
        return _fitted(verbatim(draft.text) + note, MAX_TEXT)
