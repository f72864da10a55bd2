"""Rank tests. A group is a histogram: how many passes had each value."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

from e2par.estimates.significance import Measured, chi_squared_tail

Group = Counter[float]


def mean_ranks(groups: Sequence[Group]) -> list[Measured]:
    """Each group's, from the middle rank of all, with the variance that it has if the groups are alike."""
    counts = sum(groups, Group())
    total = counts.total()
    centred, below = {}, 0
    for value, count in sorted(counts.items()):
        centred[value] = below + (count - total) / 2
        below += count
    variance = sum(count * centred[value] ** 2 for value, count in counts.items()) / (total - 1)
    return [
        Measured(
            sum(n * centred[value] for value, n in group.items()) / group.total(), variance / group.total()
        )
        for group in groups
    ]


def rank_scores(groups: Sequence[Group]) -> list[float]:
    """How far each group's mean rank lies above the rest's, in standard deviations."""
    total = sum(group.total() for group in groups)
    return [
        mean / sqrt(variance * (1 - group.total() / total)) if variance else 0.0
        for (mean, variance), group in zip(mean_ranks(groups), groups, strict=True)
    ]


def kruskal_wallis(groups: Sequence[Group]) -> float:
    """The statistic H, which is chi-squared with one degree of freedom fewer than there are groups.

    scipy.stats.kruskal takes every value singly, and a score run has only histograms of its passes.
    """
    return sum(mean**2 / variance for mean, variance in mean_ranks(groups) if variance)


def p_of_alike(groups: Sequence[Group]) -> float:
    return chi_squared_tail(kruskal_wallis(groups), len(groups) - 1)
