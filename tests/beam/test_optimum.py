"""A beam that holds every board finds the best one, on tiny boards of every kind."""

import random
from dataclasses import replace

import pytest
from beam.test_beam import checked_score, finished, optimum, scrambled

from e2par.engines.beam._beam import KERNELS
from e2par.engines.beam.plan import MAX_WIDTH
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import generate
from e2par.puzzle.model import Puzzle

SHAPES = [(2, 2), (3, 2), (2, 4), (5, 2), (6, 2), (2, 6), (3, 3), (4, 3), (3, 4), (4, 4), (5, 3), (6, 5)]

HARD_ENDINGS = (259, 269, 298, 304, 499, 551, 604, 1089)  # seeds of `tiny` whose last cell misleads a sample

# Its best boards break at the last cell, and gain far more by that than a usual board does.
STRIP = Puzzle(
    6,
    2,
    (
        *((1, 0, 1, 2), (3, 2, 0, 0), (4, 0, 2, 1), (3, 0, 2, 1), (1, 5, 0, 6), (2, 2, 0, 5)),
        *((3, 0, 4, 1), (0, 5, 6, 0), (7, 8, 3, 0), (5, 0, 0, 3), (3, 7, 0, 0), (5, 0, 5, 8)),
    ),
)


def pinned(puzzle, placement):
    return replace(puzzle, clues=puzzle.clues + placement.clues)


def tiny(seed, holes=8):
    """Solvable or not, with no clues, some clues or pinned corners."""
    dice = random.Random(seed)
    columns, rows = SHAPES[seed % len(SHAPES)]
    cells, pins = columns * rows, dice.random() < 0.6
    holes = min(cells, holes + 4 * (pins and cells <= 12))
    if dice.random() < 0.3:
        puzzle = generate(columns, rows, seed=seed, clues=cells - holes)[0]
    else:
        puzzle = scrambled(columns, rows, dice.choice([1, 3, 6, 9, 20]), holes, seed)
    return pinned(puzzle, dice.choice(corner_placements(puzzle))) if pins else puzzle


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_wider_beam_does_not_lose_the_best_board_at_the_last_cell(kernel):
    puzzle = pinned(STRIP, corner_placements(STRIP)[19])
    assert optimum(puzzle) == 11
    for width in (256, 4096, 65536):
        for seed in range(5):
            assert checked_score(puzzle, finished(puzzle, width, seed, kernel=kernel)) == 11


@pytest.mark.parametrize("seed", [*range(12, 36), *HARD_ENDINGS])
def test_tiny_boards_get_their_optimum(seed):
    puzzle = tiny(seed)
    score = checked_score(puzzle, finished(puzzle, MAX_WIDTH, seed, kernel=KERNELS[seed % len(KERNELS)]))
    assert score == optimum(puzzle, score)
