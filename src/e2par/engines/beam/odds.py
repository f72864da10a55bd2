"""The ways in which one colour's half-edges could still be joined: the tables behind a board's promise."""

from array import array
from functools import lru_cache
from itertools import product
from math import exp, log, log1p
from typing import NamedTuple

NAT = 256
"""Ranks are natural logarithms, as integers in this unit."""

SLACK = 0.3  # the weight of a half-edge that is left unmatched. Up to 0.5 scores the same
RIM_SLACK = 0.2


class Odds(NamedTuple):
    """Logs, by tally.

    The ways count an edge on the frontier as if it could wait, and so charge a board for showing a scarce
    colour. But using those up is what makes the end easy. A **credit**, a count of half-edges times their
    **scarcity**, gives some of that back. That is the chance that a given bound one joins a given loose one.
    """

    ways: "array[int]"  # to join the half-edges
    frontier_credit: "array[int]"
    waiting_credit: "array[int]"
    rim_credit: "array[int]"

    @property
    def credits(self) -> tuple["array[int]", ...]:
        return self.frontier_credit, self.waiting_credit, self.rim_credit


def nats(value: float) -> int:
    return round(value * NAT)


@lru_cache(maxsize=64)
def inner_odds(loose: int, waiting: int, frontier: int) -> Odds:
    """For up to so many half-edges of each kind, with the last count varying fastest. Two kinds are bound."""
    ways, scarcity = _paired(loose, waiting + frontier, SLACK, mingle=True)
    counts = list(product(range(loose + 1), range(waiting + 1), range(frontier + 1)))
    return Odds(
        array("i", [ways[r][e + f] for r, e, f in counts]),
        array("i", [f * scarcity[r][e + f] for r, e, f in counts]),
        array("i", [e * scarcity[r][e + f] for r, e, f in counts]),
        _zeros(len(counts)),
    )


@lru_cache(maxsize=64)
def rim_odds(loose: int, bound: int, frontier: int) -> Odds:
    """Likewise, but the half-edges on the frontier are among the loose and the bound."""
    ways, scarcity = _paired(loose, bound, RIM_SLACK, mingle=False)
    counts = list(product(range(loose + 1), range(bound + 1), range(frontier + 1)))
    return Odds(
        array("i", [ways[r][b] for r, b, _ in counts]),
        _zeros(len(counts)),
        _zeros(len(counts)),
        array("i", [f * scarcity[r][b] for r, b, f in counts]),
    )


@lru_cache(maxsize=64)
def pooled_odds(halves: int, *, rim: bool) -> Odds:
    """For up to so many half-edges, any two of which may join. They get no credit."""
    ways = [row[0] for row in _paired(halves, 0, RIM_SLACK if rim else SLACK, mingle=True)[0]]
    none = _zeros(len(ways))
    return Odds(array("i", ways), none, none, none)


@lru_cache(maxsize=64)
def _paired(loose: int, bound: int, slack: float, *, mingle: bool) -> tuple[list[list[int]], list[list[int]]]:
    """The ways and the scarcities, by the counts of loose and of bound half-edges.

    A bound one joins a loose one. Two loose ones may join too if they `mingle`.
    """
    unmatched = log(slack)
    ways: list[list[float]] = []
    scarcity = []
    for r in range(loose + 1):
        alone = r * unmatched
        if mingle and r >= 2:
            alone = _log_sum(unmatched + ways[r - 1][0], log(r - 1) + ways[r - 2][0])
        ways.append(row := [alone])
        for f in range(bound):
            missed = unmatched + row[f]
            row.append(_log_sum(missed, log(r) + ways[r - 1][f]) if r else missed)
        scarcity.append([nats(ways[r - 1][f - 1] - row[f]) if r and f else 0 for f in range(bound + 1)])
    return [list(map(nats, row)) for row in ways], scarcity


def _zeros(count: int) -> "array[int]":
    return array("i", [0]) * count


def _log_sum(one: float, other: float) -> float:
    return max(one, other) + log1p(exp(-abs(one - other)))
