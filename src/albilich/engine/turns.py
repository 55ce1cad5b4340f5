"""Several models that share a role, and how much of the earlier work each is shown."""

from collections import Counter
from collections.abc import Mapping, Sequence

from albilich.backends.base import Backend
from albilich.engine.lineage import cut_short
from albilich.kernel.state import State
from albilich.planning.breadth import seat
from albilich.planning.obligation import Obligation
from albilich.roles._packet import ROOM

SHARE = 0.25
"""Of a model's context. The rest is for the instructions, the problem and its own work."""
CHARACTERS_A_TOKEN = 3


def in_turns(role: str, backends: Sequence[Backend]) -> dict[str, Backend]:
    """As a loop takes them: the first under the role's name, and the others as `ROLE 2` and so on."""
    return {f"{role} {n}" if n > 1 else role: backend for n, backend in enumerate(backends, 1)}


def whose_turn(state: State, offer: Obligation, backends: Mapping[str, Backend]) -> Backend:
    """The one who was cut short at this work, or else who has done least of it, and then of the role's."""
    team = [backend for key, backend in backends.items() if key.partition(" ")[0] == offer.role]
    if len(team) == 1:
        return team[0]
    tasks = [task for task in state.tasks.values() if task.role == offer.role]
    cut = {task.model for task in cut_short(state) if seat(task) == seat(offer)}
    own, total = Counter(x.model for x in tasks if x.target == offer.target), Counter(x.model for x in tasks)
    return min(team, key=lambda backend: (backend.name not in cut, own[backend.name], total[backend.name]))


def room_for(backend: Backend) -> int:
    """The characters of its packets, or 0 if its context is not known to be too small for the default."""
    room = int(SHARE * CHARACTERS_A_TOKEN * (getattr(backend, "window", None) or 0))
    return room if room < ROOM else 0
