"""Tiles, clues, boards and puzzles."""

from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from operator import index
from typing import Any, NamedTuple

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


def fours(items: Any, kind: type[tuple[Any, ...]]) -> Any:
    """Tiles or clues as tuples of ints, from any sequences of whole numbers, such as lists or numpy's arrays.

    What is not four whole numbers is left as it is, for `puzzle.soundness` to name.
    """
    if type(items) is tuple and set(map(type, items)) <= {kind} and set(map(type, chain(*items))) <= {int}:
        return items

    def one(item: Any) -> Any:
        with suppress(TypeError):
            if len(item) == 4 and not isinstance(item, (bytes, Set, Mapping)):
                return tuple.__new__(kind, map(index, item))
        return item

    try:
        return items if isinstance(items, (str, bytes, Mapping)) else tuple(map(one, items))
    except TypeError:
        return items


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
    # Where the clues came from, which matters only to a later search that takes them over.
    clues_chosen: bool = field(default=False, compare=False)  # by the user, so no default adds to them
    borrowed: Board = field(default=(), compare=False)  # the clues that are only a starting board's tiles
    borrowed_known: bool = field(default=True, compare=False)  # runs of formats 1 and 2 did not note them

    def __repr__(self) -> str:
        return f"<Puzzle {self.name!r} {self.columns}x{self.rows} clues={len(self.clues)}>"

    def __post_init__(self) -> None:
        plain = {"tiles": fours(self.tiles, tuple), "clues": fours(self.clues, Clue)}
        plain["borrowed"] = fours(self.borrowed, Clue)
        with suppress(TypeError):
            plain |= {"columns": index(self.columns), "rows": index(self.rows)}
        self.__dict__.update(plain)

    @property
    def real_clues(self) -> Board:
        return tuple(clue for clue in self.clues if clue not in self.borrowed)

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


def clues_json(puzzle: Puzzle) -> list[dict[str, int]]:
    return [clue._asdict() for clue in puzzle.clues]
