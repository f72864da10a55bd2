"""Which of a run's walks to compare the corners on. Passes of unequal walks are never pooled."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from e2par.errors import InputError
from e2par.runs.passes import PassTotals
from e2par.search.walk import Walk

MIN_PASSES = 5  # a corner; with fewer, the test's statistic is too far from chi-squared


@dataclass(frozen=True)
class Evidence:
    """The finished passes of one walk, over all runs."""

    number: int  # from 1, as `--walk` takes it
    name: str
    walk: Walk
    totals: Mapping[int, PassTotals]  # by corner id

    @property
    def by_worth(self) -> dict[int, int]:
        return dict(sorted(sum((own.by_worth for own in self.totals.values()), Counter[int]()).items()))

    @property
    def passes(self) -> int:
        return sum(own.passes for own in self.totals.values())

    @property
    def placements(self) -> int:
        return sum(sum(own.placements_by_depth) for own in self.totals.values())

    def to_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("number", "name", "passes", "placements")}
        return counts | {"engine": self.walk.engine, "length": self.walk.length, "width": self.walk.width}


def _place(walk: Walk) -> tuple[int, int, str]:
    return walk.length or 0, walk.width or 0, repr(walk)


def engine_text(walk: Walk, among: Iterable[Walk]) -> str:
    dated = any(other.engine == walk.engine and other.version != walk.version for other in among)
    return f"{walk.engine} version {walk.version}" if dated else walk.engine


def numbered(totals: Mapping[Walk, Mapping[int, PassTotals]]) -> tuple[Evidence, ...]:
    """Shorter and narrower passes first."""
    walks = sorted(totals, key=_place)

    def name(walk: Walk) -> str:
        kind = f"passes of width {width:,}" if (width := walk.width) else walk.restart or "passes"
        engine = engine_text(walk, walks)
        return f"{engine} {kind}" if walk.length or not walk.restart else f"{engine} passes that {kind}"

    return tuple(Evidence(number, name(walk), walk, totals[walk]) for number, walk in enumerate(walks, 1))


def enough(ready: int, corners: int) -> bool:
    """Whether a test can be made, when so many of the unexhausted corners have MIN_PASSES."""
    return ready >= max(2, corners / 2)


def weightiest(passes: Mapping[Walk, Collection[int]], corners: int) -> Walk | None:
    """The walk with the most work, given each corner's finished passes and how many corners are unexhausted.

    Those that allow a test come first, and then those that every corner has tried. Work goes by a pass's
    nominal size, since that is all that a live run's summary tells. A tie goes to the newest version.
    """

    def weight(walk: Walk) -> tuple[bool, bool, int, int]:
        counts = passes[walk]
        testable = enough(sum(n >= MIN_PASSES for n in counts), corners)
        everywhere = sum(n > 0 for n in counts) >= corners
        return testable, testable or everywhere, sum(counts) * (walk.width or walk.length or 1), walk.version

    return max(sorted(passes, key=_place), key=weight, default=None)


def choose(walks: Sequence[Evidence], number: int | None, corners: int) -> Evidence | None:
    """The one with this number, or by default the weightiest."""
    if number is not None:
        for evidence in walks:
            if evidence.number == number:
                return evidence
        choices = "; ".join(f"{each.number} is {each.name}" for each in walks) or "no pass has finished"
        raise InputError(f"there is no walk {number!r}: {choices}")
    main = weightiest({each.walk: [own.passes for own in each.totals.values()] for each in walks}, corners)
    return next((each for each in walks if each.walk == main), None)
