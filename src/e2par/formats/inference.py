"""Choosing among the readings of a board or a clue file. All layouts' readings are judged together."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from e2par.formats import refusals
from e2par.formats.conventions import AXES, flag
from e2par.formats.readings import Reading

_FAULT = 4  # a fault weighs as much as this many breaks
# Among the readings that fit, each of these in turn keeps the best.
_MERITS: tuple[Callable[[Reading], int], ...] = (
    Reading.agrees,
    lambda reading: reading.documented,
    lambda reading: reading.clues_held,
    lambda reading: -reading.leaps,
)


def choose(readings: list[Reading]) -> Reading:
    """The one reading that the data bear out. Refused if there are several, or none.

    A board with a few faults is returned all the same, for `check_board` to list them.
    """
    as_clues = readings[0].request.as_clues
    fitting = _likeliest(readings)
    if fitting[0].faults:
        fitting = _despite_faults(readings, fitting)
    elif slip := _slip(readings, fitting):
        if as_clues:
            raise refusals.ambiguous(readings, _rivals(fitting))
        fitting = [slip]
    if as_clues and not any(each.agrees() for each in fitting):
        raise refusals.against_flags(readings, fitting)

    rivals = _rivals(fitting)
    chosen = _by_tile_numbers(rivals) if len(rivals) > 1 else rivals[0]
    if not chosen:
        raise refusals.ambiguous(readings, rivals)
    if len(rivals := _distinct([chosen, *_rare_rivals(readings, chosen)])) > 1:
        raise refusals.ambiguous(readings, rivals)
    if chosen.leaps > 1 and chosen.settings.get("offset") and not chosen.clues_held:
        raise refusals.far_fetched(chosen)  # a tile file that was read as its mirror image looks the same
    if error := refusals.misplaced(chosen):
        raise error
    return chosen


def plausible(readings: list[Reading]) -> bool:
    """Whether a documented reading names real tiles and cells, or the likeliest is at least half right."""
    sound = any(each.documented and not each.check.foreign for each in readings)
    return sound or any(2 * each.faults <= len(each.listed) for each in _likeliest(readings))


def _likeliest(readings: list[Reading]) -> list[Reading]:
    """Those with the fewest faults, less any with far more breaks than another."""

    def flaws(reading: Reading) -> int:
        return _FAULT * reading.faults + len(reading.check.mismatches)

    readings = [each for each in readings if not each.leaps or each.well_supported]
    limit = 2 * min(map(flaws, readings)) + 2
    near = [each for each in readings if flaws(each) <= limit]
    fewest = min(each.faults for each in near)
    return [each for each in near if each.faults == fewest]


def _rivals(fitting: list[Reading]) -> list[Reading]:
    for merit in _MERITS:
        best = max(map(merit, fitting))
        fitting = [each for each in fitting if merit(each) == best]
    return _distinct(fitting)


def _rare_rivals(readings: list[Reading], best: Reading) -> list[Reading]:
    """A few clues fit by chance so often that, with nothing else to go by, a leap is as likely."""
    vouched = best.documented or best.clues_held or (best.habitual and best.support > 1)
    if vouched or not best.request.as_clues or {*AXES} & {*best.request.stated}:
        return []

    def turned_whole(other: Reading) -> bool:
        return all(
            other.settings.get(n) != best.settings.get(n) for n in ("row_first", "bottom_up", "offset")
        )

    return [each for each in readings if not each.faults and each.agrees() and not turned_whole(each)]


def _distinct(readings: list[Reading]) -> list[Reading]:
    """The first for each board. Two rotations of a symmetrical tile are the same."""
    boards: dict[frozenset[object], Reading] = {}
    for reading in readings:
        edges = reading.request.puzzle.edges
        boards.setdefault(frozenset((clue[:3], edges(clue)) for clue in reading.check.tiles), reading)
    return list(boards.values())


def _slip(readings: list[Reading], fitting: list[Reading]) -> Reading | None:
    """The documented reading, if one typo explains it as well as chance explains the others."""
    if any(each.documented or each.well_supported for each in fitting):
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
    near.sort(
        key=lambda each: (bool(refusals.misplaced(each)), len(each.check.foreign), each.faults, -each.support)
    )
    if not first.request.as_clues:
        if near and not refusals.misplaced(near[0]):
            if len(readings) > 1 and _FAULT * near[0].faults > near[0].support:
                return [replace(near[0], notes=(*near[0].notes, "no reading fits the tiles and the rim"))]
            return near[:1]
        if convincing:
            return likeliest
    blamed = near[0] if near and near[0].faults <= first.faults + 1 else first
    raise refusals.faulty(blamed)


def _by_tile_numbers(rivals: list[Reading]) -> Reading | None:
    """Where only the first tile's number is in doubt, the tile file's own numbers or --zero-based say."""
    request = rivals[0].request
    origin = request.numbered_from
    if origin is None and rivals[0].documented and not request.stated.get("clockwise"):
        origin = 0  # the tools that turn anticlockwise and count cells from 0 count tiles so too
    if list(refusals.open_settings(rivals)) != ["tiles_from"] or origin is None:
        return None
    chosen = next(each for each in rivals if each.settings["tiles_from"] == origin)
    return replace(chosen, notes=(*chosen.notes, f"{flag('tiles_from', 1 - origin)} fits too"))
