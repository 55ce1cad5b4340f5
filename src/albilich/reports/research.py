"""The outline of the report on a run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from albilich.kernel import objects as o
from albilich.kernel.meaning import definitions_for
from albilich.kernel.objections import lineage
from albilich.kernel.outcome import Verdict, strict_reviews, verdict_of, verdicts_of
from albilich.kernel.signatures import signers
from albilich.kernel.status import derive, status_of
from albilich.kernel.views import whole_proof
from albilich.planning.exploration import explores_only, results
from albilich.planning.frontier import frontier_of
from albilich.planning.research import partial_results, why_closed
from albilich.planning.settings import settings_of
from albilich.reports import exploration
from albilich.reports import outline as b
from albilich.reports.contributed import contributions
from albilich.reports.facts import open_debts, sources_under
from albilich.reports.graph import graph
from albilich.reports.notebook import TITLES, sections
from albilich.reports.passages import Passages, count
from albilich.reports.prior_work import needed_in_report, prior_work
from albilich.reports.questions import asked, outcomes
from albilich.reports.scrutiny import contrary_evidence, objections
from albilich.store.timeline import Timeline

MAX_NAMED = 6
LONG_PROBLEM = 1_500
"""Characters. A longer problem would push what the result rests on off the first page, so it follows that."""
_NOUNS = {
    "informally_verified": "Lemma",
    "formally_verified": "Lemma",
    "refuted": "Refuted claim",
    "disputed": "Disputed claim",
}


def outline(timeline: Timeline, stop_reason: str | None) -> b.Outline:
    return _Report(timeline, stop_reason).outline()


class _Report:
    """An object gets its number when it is first cited, and whatever has a number is printed somewhere."""

    def __init__(self, timeline: Timeline, stop_reason: str | None) -> None:
        self.timeline, self.state = timeline, timeline.state
        state = self.state
        self.status, self.verdict = status_of(state), verdict_of(state)
        self.say = Passages(state, self.cite, timeline.text, stop_reason)
        self.labels: dict[str, str] = {}
        self.numbers: Counter[str] = Counter()
        self.printed: set[str] = set()
        self.theorems = {x.route.conclusion for x in verdicts_of(state).values() if x.route}
        self.conjectures = exploration.ranked(state)
        self.say.refs(self.conjectures)  # so that their numbers are their ranks

    def _turn_to(self, verdict: Verdict) -> None:
        self.verdict = self.say.verdict = verdict
        self.is_topic = explores_only(self.state) and verdict.question == o.ROOT and not verdict.route
        spine = verdict.spine or self.status.spine(*partial_results(self.state))
        self.steps = [self.state.the(o.Inference, id) for id in spine]
        # Of the proof as it is printed, which need not be the best one on file.
        _, self.conditions = derive(self.state, self.steps)

    def cite(self, id: str) -> b.Ref | None:
        item = self.state.objects.get(id)
        if not isinstance(item, o.Claim | o.Definition | o.Source | o.Computation | o.Route | o.Inference):
            return None
        if item.id not in self.labels:
            self.numbers[item.type] += 1
            self.labels[item.id] = self._pattern(item).format(self.numbers[item.type])
        label = self.labels[item.id]
        return b.Ref(item.id, f"[{label}]" if isinstance(item, o.Definition) else label)

    def _pattern(self, item: o.Object) -> str:
        if item.id in self.theorems:
            return "Theorem {}"
        if item.id in self.conjectures:
            return "Conjecture {}"
        if isinstance(item, o.Claim):
            return _NOUNS.get(self.status.of(item.id), "Open claim") + " {}"
        return {"source": "[{}]", "inference": "Argument {}"}.get(item.type, item.type.capitalize() + " {}")

    def _question(self) -> tuple[list[b.Block], list[b.Block]]:
        """What is said of it first, and the rest."""
        state, say, solved = self.state, self.say, self.verdict.route is not None
        route, ids = self.verdict.route, [step.id for step in self.steps]
        shown = whole_proof(state, route, ids).definitions if route else definitions_for(state, ids)
        say.refs([*(step.claim for step in self.steps), *shown])
        proof = [*(self._statement(id) for id in shown if id not in self.printed), *self._proof(self.steps)]
        if proof and not (solved or self.is_topic):
            proof.insert(0, b.para("These results passed review. They do not count as a solution."))
        is_open = not solved and (not self.is_topic or state.derived(why_closed) != "explored")
        remains = list(self._remains()) if self.verdict is verdict_of(state) and is_open else []
        explored = self._explorations() if self.verdict.question == o.ROOT else ()
        title = (
            "The proof" if solved else "Proofs and counterexamples" if self.is_topic else "Partial results"
        )
        problem = list(asked(say)) if self.verdict.question == o.ROOT else []
        long = len(say.prose.problem) > LONG_PROBLEM
        front = [
            say.outcome(),
            *(() if long else problem),
            *(explored if self.is_topic else ()),
            *b.section("What this rests on", [b.Paragraph(say.caution()), *b.bullets(self._basis())]),
            *b.section("Where a referee should start", self._first_steps()),
            *(problem if long else ()),
        ]
        scrutinised = [*ids, *sources_under(state, ids), *([route.id] if route else ())]
        body = [
            *b.section("Overview", say.overview()),
            *b.section(title, proof),
            *b.section("Why this settles the problem", self._integration()),
            *(() if self.is_topic else explored),
            *b.section("Contrary evidence", b.bullets(contrary_evidence(say))),
            *b.section("Objections and rulings", b.bullets(objections(say, scrutinised))),
            *b.section("The user's own work", contributions(say) if problem else ()),
            *b.section("Credit and memory", b.bullets(self._credit() if problem else ())),
            *remains,
        ]
        return front, body

    def outline(self) -> b.Outline:
        state, say, (first, *further) = self.state, self.say, verdicts_of(self.state).values()
        self._turn_to(first)
        front, body = self._question()
        front = [
            *outcomes(say),
            *front,
            *b.section("Papers that are needed", [*needed_in_report(say, self.timeline.path)]),
        ]
        for verdict in further:
            self._turn_to(verdict)
            body += [*asked(say), *chain(*self._question())]
        body += b.section("Prior work", [*prior_work(say)])
        rest = self._cited_but_not_printed()
        body += b.section("Also mentioned", rest[""]) + b.section(
            "Appendix: computations", rest["computation"]
        )
        nodes = graph(say, dict(self.labels)) if any(state.get(o.Claim, id) for id in self.labels) else ()
        title = f"Report on {self.timeline.path.stem}{' (replay)' if settings_of(state).replay else ''}"
        facts = f"Albilich run at revision {state.revision}: {say.spending()}. Log hash "
        subtitle = facts, b.Code(self.timeline.head)
        return b.Outline(title, subtitle, (*front, *body), tuple(rest["source"]), nodes, len(front))

    def _reviews(self) -> Iterator[b.Paragraph]:
        say, groups = self.say, defaultdict(list)
        for step in self.steps:
            groups[say.reviewed(step.id)].append(step.claim)
        if len(groups) > MAX_NAMED:
            tally = Counter(len(self.state.acceptors[step.id]) for step in self.steps)
            for reviews, steps in sorted(tally.items()):
                each = f"{count(steps, 'step')} with {count(reviews, 'accepting review')}"
                yield b.para(f"{each}. The reviewers are named under each proof.")
            return
        for who, claims in groups.items():
            which = say.refs(claims) if len(claims) <= MAX_NAMED else (count(len(claims), "step"),)
            yield b.para(*which, f"{', each' if claims[1:] else ''}: {who}.")

    def _basis(self) -> Iterator[b.Paragraph]:
        state, say = self.state, self.say
        yield from self._reviews()
        if integration := self.verdict.integration:
            parts = [id for id, part in state.parts.items() if part.on == integration.on]
            who = ", ".join(dict.fromkeys(map(say.author, [*parts, integration.id])))
            read = f"the proof in {len(parts) + 1} overlapping parts" if parts else "the whole proof"
            yield b.para(f"That the theorem settles the problem: one review of {read}, by {who}.")
        signed = {step.id: step.claim for step in self.steps}
        signed |= {id: id for id in definitions_for(state, signed)}
        for id, shown in signed.items():
            if names := signers(state, id):
                yield b.para(f"Signed off by {', '.join(names)}: ", say.ref(shown), ".")
        sources = sources_under(state, (step.id for step in self.steps))
        for id in sources:
            source = state.the(o.Source, id)
            text = (source.statement if state.standing[id] == "granted" else source.location).rstrip(".")
            yield b.para(say.ref(id), " ", *say.prose.line(text), " (", *say.standing(source), ").")
        for text in {note.text: None for step in self.steps for note in state.notes(step.id, "unlisted")}:
            why = " (used without a source: a reviewer knows it as classical)."
            yield b.para(*say.prose.line(text.rstrip(".")), why)
        jobs = dict.fromkeys(id for step in self.steps for id in state.computations[step.id])
        for job in (state.the(o.Computation, id) for id in jobs):
            yield b.para(say.ref(job.id), " (", *say.standing(job), "): ", *say.prose.line(job.question))
        kinds = {"source or assumption": sources, "computation": jobs}
        if self.steps and (unused := [name for name, used in kinds.items() if not used]):
            yield b.para(f"No step cites a {', or a '.join(unused)}.")

    def _risks(self, step: o.Inference) -> list[str]:
        state = self.state
        attempts = [i for claim in lineage(state, step.claim) for i in state.arguments[claim]]
        standings = [state.standing[source] for source in state.sources[step.id]]
        debts = [debt for attempt in attempts for debt in state.on(attempt.id, o.Debt)]
        risks = {
            "it cites a recalled source": "recalled" in standings,
            "an objection was raised to it or to an earlier attempt": debts,
            "it has had fewer reviews than a solution needs": strict_reviews(state, step.id) < state.reviews,
            "it relies on a computation": state.computations[step.id],
            "a reviewer left a remark on it": state.notes(step.id, "remark"),
        }
        return [words for words, present in risks.items() if present]

    def _first_steps(self) -> b.Blocks:
        risks = {step.id: self._risks(step) for step in self.steps}
        ranked = sorted(self.steps, key=lambda step: (-len(risks[step.id]), -len(step.argument)))[:3]
        items = []
        for step in ranked:
            longest = all(len(step.argument) >= len(other.argument) for other in self.steps)
            size = "it is the longest argument" if longest else "it is among the longer arguments"
            why = "; ".join(risks[step.id]) or (size if self.steps[1:] else "it is the only step")
            items.append((b.para(self.say.ref(step.claim), f": {why}."),))
        return (b.Items(tuple(items), 1),) if items else ()

    def _explorations(self) -> b.Blocks:
        """With the arguments about their conjectures that have not been printed yet."""
        spine = (self.state.the(o.Inference, id) for id in self.status.spine(*results(self.state)))
        proofs = b.section(
            "Proofs and counterexamples", self._proof([x for x in spine if x.id not in self.printed]), 2
        )
        found = tuple(exploration.sections(self.say, self.printed))
        self.printed.update(self.conjectures)
        return found + proofs

    def _proof(self, steps: list[o.Inference]) -> Iterator[b.Block]:
        say = self.say
        if above := [step.claim for step in steps if step.id in self.printed and self.verdict.route]:
            yield b.para("It uses ", *say.refs(above), ", proved above.")
        for step in (step for step in steps if step.id not in self.printed):
            self.printed.add(step.id)
            if step.claim not in self.printed:
                status = say.claim_status(step.claim, self.conditions.get(step.conclusion))
                yield self._statement(step.claim, status)
            else:
                yield b.para("Another proof of ", say.ref(step.claim), " is the one that this result uses.")
            yield say.proof("Refutation" if step.refutes else "Proof", step)
            yield from b.bullets(map(say.note, self.state.notes(step.id, "remark")))

    def _credit(self) -> Iterator[b.Blocks]:
        """Work that a reviewer recognised, in any attempt, and all that an author says it remembered."""
        state, say = self.state, self.say
        for note in {(note.kind, note.on, note.text): note for note in state.all(o.Note)}.values():
            if note.kind == "uncredited" and (inference := state.get(o.Inference, note.on)):
                yield b.led(("On an argument for ", say.ref(inference.claim), "."), say.note(note))
            elif note.kind in ("uncredited", "remembered"):
                yield say.note(note)

    def _integration(self) -> Iterator[b.Block]:
        if found := self.verdict.integration:
            relation = {"exact": "exactly", "equivalent": "equivalent to", "stronger": "stronger than"}
            words = f"{self.say.author(found.id)} judged the theorem to be {relation[found.relation]}"
            yield b.para(f"In the last review, {words} what the problem asks, which it read as follows.")
            yield b.Quote(self.say.prose(found.asked))
            if found.relation == "stronger" and found.implication:
                yield b.para(f"The theorem implies it ({self.say.reviewed(found.id)}):")
                yield b.Quote(self.say.prose(found.implication))
            remarks = (note for id in (found.on, found.id) for note in self.state.notes(id, "remark"))
            yield from b.bullets(map(self.say.note, remarks))

    def _remains(self) -> Iterator[b.Block]:
        state, say, frontier = self.state, self.say, frontier_of(self.state)
        others = [claim for claim in frontier.reachable if claim not in frontier.leaves]
        unsettled = [*sorted(self.status.disputed), *others]
        say.refs([*frontier.leaves, *unsettled])
        debts = open_debts(state)
        parts = {
            "Open, with no argument that could still succeed": list(map(self._statement, frontier.leaves)),
            "Waiting on other claims or on a review": list(map(self._statement, unsettled)),
            "Routes": [self._statement(route.id) for route in state.all(o.Route)],
            "Open objections": b.bullets(map(say.objection, debts)),
        }
        body = [block for title, blocks in parts.items() for block in b.section(title, blocks, 2)]
        nothing = [b.para("The whole problem: no route has been proposed.")]
        yield from b.section("What remains", body or nothing)
        notebook = sections(state)
        for kind in ("obstacle", "evidence", "technique"):
            items = (item for entry in notebook[kind] for item in entry)
            yield from b.section(TITLES[kind], [block for item in items for block in self._entry(item)])
        yield from b.section("Dead ends", b.bullets(say.dead_ends(debts)))

    def _entry(self, item: o.Object) -> b.Blocks:
        """Of the notebook."""
        if not isinstance(item, o.Note):
            return () if item.id in self.printed else (self._statement(item.id),)
        return self.say.noted(item)

    def _statement(self, id: str, remark: b.Line = ()) -> b.Statement:
        state, say, item = self.state, self.say, self.state.objects[id]
        self.printed.add(id)
        self.cite(id)
        remark = exploration.remark(say, id) if id in self.conjectures else remark
        remark, body = remark or say.standing(item), say.body(item)
        if isinstance(item, o.Claim):
            body += (
                *say.credit(item),
                *say.lean(id),
                *(b.para(b.em(x.text)) for x in state.notes(id, "origin")),
            )
            if id in frontier_of(state).open:
                body += b.bullets(map(say.attempt, frontier_of(state).alive[id]))
        return b.Statement(id, self.labels[id], (b.Code(id), *((", ", *remark) if remark else ())), body)

    def _cited_but_not_printed(self) -> dict[str, list[b.Statement]]:
        rest = defaultdict(list)
        while missing := [id for id in self.labels if id not in self.printed]:
            for id in missing:
                kind = self.state.objects[id].type
                rest[kind if kind in ("source", "computation") else ""].append(self._statement(id))
        return rest
