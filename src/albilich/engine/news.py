"""What colleagues have filed while an attempt was under way, so that it does not find the same again."""

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.state import State
from albilich.planning.history import ATTEMPTS
from albilich.planning.notebook import current_notes
from albilich.planning.obligation import BLIND
from albilich.reports.describe import line
from albilich.store.log import Store

KEY = "filed_by_others_meanwhile"
MOST = 12


def news(store: Store, state: State, lease: Lease) -> dict[str, list[str]]:
    """To go with a tool's result. Each item is told once, and none to a blind attempt."""
    if lease.duty not in ATTEMPTS or lease.duty == BLIND:
        return {}
    filed = (*state.all(o.Claim), *state.all(o.Route), *current_notes(state))
    if not (fresh := [item for item in filed if state.born[item.id] > lease.base]):
        return {}
    told = "".join(x.text.partition(KEY)[2] for x in store.transcript(lease.id) if x.kind == "result")
    lines = [line(state, item, 400) for item in fresh if f'"`{item.id}` (' not in told][:MOST]
    return {KEY: lines} if lines else {}
