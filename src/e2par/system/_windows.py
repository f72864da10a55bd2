"""Windows. `_posix` has the same functions; their callers in this package say what they do."""

import sys

assert sys.platform == "win32"

import ctypes
import errno
import msvcrt
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes.wintypes import BOOL, DWORD, HANDLE

CLOSED_ERRORS = (errno.EPIPE, errno.EINVAL, errno.ECONNRESET)

# From the Windows SDK.
ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x1, 0x4
CTRL_CLOSE_EVENT = 2
LOCKFILE_FAIL_IMMEDIATELY, LOCKFILE_EXCLUSIVE_LOCK, ERROR_LOCK_VIOLATION = 0x1, 0x2, 33
FILE_PIPE_LOCAL_INFORMATION, FILE_PIPE_CLOSING_STATE = 24, 4

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_ntdll = ctypes.WinDLL("ntdll")


def _handle(fd: int) -> HANDLE:
    return HANDLE(msvcrt.get_osfhandle(fd))


def is_held(error: OSError) -> bool:
    """Windows does not tell a file that is in use from one that is forbidden."""
    return isinstance(error, PermissionError)


def sync(fd: int) -> None:
    os.fsync(fd)


def claim_terminal(fd: int) -> bool:
    mode, wanted = DWORD(), ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING
    if not os.isatty(fd) or not _kernel32.GetConsoleMode(_handle(fd), ctypes.byref(mode)):
        return False  # NUL passes for a terminal, but has no mode
    return mode.value & wanted == wanted or bool(_kernel32.SetConsoleMode(_handle(fd), mode.value | wanted))


def hung_up(fd: int) -> bool:
    status, pipe = (HANDLE * 2)(), (DWORD * 10)()
    failed = _ntdll.NtQueryInformationFile(
        _handle(fd), status, pipe, ctypes.sizeof(pipe), FILE_PIPE_LOCAL_INFORMATION
    )
    return not failed and pipe[8] == FILE_PIPE_CLOSING_STATE  # its NamedPipeState


@contextmanager
def keyboard(fd: int) -> Iterator[Callable[[], str]]:
    def typed() -> str:
        text = ""
        while msvcrt.kbhit():
            key = msvcrt.getch()
            if key in b"\x00\xe0":  # an arrow or a function key, whose code follows
                msvcrt.getch()
            else:
                text += key.decode("ascii", "ignore")
        return text

    yield typed


@ctypes.WINFUNCTYPE(BOOL, DWORD)  # type: ignore[untyped-decorator]
def _on_console_event(event: int) -> bool:
    """Windows calls this on a thread of its own. If the window is closing, to return ends the process."""
    if event != CTRL_CLOSE_EVENT:
        return False
    signal.raise_signal(signal.SIGTERM)
    time.sleep(60)
    return True


def stop_signals() -> dict[int, int]:
    # The handler that was added last is asked first. The C runtime's, for SIGINT, is there since start-up.
    for add in (False, True):
        _kernel32.SetConsoleCtrlHandler(_on_console_event, add)
    return {signal.SIGINT: signal.SIGINT, signal.SIGBREAK: signal.SIGINT, signal.SIGTERM: signal.SIGTERM}


def sync_folder(path: os.PathLike[str]) -> None:
    """Windows has no such call. NTFS logs its renames in order."""


def _lock(fd: int, flags: int) -> bool:
    """One byte far past the end, since nobody else can read a locked byte. Closing the file frees it."""
    overlapped = (DWORD * 8)()
    overlapped[4] = 1 << 30  # its Offset
    if _kernel32.LockFileEx(_handle(fd), flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, overlapped):
        return True
    if (error := ctypes.get_last_error()) != ERROR_LOCK_VIOLATION:
        raise ctypes.WinError(error)
    return False


def lock(fd: int) -> bool:
    return _lock(fd, LOCKFILE_EXCLUSIVE_LOCK)


def is_locked(fd: int) -> bool:
    """Windows cannot be asked, so this shares the lock until the file is closed."""
    return not _lock(fd, 0)


def after_fork(action: Callable[[], None]) -> None:
    """Windows does not fork."""


def memory_cap() -> int | None:
    return None
