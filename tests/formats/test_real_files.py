"""Files as their authors saved them, and the official set in other guises."""

import random

import pytest
from formats.other_tools import LAYOUTS, Habits, laid, write
from formats.several import load_boards

from e2par import load_board, load_puzzle
from e2par.errors import InputError
from e2par.formats.e2rs import clues_text, solution_text, tiles_text
from e2par.formats.viewer import viewer_link
from e2par.puzzle.model import Puzzle, turned
from e2par.puzzle.official import colour_map, recognise
from e2par.puzzle.score import check_board
from e2par.puzzle.tiles import mirrored

RECORD = "record_464_fiveclue_riotte.url.txt"


@pytest.fixture
def wild(reference_data):
    return reference_data / "wild"


@pytest.fixture
def e2(reference_data):
    return load_puzzle(reference_data / "puzzles/e2.txt", clues=reference_data / "puzzles/e2.clues")


def assert_official_with_five_clues(puzzle, wild):
    result = check_board(puzzle, load_board(puzzle, wild / RECORD))
    assert recognise(puzzle)
    assert (len(puzzle.clues), result.score, result.legal, result.broken_clues) == (5, 464, True, ())


@pytest.mark.parametrize(
    "name",
    [
        "e2rs_e2pieces-nesw.txt",
        "e2rs_e2pieces-nesw-original.txt",
        "e2c_pieces.txt",
        "wortmann_e2pieces.txt",
        "lumy_e2pieces.txt",
        "fabri_e2pieces.txt",
        "griffon_pieces.csv",
        "gallicchio_e2.puz",
        "achard_full CW.txt",
        "anjou_official_eternity2.csv",
        "thesil_eternity2_256.csv",
    ],
)
def test_the_official_set(wild, name):
    puzzle = load_puzzle(wild / name, clues="official")
    assert_official_with_five_clues(puzzle, wild)
    assert not recognise(puzzle).mirrored
    assert recognise(puzzle).printed_order == (name != "lumy_e2pieces.txt")


def test_files_that_bring_the_official_clues(wild, e2):
    assert_official_with_five_clues(e2, wild)
    assert_official_with_five_clues(load_puzzle(wild / "anjou_official_eternity2.csv"), wild)
    assert_official_with_five_clues(load_puzzle(wild / "e2c_pieces.txt", board=wild / "e2c_board.txt"), wild)
    tiles, clues = wild / "e2rs_e2pieces-nesw.txt", wild / "e2rs_e2clues.txt"
    assert set(load_puzzle(tiles, clues=clues, zero_based=True, clockwise=True).clues) == set(e2.clues)
    assert load_puzzle(tiles, clues="centre").clues == ((139, 8, 9, 2),)
    with pytest.raises(InputError, match=r"need --zero-based --clockwise$"):
        load_puzzle(tiles, clues=clues)


@pytest.mark.parametrize(
    ("tiles", "clues", "cause"),
    [
        ("e2c_pieces.txt", "139 9 8 2", "need --row-first$"),
        ("e2c_pieces.txt", "139 7 8 2", "need --zero-based$"),
        ("e2c_pieces.txt", "139 8 9 2\n208 3 3 3\n1 1 1 2", "line 2: .* need --clockwise$"),
        ("e2c_pieces.txt", "138 7 8 2", "--clues official"),
        ("wortmann_e2pieces.txt", "139 8 9 2", "--clues official"),
    ],
)
def test_misread_official_clues(wild, saved, tiles, clues, cause):
    with pytest.raises(InputError, match=cause):
        load_puzzle(wild / tiles, clues=saved(clues))


def test_the_official_clues_in_other_layouts(wild, e2, saved):
    tiles = wild / "e2rs_e2pieces-nesw.txt"
    path = saved(write("clues", e2, e2.clues, Habits(tiles_from=0, clockwise=False)))
    assert set(load_puzzle(tiles, clues=path, zero_based=True).clues) == set(e2.clues)
    for layout in ("placements", "cells", "grid"):
        for clues in (e2.clues, recognise(e2).clues[:1]):
            path = saved(write(layout, e2, clues, Habits(row_first=True)))
            assert set(load_puzzle(tiles, clues=path).clues) == set(clues)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_in_other_layouts(wild, e2, saved, layout):
    upside_down = load_puzzle(wild / "wortmann_e2pieces.txt")  # so every turn is off by two
    for name in ("record_470_blackwood", "record_linear230_blackwood"):
        board = load_board(e2, wild / f"{name}.url.txt")
        assert load_board(e2, saved(write(layout, e2, board, Habits(tiles_from=0, bottom_up=True)))) == board
    board = load_board(e2, wild / RECORD)
    read = load_board(upside_down, saved(write(layout, e2, board, Habits())))
    assert laid(upside_down, read) == laid(upside_down, load_board(upside_down, wild / RECORD))


