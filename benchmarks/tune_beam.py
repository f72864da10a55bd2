"""Tune the table in engines/beam/tuning.py, starting from the values that it holds.

    python benchmarks/tune_beam.py FOLDER [--puzzle FILE CLUES]... [--minutes 30] [--jobs 2] [--write]

A pass's merit is a smooth score, less a charge for its CPU time (see beam_trials.py), so use a quiet machine.
Passes are too noisy to compare one by one. So an evolution strategy from `cma` moves all the values at once,
by mirrored pairs of passes that share a puzzle and a seed. The result is the mean of its distribution,
averaged over the later generations, and never its best sample. The best values change with the width, so
passes are wide and few. That is why a coordinate moves a stretch of a curve, and not one of its points.

Named puzzles get two thirds of the passes, and generated ones the rest. Seeds are below 1000. The same
command goes on from FOLDER. The result is printed, and saved there as table.json for `scores.py --table`.
--write also puts it in the source; with `--minutes 0`, it does only that.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from itertools import repeat
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

import cma
import numpy as np
from beam_trials import trial

import e2par
from e2par.engines.beam import tuning
from e2par.engines.beam.tuning import Tuning
from e2par.puzzle.generate import OFFICIAL_CELLS
from e2par.puzzle.model import Puzzle

PAIRS = 72  # in a generation. Fewer let the mean wander, and more leave it too few steps
SETTLING = 1 / 3  # of the generations, which the average leaves out


class Scale(NamedTuple):
    """The spread of a field's samples. It should cost a few hundredths of a point: less is lost in noise."""

    spread: float
    knots: tuple[float, ...] = (0,)  # plenties. Each has a coordinate, and a curve's shift is interpolated
    relative: bool = False  # the spread is that of the value's log


LATE_AND_EARLY, THIRDS = (-1.2, 0.4), (-1.2, -0.2, 0.65)

# `clue_join` acts only by choosing among four turns, so it is compared with scores.py instead.
# `noise` would go to 0, and the seeds would then all find the same boards.
SCALES = {
    "breadth": Scale(0.5, (-1.8, -0.7, 0.2, 0.9), relative=True),
    "taper": Scale(0.6),
    "kept": Scale(0.35, LATE_AND_EARLY, relative=True),
    "frontier_credit": Scale(0.17, THIRDS),
    "waiting_credit": Scale(0.25, LATE_AND_EARLY),
    "rim_credit": Scale(0.3, LATE_AND_EARLY),
    "shadow_weight": Scale(0.25, THIRDS, relative=True),
    "mismatch": Scale(0.2, relative=True),
    "no_fit": Scale(0.2, relative=True),
    "caution": Scale(0.5),
    "optimism": Scale(0.4),
    "price": Scale(0.07, relative=True),
    "head": Scale(0.15, relative=True),
    "tail": Scale(0.1, relative=True),  # two rows more or fewer cost a 16x16 0.7 of a point
}
DIMENSIONS = sum(len(scale.knots) for scale in SCALES.values())


def moved(start: Tuning, point: np.ndarray) -> Tuning:
    """The table at a point, whose coordinates are in spreads from `start`."""

    def move(value: float, plenty: float, scale: Scale, shifts: list[float]) -> float:
        step = float(np.interp(plenty, scale.knots, shifts)) * scale.spread
        return value * exp(step) if scale.relative else value + step

    coordinates = iter(point.tolist())
    fields: dict[str, Any] = {}
    for name, scale in SCALES.items():
        old, shifts = getattr(start, name), [next(coordinates) for _ in scale.knots]
        if isinstance(old, list):
            fields[name] = [(x, move(y, x, scale, shifts)) for x, y in old]
        else:
            fields[name] = move(old, 0, scale, shifts)
    widest = max(y for _, y in fields["breadth"])
    fields["breadth"] = [(x, y / widest) for x, y in fields["breadth"]]
    return start._replace(**fields)


