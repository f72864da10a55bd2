"""Taking a run folder for this process alone, and putting a run into a new one."""

import os
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

from e2par.errors import InputError
from e2par.folder import finds
from e2par.folder.checkpoints import DATABASE, FILES, LOCK
from e2par.folder.database import Image
from e2par.folder.migrations import Rows
from e2par.folder.reading import DEFAULT_PARENT, folder_of, load, saved_at
from e2par.runs.ledger import Ledger
from e2par.runs.summary import BEST
from e2par.system.files import cause_of, patiently
from e2par.system.locked_folder import CannotLockError, LockedError, LockedFolder


class UnwritableError(InputError):
    """The run may still be read."""


def lock_run(path: Path) -> LockedFolder:
    try:
        return LockedFolder(path, LOCK)
    except LockedError:
        raise InputError(f"{path}: another e2par process is running this run") from None
    except CannotLockError as error:
        raise UnwritableError(
            f"{path}: this file system cannot lock a run ({cause_of(error)}). Keep the run on a local disk"
        ) from None
    except OSError as error:
        raise UnwritableError(f"{path}: cannot write to the run folder: {cause_of(error)}") from None


def create_run(path: Path | None, image: Image) -> tuple[Path, LockedFolder]:
    """Make a folder, by default under e2par-runs/, with a first checkpoint that appears whole."""
    try:
        if path is None:
            DEFAULT_PARENT.mkdir(exist_ok=True)
            path = _new_folder(DEFAULT_PARENT, time.strftime("%Y%m%d-%H%M%S"))
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise InputError(f"{path or DEFAULT_PARENT}: cannot make the run folder: {cause_of(error)}") from None
    _refuse_existing(path)
    with ExitStack() as undo:
        folder = undo.enter_context(lock_run(path))
        _refuse_existing(path)  # again, now that no rival can be creating it
        try:
            patiently(lambda: folder.write(DATABASE, bytes(image), durable=True))
        except OSError as error:
            raise InputError(f"{path}: cannot write to the run folder: {cause_of(error)}") from None
        undo.pop_all()
    return path, folder


def dated(rows: Rows, saved: float) -> Rows:
    return rows | {"run": [*rows["run"], {"name": "saved", "value": repr(saved)}]}


def back_up(run: str | os.PathLike[str], out: str | os.PathLike[str]) -> Path:
    """Copy a run, live or not, to a new folder that resumes from its last checkpoint. Returns the folder."""
    checkpoint, ledger = load(source := folder_of(Path(run)))
    # A moment older than its run, so that it is not the newest until it is itself resumed.
    with closing(Image(dated(checkpoint.rows, saved_at(source, checkpoint.rows) - 0.001))) as image:
        path, folder = create_run(Path(out), image)
    try:
        with folder:
            finds.Finds(folder, ledger).write(last=True)
    except OSError as error:
        raise InputError(f"{path}: the run is copied, but not its plain files: {cause_of(error)}") from None
    return path


def rescue(old: Path, image: Image, ledger: Ledger) -> Path | None:
    """Put a run that cannot be saved in `old` into a new folder: beside it, or wherever there is room."""
    for place in (lambda: old.parent, Path.cwd, tempfile.gettempdir):
        path = None
        try:
            path = _new_folder(Path(place()), f"{old.name[:50]}-rescued")
            _, folder = create_run(path, image)
        except (OSError, InputError):
            if path:
                with suppress(OSError):
                    (path / LOCK).unlink(missing_ok=True)
                    path.rmdir()
        else:
            with folder, suppress(OSError):  # `resume` writes those that are missing
                finds.Finds(folder, ledger).write(last=True)
            return path
    return None


def _refuse_existing(path: Path) -> None:
    # Other SQLite readers would play a stray log into the new database.
    for name in (*FILES, finds.SOLUTIONS, BEST, finds.PICTURE, finds.LINK):
        if os.path.lexists(path / name):
            advice = "Go on with `e2par resume`, or name" if name == DATABASE else "Name"
            raise InputError(f"{path} already holds a run's {name}. {advice} another folder")


def _new_folder(parent: Path, name: str) -> Path:
    for attempt in count(1):
        path = parent / (name if attempt == 1 else f"{name}-{attempt}")
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path
