"""From a person's file or text to an offer in a run."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from albilich.audit.contributing import contribute
from albilich.audit.corrections import SUFFIX, read_corrections
from albilich.audit.layout import Layout, Submission
from albilich.audit.main_theorem import has_left, problem_of
from albilich.audit.paper import Paper
from albilich.audit.stored import macros_of
from albilich.audit.writing import authors_words, macros_in
from albilich.errors import AlbilichError, Rejected
from albilich.kernel import objects as o
from albilich.kernel.authority import CONTRIBUTOR, HARNESS
from albilich.kernel.outcome import verdict_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen
from albilich.literature.documents import MAX_TEXT_BYTES, read_text
from albilich.manuscript.addition import NOTES, Addition
from albilich.manuscript.assemble import assemble
from albilich.manuscript.counterexamples import spoken_of
from albilich.manuscript.names import name_label
from albilich.manuscript.read import Finish, from_text, read_manuscript
from albilich.manuscript.records import ON_FILE, Kind, Manuscript
from albilich.planning.contributed import DRAFT, KINDS, THE_USER, Offer, current, offers, versions
from albilich.planning.settings import settings_of
from albilich.reports.contributed import account, results
from albilich.store.log import Store

Text = str | os.PathLike[str]
"""A string is the text itself."""

_FILE_NAME = re.compile(r"\S+\.(?:tex|md|markdown|txt|pdf)")


def _name_of(by: str | None) -> str:
    if len(name := o.wording(by or "")) > 200 or not name.isprintable():
        raise AlbilichError("A person's name is one line of up to 200 characters.")
    if name in (CONTRIBUTOR, HARNESS):
        raise AlbilichError(f"{name!r} is the name of a role. Give another.")
    return name or THE_USER


def _read(given: Text, name: str, finish: Finish) -> Manuscript:
    if not isinstance(given, str):
        return read_manuscript(Path(given), finish)
    if _FILE_NAME.fullmatch(given):
        raise AlbilichError(f"{given!r} is the name of a file. Give its text, or in Python a Path.")
    if len(given) > MAX_TEXT_BYTES:
        raise AlbilichError(f"The text is longer than the limit of {MAX_TEXT_BYTES:,} characters.")
    return from_text(name, read_text(given.encode(errors="replace"), name), finish=finish)


def _file_name(given: Text, default: str) -> str:
    return Path(default if isinstance(given, str) else given).name[:255].encode(errors="replace").decode()


def _laid_out(manuscript: Manuscript, name: str) -> Layout:
    if not (layout := Layout(Submission(manuscript))).sentences:
        raise AlbilichError(f"{name} has no text.")
    layout.submission = replace(layout.submission, sentences=layout.sentences)
    return layout


class UsersDraft:
    """Read before any run is touched, with the corrections beside it, so that a bad one leaves no file."""

    def __init__(self, given: Text, by: str | None = None, name: str | None = None) -> None:
        name = _file_name(given, name or DRAFT)
        self.offer, layout = Offer(_name_of(by), name, True), _laid_out(_read(given, name, assemble), name)
        if not isinstance(given, str):
            corrections = read_corrections(Path(given).with_suffix(SUFFIX), layout)
            layout.submission = replace(layout.submission, corrections=corrections)
        self.paper = Paper(layout)

    def problem(self, main: str | None = None) -> str:
        return problem_of(self.paper, main)


def _names(state: State) -> dict[str, str]:
    """Every id, and the labels and numbers in the user's own texts that only one result has."""
    citable = (o.Claim, o.Definition, o.Source, o.Computation)
    ids = {x.id: x.id for kind in citable for x in state.all(kind)}
    meant = defaultdict[str, set[str]](set)
    for place in (x for offer in current(state) for x in offer.entered if isinstance(x, o.Place)):
        if isinstance(state.objects[place.on], o.Claim | o.Definition):
            word, number = [*place.name.split(), "", ""][:2]
            for name in filter(None, {place.key, name_label(word, number)}):
                meant[name].add(place.on)
    exact = {ON_FILE + id: id for id in (*ids, *(o.NOT + claim.id for claim in state.all(o.Claim)))}
    names = ids | {name: min(found) for name, found in meant.items()} | exact
    return {name: id for name, id in names.items() if len(meant.get(name, ())) < 2}


def _teller(state: State) -> Callable[[str], tuple[Kind, str]]:
    def told(id: str) -> tuple[Kind, str]:
        item = state.objects[o.claim_of(id)]
        said = item.question if isinstance(item, o.Computation) else authors_words(getattr(item, "text", ""))
        lead = "This is false: " if id.startswith(o.NOT) else ""
        return "definition" if isinstance(item, o.Definition) else "result", lead + (said.strip() or id)

    return told


