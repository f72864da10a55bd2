"""The one way in: every command and function gets its puzzle, clues and board from here."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Unpack, cast

from e2par.errors import InputError
from e2par.formats.keywords import BoardKeywords, FileKeywords
from e2par.formats.load import Loader
from e2par.inputs.boards import BoardLike, GivenBoard, as_filled
from e2par.inputs.start import Rectangle, started, warn_if_backwards
from e2par.options import instance
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.soundness import validate

PuzzleLike = Puzzle | str | os.PathLike[str]


class PuzzleKeywords(FileKeywords, total=False):
    start_from: Annotated[
        BoardLike | None, "BOARD|RUN", "Take the tiles of a saved board, or a run's best, as clues."
    ]
    first: Annotated[
        int | None, "N", "Take only its first N tiles: in the run's own order, or a file's by rows."
    ]
    free: Annotated[
        Rectangle | None, "1,13-16,16", "Leave this rectangle of it free: two opposite cells, as column,row."
    ]


def load_puzzle(path: PuzzleLike, **keywords: Unpack[PuzzleKeywords]) -> Puzzle:
    """Read a tile file in any dialect, with its clues. The keywords are the command line's options.

    Whatever had to be inferred goes to `notify`, in one message. Raises InputError, naming the file, line
    and cause, for anything ambiguous or unusable.
    """
    return resolve(path, None, keywords)[0]


def load_board(puzzle: Puzzle, path_or_link: BoardLike, **keywords: Unpack[BoardKeywords]) -> Board:
    """Read one board in any layout, or a viewer link. The keywords settle what the board leaves open.

    The board is not judged: check_board does that. Colours that are on no tile come back as tile 0.
    """
    _refuse_unknown(keywords, BoardKeywords)
    loader = Loader(cast(FileKeywords, keywords))
    board = GivenBoard(path_or_link, loader).board(puzzle)
    loader.tell()
    return board


def resolve(
    given: PuzzleLike, board: BoardLike | None, keywords: PuzzleKeywords, *, several: bool = False
) -> tuple[Puzzle, list[Board]]:
    """The puzzle with all its clues, and the board if one is given. Its file may hold `several`."""
    _refuse_unknown(keywords, PuzzleKeywords)
    start_from, first, free = keywords.get("start_from"), keywords.get("first"), keywords.get("free")
    if [str(each) for each in (given, board, *keywords.values())].count("-") > 1:
        raise InputError("only one file can come from standard input")
    if start_from is None and (first is not None or free is not None):
        raise InputError(f"{'--free' if first is None else '--first'} needs --start-from")
    loader = Loader(keywords)
    if isinstance(given, str | os.PathLike):
        puzzle = loader.puzzle(os.fspath(given))
    else:
        puzzle = instance("the puzzle", "a Puzzle or a file's name", lambda it: isinstance(it, Puzzle))(given)
        validate(puzzle)
    if start_from is not None:
        start = GivenBoard(start_from, loader)
        tiles = start.board(puzzle)
        if not start.run:
            warn_if_backwards(puzzle, start.source, tiles, first)
        puzzle = started(puzzle, start.source, as_filled(start.run) if start.run else tiles, first, free)
    loader.tell()
    if board is None:
        return puzzle, []
    laid = GivenBoard(board, loader)
    boards = laid.boards(puzzle) if several else [laid.board(puzzle)]
    loader.tell()
    return puzzle, boards


def _refuse_unknown(keywords: Mapping[str, Any], known: type) -> None:
    for name in keywords.keys() - known.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {name!r}")
