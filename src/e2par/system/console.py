"""The terminal and the pipes behind the standard streams: escape codes, keys and hang-ups."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from e2par.system import native


def descriptor(stream: TextIO | None) -> int | None:
    try:
        return stream.fileno() if stream else None
    except (OSError, ValueError):
        return None


def drawable(fd: int) -> bool:
    """Whether this is a terminal that this job may draw on now. It turns escape codes on, if they are off."""
    return os.environ.get("TERM") not in ("dumb", "unknown") and native.claim_terminal(fd)


def write(fd: int, data: bytes) -> None:
    """Write it all, past any buffer. A Windows console would garble UTF-8 that came through `os.write`."""
    with open(fd, "wb", buffering=0, closefd=False) as raw:
        while data:
            written = raw.write(data)
            if written is None:
                raise BlockingIOError
            data = data[written:]


def is_closed(error: OSError) -> bool:
    """Whether a write failed because its reader has gone, and not for a cause such as a full disk."""
    return error.errno in native.CLOSED_ERRORS


def is_broken_pipe(error: OSError) -> bool:
    """For an error from anywhere. Windows has none of its own for this, so the pipes are asked."""
    outputs = (fd for fd in map(descriptor, (sys.stdout, sys.stderr)) if fd is not None)
    return isinstance(error, BrokenPipeError) or (is_closed(error) and hung_up(outputs))


def installing(extra: str) -> str:
    """The command that adds an extra. A plain `pip` may be another Python's, where e2par is unknown."""
    return f'{native.quoted(sys.executable)} -m pip install "e2par[{extra}]"'


def hung_up(descriptors: Iterable[int]) -> bool:
    """Whether any of these outputs has lost its reader. It writes nothing, and never waits."""
    return any(map(native.hung_up, descriptors))


@contextmanager
def keyboard() -> Iterator[Callable[[], str]]:
    """Yields a function that returns the characters typed since its last call, without echo or waiting.

    Arrows and function keys are dropped, and Ctrl-C still signals. It returns nothing while standard input is
    no terminal, or the job is in the background. Leave the context before the job is suspended.
    """
    fd = descriptor(sys.stdin)
    if fd is None or not os.isatty(fd):
        yield str
    else:
        with native.keyboard(fd) as typed:
            yield typed
