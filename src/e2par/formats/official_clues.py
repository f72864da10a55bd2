"""Eternity II's five clues are known, so a list that gets them wrong can be told from one that means to."""

from collections.abc import Sequence
from itertools import product

from e2par.formats.conventions import Convention, Entry, Listed, flags
from e2par.formats.e2rs import CLUE_HEADER
from e2par.formats.source import Source
from e2par.puzzle.model import Puzzle
from e2par.puzzle.official import PRINTED_NUMBERS, official_clues, recognise
from e2par.puzzle.soundness import placing

MISCOPIED = (
    "these are the official clues for a tile file that is numbered or turned differently; "
    "give --clues official or --clues centre"
)
_CONVENTIONS = [
    Convention(zero_based=zero_based, clockwise=clockwise, row_first=row_first)
    for zero_based, clockwise, row_first in sorted(product((False, True), repeat=3), key=sum)
]


def refuse_misread(puzzle: Puzzle, source: Source, entries: Sequence[Entry], asked: Sequence[Listed]) -> None:
    """Refuse entries that are the official clues under some convention, but in no reading `asked` for."""
    official = recognise(puzzle)
    if not official:
        return
    tiles = {clue.tile for clue in official.clues}
    for listed in asked:
        given = tuple(clue for _, clue in listed if clue.tile in tiles)
        if given and {*given} <= {*official_clues(puzzle, given)}:
            return
    numbered = [entry for entry in entries if entry.tile in tiles]
    right = {line for listed in asked for line, clue in listed if clue in official.clues}
    for other in _CONVENTIONS if numbered else ():
        if all(other.clue(puzzle, entry) in official.clues for entry in numbered):
            need = flags(other._asdict()) or "no flag for their conventions"
            line = next((entry.line for entry in numbered if entry.line not in right), None)
            raise source.error(f"these are the official clues misread; they need {need}", line)
    for other in _CONVENTIONS:
        if line := miscopied(puzzle, [(entry.line, other.clue(puzzle, entry)) for entry in entries]):
            raise source.error(f"{MISCOPIED}, or if they are meant, add the line '{CLUE_HEADER}'", line)


def miscopied(puzzle: Puzzle, listed: Listed) -> int | None:
    """The first line of clues that have the official numbers on the official cells, yet are wrong."""
    official = recognise(puzzle)
    if not official:
        return None
    own = [clue.tile for clue in official.clues]
    cells = [(clue.column, clue.row) for clue in official.clues]
    right = official_clues(puzzle, tuple(clue for _, clue in listed))
    flipped = [(17 - column, row) for column, row in cells]
    for numbers in (own, PRINTED_NUMBERS, [tile - 1 for tile in PRINTED_NUMBERS]):
        rows = [(line, clue) for line, clue in listed if clue.tile in numbers]
        wrong = [line for line, clue in rows if clue not in right]
        for places in (cells, flipped):
            if wrong and all(places[numbers.index(clue.tile)] == clue[1:3] for _, clue in rows):
                return wrong[0]
    return None


def note_departures(puzzle: Puzzle, source: Source) -> None:
    """Say where a puzzle's clues differ from the official ones."""
    if (official := official_clues(puzzle, puzzle.clues)) and puzzle.clues:
        given = {clue.tile for clue in puzzle.clues}
        if official[0].tile not in given:
            source.note("the clues lack the official set's mandatory centre clue")
        for clue in official:
            if clue.tile in given and clue not in puzzle.clues:
                source.note(f"the official clue is {placing(clue)}, rotation {clue.rotation}, not as here")
