"""What runs on a Dask worker: one job, as one task."""

import pickle
import time
from typing import Any

from distributed import Status, get_worker

from e2par.engines.protocol import Processor
from e2par.workers.worker import FAILURE, PROGRESS, RESULT

_CLOSED = (Status.closing, Status.closed, Status.failed)


def task_key(run: str, ticket: int) -> tuple[str, int]:
    return run, ticket


def recall_key(run: str, ticket: int) -> tuple[str, int]:
    return f"recall-{run}", ticket


class _Abandoned(Exception):
    """Nobody waits for this job any more."""


class _TaskLink:
    """Dask has no way to signal a running task, but a task can read its worker's table of tasks.

    A recall is an empty task in that table, annotated with the number of pieces. It stays there, run or
    not, until the job has returned, so it cannot come too early.
    """

    def __init__(self, run: str, ticket: int, kernel: str, report_seconds: float) -> None:
        self.run, self.ticket, self.report_seconds = run, ticket, report_seconds
        self.processor = Processor(kernel)
        self.worker = get_worker()
        self.next_report = time.monotonic() + report_seconds

    def send(self, kind: int, payload: Any) -> None:
        # Pickled, because an integer over 64 bits in a plain event would drop the worker.
        self.worker.log_event(self.run, (self.ticket, kind, pickle.dumps(payload)))

    def report(self, progress: Any) -> None:
        if (now := time.monotonic()) >= self.next_report:
            self.next_report = now + self.report_seconds
            self.send(PROGRESS, progress)

    def recalled(self) -> int:
        tasks = self.worker.state.tasks
        # The scheduler cancels the tasks of a client that has gone, however it went.
        own = tasks.get(task_key(self.run, self.ticket))
        if own is None or own.state == "cancelled" or self.worker.status in _CLOSED:
            raise _Abandoned
        recall = tasks.get(recall_key(self.run, self.ticket))
        return int((recall.annotations or {}).get("pieces", 0)) if recall else 0


def serve(run: str, ticket: int, kernel: str, report_seconds: float, job: bytes) -> None:
    """The result leaves as an event. As the task's value it would wait here to be fetched, and be made again
    if this worker died meanwhile.
    """
    link = _TaskLink(run, ticket, kernel, report_seconds)
    try:
        link.send(RESULT, pickle.loads(job).run(link))
    except _Abandoned:
        pass
    except Exception as error:
        link.send(FAILURE, f"{type(error).__name__}: {error}")
