"""The fold of the log: every object, and indexes of plain facts about them. It holds no status."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from albilich.kernel import objects as o
from albilich.kernel.authority import PERSON
from albilich.kernel.events import Event, Lease, Patch, Refusal, Release, Spend, Usage

T = TypeVar("T")
Kind = TypeVar("Kind", bound=o.Object)

REVIEWS = 2


def wording(text: str) -> str:
    """Texts are the same only if they differ in nothing but white space."""
    return " ".join(text.split())


class State:
    def __init__(self) -> None:
        self.revision = 0
        self.settings: dict[str, Any] = {}
        self.objects: dict[str, o.Object] = {}
        self.origin: dict[str, Patch] = {}
        self.born: dict[str, int] = {}
        """The revision that added each object."""
        self.age: dict[str, int] = {}
        self._kinds: dict[type, list[Any]] = defaultdict(list)
        self._attached: dict[str, list[o.Attached]] = defaultdict(list)

        self.arguments: dict[str, list[o.Inference]] = defaultdict(list)
        self.premises: dict[str, tuple[str, ...]] = {}
        """The literals that each inference cites."""
        self.sources: dict[str, tuple[str, ...]] = {}
        self.computations: dict[str, tuple[str, ...]] = {}
        self.worded: dict[str, list[str]] = defaultdict(list)
        self.twins: dict[str, list[str]] = {}
        """For each claim, all with its wording."""
        self.defined: dict[str, str] = {}
        """The definition with each wording."""
        self.successor: dict[str, str] = {}

        self.acceptors: dict[str, set[str]] = {}
        self.rejected: set[str] = set()
        self.retracted: set[str] = set()
        self.owed: dict[str, list[str]] = {}
        """The open debts of each object that has any."""
        self.accepted: dict[str, int] = {}
        """The revision of each object's first acceptance."""
        self.contested: dict[str, None] = {}
        """The first claim of each wording that has had both a proof and a refutation offered."""
        self._refuted_first: dict[str, bool] = {}
        self.standing: dict[str, str] = {}
        """`recalled`, `checked` or `granted`, for each source."""
        self.integrations: dict[str, o.Integration] = {}
        """Those that succeeded and have not lapsed."""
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
        self.seconds = 0.0
        """The time during which some task was open."""
        self.clock = 0.0
        self._derived: dict[Callable[..., Any], Any] = {}

    def all(self, kind: type[Kind]) -> Sequence[Kind]:
        return self._kinds[kind]

    def get(self, kind: type[Kind], id: str | None) -> Kind | None:
        found = self.objects.get(id or "")
        return found if isinstance(found, kind) else None

    def the(self, kind: type[Kind], id: str) -> Kind:
        found = self.objects[id]
        assert isinstance(found, kind), f"{id} is not a {kind.__name__}"
        return found

    def on(self, id: str, kind: type[Kind]) -> list[Kind]:
        return [item for item in self._attached.get(id, ()) if isinstance(item, kind)]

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
        # Nobody was working while an abandoned lease waited to expire.
        if self.open_tasks and not (isinstance(event, Release) and event.why == "expired"):
            self.seconds += max(0.0, at - self.clock)
        self.clock = at
        match event:
            case Lease():
                self.tasks[event.id] = self.open_tasks[event.id] = event
            case Refusal():
                self.refusals[event.task] += 1
            case Spend():
                self.usage[event.task] += event.usage
                self.spent += event.usage
            case Patch():
                self._patch(event)
        if isinstance(event, Patch | Release) and event.task:
            del self.open_tasks[event.task]
            self.endings[event.task] = event

    def _patch(self, patch: Patch) -> None:
        self.revision += 1
        self._derived.clear()
        if patch.task:
            self.applied[patch.task] = self.revision
        for item in patch.operations:
            self.age[item.id] = len(self.objects)
            self.objects[item.id] = item
            self.origin[item.id] = patch
            self.born[item.id] = self.revision
            self._kinds[type(item)].append(item)
        # A second pass, since an object may cite one that comes later in its patch.
        for item in sorted(patch.operations, key=lambda item: not isinstance(item, o.Claim)):
            if isinstance(item, o.Attached):
                self._attached[item.on].append(item)
                self._attach(item, patch)
            else:
                self._index(item)

    def _index(self, item: o.Object) -> None:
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
            case o.Source():
                self.standing[item.id] = "recalled"
            case o.Setting():
                self.settings = self.settings | item.values

    def _attach(self, item: o.Attached, patch: Patch) -> None:
        match item:
            case o.Debt():
                self.owed.setdefault(item.on, []).append(item.id)
            case o.Review(verdict="reject"):
                self.rejected.add(item.on)
            case o.Review():
                self._accept(item, patch)
            case o.Integration(settles=True) if not any(isinstance(x, o.Debt) for x in patch.operations):
                self.integrations[item.id] = item
            case o.Lapse():
                del self.integrations[item.on]
            case o.Steering(action="retract"):
                self.retracted.add(item.on)
            case o.Steering(action="grant"):
                self.standing[item.on] = "granted"
            case o.Steering(action="pause" | "stop") | o.Advice(action="pause"):
                if self.paused.get(item.on) != PERSON:
                    self.paused[item.on] = patch.role
            case o.Steering(action="resume") | o.Advice(action="resume"):
                self.paused.pop(item.on, None)

    def _accept(self, review: o.Review, patch: Patch) -> None:
        self.accepted.setdefault(review.on, self.revision)
        self.acceptors.setdefault(review.on, set()).add(patch.worker)
        for debt in review.closes:
            owner = self.the(o.Debt, debt).on
            if left := [other for other in self.owed.pop(owner, ()) if other != debt]:
                self.owed[owner] = left
        seen = any(self.born[q.id] <= patch.base for q in self.on(review.on, o.Quotation))
        if seen and self.standing[review.on] == "recalled":
            self.standing[review.on] = "checked"
