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
_HEAD = r"(?:\\[a-zA-Z]+\{\w+\}|\\[a-zA-Z]+|(?<![a-zA-Z\\])[a-zA-Z])(?:[_^](?:\{\w+\}|[-+*]))?"
_CALL = re.compile(rf"({_HEAD})\s*(?:\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\((?:[^()]|\([^()]*\))*\))")
_APPLIED = re.compile(rf"({_HEAD})\s*(?=[\[(])")
_OPENING = re.compile(r"\\begin\{[\w*]+\}|\\[\[(]|\$")
_NAMES = re.compile(r"\b(?:\w{5,20} )?(?P<names>[A-Z][^\W\dA-Z]+(?:[-\u2013]+[A-Z][^\W\dA-Z]+){1,4})")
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


def in_usual_words(text: str) -> str:
    """Folded, with the first of its synonyms for each phrase."""
    usual, text = _synonyms(), " ".join(re.sub("[-\u2013]+", "-", fold(text)).split())
    parts, said, at = re.findall(r"[\w-]+|[^\w-]+", text), [], 0
    while at < len(parts):
        size = next((n for n in (9, 7, 5, 3) if "".join(parts[at : at + n]) in usual), 1)
        said.append(usual.get(phrase := "".join(parts[at : at + size]), phrase))
        at += size
    return "".join(said)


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
                return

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

    def _formula(self, formula: str) -> str:
        formula = _BAR.sub("|", _SILENT.sub(" ", formula))
        shape = _shape(formula)
        text = _APPLIED.sub(
            lambda x: f" {name} of " if (name := self._names.get(_bare(x[1]))) else x[0], formula
        )
        text = re.sub(r"\\[dt]?frac\s*\{?1\}?\{?2\}?(?!\d)|/\s*2\b", " half ", text)
        text = re.sub(r"\|([^|\[\]()]{1,12})\|", r" size of \1 ", text).replace("|", " given ")
        text = re.sub(r"\^\{?(-?\d+)\}?|[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|.)", r" \1 ", text)
        text = re.sub(r"(?<![\d.])0(?!\.?\d)", " zero ", text)
        text = re.sub(r"(?<![a-z])-|-(?![a-z]{2})", " minus ", text)
        return f" {_SYMBOL.sub(_word, text)} {shape} "

    def relations(self, text: str) -> tuple[str, ...]:
        """A word for each equation or inequality, which is the same in any font, brackets and letters."""
        text = self._expanded(text)
        # A query or a PDF does not mark its formulas, so they are what is left between its words.
        formulas = [x[0] for x in _FORMULA.finditer(text)] or re.split(
            r"(?<![\\\w{])(?!log|exp)[a-z]{2,}\b", text
        )
        return tuple(filter(None, map(_digest, formulas)))

    def say(self, text: str) -> str:
        text = _FORMULA.sub(lambda x: self._formula(x[0]), self._expanded(text))
        # A PDF, and many a query, has its symbols outside any formula.
        text = _SYMBOL.sub(_word, _SILENT.sub(" ", _NAMES.sub(_with_initials, text)))
        return in_usual_words(re.sub(r"[{}$\[\]\\;*]", " ", text))


def _word(symbol: re.Match[str]) -> str:
    if symbol[0] in _WORDS:
        return f" {_WORDS[symbol[0]]} "
    return f" {symbol[0].partition('{')[2]} " if symbol[0][0] == "\\" else symbol[0]


def _with_initials(names: re.Match[str]) -> str:
    """Authors shorten Gauss-Bonnet-Chern to GBC, and generalized Sato-Tate to GST."""
    words = re.findall(r"\w+", names[0] if len(re.findall(r"\w+", names["names"])) < 3 else names["names"])
    return f"{names[0]} {''.join(word[0] for word in words)}" if words[2:] else names[0]
