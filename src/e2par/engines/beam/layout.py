"""What each step of an order meets and leaves behind. `plan.py` says how a kernel reads a step."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from e2par.engines.beam.lines import Across
from e2par.engines.beam.tallies import Census, Kind, kind_of
from e2par.puzzle.model import EAST, GREY, NORTH, SIDES, SOUTH, WEST, Edges, Puzzle, turned

Sides = tuple[int, ...]


class Step(NamedTuple):
    cell: int  # of the puzzle as it was given
    shape: int  # bit `side` is set if that side faces the outside
    fixed: Sides  # the label of a clue across each side, or 0
    slots: Sides
    spent: Sides
    met: Sides


def reflected(sides: Sequence[int]) -> Edges:
    """With east and west exchanged."""
    return sides[NORTH], sides[WEST], sides[SOUTH], sides[EAST]


@lru_cache(maxsize=8)
def _grid(columns: int, rows: int, turn: int) -> tuple[list[list[int | None]], list[list[int]]]:
    shape = Puzzle(columns, rows, ())
    around = [[shape.neighbour(cell, (side + turn) % 4) for side in SIDES] for cell in range(columns * rows)]
    return around, [[GREY if other is None else 1 for other in others] for others in around]


class Layout:
    """The turned board: each cell's neighbours, its outline of grey sides, and the edges of its clue."""

    def __init__(self, puzzle: Puzzle, turn: int) -> None:
        self.around, self.outlines = _grid(puzzle.columns, puzzle.rows, turn)
        self.clues = {puzzle.cell(clue): turned(puzzle.edges(clue), turn) for clue in puzzle.clues}

    def _facing(self, cell: int, side: int, other: int) -> Kind:
        """The kind of a placed tile's half-edge, while the `other` cell across it is empty."""
        rim, bound, _ = kind_of(self.outlines[cell], side, faces_inner_cell=GREY not in self.outlines[other])
        return Kind(rim, bound, frontier=cell not in self.clues and (rim or bound))

    def clue_labels(self, cell: int, census: Census) -> Sides:
        """Count the clues' half-edges that face an empty cell, and return their labels."""
        return tuple(
            census.add(self.clues[other][side ^ 2], self._facing(other, side ^ 2, cell))
            if other in self.clues
            else 0
            for side, other in enumerate(self.around[cell])
        )

    def slots(self, cells: list[int]) -> dict[int, list[int]]:
        """A slot for each join between empty cells, which is free again once the join is made."""
        slots = {cell: [0] * 4 for cell in cells}
        taken: set[int] = set()
        for cell in cells:
            taken -= set(slots[cell])
            for side in (EAST, WEST, SOUTH):
                if (other := self.around[cell][side]) in slots and not slots[cell][side]:
                    taken.add(slot := next(slot for slot in count(1) if slot not in taken))
                    slots[cell][side] = slots[other][side ^ 2] = slot
        return slots

    def steps(
        self,
        cells: list[int],
        reflect_from: int,
        fixed: dict[int, Sides],
        slots: dict[int, list[int]],
        units: dict[Kind, int],
    ) -> tuple[tuple[Step, ...], Across]:
        depths: dict[int | None, int] = {cell: depth for depth, cell in enumerate(cells)}
        steps, across = [], []
        for depth, cell in enumerate(cells):
            seen: Callable[[Sequence[int]], Sides] = reflected if depth >= reflect_from else tuple
            shape = sum((colour == GREY) << side for side, colour in enumerate(seen(self.outlines[cell])))
            steps.append(
                Step(cell, shape, *map(seen, (fixed[cell], slots[cell], *self._changes(cell, depths, units))))
            )
            across.append(seen([depths.get(other, -1) for other in self.around[cell]]))
        return tuple(steps), across

    def _changes(
        self, cell: int, depths: dict[int | None, int], units: dict[Kind, int]
    ) -> tuple[Sides, Sides]:
        """A step's `spent` and `met`."""
        spent, met = [0] * 4, [0] * 4
        for side, other in enumerate(self.around[cell]):
            if other is None:
                continue
            spent[side] = -units[kind_of(self.outlines[cell], side)]
            if other in self.clues or depths[other] < depths[cell]:
                met[side] = -units[self._facing(other, side ^ 2, cell)]
            else:
                spent[side] += units[self._facing(cell, side, other)]
        return tuple(spent), tuple(met)

    def full_score(self) -> int:
        clues = self.clues
        return sum(
            cell not in clues or other not in clues or clues[cell][side] == clues[other][side ^ 2]
            for cell, others in enumerate(self.around)
            for side in (EAST, SOUTH)
            if (other := others[side]) is not None
        )
