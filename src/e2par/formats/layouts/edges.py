"""The four colours on each cell, along the rows: a cell a line as in e2rs's solutions, or a row a line."""

from collections import Counter
from itertools import product

from e2par.formats.conventions import Listed
from e2par.formats.dialect import ORDERS, as_edges
from e2par.formats.identify import EMPTY, RENUMBERED, identify, in_own_colours, strangers
from e2par.formats.readings import Reading, Request
from e2par.formats.table import Row, Table, number, read_table
from e2par.formats.tile_file import Sides
from e2par.formats.tile_lines import letters_as_numbers, one_tile_a_row
from e2par.puzzle.model import GREY, Edges, turned

_RINGS = (*ORDERS, "NWSE", "NSEW", "NWES")  # the orders of sides that show different tiles


def read(request: Request) -> list[Reading]:
    puzzle = request.puzzle
    table = one_tile_a_row(read_table(letters_as_numbers(request.source), request.what))[0]
    rows = _below_heading(request, table)
    if not rows:
        return []
    kept, _ = table.columns(rows, 4)
    if len(rows) > len(puzzle.tiles):
        cause = f"{len(rows)} tiles are too many for {len(puzzle.tiles)} cells"
        raise request.source.error(cause, rows[len(puzzle.tiles)].line)
    if len(rows) < len(puzzle.tiles):
        request.source.note(f"read as a solution that stops after {len(rows)} cells")
    cells: list[Sides] = [tuple(number(row.at(index)) for index in kept) for row in rows]
    legend = table.legend(set("NESW"))
    return _readings(request, cells, [row.line for row in rows], "".join(legend.roles) if legend else "NESW")


def _below_heading(request: Request, table: Table) -> list[Row]:
    """The rows below the shape, which may itself come below a count of breaks. No rows in another layout."""
    head = next((at for at, row in enumerate(table.rows[:3]) if len(row.filled) > 2), 0)
    if sum(len(row.filled) < 4 <= len(row.cells) for row in table.rows) > 3:  # empty fields are grey
        padded = len(table.rows[0].cells) > 3 and len(table.rows) <= len(request.puzzle.tiles)
        head = 0 if padded else min(head, 1)
    rows = table.rows[head:]
    listing = (
        head == 1 and table.rows[0].filled == [str(len(rows))] and len(rows) != len(request.puzzle.tiles)
    )
    if max(len(row.cells) for row in rows) < 4 or table.header({"column", "row"}, len(rows[-1].cells)):
        return []
    if len(table.columns(rows, 0)[0]) != 4:
        return []
    if head and not listing:
        table.confirm_shape(table.rows[head - 1], request.puzzle)
    if head > 1:
        request.source.note(f"ignored the number on line {table.rows[0].line}")
    return rows


def _readings(request: Request, cells: list[Sides], lines: list[int], named: str) -> list[Reading]:
    """A solver may write its boards in the dialect of its tile file. Which tiles exist shows the dialect."""
    puzzle = request.puzzle
    counts = Counter(colour for cell in cells for colour in cell)
    perimeter = 2 * (puzzle.columns + puzzle.rows)
    greys = [
        0,
        *(c for c in counts if c and (counts[c] == perimeter or cells[0].count(c) > 1 or c == cells[0][0])),
    ]
    dialects = {(g, ring): in_own_colours(puzzle, as_edges(cells, g, ring)) for g in greys for ring in _RINGS}
    misses = {dialect: strangers(puzzle, edges) for dialect, edges in dialects.items()}
    fewest = min(misses.values())
    if 2 * fewest > len(cells) and counts[GREY] != perimeter:
        if all(cell[3] in range(4) for cell in cells):  # they are turns
            return []
        raise request.source.error("most of the colours are on none of the puzzle's tiles", lines[0])

    orders = {_order(ring, turns): (ring, turns) for ring in _RINGS for turns in range(4)}
    tolerated = max(len(cells) // 4, 3 * fewest, 2)  # a few foreign tiles do not change the dialect
    asked = (named, request.stated.get("sides", named))
    usual = [(0, sides) for sides in asked if misses[0, orders[sides][0]] <= tolerated]
    usual = usual or [min(misses, key=misses.__getitem__)]
    found = []
    for grey, (sides, (ring, turns)) in product(greys, orders.items()):
        if (grey, sides) in usual or misses[grey, ring] == fewest:
            notes = [f"grey is {grey}"] if grey else []
            if dialects[grey, ring] != as_edges(cells, grey, ring):
                notes.append(RENUMBERED)
            shown = [turned(edges, -turns) for edges in dialects[grey, ring]]
            for bottom_up in (False, True):
                leap = bottom_up != request.stated.get("bottom_up", False)
                listed = _listed(request, shown, lines, bottom_up)
                settings = {"sides": sides, "bottom_up": bottom_up}
                documented = (grey, sides) in usual and not leap
                found.append(Reading(request, listed, settings, documented, leap, tuple(notes)))
    return found


def _order(ring: str, turns: int) -> str:
    """The order that shows the same tiles as `ring`, each turned clockwise."""
    return ring.translate(str.maketrans("NESW", "NESW"[turns:] + "NESW"[:turns]))


def _listed(request: Request, cells: list[Edges], lines: list[int], bottom_up: bool) -> Listed:
    puzzle = request.puzzle
    rows = range(0, len(puzzle.tiles), puzzle.columns)[:: -1 if bottom_up else 1]
    order = [start + column for start in rows for column in range(puzzle.columns)]  # in the file, by cell
    board = identify(puzzle, [cells[at] if at < len(cells) else EMPTY for at in order])
    return [(lines[order[puzzle.cell(clue)]], clue) for clue in board]
