"""Links to the community's board viewer."""

from urllib.parse import quote

from e2par.errors import InputError
from e2par.puzzle.model import Board, Puzzle


def viewer_link(puzzle: Puzzle, board: Board) -> str:
    if max(map(max, puzzle.tiles)) > 25:
        raise InputError("a viewer link holds only colours 0 to 25")
    edges, pieces = ["aaaa"] * len(puzzle.tiles), ["000"] * len(puzzle.tiles)
    for clue in board:
        edges[puzzle.cell(clue)] = "".join(chr(97 + colour) for colour in puzzle.edges(clue))
        pieces[puzzle.cell(clue)] = f"{clue.tile:03}"
    return (
        f"https://e2.bucas.name/#puzzle={quote(puzzle.name, safe='', errors='replace')}&board_w={puzzle.columns}"
        f"&board_h={puzzle.rows}&board_edges={''.join(edges)}&board_pieces={''.join(pieces)}"
    )
