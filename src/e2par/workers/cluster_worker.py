"""What runs on a Dask worker: a probe, a plugin that hears recalls, and each job, as one task."""

import pickle
import threading
import time
from typing import Any, cast

from distributed import Worker, WorkerPlugin, get_worker, sync

from e2par.engines import engine_versions
from e2par.engines.batch import kernel_names
from e2par.engines.opencl import heartbeat
from e2par.engines.protocol import Processor
from e2par.errors import InputError
from e2par.workers.driver import chosen_devices
from e2par.workers.worker import COMPILING, FAILURE, PROGRESS, RESULT, portable

TOPIC = "e2par-workers"  # its events are (what happened, the worker's address)
JOINED, LEAVING, GONE = "joined", "leaving", "gone"

_RECALL = "recall-"
_installing = threading.Lock()

Key = tuple[str, int]


def task_key(run: str, ticket: int) -> Key:
    return run, ticket


def recall_key(run: str, ticket: int, number: int, pieces: int) -> tuple[str, int, int, int]:
    """Dask cannot signal a running task. So a recall is an empty task, and its key is the message."""
    return _RECALL + run, ticket, number, pieces


class RecallPlugin(WorkerPlugin):
    """A recall stays in the worker's table, run or not, until its job has returned, so none is too early."""

    name = "e2par"

    def setup(self, worker: Worker) -> None:
        self.worker, self.closed = worker, False
        self.recalls: dict[Key, tuple[int, int]] = {}  # each job's latest: its number, and its pieces
        self.cancelled: set[Key] = set()

    def teardown(self, worker: Worker) -> None:
        self.closed = True
        worker.log_event(TOPIC, (LEAVING, worker.address))

    def transition(self, key: Any, start: str, finish: str, **_: Any) -> None:
        match key:
            case (str(name), int(ticket), int(number), int(pieces)) if name.startswith(_RECALL):
                job = task_key(name.removeprefix(_RECALL), ticket)
                if finish == "forgotten":
                    self.recalls.pop(job, None)
                else:
                    self.recalls[job] = max(self.recalls.get(job, (0, 0)), (number, pieces))
            # The scheduler releases the tasks of a client that has gone, however it went.
            case _ if start == "executing" and finish in ("released", "cancelled"):
                self.cancelled.add(key)
            case _ if finish == "forgotten":
                self.cancelled.discard(key)


def probe(gpu: bool, ids: list[int]) -> dict[str, Any]:
    """Get this worker ready, and say what it has. `register_plugin` would fail where e2par is missing."""
    worker = get_worker()
    with _installing:
        if RecallPlugin.name not in worker.plugins:
            sync(worker.loop, worker.plugin_add, RecallPlugin(), RecallPlugin.name)
    facts = {
        "kernels": list(kernel_names.KERNELS),
        "engines": engine_versions(),
        "memory": worker.memory_manager.memory_limit,
    }
    try:
        return facts | {"devices": list(map(tuple, chosen_devices(gpu, ids)))}
    except InputError as error:
        return facts | {"no_device": str(error)}


class _Abandoned(Exception):
    """Nobody waits for this job any more."""


class TaskLink:
    def __init__(self, run: str, ticket: int, processor: Processor, report_seconds: float) -> None:
        self.run, self.ticket, self.processor, self.report_seconds = run, ticket, processor, report_seconds
        self.plugin = cast(RecallPlugin, get_worker().plugins[RecallPlugin.name])
        self.next_report = time.monotonic() + report_seconds

    def send(self, kind: int, payload: Any) -> None:
        # Pickled, because an integer over 64 bits in a plain event would drop the worker.
        self.plugin.worker.log_event(self.run, (self.ticket, kind, pickle.dumps(payload)))

    def report(self, progress: Any) -> None:
        if (now := time.monotonic()) >= self.next_report:
            self.next_report = now + self.report_seconds
            self.send(PROGRESS, progress)

    def recalled(self) -> int:
        key = task_key(self.run, self.ticket)
        if self.plugin.closed or key in self.plugin.cancelled:
            raise _Abandoned
        return self.plugin.recalls.get(key, (0, 0))[1]


def serve(
    run: str, ticket: int, processor: tuple[str, int | None], report_seconds: float, job: bytes
) -> None:
    """The result leaves as an event. As the task's value it would wait here to be fetched, and be made again
    if this worker died meanwhile.
    """
    if RecallPlugin.name not in get_worker().plugins:  # Dask ran a dead worker's task on its successor
        return
    link = TaskLink(run, ticket, Processor(*processor), report_seconds)
    heartbeat.set(lambda: link.send(COMPILING, None))
    try:
        link.send(RESULT, pickle.loads(job).run(link))
    except _Abandoned:
        pass
    except Exception as error:
        link.send(FAILURE, portable(error))
