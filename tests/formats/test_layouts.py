"""Boards and clues in every layout and convention come back the same or are refused. Never as others."""

import json
import os
import random
from dataclasses import asdict, replace

import pytest
from formats.other_tools import LAYOUTS, Habits, laid, ordered, tile_file, with_breaks, write

from e2par import load_board, load_puzzle
from e2par.errors import InputError
from e2par.formats.e2c import e2o_text
from e2par.formats.e2rs import clues_text, tiles_text
from e2par.formats.layouts.grid import grid_text
from e2par.formats.viewer import viewer_link
from e2par.puzzle.generate import generate
from e2par.puzzle.model import turned
from e2par.puzzle.score import check_board

ROUNDS = int(os.environ.get("E2PAR_FUZZ_EXAMPLES", 60))
FULL, FULL_SOLUTION = generate(16, 16, seed=2)
BROKEN = with_breaks(FULL, FULL_SOLUTION, random.Random(0), 6)
SMALL, SOLUTION = generate(6, 6, seed=5)
TOOLS = {
    "clues": Habits(tiles_from=0, clockwise=False),
    "placements": Habits(row_first=True),
    "cells": Habits(),
    "positions": Habits(bottom_up=True),
    "tile-turns": Habits(tiles_from=0),
    "grid": Habits(),
    "edges": Habits(bottom_up=True, sides="NSWE"),
    "model": Habits(),
}


def scene(seed):
    """A puzzle, a full or partial board with breaks, some clues, and a tool's habits."""
    dice = random.Random(seed)
    puzzle, solution = generate(*dice.choice([(4, 4), (5, 5), (6, 6), (7, 4), (3, 5), (8, 8)]), seed=seed)
    board = with_breaks(puzzle, solution, dice, dice.choice([0, 1, 5]))
    size = dice.choice([len(board), dice.randint(2 * puzzle.columns, len(board))])
    board = dice.choice([board[:size], board[-size:]])
    flip = lambda: dice.random() < 0.5  # noqa: E731
    habits = Habits(flip(), dice.randrange(2), flip(), flip(), flip(), "".join(dice.sample("NESW", 4)))
    return dice, puzzle, board, dice.sample(solution, dice.randint(1, 5)), habits


def attempt(read, *arguments, **keywords):
    try:
        return read(*arguments, **keywords)
    except InputError:
        return None


@pytest.mark.parametrize("layout", LAYOUTS)
def test_full_size_boards_as_their_tools_write_them(saved, layout):
    for board in (BROKEN, FULL_SOLUTION[-100:]):
        notices = []
        path = saved(write(layout, FULL, board, TOOLS[layout]))
        assert load_board(FULL, path, notify=notices.append) == board
        assert len(notices) == 1


def test_with_no_flags_a_board_is_the_same_or_refused(saved):
    """The tiles cannot tell a board from the same board turned as a whole."""
    refused = 0
    for seed in range(ROUNDS):
        dice, puzzle, board, _, habits = scene(seed)
        sides = dice.choice(["NESW", "ESWN", "SWNE", "WNES"])  # so every turn is off, unless it is the first
        loaded = load_puzzle(saved(tile_file(puzzle, sides)))
        read = attempt(load_board, loaded, saved(write(dice.choice(LAYOUTS), puzzle, board, habits)))
        refused += read is None
        if read is not None:
            assert laid(loaded, read) in [laid(puzzle, board, turns) for turns in range(4)], seed
    assert refused < ROUNDS / 2


def test_with_the_side_order_given_a_board_is_not_even_turned(saved):
    refused = 0
    for seed in range(ROUNDS):
        dice, puzzle, board, _, habits = scene(seed)
        assert load_puzzle(saved(tile_file(puzzle, habits.sides)), sides=habits.sides) == puzzle
        path = saved(write(dice.choice(LAYOUTS), puzzle, board, habits))
        read = attempt(load_board, puzzle, path, sides=habits.sides)
        refused += read is None
        assert read is None or laid(puzzle, read) == laid(puzzle, board), seed
    assert refused < ROUNDS / 10


