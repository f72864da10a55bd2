"""Means of histograms, with their intervals. The dashboard imports this, so it imports little."""

from collections import Counter
from collections.abc import Mapping
from math import fsum, sqrt
from typing import NamedTuple

FEWEST_DEGREES = 4  # of freedom, from which `_student` is right to 1%


class Mean(NamedTuple):
    value: float
    margin: float  # of a 95% interval; 0 while there are too few passes


def mean_of(histogram: Counter[float] | Mapping[int, int]) -> float:
    return fsum(value * n for value, n in histogram.items()) / sum(histogram.values())


def pooled_means(histograms: Mapping[int, Mapping[int, int]]) -> dict[int, Mean]:
    """Student's intervals, with one variance for all corners: a corner's few scores may well all be equal."""
    sizes = {corner: sum(own.values()) for corner, own in histograms.items() if own}
    means = {corner: mean_of(histograms[corner]) for corner in sizes}
    freedom = sum(size - 1 for size in sizes.values())
    if freedom < FEWEST_DEGREES:
        return {corner: Mean(mean, 0) for corner, mean in means.items()}
    squares = sum(n * (worth - means[c]) ** 2 for c in sizes for worth, n in histograms[c].items())
    return {c: Mean(means[c], _student(freedom) * sqrt(squares / freedom / sizes[c])) for c in sizes}


def _student(freedom: int) -> float:
    """The 97.5% point, by Fisher's series from the normal distribution's."""
    z = 1.959963984540054
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
