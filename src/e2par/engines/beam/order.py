"""The order in which a beam fills a puzzle's empty cells.

Breaks come late, when few tiles are left. So a good order has few joins left to make by then, which means
that it keeps the outline of the empty region short, and ends against the border.

The last rows are the **tail**. Its breaks come towards its end, so filling it from the other side finds other
boards. Two such searches find more than one that is twice as wide.
"""

from collections.abc import Iterator
from typing import NamedTuple

from e2par.engines.beam.tuning import Tuning
from e2par.puzzle.model import Puzzle

LEAST_TAIL = 40  # cells, to be filled from both sides. In fewer, both searches find the same boards


class Order(NamedTuple):
    """On the turned board, each of the `cells` comes after its north and west neighbours."""

    turn: int  # anticlockwise quarter turns
    cells: list[int]
    mirrored: list[int]  # the tail again, from east to west; or none

    @property
    def fork(self) -> int:
        """The cells before that tail."""
        return len(self.cells) - len(self.mirrored)


def choose_order(puzzle: Puzzle, tuning: Tuning) -> Order:
    empty = set(range(len(puzzle.tiles))) - {puzzle.cell(clue) for clue in puzzle.clues}
    if not empty:
        return Order(0, [], [])
    around = {cell: [puzzle.neighbour(cell, side) for side in range(4)] for cell in empty}
    rows, columns = (
        range(min(line), max(line) + 1)
        for line in zip(*(divmod(cell, puzzle.columns) for cell in empty), strict=True)
    )
    grid = [[row * puzzle.columns + column for column in columns] for row in rows]
    orders = []
    for turn in range(4):
        width, height = len(grid[0]), len(grid)
        clued = any(not empty.issuperset(row) for row in grid[::-1][: round(tuning.tail * width)])
        usual = round(tuning.head * width), round((tuning.clued_tail if clued else tuning.tail) * width)
        for head, tail in (usual, (0, width)):
            top = max(min(head, height), height - tail, height - width + 1)
            places = list(_sweep(width, height, min(head, height), top))
            cells = [grid[y][x] for x, y in places if grid[y][x] in empty]
            mirrored = [grid[y][~x] for x, y in places if y >= top and grid[y][~x] in empty]
            orders.append(
                Order(turn, cells, mirrored if LEAST_TAIL <= len(mirrored) <= len(cells) / 2 else [])
            )
        grid = [list(row) for row in zip(*grid, strict=True)][::-1]
    return min(orders, key=lambda order: _joins_put_off(order.cells, around, tuning.clue_join))


def _sweep(columns: int, rows: int, head: int, top: int) -> Iterator[tuple[int, int]]:
    """`head` rows column by column, then whole rows, and from row `top` on shrinking Ls."""
    left = 0
    yield from ((x, y) for x in range(columns) for y in range(head))
    yield from ((x, y) for y in range(head, top) for x in range(columns))
    while left < columns and top < rows:
        if columns - left > rows - top:
            yield from ((left, y) for y in range(top, rows))
            left += 1
        else:
            yield from ((x, top) for x in range(left, columns))
            top += 1


def _joins_put_off(cells: list[int], around: dict[int, list[int | None]], clue_join: float) -> float:
    """The joins still to be made, summed over the steps, where a later step counts for more."""
    later: set[int | None] = {None}
    joins = total = 0.0
    for depth in reversed(range(len(cells))):
        joins += sum(
            [1 if other in around else clue_join for other in around[cells[depth]] if other not in later]
        )
        later.add(cells[depth])
        total += joins * min(depth, len(cells) // 2)
    return total
