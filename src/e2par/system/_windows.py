"""Windows. `_posix` has the same functions, with the same meanings."""

import sys

assert sys.platform == "win32"

import ctypes
import errno
import math
import msvcrt
import os
import signal
import struct
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from ctypes.wintypes import BOOL, DWORD, HANDLE
from functools import cache
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:  # loaded late: workers need no subprocess, and most commands no socket
    from socket import socket
    from subprocess import Popen

CLOSED_ERRORS = (errno.EPIPE, errno.EINVAL, errno.ECONNRESET)
MAX_CHILDREN = 512  # as many sockets as Python's select takes

# From the Windows SDK.
ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x1, 0x4
CTRL_CLOSE_EVENT = 2
ES_SYSTEM_REQUIRED, ES_CONTINUOUS = 0x1, 0x80000000
ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION = 32, 33
LOCKFILE_FAIL_IMMEDIATELY, LOCKFILE_EXCLUSIVE_LOCK = 0x1, 0x2
FILE_PIPE_LOCAL_INFORMATION, FILE_PIPE_CLOSING_STATE = 24, 4
JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 9, 0x2000
JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOB_OBJECT_LIMIT_JOB_MEMORY = 0x100, 0x200
PROCESS_TERMINATE, PROCESS_SET_QUOTA, PROCESS_SET_INFORMATION = 0x1, 0x100, 0x200
PROCESS_POWER_THROTTLING, THROTTLING_VERSION, THROTTLING_EXECUTION_SPEED = 4, 1, 0x1
RELATION_PROCESSOR_CORE = 0
THIS_PROCESS, THIS_THREAD = HANDLE(-1), HANDLE(-2)
GROUP = 64  # Windows puts CPUs in groups of at most this many. We number them 64 * group + bit.

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = HANDLE
_ntdll = ctypes.WinDLL("ntdll")
_time_awake = getattr(  # Wine 8 has only the coarse one
    ctypes.WinDLL("kernelbase"), "QueryUnbiasedInterruptTimePrecise", _kernel32.QueryUnbiasedInterruptTime
)

slice_time = time.perf_counter  # CPU time comes in steps of 16 ms


def monotonic() -> float:
    ticks = ctypes.c_uint64()
    _time_awake(ctypes.byref(ticks))
    return ticks.value / 1e7


def keep_awake(wanted: bool) -> None:
    _kernel32.SetThreadExecutionState(DWORD(ES_CONTINUOUS | ES_SYSTEM_REQUIRED * wanted))


def _handle(fd: int) -> HANDLE:
    return HANDLE(msvcrt.get_osfhandle(fd))


def is_in_use(error: OSError) -> bool:
    """Windows does not tell a file that is in use from one that is forbidden."""
    return isinstance(error, PermissionError)


def is_source_held(error: OSError) -> bool:
    """After a rename. A held target gives "access denied" instead."""
    return error.winerror == ERROR_SHARING_VIOLATION


def is_same_file(fd: int, path: os.PathLike[str]) -> bool:
    """An open file cannot be moved or deleted. Its number is no guide: not every drive keeps that fixed."""
    return True


def sync(fd: int) -> None:
    os.fsync(fd)


def claim_terminal(fd: int) -> bool:
    mode, wanted = DWORD(), ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING
    if not os.isatty(fd) or not _kernel32.GetConsoleMode(_handle(fd), ctypes.byref(mode)):
        return False  # NUL passes for a terminal, but has no mode
    return mode.value & wanted == wanted or bool(_kernel32.SetConsoleMode(_handle(fd), mode.value | wanted))


def quoted(path: str) -> str:
    """cmd knows only double quotes. Forward slashes suit it, PowerShell and Git's bash alike."""
    word = "".join(letter if letter.isprintable() else "?" for letter in path.replace("\\", "/"))
    return word if all(letter.isalnum() or letter in "./:_-" for letter in word) else f'"{word}"'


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
            if key in b"\x00\xe0" and msvcrt.kbhit():  # an arrow or a function key. Alone, 0xe0 is a letter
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


@cache
def stop_signals() -> dict[int, int]:
    # The handler that was added last is asked first. The C runtime's, for SIGINT, is there since start-up.
    _kernel32.SetConsoleCtrlHandler(_on_console_event, True)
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


def _job_limit(flag: int, place: int) -> int | None:
    """One of the limits of the job that this process is in, such as a container's."""
    limits = (ctypes.c_uint64 * 18)()
    _kernel32.QueryInformationJobObject(
        None, JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits), None
    )
    return int(limits[place]) if limits[2] & flag else None  # its LimitFlags


def memory_cap() -> int | None:
    return _job_limit(JOB_OBJECT_LIMIT_PROCESS_MEMORY, 14)


def memory_quota() -> float:
    return _job_limit(JOB_OBJECT_LIMIT_JOB_MEMORY, 15) or math.inf


