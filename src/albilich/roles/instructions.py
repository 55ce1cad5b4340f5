"""The fixed instructions of each role, which vary only with the kind of thing that it is to judge."""

from functools import cache
from pathlib import Path

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.state import State
from albilich.planning.settings import settings_of

_SHARED = {
    "researcher": ["_arguments"],
    "adversary": ["_arguments"],
    "strict_verifier": ["_verdict"],
    "counterexample_validator": ["_verdict"],
}


@cache
def instructions(role: str, *supplements: str) -> str:
    folder, names = Path(__file__).parent / "prompts", (role, *_SHARED.get(role, ()), *supplements)
    return "\n".join((folder / f"{name}.md").read_text("utf-8") for name in names)


def instructions_for(state: State, lease: Lease) -> str:
    if state.get(o.Formalization, lease.target):
        return instructions(lease.role, "_faithfulness")
    # A model's own argument meets the usual standard, in an audit too.
    authors = (
        settings_of(state).manuscript
        and lease.role == "strict_verifier"
        and not state.origin[lease.target].task
    )
    return instructions(lease.role, *["_audit"] * bool(authors))
