"""Settling a tile file's grey, order of sides and shape, by which reading makes a sound puzzle."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from math import isqrt
from typing import NamedTuple

from e2par.errors import InputError
from e2par.formats.e2rs import MIRROR_HEADER
from e2par.formats.source import quoted
from e2par.formats.tile_file import Shape, Sides, TileFile
from e2par.puzzle.model import GREY, MAX_COLOURS, MAX_TILES, Edges, Puzzle
from e2par.puzzle.official import recognise
from e2par.puzzle.soundness import check_shape, clue_faults, listed, tile_faults
from e2par.puzzle.tiles import fitting_shape, kind, kind_counts, rim_counts, shared_colours

# Which sides are opposite can be seen in the tiles. Each of these has a mirror image that cannot.
ORDERS = ("NESW", "NSWE", "NEWS")


class _Reading(NamedTuple):
    grey: int | None
    sides: str
    puzzle: Puzzle
    misfits: int  # tiles of the wrong kind, and colours out of balance round the rim
    shared: int  # colours that lie both along the rim and away from it


def parse_size(size: str | Shape) -> Shape:
    """Columns and rows from `12x6`, or from `16` for a square."""
    if isinstance(size, tuple) and len(size) == 2:
        shape = size
    elif found := re.fullmatch(r"\s*(\d{1,9})(?:\s*[xX\u00d7*, ]\s*(\d{1,9}))?\s*", str(size)):
        shape = int(found[1]), int(found[2] or found[1])
    else:
        raise InputError(f"--size must be columns x rows, such as 12x6, not {quoted(str(size))}")
    check_shape(*shape)
    return shape


def parse_sides(sides: str) -> str:
    letters = re.sub(r"[\s,]", "", sides.upper())
    if sorted(letters) != sorted("NESW"):
        raise InputError(f"--sides must have each of N, E, S and W once, such as NSWE, not {quoted(sides)}")
    return letters


def as_edges(tiles: Sequence[Sides], grey: int | None, sides: str) -> tuple[Edges, ...]:
    """The tiles clockwise from north, with grey as 0. An empty field is always grey."""
    renamed = {colour: colour or GREY for tile in tiles for colour in tile}
    renamed |= {0: _number_for_zero(tiles, grey), grey: GREY}
    n, e, s, w = (sides.index(side) for side in "NESW")
    return tuple((renamed[tile[n]], renamed[tile[e]], renamed[tile[s]], renamed[tile[w]]) for tile in tiles)


def settle(file: TileFile, shape: Shape | None, sides: str | None, grey: int | None) -> Puzzle:
    """The puzzle in a file, given what is already known. If no reading is sound, the nearest one."""
    source = file.source
    orders = [sides] if sides else list(dict.fromkeys([file.sides or "NESW", *ORDERS]))
    greys = _possible_greys(file, shape) if grey is None else [grey]
    readings = [reading for g in greys for order in orders if (reading := _read(file, shape, g, order))]
    if all(reading.misfits for reading in readings) and not _has_frame(file):
        cause = "the set is unframed: no colour makes a grey border with four corners, which e2par needs"
        raise source.error(cause if readings else f"{cause}; or else tiles are missing")
    if not readings:
        raise _no_shape(file)
    best = min(readings, key=lambda reading: reading.misfits)
    rivals = list(dict.fromkeys(reading.grey for reading in readings if reading.misfits == 0))
    if len(rivals) > 1 and best.grey not in (0, None):
        raise source.error(f"grey could be {listed(rivals).replace(' and ', ' or ')}; say which with --grey")
    if not sides:
        best = _settle_sides(file, [reading for reading in readings if reading.grey == best.grey])

    if not shape:
        _confirm_shape(file, best)
        best = best._replace(puzzle=_way_round(file, best.puzzle))
        columns, rows = best.puzzle.columns, best.puzzle.rows
        source.note(
            f"no shape line, so {columns}x{rows}" + f" (not --size {rows}x{columns})" * (columns != rows)
        )
    blanks = [line for line, tile in zip(file.lines, file.tiles, strict=True) if None in tile]
    if blanks and best.grey is not None and best.misfits:
        raise source.error("a field is empty", min(blanks))
    if blanks:
        source.note("empty fields are grey")
    if grey is None and best.grey:
        all_ones = file.binary and best.grey & (best.grey + 1) == 0
        source.note(f"grey is {'the word of all ones' if all_ones else best.grey}")
    if best.grey != 0 and any(0 in tile for tile in file.tiles):
        source.note(f"colour 0 is renumbered {_number_for_zero(file.tiles, best.grey)}")
    return best.puzzle


def _number_for_zero(tiles: Sequence[Sides], grey: int | None) -> int:
    if grey is not None and 0 <= grey <= 255:
        return grey
    used = {colour for tile in tiles for colour in tile}
    return next(colour for colour in count(1) if colour not in used)


def _possible_greys(file: TileFile, shape: Shape | None) -> list[int | None]:
    """0, empty fields, any value that is on as many sides as a border has, and a last resort."""
    counts = Counter(colour for tile in file.tiles for colour in tile)
    values = sorted(colour for colour in counts if colour is not None)
    if len(values) > MAX_COLOURS + 1:
        raise file.source.error(f"the tiles have {len(values) - 1} colours; the limit is {MAX_COLOURS}")
    fitting = [
        colour
        for colour in values
        if (counts[colour] == 2 * sum(shape) if shape else fitting_shape(len(file.tiles), counts[colour]))
    ]
    usual: list[int | None] = [colour for colour in (0, None) if colour in counts]
    return list(dict.fromkeys([*(usual or [0]), *fitting, *values[-1:], *values[:1]]))


def _read(file: TileFile, shape: Shape | None, grey: int | None, sides: str) -> _Reading | None:
    tiles = as_edges(file.tiles, grey, sides)
    side = isqrt(len(tiles))
    shape = shape or fitting_shape(len(tiles), sum(edges.count(GREY) for edges in tiles))
    shape = shape or ((side, side) if side * side == len(tiles) > 1 else None)
    if not shape:
        return None
    have, need = Counter(map(kind, tiles)), kind_counts(*shape)
    clockwise, anticlockwise = rim_counts(tiles)
    misfits = ((have - need) + (need - have) + (clockwise - anticlockwise)).total()
    if misfits and not any(edges.count(GREY) == 2 for edges in tiles):
        misfits += len(tiles)
    return _Reading(grey, sides, Puzzle(*shape, tiles), misfits, shared_colours(tiles))


def _has_frame(file: TileFile) -> bool:
    """Whether some colour lies as a border would, give or take a few mistyped or missing tiles."""
    total = len(file.tiles)
    for grey, sides in Counter(colour for tile in file.tiles for colour in tile).items():
        for order in ORDERS if sides * sides >= 6 * total else ():  # a square's border has 4 * sqrt(total)
            tiles = as_edges(file.tiles, grey, order)
            kinds = Counter(map(kind, tiles))
            clockwise, anticlockwise = rim_counts(tiles)
            flaws = abs(kinds["corner"] - 4) + kinds[None] + (clockwise - anticlockwise).total()
            if flaws <= 2 + total // 64 or (
                kinds["corner"] and not kinds[None] and shared_colours(tiles) == 0
            ):
                return True
    return False


def _settle_sides(file: TileFile, readings: list[_Reading]) -> _Reading:
    """The order that the file names, or N E S W, unless the tiles speak clearly for another."""
    source, default = file.source, readings[0]
    best = min(readings, key=lambda reading: (reading.misfits, reading.shared))
    if default.misfits == 0 and best is not default:
        # Both are sound, but only the other keeps the frame's colours to the frame, as real puzzles do.
        if best.shared == 0 and not (file.shape or file.sides or file.e2c):
            raise source.error(f"the sides could be NESW or {best.sides}; say which with --sides")
        if best.shared == 0:
            source.note(f"read the sides as {default.sides}, though --sides {best.sides} fits too")
        best = default
    # A mistyped tile can make another order look better by chance.
    if best.shared >= default.shared and (best.misfits or len(file.tiles) < 25):
        if default.misfits and not any(tile_faults(best.puzzle)):
            source.hint = f"; or, if the sides run {' '.join(best.sides)}, give --sides {best.sides}"
        best = default

    official = recognise(best.puzzle) if best.misfits == 0 else None
    if official and official.mirrored and not (file.e2c or MIRROR_HEADER in source.text):
        sides = best.sides.translate(str.maketrans("EW", "WE"))
        tiles = as_edges(file.tiles, best.grey, sides)
        mirror = f"--sides {best.sides} gives the mirror image"
        source.note(f"the sides run {' '.join(sides)}, as the official set shows ({mirror})")
        return best._replace(sides=sides, puzzle=replace(best.puzzle, tiles=tiles))
    if best is not default and not official and best.sides != "NESW":
        mirror = best.sides.translate(str.maketrans("EW", "WE"))
        if best.sides == "NEWS":
            raise source.error(f"the sides run neither NESW nor NSWE; give --sides NEWS or --sides {mirror}")
        source.note(f"the sides run {' '.join(best.sides)} (--sides {mirror} gives the mirror image)")
    elif best.sides != "NESW" or best is not default:
        source.note(f"the sides run {' '.join(best.sides)}")
    return best


def _confirm_shape(file: TileFile, reading: _Reading) -> None:
    """A square that has lost an inner tile has the tiles of a board one wider and one lower."""
    columns, rows, tiles = reading.puzzle.columns, reading.puzzle.rows, reading.puzzle.tiles
    if reading.misfits and columns != rows and reading.grey != 0:
        raise _no_shape(file)
    fault = next(tile_faults(reading.puzzle), None)
    if columns == rows + 2 and (fault or len(tiles) == MAX_TILES - 1):
        cause = (
            f"as {columns}x{rows} they are {fault.cause}"
            if fault
            else f"or else give --size {columns}x{rows}"
        )
        raise file.source.error(f"{len(tiles)} tiles are one short of a {rows + 1}x{rows + 1} board; {cause}")
    if columns == rows + 2:
        file.source.note(f"one more tile would make a {rows + 1}x{rows + 1} board")


def _way_round(file: TileFile, wide: Puzzle) -> Puzzle:
    """The tiles of an oblong board do not say which length is the columns, but its clues depend on it."""
    if not (file.clues and file.convention) or wide.columns == wide.rows:
        return wide
    fitting = []
    for puzzle in (wide, replace(wide, columns=wide.rows, rows=wide.columns)):
        clues = tuple(file.convention.clue(puzzle, entry) for entry in file.clues)
        fitting += [] if any(clue_faults(replace(puzzle, clues=clues))) else [puzzle]
    if len(fitting) > 1:
        sizes = " or ".join(f"--size {each.columns}x{each.rows}" for each in fitting)
        raise file.source.error(f"the clues fit the board either way round; give {sizes}, the columns first")
    return fitting[0] if fitting else wide


def _no_shape(file: TileFile) -> InputError:
    greys = Counter(sum(not colour for colour in tile) for tile in file.tiles)
    return file.source.error(
        f"no board takes these {len(file.tiles)} tiles ({greys[2]} corner, {greys[1]} edge and {greys[0]} "
        "inner): one is missing, spare or mistyped; if the first lines are a header, give --skip-lines"
    )
