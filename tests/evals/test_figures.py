"""Intervals against published values, and the token estimate against a count by hand."""

import pytest

from albilich.evals.intervals import mean, rate
from albilich.evals.measures import estimate
from albilich.kernel.events import Usage
from albilich.store.log import Entry


def apart(values):
    return [(str(index), value) for index, value in enumerate(values)]


@pytest.mark.parametrize(
    ("hits", "of", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)]
)
def test_wilson(hits, of, low, high):
    figure = rate(apart([1] * hits + [0] * (of - hits)))
    assert (figure.low, figure.high) == pytest.approx((low, high), abs=1e-4)


@pytest.mark.parametrize(("pairs", "t"), [(1, 12.706), (5, 2.262), (30, 2.001), (2000, 1.961)])
def test_student(pairs, t):
    assert mean(apart([-1, 1] * pairs)).high == pytest.approx(t / (2 * pairs - 1) ** 0.5, rel=1e-3)


def test_repeats_of_a_problem_do_not_narrow_an_interval():
    once = apart([0, 1, 1])
    assert (rate(once * 9).low, mean(once * 9).low) == (rate(once).low, mean(once).low)


def test_a_single_problem_takes_its_interval_from_its_repeats():
    assert mean([("a", 4)]).low is None
    assert mean([("a", 4), ("a", 6)], least=0).low == 0
    assert mean([("a", 4), ("a", 6)]).high == pytest.approx(17.706, abs=1e-3)


def test_the_context_is_counted_again_at_each_call_and_repair():
    turns = [("instructions", 60), ("packet", 40), ("call", 10), ("result", 20), ("reply", 5)]
    turns += [("refusal", 3), ("reply", 7)]
    # The three requests read 100, 130 and 138 tokens.
    assert estimate([Entry(0, kind, "x" * 4 * size) for kind, size in turns]) == Usage(138, 230, 22)
