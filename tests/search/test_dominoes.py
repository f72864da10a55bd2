"""Counting by dominoes never shows: each kernel that counts stays in step with one that walks every board."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search.cases import EVERYTHING, Recipe, cut_up, order_of

from e2par._core import KERNELS, RACES, Race, Search
from e2par.engines.batch.plan import Plan
from e2par.search.order import SCANS, named_order

COUNTING = [kernel for kernel in KERNELS if kernel.startswith("avx")]
pytestmark = pytest.mark.skipif(not COUNTING, reason="only the x86 vector kernels count by dominoes")


def plan_with(recipe, clues=()):
    """`clues` are (column, row). Some tiles are identical, and some fit a cell in two rotations."""
    rng = random.Random(recipe.seed)
    puzzle, solution = cut_up(recipe, rng)
    puzzle = replace(puzzle, clues=tuple(clue for clue in solution if (clue.column, clue.row) in clues))
    return Plan(puzzle, order_of(puzzle, recipe.order, rng))


def state(search):
    paths = search.found(), search.best_path(), search.current_path()
    return search.placements, search.deepest, paths, search.held(), search.snapshot()


def in_step(plan, budgets, limit=EVERYTHING, wanted=0):
    """Step the kernels, and return the least share of the placements that were counted and not walked."""
    walking, *others = (Search(plan, 1, kernel) for kernel in ("portable", *COUNTING))
    for budget in budgets:
        expected = walking.step(budget, limit, wanted), state(walking)
        for counting in others:
            assert (counting.step(budget, limit, wanted), state(counting)) == expected
    assert walking.counted == 0
    return min(counting.counted for counting in others) / max(walking.placements, 1)


SUITED = {
    "256 tiles": (Recipe(16, 16, 5, 17), ()),
    "clues on either site of a pair": (Recipe(16, 16, 5, 17), ((1, 1), (8, 9), (3, 10), (16, 10), (1, 11))),
    "two clues in a pair": (Recipe(12, 12, 5, 13, "columns"), ((7, 5), (7, 6), (8, 1), (8, 2))),
    "odd lines": (Recipe(13, 11, 6, 14, "rows-bottom-right"), ((1, 5),)),
    "short lines": (Recipe(4, 40, 12, 10), ()),
    "colours shared with the frame": (Recipe(12, 12, 14, 0, "columns-top-right"), ()),
}


@pytest.mark.parametrize("name", SUITED)
def test_most_placements_are_counted_and_it_never_shows(name):
    assert in_step(plan_with(*SUITED[name]), [3_000_000, 1, 70_001, 9_000_000]) > 0.3


@pytest.mark.parametrize(
    "recipe", [Recipe(18, 14, 5, 17), Recipe(16, 16, 5, 18), Recipe(9, 9, 4, 9, "random")]
)
def test_long_lines_many_colours_and_other_orders_are_walked(recipe):
    assert in_step(plan_with(recipe), [2_000_000]) == 0


def test_the_lines_after_a_band_are_counted():
    puzzle = plan_with(Recipe(16, 16, 5, 17), ((3, 3), (14, 3))).puzzle
    assert in_step(Plan(puzzle, named_order(puzzle, "rows+band4")), [6_000_000]) > 0.3


@pytest.mark.parametrize("seed", range(4))
def test_a_record_within_a_count_is_the_board_that_a_walk_keeps(seed):
    """Clues among the deepest cells put the record on either site of a pair, and beside a clue."""
    plan = plan_with(Recipe(10, 10, 4, 11, SCANS[seed], seed), ((3 + seed, 8), (8, 3 + seed), (9, 9)))
    counting, walking = Search(plan, seed, COUNTING[0]), Search(plan, seed, "portable")
    records = 0
    for limit in (700_001, 1_400_001, 2_800_001, 5_600_001):
        walking.step(EVERYTHING, limit)
        while counting.placements < limit:
            deepest, counted = counting.deepest, counting.counted
            counting.step(EVERYTHING, limit, pause=1)  # one batch
            records += counting.deepest > deepest and counting.counted > counted
        assert state(counting) == state(walking)
    assert records


@pytest.mark.parametrize("faster", [0, 1])
def test_a_race_goes_to_the_faster_kernel_despite_interruptions(faster):
    race, turns = Race(0, 1), []
    while not race.over:
        turns.append(race.entrant)
        boards = 100_000 * (1 + len(turns) % 4)
        interruption = race.entrant == faster and len(turns) % 3 > 0
        race.lap(race.entrant, 0, 10)  # too short to tell
        race.lap(race.entrant, boards * (3e-9 if race.entrant == faster else 4e-9) + interruption, boards)
    race.lap(1 - faster, 0, 100_000)  # from a thread that was late
    assert turns == [0, 1] * (len(turns) // 2)
    assert race.entrant == faster


def test_a_search_settles_its_kernels_race():
    Search(plan_with(Recipe(16, 16, 5, 17)), 1, KERNELS[0]).step(80_000_000)
    assert all(race.over and KERNELS[race.entrant] in (KERNELS[i], "avx2") for i, race in enumerate(RACES))


def test_a_limit_is_met_exactly():
    assert in_step(plan_with(Recipe(10, 10, 4, 10)), [EVERYTHING], limit=4_000_003) > 0.3


@pytest.mark.parametrize("wanted", [0, 1])
def test_no_solution_is_missed(wanted):
    plan = plan_with(Recipe(6, 6, 4, 5))
    assert in_step(plan, [EVERYTHING] * 20, wanted=wanted) > 0


def test_a_pause_may_come_late_but_the_budget_ends_where_a_walk_would():
    plan = plan_with(Recipe(10, 10, 4, 10))
    paused, straight = Search(plan, 1, COUNTING[0]), Search(plan, 1, "portable")
    straight.step(5_000_000)
    while paused.placements < 5_000_000:
        paused.step(5_000_000 - paused.placements, pause=1000)
    assert paused.counted
    assert state(paused) == state(straight)


def test_a_search_forgets_its_tables_when_it_is_restored_or_begun_again():
    plan = plan_with(Recipe(12, 12, 5, 13))
    counting, walking = Search(plan, 1, COUNTING[0]), Search(plan, 2, "portable")
    counting.step(3_000_000)
    counting.begin(plan, 2, COUNTING[0])
    for _ in range(2):
        assert counting.step(3_000_000) == walking.step(3_000_000)
        assert counting.counted
        assert state(counting) == state(walking)
        gift = counting.split()
        counting.restore(*gift)
        walking.restore(*gift)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(SCANS), st.integers(0, 6), st.integers(0, 1))
def test_any_scan_of_any_puzzle(seed, order, n_clues, wanted):
    rng = random.Random(seed)
    columns, rows, frame = rng.randint(4, 16), rng.randint(6, 16), rng.randint(2, 8)
    inner = min(round((columns * rows) ** 0.5 * rng.uniform(0.5, 1.3)), 22 - frame)
    clues = [(rng.randint(1, columns), rng.randint(1, rows)) for _ in range(n_clues)]
    plan = plan_with(Recipe(columns, rows, frame, inner, order, seed), clues)
    in_step(plan, [1_500_000, 500_000], wanted=wanted)
