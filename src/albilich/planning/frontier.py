"""Which open claims are worth work, and for which routes."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING
from albilich.kernel.outcome import is_live, verdicts_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen, reach, status_of
from albilich.planning.history import history_of
from albilich.planning.settings import settings_of


class Frontier:
    def __init__(self, state: State) -> None:
        self.state = state
        self.status = status = status_of(state)
        settled = {o.claim_of(literal) for literal in status.proof} | status.disputed
        self.open = {
            c.id: None for c in state.all(o.Claim) if c.id not in settled and c.id not in state.successor
        }
        """Claims that are neither settled nor superseded."""
        self.waiting: list[o.Inference] = []
        """Inferences that neither stand nor have fallen."""
        self.fallen: list[o.Inference] = []
        self.alive: dict[str, list[o.Inference]] = defaultdict(list)
        self.needs: dict[str, list[str]] = defaultdict(list)
        """For each open claim, the claims cited by those of its inferences that have not fallen."""
        history = history_of(state)
        self.depth, self._cites = history.depth, history.under
        for inference in state.all(o.Inference):
            if inference.id not in status.steps:
                if fallen(state, inference.id):
                    self.fallen.append(inference)
                    continue
                self.waiting.append(inference)
            if inference.claim in self.open:
                self.alive[inference.claim].append(inference)
                # Most claims have one argument, whose list then serves as it is.
                cited, others = history.cited[inference.id], self.needs.get(inference.claim)
                self.needs[inference.claim] = others + cited if others else cited

        self.parked = self._parked()
        """The parked claims that nothing has called on."""
        self.resting = set(state.paused) | self._over_budget()
        self.live = [r for r in state.all(o.Route) if is_live(state, status, r) and r.id not in self.resting]
        if len(state.all(o.Root)) > 1:  # no more work goes to the questions that have their answers
            self.live = [r for r in self.live if not verdicts_of(state)[r.question].integration]
        self.serves: dict[str, list[str]] = defaultdict(list)
        """The live routes that need each claim."""
        for route in self.live:
            for claim in self.branch(route.id):
                self.serves[claim].append(route.id)
        self.reachable = self._reachable()

    def top(self, id: str) -> str:
        """A route stands for its conclusion."""
        return route.conclusion if (route := self.state.get(o.Route, id)) else id

    def branch(self, *ids: str) -> dict[str, None]:
        """The claims under these routes or claims, down to the first settled ones."""
        return reach(map(self.top, ids), self.needs.__getitem__)

    def above(self, claim: str | None) -> list[str]:
        """All that a task on this claim serves, nearest first: claims, routes, questions and the root."""
        claims = reach([claim] if claim else [], self._needed_by)
        routes = [route for route in self.state.all(o.Route) if route.conclusion in claims]
        further = {route.question: None for route in routes if route.question != o.ROOT}
        return [*claims, *(route.id for route in routes), *further, o.ROOT]

    def _needed_by(self, claim: str) -> list[str]:
        return [user for user in history_of(self.state).over[claim] if claim in self.needs[user]]

    def tasks_in(self, id: str, since: int = 0) -> list[str]:
        """The tasks that have been spent on a route or a claim, or on anything cited under it."""
        claims = reach([self.top(id)], self._cites.__getitem__)
        return [t.id for t in self.state.tasks.values() if t.claim in claims and t.base >= since]

    def _parked(self) -> set[str]:
        state = self.state
        parked = {c.id for c in state.all(o.Claim) if c.parked and len(state.twins[c.id]) == 1}
        if not parked:
            return parked
        called = [route.conclusion for route in state.all(o.Route)]
        called += [note.on for note in state.all(o.Note) if note.kind == "best"]
        called += [x.on for x in state.all(o.Advice) if x.action in ("prioritise", "resume")]
        called += [x.on for x in state.all(o.Steering) if x.action in ("hint", "focus", "resume")]
        for inference in state.all(o.Inference):
            # A proof that came with a parked claim waits, and any other argument is worth its review.
            news = inference.refutes or state.born[inference.id] > state.born[inference.claim]
            if inference.claim not in parked or (news and not fallen(state, inference.id)):
                called.append(inference.claim)
        return parked - reach(called, self._cites.__getitem__).keys()

    def _over_budget(self) -> set[str]:
        state = self.state
        latest = {a.on: a for a in state.all(o.Advice) if a.action in ("budget", "resume")}
        return {
            id
            for id, advice in latest.items()
            if advice.tasks is not None
            and advice.tasks
            <= sum(
                task in state.applied and state.tasks[task].role not in CHECKING
                for task in self.tasks_in(id, state.born[advice.id])
            )
        }

    def _reachable(self) -> dict[str, None]:
        """The open claims that are not reached only through closed ones."""
        active = {claim: None for claim in self.open if not (claim in self.resting or claim in self.parked)}
        closed = [claim.id for claim in self.state.all(o.Claim) if claim.id not in active]
        routes = [route.conclusion for route in self.state.all(o.Route)]
        owned = reach(routes + closed, self._cites.__getitem__)
        tops = [route.conclusion for route in self.live] + [claim for claim in active if claim not in owned]
        # Each result of a paper matters for itself, whatever becomes of those that use it.
        tops += [place.on for place in self.state.all(o.Place) if place.on in active]

        def step(claim: str) -> Iterable[str]:
            return self._cites[claim] if claim in active else ()

        return {claim: None for claim in reach(tops, step) if claim in active}

    @cached_property
    def leaves(self) -> list[str]:
        """The reachable claims with no argument on file that could still succeed."""
        state, proof, limit = self.state, self.status.proof, settings_of(self.state).max_depth
        workable = {c for c in self.open if self.depth[c] <= limit or self.alive[c]}
        missing: dict[str, int] = {}
        users: dict[str, list[o.Inference]] = defaultdict(list)
        bare, ready = [], []
        for claim in workable:
            hopeful = False
            for inference in self.alive[claim]:
                needed = {o.claim_of(p) for p in state.premises[inference.id] if p not in proof}
                if needed <= workable:
                    hopeful, missing[inference.id] = True, len(needed)
                    for other in needed:
                        users[other].append(inference)
                    if not needed:
                        ready.append(claim)
            if not hopeful and self.depth[claim] <= limit:
                bare.append(claim)

        def unlock(claim: str) -> Iterable[str]:
            for inference in users[claim]:
                missing[inference.id] -= 1
                if not missing[inference.id]:
                    yield inference.claim

        # What would follow if every bare claim were settled. The rest leads only to a cycle.
        covered = reach(bare + ready, unlock).keys() - set(bare)
        return [claim for claim in self.reachable if claim not in covered and self.depth[claim] <= limit]


def frontier_of(state: State) -> Frontier:
    return state.derived(Frontier)
