"""A paper's words as its report and the dashboard print them."""

from albilich.audit.report import as_printed


def test_a_tie_before_a_pointer_is_a_space():
    assert as_printed(r"By Serre~\cite{s}, for a ~ b.", {}) == "By Serre\u00a0[s], for a ~ b."
