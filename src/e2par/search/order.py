"""Fill orders: the sequence in which cells are searched."""

from collections.abc import Sequence

from e2par.errors import InputError
from e2par.puzzle.model import SIDES, Puzzle

SCANS = tuple(
    lines + start
    for lines in ("rows", "columns")
    for start in ("", "-top-right", "-bottom-left", "-bottom-right")
)
"""Row by row or column by column, from each corner. A plain name starts at the top left."""


def scan(puzzle: Puzzle, name: str) -> tuple[int, ...]:
    """Every cell of the board, in the order of one of SCANS."""
    columns = range(puzzle.columns)[:: -1 if "right" in name else 1]
    rows = range(puzzle.rows)[:: -1 if "bottom" in name else 1]
    if name.startswith("rows"):
        return tuple(row * puzzle.columns + column for row in rows for column in columns)
    return tuple(row * puzzle.columns + column for column in columns for row in rows)


def searched(puzzle: Puzzle, cells: Sequence[int]) -> list[int]:
    """The cells of an order that hold no clue."""
    given = {puzzle.cell(clue) for clue in puzzle.clues}
    return [cell for cell in cells if cell not in given]


def check_order(puzzle: Puzzle, cells: Sequence[int]) -> None:
    """Refuse an order that misses or repeats a cell, or in which one meets three searched neighbours."""

    def refuse(cell: int, cause: str) -> InputError:
        return InputError(f"column {cell % puzzle.columns + 1}, row {cell // puzzle.columns + 1} {cause}")

    filled: set[int] = set()
    for cell in searched(puzzle, cells):
        if cell in filled:
            raise refuse(cell, "comes twice in the order")
        met = sum(puzzle.neighbour(cell, side) in filled for side in SIDES)
        if met > 2:
            raise refuse(cell, f"meets {met} neighbours that were searched before it; the limit is 2")
        filled.add(cell)
    for cell in searched(puzzle, range(len(puzzle.tiles))):
        if cell not in filled:
            raise refuse(cell, "is missing from the order")
