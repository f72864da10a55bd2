"""The ways to put the four corner tiles on the four corners."""

from dataclasses import dataclass
from itertools import permutations

from e2par.puzzle.model import GREY, SIDES, Clue, Puzzle, turned


@dataclass(frozen=True)
class CornerPlacement:
    id: int
    tiles: tuple[int, ...]  # top left, top right, bottom left, bottom right
    clues: tuple[Clue, ...]  # the corners that the puzzle's own clues leave open


def corner_cells(puzzle: Puzzle) -> tuple[int, int, int, int]:
    """Top left, top right, bottom left, bottom right."""
    cells = puzzle.columns * puzzle.rows
    return 0, puzzle.columns - 1, cells - puzzle.columns, cells - 1


def corner_tiles(puzzle: Puzzle) -> list[int]:
    return [number for number, edges in enumerate(puzzle.tiles, 1) if edges.count(GREY) == 2]


def on_corner(puzzle: Puzzle, tile: int, cell: int) -> Clue:
    """A corner tile on a corner cell, turned so that its grey sides face out."""
    outside = [puzzle.neighbour(cell, side) is None for side in SIDES]
    rotation = next(r for r in range(4) if [c == GREY for c in turned(puzzle.tiles[tile - 1], r)] == outside)
    return Clue(tile, cell % puzzle.columns + 1, cell // puzzle.columns + 1, rotation)


def corner_placements(puzzle: Puzzle) -> list[CornerPlacement]:
    """The placements that agree with the clues on corners, numbered from 1 in lexicographic order.

    A placement whose tiles clash with a neighbouring clue, or with each other, is listed too.
    """
    cells = corner_cells(puzzle)
    given = {puzzle.cell(clue): clue.tile for clue in puzzle.clues}
    placements: list[CornerPlacement] = []
    for tiles in permutations(corner_tiles(puzzle)):
        pairs = list(zip(tiles, cells, strict=True))
        if all(given.get(cell, tile) == tile for tile, cell in pairs):
            clues = tuple(on_corner(puzzle, tile, cell) for tile, cell in pairs if cell not in given)
            placements.append(CornerPlacement(len(placements) + 1, tiles, clues))
    return placements
