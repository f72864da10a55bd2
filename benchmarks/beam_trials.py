"""One pass of the beam with a given tuning and a set amount of work, for the tuner and `scores.py`."""

import json
import time
from dataclasses import replace
from math import log
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from e2par.engines.beam.plan import Plan, make_plan
from e2par.engines.beam.search import Beam
from e2par.engines.beam.tuning import TUNED, Tuning
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import check_board

# The smooth score is a weighted mean over so many full boards. The outlook would not do: it ignores how
# well the frontier fits, so it marks down a rank that looks further ahead.
SMOOTHED = 24
FIRST_SEED = 1001  # for measuring. Tuning uses those below 1000
HEADROOM = 2  # for a breadth over 1
POINTS_FOR_TIME = 0.36  # what e times the width gains, at a width of about 1e6
EARLY_CELLS, EARLY_TIME = 0.8, 0.55  # the shares of a pass that `early_merit` runs


class Trial(NamedTuple):
    score: int
    seconds: float  # of CPU
    smooth: float  # a little under the score, with less noise
    board: Board


def trial(puzzle: Puzzle, tuning: Tuning, width: int, seed: int) -> Trial:
    """Every tuning gets the same placements: those of a beam whose levels average half of `width`."""
    plan = make_plan(puzzle, tuning)
    return whole_pass(plan, round(width * width * len(plan.steps) / 2 / plan.placements(width)), seed)


def whole_pass(plan: Plan, width: int, seed: int) -> Trial:
    began = time.process_time()
    beam = finished(plan, max(width, 1), seed)
    seconds = max(time.process_time() - began, 1e-3)
    return Trial(rescored(plan.puzzle, beam.board()), seconds, smooth_score(beam), beam.board())


def finished(plan: Plan, width: int, seed: int) -> Beam:
    beam = Beam(replace(plan, finalists=SMOOTHED), width, seed)
    while not beam.done:
        beam.step(10**7)
    return beam


def smooth_score(beam: Beam) -> float:
    scores = [claim.worth for claim in beam.finalists()]
    return fmean(scores, [place**-0.5 for place in range(1, len(scores) + 1)])


def late_merit(puzzle: Puzzle, tuning: Tuning, width: int, seed: int) -> float:
    """The early levels keep their widths, so a pair mostly shares its opening, and that luck cancels."""
    made = whole_pass(make_plan(puzzle, narrowed(tuning, HEADROOM)), HEADROOM * width, seed)
    return made.smooth - POINTS_FOR_TIME * log(made.seconds)


def early_merit(puzzle: Puzzle, tuning: Tuning, width: int, seed: int) -> float:
    """By the outlook as the breaks begin. That leaves out the luck of the last cells, which is most of it."""
    plan = replace(make_plan(puzzle, full_breadth(tuning)), mirror=None)
    filled, began = int(EARLY_CELLS * len(plan.steps)), time.process_time()
    beam = Beam(plan, width, seed, gauge_at=len(plan.steps) - filled)
    while not beam.placements_by_depth[filled]:
        beam.step(10**5)
    seconds = max(time.process_time() - began, 1e-3)
    beam.narrow(1)
    while not beam.done:
        beam.step(10**7)
    return beam.outlook - EARLY_TIME * POINTS_FOR_TIME * log(seconds)


def full_breadth(tuning: Tuning) -> Tuning:
    """With its widest level at the whole width."""
    return narrowed(tuning, max(y for _, y in tuning.breadth))


def narrowed(tuning: Tuning, by: float) -> Tuning:
    return tuning._replace(breadth=tuple((x, y / by) for x, y in tuning.breadth))


def rescored(puzzle: Puzzle, board: Board) -> int:
    check = check_board(puzzle, board)
    if not (check.full and check.legal) or check.border_faults or check.broken_clues:
        raise RuntimeError("a board is not full, or breaks the rules")
    return check.score


def read_tuning(source: str) -> Tuning:
    """From a JSON object, or a file of one. It holds the fields that differ from the table in the source."""
    return TUNED._replace(**json.loads(source if source.startswith("{") else Path(source).read_text("utf-8")))
