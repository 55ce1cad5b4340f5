"""Reading keys from the environment, and keeping them out of everything else."""

import os
import re

from albilich.errors import AlbilichError

VARIABLES = (
    "ALBILICH_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
)
# A shorter value is a placeholder, and to scrub "x" or "1234" would corrupt the mathematics.
_SHORTEST_SECRET = 8
_LOOKS_LIKE_A_KEY = re.compile(r"\b(sk-|AIza|eyJ)[\w*.-]{8,}|(?<=://)[^/\s@]+(?=@)")


def first_set(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), None)


def read(variable: str) -> str:
    key = os.environ[variable].strip()
    # An HTTP library would refuse such a header, and quote it in its error.
    if not (key.isascii() and key.isprintable()):
        raise AlbilichError(f"{variable} holds a character that no key has. Copy the key again.")
    return key


def secrets() -> list[str]:
    """The keys in the environment, longest first, so that one inside another is scrubbed whole."""
    values = {os.environ.get(name, "").strip() for name in VARIABLES}
    return sorted((value for value in values if len(value) >= _SHORTEST_SECRET), key=len, reverse=True)


def scrub(text: str) -> str:
    for secret in secrets():
        text = text.replace(secret, "[key]")
    return text


def quote(error: str) -> str:
    """Another program's error as one short line, without even a half-masked key or a login's token."""
    return " ".join(_LOOKS_LIKE_A_KEY.sub("[key]", scrub(error)).split())[:600]
