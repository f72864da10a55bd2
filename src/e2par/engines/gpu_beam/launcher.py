"""One pass's buffers on a device, and the launches over them."""

import time
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from e2par.engines.beam.plan import Plan
from e2par.engines.gpu_beam.tables import BINS, MOST_SAMPLES, TRAILS, excess_of, tables_of
from e2par.engines.opencl.context import context_for

LAUNCH_SECONDS = 0.04  # the aim, so that a desktop stays usable
FIRST_LAUNCH = 4096  # work-items
GROUP = 64

_tables = lru_cache(maxsize=32)(tables_of)


class Launcher:
    """Its launches are generators, which yield between the pieces of a long one."""

    def __init__(self, plan: Plan, device: int, room: int, seed: int) -> None:
        context, tables = context_for(device), _tables(plan)
        self.context, self.board = context, tables.root.dtype
        with context.faults():
            self._kernels, self._queue = (
                context.program("gpu_beam/beam.cl", **tables.defines),
                context.queue(),
            )
            self._group_size = min(GROUP, context.largest_group(self._kernels.values()))
            self.read = partial(context.read, self._queue)
            given = {name: context.constant(array) for name, array in tables.arrays.items()}
            self._excess = context.buffer(2 * 2 * len(tables.on_rim))
            self._for_survey = [given[name] for name in ("steps", "moves", "values", "changes")]
            names = "steps", "moves", "sets", "values", "looks", "lists"
            self._fixed = [*(given[name] for name in names), plan.price, self._excess]
            self.boards, self.children = (context.buffer(room * self.board.itemsize) for _ in range(2))
            self._samples, self._next_samples = map(context.buffer, [4 * min(room, MOST_SAMPLES)] * 2)
            self.trails, self._moved_to = context.buffer(room * TRAILS.itemsize), context.buffer(4 * room)
            self.histogram, self.counters = context.buffer(4 * BINS), context.buffer(16)
            root = tables.root.copy()
            root["hash"] = self.seed = (seed ^ seed >> 32) % 2**32
            context.copy(self._queue, self.boards, root)
            self.fill(self.trails, 0, TRAILS.itemsize)
        self._on_rim = tables.on_rim
        self._pieces: dict[object, int] = {}

    def fill(self, buffer: Any, value: int, size: int | None = None) -> None:
        self.context.cl.enqueue_fill_buffer(self._queue, buffer, np.uint32(value), 0, size or buffer.size)

    def survey(self, launch: NDArray[Any], count: int) -> Iterator[None]:
        """Set what the sweeps charge for each label."""
        self.fill(self.histogram, 0)
        yield from self._over_boards("survey", launch, count, *self._for_survey, self.histogram)
        sums = self.read(self.histogram, 4 * len(self._on_rim), "i4").reshape(4, -1)
        self.context.copy(self._queue, self._excess, excess_of(sums, self._on_rim))

    def expand(self, launch: NDArray[Any], count: int) -> Iterator[None]:
        outputs = self.histogram, self.counters, self.children, self._next_samples
        yield from self._over_boards("expand", launch, count, *self._fixed, *outputs)

    def next_level(self) -> None:
        self.boards, self.children = self.children, self.boards
        self._samples, self._next_samples = self._next_samples, self._samples

    def flush_trails(self, count: int, trails: int) -> Iterator[None]:
        """Of so many `trails`, those with descendants are packed into `children`, and counted as made."""
        self.fill(self._moved_to, 2**32 - 1, 4 * trails)
        self.fill(self.counters, 0)
        buffers = self.boards, self.trails, self._moved_to
        for name, more in (("keep_trails", (self.children, self.counters)), ("start_trails", ())):
            for first, end in self._in_pieces(name, count):
                self._launch(name, end - first, first, end, *buffers, *more)
                yield

    def _over_boards(self, name: str, launch: NDArray[Any], count: int, *arguments: Any) -> Iterator[None]:
        kind = name, launch[["mode", "breaks", "listed"]].item()
        for first, end in self._in_pieces(kind, count):
            launch["first"], launch["end"] = first, end
            self._launch(name, end - first, launch[()], self.boards, self._samples, *arguments)
            yield

    def _launch(self, name: str, items: int, *arguments: Any) -> None:
        groups = -(-items // self._group_size)
        event = self.context.launch(self._queue, self._kernels[name], groups, self._group_size, *arguments)
        self.context.watch(self._queue, event).wait()

    def _in_pieces(self, kind: object, count: int) -> Iterator[tuple[int, int]]:
        """Each piece is sized from the time of the last of its kind."""
        first = 0
        while first < count:
            piece, began = self._pieces.get(kind, FIRST_LAUNCH), time.perf_counter()
            end = min(first + piece, count)
            yield first, end
            fitting = (end - first) * LAUNCH_SECONDS / max(time.perf_counter() - began, 1e-6)
            if end - first == piece or time.perf_counter() - began > LAUNCH_SECONDS:
                self._pieces[kind] = max(int(min(fitting, 2 * piece)), GROUP)
            first = end
