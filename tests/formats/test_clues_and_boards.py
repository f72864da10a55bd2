from dataclasses import replace

import pytest
from formats.several import load_boards

from e2par import load_board, load_puzzle, solve
from e2par.errors import InputError
from e2par.formats import e2c
from e2par.formats.e2rs import clues_text, solution_text, tiles_text
from e2par.formats.load import load_order
from e2par.formats.viewer import viewer_link
from e2par.puzzle.generate import generate
from e2par.puzzle.model import Clue
from e2par.puzzle.score import check_board
from e2par.puzzle.tiles import recoloured

PUZZLE, SOLUTION = generate(6, 6, seed=5, clues=3)
BARE = replace(PUZZLE, clues=())
LINK = viewer_link(PUZZLE, SOLUTION)


def listing(form, clues=PUZZLE.clues):
    return "".join(
        form.format(t=t, c=c, r=r, a=a, c0=c - 1, r0=r - 1, cw=-a % 4) + "\n" for t, c, r, a in clues
    )


PLAIN = listing("{t} {c} {r} {a}")


@pytest.fixture
def tiles(saved):
    return saved(tiles_text(PUZZLE))


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (PLAIN, {}),
        ("3\n" + PLAIN, {}),
        ("Clues, saved 2024-01-05\n" + listing("{t} {c} {r} {a} from the box"), {}),
        ("Piece;Row;Col;Dir\n" + listing("{t};{r};{c};{a}"), {}),
        ("x,y,tile,rotation\n" + listing("{c},{r},{t},{a}"), {}),
        ("# format: piece row col rotation\n" + listing("{t} {r} {c} {a}"), {}),
        ("tile,row,column,rotation\n" + listing("{t},{r},{c},{a}"), {"row_first": True}),
        (listing("{t} {r0} {c0} {cw}"), {"row_first": True, "zero_based": True, "clockwise": True}),
        (clues_text(PUZZLE.clues), {"zero_based": True, "clockwise": True}),
    ],
)
def test_clue_dialects(saved, tiles, text, flags):
    assert load_puzzle(tiles, clues=saved(text), **flags) == PUZZLE
    assert load_board(PUZZLE, saved(text), **flags) == PUZZLE.clues


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("l 2 2 0\n" + PLAIN, "line 1: 'l'"),
        ("NaN NaN 2 0\n" + PLAIN, "line 1: 'NaN'"),
        ("1-2-2-0\n" + PLAIN, "line 1"),
        ("tile 1 goes at column 2 and row 2, turned 1\n" + PLAIN, "line 1"),
        (PLAIN + "7 2\n", "line 4"),
        (PLAIN + "7 2 x y\n", "line 4"),
        (PLAIN + "#REF! 2 2 0\n", "line 4"),
        (PLAIN + PLAIN, "line 4: .* repeats"),
        (PLAIN + "37 2 2 0\n", "line 4: there is no tile 37"),
        (listing("{t},{c},,{a}"), "line 1"),
        ("tile,x,y,rotation (clockwise)\n" + listing("{t},{c},{r},{cw}"), "line 1: .* --clockwise"),
    ],
)
def test_bad_clues_are_refused(saved, tiles, text, cause):
    path = saved(text)
    with pytest.raises(InputError, match=f"{path.name}.*{cause}"):
        load_puzzle(tiles, clues=path)


def test_r_and_c_name_the_row_and_column(saved, tiles):
    clues = saved("tile,r,c,rot\n" + listing("{t},{r},{c},{a}", SOLUTION[8:10]))
    assert load_puzzle(tiles, clues=clues).clues == SOLUTION[8:10]


def test_every_convention_that_would_fit_is_named(saved, tiles):
    clue = SOLUTION[8]
    with pytest.raises(InputError, match=r"with --zero-based; give --tiles-from 0 or .* or --row-first$"):
        load_puzzle(tiles, clues=saved(f"{clue.tile} 2 1 0\n"))


