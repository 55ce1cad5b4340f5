"""Bringing another run's results into this one, or up to date.

Each object, objection and review goes through `commit` again under its author's name, so it arrives with the
standing that it has there and no more. What was granted there is only recalled here.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from albilich.kernel import objects as o
from albilich.kernel.authority import HARNESS, reviewer_of
from albilich.kernel.computations import is_reproduced, varied
from albilich.kernel.contrary import refutations, unsettled
from albilich.kernel.copies import BRINGER, KINDS, Copier, Origin
from albilich.kernel.events import Event, View
from albilich.kernel.identity import home, problem_of
from albilich.kernel.meaning import definitions_for, handed_on
from albilich.kernel.numbering import Numbering
from albilich.kernel.objections import debts_to_rule_on, downfall, lineage, quotations_for
from albilich.kernel.outcome import verdict_of
from albilich.kernel.reviews import barred_workers, writer
from albilich.kernel.state import State
from albilich.kernel.status import derive, fallen, is_unassumed, reach, status_of, withdrawn


def _settled(state: State) -> list[o.Inference]:
    """The chosen proofs, premises first, without any that contrary evidence still hangs over."""
    prose = {
        place.on for place in state.all(o.Place) if place.kind == "prose"
    }  # about a paper, and no result
    chosen = [state.the(o.Inference, id) for id in status_of(state).proof.values() if id not in prose]
    against = unsettled(state, refutations(state, (inference.id for inference in chosen)))
    rivals = [id for id in verdict_of(state).contrary if state.get(o.Route, id)]
    routes = [*rivals, *(verdict.on for verdict in state.integrations.values() if rivals)]
    claims = [*(i.claim for i in against), *(state.the(o.Route, id).conclusion for id in routes)]
    proof, _ = derive(state, chosen, barred={twin for claim in claims for twin in state.twins[claim]})
    return [state.the(o.Inference, id) for id in proof.values()]


def _attempts(state: State, claims: Iterable[str]) -> list[o.Inference]:
    return [inference for claim in claims for inference in state.arguments[claim]]


def _owners(state: State, attempts: Iterable[o.Inference]) -> list[str]:
    return [id for inference in attempts for id in (inference.id, *downfall(state, inference.id))]


def _excerpt(quotation: o.Quotation) -> tuple[str, ...]:
    return quotation.digest, quotation.before, quotation.passage, quotation.after


def _is_abroad(state: State, verdict: o.Review | o.Integration, about: str) -> bool:
    """Said under a problem other than the statement's own, whose hypotheses it may have allowed."""
    if not state.is_current(verdict.id):
        return True
    item = state.objects[about]
    if isinstance(item, o.Inference | o.Quotation):
        item = state.objects[item.claim if isinstance(item, o.Inference) else item.on]
    if not isinstance(item, o.Claim | o.Source) or state.is_imported(state.origin[verdict.id]):
        return False
    return home(state, item.statement)[0] != problem_of(state)


def _is_final(state: State, id: str) -> bool:
    """Whether it was retracted, or rejected by a review of its own and under its own problem."""
    if id in state.retracted or state.get(o.Route, id):
        return withdrawn(state, id) and not is_unassumed(state, id)
    return any(x.verdict == "reject" and not _is_abroad(state, x, id) for x in state.on(id, o.Review))


def _has_failed(state: State, id: str) -> bool:
    return any(not x.reproduced for job in state.computations.get(id, ()) for x in state.on(job, o.Rerun))


def _stays_behind(state: State, id: str) -> bool:
    parts = (id, *state.sources[id])
    return fallen(state, id) and (_has_failed(state, id) or any(_is_final(state, part) for part in parts))


