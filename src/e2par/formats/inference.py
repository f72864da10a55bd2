"""Choosing among the readings of a board or a clue file. All layouts' readings are judged together."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from e2par.errors import InputError
from e2par.formats.conventions import described, flag, flags
from e2par.formats.readings import Reading
from e2par.puzzle.model import Board
from e2par.puzzle.official import recognise
from e2par.puzzle.soundness import clue_faults, placing, range_fault

_FAULT = 4  # a fault weighs as much as this many breaks
_AMPLE = 3  # with less support, some reading or other would explain any typo away


def choose(readings: list[Reading]) -> Reading:
    """The one reading that the data bear out. Refused if there are several, or none.

    A board with a few faults is returned all the same, for `check_board` to list them.
    """
    fitting = _likeliest(readings)
    if fitting[0].faults:
        fitting = _despite_faults(readings, fitting)
    elif slip := _slip(readings, fitting):
        if slip.request.as_clues:
            raise _ambiguous(readings, _rivals(fitting))
        fitting = [slip]
    if fitting[0].request.as_clues and not any(each.agrees() for each in fitting):
        raise _against_flags(readings, fitting)
    rivals = _rivals(fitting)
    chosen = _by_tile_numbers(rivals) if len(rivals) > 1 else rivals[0]
    if not chosen:
        raise _ambiguous(readings, rivals)
    if chosen.leaps > 1 and chosen.settings.get("offset") and not _clues_held(chosen):
        # A tile file that was read as its mirror image looks the same.
        raise chosen.request.source.error(
            f"this fits only as {_named(chosen)}; give --sides for the tile file, or if it runs N E S W, "
            f"{' and '.join(flag(n, chosen.settings[n]) for n in _GEOMETRY if n in chosen.settings)}"
        )
    if misplaced := _misplaced(chosen):
        raise _error(chosen, *misplaced)
    return chosen


def plausible(readings: list[Reading]) -> bool:
    """Whether a documented reading names real tiles and cells, or the likeliest is at least half right."""
    sound = any(each.documented and not each.check.foreign for each in readings)
    return sound or any(2 * each.faults <= len(each.listed) for each in _likeliest(readings))


def _likeliest(readings: list[Reading]) -> list[Reading]:
    """Those with the fewest faults, less any with far more breaks than another."""

    def flaws(reading: Reading) -> int:
        return _FAULT * reading.faults + len(reading.check.mismatches)

    readings = [each for each in readings if not each.leaps or _well_supported(each)]
    limit = 2 * min(map(flaws, readings)) + 2
    near = [each for each in readings if flaws(each) <= limit]
    fewest = min(each.faults for each in near)
    return [each for each in near if each.faults == fewest]


def _well_supported(reading: Reading) -> bool:
    return reading.support >= _AMPLE or _clues_held(reading) > 0


def _clues_held(reading: Reading) -> int:
    """Known clues tell a board from the same board turned as a whole."""
    puzzle = reading.request.puzzle
    official = recognise(puzzle)
    return len({*puzzle.clues, *(official.clues if official else ())} & {*reading.check.tiles})


_GEOMETRY = ("row_first", "bottom_up")
# Among the readings that fit, each of these in turn keeps the best.
_MERITS: tuple[Callable[[Reading], int], ...] = (
    Reading.agrees,
    lambda reading: reading.documented,
    _clues_held,
    lambda reading: -reading.leaps,
)


def _rivals(fitting: list[Reading]) -> list[Reading]:
    """The best of the readings that fit: one for each board that they give."""
    for merit in _MERITS:
        best = max(map(merit, fitting))
        fitting = [each for each in fitting if merit(each) == best]
    boards: dict[frozenset[object], Reading] = {}
    for reading in fitting:
        boards.setdefault(_as_laid(reading), reading)
    return list(boards.values())


def _slip(readings: list[Reading], fitting: list[Reading]) -> Reading | None:
    """The documented reading, if one typo explains it as well as chance explains the others."""
    if any(each.documented or _well_supported(each) for each in fitting):
        return None
    return next(
        (each for each in readings if each.documented and each.faults == 1 and not each.check.foreign), None
    )


def _despite_faults(readings: list[Reading], likeliest: list[Reading]) -> list[Reading]:
    """No reading is faultless. Clues are refused; a board is kept if it is clear how it was meant."""
    first = max(likeliest, key=lambda each: (each.agrees(), -each.leaps, each.support))
    convincing = _FAULT * first.faults <= first.support
    limit = 2 * first.faults + 2 if convincing or first.request.as_clues else inf
    near = [each for each in readings if each.documented and each.faults <= limit]
    near.sort(key=lambda each: (bool(_misplaced(each)), len(each.check.foreign), each.faults, -each.support))
    if not first.request.as_clues:
        if near and not _misplaced(near[0]):
            if near[0].settings and _FAULT * near[0].faults > near[0].support:
                return [replace(near[0], notes=(*near[0].notes, "no reading fits the tiles and the rim"))]
            return near[:1]
        if convincing:
            return likeliest
    blamed = near[0] if near and near[0].faults <= first.faults + 1 else first
    raise _error(blamed, *_fault(blamed))


def _by_tile_numbers(rivals: list[Reading]) -> Reading | None:
    """Where only the first tile's number is in doubt, the tile file's own numbers or --zero-based say."""
    request = rivals[0].request
    origin = request.numbered_from
    if origin is None and rivals[0].documented and not request.stated.get("clockwise"):
        origin = 0  # the tools that turn anticlockwise and count cells from 0 count tiles so too
    if list(_open_settings(rivals)) != ["tiles_from"] or origin is None:
        return None
    chosen = next(each for each in rivals if each.settings["tiles_from"] == origin)
    return replace(chosen, notes=(*chosen.notes, f"{flag('tiles_from', 1 - origin)} fits too"))


def _open_settings(rivals: list[Reading]) -> dict[str, list[object]]:
    values: dict[str, dict[object, None]] = {}
    for reading in rivals:
        for name, value in reading.settings.items():
            values.setdefault(name, {})[value] = None
    return {name: list(each) for name, each in values.items() if len(each) > 1}


def _ambiguous(readings: list[Reading], rivals: list[Reading]) -> InputError:
    unsettled = _open_settings(rivals)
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


def _against_flags(readings: list[Reading], fitting: list[Reading]) -> InputError:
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


def _fault(reading: Reading) -> tuple[int, str]:
    """The first thing that is wrong, and its line."""
    clues: Board = tuple(clue for _, clue in reading.listed)
    for fault in clue_faults(replace(reading.request.puzzle, clues=clues), joins=reading.request.as_clues):
        line, clue = reading.listed[fault.clue or 0]
        if "sides" in reading.settings and not clue.tile:
            return line, "these colours are on none of the puzzle's tiles"
        return line, fault.cause
    return 0, "the tiles do not fit"


def _misplaced(reading: Reading) -> tuple[int, str] | None:
    """What no board can hold: a cell or rotation that does not exist, or two tiles on a cell."""
    puzzle, lines = reading.request.puzzle, dict[int, int]()
    for line, clue in reading.listed:
        if range_fault(puzzle, clue._replace(tile=1)):
            return line, str(range_fault(puzzle, clue))
        if puzzle.cell(clue) in lines:
            return line, f"{placing(clue)} is on the same cell as line {lines[puzzle.cell(clue)]}"
        lines[puzzle.cell(clue)] = line
    return None


def _error(reading: Reading, line: int, cause: str) -> InputError:
    likeliest = "" if reading.documented else f" (in the likeliest reading: {_named(reading)})"
    return reading.request.source.error(cause + likeliest, line)


def _named(reading: Reading) -> str:
    return ", ".join(filter(None, (reading.settings.get("layout"), described(reading.settings))))


def _as_laid(reading: Reading) -> frozenset[object]:
    """Two rotations of a symmetrical tile are the same."""
    return frozenset((clue[:3], reading.request.puzzle.edges(clue)) for clue in reading.check.tiles)
