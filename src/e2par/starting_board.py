"""The board that `improve` starts from."""

import os
from typing import Any

from e2par.errors import InputError
from e2par.formats.load import load_board
from e2par.puzzle.model import Board, Puzzle, in_row_order
from e2par.puzzle.score import check_board
from e2par.runs.folder.reading import read_run
from e2par.runs.summary import Summary

IMPROVE_SECONDS = 30


def given_board(puzzle: Puzzle, given: Board | Summary | str | os.PathLike[str], **reading: Any) -> Board:
    """A board, its file or link, or the best of a run."""
    if isinstance(given, str | os.PathLike):
        if not os.path.isdir(given):
            return load_board(puzzle, os.fspath(given), **reading)
        given = read_run(given).summary
    if not isinstance(given, Summary):
        return given
    theirs = given.puzzle
    if (theirs.columns, theirs.rows, theirs.tiles) != (puzzle.columns, puzzle.rows, puzzle.tiles):
        raise InputError(f"{given.run} is a run of another puzzle: {theirs.name}")
    return given.best


def fit_to_improve(puzzle: Puzzle, board: Board, keep: bool) -> Board:
    """With the puzzle's clues, and without any tile whose grey is misplaced: no scored board has one."""
    check = check_board(puzzle, board)
    if check.repeated:
        raise InputError(f"the board uses tile {check.repeated[0]} twice")
    if check.foreign:
        raise InputError(f"the board has a tile that does not fit this puzzle: {tuple(check.foreign[0])}")
    for clue in check.broken_clues:
        if any(laid.tile == clue.tile or laid[1:3] == clue[1:3] for laid in check.tiles):
            raise InputError(
                f"the board does not hold the clue of tile {clue.tile} at column {clue.column}, "
                f"row {clue.row}; give the clues that it was made with"
            )
    faulty = [clue for clue, _ in check.border_faults]
    if keep and faulty:
        raise InputError(
            f"tile {faulty[0].tile} at column {faulty[0].column}, row {faulty[0].row} has grey inside or a "
            "colour outside, so it cannot be kept"
        )
    return in_row_order([*(clue for clue in check.tiles if clue not in faulty), *check.broken_clues])
