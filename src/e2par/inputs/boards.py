"""A board that the user gives: a file, a link, a run for its best, or the tiles themselves."""

import os
from dataclasses import replace
from pathlib import Path

from e2par.errors import InputError
from e2par.folder.checkpoints import DATABASE
from e2par.folder.reading import read_run, read_summary
from e2par.formats.e2rs import PINNED_HEADER, pinned_in
from e2par.formats.load import Loader, board_source, only_board
from e2par.formats.source import Source, printable
from e2par.puzzle.model import SIDES, Board, Clue, Puzzle, in_row_order
from e2par.puzzle.score import check_board
from e2par.puzzle.soundness import as_board, placing
from e2par.runs.summary import Summary
from e2par.search.trees import trees_of

BoardLike = Board | Summary | str | os.PathLike[str]


class GivenBoard:
    """Opened once, since it may be standard input. What its text means depends on the puzzle."""

    def __init__(self, given: BoardLike, loader: Loader) -> None:
        if isinstance(given, str | os.PathLike) and os.path.isdir(given):
            given = read_summary(Path(given))
        self._loader, self._given, self._tiles = loader, given, None
        if isinstance(given, Summary):
            self.source, self._tiles = Source(printable(str(given.run)), ""), given.best
        elif isinstance(given, str | os.PathLike):
            self.source = board_source(os.fspath(given))
        else:
            self.source, self._tiles = Source("the board", ""), as_board(given)

    def boards(self, puzzle: Puzzle) -> list[Board]:
        if isinstance(self._given, Summary):
            self.run(puzzle)
        return self._loader.boards(puzzle, self.source) if self._tiles is None else [self._tiles]

    def board(self, puzzle: Puzzle) -> Board:
        return only_board(self.source, self.boards(puzzle))

    def glimpse(self, puzzle: Puzzle) -> Board:
        """The first board, with no note made. Empty if it cannot be read before the clues are known."""
        if self._tiles is not None:
            return self._tiles
        try:
            return self._loader.boards(puzzle, replace(self.source, notes=[]))[0]
        except InputError:
            return ()

    def made_with(self, puzzle: Puzzle) -> Puzzle | None:
        """The puzzle with the clues of the board's run, if the run or the file tells them."""
        if run := self.run(puzzle):
            return run.puzzle
        if PINNED_HEADER in self.source.text:
            return replace(puzzle, clues=pinned_in(self.source.text, self.glimpse(puzzle)), borrowed=())
        return None

    def run(self, puzzle: Puzzle) -> Summary | None:
        """The run that was given, or else the one that wrote this file in its folder."""
        given = self._given
        if isinstance(given, Summary):
            if not _same_tiles(puzzle, given.puzzle):
                name = printable(given.puzzle.name)
                raise InputError(f"{self.source.name} is a run of another puzzle: {name}")
            return given
        if not (isinstance(given, str | os.PathLike) and os.path.isfile(given)):
            return None
        for folder in Path(given).resolve().parents[:2]:
            try:
                run = read_summary(folder) if os.path.isfile(folder / DATABASE) else None
            except InputError:  # the file may be all that is left of the run
                self.source.note("its run cannot be read, so only the clues that the file names are known")
                return None
            if run and _same_tiles(puzzle, run.puzzle) and {*run.puzzle.clues} <= {*self.glimpse(run.puzzle)}:
                return run
        return None


def pool_of(given: BoardLike) -> list[Board]:
    """A run's kept boards. Anything else has none."""
    run = given.run if isinstance(given, Summary) else given
    found = isinstance(run, str | os.PathLike) and os.path.isfile(os.path.join(run, DATABASE))
    return [pooled.board for pooled in read_run(str(run)).boards] if found else []


def _same_tiles(ours: Puzzle, theirs: Puzzle) -> bool:
    return (ours.columns, ours.rows, ours.tiles) == (theirs.columns, theirs.rows, theirs.tiles)


def as_filled(run: Summary, board: Board) -> Board:
    """In the order that the run filled its cells."""
    puzzle, depths = run.puzzle, {cell: depth for depth, cell in enumerate(_fill_order(run))}

    def depth(clue: Clue) -> int:
        """A cell that the order leaves out comes with the first of its neighbours."""
        around = (puzzle.neighbour(puzzle.cell(clue), side) for side in SIDES)
        return depths.get(puzzle.cell(clue), min((depths[c] for c in around if c in depths), default=0))

    return tuple(sorted(board, key=depth))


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
    for clue in check.contradicted_clues:
        raise InputError(
            f"the board does not hold the clue of {placing(clue)}; give the clues that it was made with"
        )
    faulty = [clue for clue, _ in check.border_faults]
    if keep and faulty:
        raise InputError(
            f"tile {faulty[0].tile} at column {faulty[0].column}, row {faulty[0].row} has grey inside or a "
            "colour outside, so it cannot be kept"
        )
    return in_row_order([*(clue for clue in check.tiles if clue not in faulty), *check.broken_clues])
