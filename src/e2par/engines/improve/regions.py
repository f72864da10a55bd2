"""Which cells of a full board to free."""

from collections.abc import Sequence
from random import Random

from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import check_board

SMALLEST = 12  # cells


def region(puzzle: Puzzle, board: Board, dice: Random) -> set[int]:
    """A rough rectangle round a break, of any size and shape. Clues stay."""
    given = {puzzle.cell(clue) for clue in puzzle.clues}
    cells = [cell for cell in range(len(puzzle.tiles)) if cell not in given]
    if len(cells) <= SMALLEST:
        return set(cells)
    breaks = [puzzle.cell(mismatch.first) for mismatch in check_board(puzzle, board).mismatches]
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
