"""An assertion is a premise of the proof that it stands in, and of no proof that merely comes later."""

import pytest
from audit.driver import Audit, lemma, pointing, tex

THEOREM, ASIDE = lemma("t", "T holds.", kind="theorem"), "Most of this is old.\n\n"
OTHER, TITLED = lemma("g", "Six is even.", "Halve it."), r"\begin{proof}[Proof of Theorem~\ref{t}]"
END = "Count them.\\end{proof}"


@pytest.mark.parametrize(
    ("body", "is_premise"),
    [
        (ASIDE + OTHER + TITLED + END, False),
        (ASIDE + r"\begin{proof}" + END, False),
        (ASIDE + "\\section{The argument}\nCount them.", False),
        (r"\begin{proof}We begin.\end{proof}" + ASIDE + OTHER + TITLED + END, False),
        (r"\begin{proof}We begin." + "\n\n" + ASIDE + END, True),
        (ASIDE + "Count them.", True),
    ],
)
def test_only_an_assertion_inside_a_proof_is_its_premise(tmp_path, body, is_premise):
    passages = [{"sentences": "<Most of>", "kind": "assertion"}]
    passages += [{"sentences": "<Count>", "kind": "proof", "of": "<T holds>"}] * (END not in body)
    audit = Audit(tmp_path, tex(THEOREM + body), reader=pointing(passages)).start()
    audit.work()
    assert ("It may use [@text-" in audit.packets["t"]) == is_premise
