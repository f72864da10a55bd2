"""E2C's piece, board and .E2O files."""

from e2par.errors import InputError
from e2par.puzzle.model import Board, Clue, Puzzle, in_row_order


def code(clue: Clue) -> int:
    """E2C's number for a tile as it lies: tile + 256 * clockwise turns."""
    return clue.tile + 256 * (-clue.rotation % 4)


def e2o_text(puzzle: Puzzle, board: Board) -> str:
    if puzzle.columns != puzzle.rows or len(board) != len(puzzle.tiles):
        raise InputError("an .E2O file holds only a full, square board")
    codes = [str(code(clue)) for clue in in_row_order(board)]
    n = puzzle.columns
    return f"{n}\n" + "".join(",".join(codes[start : start + n]) + "\n" for start in range(0, n * n, n))
