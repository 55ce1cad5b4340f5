"""From MathML to Typst's notation. Every character is written as an escape, so none can be a command."""

import re
import unicodedata
from xml.etree.ElementTree import Element

_INVISIBLE = re.compile("[\u2061-\u2064\u200b\ufe00\ufe01]")
_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}
_OVER = {"\u0332": "overline", "\u203e": "overline", "⏞": "overbrace", "⎴": "overbracket"}
_UNDER = {"\u0332": "underline", "_": "underline", "⏟": "underbrace", "⎵": "underbracket"}
_BELOW = {"←": "\u20ee", "→": "\u20ef"}
_ACCENTS = {"\u02c6": "^", "\u02dc": "~", "\u02c9": "¯"}
"""Typst knows the other accents by the characters that MathML has for them."""
_FENCES = "()[]{}|‖∥⟨⟩⌊⌋⌈⌉⟦⟧\u2063"
_LARGE = frozenset("∑∏∐\u22c3⋂⨁⨂⨆\u22c1⋀")
_FONTS = {"italic": "italic", "bold": "bold", "sans": "sans", "monospace": "mono"}
_EMPTY = '""'


def _escaped(character: str) -> str:
    return f"\\u{{{ord(character):x}}}"


def literal(text: str) -> str:
    return '"' + re.sub(r'[\\"\x00-\x1f]', lambda match: _escaped(match[0]), text) + '"'


def equation(root: Element) -> str:
    return f"$ {_row(root)} $" if root.get("display") == "block" else f"${_row(root)}$"


def _ems(length: str | None) -> float:
    match = re.fullmatch(r"(-?\d{1,2}(?:\.\d+)?)(em|pt)", length or "")
    return float(match[1]) / (1 if match[2] == "em" else 10) if match else 0


def _gap(length: str | None) -> str:
    return f"#h({_ems(length):.3f}em);" if _ems(length) else ""


def _is_fence(element: Element) -> bool:
    stretches = element.get("stretchy") != "false" and not element.get("minsize")
    return element.tag == "mo" and stretches and (element.text or " ") in _FENCES


def _row(element: Element) -> str:
    body = "".join(map(_typeset, element))
    if len(element) > 1 and _is_fence(element[0]) and _is_fence(element[-1]):
        return f"lr({body or _EMPTY})"
    return body or _EMPTY


def _token(element: Element) -> str:
    text = _INVISIBLE.sub("", element.text or "")
    if not text:
        return _gap(element.get("lspace")) + _gap(element.get("rspace"))
    if style := element.get("style", "") if element.tag == "mtext" else "":
        fonts = [name for word, name in _FONTS.items() if word in style]
        return "".join(f"{name}(" for name in fonts) + literal(text) + ")" * len(fonts)
    if element.tag == "mtext" or (element.tag == "mn" and text.isascii()):
        return literal(text)
    if len(text) > 1 and re.match("[a-zA-Z]", text) and not unicodedata.combining(text[1]):
        return f"op({literal(text)})" if element.tag == "mo" else literal(text)
    text = unicodedata.normalize("NFC", text)
    symbols = "".join(map(_escaped, text.removesuffix("\u0338")))
    if text.endswith("\u0338") and symbols:
        return f'class("relation", cancel({symbols}, angle: #20deg, length: #0.95em))'
    if text in "⋯…":
        return f'class("normal", {symbols})'
    if size := _ems(element.get("minsize")):
        return f"stretch({symbols}, size: #{size}em)"
    if element.get("class") == "script":
        return f"scr({''.join(map(_escaped, unicodedata.normalize('NFKC', text)))})"
    return f"upright({symbols})" if element.get("mathvariant") == "normal" else symbols


def _attached(element: Element) -> str:
    base, *scripts = (_typeset(child) or _EMPTY for child in element)
    sign = element[-1].text or "" if element[-1].tag == "mo" else ""
    if name := {"mover": _OVER, "munder": _UNDER}.get(element.tag, {}).get(sign):
        return f"{name}({base})"
    if element.get("accentunder") == "true" and sign in _BELOW:
        return f"accent({base}, {literal(_BELOW[sign])})"
    if element.get("accent") == "true" and len(sign) == 1:
        return f"accent({base}, {literal(_ACCENTS.get(sign, sign))})"
    if element.tag == "mover" and element[-1].tag == "mover" and element[-1][-1].tag == "mspace":
        # How math-core sets the least width of an arrow that stretches under its label.
        base, scripts = f"stretch({base})", [_typeset(element[-1][0]) or _EMPTY]
    if element.tag.startswith("msu"):
        base = f"scripts({base})"
    elif element[0].text not in _LARGE:  # Typst moves their limits to the side in running text, as TeX does
        base = f"limits({base})"
    placed = (f"{side}: {script}" for side, script in zip(_SCRIPTS[element.tag], scripts, strict=True))
    return f"attach({base}, {', '.join(placed)})"