def _with_macros(store: Store, state: State, manuscript: Manuscript) -> Manuscript:
    """An addition may use those of the user's drafts."""
    drafts = (macros_of(store.text, x.version) for x in current(state) if x.is_draft)
    own = macros_in(manuscript.macros)
    theirs = {name: text for x in drafts for name, text in macros_in(x).items() if name not in own}
    return replace(manuscript, macros="\n".join([*theirs.values(), manuscript.macros]).strip())


def _subject(state: State, names: dict[str, str], on: str, kind: str | None) -> str:
    id = names.get(on) or on.strip("[@] ")
    if not (state.get(o.Claim, id) or (kind == "note" and id in state.objects)):
        raise AlbilichError(f"The run has no claim {on[:90]!r}. `albilich status` lists the ids.")
    return id


def _on_refutations(state: State, manuscript: Manuscript, offer: Offer) -> Iterator[str]:
    """Nobody may be left to believe that a counterexample counts when it does not."""
    filed = [x for _, arguments in results(state, offer).values() for x in arguments if x.refutes]
    for early in () if offer.entered else state.origin[offer.id].operations:
        if isinstance(early, o.Inference) and early.refutes:
            filed.append(early)
            yield f"Until it is read, the counterexample to {early.claim} is on file as {early.id}."
    for each in (x for x in filed if fallen(state, x.id)):
        yield f"The counterexample to {each.claim} does not count: {each.id}, or what it cites, has fallen."
    end = min((x.statement.start for x in manuscript.items if x.key.startswith(ON_FILE)), default=None)
    names, refuted = _names(state), {x.claim for x in filed}
    claims = {name: id for name, id in names.items() if state.get(o.Claim, id)}
    if offer.is_draft and not offer.entered:  # Its own results have no ids yet, but their labels will do.
        own = (x for x in manuscript.items if x.kind != "definition" and x.genre not in ("Example", *NOTES))
        claims |= {name: x.key for x in own for name in (x.key, name_label(x.genre, x.number))}
    for id in dict.fromkeys(map(claims.get, spoken_of(manuscript.body.text[:end]))):
        if id and id not in refuted:
            yield (
                f"The text speaks of a counterexample to {id}, but no refutation of {id} is filed, so it "
                f"does not keep the run from being solved. If it has one, add that part with "
                f"`--as counterexample --on {id}`."
            )


def _offer(store: Store, layout: Layout, offer: Offer) -> dict[str, Any]:
    with store.writing() as state:
        if settings_of(state).reviews_only:
            raise AlbilichError(f"{store.path} is an audit, which takes no additions. Name another run.")
        before = state.revision
        try:
            id = contribute(store, state, layout.submission, offer)
        except Rejected as refusal:
            raise AlbilichError(f"{offer.name} cannot be added: {refusal}") from refusal
        logged = next(x for x in offers(state) if x.id == id)
        added = [x.id for x in logged.entered if not isinstance(x, o.Place) and state.revision > before]
        facts: dict[str, Any] = {
            "revision": state.revision,
            "added": added,
            "warnings": list(layout.manuscript.warnings),
        }
        done: dict[str, Any] = account(state, logged) | facts
        done["warnings"] += _on_refutations(state, layout.manuscript, logged)
        bare = not logged.entered or done["notes"] or any(not x["arguments"] for x in done["claims"])
        if bare and state.revision > before and verdict_of(state).outcome == "solved":
            done["warnings"].append(
                "The run is solved, so only arguments are reviewed. To have more proved, use `extend`."
            )
        return done


def add(
    store: Store, given: Text | UsersDraft, by: str | None, kind: str | None, on: str | None, name: str | None
) -> dict[str, Any]:
    if kind not in (None, *KINDS):
        raise AlbilichError(f"A text cannot be added as {kind!r}. The kinds are {', '.join(KINDS)}.")
    if on and kind not in (None, "proof", "counterexample", "note"):
        raise AlbilichError(f"Only a proof, a counterexample or a note is on a claim, and not a {kind}.")
    if isinstance(given, UsersDraft) or kind == DRAFT:
        draft = given if isinstance(given, UsersDraft) else UsersDraft(given, by, name)
        done = _offer(store, draft.paper.layout, draft.offer)
        with store.reading() as state:
            if len(versions(state, draft.offer)) > 1 and has_left(
                draft.paper, state.the(o.Root, o.ROOT).text
            ):
                done["warnings"].append(
                    "The run's problem is no theorem of this draft now. `amend` corrects it."
                )
        return done
    name = _file_name(given, name or "text")
    with store.reading() as state:
        names = _names(state)
        subject = _subject(state, names, on, kind) if on else None
        manuscript = _read(given, name, Addition(names, _teller(state), kind, subject).finish)
        layout = _laid_out(_with_macros(store, state, manuscript), name)
    return _offer(store, layout, Offer(_name_of(by), name, False, subject or o.ROOT))
