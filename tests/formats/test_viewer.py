import re
from dataclasses import replace

import pytest
from formats.several import load_boards

from e2par import load_board
from e2par.errors import InputError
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


LINK = viewer_link(PUZZLE, SOLUTION)
EDGES_LAST = LINK.split("&board_pieces")[0]
LINKS = {
    "whole": (LINK, SOLUTION),
    "encoded": (LINK.replace("&", "%26").replace("=", "%3D"), SOLUTION),
    "edges last": (EDGES_LAST, SOLUTION),
    "shape last": (EDGES_LAST.replace("&board_h=6", "") + "&board_h=6", SOLUTION),
    "bare": (EDGES_LAST[EDGES_LAST.index("board_edges") :], SOLUTION),
    "shortened": (EDGES_LAST[: -4 * 16], SOLUTION[:20]),
    "two cells short": (EDGES_LAST[:-8], SOLUTION[:-2]),
}


def wrapped(link, width):
    return "\n".join(link[at : at + width] for at in range(0, len(link), width))


@pytest.mark.parametrize("kind", LINKS)
def test_the_text_round_a_link_is_no_part_of_it(saved, kind):
    link, board = LINKS[kind]
    afters = [" score=470", "\nscore=470", "\ngood luck", "\nnice", " thanks all", "\n470", "\nboard_w=9"]
    befores = ["score=470 ", "word " * 1200, "x=1 " + "word\n" * 3000, "board_w=9 is in its board_edges\n"]
    for form in (link, wrapped(link, 72)):
        for text in [*(form + after for after in afters), *(before + form for before in befores)]:
            assert load_board(PUZZLE, saved(text)) == board, text[-400:]


@pytest.mark.parametrize("kind", LINKS)
def test_a_link_may_be_wrapped_anywhere(saved, kind):
    link, board = LINKS[kind]
    for text in (wrapped(link, width) for width in range(16, 100)):
        assert load_board(PUZZLE, saved(text)) == board, text


def test_several_links_may_be_wrapped_and_quoted(saved):
    text = "\n".join(wrapped(LINKS[kind][0], 72) for kind in ("shortened", "whole"))
    for form in (text, text.replace("\n", "\n> ")):
        assert load_boards(PUZZLE, saved(form)) == [SOLUTION[:20], SOLUTION]


def test_a_wrapped_link_keeps_its_faults(saved):
    with pytest.raises(InputError, match="144 letters, not 143"):
        load_board(PUZZLE, saved(f"{EDGES_LAST[:-60]}\n{EDGES_LAST[-60:-1]}"))
    assert load_board(PUZZLE, saved(LINK.replace(letters(LINK), letters(LINK)[:-4] + "\nzzzz")))[-1].tile == 0
