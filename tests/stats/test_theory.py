from dataclasses import replace
from decimal import Decimal
from itertools import permutations
from math import factorial

import pytest

from e2par import load_puzzle
from e2par.puzzle.generate import generate, stand_in
from e2par.puzzle.model import Puzzle
from e2par.search.order import SCANS, scan
from e2par.search.theory import best_scan, theory


@pytest.mark.parametrize(
    ("clues", "solutions", "from_top", "from_bottom"),
    [
        (None, 11_526_580, 1.06910e50, 1.06910e50),
        ("centre", 14_702.27, 1.62576e47, 1.36503e47),
        ("official", 4.0968e-8, 4.18859e40, 3.12315e40),
    ],
)
def test_published_figures(reference_data, clues, solutions, from_top, from_bottom):
    puzzle = load_puzzle(reference_data / "puzzles" / "e2.txt", clues=clues)
    top, bottom = (theory(puzzle, scan(puzzle, name)) for name in ("rows", "rows-bottom-left"))
    figures = [float(n) for n in (top.solutions, bottom.solutions, top.placements, bottom.placements)]
    assert figures == pytest.approx([solutions, solutions, from_top, from_bottom], rel=2e-5)


@pytest.mark.parametrize(("columns", "rows"), [(2, 2), (5, 2), (2, 5), (4, 3), (16, 16)])
def test_every_arrangement_solves_when_all_joins_match(columns, rows):
    puzzle, _ = generate(columns, rows, frame_colours=1, inner_colours=1)
    inner = (columns - 2) * (rows - 2)
    arrangements = 24 * factorial(columns * rows - inner - 4) * factorial(inner) * 4**inner
    assert abs(theory(puzzle, scan(puzzle, "rows")).solutions / arrangements - 1) < Decimal("1e-20")


def test_solutions_are_the_mean_over_every_deal_of_the_sides():
    colours = [1, 1, 2, 3]
    deals = list(permutations(colours))
    solutions = sum(
        all(deal[ring[k]] == colours[ring[k - 1]] for k in range(4))
        for deal in deals
        for ring in permutations(range(4))
    )
    puzzle = Puzzle(2, 2, tuple((0, colour, colour, 0) for colour in colours))
    assert float(theory(puzzle, range(4)).solutions) == pytest.approx(solutions / len(deals))


def test_a_board_of_clues_has_one_solution_and_no_placements():
    puzzle, _ = generate(3, 3, clues=9)
    result = theory(puzzle, range(9))
    assert (result.solutions, result.placements, result.widths) == (1, 0, ())
    assert best_scan(puzzle) == "rows"


def test_an_odd_colour_leaves_no_solution():
    assert theory(Puzzle(2, 2, ((0, 1, 2, 0), *[(0, 1, 1, 0)] * 3)), range(4)).solutions == 0


def test_best_scan_runs_along_the_short_side_and_breaks_ties_by_rows():
    assert best_scan(generate(12, 6)[0]) == "columns"
    assert best_scan(generate(6, 12)[0]) == "rows"
    assert best_scan(replace(stand_in(), clues=())) == "rows"


def test_best_scan_starts_near_a_clue():
    puzzle, solution = generate(8, 8)
    puzzle = replace(puzzle, clues=(solution[6 * 8 + 6],))
    assert best_scan(puzzle) == "rows-bottom-right"
    assert len({round(theory(puzzle, scan(puzzle, name)).solutions, 12) for name in SCANS}) == 1
