"""Starting a search from a saved board or a run."""

import shutil

import pytest
from runs.support import ENDLESS, SMALL, puzzle_file

import e2par

pytestmark = pytest.mark.usefixtures("inline")


def started(start, **options):
    told = []
    puzzle = e2par.load_puzzle(puzzle_file(ENDLESS), start_from=start, notify=told.append, **options)
    return puzzle.clues, " ".join(told)


@pytest.mark.parametrize("order", ["rows", "rows-bottom-left", "columns", "columns-top-right"])
def test_the_first_tiles_are_those_that_the_search_placed_first(order):
    run = e2par.sweep(ENDLESS, corners=[1], order=order, placements=1e5, seed=1)
    clues, told = started(run.run, first=60)
    assert {ENDLESS.cell(clue) for clue in clues} == set(run.settings.cells[:60]) and not told
    assert set(clues) <= set(run.best)
    assert started(run.best_board, first=60) == (clues, "")
    copied, told = started(shutil.copy(run.best_board, "copy.clues"), first=60)
    assert set(copied) == set(clues) and bool(told) == (order != "rows")


def test_a_rectangle_and_the_tiles_beside_breaks_are_left_free():
    run = e2par.solve(ENDLESS, goal="score", width=1000, passes=1, seed=1)
    beside = {tile for join in e2par.check_board(ENDLESS, run.best).mismatches for tile in join[:2]}
    clues, told = started(run.run)
    assert set(clues) == set(run.best) - beside and f"the {len(beside)} tiles beside" in told
    for free in ("3,2-5,4", "5, 2 - 3, 4", (3, 2, 5, 4)):
        freed = set(clues) - set(started(run.best_board, free=free)[0])
        assert freed == {clue for clue in clues if 3 <= clue.column <= 5 and 2 <= clue.row <= 4} != set()
    clues, told = started(run.run, first=48)  # a beam's breaks come last
    assert len(clues) == 48 and not told


@pytest.mark.parametrize("free", ["1,1", "0,1-2,2", "1,1-13,2", "a", (1, 2)], ids=str)
def test_a_bad_rectangle_is_refused(free):
    with pytest.raises(e2par.InputError, match="--free"):
        started(e2par.solve(ENDLESS, placements=100).run, free=free)


def test_a_run_of_other_tiles_is_refused():
    with pytest.raises(e2par.InputError, match="another puzzle"):
        started(e2par.solve(SMALL).run)
