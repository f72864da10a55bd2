"""One pass's buffers on a device, and the launches over them."""

import time
from collections.abc import Generator, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par.engines.beam.plan import Plan
from e2par.engines.gpu_beam.layout import (
    BINS,
    FREE_COPIES,
    MOST_SAMPLES,
    PLANE_BYTES,
    SOURCES,
    TRAILS,
    defines,
)
from e2par.engines.gpu_beam.sortings import line_tables
from e2par.engines.gpu_beam.tables import tables_of
from e2par.engines.opencl.context import context_for

LAUNCH_SECONDS = 0.04  # the aim, so that a desktop stays usable
FIRST_LAUNCH = 4096  # work-items
GROUP = 64
LARGEST_FILL = 1 << 30  # bytes. pyopencl reports that NVIDIA's driver fails at twice that
_EMPTY = 2**32 - 1

_tables = lru_cache(maxsize=32)(tables_of)


class _Level(NamedTuple):
    """Buffers."""

    boards: Any
    trails: Any
    samples: Any


class Launcher:
    """Its launches are generators, which yield between the pieces of a long one."""

    def __init__(self, plan: Plan, device: int, room: int, seed: int) -> None:
        context, root = context_for(device), _tables(plan).root.copy()
        self.context, self._room = context, room
        self._plane_starts = range(0, room * root.itemsize // PLANE_BYTES, room)
        with context.faults():
            self._group_size = min(GROUP, context.handle.max_work_group_size)
            self._kernels = context.program(*SOURCES, **defines(plan, self._group_size))
            self._queue = context.queue()
            self.read = partial(context.read, self._queue)
            self.follow(plan)
            sizes = room * root.itemsize, room * TRAILS.itemsize, 4 * min(room, MOST_SAMPLES)
            self._level, self._next = (_Level(*map(context.buffer, sizes)) for _ in range(2))
            self.earlier = context.buffer(room * TRAILS.itemsize)
            self.histogram, self.counters = context.buffer(4 * BINS), context.buffer(16)
            root["hash"] = self.seed = (seed ^ seed >> 32) % 2**32
            for at, plane in enumerate(root.view("u1").reshape(-1, PLANE_BYTES)):
                context.copy(self._queue, self._level.boards, plane, dst_offset=at * room * PLANE_BYTES)
            for trails in (self._level.trails, self.earlier):
                self.fill(trails, 0, TRAILS.itemsize)
        self._pieces: dict[object, int] = {}

    def follow(self, route: Plan) -> None:
        self._plan, self._tables = route, _tables(route)
        self._given = {name: self.context.constant(array) for name, array in self._tables.arrays.items()}

    def hold(self, count: int) -> None:
        """Copy the level to the upper halves of its buffers, which no level may reach from now on."""
        self._held = self._level
        self._copy(self._level, self._room // 2, self._held, 0, count)

    def restore(self, count: int) -> None:
        self._copy(self._level, 0, self._held, self._room // 2, count)

    def _copy(self, target: _Level, to: int, source: _Level, first: int, count: int) -> None:
        """The boards with their trails, which have just been flushed."""
        parts = [(target.boards, source.boards, start, PLANE_BYTES) for start in self._plane_starts]
        parts += [
            (target.trails, source.trails, 0, TRAILS.itemsize),
            (self.earlier, self.earlier, 0, TRAILS.itemsize),
        ]
        for into, out_of, start, size in parts:
            offsets = {"dst_offset": (start + to) * size, "src_offset": (start + first) * size}
            self.context.cl.enqueue_copy(self._queue, into, out_of, byte_count=count * size, **offsets)

    def fill(self, buffer: Any, value: int, size: int | None = None) -> None:
        size = size or buffer.size
        for at in range(0, size, LARGEST_FILL):
            span = at, min(size - at, LARGEST_FILL)
            self.context.cl.enqueue_fill_buffer(self._queue, buffer, np.uint32(value), *span)

    def boards(self, count: int) -> NDArray[Any]:
        kind, plane = self._tables.root.dtype, f"V{PLANE_BYTES}"
        planes = [self.read(self._level.boards, count, plane, at) for at in self._plane_starts]
        return np.stack(planes, axis=1).view(kind)[:, 0]

    def open_line(self, launch: NDArray[Any], samples: int, count: int) -> Iterator[None]:
        """Drop repeats, and make the line's tables from a survey of the samples and all the free tiles."""
        given, tables, depth = self._given, self._tables, int(launch["depth"])
        values = given["values"], int(tables.arrays["steps"][depth]["values"])
        self.fill(self.histogram, 0)
        yield from self._over_boards(
            "survey", launch, samples, given["moves"], *values, given["changes"], self.histogram
        )
        survey = self.read(self.histogram, 4 * len(tables.on_rim), "i4").reshape(4, -1)
        everyone, seats = launch.copy(), min(4 * count, 2**31)
        everyone["listed"] = False
        if not launch["floor"]:  # else the pass is in a hurry
            self.fill(self._next.boards, _EMPTY, 4 * seats)
            yield from self._over_boards("drop_repeats", everyone, count, self._next.boards, seats)
        self.fill(self.histogram, 0)
        yield from self._over_boards("gather_free", everyone, count, self.histogram)
        free = np.bitwise_or.reduce(self.read(self.histogram, 8 * FREE_COPIES).reshape(-1, 8))
        for name, array in line_tables(self._plan, tables, depth, survey, free).items():
            given[name] = self.context.constant(array)

    def expand(self, launch: NDArray[Any], count: int) -> Iterator[None]:
        of_pass = [self._given[name] for name in ("steps", "looks", "moves", "values")]
        of_line = [self._given[name] for name in ("starts", "entries", "lanes", "prices")]
        outputs = self.histogram, self.counters, *self._next
        yield from self._over_boards("expand", launch, count, *of_pass, self._plan.price, *of_line, *outputs)

    def next_level(self) -> None:
        self._level, self._next = self._next, self._level

    def flush_trails(self, count: int, earlier: int) -> Generator[None, None, NDArray[Any]]:
        """Of so many `earlier` trails, return those with descendants. The boards' own take their place."""
        moved_to = self._next.boards  # spare between levels
        self.fill(moved_to, _EMPTY, 4 * earlier)
        self.fill(self.counters, 0)
        buffers = self._level.trails, self.earlier, moved_to
        for name, more in (("keep_trails", (self._next.trails, self.counters)), ("start_trails", ())):
            for first, end in self._in_pieces(name, count):
                self._launch(name, end - first, first, end, *buffers, *more)
                yield
        return self.read(self._next.trails, min(int(self.read(self.counters, 1)[0]), earlier), TRAILS)

    def _over_boards(self, name: str, launch: NDArray[Any], count: int, *arguments: Any) -> Iterator[None]:
        kind = name, launch[["mode", "breaks", "listed"]].item()
        for first, end in self._in_pieces(kind, count):
            launch["first"], launch["end"] = first, end
            self._launch(name, end - first, launch[()], *self._level, *arguments)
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