class Import(Copier):
    def __init__(
        self, state: State, origin: Origin, commit: Callable[[Event], None], document: Callable[[str], str]
    ) -> None:
        super().__init__(state, origin, commit, document)
        self.debts: dict[str, set[str]] = defaultdict(set)
        """The copies here of each of their debts."""
        self._raised: Counter[tuple[str, str]] = Counter()

    def run(self) -> list[str]:
        """Gives the ids here of the claims that are settled there."""
        theirs, settled, final = self.theirs, _settled(self.theirs), self._final_in_either()
        for inference in self._wanted(settled):
            self._inference(inference)
        self._routes()
        # What a reviewer read a premise with comes too, or its review could pass for one with other meanings.
        views = (theirs.lease_of(review.id).view for review in theirs.all(o.Review) if self._here(review.on))
        for id in {id: None for view in views if view for id in chain(*view.meanings.values())}:
            self._definitions(id)
        for rerun in theirs.all(o.Rerun):
            self._rerun(rerun)
        self._history()
        for inference in self.state.all(o.Inference) if final else ():
            if self.our_key.argument(inference) in final:
                self._retract(inference.id)
        self._other_sources()
        for id in (*theirs.standing, *theirs.premises, *(route.id for route in theirs.all(o.Route))):
            if self._here(id):
                self._present(id)
        for claim in theirs.all(o.Claim):
            if ours := self._here(claim.id):
                self._ancestors(claim.id, ours)
        return list(dict.fromkeys(self._id(inference.claim) for inference in settled))

    def _wanted(self, settled: list[o.Inference]) -> list[o.Inference]:
        """Every argument that has not fallen, for or against any statement that is here or is about to be."""
        theirs, about = self.theirs, defaultdict[str, list[o.Inference]](list)

        def said(id: str) -> str:
            return repr(self.key.statement(theirs.get(o.Claim, id) or theirs.the(o.Source, id)))

        def cited(statement: str) -> Iterator[str]:
            for inference in about[statement]:
                yield from map(said, map(o.claim_of, theirs.premises[inference.id]))
                yield from map(said, theirs.sources[inference.id])

        alive = [i for i in theirs.all(o.Inference) if not _stays_behind(theirs, i.id)]
        for inference in alive:
            about[said(inference.claim)].append(inference)
        routes = theirs.all(o.Route) if self._is_ours(problem_of(theirs)) else ()
        start = [*(said(i.claim) for i in settled), *(said(route.conclusion) for route in routes)]
        start += map(repr, (*self.cited, *map(self.our_key.statement, self.state.all(o.Claim))))
        found = {inference.id for statement in reach(start, cited) for inference in about[statement]}
        return [inference for inference in alive if inference.id in found]

    def _heirs(self) -> dict[str, list[str]]:
        """What takes each object's objections here, where the link between the two stays behind."""
        theirs, found = self.theirs, defaultdict[str, list[str]](list)
        claims = {self.our_key.statement(claim): claim.id for claim in reversed(self.state.all(o.Claim))}
        for claim in theirs.all(o.Claim):
            if heir := self._here(claim.id) or self.cited.get(self.key.statement(claim)):
                older = [id for id in lineage(theirs, claim.id) if id not in theirs.twins[claim.id]]
                older += [] if self._here(claim.id) else [claim.id]
                left = (i for i in theirs.arguments[claim.id] if not self._here(i.id))
                for owner in dict.fromkeys((*older, *_owners(theirs, (*left, *_attempts(theirs, older))))):
                    found[owner].append(heir)
        for source in (source for source in theirs.all(o.Source) if not self._here(source.id)):
            if (statement := self.key.statement(source)) in claims and statement not in self.cited:
                found[source.id].append(claims[statement])
        scripts = {(job.code, job.cases): job.id for job in reversed(self.state.all(o.Computation))}
        for job in theirs.all(o.Computation):
            if not self._here(job.id) and (ours := scripts.get((job.code, job.cases))):
                found[job.id].append(ours)
        return found

    def _history(self) -> None:
        """Objections and reviews in their order there, so that a ruling meets what it ruled on."""
        theirs, heirs = self.theirs, self._heirs()
        kept = dict.fromkeys(x.id for kind in KINDS for x in theirs.all(kind) if self._here(x.id))
        history = [x for id in kept for x in theirs.on(id, o.Attached)]
        history += [debt for id in heirs if id not in kept for debt in theirs.on(id, o.Debt)]
        for item in sorted(history, key=lambda x: (theirs.born[x.id], not isinstance(x, o.Debt))):
            if item.on in kept:
                self._past(item)
            if isinstance(item, o.Debt) and self._is_owed(item):
                for heir in heirs.get(item.on, ()):
                    self.debts[item.id].add(self._hand_down(item, heir, theirs))
        # One that had to wait for a ruling may count now.
        accepting = (x for x in history if isinstance(x, o.Review) and x.verdict == "accept")
        for review in sorted(accepting, key=lambda review: not review.closes):
            if review.closes or review.on in theirs.premises:
                self._review(review, self._id(review.on), self._id(review.on))

    def _hand_down(self, debt: o.Debt, heir: str, origin: State) -> str:
        """Unless it is there already, as it is when it has been round through another run."""
        state, kin = self.state, [heir]
        if state.get(o.Claim, heir):
            kin, owner = lineage(state, heir), origin.get(o.Inference, debt.on)
            same_side = (i for i in _attempts(state, kin) if i.refutes == bool(owner and owner.refutes))
            kin += _owners(state, (i for i in same_side if fallen(state, i.id)))
        owed = (id for x in kin for id in state.owed.get(x, ()))
        worker = state.origin[debt.id].worker if origin is state else self._worker(debt.id)
        if found := next((id for id in owed if state.the(o.Debt, id).text == debt.text), None):
            return found
        barred = self._barred(debt) if origin is not state else (*debt.barred, writer(state, debt.on))
        self._log(ours := replace(debt, id=Numbering(state)(o.Debt), on=heir, barred=barred), worker)
        return ours.id

    def _barred(self, debt: o.Debt) -> tuple[str, ...]:
        theirs = self.theirs
        before = (x for x in theirs.on(debt.on, o.Review) if theirs.born[x.id] < theirs.born[debt.id])
        accepting = (x.id for x in before if x.verdict == "accept")
        return tuple(dict.fromkeys((*debt.barred, *map(self._worker, (debt.on, *accepting)))))

    def _final_in_either(self) -> set[str]:
        """The arguments that were rejected or retracted, here or there."""
        ours = {self.our_key.argument(i) for i in self.state.all(o.Inference) if _is_final(self.state, i.id)}
        return ours | {
            self.key.argument(i) for i in self.theirs.all(o.Inference) if _is_final(self.theirs, i.id)
        }

    def _retract(self, id: str) -> None:
        if not withdrawn(self.state, id):
            self._log(o.Steering(Numbering(self.state)(o.Steering), id, "retract"), self.origin.file)

    def _rerun(self, rerun: o.Rerun) -> None:
        state, ours = self.state, self._here(rerun.on)
        if not ours:
            return
        differs = not rerun.reproduced or varied(state, ours) != varied(self.theirs, rerun.on)
        if not state.on(ours, o.Rerun):
            self._log(replace(rerun, id=Numbering(state)(o.Rerun), on=ours))
        elif differs and is_reproduced(state, ours):
            text = "Its second runs, here and elsewhere, did not print the same."
            self._debt(o.Debt(rerun.id, rerun.on, "computation", text), ours)

    def _ancestors(self, claim: str, ours: str) -> None:
        """A claim meets the objections here to what it supersedes there."""
        state, theirs = self.state, self.theirs
        older = (self._here(id) for id in lineage(theirs, claim) if id not in theirs.twins[claim])
        kin = [x for id in filter(None, older) for x in lineage(state, id)]
        kin += _owners(state, _attempts(state, kin))
        copies = {*chain(*self.debts.values())} if kin else ()
        for id in [id for owner in kin for id in state.owed.get(owner, ()) if id not in copies]:
            self._hand_down(state.the(o.Debt, id), ours, state)

    def _is_lenient(self, verdict: o.Review | o.Integration) -> bool:
        """What a journal's standard lets pass is for a reviewer here to rule on."""
        return self.theirs.origin[verdict.id].worker in self.theirs.lenient.get(verdict.on, ())

    def _counts(self, verdict: o.Review | o.Integration) -> bool:
        """Whether it can dismiss an objection."""
        return not (self._is_lenient(verdict) or _is_abroad(self.theirs, verdict, verdict.on))

    def _is_owed(self, debt: o.Debt) -> bool:
        """A ruling that it does not touch some other argument leaves it standing."""
        dismissed = any(x.on == debt.on and self._counts(x) for x in self.theirs.closed.get(debt.id, ()))
        return not dismissed or any(debt.id in debts for debts in self.theirs.upheld.values())

    def _other_sources(self) -> None:
        """A source that stays behind leaves its objections with any here in the same words."""
        theirs = self.theirs
        for source in theirs.all(o.Source):
            if (ours := self.cited.get(self.key.statement(source))) and not self._here(source.id):
                for debt in filter(self._is_owed, theirs.on(source.id, o.Debt)):
                    self._debt(debt, ours)
                self._doubt(source.id, ours)
                for quotation in theirs.on(source.id, o.Quotation):
                    self._quotation(quotation, ours)

    def _past(self, item: o.Attached) -> None:
        if isinstance(item, o.Debt):
            if self.theirs.get(o.Claim, item.on) and self.theirs.origin[item.id].role == HARNESS:
                self.debts[item.id].add(self._hand_down(item, self._id(item.on), self.theirs))
            # No verdict on a route comes, so nor does an objection that one dismissed.
            elif not self.theirs.get(o.Route, item.on) or item.id in self.theirs.owed.get(item.on, ()):
                self._debt(item, self._id(item.on))
            else:
                self._pass_over(item, self._id(item.on))
        elif isinstance(item, o.Review):
            lease = self.theirs.lease_of(item.id)
            met = item.closes if self._counts(item) else ()
            upheld = (id for id in lease.debts if id not in met and not self.debts[id])
            for debt in upheld:
                self._debt(self.theirs.the(o.Debt, debt), self._id(item.on))
            if item.verdict == "reject":
                self._uphold(item, [id for id in lease.debts if id not in item.closes])
            if item.on in self.theirs.premises or lease.debts or item.verdict == "reject":
                self._review(item, self._id(item.on), self._id(item.on))

    def _uphold(self, review: o.Review, debts: list[str]) -> None:
        """Whoever dismissed an objection here had not heard the reviewer who upheld it there."""
        state, judged = self.state, self._id(review.on)
        if state.has_review(judged, self._worker(review.id), review.reasoning):
            return
        for debt in (self.theirs.the(o.Debt, id) for id in debts):
            copies = (state.the(o.Debt, id) for id in self.debts[debt.id])
            if any(copy.id not in state.owed.get(copy.on, ()) for copy in copies):
                text = f"{debt.text}\n\nA reviewer upheld this: {review.reasoning}"
                self._debt(replace(debt, text=text), self._here(debt.on) or judged)

    def _pass_over(self, debt: o.Debt, on: str) -> None:
        """One that was dismissed in both runs must not stand for a later one in the same words."""
        dismissed = [
            d for d in self.state.on(on, o.Debt) if d.text == debt.text and d.id in self.state.closed
        ]
        self._raised[on, debt.text] += self._raised[on, debt.text] < len(dismissed)

    def _debt(self, debt: o.Debt, on: str) -> str:
        """The nth objection in these words there is the nth here."""
        same = [d.id for d in self.state.on(on, o.Debt) if d.text == debt.text]
        self._raised[on, debt.text] += 1
        if len(same) < self._raised[on, debt.text]:
            same.append(Numbering(self.state)(o.Debt))
            self._log(replace(debt, id=same[-1], on=on, barred=self._barred(debt)), self._worker(debt.id))
        ours = same[self._raised[on, debt.text] - 1]
        if self._id(debt.on) == on:
            self.debts[debt.id].add(ours)
        return ours

    def _view(self, review: o.Review, judged: str) -> View | None:
        """What its reviewer was shown there. None if it read apart two premises that are one here."""
        state, theirs = self.state, self.theirs
        seen, cited = theirs.lease_of(review.id).view or View(""), state.sources.get(judged, ())
        read, meanings = defaultdict[tuple[bool, str], set[tuple[str, ...]]](set), {}
        if step := state.get(o.Inference, judged):
            for x in (*theirs.premises[review.on], theirs.the(o.Inference, review.on).conclusion):
                sense = tuple(filter(None, map(self._here, seen.meanings.get(x, ()))))
                read[x.startswith(o.NOT), self.key(o.claim_of(x))].add(sense)
            for x in (*state.premises[judged], step.conclusion):
                senses = read[x.startswith(o.NOT), self.our_key(o.claim_of(x))]
                if len(senses) > 1 and review.verdict == "accept":
                    return None
                # A statement cites, here, the notation that was the problem itself there.
                meanings[x] = definitions_for(state, [o.claim_of(x), *chain(*senses)])
            meanings |= handed_on(state, step, meanings.pop(step.conclusion))
        return View(
            judged,
            meanings={literal: ids for literal, ids in meanings.items() if ids},
            sources=tuple(id for id in map(self._id, seen.sources) if id in cited),
            asked=tuple(id for id in map(self._id, seen.asked) if id in cited),
        )

    def _review(self, review: o.Review, target: str, judged: str) -> None:
        state, worker = self.state, self._worker(review.id)
        if withdrawn(state, judged) or state.has_review(judged, worker, review.reasoning):
            return
        failed = any(not is_reproduced(state, job) for job in state.computations.get(judged, ()))
        # The findings of a rejection abroad have come as challenges.
        if _is_abroad(self.theirs, review, review.on) or (failed and review.verdict == "accept"):
            return
        lenient, debts = self._is_lenient(review), debts_to_rule_on(state, judged)
        ruled = () if lenient else {ours for id in review.closes for ours in self.debts[id]}
        closes = tuple(debt for debt in debts if debt in ruled)
        # Objections that were raised here were never put to that reviewer, so one of ours must rule on them.
        if (closes == debts) != (review.verdict == "accept") or worker in barred_workers(state, judged):
            return
        if (seen := self._view(review, judged)) is None:
            return
        void = {self._id(id) for id in review.standard if _is_abroad(self.theirs, review, id)}
        view = replace(seen, lenient=lenient, asked=tuple(id for id in seen.asked if id not in void))
        standard = tuple(id for id in map(self._id, review.standard) if id in view.sources and id not in void)
        number = Numbering(state)
        ours = o.Review(number(o.Review), judged, review.verdict, review.reasoning, closes, standard)
        notes = (
            x for x in self.theirs.origin[review.id].operations if isinstance(x, o.Note) and x.on == review.on
        )
        said = [replace(note, id=number(o.Note), on=judged, text=self._renamed(note.text)) for note in notes]
        self._task(review.id, reviewer_of(state.objects[target]) or "", ours, *said, on=target, view=view)

    def _present(self, id: str) -> None:
        """Whatever its history has not brought about: it stands here no better than it does there."""
        state, theirs, ours = self.state, self.theirs, self._id(id)
        if _is_final(theirs, id):
            self._retract(ours)
        for debt in () if withdrawn(state, ours) else debts_to_rule_on(theirs, id, later=False):
            if self.debts[debt].isdisjoint((*debts_to_rule_on(state, ours), *state.closed)):
                self._debt(theirs.the(o.Debt, debt), ours)
        if id in theirs.standing:
            self._doubt(id, ours)
            for quotation in theirs.on(id, o.Quotation):
                self._quotation(quotation, ours)

    def _doubt(self, id: str, ours: str) -> None:
        state, theirs = self.state, self.theirs
        if theirs.twins[id][0] in theirs.doubted and state.twins[ours][0] not in state.doubted:
            text = f"A reviewer in {self.origin.file} did not know this as a standard result."
            self._log(o.Note(Numbering(state)(o.Note), ours, "doubt", text), self.origin.file)

    def _quotation(self, quotation: o.Quotation, source: str) -> None:
        """Its faults hold for any source in those words, and its acceptance only for its own."""
        state, theirs = self.state, self.theirs
        debts = [debt for debt in theirs.on(quotation.id, o.Debt) if self._is_owed(debt)]
        faulted, live = bool(debts) or theirs.is_blocked(quotation.id), state.quotation(source)
        checked = quotation.id in theirs.acceptors and not faulted and self._here(quotation.on) == source
        ours = next((q for q in state.on(source, o.Quotation) if _excerpt(q) == _excerpt(quotation)), None)
        if ours is None and (checked or faulted) and not live:
            document, id = self.document(quotation.document), Numbering(state)(o.Quotation)
            ours = replace(quotation, id=id, on=source, document=document)
            self._task(quotation.id, BRINGER, ours)
        offered = quotations_for(state, source)
        same = [q.id for q in offered if (q.digest, q.passage) == (quotation.digest, quotation.passage)]
        # With its passage not here, a reviewer of each other passage rules on its objections.
        others = [q.id for q in offered if not withdrawn(state, q.id)]
        for debt in debts:
            for id in same or others:
                self.debts[debt.id].add(self._debt(debt, id))
        for id in same if withdrawn(theirs, quotation.id) else ():
            self._retract(id)
        if checked and ours and ours == state.quotation(source) and not state.is_blocked(source):
            for review in self._acceptances(quotation):
                self._review(review, source, ours.id)

    def _acceptances(self, quotation: o.Quotation) -> Iterator[o.Review]:
        theirs = self.theirs
        for review in (*theirs.on(quotation.id, o.Review), *theirs.on(quotation.on, o.Review)):
            if theirs.origin[review.id].worker in theirs.acceptors[quotation.id]:
                yield review
