"""The second tail, which a beam fills from its other side."""

import random
from dataclasses import replace
from itertools import pairwise
from math import expm1, log

import pytest
from beam.test_beam import checked_score, finished, scrambled

from e2par.engines.beam._beam import KERNELS
from e2par.engines.beam.order import LEAST_TAIL
from e2par.engines.beam.plan import make_plan
from e2par.engines.beam.search import Beam
from e2par.puzzle.generate import generate, stand_in
from e2par.puzzle.score import check_board


def forked_plan(seed):
    dice = random.Random(seed)
    while True:
        columns, rows = dice.choice([(16, 16), (14, 14), (21, 12), (13, 15)])
        holes = columns * rows - dice.choice([0, 1, 5, 40])
        plan = make_plan(scrambled(columns, rows, dice.choice([2, 8, 22, 63]), holes, dice.getrandbits(20)))
        if plan.mirror:
            return plan


@pytest.mark.parametrize("seed", range(10))
def test_the_mirror_fills_the_same_tail_in_another_order(seed):
    plan = forked_plan(seed)
    fork, lines = plan.fork, plan.lines_before_fork
    assert plan.steps[:fork] == plan.mirror.steps[:fork]
    assert plan.stages[:lines] == plan.mirror.stages[:lines]
    assert plan.lines[lines].first == plan.mirror.lines[lines].first == fork
    one, other = ([step.cell for step in route.steps[fork:]] for route in plan.routes)
    assert one != other and sorted(one) == sorted(other) and LEAST_TAIL <= len(one) <= fork


@pytest.mark.parametrize("seed", range(10))
def test_both_tails_count_their_breaks_exactly_on_each_kernel(seed):
    plan = replace(forked_plan(seed), finalists=200)
    beam = finished(plan, 2000, seed)
    assert all(check_board(plan.puzzle, board).score == score for board, score in beam.finalists())
    assert all(
        finished(plan, 2000, seed, budget=1, kernel=k).finalists() == beam.finalists() for k in KERNELS
    )


def test_both_tails_use_up_every_half_edge():
    """A full board's promise is then the price of its breaks. A beam of one makes two such boards."""
    gaps = []
    for seed in range(12):
        beam = finished(generate(16, 16, seed=seed, clues=seed % 6)[0], 1, gauge_at=0)
        other = expm1(beam.gauged + 5 * (beam.plan.full_score - beam.score))
        if other > 1e-8:  # else it is lost in rounding
            gaps.append(-log(other) / 5)
    assert len(gaps) > 3 and gaps == pytest.approx([round(gap) for gap in gaps], abs=1e-4)


def test_the_second_tail_is_as_good_as_the_first():
    beams = [finished(stand_in(), 500, seed) for seed in range(100)]
    assert all(checked_score(stand_in(), beam) for beam in beams)
    wins = sum(route for beam in beams for _, route, _ in beam._pass.finalists[:1])
    assert 25 < wins < 50  # the first tail wins the ties


@pytest.mark.parametrize("seed", range(12))
def test_narrowing_holds_for_both_tails(seed):
    dice, plan = random.Random(seed), forked_plan(seed)
    beam, progress = Beam(plan, 20_000, seed), [0]
    stop = len(plan.steps) - plan.fork if seed % 2 else 2 * (len(plan.steps) - plan.fork)
    stop -= dice.choice([0, 0, 9, 30])  # so, often at the fork
    while beam.levels_left > stop:
        beam.step(1)
        progress.append(beam.progress)
    beam.step(dice.choice([0, 20_000]))
    before, levels, width = beam.placements, beam.levels_left, dice.choice([1, 7, 200])
    beam.narrow(width)
    beam.step(10**9)
    checked_score(plan.puzzle, beam)
    assert levels - 16 <= beam.placements - before <= levels * width
    assert all(later > earlier - 1e-9 for earlier, later in pairwise(progress)) and progress[-1] < 1


def test_a_board_that_both_tails_find_is_listed_once():
    puzzle = generate(16, 16, frame_colours=20, inner_colours=40, seed=2, clues=20)[0]
    beam = finished(puzzle, 2000)
    assert [(breaks, route) for breaks, route, _ in beam._pass.finalists[:2]] == [(0, 0), (0, 1)]
    assert [claim.worth < 480 for claim in beam.finalists(2)] == [False, True]


def test_a_small_tail_is_filled_once():
    assert not make_plan(generate(10, 10, seed=1)[0]).mirror
