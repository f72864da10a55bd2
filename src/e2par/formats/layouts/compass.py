"""A board on a line, as edge_matching_puzzle writes it: each tile and the side that faces up, ` 3W16E---`."""

import re

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, readings
from e2par.formats.source import quoted
from e2par.puzzle.model import Puzzle


def on_line(puzzle: Puzzle, text: str) -> bool:
    return bool(re.search(r"( {0,40}\d{1,9}[NESW]|--){4}", text) and re.search(r"\d[NESW]", text))


def read(request: Request) -> list[Reading]:
    source, count = request.source, len(request.puzzle.tiles)
    [(line, text)] = source.lines()
    parts = re.findall(r"(\s*(\d{1,9})([NESW]))|\s*(-+)|(.+)", text)
    # Only the padding says how many cells a run of dashes is, and the first cell may have lost its own.
    width = max((len(padded) for padded, *_ in parts[1:] if padded), default=len(str(count)) + 1)
    entries, cells = [], 0
    for _, tile, side, dashes, stray in parts:
        if stray or len(dashes) % width:
            cause = f"{quoted(stray or dashes)} is neither a tile and N, E, S or W, nor {width} dashes a cell"
            raise source.error(cause, line)
        cells += len(dashes) // width or 1
        if tile:
            entries.append(Entry(line, int(tile), (cells,), "NESW".index(side)))
    if cells != count:
        raise source.error(f"the board has {cells} cells, but the puzzle has {count}", line)
    return readings(request, entries, Convention(), ("tiles_from",), documented=True)
