"""Layouts that one solver each writes, at any size and as any editor leaves them."""

import random

import pytest
from formats.other_tools import (
    colon,
    commented,
    compass,
    laid,
    letters,
    row,
    sections,
    tile_file,
    with_breaks,
)
from formats.several import load_boards

from e2par import load_board, load_puzzle
from e2par.errors import InputError
from e2par.formats.viewer import viewer_link
from e2par.puzzle.generate import generate

SHAPES = [(2, 2), (3, 3), (4, 4), (8, 2), (5, 5), (7, 4), (3, 5), (10, 10), (12, 6), (16, 16)]
SMALL, SOLUTION = generate(6, 6, seed=5)
ON_A_LINE = [letters, compass, row]


def edited(text, dice):
    text = dice.choice(["", "# saved 2024-01-05, 16 3 10 0\n\n", "// best so far\n"]) + text
    text = dice.choice([text, text.strip(), text + "\n# the end\n", text.replace("\n", "  \n")])
    return text.replace("\n", dice.choice(["\n", "\r\n"])).encode(
        dice.choice(["utf-8", "utf-8-sig", "utf-16"])
    )


@pytest.mark.parametrize("writer", [colon, sections, *ON_A_LINE])
def test_full_and_partial_boards_come_back(saved, writer):
    for seed, shape in enumerate(SHAPES * 2):
        dice, (puzzle, solution) = random.Random(seed), generate(*shape, seed=seed)
        board = with_breaks(puzzle, solution, dice, dice.choice([0, 2]))
        if seed >= len(SHAPES) and len(board) > 9:
            size = dice.randint(len(board) // 2, len(board) - 1)
            board = dice.choice([board[:size], board[-size:], dice.sample(board, size)])
        read = load_board(puzzle, saved(edited(writer(puzzle, board, dice), dice)))
        assert laid(puzzle, read) == laid(puzzle, board), seed


@pytest.mark.parametrize("writer", [colon, sections, *ON_A_LINE])
def test_a_few_tiles_are_the_same_or_refused(saved, writer):
    refused = 0
    for seed in range(20):
        dice = random.Random(seed)
        board = dice.sample(SOLUTION, dice.randint(1, 5))
        try:
            read = load_board(SMALL, saved(writer(SMALL, board, dice)))
        except InputError:
            refused += 1
        else:
            assert laid(SMALL, read) == laid(SMALL, board), seed
    assert refused < (1 if writer in (letters, sections) else 15)


@pytest.mark.parametrize("writer", [colon, sections, compass, row])
def test_turns_count_from_the_first_side_of_a_tile_file(saved, writer):
    puzzle = load_puzzle(saved(tile_file(SMALL, "WNES")))
    read = load_board(puzzle, saved(writer(SMALL, SOLUTION, random.Random(0))))
    assert laid(puzzle, read) in [laid(SMALL, SOLUTION, turns) for turns in range(4)]


@pytest.mark.parametrize("writer", ON_A_LINE)
def test_a_board_a_line(saved, writer):
    boards, dice = [SOLUTION, SOLUTION[:20], SOLUTION[9:]], random.Random(0)
    lines = ["name,score,cell_1,turns_1\n", *(writer(SMALL, board, dice) for board in boards)]
    assert load_boards(SMALL, saved("".join(lines))) == boards
    for damaged in (lines[2][:-12] + "\n", lines[2][:40] + "?" + lines[2][41:], "1 2 3 4\n"):
        with pytest.raises(InputError, match="line 3"):
            load_boards(SMALL, saved("".join([*lines[:2], damaged, lines[3]])))


@pytest.mark.parametrize("writer", [colon, *ON_A_LINE])
def test_a_board_of_another_size_is_refused(saved, writer):
    for side in (5, 7):
        with pytest.raises(InputError, match=r"line \d"):
            load_board(SMALL, saved(writer(*generate(side, side), random.Random(0))))


def test_wrapped_letters(saved):
    text = letters(SMALL, SOLUTION, None)
    for width in (4, 24, 70):
        wrapped = "\n".join(text[at : at + width] for at in range(0, len(text), width))
        assert load_board(SMALL, saved(wrapped)) == SOLUTION


def test_the_official_sets_letters_in_either_order_of_motifs(saved, reference_data):
    puzzle = load_puzzle(reference_data / "puzzles/e2.txt")
    board = load_board(puzzle, reference_data / "wild/record_linear230_blackwood.url.txt")
    default = viewer_link(puzzle, board).split("board_edges=")[1][:1024]
    for text in (default, letters(puzzle, board, None)):
        assert load_board(puzzle, saved(text)) == board


def test_lists_that_disagree_are_refused(saved):
    text = sections(SMALL, SOLUTION[:20], random.Random(1))
    with pytest.raises(InputError, match=f"tile {SOLUTION[0].tile} is listed as unused"):
        load_board(SMALL, saved(f"{text}{SOLUTION[0].tile}\n"))
    with pytest.raises(InputError, match="is on the same cell as line 1"):
        load_board(SMALL, saved(f"0,0 {SOLUTION[5].tile} 0\n" + text))
    with pytest.raises(InputError, match="line 1: expected row,column tile turns"):
        load_board(SMALL, saved("0,0 1O 0\n" + text))


@pytest.mark.parametrize("first", [0, 1])
def test_clues_in_a_tile_files_comments(saved, first):
    for seed, shape in enumerate(SHAPES[2:]):
        dice, (puzzle, solution) = random.Random(seed), generate(*shape, seed=seed)
        clues = (solution[-1], *dice.sample(solution[:-1], 3))
        read = load_puzzle(saved(edited(commented(puzzle, clues, first), dice)))
        assert (read.columns, read.tiles, read.clues) == (puzzle.columns, puzzle.tiles, clues), seed


def test_commented_clues_are_never_dropped_or_misplaced(saved):
    text = commented(SMALL, SOLUTION[7:8])
    for damaged in ("3 1 1", "3 1 1 x", "3 1 1 0 2", "3 9 9 0"):
        with pytest.raises(InputError, match="line 1"):
            load_puzzle(saved(f"# PieceFixePosition: {damaged}\n{text}"))
    notices = []
    load_puzzle(saved(f"# hint: 3 1 1 0\n{text}"), notify=notices.append)
    assert "line 1 may be a clue" in notices[0]

    tall, solution = generate(4, 7)
    path = saved(commented(tall, solution[5:6]))
    with pytest.raises(InputError, match="give --size 7x4 or --size 4x7"):
        load_puzzle(path)
    assert load_puzzle(path, size="4x7").clues == solution[5:6]


@pytest.mark.parametrize(
    "text",
    [
        "[Pieces]\n1=4-4-2-2\n2=4-5-2-2\n",
        "n = 6;\npieces = [|2,2,0,0,\n|2,3,0,0,|];\n",
        "+-------+\n|\\  0  /|\n|0  X  1|\n|/  2  \\|\n+-------+\n",
    ],
)
def test_another_format_is_refused_with_those_that_are_read(saved, text):
    with pytest.raises(InputError, match=r"the formats that are read: .*E2C"):
        load_puzzle(saved(text))
    with pytest.raises(InputError, match=r"the formats that are read: .*grid"):
        load_board(SMALL, saved(text))


@pytest.mark.parametrize(
    ("head", "form"),
    [
        ("", "{0},{1},{2},"),
        ("", "{0};{1};{2};"),
        ("", "{2},{1},{0},"),
        ("tile,column,row,turns\n", "{0},{1},{2},"),
        ("tile,column,row,turns\n", "{0},{1},{2}"),
        ("tile\tx\ty\trotation\n", "{0}\t{1}\t{2}\t"),
        ("tile,turns,column,row\n", "{0},,{1},{2}"),
        ("# tile column row rotation\n", "{0},{1},{2},"),
        ("cell,tile,turns\n", "{cell},{0},"),
    ],
)
def test_an_empty_turns_column_is_named(saved, head, form):
    def listing(board):
        return saved(head + "".join(form.format(*clue, cell=SMALL.cell(clue)) + "\n" for clue in board))

    with pytest.raises(InputError, match=r"line [12]: the turns column is empty"):
        load_board(SMALL, listing(SOLUTION))
    with pytest.raises(InputError, match="the turns column is empty"):
        load_puzzle(saved(tile_file(SMALL)), clues=listing(SOLUTION[7:9]))


def test_a_clue_beside_its_tile_needs_its_turns(saved):
    lines = [",".join(map(str, (*edges, 0, 0, 0))) for edges in SMALL.tiles]
    lines[30] = lines[30].replace("0,0,0", "2,2,")
    with pytest.raises(InputError, match="line 31: the turns column is empty"):
        load_puzzle(saved("\n".join(lines)))
