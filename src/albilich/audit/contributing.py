"""A person's draft or addition enters a run as a paper enters an audit, but to be built on."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from albilich.audit.drafts import DEFINED, Draft, Drafts, terms_in
from albilich.audit.entry import Entry
from albilich.audit.grants import givens
from albilich.audit.layout import Layout, Submission
from albilich.audit.main_theorem import is_posed
from albilich.audit.marks import BACKGROUND, Mark, Reading, runs_of
from albilich.audit.paper import NEARBY, Paper
from albilich.audit.stored import paper_of, readings_of
from albilich.audit.submitting import following
from albilich.audit.units import Unit
from albilich.audit.writing import Writer, authors_words, citing, unwrapped, verbatim
from albilich.errors import Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CONTRIBUTOR
from albilich.kernel.events import Patch
from albilich.kernel.identity import NOTATION
from albilich.kernel.numbering import Numbering
from albilich.kernel.objects import wording
from albilich.kernel.state import State
from albilich.kernel.status import fallen, inferences_under, status_of, withdrawn
from albilich.kernel.terms import is_named_in
from albilich.manuscript.addition import NOTES
from albilich.manuscript.attach import has_words
from albilich.manuscript.records import ON_FILE, Reference, Span
from albilich.planning.contributed import Offer, current, offer_note, offers, person, unread_parts, versions
from albilich.store.log import Store


class _Writer(Writer):
    MACRO = "It uses this macro: [@{}].", "The author's macro {} is: {}"

    def __init__(self, state: State, drafts: Drafts, offer: Offer) -> None:
        super().__init__(state, drafts)
        problem = wording(state.the(o.Root, o.ROOT).text)
        known = () if offer.is_draft else reversed(state.all(o.Definition))
        self.known = [x for x in known if not x.text.startswith((NOTATION, self.MACRO[1][:18]))]
        self.known = [x for x in self.known if wording(x.text) not in problem]
        """What an addition may use without saying so."""

    def inherited(self, problems: dict[str, str]) -> dict[str, str]:
        return problems

    def text_of(self, unit: Unit) -> str:
        return verbatim(unwrapped(super().text_of(unit)))

    def _notation(self, text: str) -> Iterator[str]:
        """The definitions on file whose term it has, or a symbol if they are the user's own."""
        symbols, room = {x for x in terms_in(text) if x.endswith(("(", "_"))}, NEARBY
        for each in self.known:
            shares = person(self.state, each.id) and symbols & terms_in(each.text)
            if (shares or is_named_in(each, text)) and (room := room - len(each.text)) >= 0:
                yield each.id

    def notes(self, draft: Draft) -> Iterator[str]:
        yield from (notes := list(super().notes(draft)))
        cited = o.citations(" ".join(notes))
        if more := [id for id in self._notation(draft.text) if id not in cited]:
            yield f"{DEFINED} {citing(more)}."

    def write(self, draft: Draft, *notes: str) -> str:
        """The author's own `[@id]` stays a citation, where that adds no premise."""
        cited = o.citations(
            text := super().write(dataclasses.replace(draft, text=unwrapped(draft.text)), *notes)
        )
        return re.sub(r"\[ @([^\[\]]*)\]", lambda x: f"[@{x[1]}]" if x[1] in cited else x[0], text)


def _is_note(unit: Unit) -> bool:
    return unit.kind == "open" and (not unit.item or unit.item.genre in NOTES)


