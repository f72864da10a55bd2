"""Whether the corners that the ranking backs do yield more solutions, on puzzles small enough to count.

Usage: python benchmarks/ranking_gain.py PUZZLES CLUES

A gain is the solutions for each placement in the backed corners, over the same in all corners.
"""

import sys
from statistics import fmean, stdev

from e2par.engines.batch.engine import ENGINE
from e2par.engines.batch.kernel_names import choose_kernel
from e2par.engines.protocol import Course, Processor
from e2par.estimates.ranking import Observed, rank
from e2par.estimates.sizes import FEWEST_REPEATS, quick_estimates
from e2par.methods.planning import settings_for
from e2par.puzzle.generate import generate
from e2par.search.trees import trees_of


def counted(tree, settings):
    walker = ENGINE.start(Course(tree, ENGINE.walk(settings)), Processor(choose_kernel("auto")))
    while not walker.ended:
        walker.step(10**9)
    return walker.solutions, walker.placements


def gain(counts, back):
    def odds(corners):
        solutions, placements = zip(*(counts[corner] for corner in corners), strict=True)
        return float(sum(solutions) / sum(placements))

    return odds(back) / odds(counts)


def gains(seed, clues):
    puzzle = generate(6, 6, frame_colours=2, inner_colours=5 if clues else 6, clues=clues, seed=seed)[0]
    settings = settings_for(puzzle, by_corner=True, find_all=True, symmetry=False)
    trees = trees_of(puzzle, settings)
    sizes = quick_estimates(puzzle, trees, FEWEST_REPEATS)
    back = rank({tree.id: tree.tiles for tree in trees}, sizes, Observed()).back
    expected = {size.id: (size.solutions, size.placements.estimate) for size in sizes}
    return gain(expected, back), gain({tree.id: counted(tree, settings) for tree in trees}, back)


def main(puzzles, clues):
    expected, found = zip(*(gains(seed, clues) for seed in range(puzzles)), strict=True)
    reach = 2 * stdev(found) / puzzles**0.5
    print(f"mean gain: expected {fmean(expected):.2f}, found {fmean(found):.2f} +/- {reach:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:])) if len(sys.argv) == 3 else sys.exit(__doc__)
