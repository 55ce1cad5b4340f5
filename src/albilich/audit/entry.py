"""An audit: a paper's text enters the proof graph word for word, once it has been read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

from msgspec.structs import replace

from albilich.audit.drafts import Draft, Drafts
from albilich.audit.edition import edition, refile, unread
from albilich.audit.grants import grants
from albilich.audit.marks import BACKGROUND, runs_of
from albilich.audit.matching import Earlier, Version
from albilich.audit.stored import paper_of
from albilich.audit.units import Unit, prose_key
from albilich.audit.writing import Writer, granting, verbatim
from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR
from albilich.kernel.events import Patch
from albilich.kernel.numbering import Numbering
from albilich.kernel.objects import MAX_TEXT, wording
from albilich.kernel.state import State
from albilich.kernel.status import Status, fallen, withdrawn
from albilich.manuscript.records import Reference, Span
from albilich.reports.passages import count
from albilich.store.log import Store

PROSE = (
    "The running text of part {} of the paper asserts nothing false, and nothing that lacks a proof it needs."
)
BROKEN = (
    "The paper refers to `{}`, and has nothing of that name. This stands for whatever the argument takes "
    "from it. The harness reports the broken reference: judge the rest."
)


class Entry:
    """Makes a claim or an argument only if none on file says the same, so that it keeps its reviews."""

    def __init__(self, writer: Writer, places: Iterable[o.Place], gone: Set[str]) -> None:
        """`places` are those of its earlier versions, of which what is `gone` is entered anew."""
        self.writer, self.drafts = writer, writer.drafts
        state, paper = writer.state, writer.drafts.paper
        self.state, self.paper, self.layout, self.number = state, paper, paper.layout, Numbering(state)
        self.new, self.places = writer.new, list[o.Place]()
        self.earlier = Earlier(state, set(map(self.drafts.gist, paper.units.values())), places, gone)
        self.ids: dict[Unit, str] = {}
        self.kept: set[str] = set()
        """The earlier claims that are still in the paper."""
        self.lent: dict[tuple[Unit, int], str] = {}
        """The claim for the steps of a unit's proof as far as a sentence."""
        self.fixed: dict[str, str] = {}
        """The claims in the harness's own words, by their statements."""
        self.broken: set[str] = set()
        """The labels and inputs that an argument needs, and the paper lacks."""
        self.granted = grants(state)

    def place(self, id: str, key: str, name: str, at: Sequence[int] | Span, **more: Any) -> None:
        span = at if isinstance(at, Span) else self.layout.span(at[0])
        pages = () if isinstance(at, Span) else self.layout.pages(at)
        self.places.append(
            o.Place(self.number(o.Place), id, key, name, span.file, span.line, pages=pages, **more)
        )

    def predecessors(self, units: Sequence[Unit]) -> dict[str, str]:
        said, text = self.drafts.said, self.layout.text
        versions = {x.key: Version(x.key, verbatim(said(x)), text(x.argued)) for x in units}
        return self.earlier.predecessors(versions, self.kept)

    def claims(self, units: Sequence[Unit]) -> None:
        paper, copies, same = self.paper, Counter[str](), dict[Unit, Unit]()
        drafts = {unit: self.drafts.statement(unit) for unit in paper.asserted if unit not in self.ids}
        marks = {unit: self.writer.mark(draft) for unit, draft in drafts.items()}
        for unit in drafts:
            core, _, shown = marks[unit].partition(" ")
            cited = (paper.units[key] for key in paper.premises(unit.key) if not unit.proofs)
            if twin := next((x for x in cited if x.proofs and marks.get(x, "").startswith(core)), None):
                same[unit] = twin  # stated twice in the same words, and proved once
                continue
            marks[unit] = f"{core}{'+' * copies[core]} {shown}".strip()
            copies[core] += 1
            if found := self.earlier.same(marks[unit], self.drafts.governing(unit, drafts[unit].around)):
                self.ids[unit], marks[unit] = found.on, found.mark
        self.kept.update(self.ids.values())
        changed = [x for x in units if x not in self.ids and x not in same]
        earlier = self.predecessors(changed)
        for unit in changed:
            statement, id = self.writer.write(drafts[unit]), self.writer.free_id(unit.key)
            self.ids[unit], self.new[id] = id, o.Claim(id, statement, earlier.get(unit.key))
        for unit in filter(drafts.__contains__, units):
            id = self.ids[unit] = self.ids[same.get(unit, unit)]
            kind = "assertion" if unit.kind == "assertion" and not unit.item else "result"
            self.place(
                id, unit.key, unit.name, paper.where(unit), kind=kind, mark=marks[same.get(unit, unit)]
            )
        for unit in (unit for unit in units if unit not in same):
            self._proofs(unit)

    def _harness_claim(self, key: str, name: str, statement: str, at: Sequence[int] | Span, kind: str) -> str:
        if statement not in self.fixed:
            on_file = self.state.worded.get(statement)
            id = self.fixed[statement] = on_file[0] if on_file else self.writer.free_id(key)
            if not on_file:
                self.new[id] = o.Claim(id, statement)
            self.place(id, key, name, at, kind=kind)
        return self.fixed[statement]

    def lacking(self, references: Iterable[Reference]) -> dict[str, str]:
        """The premises that stand for these broken references, each with its name."""
        return {self._broken(x): x.at.text for x in references}

    def _broken(self, reference: Reference) -> str:
        self.broken.add(reference.label)
        label = wording(verbatim(reference.label))
        name = f"The reference to {label}"
        return self._harness_claim(f"missing.{label}", name, BROKEN.format(label), reference.at, "missing")

    def _steps(self, unit: Unit, last: int) -> str:
        statement, argument, at = self.drafts.steps(unit, last)
        key, name = f"{unit.key}#{len(self.lent) + 1}", f"The steps borrowed from the proof of {unit.name}"
        if (unit, at[-1]) not in self.lent:
            found = self.earlier.same(mark := self.writer.mark(statement, self.ids[unit]))
            id = self.lent[unit, at[-1]] = found.on if found else self.writer.free_id(f"steps.{unit.key}")
            if not found:
                self.new[id] = o.Claim(id, self.writer.write(statement))
            self.place(id, key, name, at, kind="steps", mark=found.mark if found else mark)
            if self._fits(argument, name, at):
                self._argue(id, argument, key, name, at, "steps")
        return self.lent[unit, at[-1]]

    def _statement_of(self, claim: str) -> str:
        said = self.new.get(claim) or self.state.objects[o.claim_of(claim)]
        assert isinstance(said, o.Claim)
        return said.statement

    def _argue(
        self, claim: str, draft: Draft, key: str, name: str, at: Sequence[int], kind: str = ""
    ) -> None:
        uses = {self.ids[x]: x.name for x in draft.premises}
        uses |= {self._steps(x, last): f"the proof of {x.name}" for x, last in draft.borrowed.items()}
        uses = {id: name for id, name in uses.items() if o.claim_of(id) != o.claim_of(claim)}
        uses |= self.lacking(draft.broken)
        mark = self.writer.mark(draft, claim, list(uses))
        draft.concludes = self._statement_of(claim)
        for cited in (x for x in draft.citations if x.used):
            self.place(self.writer.cited(cited, draft), key, name, self.layout.span(cited.at))
        if found := self.earlier.same(mark):
            return self.place(found.on, key, name, at, kind=kind, mark=found.mark)
        # A retraction is final, so a text that the author has restored is told apart from it.
        notes = [f"{o.AUTHORS_PROOF} {verbatim(name[:120])}, filed as {(id := self.number(o.Inference))}."]
        notes += [
            f"It may use [@{premise}], which is {verbatim(called[:120])}." for premise, called in uses.items()
        ]
        notes += [f"It is [@{draft.source}]."] if draft.source else []
        notes += granting(self.granted)
        self.new[id] = o.Inference(
            id, o.claim_of(claim), self.writer.write(draft, *notes), claim.startswith(o.NOT)
        )
        return self.place(id, key, name, at, kind=kind, mark=mark)

    def _fits(self, draft: Draft, name: str, at: Sequence[int]) -> bool:
        lists = len(draft.premises) + len(draft.borrowed) + len(draft.broken) + len(draft.citations)
        units = sum(map(len, draft.background.values())) + len(draft.around)
        if not (fits := len(verbatim(draft.text)) + 250 * lists + 85 * units < MAX_TEXT - 1_000):
            self.omit(f"{name}: it is too long for one review", at)
        return fits

    def _proofs(self, unit: Unit) -> None:
        claim, key = self.ids[unit], unit.key
        for sentences, needs in self.paper.proofs[unit]:
            draft, at = self.drafts.proof(unit, sentences, needs), sentences or self.paper.where(unit)
            if self._fits(draft, f"The proof of {unit.name}", at):
                self._argue(claim, draft, key, unit.name, at)
        if unit.kind == "quoted":
            works = "; ".join(dict.fromkeys(x.work for x in self.paper.citations(unit.sentences)))
            source = self.writer.source(key, self._statement_of(claim), verbatim(works or unit.name))
            text = "The author takes this from the literature, without proof."
            self._argue(claim, Draft(text, source, source=source), key, unit.name, unit.sentences)

    def prose(self, part: int) -> None:
        if sentences := self.paper.prose(part):
            number = list(self.layout.parts).index(part) + 1
            key, name = prose_key(part), f"The running text (part {number})"
            draft = self.drafts.prose(part, MAX_TEXT - 8_000)
            if self._fits(draft, name, sentences):
                claim = self._harness_claim(key, name, PROSE.format(part), sentences, "prose")
                self._argue(claim, draft, key, name, sentences, "prose")

    def background(self) -> None:
        """One that has only been renumbered is on file in its earlier words too."""
        for unit in (unit for unit in self.paper.units.values() if unit.kind in BACKGROUND):
            mark, kind = self.drafts.gist(unit), "context" if unit.kind == "context" else ""
            now = self.writer.defined.get(wording(self.writer.text_of(unit)))
            for id in dict.fromkeys(filter(None, [now, *(x.on for x in self.earlier.marked[mark])])):
                self.place(id, unit.key, unit.name, unit.sentences, kind=kind, mark=mark)

    def omit(self, what: str, at: Sequence[int] | Span) -> None:
        self.place(o.ROOT, "", what, at, kind="omitted")

    def omissions(self) -> None:
        paper = self.paper
        if paper.only:
            self.omit(f"All that {paper.only} does not need: --only leaves it out", Span("", "", 0))
        for run in runs_of(() if paper.only else paper.unclassed()):
            self.omit(f"{count(len(run), 'sentence')}: no reader gave this a class", run)
        for missing in (x for x in self.layout.missing if x.name not in self.broken):
            self.omit(f"The input {missing.name}: it could not be read", missing.at)
        for cause, at in paper.manuscript.damaged:
            self.omit(cause, at)
        if dangling := [at for label, at in paper.dangling() if label not in self.broken]:
            what = f"What the running text takes from {count(len(dangling), 'broken reference')}"
            self.omit(f"{what}: the paper has nothing of that name", dangling[0])
        if self.layout.body.paged:
            from albilich.literature.pdf import is_blank

            for page in (self.layout.body.span(x.start, x.end) for x in paper.manuscript.parts):
                if "⟦" in page.text and is_blank(page.text):
                    self.omit("A page: it is a picture, with no text that could be read", page)

    def outdated(self) -> Iterator[o.Steering]:
        """The author's earlier arguments, but for those that only `--only` leaves out."""
        state, current = self.state, {place.on for place in self.places}
        for id, place in self.earlier.places.items():
            if (inference := state.get(o.Inference, id)) and id not in current and not withdrawn(state, id):
                aside = inference.claim in self.kept or place.kind == "prose"
                if not (self.paper.only and aside and inference.claim not in current) or fallen(state, id):
                    yield o.Steering(self.number(o.Steering), id, "retract")

    def commit(self, store: Store, role: str, worker: str) -> None:
        state = self.state
        if outdated := tuple(self.outdated()):
            store.commit(Patch(role, worker, state.revision, outdated))
        for id, new in self.new.items():
            # A mended proof may still verify the old statement, which then simply stays.
            if isinstance(new, o.Claim) and (old := new.supersedes) and old in Status(state, [old]).proof:
                self.new[id] = replace(new, supersedes=None)
        store.commit(Patch(role, worker, state.revision, (*self.new.values(), *self.places)))


def enter(store: Store, state: State) -> None:
    """Inside `writing`: enter the paper, if every part has been read and it is not in the graph yet."""
    if unread(state) or edition(state):
        return
    paper = paper_of(state, store.text)
    entry = Entry(Writer(state, Drafts(paper)), state.all(o.Place), {*state.successor, *state.retracted})
    entry.claims(paper.audited())
    for part in paper.audited_parts():
        entry.prose(part)
    entry.background()
    entry.omissions()
    entry.place(o.ROOT, "", paper.manuscript.title, Span("", "", 0), kind="paper")
    entry.commit(store, AUTHOR, AUTHOR)
    refile(store, state)
