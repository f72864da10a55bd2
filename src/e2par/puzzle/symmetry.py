"""Turns of the whole board, which map the solutions of a clue-free puzzle onto each other."""

from e2par.puzzle.corners import CornerPlacement
from e2par.puzzle.model import Board, Clue, Puzzle, in_row_order


def board_turns(puzzle: Puzzle) -> tuple[int, ...]:
    """The numbers of quarter turns that leave the board's shape as it is."""
    return (0, 1, 2, 3) if puzzle.columns == puzzle.rows else (0, 2)


def turn_board(puzzle: Puzzle, board: Board, turns: int) -> Board:
    """The board after anticlockwise quarter turns."""
    clues, (width, height) = list(board), (puzzle.columns, puzzle.rows)
    for _ in range(turns):
        clues = [Clue(c.tile, c.row, width + 1 - c.column, (c.rotation + 1) % 4) for c in clues]
        width, height = height, width
    return in_row_order(clues)


def turns_between(puzzle: Puzzle, source: CornerPlacement, target: CornerPlacement) -> int | None:
    """The turns after which `source` shows the colours of `target` on every corner, if any do."""

    def faces(board: Board) -> dict[int, object]:
        return {puzzle.cell(clue): puzzle.edges(clue) for clue in board}

    wanted = faces(target.clues)
    return next(
        (t for t in board_turns(puzzle) if faces(turn_board(puzzle, source.clues, t)) == wanted), None
    )
