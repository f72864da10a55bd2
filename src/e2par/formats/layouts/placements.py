"""`row,column,tile,turns`, as edge_puzzle writes boards and hints."""

from e2par.formats.conventions import Convention, Entry
from e2par.formats.layouts.clues import ROLES
from e2par.formats.readings import COUNTING, Reading, Request, readings
from e2par.formats.table import table_of_width

_USUAL = Convention(zero_based=True, clockwise=True, row_first=True)


def read(request: Request) -> list[Reading]:
    table = table_of_width(request.source, request.what, 4)
    if not table or table.header({"column", "row"}, len(table.rows[-1].cells)) or table.legend(set(ROLES)):
        return []  # named columns make a clue list
    rows, _ = table.uncounted().shapeless(request.puzzle).named(("row", "column", "tile", "rotation"))
    entries = [Entry(line, tile, (row, column), turns) for line, (row, column, tile, turns) in rows]
    return readings(request, entries, _USUAL, (*COUNTING, "row_first"))
