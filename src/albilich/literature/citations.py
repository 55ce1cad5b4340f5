"""Whether a citation names a work, whatever markup either is in, and whether a text says it is withdrawn."""

import html
import re
import unicodedata
from collections.abc import Collection, Iterable

from albilich.folding import fold, lettered

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in map(chr, range(0x3B1, 0x3CA))
} | {"ell": "\u2113"}
"""The commands that print a letter."""

_WORDS = ("log", "ln", "exp", "sin", "cos", "tan", "dim", "det", "gcd", "lim", "max", "min", "mod", "hom")
_TAG = re.compile(r"</?[a-zA-Z][\w:-]*(?: [^<>]*=[^<>]*)?/?>")
# A formula may come twice, in MathML and in TeX.
_SECOND_FORM = re.compile(r"<((?:\w+:)?annotation(?:-xml)?)\b[^<>]*>.*?</\1>", re.DOTALL)
_MATHML = re.compile(r"<((?:\w+:)?math)\b[^<>]*>.*?</\1>", re.DOTALL)
_LOCATOR = re.compile(
    r"\b(?:see|cf|in|of|and|arxiv|preprint|eprint|cite[pt]?|main|theorems?|thm|lemmas?|lem|propositions?|prop"
    r"|corollary|cor|definition|def|remark|section|sec|chapter|chap|ch|eq|equation|pages?|pp|[ivx]+|\w|\d\w*)\b"
)
_NOTICE = re.compile(
    r"""(?ix) \b(?:this|the)\ (?:paper|article|manuscript|submission|preprint|work|note|draft)\ (?:is|was|has)
            \ (?:\w+\ ){0,2}?(?<!not\ )(?<!not\ been\ )(?:withdrawn|retracted)\b
            (?!\ from\ (?!(?:the\ )?arxiv))
    | \b(?:i|we|authors?)\ (?:\w+\ ){0,3}?(?:withdrawn?|retract(?:ed)?)\ (?:this|the|our|my)
            \ (?:paper|article|manuscript|submission|preprint)\b(?!\ from\ (?!(?:the\ )?arxiv))
    | (?:^|[.;:]\ )\W*(?:(?:paper|article|submission)\ )?(?:withdrawn|retracted)(?:\ article)?
            (?:\ ?[.,:;\])]|$|\ (?:by|due|because|for|since|as|owing|pending)\b)"""
)
_STAMP = re.compile(r"(?m)^\W*(?:RETRACTED|WITHDRAWN)\b")


def plain(markup: str) -> str:
    """Without HTML or MathML, which may have been escaped once more. TeX stays."""
    text = _SECOND_FORM.sub("", html.unescape(markup))
    text = _MATHML.sub(lambda x: "" if "tex-math" in text else "".join(_TAG.sub("", x[0]).split()), text)
    text = re.sub(r"\s*<su([bp])>([^<>$]*)</su[bp]>", lambda x: f"${'_^'[x[1] == 'p']}{{{x[2]}}}$", text)
    text = re.sub(r"(?s)\\documentclass.*?\\begin\{document\}|\\end\{document\}|<!\[CDATA\[|\]\]>", "", text)
    return " ".join(html.unescape(_TAG.sub("", text)).replace("$$", "$").split())


def _printed(command: re.Match[str]) -> str:
    name = command[1].lower().removeprefix("var")
    return GREEK.get(name) or (name if name in _WORDS else "")


def comparable(text: str) -> str:
    """Folded, with only those commands that print letters, as those letters."""
    return fold(re.sub(r"\\([a-zA-Z]+)|\\[()]", lambda x: _printed(x) if x[1] else "", lettered(plain(text))))


def squashed(text: str) -> str:
    """What two spellings of a title have in common: markup decides where its words seem to end."""
    return re.sub(r"[\W_]+", "", comparable(text))


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", comparable(text))


def only_locates(text: str) -> bool:
    """Whether it is no more than a place in a work, such as "Theorem 2.1, p. 7"."""
    return not words(_LOCATOR.sub("", fold(text)))


def around_title(citation: str, title: str) -> tuple[str, str] | None:
    """What a citation has before and after this whole title, if it has it."""
    if not (letters := squashed(title)[:400]):
        return None
    # Set off by punctuation, with no part number: "Widgets" is not "Round widgets" or "Widgets. II".
    pattern = (
        r"(?:^|[^\w\s-])\s*" + r"[\W_]*".join(letters) + r"(?=\s*(?:$|[^\w\s-]))(?![*^]+-)"
        r"(?!\W+(?:part|i{1,3}|iv|v|vi{1,3})\b)"
    )
    text = comparable(citation)
    match = re.search(pattern, text) if letters in re.sub(r"[\W_]+", "", text) else None
    return match and (text[: match.start()], text[match.end() :])


def cites(citation: str, titles: Iterable[str], surnames: Collection[str], years: Collection[str]) -> bool:
    """Whether a citation gives one of a work's titles whole, an author of it, and no other year."""
    for rest in (" ".join(parts) for title in titles if (parts := around_title(citation, title))):
        # A page range is not a year, nor is the start of an arXiv id.
        given = set(re.findall(r"(?<![\w.\u2013-])(?:1[6-9]|20)\d\d(?![\d\u2013-]|\.\d)", rest))
        if set(words(rest)) & set(surnames) and (not (given and years) or given & set(years)):
            return True
    return False


def says_withdrawn(text: str) -> bool:
    """Whether a title, an abstract, a comment or the top of a paper announces its own withdrawal."""
    return bool(_STAMP.search(text) or _NOTICE.search(" ".join(text.split())))
