"""Which cells of a full board to free."""

from collections.abc import Collection, Sequence
from random import Random

from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import check_board

SMALLEST = 12  # cells


def movable(puzzle: Puzzle, rectangle: Sequence[int] | None) -> set[int]:
    """The cells that hold no clue: all, or those within a left, top, right and bottom that count from 1."""
    left, top, right, bottom = rectangle or (1, 1, puzzle.columns, puzzle.rows)
    cells = {
        row * puzzle.columns + column for row in range(top - 1, bottom) for column in range(left - 1, right)
    }
    return cells - set(map(puzzle.cell, puzzle.clues))


def region(puzzle: Puzzle, board: Board, within: Collection[int], dice: Random) -> set[int]:
    """A rough rectangle round a break, of any size and shape."""
    if len(cells := sorted(within)) <= SMALLEST:
        return set(cells)
    joins = [
        (puzzle.cell(join.first), puzzle.cell(join.second)) for join in check_board(puzzle, board).mismatches
    ]
    breaks = [first for first, second in joins if first in within or second in within]
    size = round(SMALLEST * (len(cells) / SMALLEST) ** dice.random())
    # A large region is to take in all the breaks, and a small one to shift one of them.
    several = max(len(breaks) * size // len(cells), 1)
    row, column = _middle(puzzle, dice.sample(breaks, several) if breaks else [dice.choice(cells)])
    stretch = 3 ** dice.uniform(-1, 1)

    def distance(cell: int) -> tuple[float, int]:
        down, across = abs(cell // puzzle.columns - row), abs(cell % puzzle.columns - column)
        return max(down * stretch, across), cell

    return set(sorted(cells, key=distance)[:size])


def _middle(puzzle: Puzzle, cells: Sequence[int]) -> tuple[float, float]:
    rows, columns = zip(*(divmod(cell, puzzle.columns) for cell in cells), strict=True)
    return sum(rows) / len(cells) + 0.25, sum(columns) / len(cells) + 0.25
