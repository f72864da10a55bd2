"""Puzzles, boards and fill orders from files."""

from pathlib import Path
from typing import Any

from e2par.formats.source import Notify, read_source
from e2par.puzzle.model import Board, Clue, Puzzle
from e2par.puzzle.soundness import validate
from e2par.search.order import check_order


def _rows(path: str | Path) -> list[list[int]]:
    lines = read_source(path).lines()
    return [[int(x) for x in line.replace(",", " ").split()] for _, line in lines if line[0] != "#"]


def load_puzzle(
    path: str | Path, *, clues: Any = None, board: Any = None, notify: Notify | None = None, **flags: Any
) -> Puzzle:
    rows = _rows(path)
    shape = rows.pop(0) if len(rows[0]) < 3 else [round(len(rows) ** 0.5)]
    tiles = tuple((r[-4], r[-3], r[-2], r[-1]) for r in (sorted(rows) if len(rows[0]) > 4 else rows))
    given = [Clue(*row) for row in _rows(clues)] if clues else []
    if board:
        n, *cells = (x for row in _rows(board) for x in row)
        given += [
            Clue(~c % 256 + 1, i % n + 1, i // n + 1, -(~c // 256) % 4)
            for i, c in enumerate(cells[n:])
            if c < 0
        ]
    puzzle = Puzzle(shape[0], shape[-1], tiles, tuple(given), Path(path).name)
    validate(puzzle)
    return puzzle


def load_board(puzzle: Puzzle, path_or_link: str | Path) -> Board:
    return tuple(Clue(*row) for row in _rows(path_or_link))


def load_order(puzzle: Puzzle, path: str | Path) -> tuple[int, ...]:
    cells = tuple((row - 1) * puzzle.columns + column - 1 for column, row in _rows(path))
    check_order(puzzle, cells)
    return cells
