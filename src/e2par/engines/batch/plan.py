"""Turns a puzzle and a fill order into the per-depth data that the core searches.

Borders and clues are baked into the candidate tables of the cells beside them, so the core sees only
joins between two searched cells. The colour on such a join waits in a slot of the board's frontier
from the step that places one tile to the step that looks up the other.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from e2par import _core
from e2par.puzzle.model import GREY, SIDES, Board, Clue, Edges, Puzzle, in_row_order, turned
from e2par.search.order import last_lines, searched
from e2par.search.trees import Anchor, Tree

SLOTS_PER_WORD = 5  # of six bits each


class Slot(NamedTuple):
    word: int
    position: int


class Candidate(NamedTuple):
    key: int  # `first * colours + second`, or a single colour, or 0
    tile: int  # from 0
    rotation: int
    colours: tuple[int, ...]  # that later cells must match, the soonest needed first


class Step(NamedTuple):
    """One searched cell."""

    table: int
    reads: tuple[Slot | None, ...]  # the key's colours; None, only last, is the previous tile's first
    writes: tuple[Slot | None, ...]  # where the candidate's colours wait; None if the next cell takes it


class Plan(_core.Plan):
    """One search tree. No cell of the order may meet more than two that are searched before it."""

    def __init__(self, puzzle: Puzzle, order: Sequence[int], anchor: Anchor | None = None) -> None:
        self.puzzle = puzzle
        self.cells = searched(puzzle, order)
        given = {puzzle.cell(clue): puzzle.edges(clue) for clue in puzzle.clues}
        self.viable = all(
            edges[side] == given[other][side ^ 2]
            for cell, edges in given.items()
            for side in SIDES
            if (other := puzzle.neighbour(cell, side)) in given
        )
        depth_of = {cell: depth for depth, cell in enumerate(self.cells)}
        tables = _tables(puzzle.tiles, frozenset(clue.tile for clue in puzzle.clues), anchor)
        numbers: dict[_Request, int] = {}
        steps = []
        for cell, across, earlier, later, reads, writes in _joins(
            puzzle.columns, puzzle.rows, tuple(self.cells)
        ):
            demands = tuple(
                GREY if other is None else given[other][side ^ 2] if other in given else None
                for side, other in enumerate(across)
            )
            request = _Request(demands, earlier, later, anchor is not None and cell == anchor.cell)
            steps.append(Step(numbers.setdefault(request, len(numbers)), reads, writes))
        built = [tables[request] if self.viable else () for request in numbers]
        lines = [[depth_of.get(cell) for cell in line] for line in last_lines(puzzle, self.cells)]
        super().__init__(built, steps, len(tables.dense), lines)

    def board(self, path: Iterable[tuple[int, int]]) -> Board:
        """The clues, and a (tile, rotation) on each of the first searched cells."""
        columns = self.puzzle.columns
        placed = [
            Clue(tile + 1, cell % columns + 1, cell // columns + 1, rotation)
            for cell, (tile, rotation) in zip(self.cells, path, strict=False)
        ]
        return in_row_order([*self.puzzle.clues, *placed])


_cached_plan = lru_cache(maxsize=32)(Plan)
_recycled = threading.local()


def plan_of(tree: Tree) -> Plan:
    return _cached_plan(tree.puzzle, tree.cells, tree.anchor)


def search_for(
    plan: Plan, seed: int | None, kernel: str, width: int = _core.MAX_WIDTH, keep_first: bool = False
) -> _core.Search:
    """This thread's one search, begun afresh. Reusing its memory saves a millisecond of page faults."""
    search: _core.Search | None = getattr(_recycled, "search", None)
    if search is None:
        search = _recycled.search = _core.Search(plan, seed, kernel, width, keep_first)
    else:
        search.begin(plan, seed, kernel, width, keep_first)
    return search


class _Joins(NamedTuple):
    """Those of one searched cell."""

    cell: int
    across: list[int | None]  # the neighbours, by side
    earlier: tuple[int, ...]  # the sides that meet cells searched before it, in their order
    later: tuple[int, ...]
    reads: tuple[Slot | None, ...]
    writes: tuple[Slot | None, ...]


