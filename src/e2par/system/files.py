"""Files that are replaced whole or not at all, and the name by which SQLite opens a path."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from e2par.system import native

T = TypeVar("T")

PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.0)  # in seconds, between tries at a held file


def is_in_use(error: OSError) -> bool:
    """Whether another program, such as a virus scanner on Windows, may be holding the file open."""
    return native.is_in_use(error)


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and is_in_use(error) and (path := error.filename2 or error.filename):
        return f"{os.path.basename(path)} is in use by another program, or access to it is denied"
    return getattr(error, "strerror", None) or str(error)


def patiently(action: Callable[[], T], passing: Callable[[OSError], bool] = is_in_use) -> T:
    """Try again, for three seconds, while the error is a `passing` one."""
    for pause in PAUSES:
        try:
            return action()
        except OSError as error:
            if not passing(error):
                raise
        time.sleep(pause)
    return action()


def write_draft(draft: Path, data: bytes, *, like: Path, durable: bool) -> None:
    """Write a file that is to replace `like`, with its permissions."""
    with patiently(lambda: draft.open("wb")) as file:
        file.write(data)
        file.flush()
        if durable:
            native.sync(file.fileno())
    with suppress(OSError):  # there is no old file, or the file system has no permissions
        shutil.copymode(like, draft)


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    """A reader sees the old file or the whole new one. `durable` waits for the disk.

    The folder must exist. A link is written through, permissions are kept, and a device or a pipe is simply
    written to. The draft's name is fixed, so that kills leave no litter: a path has one writer at a time.
    """
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    if path.is_symlink():
        path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name[-60:]}.draft")
    try:
        write_draft(draft, data, like=path, durable=durable)
        patiently(lambda: draft.replace(path))
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def sqlite_uri(path: Path, **parameters: str) -> str:
    """For `sqlite3.connect(..., uri=True)`. `Path.as_uri` makes a UNC server a host, which SQLite refuses."""
    query = "&".join(f"{name}={value}" for name, value in parameters.items())
    return f"file:{quote(os.fsencode(path.absolute()), safe='')}?{query}"
