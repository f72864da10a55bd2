"""A run that this process has to itself: opening it, saving it, and what happens when it cannot be saved."""

import math
import os
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn, Self

from e2par.engines import engine_named
from e2par.errors import InputError, RunError
from e2par.folder import finds, records
from e2par.folder.checkpoints import Checkpoint, Writer
from e2par.folder.creation import create_run, dated, lock_run, rescue
from e2par.folder.database import Image
from e2par.folder.pooled import SavedBoards, board_row
from e2par.folder.reading import folder_of, load, summarise
from e2par.formats.e2rs import clues_text, solution_text
from e2par.runs.ledger import Changes, Ledger
from e2par.runs.summary import Summary
from e2par.system.files import cause_of, is_in_use, patiently
from e2par.system.locked_folder import LockedFolder

PRINTED_SOLUTIONS = 2  # at most, when they can be saved nowhere
BLOCKED_SECONDS = 300  # that a run goes on with no checkpoint, while other programs hold its files open
DISPLACED = "the run folder was moved or deleted, or replaced, while the run went on."
UNWRITABLE = "cannot write to the run folder: {}. The last checkpoint is still good."


class Store:
    """Use it as a context."""

    def __init__(self, path: Path, folder: LockedFolder, ledger: Ledger, start: Checkpoint) -> None:
        self.ledger = ledger
        self._named, self._absolute, self._folder = path, os.path.abspath(path), folder
        self._start = start
        self._writer: Writer | None = None  # until the first save: a finished run is left as it is
        self._finds = finds.Finds(folder, ledger)
        self._boards = SavedBoards(start.rows["boards"])
        self._solution_files: dict[Path, list[Path]] = {}
        self._solutions_saved = len(ledger.solutions)
        self._blocked_at = math.inf  # in the run's seconds: the first of the checkpoints that were put off
        self._failure: RunError | None = None

    @classmethod
    def create(cls, path: Path | None, ledger: Ledger) -> Self:
        """In a new folder, by default under e2par-runs/."""
        rows = dated(records.changed_rows(ledger, 0), time.time())
        rows["run"] += records.defining_rows(ledger)
        rows["boards"] = list(map(board_row, ledger.pool.ranked))
        with closing(Image(rows)) as image:
            start = Checkpoint(rows, image.seal)
            path, folder = create_run(path, image)
        ledger.changes = Changes()
        return cls(path, folder, ledger, start)

    @classmethod
    def open(cls, path: Path) -> Self:
        path = folder_of(path)
        folder = lock_run(path)
        try:
            start, ledger = load(path)
            parts = (part for account in ledger.searched for part in account.parts.values())
            # One of many passes that has not begun can be passed over.
            for walk in {part.walk for part in parts if part.snapshot or not part.walk.in_passes}:
                if walk.version != (version := engine_named(walk.engine).version):
                    raise InputError(
                        f"{path}: this run needs an e2par with {walk.engine} search version {walk.version}; "
                        f"this one has version {version}"
                    )
        except BaseException:
            folder.close()
            raise
        return cls(path, folder, ledger, start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._folder:
            if self._writer:
                self._writer.close(fold=not self._failure and self._writer.in_place)

    @property
    def path(self) -> Path:
        """As the caller named it, unless the current folder has changed since."""
        with suppress(OSError):
            if os.path.abspath(self._named) == self._absolute:
                return self._named
        return self._folder.path

    def summary(self) -> Summary:
        files = self._solution_files.setdefault(path := self.path, [])
        files += [finds.solution_path(path, n + 1) for n in range(len(files), self._finds.solutions)]
        return summarise(self.ledger, path, tuple(files))

    def save(self, *, last: bool = False) -> None:
        """Write a checkpoint, and then the finds as files. After a failure, nothing more is written."""
        if self._failure:
            raise self._failure
        found = bool(self.ledger.changes.bests) or len(self.ledger.solutions) > self._solutions_saved
        writer = self._update()
        self._check_place()
        try:
            patiently(writer.write) if last else writer.write()
        except OSError as error:
            self._check_place()
            unsaved = found or is_in_use(error)
            if unsaved:
                with suppress(OSError):  # there may be room for small files
                    self._finds.write(last=False)
            self._blocked_at = min(self._blocked_at, self.ledger.seconds)
            # If it is put off, the writer keeps the rows for the next checkpoint.
            if last or not is_in_use(error) or self.ledger.seconds >= self._blocked_at + BLOCKED_SECONDS:
                self._fail(UNWRITABLE.format(cause_of(error)), rescuing=unsaved)
        else:
            self._blocked_at = math.inf
            self.write_finds(last=last)

    def write_finds(self, *, last: bool = True) -> None:
        """Bring the plain files up to date. After a crash, this restores any that are missing."""
        try:
            self._finds.write(last=last)
        except OSError as error:
            self._check_place()
            self._fail(UNWRITABLE.format(cause_of(error)), rescuing=False)

    def _check_place(self) -> None:
        if self._writer and not self._writer.in_place:
            self._finds.solutions = 0
            self._fail(DISPLACED, rescuing=True)

    def _update(self) -> Writer:
        ledger = self.ledger
        ledger.mark_time()
        rows = dated(records.changed_rows(ledger, self._solutions_saved), time.time())
        if self._writer is None:
            self._writer = Writer(self._folder, self._start)
            del self._start
            rows["run"] += records.defining_rows(ledger)  # the limits may have changed
        rows["boards"], deleted = self._boards.update(ledger.pool.ranked)
        deleted += [("parts", n) for n, left in ledger.changes.parts.items() if left is None]
        self._writer.update(rows, deleted)
        ledger.changes, self._solutions_saved = Changes(), len(ledger.solutions)
        return self._writer

    def _fail(self, cause: str, *, rescuing: bool) -> NoReturn:
        """`rescuing` says that the folder lacks something which must not be lost."""
        rest = self._solutions()
        if rescuing and self._writer:
            if saved := rescue(self._folder.path, self._writer.image, self.ledger):
                rest = f"\nThe whole run, with its finds, is saved in {saved}, ready to resume"
            best = clues_text(self.ledger.pool.top.board, self.ledger.puzzle.real_clues)
            rest = rest or f"\nThe best board, as clues:\n{best.rstrip()}"
        self._failure = RunError(f"{self.path}: {cause}{rest}")
        raise self._failure from None

    def _solutions(self) -> str:
        """An error takes the place of the run's summary, so it must not hide a solution."""
        lines, unwritten = [], self.ledger.solutions[self._finds.solutions :]
        if self._finds.solutions:
            lines.append(f"The run has found a solution: {finds.solution_path(self.path, 1)}")
        for board in (solution.board for solution in unwritten[:PRINTED_SOLUTIONS]):
            edges = solution_text(self.ledger.puzzle, board)
            lines += ["This solution could not be written. Its edges:", edges]
            lines += ["Its tiles, as clues:", clues_text(board)]
        if len(unwritten) > PRINTED_SOLUTIONS:
            lines.append(f"Nor could {len(unwritten) - PRINTED_SOLUTIONS:,} more. Resuming recovers them.")
        return "".join(f"\n{line.rstrip()}" for line in lines)


def save_picture(summary: Summary, svg: str) -> Path | None:
    """Replace the picture of a run that has ended, if its folder can be written and still holds that run."""
    path = summary.run / finds.PICTURE
    with suppress(OSError):
        if path.read_bytes() == svg.encode():
            return path
    try:
        with lock_run(folder_of(summary.run)) as folder:
            _, ledger = load(folder.path, brief=True)
            if (ledger.seconds, ledger.pool.top.board) != (summary.seconds, summary.best):
                return None
            patiently(lambda: finds.write_text(folder, finds.PICTURE, svg))
    except (OSError, InputError):
        return None
    return path
