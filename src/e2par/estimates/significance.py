"""Whether a difference is more than noise."""

from collections.abc import Mapping
from itertools import permutations
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

LEVEL = 0.05


class Measured(NamedTuple):
    """A value with a normal error."""

    value: float
    variance: float


def chi_squared_tail(statistic: float, freedom: int) -> float:
    from scipy.special import chdtrc  # scipy.stats would add a second to the end of every sweep

    return float(chdtrc(freedom, statistic))


def shown_above(measured: Mapping[int, Measured]) -> frozenset[tuple[int, int]]:
    """The pairs in which the first is shown to exceed the second.

    Each pair has a one-sided test, with Bonferroni's allowance for one candidate's rivals. So whichever is
    truly the highest comes second in some pair with a chance of at most LEVEL.
    """
    z = NormalDist().inv_cdf(1 - LEVEL / max(len(measured) - 1, 2))
    return frozenset(
        (first, second)
        for (first, one), (second, other) in permutations(measured.items(), 2)
        if one.value - other.value > z * sqrt(one.variance + other.variance)
    )


def all_alike(measured: Mapping[int, Measured]) -> bool:
    """Cochran's Q finds no difference among them. A value with no error leaves nothing to test."""
    values = measured.values()
    if len(values) < 2 or not all(one.variance for one in values):
        return len({one.value for one in values}) < 2
    mean = sum(one.value / one.variance for one in values) / sum(1 / one.variance for one in values)
    statistic = sum((one.value - mean) ** 2 / one.variance for one in values)
    return chi_squared_tail(statistic, len(values) - 1) >= LEVEL
