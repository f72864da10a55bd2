"""`cell tile turns`, with the cells numbered along the rows."""

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import COUNTING, Reading, Request, readings
from e2par.formats.table import table_of_width


def read(request: Request) -> list[Reading]:
    table = table_of_width(request.source, request.what, 3)
    if not table or table.header({"column", "row"}, len(table.rows[-1].cells)):
        return []
    rows, _ = table.uncounted().shapeless(request.puzzle).named(("cell", "tile", "rotation"))
    entries = [Entry(line, tile, (cell,), turns) for line, (cell, tile, turns) in rows]
    return readings(request, entries, Convention(zero_based=True, clockwise=True), COUNTING)
