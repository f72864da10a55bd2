"""A device's work-items and buffers. Jobs go in and outcomes come back, a burst of launches at a time.

Two bursts can be under way, so the device never waits for the host. Launches go through one queue, in order.
Transfers go through another, and touch only the buffers of a burst that is not under way.
"""

from collections import deque
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par.engines.gpu import structs
from e2par.engines.gpu.geometry import VARIANTS, Geometry, fit
from e2par.engines.gpu.structs import BLOCK, LAUNCHES, RECORD_SLOTS
from e2par.engines.gpu.tables import Tables
from e2par.engines.gpu.tuner import Tuner
from e2par.engines.opencl.context import Context, Pending
from e2par.system.clocks import monotonic

SHARE_AFTER = (
    3  # a job is shared once it has made this many placements for each round of a launch: about 50 ms
)


class Capacities(NamedTuple):
    """In jobs. None of them can change a count: whatever finds a buffer full waits."""

    ring: int  # fresh jobs; a power of two
    pool: int  # pieces
    deep: int  # boards at the cap, in one burst

    @staticmethod
    def suiting(items: int) -> "Capacities":
        return Capacities(ring=max(1 << (2 * items - 1).bit_length(), 4096), pool=4 * items, deep=1024)


class Outcome(NamedTuple):
    """What one burst did. Boards are paths of orientations."""

    placements_by_depth: NDArray[np.int64]
    record: NDArray[np.uint16] | None
    deep: list[NDArray[np.uint16]]
    receipts: list[tuple[NDArray[np.uint16], int]]  # jobs, and their placements down to the cap


class _Burst(NamedTuple):
    buffers: dict[str, Any]
    variant: str
    rounds: int
    queued_at: float
    end: Pending


