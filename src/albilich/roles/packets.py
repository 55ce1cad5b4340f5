"""A task's whole view: the problem first, since every task shares it, and then its own part of the graph."""

from albilich.kernel import objects as o
from albilich.kernel.events import Lease
from albilich.kernel.state import State
from albilich.roles.describe import Texts, fenced
from albilich.roles.reading import reader_packet
from albilich.roles.review_packets import (
    faithfulness_packet,
    inference_packet,
    integration_packet,
    source_packet,
)
from albilich.roles.work_packets import WorkPacket


def packet(state: State, lease: Lease, texts: Texts) -> str:
    match lease.role, state.objects[lease.target]:
        case "integration_verifier", _:
            parts = integration_packet(state, lease)
        case "strict_verifier", o.Source():
            parts = source_packet(state, lease)
        case "strict_verifier", o.Formalization():
            parts = faithfulness_packet(state, lease)
        case "reader", _:
            parts = reader_packet(state, lease, texts)
        case "formalizer", _:
            parts = WorkPacket(state, lease).formalization(texts)
        case "strict_verifier" | "counterexample_validator", _:
            parts = inference_packet(state, lease, texts)
        case "literature", _:
            parts = WorkPacket(state, lease).literature()
        case "advisor", _:
            parts = WorkPacket(state, lease).advice()
        case "writer", _:
            parts = WorkPacket(state, lease).writing()
        case _:
            parts = WorkPacket(state, lease).research()
    return "\n\n".join([f"# The problem\n\n{fenced(state.the(o.Root, o.ROOT).text)}", *parts]) + "\n"
