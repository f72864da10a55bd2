"""Solutions and best boards as plain files in the run folder."""

import os
from pathlib import Path

from e2par.formats.e2c import e2o_text
from e2par.formats.e2rs import clues_text, solution_text
from e2par.puzzle.model import Board, Puzzle
from e2par.runs.summary import best_path

SOLUTIONS, PICTURE = "solutions", "best.svg"


def solution_path(run: Path, number: int) -> Path:
    return run / SOLUTIONS / f"solution-{number:04}.txt"


def write_atomically(path: Path, text: str, *, durable: bool = False) -> None:
    """A reader sees the old file or the whole new one. `durable` waits for the disk."""
    data = text.encode()
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def write_solution(run: Path, number: int, puzzle: Puzzle, board: Board) -> Path:
    """Only the first waits for the disk. The database holds them all, and `resume` writes them again."""
    path = solution_path(run, number)
    if puzzle.columns == puzzle.rows:
        write_atomically(path.with_suffix(".E2O"), e2o_text(puzzle, board), durable=number == 1)
    write_atomically(path, solution_text(puzzle, board), durable=number == 1)
    return path


def write_best(run: Path, corner: int, board: Board) -> None:
    write_atomically(best_path(run, corner), clues_text(board))
