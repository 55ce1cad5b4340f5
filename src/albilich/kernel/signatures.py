"""A person's sign-offs. They change no status, and lapse when what they are on changes."""

from albilich.kernel import objects as o
from albilich.kernel.meaning import sense_of
from albilich.kernel.state import State
from albilich.kernel.status import fallen, withdrawn


def meaning_of(state: State, id: str) -> tuple[str, ...]:
    """What a signature on this relies on, besides the words of the object and of the problem."""
    if step := state.get(o.Inference, id):
        return sense_of(state, step)
    if not state.get(o.Root, id):
        return ()
    definitions = (d.id for d in state.all(o.Definition) if d.reading)
    return (*definitions, *(note.id for note in state.notes(id, "interpretation")))


def why_void(state: State, signature: o.Signature) -> str | None:
    on = signature.on
    if on in state.undone or withdrawn(state, on) or (on in state.premises and fallen(state, on)):
        return f"{on} has fallen"
    if meaning_of(state, on) != signature.meaning:
        return f"{on} is now read otherwise"
    return None


def why_lapsed(state: State, signature: o.Signature) -> str | None:
    return why_void(state, signature) if state.is_current(signature.id) else "the problem has changed"


def signers(state: State, id: str) -> list[str]:
    """Those whose sign-offs on this are in force."""
    return [*dict.fromkeys(x.name for x in state.on(id, o.Signature) if not why_lapsed(state, x))]
