"""The baseline: a backtracker as public solvers write it, one board at a time, row by row.

It shares no plan with the batched search, so it also checks that search's counts.
"""

from collections import defaultdict

from e2par.bench._classic import Walk
from e2par.puzzle.model import GREY, SIDES, SOUTH, Puzzle, turned

_Demands = tuple[int | None, ...]  # by side: the border's or a clue's colour, or None beside a searched cell


def classic_search(puzzle: Puzzle) -> Walk:
    """The search of a puzzle whose clues agree with each other."""
    given = {puzzle.cell(clue): puzzle.edges(clue) for clue in puzzle.clues}
    cells = [cell for cell in range(len(puzzle.tiles)) if cell not in given]
    depths: dict[int | None, int] = {cell: depth for depth, cell in enumerate(cells)}
    dense = {c: i for i, c in enumerate(sorted({GREY}.union(*puzzle.tiles)))}
    free = sorted(set(range(len(puzzle.tiles))) - {clue.tile - 1 for clue in puzzle.clues})
    orientations = [(tile, turned(puzzle.tiles[tile], turn)) for tile in free for turn in range(4)]

    def demand(cell: int, side: int) -> int | None:
        other = puzzle.neighbour(cell, side)
        return GREY if other is None else given[other][side ^ 2] if other in given else None

    def table(demands: _Demands) -> dict[int, list[tuple[int, int, int]]]:
        buckets = defaultdict(list)
        for tile, edges in orientations:
            pairs = list(zip(edges, demands, strict=True))
            if all(colour != GREY if want is None else colour == want for colour, want in pairs):
                north, east, south, west = (dense[colour] if want is None else 0 for colour, want in pairs)
                buckets[north * len(dense) + west].append((tile, east, south))
        return buckets

    numbers: dict[_Demands, int] = {}
    steps = [
        (
            numbers.setdefault(tuple(demand(cell, side) for side in SIDES), len(numbers)),
            depths.get(puzzle.neighbour(cell, SOUTH)),
        )
        for cell in cells
    ]
    return Walk([table(demands) for demands in numbers], steps, len(dense))
