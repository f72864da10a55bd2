"""The ways in which one file could be read, and how well the puzzle bears each out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from e2par.formats.conventions import Convention, ConventionFields, Entry, Listed
from e2par.formats.source import Source
from e2par.puzzle.model import GREY, Puzzle
from e2par.puzzle.official import recognise
from e2par.puzzle.score import BoardCheck, check_laid

COUNTING = ("zero_based", "tiles_from", "clockwise")  # what most layouts leave open
_SAMPLE = 12


@dataclass(frozen=True)
class Request:
    """A file to be read as tiles on a puzzle's cells."""

    puzzle: Puzzle
    source: Source
    stated: ConventionFields  # the user's flags
    as_clues: bool = False  # then touching tiles must match
    numbered_from: int | None = None  # where the tile file prints its tiles' numbers

    @property
    def what(self) -> str:
        return "clues" if self.as_clues else "tiles"


@dataclass(frozen=True)
class Reading:
    request: Request
    listed: Listed
    settings: ConventionFields = field(default_factory=dict)  # what the file left open, as read here
    documented: bool = False  # what the layout and the flags say: it stands unless the tiles contradict it
    leaps: int = 0  # how far-fetched it is; see `readings`
    notes: tuple[str, ...] = ()
    habitual: bool = False  # just as the tool that is known to write this layout does

    @cached_property
    def check(self) -> BoardCheck:
        return check_laid(self.request.puzzle, tuple(clue for _, clue in self.listed))

    @cached_property
    def faults(self) -> int:
        """Tiles that do not exist, repeat or contradict the border. Among clues, breaks count too."""
        check = self.check
        repeats = len(check.tiles) - len({clue.tile for clue in check.tiles})
        astray = len({clue for clue, _ in check.border_faults})
        return len(check.foreign) + repeats + astray + (len(check.mismatches) if self.request.as_clues else 0)

    @cached_property
    def support(self) -> int:
        """What would seldom come right by chance: rim tiles that face out, and joins that match."""
        rim = {clue for clue in self.check.tiles if GREY in self.request.puzzle.edges(clue)}
        return len(rim - {clue for clue, _ in self.check.border_faults}) + self.check.score

    @property
    def well_supported(self) -> bool:
        """With less, some reading or other would explain any typo away."""
        return self.support >= 3 or self.clues_held > 0

    @cached_property
    def clues_held(self) -> int:
        """Known clues tell a board from the same board turned as a whole."""
        puzzle = self.request.puzzle
        official = recognise(puzzle)
        return len({*puzzle.clues, *(official.clues if official else ())} & {*self.check.tiles})

    def agrees(self) -> bool:
        """With the user's flags."""
        stated = {**self.request.stated, "layout": self.settings.get("layout")}  # that may be another file's
        return all(stated.get(name, value) == value for name, value in self.settings.items())


def readings(
    request: Request,
    entries: Sequence[Entry],
    usual: Convention,
    unsettled: Sequence[str],
    *,
    documented: bool = False,
    gaps: bool = False,
) -> list[Reading]:
    """The entries under each convention that differs from the usual one in the `unsettled` fields.

    Any layout may also run its rows the other way, or have every turn off by a constant. Those are rare:
    a reading that needs one counts, as its `leaps`, all its departures from the usual geometry. With `gaps`,
    an unturned tile that is numbered below the first is an empty cell.
    """
    names = [*unsettled, "bottom_up", "offset"]
    expected = usual._replace(**{name: request.stated[name] for name in names if name in request.stated})
    ends = [*entries[: _SAMPLE // 2], *entries[-_SAMPLE // 2 :]]

    def under(way: Convention, some: Sequence[Entry]) -> Listed:
        placed = (entry for entry in some if not gaps or entry.turns or entry.tile >= way.tiles_from)
        return [(entry.line, way.clue(request.puzzle, entry)) for entry in placed]

    found = []
    for values in product(*(range(4 if name == "offset" else 2) for name in names)):
        settings = dict(zip(names, values, strict=True))
        way = usual._replace(**settings)  # type: ignore[arg-type]
        rare = (way.bottom_up != expected.bottom_up) + (way.offset != 0)
        leaps = rare + (way.row_first != expected.row_first) if rare else 0
        # Tools that count cells from 0 disagree about tiles.
        either = way.zero_based and "tiles_from" in unsettled and "tiles_from" not in request.stated
        plain = way == (expected._replace(tiles_from=way.tiles_from) if either else expected)
        # Most readings of a long file are hopeless, which its two ends are enough to show.
        if plain or len(entries) <= _SAMPLE or 4 * Reading(request, under(way, ends)).faults <= _SAMPLE:
            listed = under(way, entries)
            found.append(
                Reading(request, listed, settings, documented and plain, leaps, habitual=way == usual)
            )
    return found


def exact(request: Request, listed: Listed) -> list[Reading]:
    """For a file that leaves nothing open."""
    return [Reading(request, listed, documented=True)]
