"""`tile turns` for each cell, along the rows."""

from dataclasses import replace

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, readings
from e2par.formats.table import table_of_width

_USUAL = Convention(zero_based=True, tiles_from=0, clockwise=True)


def read(request: Request) -> list[Reading]:
    puzzle, table = request.puzzle, table_of_width(request.source, request.what, 2)
    if not table:
        return []
    table = table.uncounted()
    top, *below = table.rows
    # A shape such as "4 3" could be a tile and its turns.
    if below and (len(top.filled) == 1 or table.values(top)[1] > 3 or len(below) == len(puzzle.tiles)):
        table.confirm_shape(top, puzzle)
        table = replace(table, rows=below)
    rows, _ = table.named(("tile", "rotation"))
    if len(rows) < len(puzzle.tiles):
        request.source.note(f"the list stops after {len(rows)} cells")
    entries = [
        Entry(line, tile, (cell,), turns) for cell, (line, (tile, turns)) in enumerate(rows) if tile >= 0
    ]
    return readings(request, entries, _USUAL, ("tiles_from", "clockwise"), gaps=True)
