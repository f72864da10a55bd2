"""Boards to start from, for `improve` and `--start-from`. Either may name a run folder, for its best."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

from e2par.errors import InputError
from e2par.formats import load
from e2par.formats.start import RunBoard, check_same_tiles
from e2par.puzzle.model import SIDES, Board, Clue, Puzzle, in_row_order
from e2par.puzzle.score import check_board
from e2par.runs.summary import Summary
from e2par.search.trees import trees_of

IMPROVE_SECONDS = 30

_P = ParamSpec("_P")


def _run_board(given: object) -> RunBoard | None:
    if isinstance(given, str | os.PathLike) and os.path.isdir(given):
        from e2par.runs.folder.reading import read_summary

        given = read_summary(Path(given))
    if not isinstance(given, Summary):
        return None
    puzzle, depths = given.puzzle, {cell: depth for depth, cell in enumerate(_fill_order(given))}

    def depth(clue: Clue) -> int:
        """A cell that the order leaves out comes with the first of its neighbours."""
        around = (puzzle.neighbour(puzzle.cell(clue), side) for side in SIDES)
        return depths.get(puzzle.cell(clue), min((depths[c] for c in around if c in depths), default=0))

    return RunBoard(str(given.run), puzzle, tuple(sorted(given.best, key=depth)))


def _fill_order(run: Summary) -> tuple[int, ...]:
    if run.settings.cells:
        return run.settings.cells
    from e2par.engines.beam.plan import make_plan

    tree = next(tree for tree in trees_of(run.puzzle, run.settings) if tree.id == run.best_corner.id)
    return tuple(step.cell for step in make_plan(tree.puzzle).steps)


def _with_runs(read: Callable[_P, Puzzle]) -> Callable[_P, Puzzle]:
    """The formats know nothing of run folders."""

    @wraps(read)
    def reader(*path: _P.args, **keywords: _P.kwargs) -> Puzzle:
        if run := _run_board(keywords.get("start_from")):
            keywords["start_from"] = run
        return read(*path, **keywords)

    return reader


load_puzzle = _with_runs(load.load_puzzle)


def given_board(puzzle: Puzzle, given: Board | Summary | str | os.PathLike[str], **reading: Any) -> Board:
    """A board, its file or link, or the best of a run."""
    if run := _run_board(given):
        check_same_tiles(puzzle, run)
        return run.tiles
    assert not isinstance(given, Summary)
    return (
        load.load_board(puzzle, os.fspath(given), **reading)
        if isinstance(given, str | os.PathLike)
        else given
    )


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
