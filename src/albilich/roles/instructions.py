"""Each role's fixed instructions."""

from functools import cache
from pathlib import Path

_SHARED = {
    "researcher": ["_arguments"],
    "adversary": ["_arguments"],
    "strict_verifier": ["_verdict"],
    "counterexample_validator": ["_verdict"],
}


@cache
def instructions(role: str) -> str:
    folder = Path(__file__).parent / "prompts"
    return "\n".join((folder / f"{name}.md").read_text("utf-8") for name in (role, *_SHARED.get(role, ())))
