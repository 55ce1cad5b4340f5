"""Text as it is searched and compared: one spelling for a word, however it was typed."""

import re
import unicodedata

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdckbt",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331\u0361",
        strict=True,
    )
)
_LETTERS = {
    "ss": "ß", "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "dh": "ð", "DH": "Ð",
    "dj": "đ", "DJ": "Đ", "l": "ł", "L": "Ł", "o": "ø", "O": "Ø", "i": "\u0131", "j": "ȷ",
}  # fmt: skip
_BASE = r"[^\W\d_]|\\[ij](?![a-zA-Z])[ ]?"
_TYPED = re.compile(
    rf"""\\\\ | \\- | \\(?P<letter>{"|".join(_LETTERS)})(?![a-zA-Z])(?:\ |\{{\}})?
    | \\(?P<accent>[`'^~=."]|[urHvdckbt](?![a-zA-Z]))\s*(?:\{{(?P<braced>{_BASE})\}}|(?P<bare>{_BASE}))
    """,
    re.VERBOSE,
)
_FONT = re.compile(r"\\(?:(?:math|text)[a-z]*|emph|operatorname|bf|it|em|rm|sc)(?![a-zA-Z])")
_ARGUMENT = re.compile(r"(\\[a-zA-Z]+)(?=\{)")
_NEXT_ARGUMENT = re.compile(r"(?<=\})(?=\{[^\\}])")
_MARKS = re.compile("[\u0300-\u036f\xad]")
_UNMARKED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "ȷ": "j", "æ": "ae", "œ": "oe"}
)


def _letter(match: re.Match[str]) -> str:
    if match["accent"]:
        base = (match["braced"] or match["bare"]).strip("\\ ")
        return unicodedata.normalize("NFC", base + _ACCENTS[match["accent"]])
    return _LETTERS.get(match["letter"], "" if match[0] == r"\-" else match[0])


def lettered(text: str) -> str:
    """With Unicode's letters for TeX's accents and special letters. Other commands and braces stay."""
    return _TYPED.sub(_letter, text) if "\\" in text else text


def fold(text: str) -> str:
    """Without case, fonts, braces or accents, be they Unicode's or TeX's. Other commands keep their names."""
    if "\\" in text:
        text = _ARGUMENT.sub(r"\1 ", _FONT.sub("", lettered(_NEXT_ARGUMENT.sub(" ", text))))
    text = text.replace("{", "").replace("}", "").replace("$", "")
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_UNMARKED)


def plain_words(text: str) -> list[str]:
    """The words of a text, without case, accents or punctuation."""
    return re.findall(r"[^\W_]+", fold(text))
