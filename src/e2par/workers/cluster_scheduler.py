"""A plugin that tells of workers as they come and go. It stays on the Dask scheduler after the run."""

from typing import Any

from distributed import SchedulerPlugin

from e2par.workers.cluster_worker import GONE, JOINED, TOPIC

_SOURCE = f"""
from distributed import SchedulerPlugin

class Membership(SchedulerPlugin):
    name, idempotent = "e2par", True

    def add_worker(self, scheduler, worker):
        scheduler.log_event({TOPIC!r}, ({JOINED!r}, worker))

    def remove_worker(self, scheduler, worker, **_):
        scheduler.log_event({TOPIC!r}, ({GONE!r}, worker))
"""


class Membership(SchedulerPlugin):
    """It travels as source, so that the scheduler needs no e2par, and no particular Python."""

    name, idempotent = "e2par", True

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, ("exec(source, globals()) or Membership()", {"source": _SOURCE})
