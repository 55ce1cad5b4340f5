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
        return "reviewed in an earlier run"
    return f"accepted in {count(names.total(), 'independent review')} by {text(_joined(names))}"


def _history(result: Result, folded: Sequence[Result], gate: Gate) -> str:
    """`folded` are the claims that the paper proves inside this one's proof."""
    made = f"stated by {text(result.stated_by)}, and proved by {text(result.proved_by)}"
    if result.stated_by == result.proved_by:
        made = f"stated and proved by {text(result.proved_by)}"
    if others := [x for part in folded for x in (part.stated_by, part.proved_by) if x != result.proved_by]:
        made += f", with steps by {text(_joined(others))}"
    lean = f" The statement also has a proof in Lean {text(result.lean)}." if result.lean else ""
    signed = f"; signed off by {text(_joined(result.signed_by))}" if result.signed_by else ""
    assumed = dict.fromkeys(x for part in (result, *folded) for x in part.assumes)
    granted = (f" At the author's word it takes as given: ``{gate.quoted(clip(x, 400))}''" for x in assumed)
    return f"{made}; {_checks(result)}{signed}.{lean}{''.join(granted)}"


def _results(draft: Draft, dossier: Dossier, gate: Gate) -> Iterator[str]:
    results, groups = {x.id: x for x in dossier.results}, defaultdict(list)
    stated = {claim_in(label) for _, label in draft.results() if not label.startswith("cited:")}

    def unstated(id: str) -> list[str]:
        return [x for x in results[id].premises if x in results and x not in stated]

    for kind, label in draft.results():
        if label.startswith("cited:"):
            history = "taken from the literature, as cited there."
        elif result := results.get(claim_in(label)):
            history = _history(result, [results[x] for x in reach(unstated(result.id), unstated)], gate)
            history = (
                f"set apart in the writing, from a result {history}" if label.count(":") > 1 else history
            )
        else:
            history = "no longer among the verified results."
        groups[history].append(rf"{kind.capitalize()}~\ref{{{label}}}")
    return (rf"\item {_joined(names)}: {history}" for history, names in groups.items())


def contributions(draft: Draft, dossier: Dossier, writers: Sequence[str], gate: Gate) -> str:
    items = list(_results(draft, dossier, gate))
    hints = "; ".join(f"``{gate.quoted(clip(x, 300))}''" for x in dossier.hints[:MOST_HINTS])
    more = f", and {len(dossier.hints) - MOST_HINTS} more" if dossier.hints[MOST_HINTS:] else ""
    search = "No search of the literature was made, so the attributions may be incomplete."
    if dossier.searched:
        search = f"Prior work was sought in {text(_joined(dossier.searched))}; some may have been missed."
    sentences = [
        "This work was done with Albilich, a program that has proofs written and independently reviewed.",
        "The list below comes from its log.",
        "It says who worked out the statements and proofs given here, and claims no priority:",
        "what is due to earlier work is credited in the text.",
        *([r"\begin{itemize}", *items, r"\end{itemize}"] if items else ()),
        f"The author supplied the problem{f' and gave this guidance: {hints}{more}' if hints else ''}.",
        f"The text was drafted from the reviewed proofs by {text(_joined(writers))}.",
        "A review is an informal reading, and no formal verification.",
        "Nobody reviewed their own proof, where separate instances of one model count as different.",
        search,
    ]
    return "\n".join(sentences)
