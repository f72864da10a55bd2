"""Puzzles and orders of every awkward kind, with trees that the reference search can exhaust."""

import random
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import reference_search
from hypothesis import settings
from hypothesis import strategies as st

from e2par._core import KERNELS, MAX_WIDTH, Search
from e2par.engines.batch.plan import Plan
from e2par.puzzle.model import Clue, Puzzle, turned
from e2par.search.order import SCANS, check_order, scan

ORDERS = (*SCANS, "random")
EVERYTHING = 1 << 62


class Recipe(NamedTuple):
    columns: int
    rows: int
    frame_colours: int
    inner_colours: int  # 0: the same colours as the frame
    order: str = "rows"
    seed: int = 0
    limit: int = 2500  # placements; clues are added until the tree is no larger


class Case(NamedTuple):
    puzzle: Puzzle
    order: tuple
    plan: Plan
    tree: reference_search.Tree


def cut_up(recipe, rng):
    """A puzzle and a solution. Nothing avoids identical or symmetric tiles, and colours are any numbers."""
    columns, rows = recipe.columns, recipe.rows
    numbers = rng.sample(range(1, 256), recipe.frame_colours + recipe.inner_colours)
    frame = numbers[: recipe.frame_colours]
    unused = {True: [], False: []}
    cells = [[0] * 4 for _ in range(columns * rows)]

    def colour(on_rim):
        if not unused[on_rim]:
            unused[on_rim] = frame[:] if on_rim else numbers[len(frame) :] or frame[:]
        return unused[on_rim].pop(rng.randrange(len(unused[on_rim])))

    for cell, edges in enumerate(cells):
        y, x = divmod(cell, columns)
        if x + 1 < columns:
            edges[1] = cells[cell + 1][3] = colour(y in (0, rows - 1))
        if y + 1 < rows:
            edges[2] = cells[cell + columns][0] = colour(x in (0, columns - 1))
    homes = rng.sample(range(len(cells)), len(cells))
    solution = [Clue(i, c % columns + 1, c // columns + 1, rng.randrange(4)) for i, c in enumerate(homes, 1)]
    tiles = tuple(turned(cells[cell], -clue.rotation) for cell, clue in zip(homes, solution, strict=True))
    return Puzzle(columns, rows, tiles), solution


def random_order(puzzle, rng):
    """Built from the end: each time, take any cell that has at most two neighbours left."""
    left, order = set(reference_search.searched_cells(puzzle)), []
    beside = {cell: {puzzle.neighbour(cell, side) for side in range(4)} for cell in left}
    while left:
        order.append(rng.choice([cell for cell in sorted(left) if len(beside[cell] & left) <= 2]))
        left.remove(order[-1])
    return tuple(reversed(order))


def order_of(puzzle, name, rng):
    order = random_order(puzzle, rng) if name == "random" else scan(puzzle, name)
    check_order(puzzle, order)
    return order


@cache
def case_of(recipe):
    rng = random.Random(recipe.seed)
    bare, solution = cut_up(recipe, rng)
    if recipe.seed % 2:  # clues from the far side inwards, which leaves more joins than scattered ones do
        solution.sort(key=lambda c, hub=solution[0]: max(abs(c.column - hub.column), abs(c.row - hub.row)))
    free = len(solution)
    while True:
        puzzle = replace(bare, clues=tuple(solution[free:]))
        order = order_of(puzzle, recipe.order, rng)
        if tree := reference_search.search(puzzle, order, recipe.limit):
            return Case(puzzle, order, Plan(puzzle, order), tree)
        free = free * 3 // 4


@cache
def hopeless_plan(recipe):
    """With no clue, so most trees are far too big to exhaust."""
    rng = random.Random(recipe.seed)
    puzzle, _ = cut_up(recipe, rng)
    return Plan(puzzle, order_of(puzzle, recipe.order, rng))


AWKWARD = {
    "2x2": Recipe(2, 2, 1, 0),
    "2x9": Recipe(2, 9, 4, 0, "rows-bottom-right"),
    "128x2": Recipe(128, 2, 40, 23),
    "2x128 by columns": Recipe(2, 128, 40, 23, "columns"),
    "wider than 16": Recipe(21, 5, 20, 30, seed=1),
    "one colour": Recipe(5, 5, 1, 0, limit=8000),
    "two colours, random order": Recipe(6, 6, 1, 1, "random", limit=8000),
    "long buckets": Recipe(7, 7, 2, 2, "columns-top-right", limit=8000),
    "256 tiles, 63 colours": Recipe(16, 16, 25, 38),
    "256 tiles, random order": Recipe(16, 16, 25, 38, "random", seed=1),
    "full batches": Recipe(4, 4, 2, 2, limit=70_000),
}

recipes = st.builds(
    lambda shape, colours, order, seed: Recipe(*shape, *colours, order, seed, limit=700),
    st.tuples(st.integers(2, 6), st.integers(2, 6)) | st.sampled_from([(2, 20), (18, 3), (3, 17), (9, 8)]),
    st.tuples(st.integers(1, 5), st.integers(0, 6)) | st.tuples(st.integers(1, 23), st.integers(0, 40)),
    st.sampled_from(SCANS) | st.just("random"),
    st.integers(0, 10**6),
)
cases = recipes.map(case_of)
fewer = settings(max_examples=40)
kernels = st.sampled_from(KERNELS)
seeds = st.none() | st.integers(0, 2**64 - 1)
widths = st.sampled_from([MAX_WIDTH, 1, 2, 3, 17])


def finish(search):
    """Exhaust a search, and return its solutions' paths in the order found."""
    paths = []
    while not search.exhausted:
        assert search.step(EVERYTHING, wanted=MAX_WIDTH)
        paths += search.found()
    return paths


def boards(plan, paths):
    """As the reference search gives them. No solution may come twice."""
    found = {frozenset(plan.board(path)) for path in paths}
    assert len(found) == len(paths)
    return found


def stepped(plan, seed, kernel, placements, width=MAX_WIDTH):
    search = Search(plan, seed, kernel, width)
    search.step(placements)
    return search
