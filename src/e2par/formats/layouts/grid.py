"""A line of `tile/turns` or `tile:turns` for each row. An .et2 file gives each cell six characters."""

import re

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, readings
from e2par.formats.source import quoted
from e2par.formats.table import uncommented
from e2par.puzzle.model import Board, Puzzle

_CELL = re.compile(r"(\d{1,9})[/:](\d)|(?:-+|-1)[/:](?:-1?|\d)|[-.]+")


def read(request: Request) -> list[Reading]:
    puzzle, source = request.puzzle, request.source
    lines = [(line, _words(text)) for line, text in uncommented(source)[0]]
    rules = {line for line, words in lines if len(words) != puzzle.columns and not "".join(words).strip("-.")}
    lines = [(line, words) for line, words in lines if line not in rules]
    marked = [line for line, words in lines if re.search("[/:]", "".join(words)) and _mostly_cells(words)]
    if not marked:
        return []
    rows = [(line, words) for line, words in lines if marked[0] <= line <= marked[-1] or _mostly_cells(words)]
    entries: list[Entry] = []
    cell = 0
    for line, words in rows:
        for word in words:
            if not (found := _CELL.fullmatch(word)):
                raise source.error(f"{quoted(word)} is neither tile/turns nor an empty cell, ---/-", line)
            if found[1]:
                entries.append(Entry(line, int(found[1]), (cell,), int(found[2])))
            cell += 1
        if len(words) != puzzle.columns and (len(rows), cell) != (1, len(puzzle.tiles)):
            raise source.error(
                f"the row has {len(words)} cells, but the puzzle has {puzzle.columns} columns", line
            )
        if cell > len(puzzle.tiles):
            raise source.error(f"the puzzle has only {puzzle.rows} rows", line)
    if cell < len(puzzle.tiles):
        source.note(f"the grid stops after {len(rows)} rows")
    usual = Convention(zero_based=True, clockwise=True)
    return readings(request, entries, usual, ("tiles_from", "clockwise"), gaps=True)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;|]+", re.sub(" ?/ ?", "/", text))


def _mostly_cells(words: list[str]) -> bool:
    return 2 * sum(bool(_CELL.fullmatch(word)) for word in words) > len(words)


def grid_text(puzzle: Puzzle, board: Board, *, padded: bool = False) -> str:
    """Tiles count from 1, and turns are clockwise. `padded` makes it an .et2 file."""
    cells = ["---/-"] * len(puzzle.tiles)
    for clue in board:
        cells[puzzle.cell(clue)] = f"{clue.tile}/{-clue.rotation % 4}"
    rows = [cells[start : start + puzzle.columns] for start in range(0, len(cells), puzzle.columns)]
    return "".join(
        ("".join(f"{cell:>6}" for cell in row) if padded else " ".join(row)) + "\n" for row in rows
    )
