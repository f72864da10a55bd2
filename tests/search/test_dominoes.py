"""Counting by dominoes never shows: the kernel that does it stays in step with one that walks every board."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search.cases import EVERYTHING, Recipe, cut_up, order_of

from e2par._core import KERNELS, Search
from e2par.engines.batch.plan import Plan
from e2par.search.order import SCANS, named_order

pytestmark = pytest.mark.skipif("avx2" not in KERNELS, reason="only the avx2 kernel counts by dominoes")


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
    """Step both kernels, and return the share of the placements that were counted and not walked."""
    counting, walking = (Search(plan, 1, kernel) for kernel in ("avx2", "portable"))
    for budget in budgets:
        assert counting.step(budget, limit, wanted) == walking.step(budget, limit, wanted)
        assert state(counting) == state(walking)
    assert walking.counted == 0
    return counting.counted / max(counting.placements, 1)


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


def test_a_limit_is_met_exactly():
    assert in_step(plan_with(Recipe(10, 10, 4, 10)), [EVERYTHING], limit=4_000_003) > 0.3


@pytest.mark.parametrize("wanted", [0, 1])
def test_no_solution_is_missed(wanted):
    plan = plan_with(Recipe(6, 6, 4, 5))
    assert in_step(plan, [EVERYTHING] * 20, wanted=wanted) > 0


def test_a_pause_may_come_late_but_the_budget_ends_where_a_walk_would():
    plan = plan_with(Recipe(10, 10, 4, 10))
    paused, straight = Search(plan, 1, "avx2"), Search(plan, 1, "portable")
    straight.step(5_000_000)
    while paused.placements < 5_000_000:
        paused.step(5_000_000 - paused.placements, pause=1000)
    assert paused.counted
    assert state(paused) == state(straight)


def test_a_search_forgets_its_tables_when_it_is_restored_or_begun_again():
    plan = plan_with(Recipe(12, 12, 5, 13))
    counting, walking = Search(plan, 1, "avx2"), Search(plan, 2, "portable")
    counting.step(3_000_000)
    counting.begin(plan, 2, "avx2")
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
