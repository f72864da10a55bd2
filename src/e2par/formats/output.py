"""Writing the files that a user asks for, without losing any that exist."""

import os
from collections.abc import Mapping
from pathlib import Path

from e2par.errors import InputError
from e2par.formats.source import printable
from e2par.system.files import write_atomically


def write_files(files: Mapping[Path, str], *, overwrite: bool = False) -> None:
    """Write all the files and their folders, or none if one would replace something different.

    A file is replaced whole, and only once the new one is on the disk.
    """
    path = Path()
    try:
        for path, text in files.items():
            if os.path.isdir(path):
                raise InputError(f"{printable(str(path))} is a folder; name a file")
            if not overwrite and os.path.isfile(path) and not _holds(path, text):
                raise InputError(f"{printable(str(path))} exists; give --force to replace it")
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, text.encode(), durable=path.exists())
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{printable(str(path))}: cannot be written: {cause}") from None


def _holds(path: Path, text: str) -> bool:
    data = text.encode()
    return path.stat().st_size == len(data) and path.read_bytes() == data
