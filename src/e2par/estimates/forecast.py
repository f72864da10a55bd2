"""How long a run would take to exhaust its trees, worked out in a moment before it starts."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from e2par.engines.batch.kernel_names import choose_kernel
from e2par.estimates.intervals import Moments
from e2par.estimates.sampling import sample, search_rate, tree_to_time
from e2par.estimates.theory import theory
from e2par.puzzle.model import Puzzle
from e2par.search.settings import Settings
from e2par.search.trees import Tree, trees_of
from e2par.workers.cpus import workers_at_once

FINITE_IN_PRACTICE = 10**15  # placements a tree: about a core-month. Above it, `auto` restarts

_SAMPLING_SECONDS = 0.08
_TIMING_SECONDS = 0.02


@dataclass(frozen=True)
class Forecast:
    placements: Decimal  # in all the trees that are searched
    sampled: bool  # otherwise it is from theory
    workers: int  # that can search at once on this machine
    rate: float  # their placements per second
    sizes: Mapping[int, float]  # placements by tree id; empty where percent done means nothing

    @property
    def seconds(self) -> Decimal:
        return seconds_to_search(self.placements, self.rate)


def seconds_to_search(placements: Decimal, rate: float) -> Decimal:
    """Only a tree with no placements has a rate of 0."""
    return placements / Decimal(rate) if rate else Decimal(0)


def forecast(puzzle: Puzzle, settings: Settings, *, workers: int | None, kernel: str) -> Forecast:
    """Theory for huge trees, and a quick sample for those that are finite in practice."""
    kernel, workers = choose_kernel(kernel), workers_at_once(workers)
    trees = [tree for tree in trees_of(puzzle, settings) if tree.derived_from is None]
    # Theory sees only where the clues are, so one tree stands for all. An anchor is one corner tile of four.
    predicted = theory(trees[0].puzzle, settings.cells).placements / (4 if trees[0].anchor else 1)
    sizes = _by_sampling(trees, settings.seed, kernel) if predicted < FINITE_IN_PRACTICE else {}
    timed = tree_to_time(sorted(trees, key=lambda tree: -sizes.get(tree.id, 0)), kernel)
    rate = search_rate(timed, kernel, _TIMING_SECONDS)
    finite = settings.restart is None and all(size < 10 * FINITE_IN_PRACTICE for size in sizes.values())
    return Forecast(
        placements=sum(sizes.values(), Decimal(0)) if sizes else predicted * len(trees),
        sampled=bool(sizes),
        workers=workers,
        rate=rate * workers,
        sizes={tree: float(size) for tree, size in sizes.items() if finite},
    )


def _by_sampling(trees: Sequence[Tree], seed: int, kernel: str) -> dict[int, Decimal]:
    sums = {tree.id: Moments() for tree in trees}
    end = time.monotonic() + _SAMPLING_SECONDS
    while trees:
        samples = [sample(tree, seed, sums[tree.id].count, kernel) for tree in trees]
        for tree, one in zip(trees, samples, strict=True):
            sums[tree.id] += one.sizes
        trees = [tree for tree, one in zip(trees, samples, strict=True) if not one.exact]
        if time.monotonic() > end:
            break
    return {tree: sizes.mean for tree, sizes in sums.items()}
