"""The ways in which one colour's half-edges could still be joined: the tables behind a board's promise."""

from array import array
from functools import lru_cache
from math import exp, log, log1p
from typing import NamedTuple

NAT = 256
"""Ranks are natural logarithms, as integers in this unit."""


class Odds(NamedTuple):
    """Logs, by tally."""

    ways: "array[int]"  # to join the half-edges
    scarcity: "array[int]"  # the chance that a given bound half-edge joins a given loose one


def nats(value: float) -> int:
    return round(value * NAT)


@lru_cache(maxsize=64)
def paired_odds(loose: int, bound: int, slack: float, *, mingle: bool) -> Odds:
    """The odds of tally r * (bound + 1) + f, for up to `loose` half-edges r and `bound` half-edges f.

    An f joins an r. Two r's may join too if they `mingle`. One that is left unmatched counts `slack`.
    """
    unmatched = log(slack)
    ways: list[list[float]] = []
    scarcity = array("i")
    for r in range(loose + 1):
        alone = r * unmatched
        if mingle and r >= 2:
            alone = _log_sum(unmatched + ways[r - 1][0], log(r - 1) + ways[r - 2][0])
        ways.append(row := [alone])
        for f in range(bound):
            missed = unmatched + row[f]
            row.append(_log_sum(missed, log(r) + ways[r - 1][f]) if r else missed)
        scarcity.extend(nats(ways[r - 1][f - 1] - row[f]) if r and f else 0 for f in range(bound + 1))
    return Odds(array("i", [nats(total) for row in ways for total in row]), scarcity)


@lru_cache(maxsize=64)
def pooled_odds(halves: int, slack: float) -> Odds:
    """The odds of each tally of up to `halves` half-edges, any two of which may join."""
    ways = paired_odds(halves, 0, slack, mingle=True).ways
    return Odds(
        ways, array("i", [0, 0, *(fewer - more for fewer, more in zip(ways, ways[2:], strict=False))])
    )


def _log_sum(one: float, other: float) -> float:
    return max(one, other) + log1p(exp(-abs(one - other)))
