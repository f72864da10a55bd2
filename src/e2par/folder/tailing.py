"""Following a run that another process holds, through its checkpoints alone."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event

from e2par.folder.reading import is_running, modified_at, read_progress
from e2par.runs.summary import Summary

POLL_SECONDS = 0.5
RATE_SECONDS = 30.0
STALE_SECONDS = 60.0
STALE = "no checkpoint for over a minute: is the run suspended?"
FRACTION_OF_A_CORE = 0.02  # that reading may take, however large the run
LONGEST_REST = 30.0


def follow(run: Path, progress: Callable[[Summary], None], stop: Event) -> Summary:
    """Report each checkpoint until the run ends or `stop` is set, and return the last."""
    points: deque[tuple[float, int]] = deque()  # seconds and placements
    while True:
        started, saved = time.thread_time(), modified_at(run)
        summary, timeline = read_progress(run)
        rest_until = time.monotonic() + min((time.thread_time() - started) / FRACTION_OF_A_CORE, LONGEST_REST)
        if summary.status != "running":
            return summary
        points.extend([(summary.seconds, summary.placements)] if points else timeline)
        while len(points) > 2 and points[-1][0] - points[1][0] >= RATE_SECONDS:
            # A pass that cannot be saved counts only when it ends, so the rate is that of the whole run.
            del points[0 if summary.settings.method.complete else 1]
        span = summary.seconds - points[0][0]
        summary = replace(summary, rate=(summary.placements - points[0][1]) / span if span > 0 else 0.0)
        while True:
            quiet = time.time() - modified_at(run) > STALE_SECONDS
            progress(replace(summary, incidents=(STALE,)) if quiet else summary)
            if stop.wait(POLL_SECONDS):
                return summary
            if not is_running(run) or (time.monotonic() >= rest_until and modified_at(run) != saved):
                break
