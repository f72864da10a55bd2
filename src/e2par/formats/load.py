"""Puzzles, boards and fill orders from files."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from e2par.errors import InputError
from e2par.formats import e2c, json_set
from e2par.formats.boards import read_boards
from e2par.formats.conventions import AXES, Convention, ConventionFields, Listed, described
from e2par.formats.corroboration import Witness, corroborated
from e2par.formats.dialect import parse_sides, parse_size, settle
from e2par.formats.inference import choose
from e2par.formats.keywords import FileKeywords
from e2par.formats.layouts import LAYOUTS, read_placed
from e2par.formats.official_clues import MISCOPIED, miscopied, note_departures, refuse_misread
from e2par.formats.readings import Request, readings
from e2par.formats.source import Source, decode, printable, quoted, read_source
from e2par.formats.table import read_table
from e2par.formats.tile_file import Shape, TileFile, read_tiles
from e2par.formats.viewer import holds_link
from e2par.puzzle.model import MAX_TILES, Board, Puzzle
from e2par.puzzle.official import official_clues, recognise
from e2par.puzzle.soundness import check_form, clue_faults, form_faults, listed, tile_faults
from e2par.puzzle.typos import some, suspects
from e2par.search.order import order_faults

_KEYWORDS = {"official": 5, "centre": 1, "center": 1}  # how many of the official clues


class Loader:
    """Reads files under one set of keywords, and gathers what had to be inferred."""

    def __init__(self, keywords: FileKeywords) -> None:
        self._keywords, self._stated = keywords, _stated(keywords)
        self._sources: list[Source] = []

    def tell(self) -> None:
        """Pass the notes so far to `notify`, in one message."""
        told = [f"{source.name}: {'; '.join(source.notes)}" for source in self._sources if source.notes]
        if told and (notify := self._keywords.get("notify")):
            notify(". ".join(told))
        for source in self._sources:
            source.notes.clear()

    def heed(self, source: Source) -> Source:
        self._sources.append(source)
        return source

    def puzzle(self, path: str | Path, witness: Witness) -> Puzzle:
        """A tile file in any dialect, with the clues of its own, of an E2C board and of `clues`."""
        given = self._keywords
        clues, board, size = given.get("clues"), given.get("board"), given.get("size")
        if (skip_lines := given.get("skip_lines") or 0) < 0:
            raise InputError(f"--skip-lines must not be negative: {skip_lines}")
        shape = None if size is None else parse_size(size)
        source = self.heed(read_source(path))
        document = json_set.parse(source)
        file = read_tiles(source, skip_lines) if document is None else json_set.read_set(source, document)

        coded: Listed = []
        origin = "--size"
        if board is not None:
            source = self.heed(read_source(board))
            side, coded = e2c.read_board(read_table(source, "cells"))
            if shape not in (None, (side, side)):
                raise source.error(f"the board is {side}x{side}, which is not what --size says")
            shape, origin = (side, side), source.name
        shape = _agreed_shape(file, shape, origin)
        puzzle = settle(file, shape, self._stated.get("sides"), given.get("grey"))
        puzzle = replace(puzzle, name="stdin" if str(path) == "-" else Path(path).name)
        _check_tiles(puzzle, file, given.get("allow_unsolvable", False))

        if coded:
            puzzle = _with_e2c_clues(puzzle, source, coded)
        if file.clues and clues is None:
            request = Request(puzzle, file.source, self._stated, as_clues=True)
            beside = corroborated(request, partial(_clues_beside_tiles, file), witness)
            puzzle = _with_clues(puzzle, file.source, beside)
        elif file.clues:
            file.source.note("--clues replaces the tile file's clues")
        if clues is None:
            note_departures(puzzle, source)
        return self.with_chosen_clues(puzzle, witness, file.numbered_from)

    def with_chosen_clues(self, puzzle: Puzzle, witness: Witness, numbered_from: int | None = None) -> Puzzle:
        """As the keyword `clues` says."""
        if (clues := self._keywords.get("clues")) is None:
            return puzzle
        puzzle, word = replace(puzzle, clues_chosen=True), clues.lower() if isinstance(clues, str) else ""
        if word == "none":
            return replace(puzzle, clues=(), borrowed=())
        if word in _KEYWORDS:
            source = self.heed(Source(f"--clues {clues}", ""))
            listed = [(0, clue) for clue in _official_clues(puzzle, source, witness)[: _KEYWORDS[word]]]
        else:
            source = self.heed(read_source(clues))
            if holds_link(source.text):
                raise source.error("this is a viewer link; --start-from makes clues of a board's tiles")
            request = Request(puzzle, source, self._stated, as_clues=True, numbered_from=numbered_from)
            listed = corroborated(request, read_placed, witness)
        note_departures(puzzle := _with_clues(puzzle, source, listed), source)
        return puzzle

    def boards(self, puzzle: Puzzle, source: Source) -> list[Board]:
        """They are not judged: check_board does that. Colours that are on no tile come back as tile 0."""
        check_form(puzzle)
        return read_boards(Request(puzzle, source, self._stated))


def load_order(puzzle: Puzzle, path: str | Path) -> tuple[int, ...]:
    """Every cell, in the order of a file of `column row` lines. Clue cells that it omits come last."""
    source = read_source(path)
    lines: dict[int, int] = {}
    for line, (column, row) in read_table(source, "cells", width=2).named(("column", "row"))[0]:
        place, cell = f"column {column}, row {row}", (row - 1) * puzzle.columns + column - 1
        if not (1 <= column <= puzzle.columns and 1 <= row <= puzzle.rows):
            raise source.error(
                f"{place} is off the {puzzle.columns}x{puzzle.rows} board; cells count from 1", line
            )
        if lines.setdefault(cell, line) != line:
            raise source.error(f"{place} is on line {lines[cell]} too", line)
    for cell, cause in order_faults(puzzle, list(lines)):
        raise source.error(cause, lines.get(cell))
    return (*lines, *(cell for cell in range(len(puzzle.tiles)) if cell not in lines))


def _stated(keywords: Mapping[str, Any]) -> ConventionFields:
    """The flags that were given, checked."""
    stated = {name: keywords[name] for name in (*AXES, "layout", "sides") if keywords.get(name) is not None}
    if stated.get("tiles_from", 1) not in (0, 1):
        raise InputError(f"--tiles-from must be 0 or 1, not {quoted(str(stated['tiles_from']))}")
    stated |= {name: bool(value) for name, value in stated.items() if name in AXES and name != "tiles_from"}
    if str(stated.get("layout", "clues")) not in LAYOUTS:
        raise InputError(f"--layout must be one of {listed(LAYOUTS)}, not {quoted(str(stated['layout']))}")
    if "sides" in stated:
        stated |= {"sides": parse_sides(str(stated["sides"])), "offset": 0}
    return stated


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
        crowded = len(set(file.lines)) < len(file.lines)
        where = (
            f"among {some('tile', sorted(tiles))}"
            if crowded and lines
            else f"on {some('line', lines or [0])}"
        )
        advice = f"look for a mistyped tile {where} ({reason})" if lines else "no side is grey"
        if not allow_unsolvable:
            raise source.error(
                f"{unsound.cause}; {advice}{source.hint}", lines[0] if len(lines) == 1 else None
            )
        source.note(advice + source.hint)


def _with_clues(puzzle: Puzzle, source: Source, clues: Listed) -> Puzzle:
    """Add one source's clues. It may restate an earlier source's, but not its own."""
    new = [(line, clue) for line, clue in clues if clue not in puzzle.clues]
    extended = replace(puzzle, clues=(*puzzle.clues, *(clue for _, clue in new)))
    for fault in clue_faults(extended):
        raise source.error(fault.cause, new[(fault.clue or 0) - len(puzzle.clues)][0])
    return extended


def _with_e2c_clues(puzzle: Puzzle, source: Source, coded: Listed) -> Puzzle:
    if line := miscopied(puzzle, coded):
        if len(coded) > 1:
            raise source.error(MISCOPIED, line)
        source.note(MISCOPIED)  # one clue turned another way may be an experiment
    return _with_clues(puzzle, source, coded)


def _clues_beside_tiles(file: TileFile, request: Request) -> Listed:
    """A JSON file's hints, or three more columns on each tile: column, row and rotation."""
    puzzle, stated = request.puzzle, request.stated
    if file.convention:
        return [(entry.line, file.convention.clue(puzzle, entry)) for entry in file.clues]
    unsettled = ("zero_based", "clockwise", "row_first")
    flagged = any(stated.get(name) for name in unsettled)
    found = readings(
        request,
        file.clues,
        Convention() if flagged else Convention(zero_based=True, clockwise=True),
        unsettled,
        documented=flagged or file.binary or bool(recognise(puzzle)),
    )
    refuse_misread(puzzle, file.source, file.clues, [each.listed for each in found if each.documented])
    chosen = choose(found)
    request.source.note(
        f"the last three columns hold {len(file.clues)} clues, with {described(chosen.settings)}"
    )
    return chosen.listed


def _official_clues(puzzle: Puzzle, source: Source, witness: Witness) -> Board:
    """A board that is turned as a whole holds them turned."""
    if not (upright := official_clues(puzzle)):
        raise source.error(f"{printable(puzzle.name)} is another set than the official Eternity II tiles")
    turned = official_clues(puzzle, board := witness(puzzle))
    if turned == upright or turned[0] not in board:
        return upright
    source.note("turned as the board is")
    return turned


def board_source(path_or_link: str | Path) -> Source:
    if isinstance(path_or_link, str) and holds_link(path_or_link):
        return decode("link", path_or_link.encode(errors="replace"))
    if str(path_or_link).startswith(("http://", "https://")):
        link = printable(str(path_or_link)[:80])
        raise InputError(f"{link}: the link has no board_edges; put it in quotes, or the shell cuts it at &")
    return read_source(path_or_link)


def only_board(source: Source, boards: list[Board]) -> Board:
    if len(boards) > 1:
        raise source.error(f"the file holds {len(boards)} boards; give one of them")
    return boards[0]
