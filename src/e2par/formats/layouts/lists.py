"""Lists of a tile a line, which differ only in what their two to four columns hold."""

from collections import Counter
from dataclasses import replace

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import COUNTING, Reading, Request, readings
from e2par.formats.table import NO_TURNS, Numbers, Table, fields, number, read_table, uncommented

_USUAL = Convention(zero_based=True, clockwise=True)


def cells(request: Request) -> list[Reading]:
    """`cell tile turns`, with the cells numbered along the rows."""
    rows = _rows(request, ("cell", "tile", "rotation"), unless={"column", "row"})
    entries = [Entry(line, tile, (cell,), turns) for line, (cell, tile, turns) in rows]
    return readings(request, entries, _USUAL, COUNTING) if rows else []


def placements(request: Request) -> list[Reading]:
    """`row,column,tile,turns`, as edge_puzzle writes boards and hints. Named columns make a clue list."""
    rows = _rows(request, ("row", "column", "tile", "rotation"), unless={"column", "row"})
    entries = [Entry(line, tile, (row, column), turns) for line, (row, column, tile, turns) in rows]
    usual = _USUAL._replace(row_first=True)
    return readings(request, entries, usual, (*COUNTING, "row_first")) if rows else []


def positions(request: Request) -> list[Reading]:
    """`x y turns` for each tile, in the tile file's order, as in Brendan Owen's benchmarks."""
    rows = _rows(request, ("column", "row", "rotation"), unless={"tile"})
    if len(rows) != len(request.puzzle.tiles):  # with a line lost, every later tile would be the wrong one
        return []
    entries = [Entry(at, tile, (x, y), turns) for tile, (at, (x, y, turns)) in enumerate(rows, 1) if x >= 0]
    usual = _USUAL._replace(bottom_up=True)
    return readings(request, entries, usual, ("zero_based", "clockwise", "row_first"))


def tile_turns(request: Request) -> list[Reading]:
    """`tile turns` for each cell, along the rows."""
    if not (rows := _rows(request, ("tile", "rotation"))):
        return []
    if len(rows) < len(request.puzzle.tiles):
        request.source.note(f"the list stops after {len(rows)} cells")
    entries = [Entry(at, tile, (cell,), turns) for cell, (at, (tile, turns)) in enumerate(rows) if tile >= 0]
    return readings(request, entries, _USUAL._replace(tiles_from=0), ("tiles_from", "clockwise"), gaps=True)


def _rows(request: Request, roles: tuple[str, ...], unless: set[str] | None = None) -> Numbers:
    """The rows below any count and shape. Empty if most have another width, or a header names `unless`."""
    width, held = len(roles), Counter[int]()
    for _, text in uncommented(request.source)[0]:
        if numeric := [index for index, cell in enumerate(fields(text)) if number(cell) is not None]:
            held[numeric[-1] - numeric[0] + 1] += len(numeric)
    if not held or held[width] != max(held.values()):
        return []
    table = read_table(request.source, request.what, width=width)
    if width < 4:
        _suspect_lost_turns(table, width)
    elif table.legend(set(roles)):
        return []
    if unless and table.header(unless, len(table.rows[-1].cells)):
        return []
    top, *below = (table := table.uncounted()).rows
    short = len(top.filled) <= 2
    if below and width == 2 and len(top.filled) > 1:  # a shape such as "4 3" could be a tile and its turns
        short = table.values(top)[1] > 3 or len(below) == len(request.puzzle.tiles)
    if below and short:
        table.confirm_shape(top, request.puzzle)
        table = replace(table, rows=below)
    return table.named(roles)[0]


def _suspect_lost_turns(table: Table, width: int) -> None:
    """Without its turns, a list has the width of another layout, whose faults would mislead."""
    rows = [row for row in table.rows if len(row.filled) == width] or table.rows
    blank = all("" in row.cells for row in rows)
    too_large = sum((number(row.filled[-1]) or 0) > 3 for row in rows)  # to be turns
    lost = blank and 4 * too_large > len(rows) and not table.header({"rotation"}, width)
    if lost or ((header := table.header({"rotation"}, width + 1)) and all(header.roles)):
        raise table.source.error(NO_TURNS, rows[0].line)
    if blank or 4 * too_large > len(rows):
        table.source.hint = f"; or else {NO_TURNS}"
