"""The layout of a tile file: its shape line, its columns and its tile numbers."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from e2par.errors import InputError
from e2par.formats.conventions import Convention, Entry
from e2par.formats.source import Source, quoted
from e2par.formats.table import NO_TURNS, Row, Table, number, read_table, whole
from e2par.formats.tile_lines import letters_as_numbers, one_tile_a_row, with_trailing_greys
from e2par.puzzle.model import MAX_TILES
from e2par.puzzle.soundness import listed
from e2par.puzzle.tiles import fitting_shape

Shape = tuple[int, int]
Sides = tuple[int | None, ...]  # a tile's four values in the file's order; None for an empty field
_COMMENTED = Convention(zero_based=True, clockwise=True, row_first=True)


@dataclass(frozen=True)
class TileFile:
    """What a file lists, before its grey and its order of sides are settled."""

    source: Source
    tiles: list[Sides]  # by tile number
    lines: list[int]  # likewise
    shape: Shape | None = None
    sides: str | None = None  # as a header names them
    e2c: bool = False
    binary: bool = False
    numbered_from: int | None = None  # if it prints the tiles' numbers
    clues: tuple[Entry, ...] = ()
    convention: Convention | None = None  # that of the clues, if the layout fixes it


def read_tiles(source: Source, skip: int = 0) -> TileFile:
    source.formats = "four sides a tile, as numbers or letters (e2rs, CSV); E2C's piece files; JSON"
    table, laid_out = one_tile_a_row(read_table(letters_as_numbers(source), "tiles", skip=skip, counted=True))
    top, *below = table.rows
    if top.cells == ["", "0", "1", "2", "3"] and below and all(row.cells[0] for row in below):
        source.note(f"took line {top.line} for a header")  # as pandas writes it
        table = replace(table, rows=below)
    shape, rows = _shape_lines(table)
    if not shape and laid_out and sum(row.cells.count("0") for row in rows[: laid_out[0]]) == laid_out[0] + 2:
        shape = laid_out  # the first line is a board's top row
    rows = with_trailing_greys(rows)
    if len(rows) > MAX_TILES + 1:  # one more may be a header
        raise source.error(
            f"{len(rows)} lines of tiles; the limit is {MAX_TILES} tiles", rows[MAX_TILES].line
        )
    kept, width = table.columns(rows, 4)
    numbering, sides, extra, order = _layout(table, rows, kept, width)
    if numbering is not None:
        rows = _by_number(table, rows, numbering, quietly=len(kept) == 6)

    words = [row.at(index) for row in rows for index in sides if row.at(index)]
    digits = [str(number(word)) for word in words]
    binary = max(map(len, words), default=0) > 3 and not "".join(digits).strip("01") and len(set(digits)) > 2
    if binary:
        source.note("read the colours as binary words")

    def colour(cell: str) -> int | None:
        return int(str(number(cell)), 2) if cell and binary else number(cell)

    placings = [[whole(source, row.at(index) or "0", row.line) for index in extra] for row in rows]
    beside = [Entry(rows[i].line, i + 1, (v[0], v[1]), v[2]) for i, v in enumerate(placings) if any(v)]
    zeros = any("0" in row.cells for row in rows)  # else a spreadsheet may have hidden them
    for row, placing in zip(rows, placings, strict=True):
        if zeros and any(placing) and not row.at(extra[2]):
            raise source.error(NO_TURNS, row.line)
    first = None if numbering is None else number(rows[0].at(numbering))
    commented = _commented_clues(source)
    if beside and commented:
        raise source.error("there are clues both in comments and beside the tiles", commented[0].line)
    return TileFile(
        source,
        tiles=[tuple(colour(row.at(index)) for index in sides) for row in rows],
        lines=[row.line for row in rows],
        shape=shape,
        sides=order,
        e2c=len(kept) == 6 and not order,
        binary=binary,
        numbered_from=first,
        clues=tuple(commented or beside),
        convention=_COMMENTED._replace(tiles_from=int(first != 0)) if commented else None,
    )


def _commented_clues(source: Source) -> list[Entry]:
    """`# PieceFixePosition: tile row column turns`, as eternity-solver writes them."""
    entries = []
    for line, text in source.lines():
        if found := re.match(r"""(?i)["']?#\s*PieceFixePosition\b[^\w-]*(-?\d[^#(]*)""", text):
            values = [number(word) for word in re.findall(r"""[^\s,;"']+""", found[1])]
            if len(values) != 4 or None in values:
                raise source.error(f"a clue is tile, row, column and turns, not {quoted(found[1])}", line)
            tile, row, column, turns = (value or 0 for value in values)
            entries.append(Entry(line, tile, (row, column), turns))
        elif re.search(r"(?i)(clue|hint|fix)[a-z]{0,20}(\W{1,9}\d{1,3}){4}|PieceFixe\w{0,9}:\s*\d", text):
            source.note(f"line {line} may be a clue, but is not read as one; --clues takes a file of them")
    if entries:
        source.note(f"the comments hold {len(entries)} clue{'s' * (len(entries) > 1)}")
    return entries


