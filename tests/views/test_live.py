import os
import sys
import threading
from contextlib import suppress

import pytest
from views.synthetic import summary_of

from e2par.views.live.dashboard_screen import DashboardScreen
from e2par.views.live.outlook import Outlook
from e2par.views.live.stream import ENTER, LEAVE
from e2par.views.live.view import LiveView

pty = pytest.importorskip("pty", reason="Windows has no POSIX terminals")


def read_until(fd, marker):
    data = b""
    while marker.encode() not in data:
        data += os.read(fd, 65536)
    return data.decode(errors="replace")


def test_a_terminal_is_drawn_on_and_restored(monkeypatch):
    master, slave = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    with open(master, "rb"), open(slave, "w", encoding="cp1252") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        with LiveView(DashboardScreen(Outlook()), on_closed=lambda: None) as view:
            view.update(summary_of())
            frame = read_until(master, "help")
        assert frame.startswith(ENTER) and frame.isascii() and "412M/s" in frame
        assert read_until(master, LEAVE).endswith(LEAVE)


def test_a_pipe_gets_plain_lines(monkeypatch):
    reader, writer = os.pipe()
    with open(reader) as lines, open(writer, "w") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        with LiveView(DashboardScreen(Outlook()), on_closed=lambda: None) as view:
            view.update(summary_of())
            assert lines.readline().startswith("[50m 00s] 1.24T placements, 412M/s")


def test_a_full_pipe_holds_up_neither_leaving_nor_noticing_a_closed_one(monkeypatch):
    (unread, full), (gone, out) = os.pipe(), os.pipe()
    os.set_blocking(full, False)
    with suppress(BlockingIOError):
        while True:
            os.write(full, b"x" * 4096)
    os.set_blocking(full, True)
    closed = threading.Event()
    with open(unread, "rb"), open(full, "w") as stderr, open(out, "w") as stdout:
        monkeypatch.setattr(sys, "stderr", stderr)
        monkeypatch.setattr(sys, "stdout", stdout)
        with LiveView(DashboardScreen(Outlook()), on_closed=closed.set) as view:
            view.update(summary_of())
            assert not closed.wait(0.4)
            os.close(gone)
            assert closed.wait(30)
        read_until(unread, "placements")
