"""Clocks that mean the same on every system. On Windows, the standard library's do not."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import thread_time

from e2par.system import native

SUSPENDED = 2.0  # seconds with no CPU, where nothing waits so long by itself

monotonic = native.monotonic
"""Seconds, finer than a millisecond, that stand still while the machine sleeps."""

slice_time = native.slice_time
"""Seconds for timing a short slice of this thread's work: its CPU time, where that is fine enough."""


class Stopwatch:
    """Called, it gives the seconds that a search has had: none pass while it is paused or suspended."""

    def __init__(self, seconds: float = 0.0) -> None:
        self._origin = monotonic() - seconds
        self._paused_at: float | None = None

    def __call__(self) -> float:
        return monotonic() - self._origin if self._paused_at is None else self._paused_at

    def pause(self, on: bool) -> None:
        seconds = self()
        self._origin, self._paused_at = monotonic() - seconds, seconds if on else None

    @contextmanager
    def unless_suspended(self) -> Iterator[None]:
        """Round a call that waits only briefly. If it waited long, the job was stopped, as by Ctrl-Z."""
        idle = monotonic() - thread_time()
        yield
        if (waited := monotonic() - thread_time() - idle) > SUSPENDED:
            self._origin += waited
