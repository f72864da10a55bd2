import os
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from e2par.system import native
from e2par.system.files import sqlite_uri, write_atomically


def test_a_failed_write_leaves_the_old_file_and_no_draft(monkeypatch):
    def full(_fd):
        raise OSError(28, "No space left on device")

    path = Path("board.txt")
    write_atomically(path, b"old\n", durable=True)
    monkeypatch.setattr(native, "sync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new\n", durable=True)
    assert (os.listdir(), path.read_bytes()) == (["board.txt"], b"old\n")


def test_a_file_is_replaced_although_a_scanner_holds_it_for_a_moment():
    path = Path("board.txt")
    path.write_bytes(b"old")
    with path.open("rb") as held:
        threading.Timer(0.1, held.close).start()
        write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


@pytest.mark.skipif(
    sys.platform == "win32", reason="Windows has no permission bits, and links need a privilege"
)
def test_links_permissions_and_devices_stay_what_they_are():
    real, link = Path("real"), Path("link")
    real.touch(0o600)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert link.is_symlink() and (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(Path("pipe"), b"through")
        assert reader.read() == b"through"


@pytest.mark.parametrize("name", ["a b", "Größe 拼图", "100%25 #1 & 2=3", "x" * 100])
def test_sqlite_opens_the_file_that_was_named(name):
    with closing(sqlite3.connect(sqlite_uri(Path(name), mode="rwc"), uri=True)) as database:
        database.execute("CREATE TABLE t (x)")
    assert os.listdir() == [name]
    with pytest.raises(sqlite3.OperationalError):
        sqlite3.connect(sqlite_uri(Path(f"{name}2"), mode="rw"), uri=True)
