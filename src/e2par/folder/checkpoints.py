"""Checkpoints on disk: run.sqlite, and latest.sqlite while a long history would be slow to write again.

Each file is replaced whole. The first is a checkpoint by itself, and the second names the first that it
follows. So any copy of the two is a checkpoint, whenever each was taken.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from e2par.errors import InputError
from e2par.folder import database
from e2par.folder.database import Contents, Image, Key
from e2par.folder.migrations import FORMAT_VERSION, Rows
from e2par.folder.schema import HISTORY
from e2par.system.files import sqlite_uri
from e2par.system.locked_folder import LockedFolder

DATABASE, LATEST, LOCK = "run.sqlite", "latest.sqlite", "run.lock"
LOGS = (f"{DATABASE}-wal", f"{DATABASE}-journal")  # SQLite's own, which format 1 used
SHORT_HISTORY = 250_000  # bytes that are cheap enough to write at every checkpoint
READS = 20  # tries, while the files change under the reader


class Checkpoint(NamedTuple):
    rows: Rows  # in the present format
    base: str  # the seal of run.sqlite
    version: int  # its format
    recent: Rows  # the history that it lacks
    recovered: bytes | None = None  # run.sqlite with its log played in, if it has one


def stamps(folder: Path, names: Iterable[str] = (DATABASE, LATEST, *LOGS)) -> dict[str, tuple[int, int, int]]:
    """The time in nanoseconds, size and inode of each of these files that is there."""
    found = {}
    for name in names:
        with suppress(OSError):
            status = os.stat(folder / name)
            found[name] = status.st_mtime_ns, status.st_size, status.st_ino
    return found


def read(folder: Path, *, brief: bool = False) -> Checkpoint:
    """The last checkpoint, or a refusal. Nothing in the folder is locked, made or changed."""
    for _ in range(READS):
        before = stamps(folder)
        try:
            checkpoint = _read(folder, brief)
        except InputError:
            if stamps(folder) == before:
                raise
        else:
            # Format 1 is written in place, and a brief read cannot check its seal.
            if not brief or checkpoint.version > 1 or stamps(folder) == before:
                return checkpoint
    return _read(folder, brief)


def _read(folder: Path, brief: bool) -> Checkpoint:
    # In this order, a run.sqlite that the other does not follow is the newer of the two.
    latest = database.read(folder / LATEST, brief=brief) if os.path.exists(folder / LATEST) else None
    base, recovered = _read_base(folder, brief)
    rows, recent = base.rows, {}
    if latest and latest.follows == base.seal:
        recent = {table: latest.rows[table] for table in HISTORY}
        rows = latest.rows | {table: base.rows[table] + recent[table] for table in HISTORY}
    return Checkpoint(rows, base.seal, base.version, recent, recovered)


def _read_base(folder: Path, brief: bool) -> tuple[Contents, bytes | None]:
    path, logs = folder / DATABASE, [name for name, (_, size, _) in stamps(folder, LOGS).items() if size]
    with database.refusing(path):
        if not logs or _stored_format(path) != 1:
            contents, recovered = database.read(path, brief=brief), None
        else:
            with tempfile.TemporaryDirectory() as scratch:  # SQLite cannot read a log without writing
                for name in (DATABASE, *logs):
                    shutil.copyfile(folder / name, Path(scratch, name))
                copy = Path(scratch, DATABASE)
                with closing(sqlite3.connect(sqlite_uri(copy, mode="rw"), uri=True)) as connection:
                    connection.executescript("PRAGMA synchronous = OFF; PRAGMA wal_checkpoint(TRUNCATE);")
                contents = database.read(copy, brief=brief, name=path)
                recovered = None if brief else copy.read_bytes()
    if contents.follows:
        raise InputError(f"{path}: this is a {LATEST}, which holds only part of a run")
    return contents, recovered


def _stored_format(path: Path) -> int:
    """SQLite's `user_version`, from a file that may be too torn to open."""
    with path.open("rb") as file:
        return int.from_bytes(file.read(64)[60:])


class Writer:
    """Keeps the run's rows in memory, and writes checkpoints to a locked folder."""

    def __init__(self, folder: LockedFolder, start: Checkpoint) -> None:
        self.whole = Image(start.rows)
        self._latest = Image(start.rows | {table: start.recent.get(table, []) for table in HISTORY})
        self._folder, self._base, self._recovered = folder, start.base, start.recovered
        self._stamps = stamps(folder.path, [DATABASE])
        # Bytes of latest.sqlite since run.sqlite was tried. A migration is due at once.
        self._written = 0 if start.version == FORMAT_VERSION else self.whole.size

    @property
    def in_place(self) -> bool:
        """Whether the folder is where it was, with run.sqlite as this writer left it."""
        if not self._folder.in_place:
            return False
        if (now := stamps(self._folder.path, [DATABASE])) != self._stamps:
            try:
                if read(self._folder.path, brief=True).base != self._base:
                    return False
            except InputError:
                return False
            self._stamps = now
        return True

    def update(self, rows: Rows, deleted: list[Key]) -> None:
        for image in (self.whole, self._latest):
            image.update(rows, deleted)

    def write(self) -> None:
        """Rewriting run.sqlite waits until the small file has cost as much, so the mean cost is flat."""
        due = self.whole.size <= self._written + self._latest.size + SHORT_HISTORY
        first, second = (self.write_whole, self._write_latest)[:: 1 if due else -1]
        try:
            first()
        except OSError:  # on Windows, someone has that file open; or the disk has room for one only
            second()

    def write_whole(self) -> None:
        folder, self._written = self._folder, 0
        if self._recovered:  # the old log does this no harm, and would wreck any other file
            folder.write(DATABASE, self._recovered, durable=True)
            self._recovered = None
        for name in (*LOGS, f"{DATABASE}-shm"):
            folder.remove(name)
        folder.write(DATABASE, bytes(self.whole), durable=True)
        self._base, self._stamps = self.whole.seal, stamps(folder.path, [DATABASE])
        self._latest.forget_history()
        with suppress(OSError):  # it follows nothing now
            folder.remove(LATEST)

    def _write_latest(self) -> None:
        self._latest.follow(self._base)
        self._folder.write(LATEST, bytes(self._latest), durable=True)
        self._written += self._latest.size

    def close(self, *, fold: bool) -> None:
        """`fold` leaves the run in one file. If a reader or a full disk prevents that, nothing is lost."""
        with closing(self.whole), closing(self._latest), suppress(OSError):
            if fold and self.whole.seal != self._base:
                self.write_whole()
