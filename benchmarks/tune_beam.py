"""Tune the table in engines/beam/tuning.py, starting from the values that it holds.

    python benchmarks/tune_beam.py FOLDER early|late [--puzzle FILE CLUES]... [--minutes 15] [--write]

`early` tunes the curves where fits are plentiful, and the order's head, on part of a pass. `late` tunes the
rest, on whole passes.

A pass's merit is a smooth score, less a charge for its CPU time (see beam_trials.py), so use a quiet machine.
Passes are too noisy to compare one by one. So an evolution strategy from `cma` moves many values at once,
by mirrored pairs of passes that share a puzzle and a seed. The result is the mean of its distribution,
averaged over the later generations, and never its best sample.

Named puzzles get a third of the passes. The rest get a new one for each pair, so that no lucky board can be
fitted. Seeds are below 1000. The same command goes on from FOLDER. The result is printed, and saved there
as table.json for `scores.py --table`.
--write also puts it in the source; with `--minutes 0`, it does only that.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from itertools import count, repeat
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

import cma
import numpy as np
from beam_trials import early_merit, full_breadth, late_merit

import e2par
from e2par.engines.beam import tuning
from e2par.engines.beam.tuning import Tuning
from e2par.puzzle.generate import OFFICIAL_CELLS
from e2par.puzzle.model import Puzzle

PAIRS = 72  # in a generation. Fewer let the mean wander, and more leave it too few steps
SETTLING = 1 / 3  # of the generations, which the average leaves out
PLENTIFUL = -0.2  # the plenty that parts the stages. The early gauge must come well after it
MERITS = {"early": early_merit, "late": late_merit}


class Scale(NamedTuple):
    """The spread of a field's samples. It should cost a few hundredths of a point: less is lost in noise."""

    spread: float
    relative: bool = False  # the spread is that of the value's log


# `clue_join` acts only by choosing among four turns, so it is compared with scores.py instead.
# `noise` would go to 0, and the seeds would then all find the same boards.
SCALES = {
    "breadth": Scale(0.5, relative=True),
    "taper": Scale(0.6),
    "kept": Scale(0.4, relative=True),
    "frontier_credit": Scale(0.18),
    "waiting_credit": Scale(0.25),
    "rim_credit": Scale(0.3),
    "shadow_weight": Scale(0.35, relative=True),
    "flank_weight": Scale(0.35, relative=True),
    "handicap": Scale(0.5, relative=True),
    "mismatch": Scale(0.25, relative=True),
    "no_fit": Scale(0.25, relative=True),
    "caution": Scale(0.5),
    "optimism": Scale(0.4),
    "price": Scale(0.07, relative=True),
    "head": Scale(0.25, relative=True),
    "tail": Scale(0.12, relative=True),
    "clued_tail": Scale(0.12, relative=True),
}


def changed(start: Tuning, stage: str, change: Callable[[float, Scale], float]) -> Tuning:
    """With each of the stage's values changed, in turn."""
    early = stage == "early"
    fields: dict[str, Any] = {}
    for name, scale in SCALES.items():
        if isinstance(old := getattr(start, name), list):
            fields[name] = [(x, change(y, scale) if (x > PLENTIFUL) == early else y) for x, y in old]
        elif (name == "head") == early:
            fields[name] = change(old, scale)
    return start._replace(**fields)


def dimensions(start: Tuning, stage: str) -> int:
    seen = count(1)
    changed(start, stage, lambda *_: next(seen))
    return next(seen) - 1


def moved(start: Tuning, stage: str, point: np.ndarray) -> Tuning:
    """The table at a point, whose coordinates are in spreads from `start`."""
    steps = iter(point.tolist())

    def move(value: float, scale: Scale) -> float:
        step = next(steps) * scale.spread
        return value * exp(step) if scale.relative else value + step

    return changed(start, stage, move)


