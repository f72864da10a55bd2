"""The run folder's SQLite file: sealed rows, in and out. docs/run-folder.md gives the format."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from e2par.errors import InputError
from e2par.runs.folder.migrations import FORMAT_VERSION, Row, Rows, migrated
from e2par.system.files import sqlite_uri

APPLICATION_ID = int.from_bytes(b"E2PR")

# The first column of each table is its key.
TABLES = {
    "run": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "corners": (
        "id INTEGER PRIMARY KEY, seed INTEGER, exhausted INTEGER, tracks TEXT, counters TEXT, best TEXT"
    ),
    "parts": (
        "id INTEGER PRIMARY KEY, corner INTEGER, pass INTEGER, end_pass INTEGER, snapshot BLOB,"
        " placements INTEGER, held INTEGER, walk INTEGER"
    ),
    "passes": (
        "id INTEGER PRIMARY KEY, corner INTEGER, pass INTEGER, seed INTEGER, max_placed INTEGER,"
        " profile BLOB, walk INTEGER"
    ),
    "solutions": "number INTEGER PRIMARY KEY, corner INTEGER, board TEXT",
}
APPEND_ONLY = ("passes", "solutions")
_COLUMNS = {table: [column.split()[0] for column in text.split(",")] for table, text in TABLES.items()}


class Checkpoint(NamedTuple):
    rows: Rows  # in the present format
    seal: int  # of the rows as the file has them
    version: int = FORMAT_VERSION  # the file's format


def _digest(table: str, values: Iterable[Any]) -> int:
    text = json.dumps([table, *values], default=bytes.hex)
    return int.from_bytes(blake2b(text.encode(), digest_size=16).digest())


def _values(table: str, row: Row) -> list[Any]:
    return [row[column] for column in _COLUMNS[table]]


def connect(path: Path, mode: str, timeout: float) -> sqlite3.Connection:
    """Mode "rw" needs the file to exist, and "rwc" creates it."""
    return sqlite3.connect(sqlite_uri(path, mode=mode), uri=True, timeout=timeout)


def read(path: Path) -> Checkpoint:
    """Every row of one checkpoint, even while the run goes on, or a refusal."""
    try:
        # Writable where it may be, so that SQLite can roll back what a crash left half done.
        with closing(connect(path, "rw", 10)) as connection:
            connection.execute("BEGIN")
            (application,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if application != APPLICATION_ID or version < 1:
                raise InputError(f"{path}: this is not an e2par run, or it is damaged")
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path}: a newer e2par wrote this run (format {version}; this one reads up to "
                    f"{FORMAT_VERSION}). Upgrade e2par"
                )
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
            seals = connection.execute("SELECT digest FROM seal").fetchall()
            connection.row_factory = sqlite3.Row
            rows = {
                table: [dict(row) for row in connection.execute(f"SELECT * FROM {table} ORDER BY 1")]
                for table in TABLES
            }
    except (sqlite3.Error, UnicodeError, MemoryError) as error:
        raise InputError(f"{path}: the run is damaged or unreadable: {error}") from None
    seal = 0
    for table, table_rows in rows.items():
        for row in table_rows:
            seal ^= _digest(table, row.values())
    if seals != [(f"{seal:032x}",)]:
        raise InputError(f"{path}: the run was edited or is damaged: its rows do not match their checksum")
    try:
        rows = migrated(rows, version)
        rows = {t: [dict(zip(_COLUMNS[t], _values(t, row), strict=True)) for row in rows[t]] for t in TABLES}
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: the run is damaged: {error!r}") from None
    return Checkpoint(rows, seal, version)


def create(path: Path, rows: Rows) -> Checkpoint:
    with closing(connect(path, "rwc", 1)) as connection:
        connection.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; BEGIN;"
            f"CREATE TABLE seal (digest TEXT); INSERT INTO seal VALUES ('{0:032x}'); COMMIT;"
        )
    with closing(Writer(path, Checkpoint(rows, 0, version=0), log=False)) as writer:
        writer.commit({}, ())
        return Checkpoint(rows, writer.seal)


class Writer:
    """Commits changed rows, and keeps the seal: the XOR of all rows' digests, so a lost row shows."""

    def __init__(self, path: Path, start: Checkpoint, log: bool = True) -> None:
        """A file of an older format is written afresh, as part of the first commit."""
        self._migrated = start.rows if start.version < FORMAT_VERSION else None
        self._digests = {
            (table, row[_COLUMNS[table][0]]): _digest(table, _values(table, row))
            for table in TABLES
            if table not in APPEND_ONLY and not self._migrated
            for row in start.rows[table]
        }
        self.seal = start.seal
        self._connection = connect(path, "rw", 2)
        try:
            # With a write-ahead log, readers never hold up a checkpoint. A short one keeps the folder small.
            if log:
                self._connection.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 256;")
            self._connection.execute("PRAGMA synchronous = FULL")
        except sqlite3.Error:
            self._connection.close()
            raise

    def commit(self, rows: Rows, finished_parts: Iterable[int]) -> None:
        """One transaction. A row that is as it was is not written."""
        seal, digests = self.seal, dict(self._digests)
        with self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            if self._migrated:
                seal, rows = 0, {table: self._migrated[table] + rows.get(table, []) for table in TABLES}
                for table, columns in TABLES.items():
                    connection.execute(f"DROP TABLE IF EXISTS {table}")
                    connection.execute(f"CREATE TABLE {table} ({columns})")
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table, table_rows in rows.items():
                for values in (_values(table, row) for row in table_rows):
                    old, new = digests.get((table, values[0]), 0), _digest(table, values)
                    if new != old:
                        marks = ", ".join("?" * len(values))
                        connection.execute(f"REPLACE INTO {table} VALUES ({marks})", values)
                        seal ^= old ^ new
                    if table not in APPEND_ONLY:
                        digests[table, values[0]] = new
            for part in finished_parts:
                seal ^= digests.pop(("parts", part), 0)
                connection.execute("DELETE FROM parts WHERE id = ?", (part,))
            # The lock keeps rivals out, unless someone deletes its file.
            swap = f"{seal:032x}", f"{self.seal:032x}"
            if not connection.execute("UPDATE seal SET digest = ? WHERE digest = ?", swap).rowcount:
                raise sqlite3.OperationalError("another process has written to it")
        self.seal, self._digests, self._migrated = seal, digests, None

    def close(self) -> None:
        # Fold the log back in, so that the run is one file that opens on read-only media. If a reader or a
        # full disk prevents that, the log stays beside it and nothing is lost.
        with closing(self._connection), suppress(sqlite3.Error):
            self._connection.executescript("PRAGMA busy_timeout = 100; PRAGMA journal_mode = DELETE;")
