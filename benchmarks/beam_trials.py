"""One pass of the beam with a given tuning and a set amount of work, for the tuner and `scores.py`."""

import json
import time
from math import log
from pathlib import Path
from typing import NamedTuple

from e2par.engines.beam.plan import make_plan
from e2par.engines.beam.search import Beam
from e2par.engines.beam.tuning import TUNED, Tuning
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import check_board

SCORE_WEIGHT = 0.3  # the outlook is less noisy, but it cannot see the last cells
POINTS_FOR_TIME = 0.4  # what e times the width gains, at a width of about 1e6
EARLY_CELLS, EARLY_TIME = 0.8, 0.55  # the shares of a pass that `early_merit` runs


class Trial(NamedTuple):
    score: int
    seconds: float  # of CPU
    smooth: float  # the score, with less noise and an offset that depends on the puzzle
    board: Board


def trial(puzzle: Puzzle, tuning: Tuning, width: int, seed: int) -> Trial:
    """Every tuning gets the same placements: those of a beam whose levels average half of `width`."""
    plan = make_plan(puzzle, tuning)
    scaled = max(round(width * width * len(plan.steps) / 2 / sum(plan.widths(width).steps)), 1)
    began = time.process_time()
    beam = Beam(plan, scaled, seed)
    while not beam.done:
        beam.step(10**7)
    seconds = max(time.process_time() - began, 1e-3)
    score = rescored(puzzle, beam.board())
    return Trial(score, seconds, SCORE_WEIGHT * score + (1 - SCORE_WEIGHT) * beam.outlook, beam.board())


def whole_merit(puzzle: Puzzle, tuning: Tuning, width: int, seed: int) -> float:
    made = trial(puzzle, tuning, width, seed)
    return made.smooth - POINTS_FOR_TIME * log(made.seconds)


def early_merit(puzzle: Puzzle, tuning: Tuning, width: int, seed: int) -> float:
    """By the outlook as the breaks begin. That leaves out the luck of the last cells, which is most of it."""
    plan = make_plan(puzzle, tuning)
    filled, began = int(EARLY_CELLS * len(plan.steps)), time.process_time()
    beam = Beam(plan, width, seed, gauge_at=len(plan.steps) - filled)
    while not beam.placements_by_depth[filled]:
        beam.step(10**5)
    seconds = max(time.process_time() - began, 1e-3)
    beam.narrow(1)
    while not beam.done:
        beam.step(10**7)
    return beam.outlook - EARLY_TIME * POINTS_FOR_TIME * log(seconds)


def rescored(puzzle: Puzzle, board: Board) -> int:
    check = check_board(puzzle, board)
    if not (check.full and check.legal) or check.border_faults or check.broken_clues:
        raise RuntimeError("a board is not full, or breaks the rules")
    return check.score


def read_tuning(source: str) -> Tuning:
    """From a JSON object, or a file of one. It holds the fields that differ from the table in the source."""
    return TUNED._replace(**json.loads(source if source.startswith("{") else Path(source).read_text("utf-8")))
