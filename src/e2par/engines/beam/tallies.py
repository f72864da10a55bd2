"""Counting the half-edges of each colour that a board has still to join.

A **label** is a colour, told apart by whether it lies along the rim, since those never meet the others. Label
0 is grey. A half-edge is loose or **bound**, and a bound one never joins another. Along the rim, the bound
ones point clockwise. Elsewhere they are an edge tile's inward side, and a placed tile's side that faces an
empty inner cell. Those that the beam has placed are on the **frontier**, and the others are **waiting**.
A **tally** holds a label's counts, as an index into the table of odds.
"""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from e2par.engines.beam.odds import NAT, Odds, inner_odds, pooled_odds, rim_odds
from e2par.puzzle.model import GREY

MAX_TALLIES = (
    32_000  # in each of the two tables. Colours so common that they need more have their kinds pooled
)
NO_WAY = -16 * NAT  # for a tally with fewer than no loose half-edges, which an estimate may look up
RIM_FRONTIER = 2  # half-edges, since an order goes round the rim both ways from a corner


class Kind(NamedTuple):
    rim: bool
    bound: bool
    frontier: bool = False


def kind_of(edges: Sequence[int], side: int, *, faces_inner_cell: bool = False) -> Kind:
    """It needs to know only which of the tile's sides are grey."""
    if edges[side - 1] == GREY or edges[side - 3] == GREY:
        return Kind(True, edges[side - 1] == GREY)
    return Kind(False, faces_inner_cell or GREY in edges)


class Census:
    """The labels and half-edges of the empty board."""

    def __init__(self) -> None:
        self.labels: dict[tuple[int, bool], int] = {}
        self._halves: Counter[tuple[int, bool]] = Counter()

    def add(self, colour: int, kind: Kind) -> int:
        """Count a half-edge, and return its label."""
        if colour == GREY:
            return 0
        label = self.labels.setdefault((colour, kind.rim), len(self.labels) + 1)
        self._halves[label, kind.bound] += 1
        return label

    def tables(self, slots: int, *, has_inside: bool) -> tuple[Odds, dict[Kind, int], list[int]]:
        """The odds, what each kind of half-edge adds to a tally, and each label's tally."""
        odds, units, starts = Odds(*(array("i", [0]) for _ in Odds._fields)), {}, {}
        for rim in (True, False):
            loose, bound = self._most(rim=rim)
            frontier = RIM_FRONTIER if rim else min(loose + bound, (slots - 1) | 3)
            kinds = [Kind(rim, *flags) for flags in product((False, True), repeat=2)]
            if (rim or has_inside) and prod((loose + 1, bound + 1, frontier + 1)) <= MAX_TALLIES:
                table = (rim_odds if rim else inner_odds)(loose, bound, frontier)
                for kind in kinds:
                    units[kind] = (frontier + 1) * (1 if kind.bound else bound + 1) + (rim and kind.frontier)
                if not rim:
                    units[Kind(rim, bound=True, frontier=True)] = 1
            else:
                table = pooled_odds(loose + bound, rim=rim)
                units |= dict.fromkeys(kinds, 1)
            guard = 2 * units[Kind(rim, False)] + 1
            for whole in odds:
                whole.extend([NO_WAY if whole is odds.ways else 0] * guard)
            starts[rim] = len(odds.ways)
            for whole, part in zip(odds, table, strict=True):
                whole.extend(part)
        tallies = [
            starts[rim] + sum(self._halves[label, bound] * units[Kind(rim, bound)] for bound in (False, True))
            for (_, rim), label in self.labels.items()
        ]
        return odds, units, [0, *tallies]

    def _most(self, *, rim: bool) -> tuple[int, int]:
        """The most loose and bound half-edges of a label, rounded up so that tables are often reused."""
        labels = [label for (_, along), label in self.labels.items() if along == rim]
        loose, bound = (
            max((self._halves[label, kind] for label in labels), default=0) for kind in (False, True)
        )
        return loose | 3, bound | 3