def generated() -> list[Puzzle]:
    puzzles = [e2par.generate(14, 14, seed=5)[0], e2par.generate(16, 12, seed=6, clues=8)[0]]
    for seed, cells in enumerate([OFFICIAL_CELLS, OFFICIAL_CELLS[2:3]] * 2, 1):
        puzzle, solution = e2par.generate(16, 16, seed=seed)
        puzzles.append(replace(puzzle, clues=tuple(c for c in solution if (c.column, c.row) in cells)))
    return puzzles


def generation(
    start: Tuning, mean: list[float], number: int, puzzles: list[Puzzle], width: int, pool: Executor
) -> dict[str, Any]:
    """A pair's difference cancels its puzzle's offset, but leaves no curvature to adapt the spreads by.

    So they are fixed, and the mean is all that the strategy carries from one generation to the next.
    """
    options = {"popsize": 2 * PAIRS, "CMA_on": 0, "AdaptSigma": False, "seed": number + 1, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(mean, 1, options)
    points = [each for point in strategy.ask(PAIRS) for each in (point, 2 * np.array(mean) - point)]
    seeds = np.repeat(random.Random(number).sample(range(1000), PAIRS), 2).tolist()
    cases = [puzzles[(number * PAIRS + index // 2) % len(puzzles)] for index in range(len(points))]
    trials = list(pool.map(trial, cases, [moved(start, point) for point in points], repeat(width), seeds))
    merits = np.reshape([each.merit for each in trials], (PAIRS, 2))
    strategy.tell(points, (merits.mean(1, keepdims=True) - merits).ravel().tolist())
    return {"mean": strategy.mean.tolist(), "merit": merits.mean()}


def result(start: Tuning, generations: list[dict[str, Any]]) -> Tuning:
    means = [each["mean"] for each in generations[int(SETTLING * len(generations)) :]]
    table = moved(start, np.mean(means, 0)) if means else start
    return Tuning(*json.loads(json.dumps(table), parse_float=lambda text: round(float(text), 3)))


def source_of(table: Tuning) -> str:
    fields = (
        f"    {name}={tuple(map(tuple, value)) if isinstance(value, list) else value},\n"
        for name, value in table._asdict().items()
    )
    return f"TUNED = Tuning(\n{''.join(fields)})\n"


def save(path: Path, data: object) -> None:
    path.with_suffix(".new").write_text(json.dumps(data), "utf-8")
    path.with_suffix(".new").replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--puzzle", nargs=2, action="append", default=[], metavar=("FILE", "CLUES"))
    parser.add_argument("--width", type=lambda text: int(float(text)), default=400_000)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    deadline, saved = time.monotonic() + 60 * options.minutes, options.folder / "state.json"
    options.folder.mkdir(parents=True, exist_ok=True)
    if not saved.exists():
        save(saved, {"start": tuning.TUNED._asdict(), "scales": SCALES, "generations": []})
    state = json.loads(saved.read_text("utf-8"))
    if state["scales"] != json.loads(json.dumps(SCALES)):
        parser.error(f"{options.folder} was tuned with other scales; name a new folder")
    start, generations = Tuning(**state["start"]), state["generations"]

    named, puzzles = [e2par.load_puzzle(file, clues=clues) for file, clues in options.puzzle], generated()
    puzzles = puzzles * max(len(named), 1) + named * 2 * len(puzzles)
    random.Random(0).shuffle(puzzles)
    with ProcessPoolExecutor(options.jobs) as pool:
        while time.monotonic() < deadline:
            mean = generations[-1]["mean"] if generations else [0.0] * DIMENSIONS
            generations.append(generation(start, mean, len(generations), puzzles, options.width, pool))
            save(saved, state)
            recent = np.mean([each["merit"] for each in generations[-6:]])
            print(f"{2 * PAIRS * len(generations)} passes: recent samples' merit {recent:.2f}", flush=True)

    table = result(start, generations)
    save(options.folder / "table.json", table._asdict())
    print(source_of(table))
    if options.write:
        path = Path(tuning.__file__)
        path.write_text(path.read_text("utf-8").partition("TUNED =")[0] + source_of(table), "utf-8")
        subprocess.run([sys.executable, "-m", "ruff", "format", path], check=True)


if __name__ == "__main__":
    main()
