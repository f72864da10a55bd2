"""How often `e2par estimate`'s default intervals hold the exact size of a corner's tree.

Usage: python benchmarks/estimate_coverage.py SEEDS [PUZZLE...]

With no file, it takes generated puzzles. Each must be small enough to exhaust.
"""

import sys

from e2par import load_puzzle
from e2par._core import Search
from e2par.engines.batch.kernel_names import choose_kernel
from e2par.engines.batch.plan import plan_of
from e2par.estimates.estimate import estimate
from e2par.methods import BACKTRACK
from e2par.puzzle.generate import generate
from e2par.search.order import scan
from e2par.search.settings import Settings
from e2par.search.trees import trees_of


def exact_size(tree):
    search, placements = Search(plan_of(tree), 0, choose_kernel("auto")), 0
    while not search.exhausted:
        placements += search.step(10**7)
    return placements


def measure(puzzle, seeds):
    cells = scan(puzzle, "rows")
    exact = {tree.id: exact_size(tree) for tree in trees_of(puzzle, Settings(BACKTRACK, "rows", cells, 0))}
    sampled = [
        (exact[corner.id], corner.placements)
        for seed in range(seeds)
        for corner in estimate(puzzle, order="rows", cells=cells, seed=seed).corners
        if not corner.exact
    ]
    if not sampled:
        return "every corner was counted exactly"
    held = sum(low <= size <= high for size, (_, low, high) in sampled) / len(sampled)
    worst = max(max(high / size - 1, 1 - low / size) for size, (_, low, high) in sampled)
    return (
        f"{sum(exact.values()):,} placements; {held:.1%} of {len(sampled)} intervals hold the exact count;"
        f" the furthest end is {worst:.1%} from it"
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    puzzles = [load_puzzle(path) for path in sys.argv[2:]] or [
        generate(6, 6, seed=1)[0],
        generate(7, 7, seed=2, inner_colours=9)[0],
        generate(8, 8, seed=3, inner_colours=11, clues=2)[0],
    ]
    for puzzle in puzzles:
        print(f"{puzzle.name}: {measure(puzzle, int(sys.argv[1]))}", flush=True)
