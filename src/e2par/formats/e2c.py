"""E2C's piece, board and .E2O files. Piece files are read as any other tile file."""

from e2par.errors import InputError
from e2par.formats.conventions import Listed
from e2par.formats.table import Table, whole
from e2par.puzzle.model import GREY, SIDES, Board, Clue, Puzzle, in_row_order

_CLUE_TYPE = 3


def code(clue: Clue) -> int:
    """E2C's number for a tile as it lies: tile + 256 * clockwise turns."""
    return clue.tile + 256 * (-clue.rotation % 4)


def pieces_text(puzzle: Puzzle) -> str:
    _require_square(puzzle)
    # E2C finds corners and edges by their type, so only inner tiles are labelled as clues.
    given = {clue.tile for clue in puzzle.clues if GREY not in puzzle.edges(clue)}
    return "".join(
        _line([tile, _CLUE_TYPE if tile in given else 2 - edges.count(GREY), *edges])
        for tile, edges in enumerate(puzzle.tiles, 1)
    )


def board_text(puzzle: Puzzle) -> str:
    """The board file for a puzzle and its clues."""
    _require_square(puzzle)
    cells = _cell_types(puzzle.columns)
    for clue in puzzle.clues:
        cells[puzzle.cell(clue)] = -code(clue)
    return _line([puzzle.columns]) + _line([0] * puzzle.columns + cells)


def folder(puzzle: Puzzle) -> dict[str, str]:
    """The files that E2C needs, by name."""
    config = "boardfile=board.txt\npiecefile=pieces.txt\n"
    return {"pieces.txt": pieces_text(puzzle), "board.txt": board_text(puzzle), "E2C.cfg": config}


def e2o_text(puzzle: Puzzle, board: Board) -> str:
    _require_square(puzzle)
    if len(board) != len(puzzle.tiles):
        raise InputError("an .E2O file needs a full board; a clue list can hold one with empty cells")
    size, codes = puzzle.columns, [code(clue) for clue in in_row_order(board)]
    return _line([size]) + "".join(_line(codes[start : start + size]) for start in range(0, len(codes), size))


def read_board(table: Table) -> tuple[int, Listed]:
    """The size and the clues in a board file."""
    source = table.source
    (line, size), *cells = numbers(table)
    if not 2 <= size <= 16:
        raise source.error(f"an E2C board file starts with its size, from 2 to 16, not {size}", line)
    if len(cells) == size * size:
        source.note("no padding zeros come before the cells")
    elif len(cells) == size * size + size and not any(value for _, value in cells[:size]):
        cells = cells[size:]
    else:
        cause = f"size {size} needs {size} zeros, then {size * size} cells, but {len(cells)} numbers follow"
        raise source.error(cause, line)
    clues = []
    # The types repeat what the size says, so a wrong one shows a shifted row or a lost minus sign.
    for cell, ((line, value), expected) in enumerate(zip(cells, _cell_types(size), strict=True)):
        if value < 0:
            clues.append((line, decoded(table, line, -value, cell, size)))
        elif value != expected:
            place = f"column {cell % size + 1}, row {cell // size + 1}"
            raise source.error(f"{place} must be {expected} or a clue's negative code, not {value}", line)
    return size, clues


def numbers(table: Table) -> list[tuple[int, int]]:
    return [(row.line, whole(table.source, cell, row.line)) for row in table.rows for cell in row.filled]


def decoded(table: Table, line: int, value: int, cell: int, size: int) -> Clue:
    if not 1 <= value <= 1024:
        raise table.source.error(f"a tile's code is from 1 to 1024, not {value}", line)
    turns, index = divmod(value - 1, 256)
    return Clue(index + 1, cell % size + 1, cell // size + 1, -turns % 4)


def _cell_types(size: int) -> list[int]:
    """0 for a corner, 1 for an edge and 2 for an inner cell."""
    shape = Puzzle(size, size, ())
    return [sum(shape.neighbour(cell, side) is not None for side in SIDES) - 2 for cell in range(size * size)]


def _require_square(puzzle: Puzzle) -> None:
    if puzzle.columns != puzzle.rows:
        raise InputError(f"E2C's files hold only square boards, not {puzzle.columns}x{puzzle.rows}")


def _line(values: list[int]) -> str:
    return ",".join(map(str, values)) + "\n"
