"""How the research is going: failures, progress, and when to call the advisor."""

from collections import Counter, defaultdict

from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.reviews import lineage
from albilich.kernel.state import State, wording
from albilich.planning.frontier import frontier_of
from albilich.planning.settings import settings_of

RESEARCH = ("route", "prove", "approach", "stress")
"""The duties that count against the advisor's patience."""


class Progress:
    def __init__(self, state: State) -> None:
        self.state, self.frontier = state, frontier_of(state)
        self.done: dict[tuple[str, str], list[int]] = defaultdict(list)
        """When each duty was done on each target."""
        self.attempts: Counter[tuple[str, str]] = Counter()
        """How often each research role has worked on each claim."""
        self.failures: dict[str, list[int]] = defaultdict(list)
        """When each claim was attempted in vain."""
        self.rejections: dict[str, list[int]] = defaultdict(list)
        research, self.advised = [], 0
        for id, revision in state.applied.items():
            task = state.tasks[id]
            self.done[task.duty, task.target].append(revision)
            if task.duty in RESEARCH:
                research.append(revision)
                self.attempts[task.role, task.claim or task.target] += 1
            if task.duty == "advise":
                self.advised = task.base
            if task.duty in ("prove", "approach") and task.claim:
                argued = any(state.born[i.id] == revision for i in state.arguments[task.claim])
                self.failures[task.claim] += [] if argued else [revision]
        for inference in self.frontier.fallen:
            if not inference.refutes:
                revision = max(state.born[x.id] for x in (inference, *state.on(inference.id, o.Object)))
                self.failures[inference.claim].append(revision)
                self.rejections[inference.claim].append(revision)

        self.settled = self._settled_under_routes()
        steered = [x.id for x in (*state.all(o.Steering), *state.all(o.Setting))]
        steered += [debt.id for debt in state.all(o.Debt) if state.origin[debt.id].role == PERSON]
        last = max([0, *self.settled.values(), *(state.born[id] for id in steered)])
        rounds = [revision for revision in self.done["advise", o.ROOT] if revision > last]
        self.idle = sum(revision > max([last, *rounds[-1:]]) for revision in research)
        """Research tasks since the last progress, steering or advice."""
        settings = settings_of(state)
        self.stalled = len(rounds) >= settings.stall_after and self.idle >= settings.patience

    def _settled_under_routes(self) -> dict[str, int]:
        """When each literal that a route leans on was first established, in any wording's claim."""
        state, when = self.state, dict[str, int]()
        for literal, inference in self.frontier.status.proof.items():
            when[literal] = max([state.accepted[inference], *(when[p] for p in state.premises[inference])])
        settled = {}
        for claim in self.frontier.branch(*(r.id for r in state.all(o.Route) if r.id not in state.owed)):
            sign = "" if claim in when else o.NOT
            if sign + claim in when:
                twins = state.twins[wording(state.the(o.Claim, claim).statement)]
                settled[sign + claim] = min(when[sign + twin] for twin in twins if sign + twin in when)
        return settled

    def refuted(self) -> list[str]:
        """The refutations that have cost a route its conclusion, or a premise."""
        state, frontier = self.state, self.frontier
        lost = [literal for literal in self.settled if literal.startswith(o.NOT)]
        if not lost:
            return []
        routes = [r for r in state.all(o.Route) if r.id not in state.owed and r.id not in state.paused]
        wanted = {route.conclusion for route in routes}
        for claim in frontier.branch(*wanted):
            wanted.update(p for i in frontier.alive[claim] for p in state.premises[i.id])
        return [literal for literal in lost if o.claim_of(literal) in wanted]

    def triggers(self) -> list[str]:
        """What has happened, since the advisor last looked, that calls for it."""
        state, frontier, since = self.state, self.frontier, self.advised
        found = []
        if self.idle >= settings_of(state).patience:
            found.append(f"{self.idle} research tasks have brought no progress.")
        for claim, failures in self.failures.items():
            if not failures or claim not in frontier.reachable:
                continue
            rejections = [r for c in lineage(state, claim) for r in self.rejections.get(c, ()) if r > since]
            if len(rejections) >= 2:
                found.append(f"{len(rejections)} proofs of `{claim}` have been rejected.")
            routes = frontier.serves[claim]
            if len(routes) >= 2 and max(min(failures), state.born[routes[1]]) > since:
                found.append(f"{len(routes)} routes are stuck on `{claim}`.")
        found += [
            f"`{o.claim_of(literal)}`, which a route needed, is refuted."
            for literal in self.refuted()
            if self.settled[literal] > since
        ]
        return found


def progress_of(state: State) -> Progress:
    return state.derived(Progress)
