"""The one way in: every command and function gets its puzzle, clues and board from here."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Unpack, cast

from e2par.errors import InputError
from e2par.formats.keywords import BoardKeywords, FileKeywords
from e2par.formats.load import Loader
from e2par.formats.source import Source, printable
from e2par.inputs.boards import BoardLike, GivenBoard, as_filled
from e2par.inputs.clues import with_centre_clue, with_held_clues, with_run_clues
from e2par.inputs.start import Rectangle, as_likely_filled, started
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.official import official_clues
from e2par.puzzle.soundness import validate
from e2par.runs.summary import Summary
from e2par.search.options import instance

PathLike = str | os.PathLike[str]
PuzzleLike = Puzzle | PathLike


class PuzzleKeywords(FileKeywords, total=False):
    start_from: Annotated[
        BoardLike | None, "BOARD|RUN", "Take the tiles of a saved board, or a run's best, as clues."
    ]
    first: Annotated[
        int | None,
        "N",
        "Take only its first N tiles: in a run's order, or from the side with no gaps or breaks.",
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


def load_board(puzzle: Puzzle, path_or_link: PathLike | Summary, **keywords: Unpack[BoardKeywords]) -> Board:
    """Read one board in any layout, a viewer link, or a run's best. The keywords settle what it leaves open.

    The board is not judged: check_board does that. Colours that are on no tile come back as tile 0.
    """
    _refuse_unknown(keywords, BoardKeywords)
    if not isinstance(path_or_link, str | os.PathLike | Summary):
        raise InputError(f"expected a file's name, a link or a run, not {path_or_link!r:.60}")
    loader = Loader(cast(FileKeywords, keywords))
    given = GivenBoard(path_or_link, loader)
    loader.heed(given.source)
    board = given.board(puzzle)
    loader.tell()
    return board


def resolve(
    given: PuzzleLike,
    board: BoardLike | None,
    keywords: PuzzleKeywords,
    *,
    for_score: bool = False,
    several: bool = False,
) -> tuple[Puzzle, list[Board]]:
    """The puzzle with all its clues, and the board if one is given. Its file may hold `several`.

    The board is only to be looked at, unless a search `for_score` starts from it.
    """
    _refuse_unknown(keywords, PuzzleKeywords)
    start_from, first, free = keywords.get("start_from"), keywords.get("first"), keywords.get("free")
    if [str(each) for each in (given, board, *keywords.values())].count("-") > 1:
        raise InputError("only one file can come from standard input")
    if start_from is None and (first is not None or free is not None):
        raise InputError(f"{'--free' if first is None else '--first'} needs --start-from")
    loader = Loader(keywords)
    laid, start = (None if each is None else GivenBoard(each, loader) for each in (board, start_from))

    def witness(puzzle: Puzzle) -> Board:
        return known.glimpse(puzzle) if (known := laid or start) else ()

    if isinstance(given, str | os.PathLike):
        puzzle = loader.puzzle(os.fspath(given), witness)
    else:
        validate(
            instance("the puzzle", "a Puzzle or a file's name", lambda it: isinstance(it, Puzzle))(given)
        )
        puzzle = loader.with_chosen_clues(given, witness)
    boards = []
    try:
        if start:
            loader.heed(start.source)
            puzzle = _started_from(puzzle, start, first, free)
        if laid:
            loader.heed(laid.source)
            if theirs := laid.made_with(puzzle):
                theirs = replace(theirs, clues=theirs.real_clues) if for_score else theirs
                puzzle = with_run_clues(puzzle, laid.source, theirs, strict=for_score)
            boards = laid.boards(puzzle) if several else [laid.board(puzzle)]
            if for_score:
                puzzle = with_held_clues(puzzle, laid.source, boards[0])
        if for_score:
            source = loader.heed(Source(printable(puzzle.name), ""))
            puzzle = with_centre_clue(puzzle, source, boards[0] if boards else ())
    finally:  # how the puzzle was read may be why its board is refused
        loader.tell()
    return puzzle, boards


def _started_from(puzzle: Puzzle, start: GivenBoard, first: int | None, free: Rectangle | None) -> Puzzle:
    if theirs := start.made_with(puzzle):
        if first is not None or free is not None:  # these decide afresh about an earlier start's tiles
            theirs = (
                replace(theirs, clues=theirs.real_clues)
                if theirs.borrowed_known
                else _official_only(theirs, puzzle, start)
            )
        puzzle = with_run_clues(puzzle, start.source, theirs, strict=True)
    board = start.board(puzzle)
    puzzle = with_held_clues(puzzle, start.source, board)
    if first is not None:
        run = start.run(puzzle)
        board = as_filled(run, board) if run else as_likely_filled(puzzle, start.source, board)
    return started(puzzle, start.source, board, first, free)


def _official_only(theirs: Puzzle, ours: Puzzle, start: GivenBoard) -> Puzzle:
    """Any other clue of an older run may be real, or a tile that it started from. Only the user knows."""
    official = official_clues(theirs, theirs.clues)
    if not (ours.clues_chosen or {*theirs.clues} <= {*official, *ours.clues}):
        raise start.source.error(
            "this older run does not say which of its clues came from --start-from; "
            "give the real ones with --clues FILE, or --clues none"
        )
    return replace(theirs, clues=tuple(clue for clue in theirs.clues if clue in official))


def _refuse_unknown(keywords: Mapping[str, Any], known: type) -> None:
    for name in keywords.keys() - known.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {name!r}")
