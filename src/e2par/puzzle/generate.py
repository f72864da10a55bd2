"""Solvable puzzles from a seed: colour the joins of a board, cut it up and shuffle."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache
from math import ceil, sqrt
from typing import TypeVar

from e2par.errors import InputError
from e2par.puzzle.model import EAST, GREY, MAX_COLOURS, SOUTH, Board, Clue, Edges, Puzzle, turned
from e2par.puzzle.soundness import check_shape
from e2par.puzzle.tiles import upright

T = TypeVar("T")
OFFICIAL_CELLS = ((3, 3), (14, 3), (8, 9), (3, 14), (14, 14))
_SWAPS = 60  # tries at removing identical tiles; with few colours some must stay

_Join = tuple[int, int]  # a cell, and its east or south side


class _Dice:
    """Draws built on `random()` alone, the one stream that Python keeps the same in every version."""

    def __init__(self, seed: int) -> None:
        self._next = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self._next() * limit)

    def shuffled(self, items: list[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())


def generate(
    columns: int,
    rows: int,
    *,
    seed: int = 0,
    frame_colours: int | None = None,
    inner_colours: int | None = None,
    clues: int = 0,
) -> tuple[Puzzle, Board]:
    """A puzzle and one of its solutions.

    Colours are spread evenly over the joins, so a board with too few joins uses fewer than were asked
    for. The defaults scale Eternity II's 5 and 17. Clues take inner cells first, and corners last.
    """
    check_shape(columns, rows)
    count = columns * rows
    frame = max(2, ceil(sqrt(count) * 5 / 16)) if frame_colours is None else frame_colours
    inner = round(sqrt(count) * 17 / 16) if inner_colours is None else inner_colours
    if frame < 1 or inner < (0 if count == 4 else 1) or frame + inner > MAX_COLOURS:
        raise InputError(f"frame and inner colours must be at least 1 each, and at most {MAX_COLOURS} in all")
    if not 0 <= clues <= count:
        raise InputError(f"a {columns}x{rows} board takes 0 to {count} clues, not {clues}")
    if seed < 0:
        raise InputError(f"the seed must not be negative: {seed}")

    dice = _Dice(seed)
    laid = _coloured_board(Puzzle(columns, rows, ()), frame, inner, dice)
    numbers = dice.shuffled(list(range(1, count + 1)))
    solution = tuple(
        Clue(numbers[cell], cell % columns + 1, cell // columns + 1, dice.below(4)) for cell in range(count)
    )
    stored = {clue.tile: turned(edges, -clue.rotation) for clue, edges in zip(solution, laid, strict=True)}
    given = sorted(dice.shuffled(list(range(count))), key=lambda cell: laid[cell].count(GREY))[:clues]
    tiles = tuple(stored[number] for number in sorted(stored))
    name = f"generated-{columns}x{rows}-seed-{seed}"
    return Puzzle(columns, rows, tiles, tuple(solution[cell] for cell in sorted(given)), name), solution


@cache
def stand_in() -> Puzzle:
    """A solvable 16x16 with Eternity II's colour counts, corners 1 to 4 and five clues on its cells."""
    puzzle, solution = generate(16, 16, seed=2007, frame_colours=5, inner_colours=17)
    by_kind = sorted(range(1, 257), key=lambda tile: -puzzle.tiles[tile - 1].count(GREY))
    given = [clue for clue in solution if (clue.column, clue.row) in OFFICIAL_CELLS]
    return replace(
        puzzle,
        tiles=tuple(puzzle.tiles[tile - 1] for tile in by_kind),
        clues=tuple(clue._replace(tile=by_kind.index(clue.tile) + 1) for clue in given),
        name="stand-in",
    )


def _coloured_board(shape: Puzzle, frame: int, inner: int, dice: _Dice) -> list[Edges]:
    """The edges on each cell of a solved board, with as few identical tiles as some swaps can leave."""
    cells = [[GREY] * 4 for _ in range(shape.columns * shape.rows)]
    rim: list[_Join] = []
    inside: list[_Join] = []
    for cell in range(len(cells)):
        for side in (EAST, SOUTH):
            if shape.neighbour(cell, side) is not None:
                on_rim = None in (shape.neighbour(cell, side - 1), shape.neighbour(cell, side + 1))
                (rim if on_rim else inside).append((cell, side))

    def far_cell(join: _Join) -> int:
        return join[0] + (1 if join[1] == EAST else shape.columns)

    def paint(join: _Join, colour: int) -> None:
        cells[join[0]][join[1]] = cells[far_cell(join)][(join[1] + 2) % 4] = colour

    def swap(one: _Join, other: _Join) -> None:
        colour = cells[one[0]][one[1]]
        paint(one, cells[other[0]][other[1]])
        paint(other, colour)

    def laid() -> list[Edges]:
        return [(north, east, south, west) for north, east, south, west in cells]

    def repeats() -> set[int]:
        """The cells whose tile has a twin, or looks the same when turned."""
        kinds = [upright(edges) for edges in laid()]
        counts = Counter(kinds)
        return {cell for cell, kind in enumerate(kinds) if counts[kind] > 1 or kind[:2] == kind[2:]}

    for joins, first, colours in ((rim, 1, frame), (inside, 1 + min(frame, len(rim)), inner)):
        for index, join in enumerate(dice.shuffled(joins)):
            paint(join, first + index % colours)
    bad = repeats()
    for _ in range(_SWAPS):
        if not bad:
            break
        suspects = [join for join in rim + inside if join[0] in bad or far_cell(join) in bad]
        one = suspects[dice.below(len(suspects))]
        peers = rim if one in rim else inside
        other = peers[dice.below(len(peers))]
        swap(one, other)
        if len(after := repeats()) <= len(bad):
            bad = after
        else:
            swap(one, other)
    return laid()
