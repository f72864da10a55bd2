"""Checkpoints on disk: run.sqlite, and a journal of the rows that have changed since it was written.

The database is a checkpoint by itself, and the journal names the database that it follows. So any copy of the
two is a checkpoint, whenever each was taken.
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
from e2par.folder import database, journal
from e2par.folder.database import Contents, Image, Key, Patch
from e2par.folder.migrations import FORMAT_VERSION, Rows
from e2par.folder.schema import HISTORY
from e2par.system.files import patiently, sqlite_uri
from e2par.system.locked_folder import LockedFolder

DATABASE, JOURNAL, LOCK = "run.sqlite", "run.journal", "run.lock"
LOGS = (f"{DATABASE}-wal", f"{DATABASE}-journal")  # SQLite's own, which format 1 used
LATEST = "latest.sqlite"  # format 2's later checkpoint, with only the history that run.sqlite lacks
FILES = (DATABASE, JOURNAL, LATEST, *LOGS)
RECORDS = 240  # in a journal, which every reader replays. Then it starts again, from one record
FOLD_RATIO = 4  # run.sqlite is written again once journals have cost so many times its size
READS = 20  # tries, while the files change under the reader


class Checkpoint(NamedTuple):
    rows: Rows  # in the present format
    base: str  # the seal of run.sqlite
    version: int = FORMAT_VERSION  # its format
    journaled: Iterable[Key] = ()  # the rows in which it differs
    recovered: bytes | None = None  # run.sqlite with its log played in, if it has one


def stamps(folder: Path, names: Iterable[str] = FILES) -> dict[str, tuple[int, int, int]]:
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
    # In this order, a run.sqlite that the others do not follow is newer than they are.
    patch = None
    with database.refusing(folder / JOURNAL), suppress(FileNotFoundError):
        try:
            patch = journal.replay(patiently((folder / JOURNAL).read_bytes))
        except ValueError as error:
            raise InputError(
                f"{folder / JOURNAL}: the run is damaged: {error}. To go on from the older checkpoint in "
                f"{DATABASE}, copy best/ and solutions/ elsewhere, and then delete this file"
            ) from None
    latest = database.read(folder / LATEST, brief=brief) if os.path.exists(folder / LATEST) else None
    base, recovered = _read_base(folder, patch, brief)
    checkpoint = Checkpoint(base.rows, base.seal, base.version, recovered=recovered)
    if patch and patch.follows == base.seal:
        return checkpoint._replace(journaled=list(patch.rows))
    if latest and latest.follows == base.seal:
        return checkpoint._replace(rows=latest.rows | {t: base.rows[t] + latest.rows[t] for t in HISTORY})
    return checkpoint


def _read_base(folder: Path, patch: Patch | None, brief: bool) -> tuple[Contents, bytes | None]:
    path, logs = folder / DATABASE, [name for name, (_, size, _) in stamps(folder, LOGS).items() if size]
    with database.refusing(path):
        if not logs or _stored_format(path) != 1:
            contents, recovered = database.read(path, patch, brief=brief), None
        else:
            with tempfile.TemporaryDirectory() as scratch:  # SQLite cannot read a log without writing
                for name in (DATABASE, *logs):
                    shutil.copyfile(folder / name, Path(scratch, name))
                copy = Path(scratch, DATABASE)
                with closing(sqlite3.connect(sqlite_uri(copy, mode="rw"), uri=True)) as connection:
                    connection.executescript("PRAGMA synchronous = OFF; PRAGMA wal_checkpoint(TRUNCATE);")
                contents = database.read(copy, patch, brief=brief, name=path)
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
        self.image = Image(start.rows)
        self._folder, self._base, self._recovered = folder, start.base, start.recovered
        self._stamps = stamps(folder.path, [DATABASE])
        # A run of an older format is folded at once. Until that succeeds, its journal has every row.
        migrating = start.version < FORMAT_VERSION
        self._unfolded = set(database.keyed(start.rows) if migrating else start.journaled)
        self._unsaved: set[Key] = set()
        self._encoder: journal.Encoder | None = None  # while the journal ends with its last record
        self._records_left = 0
        # In bytes of journals.
        self._until_fold = 0 if migrating else FOLD_RATIO * sum(size for _, size, _ in self._stamps.values())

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
        for keys in (self._unsaved, self._unfolded):
            keys.update(database.keyed(rows), deleted)
        self.image.update(rows, deleted)

    def write(self) -> None:
        """In the way that is due, or else in another: a file may be in use, or the disk have little room."""
        ways = [self._append, self._restart, self._fold]
        if self._records_left <= 0:
            self._records_left = RECORDS
            ways = [self._restart, self._append, self._fold] if self._until_fold > 0 else ways[::-1]
        self._records_left -= 1
        *others, last = (way for way in ways if self._encoder or way != self._append)
        for way in others:
            with suppress(OSError):
                return way()
        return last()

    def _append(self) -> None:
        encoder, self._encoder = self._encoder, None  # nothing may follow a torn record
        assert encoder
        at, record = encoder.size, encoder.record(self.image.patch(self._base, self._unsaved))
        self._folder.append(JOURNAL, record, at=at)
        self._encoder, self._unsaved, self._until_fold = encoder, set(), self._until_fold - len(record)

    def _restart(self) -> None:
        encoder = journal.Encoder()
        record = encoder.record(self.image.patch(self._base, self._unfolded))
        self._folder.write(JOURNAL, record, durable=True)
        self._encoder, self._unsaved, self._until_fold = encoder, set(), self._until_fold - len(record)

    def _fold(self) -> None:
        folder, data = self._folder, bytes(self.image)
        self._until_fold = FOLD_RATIO * len(data)  # first, since a try that fails costs as much
        if self._recovered:  # the old log does this no harm, and would wreck any other file
            folder.write(DATABASE, self._recovered, durable=True)
            self._recovered = None
        for name in (*LOGS, f"{DATABASE}-shm"):
            folder.remove(name)
        folder.write(DATABASE, data, durable=True)
        self._base, self._stamps = self.image.seal, stamps(folder.path, [DATABASE])
        self._encoder, self._unfolded = None, set()
        for name in (JOURNAL, LATEST):
            with suppress(OSError):  # it follows nothing now
                folder.remove(name)

    def close(self, *, fold: bool) -> None:
        """`fold` leaves the run in one file. If a reader or a full disk prevents that, nothing is lost."""
        with closing(self.image), suppress(OSError):
            if fold and self._unfolded:
                self._fold()
