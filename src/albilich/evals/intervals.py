"""95% intervals. Repeats of one problem are not independent, so the unit is the problem."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from msgspec import Struct

Observations = Iterable[tuple[str, float]]
"""Each value, with the problem or the proof that it was measured on."""


class Estimate(Struct, frozen=True):
    mean: float
    low: float | None
    high: float | None
    median: float
    total: float
    runs: int


def _units(observations: Observations) -> tuple[list[float], list[float]]:
    """Each problem's mean, and all values. With a single problem, its repeats are the units."""
    groups: dict[str, list[float]] = defaultdict(list)
    for item, value in observations:
        groups[item].append(float(value))
    values = [value for group in groups.values() for value in group]
    return values if len(groups) == 1 else [statistics.fmean(group) for group in groups.values()], values


def rate(observations: Observations) -> Estimate | None:
    """With Wilson's interval."""
    units, values = _units(observations)
    if not units:
        return None
    n, p, z = len(units), statistics.fmean(units), statistics.NormalDist().inv_cdf(0.975)
    centre, half = p * n + z * z / 2, z * math.sqrt(n * p * (1 - p) + z * z / 4)
    low, high = (min(1.0, max(0.0, bound / (n + z * z))) for bound in (centre - half, centre + half))
    return Estimate(p, low, high, statistics.median(values), sum(values), len(values))


@cache
def _student(freedom: int) -> float:
    import mpmath  # type: ignore[import-untyped]

    def excess(t: float) -> float:
        tails = mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True)
        return float(mpmath.log(tails / 0.05))

    return float(mpmath.findroot(excess, (1.9, 13), solver="anderson", tol=1e-12))


def mean(observations: Observations, least: float = -math.inf, most: float = math.inf) -> Estimate | None:
    """With Student's interval, cut to the possible values. One unit has no interval."""
    units, values = _units(observations)
    if not units:
        return None
    centre, low, high = statistics.fmean(units), None, None
    if len(units) > 1:
        half = _student(len(units) - 1) * statistics.stdev(units) / math.sqrt(len(units))
        low, high = max(least, centre - half), min(most, centre + half)
    return Estimate(centre, low, high, statistics.median(values), sum(values), len(values))
