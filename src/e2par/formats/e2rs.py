"""Writing e2rs tile, solution and clue files."""

from collections.abc import Iterable

from e2par.errors import InputError
from e2par.puzzle.model import Board, Puzzle, in_row_order
from e2par.puzzle.official import recognise

CLUE_HEADER = "# tile column row rotation (cells from 1, anticlockwise turns)"
MIRROR_HEADER = "# north east south west (the mirror image of the official set)"


def tiles_text(puzzle: Puzzle) -> str:
    # Unless told, the reader would flip these tiles back, and their clues and boards would no longer fit.
    official = recognise(puzzle)
    header = f"{MIRROR_HEADER}\n" if official and official.mirrored else ""
    return header + _lines([(puzzle.columns, puzzle.rows), *puzzle.tiles])


def solution_text(puzzle: Puzzle, board: Board) -> str:
    """The shape, then the edges of a full board in row order."""
    if len(board) != len(puzzle.tiles):
        raise InputError("an e2rs solution cannot hold a board with empty cells; a clue list can")
    return _lines([(puzzle.columns, puzzle.rows), *map(puzzle.edges, in_row_order(board))])


def clues_text(board: Board) -> str:
    return f"{CLUE_HEADER}\n{_lines(board)}"


def _lines(rows: Iterable[Iterable[int]]) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