def _rules(element: Element) -> str:
    """Where an array has its lines, as options of `mat`."""
    first = [cell.get("style", "") for cell in element[0]]
    starts = [element.get("style", ""), *(row[0].get("style", "") if len(row) else "" for row in element[1:])]
    lines = {
        "vline": [0] * ("border-left" in starts[0])
        + [n for n, x in enumerate(first, 1) if "border-right" in x],
        "hline": [n for n, style in enumerate(starts) if "border-top" in style],
    }
    lines["hline"] += [len(element)] * ("border-bottom" in starts[0])
    drawn = [f"{name}: {tuple(places)}" for name, places in lines.items() if places]
    return f", augment: #({', '.join(drawn)})" if drawn else ""


def _table(element: Element) -> str:
    styles = [cell.get("style", "") for row in element for cell in row]
    small, large = element.get("scriptlevel") == "1", element.get("displaystyle") == "true"
    size = "script" if small else "display" if large else "inline"
    rows = [[f"{size}({_row(cell)})" for cell in row] for row in element]
    width = max(map(len, rows), default=0)
    if not width:
        return _EMPTY
    rows = [row + [_EMPTY] * (width - len(row)) for row in rows]
    options = "delim: #none, row-gap: #{}em, column-gap: #{}em".format(
        *((0.2, 0.4) if small else (0.45, 0.9))
    )
    if large and any("text-align: right" in style for style in styles):
        pairs = (("&".join(row[n : n + 2]) for n in range(0, width, 2)) for row in rows)
        return f"mat({options}, {'; '.join(map(', '.join, pairs))})"
    if "text-align: left" in styles[0]:
        options += ", align: #left"
    return f"mat({options}{_rules(element)}, {'; '.join(', '.join(row) for row in rows)})"


def _typeset(element: Element) -> str:
    code = _unstyled(element)
    style = {"true": "display", "false": "inline"}.get(element.get("displaystyle", ""))
    style = {"1": "script", "2": "sscript"}.get(element.get("scriptlevel", ""), style)
    return f"{style}({code or _EMPTY})" if style and element.tag != "mtable" else code


def _enclosed(element: Element) -> str:
    row = _row(element)
    match element.tag:
        case "msqrt":
            return f"sqrt({row})"
        case "mpadded" if element.get("width") == "0":
            return f"#box(width: 0pt, ${row}$);"
        case "mpadded":
            padding = dict(re.findall("padding-(left|right):([^;]*)", element.get("style", "")))
            return _gap(padding.get("left")) + row + _gap(padding.get("right"))
        case "mphantom":
            return f"#hide(${row}$);"
        case "menclose" if "strike" in element.get("notation", ""):
            return f"cancel({row})"
        case "menclose":
            return f"#box(stroke: 0.5pt, inset: (x: 3pt), outset: (y: 4pt), ${row}$);"
    return row


def _unstyled(element: Element) -> str:
    match element.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return _token(element)
        case "mspace":
            return _gap(element.get("width"))
        case "mfrac" | "mroot":
            first, second = (_typeset(child) or _EMPTY for child in element)
            if element.get("linethickness") == "0":
                return f"vec(delim: #none, {first}, {second})"
            return f"frac({first}, {second})" if element.tag == "mfrac" else f"root({second}, {first})"
        case "mtable":
            return _table(element)
        case "mmultiscripts":
            base, *scripts = (_typeset(child) or _EMPTY for child in element if child.tag != "mprescripts")
            corners = ("br", "tr", "bl", "tl") if element[1].tag != "mprescripts" else ("bl", "tl")
            return f"attach({base}, {', '.join(map(': '.join, zip(corners, scripts, strict=False)))})"
    return _attached(element) if element.tag in _SCRIPTS else _enclosed(element)
