"""A person's request to explore."""

from albilich.engine.toolbox import find
from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.numbering import Numbering
from albilich.kernel.state import State
from albilich.planning.exploration import explorations
from albilich.planning.settings import settings_of
from albilich.tasks.schema import typed_text


def request(state: State, text: str, claim: str | None, *, hypotheses: bool, only: bool) -> o.Exploration:
    """The same request again is the one on file, so that a command that is given again resumes."""
    text = typed_text(text.replace("\r\n", "\n").expandtabs(4)).strip()
    about = find(state, claim or o.ROOT)
    if about.id != o.ROOT and not isinstance(about, o.Claim):
        raise AlbilichError(f"{about.id} is not a claim.")
    if settings_of(state).reviews_only:
        raise AlbilichError(
            "This run only reviews. Explore in a run of your own, into which you can import it."
        )
    if settings_of(state).replay:
        raise AlbilichError("This run is a replay. Start a run of your own from its problem.")
    for earlier in explorations(state):
        if (earlier.on, o.wording(earlier.text), earlier.hypotheses) == (
            about.id,
            o.wording(text),
            hypotheses,
        ):
            return earlier
    if only and state.all(o.Route):
        raise AlbilichError("This run has routes to its problem, so it cannot be turned to exploring alone.")
    return o.Exploration(Numbering(state)(o.Exploration), about.id, text, hypotheses, only)
