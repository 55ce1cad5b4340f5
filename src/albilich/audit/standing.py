"""The headline of an audit, which every front takes from here, and the list of what was not checked."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from albilich.audit.edition import edition, unread
from albilich.audit.verdicts import (
    FAULTY,
    MEANING,
    Assessment,
    Verdict,
    assessments,
    doubted_definitions,
    is_accepted,
)
from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.kernel.status import fallen, recalled
from albilich.reports.describe import clip
from albilich.reports.passages import count

FAULTS, PARTLY, CLEAN = "Faults found", "Not everything was checked", "No fault found"
_MARKUP = re.compile(r"\\href\{[^{}]*\}|\\[a-zA-Z]+ ?|\\\W|[{}]")


class Listed(Struct, frozen=True, omit_defaults=True):
    what: str
    why: str
    file: str = ""
    line: int = 0
    key: str = ""
    """Of the result, if it is one."""
    source: str = ""
    """If it is a citation."""


class Standing(Struct, frozen=True):
    headline: str
    extent: str
    """A sentence on how much there was, and how much of it is at fault or was not checked."""
    verdicts: dict[Verdict, int]
    faults: tuple[Listed, ...]
    unchecked: tuple[Listed, ...]

    def lines(self, limit: int) -> list[str]:
        """For a terminal."""
        counts = ", ".join(f"{n} {verdict}" for verdict, n in self.verdicts.items())
        lines = [f"Audit: {self.headline}. {self.extent}", *([f"Verdicts: {counts}"] if counts else ())]
        for title, listed in (("At fault", self.faults), ("Not checked", self.unchecked)):
            for each in listed[:limit]:
                what = ", ".join(filter(None, (each.what, where(each.file, each.line))))
                lines.append(f"  {title}: {what}: {each.why}")
            lines += [f"  and {len(listed) - limit} more"] * (len(listed) > limit)
        return lines


def where(file: str, line: int) -> str:
    return file and (f"{file}, page {line}" if file.lower().endswith(".pdf") else f"{file}:{line}")


def _unchecked(state: State) -> Iterator[Listed]:
    places, results = edition(state), assessments(state)
    if not places:
        yield Listed("The whole paper", "it is being read" if unread(state) else "give it to `audit` again")
    elif not places[-1].kind:
        yield Listed(
            "The running text, remarks, examples and citations", "an earlier version did not check them"
        )
    elif all(result.kind == "prose" for result in results):
        yield Listed("The argument", "no result or step was found in the text")
    for place in (place for place in places if place.kind == "omitted"):
        what, _, why = place.name.rpartition(": ")
        yield Listed(what, why, place.file, place.line)
    listed = {x.claim: x for x in results if x.verdict in ("unproved", "unchecked")}
    for x in listed.values():
        yield Listed(
            x.name, "it leads nowhere" if x.kind == "missing" else MEANING[x.verdict], x.file, x.line, x.key
        )
    sources: dict[str, o.Place] = {}
    citations = {(x.on, x.key): x for x in reversed(places) if state.get(o.Source, x.on)}
    for place in (x for x in places if x.on in state.premises and not fallen(state, x.on)):
        for id in recalled(state, [place.on]) if state.sources[place.on] else ():
            sources.setdefault(id, citations.get((id, place.key), place))
        if not is_accepted(state, place.on) and state.the(o.Inference, place.on).claim not in listed:
            yield Listed(f"A proof of {place.name}", MEANING["unchecked"], place.file, place.line)
    for id, place in sorted(sources.items(), key=lambda pair: state.age[pair[1].id]):
        work = _MARKUP.sub("", state.the(o.Source, id).location)
        what = f"{place.name} cites {clip(work, 80)} ({id})"
        yield Listed(
            what,
            "the cited result was neither known to the reviewers nor found in a text",
            place.file,
            place.line,
            source=id,
        )
    for place in state.derived(doubted_definitions):
        yield Listed(
            "All that relies on a definition or a hypothesis",
            "an objection to it is open",
            place.file,
            place.line,
        )


def _fault(result: Assessment) -> str:
    if result.verdict not in FAULTY:
        return "one of its proofs was rejected"
    return MEANING[result.verdict].replace("its proof", "it" if result.kind == "prose" else "its proof")


def _standing(state: State) -> Standing:
    results, unchecked = assessments(state), tuple(_unchecked(state))
    verdicts, kinds = (
        Counter(x.verdict for x in results),
        Counter(x.kind.replace("steps", "assertion") for x in results),
    )
    faults = tuple(Listed(x.name, _fault(x), x.file, x.line, x.key) for x in results if x.is_faulty)
    headline = FAULTS if faults else PARTLY if unchecked or verdicts.keys() != {"verified"} else CLEAN
    parts = [count(kinds["result"], "result")]
    parts += [f"{count(kinds['assertion'], 'assertion')} made in passing"] * bool(kinds["assertion"])
    parts += [f"{count(kinds['prose'], 'part')} of running text"] * bool(kinds["prose"])
    left = count(len(unchecked), "item") if unchecked else "nothing"
    extent = f"{', '.join(parts)}: {len(faults) or 'none'} at fault, and {left} left unchecked."
    extent = extent if edition(state) else "No result has been reviewed in this version."
    return Standing(headline, extent, dict(verdicts), faults, unchecked)


def standing_of(state: State) -> Standing:
    return state.derived(_standing)
