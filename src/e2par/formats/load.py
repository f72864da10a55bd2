"""Puzzles, boards and fill orders from files: the one way in."""

import re
from dataclasses import replace
from pathlib import Path

from e2par.errors import InputError
from e2par.formats import e2c
from e2par.formats.board_file import read_boards
from e2par.formats.clue_file import (
    MISCOPIED,
    Convention,
    Listed,
    interpreted,
    miscopied,
    named_rows,
    read_clues,
)
from e2par.formats.dialect import parse_sides, parse_size, settle
from e2par.formats.source import Notify, Source, decode, printable, read_source
from e2par.formats.table import read_table
from e2par.formats.tile_file import Shape, TileFile, read_tiles
from e2par.formats.viewer import holds_link
from e2par.puzzle.model import MAX_TILES, Board, Clue, Puzzle
from e2par.puzzle.official import recognise
from e2par.puzzle.soundness import clue_faults, form_faults, pinned, placing, tile_faults
from e2par.puzzle.typos import some, suspects
from e2par.search.order import check_order

_KEYWORDS = {"official": 5, "centre": 1, "center": 1}  # how many of the official clues


def load_puzzle(
    path: str | Path,
    *,
    clues: str | Path | None = None,
    board: str | Path | None = None,
    size: str | Shape | None = None,
    sides: str | None = None,
    grey: int | None = None,
    skip_lines: int = 0,
    clockwise: bool = False,
    zero_based: bool = False,
    row_first: bool = False,
    start_from: str | Path | None = None,
    first: int | None = None,
    allow_unsolvable: bool = False,
    notify: Notify | None = None,
) -> Puzzle:
    """Read a tile file in any dialect, with its clues. The keywords are the command line's options.

    `clues` is a file, "official" or "centre"; `board` is an E2C board file; `start_from` is a board whose
    `first` tiles become clues. Whatever had to be inferred goes to `notify`, in one message. Raises
    InputError, naming the file, line and cause, for anything ambiguous or unusable.
    """
    if [str(each) for each in (path, clues, board, start_from)].count("-") > 1:
        raise InputError("only one file can come from standard input")
    if first is not None and start_from is None:
        raise InputError("--first needs --start-from")
    if skip_lines < 0:
        raise InputError(f"--skip-lines must not be negative: {skip_lines}")
    convention = Convention(zero_based, clockwise, row_first)
    shape = None if size is None else parse_size(size)
    sides = None if sides is None else parse_sides(sides)
    file = read_tiles(read_source(path), skip_lines)
    sources = [file.source]

    coded: Listed = []
    origin = "--size"
    if board is not None:
        sources.append(read_source(board))
        side, coded = e2c.read_board(read_table(sources[-1], "cells"))
        if shape not in (None, (side, side)):
            raise sources[-1].error(f"the board is {side}x{side}, which is not what --size says")
        shape, origin = (side, side), sources[-1].name
    puzzle = settle(file, _agreed_shape(file, shape, origin), sides, grey)
    puzzle = replace(puzzle, name="stdin" if str(path) == "-" else Path(path).name)
    _check_tiles(puzzle, file, allow_unsolvable)

    if coded:
        puzzle = _with_e2c_clues(puzzle, sources[-1], coded)
    if file.clues and clues is None:
        puzzle = _with_clues(puzzle, file.source, _clues_beside_tiles(puzzle, file, convention))
    elif file.clues:
        file.source.note("--clues replaces the clues beside the tiles")
    if isinstance(clues, str) and clues.lower() in _KEYWORDS:
        sources.append(Source(f"--clues {clues}", ""))
        puzzle = _with_clues(puzzle, sources[-1], _official_clues(puzzle, file.source, clues.lower()))
    elif clues is not None:
        sources.append(read_source(clues))
        if holds_link(sources[-1].text):
            raise sources[-1].error("this is a viewer link; --start-from makes clues of a board's tiles")
        puzzle = _with_clues(puzzle, sources[-1], read_clues(puzzle, sources[-1], convention))
    _note_unofficial_clues(puzzle, sources[-1])
    if start_from is not None:
        sources.append(_board_source(start_from))
        puzzle = _seeded(puzzle, sources[-1], convention, first)
    _tell(notify, sources)
    return puzzle


