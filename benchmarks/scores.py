"""The mean and range of `e2par solve --goal score` on one worker, beside a baseline, at equal CPU time.

    python benchmarks/scores.py PUZZLE [--clues CLUES] [--seconds 60] [--baseline 'COMMAND']

Each run is one pass. A short trial fixes the width at which a pass takes about SECONDS of CPU time, start-up
included, so other work on the machine does not shorten it. Every board is rescored. The beam's settings were
tuned on seeds below 1000. Not for Windows, which does not report the CPU time of child processes.

The baseline is called as `COMMAND PUZZLE CLUES WIDTH SEED 1`. PUZZLE has a "columns rows" line and then a
"north east south west" line for each tile, and CLUES has a "tile column row rotation" line for each clue. It
prints JSON with "edges": four letters for each cell in row order, where "a" is grey.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from e2par import load_board, load_puzzle
from e2par.puzzle.model import Board, Clue, Puzzle, turned
from e2par.puzzle.score import check_board

Solver = Callable[[int, int], Board]
"""From a width and a seed to a board."""

TRIAL_WIDTH = 2000
TRIAL_FRACTION = 0.04  # of a run's time, at least


def output_of(*command: object) -> Any:
    return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)


def run_e2par(puzzle: Puzzle, folder: Path, width: int, seed: int) -> Board:
    summary = output_of(
        *(sys.executable, "-m", "e2par", "solve", folder / "tiles.txt"),
        *(("--clues", folder / "clues.txt") if puzzle.clues else ()),
        *("--goal", "score", "--workers", 1, "--passes", 1, "--width", width, "--seed", seed),
        *("--json", "--out", Path(mkdtemp(dir=folder), "run")),
    )
    return load_board(puzzle, summary["best_board"])


def run_baseline(command: str, puzzle: Puzzle, folder: Path, width: int, seed: int) -> Board:
    letters = output_of(*shlex.split(command), folder / "tiles.txt", folder / "clues.txt", width, seed, 1)[
        "edges"
    ]
    named = {
        turned(edges, turn): (tile, turn) for tile, edges in enumerate(puzzle.tiles, 1) for turn in range(4)
    }
    board = []
    for cell in range(len(puzzle.tiles)):
        tile, turn = named[tuple(ord(letter) - ord("a") for letter in letters[4 * cell : 4 * cell + 4])]
        board.append(Clue(tile, cell % puzzle.columns + 1, cell // puzzle.columns + 1, turn))
    return tuple(board)


def timed(solver: Solver, width: int, seed: int) -> tuple[Board, float]:
    before = os.times()
    board = solver(width, seed)
    after = os.times()
    return board, after.children_user + after.children_system - before.children_user - before.children_system


def width_for(solver: Solver, seconds: float) -> int:
    start_up, width = timed(solver, 1, 0)[1], TRIAL_WIDTH
    while (spent := timed(solver, width, 0)[1] - start_up) < max(TRIAL_FRACTION * seconds, 3 * start_up):
        width *= 4
    return max(round(width * (seconds - start_up) / spent), 1)


def measure(name: str, solver: Solver, puzzle: Puzzle, width: int, seeds: Iterable[int]) -> None:
    scores, times = [], []
    for seed in seeds:
        board, seconds = timed(solver, width, seed)
        check = check_board(puzzle, board)
        if not (check.full and check.legal) or check.border_faults or check.broken_clues:
            sys.exit(f"WRONG: {name} made a board that cannot be scored, with seed {seed}")
        scores.append(check.score)
        times.append(seconds)
        print(
            f"{name}, width {width:,}, seed {seed}: {check.score} in {seconds:.1f} s",
            file=sys.stderr,
            flush=True,
        )
    print(
        f"{name}: mean {mean(scores):.2f}, {min(scores)} to {max(scores)}, over {len(scores)} seeds "
        f"at width {width:,}, in {mean(times):.1f} s of CPU each",
        flush=True,
    )


def write_rows(path: Path, rows: Iterable[Iterable[int]]) -> None:
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("puzzle", type=Path)
    parser.add_argument("--clues", help="as for e2par solve")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--first-seed", type=int, default=1001)
    parser.add_argument("--width", type=int, help="e2par's width, in place of a trial")
    parser.add_argument("--baseline", metavar="COMMAND")
    options = parser.parse_args()
    puzzle = load_puzzle(options.puzzle, clues=options.clues)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_rows(folder / "tiles.txt", [(puzzle.columns, puzzle.rows), *puzzle.tiles])
        write_rows(folder / "clues.txt", puzzle.clues)
        ours = partial(run_e2par, puzzle, folder)
        measure("e2par", ours, puzzle, options.width or width_for(ours, options.seconds), seeds)
        if options.baseline:
            theirs = partial(run_baseline, options.baseline, puzzle, folder)
            measure("baseline", theirs, puzzle, width_for(theirs, options.seconds), seeds)


if __name__ == "__main__":
    main()
