"""Writing e2rs tile, solution and clue files."""

from collections.abc import Iterable

from e2par.errors import InputError
from e2par.puzzle.model import Board, Clue, Puzzle, in_row_order
from e2par.puzzle.official import recognise

CLUE_HEADER = "# tile column row rotation (cells from 1, anticlockwise turns)"
PINNED_HEADER = "# the tiles that were clues:"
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


def clues_text(board: Board, pinned: Iterable[Clue] = ()) -> str:
    """A board that names the clues which it was made with keeps them wherever it is copied."""
    tiles = "".join(f" {clue.tile}" for clue in pinned)
    return f"{CLUE_HEADER}\n" + (tiles and f"{PINNED_HEADER}{tiles}\n") + _lines(board)


def pinned_in(text: str, board: Board) -> Board:
    tiles = text.partition(PINNED_HEADER)[2].partition("\n")[0].split()
    return tuple(clue for clue in board if str(clue.tile) in tiles)


def _lines(rows: Iterable[Iterable[int]]) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
