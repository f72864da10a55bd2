"""Exhaust Brendan Owen's 7x7 with tile 1 at the top left, and check the published counts.

python benchmarks/owen_7x7.py owen_07x07.txt [--workers N] [--kernel NAME]
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import e2par
from e2par.puzzle.corners import on_corner

# From the eternity2 mailing list. Its count includes tile 1, which is a clue here.
SOLUTIONS, PLACEMENTS = 6_297, 67_667_477_364 - 1


def show(summary: e2par.Summary) -> None:
    if sys.stderr.isatty():
        print(f"{summary.placements / PLACEMENTS:.1%}", end="\r", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tiles", type=Path)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--kernel", default="auto")
    options = parser.parse_args()
    puzzle = e2par.load_puzzle(options.tiles)
    with TemporaryDirectory() as scratch:
        run = e2par.solve(
            replace(puzzle, clues=(on_corner(puzzle, 1, 0),)),
            find_all=True,
            order="rows",
            workers=options.workers,
            kernel=options.kernel,
            out=Path(scratch, "run"),
            progress=show,
        )
    print(f"{run.status}: {run.solutions:,} solutions in {run.placements:,} placements")
    print(f"{run.seconds:.1f} s of the clock and {run.cpu_seconds:.1f} s of CPU, with {run.kernel}")
    if (run.status, run.solutions, run.placements) != ("exhausted", SOLUTIONS, PLACEMENTS):
        sys.exit(f"WRONG: the published counts are {SOLUTIONS:,} and {PLACEMENTS:,}")
    print("These are the published counts.")


if __name__ == "__main__":
    main()
