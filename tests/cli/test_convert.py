from dataclasses import replace
from xml.etree import ElementTree

import pytest
import typer
from typer.testing import CliRunner

from e2par import load_board, load_puzzle
from e2par.cli.convert import convert
from e2par.e2c.config import read_config
from e2par.errors import InputError
from e2par.formats.e2rs import clues_text, tiles_text
from e2par.formats.palette import palette
from e2par.formats.svg import board_svg
from e2par.puzzle.generate import generate, stand_in

PUZZLE, SOLUTION = generate(6, 6, seed=5, clues=2)
APP = typer.Typer()
APP.command()(convert)


def run(line):
    return CliRunner().invoke(APP, line, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "tiles": tiles_text(PUZZLE),
        "clues": clues_text(PUZZLE.clues),
        "full": clues_text(SOLUTION),
        "part": clues_text(SOLUTION[:9]),
        "twice": clues_text((SOLUTION[0], SOLUTION[1]._replace(tile=SOLUTION[0].tile))),
        "oblong": tiles_text(generate(6, 5, inner_colours=30)[0]),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_puzzle_goes_through_e2c_and_back():
    run("tiles --clues clues --to e2c --out e2c")
    config = read_config("e2c")
    run([str(config.piecefile), "--board", str(config.boardfile), "--to", "e2rs", "--out", "back.txt"])
    assert load_puzzle("back.txt", clues="back.clues") == PUZZLE


@pytest.mark.parametrize("form", ["e2rs", "e2o", "clues", "grid", "et2", "url", "e2c-board"])
def test_a_board_comes_back(folder, form):
    (folder / "out").write_text(run(f"tiles full --to {form}").stdout)
    assert load_board(PUZZLE, "out") == SOLUTION


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tiles part --to e2o", "full board"),
        ("tiles part --to e2rs", "empty cells"),
        ("tiles twice --to url", "repeats"),
        ("oblong --to e2c", "square"),
        ("oblong --to url", "motifs for 22 colours"),
        ("tiles --to clues --out tiles", "--force"),
        ("tiles --to clues --out tiles/x", "cannot be written"),
    ],
)
def test_what_would_lose_something_is_refused(folder, line, cause):
    with pytest.raises(InputError, match=cause):
        run(line)
    assert (folder / "tiles").read_text() == tiles_text(PUZZLE)


def test_clues_that_a_tile_file_drops_are_mentioned():
    result = run("tiles --clues clues --to e2rs")
    assert result.stdout == tiles_text(PUZZLE)
    assert "--to clues" in result.stderr


def test_the_picture_numbers_its_tiles_and_marks_mismatches():
    picture = ElementTree.fromstring(run("tiles part --to svg").stdout)
    assert [text.text for text in picture.findall("{*}g/{*}text")] == [
        str(clue.tile) for clue in SOLUTION[:9]
    ]
    twisted = SOLUTION[7]._replace(rotation=(SOLUTION[7].rotation + 2) % 4)
    marks = [board_svg(PUZZLE, (*SOLUTION[:7], last)).count("#e00000") for last in (SOLUTION[7], twisted)]
    assert marks == [1, 2]  # the legend has one


def test_a_name_stays_text_in_the_picture():
    text = board_svg(replace(PUZZLE, name="<b>&\x1b\xe9"), ())
    assert text.isascii()
    assert ElementTree.fromstring(text).find("{*}title").text.startswith("<b>&\\x1b\xe9")


def test_every_colour_has_its_own_shade():
    assert len(set(palette(stand_in()).values())) == 23
    assert len(set(palette(generate(16, 16, frame_colours=9, inner_colours=54)[0]).values())) == 64
