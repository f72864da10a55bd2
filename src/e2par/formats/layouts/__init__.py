"""The layouts of boards and clue files.

A layout's `read` gives every way in which a file could be read in it: none if the file has another form,
and an InputError if it has this form but is damaged. `formats.inference` chooses among them all.
A new layout is such a function, in a module of this package, and a row of LAYOUTS.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from e2par.errors import InputError
from e2par.formats.conventions import Listed, described
from e2par.formats.e2rs import CLUE_HEADER
from e2par.formats.inference import choose, plausible
from e2par.formats.json_set import read_hints
from e2par.formats.layouts import clues, codes, compass, edges, grid, letters, lists, row, sections
from e2par.formats.readings import Reading, Request
from e2par.puzzle.model import Clue, Puzzle
from e2par.puzzle.soundness import listed


class Layout(NamedTuple):
    title: str
    read: Callable[[Request], list[Reading]]
    holds_clues: bool = True  # whether --clues takes it
    on_line: Callable[[Puzzle, str], bool] | None = None  # if a board takes one line: whether this is one


# By their names for --layout, the most particular forms first: the first to claim a file explains its faults.
LAYOUTS = {
    "json": Layout("JSON hints", read_hints),
    "grid": Layout("a grid of tile/turns", grid.read),
    "sections": Layout("headed lists of placements", sections.read),
    "tile-turns": Layout("a tile and its turns for each cell", lists.tile_turns, holds_clues=False),
    "positions": Layout("a position and turns for each tile", lists.positions, holds_clues=False),
    "cells": Layout("a list of cell, tile and turns", lists.cells),
    "edges": Layout("the edges on each cell", edges.read, holds_clues=False),
    "e2c": Layout("E2C's codes", codes.read, holds_clues=False),
    "clues": Layout("a clue list", clues.read),
    "placements": Layout("a list of position, tile and turns", lists.placements),
    "compass": Layout("a line of tiles and their top sides", compass.read, on_line=compass.on_line),
    "letters": Layout("a link's letters", letters.read, on_line=letters.on_line),
    "row": Layout("a row of each tile's cell, then its turns", row.read, on_line=row.on_line),
}


def read_placed(request: Request, layout: str | None = None) -> Listed:
    """The tiles that a file puts on cells, whatever its layout. The source's notes say what was inferred."""
    puzzle = request.puzzle
    size = f"--size {puzzle.rows}x{puzzle.columns}"
    names = [layout] if layout else _candidates(request)
    try:
        reading = _chosen(request, names)
        other = _sideways(request, names) if reading.faults > reading.support / 4 else None
    except InputError as error:
        if not (other := _sideways(request, names)):
            raise
        if request.as_clues or not other.check.score:
            raise InputError(f"{error}; it would fit with {size}") from None
    if not other:
        return _told(request, reading)
    upright = _told(request, other)
    request.source.note(f"turned the board a quarter to fit the puzzle's shape; {size} keeps it upright")
    return [(line, Clue(t, y, puzzle.rows + 1 - x, (turns + 1) % 4)) for line, (t, x, y, turns) in upright]


def _candidates(request: Request) -> list[str]:
    """The layouts of whole files. `formats.boards` finds the boards that take a line each."""
    if CLUE_HEADER in request.source.text:
        return ["clues"]
    whole = [name for name, layout in LAYOUTS.items() if not layout.on_line]
    return [name for name in whole if LAYOUTS[name].holds_clues or not request.as_clues]


def _sideways(request: Request, names: list[str]) -> Reading | None:
    """A faultless reading with columns and rows exchanged. Tile files give either first, or no shape."""
    puzzle = request.puzzle
    if puzzle.columns == puzzle.rows or CLUE_HEADER in request.source.text:
        return None
    try:
        reading = _chosen(replace(request, puzzle=Puzzle(puzzle.rows, puzzle.columns, puzzle.tiles)), names)
    except InputError:
        return None
    return None if reading.faults else reading


def _chosen(request: Request, names: list[str]) -> Reading:
    found: list[Reading] = []
    damage = None
    formats = listed(names if request.as_clues else [*LAYOUTS, "viewer links"])
    for name in names:
        source = replace(request.source, notes=[], formats=formats)  # each has notes of its own
        try:
            readings = LAYOUTS[name].read(replace(request, source=source))
        except InputError as error:
            damage = damage or (None if found else error)
            continue
        own = [replace(each, settings={"layout": name, **each.settings}) for each in readings]
        if own and name == request.stated.get("layout"):
            return choose(own)
        found += own
    if damage and not (found and plausible(found)):
        raise damage
    return choose(found)


def _told(request: Request, reading: Reading) -> Listed:
    notes = [*reading.request.source.notes]
    unusual = reading.settings.get("tiles_from") == 0 or reading.settings.get("sides", "NESW") != "NESW"
    if unusual or reading.notes or not reading.documented:
        title, how = LAYOUTS[reading.settings["layout"]].title, described(reading.settings)
        notes.append(f"read as {title}, with {how}" if how else f"read as {title}")
    for note in (*notes, *reading.notes):
        request.source.note(note)
    return reading.listed
