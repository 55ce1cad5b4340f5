"""What a reader of the paper calls the things that its audit knows by ids. TeX supplies the numbers."""

import re
from collections import defaultdict
from functools import cached_property

from albilich.audit.edition import edition
from albilich.audit.paper import Paper, names_work
from albilich.audit.stored import paper_of
from albilich.audit.writing import verbatim
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.state import State
from albilich.manuscript.records import Manuscript
from albilich.paper.gate import KEY, LABEL, Gate

OPENING = 8
"""The words by which a passage with no number is found."""
_WORD = re.compile(r"(?:\$[^$]*\$|\\cite(?:\[[^]]*\])?\{[^{}]*\}|[^\s$])+")
_DISPLAY = re.compile(r"\\\[|\$\$|\\begin\{")
_POINTER = re.compile(
    rf"\$[^$]*\$|(?P<whole>~?\\(?:(?:eq)?ref\{{(?P<label>{LABEL})\}}|cite(?:\[[^]]*\])?\{{(?P<keys>[^{{}}]+)\}}))"
)


def _labels(manuscript: Manuscript) -> set[str]:
    return set(re.findall(rf"\\label\{{({LABEL})\}}", manuscript.body.text))


def statements(manuscript: Manuscript) -> dict[str, str]:
    """The name of each that has a label, by that label."""
    labels = _labels(manuscript)
    return {x.key: rf"{x.genre or 'Statement'} \ref{{{x.key}}}" for x in manuscript.items if x.key in labels}


def typeset(words: str, manuscript: Manuscript, gate: Gate) -> str:
    """Any text, in which only the references to the paper's own labels and works are live."""
    labels, pieces, start = _labels(manuscript), [], 0

    def prose(text: str) -> str:
        return " " * text[:1].isspace() + (text.strip() and gate.quoted(text) + " " * text[-1].isspace())

    for found in _POINTER.finditer(words):
        keys = [key.strip() for key in (found["keys"] or "").split(",")]
        cites = all(key in manuscript.bibliography and re.fullmatch(KEY, key) for key in keys)
        if cites or found["label"] in labels:
            live = " " * found[0].startswith("~") + rf"\cite{{{','.join(keys)}}}" if cites else found[0]
            pieces += [prose(words[start : found.start()]), live]
            start = found.end()
    return "".join([*pieces, prose(words[start:])])


class Names:
    """For a paper that has entered its audit."""

    def __init__(self, state: State, texts: Texts) -> None:
        self.state = state
        self.paper: Paper = paper_of(state, texts)
        self.statements, self._labels = statements(self.paper.manuscript), _labels(self.paper.manuscript)

    def of(self, key: str, otherwise: str = "The text") -> str:
        layout, unit = self.paper.layout, self.paper.units.get(key)
        if key in self.statements:
            return self.statements[key]
        if "#" in key:
            return f"A part of the proof of {self.of(key.rpartition('#')[0])}"
        if not (unit and unit.sentences):
            return otherwise
        if unit.item and unit.item.number:
            return unit.item.name
        if key in self._labels and key in layout.displays and layout.displays[key].kind == "equation":
            return rf"The statement at \eqref{{{key}}}"
        words = _WORD.findall(_DISPLAY.split(layout.text(unit.sentences[:1]))[0])
        opening = " ".join(words[:OPENING]) + " \u2026" * (len(words) > OPENING)
        return f"The passage \u201c{opening}\u201d" if words else "A displayed formula"

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        """The keys behind each description of a work, which may be in a reader's words."""
        paper, found = self.paper, defaultdict[str, list[str]](list)
        for cited in paper.citations(range(len(paper.layout.sentences))):
            keys = [x.key for x in paper.layout.citations(cited.at)]
            named = [x for x in keys if names_work(cited.work, x, paper.manuscript.bibliography.get(x, ""))]
            found[verbatim(cited.work)] += [x for x in keys if f"[{x}]" in cited.work] or named or keys
        return found

    def cites(self, source: str) -> list[str]:
        location = f"; {self.state.the(o.Source, source).location}; "
        return [
            *dict.fromkeys(x for work, keys in self._keys.items() if f"; {work}; " in location for x in keys)
        ]

    def work(self, source: str) -> str:
        keys = self.cites(source)
        return rf"\cite{{{','.join(keys)}}}" if keys else "the literature"

    def without_ids(self, finding: str) -> str:
        """An id that could be a word or a symbol is taken for one only in the form of a citation."""
        places = {x.on: x for x in edition(self.state) if x.key}

        def name(found: re.Match[str]) -> str:
            id = found[1] or found[2] or ""
            if id not in places or not (found[1] or re.search(r"\w\w[-.]\w", id)):
                return found[0]
            if self.state.get(o.Source, id):
                return f"the result from {self.work(id)}"
            return re.sub("^(The|A) ", lambda x: x[0].lower(), self.of(places[id].key))

        return re.sub(r"\$[^$]*\$|\{[^{}]*\}|\[@([^]]+)\]|`?(\w+(?:[-.]+\w+)*)`?", name, finding)
