"""What the report and the dashboard both say about a run, as blocks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from albilich.kernel import objects as o
from albilich.kernel.computations import Texts, evidence, files_text, is_reproduced, stopping_text, varied
from albilich.kernel.filing import unmarked, with_definitions
from albilich.kernel.lean import RECOMMENDED, is_sound
from albilich.kernel.objections import deadlocks
from albilich.kernel.outcome import is_candidate, is_dead, verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import faithful_statement, recalled, status_of, withdrawn
from albilich.planning.contributed import person
from albilich.planning.exploration import explores_only
from albilich.planning.frontier import frontier_of
from albilich.planning.notebook import replaced
from albilich.planning.settings import settings_of
from albilich.reports import answers, describe, exploration
from albilich.reports import outline as b
from albilich.reports.best import best_blocks
from albilich.reports.facts import acceptances, author, changes, last_objection, readings, sources_under
from albilich.reports.prose import Cite, Prose, printable

INFORMAL = "This is informal verification: language models {} the proofs, and can be wrong."
REST = "All else is informal verification, by language models that can be wrong."
REPLAY = "This run is a replay: its replies were recorded in another run, and no model was called."
STOPS = {
    "budget": "The budget ran out.",
    "time": "The time ran out.",
    "stalled": "The run stopped because repeated advice brought no progress.",
    "stopped": "The user stopped the run.",
    "ill_posed": "The run stopped because two workers found the problem ill-posed.",
    "deadlocked": "The run stopped for the user's ruling, because objections have gone round three times.",
    "reviewed": "Every proof that the run was given has been reviewed.",
    "explored": "The exploration is over.",
    "partial": "The run stopped at a partial result, as its settings allow.",
}
_AIMS = {"proves": "prove the statement", "disproves": "disprove the statement", "answers": "answer"}
_SOURCES = {
    "recalled": "from a model's memory, and not checked against a document",
    "standard": "known to the reviewers, and not checked against a text",
    "checked": "a verifier compared it with a quotation from the document",
    "granted": "an assumption",
}
_TONES: dict[b.Tone, tuple[str, ...]] = {
    "good": (
        "informally verified",
        "formally verified",
        "accepted",
        "integrated",
        "checked",
        "standard",
        "reproduced",
    ),
    "conditional": (
        "recalled",
        "granted",
        "quoted, not yet checked",
        "complete",
        "suspended by a challenge",
        "waits for the user",
        "only its RESULT lines came again",
        "not run again",
    ),
    "open": ("open", "live", "awaits review"),
    "plain": ("paused", "another run's"),
}


def mark(words: str) -> b.Mark:
    words = words.replace("_", " ")
    return b.Mark(next((tone for tone, all in _TONES.items() if words in all), "bad"), words)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Passages:
    def __init__(self, state: State, cite: Cite, texts: Texts, stop_reason: str | None) -> None:
        self.stop_reason = stop_reason
        self.state, self.status, self.cite, self.texts = state, status_of(state), cite, texts
        self.verdict = verdict_of(state)
        """That of the question that is being told of."""
        drafted = "\n".join(
            x.text for x in state.all(o.Definition) if x.text.startswith("The author's macro")
        )
        self.prose = Prose(state.the(o.Root, o.ROOT).text, cite, drafted)

    def ref(self, id: str) -> b.Inline:
        return self.cite(id) or b.Code(id)

    def refs(self, ids: Iterable[str]) -> b.Line:
        """Ids, or literals."""
        line: list[b.Inline] = []
        for id in ids:
            line += [", ", "the negation of "] if id.startswith(o.NOT) else [", "]
            line.append(self.ref(o.claim_of(id)))
        return tuple(line[1:])

    def led(self, text: str | None, *lead: b.Inline) -> b.Blocks:
        """A model's text after these words, or nothing if there is no text."""
        return b.led(lead, self.prose(text)) if text else ()

    def standing(self, item: o.Object) -> b.Line:
        """How it stands, if it is of a kind that has a standing."""
        match item:
            case o.Claim():
                return self.claim_status(item.id)
            case o.Inference():
                return (mark(describe.inference_status(self.state, item.id)),)
            case o.Source():
                words = describe.source_status(self.state, item.id)
                return (mark(words), f": {_SOURCES[words]}") if words in _SOURCES else (mark(words),)
            case o.Route():
                words = describe.route_status(self.state, item)
                holds = words in ("integrated", "complete")
                return self._provided(words, self.status.conditional_on(item.conclusion) if holds else ())
            case o.Computation():
                return self._job_status(item)
        return ()

    def _provided(self, words: str, sources: Sequence[str]) -> b.Line:
        if sources:
            return (b.Mark("conditional", f"{mark(words).text}, conditional on"), " ", *self.refs(sources))
        return (mark(words),)

    def body(self, item: o.Object) -> b.Blocks:
        """What it says."""
        match item:
            case o.Claim():
                return self.prose(with_definitions(self.state, item))
            case o.Inference():
                return self.led(
                    item.argument, "Against " if item.refutes else "For ", self.ref(item.claim), ":"
                )
            case o.Source():
                return tuple(self._source(item))
            case o.Route():
                # In words that cannot be taken for the outcome.
                answer = (" (", *self.prose.line(item.answer), ")") if item.answer else ()
                lead = (f"Aims to {_AIMS[item.stance]}", *answer, " through ", self.ref(item.conclusion), ".")
                return b.led(lead, self.prose(item.plan))
            case o.Computation():
                return tuple(self.computation(item))
            case o.Definition():
                return self.prose(item.text) + self.credit(item)
            case o.Debt():
                return self.objection(item)
        return self.prose(getattr(item, "text", ""))

    def attempt(self, inference: o.Inference) -> b.Blocks:
        """How an argument stands, and which of its premises are not established."""
        lacks = self.lacks(inference)
        needs = (" It needs ", *lacks, ".") if lacks else ()
        kind = "A refutation of " if inference.refutes else "A proof of "
        return (b.para(kind, self.ref(inference.claim), ": ", *self.standing(inference), ".", *needs),)

    def lacks(self, inference: o.Inference) -> b.Line:
        return self.refs(x for x in self.state.premises[inference.id] if x not in self.status.proof)

    def problem(self) -> b.Blocks:
        return self.prose(self.prose.problem)

    def author(self, id: str) -> str:
        return author(self.state, id)

    def reviewed(self, id: str) -> str:
        reviews = acceptances(self.state, id)
        earlier = sum(not self.state.is_current(review.id) for review in reviews)
        names = Counter(self.author(review.id) for review in reviews)
        who = ", ".join(name + (f" ({n})" if n > 1 and len(names) > 1 else "") for name, n in names.items())
        lenient = (
            len(self.state.lenient.get(id, ())) - earlier if not settings_of(self.state).manuscript else 0
        )
        audited = f" ({lenient} in an audit, to a journal's standard)" if lenient > 0 else ""
        audited += f" ({earlier} before the problem was amended)" if earlier else ""
        accepting = count(len(self.state.acceptors.get(id, ())), "accepting review")
        return accepting + audited + (f", by {who}" if who else "")

    def proof(self, title: str, inference: o.Inference) -> b.Proof:
        remark = f"Written by {self.author(inference.id)}; {self.reviewed(inference.id)}."
        return b.Proof(
            title, (*self.prose(with_definitions(self.state, inference)), *self.credit(inference)), (remark,)
        )

    def credit(self, item: o.Definition | o.Claim | o.Inference) -> b.Blocks:
        return self.led(item.credit, b.em("Credit:"))

    def note(self, note: o.Note) -> b.Blocks:
        lead = {
            "remark": "Remark by {}:",
            "uncredited": "Uncredited work, says {}:",
            "unlisted": "Used without a source, and classical, says {}:",
            "remembered": "Remembered by {}:",
        }
        return self.led(note.text, lead[note.kind].format(self.author(note.id)))

    def claim_status(self, claim: str, conditions: Iterable[str] | None = None) -> b.Line:
        sources = sorted(self.status.conditional_on(claim) if conditions is None else conditions)
        line = self._provided(self.status.of(claim), sources)
        if certificate := self.status.certificate(claim):
            line += (f" (Lean {certificate.version})",)
        if self.status.is_superseded(claim):
            line += (", superseded by ", self.ref(self.state.successor[claim]))
        return line + ((", paused",) if claim in self.state.paused else ())

    def position(self, route: o.Route) -> b.Line:
        words = answers.beyond_stance(route)
        answer = (b.strong("Answer:"), " ", *answers.indexed(self.prose.line(words))) if words else ()
        return (f"{describe.STANCES[route.stance]} ".lstrip(), *answer)

    def caution(self) -> b.Line:
        """What kind of checking stands behind the result."""
        state = self.state
        steps = self.verdict.spine or self.status.proof.values()
        claims = [state.the(o.Inference, id).claim for id in steps]
        formal = [claim for claim in claims if self.status.of(claim) == "formally_verified"]
        replay = f" {REPLAY}" if settings_of(state).replay else ""
        if not formal:
            did = "reviewed" if any(person(state, id) for id in steps) else "wrote and reviewed"
            return (f"{INFORMAL.format(did)} No proof assistant has checked them.{replay}",)
        some = self.refs(formal) if len(formal) < 9 else (count(len(formal), "step"),)
        which = ("every step",) if formal == claims else some
        judged = ". That each Lean statement says the same as its claim is a model's judgement."
        versions = sorted({c.version for claim in formal if (c := self.status.certificate(claim))})
        return (f"Lean {', '.join(versions)} has checked a proof of ", *which, judged, f" {REST}{replay}")

    def lean(self, claim: str) -> Iterator[b.Block]:
        """Its reviewed Lean statement, which the user must compare with the claim for themselves."""
        if found := faithful_statement(self.state, claim):
            proved = found.id in self.status.formal
            how = b.Mark("good", "proved in Lean") if proved else b.Mark("open", "not proved in Lean")
            yield b.para(f"Lean statement {found.name} (", how, f"; {self.reviewed(found.id)}):")
            yield b.Listing(printable(found.source).rstrip())
            versions = {c.version for c in self.state.on(found.id, o.Certificate) if not is_sound(c.version)}
            if versions and not proved:
                why = "whose kernel may accept a false proof, so it does not count. Check it again with Lean"
                yield b.para(f"A proof passed Lean {min(versions)}, {why} {RECOMMENDED}.")

    def outcome(self) -> b.Notice:
        verdict = self.verdict
        replay = " (replay)" if settings_of(self.state).replay else ""
        if verdict.route is None and verdict.question == o.ROOT and explores_only(self.state):
            return exploration.notice(self, STOPS.get(self.stop_reason or "", "The run has not finished."))
        if verdict.route is None:
            best = best_blocks(self) if verdict == verdict_of(self.state) else ()  # it is of that question
            return b.Notice("open", "Not solved" + replay, (*best, *self._unsolved()))
        body: list[b.Block] = [b.Paragraph(self.position(verdict.route))]
        for reading in readings(self.state, verdict):
            body += self.led(reading.text, b.strong("Reading"), " of a term in the problem:")
        cited = sources_under(self.state, verdict.spine)
        if granted := [source for source in cited if self.state.standing[source] == "granted"]:
            body.append(b.para("The proof assumes ", *self.refs(granted), ", which the user granted."))
        if sources := recalled(self.state, verdict.spine):
            why = ", which a model recalled and nobody has checked against a document."
            body.insert(0, b.para("What follows holds only if we may rely on ", *self.refs(sources), why))
            return b.Notice("conditional", "Solved only conditionally" + replay, tuple(body))
        how = self.status.of(verdict.route.conclusion).replace("_", " ")
        return b.Notice("good", f"Solved, {how}{replay}", tuple(body))

    def _unsolved(self) -> Iterator[b.Block]:
        state = self.state
        going = "The run is paused." if o.ROOT in state.paused else "The run has not finished."
        verified = [literal for literal in self.status.proof if not literal.startswith(o.NOT)]
        tally = f" {len(verified):,} of {count(len(state.all(o.Claim)), 'claim')} verified"
        if conditional := sum(bool(self.status.rests_on[claim]) for claim in verified):
            tally += f" ({conditional:,} only conditionally)"
        if refuted := len(self.status.proof) - len(verified):
            tally += f", {refuted:,} refuted"
        yield b.para(STOPS.get(self.stop_reason or "", going), f"{tally}." if state.all(o.Claim) else "")
        routes = {route.id: route for route in state.all(o.Route) if route.question == self.verdict.question}
        if contrary := self.verdict.contrary:
            words = "A proof passed review, but does not count while there is contrary evidence: "
            yield b.para(words, *self.refs(contrary), ".")
        elif complete := [id for id, route in routes.items() if is_candidate(state, self.status, route)]:
            words = " is complete, but has not had all its reviews, or the check that it settles the problem."
            yield b.para("The proof along ", self.ref(complete[0]), words)
        for id in deadlocks(state):
            yield b.para(self.ref(id), " waits for the user's ruling. The last objection to it:")
            yield from self.objection(last_objection(state, id))
        lapses = [x for x in state.all(o.Lapse) if state.the(o.Integration, x.on).on in routes]
        if lapses and not any(verdict.on in routes for verdict in state.integrations.values()):
            yield b.para("An earlier solution was withdrawn: ", lapses[-1].text, ".")
        for note in state.notes(o.ROOT, "ill_posed")[-2:]:
            yield from self.led(note.text, f"Ill-posed, says {self.author(note.id)}:")
        if disputed := sorted(self.status.disputed):
            yield b.para("Both proved and refuted, so not used: ", *self.refs(disputed), ".")

    def overview(self) -> b.Blocks:
        """The exposition, unless what it describes has changed since."""
        state = self.state
        if not (
            texts := [x for x in state.on(self.verdict.question, o.Exposition) if state.is_current(x.id)]
        ):
            return ()
        text = texts[-1]
        if any(state.born[x.id] > state.lease_of(text.id).base for x in changes(state, self.verdict)):
            return (b.para("The overview is left out, because the results changed after it was written."),)
        warning = f"Exposition by {self.author(text.id)}. It was not reviewed, and is no part of the proof."
        return b.para(b.em(warning)), b.Quote(self.prose(text.text))

    def _source(self, source: o.Source) -> Iterator[b.Block]:
        yield b.para(*self.prose.line(source.location.rstrip(".")), ".")
        yield from self.led(unmarked(source.statement), b.em("Statement."))
        yield from self.led(source.hypotheses, b.em("Hypotheses."))
        yield from self.led(source.notation, b.em("Notation."))
        yield from self.led(source.implication, b.em("Needed for."))
        for quotation in self.state.on(source.id, o.Quotation):
            title = "Rejected quotation" if quotation.id in self.state.rejected else "Quotation"
            yield b.para(b.em(title), f" from {quotation.document}, {quotation.where}:")
            yield b.Quote(self.prose(quotation.passage))
            yield from b.bullets(map(self.objection, self.state.on(quotation.id, o.Debt)))

    def _job_status(self, job: o.Computation) -> b.Line:
        results = self.state.on(job.id, o.Result)
        if not results:
            return (f"{job.backend}, ", b.Mark("open", "running"))
        ended, version = results[0].state, results[0].version
        ending = mark(describe.rerun_status(self.state, job.id) if ended == "ok" else ended)
        return (f"{version if job.backend in version.lower() else f'{job.backend} {version}'}, ", ending)

    def computation(self, job: o.Computation) -> Iterator[b.Block]:
        yield from b.led((b.em("Question."),), self.prose(job.question))
        yield from b.led((b.em("Scope."),), self.prose(job.scope))
        yield b.Listing(printable(job.code).rstrip())
        if job.cases:
            yield b.para(b.em("Cases,"), " each in place of @CASE@.")
            yield b.Listing(printable("\n".join(job.cases)))
        if rule := stopping_text(job):
            yield b.para(printable(rule))
        if job.inputs:
            yield b.para(
                b.em("Inputs,"), " which are untrusted data. What made them was not reviewed, or run again."
            )
            yield b.Listing(files_text(job.inputs))
        partly = is_reproduced(self.state, job.id) and varied(self.state, job.id)
        for result in self.state.on(job.id, o.Result):
            output = evidence(self.state, job.id, self.texts) if partly else self.texts(result.output)
            rest = (" The rest differed in a second run, is no evidence, and is left out.",) if partly else ()
            yield b.para(b.em("Output."), *rest)
            yield b.Listing(printable(output).rstrip())

    def objection(self, debt: o.Debt) -> b.Blocks:
        owner = self.state.objects[debt.on]
        about: b.Line
        if isinstance(owner, o.Inference):
            about = (f"a {'refutation' if owner.refutes else 'proof'} of ", self.ref(owner.claim))
        elif isinstance(owner, o.Quotation):
            about = ("a quotation for ", self.ref(owner.on))
        else:
            about = (self.ref(debt.on),)
        lead: b.Line = (b.Mark("bad", debt.kind), " in ", *about, f", says {self.author(debt.id)}:")
        return b.led(lead, self.prose(debt.text))

    def dead_ends(self, listed: Iterable[o.Debt]) -> Iterator[b.Blocks]:
        """What failed and why, but for the objections that are `listed` elsewhere."""
        state, skip = self.state, {debt.id for debt in listed}
        for route in state.all(o.Route):
            if is_dead(state, self.status, route):
                yield (b.para(self.ref(route.id), ": ", *self.standing(route), "."),)
        for inference in frontier_of(state).fallen:
            debts = state.on(inference.id, o.Debt)
            yield from (self.objection(debt) for debt in debts if debt.id not in skip)
            if not debts:
                claim = self.ref(inference.claim)
                yield (b.para("An argument about ", claim, ": ", *self.standing(inference), "."),)
        for source in (source for source in state.standing if withdrawn(state, source)):
            yield from (self.objection(debt) for debt in state.on(source, o.Debt) if debt.id not in skip)
        for note in state.all(o.Note):
            if note.kind == "dead_end" and note.id not in replaced(state):
                yield self.noted(note)

    def noted(self, note: o.Note) -> b.Blocks:
        """An entry of the notebook."""
        about = () if note.on == o.ROOT else (" on ", self.ref(note.on))
        return self.led(note.text, "Noted", *about, f" by {self.author(note.id)}, unreviewed:")

    def spending(self, seconds: float | None = None) -> str:
        state, spent = self.state, self.state.spent
        parts = [count(len(state.tasks), "task")]
        if spent.tokens:
            parts.append(count(spent.tokens, "token"))
        if spent.cost is not None:
            unpriced = any(usage.tokens and usage.cost is None for usage in state.usage.values())
            parts.append(f"{'at least ' if unpriced else ''}${spent.cost:,.2f}")
        price = "" if state.asked.cost is None else f" (${state.asked.cost:,.2f})"
        asked = f"; {count(state.asked.tokens, 'token')}{price} on questions" if state.asked.tokens else ""
        return ", ".join([*parts, duration(seconds or state.seconds)]) + asked


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
