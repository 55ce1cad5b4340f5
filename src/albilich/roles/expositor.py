"""Writes a run's results as a paper, and mends what its checks find."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from albilich.audit.lines import located
from albilich.audit.verdicts import MEANING
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.events import Lease
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.paper import progress
from albilich.paper.build import build
from albilich.paper.document import CHECKS, manuscript, sources
from albilich.paper.dossier import Dossier, dossier_of
from albilich.paper.draft import Draft, Version, drafts, faults, version_in
from albilich.paper.gate import KEY
from albilich.planning.obligation import WRITE, Obligation
from albilich.planning.settings import settings_of
from albilich.roles.role import Filing, Role, Workshop

NAME = "expositor"


def _findings(state: State, texts: Texts) -> Iterator[str]:
    if progress.is_outdated(state):
        yield "The results, or what is known of earlier work, have changed since. Bring the draft up to date."
    for fault in progress.comparison(state) or ():
        yield f"From the editor ({fault.kind}):\n\n{fenced(fault.where + chr(10) + fault.text)}"
    for result in located(state, texts) if progress.is_audited(state) else ():
        for finding in result.findings:
            yield f"On {result.name}, {result.key} ({finding.severity}):\n\n{fenced(finding.text)}"
        if progress.needs_mending(result):
            yield f"{result.name}, {result.key}, did not pass: {MEANING[result.verdict]}."


def _shown(draft: Draft) -> Iterator[str]:
    yield f"## Title\n{draft.title}\n\n## Abstract\n{draft.abstract}"
    yield from (f"## Section {x.id}\ntitle: {x.title}\n{x.text}" for x in draft.sections)
    for work in draft.references:
        fields = (f"{name}: {x}" for name, x in msgspec.structs.asdict(work).items() if x and name != "id")
        yield "\n".join([f"## Reference {work.id}", *fields])


def _packet(state: State, _: Lease, texts: Texts) -> Iterator[str]:
    dossier = dossier_of(state, texts)
    yield from (dossier.facts, dossier.proofs)
    if dossier.hints:
        yield f"# The author's hints during the work\n\n{fenced(chr(10).join(dossier.hints))}"
    if dossier.shelf:
        yield f"# From the author's bibliography, by key\n\n{fenced(chr(10).join(dossier.shelf))}"
    if not drafts(state):
        yield "# Your task\n\nWrite the paper."
        return
    draft = version_in(drafts(state)[-1]).draft
    yield "# The present draft\n\n" + fenced("\n\n".join(_shown(draft)))
    yield from ("# What was found", *_findings(state, texts), "# Your task\n\nRevise the paper.")


def _present(state: State) -> dict[str, Any]:
    return msgspec.to_builtins(version_in(drafts(state)[-1]).draft) if drafts(state) else {}


def _works(workshop: Workshop, draft: Draft, dossier: Dossier, reasons: list[str]) -> dict[str, o.Reference]:
    with workshop.store.reading():
        users = workshop.library.bibliography()
    own, found = {work.id: work for work in draft.references}, {}
    for key in draft.cited():
        if not re.fullmatch(KEY, key):
            reasons.append(f"{key[:60]!r} is no key for a citation")
        elif key in dossier.works:
            found[key] = dossier.works[key]
        elif key in users or key in own:
            found[key] = workshop.confirm(key if key in users else own[key].citation)
        else:
            reasons.append(f"{key} is cited, but the packet has no such key: add `## Reference {key}`")
    if len({key.lower() for key in found}) < len(found):
        reasons.append("two keys differ only in their capitals, which BibTeX does not allow")
    return found


def _examine(workshop: Workshop, _: Lease, draft: Draft) -> tuple[Version, list[str]]:
    with workshop.store.reading() as state:
        dossier = dossier_of(state, workshop.store.text)
    reasons = list(faults(draft, dossier))
    version = Version(draft, _works(workshop, draft, dossier, reasons))
    if not reasons:
        built = build(sources(version, dossier, [NAME]) | {CHECKS: ""}, final=False)
        blank = Version(Draft(title="Title", abstract="None.", sections=()), {})
        # What fails without the writer's text, such as a missing package, is not the writer's to mend.
        if built.error and not build(sources(blank, dossier, [NAME]) | {CHECKS: ""}, final=False).error:
            reasons.append(f"it does not compile: {built.error}")
        reasons += [f"this runs into the margin, so break or reword it: `{x}`" for x in built.too_wide]
    return version, reasons


def _patch(filing: Filing, _: Draft) -> Iterator[o.Note]:
    (version, reasons), state = filing.examined, filing.state
    commission = settings_of(state).paper
    filing.reasons += reasons
    if not (commission and progress.wants_writing(state)) or progress.has_moved(state, filing.lease):
        filing.reasons.append("the paper or its results have changed meanwhile: release this task")
    basis = commission.basis if commission else ""
    yield o.Note(filing.id(o.Note), o.ROOT, "draft", msgspec.json.encode(version).decode(), basis)


def _enter(filing: Filing, _: Draft) -> None:
    state, store = filing.state, filing.workshop.store
    dossier = dossier_of(state, store.text)
    files = sources(version_in(drafts(state)[-1]), dossier, progress.writers(state, dossier))
    progress.advance(store, state, manuscript(files.get))


ROLE = Role(
    name=NAME,
    duties={"compose": (WRITE, 1)},
    owed=lambda state: [Obligation("compose", NAME, o.ROOT)] * bool(settings_of(state).paper),
    is_wanted=lambda state, work: progress.wants_writing(state) and not progress.has_moved(state, work),
    kits=("cas", "library"),
    supplements=lambda state, _: ["_revision"] * bool(drafts(state)),
    packet=_packet,
    on_file=_present,
    reply=Draft,
    examine=_examine,
    patch=_patch,
    follow_up=_enter,
)
