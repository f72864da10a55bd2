"""The baseline of `e2par bench` must search the same tree, or the ratios mean nothing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from search.cases import AWKWARD, EVERYTHING, Recipe, case_of, fewer, hopeless_plan, recipes, stepped

from e2par._core import KERNELS
from e2par.bench.classic import classic_search


def check(recipe, budget):
    case = case_of(recipe._replace(order="rows"))
    search, paths = classic_search(case.puzzle), case.tree.paths
    assert search.step(budget) == min(budget, len(paths))
    depths = [len(path) for path in paths[:budget]]
    assert search.placements_by_depth == [depths.count(n + 1) for n in range(case.plan.depths)]
    while not search.exhausted:
        search.step(budget)
    assert (search.step(1), search.placements_by_depth) == (0, case.tree.placements_by_depth)
    search.rewind()
    assert (search.step(EVERYTHING), search.placements_by_depth) == (
        len(paths),
        case.tree.placements_by_depth,
    )


@fewer
@given(recipes, st.integers(1, 300))
def test_generated_puzzles(recipe, budget):
    check(recipe, budget)


@pytest.mark.parametrize("name", [name for name, recipe in AWKWARD.items() if recipe.order == "rows"])
def test_awkward_puzzles(name):
    check(AWKWARD[name], 97)


@pytest.mark.parametrize("recipe", [Recipe(5, 3, 1, 2), Recipe(6, 6, 3, 6), Recipe(5, 4, 2, 3)], ids=str)
def test_the_kernels_agree_with_it_on_trees_too_big_for_python(recipe):
    plan = hopeless_plan(recipe)
    classic = classic_search(plan.puzzle)
    assert classic.step(EVERYTHING) > 300_000
    for kernel in KERNELS:
        assert stepped(plan, 1, kernel, EVERYTHING).placements_by_depth == classic.placements_by_depth
