"""What to tell the user when no one reading of a board or a clue file stands."""

from dataclasses import replace

from e2par.errors import InputError
from e2par.formats.conventions import described, flag, flags
from e2par.formats.readings import Reading
from e2par.puzzle.model import Board
from e2par.puzzle.soundness import clue_faults, placing, range_fault


def faulty(reading: Reading) -> InputError:
    return _error(reading, *_fault(reading))


def far_fetched(reading: Reading) -> InputError:
    geometry = [
        flag(name, reading.settings[name]) for name in ("row_first", "bottom_up") if name in reading.settings
    ]
    advice = f"give --sides for the tile file, or if it runs N E S W, {' and '.join(geometry)}"
    return reading.request.source.error(f"this fits only as {_named(reading)}; {advice}")


def ambiguous(readings: list[Reading], rivals: list[Reading]) -> InputError:
    unsettled = open_settings(rivals)
    choices = [
        " or ".join(dict.fromkeys(flag(name, v) for v in each[:3])) for name, each in unsettled.items()
    ]
    shared = {name: value for name, value in rivals[0].settings.items() if name not in unsettled}
    needed = flags(shared)
    if any(each.documented for each in readings) and shared.get("layout", "clues") != "clues":
        needed = f"{flag('layout', shared['layout'])} {needed}".strip()
    cause = f"{len(rivals)} readings fit{f' with {needed}' if needed else ''}; give {', and '.join(choices)}"
    if len(rivals) == 1:
        cause = f"it would fit with {needed}"
    # The file may as well be an ordinary one with a typo.
    for usual in readings:
        if usual.documented and usual.faults and not any(each.documented for each in rivals):
            line, fault = _fault(usual)
            return usual.request.source.error(f"{fault}; otherwise, {cause}", line)
    lines = (row[0][0] for row in zip(*(each.listed for each in rivals), strict=False) if len(set(row)) > 1)
    return rivals[0].request.source.error(cause, next(lines, None))


def against_flags(readings: list[Reading], fitting: list[Reading]) -> InputError:
    agreeing = [each for each in readings if each.agrees() and not each.leaps]
    asked = min(agreeing, key=lambda each: (not each.documented, each.faults))
    line, cause = _fault(asked)
    other, stated = min(fitting, key=lambda each: each.leaps), asked.request.stated
    wrong = [
        flag(name, stated[name])
        for name, value in other.settings.items()
        if name != "layout" and stated.get(name, value) != value
    ]
    return _error(asked, line, f"{cause}; the clues would fit without {' and '.join(wrong)}")


def misplaced(reading: Reading) -> InputError | None:
    """What no board can hold: a cell or rotation that does not exist, or two tiles on a cell."""
    puzzle, lines = reading.request.puzzle, dict[int, int]()
    for line, clue in reading.listed:
        if range_fault(puzzle, clue._replace(tile=1)):
            return _error(reading, line, str(range_fault(puzzle, clue)))
        if puzzle.cell(clue) in lines:
            return _error(
                reading, line, f"{placing(clue)} is on the same cell as line {lines[puzzle.cell(clue)]}"
            )
        lines[puzzle.cell(clue)] = line
    return None


def open_settings(rivals: list[Reading]) -> dict[str, list[object]]:
    values: dict[str, dict[object, None]] = {}
    for reading in rivals:
        for name, value in reading.settings.items():
            values.setdefault(name, {})[value] = None
    return {name: list(each) for name, each in values.items() if len(each) > 1}


def _fault(reading: Reading) -> tuple[int, str]:
    """The first thing that is wrong, and its line."""
    clues: Board = tuple(clue for _, clue in reading.listed)
    for fault in clue_faults(replace(reading.request.puzzle, clues=clues), joins=reading.request.as_clues):
        line, clue = reading.listed[fault.clue or 0]
        if "sides" in reading.settings and not clue.tile:
            return line, "these colours are on none of the puzzle's tiles"
        return line, fault.cause
    return 0, "the tiles do not fit"


def _error(reading: Reading, line: int, cause: str) -> InputError:
    likeliest = "" if reading.documented else f" (in the likeliest reading: {_named(reading)})"
    return reading.request.source.error(cause + likeliest + reading.request.source.hint, line)


def _named(reading: Reading) -> str:
    return ", ".join(filter(None, (reading.settings.get("layout"), described(reading.settings))))
