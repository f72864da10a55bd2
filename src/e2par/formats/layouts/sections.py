"""Lists of `row,column tile turns` that repeat each other, then the unused tiles: eternity-solver's saves.

The headings are prose, so the lines' own form decides, and the lists together are the board.
"""

import re

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, readings
from e2par.formats.source import quoted
from e2par.formats.table import uncommented

_USUAL = Convention(zero_based=True, clockwise=True, row_first=True)
_PLACEMENT = re.compile(r"\s*(\d{1,9}) *, *(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})\s*")


def read(request: Request) -> list[Reading]:
    source, (lines, comments) = request.source, uncommented(request.source)
    placed = {line: tuple(map(int, m.groups())) for line, text in lines if (m := _PLACEMENT.fullmatch(text))}
    distinct = {values: line for line, values in placed.items()}
    last_heading = next((each.line for each in comments if placed and each.line > max(placed)), 0)
    unused = {line: text for line, text in lines if 0 < last_heading < line and "," not in text}
    if not (placed and comments) or (len(distinct) == len(placed) and not unused):
        return []  # one plain list
    tiles = {str(tile) for _, _, tile, _ in distinct}
    for line, text in lines:
        if line in unused and text.split()[0].isdigit() and (both := tiles & {*text.split()}):
            raise source.error(f"tile {min(both)} is listed as unused, but is placed above", line)
        if line not in placed and line not in unused and re.search(r"\d", text):
            raise source.error(f"expected row,column tile turns, not {quoted(text.strip())}", line)
    entries = [
        Entry(line, tile, (row, column), turns) for (row, column, tile, turns), line in distinct.items()
    ]
    usual = _USUAL._replace(tiles_from=int("0" not in {*tiles, *" ".join(unused.values()).split()}))
    return readings(request, entries, usual, ("zero_based", "clockwise", "row_first"), documented=True)