def test_flags_settle_any_clue_file(saved):
    for seed in range(ROUNDS):
        dice, puzzle, _, clues, habits = scene(seed)
        layout = dice.choice(["clues", "placements", "cells", "grid"])
        tiles, path = saved(tile_file(puzzle, habits.sides)), saved(write(layout, puzzle, clues, habits))
        read = load_puzzle(tiles, clues=path, layout=layout, **asdict(habits))
        assert set(read.clues) == set(clues), seed


def test_with_no_flags_clues_are_the_same_or_refused(saved):
    """Except where, by chance, the file also fits just as e2rs or the layout's own tool would mean it."""
    refused = lookalikes = 0
    for seed in range(ROUNDS):
        dice, puzzle, _, clues, habits = scene(seed)
        layout = dice.choice(["placements", "cells", "grid"])
        text = write(layout, puzzle, clues, habits)
        read = attempt(
            load_puzzle, saved(tile_file(puzzle, habits.sides)), clues=saved(text), sides=habits.sides
        )
        refused += read is None
        if read and laid(puzzle, read.clues) != laid(puzzle, clues):
            lookalikes += 1
            assert text in (write(layout, puzzle, read.clues, TOOLS[layout]), lines(read.clues, ",")), seed
    assert refused < 0.9 * ROUNDS
    assert lookalikes <= ROUNDS / 50


def test_clues_tell_which_way_up_a_board_lies(saved):
    puzzle, solution = generate(6, 6, seed=5, clues=1)
    path = saved(write("placements", puzzle, solution, Habits(row_first=True, bottom_up=True)))
    assert load_board(puzzle, path) == solution


def test_zero_based_counts_tiles_from_0_too(saved):
    tiles, clues = saved(tile_file(SMALL)), SOLUTION[:1] + SOLUTION[8:9]
    for first in (0, 1):  # the corner tile shows which
        path = saved(write("clues", SMALL, clues, Habits(tiles_from=first, clockwise=False)))
        assert set(load_puzzle(tiles, clues=path, zero_based=True).clues) == set(clues)

    clue, notices = SOLUTION[8], []  # the tiles numbered next to this one are inner tiles too
    path = saved(f"{clue.tile - 1} 2 1 0\n")
    assert load_puzzle(tiles, clues=path, zero_based=True, notify=notices.append).clues[0].tile == clue.tile
    assert "--tiles-from 1 fits too" in notices[0]
    assert load_puzzle(tiles, clues=path, zero_based=True, tiles_from=1).clues[0].tile == clue.tile - 1
    with pytest.raises(InputError, match=r"give --tiles-from 0 or --tiles-from 1$"):
        load_puzzle(tiles, clues=path, zero_based=True, clockwise=True)


def test_clues_that_contradict_the_flags_are_refused(saved):
    with pytest.raises(InputError, match=r"line 1: .* would fit without --zero-based$"):
        load_puzzle(
            saved(tile_file(SMALL)),
            clues=saved(write("clues", SMALL, SOLUTION[-6:], Habits(False, 1, False))),
            zero_based=True,
        )


def test_flags_that_are_meant_for_the_clues_do_not_bind_the_board(saved):
    flags = {"layout": "cells", "zero_based": True, "tiles_from": 0, "clockwise": False}
    board = saved(write("grid", SMALL, SOLUTION, Habits()))
    assert load_board(SMALL, board, **flags) == SOLUTION
    assert (
        load_puzzle(saved(tile_file(SMALL)), clues=saved(clues_text(SOLUTION[:2])), **flags).clues
        == SOLUTION[:2]
    )


def test_one_clue_that_faces_the_wrong_way_is_not_explained_away(saved):
    clue = SOLUTION[1]._replace(rotation=(SOLUTION[1].rotation + 1) % 4)
    with pytest.raises(InputError, match=r"line 1: .* contradicts the border"):
        load_puzzle(saved(tile_file(SMALL)), clues=saved(" ".join(map(str, clue))))