def load_boards(
    puzzle: Puzzle, path_or_link: str | Path, *, notify: Notify | None = None, **convention: bool
) -> list[Board]:
    """As load_board, with the same keywords, but a file may hold several links."""
    source = _board_source(path_or_link)
    boards = read_boards(puzzle, source, Convention(**convention))
    _tell(notify, [source])
    return boards


def load_board(
    puzzle: Puzzle,
    path_or_link: str | Path,
    *,
    clockwise: bool = False,
    zero_based: bool = False,
    row_first: bool = False,
    notify: Notify | None = None,
) -> Board:
    """Read one board: an e2rs solution, a clue list, an .E2O, a viewer link or a file that holds one.

    The board is not judged: check_board does that. Colours that are on no tile come back as tile 0.
    """
    source = _board_source(path_or_link)
    board = _only_board(puzzle, source, Convention(zero_based, clockwise, row_first))
    _tell(notify, [source])
    return board


def load_order(puzzle: Puzzle, path: str | Path) -> tuple[int, ...]:
    """Every cell, in the order of a file of `column row` lines. Clue cells that it omits come last."""
    source = read_source(path)
    lines: dict[int, int] = {}
    for line, (column, row) in named_rows(read_table(source, "cells", width=2), ("column", "row"))[0]:
        place, cell = f"column {column}, row {row}", (row - 1) * puzzle.columns + column - 1
        if not (1 <= column <= puzzle.columns and 1 <= row <= puzzle.rows):
            raise source.error(
                f"{place} is off the {puzzle.columns}x{puzzle.rows} board; cells count from 1", line
            )
        if lines.setdefault(cell, line) != line:
            raise source.error(f"{place} is on line {lines[cell]} too", line)
    try:
        check_order(puzzle, list(lines))
    except InputError as error:
        column, row = map(int, re.findall(r"\d+", str(error))[:2])
        raise source.error(str(error), lines.get((row - 1) * puzzle.columns + column - 1)) from None
    return (*lines, *(cell for cell in range(len(puzzle.tiles)) if cell not in lines))


def _agreed_shape(file: TileFile, asked: Shape | None, origin: str) -> Shape | None:
    source, count = file.source, len(file.tiles)
    if count > MAX_TILES:
        cause = f"{count} lines of tiles; the limit is {MAX_TILES} (if one is a header, give --skip-lines)"
        raise source.error(cause, max(file.lines))
    if file.shape and min(file.shape) < 2:
        raise source.error("a board is 2x2 or larger, not {}x{}".format(*file.shape))
    if asked and asked[0] * asked[1] != count:
        raise source.error(
            f"{count} tiles, but {origin} gives {asked[0]}x{asked[1]}, which needs {asked[0] * asked[1]}"
        )
    if asked and file.shape and asked != file.shape:
        clash = "the shape line says {}x{}, but {} gives {}x{}".format(*file.shape, origin, *asked)
        if asked != file.shape[::-1]:
            raise source.error(clash)
        source.note(f"{clash}, which counts")
    return asked or file.shape


def _check_tiles(puzzle: Puzzle, file: TileFile, allow_unsolvable: bool) -> None:
    source = file.source
    for fault in form_faults(puzzle):
        raise source.error(fault.cause, file.lines[fault.tile - 1] if fault.tile else None)
    if unsound := next(tile_faults(puzzle), None):
        tiles, reason = suspects(puzzle)
        lines = sorted(file.lines[tile - 1] for tile in tiles)
        advice = (
            f"look for a mistyped tile on {some('line', lines)} ({reason})" if lines else "no side is grey"
        )
        if not allow_unsolvable:
            raise source.error(
                f"{unsound.cause}; {advice}{source.hint}", lines[0] if len(lines) == 1 else None
            )
        source.note(advice + source.hint)


