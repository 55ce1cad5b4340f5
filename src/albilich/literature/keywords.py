"""A query as the terms of a service that wants every one to match."""

import re
from collections.abc import Sequence

from albilich.folding import fold, lettered
from albilich.literature.citations import GREEK

MAX_TERMS = 10

_COMMON = "an and andnot are as at be by et al for from if in is it its not of on or that the then to with"
_TERM = re.compile(r"[^\W_]+(?:(?:\*?-|['.^_])[^\W_]+)*")
_NAMES = {letter: name for name, letter in GREEK.items()}


def _command(match: re.Match[str]) -> str:
    """arXiv keeps formulas in TeX, so it knows a Greek letter by its name."""
    name = match[1].lower().removeprefix("var")
    if name in (*GREEK, "infty"):
        return f" {name}{match[2]}"
    return "*" if name in ("ast", "star") else "" if name.startswith(("math", "text")) else " "


def keywords(query: str) -> list[str]:
    """Words and whole compounds such as c*-algebras, in lower case, with no operator or quotation mark."""
    text = "".join(f" {_NAMES[c]}" if c in _NAMES else c for c in lettered(query))
    text = re.sub(r"[{}$]|\\[()]", "", re.sub(r"\\([a-zA-Z]+)(\s*)", _command, text))
    text = re.sub("[-\u2010-\u2015\u2212]+", "-", re.sub("\\^?[*\u2217]", "*", text)).replace("\u2019", "'")
    terms = (term.removesuffix("'s") for term in _TERM.findall(re.sub(r"([_^])\s+", r"\1", text.lower())))
    return [term for term in dict.fromkeys(terms) if term[1:] and term not in _COMMON.split()][:MAX_TERMS]


def fewer(terms: Sequence[str]) -> list[str]:
    """The longer half, which is the more telling, for when nothing matches all."""
    longest = sorted(terms, key=len, reverse=True)[: max(2, len(terms) // 2)]
    return [term for term in terms if term in longest]


def spellings(term: str) -> list[str]:
    """Without its accents and with them. All but a bare word is quoted, which makes it a phrase."""
    return [x if x.isalnum() else f'"{x}"' for x in dict.fromkeys((re.sub(r'["()\\]', "", fold(term)), term))]
