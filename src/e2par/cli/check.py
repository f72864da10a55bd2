"""`e2par check`."""

import json
from typing import Annotated, Any

import typer

from e2par.cli.puzzle_options import BoardArgument, board_keywords, reads_puzzle
from e2par.formats.load import load_boards
from e2par.puzzle.score import check_board
from e2par.starting_board import load_puzzle
from e2par.views.reports.check import check_json, check_text, passes


@reads_puzzle(load=False)
def check(
    puzzle: dict[str, Any],
    board: BoardArgument = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say what a puzzle is and whether it is sound, and score a board.

    Exits with 1 if the tiles cannot have a solution, or if the board repeats or invents a tile. A board
    with gaps or mismatches passes.

    \b
    Example:
      e2par check tiles.txt best.clues --clues official
    """
    keywords = board_keywords(puzzle, board)
    loaded = load_puzzle(**puzzle, allow_unsolvable=True)
    boards = [] if board is None else load_boards(loaded, board, **keywords)
    results = [check_board(loaded, each) for each in boards]
    print(json.dumps(check_json(loaded, results)) if as_json else check_text(loaded, results))
    if not passes(loaded, results):
        raise typer.Exit(1)
