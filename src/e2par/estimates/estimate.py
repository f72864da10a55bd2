"""The size of every corner placement's tree, sampled on all workers, and the time to search them."""

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import fmean
from typing import Any, NamedTuple

from e2par.errors import InputError
from e2par.estimates.forecast import seconds_to_search, to_first_solution
from e2par.estimates.intervals import Interval, json_interval, json_number, sum_of_means
from e2par.estimates.ranking import Observed, Ranking, ranges, rank
from e2par.estimates.sampler import Sampler
from e2par.estimates.sampling import Sample
from e2par.estimates.sizes import CornerEstimate, corner_estimates
from e2par.estimates.twins import stand_ins
from e2par.methods import BACKTRACK
from e2par.puzzle.model import Puzzle, clues_json
from e2par.runs.summary import JSON_FORMAT
from e2par.search.settings import Settings
from e2par.search.theory import Theory, best_scan, theory
from e2par.search.trees import trees_of
from e2par.workers.cpus import workers_at_once
from e2par.workers.drivers import open_driver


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

    @property
    def solutions(self) -> Decimal:
        """Expected in all corners, with the one that the puzzle was made from."""
        return sum((corner.solutions for corner in self.corners), Decimal(0))

    @property
    def seconds_to_first_solution(self) -> Decimal | None:
        """The mean, for a sweep of every corner. None if there is known to be no solution."""
        placements = to_first_solution(self.placements.estimate, self.solutions)
        return seconds_to_search(placements, self.rate) if self.solutions else None

    @property
    def ranking(self) -> Ranking | None:
        if len(self.corners) < 2:
            return None
        ranking = rank({corner.id: corner.tiles for corner in self.corners}, self.corners, Observed())
        words = ["e2par", "sweep", "PUZZLE", *(["--clues", "CLUES"] if self.puzzle.clues else [])]
        if self.order != best_scan(self.puzzle):
            words += ["--order", "ORDER" if self.order == "custom" else self.order]
        if len(ranking.back) < len(self.corners):
            words += ["--corners", ranges(ranking.back)]
        return replace(ranking, command=tuple(words)) if self.solutions else ranking

    def __repr__(self) -> str:
        figures = f"placements={self.placements.estimate:.2e} solutions={self.solutions:.3g}"
        return f"<Estimate corners={len(self.corners)} {figures} order={self.order!r}>"

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        first, ranking = self.seconds_to_first_solution, self.ranking
        return {
            "format": JSON_FORMAT,
            "clues": clues_json(self.puzzle),
            "order": self.order,
            "seed": self.seed,
            "theory": {
                "solutions": json_number(self.theory.solutions),
                "placements": json_number(self.theory.placements),
                "placements_by_depth": [json_number(width) for width in self.theory.widths],
            },
            "placements": json_interval(self.placements),
            "workers": self.workers,
            "placements_per_second": round(self.rate),
            "seconds_to_exhaust": json_number(self.seconds_to_exhaust),
            "seconds_with_symmetry": json_number(self.seconds_with_symmetry),
            "expected_solutions": json_number(self.solutions),
            "seconds_to_first_solution": None if first is None else json_number(first),
            "ranking": ranking and ranking.to_json(),
            "corners": [
                {
                    "id": corner.id,
                    "tiles": list(corner.tiles),
                    "placements": json_interval(corner.placements),
                    "repeats": corner.repeats,
                    "exact": corner.exact,
                }
                for corner in self.corners
            ],
        }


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
    settings = Settings(BACKTRACK, order, tuple(cells), seed)
    trees = trees_of(puzzle, settings)
    sampled = stand_ins(puzzle, trees)
    uses = Counter(tree.id for tree in sampled.values())
    sampler = Sampler([tree for tree in trees if tree.id in uses], seed, seconds)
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
    samples = {t.tree.id: Sample(t.sizes, t.exact, t.solutions) for t in tallies}
    corners = corner_estimates(puzzle, trees, sampled, samples)
    return Estimate(
        puzzle,
        order,
        seed,
        theory(puzzle, cells),
        corners,
        sum_of_means([tally.sizes * uses[tally.tree.id] for tally in tallies]),
        sum((corner.placements.estimate for corner in corners if corner.id in searched), Decimal(0)),
        workers=at_once,
        rate=fmean(rates) * at_once,
    )
