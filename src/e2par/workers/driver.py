"""The contract between a caller with jobs and whatever owns the workers: a process pool or a cluster."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from e2par.engines.protocol import Processor

MAX_WORKERS = 4096
HOLD = -1  # as a recall: keep the job, but stand still until the next recall, which may be 0


class Link(Protocol):
    """A running job's line to the caller. Both calls are cheap."""

    @property
    def processor(self) -> Processor: ...

    def report(self, progress: Any) -> None:
        """Send cumulative progress, for display only. A job that is silent for long counts as hung."""

    def recalled(self) -> int:
        """0, HOLD, or else the job should return now, with its remaining work cut into this many pieces."""


class Job(Protocol):
    """Picklable work. It reports, and checks for a recall, several times a second."""

    def run(self, link: Link) -> Any: ...


class Device(NamedTuple):
    """The OpenCL device that a worker searches with."""

    id: int  # on the worker's machine
    name: str
    memory: int  # bytes, of which one buffer may take a quarter. Negative if they are the host's


def chosen_devices(gpu: bool, ids: Sequence[int]) -> list[Device]:
    """Those of this machine that --gpu and --device ask for."""
    from e2par.engines.opencl import choose  # a worker on a core has no use for it

    return [
        Device(each.id, each.name, min(each.global_bytes, 4 * each.buffer_bytes) * (1 if each.memory else -1))
        for each in choose(gpu, ids)
    ]


@dataclass(frozen=True)
class Joined:
    """A worker is ready for its first job. Worker numbers are never reused."""

    worker: int
    kernel: str
    host: str | None = None  # on a cluster
    device: Device | None = None
    memory: int | None = None  # on a cluster: the bytes that it may use, unless the caller says otherwise


@dataclass(frozen=True)
class Reported:
    worker: int
    progress: Any


@dataclass(frozen=True)
class Returned:
    """A job ended, and its worker is ready for another. Each job ends in one Returned or one Lost."""

    worker: int
    result: Any


@dataclass(frozen=True)
class Lost:
    """A worker is gone for good, with its job if it had one."""

    worker: int
    cause: str
    suspect: bool = True  # the job may be to blame; False where the worker simply left


@dataclass(frozen=True)
class Notice:
    """Something that the user should hear of, such as a worker that was left out."""

    text: str


Event = Joined | Reported | Returned | Lost | Notice


class DeviceStrikes:
    """When a driver gives up on a device: after a few losses in a row, or at once if it cannot be trusted."""

    LIMIT = 3

    def __init__(self) -> None:
        self._losses: Counter[Hashable] = Counter()

    def clear(self, device: Hashable) -> None:
        del self._losses[device]

    def retire(self, device: Hashable, untrusted: bool) -> bool:
        """Count a loss."""
        self._losses[device] += 1
        return untrusted or self._losses[device] >= self.LIMIT

    @staticmethod
    def told(device: Device, cause: str, retired: bool) -> str:
        return f"({device.name}) {cause}" + ("; the run goes on without that device" if retired else "")


class Driver(Protocol):
    """Each worker holds one job at a time."""

    @property
    def job_seconds(self) -> float:
        """How long a job should last at most."""

    @property
    def round_trip(self) -> float:
        """About how many seconds a worker stands idle between two jobs."""

    @property
    def expected(self) -> Sequence[Joined]:
        """The workers that are known to be coming. Their numbers mean nothing."""

    def lend(self, worker: int, job: Job) -> None: ...

    def recall(self, worker: int, pieces: int) -> None:
        """Ask for the worker's job back. This may cross with its return, and is then ignored."""

    def poll(self, timeout: float) -> list[Event]:
        """Wait for events. Raises RunError when the driver cannot go on."""

    def close(self) -> None:
        """Abandon all jobs, and leave nothing running."""
