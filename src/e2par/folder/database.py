"""Sealed rows as a SQLite file, which is built in memory and never changed on disk.

docs/internals/run-format.md gives the format.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import reduce
from hashlib import blake2b
from operator import xor
from pathlib import Path
from typing import Any, NamedTuple

from e2par.errors import InputError
from e2par.folder.migrations import FORMAT_VERSION, Row, Rows, migrated
from e2par.folder.schema import HISTORY, TABLES
from e2par.system.files import cause_of, patiently, sqlite_uri

APPLICATION_ID = int.from_bytes(b"E2PR")

_COLUMNS = {table: [column.split()[0] for column in text.split(",")] for table, text in TABLES.items()}
# What a brief read takes of the history.
_BRIEF = {table: f"* FROM {table} WHERE 0" for table in HISTORY}
_BRIEF["solutions"] = "number, corner, '[]' AS board FROM solutions"

Key = tuple[str, Any]  # a table, and a row's first column


class Patch(NamedTuple):
    """What turns a database's rows into those of a later checkpoint."""

    version: int  # of its rows. If that is later than the database's, it has every row
    follows: str  # the database's seal
    seal: Row  # of the outcome
    rows: dict[Key, Row | None]  # None: deleted


class Contents(NamedTuple):
    rows: Rows  # in the present format
    seal: str  # of the rows as the file has them
    version: int  # the file's format
    follows: str | None  # in format 2's latest.sqlite: the seal of the file that holds the earlier history


def keyed(rows: Rows) -> dict[Key, Row]:
    return {(table, row[_COLUMNS[table][0]]): row for table in rows for row in rows[table]}


def _digest(table: str, values: Iterable[Any]) -> int:
    text = json.dumps([table, *values], default=bytes.hex)
    return int.from_bytes(blake2b(text.encode(), digest_size=16).digest())


@contextmanager
def refusing(name: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading this file into a refusal."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{name}: cannot read the run: {cause_of(error)}") from None
    except (sqlite3.Error, UnicodeError) as error:
        raise InputError(f"{name}: the run is damaged or unreadable: {error}") from None
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name}: the run is damaged: {error!r}") from None


def read(
    path: Path, patch: Patch | None = None, *, brief: bool = False, name: Path | None = None
) -> Contents:
    """The file's rows, patched if the patch follows it; or a refusal that calls it `name`.

    SQLite takes no lock, and looks for no log. A brief read leaves out the passes, the pool and the
    solutions' boards, and checks only the rest.
    """
    with refusing(name or path):
        patiently(lambda: path.open("rb").close())  # SQLite does not say why it cannot open a file
        with closing(sqlite3.connect(sqlite_uri(path, mode="ro", immutable="1"), uri=True)) as connection:
            return _contents(connection, patch, name or path, brief)


def _contents(connection: sqlite3.Connection, patch: Patch | None, name: Path, brief: bool) -> Contents:
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (stored,) = connection.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID or stored < 1:
        raise InputError(f"{name}: this is not an e2par run, or it is damaged")
    if (newest := max(stored, patch.version if patch else 0)) > FORMAT_VERSION:
        raise InputError(
            f"{name}: a newer e2par wrote this run (format {newest}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade e2par"
        )
    if not brief and (verdict := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])
    connection.row_factory = sqlite3.Row

    def select(what: str) -> list[Row]:
        return [dict(row) for row in connection.execute(f"SELECT {what}")]

    def digest(tables: Iterable[str]) -> str:
        return f"{reduce(xor, (_digest(t, row.values()) for t in tables for row in rows[t]), 0):032x}"

    # An older format may lack a table, which is then empty.
    tables = [t for t in TABLES if stored == FORMAT_VERSION or select(f"* FROM pragma_table_info('{t}')")]
    rows = {t: select(_BRIEF[t] if brief and t in _BRIEF else f"* FROM {t} ORDER BY 1") for t in tables}
    own = seals = select("* FROM seal")
    version = stored
    if patch and [patch.follows] == [seal["digest"] for seal in own]:
        merged = sorted(((keyed(rows) if patch.version == stored else {}) | patch.rows).items())
        rows = {t: [row for (table, _), row in merged if table == t and row] for t in TABLES}
        seals, version = [patch.seal], patch.version
    if brief:  # the seal of format 1 covers all rows or none
        sound = len(seals) == 1 and (version == 1 or seals[0]["state"] == digest(rows.keys() - HISTORY))
    else:
        sound = [seal["digest"] for seal in seals] == [digest(rows)]
    if not sound:
        raise InputError(f"{name}: the run was edited or is damaged: its rows do not match their checksum")
    rows = migrated(rows, version)
    rows = {t: [{column: row[column] for column in _COLUMNS[t]} for row in rows.get(t, [])] for t in TABLES}
    return Contents(rows, own[0]["digest"], stored, own[0].get("follows"))


class Image:
    """A database in memory. Its seal is the XOR of all rows' digests, so a lost row shows."""

    def __init__(self, rows: Rows) -> None:
        self._connection = sqlite3.connect(":memory:")
        if not hasattr(self._connection, "serialize"):
            raise InputError(f"e2par needs SQLite 3.36 or later; this Python has {sqlite3.sqlite_version}")
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript(
            f"PRAGMA auto_vacuum = FULL; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION};"
            "CREATE TABLE seal (digest TEXT, state TEXT); INSERT INTO seal VALUES (0, 0);"
            + "".join(f"CREATE TABLE {table} ({columns});" for table, columns in TABLES.items())
        )
        self.update(rows)

    def update(self, rows: Rows, deleted: Iterable[Key] = ()) -> None:
        """One transaction, so the image is a whole checkpoint wherever an exception lands."""
        with self._connection as connection:
            seal = connection.execute("SELECT digest, state FROM seal").fetchone()
            whole, state = (int(text, 16) for text in seal)
            for (table, key), row in (keyed(rows) | dict.fromkeys(deleted)).items():
                columns, change = _COLUMNS[table], 0
                for old in connection.execute(f"DELETE FROM {table} WHERE {columns[0]}=? RETURNING *", [key]):
                    change ^= _digest(table, old)
                if row:
                    values = [row[column] for column in columns]
                    connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
                    change ^= _digest(table, values)
                whole, state = whole ^ change, state if table in HISTORY else state ^ change
            connection.execute("UPDATE seal SET digest = ?, state = ?", (f"{whole:032x}", f"{state:032x}"))

    def patch(self, follows: str, keys: Iterable[Key]) -> Patch:
        """These rows as they now stand."""

        def row(table: str, key: Any) -> Row | None:
            query = f"SELECT * FROM {table} WHERE {_COLUMNS[table][0]} = ?"
            return next(map(dict, self._connection.execute(query, [key])), None)

        seal = dict(self._connection.execute("SELECT * FROM seal").fetchone())
        return Patch(FORMAT_VERSION, follows, seal, {key: row(*key) for key in sorted(keys)})

    @property
    def seal(self) -> str:
        return str(self._connection.execute("SELECT digest FROM seal").fetchone()[0])

    def __bytes__(self) -> bytes:
        return self._connection.serialize()

    def close(self) -> None:
        self._connection.close()
