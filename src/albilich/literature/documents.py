"""A user's files, read as documents."""

import re
import unicodedata

from albilich.errors import AlbilichError

# Every control character that text files do not use. A stray Ctrl-Z or escape code is no sign of a binary file.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")


def read_text(data: bytes, name: str) -> str:
    """The text of a file, in NFC and with plain line ends, however it was saved."""
    from bs4.dammit import UnicodeDammit

    # A byte order mark decides, and then this order. Statistical guessers misread short formulas in valid UTF-8.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or _BINARY.search(text) or text.startswith("%PDF-"):
        raise AlbilichError(f"{name} is not a text file. Save it as plain text in UTF-8.")
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))