class _Entry(Entry):
    def __init__(self, state: State, paper: Paper, offer: Offer) -> None:
        earlier = versions(state, offer) if offer.is_draft else offers(state)
        places = (x for each in earlier for x in each.entered if isinstance(x, o.Place))
        # What a model has corrected, or the user has retracted, does not come back with the next version.
        gone = {old for old, new in state.successor.items() if person(state, new)}
        gone.update(x.on for x in state.all(o.Steering) if person(state, x.id))
        super().__init__(_Writer(state, Drafts(paper), offer), places, gone)
        self.offer, self.aside = offer, set[int]()
        self.granted = givens(state)
        said = {} if offer.is_draft else {wording(authors_words(x.text)): x.id for x in state.all(o.Claim)}
        for unit in paper.asserted:
            if id := unit.on_file or self._restated(unit, said):
                self.ids[unit] = id
            if id and not unit.on_file:
                self.place(id, unit.key, unit.name, unit.sentences, kind="result")

    def _restated(self, unit: Unit, said: dict[str, str]) -> str | None:
        """The claim on file in these very words, unless the text gives them a meaning of its own."""
        id = said.get(wording(verbatim(unwrapped(self.drafts.said(unit)))))
        draft = self.drafts.statement(unit) if id else None
        return id if draft and not (draft.around or any(draft.background.values())) else None

    def predecessors(self, units: Sequence[Unit]) -> dict[str, str]:
        return super().predecessors(units) if self.offer.is_draft else {}

    def lacking(self, references: Iterable[Reference]) -> dict[str, str]:
        """No claim stands for one, or a researcher could prove it, and so whatever was taken from it."""
        for each in (x for x in references if x.label not in self.broken):
            self.broken.add(each.label)
            self.omit(f"What a proof takes from {wording(each.label)}: nothing has that name", each.at)
        return {}

    def omit(self, what: str, at: Sequence[int] | Span) -> None:
        self.aside.update(() if isinstance(at, Span) else at)
        super().omit(what, at)

    def outdated(self) -> Iterator[o.Steering]:
        """A proof that has been accepted is worth keeping, whatever became of the draft."""
        for each in list(super().outdated()) if self.offer.is_draft else ():
            if each.on not in self.state.acceptors:
                yield each

    def _asides(self) -> None:
        """All that became nothing else is kept as notes, each on the result that it follows."""
        layout, classed, state, on = self.layout, self.paper.classed, self.state, self.offer.on
        unused = (x for x in self.paper.asserted if x not in self.ids)
        self.aside.update(x for unit in unused for x in unit.sentences)
        self.aside.update(filter(classed.is_loose, range(len(layout.sentences))))
        kept = {(x.on, x.text) for x in state.all(o.Note) if x.kind == "aside"}
        for run in runs_of(self.aside.difference(layout.headings if self.paper.units else ())):
            before = classed.stated.get(run[0] - 1) or next(iter(classed.proved.get(run[0] - 1, ())), None)
            about = o.claim_of(self.ids.get(before, on)) if before else on
            at, text = layout.span(run[0]), layout.text(run)
            if (has_words(text) or not self.paper.units) and (about, text) not in kept:
                where, id = f"{at.file}:{at.line}" * self.offer.is_draft, self.number(o.Note)
                self.new[id] = o.Note(id, about, "aside", text, where)

    def _route(self) -> None:
        state, problem = self.state, self.state.the(o.Root, o.ROOT).text
        concluded = {route.conclusion for route in state.all(o.Route)}
        posed = (id for unit, id in self.ids.items() if unit.item and is_posed(unit.item, problem))
        if (claim := next(posed, None)) and claim not in concluded:
            id = self.writer.free_id(f"to-{claim}")
            self.new[id] = o.Route(id, claim, "proves", plan="The user's draft.")

    def fill(self) -> None:
        paper = self.paper
        wanted = {*paper.audited()}
        self.claims([x for x in paper.asserted if x in wanted or not _is_note(x)])
        for unit in (x for x in paper.units.values() if x.kind in BACKGROUND):
            self.writer.definition(unit)
        self.background()
        if self.offer.is_draft or paper.units:
            self.omissions()
        self._asides()
        self._route()

    def close(self, store: Store) -> None:
        self.place(
            o.ROOT, self.offer.id, self.paper.manuscript.title, Span("", self.offer.name, 0), kind="paper"
        )
        self.commit(store, CONTRIBUTOR, self.offer.by)


def _refutations(paper: Paper) -> dict[str, list[int]]:
    """The sentences that its author set against each claim on file, whatever a reader makes of them."""
    found: dict[str, list[int]] = {}
    for part in (x for x in paper.manuscript.parts if x.role == "proof"):
        for key in (key for key in part.keys if key.startswith(ON_FILE + o.NOT)):
            found.setdefault(o.claim_of(key[1:]), []).extend(paper.layout.between(part.start, part.end))
    return found


def _decisive(state: State, refuted: Iterable[str]) -> set[str]:
    """The claims whose proof could complete a refutation or a rival, beside these."""
    routes = state.all(o.Route)
    rivals = [x.conclusion for x in routes] if len({x.position for x in routes}) > 1 else []
    against = (x.id for x in state.all(o.Inference) if x.refutes and not fallen(state, x.id))
    tops = {*rivals, *map(o.claim_of, (*refuted, *(x for id in against for x in state.premises[id])))}
    under = (o.claim_of(x) for each in inferences_under(state, tops) for x in state.premises[each.id])
    return {twin for claim in tops.union(under) for twin in state.twins[claim]}


