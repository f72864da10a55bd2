"""A board, or the official clues on a turned board, settle how a clue file is read."""

import json
from itertools import product
from pathlib import Path

import pytest
from formats.test_layout_cases import within

import e2par
from e2par import InputError
from e2par.formats.e2rs import clues_text, tiles_text
from e2par.inputs.resolve import resolve
from e2par.puzzle.symmetry import turn_board

PUZZLE, SOLUTION = e2par.generate(7, 7, seed=2)
INNER = [c for c in SOLUTION if 2 < c.column < 7 and 2 < c.row < 7 and c.column != c.row and c.rotation % 2]
assert len(INNER) >= 3
CONVENTIONS = list(product((0, 1), repeat=4))


def written(clues, zero_based=0, tiles_from_0=0, clockwise=0, row_first=0):
    lines = []
    for tile, *place, turns in clues:
        place = [value - zero_based for value in (place[::-1] if row_first else place)]
        lines.append((tile - tiles_from_0, *place, -turns % 4 if clockwise else turns))
    Path("given.clue").write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
    return "given.clue"


def files(board):
    Path("tiles.txt").write_text(tiles_text(PUZZLE))
    Path("board.clues").write_text(clues_text(board))
    return "tiles.txt", "board.clues"


@pytest.mark.parametrize("convention", CONVENTIONS, ids=str)
def test_a_board_settles_inner_clues(convention):
    (tiles, board), clues = files(SOLUTION), written(INNER[:2], *convention)
    assert resolve(tiles, board, {"clues": clues})[0].clues == tuple(INNER[:2])


def test_a_board_to_start_from_or_to_improve_settles_them_too(inline):
    (tiles, board), clues = files(SOLUTION), written(INNER[:2], 1, 0, 1, 1)
    assert e2par.load_puzzle(tiles, clues=clues, start_from=board, first=0).clues == tuple(INNER[:2])
    assert e2par.improve(tiles, board, clues=clues).puzzle.clues == tuple(INNER[:2])


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("zero_based", [0, 1])
def test_a_clue_that_the_board_breaks_stays_broken(cli, count, zero_based):
    board = [tile._replace(rotation=tile.rotation ^ 2) if tile == INNER[0] else tile for tile in SOLUTION]
    report = cli.json("check", *files(board), "--clues", written(INNER[:count], zero_based))
    assert not report["ok"] and INNER[0].tile in report["board"]["clues_contradicted"]
    if count == 3:
        assert report["board"]["clues_contradicted"] == [INNER[0].tile]


def test_a_board_does_not_overrule_a_flag(cli):
    assert cli("check", *files(SOLUTION), "--clues", written(INNER, 1), "--one-based").exit_code == 1


@pytest.mark.parametrize(
    ("turns", "convention"),
    [(3, (0, 0, 0, 0)), (1, (1, 0, 1, 1)), (2, (1, 1, 0, 0)), (3, (0, 0, 1, 0))],
    ids=str,
)
def test_the_official_clues_on_a_turned_board(e2, turns, convention):
    clues = turn_board(e2.puzzle, e2.clues, turns)
    assert e2par.load_puzzle(e2.file, clues=written(clues, *convention)).clues == clues


def test_the_centre_clue_alone_on_a_turned_board(real):
    clues = turn_board(real.puzzle, real.clues[:1], 3)
    assert e2par.load_puzzle(real.file, clues=written(clues, 1, 0, 1, 1)).clues == clues


def test_a_board_settles_the_upright_official_clues_too(e2):
    clues = written(e2.clues, 1, 0, 1)
    with pytest.raises(InputError, match="--zero-based"):
        e2par.load_puzzle(e2.file, clues=clues)
    assert resolve(e2.file, e2.board, {"clues": clues})[0].clues == e2.clues


def test_real_clue_files(reference_data, cli, monkeypatch):
    monkeypatch.chdir(reference_data / "layouts-2")
    cases = [case for case in json.loads(Path("cases.json").read_text()) if "--clues" in case["args"]]
    assert cases
    for case in cases:
        if "expect" in case:
            assert within(case["expect"], cli.json("check", *case["args"])), case["name"]
        else:
            with pytest.raises(InputError, match=case["expect_error"]):
                cli("check", *case["args"])
