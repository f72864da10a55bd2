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


def patiently(action: Callable[[], T]) -> T:
    """Try again while another program, such as a virus scanner on Windows, holds the file open."""
    for pause in PAUSES:
        try:
            return action()
        except OSError as error:
            if not native.is_held(error):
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
