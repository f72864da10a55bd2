"""Brendan Owen's complex theory: the widths of a search tree, from colour counts alone.

It supposes that sides are dealt at random to the joins. A frame join runs along the border;
the others are inner.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, getcontext, localcontext
from functools import lru_cache
from math import comb, factorial, perm
from operator import mul, truediv

from e2par.puzzle.corners import corner_placements
from e2par.puzzle.model import GREY, SIDES, Edges, Puzzle
from e2par.puzzle.symmetry import board_turns
from e2par.search.order import SCANS, scan, searched
from e2par.search.trees import Tree

FINITE_IN_PRACTICE = 10**15  # placements a tree: about a core-month. Above it, `auto` restarts

SPARE_DIGITS = 10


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
    joins, widths = _joins(puzzle.columns, puzzle.rows), []
    for cell in searched(puzzle, cells):
        greys = 4 - len(joins[cell])
        arrangements *= free[greys] * (1 if greys else 4)
        free[greys] -= 1
        for other, along_border in joins[cell]:
            if other in filled:
                frame_joins += along_border
                inner_joins += not along_border
        filled.add(cell)
        possible = frame_joins < len(frame_odds) and inner_joins < len(inner_odds)
        odds = frame_odds[frame_joins] * inner_odds[inner_joins] if possible else 0
        widths.append(arrangements * odds)
    return Theory(tuple(widths))


def expected_solutions(puzzle: Puzzle, tree: Tree) -> Decimal:
    """In one of a puzzle's trees: an even part of theory's, and of the one that the puzzle was made from.

    Theory counts only those that arise by chance. With no clue, each turn of the made one counts.
    """
    made = 1 if puzzle.clues else len(board_turns(puzzle))
    trees = len(corner_placements(puzzle)) if tree.tiles else 4 if tree.anchor else 1
    return (theory(puzzle, range(len(puzzle.tiles))).solutions + made) / trees


def best_scan(puzzle: Puzzle) -> str:
    """The scan with the smallest tree; of equals, the earliest in SCANS."""
    return min(SCANS, key=lambda name: theory(puzzle, scan(puzzle, name)).placements)


@lru_cache(maxsize=4)
def _joins(columns: int, rows: int) -> list[list[tuple[int, bool]]]:
    """Each cell's neighbours, and whether the join with each is a frame join."""
    shape = Puzzle(columns, rows, ())
    arounds = ([shape.neighbour(cell, side) for side in SIDES] for cell in range(columns * rows))
    return [
        [
            (other, None in (around[side - 1], around[side - 3]))
            for side, other in enumerate(around)
            if other is not None
        ]
        for around in arounds
    ]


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
    frame, sides = after.total(), inner.total()
    # Exact counts have a thousand digits, and are slow. No term is negative, so a few spare digits suffice.
    with localcontext(prec=getcontext().prec + SPARE_DIGITS):
        frame_ways = _product(
            [comb(n, k) * perm(before[colour], k) for k in range(min(n, before[colour]) + 1)]
            for colour, n in after.items()
        )
        inner_ways = _product(
            [perm(n, 2 * k) // factorial(k) for k in range(n // 2 + 1)] for n in inner.values()
        )
        frame_deals = _deals((frame - k) ** 2 for k in range(frame))
        inner_deals = _deals(perm(sides - 2 * k, 2) for k in range(sides // 2))
    return list(map(truediv, frame_ways, frame_deals)), list(map(truediv, inner_ways, inner_deals))


def _deals(choices: Iterable[int]) -> list[Decimal]:
    """The ways to deal k joins in no order, for each k, given the choices for each join in turn."""
    deals = [Decimal(1)]
    for k, ways in enumerate(choices, 1):
        deals.append(deals[-1] * ways / k)
    return deals


def _product(polynomials: Iterable[list[int]]) -> list[Decimal]:
    result, zero = [Decimal(1)], Decimal(0)
    for factor in polynomials:
        backwards, width = [+Decimal(term) for term in reversed(factor)], len(factor)
        padded = [zero] * (width - 1) + result
        result = [sum(map(mul, backwards, padded[k : k + width]), zero) for k in range(len(padded))]
    return result
