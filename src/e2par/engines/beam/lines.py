"""Cutting a beam's order into **lines**: runs of cells along a row or a column.

The frontier meets each cell of a line on the same side, so the ways to fill it are paths through the labels
that its cells carry on. A **sweep** finds the cheapest by dynamic programming. The cells across the line's
other side are its **shadow**. Where the frontier turns a corner, the cells along its other arm are the line's
**flank**.
"""

from collections.abc import Sequence
from typing import NamedTuple

from e2par.puzzle.model import NORTH, WEST

MAX_LINE = 16
FIRST_LINE = 3  # cells. A batch has only so much room for one root's family, and this line has one root

Across = Sequence[Sequence[int]]
"""For each step and side, the step that fills the cell across it; or -1 for a clue or the outside."""


class Link(NamedTuple):
    """A step's part in its line's sweeps. A clue cuts a path in two, and each part starts from any label."""

    chained: bool  # it meets the step before it in the line
    shadow: int  # the step that fills the cell beside it, or -1
    shadow_chained: bool  # that cell meets the shadow before it; or, for the first, a corner of the frontier


class Flank(NamedTuple):
    """Its cells are in the order of their sweep, from the last to be filled."""

    depths: tuple[int, ...]
    chained: tuple[bool, ...]  # whether each meets the one before
    joined: bool  # whether the last is the shadow of the line's first cell


class Line(NamedTuple):
    first: int  # step
    side: int  # that the frontier meets: north for a row, and west for a column
    links: tuple[Link, ...]
    flank: Flank

    @property
    def cells(self) -> int:
        return len(self.links)

    @property
    def depths(self) -> range:
        return range(self.first, self.first + self.cells)


def cut_into_lines(across: Across, places: Sequence[tuple[int, ...]], fork: int) -> tuple[Line, ...]:
    """`places` has each step's row and column, and a line starts at the `fork`.

    The last cell is a line by itself, which nothing prunes.
    """
    lines: list[Line] = []
    first = 0
    while first < len(across):
        stop = min(len(across) - 1, first + MAX_LINE if first else FIRST_LINE)
        stop = min(stop, fork) if first < fork else stop
        lengths = {side: _length(across, places, first, stop, side) for side in (NORTH, WEST)}
        # A lone cell's shadow should be the one that comes next.
        side = max(lengths, key=lambda side: (lengths[side], across[first][side ^ 2] == first + 1))
        depths = range(first, first + lengths[side])
        links = tuple([_link(across, first, side, depth) for depth in depths])
        lines.append(Line(first, side, links, _flank(across, side, depths)))
        first = depths.stop
    return tuple(lines)


def along(side: int) -> int:
    """The side by which a line's cells take a label over, if the frontier meets them on `side`."""
    return NORTH + WEST - side


def _link(across: Across, first: int, side: int, depth: int) -> Link:
    shadow = across[depth][side ^ 2]
    before = across[shadow][along(side)] if shadow >= 0 else -1
    if depth == first:
        return Link(False, shadow, 0 <= before < first)
    return Link(across[depth][along(side)] == depth - 1, shadow, 0 <= before == across[depth - 1][side ^ 2])


def _flank(across: Across, side: int, line: range) -> Flank:
    """The frontier meets them on the side by which the line's cells take a label over."""
    met = along(side)
    depths = [depth for depth in range(line.stop, len(across)) if 0 <= across[depth][met] < line.start]
    depths = depths[:MAX_LINE][::-1]
    chained = [place > 0 and across[depths[place - 1]][side] == depth for place, depth in enumerate(depths)]
    return Flank(tuple(depths), tuple(chained), depths[-1:] == [across[line.start][side ^ 2]])


def _length(across: Across, places: Sequence[tuple[int, ...]], first: int, stop: int, side: int) -> int:
    axis, depth = int(side == WEST), first + 1
    while (
        depth < stop
        and places[depth][axis] == places[first][axis]
        and across[depth][along(side)] in (-1, depth - 1)
    ):
        depth += 1
    return depth - first
