"""What a statement's heading says about it."""

from albilich.literature.documents import plain_words
from albilich.manuscript.records import Kind

# Each entry is a heading, then its abbreviations and its translations.
_HEADINGS: dict[Kind, str] = {
    "result": """Theorem thm theo thrm satz theoreme teorema, Lemma lem lemm lemme lema hilfssatz, Sublemma,
        Proposition prop propn proposizione proposicion, Corollary cor coro corol corollaire korollar
        corollario corolario folgerung, Claim clm behauptung, Fact, Observation obs, Scholium, Addendum""",
    "definition": """Definition def defn defi dfn definizione definicion, Assumption assump ass annahme,
        Convention conv, Notation notn, Hypothesis hyp hypothese, Condition, Axiom, Setting, Setup,
        Construction""",
    "other": """Remark rem rmk remarque bemerkung osservazione observacion, Example ex exm exa exemple
        beispiel esempio ejemplo, Conjecture conj cnj vermutung, Question ques frage, Problem prob probleme,
        Note, Exercise exr, Counterexample, Warning""",
}
_WORDS = {
    word.lower() + plural: (kind, entry.split()[0])
    for kind, entries in _HEADINGS.items()
    for entry in entries.split(",")
    for word in entry.split()
    for plural in ("s", "")
}
PROOF = r"(?:proofs?|beweis|preuve|d[eé]monstration|dimostrazione|demostraci[oó]n)"


def usual(name: str) -> tuple[Kind, str] | None:
    """The kind and the heading that a name such as "thm" usually stands for."""
    return _WORDS.get(name.lower())


def kind_of(heading: str) -> Kind | None:
    """By the first word that tells, as in "Main Theorem" or "Standing assumptions"."""
    kinds = [found[0] for word in plain_words(heading) if (found := usual(word))]
    # A "Definition-Lemma" asserts something.
    return "result" if "result" in kinds and "other" not in kinds else next(iter(kinds), None)
