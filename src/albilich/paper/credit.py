"""The section that says who did what. It is made from the log, so no model can shade it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from albilich.kernel.status import reach
from albilich.paper.dossier import Dossier, Result
from albilich.paper.draft import Draft, claim_in
from albilich.paper.gate import Gate
from albilich.reports.describe import clip
from albilich.reports.latex_text import text
from albilich.reports.passages import count

MOST_HINTS = 8


def _joined(parts: Iterable[str]) -> str:
    *first, last = dict.fromkeys(parts)
    return f"{', '.join(first)} and {last}" if first else last


def _checks(result: Result) -> str:
    names = Counter(result.checked_by)
    if not names:
        return "reviewed in an earlier run or under an earlier wording of the problem"
    return f"accepted in {count(names.total(), 'independent review')} by {text(_joined(names))}"


def _history(result: Result, folded: Sequence[Result], gate: Gate) -> str:
    """`folded` are the claims that the paper proves inside this one's proof.

    Whoever typed a statement into the run need not be the first to state it, so that is never said.
    """
    made = f"worked out by {text(result.proved_by)}"
    if result.stated_by != result.proved_by:
        made += f" from a formulation by {text(result.stated_by)}"
    if others := [x for part in folded for x in (part.stated_by, part.proved_by) if x != result.proved_by]:
        made += f", with steps by {text(_joined(others))},"
    lean = f" The statement also has a proof in Lean {text(result.lean)}." if result.lean else ""
    signed = f", and signed off by {text(_joined(result.signed_by))}" if result.signed_by else ""
    assumed = dict.fromkeys(x for part in (result, *folded) for x in part.assumes)
    granted = (f" This was taken as given, and not checked: ``{gate.quoted(clip(x, 400))}''" for x in assumed)
    return f"{made} and {_checks(result)}{signed}.{lean}{''.join(granted)}"


def _results(draft: Draft, dossier: Dossier, gate: Gate) -> Iterator[str]:
    results, groups = {x.id: x for x in dossier.results}, defaultdict(list)
    stated = {claim_in(label) for _, label in draft.results() if not label.startswith("cited:")}

    def unstated(id: str) -> list[str]:
        return [x for x in results[id].premises if x in results and x not in stated]

    for kind, label in (x for x in draft.results() if not x[1].startswith("cited:")):
        history = ""
        if result := results.get(claim_in(label)):
            history = _history(result, [results[x] for x in reach(unstated(result.id), unstated)], gate)
        groups[history].append((rf"{kind.capitalize()}~\ref{{{label}}}", label.count(":") > 1))
    for history, members in groups.items():
        # A step that was set apart in the writing was reviewed only as a part of its result's proof.
        names, steps = ([name for name, is_step in members if is_step == x] for x in (False, True))
        if not history:
            yield f"No verified result now corresponds to {_joined(names + steps)}."
        elif not names:
            yield f"The argument that includes {_joined(steps)} was {history}"
        else:
            including = f", including {_joined(steps)}," if steps else ""
            proofs, were = ("proofs", "were each") if names[1:] else ("proof", "was")
            yield f"The {proofs} given here of {_joined(names)}{including} {were} {history}"


def contributions(draft: Draft, dossier: Dossier, writers: Sequence[str], gate: Gate) -> str:
    hints = "; ".join(f"``{gate.quoted(clip(x, 300))}''" for x in dossier.hints[:MOST_HINTS])
    more = f", and {len(dossier.hints) - MOST_HINTS} more" if dossier.hints[MOST_HINTS:] else ""
    search = "No search of the literature was made."
    if dossier.searched:
        search = f"Prior work was sought in {text(_joined(dossier.searched))}."
    sentences = [
        "This paper was prepared with the program Albilich.",
        *_results(draft, dossier, gate),
        *([f"The program's user gave this guidance: {hints}{more}."] if hints else ()),
        f"The text was drafted by {text(_joined(writers))}.",
        "Each review was an informal reading, by another person or model instance than the prover.",
        search,
    ]
    return "\n".join(sentences)
