"""A formula as MathML. Every format typesets only what passes here."""

import html
import re
import unicodedata
from functools import lru_cache
from itertools import accumulate
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from math_core import LatexError, LatexToMathML

from albilich.reports.atoms import SIZE, TOKEN, atoms, step
from albilich.reports.macros import argument, expand
from albilich.reports.notation import normal
from albilich.reports.outline import Formula
from albilich.tex.macros import Macro

MAX_LENGTH = 40_000
MAX_DEPTH = 60
MAX_GROUPS = 30
MAX_OPEN = 14

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_ELEMENTS = re.compile(
    "m(ath|row|i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style|padded"
    "|phantom|enclose|multiscripts|prescripts)"
)
# What math-core lacks.
_LACKING = {
    "varprojlim": Macro(r"\mathop{\underleftarrow{\mathrm{lim}}}"),
    "varinjlim": Macro(r"\mathop{\underrightarrow{\mathrm{lim}}}"),
    "varlimsup": Macro(r"\mathop{\overline{\mathrm{lim}}}"),
    "varliminf": Macro(r"\mathop{\underline{\mathrm{lim}}}"),
    "smallsetminus": Macro(r"\setminus"),
}
_OPERATOR = re.compile(r"\\(mathop|operatorname\*?)(?![a-zA-Z])")
_LIMITS = re.compile(r"(?:\s*\\(no)?limits(?![a-zA-Z]))*")
_SCOPE = re.compile(r"\\(?:[a-z]+style|over|atop|choose|brack|brace|rm|bf|it|sf|tt|cal)")
_GRAFT = "\ue000"
_FONTS = {"i": "font-style:italic;", "em": "font-style:italic;", "b": "font-weight:bold;"}
# Common fonts have no small script letters, so they are italic, as in the TeX.
_ITALIC = {
    ord(sign): unicodedata.lookup("PLANCK CONSTANT")
    if letter == "h"
    else chr(0x1D44E + ord(letter) - ord("a"))
    for sign in map(chr, (0x210A, 0x212F, 0x2134, *range(0x1D4B6, 0x1D4D0)))
    if (letter := unicodedata.normalize("NFKC", sign)).isascii()
}
_FAMILIES = {"math-core-sans-serif-font": "font-family:sans-serif;"}


def source(formula: Formula) -> str:
    """What is shown in place of a formula that cannot be typeset."""
    return " ".join(formula.tex.split())


def _operators(tex: str) -> tuple[str, list[str]]:
    """math-core sets limits only on a plain name. So one stands in for each other operator, for a while."""
    done, position, operators = "", 0, list[str]()
    while (match := _OPERATOR.search(tex, position)) and (found := argument(tex, match.end())):
        name, limits = found[0], _LIMITS.match(tex, found[1])
        assert limits
        if match[1] == "mathop" or not re.fullmatch("[a-zA-Z]+", name):
            upright = r"\mathrm{" + re.sub(r"(?<=[a-zA-Z])-(?=[a-zA-Z])", r"\\text{-}", name) + "}"
            operators.append(name if match[1] == "mathop" else upright)
            name = f"{_GRAFT}{len(operators) - 1}"
        under = not limits[1] if limits[0] else match[1] != "operatorname"
        done += rf"{tex[position : match.start()]}\operatorname{'*' * under}{{{name}}}"
        done += r"\limits " if limits[0] and under else ""
        position = limits.end()
    return done + tex[position:], operators


def _mend(element: Element) -> None:
    """What a browser would draw wrongly."""
    element.text = element.text and element.text.translate(_ITALIC)
    if "\ufe01" in (element.text or ""):
        element.set("class", "script")
    elif element.text == "\u20d7":  # A combining arrow lands beside its letter.
        element.text, element.attrib["style"] = "→", "font-size:70%"
    elif element.tag.startswith("msu") and element[0].get("minsize"):
        row = Element("mrow")
        row[:], element[0] = [element[0], Element("mi")], row
    elif element.tag == "mtable" and element[1:] and len(element[-1]) == 1 and not len(element[-1][0]):
        # A rule under the last row comes as the top of an empty one.
        if "border-top" in element[-1][0].get("style", ""):
            element.set("style", element.get("style", "") + "border-bottom:0.05em solid;")
        del element[-1]


