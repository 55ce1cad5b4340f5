"""What a paper's checks have left to say, and the file that prints it in the paper."""

import re
from collections.abc import Iterator
from hashlib import md5
from importlib.resources import files

from msgspec import Struct

from albilich.audit.lines import located
from albilich.audit.standing import standing_of
from albilich.audit.verdicts import MEANING
from albilich.kernel.computations import Texts
from albilich.kernel.state import State
from albilich.paper.dossier import dossier_of
from albilich.paper.gate import LABEL, Gate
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


def _audits(state: State, texts: Texts, labelled: set[str]) -> Iterator[Mark]:
    for x in located(state, texts):
        said = " ".join(clip(f.text, 600) for f in x.findings if f.severity != "remark")
        label = x.key if x.key in labelled else ""
        if x.is_faulty:
            yield Mark(
                x.name, f"The audit found a fault. {said or MEANING[x.verdict].capitalize() + '.'}", label
            )
        elif label and x.verdict == "blocked":
            yield Mark(x.name, "It uses something that did not pass the audit.", label)
    for left in standing_of(state).unchecked:
        yield Mark(left.what, f"Not checked: {left.why}.", left.key if left.key in labelled else "", False)


def marks(state: State, texts: Texts) -> list[Mark]:
    manuscript, found = manuscript_of(state, texts), comparison(state)
    labelled = {x.key for x in manuscript.items if re.fullmatch(LABEL, x.key)}
    labelled &= set(re.findall(r"\\label\{([^{}]*)\}", manuscript.body.text))
    listed = [
        Mark(clip(x.where, 120), f"{_EDITORS[x.kind]}. {clip(x.text, 600)}", x.where * (x.where in labelled))
        for x in found or ()
        if x.kind in _EDITORS
    ]
    for id in dossier_of(state, texts).doubts:
        label = next((x for x in sorted(labelled) if x.partition(":")[2] == id), "")
        listed.append(Mark(id, "The run holds evidence against this, which has not been ruled on.", label))
    if found is None:
        listed.append(
            Mark("The theorems", "They have not been compared with the claims that now stand.", "", False)
        )
    if not is_audited(state):
        return [*listed, Mark("This text", "Its audit is not finished.", "", False)]
    return [*listed, *_audits(state, texts, labelled)]


def checks_tex(found: list[Mark], gate: Gate, checked: bytes) -> str:
    def where(mark: Mark) -> str:
        return rf"Statement~\ref{{{mark.label}}}" if mark.label else gate.quoted(mark.what)

    lines = [rf"\auditmark{{{x.label}}}{{{gate.quoted(x.why)}}}" for x in found if x.label]
    items = [
        rf"\item {where(x)}: {'see the note under it.' if x.label else gate.quoted(x.why)}"
        for x in found[:MOST_LISTED]
    ]
    items += [rf"\item And {len(found) - MOST_LISTED} more."] * (len(found) > MOST_LISTED)
    title = (
        "This draft has unresolved faults" if any(x.fault for x in found) else "Not all of this was checked"
    )
    passed = rf"\auditpassed{{{md5(checked, usedforsecurity=False).hexdigest().upper()}}}"
    lines += [rf"\auditnotice{{{title}}}{{", *items, "}"] if found else [passed]
    return files(__package__).joinpath("checks.tex").read_text("utf-8") + "\n".join(lines) + "\n"
