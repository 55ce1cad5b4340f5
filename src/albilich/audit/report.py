"""The outline of a referee's report on an audited paper."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import groupby

from albilich.audit.edition import cited, edition
from albilich.audit.lines import located
from albilich.audit.standing import CLEAN, FAULTS, standing_of, where
from albilich.audit.stored import paper_of
from albilich.audit.units import AN_ASSERTION
from albilich.audit.verdicts import MEANING, Assessment, Finding, Severity
from albilich.audit.writing import authors_words
from albilich.kernel import objects as o
from albilich.manuscript.records import Item
from albilich.planning.settings import settings_of
from albilich.reports import outline as b
from albilich.reports.passages import REPLAY, Passages, count
from albilich.store.timeline import Timeline
from albilich.tex.printed import printed

CAUTION = (
    "Language models reviewed each proof on its own, assuming the results that it cites. They can miss a "
    "fault, and can see one that is not there: check each finding before you pass it on. They saw drawings "
    "only if the paper is a PDF."
)
_TONES: dict[str, b.Tone] = {
    "verified": "good", "conditional": "conditional", "quoted": "conditional", "blocked": "open",
    "unchecked": "open", "unproved": "open",
}  # fmt: skip
TITLES: dict[Severity, str] = {"error": "Errors", "gap": "Gaps", "remark": "Remarks"}
LISTED = 12
_POINTER = re.compile(
    r"\\(?P<command>cite[a-z]*|[cC]?ref|autoref)(?:\[(?P<note>[^][]*)\])?\{(?P<keys>[^{}]*)\}"
    r"|\\href\{[^{}]*\}(?P<shown>)"
)


def _at(file: str, line: int) -> b.Line:
    return (", ", b.Code(where(file, line))) if file else ()


def verdict_mark(verdict: str) -> b.Mark:
    return b.Mark(_TONES.get(verdict, "bad"), verdict)


def _place(finding: Finding) -> tuple[str, int, str]:
    return finding.file, finding.line, finding.where


def as_printed(text: str, items: Mapping[str, Item]) -> str:
    """The paper's words, with the numbers of its results for their labels."""

    def pointer(match: re.Match[str]) -> str:
        if match["shown"] is not None:
            return str(match["shown"])
        keys = [key.strip() for key in match["keys"].split(",")]
        if match["command"].startswith("cite"):
            return f"[{', '.join([*keys, *filter(None, [match['note']])])}]"
        if not all(key in items for key in keys):
            return match[0]
        bare = match["command"] == "ref"
        return ", ".join((bare and items[key].number) or items[key].name.partition(" (")[0] for key in keys)

    # With its pointers gone, nothing may be left to show that the text is TeX, and that a tilde is a space.
    tied = re.sub(r"(?<!\\)~", lambda tie: "\u00a0" if _POINTER.match(text, tie.end()) else "~", text)
    return _POINTER.sub(pointer, tied)


