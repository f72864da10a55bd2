"""A folder that one process has to itself, and whose writes cannot land in another of the same name."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from e2par.system import native
from e2par.system.files import PAUSES, patiently, write_draft

DRAFTS = ".drafts-"

_locks: set[int] = set()


def _drop_locks() -> None:
    """A forked child must not keep a folder locked after its parent has gone."""
    while _locks:
        os.close(_locks.pop())


native.after_fork(_drop_locks)


class LockedError(OSError):
    """Someone else holds the folder."""


class CannotLockError(OSError):
    """The file system has no locks."""


def is_locked(lock_file: Path) -> bool:
    """Changes nothing, and makes no holder fail."""
    try:
        with lock_file.open("rb") as file:
            return native.is_locked(file.fileno())
    except OSError:
        return False


class LockedFolder:
    """A change is a rename out of, or into, a subfolder of drafts whose name only this holder knows.

    If the folder's name comes to mean another folder, that subfolder is not in it, and the rename fails. The
    next holder of the same folder deletes the subfolder, to the same effect. So no pause between a check and
    a write can do harm. An append asks for the subfolder after it has opened its file.
    """

    def __init__(self, path: Path, lock_name: str) -> None:
        self.path = Path(os.path.realpath(path))
        self._lock_file = self.path / lock_name
        self._drafts = self.path / f"{DRAFTS}{os.urandom(6).hex()}"
        self._lock = os.open(self._lock_file, os.O_RDWR | os.O_CREAT, 0o666)
        _locks.add(self._lock)
        try:
            self._take_lock()
            for stale in self.path.glob(f"{DRAFTS}*"):
                shutil.rmtree(stale, ignore_errors=True)
            self._drafts.mkdir()
        except BaseException:
            self.close()
            raise

    def _take_lock(self) -> None:
        for pause in PAUSES[:5]:  # long enough to outlast `is_locked`, or a holder that is just dying
            try:
                if native.lock(self._lock):
                    return
            except OSError as error:
                raise CannotLockError(error.errno, error.strerror) from None
            time.sleep(pause)
        raise LockedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._lock in _locks:
            shutil.rmtree(self._drafts, ignore_errors=True)
            _locks.remove(self._lock)
            os.close(self._lock)
        self._lock = -1

    @property
    def in_place(self) -> bool:
        """Whether the folder and its lock are still where they were."""
        try:
            return native.is_same_file(self._lock, self._lock_file) and self._drafts.is_dir()
        except OSError:
            return False

    def write(self, name: str | Path, data: bytes, *, durable: bool = False) -> None:
        """A reader sees the old file or the whole new one. It fails at once if the old one is in use."""
        path = self.path / name
        draft = self._drafts / path.name
        try:
            if not path.parent.is_dir():
                (self._drafts / path.parent.name).mkdir(exist_ok=True)
                (self._drafts / path.parent.name).rename(path.parent)
            write_draft(draft, data, like=path, durable=durable)
            # A scanner opens each new file, so to write the draft again would only start that over.
            patiently(lambda: draft.replace(path), native.is_source_held)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            raise
        if durable:
            native.sync_folder(path.parent)

    def append(self, name: str, data: bytes, *, at: int) -> None:
        """Add durably to a file that this holder left `at` bytes long. A failure may add a part."""
        with (self.path / name).open("r+b") as file:
            # Checked once it is open, since a name can change its file and a descriptor cannot.
            if not self.in_place or file.seek(0, os.SEEK_END) != at:
                raise OSError(f"{name} was replaced")
            file.write(data)
            file.flush()
            native.sync(file.fileno())

    def remove(self, name: str | Path) -> None:
        if os.path.lexists(self.path / name):
            removed = (self.path / name).replace(self._drafts / Path(name).name)
            with suppress(OSError):  # it goes with the drafts
                removed.unlink()
