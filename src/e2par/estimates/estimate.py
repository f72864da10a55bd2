"""The size of every corner placement's tree, sampled on all workers, and the time to search them."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import fmean
from typing import Any, NamedTuple

from e2par.errors import InputError
from e2par.estimates.forecast import seconds_to_search
from e2par.estimates.intervals import Interval, sum_of_means
from e2par.estimates.sampler import Sampler
from e2par.estimates.theory import Theory, theory
from e2par.puzzle.model import Puzzle
from e2par.runs.summary import JSON_FORMAT
from e2par.search.settings import Settings
from e2par.search.trees import trees_of
from e2par.workers.cpus import workers_at_once
from e2par.workers.drivers import open_driver


@dataclass(frozen=True)
class CornerEstimate:
    id: int
    tiles: tuple[int, ...]
    placements: Interval[Decimal]
    repeats: int
    exact: bool  # the tree is so narrow that one repeat counted it


@dataclass(frozen=True)
class Estimate:
    """Sizes and times are Decimals, because loose puzzles overflow a float. Intervals are at 95%."""

    puzzle: Puzzle
    order: str
    seed: int
    theory: Theory  # of the tree with no corner split
    corners: tuple[CornerEstimate, ...]
    placements: Interval[Decimal]  # of all corners
    placements_with_symmetry: Decimal  # of those that are not turns or copies of others
    workers: int  # that can search at once
    rate: float  # their placements per second

    @property
    def seconds_to_exhaust(self) -> Decimal:
        return seconds_to_search(self.placements.estimate, self.rate)

    @property
    def seconds_with_symmetry(self) -> Decimal:
        return seconds_to_search(self.placements_with_symmetry, self.rate)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""

        def interval(bounds: Interval[Decimal]) -> dict[str, float]:
            return {name: _number(value) for name, value in bounds._asdict().items()}

        return {
            "format": JSON_FORMAT,
            "order": self.order,
            "seed": self.seed,
            "theory": {
                "solutions": _number(self.theory.solutions),
                "placements": _number(self.theory.placements),
                "placements_by_depth": [_number(width) for width in self.theory.widths],
            },
            "placements": interval(self.placements),
            "workers": self.workers,
            "placements_per_second": round(self.rate),
            "seconds_to_exhaust": _number(self.seconds_to_exhaust),
            "seconds_with_symmetry": _number(self.seconds_with_symmetry),
            "corners": [
                {
                    "id": corner.id,
                    "tiles": list(corner.tiles),
                    "placements": interval(corner.placements),
                    "repeats": corner.repeats,
                    "exact": corner.exact,
                }
                for corner in self.corners
            ],
        }


def _number(value: Decimal) -> float:
    """JSON has no infinity, but its integers have no limit."""
    return float(value) if value.adjusted() < 308 else int(value)


class EstimateProgress(NamedTuple):
    done: float  # from 0 to 1
    repeats: int
    notices: tuple[str, ...]  # since the last call


def estimate(
    puzzle: Puzzle,
    *,
    order: str,
    cells: Sequence[int],
    seconds: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    kernel: str = "auto",
    scheduler: Any = None,
    progress: Callable[[EstimateProgress], None] | None = None,
) -> Estimate:
    """Sample each corner placement's tree to within 10%, or else for `seconds`.

    Without `seconds`, the sizes depend on the seed and the kernel alone.
    """
    if seconds is not None and not seconds >= 0:
        raise InputError(f"the time limit must be 0 seconds or more, not {seconds!r}")
    seed = secrets.randbits(32) if seed is None else seed
    settings = Settings(order, tuple(cells), seed)
    sampler = Sampler(trees_of(puzzle, settings), seed, seconds)
    tallies = sampler.tallies.values()
    driver = open_driver(workers, kernel, scheduler)
    try:
        while not sampler.finished:
            notices = [text for event in driver.poll(0.1) if (text := sampler.handle(event))]
            sampler.direct(driver)
            if progress:
                repeats = sum(tally.sizes.count for tally in tallies)
                progress(EstimateProgress(sampler.done, repeats, tuple(notices)))
    finally:
        driver.close()

    rates = sampler.rates.values()
    present = len(sampler.rates.keys() - sampler.lost) or 1
    at_once = workers_at_once(workers) if scheduler is None else present
    symmetric = trees_of(puzzle, replace(settings, symmetry=not puzzle.clues))
    searched = {tree.id for tree in symmetric if tree.derived_from is None}
    return Estimate(
        puzzle,
        order,
        seed,
        theory(puzzle, cells),
        tuple(
            CornerEstimate(t.tree.id, t.tree.tiles, sum_of_means([t.sizes]), t.sizes.count, t.exact)
            for t in tallies
        ),
        sum_of_means([tally.sizes for tally in tallies]),
        sum((tally.sizes.mean for tally in tallies if tally.tree.id in searched), Decimal(0)),
        workers=at_once,
        rate=fmean(rates) * at_once,
    )