class Referee:
    """The parts of the report, some of which the dashboard shows too."""

    def __init__(self, say: Passages) -> None:
        self.say, self.state, self.standing = say, say.state, standing_of(say.state)
        self.results = {result.key: result for result in located(say.state, say.texts)}

    @cached_property
    def _items(self) -> dict[str, Item]:
        return {item.key: item for item in paper_of(self.state, self.say.texts).manuscript.items}

    def printed(self, text: str) -> str:
        return as_printed(text, self._items)

    def _line(self, text: str) -> b.Line:
        return self.say.prose.line(self.printed(text))

    def _name(self, result: Assessment, within: str = "") -> b.Line:
        name, link = b.Styled("strong", self._line(within or result.name)), self.say.cite(result.claim)
        return (b.Styled("strong", (link,)),) if link and not within else (name,)

    def _dependents(self, result: Assessment) -> b.Blocks:
        found = [x for key, x in self.results.items() if key in result.dependents]
        names = [x for each in found if each.name != AN_ASSERTION for x in (", ", *self._line(each.name))]
        if places := [x for each in found if each.name == AN_ASSERTION for x in _at(each.file, each.line)]:
            names += ["; ", "what is asserted at ", *places[1:]]
        return (b.para(b.em("What depends on it:"), " ", *names[1:], "."),) if names else ()

    def notice(self) -> b.Notice:
        standing = self.standing
        tone: b.Tone = (
            "bad" if standing.headline == FAULTS else "good" if standing.headline == CLEAN else "open"
        )
        lines = [
            b.para(verdict_mark(verdict), f" ({standing.verdicts[verdict]}): {meaning}")
            for verdict, meaning in MEANING.items()
            if verdict in standing.verdicts
        ]
        unfinished = () if self.say.stop_reason == "reviewed" else (b.para("The audit has not finished."),)
        title = standing.headline + (" (replay)" if settings_of(self.state).replay else "")
        return b.Notice(tone, title, (*unfinished, b.para(standing.extent), *b.bullets((x,) for x in lines)))

    def _finding(self, result: Assessment, same: list[Finding]) -> b.Blocks:
        """What the reviewers say of the same words."""
        say, finding = self.say, same[0]
        lead = b.para(*self._name(result, finding.within), *_at(finding.file, finding.line), ":")
        # Only the author's own words are set as a quotation.
        texts = (
            x.text for id in (finding.on, result.claim) if isinstance(x := self.state.objects[id], o.Worded)
        )
        quoted = finding.where and any(o.wording(finding.where) in o.wording(text) for text in texts)
        blocks: b.Blocks = (lead, b.Listing(finding.where)) if quoted else (lead,)
        for each in same:
            text = self.printed(each.text.removeprefix(f"{each.where}: ") if quoted else each.text)
            blocks += say.led(text, b.em(f"Reviewer {say.author(each.id)}:")) if each.id else say.prose(text)
        return blocks

    def findings(self, severity: Severity) -> Iterator[b.Blocks]:
        for result in self.results.values():
            own = sorted((x for x in result.findings if x.severity == severity), key=_place)
            parts = [self._finding(result, list(same)) for _, same in groupby(own, key=_place)]
            if severity == "error" and (
                result.verdict == "false" or (result.verdict == "circular" and not parts)
            ):
                place = _at(result.file, result.line)
                parts.insert(0, (b.para(*self._name(result), *place, f": {MEANING[result.verdict]}."),))
            if parts and severity != "remark":
                parts[-1] += self._dependents(result)
            yield from parts

    def proposals(self, *, refuting: bool) -> Iterator[b.Block]:
        say = self.say
        for result in self.results.values():
            for inference in (self.state.the(o.Inference, id) for id in result.proposals):
                if inference.refutes == refuting:
                    yield b.para(*self._name(result), ":")
                    yield b.Quote(say.prose(authors_words(self.state.the(o.Claim, result.claim).statement)))
                    yield say.proof("Counterexample" if refuting else "Proposed proof", inference)
                    yield from self._support(inference)

    def _support(self, inference: o.Inference) -> Iterator[b.Block]:
        """What a model's argument cites that is not in the paper."""
        say, state = self.say, self.state
        for claim in map(o.claim_of, state.premises[inference.id]):
            if state.origin[claim].task:
                yield b.para("It uses ", b.Code(claim), " (", *say.claim_status(claim), "):")
                yield b.Quote(say.prose(state.the(o.Claim, claim).statement))
        for id in state.computations[inference.id]:
            yield b.para("It uses the computation ", b.Code(id), ".")
            yield from say.computation(state.the(o.Computation, id))

    def table(self) -> b.Blocks:
        rows = tuple(
            (self._line(r.name), _at(r.file, r.line)[1:], (verdict_mark(r.verdict),))
            for r in self.results.values()
        )
        return (b.Table((("Result",), ("Place",), ("Verdict",)), rows),) if rows else ()

    def unchecked(self) -> Iterator[b.Blocks]:
        for each in self.standing.unchecked:
            what = b.para(*self._line(each.what), *_at(each.file, each.line), f": {each.why}.")
            yield (what, *(self._dependents(self.results[each.key]) if each.key else ()))

    def sources(self) -> Iterator[b.Blocks]:
        for source in (self.state.the(o.Source, id) for id in cited(self.state)):
            # It is the author who recalled it, and no model.
            standing = self.say.standing(source)[
                : 1 if self.state.standing[source.id] == "recalled" else None
            ]
            lead = b.para(self.say.ref(source.id), " (", *standing, ")")
            yield (
                lead,
                *self.say.prose(self.printed(source.location)),
                b.Quote(self.say.prose(self.printed(authors_words(source.statement)))),
            )

    def notes(self) -> Iterator[b.Blocks]:
        paper = paper_of(self.state, self.say.texts)
        if dangling := paper.dangling():
            labels = [
                x for label, at in dangling[:LISTED] for x in ("; ", b.Code(label), *_at(at.file, at.line))
            ]
            more = f"; and {len(dangling) - LISTED} more" if len(dangling) > LISTED else ""
            yield (b.para("These references lead nowhere: ", *labels[1:], more, "."),)
        if (corrections := paper.layout.submission.corrections).marks or corrections.links:
            yield (b.para("The user corrected the classes of some passages, or what they use."),)
        yield from (self.say.prose(warning) for warning in paper.manuscript.warnings)

    def contexts(self) -> Iterator[b.Blocks]:
        """Format 1 gave its contexts no places."""
        places = {x.key: x.on for x in edition(self.state) if x.kind == "context"}.values()
        old = not any(place.kind for place in edition(self.state))
        found = (
            x for x in self.state.all(o.Definition) if x.id in places or (old and x.id.startswith("context."))
        )
        return (self.say.prose(self.printed(definition.text)) for definition in found)


def outline(timeline: Timeline, stop_reason: str | None) -> b.Outline:
    state = timeline.state
    say = Passages(state, lambda _: None, timeline.text, stop_reason)
    referee = Referee(say)
    reviews = f" A proof counts as accepted after {count(state.reviews, 'accepting review')}."
    blocks = [
        referee.notice(),
        b.para(CAUTION, reviews, f" {REPLAY}" if settings_of(state).replay else ""),
        *(x for kind, title in TITLES.items() for x in b.section(title, b.bullets(referee.findings(kind)))),
        *b.section("What was not checked", b.bullets(referee.unchecked())),
        *b.section("Every result", referee.table()),
        *b.section("Cited results", b.bullets(referee.sources())),
        *b.section("Counterexamples", referee.proposals(refuting=True)),
        *b.section("Proposed repairs, which are not the author's", referee.proposals(refuting=False)),
        *b.section("Passages taken as standing hypotheses and notation", b.bullets(referee.contexts())),
        *b.section("Notes on the reading", b.bullets(referee.notes())),
    ]
    title = printed(paper_of(state, say.texts).manuscript.title)
    facts = f"Albilich audit at revision {state.revision}: {say.spending()}. Log hash "
    return b.Outline(f"Referee's report on {title}", (facts, b.Code(timeline.head)), tuple(blocks))
