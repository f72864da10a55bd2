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


class Trial(NamedTuple):
    score: int
    seconds: float  # of CPU
    smooth: float  # the score, with less noise and an offset that depends on the puzzle

    @property
    def merit(self) -> float:
        return self.smooth - POINTS_FOR_TIME * log(self.seconds)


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
    return Trial(score, seconds, SCORE_WEIGHT * score + (1 - SCORE_WEIGHT) * beam.outlook)


def rescored(puzzle: Puzzle, board: Board) -> int:
    check = check_board(puzzle, board)
    if not (check.full and check.legal) or check.border_faults or check.broken_clues:
        raise RuntimeError("a board is not full, or breaks the rules")
    return check.score


def read_tuning(source: str) -> Tuning:
    """From a JSON object, or a file of one. It holds the fields that differ from the table in the source."""
    return TUNED._replace(**json.loads(source if source.startswith("{") else Path(source).read_text("utf-8")))
