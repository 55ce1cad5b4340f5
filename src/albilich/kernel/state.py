"""The fold of the log: every object, and indexes of plain facts about them. It holds no status."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from albilich.kernel import objects as o
from albilich.kernel import revising
from albilich.kernel.authority import AUTHOR, CHECKING, PERSON, reviewer_of
from albilich.kernel.events import (
    ASK,
    IMPORT,
    Event,
    Idle,
    Lease,
    Patch,
    Refusal,
    Release,
    Spend,
    Upgrade,
    Usage,
)
from albilich.kernel.objects import wording
from albilich.kernel.terms import terms_of

T = TypeVar("T")
Kind = TypeVar("Kind", bound=o.Object)

REVIEWS = 2
OF = " of "
"""Joins a worker's name to the run that it came from."""


def faults_source(findings: Iterable[o.Object], source: str) -> bool:
    return any(isinstance(x, o.Debt) and (x.kind == "source" or x.on == source) for x in findings)


class State:
    def __init__(self, *, format_1: bool = False) -> None:
        self.format_1 = format_1
        """Whether events are still being validated as they were in format 1."""
        self.upgraded = 0
        """The last revision that was."""
        self.excused: set[str] = set()
        """The routes that were integrated by then, and their steps."""
        self.revision = 0
        self.settings: dict[str, Any] = {}
        self.objects: dict[str, o.Object] = {}
        self.origin: dict[str, Patch] = {}
        self.born: dict[str, int] = {}
        """The revision that added each object."""
        self.age: dict[str, int] = {}
        self.kinds: dict[type, list[Any]] = defaultdict(list)
        self.attached: dict[str, list[o.Attached]] = defaultdict(list)
        """Neither of these holds a direction that was undone."""
        self.undone: dict[str, str] = {}
        """The `Undo` that took each object back."""
        self.versions = [(0, o.ROOT)]
        """From which revision the problem was the root as it was written, or which amendment."""

        self.arguments: dict[str, list[o.Inference]] = defaultdict(list)
        self.premises: dict[str, tuple[str, ...]] = {}
        """The literals that each inference cites."""
        self.sources: dict[str, tuple[str, ...]] = {}
        self.computations: dict[str, tuple[str, ...]] = {}
        self.worded: dict[str, list[str]] = defaultdict(list)
        self.twins: dict[str, list[str]] = {}
        """For each claim or source, all of its kind with its wording."""
        self.sources_worded: dict[str, list[str]] = defaultdict(list)
        self.defined: dict[str, str] = {}
        """The definition with each wording."""
        self.notions: dict[str, tuple[str, ...]] = {}
        """The definitions that each object cites, filled in as they are asked for."""
        self.terms: dict[str, str] = {}
        """The definition of each term. A paper's and another run's claim no term."""
        self.successor: dict[str, str] = {}

        self.acceptors: dict[str, set[str]] = {}
        self.lenient: dict[str, set[str]] = {}
        """Those acceptors who held it only to the standard of an audit, or read an earlier problem."""
        self.acceptances: list[tuple[str, str, bool]] = []
        """What was accepted, by which verdict, and whether leniently, under every version."""
        self.falls: dict[str, set[str]] = defaultdict(set)
        """The verdicts and directions by which each object fell, in force or not."""
        self.rejected: set[str] = set()
        self.retracted: set[str] = set()
        self.owed: dict[str, list[str]] = {}
        """The debts of each object that no review of that object has closed."""
        self.upheld: dict[str, list[str]] = {}
        """For each rejected object, the debts that its reviewer left open."""
        self.closed: dict[str, list[o.Review | o.Integration]] = {}
        """The verdicts that closed each debt, for its owner or for a later attempt."""
        self.closed_aside: dict[str, list[o.Review | o.Integration]] = {}
        """The same under other versions of the problem."""
        self.reopened: dict[str, int] = {}
        """The revision at which each debt was last upheld."""
        self.rounds: Counter[str] = Counter()
        self.deadlocked: dict[str, None] = {}
        self.accepted: dict[str, int] = {}
        """The revision of each object's first acceptance."""
        self.contested: dict[str, None] = {}
        """The first claim of each wording that has had both a proof and a refutation offered."""
        self._refuted_first: dict[str, bool] = {}
        self.standing: dict[str, str] = {}
        """`recalled`, `standard`, `checked` or `granted`, for each source."""
        self.vouchers: dict[str, set[str]] = {}
        """The reviewers who called each source standard."""
        self.doubted: dict[str, set[str]] = {}
        """The first source of each wording that a reviewer would not call so, or that fell, and why."""
        self.integrations: dict[str, o.Integration] = {}
        """Those that succeeded and have not lapsed."""
        self.parts: dict[str, o.Integration] = {}
        """The same for the parts of a long proof before its last."""
        self.paused: dict[str, str] = {}
        """The role that paused each object."""

        self.tasks: dict[str, Lease] = {}
        self.open_tasks: dict[str, Lease] = {}
        self.applied: dict[str, int] = {}
        """The revision that each task's reply made."""
        self.endings: dict[str, Patch | Release] = {}
        self.refusals: dict[str, int] = defaultdict(int)
        self.usage: dict[str, Usage] = defaultdict(Usage)
        self.spent = Usage()
        self.lost = Usage()
        """The part of `spent` that is the worst case of broken requests."""
        self.asked = Usage()
        """What answers to a person's questions took. It is no part of `spent`."""
        self.seconds = 0.0
        """The time during which some task was open."""
        self.clock = 0.0
        self._woke = 0.0
        self._derived: dict[Callable[..., Any], Any] = {}

    def all(self, kind: type[Kind]) -> Sequence[Kind]:
        return self.kinds[kind]

    def get(self, kind: type[Kind], id: str | None) -> Kind | None:
        found = self.objects.get(id or "")
        return found if isinstance(found, kind) else None

    def the(self, kind: type[Kind], id: str) -> Kind:
        found = self.objects[id]
        assert isinstance(found, kind), f"{id} is not a {kind.__name__}"
        return found

    def on(self, id: str, kind: type[Kind]) -> list[Kind]:
        return [item for item in self.attached.get(id, ()) if isinstance(item, kind)]

    def notes(self, id: str, kind: o.NoteKind) -> list[o.Note]:
        return [note for note in self.on(id, o.Note) if note.kind == kind]

    def all_sides(self, claim: str) -> list[o.Inference]:
        """The arguments that bear on a claim: a new id is no escape from a refutation."""
        twins = self.twins[claim]
        return (
            [i for c in twins for i in self.arguments[c]]
            if twins[0] in self.contested
            else self.arguments[claim]
        )

    def lease_of(self, id: str) -> Lease:
        """The task that added this object."""
        return self.tasks[self.origin[id].task or ""]

    def is_imported(self, patch: Patch) -> bool:
        return patch.task is not None and self.tasks[patch.task].duty == IMPORT

    def awaits(self, task: str) -> bool:
        """Whether a reply can still be applied: a lease that has merely expired takes one."""
        ending = self.endings.get(task)
        return task in self.open_tasks or (isinstance(ending, Release) and ending.why == "expired")

    def quotation(self, source: str) -> o.Quotation | None:
        """The one that has not been rejected."""
        return next((q for q in self.on(source, o.Quotation) if q.id not in self.rejected), None)

    def has_review(self, id: str, worker: str, reasoning: str, but: o.Review | None = None) -> bool:
        """A review is known by its author's first name and its words, whichever runs it has been through."""
        return any(
            (self.origin[review.id].worker.partition(OF)[0], review.reasoning)
            == (worker.partition(OF)[0], reasoning)
            for review in self.on(id, o.Review)
            if review is not but
        )

    @property
    def amended(self) -> int:
        """The revision at which the problem last changed."""
        return self.versions[-1][0]

    def version_of(self, id: str) -> str:
        """The version of the problem under which an object was added."""
        return next(version for since, version in reversed(self.versions) if since <= self.born[id])

    def is_current(self, id: str) -> bool:
        """Whether it was added under the problem as it now reads."""
        return not self.amended or self.version_of(id) == self.versions[-1][1]

    def verdicts(self, route: str) -> list[o.Integration]:
        """None on another version of the problem carries over."""
        return [verdict for verdict in self.on(route, o.Integration) if self.is_current(verdict.id)]

    def ask_the_same(self, route: o.Route, other: o.Route) -> bool:
        """A question that is withdrawn and asked again sheds no rival, and no objection."""
        if route.question == other.question:
            return True
        return len({wording(self.the(o.Root, x.question).text) for x in (route, other)}) == 1

    def derived(self, derive: Callable[["State"], T]) -> T:
        """`derive(self)`, computed once for each revision."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        result: T = self._derived[derive]
        return result

    @property
    def reviews(self) -> int:
        """How many workers must accept each inference on a spine."""
        return int(self.settings.get("reviews", REVIEWS))

    def apply(self, event: Event, at: float = 0.0) -> None:
        """Fold in an event that has been validated."""
        # Nobody was working while an abandoned lease waited to expire. Its pieces come just before that.
        if not (isinstance(event, Patch) and event.partial):
            working = any(task.duty != ASK for task in self.open_tasks.values())
            if working and not (isinstance(event, Release) and event.why == "expired"):
                self.seconds += max(0.0, at - self.clock)
            self.clock = at
        match event:
            case Lease():
                self.tasks[event.id] = self.open_tasks[event.id] = event
            case Refusal():
                self.refusals[event.task] += 1
            case Spend() if self.tasks[event.task].duty == ASK:
                self.usage[event.task] += event.usage
                self.asked += event.usage
            case Spend():
                self.usage[event.task] += event.usage
                self.spent += event.usage
                self.lost += event.usage if event.broken else Usage()
            case Idle() if event.until > self._woke:  # each process that slept reports it
                self.seconds = max(0.0, self.seconds - event.until + max(event.since, self._woke))
                self._woke = event.until
            case Patch():
                self._patch(event)
            case Upgrade():
                self.format_1, self.upgraded = False, self.revision
                for id, verdict in self.integrations.items():
                    self.excused.update((verdict.on, *self.lease_of(id).spine))
                self.rounds.clear()
                self.deadlocked.clear()
                self._derived.clear()
        if isinstance(event, Patch | Release) and event.task and not getattr(event, "partial", False):
            self.open_tasks.pop(event.task, None)
            self.endings[event.task] = event

    def _patch(self, patch: Patch) -> None:
        self.revision += 1
        self._derived.clear()
        if patch.task and not patch.partial and self.tasks[patch.task].duty != ASK:
            self.applied[patch.task] = self.revision
        for item in patch.operations:
            self.age[item.id] = len(self.objects)
            self.objects[item.id] = item
            self.origin[item.id] = patch
            self.born[item.id] = self.revision
            self.kinds[type(item)].append(item)
        # A second pass, since an object may cite one that comes later in its patch.
        for item in sorted(patch.operations, key=lambda item: not isinstance(item, o.Claim)):
            if isinstance(item, o.Attached):
                self.attached[item.on].append(item)
                self._attach(item, patch)
            else:
                self._index(item, patch)

    def _index(self, item: o.Object, patch: Patch) -> None:
        match item:
            case o.Claim():
                self.twins[item.id] = self.worded[wording(item.statement)]
                self.twins[item.id].append(item.id)
                if item.supersedes:
                    self.successor[item.supersedes] = item.id
            case o.Inference():
                cited = [(type(self.objects[o.claim_of(c)]), c) for c in o.citations(item.argument)]
                self.premises[item.id] = tuple(c for kind, c in cited if kind is o.Claim)
                self.sources[item.id] = tuple(c for kind, c in cited if kind is o.Source)
                self.computations[item.id] = tuple(c for kind, c in cited if kind is o.Computation)
                self.arguments[item.claim].append(item)
                first = self.twins[item.claim][0]
                if self._refuted_first.setdefault(first, item.refutes) != item.refutes:
                    self.contested[first] = None
            case o.Definition():
                self.defined[wording(item.text)] = item.id
                for term in () if patch.role == AUTHOR or self.is_imported(patch) else terms_of(item):
                    self.terms.setdefault(term, item.id)
            case o.Source():
                self.twins[item.id] = self.sources_worded[wording(item.statement)]
                self.twins[item.id].append(item.id)
                self.standing[item.id] = "recalled"
            case o.Setting():
                self.settings = self.settings | item.values
                self.reassess(*self.standing)
            case o.Amendment():
                revising.amend(self, item)

    def _attach(self, item: o.Attached, patch: Patch) -> None:
        match item:
            case o.Debt():
                self.owed.setdefault(item.on, []).append(item.id)
                # The problem's owner, and a route's own verifier, have the last word on a route.
                if self.get(o.Route, item.on) and patch.role in (PERSON, reviewer_of(self.objects[item.on])):
                    self.fell([item.on] if self.format_1 else self._same_route(item.on), item)
                if item.on in self.standing and patch.role in CHECKING and not self.format_1:
                    self._doubt(item.on, item)
            case o.Review():
                self._review(item, patch)
            case o.Integration(settles=True) if not any(isinstance(x, o.Debt) for x in patch.operations):
                self._integrate(item)
            case o.Lapse():
                del (self.parts if item.on in self.parts else self.integrations)[item.on]
            case o.Steering() | o.Advice():
                self.direct(item)
            case o.Revival():
                self._in_force(self.the(o.Integration, item.on))[item.on] = self.the(o.Integration, item.on)
            case o.Undo():
                revising.undo(self, item)
            case o.Note(kind="doubt"):
                self._doubt(item.on, item)
        target = self.objects[item.on]
        if isinstance(target, o.Source | o.Quotation):
            self.reassess(target.on if isinstance(target, o.Quotation) else target.id)

    def direct(self, item: o.Steering | o.Advice) -> None:
        role = self.origin[item.id].role
        match item.action:
            case "retract":
                same = (self._same_passage, self._same_route, self._same_argument)
                self.fell(ids := [item.on, *(id for find in same for id in find(item.on))], item)
                for id in ids:
                    self.deadlocked.pop(id, None)
            case "grant":
                self.standing[item.on] = "granted"
            case "dismiss":
                del self.deadlocked[item.on], self.rounds[item.on]
            case "pause" | "stop" if self.paused.get(item.on) != PERSON:
                self.paused[item.on] = role
            case "resume" if role == PERSON or self.paused.get(item.on) != PERSON:
                self.paused.pop(item.on, None)

    def fell(self, ids: Iterable[str], cause: o.Object) -> None:
        for id in ids:
            self.falls[id].add(cause.id)
            self.withdraw(id, cause)
            # A source that is no longer assumed has not been found wrong.
            if id in self.standing and isinstance(cause, o.Review | o.Steering):
                self._doubt(id, cause)

    def withdraw(self, id: str, cause: o.Object) -> None:
        judged = isinstance(cause, o.Review) or isinstance(self.objects[id], o.Route | o.Quotation)
        (self.rejected if judged else self.retracted).add(id)

    def _doubt(self, source: str, cause: o.Object) -> None:
        self.doubted.setdefault(self.twins[source][0], set()).add(cause.id)

    def _same_argument(self, id: str) -> list[str]:
        """An import may have brought a copy whose sources are only placed otherwise."""
        if self.format_1 or (own := self.get(o.Inference, id)) is None:
            return []

        def said(inference: o.Inference) -> tuple[object, ...]:
            sources = (self.the(o.Source, id) for id in self.sources[inference.id])
            context = [(wording(source.hypotheses), wording(source.notation)) for source in sources]
            return inference.refutes, o.spelt_out(inference, self.objects), context

        others = [i for claim in self.twins[own.claim] for i in self.arguments[claim] if i is not own]
        return [other.id for other in others if said(other) == said(own)]

    def _same_route(self, id: str) -> list[str]:
        if (own := self.get(o.Route, id)) is None:
            return []
        twins = self.twins[own.conclusion]
        return [r.id for r in self.all(o.Route) if r.position == own.position and r.conclusion in twins]

    def _same_passage(self, id: str) -> list[str]:
        """For a quotation, all that offer its passage for a source in the same words."""
        if (own := self.get(o.Quotation, id)) is None:
            return []
        found = (q for twin in self.twins[own.on] for q in self.on(twin, o.Quotation))
        return [q.id for q in found if (q.digest, q.passage) == (own.digest, own.passage)]

    def _review(self, review: o.Review, patch: Patch) -> None:
        view = self.lease_of(review.id).view
        if review.verdict == "reject":
            self.fell((review.on, *self._same_passage(review.on), *self._same_argument(review.on)), review)
            left_open = [id for id in self.lease_of(review.id).debts if id not in review.closes]
            for id in () if self.format_1 else left_open:
                self._reopen(self.the(o.Debt, id))
            self.upheld.setdefault(review.on, []).extend(left_open)
            if implication := self.get(o.Integration, review.on):
                self.fell(self._same_route(implication.on), review)
        elif self.is_imported(patch) and self.has_review(review.on, patch.worker, review.reasoning, review):
            return
        else:
            self._accept(review, view.lenient if view else self._is_a_papers(review.on))
            # In format 1, the verdict on a quotation was on its source.
            quotation = None if view else self.quotation(review.on)
            if quotation and self.born[quotation.id] <= patch.base:
                self._record(quotation.id, review.id, False)
        for source in view.asked if view else ():
            if source in review.standard:
                self.vouchers.setdefault(source, set()).add(patch.worker)
            # One who rejects the argument for another reason need not have looked at its sources.
            elif review.verdict == "accept" or faults_source(patch.operations, source):
                self._doubt(source, review)
            self.reassess(source)

    def _reopen(self, debt: o.Debt) -> None:
        """One reviewer may uphold what another has dismissed meanwhile."""
        self.reopened[debt.id] = self.revision
        if self.undone.pop(debt.id, None):
            self.attached[debt.on].append(debt)
        if debt.id not in self.owed.get(debt.on, ()):
            self.owed.setdefault(debt.on, []).append(debt.id)
            if others := [verdict for verdict in self.closed.pop(debt.id, ()) if verdict.on != debt.on]:
                self.closed[debt.id] = others

    def _is_a_papers(self, id: str) -> bool:
        """For a review of format 1, which did not record its standard."""
        inference, patch = self.get(o.Inference, id), self.origin[id]
        return patch.role == AUTHOR or bool(
            inference and self.is_imported(patch) and o.AUTHORS_PROOF in inference.argument
        )

    def _in_force(self, verdict: o.Integration) -> dict[str, o.Integration]:
        lease = self.lease_of(verdict.id)
        return self.parts if lease.view and lease.spine[-1] not in lease.view.steps else self.integrations

    def _integrate(self, verdict: o.Integration) -> None:
        self._in_force(verdict)[verdict.id] = verdict
        if verdict.id in self.integrations:
            self._accept(verdict, False)

    def count(self, id: str, verdict: str, lenient: bool) -> None:
        """Make a verdict's author an acceptor of this."""
        self.acceptors.setdefault(id, set()).add(worker := self.origin[verdict].worker)
        if lenient:
            self.lenient.setdefault(id, set()).add(worker)

    def _record(self, id: str, verdict: str, lenient: bool) -> None:
        self.acceptances.append((id, verdict, lenient))
        self.count(id, verdict, lenient)

    def _accept(self, verdict: o.Review | o.Integration, lenient: bool) -> None:
        id = verdict.on
        earlier = ((x, side.get(x, ())) for side in (self.closed, self.closed_aside) for x in verdict.closes)
        heard = {debt for debt, verdicts in earlier if any(x.on == id for x in verdicts)}
        again = id in self.accepted and not heard.issuperset(verdict.closes)
        self.accepted.setdefault(id, self.revision)
        self._record(id, verdict.id, lenient)
        for debt in verdict.closes:
            self.closed.setdefault(debt, []).append(verdict)
        own = self.owed.pop(id, [])
        if left := [debt for debt in own if debt not in verdict.closes]:
            self.owed[id] = left
        if again or {*own} - {*left} - heard:
            self.rounds[id] += 1
            if self.rounds[id] >= revising.ROUNDS:
                self.deadlocked[id] = None

    def reassess(self, *sources: str) -> None:
        """Bring the standing of these sources, and of those with their wording, up to date."""
        for source in sources:
            twins = self.twins[source]
            live = {id: quotation.id for id in twins if (quotation := self.quotation(id))}
            # Whoever rules on a challenge to a quotation may yet fault the source.
            doubted = twins[0] in self.doubted or any(map(self.is_blocked, live.values()))
            for id in (id for id in twins if self.standing[id] != "granted"):
                quoted = live.get(id) in self.acceptors
                quoted = quoted and not any(map(self.is_blocked, self._same_passage(live[id])))
                known = not doubted and len(self.vouchers.get(id, ())) >= max(REVIEWS, self.reviews)
                self.standing[id] = "checked" if quoted else "standard" if known else "recalled"

    def is_blocked(self, id: str) -> bool:
        """Whether an objection to it is open, was upheld, or waits for the user."""
        return id in self.owed or id in self.rejected or id in self.retracted or id in self.deadlocked