@cache
def _job() -> HANDLE:
    """Windows ends this job's processes when its one handle closes, as it does however our process ends."""
    job, limits = HANDLE(_kernel32.CreateJobObjectW(None, None)), (DWORD * 36)()
    limits[4] = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE  # its LimitFlags
    _kernel32.SetInformationJobObject(
        job, JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits)
    )
    return job


def start(arguments: list[str], environment: dict[str, str], line: "socket", nice: bool) -> "Popen[bytes]":
    from subprocess import DETACHED_PROCESS, DEVNULL, IDLE_PRIORITY_CLASS, PIPE, Popen

    # A virtual environment's python.exe only launches the real one, which would then open a window.
    command = [getattr(sys, "_base_executable", sys.executable), *arguments]
    flags = DETACHED_PROCESS  # with no console, it gets none of its events
    child = Popen(command, env=environment, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, creationflags=flags)
    assert child.stdin
    # Should it miss the job or its socket, the child still leaves when it finds no parent to talk to.
    rights = PROCESS_TERMINATE | PROCESS_SET_QUOTA | PROCESS_SET_INFORMATION
    process = HANDLE(_kernel32.OpenProcess(rights, False, child.pid))
    _kernel32.AssignProcessToJobObject(_job(), process)
    if nice:
        _kernel32.SetPriorityClass(process, IDLE_PRIORITY_CLASS)
    # Windows 11 would put a process with no window on slow cores, or at a low clock speed.
    unthrottled = (DWORD * 3)(THROTTLING_VERSION, THROTTLING_EXECUTION_SPEED, 0)
    _kernel32.SetProcessInformation(
        process, PROCESS_POWER_THROTTLING, unthrottled, ctypes.sizeof(unthrottled)
    )
    _kernel32.CloseHandle(process)
    with suppress(OSError), child.stdin:
        child.stdin.write(line.share(child.pid))
    return child


def arguments() -> list[str]:
    """No shell here expands wildcards, or ~."""
    from glob import glob

    return [each for word in map(os.path.expanduser, sys.argv[1:]) for each in glob(word) or [word]]


def split_command(text: str) -> list[str]:
    """A backslash is a letter like any other, except before a double quote."""
    split, count = ctypes.WinDLL("shell32").CommandLineToArgvW, ctypes.c_int()
    split.restype = ctypes.POINTER(ctypes.c_wchar_p)
    # The first word has rules of its own, by which a leading space makes it empty.
    if not (words := split(ctypes.c_wchar_p(f"first {text}"), ctypes.byref(count))):
        raise ValueError("Windows cannot split it")
    try:
        return list(words[1 : count.value])
    finally:
        _kernel32.LocalFree(words)


def start_command(words: list[str], environment: Mapping[str, str], errors: IO[bytes]) -> "Popen[bytes]":
    from subprocess import CREATE_NO_WINDOW, DEVNULL, Popen

    flags = CREATE_NO_WINDOW  # a hidden console of its own, which its children share
    return Popen(words, env=environment, stdin=DEVNULL, stdout=DEVNULL, stderr=errors, creationflags=flags)


def end_command(process: "Popen[bytes]") -> None:
    with suppress(OSError):
        process.kill()
        process.wait()


def parent_socket() -> "socket":
    from socket import fromshare

    return fromshare(sys.stdin.buffer.read())


def allow_files(needed: int) -> None:
    pass


@cache
def _cores() -> dict[int, int]:
    """The physical core of every CPU, in all groups. psutil's affinity knows only one group."""
    size = DWORD()
    _kernel32.GetLogicalProcessorInformationEx(RELATION_PROCESSOR_CORE, None, ctypes.byref(size))
    records = ctypes.create_string_buffer(size.value)
    if not _kernel32.GetLogicalProcessorInformationEx(RELATION_PROCESSOR_CORE, records, ctypes.byref(size)):
        raise ctypes.WinError(ctypes.get_last_error())
    cores: dict[int, int] = {}
    at = 0
    while at < size.value:
        length, mask, group = struct.unpack_from("<4xI24xQH", records, at)
        cores |= {GROUP * group + bit: at for bit in range(GROUP) if mask >> bit & 1}
        at += length
    return cores


def allowed_cpus() -> list[int]:
    cpus, mask, whole = sorted(_cores()), ctypes.c_size_t(), ctypes.c_size_t()
    _kernel32.GetProcessAffinityMask(THIS_PROCESS, ctypes.byref(mask), ctypes.byref(whole))
    if mask.value == whole.value:  # children may then run in any group
        return cpus
    return [cpu for cpu in cpus if mask.value >> cpu & 1] or cpus


def cpu_quota() -> float:
    return math.inf


def core_of(cpu: int) -> object:
    return _cores()[cpu]


def pin(cpu: int) -> None:
    affinity = struct.pack("<QH6x", 1 << cpu % GROUP, cpu // GROUP)
    if not _kernel32.SetThreadGroupAffinity(THIS_THREAD, affinity, None):
        raise ctypes.WinError(ctypes.get_last_error())
