"""The error rates of `e2par stats`, on a real run's passes dealt to 24 corners at random.

Usage: python benchmarks/verdict_errors.py RUN

Dealt passes all come from one distribution, whose mean is known. A difference is planted by making the
passes of two corners go one tile deeper, or score one more. The runs behind docs/internals/statistics.md:

    e2par generate --size 16x16 --seed 1 --out sixteen
    e2par sweep sixteen/puzzle.txt --restart 2e6 --placements 1.2e8 --seed 1
    e2par sweep --goal score --width 256 --passes 8 --seed 1
"""

import sys
from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean

from e2par.estimates.intervals import bootstrap_mean
from e2par.estimates.significance import LEVEL
from e2par.stats.compare import compare_corners
from e2par.stats.measures import Measure
from e2par.stats.ranks import p_of_alike

TRIALS = 1000
CORNERS = 24


def main(run):
    comparison, random = compare_corners(run), Random(0)
    experiment, depth = comparison.experiment, comparison.measure.depth
    if depth is None:
        usual = list(Counter(experiment.compared.by_worth).elements())
        better = [score + 1 for score in usual]
    else:
        profiles = [one.placements_by_depth for corner in experiment.corners for one in corner.kept_passes]
        usual, better = ([profile[at] for profile in profiles] for at in (depth, depth - 1))
    mean = fmean(usual)
    print(f"{len(usual):,} passes with a mean of {mean:.5g}; the planted corners have {fmean(better):.5g}")

    def dealt(size, planted=0):
        return [Counter(random.choices(better if at < planted else usual, k=size)) for at in range(CORNERS)]

    def interval(size):
        if depth is not None:
            return bootstrap_mean(random.choices(usual, k=size))
        corners = [replace(experiment.corners[0], id=at, by_worth=own) for at, own in enumerate(dealt(size))]
        return Measure(replace(experiment, corners=corners)).means[0]

    print("passes a corner  false 'differ'  planted found  interval holds")
    for size in (5, 10, 30, 100, 300):
        false, found = (fmean(p_of_alike(dealt(size, n)) < LEVEL for _ in range(TRIALS)) for n in (0, 2))
        holds = fmean(low <= mean <= high for _, low, high in map(interval, [size] * TRIALS))
        print(f"{size:15}  {false:14.1%}  {found:13.1%}  {holds:14.1%}")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
