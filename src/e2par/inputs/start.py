"""Which tiles of a saved board become clues."""

import re
from collections.abc import Sequence, Sized
from dataclasses import replace
from itertools import product
from statistics import fmean

from e2par.errors import InputError
from e2par.formats.source import Source, quoted
from e2par.puzzle.model import Board, Clue, Puzzle
from e2par.puzzle.score import check_board
from e2par.puzzle.soundness import pinned

Rectangle = str | Sequence[int]
"""Two opposite cells, each a column and a row from 1: "1,13-16,16", or those four numbers."""


def started(
    puzzle: Puzzle, source: Source, board: Board, first: int | None, free: Rectangle | None
) -> Puzzle:
    """With the board's `first` tiles as clues, but for those in `free` and those beside a break."""
    if first is not None and not 0 <= first <= len(board):
        raise source.error(f"--first must be from 0 to the board's {len(board)} tiles, not {first}")
    left, top, right, bottom = rectangle(puzzle, free, "--free") if free is not None else (0, 0, 0, 0)
    kept = tuple(c for c in board[:first] if not (left <= c.column <= right and top <= c.row <= bottom))
    if broken := _beside_breaks(puzzle, kept):
        many = f"the {len(broken)} tiles beside its breaks are"
        source.note(f"{many if len(broken) > 1 else 'the tile beside a break is'} left free")
    try:
        extended = pinned(puzzle, tuple(clue for clue in kept if clue not in broken))
    except InputError as error:
        raise source.error(f"{error}; take fewer with --first or --free") from None
    return replace(extended, borrowed=(*puzzle.borrowed, *extended.clues[len(puzzle.clues) :]))


def as_likely_filled(puzzle: Puzzle, source: Source, board: Board) -> Board:
    """A search ends where its gaps and breaks are, so it began at the side that is furthest from them."""
    broken = _beside_breaks(puzzle, board)
    sound = {clue[1:3] for clue in (*board, *puzzle.clues) if clue not in broken}
    late = {*product(range(1, puzzle.columns + 1), range(1, puzzle.rows + 1))} - sound
    if not (sound and late):
        return board
    # How far the late cells lie to the right of the others, and below them, as shares of the board.
    right, below = (
        (fmean(cell[axis] for cell in late) - fmean(cell[axis] for cell in sound)) / length
        for axis, length in enumerate((puzzle.columns, puzzle.rows))
    )
    if 2 * below >= abs(right):  # nearly every solver starts at the top, so that has the benefit of a doubt
        return board
    leads = {"bottom": -below, "left": right, "right": -right}
    side = max(leads, key=leads.__getitem__)
    source.note(f"--first counts from the {side}, since the board's gaps and breaks are at the other end")
    return tuple(sorted(board, key=lambda c: {"bottom": -c.row, "left": c.column, "right": -c.column}[side]))


def _beside_breaks(puzzle: Puzzle, board: Board) -> set[Clue]:
    """The puzzle's clues stay on their cells, whatever part of a board is taken."""
    breaks = check_board(puzzle, (*board, *puzzle.clues)).mismatches
    return {tile for join in breaks for tile in (join.first, join.second)} - set(puzzle.clues)


def rectangle(puzzle: Puzzle, given: Rectangle, flag: str) -> tuple[int, int, int, int]:
    """Its left, top, right and bottom."""
    four = not isinstance(given, str) and isinstance(given, Sized) and len(given) == 4
    text = "{},{}-{},{}".format(*given) if four else str(given)
    if not (match := re.fullmatch(r"(\d{1,3}),(\d{1,3})-(\d{1,3}),(\d{1,3})", text.replace(" ", ""))):
        raise InputError(
            f"{flag} takes two opposite cells as column,row, such as 1,13-16,16, not {quoted(text)}"
        )
    (left, right), (top, bottom) = (sorted(map(int, match.groups()[at::2])) for at in (0, 1))
    if min(left, top) < 1 or right > puzzle.columns or bottom > puzzle.rows:
        raise InputError(f"{flag} {text} is off the {puzzle.columns}x{puzzle.rows} board; cells count from 1")
    return left, top, right, bottom
