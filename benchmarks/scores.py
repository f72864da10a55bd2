"""Mean scores of the beam on one worker, beside a rival's on the same seeds. Every board is rescored.

    python benchmarks/scores.py PUZZLE [--clues CLUES] --seconds 60 [--baseline COMMAND]
    python benchmarks/scores.py PUZZLE [--clues CLUES] --width 2e4 [--table JSON]...

With --seconds, each run is `e2par solve --goal score --workers 1 --time SECONDS`, and COMMAND is another
install's `e2par`. They get equal CPU time only on a quiet machine, so that is printed too. Not for Windows,
which does not report the CPU time of child processes.

With --width, each run is one pass, and load changes no score. A table is a file from tune_beam.py, or some
fields of `Tuning`, such as '{"head": 0.25}'. All get equal placements. "Smooth" is a score with less noise.

Differences are from the first line, with the standard error of the pairs. Tuning uses seeds below 1000.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import nan, sqrt
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

from beam_trials import FIRST_SEED, Trial, read_tuning, rescored, trial

import e2par
from e2par.engines.beam.tuning import TUNED
from e2par.formats.viewer import viewer_link
from e2par.puzzle.model import Puzzle

Rival = Callable[[int], Trial]
"""From a seed."""


def timed_run(command: Sequence[str], puzzle: Puzzle, seconds: float, memory: str, seed: int) -> Trial:
    with TemporaryDirectory() as scratch:
        tiles, clues = Path(scratch, "tiles.txt"), Path(scratch, "clues.txt")
        write_rows(tiles, [(puzzle.columns, puzzle.rows), *puzzle.tiles])
        write_rows(clues, puzzle.clues)
        words = [
            *(*command, "solve", tiles, *(("--clues", clues) if puzzle.clues else ()), "--goal", "score"),
            *("--workers", 1, "--time", f"{seconds}s", "--memory", memory, "--seed", seed),
            *("--json", "--out", Path(scratch, "run")),
        ]
        before = children_seconds()
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{shlex.join(command)} failed: {done.stderr}")
        board = e2par.load_board(puzzle, json.loads(done.stdout)["best_board"])
        return Trial(rescored(puzzle, board), children_seconds() - before, nan, board)


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def write_rows(path: Path, rows: Iterable[Iterable[int]]) -> None:
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


def with_error(values: Sequence[float], sign: str = "") -> str:
    error = stdev(values) / sqrt(len(values)) if len(values) > 1 else nan
    return f"{mean(values):{sign}.2f} +- {error:.2f}"


def report(results: dict[str, list[Trial]], *, smooth: bool) -> None:
    first = next(iter(results.values()))
    for name, trials in results.items():
        scores, pairs = [each.score for each in trials], list(zip(trials, first, strict=True))
        line = f"{with_error(scores)} ({min(scores)} to {max(scores)}), "
        line += f"{mean(each.seconds for each in trials):.2f} s of CPU"
        if trials is not first:
            line += f", score {with_error([one.score - other.score for one, other in pairs], '+')}"
            if smooth:
                line += f", smooth {with_error([one.smooth - other.smooth for one, other in pairs], '+')}"
        print(f"{len(trials)} seeds: {line}: {name}", flush=True)


def compare(rivals: dict[str, Rival], seeds: range, jobs: int, *, quick: bool) -> Trial:
    """Return the best run."""
    results: dict[str, list[Trial]] = {name: [] for name in rivals}
    pool = ProcessPoolExecutor(jobs)
    try:
        runs = [[pool.submit(rival, seed) for rival in rivals.values()] for seed in seeds]
        for count, (seed, futures) in enumerate(zip(seeds, runs, strict=True), 1):
            for trials, future in zip(results.values(), futures, strict=True):
                trials.append(future.result())
            if not quick:
                print(f"seed {seed}:", *(trials[-1].score for trials in results.values()), flush=True)
            if count % (50 if quick else 4) == 0 or count == len(seeds):
                report(results, smooth=quick)
    finally:
        pool.shutdown(cancel_futures=True)
    return max((each for trials in results.values() for each in trials), key=lambda each: each.score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("puzzle", type=Path)
    parser.add_argument("--clues", help="as for e2par solve. The official tiles need it")
    effort = parser.add_mutually_exclusive_group(required=True)
    effort.add_argument("--seconds", type=float)
    effort.add_argument("--width", type=lambda text: int(float(text)))
    parser.add_argument("--baseline", metavar="COMMAND")
    parser.add_argument("--table", action="append", default=[], metavar="JSON")
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--jobs", type=int, default=2, help="runs at a time")
    parser.add_argument("--memory", default="2G", help="for each run, with --seconds")
    options = parser.parse_args()
    if options.baseline if options.width else options.table:
        parser.error("--baseline goes with --seconds, and --table with --width")
    puzzle = e2par.load_puzzle(options.puzzle, clues=options.clues)
    rivals: dict[str, Rival]
    if options.width:
        tables = {"this e2par": TUNED} | {source: read_tuning(source) for source in options.table}
        rivals = {name: partial(trial, puzzle, table, options.width) for name, table in tables.items()}
    else:
        commands = {options.baseline: shlex.split(options.baseline)} if options.baseline else {}
        commands["this e2par"] = [sys.executable, "-m", "e2par"]
        rivals = {
            name: partial(timed_run, command, puzzle, options.seconds, options.memory)
            for name, command in commands.items()
        }
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    best = compare(rivals, seeds, options.jobs, quick=bool(options.width))
    print(f"The best, {best.score}: {viewer_link(puzzle, best.board)}")


if __name__ == "__main__":
    main()
