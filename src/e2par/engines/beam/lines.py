"""Cutting a beam's order into **lines**: runs of cells along a row or a column.

The frontier meets each cell of a line on the same side, so the ways to fill it are paths through the labels
that its cells carry on. A **sweep** finds the cheapest by dynamic programming. The cells across the line's
other side are its **shadow**.
"""

from collections.abc import Sequence
from typing import NamedTuple

from e2par.puzzle.model import NORTH, WEST

MAX_LINE = 16
FIRST_LINE = 3  # cells. A batch has only so much room for one root's family, and this line has one root

Across = Sequence[Sequence[int]]
"""For each step and side, the step that fills the cell across it; or -1 for a clue or the outside."""


class Line(NamedTuple):
    first: int  # step
    cells: int
    side: int  # that the frontier meets: north for a row, and west for a column

    @property
    def depths(self) -> range:
        return range(self.first, self.first + self.cells)


def cut_into_lines(across: Across, places: Sequence[tuple[int, ...]]) -> tuple[Line, ...]:
    """`places` has each step's row and column. The last cell is a line by itself, which nothing prunes."""
    lines: list[Line] = []
    first = 0
    while first < len(across):
        options = [Line(first, _length(across, places, first, side), side) for side in (NORTH, WEST)]
        # A lone cell's shadow should be the one that comes next.
        lines.append(max(options, key=lambda line: (line.cells, across[first][line.side ^ 2] == first + 1)))
        first += lines[-1].cells
    return tuple(lines)


def _length(across: Across, places: Sequence[tuple[int, ...]], first: int, side: int) -> int:
    axis, along = (0, WEST) if side == NORTH else (1, NORTH)
    depth = first + 1
    while (
        depth < min(len(across) - 1, first + MAX_LINE if first else FIRST_LINE)
        and places[depth][axis] == places[first][axis]
        and across[depth][along] in (-1, depth - 1)
    ):
        depth += 1
    return depth - first
