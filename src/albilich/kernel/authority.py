"""Who may add what. No role can write a status: there is no such object."""

from albilich.kernel import objects as o

PERSON = "person"
HARNESS = "harness"
AUTHOR = "author"
"""Of a paper under audit."""
CONTRIBUTOR = "contributor"
"""A person who brings mathematics, under their own name. It is reviewed like a model's."""
CHECKING = ("strict_verifier", "counterexample_validator", "integration_verifier")

_RESEARCH = (o.Definition, o.Claim, o.Inference, o.Route, o.Source, o.Quotation, o.Note)

AUTHORITY: dict[str, tuple[type[o.Object], ...]] = {
    "researcher": _RESEARCH,
    "adversary": (*_RESEARCH, o.Debt),
    "literature": (o.Source, o.Quotation, o.Survey, o.Note),
    "advisor": (o.Advice, o.Route, o.Definition, o.Claim, o.Note),
    "strict_verifier": (o.Review, o.Debt, o.Note),
    "counterexample_validator": (o.Review, o.Debt, o.Note),
    "integration_verifier": (o.Integration, o.Debt, o.Note),
    "writer": (o.Exposition, o.Note),
    "reader": (o.Note,),
    "expositor": (o.Note,),
    "editor": (o.Note,),
    "interpreter": (o.Note,),
    "explorer": (o.Definition, o.Claim, o.Inference, o.Source, o.Note),
    "guide": (o.Explanation,),
    "formalizer": (o.Formalization, o.Debt, o.Note),
    AUTHOR: (o.Definition, o.Claim, o.Inference, o.Source, o.Place, o.Note, o.Steering),
    CONTRIBUTOR: (o.Definition, o.Claim, o.Inference, o.Route, o.Source, o.Place, o.Note, o.Steering),
    PERSON: (
        o.Root,
        o.Exploration,
        o.Inquiry,
        o.Amendment,
        o.Source,
        o.Debt,
        o.Steering,
        o.Setting,
        o.Undo,
        o.Signature,
    ),
    HARNESS: (
        o.Computation,
        o.Result,
        o.Rerun,
        o.Receipt,
        o.Certificate,
        o.Debt,
        o.Lapse,
        o.Revival,
        o.Note,
        o.Steering,
    ),
}

ROLES = tuple(role for role in AUTHORITY if role not in (AUTHOR, CONTRIBUTOR, PERSON, HARNESS))


def reviewer_of(target: o.Object) -> str | None:
    """The one role that may judge this object."""
    if isinstance(target, o.Inference):
        return "counterexample_validator" if target.refutes else "strict_verifier"
    if isinstance(target, o.Route):
        return "integration_verifier"
    return "strict_verifier" if isinstance(target, o.Source | o.Formalization | o.Integration) else None
