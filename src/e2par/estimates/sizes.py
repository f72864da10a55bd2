"""What samples say of each corner placement's tree."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from e2par.engines.batch.kernel_names import choose_kernel
from e2par.estimates.intervals import Interval, Moments, margin, sum_of_means
from e2par.estimates.sampling import Sample, sample
from e2par.estimates.twins import can_start, stand_ins
from e2par.puzzle.model import Puzzle
from e2par.search.theory import expected_solutions
from e2par.search.trees import Tree
from e2par.workers.cpus import workers_at_once

FEWEST_REPEATS = 32  # behind any interval
QUICK_REPEATS = 128

_TIGHT = Decimal("0.03")  # a margin that needs no more repeats, for each QUICK_REPEATS asked for


@dataclass(frozen=True)
class CornerEstimate:
    id: int
    tiles: tuple[int, ...]
    placements: Interval[Decimal]
    repeats: int
    exact: bool  # the tree was counted, and its solutions too
    solutions: Decimal
    sampled_as: int  # its own id, or that of the twin whose sample it uses

    @property
    def placements_per_solution(self) -> Interval[Decimal] | None:
        """The interval allows for the sampling of the tree, and takes the solutions as given."""
        return Interval(*(n / self.solutions for n in self.placements)) if self.solutions else None


def corner_estimates(
    puzzle: Puzzle, trees: Sequence[Tree], sampled: Mapping[int, Tree], samples: Mapping[int, Sample]
) -> tuple[CornerEstimate, ...]:
    """`sampled` are the trees' stand-ins, and `samples` is by the id of those."""
    expected = expected_solutions(puzzle, trees[0])

    def of(tree: Tree, source: int) -> CornerEstimate:
        sizes, exact, counted = samples[source]
        if len(tree.puzzle.clues) == len(puzzle.tiles):
            counted = can_start(tree)
        solutions = Decimal(counted) if exact else expected
        return CornerEstimate(
            tree.id, tree.tiles, sum_of_means([sizes]), sizes.count, exact, solutions, source
        )

    return tuple(of(tree, sampled[tree.id].id) for tree in trees)


def quick_estimates(puzzle: Puzzle, trees: Sequence[Tree], repeats: int) -> tuple[CornerEstimate, ...]:
    """In this process and from one fixed seed, so that they are the same each time."""
    sampled = stand_ins(puzzle, trees)
    distinct = {tree.id: tree for tree in sampled.values()}
    with ThreadPoolExecutor(workers_at_once(None)) as threads:  # the core samples without the GIL
        samples = threads.map(partial(_repeated, repeats=repeats), distinct.values())
        try:
            return corner_estimates(puzzle, trees, sampled, dict(zip(distinct, samples, strict=True)))
        finally:
            threads.shutdown(cancel_futures=True)


def _repeated(tree: Tree, repeats: int) -> Sample:
    sizes, kernel = Moments(), choose_kernel("auto")
    tight = _TIGHT * (Decimal(QUICK_REPEATS) / repeats).sqrt()
    while sizes.count < repeats:
        if (one := sample(tree, 0, sizes.count, kernel)).exact:
            return one
        sizes += one.sizes
        if not sizes.count % FEWEST_REPEATS and margin(sizes) < tight:
            break
    return Sample(sizes, exact=False)
