"""The error rates of `e2par stats`, on a real run's passes dealt to the corners at random.

Usage: python benchmarks/verdict_errors.py RUN

Dealt passes all come from one distribution, whose mean is known. A difference is planted by
making the passes of two corners go one tile deeper.
"""

import sys
from dataclasses import replace
from random import Random
from statistics import fmean

from e2par.estimates.intervals import bootstrap_mean
from e2par.stats.compare import compare_corners
from e2par.stats.verdict import deep_arrivals, judge

TRIALS = 2000


def main(run):
    comparison, random = compare_corners(run), Random(0)
    pool, depth = comparison.pool, comparison.depth
    passes = [one for corner in pool.corners for one in corner.kept_passes]
    arrivals = deep_arrivals(passes, depth)
    better = [one._replace(placements_by_depth=(1, *one.placements_by_depth[:-1])) for one in passes]
    gain = fmean(deep_arrivals(better, depth)) / fmean(arrivals)
    print(f"{len(passes):,} passes; the planted corners have {gain:.1f} times the deep arrivals")

    def differs(size, planted):
        corners = tuple(
            replace(corner, kept_passes=tuple(random.choices(better if index < planted else passes, k=size)))
            for index, corner in enumerate(pool.corners)
        )
        return judge(replace(pool, corners=corners), depth).differ

    def holds_mean(size):
        _, low, high = bootstrap_mean(random.choices(arrivals, k=size))
        return low <= fmean(arrivals) <= high

    print("passes a corner  false 'differ'  planted found  interval holds")
    for size in (5, 10, 30, 100, 300):
        false, found = (fmean(differs(size, planted) for _ in range(TRIALS)) for planted in (0, 2))
        print(
            f"{size:15}  {false:14.1%}  {found:13.1%}  {fmean(holds_mean(size) for _ in range(TRIALS)):14.1%}"
        )


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
