"""What became of each text that a person has brought, as data and as a section of the report."""

from collections.abc import Iterator
from typing import Any

from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.planning.contributed import Offer, current
from albilich.reports import outline as b
from albilich.reports.describe import inference_status
from albilich.reports.passages import Passages, count

LISTED = 20


def _places(offer: Offer) -> list[o.Place]:
    return [x for x in offer.entered if isinstance(x, o.Place)]


def results(state: State, offer: Offer) -> dict[str, tuple[o.Place, list[o.Inference]]]:
    """The claims that it states or argues about, each with where it first does so, and its own arguments."""
    found: dict[str, tuple[o.Place, list[o.Inference]]] = {}
    for place in _places(offer):
        if isinstance(item := state.objects[place.on], o.Claim):
            found.setdefault(item.id, (place, []))
        elif isinstance(item, o.Inference):
            found.setdefault(item.claim, (place, []))[1].append(item)
    return found


def brief(offer: Offer) -> dict[str, Any]:
    omitted = [
        {"what": x.name, "file": x.file, "line": x.line} for x in _places(offer) if x.kind == "omitted"
    ]
    about = {"id": offer.id, "by": offer.by, "file": offer.name, "draft": offer.is_draft}
    return about | {"entered": bool(offer.entered), "left_out": omitted}


def account(state: State, offer: Offer) -> dict[str, Any]:
    def argument(x: o.Inference) -> dict[str, Any]:
        standing = inference_status(state, x.id)
        return {"id": x.id, "refutes": x.refutes, "cites": o.citations(x.argument), "status": standing}

    claims = [
        {"id": id, "name": at.name, "line": at.line, "status": status_of(state).of(id)}
        | {"arguments": list(map(argument, arguments))}
        for id, (at, arguments) in results(state, offer).items()
    ]
    definitions = dict.fromkeys(x.on for x in _places(offer) if state.get(o.Definition, x.on))
    notes = [x.id for x in offer.entered if isinstance(x, o.Note)]
    return brief(offer) | {"claims": claims, "definitions": list(definitions), "notes": notes}


def _result(say: Passages, claim: str, at: o.Place, own: list[o.Inference]) -> b.Paragraph:
    state, proof = say.state, say.status.proof
    line: b.Line = (*say.prose.line(at.name), f" (line {at.line}) is ", say.ref(claim), ", ")
    line += (*say.claim_status(claim), ".")
    for each in own:
        line += (f" Its {'refutation' if each.refutes else 'proof'} there: ", *say.standing(each), ".")
    if not own:
        line += (" It has no proof there.",)
    settled = proof.get(claim) or proof.get(o.NOT + claim)
    if settled and (by := state.the(o.Inference, settled)) not in own:
        line += (f" {'Refuted' if by.refutes else 'Proved'} by {say.author(settled)}.",)
    return b.Paragraph(line)


def contributions(say: Passages) -> Iterator[b.Block]:
    """Every result, whether or not the solution uses it."""
    for offer in current(say.state):
        told = account(say.state, offer)
        lead = f"{'The draft' if offer.is_draft else 'An addition'} by {offer.by}, "
        arguments = [x["refutes"] for claim in told["claims"] for x in claim["arguments"]]
        numbers = {
            "claim": len({x.on for x in _places(offer) if say.state.get(o.Claim, x.on)}),
            "proof": arguments.count(False),
            "refutation": arguments.count(True),
            "definition": len(told["definitions"]),
            "note": len(told["notes"]),
        }
        parts = [count(number, noun) for noun, number in numbers.items() if number]
        what = ", ".join(parts) or "nothing new" if offer.entered else "it waits to be read"
        yield b.para(lead, b.Code(offer.name), f": {what}.")
        items = [_result(say, id, *each) for id, each in results(say.state, offer).items()]
        items += [
            b.para(f"Left out, at {x['file']}:{x['line']}. ", *say.prose.line(x["what"]), ".")
            for x in told["left_out"]
        ]
        yield from b.bullets(items)


def left_out(text: dict[str, Any], limit: int) -> list[str]:
    lines = [f"Left out: {x['file']}:{x['line']}: {x['what']}." for x in text["left_out"]]
    return lines[:limit] + [f"  and {len(lines) - limit} more, which the report lists"] * (len(lines) > limit)


def receipt_lines(done: dict[str, Any]) -> Iterator[str]:
    if not done["entered"]:
        yield f"{done['file']} is on file as {done['id']}. It enters once a reader has classed its sentences."
    elif not done["added"]:
        yield f"{done['file']} has nothing that is not on file already."
    else:
        yield f"{done['file']} is added as {done['id']}, and credited to {done['by']}."
        for claim in done["claims"][:LISTED]:
            yield f"  {claim['name']}: the claim {claim['id']}, {claim['status']}"
            for x in claim["arguments"]:
                cites = f", from {', '.join(x['cites'])}" if x["cites"] else ""
                yield f"    {'refutation' if x['refutes'] else 'proof'} {x['id']}{cites}: {x['status']}"
        yield from [f"  and {len(done['claims']) - LISTED} more"] * (len(done["claims"]) > LISTED)
        yield from (
            f"  {key.capitalize()}: {', '.join(done[key])}" for key in ("definitions", "notes") if done[key]
        )
        if not (done["claims"] or done["definitions"]):
            yield "It is a note, which researchers see and nobody checks. --as gives another kind."
    yield from left_out(done, LISTED)
    yield from (f"Warning: {warning}" for warning in done["warnings"])
