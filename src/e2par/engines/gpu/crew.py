"""A device's work-items and buffers. Jobs go in and outcomes come back, a volley of launches at a time.

Two volleys can be under way, so the device never waits for the host. Launches go through one queue, in order.
Transfers go through another, and touch only the buffers of a volley that is not under way.
"""

import time
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par.engines.gpu import memory
from e2par.engines.gpu.geometry import VARIANTS, Geometry, fit
from e2par.engines.gpu.memory import LAUNCHES, RECORD_SLOTS, STINT
from e2par.engines.gpu.pace import Pace
from e2par.engines.gpu.tables import Tables
from e2par.engines.opencl import Context, DeviceError
from e2par.system.clocks import monotonic

HANG_SECONDS = 15.0
POLL_SECONDS = 0.0005  # waiting in the driver would spin a whole core on some, and could never give up
PATIENCE = 3  # a job is shared once it has made this many placements for each round of a launch: about 50 ms


class Capacities(NamedTuple):
    """In jobs. None of them can change a count: whatever finds a buffer full waits."""

    ring: int  # fresh jobs; a power of two
    pool: int  # pieces
    deep: int  # boards at the cap, in one volley

    @staticmethod
    def suiting(items: int) -> "Capacities":
        return Capacities(ring=max(1 << (2 * items - 1).bit_length(), 4096), pool=4 * items, deep=1024)


class Outcome(NamedTuple):
    """What one volley did. Boards are paths of orientations."""

    placements_by_depth: NDArray[np.int64]
    record: NDArray[np.uint16] | None
    deep: list[NDArray[np.uint16]]
    receipts: list[tuple[NDArray[np.uint16], int]]  # jobs, and their placements down to the cap


@dataclass
class _Volley:
    buffers: dict[str, Any]
    variant: str
    rounds: int
    searches: list[Any]  # events
    end: Any
    waited: float = 0.0


