"""Text and formulas as ASCII LaTeX. Only commands from a fixed list are ever written."""

import re
import unicodedata
from itertools import groupby, pairwise

from albilich.reports import breaking, diagrams, formulas
from albilich.reports.atoms import TOKEN, atoms
from albilich.reports.latex_signs import in_math, in_text, listed, symbols
from albilich.reports.macros import ARITY, COMMAND, argument
from albilich.reports.outline import Formula

_MATRICES = (f"{kind}matrix" for kind in ("", "small", *"pbBvV"))
ENVIRONMENTS = ("aligned", "gathered", "cases", "array", "subarray", *_MATRICES)

_ENVIRONMENT = re.compile(rf"\\(?:begin|end)(?![a-zA-Z])(?:\{{({'|'.join(ENVIRONMENTS)})\}})?")
_TEXT = re.compile(r"\\text(?:rm|it|bf|sf|tt)?(?![a-zA-Z])")
_SIGN = re.compile("(?s).[\u0300-\u036f]{0,9}")
_ALPHABET = re.compile(r"\\math(bb|cal|scr|frak|bf)(?![a-zA-Z])")
_CAPITAL_GREEK = re.compile(r"\\(?:Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega)")
_SMALL_GREEK = "".join(map(chr, range(0x3B1, 0x3F6)))
_LETTER = re.compile(
    r"\\(?:text[a-z]*|math[a-z]+|operatorname|hspace|begin|end)\s*\{[^{}]*\}|\\[a-zA-Z]+|\\?."
)
_UNFINISHED = re.compile(
    r"[_^'&]|\\(?:\\|[bB]igg?[lrm]?$|not$|(?:left|middle)\b|begin|[bp]?mod$|[a-z]+style$)"
)
_BREAK = "\\allowbreak%\n{}"
_DIAGRAM = "\ue000"


def commands() -> frozenset[str]:
    """The names that a formula may use."""
    return listed()[1]


def character(sign: str) -> str:
    """For running text."""
    if (written := in_text(sign)) is not None:
        return written
    if math := in_math(sign):
        return rf"\ensuremath{{{alphabets(math)}}}"
    plain = unicodedata.normalize("NFKC", sign)
    if kind := _script(sign):
        return rf"\text{kind}script{{{text(plain)}}}"
    if unicodedata.decomposition(sign[0]).startswith("<fraction>"):
        return r"\ensuremath{{\frac{{{}}}{{{}}}}}".format(*plain.split("\u2044"))
    if sign[1:]:
        return "".join(map(character, sign))
    same = plain != sign and not unicodedata.decomposition(sign).startswith(("<circle>", "<square>"))
    return text(plain) if same else f"{{[U+{ord(sign):04X}]}}"


def _script(sign: str) -> str:
    kind = unicodedata.decomposition(sign[0]).partition(">")[0]
    return kind[1:] if kind in ("<super", "<sub") else ""


def _signs(words: str) -> list[str]:
    return _SIGN.findall(unicodedata.normalize("NFC", words))


def text(words: str, room: float = breaking.INLINE) -> str:
    """A word that is wider than the room may be broken."""
    words = re.sub(r'(?:^|(?<=[\s(\[]))"(?=\w)', "“", words)
    written = _BREAK.join("".join(map(character, _signs(x))) for x in breaking.fragments(words, room))
    # The font would join two commas into a quotation mark.
    return written.replace(",,", ",{},") if ",," in words else written


def typewriter(code: str, fixed: bool = False, room: float = breaking.INLINE) -> str:
    """With every space kept if `fixed`. Otherwise it may break at the end of a line."""
    own = {sign: rf"\char{ord(sign)}{{}}" for sign in '#$%&\\^_{}~<>|"'}
    own |= {"'": r"\codequote{}", "`": r"\codetick{}", " ": "\\ " if fixed else " "}
    fragments = [code] if fixed else breaking.fragments(code, room)
    written = _BREAK.join("".join(own.get(x) or character(x) for x in _signs(each)) for each in fragments)
    return r"\texttt{" + re.sub(r"([-,])(?=\1)", r"\1{}", written) + "}"


def _in_alphabet(font: str, token: str) -> str:
    greek = _CAPITAL_GREEK.fullmatch(token)
    if font == "bf":
        return (
            rf"{{\boldsymbol{token}}}"
            if token[0] == "\\" and token in map(symbols().get, _SMALL_GREEK)
            else token
        )
    if not (greek or (len(token) == 1 and token.isalnum() and token.isascii())) or token.isupper():
        return token
    if font == "bb":
        return r"{\Bbbk}" if token == "k" else rf"{{\blackboard{{{token}}}}}"
    if font == "frak" and not greek:
        return token
    return rf"{{\mathit{{{token}}}}}" if token.islower() else rf"{{\mathrm{{{token}}}}}"


def alphabets(tex: str) -> str:
    r"""TeX's fonts have other symbols in the places of \mathbb{1} or \mathcal{o}, with no warning."""
    done, position = "", 0
    while (match := _ALPHABET.search(tex, position)) and (found := argument(tex, match.end())):
        tokens = _LETTER.findall(found[0])
        inner = "".join(alphabets(x) if _ALPHABET.match(x) else _in_alphabet(match[1], x) for x in tokens)
        done += tex[position : found[1]] if inner == found[0] else f"{tex[position : match.end()]}{{{inner}}}"
        position = found[1]
    return done + tex[position:]