def _with_clues(puzzle: Puzzle, source: Source, listed: Listed) -> Puzzle:
    """Add one source's clues. It may restate an earlier source's, but not its own."""
    new = [(line, clue) for line, clue in listed if clue not in puzzle.clues]
    extended = replace(puzzle, clues=(*puzzle.clues, *(clue for _, clue in new)))
    for fault in clue_faults(extended):
        raise source.error(fault.cause + source.hint, new[(fault.clue or 0) - len(puzzle.clues)][0])
    return extended


def _with_e2c_clues(puzzle: Puzzle, source: Source, coded: Listed) -> Puzzle:
    if line := miscopied(puzzle, coded, Convention()):
        if len(coded) > 1:
            raise source.error(MISCOPIED, line)
        source.note(MISCOPIED)  # one clue turned another way may be an experiment
    return _with_clues(puzzle, source, coded)


def _clues_beside_tiles(puzzle: Puzzle, file: TileFile, convention: Convention) -> Listed:
    """Three more columns on each tile: column, row and rotation, or 0,0,0 for no clue."""
    written = [(line, Clue(*values)) for line, values in file.clues]
    if not any(convention):
        if not (file.binary or recognise(puzzle)):
            cause = (
                "the last three columns look like clues; give --zero-based or --clockwise, or --clues FILE"
            )
            raise file.source.error(cause, written[0][0])
        convention = Convention(zero_based=True, clockwise=True)
    file.source.note(f"the last three columns hold {len(written)} clues, read as {convention}")
    return interpreted(puzzle, file.source, written, convention)


def _official_clues(puzzle: Puzzle, source: Source, keyword: str) -> Listed:
    if official := recognise(puzzle):
        return [(0, clue) for clue in official.clues[: _KEYWORDS[keyword]]]
    raise source.error(f"--clues {keyword} is for the official Eternity II tiles, and this is another set")


def _note_unofficial_clues(puzzle: Puzzle, source: Source) -> None:
    if (official := recognise(puzzle)) and puzzle.clues:
        given = {clue.tile for clue in puzzle.clues}
        if official.clues[0].tile not in given:
            source.note("the clues lack the official set's mandatory centre clue")
        for clue in official.clues:
            if clue.tile in given and clue not in puzzle.clues:
                source.note(f"the official clue is {placing(clue)}, rotation {clue.rotation}, not as here")


def _seeded(puzzle: Puzzle, source: Source, convention: Convention, first: int | None) -> Puzzle:
    board = _only_board(puzzle, source, convention)
    if first is not None and not 0 <= first <= len(board):
        raise source.error(f"--first must be from 0 to the board's {len(board)} tiles, not {first}")
    try:
        return pinned(puzzle, board[:first])
    except InputError as error:
        raise source.error(f"{error}; take fewer with --first") from None


def _board_source(path_or_link: str | Path) -> Source:
    if isinstance(path_or_link, str) and holds_link(path_or_link):
        return decode("link", path_or_link.encode(errors="replace"))
    if str(path_or_link).startswith(("http://", "https://")):
        link = printable(str(path_or_link)[:80])
        raise InputError(f"{link}: the link has no board_edges; put it in quotes, or the shell cuts it at &")
    return read_source(path_or_link)


def _only_board(puzzle: Puzzle, source: Source, convention: Convention) -> Board:
    board, *others = read_boards(puzzle, source, convention)
    if others:
        raise source.error(f"the file holds {len(others) + 1} boards; give one of its links")
    return board


def _tell(notify: Notify | None, sources: list[Source]) -> None:
    told = [f"{source.name}: {'; '.join(source.notes)}" for source in sources if source.notes]
    if notify and told:
        notify(". ".join(told))
