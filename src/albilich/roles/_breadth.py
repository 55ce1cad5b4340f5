"""What a researcher is asked, in an attempt that is not to follow the others."""

from albilich.kernel.events import Lease
from albilich.kernel.state import State
from albilich.planning.breadth import begun
from albilich.planning.obligation import BLIND
from albilich.roles.role import prompts


def fresh_ask(state: State, lease: Lease) -> str:
    """Each attempt by another method gets the next starting point, so that those made at once differ."""
    blind, afresh, *starts = prompts("_breadth").strip().split("\n\n")
    if lease.duty == BLIND:
        return blind
    return f"{afresh}\n\n{starts[begun(state, lease.duty) % len(starts)]}"
