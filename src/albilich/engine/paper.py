"""From a run to a paper. It is written and audited in a run of its own, which lives in the paper's folder."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from albilich.audit.submitting import audit_problem
from albilich.engine.run import Run
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.literature.documents import text_inside
from albilich.manuscript.records import Manuscript
from albilich.paper import programs, progress
from albilich.paper.bibliography import key_of, shelf
from albilich.paper.build import build, defined, has_tex
from albilich.paper.document import BIB, CHECKS, PDF, SYMBOLS, TEX, manuscript, sources
from albilich.paper.dossier import Dossier, Wishes, chosen, dossier_of, gather
from albilich.paper.draft import Version, drafts, version_in
from albilich.paper.folder import Folder
from albilich.paper.gate import Gate
from albilich.paper.marks import asides, checks_tex, marks
from albilich.planning.prior_work import asked_at, pending, searchable_since
from albilich.planning.settings import Commission, parse_settings, settings_of
from albilich.scheduler.plan import plan
from albilich.store.log import digest

RUN, REPORT = "paper.albilich", "audit.md"
LIMITS = ("max_tokens", "max_uncached_tokens", "max_cost")
_INHERITED = (*LIMITS, "cas", "cas_seconds", "cas_memory_mb", "lease_minutes")
_SHARED = ("online", "blocked")
"""What is allowed outside is the same for both runs, since the search is made in the first."""
_DEFAULTS = {"reviews": 1, "parallel": 8, "reviews_only": True}


def _commission(state: State) -> Commission:
    commission = settings_of(state).paper
    assert commission
    return commission


def _open(run: Run, folder: Path, settings: Mapping[str, Any]) -> Run:
    path, origin = folder / RUN, run.desk.store.rows()[0][-1]
    if not Run.exists(path):
        if taken := [name for name in (TEX, BIB, SYMBOLS, CHECKS) if os.path.lexists(folder / name)]:
            raise AlbilichError(
                f"{folder / taken[0]} is there already, and is not ours. Name another folder."
            )
        with run.reading() as state:
            macros = Gate(state.the(o.Root, o.ROOT).text).definitions()
            inherited = {name: getattr(settings_of(state), name) for name in _INHERITED}
        folder.mkdir(parents=True, exist_ok=True)
        problem = audit_problem(Manuscript(f"the paper on {run.path.stem}", macros))
        values = inherited | _DEFAULTS | dict(settings) | {"paper": {"origin": origin}}
        Run.create(path, problem, machine=run.desk.machine, **values).close()
    own = Run.open(path, machine=run.desk.machine)
    with own.reading() as state:
        commission = settings_of(state).paper
    if not commission or commission.origin != origin:
        own.close()
        raise AlbilichError(f"{path} is not the paper of {run.path}. Name another folder.")
    return own


def _is_searching(run: Run, wishes: Wishes, begun: bool) -> bool:
    """Asks for prior work, if there is somewhere new to look. An old request holds up no paper `begun`."""
    with run.reading() as state:
        settings, claims = settings_of(state), [*map(o.claim_of, chosen(state, wishes.results))]
        new = not {*claims} <= {*settings.prior_work} or searchable_since(state) > asked_at(state)
    if asks := new and settings.searchable and not settings.replay:
        run.seek_prior_work(claims)
    with run.reading() as state:
        return bool(pending(state)) and not plan(state).stop_reason and (asks or not begun)


def _brief(run: Run, own: Run, wishes: Wishes, mends: int | None, searching: bool) -> None:
    """Bring the paper's run up to date with the first. Nothing is written from a search that is not over."""
    store, library = own.desk.store, run.desk.library
    with run.reading() as state:
        dossier, theirs = gather(state, run.text, wishes), settings_of(state)
        nearest = shelf(library.bibliography().values(), dossier.facts)
        dossier = replace(dossier, shelf=nearest, taken=defined(dossier.gate().names))
        with store.writing() as paper:
            ids = [own.desk.library.add(library.with_pdf(id)) for id in theirs.library]
            old = _commission(paper)
            new = replace(
                old,
                dossier=store.put(msgspec.json.encode(dossier).decode()),
                basis=old.basis if searching else digest(dossier.facts + dossier.proofs),
                mends=old.mends if mends is None else mends,
            )
            progress.commit(store, paper, new)
    own.configure(library=ids, **{name: getattr(theirs, name) for name in _SHARED})


