"""`e2par convert`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from e2par.cli.puzzle_options import BoardArgument, Force, Unread, notice, reads_puzzle, save
from e2par.errors import InputError
from e2par.formats import e2c, e2rs
from e2par.formats.layouts.grid import grid_text
from e2par.formats.svg import board_svg
from e2par.formats.viewer import viewer_link
from e2par.inputs.resolve import resolve
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import check_board
from e2par.puzzle.soundness import pinned


class Format(StrEnum):
    E2RS = "e2rs"
    E2C = "e2c"
    E2C_BOARD = "e2c-board"
    E2O = "e2o"
    CLUES = "clues"
    GRID = "grid"
    ET2 = "et2"
    URL = "url"
    SVG = "svg"


@reads_puzzle
def convert(
    puzzle: Unread,
    to: Annotated[Format, typer.Option(help="The format to write.")],
    board: BoardArgument = None,
    out: Annotated[Path | None, typer.Option(help="The file to write; for e2c, a folder.")] = None,
    force: Force = False,
) -> None:
    """Write a puzzle or a board in another format, to standard output or --out.

    With no BOARD, e2rs and e2c write the tiles, and the other formats write the puzzle's clues. With
    one, e2rs writes a solution, and e2c makes its tiles the board file's clues.

    \b
    Example:
      e2par convert tiles.txt best.clues --to svg --out best.svg
    """
    loaded, boards = resolve(puzzle.path, board, puzzle.keywords)
    laid = boards[0] if boards else None
    if laid is not None and not check_board(loaded, laid).legal:
        raise InputError("the board repeats or invents a tile; e2par check lists them")
    if laid is not None and to in (Format.E2C, Format.E2C_BOARD):
        loaded = pinned(loaded, laid)
    text = _text(loaded, laid, to)
    has_clues = bool(loaded.clues) and laid is None

    if out is None or str(out) == "-":
        if to is Format.E2C:
            notice("This is the piece file; --to e2c-board writes the board file, and --out DIR both.")
        elif to is Format.E2RS and has_clues:
            notice("A tile file holds no clues; --to clues writes them, and --out FILE both.")
        print(text, end="")
    elif to is Format.E2C:
        save({out / name: content for name, content in e2c.folder(loaded).items()}, force)
    elif to is Format.E2RS and has_clues and out.name:
        beside = out.with_suffix(".clues") if out.suffix != ".clues" else Path(f"{out}.clues")
        save({out: text, beside: e2rs.clues_text(loaded.clues)}, force)
    else:
        save({out: text}, force)


def _text(puzzle: Puzzle, board: Board | None, to: Format) -> str:
    shown = puzzle.clues if board is None else board
    match to:
        case Format.E2RS:
            return e2rs.tiles_text(puzzle) if board is None else e2rs.solution_text(puzzle, board)
        case Format.E2C:
            return e2c.pieces_text(puzzle)
        case Format.E2C_BOARD:
            return e2c.board_text(puzzle)
        case Format.E2O:
            return e2c.e2o_text(puzzle, shown)
        case Format.CLUES:
            return e2rs.clues_text(shown, (c for c in puzzle.real_clues if board and c in board))
        case Format.GRID | Format.ET2:
            return grid_text(puzzle, shown, padded=to is Format.ET2)
        case Format.URL:
            return viewer_link(puzzle, shown) + "\n"
        case Format.SVG:
            return board_svg(puzzle, shown)
