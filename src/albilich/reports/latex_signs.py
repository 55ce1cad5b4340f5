"""Each character as ASCII LaTeX that pdflatex can set. One that it cannot is shown by its code."""

import re
import string
import unicodedata
from functools import cache
from importlib.resources import files

from albilich.folding import lettered
from albilich.reports import formulas

_LETTERS = "ss ae AE oe OE o O l L i j dh DH dj DJ"
_SPECIAL = {
    **{sign: "\\" + sign for sign in "#%&{}_"},
    **{sign: rf"\ensuremath{{{sign}}}" for sign in "<>|"},
    **{sign: rf"\texttt{{\char{ord(sign)}}}" for sign in "\\^~$"},
    **dict.fromkeys("\n\t\u2002\u2003\u2009", " "),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufe0e\ufe0f\ufeff", ""),
    **dict(zip('“”"\u2018\u2019„`', ("``", "''", "''", "{`}", "'", ",,", "{`}"), strict=True)),
    **dict(zip("\u2013\u2014\u2010\u2011\u00a0\u202f", ("--", "---", "-", "-", "~", r"\,"), strict=True)),
    **{lettered(f"\\{name}"): rf"\{name}{{}}" for name in _LETTERS.split()},
    "þ": r"\th{}",
    "Þ": r"\TH{}",
    "…": r"\dots{}",
    "¡": "!`",
    "¿": "?`",
    "©": r"\copyright{}",
    "£": r"\pounds{}",
    "«": r"\spelled{00AB}{\cyrillic{60}}",
    "»": r"\spelled{00BB}{\cyrillic{62}}",
}
_MATH = {
    "\u2212": "-",
    "\u2032": "'",
    "\u2033": "''",
    "·": r"\cdot",
    "√": r"\surd",
    "§": r"\mathsection",
    "¶": r"\mathparagraph",
    "°": r"{}^\circ",
    "∎": r"\blacksquare",
    "•": r"\bullet",
    "\u2044": "/",
    "\u2215": "/",
    "\u2206": r"\Delta",
    "∅": r"\emptyset",
    "✗": r"\times",
    "\u2236": ":",
    "⊥": r"\perp",
    "⟹": r"\Longrightarrow",
    "⟺": r"\Longleftrightarrow",
    "\u2329": r"\langle",
    "\u232a": r"\rangle",
}
# The Greek letters that look like Latin ones have no commands.
_MATH |= {
    chr(code): rf"\mathrm{{{x}}}" for code, x in enumerate("AB  EZH IK MN O P  TY X", 0x391) if x != " "
}
_MATH["\u03bf"] = "o"
_MARKS = {unicodedata.normalize("NFD", lettered(rf"\{name}{{a}}"))[1]: name for name in "`'^~=u.\"rHvdckb"}
_MARKS |= {"\u0309": "hooked", "\u031b": "horned", "\u0326": "c"}
_BELOW = ("d", "c", "k", "b", "horned")
_MATH_ACCENTS = "grave acute hat tilde bar breve dot ddot check mathring"
_MATH_MARKS = dict(zip("`'^~=u.\"vr", _MATH_ACCENTS.split(), strict=True))
# The capitals of the AMS's Cyrillic font, by their places in it. The small letters are 8 or 32 further on.
_CYRILLIC = {
    sign: place + (8 if place < 32 else 32) * sign.islower()
    for start, capitals in ((0, "ЊЉЏЭІЄЂЋ"), (16, "ЮЖЙЁѴѲЅЯ"), (65, "АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ"), (94, "ЬЪ"))
    for place, capital in enumerate(capitals, start)
    for sign in (capital, capital.lower())
}
_ALPHABETS = {
    "DOUBLE-STRUCK": "mathbb",
    "SCRIPT": "mathcal",
    "FRAKTUR": "mathfrak",
    "BLACK-LETTER": "mathfrak",
}
_ALPHABETS |= {"SANS-SERIF": "mathsf", "MONOSPACE": "mathtt", "BOLD ITALIC": "boldsymbol", "BOLD": "mathbf"}


@cache
def listed() -> tuple[list[str], frozenset[str]]:
    """The commands that stand for a symbol, and all that a formula may use."""
    text = files(__package__).joinpath("latex_commands.txt").read_text("utf-8")
    symbols, others = (part.split() for part in re.sub("(?m)^%.*\n", "", text).split("\n\n"))
    return symbols, frozenset([*symbols, *others, *"\\{}|,;:! #%&_$"])


@cache
def symbols() -> dict[str, str]:
    """From a character to the TeX that makes it, learnt by typesetting each symbol."""
    found = dict(_MATH)
    for tex in (f"\\{name}" for name in listed()[0]):
        if (tree := formulas.mathml(tex)) is not None:
            found.setdefault("".join(tree.itertext()).strip("\ufe00\ufe01"), tex)
    return found


def _styled(sign: str, plain: str) -> str | None:
    """A letter of one of Unicode's mathematical alphabets."""
    base = plain if plain.isascii() else symbols().get(plain)
    if base and unicodedata.decomposition(sign).startswith("<font>"):
        font = next((x for words, x in _ALPHABETS.items() if words in unicodedata.name(sign)), None)
        return rf"\{font}{{{base}}}" if font else base
    return None


@cache
def in_math(sign: str) -> str | None:
    """None for a character of text. It may be followed by marks that combine with it."""
    if sign in symbols():
        return symbols()[sign]
    base, *marks = list(unicodedata.normalize("NFD", sign))
    if marks[-1:] == ["\u0338"] and (negated := base if base in "=<>" else symbols().get(base)):
        return rf"\not{negated}"
    if (
        marks
        and base in symbols()
        and (accent := _MATH_MARKS.get(_MARKS.get(marks[0], "")))
        and not marks[1:]
    ):
        return rf"\{accent}{{{symbols()[base]}}}"
    return _styled(sign, unicodedata.normalize("NFKC", sign)) if len(sign) == 1 else None


def _accented(sign: str) -> str | None:
    base, *marks = list(unicodedata.normalize("NFD", sign))
    names = [_MARKS.get(mark, "") for mark in marks]
    if not names or names[2:] or not all(names) or not (base in string.ascii_letters or base in _CYRILLIC):
        return None
    tex = rf"\cyrillic{{{_CYRILLIC[base]}}}" if base in _CYRILLIC else base
    tex = rf"\{tex}" if base in "ij" and not set(names) <= set(_BELOW) else tex
    # TeX puts an accent only over a character, so what goes below or beside it comes last.
    for name in sorted(names, key=lambda name: name in (*_BELOW, "hooked")):
        tex = rf"\{name}{{{tex}}}"
    return tex if sign < "\u0180" and len(sign) == 1 else _spelled(sign, tex)


def _spelled(sign: str, tex: str) -> str:
    return rf"\spelled{{{sign.encode('utf-16-be').hex().upper()}}}{{{tex}}}"


@cache
def in_text(sign: str) -> str | None:
    """None for a mathematical symbol."""
    if sign in _SPECIAL or (len(sign) == 1 and " " <= sign <= "~"):
        return _SPECIAL.get(sign, sign)
    if sign in _CYRILLIC:
        return _spelled(sign, rf"\cyrillic{{{_CYRILLIC[sign]}}}")
    return None if in_math(sign) else _accented(sign)
