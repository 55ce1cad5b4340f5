"""Arms as people type them."""

import re
from collections.abc import Collection, Sequence

from albilich.errors import AlbilichError
from albilich.evals.trials import BASE

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,39}")


def parse_arms(texts: Sequence[str], known: Collection[str]) -> dict[str, list[tuple[str, str]]]:
    """What each arm changes. The first is the one that changes nothing."""
    arms: dict[str, list[tuple[str, str]]] = {BASE: []}
    for text in texts:
        name, _, rest = text.partition(":")
        # A comma parts two settings, but not the digits of 2,000,000.
        pairs = [part.partition("=") for part in re.split(r",(?=\s*[\w-]+\s*=)", rest)]
        if not _NAME.fullmatch(name) or not all(key.strip() and value.strip() for key, _, value in pairs):
            raise AlbilichError(
                f"{text!r} is not an arm. Write NAME:SETTING=VALUE, with the name in lower case and commas "
                "between settings, as in no-cas:cas=false."
            )
        if name in arms:
            raise AlbilichError(f"There is an arm named {name} already.")
        arms[name] = [(key.strip().replace("-", "_"), value.strip()) for key, _, value in pairs]
        if unknown := [key for key, _ in arms[name] if key not in known]:
            raise AlbilichError(
                f"The arm {name} has the unknown setting {unknown[0]!r}. The settings are {', '.join(known)}."
            )
    return arms
