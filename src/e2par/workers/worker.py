"""A worker process of the pool: runs the jobs that come down its pipe, until the pipe closes."""

import os
import signal
from multiprocessing.connection import Connection
from typing import Any

from e2par.engines.protocol import Processor
from e2par.errors import InputError, RunError

# The terminal sends these to the whole job. The coordinator answers them, and recalls the leases.
COORDINATOR_SIGNALS = {signal.SIGINT, *([signal.SIGHUP] if hasattr(signal, "SIGHUP") else [])}

READY, PROGRESS, RESULT, FAILURE = range(4)


def portable(error: Exception) -> Exception:
    """The error as a class that the coordinator can unpickle with no further import."""
    kind = next((kind for kind in (InputError, RunError) if isinstance(error, kind)), None)
    return kind(str(error)) if kind else Exception(f"{type(error).__name__}: {error}")


class _PipeLink:
    """Down the pipe come jobs, and recalls, which are plain numbers."""

    def __init__(self, pipe: Connection, processor: Processor) -> None:
        self.pipe, self.processor, self.pieces = pipe, processor, 0

    def report(self, progress: Any) -> None:
        self.pipe.send((PROGRESS, progress))

    def recalled(self) -> int:
        while self.pipe.poll():
            self.pieces = self.pipe.recv()
        return self.pieces


def serve(pipe: Connection, processor: Processor, cpu: int | None, nice: bool) -> None:
    for number in COORDINATOR_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    if cpu is not None:
        os.sched_setaffinity(0, {cpu})
    if nice:
        os.nice(19)
    try:
        pipe.send((READY, None))
        while True:
            job = pipe.recv()
            if isinstance(job, int):  # a recall that crossed with the result
                continue
            try:
                result = job.run(_PipeLink(pipe, processor))
            except Exception as error:
                pipe.send((FAILURE, portable(error)))
                return
            pipe.send((RESULT, result))
    except (EOFError, OSError):  # the coordinator is gone
        return
