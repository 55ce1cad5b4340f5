"""A new version of a paper comes into a run, and those of its parts that are new go to readers."""

import msgspec
from msgspec.structs import replace

from albilich.audit.entry import enter
from albilich.audit.layout import Layout, Submission
from albilich.audit.paper import Paper
from albilich.audit.sentences import sentences_of
from albilich.audit.stored import readings_of, submission_of
from albilich.audit.writing import MEANT
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, PERSON
from albilich.kernel.events import Patch
from albilich.kernel.numbering import Numbering
from albilich.kernel.objects import wording
from albilich.kernel.state import State
from albilich.literature import images
from albilich.manuscript.records import Manuscript
from albilich.planning.settings import setting, settings_of
from albilich.store.log import Store


def audit_problem(manuscript: Manuscript, problem: str = "") -> str:
    """The root of an audit, which every task sees."""
    macros = f"\n\nThe paper's macros:\n\n{manuscript.macros}" if manuscript.macros else ""
    meant = MEANT + problem if problem else ""
    return f"# Audit of {manuscript.title}\n\nAre this paper's results proved?{macros}{meant}"


def following(store: Store, submission: Submission, version: str | None) -> Submission:
    """With its sentences, which are those of this earlier version wherever they can be."""
    manuscript = replace(submission.manuscript, pdf=b"")
    last = submission_of(store.text, version) if version else Submission(Manuscript(""))
    problem = submission.problem or last.problem
    known = last.sentences if manuscript == last.manuscript else () if version else submission.sentences
    sentences = known or sentences_of(manuscript, last.manuscript, last.sentences, last.unused)
    pdf = images.keep(store.db, submission.manuscript.pdf) or submission.pdf
    unused = max([last.unused, *(sentence.id + 1 for sentence in sentences)])
    return replace(
        submission, manuscript=manuscript, problem=problem, sentences=sentences, pdf=pdf, unused=unused
    )


def submit_paper(store: Store, state: State, submission: Submission) -> None:
    """Inside `writing`: make this the version under audit."""
    if not submission.manuscript.parts:
        raise AlbilichError("This audit was recorded in format 1, whose readings cannot be played again.")
    submission = following(store, submission, settings_of(state).manuscript)
    shown = state.the(o.Root, o.ROOT).text.partition(MEANT)[2]
    if shown and wording(shown) != wording(submission.problem):
        raise AlbilichError("The problem has changed, and a run keeps its problem. Start another with --run.")
    version = store.put(msgspec.json.encode(submission).decode())
    if version != settings_of(state).manuscript:
        layout, number = Layout(submission), Numbering(state)
        parts = Paper(layout, readings_of(state, layout)).to_read()
        if notes := tuple(o.Note(number(o.Note), o.ROOT, "section", f"{version} {part}") for part in parts):
            store.commit(Patch(AUTHOR, AUTHOR, state.revision, notes))
        values = {"manuscript": version, "sections": [note.id for note in notes], "reviews_only": True}
        store.commit(Patch(PERSON, PERSON, state.revision, tuple(setting(state, values))))
    enter(store, state)
