"""Tiles, clues, boards and puzzles."""

from dataclasses import dataclass, field
from typing import NamedTuple

NORTH, EAST, SOUTH, WEST = SIDES = range(4)
GREY = 0
MAX_TILES = 256
MAX_COLOURS = 63  # not counting grey

Edges = tuple[int, int, int, int]
"""A tile's colours: north, east, south, west."""


class Clue(NamedTuple):
    """A tile on a cell. Tile, column and row count from 1; rotation is in anticlockwise quarter turns."""

    tile: int
    column: int
    row: int
    rotation: int


Board = tuple[Clue, ...]
"""The tiles on a full or partial board, clues included, in row order."""


def turned(edges: Edges, rotation: int) -> Edges:
    """The edges after `rotation` anticlockwise quarter turns."""
    return (
        edges[rotation % 4],
        edges[(rotation + 1) % 4],
        edges[(rotation + 2) % 4],
        edges[(rotation + 3) % 4],
    )


def in_row_order(clues: "list[Clue] | Board") -> Board:
    return tuple(sorted(clues, key=lambda clue: (clue.row, clue.column)))


@dataclass(frozen=True)
class Puzzle:
    """A board shape, its tiles as the user's file stores them, and its clues.

    Grey is colour 0. Where a cell is one number, it is its index in row order, from 0.
    """

    columns: int
    rows: int
    tiles: tuple[Edges, ...]
    clues: tuple[Clue, ...] = ()
    name: str = field(default="puzzle", compare=False)

    def __repr__(self) -> str:
        return f"<Puzzle {self.name!r} {self.columns}x{self.rows} clues={len(self.clues)}>"

    def edges(self, clue: Clue) -> Edges:
        """The colours that a tile shows as it lies on the board."""
        return turned(self.tiles[clue.tile - 1], clue.rotation)

    def cell(self, clue: Clue) -> int:
        return (clue.row - 1) * self.columns + clue.column - 1

    def neighbour(self, cell: int, side: int) -> int | None:
        """The cell across one side, or None at the border."""
        row, column = divmod(cell, self.columns)
        row += (side == SOUTH) - (side == NORTH)
        column += (side == EAST) - (side == WEST)
        return row * self.columns + column if 0 <= row < self.rows and 0 <= column < self.columns else None