def puzzle_for(pair: int, named: list[Puzzle]) -> Puzzle:
    dice, seed = random.Random(pair), 10**6 + pair
    if named and dice.random() < 1 / 3:
        return dice.choice(named)
    if dice.random() < 1 / 6:
        columns, rows = dice.choice([(14, 14), (16, 12)])
        return e2par.generate(columns, rows, seed=seed, clues=dice.randrange(9))[0]
    puzzle, solution = e2par.generate(16, 16, seed=seed)
    cells = dice.choice([OFFICIAL_CELLS, OFFICIAL_CELLS[2:3]])
    return replace(puzzle, clues=tuple(clue for clue in solution if (clue.column, clue.row) in cells))


def generation(
    start: Tuning, stage: str, mean: list[float], number: int, named: list[Puzzle], width: int, pool: Executor
) -> dict[str, Any]:
    """A pair's difference cancels its puzzle's offset, but leaves no curvature to adapt the spreads by.

    So they are fixed, and the mean is all that the strategy carries from one generation to the next.
    """
    options = {"popsize": 2 * PAIRS, "CMA_on": 0, "AdaptSigma": False, "seed": number + 1, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(mean, 1, options)
    points = [each for point in strategy.ask(PAIRS) for each in (point, 2 * np.array(mean) - point)]
    seeds = np.repeat(random.Random(number).sample(range(1000), PAIRS), 2).tolist()
    puzzles = [puzzle_for(number * PAIRS + pair, named) for pair in range(PAIRS)]
    cases = [puzzles[index // 2] for index in range(len(points))]
    tables = [moved(start, stage, point) for point in points]
    merits = np.reshape(list(pool.map(MERITS[stage], cases, tables, repeat(width), seeds)), (PAIRS, 2))
    strategy.tell(points, (merits.mean(1, keepdims=True) - merits).ravel().tolist())
    return {"mean": strategy.mean.tolist()}


def result(start: Tuning, stage: str, generations: list[dict[str, Any]]) -> Tuning:
    means = [each["mean"] for each in generations[int(SETTLING * len(generations)) :]]
    table = moved(start, stage, np.mean(means, 0)) if means else start
    return Tuning(
        *json.loads(json.dumps(full_breadth(table)), parse_float=lambda text: round(float(text), 3))
    )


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
    parser.add_argument("stage", choices=MERITS)
    parser.add_argument("--puzzle", nargs=2, action="append", default=[], metavar=("FILE", "CLUES"))
    parser.add_argument("--width", type=lambda text: int(float(text)), default=400_000)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    deadline, saved = time.monotonic() + 60 * options.minutes, options.folder / "state.json"
    options.folder.mkdir(parents=True, exist_ok=True)
    stage, setup = options.stage, json.loads(json.dumps([options.stage, SCALES]))
    if not saved.exists():
        save(saved, {"start": tuning.TUNED._asdict(), "setup": setup, "generations": []})
    state = json.loads(saved.read_text("utf-8"))
    if state.get("setup") != setup:
        parser.error(f"{options.folder} is of another stage, or other scales; name a new folder")
    start, generations = Tuning(**state["start"]), state["generations"]

    named = [e2par.load_puzzle(file, clues=clues) for file, clues in options.puzzle]
    with ProcessPoolExecutor(options.jobs) as pool:
        while time.monotonic() < deadline:
            mean = generations[-1]["mean"] if generations else [0.0] * dimensions(start, stage)
            generations.append(generation(start, stage, mean, len(generations), named, options.width, pool))
            save(saved, state)
            spreads = " ".join(f"{each:+.1f}" for each in generations[-1]["mean"])
            print(f"{2 * PAIRS * len(generations)} passes: {spreads}", flush=True)

    table = result(start, stage, generations)
    save(options.folder / "table.json", table._asdict())
    print(source_of(table))
    if options.write:
        path = Path(tuning.__file__)
        path.write_text(path.read_text("utf-8").partition("TUNED =")[0] + source_of(table), "utf-8")
        subprocess.run([sys.executable, "-m", "ruff", "format", path], check=True)


if __name__ == "__main__":
    main()
