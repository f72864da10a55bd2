"""Orders, symmetry and odd boards, against a plain search."""

from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import SMALL, plain_search, plain_sweep, saved_solutions

import e2par
from e2par.search.order import SCANS, scan

pytestmark = pytest.mark.usefixtures("inline")


def made(columns, rows, frame, inner, seed=1, clues=0):
    return e2par.generate(columns, rows, seed=seed, frame_colours=frame, inner_colours=inner, clues=clues)[0]


def cut(across, down):
    """A 3x3 from the colours on its joins: those within each row, and those under each row."""
    east, south = [[0, *row, 0] for row in across], [[0] * 3, *down, [0] * 3]
    tiles = ((south[r][c], east[r][c + 1], south[r + 1][c], east[r][c]) for r in range(3) for c in range(3))
    return e2par.Puzzle(3, 3, tuple(tiles))


SHAPES = {
    "square": SMALL,
    "wide": made(4, 3, 2, 3),
    "tall": made(3, 4, 2, 3),
    "2x2": made(2, 2, 4, 0),
    "2x2 of one tile": made(2, 2, 1, 0),
    "2x5": made(2, 5, 2, 2),
    "5x2": made(5, 2, 2, 3),
    "four identical corners": made(3, 3, 1, 4),
    "oblong with identical corners": made(3, 2, 1, 1),
    "some identical corners": cut([[1, 1], [2, 1], [1, 2]], [[1, 2, 1], [1, 1, 2]]),
}


def assert_written(summary, expected):
    boards = saved_solutions(summary.run)
    assert len(boards) == len(expected) == summary.solutions and set(boards) == expected
    puzzle = summary.puzzle
    assert len(summary.solution_files) == len(boards)
    for file, board in list(zip(summary.solution_files, boards, strict=True))[:: 1 + len(boards) // 8]:
        assert list(map(puzzle.edges, e2par.load_board(puzzle, file))) == list(map(puzzle.edges, board))
        assert file.with_suffix(".E2O").exists() == (puzzle.columns == puzzle.rows)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("corners", [None, [2, 7, 8, 17, 23, 24], [9]], ids=str)
def test_a_sweep_with_symmetry_is_complete(name, corners):
    puzzle = SHAPES[name]
    exact = {id: tree for id, tree in plain_sweep(puzzle).items() if not corners or id in corners}
    summary = e2par.sweep(puzzle, corners=corners, find_all=True, order="rows", seed=1, keep_solutions=9999)
    assert summary.status == "exhausted"
    assert {c.id: c.solutions for c in summary.corners} == {id: len(e.solutions) for id, e in exact.items()}
    assert_written(summary, frozenset().union(*(tree.solutions for tree in exact.values())))
    searched = {corner.id for corner in summary.corners if corner.derived_from is None}
    assert len(searched) <= (6 if puzzle.columns == puzzle.rows else 12)
    placements = {placement.id: placement for placement in e2par.corner_placements(puzzle)}
    for corner in summary.corners:
        assert corner.status == "exhausted" and e2par.check_board(puzzle, corner.best).flawless
        assert not corner.best or set(placements[corner.id].clues) <= set(corner.best)
        if corner.id in searched:
            assert corner.placements_by_depth == exact[corner.id].by_depth
        else:
            assert corner.placements == 0 and corner.derived_from in searched


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("order", ["auto", "columns-bottom-right"])
def test_solve_with_symmetry_is_complete(name, order):
    puzzle = SHAPES[name]
    summary = e2par.solve(puzzle, find_all=True, order=order, seed=1, workers=3, keep_solutions=9999)
    assert summary.status == "exhausted" and summary.settings.symmetry
    assert_written(summary, plain_search(puzzle).solutions)


@pytest.mark.parametrize("order", SCANS)
def test_each_scan_counts_its_own_tree_and_reports_boards_upright(order):
    puzzle = made(4, 3, 2, 2, clues=1)
    summary = e2par.solve(puzzle, find_all=True, order=order, seed=1)
    assert summary.placements_by_depth == plain_search(puzzle, scan(puzzle, order)).by_depth
    assert_written(summary, plain_search(puzzle).solutions)


def test_an_order_file_is_kept_in_the_run():
    cells = tuple(sorted(range(16), key=lambda cell: sum(divmod(cell, 4))))
    Path("diagonals").write_text("".join(f"{cell % 4 + 1} {cell // 4 + 1}\n" for cell in cells))
    run = e2par.solve(SMALL, find_all=True, order="diagonals", symmetry=False, placements=100).run
    Path("diagonals").unlink()
    summary = e2par.resume(run, placements=1e9)
    assert summary.placements_by_depth == plain_search(SMALL, cells).by_depth
    assert summary.to_json()["order"] == "custom"


@pytest.mark.parametrize("search", [e2par.sweep, e2par.solve])
@pytest.mark.parametrize("options", [{}, {"find_all": True}, {"restart": 10}], ids=str)
@pytest.mark.parametrize("shape", [(2, 2), (4, 3)], ids=str)
def test_clues_that_fill_the_board_are_its_one_solution(search, options, shape):
    puzzle, solution = e2par.generate(*shape, clues=shape[0] * shape[1])
    summary = search(puzzle, workers=3, **options)
    assert summary.status == ("exhausted" if "find_all" in options else "solved")
    assert (summary.placements, summary.best) == (0, solution)
    assert_written(summary, {solution})
    assert e2par.resume(summary.run).solutions == 1


def test_a_corner_that_clashes_with_a_clue_is_exhausted_at_no_placements():
    puzzle, solution = e2par.generate(4, 4, seed=1, frame_colours=4)
    puzzle = replace(puzzle, clues=(solution[1],))
    summary, exact = e2par.sweep(puzzle, find_all=True, order="rows"), plain_sweep(puzzle)
    assert {c.id: c.placements_by_depth for c in summary.corners} == {i: e.by_depth for i, e in exact.items()}
    assert {corner.status for corner in summary.corners if not corner.placements} == {"exhausted"}
