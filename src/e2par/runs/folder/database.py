"""The run folder's SQLite file: sealed rows, in and out. docs/run-folder.md gives the format."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from e2par.errors import InputError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"E2PR")

# The first column of each table is its key.
TABLES = {
    "run": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "corners": (
        "id INTEGER PRIMARY KEY, seed INTEGER, exhausted INTEGER, next_pass INTEGER, counters TEXT, best TEXT"
    ),
    "parts": (
        "id INTEGER PRIMARY KEY, corner INTEGER, pass INTEGER, end_pass INTEGER, snapshot BLOB,"
        " placements INTEGER, held INTEGER"
    ),
    "passes": (
        "id INTEGER PRIMARY KEY, corner INTEGER, pass INTEGER, seed INTEGER, max_placed INTEGER, profile BLOB"
    ),
    "solutions": "number INTEGER PRIMARY KEY, corner INTEGER, board TEXT",
}
APPEND_ONLY = ("passes", "solutions")

Row = tuple[Any, ...]
Rows = dict[str, list[Row]]


def _digest(table: str, row: Row) -> int:
    text = json.dumps([table, *row], default=bytes.hex)
    return int.from_bytes(blake2b(text.encode(), digest_size=16).digest())


def connect(path: Path, mode: str, timeout: float) -> sqlite3.Connection:
    """Mode "rw" needs the file to exist, and "rwc" creates it."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, timeout=timeout)


def read_rows(path: Path) -> Rows:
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
            rows = {
                table: connection.execute(f"SELECT * FROM {table} ORDER BY 1").fetchall() for table in TABLES
            }
            seals = connection.execute("SELECT digest FROM seal").fetchall()
    except (sqlite3.Error, UnicodeError, MemoryError) as error:
        raise InputError(f"{path}: the run is damaged or unreadable: {error}") from None
    seal = 0
    for table, table_rows in rows.items():
        for row in table_rows:
            seal ^= _digest(table, row)
    if seals != [(f"{seal:032x}",)]:
        raise InputError(f"{path}: the run was edited or is damaged: its rows do not match their checksum")
    return rows | {"seal": seals}


def create(path: Path, rows: Rows) -> Rows:
    """Returns the rows with their seal, as `read_rows` would."""
    with closing(connect(path, "rwc", 1)) as connection:
        connection.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; BEGIN;"
            + "".join(f"CREATE TABLE {table} ({columns});" for table, columns in TABLES.items())
            + f"CREATE TABLE seal (digest TEXT); INSERT INTO seal VALUES ('{0:032x}'); COMMIT;"
        )
    with closing(Writer(path, {"seal": [("0",)]}, log=False)) as writer:
        writer.commit(rows, ())
        return rows | {"seal": [(f"{writer.seal:032x}",)]}


class Writer:
    """Commits changed rows, and keeps the seal: the XOR of all rows' digests, so a lost row shows."""

    def __init__(self, path: Path, rows: Rows, log: bool = True) -> None:
        self._digests = {
            (table, row[0]): _digest(table, row)
            for table in TABLES
            if table not in APPEND_ONLY
            for row in rows.get(table, ())
        }
        self.seal = int(rows["seal"][0][0], 16)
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
            for part in finished_parts:
                seal ^= digests.pop(("parts", part), 0)
                connection.execute("DELETE FROM parts WHERE id = ?", (part,))
            for table, table_rows in rows.items():
                for row in table_rows:
                    old, new = digests.get((table, row[0]), 0), _digest(table, row)
                    if new != old:
                        connection.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
                        seal ^= old ^ new
                    if table not in APPEND_ONLY:
                        digests[table, row[0]] = new
            # The lock keeps rivals out, unless someone deletes its file.
            swap = f"{seal:032x}", f"{self.seal:032x}"
            if not connection.execute("UPDATE seal SET digest = ? WHERE digest = ?", swap).rowcount:
                raise sqlite3.OperationalError("another process has written to it")
        self.seal, self._digests = seal, digests

    def close(self) -> None:
        # Fold the log back in, so that the run is one file that opens on read-only media. If a reader or a
        # full disk prevents that, the log stays beside it and nothing is lost.
        with closing(self._connection), suppress(sqlite3.Error):
            self._connection.executescript("PRAGMA busy_timeout = 100; PRAGMA journal_mode = DELETE;")