def test_a_link_is_not_a_clue_file(saved, tiles):
    with pytest.raises(InputError, match="--start-from"):
        load_puzzle(tiles, clues=saved(viewer_link(BARE, SOLUTION)))


def test_official_clues_are_refused_for_another_set(tiles):
    with pytest.raises(InputError, match="another set"):
        load_puzzle(tiles, clues="centre")


def test_e2c_codes_count_clockwise_turns():
    assert [e2c.code(Clue(256, 1, 1, rotation)) for rotation in range(4)] == [256, 1024, 768, 512]
    assert e2c.code(Clue(208, 3, 3, 1)) == 976


def test_e2c_files_come_back(saved):
    pieces, text = saved(e2c.pieces_text(PUZZLE)), e2c.board_text(PUZZLE)
    assert load_puzzle(pieces, board=saved(text)) == PUZZLE
    assert load_puzzle(pieces, board=saved(text.replace(",1,1,2", ",1,\r\n1,2"))) == PUZZLE
    assert load_board(PUZZLE, saved(text)) == PUZZLE.clues
    for wrong in (text.replace("-", "", 1), text.replace("2,", "", 1), text.replace("-", "-9999", 1)):
        with pytest.raises(InputError, match="line"):
            load_puzzle(pieces, board=saved(wrong))


@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (4, 4), (5, 5), (2, 4), (4, 2), (7, 3), (16, 16)])
@pytest.mark.parametrize("seed", range(3))
def test_boards_come_back_from_every_format(saved, shape, seed):
    puzzle, solution = generate(*shape, seed=seed, clues=2)
    exact = [clues_text, lambda board: listing("{t} {c} {r} {a}", board), lambda b: viewer_link(puzzle, b)]
    for write in exact:
        for board in (solution, solution[1:5], solution[-1:]):
            read = load_board(puzzle, saved(write(board)))
            assert [(c[:3], puzzle.edges(c)) for c in read] == [(c[:3], puzzle.edges(c)) for c in board]
    if shape[0] == shape[1]:
        assert load_board(puzzle, saved(e2c.e2o_text(puzzle, solution))) == solution
    text = solution_text(puzzle, solution)
    for variant in (text, text.split("\n", 1)[1]):  # it has no tile numbers, so twins may trade places
        assert check_board(puzzle, load_board(puzzle, saved(variant))).solved


def test_twins_are_shared_out_and_the_clues_keep_theirs(saved):
    puzzle, solution = generate(5, 5, frame_colours=1, inner_colours=1, clues=4)
    assert check_board(puzzle, load_board(puzzle, saved(solution_text(puzzle, solution)))).solved
    assert check_board(puzzle, load_board(puzzle, viewer_link(puzzle, solution))).solved


def test_solutions_in_another_dialect(saved):
    cells = [PUZZLE.edges(clue) for clue in SOLUTION]
    shifted = [recoloured(edges, {colour: 20 - colour for colour in range(1, 9)}) for edges in cells]
    for rows in ([(n, s, w, e) for n, e, s, w in cells], [recoloured(c, {0: 99}) for c in cells], shifted):
        assert load_board(PUZZLE, saved("\n".join(",".join(map(str, row)) for row in rows))) == SOLUTION


def test_repeated_and_foreign_tiles_are_kept_for_the_check(saved):
    lines = solution_text(PUZZLE, SOLUTION).splitlines()
    lines[9], lines[10] = lines[8], "9 9 9 9"
    result = check_board(PUZZLE, load_board(PUZZLE, saved("\n".join(lines))))
    assert result.repeated == (SOLUTION[7].tile,)
    assert [(clue.column, clue.row) for clue in result.foreign] == [(4, 2)]


