"""Telling what kind of board a file holds, and reading e2rs solutions."""

from e2par.formats import e2c
from e2par.formats.clue_file import Convention, is_own, read_clues
from e2par.formats.dialect import ORDERS, as_edges
from e2par.formats.identify import identify, strangers
from e2par.formats.source import Source
from e2par.formats.table import Row, Table, number, read_table
from e2par.formats.tile_file import Sides
from e2par.formats.viewer import holds_link, read_links
from e2par.puzzle.model import Board, Puzzle, in_row_order
from e2par.puzzle.soundness import placing, range_fault


def read_boards(puzzle: Puzzle, source: Source, convention: Convention) -> list[Board]:
    """The boards in a file of any kind. Only links come several to a file."""
    if holds_link(source.text):
        return read_links(puzzle, source)
    if is_own(source):
        return [_clue_list(puzzle, source, convention)]
    table = read_table(source, "tiles")
    head = 1 if len(table.rows[0].filled) <= 2 and len(table.rows) > 1 else 0
    rows = [[number(cell) for cell in row.filled] for row in table.rows[head:]]
    values = [value for row in rows for value in row if value is not None]
    size = puzzle.columns

    if head and len(values) == size * size + size and not any(values[:size]) and len(rows[0]) != 4:
        return [tuple(clue for _, clue in e2c.read_board(table)[1])]
    grid = len(values) == len(puzzle.tiles) and len(rows) == puzzle.rows and size == puzzle.rows
    # On a 4x4, only the size above them tells four rows of codes from four clues or four tiles.
    if (
        (grid and size != 4)
        or (grid and head and all(values))
        or (len(rows[-1]) > 5 and None not in rows[-1])
    ):
        return [e2c.read_e2o(puzzle, table)]
    if _looks_like_clues(puzzle, table, rows, bool(head)):
        return [_clue_list(puzzle, source, convention)]
    if head and len(rows) == puzzle.rows and all(values):
        return [e2c.read_e2o(puzzle, table)]
    return [_solution(puzzle, table, table.rows[:head], table.rows[head:])]


def _looks_like_clues(puzzle: Puzzle, table: Table, rows: list[list[int | None]], head: bool) -> bool:
    """Both have four numbers a line. A solution starts with grey, and its lines are the puzzle's tiles."""
    if table.header({"column", "row"}, len(table.rows[-1].cells)):
        return True
    if head and [number(cell) for cell in table.rows[0].filled] != [len(rows)]:
        return False
    fours = [tuple(row) for row in rows if len(row) == 4]
    longest = max(puzzle.columns, puzzle.rows)
    clues = sum(bool(t) and max(c or 0, r or 0) <= longest and (turns or 0) <= 3 for t, c, r, turns in fours)
    tiles = len(fours) - strangers(puzzle, as_edges(fours, 0, "NESW"))
    full = len(rows) == len(puzzle.tiles)
    return bool(rows[0][0]) and clues >= tiles and (2 * clues > len(rows) or not full)


def _clue_list(puzzle: Puzzle, source: Source, convention: Convention) -> Board:
    """A tile that repeats or does not exist is left for the check to report; a bad cell is refused."""
    clues = read_clues(puzzle, source, convention)
    lines: dict[int, int] = {}
    for line, clue in clues:
        exists = 1 <= clue.tile <= len(puzzle.tiles)
        if cause := range_fault(puzzle, clue if exists else clue._replace(tile=1)):
            raise source.error((cause if exists else range_fault(puzzle, clue) or cause) + source.hint, line)
        if lines.setdefault(puzzle.cell(clue), line) != line:
            raise source.error(
                f"{placing(clue)} is on the same cell as line {lines[puzzle.cell(clue)]}", line
            )
    if source.hint:
        source.note(f"read as a clue list{source.hint}")
    return in_row_order([clue for _, clue in clues])


def _solution(puzzle: Puzzle, table: Table, head: list[Row], rows: list[Row]) -> Board:
    source = table.source
    for row in head:
        shape = table.values(row)
        if (shape[0], shape[-1]) != (puzzle.columns, puzzle.rows):
            cause = f"the board is {shape[0]}x{shape[-1]}, but the puzzle is {puzzle.columns}x{puzzle.rows}"
            raise source.error(cause, row.line)
    if len(rows) > len(puzzle.tiles):
        cause = f"{len(rows)} tiles are too many for {len(puzzle.tiles)} cells"
        raise source.error(cause, rows[len(puzzle.tiles)].line)
    kept, width = table.columns(rows, 4)
    if len(kept) != 4:
        cause = f"{len(kept)} numbers a line make neither a solution, a clue list nor an .E2O for this puzzle"
        raise source.error(cause, rows[0].line)
    if len(rows) < len(puzzle.tiles):
        source.note(f"read as a solution that stops after {len(rows)} cells")
    cells: list[Sides] = [tuple(number((row.cells + [""] * width)[index]) for index in kept) for row in rows]

    # A solver may write its solution in the dialect of its tile file. North of the first cell is grey.
    named = table.legend(set("NESW"))
    orders = dict.fromkeys(["".join(named.roles) if named else "NESW", *ORDERS, "NWSE", "NSEW"])
    readings = {(g, order): as_edges(cells, g, order) for g in (0, cells[0][0] or 0) for order in orders}
    misses = {dialect: strangers(puzzle, edges) for dialect, edges in readings.items()}
    grey, sides = next(iter(readings))
    if misses[grey, sides] > max(len(cells) // 4, 3 * min(misses.values()), 2):
        grey, sides = min(misses, key=misses.__getitem__)
    if grey:
        source.note(f"grey is {grey}")
    if sides != "NESW":
        source.note(f"the sides run {' '.join(sides)}")
    return identify(puzzle, source, readings[grey, sides])
