"""The parts of a packet for a task that judges nothing: what bears on it, most needed first, under a cap."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.meaning import Meanings
from albilich.kernel.packets import fenced
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.best import nominated, nominations
from albilich.planning.frontier import frontier_of
from albilich.planning.history import ATTEMPTS, history_of
from albilich.planning.notebook import advises, current_notes
from albilich.planning.research import partial_results
from albilich.planning.settings import settings_of
from albilich.reports.describe import line
from albilich.reports.notebook import BEST, in_full, notebook
from albilich.store.search import words

ROOM = 60_000
"""The characters that a packet's lists share, by default. The problem and the task itself come on top."""
NAMED = 12
"""Of the objects that a list has no room for."""


@lru_cache(maxsize=20_000)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(word for word in words(text) if len(word) > 2)


def _the_rest(items: Sequence[o.Object]) -> str:
    more = f", and {len(items) - NAMED} more for `search_state`" if len(items) > NAMED else ""
    return f"No room for these, which `lookup` gives: {', '.join(x.id for x in items[:NAMED])}{more}."


class Packet:
    def __init__(self, state: State, lease: Lease, room: int | None = None) -> None:
        self.state, self.lease = state, lease
        self.frontier = frontier_of(state)
        self.size = self.room = min(filter(None, (room, settings_of(state).packet or lease.room or ROOM)))
        self.shown: set[str] = set()

    def _fresh(self, items: Iterable[o.Object]) -> list[o.Object]:
        return [*{item.id: item for item in items if item.id not in self.shown}.values()]

    def listed(self, title: str, items: Sequence[o.Object], cap: int, each: int = 600) -> Iterator[str]:
        """One line for each, with at most `each` characters of its text."""
        fresh, lines = self._fresh(items), list[str]()
        for item in fresh:
            text = f"- {line(self.state, item, each)}"
            if len(text) > min(cap, self.room):
                lines.append(f"- {_the_rest(fresh[len(lines) :])}")
                break
            lines.append(text)
            self.shown.add(item.id)
            cap, self.room = cap - len(text), self.room - len(text)
        if lines:
            yield f"# {title}\n\n" + "\n".join(lines)

    def whole(self, title: str, items: Iterable[o.Object], share: float = 1) -> Iterator[str]:
        """Each in full, or only by name. They take at most this share of the packet."""
        cap, texts, rest = min(share * self.size, self.room), list[str](), list[o.Object]()
        for item in self._fresh(items):
            if len(getattr(item, "text", "")) < cap and len(text := in_full(self.state, item)) <= cap:
                texts.append(text)
                self.shown.add(item.id)
                cap, self.room = cap - len(text), self.room - len(text)
            else:
                rest.append(item)
        if texts or rest:
            yield "\n\n".join([f"# {title}", *texts, *([_the_rest(rest)] if rest else ())])

    def objects(self, ids: Iterable[str]) -> list[o.Object]:
        return [self.state.objects[o.claim_of(id)] for id in ids]

    def named_in(self, *texts: str) -> list[str]:
        """The ids that these texts mention. One that is a plain word counts only if it is marked as an id."""
        found = re.findall(r"(?<=[`@:])[\w.-]*\w|\w[\w.]*-[\w.-]*\w", " ".join(texts))
        return [id for id in dict.fromkeys(found) if id in self.state.objects]

    def notes(self, about: Sequence[str], *kinds: str) -> list[o.Note]:
        """Nearest first, then newest. The diagnosis behind some advice is only for whoever advises next."""
        state = self.state
        notes = (note for id in about for note in reversed(state.on(id, o.Note)) if note.kind in kinds)
        return [n for n in notes if n.kind != "summary" or not advises(state, n.id)]

    def hints(self, about: Sequence[str] | None) -> Iterator[str]:
        near = None if about is None else set(about)
        given = [s for s in reversed(self.state.all(o.Steering)) if s.text and (near is None or s.on in near)]
        # A person's words take no room from the rest, and the longest that they can send fit.
        own = Packet(self.state, self.lease)
        own.size = own.room = ROOM
        yield from own.whole("Directions from the user, newest first", given)

    def claim(self, id: str) -> Iterator[str]:
        claim = self.state.the(o.Claim, id)
        self.shown.add(id)
        yield f"# The claim `{id}`\n\n{fenced(claim.statement)}"
        for definition in (self.state.the(o.Definition, x) for x in Meanings(self.state).of(id)):
            self.shown.add(definition.id)
            yield f"## Definition [@{definition.id}]\n\n{fenced(definition.text)}"

    def notebook(self, share: float, near: Sequence[str] = ()) -> Iterator[str]:
        room = min(share * self.size, self.room)
        return self.counted(notebook(self.state, room, set(near) - {o.ROOT}, self.shown))

    def counted(self, parts: Iterable[str]) -> Iterator[str]:
        for part in parts:
            self.room -= len(part)
            yield part

    def under_way(self) -> Iterator[str]:
        others = [t for t in self.state.open_tasks.values() if t.duty in ATTEMPTS and t.id != self.lease.id]
        targets = self.objects(task.target for task in others if task.target != o.ROOT)
        yield from self.listed(
            "Others are working on these now: leave them to them", targets, self.size // 20
        )

    def summaries(self, share: float, about: Sequence[str] = ()) -> Iterator[str]:
        """Those of attempts on these, and then the latest of all."""
        state, recent = self.state, history_of(self.state).research[-NAMED:]
        notes = (n for n in reversed(state.all(o.Note)) if n.kind == "summary" and state.born[n.id] in recent)
        own = self.notes(about, "ill_posed", "summary")
        yield from self.whole("Earlier attempts, in their own words", [*own, *notes], share)

    def results(self, about: str, first: Sequence[str] = (), *, proofs: bool = True) -> Iterator[str]:
        """What can be cited, nearest to the task first, and then the proofs that hold the key techniques."""
        state, status, wanted = self.state, status_of(self.state), _vocabulary(about)

        def nearest(claims: Iterable[str]) -> list[str]:
            def likeness(id: str) -> float:
                own = _vocabulary(state.the(o.Claim, id).statement)
                return len(own & wanted) / (1 + len(own))

            return heapq.nlargest(100, claims, key=likeness)

        best = nominated(state)[:2] or partial_results(state)[:1]
        taught = (n for n in current_notes(state) if n.kind == "technique" and n.id in self.shown)
        key = [
            *first,
            *best,
            *[*nominations(state)][:BEST],
            *(id for n in taught for id in (n.on, *self.named_in(n.text))),
        ]
        key = [item.id for item in self.objects(key) if isinstance(item, o.Claim | o.Inference)]
        near = nearest(map(o.claim_of, reversed(status.proof)))
        settled = [id for id in key if state.get(o.Claim, id) and id not in self.frontier.open]
        yield from self.whole(
            "Settled claims", self.objects([*sorted(status.disputed), *settled, *near]), 0.2
        )
        argued = nearest(claim for claim in reversed(self.frontier.open) if self.frontier.alive.get(claim))
        title = "Claims with an argument that awaits a review or a premise: you may build on them"
        yield from self.whole(title, self.objects(argued), 0.08)
        meanings, listed = Meanings(state), sorted(self.shown, key=state.age.__getitem__)
        used = [id for claim in listed if state.get(o.Claim, claim) for id in meanings.of(claim)]
        # The others are listed too, since a term has one definition.
        yield from self.whole("Definitions", self.objects([*used, *reversed(state.terms.values())]), 0.12)
        yield from self.listed("Sources", state.all(o.Source)[::-1], self.size // 16, 1_000)
        yield from self.listed("Computations", state.all(o.Computation)[::-1], self.size // 30, 200)
        beneath = sorted(self.objects(status.spine(*best)), key=lambda step: -len(getattr(step, "text", "")))
        steps = [*map(self._proof, key), *beneath, *map(self._proof, near[:NAMED])]
        yield from self.whole("Key proofs", filter(None, steps)) if proofs else ()

    def _proof(self, id: str) -> o.Inference | None:
        """The argument itself, or the one that a claim rests on, or may come to."""
        state, proof = self.state, status_of(self.state).proof
        chosen = state.get(o.Inference, proof.get(id) or proof.get(o.NOT + id) or id)
        return chosen or next(reversed(self.frontier.alive.get(id, [])), None)

    def state_of_work(self) -> Iterator[str]:
        state, frontier, failures = self.state, self.frontier, history_of(self.state).failures
        yield from self.notebook(0.4)
        routes = sorted(state.all(o.Route), key=lambda r: (r not in frontier.live, -state.age[r.id]))
        yield from self.whole("Routes", routes, 0.06)
        leaves = sorted(frontier.leaves, key=lambda c: (-len(frontier.serves[c]), -len(failures.get(c, ()))))
        yield from self.whole("Open leaves, the most blocking first", self.objects(leaves), 0.1)
        owners = [i.id for claim in leaves[:10] for i in reversed(state.arguments[claim])]
        debts = [debt for owner in (*owners, *(r.id for r in routes)) for debt in state.owed.get(owner, ())]
        yield from self.whole("Objections", self.objects(debts), 0.1)
        yield from self.summaries(0.15)
        yield from self.results(state.the(o.Root, o.ROOT).text, partial_results(state)[:NAMED])
