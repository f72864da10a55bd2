"""The ways in which tools count cells, tiles and turns, and the flags that state them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from e2par.puzzle.model import Clue, Puzzle

Listed = list[tuple[int, Clue]]  # each with its line; 0 where it has none
ConventionFields = Mapping[str, Any]  # some of them, by name


class Entry(NamedTuple):
    """A tile on a cell, in the numbers that a file uses."""

    line: int
    tile: int
    place: tuple[int, ...]  # two coordinates as written, or a cell's index
    turns: int


class Convention(NamedTuple):
    """What a file's numbers mean. The defaults are those of e2rs's document."""

    zero_based: bool = False
    tiles_from: int = 1
    clockwise: bool = False
    row_first: bool = False
    bottom_up: bool = False
    offset: int = 0  # added to every rotation, where a tile file such as E S W N was read as N E S W

    def clue(self, puzzle: Puzzle, entry: Entry) -> Clue:
        """A number that is out of range stays so."""
        place = [value - (not self.zero_based) for value in entry.place]
        if len(place) == 1:
            row, column = divmod(place[0], puzzle.columns)
        else:
            row, column = place if self.row_first else place[::-1]
        rotation = entry.turns
        if 0 <= rotation <= 3:
            rotation = (self.offset + (-rotation if self.clockwise else rotation)) % 4
        row = puzzle.rows - row if self.bottom_up else row + 1
        return Clue(entry.tile + 1 - self.tiles_from, column + 1, row, rotation)


# For each field that a file may leave open: its flag and its description, when false and when true.
AXES = {
    "zero_based": (("--one-based", "cells from 1"), ("--zero-based", "cells from 0")),
    "tiles_from": (("--tiles-from 0", "tiles from 0"), ("--tiles-from 1", "tiles from 1")),
    "clockwise": (("--anticlockwise", "anticlockwise turns"), ("--clockwise", "clockwise turns")),
    "row_first": (("--column-first", "the column first"), ("--row-first", "the row first")),
    "bottom_up": (("--top-down", ""), ("--bottom-up", "rows from the bottom")),
}


def flag(name: str, value: Any) -> str:
    """The option that states one setting."""
    if name == "offset":
        return "--sides for the tile file"
    return AXES[name][value][0] if name in AXES else f"--{name} {value}"


def flags(settings: ConventionFields) -> str:
    """The options for those settings that depart from e2rs's document."""
    usual = Convention._field_defaults
    return " ".join(
        flag(name, settings[name]) for name in AXES if settings.get(name, usual[name]) != usual[name]
    )


def described(settings: ConventionFields) -> str:
    words = [AXES[name][settings[name]][1] for name in AXES if name in settings]
    if settings.get("sides", "NESW") != "NESW":
        words.append(f"sides {' '.join(settings['sides'])}")
    if settings.get("offset"):
        words.append(f"every turn off by {settings['offset']}, as if the tile file began at another side")
    return ", ".join(filter(None, words))
