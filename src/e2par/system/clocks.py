"""Clocks that mean the same on every system. On Windows, the standard library's do not."""

from math import inf
from time import thread_time

from e2par.system import native

SUSPENDED = 2.0  # seconds with no CPU, where nothing waits so long by itself

monotonic = native.monotonic
"""Seconds, finer than a millisecond, that stand still while the machine sleeps."""

slice_time = native.slice_time
"""Seconds for timing a short slice of this thread's work: its CPU time, where that is fine enough."""


class Stopwatch:
    """Called, it gives the seconds that a search has had: none pass while it is paused or suspended.

    It must be read often. A long gap in which the thread had no CPU is taken for a suspension, as by Ctrl-Z.
    """

    def __init__(self, seconds: float = 0.0) -> None:
        self.paused = False
        self._seconds, self._read_at, self._cpu = seconds, monotonic(), thread_time()

    def __call__(self) -> float:
        return self._read(SUSPENDED)

    def _read(self, patience: float) -> float:
        now, cpu = monotonic(), thread_time()
        gap, busy = now - self._read_at, cpu - self._cpu
        self._read_at, self._cpu = now, cpu
        if not self.paused:
            self._seconds += gap if gap - busy <= patience else busy
        return self._seconds

    def count_wait(self) -> None:
        """The time since the last reading counts, however long the thread waited."""
        self._read(inf)

    def leave_out_wait(self) -> None:
        """It does not, however short the wait."""
        self._read(0)
