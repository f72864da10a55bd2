"""`tile column row turns`, as e2rs's document has it, or those four in the order that a header names."""

import re

from e2par.formats.conventions import AXES, Convention, Entry, flag
from e2par.formats.e2rs import CLUE_HEADER
from e2par.formats.official_clues import refuse_misread
from e2par.formats.readings import COUNTING, Reading, Request, exact, readings
from e2par.formats.table import Table, read_table
from e2par.puzzle.model import Clue
from e2par.puzzle.official import PRINTED_NUMBERS

ROLES = ("tile", "column", "row", "rotation")
_MENTIONS = {
    "clockwise": r"(?<!anti)(?<!anti[- ])(?<!counter)(?<!counter[- ])clockwise|(?<![a-z])cw\b",
    "zero_based": r"\b(0|zero)[- ](based|indexed)",
}


def read(request: Request) -> list[Reading]:
    if CLUE_HEADER in request.source.text:
        return _own(request)
    table = read_table(request.source, request.what).uncounted()
    rows, names = table.named(ROLES)
    entries = [Entry(line, tile, (column, row), turns) for line, (tile, column, row, turns) in rows]
    _heed_mentions(request, table)
    # Under a header that puts the row first, --row-first would only say the same.
    swapped = names.index("row") < names.index("column")
    found = readings(
        request, entries, Convention(), COUNTING + ("row_first",) * (not swapped), documented=True
    )
    if request.as_clues or len(entries) <= len(PRINTED_NUMBERS):
        refuse_misread(
            request.puzzle, request.source, entries, [each.listed for each in found if each.documented]
        )
    return found


def _own(request: Request) -> list[Reading]:
    """A file that e2par wrote states its conventions, which no flag or guess then overrides."""
    source = request.source
    if source.text.strip() == CLUE_HEADER:
        return exact(request, [])
    rows, _ = read_table(source, request.what).uncounted().named(ROLES, legend=False)
    if given := [flag(name, value) for name, value in request.stated.items() if name in AXES]:
        source.note(f"{' '.join(given)} is not applied, as the file states its own conventions")
    return exact(request, [(line, Clue(*values)) for line, values in rows])


def _heed_mentions(request: Request, table: Table) -> None:
    """Words may speak of the file or only of its source, so another convention's name needs a flag."""
    for name, pattern in _MENTIONS.items():
        for row in () if name in request.stated else table.titles + table.rows + table.comments:
            if found := re.search(pattern, " ".join(row.cells).lower()):
                choice = f"{flag(name, True)}, or else {flag(name, False)}"
                raise table.source.error(f"the file says '{found[0]}'; give {choice}", row.line)
