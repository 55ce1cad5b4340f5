"""An audit in the paper's terms: its names for ids, its words for statements, and verdicts for statuses."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from albilich.audit.edition import edition
from albilich.audit.report import Referee, verdict_mark
from albilich.audit.verdicts import MEANING, Assessment
from albilich.audit.writing import authors_words
from albilich.kernel import objects as o
from albilich.reports import outline as b
from albilich.reports.describe import clip
from albilich.reports.passages import Passages
from albilich.tex.printed import printed


class AuditPassages(Passages):
    @cached_property
    def referee(self) -> Referee:
        return Referee(self)

    @cached_property
    def results(self) -> dict[str, Assessment]:
        """By claim. Of one that is stated twice, the statement that has the findings."""
        return {x.claim: x for x in sorted(self.referee.results.values(), key=lambda x: bool(x.findings))}

    @cached_property
    def names(self) -> dict[str, str]:
        state, names = self.state, {}
        for place in edition(state):
            name = printed(place.name) if place.kind == "prose" else printed(place.name).partition(" (")[0]
            if place.on in state.premises:
                names[place.on] = f"the proof of {name}"
            elif place.on != o.ROOT:
                names[place.on] = name.replace(" in the text", f" at line {place.line}")
        return names | {x.id: clip(printed(x.location), 32) for x in state.all(o.Source)}

    def words(self, text: str) -> str:
        return self.referee.printed(authors_words(text))

    def outcome(self) -> b.Notice:
        return self.referee.notice()

    def claim_status(self, claim: str, conditions: Iterable[str] | None = None) -> b.Line:
        if result := self.results.get(claim):
            return verdict_mark(result.verdict), f" {MEANING[result.verdict]}"
        return super().claim_status(claim, conditions)

    def body(self, item: o.Object) -> b.Blocks:
        if isinstance(item, o.Claim | o.Source):
            item = replace(item, statement=self.words(item.statement))
        return super().body(item)

    def judged(self, nodes: Iterable[b.Node]) -> Iterator[b.Node]:
        for node in nodes:
            if node.anchor == o.ROOT:
                yield replace(node, label="The paper", look="paper")
            elif result := self.results.get(node.anchor):
                text = node.text and self.prose.line(
                    self.words(self.state.the(o.Claim, node.anchor).statement)
                )
                note = node.note.removeprefix("still open").removeprefix("; ")
                yield replace(node, look=result.verdict, text=text, note=note)
            else:
                yield node
