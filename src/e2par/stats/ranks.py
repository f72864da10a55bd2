"""Rank tests. They stand in for scipy.stats, whose import is too slow for the end of every sweep."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import sqrt


def rank_scores(groups: Sequence[Sequence[int]]) -> list[float]:
    """How far each group's mean rank lies above the rest's, in standard deviations, allowing for ties."""
    counts = Counter(chain.from_iterable(groups))
    total = counts.total()
    centred, below = {}, 0
    for value, count in sorted(counts.items()):
        centred[value] = below + (count - total) / 2
        below += count
    variance = sum(count * centred[value] ** 2 for value, count in counts.items()) / (total - 1)
    if not variance:
        return [0.0] * len(groups)
    return [
        sum(centred[value] for value in group) / sqrt(variance * len(group) * (1 - len(group) / total))
        for group in groups
    ]


def kruskal_wallis(groups: Sequence[Sequence[int]]) -> float:
    """The statistic H, which is chi-squared with one degree of freedom fewer than there are groups."""
    total = sum(map(len, groups))
    return sum(z * z * (1 - len(group) / total) for z, group in zip(rank_scores(groups), groups, strict=True))


def chi_squared_tail(statistic: float, freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, statistic))
