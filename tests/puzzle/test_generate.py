from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from e2par.errors import InputError
from e2par.puzzle.generate import OFFICIAL_CELLS, generate, stand_in
from e2par.puzzle.official import digest, recognise
from e2par.puzzle.score import check_board
from e2par.puzzle.soundness import validate
from e2par.puzzle.tiles import colour_counts, rim_counts, twins


@settings(max_examples=40)
@given(st.integers(2, 9), st.integers(2, 9), st.integers(0, 2**70), st.integers(0, 4))
def test_the_solution_solves_the_puzzle(columns, rows, seed, clues):
    puzzle, solution = generate(columns, rows, seed=seed, clues=clues)
    validate(puzzle)
    assert len(puzzle.clues) == clues
    assert check_board(puzzle, solution).solved


def test_the_limits_can_be_reached():
    puzzle, solution = generate(128, 2, frame_colours=30, inner_colours=33)
    assert len(colour_counts(puzzle.tiles)) == 63
    assert check_board(puzzle, solution).solved


def test_a_seed_gives_the_same_puzzle_for_ever():
    assert digest(generate(6, 5, seed=1)[0].tiles)[:12] == "be79ce368a74"
    assert digest(stand_in().tiles)[:12] == "fe6831cb6323"
    assert generate(6, 5, seed=2)[0] != generate(6, 5, seed=1)[0]


def test_the_stand_in_is_shaped_like_the_official_set():
    puzzle = stand_in()
    validate(puzzle)
    assert Counter(colour_counts(puzzle.tiles).values()) == {24: 5, 48: 5, 50: 12}
    assert len(rim_counts(puzzle.tiles)[0]) == 5
    assert {(clue.column, clue.row) for clue in puzzle.clues} == set(OFFICIAL_CELLS)
    assert not twins(puzzle.tiles)
    assert recognise(puzzle) is None


@pytest.mark.parametrize(
    "change",
    [
        {"columns": 1},
        {"columns": 65},
        {"clues": 17},
        {"seed": -1},
        {"frame_colours": 0},
        {"inner_colours": 62},
    ],
)
def test_impossible_requests_are_refused(change):
    with pytest.raises(InputError):
        generate(**{"columns": 4, "rows": 4, **change})
