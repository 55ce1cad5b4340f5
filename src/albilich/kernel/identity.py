"""When an object of one run is an object of another: by what it says, and never by its id or its file."""

import hashlib
import re
from collections import Counter

from albilich.kernel import objects as o
from albilich.kernel.events import IMPORT
from albilich.kernel.meaning import definitions_for
from albilich.kernel.state import State
from albilich.kernel.status import reach

NOTATION = "The notation of this earlier problem."
CONTEXT_OF_SOURCE = ("location", "hypotheses", "notation", "implication")

_IN_NOTATION = re.compile(
    r"\s*\(In the notation of \[@([^\[\]]*)\], not that of the present problem\.\)\s*$".replace(" ", r"\s+")
)
_MENTION = re.compile(r"\[ ?@([^\[\]]*)\]")
TAKES = re.compile(r"\s*\(What it takes from those works is \[@[^\[\]]*\]\.\)$")


def in_notation(id: str) -> str:
    return f"\n\n(In the notation of [@{id}], not that of the present problem.)"


def taking(id: str) -> str:
    return f"\n\n(What it takes from those works is [@{id}].)"


def problem_of(state: State) -> str:
    return state.the(o.Root, o.ROOT).text.replace("[@", "[ @")


def problem_in(definition: o.Definition | None) -> str | None:
    """The problem that a definition holds for the sake of its notation, if that is what it is."""
    if definition is None or not definition.text.startswith(NOTATION):
        return None
    text = definition.text.partition("\n\n")[2]
    while found := _IN_NOTATION.search(text):
        text = text[: found.start()]
    return text


def home(state: State, text: str) -> tuple[str, str]:
    """The problem for which a text was written, and the text as it was written."""
    problem = problem_of(state)
    while (found := _IN_NOTATION.search(text)) and (other := problem_in(state.get(o.Definition, found[1]))):
        problem, text = other, text[: found.start()]
    return problem, text


def has_two_notations(text: str) -> bool:
    """`home` would keep one of them, and lose the hypotheses of the other."""
    found = _IN_NOTATION.search(text)
    return bool(found and _IN_NOTATION.search(text[: found.start()]))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def notation_key(problem: str) -> str:
    return _digest(NOTATION, o.wording(problem))


class Keys:
    """The same key, in any run, for objects that say the same in the notation of the same problem."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._keys: dict[str, str] = {}
        self._problems: dict[str, str] = {}
        self._filings: dict[str, int] = {}
        self._times: Counter[str] = Counter()

    def __call__(self, id: str) -> str:
        if id not in self._keys:
            self._keys[id] = self._key(self._state.objects[id])
        return self._keys[id]

    def _key(self, item: o.Object) -> str:
        match item:
            case o.Definition():
                problem = problem_in(item)
                return notation_key(problem) if problem else self._definition(item.id)
            case o.Claim():
                return _digest("claim", self.statement(item))
            case o.Source():
                return _digest(self._filed(item), self.filing(item))
            case o.Inference():
                return _digest(self(item.claim), item.refutes, self._spelt(TAKES.sub("", item.argument)))
            case o.Computation():
                outputs = [result.output for result in self._state.on(item.id, o.Result)]
                return _digest(self._filed(item), self.filing(item), outputs)
            case o.Route():
                return _digest(self(item.conclusion), self._spelt(item.text))
        return _digest(item.id)

    def _filed(self, item: o.Source | o.Computation) -> str:
        if isinstance(item, o.Computation):
            given = item.cases, item.inputs, item.until, item.stop_on_error
            return _digest(item.backend, item.question, item.scope, item.code, given)
        # A source's terms mean what they do in the work that it names.
        notes = (self._defined(item.id, getattr(item, name)) for name in CONTEXT_OF_SOURCE)
        return _digest("source", self.statement(item), *notes)

    def filing(self, item: o.Source | o.Computation) -> int:
        """One that is filed again is another, so that it does not share the fate of the first."""
        state = self._state
        if item.id not in self._filings:
            filed: list[o.Source | o.Computation] = [*state.all(o.Source), *state.all(o.Computation)]
            for each in (each for each in filed if each.id not in self._filings):
                key, task = self._filed(each), getattr(each, "task", None)
                is_copy = task == IMPORT or state.is_imported(state.origin[each.id])
                self._filings[each.id] = each.filing if is_copy else self._times[key]
                self._times[key] = max(self._times[key], self._filings[each.id] + 1)
        return self._filings[item.id]

    def _home(self, text: str) -> tuple[str, str]:
        problem, bare = home(self._state, text)
        if problem not in self._problems:
            self._problems[problem] = notation_key(problem)
        return self._problems[problem], bare

    def statement(self, item: o.Claim | o.Source) -> tuple[str, str]:
        problem, bare = self._home(item.statement)
        return problem, self._defined(item.id, bare)

    def argument(self, item: o.Inference) -> str:
        """The same for two that differ only in where their sources are said to be found."""

        def key(match: re.Match[str]) -> str:
            source = self._state.get(o.Source, match[1])
            if source is None:
                return match[0]
            context = (self._defined(source.id, text) for text in (source.hypotheses, source.notation))
            return _digest(self.statement(source), *context)

        text = o.CITATION.sub(key, TAKES.sub("", item.argument))
        return _digest(self(item.claim), item.refutes, self._spelt(text))

    def _defined(self, id: str, text: str) -> str:
        """Any name in brackets but that of a definition that it cites is a mere mention, and stays."""
        cited = definitions_for(self._state, [id])
        return o.wording(
            _MENTION.sub(
                lambda m: f"[{self(m[1])}]" if m[1] in cited and m[0][1] == "@" else f"[ @{m[1]}]", text
            )
        )

    def _spelt(self, text: str) -> str:
        def key(match: re.Match[str]) -> str:
            return f"[{match[1].startswith(o.NOT)} {self(o.claim_of(match[1]))}]"

        return o.wording(o.CITATION.sub(key, text))

    def _definition(self, id: str) -> str:
        """Definitions may cite each other in a circle, so they are numbered in the order of first mention."""
        state, written = self._state, dict[str, tuple[str, str]]()

        def cited(other: str) -> list[str]:
            definition = state.the(o.Definition, other)
            # A problem's notation is the same whichever run holds it.
            problem = problem_in(definition)
            written[other] = (notation_key(problem), "") if problem else self._home(definition.text)
            return [x for x in o.citations(written[other][1]) if state.get(o.Definition, x)]

        order = {other: str(index) for index, other in enumerate(reach([id], cited))}
        texts = (written[other] for other in order)
        return _digest([(at, o.wording(o.CITATION.sub(lambda m: f"[@{order[m[1]]}]", x))) for at, x in texts])
