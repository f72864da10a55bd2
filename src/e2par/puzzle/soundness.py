"""Cheap conditions that every solvable puzzle meets."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Integral
from reprlib import repr as shown
from typing import NamedTuple

from e2par.errors import InputError
from e2par.puzzle.model import GREY, MAX_COLOURS, MAX_TILES, SIDES, Board, Clue, Puzzle, fours
from e2par.puzzle.tiles import KINDS, colour_counts, kind, kind_counts, rim_counts

SIDE_NAMES = ("north", "east", "south", "west")


class Fault(NamedTuple):
    """What is wrong, and the tile number or the index of the clue to blame, where there is one."""

    cause: str
    tile: int | None = None
    clue: int | None = None


def validate(puzzle: Puzzle) -> None:
    """Raise InputError if the puzzle is past a limit, plainly unsolvable, or has clues that cannot hold."""
    check_form(puzzle)
    for faults in (tile_faults, clue_faults):
        for fault in faults(puzzle):
            raise InputError(fault.cause)


def check_form(puzzle: object) -> None:
    """Raise InputError unless this is a Puzzle within the limits. It may still be unsolvable."""
    if not isinstance(puzzle, Puzzle):
        raise InputError(f"expected a Puzzle, such as load_puzzle returns, not {shown(puzzle)}")
    if "well_formed" not in vars(puzzle):  # a Puzzle cannot change, and every find is checked against it
        check_shape(puzzle.columns, puzzle.rows)
        for fault in form_faults(puzzle):
            raise InputError(fault.cause)
        as_board(puzzle.clues)
        vars(puzzle)["well_formed"] = True


def as_board(board: object) -> Board:
    """Any sequence of four whole numbers each, as Clues. Raises InputError for anything else."""
    clues = fours(board, Clue)
    if not isinstance(clues, tuple):
        raise InputError(f"expected a sequence of Clues, not {shown(board)}")
    for clue in clues:
        if not (isinstance(clue, Clue) and _whole(clue, 4)):
            raise InputError(f"a clue must be a Clue of four whole numbers, not {shown(clue)}")
    return clues


def pinned(puzzle: Puzzle, board: Board) -> Puzzle:
    """The puzzle with a board's tiles as further clues. Refused unless they fit each other and its own."""
    extended = replace(puzzle, clues=(*puzzle.clues, *(clue for clue in board if clue not in puzzle.clues)))
    for fault in clue_faults(extended):
        good = board.index(extended.clues[fault.clue or 0])
        raise InputError(f"only the board's first {good} tiles can be clues: {fault.cause}")
    return extended


def check_shape(columns: int, rows: int) -> None:
    if not _whole((columns, rows), 2) or min(columns, rows) < 2 or columns * rows > MAX_TILES:
        raise InputError(f"a board is 2x2 or larger, with at most {MAX_TILES} tiles: not {columns}x{rows}")


def form_faults(puzzle: Puzzle) -> Iterator[Fault]:
    """What keeps the tiles from being a puzzle at all. The other checks assume that there is none."""
    cells = puzzle.columns * puzzle.rows
    if not isinstance(puzzle.tiles, tuple):
        yield Fault(f"the tiles must be a sequence of four colours each, not {shown(puzzle.tiles)}")
        return
    if len(puzzle.tiles) != cells:
        yield Fault(f"the {puzzle.columns}x{puzzle.rows} board needs {cells} tiles, not {len(puzzle.tiles)}")
    for number, edges in enumerate(puzzle.tiles, 1):
        if not _whole(edges, 4):
            yield Fault(f"tile {number} must be a tuple of four colours, not {shown(edges)}", number)
            return
        if wrong := [colour for colour in edges if not 0 <= colour <= 255]:
            yield Fault(f"tile {number} has colour {wrong[0]}; colours run from 0 to 255", number)
    if (colours := len(colour_counts(puzzle.tiles))) > MAX_COLOURS:
        yield Fault(f"the tiles have {colours} colours; the limit is {MAX_COLOURS}")


