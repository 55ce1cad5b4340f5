"""What is proved. Derived from the state on demand, and never stored."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from albilich.kernel import objects as o
from albilich.kernel.lean import is_sound
from albilich.kernel.state import State

_NONE = frozenset[str]()


def reach(start: Iterable[str], step: Callable[[str], Iterable[str]]) -> dict[str, None]:
    """Everything reachable from `start`, nearest first. Iterative: a chain may be very deep."""
    seen = dict.fromkeys(start)
    queue = list(seen)
    for node in queue:
        for other in step(node):
            if other not in seen:
                seen[other] = None
                queue.append(other)
    return seen


def withdrawn(state: State, id: str) -> bool:
    return id in state.rejected or id in state.retracted


def is_unassumed(state: State, id: str) -> bool:
    """Whether it is withdrawn only because the user no longer assumes it. Nobody has found it wrong."""
    causes = (state.objects[cause] for cause in state.falls.get(id, ()) if cause not in state.undone)
    return withdrawn(state, id) and all(isinstance(cause, o.Undo | o.Amendment) for cause in causes)


def stands(state: State, inference: str) -> bool:
    if inference not in state.acceptors or state.is_blocked(inference):
        return False
    sources = state.sources[inference]
    return not sources or not any(map(state.is_blocked, sources))


def is_faithful(state: State, formalization: str) -> bool:
    return formalization in state.acceptors and not state.is_blocked(formalization)


def faithful_statement(state: State, claim: str) -> o.Formalization | None:
    return next((f for f in state.on(claim, o.Formalization) if is_faithful(state, f.id)), None)


def fallen(state: State, inference: str) -> bool:
    """Whether it can never stand. One that neither stands nor has fallen waits for a review."""
    if withdrawn(state, inference):
        return True
    sources, jobs = state.sources[inference], state.computations[inference]
    return bool(sources or jobs) and (
        any(withdrawn(state, source) for source in sources)
        or any(not rerun.reproduced for job in jobs for rerun in state.on(job, o.Rerun))
    )


def inferences_under(state: State, claims: Iterable[str]) -> list[o.Inference]:
    """All that the status of these claims can depend on."""

    def cited(claim: str) -> Iterable[str]:
        return (o.claim_of(x) for i in state.all_sides(claim) for x in (i.claim, *state.premises[i.id]))

    return [inference for claim in reach(claims, cited) for inference in state.arguments[claim]]


def recalled(state: State, inferences: Iterable[str]) -> list[str]:
    return sorted({s for i in inferences for s in state.sources[i] if state.standing[s] == "recalled"})


def derive(
    state: State, inferences: Iterable[o.Inference], barred: Collection[str] = ()
) -> tuple[dict[str, str], dict[str, frozenset[str]]]:
    """The least fixed point, so that a circle supports nothing.

    Gives each derivable literal's chosen inference, premises first, and the recalled sources under it.
    The choice is an inference that rests on no recalled source if there is one, and then the oldest.
    """
    proof: dict[str, str] = {}
    rests_on: dict[str, frozenset[str]] = {}
    missing: dict[str, int] = {}
    waiting: dict[str, list[o.Inference]] = defaultdict(list)
    ready: list[tuple[bool, int, frozenset[str], o.Inference]] = []

    def offer(inference: o.Inference) -> None:
        sources = _NONE
        if state.standing:
            own = recalled(state, [inference.id]) if state.sources[inference.id] else ()
            sources = sources.union(own, *map(rests_on.__getitem__, state.premises[inference.id]))
        heapq.heappush(ready, (bool(sources), state.age[inference.id], sources, inference))

    for inference in inferences:
        premises = state.premises[inference.id]
        missing[inference.id] = len(premises)
        for premise in premises:
            waiting[premise].append(inference)
        if not premises:
            offer(inference)
    while ready:
        _, _, sources, inference = heapq.heappop(ready)
        literal = inference.conclusion
        if literal in proof or inference.claim in barred:
            continue
        proof[literal], rests_on[literal] = inference.id, sources
        for user in waiting[literal]:
            missing[user.id] -= 1
            if not missing[user.id]:
                offer(user)
    return proof, rests_on


class Status:
    """The status of every claim, or of those `under` some claims, or only by the arguments `among` some."""

    def __init__(
        self, state: State, under: Iterable[str] | None = None, among: Iterable[o.Inference] | None = None
    ) -> None:
        self._state = state
        inferences = state.all(o.Inference) if among is None else among
        inferences = inferences if under is None else inferences_under(state, under)
        self.steps = {i.id: i for i in inferences if stands(state, i.id)}
        self.first_pass, self.rests_on = derive(state, self.steps.values())
        self.proof = self.first_pass
        self.disputed = {
            claim
            for twins in map(state.twins.__getitem__, state.contested)
            if all(any(sign + twin in self.proof for twin in twins) for sign in ("", o.NOT))
            for claim in twins
        }
        if self.disputed:
            self.proof, self.rests_on = derive(state, self.steps.values(), barred=self.disputed)

    @cached_property
    def formal(self) -> dict[str, o.Certificate]:
        """Faithful formalizations of verified claims that Lean derives from such alone, premises first."""
        state, found = self._state, dict[str, o.Certificate]()
        waiting = [
            certificate
            for certificate in state.all(o.Certificate)
            if is_sound(certificate.version)
            and is_faithful(state, certificate.on)
            and state.the(o.Formalization, certificate.on).on in self.proof
        ]
        while ready := [c for c in waiting if c.on not in found and all(p in found for p in c.premises)]:
            found |= {certificate.on: certificate for certificate in ready}
        return found

    def certificate(self, claim: str) -> o.Certificate | None:
        statements = self._state.on(claim, o.Formalization) if self.formal else ()
        return next((self.formal[f.id] for f in statements if f.id in self.formal), None)

    def of(self, claim: str) -> str:
        if claim in self.proof:
            return "formally_verified" if self.certificate(claim) else "informally_verified"
        if o.NOT + claim in self.proof:
            return "refuted"
        return "disputed" if claim in self.disputed else "open"

    def is_superseded(self, claim: str) -> bool:
        """A claim that is verified after all has outlived its successor's correction."""
        return claim in self._state.successor and claim not in self.proof

    def conditional_on(self, claim: str) -> list[str]:
        return sorted(self.rests_on.get(claim) or self.rests_on.get(o.NOT + claim) or ())

    def spine(self, *literals: str) -> tuple[str, ...]:
        """The chosen inferences under these derived literals, each after its premises."""
        needed = reach(literals, lambda literal: self._state.premises[self.proof[literal]])
        return tuple(inference for literal, inference in self.proof.items() if literal in needed)


def status_of(state: State) -> Status:
    return state.derived(Status)