def test_a_mistyped_official_clue_is_pointed_out(wild, saved):
    notices = []
    load_puzzle(wild / "e2c_pieces.txt", clues=saved("139 8 9 2\n208 3 4 1"), notify=notices.append)
    assert "the official clue is tile 208 at column 3, row 3" in notices[0]


@pytest.mark.parametrize("flip", [False, True])
def test_the_official_set_in_any_guise(wild, e2, saved, flip):
    dice = random.Random(flip)
    colours = dict(zip(range(23), dice.sample(range(256), 23), strict=True))
    tiles = [turned(mirrored(edges) if flip else edges, dice.randrange(4)) for edges in e2.tiles]
    dice.shuffle(tiles)
    for order, sides in (("0123", None), ("0231", None), ("0123", "NESW")):
        lines = [" ".join(str(colours[edges[int(side)]]) for side in order) for edges in tiles]
        puzzle = load_puzzle(saved("\n".join(lines)), clues="official", sides=sides)
        assert_official_with_five_clues(puzzle, wild)
        assert recognise(puzzle).mirrored == (flip and sides is not None)
        link = viewer_link(puzzle, load_board(puzzle, wild / RECORD))
        assert link.split("board_edges=")[1] in (wild / RECORD).read_text()


def test_a_mirrored_official_set_and_its_clues_come_back(e2, saved):
    text = "\n".join(" ".join(map(str, mirrored(edges))) for edges in e2.tiles)
    puzzle = load_puzzle(saved(text), sides="NESW", clues="official")
    assert load_puzzle(saved(tiles_text(puzzle)), clues=saved(clues_text(puzzle.clues))) == puzzle


def test_a_near_miss_is_not_official(e2):
    lopsided = next(edges for edges in e2.tiles if len(set(edges) - {0}) == 4)
    tiles = tuple(mirrored(edges) if edges == lopsided else edges for edges in e2.tiles)
    assert not recognise(Puzzle(16, 16, tiles))


def test_a_solution_file_in_another_numbering(wild, e2, saved):
    text = solution_text(e2, load_board(e2, wild / RECORD))
    other = load_puzzle(wild / "wortmann_e2pieces.txt")
    assert check_board(other, load_board(other, saved(text))).score == 464


@pytest.mark.parametrize(
    ("name", "options", "clean"),
    [
        ("e2c_pieces6x6.txt", {"board": "e2c_board6x6.txt"}, "clue1.txt"),
        ("lebail_clue1_shorter36.txt", {}, "clue1.txt"),
        ("e2c_pieces8x8.txt", {"board": "e2c_board8x8.txt"}, "owen_08x08.txt"),
        ("wortmann_clue2.txt", {}, "clue2.txt"),
    ],
)
def test_smaller_puzzles(wild, name, options, clean):
    puzzle = load_puzzle(wild / name, **{key: wild / value for key, value in options.items()})
    expected = load_puzzle(wild.parent / "puzzles" / clean)
    assert (puzzle.columns, puzzle.rows) == (expected.columns, expected.rows)
    assert colour_map(puzzle.tiles, expected.tiles)


def test_the_rest(wild):
    assert not recognise(load_puzzle(wild / "wortmann_meta_16x16.txt"))
    with pytest.raises(InputError, match=r"line 257: unsolvable: colours 1 and 13 .*official set has 13"):
        load_puzzle(wild / "barr_eternity2-pieces.txt")
    with pytest.raises(InputError, match="--skip-lines 4"):
        load_puzzle(wild / "hinted_pieces_6x6.txt")
    owen = load_puzzle(wild.parent / "puzzles/owen_06x06.txt")
    assert load_puzzle(wild / "hinted_pieces_6x6.txt", skip_lines=4) == owen


def test_the_8x8s_solutions(wild):
    puzzle = load_puzzle(wild / "e2c_pieces8x8.txt")
    result = check_board(puzzle, load_board(puzzle, wild / "e2c_readme_example-8.E2O"))
    assert (result.score, result.solved) == (112, True)
    boards = load_boards(puzzle, wild / "brendan_set1_08x08_52solutions.url.txt")
    assert len({board for board in boards if check_board(puzzle, board).solved}) == 52


@pytest.mark.parametrize(
    ("name", "placed", "score", "mismatches", "clues"),
    [
        ("record_467_verhaard", 256, 467, 13, 1),
        ("record_470_blackwood", 256, 470, 10, 1),
        ("record_464_fiveclue_riotte", 256, 464, 16, 5),
        ("record_linear230_blackwood", 230, 429, 0, 1),
        ("viewer_clues", 5, 0, 0, 5),
    ],
)
def test_records(wild, e2, name, placed, score, mismatches, clues):
    board = load_board(e2, wild / f"{name}.url.txt")
    result = check_board(e2, board)
    assert (result.placed, result.score, len(result.mismatches)) == (placed, score, mismatches)
    assert (result.legal, 5 - len(result.broken_clues)) == (True, clues)
    assert load_board(e2, viewer_link(e2, board)) == board
