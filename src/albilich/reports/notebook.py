"""The notebook as Markdown, for packets, `lookup` and `albilich show`."""

import math
from collections.abc import Collection, Iterator
from itertools import chain, zip_longest

from albilich.kernel import objects as o
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.planning.best import nominations
from albilich.planning.frontier import frontier_of
from albilich.planning.notebook import NOTEBOOK, entries
from albilich.reports.describe import line

TITLES = {
    "best": "The best results, as their authors rank them (those who worked side by side could not compare)",
    "obstacle": "The real obstacle",
    "technique": "Techniques that worked",
    "dead_end": "What failed, and why",
    "evidence": "Conjectures, parked lemmas and evidence",
    "observation": "Other observations",
}
BEST = 4


def in_full(state: State, item: o.Object) -> str:
    """How it stands, and all its text."""
    text = f"{item.text}\n\n{item.plan}" if isinstance(item, o.Route) else getattr(item, "text", "")
    arguments = (line(state, x, 0) for x in frontier_of(state).alive.get(item.id, [])[-2:])
    return (
        ", with ".join([line(state, item, 0), *arguments]) + f"\n{fenced(text)}"
        if text
        else line(state, item)
    )


def sections(state: State) -> dict[str, list[list[o.Object]]]:
    """Each one's entries, best or newest first. A claim and what is said of it are one entry."""
    found: dict[str, list[list[o.Object]]] = {kind: [] for kind in TITLES}
    frontier = frontier_of(state)
    for claim, note in nominations(state).items():
        hopeful = frontier.alive.get(claim) or claim not in frontier.open
        if hopeful and len(found["best"]) < BEST and not frontier.status.is_superseded(claim):
            found["best"].append([state.objects[claim], note])
    parked = (claim for claim in reversed(state.all(o.Claim)) if claim.parked and claim.id in frontier.open)
    about: dict[str, list[o.Object]] = {claim.id: [claim] for claim in parked}
    for note in entries(state):
        if note.kind == "evidence" and (claim_ := state.get(o.Claim, note.on)):
            about.setdefault(note.on, [claim_]).append(note)
        else:
            found[note.kind].append([note])
    found["evidence"] += about.values()
    return found


def notebook(
    state: State, room: float = math.inf, near: Collection[str] = (), shown: set[str] | None = None
) -> Iterator[str]:
    """Whole entries that fit the room: first those on what is `near`, then from each section in turn.

    It leaves out the objects that were `shown` before, and adds its own to them.
    """
    shown, found = set() if shown is None else shown, sections(state)
    in_turn = [entry for entry in chain(*zip_longest(*found.values())) if entry]
    texts, left_out = {}, 0
    for entry in sorted(in_turn, key=lambda entry: getattr(entry[-1], "on", None) not in near):
        if not (fresh := [item for item in entry if item.id not in shown]):
            continue
        if sum(len(getattr(item, "text", "")) for item in fresh) > room:
            left_out += 1
            continue
        texts[entry[-1].id] = text = "\n\n".join(in_full(state, item) for item in fresh)
        room -= len(text)
        shown.update(item.id for item in fresh)
    if texts or left_out:
        yield "# The notebook\n\nNobody has checked its notes, and none can be cited."
    for kind, title in TITLES.items():
        if chosen := [texts.pop(entry[-1].id) for entry in found[kind] if entry[-1].id in texts]:
            yield from (f"## {title}", *chosen)
    if left_out:
        yield (
            f"{left_out} more entries do not fit here: `lookup` `{NOTEBOOK}` has them all. The notebook has "
            "grown too long, so merge entries that overlap into one that `replaces` them."
        )


def notebook_text(state: State) -> str:
    return "\n\n".join(notebook(state)) or "The notebook is empty."