def _stand_ins(state: State, paper: Paper, offer: Offer, number: Numbering) -> Iterator[o.Inference]:
    """Its contrary evidence as it is written, so that nothing counts as solved while that waits."""
    layout, against, references = paper.layout, _refutations(paper), paper.manuscript.references
    on_file = {at for at, item in layout.items.items() if item.key.startswith(ON_FILE)}
    whole = layout.text([at for at in range(len(layout.sentences)) if at not in on_file])
    named = dict.fromkeys(x.key[1:] for x in references if x.key.startswith(ON_FILE))
    used = [id for id in named if o.claim_of(id) not in against and not withdrawn(state, id)]

    def stand_in(claim: str, own: list[int], cited: list[str], refutes: bool) -> o.Inference:
        text = verbatim(whole if len(whole) < o.MAX_TEXT // 2 else layout.text(own))
        what = "a counterexample" if refutes else "a proof"
        notes = f"The author's text, filed as {(id := number(o.Inference))}, has {what}."
        notes += f" It may use {citing(cited)}." if cited else ""
        return o.Inference(id, claim, f"{text}\n\n{notes}", refutes)

    yield from (stand_in(claim, own, used, True) for claim, own in against.items())
    wanted = _decisive(state, (x for x in used if against and state.get(o.Claim, o.claim_of(x))))
    settled, ids = status_of(state).proof, _Entry(state, paper, offer).ids
    # With an open premise, which the text may merely mention, it could not count as a proof to come.
    sure = [id for id in used if id in settled or not state.get(o.Claim, o.claim_of(id))]
    for unit, id in ids.items():
        if id in wanted and id not in settled and 0 < len(layout.text(unit.argued)) < o.MAX_TEXT - 1_000:
            yield stand_in(id, unit.argued, [x for x in sure if o.claim_of(x) != id], False)


def _argued(entry: _Entry) -> set[str]:
    """The claims, and the negations, for which it has an argument."""
    placed = (entry.new.get(x.on) or entry.state.objects[x.on] for x in entry.places)
    return {x.conclusion for x in placed if isinstance(x, o.Inference)}


def _relieve(store: Store, state: State, entry: _Entry) -> None:
    """Withdraw each stand-in whose argument has now entered, unless it has been accepted."""
    number, entered = Numbering(state), _argued(entry)
    early = (x for x in state.origin[entry.offer.id].operations if isinstance(x, o.Inference))
    ids = [x.id for x in early if x.conclusion in entered and x.id not in state.acceptors]
    if gone := tuple(o.Steering(number(o.Steering), id, "retract") for id in ids if not withdrawn(state, id)):
        store.commit(Patch(CONTRIBUTOR, entry.offer.by, state.revision, gone))


def enter_read(store: Store, state: State) -> None:
    """Inside `writing`: enter each offer that waits for no reader."""
    waiting = {offer.id for offer in unread_parts(state).values()}
    for offer in (x for x in current(state) if not x.entered and x.id not in waiting):
        paper = paper_of(state, store.text, offer)
        (entry := _Entry(state, paper, offer)).fill()
        if not state.notes(offer.id, "section"):
            for claim in sorted(x for x in _refutations(paper) if o.NOT + x not in _argued(entry)):
                raise Rejected(
                    [f"the counterexample to {claim} is too long for one review: split off lemmas"]
                )
        try:
            entry.close(store)
        except Rejected as refusal:
            if not state.notes(offer.id, "section"):
                raise
            # Its author is no longer there to be told, and its reader is not at fault.
            entry = _Entry(state, paper, offer)
            entry.omit(f"All of it: {'; '.join(refusal.reasons)}", Span("", offer.name, 1))
            entry.close(store)
        _relieve(store, state, entry)


def _needs_reader(paper: Paper) -> bool:
    """Whether prose may be a hypothesis, or a proof may use what the parser cannot state or follow."""
    layout, own = paper.layout, [x for x in paper.asserted if not x.on_file]
    noted = {*layout.headings, *(at for at, item in layout.items.items() if item.genre in NOTES)}
    prose = any(has_words(layout.sentence(at)) for at in paper.unclassed() if at not in noted)
    used = {key for unit in paper.asserted for key in paper.premises(unit.key)}
    proved = max((unit.argued[0] for unit in paper.asserted if unit.argued), default=-1)
    refutes = bool(_refutations(paper))  # A counterexample is often followed by the lemma that it needs.
    unnamed = any(x.key not in used and (refutes or paper.end(x) < proved) for x in own)
    return not all(map(_is_note, paper.units.values())) and bool(
        prose or unnamed or paper.manuscript.citations
    )


def contribute(store: Store, state: State, submission: Submission, offer: Offer) -> str:
    """Inside `writing`: log an offer, enter it unless it must be read first, and give its id.

    One that is on file already changes nothing.
    """
    earlier = versions(state, offer) if offer.is_draft else []
    submission = following(store, submission, earlier[-1].version if earlier else None)
    layout = Layout(submission)
    paper = Paper(layout, readings_of(state, layout, offer))
    parts = paper.to_read() if offer.is_draft or _needs_reader(paper) else []
    if not parts and (prose := runs_of(paper.unclassed())):
        submission = replace(submission, corrections=Reading(marks=(Mark(prose, "exposition"),)))
    version, number = store.put(msgspec.json.encode(submission).decode()), Numbering(state)
    for other in earlier[-1:] if offer.is_draft else offers(state):
        if (other.version, other.on, other.is_draft) == (version, offer.on, offer.is_draft):
            return other.id
    note = offer_note(offer._replace(id=number(o.Note), version=version))
    sections = (o.Note(number(o.Note), note.id, "section", f"{version} {part}") for part in parts)
    early = _stand_ins(state, paper, offer, number) if parts else ()
    store.commit(Patch(CONTRIBUTOR, offer.by, state.revision, (note, *sections, *early)))
    enter_read(store, state)
    return note.id