def _confirmed(own: Run, version: Version) -> Version:
    """A work may have come within reach since it was cited."""
    recalled = {work.id: work.citation for work in version.draft.references}
    again = (key for key, work in version.works.items() if work.standing == "unconfirmed" and key in recalled)
    return replace(version, works=version.works | {key: own.confirm_citation(recalled[key]) for key in again})


def _deliver(run: Run, own: Run, dossier: Dossier, note: o.Note) -> dict[str, Any]:
    """Write the files, and put whatever paper.tex then holds under audit."""
    store, folder, version = own.desk.store, Folder(own.desk.store), _confirmed(own, version_in(note))
    with own.reading() as state:
        ours = sources(version, dossier, progress.writers(state, dossier))
    edited = any(map(folder.is_authors, (TEX, BIB)))
    written = [folder.write(name, text.encode(), aside=edited) for name, text in ours.items()]
    text = manuscript(lambda name: text_inside(folder.path, folder.path / name, name))
    with store.writing() as state:
        progress.commit(store, state, replace(_commission(state), edited=edited))
        # A worker may have sent a later draft meanwhile, which the next call writes out.
        if edited or (drafts(state)[-1] == note and not progress.is_outdated(state)):
            progress.advance(store, state, text)
        found, audited = marks(state, own.text), bool(_commission(state).audited)
        background = asides(state, own.text)
    files = {CHECKS: checks_tex(found, background, text, dossier.gate(), (folder.path / TEX).read_bytes())}
    built = None if edited else build(ours | files)
    contents = {name: text.encode() for name, text in files.items()}
    for program in dossier.programs:
        contents |= programs.files(program, run.desk.store.file)
    contents |= {REPORT: own.report()} if audited else {}
    contents |= {PDF: built.pdf} if built and built.pdf else {}
    written += [folder.write(name, content) for name, content in contents.items()]
    flagged = {key_of(key, x): x.standing for key, x in version.works.items() if not x.confirmed}
    return {
        "edited": edited,
        "files": [str(path) for path in written if path],
        "pdf_error": (built.error if has_tex() else "pdflatex or bibtex is not installed") if built else "",
        "marks": msgspec.to_builtins(found),
        "flagged": {} if edited else flagged,
        "background": msgspec.to_builtins(background),
        "notes": version.draft.summary,
    }


def _stage(state: State) -> str:
    if progress.wants_writing(state):
        stage = "writing"
    else:
        stage = "done" if progress.is_audited(state) and not progress.wants_editing(state) else "checking"
    reason = stage != "done" and (plan(state).stop_reason or (o.ROOT in state.paused and "stopped"))
    return "budget" if reason == "reviewed" else reason or stage


def write_paper(
    run: Run,
    folder: Path,
    wishes: Wishes,
    refs: Iterable[str | os.PathLike[str]],
    mends: int | None,
    settings: Mapping[str, Any],
) -> dict[str, Any]:
    parse_settings({**settings, "paper": {"origin": "", "mends": mends or 0}})
    with run.reading() as state:
        chosen(state, wishes.results)
    problems = run.add_references(paths, required=True) if (paths := list(refs)) else []
    with _open(run, folder, settings) as own:
        own.configure(**settings)
        run.configure(**{name: settings[name] for name in _SHARED if name in settings})
        with own.reading() as state:
            before = dossier_of(state, own.text).wishes if _commission(state).dossier else wishes
            begun = _commission(state).basis
        wishes = Wishes(
            wishes.authors or before.authors, wishes.who or before.who, wishes.results or before.results
        )
        _brief(run, own, wishes, mends, searching := _is_searching(run, wishes, bool(begun)))
        with own.reading() as state:
            dossier, latest = dossier_of(state, own.text), drafts(state)[-1:]
        nothing = {"edited": False, "files": [], "pdf_error": "", "marks": [], "flagged": {}, "notes": ""}
        nothing["background"] = []
        found = _deliver(run, own, dossier, latest[0]) if latest else nothing
        with own.reading() as state:
            stage = "search" if searching else _stage(state)
        return found | {
            "stage": stage,
            "passed": stage == "done" and not found["marks"],
            "tasks_in": str(run.path if searching else own.path),
            "searched": list(dossier.searched),
            "warnings": problems,
        }
