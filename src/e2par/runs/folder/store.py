"""The run folder: creating, locking, checkpointing and reading it."""

import os
import sqlite3
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Self

from e2par.engines import engine_named
from e2par.errors import InputError, RunError
from e2par.formats.e2rs import clues_text, solution_text
from e2par.runs.folder import database, finds, records
from e2par.runs.ledger import Changes, Ledger
from e2par.runs.merging import Source
from e2par.runs.summary import BEST, RunRecord, Series, Summary

DATABASE, LOCK = "run.sqlite", "run.lock"
DEFAULT_PARENT = Path("e2par-runs")


class Store:
    """A run that this process has to itself. Use it as a context."""

    def __init__(
        self, path: Path, lock: sqlite3.Connection, ledger: Ledger, start: database.Checkpoint
    ) -> None:
        self.path, self.ledger = path, ledger
        self.solution_files: list[Path] = []
        self._lock = lock
        self._start = start
        self._writer: database.Writer | None = None  # until the first save: a finished run is left as it is
        self._solutions_saved = len(ledger.solutions)
        self._bests_due = {
            corner for corner, a in ledger.accounts.items() if a.best.board != ledger.puzzle.clues
        }

    @classmethod
    def create(cls, path: Path | None, ledger: Ledger) -> Self:
        """Make the folder, by default under e2par-runs/, with a first checkpoint that appears whole."""
        try:
            path = _new_folder() if path is None else path
            path.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path or DEFAULT_PARENT}: cannot make the run folder: {_cause(error)}"
            ) from None
        _refuse_existing(path)
        lock = _lock(path)
        try:
            _refuse_existing(path)  # again, now that no rival can be creating it
            draft = path / f".{DATABASE}.draft"
            for leftover in path.glob(f"{draft.name}*"):
                leftover.unlink()
            rows = records.changed_rows(ledger, 0)
            rows["run"] += records.defining_rows(ledger)
            start = database.create(draft, rows)
            draft.replace(path / DATABASE)
        except BaseException as error:
            lock.close()
            if isinstance(error, OSError | sqlite3.Error):
                raise InputError(f"{path}: cannot write to the run folder: {_cause(error)}") from None
            raise
        ledger.changes = Changes()
        return cls(path, lock, ledger, start)

    @classmethod
    def open(cls, path: Path) -> Self:
        path = _folder_of(path)
        lock = _lock(path)
        try:
            start, ledger = _load(path)
            for walk in {part.walk for account in ledger.searched for part in account.parts.values()}:
                if walk.version != (version := engine_named(walk.engine).version):
                    raise InputError(
                        f"{path}: this run needs an e2par with {walk.engine} search version {walk.version}; "
                        f"this one has version {version}"
                    )
        except BaseException:
            lock.close()
            raise
        return cls(path, lock, ledger, start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()
        self._lock.close()

    def save(self) -> None:
        """Commit a checkpoint, and then write the finds as files. Each is tried even if the other fails."""
        try:
            self._commit()
        except sqlite3.Error as error:
            with suppress(RunError):
                self.write_finds()
            raise self._failure(error) from None
        if not os.path.isfile(self.path / DATABASE):  # SQLite goes on writing to a file that has no name
            raise self._error(f"its {DATABASE} was moved or deleted while the run went on.")
        self.write_finds()

    def _commit(self) -> None:
        ledger = self.ledger
        self._bests_due |= ledger.changes.bests
        ledger.mark_time()
        rows = records.changed_rows(ledger, self._solutions_saved)
        if self._writer is None:
            self._writer = database.Writer(self.path / DATABASE, self._start)
            del self._start
            rows["run"] += records.defining_rows(ledger)  # the limits may have changed
        self._writer.commit(rows, [part for part, left in ledger.changes.parts.items() if left is None])
        ledger.changes, self._solutions_saved = Changes(), len(ledger.solutions)

    def write_finds(self) -> None:
        """Bring the plain files up to date. After a crash, this restores any that are missing."""
        ledger = self.ledger
        try:
            for _, board in ledger.solutions[len(self.solution_files) :]:
                number = len(self.solution_files) + 1
                self.solution_files.append(finds.write_solution(self.path, number, ledger.puzzle, board))
            for corner in sorted(self._bests_due):
                finds.write_best(self.path, corner, ledger.accounts[corner].best.board)
                self._bests_due.remove(corner)
        except OSError as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> RunError:
        return self._error(f"{_cause(error)}. The last checkpoint is still good.")

    def _error(self, cause: str) -> RunError:
        """It takes the place of the run's summary, so it must not hide a solution."""
        lines = [f"{self.path}: cannot write to the run folder: {cause}"]
        if self.solution_files:
            lines.append(f"The run has found a solution: {self.solution_files[0]}")
        for _, board in self.ledger.solutions[len(self.solution_files) :]:
            lines += [
                "This solution could not be written. Its edges:",
                solution_text(self.ledger.puzzle, board),
            ]
            lines += ["Its tiles, as clues:", clues_text(board)]
        return RunError("\n".join(line.rstrip() for line in lines))


def read_run(path: str | os.PathLike[str]) -> RunRecord:
    """A live or finished run, as of its last checkpoint."""
    folder = _folder_of(Path(path))
    checkpoint, ledger = _load(folder)
    files = (finds.solution_path(folder, number + 1) for number in range(len(ledger.solutions)))
    return RunRecord(
        summarise(ledger, folder, tuple(filter(Path.is_file, files))),
        {
            walk: Series(
                records.passes_of(checkpoint.rows, number),
                {corner: a.tracks[walk].totals for corner, a in ledger.accounts.items() if walk in a.tracks},
            )
            for walk, number in ledger.walks.items()
        },
        tuple(ledger.timeline),
    )


def read_source(path: Path) -> Source:
    """A run as a merge takes it."""
    checkpoint, ledger = _load(folder := _folder_of(path))
    return Source(folder, ledger, {w: records.passes_of(checkpoint.rows, n) for w, n in ledger.walks.items()})


def summarise(ledger: Ledger, path: Path, solution_files: tuple[Path, ...]) -> Summary:
    return Summary(
        ledger.status,
        path,
        ledger.puzzle,
        ledger.settings,
        ledger.kernel,
        ledger.seconds,
        ledger.cpu_seconds,
        tuple(ledger.corner_summaries()),
        solution_files,
        workers_lost=ledger.workers_lost,
        records=tuple(ledger.records),
    )


def _load(folder: Path) -> tuple[database.Checkpoint, Ledger]:
    checkpoint = database.read(folder / DATABASE)
    try:
        return checkpoint, records.ledger_of(checkpoint.rows)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{folder / DATABASE}: the run is damaged: {error!r}") from None


def _folder_of(path: Path) -> Path:
    folder = path.parent if path.name == DATABASE else path
    if not os.path.isfile(folder / DATABASE):
        cause = f"it holds no {DATABASE}" if os.path.isdir(folder) else "there is no such folder"
        raise InputError(f"{folder}: not a run folder: {cause}")
    return folder


def _refuse_existing(path: Path) -> None:
    # SQLite would play a stray log into the new database.
    for name in (DATABASE, f"{DATABASE}-wal", finds.SOLUTIONS, BEST, finds.PICTURE):
        if os.path.lexists(path / name):
            advice = "Go on with `e2par resume`, or name" if name == DATABASE else "Name"
            raise InputError(f"{path} already holds a run's {name}. {advice} another folder")


def _new_folder() -> Path:
    DEFAULT_PARENT.mkdir(exist_ok=True)
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for attempt in count(1):
        path = DEFAULT_PARENT / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path


def _lock(folder: Path) -> sqlite3.Connection:
    """SQLite's file lock on an empty file: portable, and the system drops it when the holder dies."""
    connection = None
    try:
        connection = database.connect(folder / LOCK, "rwc", 0.2)
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
    except sqlite3.Error as error:
        if connection:
            connection.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{folder}: another e2par process is running this run") from None
        raise UnwritableError(f"{folder}: cannot write to the run folder: {error}") from None
    return connection


class UnwritableError(InputError):
    """The run may still be read."""


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
