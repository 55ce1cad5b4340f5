"""Whether the research is getting anywhere, and when to call for advice."""

from bisect import bisect_right

from albilich.kernel import objects as o
from albilich.kernel.objections import lineage
from albilich.kernel.state import State
from albilich.planning.best import leading
from albilich.planning.contributed import offers
from albilich.planning.frontier import frontier_of
from albilich.planning.history import history_of
from albilich.planning.settings import choices, settings_of


class Progress:
    def __init__(self, state: State) -> None:
        self.state, self.frontier, self.history = state, frontier_of(state), history_of(state)
        established = self._established()
        self.settled = self._settled_under_routes(established)
        steered = [x.id for x in (*state.all(o.Steering)[-1:], *choices(state)[-1:], *state.all(o.Root)[1:])]
        steered += [offer.id for offer in offers(state)[-1:]]
        self._steered = max([self.history.challenged, state.amended, *(state.born[id] for id in steered)])
        last = max([self._steered, *self.settled.values()])
        rounds = [revision for revision in self.history.done["advise", o.ROOT] if revision > last]
        research, settings = self.history.research, settings_of(state)
        self.idle = len(research) - bisect_right(research, max([last, *rounds]))
        """Research tasks since the last progress, steering or advice."""
        self.vain = len(research) - bisect_right(research, last)
        """The same, whatever advice was given."""
        self.stalled = False
        if len(rounds) >= settings.stall_after and self.idle >= settings.patience:
            last = max([last, self._last_built(established), *(established[x] for x in leading(state))])
            # Surprises call the advisor early, and must not end the run early too.
            tried = len(research) - bisect_right(research, last) >= settings.patience * (
                settings.stall_after + 1
            )
            self.stalled = tried and sum(revision > last for revision in rounds) >= settings.stall_after

    def _last_built(self, established: dict[str, int]) -> int:
        """When a lemma of an earlier task was last put to its first use. A theory grows before its route."""
        state, used, last = self.state, set[str](), 0
        for literal in sorted(established, key=established.__getitem__):
            inference = self.frontier.status.proof[literal]
            claims = {state.twins[o.claim_of(premise)][0] for premise in state.premises[inference]}
            if any(state.born[claim] < state.born[inference] for claim in claims - used):
                last = established[literal]
            used |= claims
        return last

    def _established(self) -> dict[str, int]:
        state, when = self.state, dict[str, int]()
        for literal, inference in self.frontier.status.proof.items():
            when[literal] = max(
                [state.accepted[inference], *map(when.__getitem__, state.premises[inference])]
            )
        return when

    def _settled_under_routes(self, when: dict[str, int]) -> dict[str, int]:
        """When each literal that a route leans on was first established, under any id."""
        state = self.state
        first: dict[tuple[str, bool], int] = {}
        for literal, revision in when.items():
            if len(twins := state.twins[o.claim_of(literal)]) > 1:
                key = twins[0], literal.startswith(o.NOT)
                first[key] = min(revision, first.get(key, revision))
        # One more proof of an answer that is integrated already is no progress.
        answered = {
            state.the(o.Route, i.on).position: state.born[i.id] for i in reversed(state.integrations.values())
        }
        routes = [
            r for r in state.all(o.Route) if state.born[r.id] <= answered.get(r.position, state.revision)
        ]
        claims = self.frontier.branch(*(route.id for route in routes if route.id not in state.rejected))
        return {
            literal: first.get((state.twins[claim][0], literal != claim), when[literal])
            for claim in claims
            if (literal := claim if claim in when else o.NOT + claim) in when
        }

    def is_ill_posed(self) -> bool:
        """Whether two workers have said so since the user last spoke, and nobody is trying a route."""
        if self.frontier.live:
            return False
        state = self.state
        notes = (note for note in state.notes(o.ROOT, "ill_posed") if state.born[note.id] > self._steered)
        return len({state.origin[note.id].worker for note in notes}) >= 2

    def refuted(self) -> list[str]:
        """The refutations that have cost a route its conclusion, or a premise."""
        state, frontier = self.state, self.frontier
        lost = [literal for literal in self.settled if literal.startswith(o.NOT)]
        if not lost:
            return []
        routes = [r for r in state.all(o.Route) if r.id not in state.rejected and r.id not in state.paused]
        wanted = {route.conclusion for route in routes}
        for claim in frontier.branch(*wanted):
            wanted.update(p for i in frontier.alive[claim] for p in state.premises[i.id])
        return [literal for literal in lost if o.claim_of(literal) in wanted]

    def triggers(self) -> list[str]:
        """What has happened, since the last advice, that calls for more."""
        state, frontier, history, since = self.state, self.frontier, self.history, self.history.advised
        found: list[str] = []
        if state.applied and state.tasks[next(reversed(state.applied))].duty == "advise":
            return found  # or the routes that came with it could call for more, with no work in between
        if self.idle >= settings_of(state).patience:
            found.append(f"{self.idle} research tasks have brought no progress.")
        for claim in filter(history.failures.__contains__, frontier.leaves):
            rejections = [
                r for c in lineage(state, claim) for r in history.rejections.get(c, ()) if r > since
            ]
            if len(rejections) >= 2:
                found.append(f"{len(rejections)} proofs of `{claim}` have been rejected.")
            routes = frontier.serves[claim]
            if len(routes) >= 2 and max(history.failures[claim][0], state.born[routes[1]]) > since:
                found.append(f"{len(routes)} routes are stuck on `{claim}`.")
        found += [
            f"`{o.claim_of(literal)}`, which a route needed, is refuted."
            for literal in self.refuted()
            if self.settled[literal] > since
        ]
        return found


def progress_of(state: State) -> Progress:
    return state.derived(Progress)
