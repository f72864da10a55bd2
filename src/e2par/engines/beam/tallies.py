"""Counting the half-edges of each colour that a board has still to join.

A **label** is a colour, told apart by whether it lies along the rim, since those never meet the others. Label
0 is grey. A label's half-edges are of two kinds, and a **bound** one never joins another. Along the rim, the
bound ones point clockwise. Elsewhere they are an edge tile's inward side, and a placed tile's side that faces
an empty inner cell. A **tally** holds both counts, as an index into the table of odds.
"""

from array import array
from collections import Counter
from collections.abc import Sequence

from e2par.engines.beam.odds import Odds, paired_odds, pooled_odds
from e2par.puzzle.model import GREY

SLACK = 0.3  # the weight of a half-edge that is left unmatched
RIM_SLACK = 0.1
MAX_PAIRED = 1 << 14  # tallies in one table. A colour so common that it needs more has its kinds pooled

Kind = tuple[bool, bool]
"""Whether a half-edge lies along the rim, and whether it is bound."""


def kind_of(edges: Sequence[int], side: int, *, faces_inner_cell: bool = False) -> Kind:
    """It needs to know only which of the tile's sides are grey."""
    if edges[side - 1] == GREY or edges[side - 3] == GREY:
        return True, edges[side - 1] == GREY
    return False, faces_inner_cell or GREY in edges


class Census:
    """The labels and half-edges of the empty board."""

    def __init__(self) -> None:
        self.labels: dict[tuple[int, bool], int] = {}
        self._halves: Counter[tuple[int, bool]] = Counter()

    def add(self, colour: int, kind: Kind) -> int:
        """Count a half-edge, and return its label."""
        if colour == GREY:
            return 0
        rim, bound = kind
        label = self.labels.setdefault((colour, rim), len(self.labels) + 1)
        self._halves[label, bound] += 1
        return label

    def tables(self, frontier: int, *, has_inside: bool) -> tuple[Odds, dict[Kind, int], list[int]]:
        """The odds, what each kind of half-edge adds to a tally, and each label's tally.

        Up to `frontier` more half-edges can be bound at once than are now.
        """
        odds, units, starts = Odds(array("i", [0]), array("i", [0])), {}, {}
        for rim, slack in ((True, RIM_SLACK), (False, SLACK)):
            loose, bound = self._most(rim=rim)
            bound += 0 if rim else min(loose, frontier | 3)
            starts[rim] = len(odds.ways)
            paired = (rim or has_inside) and (loose + 1) * (bound + 1) <= MAX_PAIRED
            table = (
                paired_odds(loose, bound, slack, mingle=not rim)
                if paired
                else pooled_odds(loose + bound, slack)
            )
            odds.ways.extend(table.ways)
            odds.scarcity.extend(table.scarcity)
            units[rim, False], units[rim, True] = bound + 1 if paired else 1, 1
        tallies = [
            starts[rim] + self._halves[label, False] * units[rim, False] + self._halves[label, True]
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
