"""Another run's objects under ids of ours, each once, and still in the notation of its own problem."""

import re
from collections.abc import Callable
from itertools import count, groupby
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, AUTHORITY, CONTRIBUTOR, HARNESS, PERSON
from albilich.kernel.events import IMPORT, Event, Lease, Patch, View
from albilich.kernel.identity import (
    CONTEXT_OF_SOURCE,
    NOTATION,
    Keys,
    home,
    in_notation,
    notation_key,
    problem_in,
    problem_of,
    taking,
)
from albilich.kernel.meaning import definitions_for
from albilich.kernel.numbering import Numbering
from albilich.kernel.objections import debts_to_rule_on
from albilich.kernel.reviews import writer
from albilich.kernel.state import OF, State
from albilich.kernel.terms import terms_of

Named = TypeVar("Named", o.Claim, o.Source)
KINDS = (o.Definition, o.Claim, o.Source, o.Computation, o.Inference, o.Route)
BRINGER = next(role for role, kinds in AUTHORITY.items() if o.Inference in kinds)
"""The role under which mathematics comes in."""


class Origin(Struct, frozen=True):
    """The other run."""

    state: State
    name: str
    """A short form of its file's name, for ids."""
    file: str
    head: str


def _mentions(state: State, id: str, text: str) -> str:
    """A person's source may name anything in brackets, and only its definitions are citations."""
    cited = definitions_for(state, [id])
    return o.CITATION.sub(lambda match: match[0] if match[1] in cited else f"[ @{match[1]}]", text)


