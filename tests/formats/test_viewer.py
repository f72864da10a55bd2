import re
from dataclasses import replace

import pytest

from e2par.errors import InputError
from e2par.formats.load import load_board
from e2par.formats.viewer import viewer_link
from e2par.puzzle.generate import generate
from e2par.puzzle.tiles import recoloured

PUZZLE, SOLUTION = generate(6, 6, seed=5)


def in_colours(colours):
    return replace(PUZZLE, tiles=tuple(recoloured(edges, colours) for edges in PUZZLE.tiles))


def letters(link):
    return re.search("board_edges=([a-z]+)", link)[1]


@pytest.mark.parametrize("colours", [{8: 23}, {1: 25}, {colour: 30 * colour for colour in range(9)}])
def test_colours_past_the_viewers_motifs_are_renumbered_and_come_back(colours):
    puzzle = in_colours(colours)
    assert set(letters(viewer_link(puzzle, SOLUTION))) == set("abcdefghi")
    for board in (SOLUTION, SOLUTION[:9], SOLUTION[14:15]):
        assert load_board(puzzle, viewer_link(puzzle, board)) == board


def test_a_link_in_the_puzzles_own_high_colours_still_reads():
    link = viewer_link(PUZZLE, SOLUTION[:9])
    link = link.replace(letters(link), letters(link).replace("b", "z"))
    assert load_board(in_colours({1: 25}), link) == SOLUTION[:9]


def test_more_colours_than_motifs_give_no_link():
    assert viewer_link(*generate(8, 8, frame_colours=2, inner_colours=20))
    with pytest.raises(InputError, match="22 colours, and this puzzle has 23"):
        viewer_link(*generate(8, 8, frame_colours=2, inner_colours=21))
