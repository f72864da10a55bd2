"""The boards that a file or a link holds."""

from e2par.formats.layouts import read_placed
from e2par.formats.readings import Request
from e2par.formats.viewer import holds_link, read_links
from e2par.puzzle.model import Board, in_row_order


def read_boards(request: Request) -> list[Board]:
    """Only links come several to a file."""
    if holds_link(request.source.text):
        return read_links(request.puzzle, request.source)
    return [in_row_order([clue for _, clue in read_placed(request)])]
