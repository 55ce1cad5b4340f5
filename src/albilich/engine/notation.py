"""Which arguments may hang on what an amendment changes. In doubt, one does.

Only a claim's status depends on this guess. The kernel counts no earlier review towards a solution.
"""

import re
from difflib import SequenceMatcher

from albilich.kernel import objects as o
from albilich.kernel.meaning import definitions_for, statement_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen, reach

_BREAK = re.compile(r"(?<=[.?!])\s+|\n\s*\n|(?=\\(?:(?:re)?newcommand|def|DeclareMathOperator|item)\b)")
# A macro, a word, or any other letter or sign that is not ASCII, since some scripts part no words.
_TOKEN = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]+|[^\x00-\x7f\s\u2010-\u201f]|[*#@&!|~]")
_FORMULA = re.compile(r"\$\$?[^$]+\$|\\\(.+?\\\)|\\\[.+?\\\]", re.DOTALL)
_MACRO = re.compile(r"\\[a-zA-Z]+")
_PLAIN = frozenset(
    """all also an and any are as assume at be by call called can define denote determine does each every
    exist exists find for from has have if in is it its let newcommand no not of on only or prove say show
    so some such suppose that the then there this to true we what when where whether which with
    \\begin \\cdot \\dots \\end \\frac \\ge \\geq \\in \\ldots \\le \\left \\leq \\mathbb \\newcommand \\right
    \\text""".split()  # noqa: SIM905
)
_POINTERS = frozenset(("prob", "ques"))
"""With these, as in "the sequence of the problem", a text takes on notation without naming any."""


def _tokens(text: str) -> set[str]:
    """Words by their first letters, so that their other forms match, and each letter of a formula."""
    text = o.CITATION.sub("", text)
    words = (x if len(x) == 1 or x[0] == "\\" else x.lower() for x in _TOKEN.findall(text))
    found = {x if x[0] == "\\" else x[:4].removesuffix("s") or x for x in words if x not in _PLAIN}
    letters = (x for formula in _FORMULA.findall(text) for x in _MACRO.sub("", formula) if x.isalpha())
    return found.union(letters)


def _changed(old: str, new: str) -> set[str]:
    """The tokens of the sentences that differ, and of any that may be defined through those."""
    before, after = ([*filter(None, map(o.wording, _BREAK.split(text)))] for text in (old, new))
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    differing = (x for kind, a, b, c, d in edits if kind != "equal" for x in (*before[a:b], *after[c:d]))
    beside: dict[str, set[str]] = {}
    for tokens in map(_tokens, {*before, *after}):
        for token in tokens:
            beside.setdefault(token, set()).update(tokens)
    return {*_POINTERS, *reach((x for text in differing for x in _tokens(text)), beside.__getitem__)}


def _is_last_hope(state: State, step: o.Inference) -> bool:
    """A proof that fell for want of a hypothesis may stand now, but only the latest is worth a review."""
    others = [i for i in state.arguments[step.claim] if i.refutes == step.refutes]
    return step is others[-1] and all(fallen(state, other.id) for other in others)


def touched(state: State, problem: str) -> tuple[str, ...]:
    changed = _changed(state.the(o.Root, o.ROOT).text, problem)
    uses: dict[str, bool] = {}

    def hangs(text: str) -> bool:
        if text not in uses:
            uses[text] = not changed.isdisjoint(_tokens(text))
        return uses[text]

    def texts(step: o.Inference) -> list[str]:
        cited = (*state.sources[step.id], *definitions_for(state, [step.id]))
        statements = (statement_of(state, x) for x in (step.claim, *state.premises[step.id]))
        return [*statements, step.argument, *(getattr(state.objects[id], "text", "") for id in cited)]

    steps = (i for i in state.all(o.Inference) if i.id not in state.rejected or _is_last_hope(state, i))
    return tuple(step.id for step in steps if any(map(hangs, texts(step))))
