"""The ways in which one colour's half-edges could still be joined: the tables behind a board's promise."""

from array import array
from functools import lru_cache
from math import exp, log, log1p

NAT = 256
"""Ranks are natural logarithms, as integers in this unit."""

NEVER = -32 * NAT
FIELDS = 4  # ways, match, miss, and padding
GREY_ODDS = array("i", [0, 0, NEVER, 0])


def nats(value: float) -> int:
    return round(value * NAT)


@lru_cache(maxsize=64)
def paired_odds(loose: int, bound: int, slack: float, *, mingle: bool) -> "array[int]":
    """The odds of tally r * (bound + 1) + f, for up to `loose` half-edges r and `bound` half-edges f.

    An f joins an r. Two r's may join too if they `mingle`. One that is left unmatched counts `slack`.
    """
    unmatched = log(slack)
    ways: list[list[float]] = []
    odds = array("i")
    for r in range(loose + 1):
        alone = r * unmatched
        if mingle and r >= 2:
            alone = _log_sum(unmatched + ways[r - 1][0], log(r - 1) + ways[r - 2][0])
        ways.append(row := [alone])
        odds.extend((nats(alone), NEVER, 0, 0))
        for f in range(1, bound + 1):
            miss = unmatched + row[f - 1]
            row.append(total := _log_sum(miss, log(r) + ways[r - 1][f - 1]) if r else miss)
            odds.extend(
                (nats(total), nats(ways[r - 1][f - 1] - total) if r else NEVER, nats(miss - total), 0)
            )
    return odds


@lru_cache(maxsize=64)
def pooled_odds(halves: int, slack: float) -> "array[int]":
    """The odds of each tally of up to `halves` half-edges, any two of which may join."""
    ways = paired_odds(halves, 0, slack, mingle=True)[::FIELDS]
    odds = array("i")
    for count, total in enumerate(ways):
        match = ways[count - 2] - total if count >= 2 else NEVER
        odds.extend((total, match, nats(log(slack)) + ways[count - 1] - total if count else 0, 0))
    return odds


def _log_sum(one: float, other: float) -> float:
    return max(one, other) + log1p(exp(-abs(one - other)))