def tile_faults(puzzle: Puzzle) -> Iterator[Fault]:
    """Proofs that the tiles have no solution."""
    kinds = [kind(edges) for edges in puzzle.tiles]
    have, need = Counter(kinds), kind_counts(puzzle.columns, puzzle.rows)
    if None in have:
        yield Fault(
            f"unsolvable: tile {kinds.index(None) + 1} has grey on opposite sides, so it fits no cell"
        )
    elif have != need:
        needed, present = (
            listed(f"{counts[name]} {name}" for name in KINDS[::-1]) for counts in (need, have)
        )
        shape = f"{puzzle.columns}x{puzzle.rows}"
        yield Fault(f"unsolvable: the {shape} board needs {needed} tiles, but there are {present}")

    counts = colour_counts(puzzle.tiles)
    if odd := sorted(colour for colour, count in counts.items() if count % 2):
        subject = f"colours {listed(odd)} are" if len(odd) > 1 else f"colour {odd[0]} is"
        times = listed(counts[colour] for colour in odd)
        yield Fault(f"unsolvable: {subject} on an odd number of sides ({times})")
    clockwise, anticlockwise = rim_counts(puzzle.tiles)
    if clockwise != anticlockwise:
        colour = min((clockwise - anticlockwise) + (anticlockwise - clockwise))
        yield Fault(
            f"unsolvable: the rim is unbalanced: colour {colour} faces clockwise on {clockwise[colour]} "
            f"tiles and anticlockwise on {anticlockwise[colour]}"
        )


def clue_faults(puzzle: Puzzle, *, joins: bool = True) -> Iterator[Fault]:
    """Clues that leave the board, repeat, contradict the border or, with `joins`, each other."""
    on_cell: dict[int, Clue] = {}
    for index, clue in enumerate(puzzle.clues):
        if cause := range_fault(puzzle, clue) or _conflict(puzzle, clue, on_cell, joins):
            yield Fault(cause, clue=index)
        else:
            on_cell[puzzle.cell(clue)] = clue


def range_fault(puzzle: Puzzle, clue: Clue) -> str | None:
    """Why a clue names no tile, cell or rotation of this puzzle, if it does not."""
    if not 1 <= clue.tile <= len(puzzle.tiles):
        return f"there is no tile {clue.tile}: the tiles are 1 to {len(puzzle.tiles)}"
    if not (1 <= clue.column <= puzzle.columns and 1 <= clue.row <= puzzle.rows):
        return f"{placing(clue)} is off the {puzzle.columns}x{puzzle.rows} board"
    if not 0 <= clue.rotation <= 3:
        return f"{placing(clue)} has rotation {clue.rotation}; rotations are 0 to 3"
    return None


def _conflict(puzzle: Puzzle, clue: Clue, on_cell: dict[int, Clue], joins: bool) -> str | None:
    cell = puzzle.cell(clue)
    for other in on_cell.values():
        if other.tile == clue.tile:
            return f"{placing(clue)} repeats a clue: it is already at column {other.column}, row {other.row}"
    if cell in on_cell:
        return f"{placing(clue)} is on the same cell as tile {on_cell[cell].tile}"
    for side, colour in zip(SIDES, puzzle.edges(clue), strict=True):
        beside = puzzle.neighbour(cell, side)
        if (beside is None) != (colour == GREY):
            wrong = "grey, but faces inwards" if colour == GREY else "not grey, but faces the outside"
            return f"{placing(clue)} contradicts the border: its {SIDE_NAMES[side]} side is {wrong}"
        if joins and beside in on_cell and (met := puzzle.edges(on_cell[beside])[(side + 2) % 4]) != colour:
            return f"{placing(clue)} contradicts {placing(on_cell[beside])}: colour {colour} meets {met}"
    return None


def placing(clue: Clue) -> str:
    return f"tile {clue.tile} at column {clue.column}, row {clue.row}"


def listed(items: Iterable[object]) -> str:
    """1, 2 and 3."""
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def _whole(values: object, count: int) -> bool:
    return isinstance(values, tuple) and len(values) == count and all(isinstance(v, Integral) for v in values)
