"""A plan's tables as search.cl reads them, for only the depths that a device searches.

A candidate is a tile in one rotation, and is known by its index; index 0 is none. Those that fit one kind of
cell under one key are consecutive, and `buckets` gives the first. Bits 0-7 are the tile, and bit 31 marks the
last. A step, one for each row of the stack, says how to make a key from the rows above.

In a scan, a cell meets the one just before it, and one far cell:
    candidate  bits 8-13 the colour that it shows a far cell, 16-21 the next cell
    step       bits 0-7 a stride, 8-15 the far cell's row, 16-31 where its buckets start
    key        far colour * stride + near colour
In any other order, each has a second word:
    candidate  a byte for each side's colour
    step       bits 0-27 where its buckets start, 28-31 the sides in its key; a byte for each side's row
    key        those sides' colours, as digits
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par._core import Search
from e2par.engines.batch.plan import Plan
from e2par.errors import InputError
from e2par.puzzle.model import GREY, MAX_TILES, SIDES, Puzzle, turned

ORIENTATIONS = 4 * MAX_TILES
_LAST = 1 << 31
_MAX_INDEX = 0xFFFF


class _Cell(NamedTuple):
    orientations: bytes  # 16 bits each
    earlier: dict[int, int]  # the depths of its searched neighbours, by side, the shallowest first
    later: dict[int, int]
    highest: list[int]  # colour, that it can show on each side


class _Kind(NamedTuple):
    """What the cells that share a table have in common."""

    orientations: bytes
    key: tuple[int, ...]  # sides
    shown: tuple[tuple[int, int], ...]  # in a scan: a side, and the bit at which its colour goes


@lru_cache(maxsize=32)
def _survey(plan: Plan) -> tuple[list[_Cell], NDArray[np.uint32]]:
    depth_of: dict[int | None, int] = {cell: depth for depth, cell in enumerate(plan.cells)}
    cells, edges = [], _edges(plan.puzzle)

    @cache
    def summary(orientations: tuple[int, ...]) -> tuple[bytes, list[int]]:
        ordered = np.sort(np.array(orientations, np.uint16))
        return ordered.tobytes(), edges[ordered].max(axis=0, initial=0).tolist()

    for depth, cell in enumerate(plan.cells):
        across = [(plan.puzzle.neighbour(cell, side), side) for side in SIDES]
        joins = sorted((depth_of[other], side) for other, side in across if other in depth_of)
        earlier = {side: other for other, side in joins if other < depth}
        later = {side: other for other, side in joins if other > depth}
        orientations, highest = summary(plan.orientations(depth))
        cells.append(_Cell(orientations, earlier, later, highest))
    return cells, edges


def _edges(puzzle: Puzzle) -> NDArray[np.uint32]:
    """Each orientation's colours, numbered densely. The inner ones come first, which shortens most tables."""
    inner = {colour for edges in puzzle.tiles if GREY not in edges for colour in edges}
    others = {colour for edges in puzzle.tiles for colour in edges} - inner - {GREY}
    dense = {GREY: 0} | {colour: i for i, colour in enumerate([*sorted(inner), *sorted(others)])}
    tiles = np.array([[dense[colour] for colour in edges] for edges in puzzle.tiles], np.uint32)
    return tiles[:, [turned((0, 1, 2, 3), rotation) for rotation in range(4)]].reshape(-1, 4)


