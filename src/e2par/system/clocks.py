"""Clocks that mean the same on every system. On Windows, the standard library's do not."""

from e2par.system import native

monotonic = native.monotonic
"""Seconds, finer than a millisecond, that stand still while the machine sleeps."""

slice_time = native.slice_time
"""Seconds for timing a short slice of this thread's work: its CPU time, where that is fine enough."""
