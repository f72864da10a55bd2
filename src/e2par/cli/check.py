"""`e2par check`."""

import json

import typer

from e2par.cli.puzzle_options import BoardArgument, Json, Unread, reads_puzzle
from e2par.inputs.resolve import resolve
from e2par.puzzle.score import check_board
from e2par.views.reports.check import check_json, check_text, passes


@reads_puzzle
def check(
    puzzle: Unread,
    board: BoardArgument = None,
    as_json: Json = False,
) -> None:
    """Say what a puzzle is and whether it is sound, and score a board.

    Exits with 1 if the tiles cannot have a solution, or if the board repeats or invents a tile or
    contradicts a clue. A board with gaps or mismatches passes.

    \b
    Example:
      e2par check tiles.txt best.clues --clues official
    """
    loaded, boards = resolve(puzzle.path, board, puzzle.keywords | {"allow_unsolvable": True}, several=True)
    results = [check_board(loaded, each) for each in boards]
    print(json.dumps(check_json(loaded, results)) if as_json else check_text(loaded, results))
    if not passes(loaded, results):
        raise typer.Exit(1)
