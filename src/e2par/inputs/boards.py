"""A board that the user gives: a file, a link, a run for its best, or the tiles themselves."""

import os
from dataclasses import replace
from pathlib import Path

from e2par.errors import InputError
from e2par.formats.load import Loader, board_source, only_board
from e2par.formats.source import Source, printable
from e2par.puzzle.model import SIDES, Board, Clue, Puzzle, in_row_order
from e2par.puzzle.score import check_board
from e2par.puzzle.soundness import as_board
from e2par.runs.summary import Summary
from e2par.search.trees import trees_of

BoardLike = Board | Summary | str | os.PathLike[str]


class GivenBoard:
    """Opened once, since it may be standard input. What its text means depends on the puzzle."""

    def __init__(self, given: BoardLike, loader: Loader) -> None:
        if isinstance(given, str | os.PathLike) and os.path.isdir(given):
            from e2par.runs.folder.reading import read_summary

            given = read_summary(Path(given))
        self._loader, self._tiles = loader, None
        self.run = given if isinstance(given, Summary) else None
        if isinstance(given, Summary):
            self.source, self._tiles = Source(printable(str(given.run)), ""), given.best
        elif isinstance(given, str | os.PathLike):
            self.source = board_source(os.fspath(given))
        else:
            self.source, self._tiles = Source("the board", ""), as_board(given)

    def boards(self, puzzle: Puzzle) -> list[Board]:
        if self.run and (theirs := self.run.puzzle) and replace(theirs, clues=puzzle.clues) != puzzle:
            raise InputError(f"{self.source.name} is a run of another puzzle: {printable(theirs.name)}")
        self._loader.heed(self.source)
        return self._loader.boards(puzzle, self.source) if self._tiles is None else [self._tiles]

    def board(self, puzzle: Puzzle) -> Board:
        return only_board(self.source, self.boards(puzzle))


def as_filled(run: Summary) -> Board:
    """The run's best board, in the order that the run filled its cells."""
    puzzle, depths = run.puzzle, {cell: depth for depth, cell in enumerate(_fill_order(run))}

    def depth(clue: Clue) -> int:
        """A cell that the order leaves out comes with the first of its neighbours."""
        around = (puzzle.neighbour(puzzle.cell(clue), side) for side in SIDES)
        return depths.get(puzzle.cell(clue), min((depths[c] for c in around if c in depths), default=0))

    return tuple(sorted(run.best, key=depth))


def _fill_order(run: Summary) -> tuple[int, ...]:
    if run.settings.cells:
        return run.settings.cells
    from e2par.engines.beam.plan import make_plan

    tree = next(tree for tree in trees_of(run.puzzle, run.settings) if tree.id == run.best_corner.id)
    return tuple(step.cell for step in make_plan(tree.puzzle).steps)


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
