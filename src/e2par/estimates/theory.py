"""Brendan Owen's complex theory: the widths of a search tree, from colour counts alone.

It supposes that sides are dealt at random to the joins. A frame join runs along the border;
the others are inner.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from math import comb, factorial, perm

from e2par.puzzle.corners import corner_placements
from e2par.puzzle.model import GREY, SIDES, Edges, Puzzle
from e2par.puzzle.symmetry import board_turns
from e2par.search.order import SCANS, scan, searched
from e2par.search.trees import Tree


@dataclass(frozen=True)
class Theory:
    """Expected counts with no corner split. They are Decimals, because loose puzzles overflow a float."""

    widths: tuple[Decimal, ...]  # placements into each searched cell

    @property
    def solutions(self) -> Decimal:
        return self.widths[-1] if self.widths else Decimal(1)

    @property
    def placements(self) -> Decimal:
        return sum(self.widths, Decimal(0))


def theory(puzzle: Puzzle, cells: Sequence[int]) -> Theory:
    """The tree of one fill order, which may include clue cells."""
    frame_odds, inner_odds = _odds_of_matching(puzzle.tiles)
    given = {clue.tile for clue in puzzle.clues}
    free = Counter(edges.count(GREY) for tile, edges in enumerate(puzzle.tiles, 1) if tile not in given)
    filled = {puzzle.cell(clue) for clue in puzzle.clues}
    arrangements, frame_joins, inner_joins = Decimal(1), 0, 0
    widths = []
    for cell in searched(puzzle, cells):
        around = [puzzle.neighbour(cell, side) for side in SIDES]
        greys = around.count(None)
        arrangements *= free[greys] * (1 if greys else 4)
        free[greys] -= 1
        for side in SIDES:
            if around[side] in filled:
                along_border = None in (around[side - 1], around[side - 3])
                frame_joins += along_border
                inner_joins += not along_border
        filled.add(cell)
        possible = frame_joins < len(frame_odds) and inner_joins < len(inner_odds)
        odds = frame_odds[frame_joins] * inner_odds[inner_joins] if possible else 0
        widths.append(arrangements * odds)
    return Theory(tuple(widths))


def expected_solutions(puzzle: Puzzle, tree: Tree) -> Decimal:
    """In one of a puzzle's trees: an even share of theory's, and of the one that the puzzle was made from.

    Theory counts only those that arise by chance. With no clue, each turn of the made one counts.
    """
    made = 1 if puzzle.clues else len(board_turns(puzzle))
    shares = len(corner_placements(puzzle)) if tree.tiles else 4 if tree.anchor else 1
    return (theory(puzzle, range(len(puzzle.tiles))).solutions + made) / shares


def best_scan(puzzle: Puzzle) -> str:
    """The scan with the smallest tree; of equals, the earliest in SCANS."""
    return min(SCANS, key=lambda name: theory(puzzle, scan(puzzle, name)).placements)


@lru_cache(maxsize=4)
def _odds_of_matching(tiles: tuple[Edges, ...]) -> tuple[list[Decimal], list[Decimal]]:
    """The chance that k frame joins all match, and that k inner joins do, for each k that can."""
    # A frame join pairs a side that follows grey, going clockwise, with one that precedes it.
    after: Counter[int] = Counter()
    before: Counter[int] = Counter()
    inner: Counter[int] = Counter()
    for edges in tiles:
        for side, colour in enumerate(edges):
            if colour != GREY:
                role = after if edges[side - 1] == GREY else before if edges[side - 3] == GREY else inner
                role[colour] += 1
    frame_ways = _product(
        [comb(n, k) * perm(before[colour], k) for k in range(min(n, before[colour]) + 1)]
        for colour, n in after.items()
    )
    inner_ways = _product([perm(n, 2 * k) // factorial(k) for k in range(n // 2 + 1)] for n in inner.values())
    frame, sides = after.total(), inner.total()
    return (
        [_ratio(ways, comb(frame, k) * perm(frame, k)) for k, ways in enumerate(frame_ways)],
        [_ratio(ways, perm(sides, 2 * k) // factorial(k)) for k, ways in enumerate(inner_ways)],
    )


def _product(polynomials: Iterable[list[int]]) -> list[int]:
    result = [1]
    for factor in polynomials:
        terms = [0] * (len(result) + len(factor) - 1)
        for i, a in enumerate(factor):
            for k, b in enumerate(result, i):
                terms[k] += a * b
        result = terms
    return result


def _ratio(top: int, bottom: int) -> Decimal:
    return Decimal(top) / Decimal(bottom)
