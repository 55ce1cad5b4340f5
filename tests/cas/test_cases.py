"""The outcomes of several cases as one."""

import pytest

from albilich.cas.cases import combined
from albilich.cas.outcome import Limits, Outcome
from albilich.kernel.computations import most_output, result_lines
from albilich.kernel.objects import Computation


@pytest.mark.parametrize("output_bytes", [200, 201, 202])
def test_the_cap_on_all_cases_together_counts_bytes(output_bytes):
    each = Outcome("ok", "∑" * 50, "1", 0)
    outcome = combined(["1", "2"], {0: each, 1: each}, Limits(output_bytes=output_bytes))
    kept, remark = outcome.output.rstrip().rsplit("\n", 1)
    assert (outcome.state, remark) == ("error", "[the cases together passed the output cap]")
    assert kept.endswith("∑") and output_bytes - 3 < len(kept.encode()) <= output_bytes


def test_two_thousand_short_cases_lose_their_headings_and_no_result():
    cases = [str(n) for n in range(2000)]
    outcomes = {n: Outcome("ok", f"RESULT n = {n}: no counterexample\n", "1", 0) for n in range(2000)}
    whole = combined(cases, outcomes, Limits()).output
    assert result_lines(whole) == [outcomes[n].output.strip() for n in range(2000)]
    assert whole.count("[") == 2 and len(whole) < most_output(Computation(*"abcdefg", tuple(cases)))
    outcomes[7] = Outcome("error", "no\n", "1", 0)
    assert (
        "counterexample\n[case 7: error]\nno\n[cases number 9 to 2000"
        in combined(cases, outcomes, Limits()).output
    )