@pytest.mark.parametrize(
    "text",
    [
        f"[InternetShortcut]\r\nURL={LINK}\r\n",
        f"My best: [board]({LINK}), found today",
        f'<a href="{LINK.replace("&", "&amp;")}">here</a>',
        LINK.replace("board_w=6&board_h=6", "puzzle_size=6").replace("#", "?"),
        LINK.replace("&", "%26").replace("=", "%3D"),
        "Look:\n" + "\n".join(LINK[at : at + 72] for at in range(0, len(LINK), 72)) + "\nRegards\n",
    ],
    ids=range(6),
)
def test_links_as_they_are_passed_around(saved, text):
    assert load_board(PUZZLE, saved(text)) == SOLUTION


def test_several_links_are_all_read_or_refused(saved):
    path = saved(f"{LINK}\n{viewer_link(PUZZLE, SOLUTION[:2])}\n")
    assert load_boards(PUZZLE, path) == [SOLUTION, SOLUTION[:2]]
    with pytest.raises(InputError, match="2 boards"):
        load_board(PUZZLE, path)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        (LINK.replace("w=6", "w=5"), "5x6"),
        (LINK.replace("edges=a", "edges="), "144 letters, not 143"),
        (LINK.split("&")[0], "quotes"),
    ],
    ids=range(3),
)
def test_bad_links(link, cause):
    with pytest.raises(InputError, match=cause):
        load_board(PUZZLE, link)


def test_a_saved_board_seeds_a_search(saved, tiles):
    clues, best = saved(PLAIN), saved(clues_text(SOLUTION[:30]))
    assert set(load_puzzle(tiles, clues=clues, start_from=best, first=10).clues) == {
        *SOLUTION[:10],
        *PUZZLE.clues,
    }
    assert load_puzzle(tiles, start_from=LINK).clues == SOLUTION
    with pytest.raises(InputError, match="30 tiles"):
        load_puzzle(tiles, start_from=best, first=31)
    with pytest.raises(InputError, match="first 2 tiles"):
        load_puzzle(tiles, start_from=saved(clues_text((*SOLUTION[:2], SOLUTION[2]._replace(row=2)))))


@pytest.mark.parametrize("cut", [{"first": 7}, {"free": "3,3-6,6"}], ids=str)
def test_a_break_against_a_clue_that_was_cut_off_frees_its_tile(saved, tiles, cut):
    clue, turned = SOLUTION[14], SOLUTION[13]._replace(rotation=(SOLUTION[13].rotation + 1) % 4)
    start, told = (*SOLUTION[:6], turned, clue), []
    assert len(check_board(BARE, start).mismatches) == 1
    puzzle = load_puzzle(tiles, clues=saved(clues_text((clue,))), start_from=start, notify=told.append, **cut)
    assert set(puzzle.clues) == {*SOLUTION[:6], clue} and "the tile beside a break" in told[0]


def test_the_names_of_a_run_and_its_puzzle_are_spelt_out(tiles, tmp_path):
    run = replace(solve(BARE, placements=1, workers=1, out=tmp_path / "run"), run="r\x1b")
    other = replace(generate(6, 6, seed=6)[0], name="p\x1b")
    for puzzle, cause in [(BARE, r"r\\x1b: --first"), (other, r"r\\x1b is .*: p\\x1b")]:
        with pytest.raises(InputError, match=cause):
            load_puzzle(tiles, start_from=replace(run, puzzle=puzzle), first=37)


def test_orders(saved):
    cells = [column + 6 * row for column in range(6) for row in range(6)]
    lines = [f"{cell % 6 + 1},{cell // 6 + 1}" for cell in cells]
    assert load_order(BARE, saved("\n".join(["column,row", *lines]))) == tuple(cells)
    last = replace(BARE, clues=SOLUTION[-1:])
    assert load_order(last, saved("\n".join(lines[:-1]))) == tuple(cells)
    for wrong, cause in [
        (lines[:-1], "column 6, row 6 is missing"),
        ([*lines, "1,1"], "line 37: .* line 1 too"),
        (["0,1", *lines], "line 1: .* off the"),
        ([*lines[:7], *lines[8:], lines[7]], "line 36: column 2, row 2 meets 4"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_order(BARE, saved("\n".join(wrong)))
