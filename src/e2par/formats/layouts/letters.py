"""A board on a line: the `board_edges` of a viewer link, with no link round them."""

import re

from e2par.formats.readings import Reading, Request, exact
from e2par.formats.source import quoted
from e2par.formats.viewer import read_letters
from e2par.puzzle.model import Puzzle


def on_line(puzzle: Puzzle, text: str) -> bool:
    """Longer than any word, unless a whole board is not."""
    return bool(re.search(f"[a-z]{{{min(4 * len(puzzle.tiles), 32)}}}", text))


def read(request: Request) -> list[Reading]:
    source, count = request.source, 4 * len(request.puzzle.tiles)
    [(line, text)] = source.lines()
    if stray := re.search("[^a-z]", text):
        raise source.error(f"a board's letters run from a to z, not {quoted(stray[0])}", line)
    if len(text) != count:  # with no shape beside them, fewer could be a smaller board
        raise source.error(f"the board needs {count} letters, four a cell, not {len(text)}", line)
    return exact(request, [(line, clue) for clue in read_letters(request.puzzle, source, line, text)])
