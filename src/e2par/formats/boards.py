"""The boards that a file or a link holds."""

import re
from dataclasses import replace

from e2par.formats import json_set
from e2par.formats.layouts import LAYOUTS, read_placed
from e2par.formats.readings import Request
from e2par.formats.table import figures, uncommented
from e2par.formats.viewer import holds_link, read_links
from e2par.puzzle.model import Board, in_row_order


def read_boards(request: Request) -> list[Board]:
    """Links, and boards that take one line each, come several to a file."""
    puzzle, source = request.puzzle, request.source
    if holds_link(source.text):
        return read_links(puzzle, source)
    if json_set.parse(source) is not None:  # its lines mean nothing
        return [_board(request)]
    lines = {line: text.strip().rstrip(",; \t") for line, text in uncommented(source)[0]}
    if re.fullmatch(f"[a-z]{{{4 * len(puzzle.tiles)}}}", joined := "".join(lines.values())):
        lines = {min(lines): joined} if len(lines) < len(puzzle.tiles) else {}  # wrapped, or a cell a line
    for name, layout in LAYOUTS.items():
        own = {line: text for line, text in lines.items() if layout.on_line and layout.on_line(puzzle, text)}
        others = [line for line, text in lines.items() if own and line not in own and figures(text) > 3]
        if len(own) <= len(others) // 2:
            continue
        if others:
            cause = f"this is no board like line {min(own)}; if it holds none, start it with #"
            raise source.error(cause, others[0])
        source.note_text([line for line in lines if line not in own], "a board")
        parts = (replace(source, text=text, first_line=line) for line, text in own.items())
        return [_board(replace(request, source=part), name) for part in parts]
    return [_board(request)]


def _board(request: Request, layout: str | None = None) -> Board:
    return in_row_order([clue for _, clue in read_placed(request, layout)])
