"""A draft's main theorem as a problem, for a run that has no other."""

import re

from albilich.audit.drafts import terms_in, title_of
from albilich.audit.paper import Paper
from albilich.audit.units import Unit
from albilich.audit.writing import unwrapped
from albilich.errors import AlbilichError
from albilich.kernel.objects import wording
from albilich.kernel.status import reach
from albilich.manuscript.attach import MAIN, has_words
from albilich.manuscript.records import Item

SETTING = 8_000
"""Characters of the draft that go with the theorem. Every task is shown them."""
PROVE = "Prove or disprove"
_QUESTIONS = ("Question", "Problem")
_RANKS = (("Theorem",), ("Conjecture", *_QUESTIONS), ("Proposition",))
_FIXES = re.compile(
    r"(?i)\b(?:throughout|assum\w+|suppose|let|fix|denot\w+|defin\w+|write|call(?:ed)?|say|convention|always"
    r"|soit|supposons|notons|sei|seien|bezeichne\w*|sea|пусть)\b|:=|\\emph|\\coloneq"
)
_LEAD = (
    "The draft's own words on its notation and standing hypotheses follow, each with the scope that "
    "it gives itself. No result that they announce or mention may be assumed."
)


def _granting_nothing(text: str) -> str:
    """In a problem, a list under "Given" is taken as true. Nothing in a draft may gain that."""
    return re.sub(r"(?im)\bgiven(?=[^\w\n]*(?:$|\\begin))", r"\g<0> here", text)


def _asked(item: Item) -> str:
    verb = "Answer" if item.genre in _QUESTIONS else PROVE
    return _granting_nothing(f"{verb}:\n\n{title_of(item)}{unwrapped(item.statement.text)}")


def is_posed(item: Item, problem: str) -> bool:
    """Whether the problem is to prove this very statement."""
    return item.genre not in _QUESTIONS and f"{wording(_asked(item))} ---" in f"{wording(problem)} ---"


def has_left(paper: Paper, problem: str) -> bool:
    """Whether the problem was made from a theorem that the draft no longer has."""
    return f"\n\n{PROVE}:\n\n" in problem and not any(is_posed(x, problem) for x in paper.manuscript.items)


def _main(paper: Paper, label: str | None) -> Unit:
    """The one that is so called, or else the theorem with most beneath it, and of equals the last."""
    items = {unit: unit.item for unit in paper.asserted if unit.item}
    if label:
        named = [
            x for x, item in items.items() if label in (item.key, item.name, item.name.partition(" (")[0])
        ]
        if not named:
            keys = ", ".join(unit.key for unit in list(items)[:30])
            raise AlbilichError(f"The draft has no result labelled {label!r}. It has: {keys or 'none'}.")
        return named[0]
    own = [unit for unit in items if unit.kind != "quoted"]
    if not own:
        raise AlbilichError(
            "The draft sets out no theorem that could be the problem. Give a problem file as well."
        )
    best = next(filter(None, ([x for x in own if items[x].genre in genres] for genres in _RANKS)), own)
    best = [x for x in best if MAIN.search(f"{x.name} {x.key}")] or best
    used = {key for unit in best for key in paper.premises(unit.key)}
    tops = [unit for unit in best if unit.key not in used] or best
    return max(reversed(tops[-50:]), key=lambda unit: len(reach([unit.key], paper.premises)))


def _setting(paper: Paper, unit: Unit) -> list[int]:
    """No reader has seen it yet, so all before the theorem goes with it that fits, the likeliest first."""
    layout, needs, words = paper.layout, paper.statements[unit], terms_in(paper.layout.text(unit.sentences))
    pointed = [*needs.shown, *(at for x in (*needs.background, *needs.worded) for at in x.sentences)]
    defined = (x.sentences for x in paper.units.values() if x.kind == "definition")
    groups = [*defined, *([at] for at in range(unit.sentences[0]) if paper.classed.is_loose(at))]

    def rank(group: list[int]) -> tuple[bool, bool, int]:
        text = layout.text(group)
        fixes = group[0] in layout.headings or not paper.classed.is_loose(group[0]) or _FIXES.search(text)
        return not fixes, words.isdisjoint(terms_in(text)), abs(unit.sentences[0] - group[0])

    found, room = list[int](), SETTING
    for group in [
        pointed,
        *sorted((x for x in groups if x[0] < unit.sentences[0] or not rank(x)[1]), key=rank),
    ]:
        text = layout.text(group)
        if group is pointed or (
            (has_words(text) or "$" in text or group[0] in layout.headings) and len(text) <= room
        ):
            found, room = found + group, room - len(text)
    return [] if set(found) <= {*layout.headings} else found


def problem_of(paper: Paper, label: str | None = None) -> str:
    layout, unit = paper.layout, _main(paper, label)
    assert unit.item
    parts = [f"# {layout.manuscript.title}", layout.manuscript.macros, _asked(unit.item)]
    if setting := _setting(paper, unit):
        before = [at for at in setting if at < unit.sentences[0]]
        after = layout.text({*setting}.difference(before))
        parts += [
            "---",
            _LEAD,
            unwrapped(layout.text(before)),
            *(["[The statement stands here.]", after] if after else ()),
        ]
    return _granting_nothing("\n\n".join(filter(None, parts)))
