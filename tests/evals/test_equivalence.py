"""SymPy may say `match` only of the whole answer, and only when it is certain."""

import pytest

from albilich.evals import equivalence
from albilich.evals.equivalence import _formula, equal, proved_equal


def same(first, second):
    """As `proved_equal`, without a process for each pair."""
    formulas = [_formula(first), _formula(second)]
    return None not in formulas and equal(*formulas)


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        (r"$$\frac{1}{2}.$$", "0.5"),
        (r"\(\sqrt{8}\)", r"$\boxed{2\sqrt{2}}$"),
        (r"\binom{n}{2}", r"\dfrac{n^2 - n}{2}"),
        ("2^{10}", "1024"),
        ("-3/4", "-0.75"),
    ],
)
def test_equal_formulas(reference, answer):
    assert same(reference, answer)


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("2", "3"),
        (r"\frac{1}{3}", "0.33333333333333333333"),
        ("1", "1.00000000000000000001"),
        (r"\frac{1}{10}", "0.10000000000000001"),
        (r"\begin{cases} 0 & n \text{ odd} \\ 1 & n \text{ even} \end{cases}", "1"),
        ("(a) $2$; (b) $3$", "3"),
        ("$2$ $3$", "6"),
        ("(2)(3)", "2, 3"),
        ("4", "4 or 5"),
        ("4", "not 4"),
        ("x = 4", "y = 4"),
        (r"2\frac{1}{2}", "1"),
        ("1 000", "0"),
        ("1.000", "1"),
        ("0.1(6)", "0.6"),
        ("1/2n", "n/2"),
        ("no", "on"),
        ("1-3", "2-4"),
        ("2x3", "6x1"),
        ("2e3", "3e2"),
        ("a b", "b a"),
        ("011", "11"),
        (r"\sqrt{x^2}", "x"),
        (r"\frac{1}{0}", r"\frac{2}{0}"),
    ],
)
def test_anything_less_is_left_to_the_judge(reference, answer):
    assert not same(reference, answer) and not same(answer, reference)


def test_an_answer_is_never_run_as_code(tmp_path):
    assert not proved_equal("0", f"__import__('pathlib').Path('{tmp_path}/ran').touch() or 0")
    assert not list(tmp_path.iterdir())


def test_the_process_proves_and_is_stopped_in_time(monkeypatch):
    assert proved_equal("2^{3}", "8")
    monkeypatch.setattr(equivalence, "SECONDS", 1.5)
    assert not proved_equal("1", "9^{9^{9^{9}}}")
