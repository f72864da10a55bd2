"""The lines, and the sweeps against paths that are found by trying every move."""

import random
from dataclasses import replace
from functools import cache
from statistics import mean

import pytest
from beam.test_beam import finished, scrambled
from beam.test_rank import PLAIN, moves_for, prefixes

from e2par.engines.beam._beam import KERNELS
from e2par.engines.beam.lines import MAX_LINE, along
from e2par.engines.beam.plan import make_plan
from e2par.engines.beam.search import Beam
from e2par.engines.beam.tuning import TUNED
from e2par.puzzle.generate import generate, stand_in
from e2par.puzzle.model import SIDES

# A break costs more than a line's labels can make up for.
STRICT = PLAIN._replace(price=11, mismatch=((0, 11),), no_fit=((0, 11),))


@pytest.mark.parametrize("seed", range(20))
def test_a_line_is_met_on_one_side_by_what_came_before_it(seed):
    dice = random.Random(seed)
    columns, rows = dice.choice([(16, 16), (40, 6), (2, 50), (5, 4)])
    plan = make_plan(scrambled(columns, rows, 5, dice.randint(1, columns * rows), seed))
    assert [depth for line in plan.lines for depth in line.depths] == list(range(len(plan.steps)))
    assert plan.lines[-1].cells == 1 and max(line.cells for line in plan.lines) <= MAX_LINE
    depths = {step.cell: depth for depth, step in enumerate(plan.steps)}

    def across(depth, side):
        return depths.get(plan.puzzle.neighbour(plan.steps[depth].cell, (side + plan.turn) % 4), -1)

    for line in plan.lines:
        back, shadows = along(line.side), range(line.first)
        for depth, link in zip(line.depths, line.links, strict=True):
            assert across(depth, line.side) < line.first
            if depth > line.first:
                assert across(depth, back) == (depth - 1 if link.chained else -1)
            assert link.shadow == across(depth, line.side ^ 2)
            assert link.shadow_chained == (link.shadow >= 0 and across(link.shadow, back) in shadows)
            shadows = {link.shadow} - {-1}
        assert not line.links[0].chained
        later = range(line.depths.stop, len(plan.steps))
        flank = [depth for depth in later if across(depth, back) in range(line.first)][:MAX_LINE]
        assert sorted(line.flank.depths) == flank
        for place, chained in enumerate(line.flank.chained):
            assert chained == (
                place > 0 and across(line.flank.depths[place], line.side ^ 2) == line.flank.depths[place - 1]
            )
        assert line.flank.joined == (line.links[0].shadow in line.flank.depths[-1:])


def can_fill(puzzle, laid, cells, free):
    """Without a break, if tiles may be used twice."""

    @cache
    def goes_on(at, edges):
        around = laid | {cells[at - 1]: edges} if at else laid
        return at == len(cells) or any(
            goes_on(at + 1, edges)
            for _, edges in moves_for(puzzle, cells[at], free)
            if not breaks_of(puzzle, around, cells[at], edges)
        )

    return goes_on(0, None)


def breaks_of(puzzle, laid, cell, edges):
    others = [puzzle.neighbour(cell, side) for side in SIDES]
    return sum(other in laid and laid[other][side ^ 2] != edges[side] for side, other in enumerate(others))


def count_foreseen_lines(beam_of_one):
    """A line's first move must leave it a path with no break, if any does. Say how often some would not."""
    hard = 0
    for seed in range(6):
        puzzle = generate(12, 12, frame_colours=4, inner_colours=11, seed=seed, clues=seed % 3 * 4)[0]
        plan = make_plan(puzzle, STRICT)
        states = list(prefixes(plan, beam_of_one(plan).board()))
        for line in plan.lines:
            (step, laid, free, chosen), cells = states[line.first], [plan.steps[d].cell for d in line.depths]
            fates = {
                edges: can_fill(puzzle, laid | {step.cell: edges}, cells[1:], free)
                for _, edges in moves_for(puzzle, step.cell, free)
                if not breaks_of(puzzle, laid, step.cell, edges)
            }
            assert fates.get(chosen) or not any(fates.values())
            hard += len(set(fates.values())) == 2
    return hard


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_beam_of_one_sees_to_the_end_of_its_line(kernel):
    assert count_foreseen_lines(lambda plan: finished(plan, 1, kernel=kernel)) > 15


