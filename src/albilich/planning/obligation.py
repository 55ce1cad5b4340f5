"""A piece of work that is owed."""

from msgspec import Struct

CHECK, PLAN, RESEARCH, WRITE = range(4)
"""The stages of duties, in the order in which they are served."""

BLIND, AFRESH = "blind", "afresh"
"""The duties of attempts that are shown none of the work so far, and that must take another method."""


class Obligation(Struct, frozen=True):
    duty: str
    role: str
    target: str
    claim: str | None = None