class Tables:
    """For jobs of `top` tiles or more, down to boards of `cap` tiles."""

    def __init__(self, plan: Plan, top: int, cap: int) -> None:
        self.plan, self.top, self.cap = plan, top, cap
        self._cells, self._edges = _survey(plan)
        self.base = min([top - 1, *(d for cell in self._cells[top:cap] for d in cell.earlier.values())])
        self.words = (len(plan.puzzle.tiles) + 31) // 32
        self.colours = int(self._edges.max()) + 1
        joins = [(depth, self._cells[depth].earlier) for depth in range(top, cap)]
        joins += [(depth, self._readers(depth)) for depth in range(self.base, cap)]
        self.scan = all(sum(abs(d - depth) > 1 for d in others.values()) <= 1 for depth, others in joins)
        self._lay_out()
        if self.scan and len(self.buckets) > _MAX_INDEX:
            self.scan = False
            self._lay_out()

    def _lay_out(self) -> None:
        depths = range(self.base, self.cap)
        kinds = {depth: self._kind(depth) for depth in depths}
        highest = {kind: [0] * len(kind.key) for kind in kinds.values()}  # colour, in each digit of its key
        for depth in range(self.top, self.cap):
            cell, digits = self._cells[depth], highest[kinds[depth]]
            for i, side in enumerate(kinds[depth].key):
                digits[i] = max(
                    digits[i], cell.highest[side], self._cells[cell.earlier[side]].highest[side ^ 2]
                )
        if sum(len(kind.orientations) // 2 for kind in highest) >= _MAX_INDEX:
            raise InputError("this order has too many kinds of cell for a device; use the CPUs, or a scan")

        listed, heads, offsets, codes = [np.zeros(1, int)], [np.zeros(1, np.uint32)], {}, {}
        buckets: list[NDArray[np.uint16]] = []
        radixes = {kind: d[-1] + 1 if self.scan and d else self.colours for kind, d in highest.items()}
        for kind, digits in highest.items():
            n_keys = 1 + sum(digit * radixes[kind] ** i for i, digit in enumerate(reversed(digits)))
            first, offsets[kind] = sum(map(len, listed)), sum(map(len, buckets))
            orientations, head, bucket = self._table(kind, radixes[kind], n_keys, first)
            listed.append(orientations)
            heads.append(head)
            buckets.append(bucket)
            codes[kind] = np.zeros(ORIENTATIONS, np.uint16)
            codes[kind][orientations] = first + np.arange(len(orientations))

        self._listed = np.concatenate(listed).astype(np.uint16)
        self.buckets, self.candidates = np.concatenate(buckets), np.concatenate(heads)
        if not self.scan:
            colours = self._edges[self._listed].astype(np.uint8).view("<u4")
            self.candidates = np.column_stack([self.candidates, colours])
        self.steps = np.array(
            [self._step(d, offsets[kinds[d]], radixes[kinds[d]]) for d in depths], np.uint32
        )
        # A path holds candidates from `base` on, and above that, where no device looks, plain orientations.
        plain = np.arange(ORIENTATIONS, dtype=np.uint16)
        self.codes = np.array([plain] * self.base + [codes[kinds[depth]] for depth in depths])

    def _readers(self, depth: int) -> dict[int, int]:
        """A cell's later neighbours. Only those that the device searches can stop it being a scan."""
        later = self._cells[depth].later
        if sum(other > depth + 1 for other in later.values()) <= 1:  # it shares a table with cells like it
            return later
        return {side: other for side, other in later.items() if self.top <= other < self.cap}

    def _kind(self, depth: int) -> _Kind:
        cell = self._cells[depth]
        if not self.scan:
            return _Kind(cell.orientations, tuple(sorted(cell.earlier)), ())
        shown = tuple((side, 16 if other == depth + 1 else 8) for side, other in self._readers(depth).items())
        return _Kind(cell.orientations, tuple(cell.earlier), shown)

    def _table(self, kind: _Kind, radix: int, n_keys: int, first: int) -> tuple[NDArray[Any], ...]:
        """Its orientations in order, their candidates, and its buckets."""
        orientations = np.frombuffer(kind.orientations, np.uint16)
        keys = np.zeros(len(orientations), int)
        for side in kind.key:
            keys = keys * radix + self._edges[orientations, side]
        order = np.argsort(keys, kind="stable")
        orientations, keys = orientations[order], keys[order]
        heads = (orientations // 4).astype(np.uint32)
        for side, bit in kind.shown:
            heads |= self._edges[orientations, side] << bit
        heads[np.diff(keys, append=-1) != 0] |= _LAST
        starts = np.flatnonzero((np.diff(keys, prepend=-1) != 0) & (keys < n_keys))
        buckets = np.zeros(n_keys, np.uint16)
        buckets[keys[starts]] = first + starts
        return orientations, heads, buckets

    def _step(self, depth: int, offset: int, radix: int) -> int | tuple[int, int]:
        earlier = self._cells[depth].earlier if depth >= self.top else {}
        if not self.scan:
            rows = sum((other - self.base) << 8 * side for side, other in earlier.items())
            return offset | sum(1 << 28 + side for side in earlier), rows
        far = [other for other in earlier.values() if other < depth - 1]
        if not far:
            return offset << 16
        return offset << 16 | (far[0] - self.base) << 8 | (radix if len(earlier) == 2 else 1)

    def deal(
        self, search: Search, jobs: NDArray[np.void], below: NDArray[np.float64], cut: int, work: float
    ) -> tuple[int, float]:
        """See `Search.deal`."""
        words = jobs.view(np.uint32).reshape(len(jobs), jobs.itemsize // 4)
        return search.deal(words, self.codes, below, cut, self.cap, work)

    def orientations(self, job: Any) -> NDArray[np.uint16]:
        """A job's path. A candidate that does not exist becomes one that does not fit."""
        path: NDArray[np.uint16] = job["path"][: job["depth"]].copy()
        path[self.base :] = self._listed.take(path[self.base :], mode="clip")
        return path


tables_for = lru_cache(maxsize=64)(Tables)


def tiles_of(path: Sequence[int] | NDArray[np.uint16]) -> list[tuple[int, int]]:
    """A path of orientations, as `Plan.board` takes it."""
    return [divmod(orientation, 4) for orientation in np.asarray(path).tolist()]
