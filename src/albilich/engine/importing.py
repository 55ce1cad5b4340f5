"""Bringing another run's results into this one.

Each object and review goes through the kernel again under its author's name, so it arrives with the standing
that it had and no more. What was granted there is only recalled here: it was that problem's assumption.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from msgspec.structs import replace

from albilich.engine.check import check
from albilich.engine.run import Run
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import HARNESS, reviewer_of
from albilich.kernel.commit import Numbering
from albilich.kernel.events import Lease, Patch
from albilich.kernel.outcome import waiting_refutations
from albilich.kernel.reviews import barred_workers, debts_to_rule_on
from albilich.kernel.state import State, wording
from albilich.kernel.status import derive, status_of, withdrawn
from albilich.planning.history import IMPORT
from albilich.roles.describe import definitions_in

Named = o.Definition | o.Claim | o.Source


def _sound(state: State) -> list[o.Inference]:
    """The chosen proofs, premises first, without any that contrary evidence still hangs over."""
    chosen = tuple(status_of(state).proof.values())
    doubted = {state.the(o.Inference, id).claim for id in waiting_refutations(state, chosen)}
    proof, _ = derive(state, (state.the(o.Inference, id) for id in chosen), barred=doubted)
    return [state.the(o.Inference, id) for id in proof.values()]


def _words(item: Named) -> str:
    return item.text if isinstance(item, o.Definition) else item.statement


class _Import:
    def __init__(self, run: Run, state: State, other: Run, theirs: State) -> None:
        self.run, self.state, self.other, self.theirs = run, state, other, theirs
        self.name = re.sub(r"[^A-Za-z0-9]+", "-", other.store.path.stem).strip("-")[:24] or "run"
        self.ids: dict[str, str] = {}
        self.notation = ""

    def _task(self, id: str, role: str, target: str, *operations: o.Operation) -> None:
        """Add these on behalf of whoever made `id` in the other run."""
        state, origin = self.state, self.theirs.origin[id]
        model = self.theirs.lease_of(id).model if origin.task else None
        task, worker = f"task-{len(state.tasks) + 1}", self._worker(id)
        self.run.store.commit(Lease(task, "", role, IMPORT, target, worker, state.revision, model=model))
        self.run.store.commit(Patch(role, worker, state.revision, operations, task))

    def _worker(self, id: str) -> str:
        """A built-in worker's name is unique only in its own run. An outside worker is the same in both."""
        origin = self.theirs.origin[id]
        built_in = origin.task and self.theirs.lease_of(id).model
        return f"{origin.worker} of {self.name}" if built_in else origin.worker

    def _renamed(self, text: str) -> str:
        def citation(match: re.Match[str]) -> str:
            id = o.claim_of(match[1])
            return f"[@{match[1].removesuffix(id)}{self.ids.get(id, id)}]"

        return o.CITATION.sub(citation, text)

    def _free_id(self, id: str) -> str:
        stem = f"{self.name}.{id}"[:74]
        candidates = (stem if n == 1 else f"{stem}.{n}" for n in count(1))
        return next(x for x in candidates if x not in self.state.objects and x not in self.ids.values())

    def _on_file(self, item: Named) -> str | None:
        """An object of ours that says the same, so that importing twice adds nothing."""
        same = (x.id for x in self.state.all(type(item)) if wording(_words(x)) == wording(_words(item)))
        return next(same, None)

    def _add(self, id: str, item: Named, *more: o.Operation) -> bool:
        found = self._on_file(item)
        self.ids[id] = found or item.id
        if not found:
            store = self.other.store
            text = f"Imported from `{id}` in {store.path.name}, whose log had the hash {store.head}."
            note = o.Note(Numbering(self.state)(o.Note), item.id, "origin", text)
            self._task(id, "researcher", o.ROOT, item, note, *more)
        return not found

    def _definitions(self, texts: Iterable[str]) -> None:
        """Together, since definitions may cite each other in a circle."""
        new = [d for d in definitions_in(self.theirs, texts) if d.id not in self.ids]
        for d in new:
            twin = self._on_file(replace(d, text=self._renamed(d.text) + self.notation))
            self.ids[d.id] = twin or self._free_id(d.id)
        added = [o.Definition(self.ids[d.id], self._renamed(d.text) + self.notation) for d in new]
        if added := [d for d in added if d.id not in self.state.objects]:
            self._task(new[0].id, "researcher", o.ROOT, *added)

    def _statement(self, item: o.Claim | o.Source) -> None:
        if item.id in self.ids:
            return
        self._definitions([item.statement])
        ours = replace(
            item, id=self._free_id(item.id), statement=self._renamed(item.statement) + self.notation
        )
        if isinstance(ours, o.Claim):
            self._add(item.id, replace(ours, supersedes=None))
        elif self._add(item.id, ours) and self.theirs.standing[item.id] == "checked":
            [quotation] = self.theirs.on(item.id, o.Quotation)
            document = self.run.toolbox.library.add(self.other.toolbox.library.get(quotation.document))
            id = Numbering(self.state)(o.Quotation)
            self._task(
                quotation.id, "literature", o.ROOT, replace(quotation, id=id, on=ours.id, document=document)
            )
            self._reviews(item.id, ours.id, since=self.theirs.born[quotation.id])

    def _computation(self, id: str) -> None:
        if id in self.ids:
            return
        job, [result] = self.theirs.the(o.Computation, id), self.theirs.on(id, o.Result)
        for ours in self.state.all(o.Computation):
            if replace(ours, id=id, task=job.task) == job:
                self.ids[id] = ours.id
                return
        number, [rerun] = Numbering(self.state), self.theirs.on(id, o.Rerun)
        new = self.ids[id] = number(o.Computation)
        for output in (result.output, rerun.output):
            self.run.store.put(self.other.store.text(output))
        for item in (
            replace(job, id=new, task=IMPORT),
            replace(result, id=number(o.Result), on=new),
            replace(rerun, id=number(o.Rerun), on=new),
        ):
            self.run.store.commit(Patch(HARNESS, HARNESS, self.state.revision, (item,)))

    def _reviews(self, theirs: str, ours: str, since: int = 0) -> None:
        state = self.state
        # Objections raised in this run were never put to those reviewers, so ours must rule on them.
        if withdrawn(state, ours) or debts_to_rule_on(state, ours):
            return
        for review in self.theirs.on(theirs, o.Review):
            if self.theirs.origin[review.id].base >= since and self._worker(review.id) not in barred_workers(
                state, ours, ()
            ):
                again = o.Review(Numbering(state)(o.Review), ours, "accept", review.reasoning)
                self._task(review.id, reviewer_of(state.objects[ours]) or "", ours, again)

    def _inference(self, inference: o.Inference) -> None:
        theirs = self.theirs
        self._definitions([inference.argument])
        for id in (inference.claim, *theirs.sources[inference.id]):
            self._statement(theirs.get(o.Claim, id) or theirs.the(o.Source, id))
        for id in theirs.computations[inference.id]:
            self._computation(id)
        id, claim = Numbering(self.state)(o.Inference), self.ids[inference.claim]
        ours = replace(inference, id=id, claim=claim, argument=self._renamed(inference.argument))
        on_file = [i.id for i in self.state.arguments[claim] if replace(i, id=id) == ours]
        if not on_file:
            self._task(inference.id, "researcher", o.ROOT, ours)
        self._reviews(inference.id, on_file[0] if on_file else id)

    def claims(self) -> Iterator[str]:
        problem, inferences = self.theirs.the(o.Root, o.ROOT).text, _sound(self.theirs)
        if inferences and wording(problem) != wording(self.state.the(o.Root, o.ROOT).text):
            # Their claims may use their problem's notation, which ours may use for something else.
            text = "The notation of this earlier problem. Nothing in it is asserted.\n\n" + problem.replace(
                "[@", "[ @"
            )
            self._add(o.ROOT, o.Definition(self._free_id("notation"), text))
            self.notation = (
                f"\n\n(In the notation of [@{self.ids[o.ROOT]}], not that of the present problem.)"
            )
        for inference in inferences:
            self._inference(inference)
            yield self.ids[inference.claim]


def import_run(run: Run, other: Run) -> list[str]:
    """Gives the ids that the claims have here. All of it lands, or none."""
    theirs = check(other)
    try:
        with run.store.writing() as state:
            return list(_Import(run, state, other, theirs).claims())
    except Rejected as error:
        raise AlbilichError(f"{other.store.path} cannot be imported: {error}") from error