@lru_cache(maxsize=4)
def _joins(columns: int, rows: int, cells: tuple[int, ...]) -> list[_Joins]:
    shape, frontier, found = Puzzle(columns, rows, ()), _Frontier(), []
    depth_of = {cell: depth for depth, cell in enumerate(cells)}
    for depth, cell in enumerate(cells):
        across = [shape.neighbour(cell, side) for side in SIDES]
        joins = sorted((depth_of[other], side) for side, other in enumerate(across) if other in depth_of)
        earlier = tuple(side for other, side in joins if other < depth)
        later = tuple(side for other, side in joins if other > depth)
        reads, writes = frontier.advance(depth, [other for other, _ in joins])
        found.append(_Joins(cell, across, earlier, later, reads, writes))
    return found


class _Request(NamedTuple):
    """What a cell asks of a tile."""

    demands: tuple[int | None, ...]  # the colours that the border and the clues fix, by side
    earlier: tuple[int, ...]
    later: tuple[int, ...]
    anchored: bool


class _Tables(dict[_Request, tuple[Candidate, ...]]):
    """Candidate tables, each built when it is first asked for."""

    def __init__(self, tiles: tuple[Edges, ...], given: frozenset[int], anchor: Anchor | None) -> None:
        self.dense = {c: i for i, c in enumerate(sorted({c for edges in tiles for c in edges} - {GREY}))}
        self._anchor = anchor.tile - 1 if anchor else None
        self._by_grey_sides: dict[tuple[bool, ...], list[tuple[int, int, Edges]]] = defaultdict(list)
        for tile in sorted(set(range(len(tiles))) - {tile - 1 for tile in given}):
            for rotation in range(4):
                edges = turned(tiles[tile], rotation)
                self._by_grey_sides[tuple([c == GREY for c in edges])].append((tile, rotation, edges))

    def __missing__(self, request: _Request) -> tuple[Candidate, ...]:
        demands, earlier, later, anchored = request
        fitting = self._by_grey_sides[tuple(demand == GREY for demand in demands)]
        for side, demand in enumerate(demands):
            if demand:
                fitting = [entry for entry in fitting if entry[2][side] == demand]
        candidates = (
            Candidate(self._key(edges, earlier), tile, rotation, tuple([self.dense[edges[s]] for s in later]))
            for tile, rotation, edges in fitting
            if (tile == self._anchor) == anchored
        )
        return self.setdefault(request, tuple(sorted(candidates)))

    def _key(self, edges: Edges, sides: tuple[int, ...]) -> int:
        key = 0
        for side in sides:
            key = key * len(self.dense) + self.dense[edges[side]]
        return key


_tables = lru_cache(maxsize=4)(_Tables)  # the corner placements of a sweep share these, and the joins


class _Frontier:
    """Allocates slots to joins, as a compiler allocates registers."""

    def __init__(self) -> None:
        self._slots: dict[tuple[int, int], Slot] = {}  # by the depths of the join's two cells
        self._busy: set[Slot] = set()

    def advance(
        self, depth: int, others: list[int]
    ) -> tuple[tuple[Slot | None, ...], tuple[Slot | None, ...]]:
        """The slots that a cell reads and writes, given the sorted depths of its searched neighbours."""
        reads = tuple(self._slots.get((other, depth)) for other in others if other < depth)
        # A kernel reads the next cell's key before it stores this cell's colours, so those slots are free.
        freed = [slot for (_, reader), slot in self._slots.items() if reader == depth + 1]
        self._busy.difference_update(freed)
        self._slots = {join: slot for join, slot in self._slots.items() if join[1] > depth}
        writes: list[Slot | None] = []
        for other in others:
            if other == depth + 1:
                writes.append(None)
            elif other > depth:
                slot = self._take(freed, avoid={slot.word for slot in writes if slot})
                self._slots[depth, other] = slot
                writes.append(slot)
        return reads, tuple(writes)

    def _take(self, freed: list[Slot], avoid: set[int]) -> Slot:
        """A step stores at most one colour in each word, and is fastest where that is the word it reads."""
        slots = chain(freed, (Slot(word, at) for word in count() for at in range(SLOTS_PER_WORD)))
        slot = next(slot for slot in slots if slot not in self._busy and slot.word not in avoid)
        self._busy.add(slot)
        return slot