def flank_losses(score_of, seeds):
    """What a flank weighed the wrong way costs without its join with the line, and what the join adds."""
    tables = (TUNED._replace(flank_weight=((0, weight),)) for weight in (0.5, -1))
    right, wrong = (make_plan(stand_in(), table) for table in tables)

    def part(plan):
        lines = tuple(line._replace(flank=line.flank._replace(joined=False)) for line in plan.lines)
        return replace(plan, lines=lines, mirror=plan.mirror and part(plan.mirror))

    parted = part(wrong)
    right, parted, wrong = (
        mean(score_of(plan, seed) for seed in range(seeds)) for plan in (right, parted, wrong)
    )
    return right - parted, parted - wrong


def test_a_flank_weighed_the_wrong_way_hurts_and_so_does_its_join():
    swept, joined = flank_losses(lambda plan, seed: finished(plan, 400, seed).score, 20)
    assert swept > 1.5 and joined > 0.4


def test_the_flank_is_worth_a_fifth_of_a_point():
    def smooth_score(tuning, seed):
        plan = replace(make_plan(stand_in(), tuning), finalists=24)
        return mean(claim.worth for claim in finished(plan, 2000, seed).finalists())

    early = [point for point in TUNED.flank_weight if point[0] > 0]
    tables = (TUNED._replace(flank_weight=((-0.2, weight), (0, 0), *early)) for weight in (0.5, 0))
    with_it, without = (mean(smooth_score(table, seed) for seed in range(60)) for table in tables)
    assert with_it > without + 0.2


def test_the_shadow_is_worth_half_a_point():
    plans = (make_plan(stand_in(), tuning) for tuning in (TUNED, TUNED._replace(shadow_weight=((0, 0),))))
    with_it, without = (mean(finished(plan, 1000, seed).outlook for seed in range(30)) for plan in plans)
    assert with_it > without + 0.5


def test_the_handicap_keeps_poor_families_out_of_a_beam_that_starts_wide():
    def promise_at_halfway(puzzle, tuning):
        beam = Beam(make_plan(puzzle, tuning), 30_000, 0, gauge_at=110)
        while not beam.placements_by_depth[146]:
            beam.step(10**5)
        beam.narrow(1)
        beam.step(10**9)
        return beam.gauged

    wide, puzzles = TUNED._replace(breadth=((0, 1),)), [generate(16, 16, seed=seed)[0] for seed in range(16)]
    with_it, without = (
        mean(promise_at_halfway(puzzle, tuning) for puzzle in puzzles)
        for tuning in (wide, wide._replace(handicap=((0, 0),)))
    )
    assert with_it > without + 0.3


def test_batches_keep_each_level_near_its_width():
    plan = make_plan(stand_in())
    made, planned = finished(plan, 60_000).placements_by_depth, plan.widths(60_000)[0].steps
    assert 0.9 < sum(made) / plan.placements(60_000) < 1.1
    assert all(count < 4 * width for count, width in zip(made, planned, strict=True))


def test_a_region_of_one_row_uses_a_great_width():
    puzzle, solution = generate(16, 16, seed=1)
    rest = tuple(clue for clue in solution if clue.row != 8 or clue.column in (1, 16))
    assert max(finished(replace(puzzle, clues=rest), 100_000).placements_by_depth) > 50_000


def test_a_line_of_many_labels_is_still_solved():
    """More than a sweep has lanes for."""
    puzzle, solution = generate(16, 16, frame_colours=20, inner_colours=40, seed=2)
    assert finished(replace(puzzle, clues=solution[:20]), 200).score == 480
