"""Puzzles and boards that a program builds from lists or arrays."""

import json
from dataclasses import replace

import numpy as np
import pytest

from e2par import Clue, InputError, Puzzle, board_svg, check_board, generate, load_board, viewer_link
from e2par.puzzle.soundness import validate

PUZZLE, SOLUTION = generate(5, 5, seed=1, clues=2)
FORMS = {
    "lists": lambda rows: [list(row) for row in rows],
    "array": lambda rows: np.array(rows, dtype=np.uint8),
    "numpy integers": lambda rows: tuple(Clue(*map(np.int64, row)) for row in rows),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_sequences_of_whole_numbers_will_do(form):
    puzzle = Puzzle(np.int32(5), np.uint8(5), form(PUZZLE.tiles), form(PUZZLE.clues), PUZZLE.name)
    validate(puzzle)
    assert (puzzle, hash(puzzle)) == (PUZZLE, hash(PUZZLE))
    assert json.dumps([puzzle.columns, puzzle.tiles, puzzle.clues]) == json.dumps(
        [5, PUZZLE.tiles, PUZZLE.clues]
    )
    for function in (check_board, board_svg, viewer_link):
        assert function(puzzle, form(SOLUTION)) == function(PUZZLE, SOLUTION)


@pytest.mark.parametrize(
    "puzzle",
    [
        "tiles.txt",
        None,
        (PUZZLE, SOLUTION),
        replace(PUZZLE, columns="5"),
        replace(PUZZLE, tiles=None),
        replace(PUZZLE, tiles=PUZZLE.tiles[1:]),
        replace(PUZZLE, tiles=np.array(PUZZLE.tiles) / 2),
        replace(PUZZLE, clues=7),
        replace(PUZZLE, clues="official"),
        replace(PUZZLE, clues=PUZZLE.clues[0]),
        replace(PUZZLE, clues=[[1, 2, 3]]),
        replace(PUZZLE, clues=[Clue(1.5, 2, 2, 0)]),
    ],
    ids=range(12),
)
def test_anything_else_as_a_puzzle_is_refused(puzzle):
    link = viewer_link(PUZZLE, SOLUTION)
    for function, *others in [
        (validate,),
        (check_board, ()),
        (board_svg, ()),
        (viewer_link, ()),
        (load_board, link),
    ]:
        with pytest.raises(InputError, match=r"^.{1,300}$"):
            function(puzzle, *others)


@pytest.mark.parametrize(
    "board", ["best.clues", None, SOLUTION[0], [("1", 1, 1, 0)], [{1, 2, 3, 4}]], ids=range(5)
)
@pytest.mark.parametrize("function", [check_board, board_svg, viewer_link])
def test_anything_else_as_a_board_is_refused(function, board):
    with pytest.raises(InputError):
        function(PUZZLE, board)


def test_a_link_cannot_show_a_tile_that_does_not_exist():
    with pytest.raises(InputError, match="no tile 26"):
        viewer_link(PUZZLE, [(26, 1, 1, 0)])


def test_a_board_is_not_a_files_name():
    with pytest.raises(InputError, match="a file's name"):
        load_board(PUZZLE, SOLUTION)
