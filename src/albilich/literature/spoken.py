"""Mathematics as it is read aloud, since a query says "at most" where a paper has \\leq."""

import re
import zlib
from functools import cache
from pathlib import Path

from albilich.folding import fold, lettered
from albilich.literature.citations import GREEK
from albilich.tex.macros import definitions, ended
from albilich.tex.tokens import Tokens


def _table(name: str) -> dict[str, str]:
    """From lines that give a phrase, a colon, and what is read as it."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    pairs = (line.split(": ") for line in lines if line[:1].isalnum())
    return {other: phrase for phrase, others in pairs for other in others.split(", ")}


_WORDS = _table("symbols.txt") | {x: name for name, letter in GREEK.items() for x in (f"\\{name}", letter)}
_SYMBOL = re.compile(r"\\mathbb\{\w\}|\\[a-zA-Z]+|[:<>]=|[^\sa-zA-Z]")
_FORMULA = re.compile(
    r"""(?sx) \$\$.*?\$\$ | \$.*?\$ | \\\[.*?\\\] | \\\(.*?\\\)
    | \\begin\{(equation|align|gather|multline|eqnarray|displaymath)\*?\}.*?\\end\{\1\*?\}"""
)
_POINTER = re.compile(r"\\(?:label|uses|lean|[a-zA-Z]*ref|cite[a-z]*|index)\*?(?:\[[^\]]*\])?\{[^{}]*\}")
_SILENT = re.compile(
    r"\\(?:begin|end)\{[^{}]*\}|\\(?:left|right|[bB]igg?[lr]?|q?quad|nonumber)(?![a-zA-Z])|\\[,;!: ]|[&~]"
)
_BAR = re.compile(r"\\(?:[lr]?vert|mid)(?![a-zA-Z])")
_HEAD = r"(?:\\[a-zA-Z]+\{\w+\}|\\[a-zA-Z]+|(?<![a-zA-Z\\_^])[a-zA-Z])(?:[_^](?:\{\w+\}|[-+*]))?"
_CALL = re.compile(rf"({_HEAD})\s*(?:\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\((?:[^()]|\([^()]*\))*\))")
_SUBGROUP = re.compile(r"(sub[a-z]+ \$[A-Z]) ?\\leq?\b|\\leq?(?= ?[A-Z]\$ (?:is|be) an? (?:\w+ )?sub[a-z])")
"""Where \\leq is no inequality."""
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_READINGS = [
    (re.compile(pattern), said)
    for pattern, said in (
        (r"\\mathbb\{F\}_\{?(\w+)\}?\^\{?(\w)\}?", r" vector space F \1 \2 "),
        (r"\\mathbb\{Z\}\^\{?[a-zA-Z]\}?", " integer lattice "),
        (r"(?<=\\mathbb\{Z\})\s*/", " modulo "),
        (r"\^\{-1\}", " inverse "),
        (r"\^(?:\{(\d+|[-+])\}|([1-9+-]))|(?<=\\mathbb\{\w\})_(\w)", r" \1\2\3 "),
        (rf"[_^](?:{_GROUP}|\\[a-zA-Z]+|.)", " "),
        (r"\\[dt]?frac\s*\{?1\}?\{?2\}?(?!\d)|/\s*2\b", " half "),
        (rf"\\[dt]?frac\s*({_GROUP}|\w)\s*({_GROUP}|\w)", r" \1 / \2 "),
        (r"\|(\\\{.*?\\\}|[^|;]{1,24})\|", r" size of \1 "),
        (r"\|", " given "),
        (r",?\s*\\[lc]?dots\s*,?", " "),
        (r"(?<![\d.])0(?!\.?\d)", " zero "),
        (r"(?<![a-z])-|-(?![a-z]{2})", " minus "),
    )
]
"""In order. Indices are silent, but for those of a number system."""
_LETTER = r"(?<![a-zA-Z\\_^{])(?:[a-zA-Z]|\\[a-z]+)(?:_\d)?(?![a-zA-Z_\[(])"
_SHORTHAND = re.compile(rf"({_LETTER})\s*(?::=|\\coloneqq)\s*({_HEAD})\s*[\[(]")
_BETWEEN = re.compile(r"[,;:]|\\Vert(?![a-zA-Z])")
_OPENING = re.compile(r"\\begin\{[\w*]+\}|\\[\[(]|\$")
_NAMES = re.compile(r"\b(?:\w{5,20} )?(?P<names>[A-Z][^\W\dA-Z]+(?:[-\u2013]+[A-Z][^\W\dA-Z]+){1,4})")
_NO_WORD = r"(?![^\W\d_]{2,}(?:[-'][^\W\d_]+)*[.,:?]?(?!\S))\S+"
_UNMARKED = re.compile(rf"(?<!\S){_NO_WORD}(?: {_NO_WORD})*")
_JOINED = re.compile(r"[-\u2013][A-Z]")  # Far quicker to look for.
_PARTS, _DASHES = re.compile(r"[\w-]+|[^\w-]+"), re.compile("[-\u2013]+")
_SHAPES = {"f=f": "invariant", "f<f": "not increase", "f<f+f": "subadditive", "f=f+f": "additive"}
_MAX_TEXT = 4_000
_DEPTH = 4


def _bare(head: str) -> str:
    return re.sub(r"\\(?:math[a-z]+|operatorname)|[{}]", "", head)


def _shape(formula: str) -> str:
    """What a relation between values of one function is called, as f(x, y) = f(y, x) is symmetry."""
    calls = [*_CALL.finditer(formula)]
    if len({_bare(call[1]) for call in calls}) != 1:
        return ""
    outline = re.sub(r"\\[\[\]()]|[$.,\s]", "", _CALL.sub("f", formula))
    if re.search(r"\\geq?", outline):
        outline = "<".join(re.split(r"\\geq?", outline)[::-1])
    shape = _SHAPES.get(re.sub(r"\\leq?", "<", outline), "")
    letters = {"".join(sorted("".join(call[0].split()))) for call in calls}
    return "symmetric" if shape == "invariant" and len(letters) == 1 else shape


@cache
def _synonyms() -> dict[str, str]:
    first = _table("synonyms.txt")
    first |= {phrase: phrase for phrase in first.values()}
    forms = {
        form: word
        for other, word in first.items()
        for stem in (other.removesuffix("e"), other + other[-1])
        for form in (f"{other}s", f"{stem}es", f"{stem}ed", f"{stem}ing", f"{other}ly")
    }
    return forms | first


@cache
def _lengths() -> dict[str, list[int]]:
    """For each word that starts a synonym, how many words and gaps it may have, the most first."""
    lengths: dict[str, set[int]] = {}
    for parts in map(_PARTS.findall, _synonyms()):
        lengths.setdefault(parts[0], set()).add(len(parts))
    return {word: sorted(sizes, reverse=True) for word, sizes in lengths.items()}


def in_usual_words(text: str) -> str:
    """Folded, with the first of its synonyms for each phrase."""
    usual, lengths = _synonyms(), _lengths()
    parts = _PARTS.findall(_DASHES.sub("-", " ".join(fold(text).split())))
    for at in [at for at, word in enumerate(parts) if word in lengths]:
        for size in lengths.get(parts[at], ()):
            if said := usual.get("".join(parts[at : at + size])):
                parts[at : at + size] = [said] + [""] * (size - 1)
                break
    return "".join(parts)


def _digest(formula: str) -> str:
    tokens = re.findall(r"\\[a-zA-Z]+|[:<>]=|\w|[-+=<>≤≥/^|]", _BAR.sub("|", _SILENT.sub("", _bare(formula))))
    letters = [*dict.fromkeys(x for x in tokens if x.isalpha())]
    form = [str(letters.index(x)) + "x" if x in letters else _WORDS.get(x, x) for x in tokens]
    relates = {"equals", "is at most", "is at least"}.intersection(form) and len(form) > 6
    return f"f{zlib.crc32(' '.join(form).encode())}" if relates else ""


class Voice:
    """Reads one paper, with its macros, and its symbols by the names that its definitions give them."""

    def __init__(self, macros: str = "") -> None:
        self._macros = {each.name: each.macro for each in definitions(macros)}
        self._names: dict[str, str] = {}
        self._unary: set[str] = set()
        self._shorthands: dict[str, str] = {}

    def learn(self, name: str, definition: str) -> None:
        """A definition's title, or the term that it stresses, names the first function that it defines."""
        text = self._expanded(definition)
        stressed = re.search(r"\\(?:emph|textit|textbf)\{([^{}]*)\}|\*+([^*$]+)\*", text)
        name = name or (stressed and (stressed[1] or stressed[2])) or ""
        for formula in sorted((x[0] for x in _FORMULA.finditer(text)), key=lambda x: ":=" not in x):
            call = _CALL.match(formula := _OPENING.sub("", _SILENT.sub("", formula)).strip())
            defines = (
                call and "=" not in call[0] and re.match(r"\s*(?::?=|\\coloneqq|$)", formula[call.end() :])
            )
            if name and call and defines and call[1] not in _WORDS:
                self._names.setdefault(_bare(call[1]), self.say(name))
                if not _BETWEEN.search(call[0]):
                    self._unary.add(_bare(call[1]))
                return

    def note(self, text: str) -> None:
        """After k := d(x, y), a lemma that says only "k = 0" is about the distance."""
        if ":=" in text or r"\coloneqq" in text:
            for letter, head in _SHORTHAND.findall(self._expanded(text)):
                name = self._names.get(_bare(head))
                self._shorthands[letter] = f" {name} " if name else ""

    def _expanded(self, text: str) -> str:
        text = _POINTER.sub(" ", text)
        for _ in range(_DEPTH if self._macros else 0):
            tokens, parts, at = Tokens(text := text[:_MAX_TEXT]), list[str](), 0
            while sum(map(len, parts)) < _MAX_TEXT and (name := tokens.command(self._macros.__contains__)):
                parts += [text[at : tokens.start], ended(self._macros[name].call(tokens))]
                at = tokens.end
            text = "".join(parts) + text[at:]
        text = re.sub(
            r"\{\\bf (\w+)\}|\\mathbb (\w)", lambda x: rf"\mathbb{{{x[1] or x[2]}}}", text[:_MAX_TEXT]
        )
        return lettered(text)

    def _call(self, call: re.Match[str]) -> str:
        """Among a function's arguments, a bar that has no partner is a condition."""
        inside = _CALL.sub(self._call, call[0][len(call[1]) :].strip()[1:-1]).replace(r"\|", ";")
        inside = re.sub(r"\|([^|,;:]+)\|", r" size of \1 ", inside)
        if not (name := self._names.get(head := _bare(call[1]))):
            return f"{call[1]}({inside.replace('|', ' given ')})"
        kind = "conditional " * ("|" in inside) or "joint " * ("," in inside and head in self._unary)
        return f" {kind}{name} of {_BETWEEN.sub(' and ', inside).replace('|', ' given ')} "

    def _formula(self, formula: str) -> str:
        formula = _BAR.sub("|", _SILENT.sub(" ", formula))
        text = formula
        if self._shorthands:
            text = re.sub(_LETTER, lambda x: self._shorthands.get(x[0], "") + x[0], text)
        text = _CALL.sub(self._call, text)
        for pattern, said in _READINGS:
            text = pattern.sub(said, text)
        return f" {_SYMBOL.sub(_word, text)} {_shape(formula)} "

    def relations(self, text: str) -> tuple[str, ...]:
        """A word for each equation or inequality, which is the same in any font, brackets and letters."""
        text = self._expanded(text)
        # A query or a PDF does not mark its formulas, so they are what is left between its words.
        formulas = [x[0] for x in _FORMULA.finditer(text)] or re.split(
            r"(?<![\\\w{])(?!log|exp)[a-z]{2,}\b", text
        )
        return tuple(filter(None, map(_digest, formulas)))

    def say(self, text: str) -> str:
        text = self._expanded(text)
        text = _SUBGROUP.sub(r"\1 of ", text) if r"\le" in text else text
        text = _FORMULA.sub(lambda x: self._formula(x[0]), text)
        text = _NAMES.sub(_with_initials, text) if _JOINED.search(text) else text
        # A PDF, and many a query, has its symbols outside any formula.
        text = _SYMBOL.sub(_word, _SILENT.sub(" ", text))
        return in_usual_words(re.sub(r"[{}$\[\]\\;*]", " ", text))


def with_formulas_marked(query: str) -> str:
    """People type F_2^n or d(x, y) = d(y, x) with no dollars, and a formula is read only in them."""

    def marked(run: re.Match[str]) -> str:
        formula = re.sub(r"\b([FZ])(?=[_^/])", r"\\mathbb{\1}", run[0])
        return f"${formula}$" if re.search(r"[=+^|<>≤≥]|\b[FZ][_/]|\w[(\[]", run[0]) else run[0]

    return query if _FORMULA.search(query) else _UNMARKED.sub(marked, query)


def _word(symbol: re.Match[str]) -> str:
    if symbol[0] in _WORDS:
        return f" {_WORDS[symbol[0]]} "
    return f" {symbol[0].partition('{')[2]} " if symbol[0][0] == "\\" else symbol[0]


def _with_initials(names: re.Match[str]) -> str:
    """Authors shorten Gauss-Bonnet-Chern to GBC, and generalized Sato-Tate to GST."""
    words = re.findall(r"\w+", names[0] if len(re.findall(r"\w+", names["names"])) < 3 else names["names"])
    return f"{names[0]} {''.join(word[0] for word in words)}" if words[2:] else names[0]
