"""E2C's codes: an .E2O file's grid of them, in which 0 is an empty cell, or the clues in a board file."""

from e2par.formats import e2c
from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, exact, readings
from e2par.formats.table import Row, number, read_table


def read(request: Request) -> list[Reading]:
    puzzle, size = request.puzzle, request.puzzle.columns
    table = read_table(request.source, request.what)
    head = len(table.rows[0].filled) == 1 and len(table.rows) > 1
    rows = [[number(cell) for cell in row.filled] for row in table.rows[head:]]
    values = [value for row in rows for value in row if value is not None]
    if head and len(values) == size * size + size and not any(values[:size]) and len(rows[0]) != 4:
        return exact(request, e2c.read_board(table)[1])
    grid = len(values) == len(puzzle.tiles) and (len(rows) == size == puzzle.rows or (head and all(values)))
    if not grid and (len(rows[-1]) < 5 or None in rows[-1] or len(rows[-1]) == 4 * size != len(puzzle.tiles)):
        return []
    codes, count = e2c.numbers(table), len(puzzle.tiles)
    if len(table.rows[0].filled) == 1 or len(codes) == count + 1:
        table.confirm_shape(Row(table.rows[0].line, table.rows[0].filled[:1]), puzzle)
        del codes[0]
    if len(codes) != count:
        odd = next((row for row in table.rows[1:] if len(row.filled) != size), table.rows[-1])
        raise table.source.error(f"the board needs {count} codes, not {len(codes)}", odd.line)
    clues = [(at, e2c.decoded(table, at, code, cell, size)) for cell, (at, code) in enumerate(codes) if code]
    entries = [Entry(line, clue.tile, clue[1:3], clue.rotation) for line, clue in clues]
    return readings(request, entries, Convention(), (), documented=True)