def _shape_lines(table: Table) -> tuple[Shape | None, list[Row]]:
    """The board's shape if the file gives it, and the rows below."""
    source, rows = table.source, table.rows
    if shape := _flags_line(table):
        return shape, rows[1:]
    if rows[0].filled == ["0"] and len(rows) > 1:
        source.note(f"took line {rows[0].line} for the number of hints")
        rows = rows[1:]
    # Where empty fields are grey, a corner tile such as "1,2,," looks like a spreadsheet's shape line.
    blanks = sum(len(row.filled) < max(len(rows[-1].filled), 4) <= len(row.cells) for row in rows) > 3
    head: list[Row] = []
    for row in rows:
        values = [number(cell) or 0 for cell in row.filled]
        fits = len(values) > 1 and min(values[:2]) > 1 and values[0] * values[1] == len(rows) - 1
        short = len(values) < 2 or (len(values) == 2 and not (blanks and len(row.cells) > 3))
        if not (short or (not head and fits and _is_header(row, rows[1:], blanks))):
            break
        head.append(row)
    rows = rows[len(head) :]
    if not rows:
        raise source.error("found no tiles: no line has four sides", head[0].line)
    return _stated_shape(table, head, rows) if head else None, rows


def _flags_line(table: Table) -> Shape | None:
    """The shape in a first line of `framed signed width height`, if that cannot be a tile."""
    top, *below = table.rows
    values = [number(cell) or 0 for cell in top.filled]
    if (
        len(values) != 4
        or not {*values[:2]} <= {0, 1}
        or min(values[2:]) < 2
        or values[2] * values[3] != len(below)
    ):
        return None
    framed, signed, width, height = values
    counts = Counter(number(cell) for row in table.rows for cell in row.filled)
    rimmed = framed and not signed and counts[0] - 1 == 2 * (width + height)
    if not rimmed and any(fitting_shape(len(table.rows), count) for count in counts.values()):
        return None
    if signed or not framed:
        kind = "has signed colours, which match their opposites" if signed else "is unframed"
        raise table.source.error(
            f"the set {kind}; e2par needs a grey frame, and like colours to match", top.line
        )
    table.source.note(f"took the shape {width}x{height} from line {top.line}")
    return width, height


def _stated_shape(table: Table, head: list[Row], rows: list[Row]) -> Shape | None:
    """The shape in the short lines above the tiles, one of which must account for their number."""
    source, count = table.source, len(rows)
    lines = {row.line: table.values(row) for row in head}
    (top, first), *below = lines.items()
    # Each statement has the lines that make it. A full shape outranks a size, and that a count.
    statements: list[tuple[list[int], Shape]] = [
        ([at], (v[0], v[1])) for at, v in lines.items() if len(v) > 1
    ]
    statements += [([top, at], (first[0], v[0])) for at, v in below[:1] if len(first) == len(v) == 1]
    statements += [([at], (v[0], v[0])) for at, v in lines.items() if len(v) == 1]
    used, shape = next(((at, s) for at, s in statements if s[0] * s[1] == count), ([top], None))
    if not shape and first != [count]:
        raise _wrong_count(source, head[0], first, rows)
    if not shape:
        source.note(f"took line {top} for the number of tiles")
    elif len(used) > 1 or len(lines[used[0]]) > 2:
        source.note(f"took the shape {shape[0]}x{shape[1]} from line {listed(used)}")
    if others := [at for at in lines if at not in used]:
        source.note(f"ignored the numbers above the tiles on line {listed(others[:5])}")
    return shape