class Crew:
    def __init__(self, context: Context) -> None:
        self.context, self.pace = context, Pace()
        self._launches, self._transfers = context.queue(), context.queue()
        self._volleys: deque[_Volley] = deque()
        self._buffers: dict[str, Any] = {}
        self._residents: dict[tuple[int, int, int], int] = {}
        self._serial, self._polled = 0, 0.0
        self.tables: Tables | None = None
        self.fed = self.taken = 0  # fresh jobs since the reset; `taken` is as of the last outcome
        self._working = False

    @property
    def busy(self) -> bool:
        """Some job is unfinished, or its outcome has not been collected."""
        return self._working or self.taken < self.fed

    @property
    def can_launch(self) -> bool:
        return len(self._volleys) < 2

    @property
    def rounds_under_way(self) -> int:
        return sum(volley.rounds for volley in self._volleys)

    def reset(self, tables: Tables) -> None:
        """Drop every job and outcome, and get ready for jobs of these tables."""
        while self._volleys:
            self._wait(self._volleys.popleft())
        if tables is not self.tables:
            self._load(tables)
        self._run("clear", self._shape, self._buffers["states"], self._buffers["queues"])
        self.fed, self.taken, self._working = 0, 0, False

    def _load(self, tables: Tables) -> None:
        context, self.tables, self._job = self.context, None, memory.job(tables.cap)
        stride = self._job.itemsize
        self._constants = [context.constant(a) for a in (tables.candidates, tables.buckets, tables.steps)]
        self._shape = self._describe(tables, Capacities(0, 0, 0))
        geometry = fit(context, tables, self._census)
        affordable = context.buffer_bytes // (
            4 * stride * geometry.threads
        )  # the largest holds 4 jobs an item
        self.geometry = geometry = geometry._replace(groups=max(min(geometry.groups, affordable), 1))
        self._capacities = capacities = Capacities.suiting(geometry.items)
        self._shape = self._describe(tables, capacities)
        self._jobs = np.zeros(max(capacities.ring // 2, 1), self._job)
        sizes = {"states": geometry.items, "ring": capacities.ring, "pool": capacities.pool}
        for slot in "01":
            sizes |= {"jobs" + slot: len(self._jobs), "boards" + slot: RECORD_SLOTS + capacities.deep}
        for name, jobs in sizes.items():
            self._reserve(name, jobs * stride)
        self.tables = tables

    def _describe(self, tables: Tables, capacities: Capacities) -> Any:
        lengths = len(tables.candidates), len(tables.buckets)
        shape = (
            self._job.itemsize,
            tables.base,
            tables.cap,
            tables.words,
            tables.colours,
            *lengths,
            *capacities,
        )
        return self.context.constant(np.array([shape], memory.SHAPE))

    def _reserve(self, name: str, size: int = 16) -> Any:
        """Buffers only grow."""
        if name not in self._buffers or self._buffers[name].size < size:
            self._buffers.pop(name, None)
            self._buffers[name] = self.context.buffer(size)
        return self._buffers[name]

    def _census(self, geometry: Geometry) -> int:
        """OpenCL cannot say how many groups fit at once. So launch too many, which count each other."""
        key = id(geometry.kernels), geometry.threads, sum(geometry.local_bytes) // 64
        if key not in self._residents:
            self.geometry, buffers = geometry, self._next_buffers()
            searches = [self._search(buffers, variant, n) for n, variant in enumerate(VARIANTS)]
            self._launches.flush()
            self._wait(_Volley(buffers, "", 0, searches, searches[-1]))
            tallies = self._read(buffers["report"], memory.REPORT)[0]["tallies"]
            self._residents[key] = int(tallies["resident"][: len(VARIANTS)].min())
        return self._residents[key]

    def room(self) -> NDArray[np.void]:
        """Where to write the next volley's fresh jobs."""
        return self._jobs[: self._capacities.ring - (self.fed - self.taken)]

    def launch(
        self, n_jobs: int, record: int, hand_back: bool, share: float = 1.0, variant: str | None = None
    ) -> None:
        """Start a volley, or this share of one, with the first jobs of `room()`."""
        buffers, variant = self._next_buffers(), variant or self.pace.variant()
        if n_jobs:
            self._feed(buffers["jobs"], n_jobs)
        most = (2**32 - 1) // self.geometry.items  # a round places one tile at most, so no counter can wrap
        full = min(self.pace.rounds, most)
        rounds = max(int(full * min(share, 1.0)) // STINT, 1) * STINT
        pooling = [self._buffers[name] for name in ("states", "pool", "queues")]
        searches = []
        for n in range(LAUNCHES):
            searches.append(self._search(buffers, variant, n, rounds, record, hand_back))
            end = self._run(
                "share", self._shape, self._constants[0], *pooling, buffers["report"], n, PATIENCE * full
            )
        self._launches.flush()
        self._volleys.append(_Volley(buffers, variant, rounds, searches, end))

    def _next_buffers(self) -> dict[str, Any]:
        self._serial += 1
        sizes = {"jobs": 16, "boards": 16, "report": memory.REPORT.itemsize}
        buffers = {name: self._reserve(f"{name}{self._serial % 2}", size) for name, size in sizes.items()}
        self._write(buffers["report"], np.zeros(1, memory.REPORT))
        return buffers

    def _write(self, buffer: Any, array: NDArray[np.void]) -> None:
        self.context.cl.enqueue_copy(self._transfers, buffer, array)
        self._transfers.finish()  # even a blocking write may return before the other queue can see it

    def _feed(self, staging: Any, n_jobs: int) -> None:
        copy, stride, ring = self.context.cl.enqueue_copy, self._job.itemsize, self._capacities.ring
        self._write(staging, self._jobs[:n_jobs])
        at = self.fed % ring
        before_wrap = min(n_jobs, ring - at)
        for source, target, n in (0, at, before_wrap), (before_wrap, 0, n_jobs - before_wrap):
            if n:
                spans = {
                    "byte_count": n * stride,
                    "src_offset": source * stride,
                    "dst_offset": target * stride,
                }
                copy(self._launches, self._buffers["ring"], staging, **spans)
        self.fed += n_jobs

    def _search(
        self,
        buffers: dict[str, Any],
        variant: str,
        n: int,
        rounds: int = 0,
        record: int = 0,
        hand_back: bool = False,
    ) -> Any:
        kept = [self._reserve(name) for name in ("states", "ring", "pool", "queues")]
        local = [self.context.cl.LocalMemory(size) for size in self.geometry.local_bytes]
        numbers = n, rounds, self.fed, record, hand_back, self._serial
        return self._run(
            variant,
            self._shape,
            *self._constants,
            *kept,
            *local,
            buffers["report"],
            buffers["boards"],
            *numbers,
        )

    def _run(self, name: str, *arguments: Any) -> Any:
        geometry = self.geometry
        kernel = geometry.kernels[name]
        for i, argument in enumerate(arguments):
            kernel.set_arg(i, np.uint32(argument % 2**32) if isinstance(argument, int) else argument)
        enqueue = self.context.cl.enqueue_nd_range_kernel
        return enqueue(self._launches, kernel, (geometry.items,), (geometry.threads,))

    def _finished(self, volley: _Volley) -> bool:
        status, now = volley.end.command_execution_status, monotonic()
        volley.waited += min(
            now - self._polled, 0.1
        )  # time for which this process was stopped does not count
        self._polled = now
        if status < 0:
            raise DeviceError(f"{self.context.device.name} failed (a launch ended with status {status})")
        if status and volley.waited > HANG_SECONDS:
            raise DeviceError(f"{self.context.device.name} hung for {HANG_SECONDS:g} s")
        return not status

    def _wait(self, volley: _Volley) -> None:
        while not self._finished(volley):
            time.sleep(POLL_SECONDS)

    def _read(self, buffer: Any, dtype: np.dtype[np.void], first: int = 0, n: int = 1) -> Any:
        array = np.empty(n, dtype)
        if n:
            self.context.cl.enqueue_copy(self._transfers, array, buffer, src_offset=first * dtype.itemsize)
        return array

    def collect(self) -> Outcome | None:
        """The oldest volley's outcome, if it has ended."""
        if not self._volleys or not self._finished(self._volleys[0]):
            return None
        volley, tables = self._volleys.popleft(), self.tables
        assert tables
        report = self._read(volley.buffers["report"], memory.REPORT)[0]
        tallies, deepest, deep = report["tallies"], int(report["deepest"]), int(report["deep"])
        counts = tallies["counts"][:, : tables.cap - tables.base].astype(np.int64)
        self.taken += (int(report["taken"]) - self.taken) % 2**32
        self._working = bool(report["busy"] or report["pieces"])
        sound = self.taken <= self.fed and deepest <= tables.cap and deep <= self._capacities.deep
        if not sound or (counts.sum(axis=1) != tallies["made"]).any():
            raise DeviceError(f"{self.context.device.name} miscounted: its counters disagree")
        for tally, event in zip(tallies, volley.searches, strict=True):
            seconds, starved = (
                (event.profile.end - event.profile.start) / 1e9,
                16 * tally["idle"] > self.geometry.items,
            )
            self.pace.learn(volley.variant, volley.rounds, seconds, int(tally["made"]), starved)

        placements = np.zeros(tables.plan.depths, np.int64)
        placements[tables.base : tables.cap] = counts.sum(axis=0)
        boards = volley.buffers["boards"]
        return Outcome(
            placements,
            tables.orientations(self._read(boards, self._job, deepest - 1)[0]) if deepest else None,
            [tables.orientations(job) for job in self._read(boards, self._job, RECORD_SLOTS, deep)],
            [(tables.orientations(job), int(job["made"])) for job in report["receipts"] if job["depth"]],
        )
