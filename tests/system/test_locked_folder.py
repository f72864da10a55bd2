import os
import shutil
import sys
from pathlib import Path

import pytest

from e2par.system.locked_folder import LockedError, LockedFolder, is_locked

HOME = Path("home")
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows neither forks nor moves what is open")


@pytest.fixture
def locked():
    HOME.mkdir()
    with LockedFolder(HOME, "lock") as folder:
        yield folder


def test_the_lock_outlasts_any_reading_and_ends_with_its_holder(locked):
    shutil.copytree(HOME, "copy")
    assert is_locked(HOME / "lock") and not is_locked(Path("copy/lock")) and not is_locked(Path("nothing"))
    with pytest.raises(LockedError):
        LockedFolder(HOME, "lock")
    locked.write("sub/file", b"1", durable=True)
    locked.close()
    assert not is_locked(HOME / "lock") and sorted(p.name for p in HOME.rglob("*")) == ["file", "lock", "sub"]


@posix
@pytest.mark.parametrize("mishap", [lambda: HOME.rename("moved"), (HOME / "lock").unlink])
def test_a_holder_that_checks_nothing_still_cannot_harm_the_next(locked, mishap):
    mishap()
    HOME.mkdir(exist_ok=True)
    with LockedFolder(HOME, "lock") as second:
        second.write("file", b"second")
        for change in (
            lambda: locked.write("file", b""),
            lambda: locked.write("a/b", b""),
            lambda: locked.remove("file"),
        ):
            with pytest.raises(FileNotFoundError):
                change()
        with pytest.raises(OSError, match="replaced"):
            locked.append("file", b"!", at=6)
        locked.close()
        assert second.in_place and not locked.in_place
    assert {p.name: p.read_bytes() for p in HOME.iterdir()} == {"lock": b"", "file": b"second"}


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_neither_keeps_nor_frees_the_lock(locked):
    (started, start), (ended, end) = os.pipe(), os.pipe()
    if not (child := os.fork()):
        os.write(start, b".")
        os.read(ended, 1)
        os._exit(0)
    os.read(started, 1)
    kept = is_locked(HOME / "lock")
    locked.close()
    freed = not is_locked(HOME / "lock")
    os.write(end, b".")
    os.waitpid(child, 0)
    assert kept and freed
