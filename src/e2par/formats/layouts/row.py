"""A board on a line, as E555 writes it: a name, a number, each tile's cell, then each tile's turns."""

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, readings
from e2par.formats.table import fields, number, whole
from e2par.puzzle.model import Puzzle

_USUAL = Convention(zero_based=True, bottom_up=True)
_LEFT_OUT = (999, -1)


def on_line(puzzle: Puzzle, text: str) -> bool:
    """Other layouts have lines as long, but none that starts with a name or ends in so many turns."""
    count, values = len(puzzle.tiles), [number(field) for field in fields(text, tabs=True)]
    if values[0] is None:
        return len(values) - values.count(None) > max(count, 8)
    return len(values) == 2 * count + 2 and all(value in range(4) for value in values[-count:])


def read(request: Request) -> list[Reading]:
    source, count = request.source, len(request.puzzle.tiles)
    [(line, text)] = source.lines()
    values = [whole(source, field, line) for field in fields(text, tabs=True)[2:]]
    if len(values) != 2 * count:
        cause = f"expected a name, a number, {count} cells and {count} turns, not {len(values) + 2} fields"
        raise source.error(cause, line)
    entries = [
        Entry(line, tile, (cell,), turns)
        for tile, (cell, turns) in enumerate(zip(values, values[count:], strict=False), 1)
        if cell not in _LEFT_OUT
    ]
    return readings(request, entries, _USUAL, ("zero_based", "clockwise"))
