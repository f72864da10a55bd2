"""Linux and macOS. `_windows` has the same functions; their callers in this package say what they do."""

import sys

assert sys.platform != "win32"

import errno
import fcntl
import os
import re
import resource
import select
import signal
import struct
import termios
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

CLOSED_ERRORS = (errno.EPIPE, errno.EIO, errno.ENXIO, errno.ECONNRESET)
_LOCAL_MODES, _SPECIAL_CHARACTERS = 3, 6  # places in termios' list of attributes


def is_held(error: OSError) -> bool:
    return False


def sync(fd: int) -> None:
    os.fsync(fd)
    if sys.platform == "darwin":  # where fsync stops at the drive's cache
        with suppress(OSError):
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)


def _in_foreground(fd: int) -> bool:
    try:
        return os.tcgetpgrp(fd) == os.getpgrp()
    except OSError:  # not the controlling terminal, so job control does not apply
        return True


def claim_terminal(fd: int) -> bool:
    return os.isatty(fd) and _in_foreground(fd)


def hung_up(fd: int) -> bool:
    # On macOS, poll knows nothing of terminals, and tells of a pipe's end only if asked about some event.
    try:
        termios.tcgetattr(fd)
    except termios.error as error:
        if error.args[0] == errno.EIO:
            return True
    poll = select.poll()
    poll.register(fd, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0))


@contextmanager
def keyboard(fd: int) -> Iterator[Callable[[], str]]:
    # To read the terminal from the background, or to set its modes, would suspend the job.
    original = None

    def typed() -> str:
        nonlocal original
        with suppress(OSError, termios.error):
            if _in_foreground(fd):
                modes = termios.tcgetattr(fd)
                original = original or termios.tcgetattr(fd)
                modes[_LOCAL_MODES] &= ~(termios.ICANON | termios.ECHO)
                modes[_SPECIAL_CHARACTERS][termios.VMIN] = modes[_SPECIAL_CHARACTERS][termios.VTIME] = 0
                if modes != termios.tcgetattr(fd):  # at first, or after a shell has had the terminal
                    termios.tcsetattr(fd, termios.TCSANOW, modes)
                return re.sub(r"\x1b(\[[0-?]*[ -/]*|O)[@-~]", "", os.read(fd, 1024).decode(errors="ignore"))
        return ""

    try:
        yield typed
    finally:
        if original and _in_foreground(fd):
            with suppress(termios.error):
                termios.tcsetattr(fd, termios.TCSANOW, original)


def stop_signals() -> dict[int, int]:
    hang_up = [signal.SIGHUP] if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []
    return {number: number for number in (signal.SIGINT, signal.SIGTERM, *hang_up)}


def sync_folder(path: os.PathLike[str]) -> None:
    with suppress(OSError):  # not every file system can
        fd = os.open(path, os.O_RDONLY)
        try:
            sync(fd)
        finally:
            os.close(fd)


def _whole_file(command: int, fd: int, kind: int) -> int:
    """Pass fcntl a `struct flock`, and return the kind of lock that it holds afterwards."""
    layout = struct.Struct("h30x" if sys.platform == "linux" else "20xh10x")
    return int(layout.unpack(fcntl.fcntl(fd, command, layout.pack(kind)))[0])


def lock(fd: int) -> bool:
    # Both kinds belong to the open file, where a plain POSIX lock goes when its process closes any handle to
    # the file. Both also exclude plain POSIX locks, which flock on Linux does not.
    try:
        if sys.platform == "linux":
            _whole_file(fcntl.F_OFD_SETLK, fd, fcntl.F_WRLCK)
        else:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def is_locked(fd: int) -> bool:
    return _whole_file(fcntl.F_GETLK, fd, fcntl.F_RDLCK) != fcntl.F_UNLCK


def after_fork(action: Callable[[], None]) -> None:
    os.register_at_fork(after_in_child=action)


def memory_cap() -> int | None:
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)