def _converted(tex: str, display: bool) -> Element:
    tex, operators = _operators(tex)
    text = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    # math-core leaves out the space after \colon.
    text = text.replace("<mi>:</mi>", '<mo lspace="0.1em" rspace="0.3em">:</mo>')
    # XML lacks HTML's named characters, such as &ApplyFunction;.
    root = ElementTree.fromstring(re.sub(r"&\w+;", lambda m: html.escape(html.unescape(m[0])), text))
    for element in list(root.iter()):
        if element.tag == "mtext" and len(element):
            style = (_FONTS.get(x.tag) or _FAMILIES.get(x.get("class", ""), "") for x in element.iter())
            element.set("style", "".join(style) + "font-family:monospace;" * (element[0].tag == "code"))
            element.text, element[:] = "".join(element.itertext()), []
        elif operators and (element.text or "").startswith(_GRAFT):
            element[:] = _converted(operators[int((element.text or "")[1:])], False)
            element.tag, element.text = "mrow", None
        else:
            _mend(element)
    return root


def _plain(element: Element, depth: int = 0) -> bool:
    """Whether it is mathematics alone: no link, no id, and not too deep to walk."""
    harmless = bool(_ELEMENTS.fullmatch(element.tag)) and not {"id", "href"} & element.attrib.keys()
    return harmless and depth < MAX_DEPTH and all(_plain(child, depth + 1) for child in element)


def _is_shallow(tex: str) -> bool:
    return len(tex) < MAX_GROUPS or max(accumulate(map(step, TOKEN.findall(tex)))) <= MAX_GROUPS


@lru_cache(maxsize=2_000)
def _bracket(token: str) -> int:
    """1 if it opens, and -1 if it closes."""
    if side := re.fullmatch(r"\\(?:[bB]igg?([lr])|([lr])(?:[vV]ert|moustache)|[ul]([lr])corner)", token):
        return 1 if "l" in side.groups() else -1
    try:
        sign = re.sub("<[^>]*>", "", _CONVERTER.convert_with_local_state(token, displaystyle=False))
    except LatexError:
        return 0
    return {"Ps": 1, "Pe": -1}.get(unicodedata.category(sign[:1] or " "), sign in tuple("⌜⌞⎰"))


def _left_open(tex: str) -> int:
    """At least as many brackets as math-core finds unclosed. It takes twice as long for each."""
    waiting = lost = 0
    for atom in atoms(tex):
        head, *rest = map(str.strip, atom)
        lost += head == r"\mathopen" and rest[:1] != ["{}"]
        for number, item in enumerate((head, *rest[bool(SIZE.fullmatch(head)) :])):
            if step(item) > 0:
                lost += _left_open("".join(TOKEN.findall(item)[1:-1]))
            elif _SCOPE.fullmatch(item):
                waiting, lost = 0, lost + waiting
            elif number == 0:
                waiting = max(0, waiting + _bracket(item))
            else:
                lost += _bracket(item) > 0
    return waiting + lost


@lru_cache(maxsize=20_000)
def mathml(tex: str, display: bool = False) -> Element | None:
    """Of a formula in normal form. The result is shared, so leave it unchanged."""
    tex = tex.replace(r"\begin{smallmatrix}", r"\begin{subarray}{c}").replace("{smallmatrix}", "{subarray}")
    tex = re.sub(r"\\boldsymbol(?=\s*\d|\{\d+\})", r"\\mathbf", expand(tex, _LACKING) or tex)
    if len(tex) > MAX_OPEN and _left_open(tex) > MAX_OPEN:
        return None
    try:
        root = _converted(tex, display)
    except (LatexError, ElementTree.ParseError):
        return None
    return root if _plain(root) else None


@lru_cache(maxsize=20_000)
def checked(formula: Formula) -> str | None:
    """Its normal form, or None if it cannot be typeset."""
    if not formula.exact or len(formula.tex) > MAX_LENGTH or not _is_shallow(formula.tex):
        return None
    tex = normal(formula.tex)
    return tex if tex is not None and _is_shallow(tex) and mathml(tex, formula.display) is not None else None
