"""The core against the reference search."""

import json
from dataclasses import replace
from itertools import islice, pairwise

import pytest
import reference_search
from hypothesis import given
from hypothesis import strategies as st
from search.cases import (
    AWKWARD,
    EVERYTHING,
    Recipe,
    boards,
    case_of,
    cases,
    fewer,
    finish,
    hopeless_plan,
    seeds,
    stepped,
    widths,
)

from e2par import load_puzzle
from e2par._core import KERNELS, Search
from e2par.engines.batch.plan import Plan
from e2par.puzzle.corners import corner_cells, corner_placements, corner_tiles
from e2par.puzzle.generate import generate
from e2par.puzzle.model import Clue
from e2par.puzzle.tiles import colour_counts, twins
from e2par.search.order import SCANS, scan
from e2par.search.trees import Anchor


def check(search, tree):
    assert boards(search.plan, finish(search)) == tree.solutions
    assert search.placements_by_depth == tree.placements_by_depth
    assert search.placements == len(tree.paths)
    assert search.deepest == max(map(len, tree.paths), default=0) == len(search.best_path())
    assert not tree.paths or tuple(search.best_path()) in tree.paths


@given(cases, seeds, widths)
def test_generated_puzzles(case, seed, width):
    assert case.tree.solutions
    for kernel in KERNELS:
        check(Search(case.plan, seed, kernel, width), case.tree)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_puzzles(name):
    case = case_of(AWKWARD[name])
    assert case.tree.solutions
    for kernel in KERNELS:
        check(Search(case.plan, 1, kernel), case.tree)


def test_the_awkward_puzzles_are_what_they_claim():
    colours = colour_counts(case_of(AWKWARD["256 tiles, 63 colours"]).puzzle.tiles)
    assert len(colours) == 63 and max(colours) > 240
    loose = case_of(AWKWARD["one colour"]).puzzle
    assert twins(loose.tiles) and any(len(set(edges)) == 1 for edges in loose.tiles)
    assert max(case_of(AWKWARD["full batches"]).tree.placements_by_depth) > 8 * 1024


@pytest.mark.parametrize("order", SCANS)
def test_every_scan(order):
    case = case_of(Recipe(5, 4, 3, 4, order, limit=5000))
    for kernel in KERNELS:
        check(Search(case.plan, 2, kernel), case.tree)


@pytest.mark.parametrize(
    "order",
    [
        pytest.param((4, 1, 3, 5, 7, 0, 2, 6, 8), id="four"),
        pytest.param((4, 0, 1, 3, 2, 5, 6, 7, 8), id="four, none of them next"),
        pytest.param((1, 4, 3, 5, 7, 8, 6, 2, 0), id="three"),
    ],
)
def test_cells_with_many_later_neighbours(order):
    puzzle, _ = generate(3, 3, seed=1, frame_colours=2, inner_colours=3)
    for kernel in KERNELS:
        check(Search(Plan(puzzle, order), 3, kernel), reference_search.search(puzzle, order))


def test_corner_placements_count_alike_even_where_they_clash():
    bare, solution = generate(4, 2, seed=3, frame_colours=3, inner_colours=2)
    sizes = []
    for clues in ((), solution[1:2]):
        for placement in corner_placements(replace(bare, clues=clues)):
            puzzle = replace(bare, clues=clues + placement.clues)
            tree = reference_search.search(puzzle)
            check(Search(Plan(puzzle, scan(puzzle, "rows")), 0, KERNELS[0]), tree)
            sizes.append(len(tree.paths))
    assert min(sizes) == 0 < max(sizes)


def test_a_board_full_of_clues_has_nothing_to_search():
    puzzle, solution = generate(3, 3)
    search = Search(Plan(replace(puzzle, clues=solution), range(9)), 0, KERNELS[0])
    assert (search.exhausted, search.step(10), search.held(), search.split()) == (True, 0, 0, None)
    assert search.placements_by_depth == search.sample(0) == search.found() == []


@pytest.mark.parametrize("corner", range(4))
def test_an_anchor_keeps_the_solutions_with_that_tile_on_that_cell(corner):
    puzzle, _ = generate(4, 3, seed=2, frame_colours=2, inner_colours=2)
    anchor = Anchor(corner_tiles(puzzle)[0], corner_cells(puzzle)[corner])
    plan = Plan(puzzle, scan(puzzle, "rows"), anchor)
    home = anchor.tile, anchor.cell % 4 + 1, anchor.cell // 4 + 1
    wanted = {b for b in reference_search.search(puzzle).solutions if any(clue[:3] == home for clue in b)}
    assert wanted and boards(plan, finish(Search(plan, 0, KERNELS[0]))) == wanted


@pytest.mark.parametrize("name", AWKWARD)
def test_width_one_is_the_classic_walk_even_on_trees_too_big_to_exhaust(name):
    plan = hopeless_plan(AWKWARD[name])
    paths = list(islice(reference_search.walk(plan.puzzle, plan.cells), 600))
    for kernel in KERNELS:
        search, counts = Search(plan, None, kernel, width=1), [0] * plan.depths
        for path, following in pairwise(paths):
            assert search.step(1) == 1
            counts[len(path) - 1] += 1
            assert search.placements_by_depth == counts
            assert tuple(search.current_path()) == following[:-1]


@fewer
@given(st.lists(st.sampled_from(list(AWKWARD.values())), min_size=2, max_size=4), st.data())
def test_one_search_serves_very_different_plans(recipes, data):
    search = Search(case_of(AWKWARD["2x2"]).plan, 0, KERNELS[0])
    for recipe in recipes:
        plan = data.draw(st.sampled_from([case_of(recipe).plan, hopeless_plan(recipe)]))
        kernel, width = data.draw(st.sampled_from(KERNELS)), data.draw(widths)
        search.begin(plan, 5, kernel, width)
        search.step(3000)
        fresh = stepped(plan, 5, kernel, 3000, width)
        assert (search.snapshot(), search.best_path()) == (fresh.snapshot(), fresh.best_path())


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_published_counts(reference_data, kernel):
    expected = json.loads((reference_data / "expected.json").read_text())
    small = [entry for entry in expected.values() if entry["unsplit"]["placements"] < 10**8]
    assert any(entry["unsplit"]["placements"] == 69_284_103 for entry in small)
    for entry in small:
        puzzle = load_puzzle(reference_data / "puzzles" / entry["puzzle"])
        puzzle = replace(puzzle, clues=tuple(Clue(*clue) for clue in entry["clues"]))
        search = stepped(Plan(puzzle, scan(puzzle, "rows")), 1, kernel, EVERYTHING)
        assert search.placements_by_depth == entry["unsplit"]["placements_by_depth"]