def _text_is_plain(tex: str) -> bool:
    """LaTeX stops at signs and commands in text that other typesetters let pass."""
    for match in _TEXT.finditer(tex):
        words = (argument(tex, match.end()) or ("^",))[0]
        if re.search(r"[_^&\\]", re.sub(r"\\(?:[_&%#${} ,;:!]|text[a-z]*\b|q?quad\b|l?dots\b)", "", words)):
            return False
    return True


def _has_arguments(tex: str) -> bool:
    """Nor does it take a script, or a command that itself needs more, for an argument."""
    pairs = pairwise(map(str.strip, TOKEN.findall(tex)))
    return not any(first in ARITY and _UNFINISHED.match(second) for first, second in pairs)


def _compiles(tex: str) -> bool:
    bare = COMMAND.sub("", tex)
    return (
        commands().issuperset(COMMAND.findall(tex))
        and all(_ENVIRONMENT.findall(tex))
        # TeX reads ^^5c as a backslash.
        and not re.search(r"\^\^|\\cal(?![a-zA-Z])", tex)
        and not re.search(r"[$#%]", bare)
        and ("&" not in bare or "&" not in (atom[0].strip() for atom in atoms(tex)))
        and (r"\middle" not in tex or r"\left" in tex)
        and _text_is_plain(tex)
        and _has_arguments(tex)
    )


def _unicode(tex: str) -> str:
    """Of a formula outside its text. Raised or lowered characters are a script."""
    done = ""
    for kind, run in groupby(_signs(tex), _script):
        if kind:
            script = _unicode(unicodedata.normalize("NFKC", "".join(run)))
            done += f"{{}}{'^' if kind == 'super' else '_'}{{{script}}}"
            continue
        for sign in run:
            math = None if sign.isascii() else in_math(sign)
            written = sign if sign.isascii() or sign == _DIAGRAM else math or rf"\text{{{character(sign)}}}"
            done += f"{{{written}}}" if written != sign and done.rstrip().endswith(("_", "^")) else written
            done += " " * bool(math)
    return done


def _ascii(tex: str) -> str:
    # A script takes one token, and most commands are several.
    tex = re.sub(r"(?<!\\)([_^])\s*(\\[a-zA-Z]+)", r"\1{\2}", tex)
    done, position = "", 0
    while (
        not tex.isascii() and (match := _TEXT.search(tex, position)) and (found := argument(tex, match.end()))
    ):
        words = "".join(x if x.isascii() else character(x) for x in _signs(found[0]))
        done, position = f"{done}{_unicode(tex[position : match.end()])}{{{words}}}", found[1]
    tex = alphabets(done + _unicode(tex[position:]))
    # After a line break or at the start of a block, a bracket would be read as an option.
    return re.sub(r"(\\\\|\\begin\{(?:aligned|gathered)\})(?=\s*[\[*])", r"\1{}", tex)


def _safe(item: Formula) -> str | None:
    tex = formulas.checked(item)
    return tex if tex is not None and _compiles(tex) else None


def diagram(source: str) -> str | None:
    """A formula whose diagrams are written anew in tikz-cd. None if it has none that can be."""
    found: list[diagrams.Diagram] = []

    def held(each: diagrams.Diagram) -> str:
        found.append(each)
        return _DIAGRAM

    rest = _safe(Formula(diagrams.replaced(" ".join(source.split()), held), True))
    texts = [
        x for each in found for row in (*each.objects, *(a.labels.values() for a in each.arrows)) for x in row
    ]
    safe = {x: _safe(Formula(x)) for x in texts}
    if not found or rest is None or rest.count(_DIAGRAM) != len(found) or None in safe.values():
        return None
    drawn = (diagrams.as_tikz(each, lambda x: _ascii(safe[x] or "")) for each in found)
    return re.sub(_DIAGRAM, lambda _: next(drawn), _ascii(rest))


def formula(item: Formula, display: bool, room: float = breaking.INLINE) -> str:
    """`room` is the width of the line in ems, or less."""
    if (tex := _safe(item)) is None:
        shown = typewriter(formulas.source(item), room=room)
        return rf"\begin{{center}}{shown}\end{{center}}" if display else shown
    if drawn := diagram(item.tex) if re.search("tikzcd|xymatrix|{CD}", item.tex) else None:
        both = rf"\fit{{\drawn{{{drawn}}}{{{_ascii(tex)}}}}}"
        return rf"\[ {both} \]" if display else both
    if display:
        parts = ((_ascii(x), breaking.width(x) > 20 or "\\\\" in x) for x in breaking.displays(tex))
        return "\n".join(rf"\[ \fit{{{x}}} \]" if large else rf"\[ {x} \]" for x, large in parts)
    # In running text TeX breaks a formula of middling length by itself.
    pieces = breaking.pieces(tex, room, whole=breaking.INLINE)
    whole = len(pieces) > 1 or room < breaking.INLINE or breaking.width(tex) > room
    parts = ((rf"\({_ascii(x)}\)", whole and breaking.width(x) > 0.5 * room) for x in pieces)
    return _BREAK.join(rf"\fitbox{{{x}}}" if wide else x for x, wide in parts)