def _is_header(row: Row, below: list[Row], blanks: bool) -> bool:
    """Whether a row that starts with a shape that fits is more than a tile that happens to."""
    values = [number(cell) or 0 for cell in row.filled]
    lengths = [len(other.filled) for other in below]
    widest = max(lengths)
    if len(values) == 2:  # then four corners are left without it
        return lengths.count(min(lengths)) >= 4 or widest > 4
    if len(values) < widest and (widest > 4 or not blanks):
        return True
    colours = {cell for other in below for cell in other.filled} - {"0"}
    return sum(values[2:]) == len(colours)


def _wrong_count(source: Source, line: Row, shape: list[int], rows: list[Row]) -> InputError:
    columns, height = shape[0], shape[:2][-1]
    spare = len(rows) - columns * height
    cause = f"the shape {columns}x{height} needs {columns * height} tiles, but the file has {len(rows)}"
    if 0 < spare <= 5 and spare < len(rows):
        for above, below in [pair for pair in pairwise(rows) if pair[0].cells == pair[1].cells][:1]:
            cause += f"; line {below.line} repeats line {above.line}"
        last = rows[spare - 1].line
        cause += f"; if line {last} is a header or a hint, not a tile, give --skip-lines {last}"
    return source.error(cause, line.line)


def _layout(
    table: Table, rows: list[Row], kept: list[int], width: int
) -> tuple[int | None, list[int], list[int], str | None]:
    """The column of tile numbers, those of the sides, those of a clue, and the sides' order if named."""
    if header := table.header(set("NESW"), width):
        roles = header.roles
        sides = sorted(roles.index(side) for side in "NESW")
        extra = [roles.index(role) for role in ("column", "row", "rotation") if role in roles]
        spare = [index for index in kept if index not in sides + extra]
        named = [index for index in spare if roles[index] == "tile"]
        numbering = next(iter(named or [index for index in spare[:1] if _is_numbering(rows, index)]), None)
        if len(extra) in (0, 3) and len(set(sides) & set(kept)) == min(len(kept), 4):
            if ignored := [index + 1 for index in spare if index != numbering]:
                table.source.note(f"ignored column {listed(ignored)}")
            return numbering, sides, extra, "".join(roles[index] for index in sides)

    legend = table.legend(set("NESW"))
    order = "".join(legend.roles) if legend else None
    if len(kept) == 4 and len(rows) > 9 and _is_numbering(rows, kept[0]):
        raise table.source.error("the tiles have a number and only three sides", rows[0].line)
    if len(kept) == 4:
        return None, kept, [], order
    if len(kept) == 5 and _is_numbering(rows, kept[4]) and not _is_numbering(rows, kept[0]):
        return kept[4], kept[:4], [], order
    if len(kept) == 5 or (len(kept) == 6 and _is_type(rows, kept[1])):
        return kept[0], kept[-4:], [], order
    if len(kept) == 6 and _is_type(rows, kept[5]):
        table.source.note(f"column {kept[5] + 1} is the tile's type")
        return kept[0], kept[1:5], [], order or "NESW"
    if len(kept) == 7 and not _is_numbering(rows, kept[0]):
        return None, kept[:4], kept[4:], order
    raise table.source.error(
        f"cannot tell the sides among {len(kept)} columns: a tile is N E S W, after its number if it has "
        "one; for any other layout, add a header row that names the sides",
        rows[0].line,
    )


def _is_type(rows: list[Row], column: int) -> bool:
    """Corner, edge, inner and clue."""
    return len({number(row.at(column)) for row in rows}) <= 4


def _is_numbering(rows: list[Row], column: int) -> bool:
    found = {number(row.at(column)) for row in rows}
    return found in (set(range(len(rows))), set(range(1, len(rows) + 1)))


def _by_number(table: Table, rows: list[Row], column: int, quietly: bool) -> list[Row]:
    source = table.source
    numbered: dict[int, Row] = {}
    for row in rows:
        tile = whole(source, row.at(column), row.line)
        if tile in numbered:
            raise source.error(f"tile number {tile} is on line {numbered[tile].line} too", row.line)
        numbered[tile] = row
    first = 0 if 0 in numbered else 1
    if missing := [tile for tile in range(first, first + len(rows)) if tile not in numbered]:
        stray = next(tile for tile in numbered if not first <= tile < first + len(rows))
        cause = f"there is a tile {stray} among {len(rows)} tiles, but no tile {missing[0]}"
        raise source.error(cause, numbered[stray].line)
    if first == 0:
        source.note(f"column {column + 1} numbers the tiles from 0; here and in clues each number is 1 more")
    elif not quietly:
        source.note(f"column {column + 1} numbers the tiles")
    return [numbered[tile] for tile in sorted(numbered)]
