"""Linux and macOS. `_windows` has the same functions, with the same meanings."""

import sys

assert sys.platform != "win32"

import errno
import fcntl
import math
import os
import re
import resource
import select
import signal
import struct
import termios
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:  # loaded late: workers need no subprocess, and most commands no socket
    from socket import socket
    from subprocess import Popen

CLOSED_ERRORS = (errno.EPIPE, errno.EIO, errno.ENXIO, errno.ECONNRESET)
MAX_CHILDREN = sys.maxsize
ROOT = "/"  # of /proc and /sys
_LOCAL_MODES, _SPECIAL_CHARACTERS = 3, 6  # places in termios' list of attributes

monotonic, slice_time = time.monotonic, time.thread_time


def keep_awake(wanted: bool) -> None:
    """Left to the desktop's settings."""


def is_in_use(error: OSError) -> bool:
    return False


def is_source_held(error: OSError) -> bool:
    return False


def is_same_file(fd: int, path: os.PathLike[str]) -> bool:
    return os.path.samestat(os.fstat(fd), os.stat(path))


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


def quoted(path: str) -> str:
    """The path as one printable word, which this system's shells read back."""
    import shlex

    if path.isprintable():
        return shlex.quote(path)
    spelt = (chr(b) if 32 <= b < 127 and chr(b) not in "\\'" else f"\\x{b:02x}" for b in os.fsencode(path))
    return f"$'{''.join(spelt)}'"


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


def start(arguments: list[str], environment: dict[str, str], line: "socket", nice: bool) -> "Popen[bytes]":
    from subprocess import DEVNULL, Popen

    # The child keeps this thread's mask. It stays in the job, so that Ctrl-Z suspends it too.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        child = Popen([sys.executable, *arguments], env=environment, stdin=line.fileno(), stdout=DEVNULL)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if nice:
        with suppress(OSError):  # it is dead already, or nicer than that
            os.setpriority(os.PRIO_PROCESS, child.pid, 19)
    return child


def arguments() -> list[str]:
    """The program's, with wildcards and ~ expanded, and nothing else."""
    return sys.argv[1:]


def split_command(text: str) -> list[str]:
    """Quotes and backslashes are read as the shell reads them. Nothing is expanded. Raises ValueError."""
    import shlex

    return shlex.split(text)


def start_command(words: list[str], environment: Mapping[str, str], errors: IO[bytes]) -> "Popen[bytes]":
    """A user's program, with no shell. It has no terminal, so it hears no Ctrl-C, and it may outlive us."""
    from subprocess import DEVNULL, Popen

    return Popen(words, env=environment, stdin=DEVNULL, stdout=DEVNULL, stderr=errors, start_new_session=True)


def end_command(process: "Popen[bytes]") -> None:
    """With its children, where the system can tell them."""
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def parent_socket() -> "socket":
    """In a child of `start`. It closes when the parent ends, however that comes about."""
    from socket import socket

    return socket(fileno=0)


def allow_files(needed: int) -> None:
    """Raise the limit on open files, which is as low as 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < needed:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (needed if hard < 0 else min(needed, hard), hard))


def allowed_cpus() -> list[int]:
    """The numbers of the CPUs that this process may run on."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def _words(*names: str) -> list[str]:
    """Those of these files of Linux's, or none."""
    words = []
    for name in names:
        with suppress(OSError), open(os.path.join(ROOT, name), errors="surrogateescape") as file:
            words += file.read().split()
    return words


def _cgroups() -> list[str]:
    """In cgroup v2, the limits of every ancestor bind. Of v1, only a container's own are read."""
    group = next((word[4:].split("/") for word in _words("proc/self/cgroup") if word.startswith("0::/")), [])
    return ["/".join(["sys/fs/cgroup", *group[:depth]]) for depth in range(len(group) + 1)]


def cpu_quota() -> float:
    """How many CPUs' worth of time a container or a service manager allows."""
    limits = [_words(f"{group}/cpu.max") for group in _cgroups()]
    limits.append(_words("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "sys/fs/cgroup/cpu/cpu.cfs_period_us"))
    return min(
        (int(quota) / int(period) for quota, period in filter(None, limits) if quota.isdigit()),
        default=math.inf,
    )


def memory_quota() -> float:
    def room(group: str, limit: str, usage: str, cache: str) -> float:
        words = _words(f"{group}/memory.{limit}", f"{group}/memory.{usage}")
        if len(words) < 2 or not words[0].isdigit():
            return math.inf
        stat = _words(f"{group}/memory.stat")
        figures = dict(zip(stat[::2], map(int, stat[1::2]), strict=True))
        cached = sum(figures.get(f"{cache}{age}_file", 0) for age in ("active", "inactive"))
        return int(words[0]) - int(words[1]) + cached  # cached files count as used, but give way

    return min(
        room("sys/fs/cgroup/memory", "limit_in_bytes", "usage_in_bytes", "total_"),
        *(room(group, limit, "current", "") for group in _cgroups() for limit in ("max", "high")),
    )


def core_of(cpu: int) -> object:
    """Something that is equal for the threads of one physical core."""
    return tuple(_words(f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")) or cpu


def pin(cpu: int) -> None:
    """Keep this thread on one of the `allowed_cpus`."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, {cpu})