class Pipeline:
    def __init__(self, context: Context) -> None:
        self.context, self.tuner = context, Tuner()
        self._launches, self._transfers = context.queue(), context.queue()
        self._read = partial(context.read, self._transfers)
        self._write = partial(context.copy, self._transfers)
        self._bursts: deque[_Burst] = deque()
        self._buffers: dict[str, Any] = {}
        self._residents: dict[tuple[int, int, int], int] = {}
        self._serial = 0
        self._last_end = 0.0, 0.0  # the times between which the last burst ended
        self.tables: Tables | None = None
        self.fed = self.taken = 0  # fresh jobs since the reset; `taken` is as of the last outcome
        self._working = False

    @property
    def busy(self) -> bool:
        """Some job is unfinished, or its outcome has not been collected."""
        return self._working or self.taken < self.fed

    @property
    def can_launch(self) -> bool:
        return len(self._bursts) < 2

    @property
    def rounds_under_way(self) -> int:
        return sum(burst.rounds for burst in self._bursts)

    def reset(self, tables: Tables) -> None:
        """Drop every job and outcome, and get ready for jobs of these tables."""
        while self._bursts:
            self._bursts.popleft().end.wait()
        if tables is not self.tables:
            self._load(tables)
        self._run("clear", self._shape, self._buffers["states"], self._buffers["queues"])
        self.fed, self.taken, self._working = 0, 0, False

    def _load(self, tables: Tables) -> None:
        context, self.tables, self._job = self.context, None, structs.job(tables.cap)
        stride = self._job.itemsize
        self._constants = [context.constant(a) for a in (tables.candidates, tables.buckets, tables.steps)]
        self._shape = self._describe(tables, Capacities(0, 0, 0))
        geometry = fit(context, tables, self._occupancy)
        affordable = context.device.buffer_bytes // (
            4 * stride * geometry.group_size
        )  # at 4 jobs a work-item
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
        """search.cl's Shape."""
        stack = self._job.itemsize, tables.base, tables.cap, tables.words, tables.colours
        shape = *stack, len(tables.candidates), len(tables.buckets), *capacities
        return self.context.constant(np.array([shape], np.uint32))

    def _reserve(self, name: str, size: int = 16) -> Any:
        """Buffers only grow."""
        if name not in self._buffers or self._buffers[name].size < size:
            self._buffers.pop(name, None)
            self._buffers[name] = self.context.buffer(size)
        return self._buffers[name]

    def _occupancy(self, geometry: Geometry) -> int:
        """OpenCL cannot say how many groups fit at once. So launch too many, which count each other."""
        key = id(geometry.kernels), geometry.group_size, sum(geometry.local_bytes) // 64
        if key not in self._residents:
            self.geometry, buffers = geometry, self._next_buffers()
            for n, variant in enumerate(VARIANTS):
                self.context.watch(self._launches, self._search(buffers, variant, n, 0, 0, 0)).wait()
            tallies = self._read(buffers["report"], 1, structs.REPORT)[0]["tallies"]
            self._residents[key] = int(tallies["resident"][: len(VARIANTS)].min())
        return self._residents[key]

    def room(self) -> NDArray[np.void]:
        """Where to write the next burst's fresh jobs."""
        return self._jobs[: self._capacities.ring - (self.fed - self.taken)]

    def launch(
        self, n_jobs: int, record: int, hand_back: bool, share: float = 1.0, variant: str | None = None
    ) -> None:
        """Start a burst, or this share of one, with the first jobs of `room()`."""
        buffers, variant = self._next_buffers(), variant or self.tuner.variant()
        if n_jobs:
            self._feed(buffers["jobs"], n_jobs)
        most = (2**32 - 1) // self.geometry.items  # a round places one tile at most, so no counter can wrap
        full = min(self.tuner.rounds, most)
        rounds = max(int(full * min(share, 1.0)) // BLOCK, 1) * BLOCK
        pooling = [self._buffers[name] for name in ("states", "pool", "queues")]
        queued_at = monotonic()
        for n in range(LAUNCHES):
            self._search(buffers, variant, n, rounds, record, hand_back)
            end = self._run(
                "share", self._shape, self._constants[0], *pooling, buffers["report"], n, SHARE_AFTER * full
            )
        self._bursts.append(
            _Burst(buffers, variant, rounds, queued_at, self.context.watch(self._launches, end))
        )

    def _next_buffers(self) -> dict[str, Any]:
        self._serial += 1
        sizes = {"jobs": 16, "boards": 16, "report": structs.REPORT.itemsize}
        buffers = {name: self._reserve(f"{name}{self._serial % 2}", size) for name, size in sizes.items()}
        self._write(buffers["report"], np.zeros(1, structs.REPORT))
        return buffers

    def _feed(self, staging: Any, n_jobs: int) -> None:
        copy, stride, ring = self.context.cl.enqueue_copy, self._job.itemsize, self._capacities.ring
        self._write(staging, self._jobs[:n_jobs])
        at = self.fed % ring
        before_wrap = min(n_jobs, ring - at)
        for source, target, n in (0, at, before_wrap), (before_wrap, 0, n_jobs - before_wrap):
            if n:
                spans = {"src_offset": source * stride, "dst_offset": target * stride}
                copy(self._launches, self._buffers["ring"], staging, byte_count=n * stride, **spans)
        self.fed += n_jobs

    def _search(self, buffers: dict[str, Any], variant: str, n: int, rounds: int, *wishes: int) -> Any:
        """`wishes` are the kernel's `record` and `hand_back`."""
        kept = [self._reserve(name) for name in ("states", "ring", "pool", "queues")]
        local = map(self.context.cl.LocalMemory, self.geometry.local_bytes)
        arrays = self._shape, *self._constants, *kept, *local, buffers["report"], buffers["boards"]
        return self._run(variant, *arrays, n, rounds, self.fed, *wishes, self._serial)

    def _run(self, name: str, *arguments: Any) -> Any:
        kernels, group_size, groups, _ = self.geometry
        return self.context.launch(self._launches, kernels[name], groups, group_size, *arguments)

    def collect(self) -> Outcome | None:
        """The oldest burst's outcome, if it has ended."""
        if not self._bursts or not self._bursts[0].end.finished():
            return None
        burst, tables = self._bursts.popleft(), self.tables
        assert tables
        earliest, latest = (max(burst.queued_at, then) for then in self._last_end)  # that it can have begun
        self._last_end = burst.end.unfinished_at, monotonic()
        seconds = self._last_end[0] - latest, self._last_end[1] - earliest
        report = self._read(burst.buffers["report"], 1, structs.REPORT)[0]
        tallies, deepest, deep = report["tallies"], int(report["deepest"]), int(report["deep"])
        counts = tallies["counts"][:, : tables.cap - tables.base].astype(np.int64)
        self.taken += (int(report["taken"]) - self.taken) % 2**32
        self._working = bool(report["busy"] or report["pieces"])
        sound = self.taken <= self.fed and deepest <= tables.cap and deep <= self._capacities.deep
        if not sound or (counts.sum(axis=1) != tallies["made"]).any():
            raise self.context.error("miscounted: its counters disagree")
        starved = bool(16 * tallies["idle"].max() > self.geometry.items)
        self.tuner.learn(burst.variant, burst.rounds, *seconds, int(counts.sum()), starved)

        placements = np.zeros(tables.plan.depths, np.int64)
        placements[tables.base : tables.cap] = counts.sum(axis=0)
        boards = burst.buffers["boards"]
        return Outcome(
            placements,
            tables.orientations(self._read(boards, 1, self._job, deepest - 1)[0]) if deepest else None,
            [tables.orientations(job) for job in self._read(boards, deep, self._job, RECORD_SLOTS)],
            [(tables.orientations(job), int(job["made"])) for job in report["receipts"] if job["depth"]],
        )
