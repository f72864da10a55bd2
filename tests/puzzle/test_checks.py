"""Soundness and scoring, on a 3x2 whose tiles are stored as they lie in its solution."""

from dataclasses import replace

import pytest

from e2par.errors import InputError
from e2par.puzzle.model import Clue, Puzzle
from e2par.puzzle.score import check_board
from e2par.puzzle.soundness import validate

TILES = ((0, 1, 2, 0), (0, 3, 9, 1), (0, 0, 4, 3), (2, 5, 0, 0), (9, 6, 0, 5), (4, 0, 0, 6))
PUZZLE = Puzzle(3, 2, TILES)
SOLUTION = tuple(Clue(cell + 1, cell % 3 + 1, cell // 3 + 1, 0) for cell in range(6))


def second_tile(edges):
    return {"tiles": (TILES[0], edges, *TILES[2:])}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rows": 1}, "2x2 or larger"),
        ({"rows": 100}, "at most 256"),
        ({"rows": 3}, "needs 9 tiles, not 6"),
        (second_tile((0, 3, 256, 1)), "tile 2 .* 0 to 255"),
        (second_tile((0, 3, 9)), "tile 2 .* four colours"),
        (second_tile((0, 3, 0, 1)), "tile 2 has grey on opposite sides"),
        (second_tile((7, 3, 9, 1)), "but there are 4 corner, 1 edge and 1 inner"),
        (second_tile((0, 3, 8, 1)), "colours 8 and 9 are on an odd number"),
        (second_tile((0, 1, 9, 3)), "rim is unbalanced"),
        ({"clues": (Clue(7, 1, 1, 0),)}, "no tile 7"),
        ({"clues": (Clue(1, 0, 1, 0),)}, "off the 3x2 board"),
        ({"clues": (Clue(1, 1, 1, 4),)}, "rotation 4"),
        ({"clues": (Clue(1, 1, 1, 1),)}, "contradicts the border"),
        ({"clues": (Clue(1, 2, 1, 0),)}, "grey, but faces inwards"),
        ({"clues": (SOLUTION[0], SOLUTION[0])}, "repeats"),
        ({"clues": (SOLUTION[0], Clue(3, 1, 1, 1))}, "same cell"),
        ({"clues": (SOLUTION[0], Clue(5, 2, 1, 2))}, "colour 6 meets 1"),
        ({"clues": ((1, 1, 1),)}, "must be a Clue"),
    ],
)
def test_an_unusable_puzzle_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        validate(replace(PUZZLE, **change))


def test_a_solution_and_its_parts():
    validate(replace(PUZZLE, clues=SOLUTION))
    whole, part = check_board(PUZZLE, SOLUTION), check_board(PUZZLE, SOLUTION[:4])
    assert (whole.placed, whole.score, whole.solved) == (6, 7, True)
    assert (part.placed, part.score, part.flawless, part.solved) == (4, 3, True, False)


def test_mismatches_are_legal_but_flawed():
    board = (SOLUTION[0], Clue(5, 2, 1, 2), *SOLUTION[2:4], Clue(2, 2, 2, 2), SOLUTION[5])
    result = check_board(PUZZLE, board)
    assert (result.score, len(result.mismatches), result.legal, result.flawless) == (3, 4, True, False)
    assert result.mismatches[0].colours == (1, 6)


@pytest.mark.parametrize(
    ("board", "field"),
    [
        ((SOLUTION[0], Clue(1, 3, 2, 2)), "repeated"),
        ((Clue(0, 3, 2, 0),), "foreign"),
        ((Clue(7, 1, 1, 0),), "foreign"),
        ((Clue(1, 4, 1, 0),), "foreign"),
        ((Clue(1, 1, 1, 4),), "foreign"),
        ((SOLUTION[0], Clue(3, 1, 1, 1)), "foreign"),
        ((Clue(1, 1, 1, 1),), "border_faults"),
        ((Clue(2, 1, 1, 0),), "border_faults"),
    ],
)
def test_every_flaw_is_seen(board, field):
    result = check_board(PUZZLE, board)
    assert getattr(result, field)
    assert not result.flawless


def test_a_full_board_that_breaks_a_clue_is_no_solution():
    result = check_board(replace(PUZZLE, clues=(Clue(3, 1, 1, 1),)), SOLUTION)
    assert (result.score, result.broken_clues, result.solved) == (7, (Clue(3, 1, 1, 1),), False)