@pytest.mark.parametrize("layout", sorted(set(LAYOUTS) - {"positions"}))
def test_a_repeated_tile_is_left_for_the_check(saved, layout):
    board = (*SOLUTION[:8], SOLUTION[8]._replace(tile=SOLUTION[7].tile), *SOLUTION[9:])
    read = load_board(SMALL, saved(write(layout, SMALL, board, TOOLS[layout])))
    assert check_board(SMALL, read).repeated == (SOLUTION[7].tile,)


@pytest.mark.parametrize("layout", ["placements", "cells", "positions", "tile-turns", "grid"])
def test_another_puzzles_board_is_refused(saved, layout):
    with pytest.raises(InputError, match=rf"line \d+: .*likeliest reading: (?:{layout}|clues|cells)"):
        load_board(generate(6, 6, seed=6)[0], saved(write(layout, SMALL, SOLUTION, TOOLS[layout])))


@pytest.mark.parametrize("layout", ["tile-turns", "grid", "edges", "model"])
def test_a_lost_line_does_not_shift_the_rest(saved, layout):
    lines = write(layout, SMALL, SOLUTION, TOOLS[layout]).splitlines()
    lines[2] = lines[2].replace(" ", " q", 1)
    with pytest.raises(InputError, match="line 3"):
        load_board(SMALL, saved("\n".join(lines)))


def test_what_e2par_writes_comes_back_with_its_breaks(saved):
    writers = [grid_text, lambda p, b: grid_text(p, b, padded=True), lambda _, b: clues_text(b), viewer_link]
    for writer in (*writers, e2o_text):
        assert load_board(FULL, saved(writer(FULL, BROKEN))) == BROKEN
    for writer in writers:
        assert load_board(FULL, saved(writer(FULL, BROKEN[40:200]))) == BROKEN[40:200]
    assert set(map(len, grid_text(FULL, BROKEN[40:200], padded=True).splitlines())) == {6 * 16}


@pytest.mark.parametrize("padded", [False, True])
def test_a_grid_of_a_few_clues_comes_back_with_the_documented_flags(saved, padded):
    tiles, flags = saved(tiles_text(SMALL)), {"tiles_from": 1, "clockwise": True}
    for clue in SOLUTION:
        grid = saved(grid_text(SMALL, (clue,), padded=padded))
        assert load_board(SMALL, grid, **flags) == load_puzzle(tiles, clues=grid, **flags).clues == (clue,)


def test_a_count_of_breaks_above_the_size(saved):
    assert load_board(SMALL, saved("0\n6\n" + write("edges", SMALL, SOLUTION, TOOLS["edges"]))) == SOLUTION


def test_a_shortened_link(saved):
    link = viewer_link(FULL, BROKEN[:100]).split("&board_pieces")[0]
    link = link[: link.index("board_edges=") + len("board_edges=") + 400]
    assert load_board(FULL, link) == load_board(FULL, saved(f"See {link}\nRegards")) == BROKEN[:100]


@pytest.mark.parametrize("layout", ["grid", "tile-turns", "model"])
def test_a_board_is_turned_to_fit_a_shape_line_that_gives_the_rows_first(saved, layout):
    puzzle, solution = generate(7, 4, seed=1)
    sideways, notices = replace(puzzle, columns=4, rows=7), []
    read = load_board(sideways, saved(write(layout, puzzle, solution, TOOLS[layout])), notify=notices.append)
    assert check_board(sideways, read).solved
    assert "--size 7x4" in notices[0]


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def greys_last(edges):
    return min((turned(edges, turns) for turns in range(4)), key=lambda each: [not c for c in each])


def several(words, count, separator):
    return lines((words[at : at + count] for at in range(0, len(words), count)), separator)


UPRIGHT = replace(FULL, tiles=tuple(map(greys_last, FULL.tiles)))
TILE_FILES = {
    "short lines": "16,16,5,17\n"
    + lines(([n, *filter(None, e)] for n, e in enumerate(UPRIGHT.tiles, 1)), ","),
    "leading zero": "0\n" + lines(UPRIGHT.tiles),
    "flags": "1 0 16 16\n" + lines(UPRIGHT.tiles),
    "several a line": several([" ".join(map(str, edges)) for edges in UPRIGHT.tiles], 10, "   "),
    "json": json.dumps({"width": 16, "height": 16, "pieces": UPRIGHT.tiles}, indent=1),
}


