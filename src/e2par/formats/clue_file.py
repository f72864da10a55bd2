"""Lists of `tile column row rotation`, and the ways in which they are misread."""

import re
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from e2par.formats.e2rs import CLUE_HEADER
from e2par.formats.source import Source
from e2par.formats.table import Table, number, read_table
from e2par.puzzle.model import Board, Clue, Puzzle
from e2par.puzzle.official import PRINTED_NUMBERS, recognise
from e2par.puzzle.soundness import clue_faults

Listed = list[tuple[int, Clue]]  # each with its line; 0 where it has none

MISCOPIED = (
    "these are the official clues for a tile file that is numbered or turned differently; "
    "give --clues official or --clues centre"
)
_MENTIONS = {
    "clockwise": r"(?<!anti)(?<!anti[- ])(?<!counter)(?<!counter[- ])clockwise|(?<![a-z])cw\b",
    "zero_based": r"\b(0|zero)[- ](based|indexed)",
}


class Convention(NamedTuple):
    """How a clue file departs from e2rs's document."""

    zero_based: bool = False
    clockwise: bool = False
    row_first: bool = False

    def clue(self, written: Clue) -> Clue:
        tile, column, row, rotation = written
        if self.row_first:
            column, row = row, column
        if self.clockwise and 0 <= rotation <= 3:
            rotation = -rotation % 4
        return Clue(tile, column + self.zero_based, row + self.zero_based, rotation)

    def __str__(self) -> str:
        flags = ["--" + name.replace("_", "-") for name, on in zip(self._fields, self, strict=True) if on]
        return " ".join(flags) or "none of --zero-based, --clockwise and --row-first"


_CONVENTIONS = sorted((Convention(*flags) for flags in product((False, True), repeat=3)), key=sum)


def is_own(source: Source) -> bool:
    """Whether a file states e2par's conventions, which no flag or guess then overrides."""
    return CLUE_HEADER in source.text


def read_clues(puzzle: Puzzle, source: Source, convention: Convention) -> Listed:
    """The clues in a file. They are not checked, except for being the official ones misread."""
    if source.text.strip() == CLUE_HEADER:
        return []
    table = read_table(source, "clues")
    top, *below = table.rows
    if below and top.filled == [str(len(below))]:
        source.note(f"took line {top.line} for the number of clues")
        table = replace(table, rows=below)
    rows, swapped = named_rows(table, ("tile", "column", "row", "rotation"))
    written = [(line, Clue(*values)) for line, values in rows]
    if is_own(source):
        if any(convention):
            source.note(f"{convention} is not applied, as the file states its own conventions")
        return written
    if swapped:  # the flag would only say the same
        convention = convention._replace(row_first=False)
    _heed_mentions(table, convention)
    return interpreted(puzzle, source, written, convention)


def interpreted(puzzle: Puzzle, source: Source, written: Listed, convention: Convention) -> Listed:
    """Clues as a convention reads them. Refused where only another convention makes sense of them."""

    def under(other: Convention) -> Board:
        return tuple(other.clue(clue) for _, clue in written)

    clues = under(convention)
    if official := recognise(puzzle):
        tiles = {clue.tile for clue in official.clues}
        rows = [(line, clue) for line, clue in written if clue.tile in tiles]
        wrong = [line for line, clue in rows if convention.clue(clue) not in official.clues]
        for other in _CONVENTIONS if wrong else ():
            if all(other.clue(clue) in official.clues for _, clue in rows):
                raise source.error(f"these are the official clues misread; they need {other}", wrong[0])
        for other in _CONVENTIONS if wrong or not rows else ():
            if line := miscopied(puzzle, written, other):
                raise source.error(f"{MISCOPIED}, or if they are meant, add the line '{CLUE_HEADER}'", line)
    if any(clue_faults(replace(puzzle, clues=clues))):
        # Naming only the first would lead the user to a reading that merely happens to fit.
        fitting: dict[Board, Convention] = {}
        for other in _CONVENTIONS:
            if not any(clue_faults(replace(puzzle, clues=under(other)))):
                fitting.setdefault(under(other), other)
        if fitting:
            source.hint = f"; the clues would fit with {', or with '.join(map(str, fitting.values()))}"
    return [(line, clue) for (line, _), clue in zip(written, clues, strict=True)]


def miscopied(puzzle: Puzzle, written: Listed, convention: Convention) -> int | None:
    """The first line of clues that have the official numbers on the official cells, yet are wrong."""
    official = recognise(puzzle)
    if not official:
        return None
    own = [clue.tile for clue in official.clues]
    cells = [(clue.column, clue.row) for clue in official.clues]
    flipped = [(17 - column, row) for column, row in cells]
    for numbers in (own, PRINTED_NUMBERS, [tile - 1 for tile in PRINTED_NUMBERS]):
        rows = [(line, convention.clue(clue)) for line, clue in written if clue.tile in numbers]
        wrong = [line for line, clue in rows if clue not in official.clues]
        for places in (cells, flipped):
            if wrong and all(places[numbers.index(clue.tile)] == clue[1:3] for _, clue in rows):
                return wrong[0]
    return None


def named_rows(table: Table, roles: tuple[str, ...]) -> tuple[list[tuple[int, list[int]]], bool]:
    """Each row's line and its numbers in the order of `roles`, and whether a header puts row first."""
    source = table.source
    kept, width = table.columns(table.rows, len(roles))
    names, line = [""] * len(kept), 0
    if header := table.header({"column", "row"}, width):
        names, line = [header.roles[index] for index in kept], header.line
    elif len(kept) == len(roles) and (legend := table.legend(set(roles))) and not is_own(source):
        names, line = legend.roles, legend.line
    if len(kept) == len(roles):  # columns with unknown names take the roles that are left, in order
        left = iter([role for role in roles if role not in names])
        names = [name if name in roles else next(left, "") for name in names]
    if any(names.count(role) != 1 for role in roles):
        first = table.rows[0]
        found = sum(number(cell) is not None for cell in first.cells)
        raise source.error(f"expected {len(roles)} numbers ({', '.join(roles)}), not {found}", first.line)
    if tuple(names) != roles:
        source.note(f"line {line} gives the columns as {', '.join(name or 'ignored' for name in names)}")
    order = [kept[names.index(role)] for role in roles]
    padded = [(row.line, row.cells + [""] * width) for row in table.rows]
    rows = [(at, [table.value(cells[index], at) for index in order]) for at, cells in padded]
    return rows, bool(line) and names.index("row") < names.index("column")


def _heed_mentions(table: Table, convention: Convention) -> None:
    """A heading that names another convention stops the reading; a comment only earns a warning."""
    for name, pattern in _MENTIONS.items():
        flag = Convention(**{name: True})
        for row in () if getattr(convention, name) else table.titles + table.rows + table.comments:
            if found := re.search(pattern, " ".join(row.cells).lower()):
                if row not in table.comments:
                    raise table.source.error(f"the file says '{found[0]}'; give {flag}", row.line)
                table.source.note(f"line {row.line} says '{found[0]}', but {flag} was not given")
                break
