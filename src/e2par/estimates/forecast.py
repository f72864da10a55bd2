"""How much searching a run has before it. Times follow from the rate that the run itself measures."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from e2par.estimates.intervals import Moments
from e2par.puzzle.model import Puzzle
from e2par.search.settings import Settings
from e2par.search.theory import FINITE_IN_PRACTICE, expected_solutions, theory
from e2par.search.trees import Tree, trees_of

_SAMPLING_SECONDS = 0.08


@dataclass(frozen=True)
class Forecast:
    placements: Decimal  # in all the trees that are searched
    solutions: Decimal | None  # expected in them; None where the run goes on after the first
    sampled: bool  # otherwise the placements are from theory
    sizes: Mapping[int, float]  # placements by tree id; empty where percent done means nothing


def seconds_to_search(placements: Decimal, rate: float) -> Decimal:
    """Only a tree with no placements has a rate of 0."""
    return placements / Decimal(rate) if rate else Decimal(0)


def to_first_solution(placements: Decimal, solutions: Decimal) -> Decimal:
    """The mean placements before the first of so many solutions, scattered evenly, or else the end."""
    return placements / (solutions + 1)


def forecast(puzzle: Puzzle, settings: Settings, kernel: str = "auto") -> Forecast | None:
    """Theory for huge trees, and a quick sample for those that are finite in practice."""
    if not settings.method.complete:
        return None
    trees = [tree for tree in trees_of(puzzle, settings) if tree.derived_from is None]
    # Theory sees only where the clues are, so one tree stands for all. An anchor is one corner tile of four.
    predicted = theory(trees[0].puzzle, settings.cells).placements / (4 if trees[0].anchor else 1)
    sizes = _by_sampling(trees, settings.seed, kernel) if predicted < FINITE_IN_PRACTICE else {}
    finite = settings.restart is None and all(size < 10 * FINITE_IN_PRACTICE for size in sizes.values())
    # A shard has a part of each tree, unless it has some of the passes over the whole.
    part = Decimal(1) if settings.in_passes else Decimal(len(settings.own_shares)) / settings.shares
    return Forecast(
        placements=part * (sum(sizes.values(), Decimal(0)) if sizes else predicted * len(trees)),
        solutions=None if settings.find_all else part * expected_solutions(puzzle, trees[0]) * len(trees),
        sampled=bool(sizes),
        sizes={tree: float(part * size) for tree, size in sizes.items() if finite},
    )


def _by_sampling(trees: Sequence[Tree], seed: int, kernel: str) -> dict[int, Decimal]:
    # Planning imports this module, and a run that is starting has no use for an engine of its own.
    from e2par.engines.batch.kernel_names import choose_kernel
    from e2par.estimates.sampling import sample

    sums, kernel = {tree.id: Moments() for tree in trees}, choose_kernel(kernel)
    end = time.thread_time() + _SAMPLING_SECONDS
    while trees:
        samples = [sample(tree, seed, sums[tree.id].count, kernel) for tree in trees]
        for tree, one in zip(trees, samples, strict=True):
            sums[tree.id] += one.sizes
        trees = [tree for tree, one in zip(trees, samples, strict=True) if not one.exact]
        if time.thread_time() > end:
            break
    return {tree: sizes.mean for tree, sizes in sums.items()}
