"""What a paper's checks have left to say, and the file that prints it in the paper."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import md5
from importlib.resources import files

from msgspec import Struct

from albilich.audit.edition import edition
from albilich.audit.lines import located
from albilich.audit.standing import standing_of
from albilich.audit.verdicts import MEANING, assessments
from albilich.kernel import objects as o
from albilich.kernel.computations import Texts
from albilich.kernel.state import State
from albilich.kernel.status import fallen, reach, recalled
from albilich.manuscript.records import Manuscript
from albilich.paper.dossier import dossier_of
from albilich.paper.gate import KEY, Gate
from albilich.paper.names import Names, statements, typeset
from albilich.paper.progress import comparison, is_audited, manuscript_of
from albilich.reports.describe import clip

MOST_LISTED = 12
_EDITORS = {
    "statement": "It differs from the verified claim",
    "overclaim": "This says more than was verified",
    "credit": "Credit is lacking or wrong",
}


class Mark(Struct, frozen=True):
    what: str
    why: str
    label: str = ""
    """Of the statement that it is on, if it is on one."""
    fault: bool = True
    """If not, it is something that could not be checked."""


class Aside(Struct, frozen=True):
    """A citation that nothing confirmed, and that no result depends on."""

    what: str
    keys: tuple[str, ...]


def _relied_on(state: State, names: Names) -> dict[str, list[str]]:
    """The unconfirmed sources under each of the paper's own results, by any of its proofs."""
    proofs = defaultdict(list)
    for place in edition(state):
        if (inference := state.get(o.Inference, place.on)) and not fallen(state, inference.id):
            proofs[inference.claim].append(inference.id)

    def premises(claim: str) -> list[str]:
        return [x for id in proofs[claim] for x in state.premises[id]]

    # Only its label makes a statement another's: one of ours that has a citation for a proof rests on that.
    own = {
        x.key for x in names.paper.manuscript.items if x.kind == "result" and not x.key.startswith("cited:")
    }
    own |= {x.key for x in names.paper.asserted if x.kind == "statement"}
    return {
        x.key: recalled(state, (id for claim in reach([x.claim], premises) for id in proofs[claim]))
        for x in assessments(state)
        if x.key in own
    }


def asides(state: State, texts: Texts) -> list[Aside]:
    if not is_audited(state):
        return []
    names, citing = Names(state, texts), {x.on: x.key for x in reversed(edition(state)) if x.key}
    citing |= {id: x.key for x in reversed(edition(state)) for id in state.sources.get(x.on, ())}
    needed = {id for sources in _relied_on(state, names).values() for id in sources}
    return [
        Aside(f"{names.of(citing[id])} takes a result from {names.work(id)}.", tuple(names.cites(id)))
        for id in (x.source for x in standing_of(state).unchecked)
        if id and id not in needed
    ]


def _audits(state: State, texts: Texts) -> Iterator[Mark]:
    names = Names(state, texts)

    def mark(key: str, why: str, otherwise: str = "The text", *, fault: bool = True) -> Mark:
        return Mark(names.of(key, otherwise), why, key * (key in names.statements), fault)

    for x in located(state, texts):
        findings = [f for f in x.findings if f.severity != "remark"]
        if x.is_faulty:
            said = " ".join(names.without_ids(clip(f.text, 600)) for f in findings)
            within = {f.within for f in findings}
            why = f"The audit found a fault. {said or MEANING[x.verdict].capitalize() + '.'}"
            yield mark(x.key, why, (len(within) == 1 and within.pop()) or "The text")
        elif x.key in names.statements and x.verdict == "blocked":
            yield mark(x.key, "It uses something that did not pass the audit.")
    for key, sources in _relied_on(state, names).items():
        if works := " and from ".join(dict.fromkeys(map(names.work, sources))):
            why = f"It depends on what is quoted from {works}, which the reviewers could not confirm."
            yield mark(key, why, fault=False)
    for left in (x for x in standing_of(state).unchecked if not x.source):
        yield mark(left.key, f"This was not checked, as {left.why}.", left.what, fault=False)


def marks(state: State, texts: Texts) -> list[Mark]:
    named, found = statements(manuscript_of(state, texts)), comparison(state)
    listed = []
    for x in (x for x in found or () if x.kind in _EDITORS):
        words = "A result" if x.kind == "statement" else f"At \u201c{clip(x.where, 120)}\u201d"
        why = f"{_EDITORS[x.kind]}. {clip(x.text, 600)}"
        listed.append(Mark(named.get(x.where, words), why, x.where * (x.where in named)))
    for id in dossier_of(state, texts).doubts:
        label = next((x for x in sorted(named) if x.partition(":")[2] == id), "")
        why = "There is evidence against it, which has not been ruled on."
        listed.append(Mark(named.get(label, "A result"), why, label))
    if found is None:
        listed.append(
            Mark("The theorems", "They have not been compared with the claims that now stand.", "", False)
        )
    if not is_audited(state):
        return [*listed, Mark("This text", "Its audit is not finished.", "", False)]
    return [*listed, *_audits(state, texts)]


def checks_tex(
    found: list[Mark], background: Sequence[Aside], manuscript: Manuscript, gate: Gate, checked: bytes
) -> str:
    def tex(words: str) -> str:
        return typeset(words, manuscript, gate)

    lines = [rf"\auditmark{{{x.label}}}{{{tex(x.why)}}}" for x in found if x.label]
    keys = dict.fromkeys(key for x in background for key in x.keys if re.fullmatch(KEY, key))
    lines += [rf"\auditcited{{{key}}}" for key in keys]
    items = [
        rf"\item\relax {tex(x.what)}. {'See the note under it.' if x.label and x.fault else tex(x.why)}"
        for x in found[:MOST_LISTED]
    ]
    items += [rf"\item And {len(found) - MOST_LISTED} more."] * (len(found) > MOST_LISTED)
    title = (
        "This draft has unresolved faults" if any(x.fault for x in found) else "Not all of this was checked"
    )
    but = " Some background from the literature, on which no result depends, was not checked." * bool(
        background
    )
    passed = rf"\auditpassed{{{md5(checked, usedforsecurity=False).hexdigest().upper()}}}{{{but}}}"
    lines += [rf"\auditnotice{{{title}}}{{", *items, "}"] if found else [passed]
    return files(__package__).joinpath("checks.tex").read_text("utf-8") + "\n".join(lines) + "\n"
