"""`x y turns` for each tile, in the tile file's order, as in Brendan Owen's benchmarks."""

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, readings
from e2par.formats.table import table_of_width

_USUAL = Convention(zero_based=True, clockwise=True, bottom_up=True)


def read(request: Request) -> list[Reading]:
    table = table_of_width(request.source, request.what, 3)
    if not table or table.header({"tile"}, len(table.rows[-1].cells)):
        return []
    rows, _ = table.uncounted().shapeless(request.puzzle).named(("column", "row", "rotation"))
    if len(rows) != len(request.puzzle.tiles):  # with a line lost, every later tile would be the wrong one
        return []
    entries = [
        Entry(line, tile, (x, y), turns) for tile, (line, (x, y, turns)) in enumerate(rows, 1) if x >= 0
    ]
    return readings(request, entries, _USUAL, ("zero_based", "clockwise", "row_first"))
