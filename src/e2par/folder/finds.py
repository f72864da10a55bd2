"""Solutions and best boards as plain files in the run folder."""

from contextlib import suppress
from pathlib import Path

from e2par.errors import InputError
from e2par.formats.e2c import e2o_text
from e2par.formats.e2rs import clues_text, solution_text
from e2par.formats.svg import board_svg, mark_of
from e2par.formats.viewer import viewer_link
from e2par.puzzle.model import Board
from e2par.runs.ledger import Ledger
from e2par.runs.summary import best_path
from e2par.system.files import patiently
from e2par.system.locked_folder import LockedFolder

SOLUTIONS, PICTURE, LINK = "solutions", "best.svg", "best-link.txt"


def solution_path(run: Path, number: int) -> Path:
    return run / SOLUTIONS / f"solution-{number:04}.txt"


def write_text(folder: LockedFolder, name: str | Path, text: str) -> None:
    """It does not wait for the disk: the database holds every find, and `resume` writes them again."""
    data, path = text.encode(), folder.path / name
    with suppress(OSError):
        if path.read_bytes() == data:
            return
    folder.write(name, data)


class Finds:
    """Keeps a folder's files in step with a ledger. The first `write` restores any that are missing."""

    def __init__(self, folder: LockedFolder, ledger: Ledger) -> None:
        self._folder, self._ledger = folder, ledger
        self.solutions = 0  # that are written
        self._bests = dict.fromkeys(ledger.accounts, ledger.puzzle.clues)
        self._linked = ledger.puzzle.clues

    def write(self, *, last: bool) -> None:
        """Raises OSError. Unless this is the last chance, a file that someone holds open waits its turn."""
        if last:
            patiently(self._write)
        else:
            with suppress(PermissionError):
                self._write()

    def _write(self) -> None:
        folder, ledger, puzzle = self._folder, self._ledger, self._ledger.puzzle
        for solution in ledger.solutions[self.solutions :]:
            name, board = solution_path(Path(), self.solutions + 1), solution.board
            if puzzle.columns == puzzle.rows:
                write_text(folder, name.with_suffix(".E2O"), e2o_text(puzzle, board))
            write_text(folder, name, solution_text(puzzle, board))
            self.solutions += 1
        for corner, account in ledger.accounts.items():
            if (board := account.best.board) != self._bests[corner]:
                name = best_path(Path(), corner, ledger.settings.by_corner)
                write_text(folder, name, clues_text(board, puzzle.real_clues))
                if not ledger.settings.by_corner:  # formats 1 and 2 had this name, whose file would go stale
                    folder.remove(best_path(Path(), corner, by_corner=True))
                self._bests[corner] = board
        if (board := ledger.pool.top.board) != self._linked:
            with suppress(InputError):  # the viewer has too few colours
                write_text(folder, LINK, f"{viewer_link(puzzle, board)}\n")
            if not self._pictured(board):  # a picture that is there may have a run's captions too
                write_text(folder, PICTURE, board_svg(puzzle, board))
            self._linked = board

    def _pictured(self, board: Board) -> bool:
        with suppress(OSError):
            picture = (self._folder.path / PICTURE).read_bytes()
            return mark_of(board).encode() in picture and picture.endswith(b"</svg>\n")
        return False