@pytest.mark.parametrize("name", TILE_FILES)
def test_full_size_tile_files(saved, name):
    assert load_puzzle(saved(TILE_FILES[name])) == UPRIGHT


def test_letter_tiles_with_x_for_grey(saved):
    words = ["".join("xbcdefghijklmnopqrstuva"[colour] for colour in edges) for edges in FULL.tiles]
    puzzle = load_puzzle(saved(several(words, 10, ",").replace("\n", ",\n")))
    assert puzzle.tiles == tuple(tuple(c + (c == 22) for c in edges) for edges in FULL.tiles)


@pytest.mark.parametrize("shape", [(16, 16), (4, 7)])
def test_an_editors_model_is_a_tile_file_and_a_board(saved, shape):
    puzzle, solution = generate(*shape, seed=1)
    board = with_breaks(puzzle, solution, random.Random(1), 3)
    path = saved("#\n# A model\n#\n\n" + write("model", puzzle, board, Habits()))
    loaded = load_puzzle(path)
    assert (loaded.columns, loaded.rows) == shape
    assert laid(loaded, load_board(loaded, path)) == laid(puzzle, board)


def test_json_hints(saved):
    puzzle, _ = generate(16, 16, seed=2, clues=5)
    hints = [{"pos": puzzle.cell(c), "piece": c.tile - 1, "rot": (4 - c.rotation) % 4} for c in puzzle.clues]
    document = {"width": 16, "height": 16, "pieces": puzzle.tiles, "hints": hints}
    path = saved(json.dumps(document))
    assert load_puzzle(path) == load_puzzle(saved(tile_file(puzzle)), clues=path) == puzzle
    assert set(load_board(replace(puzzle, clues=()), path)) == set(puzzle.clues)
    for change, cause in [
        ({"width": 15}, "width"),
        ({"pieces": [[0, 0, 1], *puzzle.tiles[1:]]}, "piece 0"),
        ({"hints": [{"pos": 1}]}, "a hint needs"),
        ({"hints": [{"pos": 256, "piece": 0, "rot": 0}]}, "off the 16x16 board"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_puzzle(saved(json.dumps(document | change)))
    with pytest.raises(InputError, match="line 1: this is not valid JSON"):
        load_puzzle(saved(json.dumps(document)[:-9]))


def test_a_tile_that_looks_like_a_line_of_flags_stays_a_tile(saved):
    tiles = [ordered(edges, "NESW") for edges in SMALL.tiles]
    at = next(at for at, edges in enumerate(tiles) if edges[1] == 0 and len(set(edges)) == 4)
    spare = iter(range(20, 40))
    names = dict(zip(tiles[at], (1, 0, 5, 7), strict=True))
    tiles = [
        [names.setdefault(c, next(spare) if c not in names else 0) for c in e]
        for e in (tiles[at], *tiles[:at], *tiles[at + 1 :])
    ]
    assert load_puzzle(saved(lines(tiles))).tiles[0] == (1, 0, 5, 7)


@pytest.mark.parametrize("side", [3, 4, 6, 16])
@pytest.mark.parametrize("first", [0, 1])
def test_a_set_with_no_frame_is_refused_as_such(saved, side, first):
    for seed in range(4):
        dice = random.Random(seed)
        down, across = (
            [[dice.randint(first, 9) for _ in range(side + 1)] for _ in range(side + 1)] for _ in "ab"
        )
        cells = [(r, c) for r in range(side) for c in range(side)]
        tiles = [(down[r][c], across[r][c + 1], down[r + 1][c], across[r][c]) for r, c in cells]
        for text in (
            f"{side} {side}\n" + lines(tiles),
            lines(tiles, ""),
            f"0 0 {side} {side}\n" + lines(tiles),
        ):
            with pytest.raises(InputError, match="unframed"):
                load_puzzle(saved(text), allow_unsolvable=True)
