"""Fill orders: the sequence in which cells are searched."""

from collections.abc import Iterator, Sequence

from e2par.errors import InputError
from e2par.puzzle.model import SIDES, Puzzle

SCANS = tuple(
    lines + start
    for lines in ("rows", "columns")
    for start in ("", "-top-right", "-bottom-left", "-bottom-right")
)
"""Row by row or column by column, from each corner. A plain name starts at the top left."""

BAND = "+band"


def scan(puzzle: Puzzle, name: str) -> tuple[int, ...]:
    """Every cell of the board, in the order of one of SCANS."""
    columns = range(puzzle.columns)[:: -1 if "right" in name else 1]
    rows = range(puzzle.rows)[:: -1 if "bottom" in name else 1]
    if name.startswith("rows"):
        return tuple(row * puzzle.columns + column for row in rows for column in columns)
    return tuple(row * puzzle.columns + column for column in columns for row in rows)


def _lines(puzzle: Puzzle, name: str) -> list[tuple[int, ...]]:
    cells, length = scan(puzzle, name), puzzle.columns if name.startswith("rows") else puzzle.rows
    return [cells[first : first + length] for first in range(0, len(cells), length)]


def named_order(puzzle: Puzzle, name: str) -> tuple[int, ...] | None:
    """One of SCANS. After it, "+band4" fills its first 4 lines crosswise, as one band."""
    base, banded, size = name.partition(BAND)
    if base not in SCANS or (banded and not size.isdecimal()):
        return None
    lines, band = _lines(puzzle, base), int(size or 0)
    return tuple(cell for line in (*zip(*lines[:band], strict=True), *lines[band:]) for cell in line)


def band_for(puzzle: Puzzle, name: str) -> int:
    """The lines of a scan that hold its early clues and all their neighbours, or 0."""
    lines, given = _lines(puzzle, name), {puzzle.cell(clue) for clue in puzzle.clues}
    early = [at for at, line in enumerate(lines[: len(lines) // 3]) if given.intersection(line)]
    return early[-1] + 2 if early else 0


def searched(puzzle: Puzzle, cells: Sequence[int]) -> list[int]:
    """The cells of an order that hold no clue."""
    given = {puzzle.cell(clue) for clue in puzzle.clues}
    return [cell for cell in cells if cell not in given]


def last_lines(puzzle: Puzzle, cells: Sequence[int]) -> list[tuple[int, ...]]:
    """The most rows or columns of a scan, clues included, whose searched cells are the last of these."""

    def tail(name: str) -> list[tuple[int, ...]]:
        lines, end = _lines(puzzle, name), len(cells)
        for at in reversed(range(len(lines))):
            own = searched(puzzle, lines[at])
            if own != list(cells[end - len(own) : end]):
                return lines[at + 1 :]
            end -= len(own)
        return lines

    return max(map(tail, SCANS), key=lambda lines: sum(map(len, lines)))


def check_order(puzzle: Puzzle, cells: Sequence[int]) -> None:
    for _, cause in order_faults(puzzle, cells):
        raise InputError(cause)


def order_faults(puzzle: Puzzle, cells: Sequence[int]) -> Iterator[tuple[int, str]]:
    """Each cell that an order misses or repeats, or that meets three searched neighbours, with the cause.

    Tiles are looked up by two colours at most. That rules out frame-first and spiral orders, whose trees are
    by theory at least 1e5 times larger on the official tiles.
    """

    def fault(cell: int, cause: str) -> tuple[int, str]:
        return cell, f"column {cell % puzzle.columns + 1}, row {cell // puzzle.columns + 1} {cause}"

    filled: set[int] = set()
    for cell in searched(puzzle, cells):
        if cell in filled:
            yield fault(cell, "comes twice in the order")
        met = sum(puzzle.neighbour(cell, side) in filled for side in SIDES)
        if met > 2:
            yield fault(cell, f"meets {met} neighbours that were searched before it; the limit is 2")
        filled.add(cell)
    for cell in searched(puzzle, range(len(puzzle.tiles))):
        if cell not in filled:
            yield fault(cell, "is missing from the order")
