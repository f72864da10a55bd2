"""Means of histograms, with their intervals. The dashboard imports this, so scipy is loaded late."""

from collections import Counter
from collections.abc import Mapping
from math import fsum, sqrt
from typing import NamedTuple

FEWEST_DEGREES = 4  # of freedom, below which an interval is too wide to show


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
    from scipy.special import stdtrit

    squares = sum(n * (worth - means[c]) ** 2 for c in sizes for worth, n in histograms[c].items())
    reach = float(stdtrit(freedom, 0.975)) * sqrt(squares / freedom)
    return {c: Mean(means[c], reach / sqrt(sizes[c])) for c in sizes}
