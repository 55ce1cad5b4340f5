"""The rules for each kind of object that a patch adds."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import partial

from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, CHECKING, CONTRIBUTOR, HARNESS, PERSON
from albilich.kernel.computations import file_faults, most_output
from albilich.kernel.events import Patch
from albilich.kernel.identity import NOTATION, TAKES, has_two_notations
from albilich.kernel.objections import OBJECTIONABLE
from albilich.kernel.objects import MAX_TEXT, wording
from albilich.kernel.signatures import why_void
from albilich.kernel.state import State
from albilich.kernel.status import Status, is_unassumed, withdrawn
from albilich.kernel.terms import terms_of
from albilich.kernel.undoing import undo_faults

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}")
_NAMED = (o.Definition, o.Claim, o.Route, o.Source)
"""The kinds whose ids their authors choose."""
NUMBERED = re.compile(
    r"root|(inference|cas|setting|debt|review|integration|lapse|result|rerun|quotation|note|exposition"
    r"|advice|steering|formalization|certificate|place|task|given)-\d+"
)
"""It never grows, since a stored run may have used any other name."""


class Contents:
    """Checks a patch's objects against the state and against each other."""

    def __init__(self, state: State, patch: Patch) -> None:
        self.state, self.patch = state, patch
        self.new: dict[str, o.Object] = {item.id: item for item in patch.operations}
        self.known: Mapping[str, o.Object] = ChainMap(self.new, state.objects)
        self.seen: set[object] = set()
        self.imported = state.is_imported(patch)

    def faults(self) -> Iterator[str]:
        for item in self.patch.operations:
            yield from self._id(item)
            yield from file_faults(item)
            yield from self._attached(item) if isinstance(item, o.Attached) else self._free(item)

    def _again(self, *key: object) -> bool:
        repeated = key in self.seen
        self.seen.add(key)
        return repeated

    def _id(self, item: o.Object) -> Iterator[str]:
        chosen = isinstance(item, _NAMED) and self.patch.role != PERSON
        if not _ID.fullmatch(item.id):
            yield f"{item.id[:90]!r} is not an id: use up to 80 letters, digits, '-', '_' and '.'"
        elif chosen and NUMBERED.fullmatch(item.id):
            yield f"the id {item.id} is of a form that the harness keeps for itself"
        elif item.id in self.state.objects or self._again("id", item.id):
            yield f"the id {item.id} is taken: cite that object as it is, or choose another id"

    def _free(self, item: o.Object) -> Iterator[str]:
        match item:
            case o.Root() | o.Amendment():
                yield from self._question(item)
            case o.Definition():
                yield from self._statement(item.id, item.text)
                yield from self._definition(item)
            case o.Source():
                yield from self._statement(item.id, item.statement)
            case o.Claim():
                yield from self._statement(item.id, item.statement)
                yield from self._supersession(item)
            case o.Inference():
                yield from self._inference(item)
            case o.Route():
                yield from self._route(item)
            case o.Setting() if item.values.get("reviews", 1) < 1:
                yield "a spine needs at least one review"

    def _question(self, item: o.Root | o.Amendment) -> Iterator[str]:
        if (item.id == o.ROOT) != (self.state.revision == 0) or item is not self.patch.operations[0]:
            yield "a run begins with its root, and a patch with any other question or amendment"
        if isinstance(item, o.Amendment):
            yield from (f"{id} is not a source" for id in item.drops if not self.state.get(o.Source, id))

    def _definition(self, item: o.Definition) -> Iterator[str]:
        state, here = self.state, "another definition in this reply"
        # Or a rejected proof could come back with nothing changed but the name of a notion.
        if (same := state.defined.get(wording(item.text))) or self._again(wording(item.text)):
            yield f"{item.id} repeats {same or here}: cite that"
            return
        if item.text.startswith(NOTATION) and not (self.imported or state.format_1):
            yield f"{item.id} begins with words that only an import may use"
        verbatim = self.imported or self.patch.role in (AUTHOR, CONTRIBUTOR)
        for term in () if state.format_1 or verbatim else terms_of(item):
            if (other := state.terms.get(term)) or self._again("term", term):
                yield (
                    f"{item.id} defines {term[:60]!r}, and so does {other or here}. A term has one "
                    "definition: cite that, or give your notion another name, in the text and in `term`"
                )

    def _too_long(self, text: str) -> bool:
        """An import adds a few words to a text, and brings a whole problem for its notation."""
        return len(text) > MAX_TEXT and not self.imported

    def _statement(self, id: str, text: str) -> Iterator[str]:
        if not text.strip() or self._too_long(text):
            yield f"{id}: the text must have 1 to {MAX_TEXT:,} characters"
        elif not (self.imported or self.state.format_1) and has_two_notations(wording(text)):
            yield f"{id}: a text is in the notation of one problem"
        # What a person grants is taken word for word.
        for cited in o.citations(text) if self.patch.role != PERSON else ():
            if not isinstance(self.known.get(cited), o.Definition):
                yield f"{id}: [@{cited[:90]}] is not a definition, and a statement cites only definitions"

    def _claim(self, where: str, claim: str, negated: bool = False) -> Iterator[str]:
        """A claim that is built on must exist, and not have been lost while the task ran."""
        state = self.state
        if not isinstance(self.known.get(claim), o.Claim):
            advice = ": use `refutes`, or state the negation as a claim" if claim.startswith(o.NOT) else ""
            yield f"{where}: {claim[:90]} is not a claim{advice}"
        elif not negated and self._superseded_since(claim):
            yield f"{where}: while you worked, {claim} was superseded by {state.successor[claim]}"
        elif not negated and self._refuted_since(claim):
            yield f"{where}: while you worked, {claim} was refuted"

    def _superseded_since(self, claim: str) -> bool:
        state = self.state
        since = claim in state.successor and state.born[state.successor[claim]] > self.patch.base
        return since and Status(state, [claim]).is_superseded(claim)

    def _refuted_since(self, claim: str) -> bool:
        state, refutation = self.state, o.NOT + claim
        if self.patch.base == state.revision or not any(i.refutes for i in state.arguments.get(claim, ())):
            return False
        status = Status(state, [claim])
        spine = status.spine(refutation) if refutation in status.proof else ()
        return any(state.accepted[id] > self.patch.base for id in spine)

    def _supersession(self, claim: o.Claim) -> Iterator[str]:
        old = claim.supersedes
        if old is None:
            return
        if not self.state.get(o.Claim, old):
            yield f"{claim.id}: it supersedes {old[:90]}, which is not a claim on file"
        elif old in self.state.successor or self._again("supersedes", old):
            yield f"{claim.id}: {old} is already superseded"
        elif old in Status(self.state, [old]).proof:
            yield f"{claim.id}: {old} is verified, and cannot be superseded"

    def _inference(self, item: o.Inference) -> Iterator[str]:
        where = f"the argument {'against' if item.refutes else 'for'} {item.claim[:90]}"
        yield from self._claim(where, item.claim, item.refutes)
        if not item.argument.strip():
            yield f"{where} is empty"
        if self._too_long(item.argument):
            yield f"{where} has over {MAX_TEXT:,} characters, too long to check: split it into lemmas"
        if TAKES.search(item.argument[-200:]) and not (self.imported or self.state.format_1):
            yield f"{where} ends with words that only an import may use"
        for cited in o.citations(item.argument):
            yield from self._citation(where, item, cited)
        if isinstance(claim := self.known.get(item.claim), o.Claim) and not self.imported:
            spelt_out = partial(o.spelt_out, objects=self.known, format_1=self.state.format_1)
            statement, argument = wording(claim.statement), spelt_out(item)
            on_file = (i for twin in self.state.worded.get(statement, ()) for i in self.state.arguments[twin])
            on_file = (i for i in on_file if not self._is_stranded(i.id))
            same = [i.id for i in on_file if i.refutes == item.refutes and spelt_out(i) == argument]
            if same or self._again(statement, item.refutes, argument):
                yield f"{where} is already on file ({same[0] if same else 'in this reply'}): mend it first"

    def _is_stranded(self, inference: str) -> bool:
        """Whether nothing is wrong with it but that the user no longer assumes a source."""
        state = self.state
        gone = [id for id in (inference, *state.sources[inference]) if withdrawn(state, id)]
        return bool(gone) and all(is_unassumed(state, id) for id in gone)

    def _citation(self, where: str, inference: o.Inference, cited: str) -> Iterator[str]:
        target = self.known.get(o.claim_of(cited))
        # An import makes one claim of two in the same words, which a proof by contradiction may both use.
        if cited == inference.conclusion or (o.claim_of(cited) == inference.claim and not self.imported):
            yield f"{where} cites that very claim: spell out the assumption (an induction hypothesis, say)"
        elif target is None:
            yield f"{where}: [@{cited[:90]}] names nothing on file or in this reply (one id to a bracket)"
        elif isinstance(target, o.Claim) or cited.startswith(o.NOT):
            yield from self._claim(where, o.claim_of(cited), cited.startswith(o.NOT))
        elif isinstance(target, o.Computation):
            results = self.state.on(cited, o.Result)
            if not results or results[0].state != "ok":
                yield f"{where}: {cited} did not end `ok`, so it cannot be cited"
            elif results[0].size > (most := most_output(target)):
                yield f"{where}: {cited} printed over {most:,} characters: cite a run that prints less"
            elif not self.imported and any(not x.reproduced for x in self.state.on(cited, o.Rerun)):
                yield f"{where}: {cited} gave another result when it was run again"
        elif not isinstance(target, o.Definition | o.Source):
            yield f"{where}: only a claim, a definition, a source or a computation can be cited, not {cited}"

    def _route(self, route: o.Route) -> Iterator[str]:
        yield from self._claim(route.id, route.conclusion)
        if not self.state.get(o.Root, route.question):
            yield f"{route.id}: {route.question[:90]} is not a question"
        if route.stance == "answers" or route.answer:
            yield from self._statement(f"the answer of {route.id}", route.answer or "")
        state, claim = self.state, self.known.get(route.conclusion)
        twins = state.worded.get(wording(claim.statement), []) if isinstance(claim, o.Claim) else []
        for other in state.all(o.Route):
            if other.id in state.rejected:
                same = other.conclusion in twins and not self.imported
            else:
                same = other.conclusion == route.conclusion and not state.is_imported(state.origin[other.id])
            if same and other.position == route.position:
                yield f"{route.id} has the conclusion, stance and answer of {other.id}, which is on file"
        if self._again(route.conclusion, route.position):
            yield f"{route.id} repeats another route in this reply"

    def _attached(self, item: o.Attached) -> Iterator[str]:
        state, target = self.state, self.known.get(item.on)
        if not isinstance(target, _subjects(item)):
            kinds = " or ".join(kind.__name__.lower() for kind in _subjects(item))
            yield f"{item.on[:90]} is not the id of any {kinds}"
            return
        match item:
            case o.Debt() if self.patch.role not in (*CHECKING, HARNESS):
                yield from self._challenge(target)
            case o.Result() | o.Rerun() if state.on(item.on, type(item)) or self._again(item.type, item.on):
                yield f"{item.on} already has its {item.type}"
            case o.Quotation() if isinstance(target, o.Source):
                yield from self._quotation(item, target)
            case o.Lapse() if item.on not in state.integrations and item.on not in state.parts:
                yield f"{item.on} is not in force"
            case o.Advice(action="resume") if state.paused.get(item.on) == PERSON:
                yield f"a person paused {item.on}, and only a person resumes it"
            case o.Steering():
                yield from self._steering(item)
            case o.Undo() | o.Revival() | o.Signature():
                yield from self._revision(item)

    def _revision(self, item: o.Undo | o.Revival | o.Signature) -> Iterator[str]:
        state = self.state
        if isinstance(item, o.Signature):
            yield from (f"it cannot be signed off: {why}" for why in [why_void(state, item)] if why)
        elif isinstance(item, o.Revival):  # `commit` adds these itself
            yield "only an undoing revives an integration"
        elif len(self.patch.operations) > 1:
            yield "an undoing is a patch of its own"
        else:
            yield from undo_faults(state, item.on)

    def _quotation(self, item: o.Quotation, source: o.Source) -> Iterator[str]:
        same = self.state.sources_worded.get(wording(source.statement), ())
        earlier = (q for id in same for q in self.state.on(id, o.Quotation) if q.id in self.state.rejected)
        if self.state.quotation(item.on) or self._again(item.type, item.on):
            yield f"{item.on} already has its quotation"
        elif source.is_unstated and not (self.imported or self.state.format_1):
            yield f"{item.on} states no result, so no quotation can confirm it"
        elif not (self.imported or self.state.format_1) and any(
            (q.digest, q.passage) == (item.digest, item.passage) for q in earlier
        ):
            yield f"that passage was rejected as a quotation for the statement of {item.on}: find another"

    def _steering(self, item: o.Steering) -> Iterator[str]:
        if self.patch.role != PERSON and item.action != "retract":
            yield f"only a person may {item.action}"
        elif (
            item.action in ("pause", "resume", "stop")
            and item.on != o.ROOT
            and self.state.get(o.Root, item.on)
        ):
            yield f"a further question is not paused: `focus` on something else, or `undo` {item.on}"
        elif item.action in ("grant", "retract") and withdrawn(self.state, item.on):
            yield f"{item.on} was rejected or retracted, which is final"
        elif item.action == "dismiss" and (
            item.on not in self.state.deadlocked or self._again("dismiss", item.on)
        ):
            yield f"{item.on} does not wait for your ruling: a verifier rules on the first three objections"

    def _challenge(self, target: o.Object) -> Iterator[str]:
        state, person = self.state, self.patch.role == PERSON
        # A worker's is kept if its target fell while the task ran, since a repair must meet it too.
        if person and withdrawn(state, target.id) and not isinstance(target, o.Route):
            yield f"{target.id} was rejected or retracted, which is final"
        elif state.standing.get(target.id) == "granted" and not person:
            yield f"a person granted {target.id}: challenge the inference that misuses it"


def _subjects(item: o.Attached) -> tuple[type[o.Object], ...]:
    """What this kind of object can be attached to."""
    match item:
        case o.Result() | o.Rerun() | o.Receipt():
            return (o.Computation,)
        case o.Debt() | o.Steering(action="dismiss"):
            return OBJECTIONABLE
        case o.Quotation() | o.Steering(action="grant") | o.Note(kind="doubt"):
            return (o.Source,)
        case o.Steering(action="retract"):
            return (o.Inference, o.Source, o.Quotation, o.Formalization, o.Route)
        case o.Signature():
            return (o.Inference, o.Definition, o.Root)
        case o.Formalization() | o.Survey():
            return (o.Claim,)
        case o.Certificate():
            return (o.Formalization,)
        case o.Steering(action="stop"):
            return (o.Root,)
        case o.Advice(action="pause" | "resume" | "prioritise" | "budget"):
            return (o.Claim, o.Route)
        case o.Advice() | o.Steering():
            return (o.Claim, o.Route, o.Root)
    return (o.Object,)
