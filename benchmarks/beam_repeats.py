"""How often the beam's passes find each other's boards, and what the noise that parts them costs.

    python benchmarks/beam_repeats.py PUZZLE [--clues CLUES] --width 3e5 --passes 80 --noise 0.1 0.2

Two boards are alike if they share their first three quarters, or all but their tails. The rate is the chance
that one of a pass's best boards is like one of another given pass's. It rests on the count of such pairs, so
use enough passes.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import comb
from pathlib import Path

from beam_trials import FIRST_SEED, finished, smooth_score
from scores import with_error

import e2par
from e2par.engines.beam.plan import Plan, make_plan
from e2par.engines.beam.tuning import TUNED
from e2par.puzzle.model import Board


def sample(plan: Plan, width: int, seed: int) -> tuple[float, set[Board]]:
    """A pass's smooth score, and how its best boards begin."""
    beam = finished(plan, width, seed)
    cells = {step.cell for step in plan.steps[: min(len(plan.steps) * 3 // 4, plan.fork)]}
    boards = (board for board, _ in beam.finalists())
    return smooth_score(beam), {tuple(c for c in board if plan.puzzle.cell(c) in cells) for board in boards}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("puzzle", type=Path)
    parser.add_argument("--clues", help="as for e2par solve. The official tiles need it")
    parser.add_argument("--width", type=lambda text: int(float(text)), default=300_000)
    parser.add_argument("--passes", type=int, default=80)
    parser.add_argument("--noise", type=float, nargs="+", default=[TUNED.noise])
    options = parser.parse_args()
    if options.passes < 2:
        parser.error("--passes must be 2 or more")
    puzzle = e2par.load_puzzle(options.puzzle, clues=options.clues)
    seeds = range(FIRST_SEED, FIRST_SEED + options.passes)
    with ProcessPoolExecutor() as pool:
        for noise in options.noise:
            one = partial(sample, make_plan(puzzle, TUNED._replace(noise=noise)), options.width)
            scores, found = zip(*pool.map(one, seeds, chunksize=1 + len(seeds) // 32), strict=True)
            finders = Counter(board for boards in found for board in boards)
            pairs = sum(comb(count, 2) for count in finders.values())
            rate = 2 * pairs / finders.total() / (options.passes - 1)
            print(f"noise {noise}: rate {rate:.3%} ({pairs} pairs), smooth {with_error(scores)}", flush=True)


if __name__ == "__main__":
    main()