class Copier:
    def __init__(
        self, state: State, origin: Origin, commit: Callable[[Event], None], document: Callable[[str], str]
    ) -> None:
        """`commit` validates and logs an event. `document` copies one of theirs, and gives its id here."""
        self.state, self.origin, self.theirs = state, origin, origin.state
        self.commit, self.document = commit, document
        self.key, self.our_key = Keys(self.theirs), Keys(state)
        ours = self.our_key
        self.held = {ours(x.id): x.id for kind in KINDS for x in reversed(state.all(kind))}
        self.cited = {ours.statement(source): source.id for source in reversed(state.all(o.Source))}
        # Where several say the same, as in a copy of this run, an object is the one with its own id.
        shared = (x.id for kind in KINDS for x in state.all(kind) if self.theirs.get(kind, x.id))
        self.named = {id: id for id in shared if ours(id) == self.key(id)}
        self._taken: set[str] = set()

    def _here(self, id: str) -> str | None:
        return self.named.get(id) or (self.held.get(self.key(id)) if id in self.theirs.objects else None)

    def _id(self, literal: str) -> str:
        id = o.claim_of(literal)
        return literal.removesuffix(id) + (self._here(id) or id)

    def _renamed(self, text: str) -> str:
        # A name that stays behind must not come to mean an object of ours.
        def citation(match: re.Match[str]) -> str:
            return f"[@{self._id(match[1])}]" if self._here(o.claim_of(match[1])) else f"[ @{match[1]}]"

        return o.CITATION.sub(citation, text)

    def _free_id(self, id: str) -> str:
        stem = f"{self.origin.name}.{id}"[:74]
        candidates = (stem if n == 1 else f"{stem}.{n}" for n in count(1))
        self._taken.add(
            free := next(x for x in candidates if x not in self.state.objects and x not in self._taken)
        )
        return free

    def _worker(self, id: str) -> str:
        """A built-in worker's name is unique only in its own run. Any other is the same in both."""
        patch, job = self.theirs.origin[id], self.theirs.get(o.Computation, id)
        name = "the user" if patch.role == PERSON else writer(self.theirs, id)
        lease = self.theirs.tasks.get(job.task if job else patch.task or "")
        outside = not lease.model if lease else job and job.task == IMPORT
        return name if outside or patch.role == CONTRIBUTOR else f"{name}{OF}{self.origin.name}"

    def _task(
        self, id: str, role: str, *operations: o.Operation, on: str = o.ROOT, view: View | None = None
    ) -> None:
        """Add these on behalf of whoever made `id` there."""
        state, worker = self.state, self._worker(id)
        model = self.theirs.lease_of(id).model if self.theirs.origin[id].task else None
        task, debts = f"task-{len(state.tasks) + 1}", debts_to_rule_on(state, view.judged) if view else ()
        self.commit(
            Lease(task, "", role, IMPORT, on, worker, state.revision, debts=debts, model=model, view=view)
        )
        self.commit(Patch(role, worker, state.revision, operations, task))

    def _log(self, item: o.Operation, worker: str = HARNESS) -> None:
        self.commit(Patch(HARNESS, worker, self.state.revision, (item,)))

    def _notation(self, problem: str) -> str:
        if (key := notation_key(problem)) not in self.held:
            rule = (
                "Nothing in it is asserted. Its assumptions are hypotheses of all that is read in it, and "
                "of its negation. That a statement is false there does not show that they can hold."
            )
            self.held[key] = self._free_id("notation")
            self._task(o.ROOT, BRINGER, o.Definition(self.held[key], f"{NOTATION} {rule}\n\n{problem}"))
        return self.held[key]

    def _is_ours(self, problem: str) -> bool:
        return o.wording(problem) == o.wording(problem_of(self.state))

    def _text(self, text: str) -> str:
        """It may use its own problem's notation, which ours may use for something else."""
        problem, bare = home(self.theirs, text)
        return self._renamed(bare) + ("" if self._is_ours(problem) else in_notation(self._notation(problem)))

    def _cited_by_hand(self, *ids: str) -> set[str]:
        """What these objects and their parts cite, apart from what an import appended."""
        theirs, texts = self.theirs, list[str]()
        for item in map(theirs.objects.__getitem__, ids):
            if isinstance(item, o.Inference):
                parts = (item.claim, *map(o.claim_of, theirs.premises[item.id]), *theirs.sources[item.id])
                texts += [item.argument, *(getattr(theirs.objects[x], "statement", "") for x in parts)]
            else:
                texts.append(getattr(item, "statement", None) or getattr(item, "text", ""))
        return {id for text in texts for id in o.citations(home(theirs, text)[1])}

    def _definitions(self, id: str) -> None:
        """All that an object needs. Those of one reply come together, as they may form a circle."""
        theirs, new = self.theirs, list[o.Definition]()
        needed = definitions_for(theirs, [id])
        for d in (theirs.the(o.Definition, x) for x in needed):
            if problem := problem_in(d):
                # One that is ours again is needed only if an author named it.
                if not self._is_ours(problem) or d.id in self._cited_by_hand(id, *needed):
                    self._notation(problem)
            elif not self._here(d.id) or any(self.key(d.id) == self.key(x.id) for x in new if d.id in x.text):
                self.named[d.id] = self._free_id(d.id)
                self.held.setdefault(self.key(d.id), self.named[d.id])
                new.append(d)
        same = self._is_ours(problem_of(theirs))
        for _, group in groupby(new, lambda d: theirs.born[d.id]):
            # Its id may have been all that named its term.
            together = [replace(d, term=d.term or "; ".join(terms_of(d))) for d in group]
            renamed = (
                replace(d, id=self._id(d.id), text=self._text(d.text), credit=self._renamed(d.credit))
                for d in together
            )
            self._task(together[0].id, BRINGER, *[replace(d, reading=d.reading and same) for d in renamed])
        for d in (theirs.the(o.Definition, x) for x in needed if not problem_in(theirs.get(o.Definition, x))):
            self._keep_terms(d, self.state.the(o.Definition, self._id(d.id)))

    def _keep_terms(self, theirs: o.Definition, ours: o.Definition) -> None:
        """One that names other terms here than there is shown wherever it lies beneath."""
        texts = [note.text for note in self.theirs.notes(theirs.id, "terms")]
        if {*terms_of(theirs)} != {*terms_of(ours)}:
            texts.append(f"In another run it defines: {'; '.join(terms_of(theirs)) or 'no term by name'}.")
        for text in texts:
            if all(note.text != text for note in self.state.notes(ours.id, "terms")):
                self._log(o.Note(Numbering(self.state)(o.Note), ours.id, "terms", text), self.origin.file)

    def _statement(self, item: Named) -> None:
        if self._here(item.id):
            return
        ours = replace(
            item,
            id=self._free_id(item.id),
            statement=self._text(_mentions(self.theirs, item.id, item.statement)),
        )
        if isinstance(ours, o.Claim):
            ours = replace(ours, supersedes=None, credit=self._renamed(ours.credit))
        else:
            ours = replace(
                ours,
                filing=self.key.filing(self.theirs.the(o.Source, item.id)),
                **{
                    name: self._renamed(_mentions(self.theirs, item.id, getattr(ours, name)))
                    for name in CONTEXT_OF_SOURCE
                },
            )
        text = f"Imported from `{item.id}` in {self.origin.file}, whose log had the hash {self.origin.head}."
        self._task(item.id, BRINGER, ours, o.Note(Numbering(self.state)(o.Note), ours.id, "origin", text))
        self.held[self.key(item.id)] = ours.id
        if isinstance(item, o.Source):
            self.cited.setdefault(self.key.statement(item), ours.id)

    def _computation(self, id: str) -> None:
        if self._here(id):
            return
        number = Numbering(self.state)
        ours = self.held[self.key(id)] = number(o.Computation)
        job = self.theirs.the(o.Computation, id)
        self._log(replace(job, id=ours, task=IMPORT, filing=self.key.filing(job)), self._worker(id))
        self._log(replace(self.theirs.on(id, o.Result)[0], id=number(o.Result), on=ours))

    def _cited_works(self, inference: o.Inference) -> str:
        """An audit lets a paper cite freely. Here, what a proof takes from the literature is a source."""
        _, found, works = inference.argument.rpartition(o.CITES)
        if not found or self.theirs.origin[inference.id].role != AUTHOR:
            return ""
        claim = self._id(inference.claim)
        statement = f"Each result that the author's proof of `{claim}` takes from these works, {o.AS_USED}."
        works = o.wording(works.rpartition(")")[0]).replace("[@", "[ @")
        source = o.Source(self._free_id(f"cited-for.{inference.claim}"), statement, works)
        self._task(inference.id, BRINGER, source)
        return taking(source.id)

    def _inference(self, inference: o.Inference) -> None:
        theirs, id = self.theirs, inference.id
        claims = [inference.claim, *map(o.claim_of, theirs.premises[id])]
        # Two claims of one wording are one here, and an argument from one to the other says nothing.
        alike = (o.claim_of(x) for x in theirs.premises[id] if x.startswith(o.NOT) == inference.refutes)
        if self._here(id) or self.key(inference.claim) in map(self.key, alike):
            return
        self._definitions(id)
        for claim in claims:
            self._statement(theirs.the(o.Claim, claim))
        for source in theirs.sources[id]:
            self._statement(theirs.the(o.Source, source))
        for job in theirs.computations[id]:
            self._computation(job)
        argument = self._renamed(inference.argument) + self._cited_works(inference)
        new, credit = Numbering(self.state)(o.Inference), self._renamed(inference.credit)
        self._task(
            id, BRINGER, o.Inference(new, self._id(inference.claim), argument, inference.refutes, credit)
        )
        self.held[self.key(id)] = new

    def _routes(self) -> None:
        """They come without their verdicts, only so that no other answer, and no objection, is overlooked."""
        theirs = self.theirs
        routes = theirs.all(o.Route) if self._is_ours(problem_of(theirs)) else ()
        asked = {o.wording(root.text): root.id for root in self.state.all(o.Root)}
        questions = {r.question: asked.get(o.wording(theirs.the(o.Root, r.question).text)) for r in routes}
        questions[o.ROOT] = o.ROOT
        routes = [route for route in routes if questions.get(route.question)]
        for route in (route for route in routes if route.id in theirs.owed):
            self._definitions(route.conclusion)
            self._statement(theirs.the(o.Claim, route.conclusion))
        for route in routes:
            if self._here(route.conclusion) and not self._here(route.id):
                self._definitions(route.id)
                answer = route.answer and self._renamed(route.answer)
                ours = o.Route(self._free_id(route.id), self._id(route.conclusion), route.stance, answer)
                self._task(route.id, BRINGER, replace(ours, question=questions[route.question] or ""))
                self.held[self.key(route.id)] = ours.id
