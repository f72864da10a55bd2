import json
from dataclasses import replace

import pytest
import typer
from typer.testing import CliRunner

from e2par.cli.check import check
from e2par.errors import InputError
from e2par.formats.e2rs import clues_text, tiles_text
from e2par.formats.viewer import viewer_link
from e2par.puzzle.generate import generate
from e2par.views.clues import clue_lines

PUZZLE, SOLUTION = generate(5, 5, seed=1, clues=1)
APP = typer.Typer()
APP.command()(check)


def run(*arguments, tiles=None):
    return CliRunner().invoke(
        APP, ["-", *map(str, arguments)], tiles or tiles_text(PUZZLE), catch_exceptions=False
    )


def test_a_solution_as_json(tmp_path):
    (tmp_path / "clues").write_text(clues_text(PUZZLE.clues))
    result = run(viewer_link(PUZZLE, SOLUTION), "--clues", tmp_path / "clues", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["columns"], report["official"]) == (0, True, 5, False)
    assert report["clues"] == [PUZZLE.clues[0]._asdict()]
    assert report["board"].items() >= {"placed": 25, "score": 40, "mismatches": 0, "solved": True}.items()
    assert report["board"]["clues_held"] == [PUZZLE.clues[0].tile]


def test_gaps_and_mismatches_pass_and_are_listed():
    result = run(viewer_link(PUZZLE, (*SOLUTION[:6], SOLUTION[6]._replace(row=1, column=2, rotation=0))[1:]))
    assert result.exit_code == 0
    assert "Mismatch" in result.stdout
    assert (
        f"tile {SOLUTION[6].tile} at column 2, row 1: its north side is a colour on the outside"
        in result.stdout
    )


@pytest.mark.parametrize(("tile", "line"), [(SOLUTION[0].tile, "Repeated"), (26, "Foreign")])
def test_a_repeated_or_invented_tile_fails(tmp_path, tile, line):
    (tmp_path / "board").write_text(clues_text((SOLUTION[0], SOLUTION[12]._replace(tile=tile))))
    result = run(tmp_path / "board")
    assert result.exit_code == 1
    assert f"{line:<10} tile {tile}" in result.stdout


def test_an_odd_colour_fails():
    result = run("--json", tiles="2\n0 0 1 1\n0 0 1 1\n0 0 1 1\n0 0 1 2\n")
    assert result.exit_code == 1
    assert "colours 1 and 2" in json.loads(result.stdout)["faults"][0]
    assert json.loads(result.stdout)["suspects"] == [4]
    assert "line 5" in result.stderr


def test_the_notice_goes_to_standard_error():
    result = run("--json", tiles=tiles_text(PUZZLE).split("\n", 1)[1])
    assert result.stderr == "standard input: no shape line, so 5x5\n"
    assert json.loads(result.stdout)["ok"]


def test_the_clues_as_they_were_understood():
    clue = SOLUTION[0]
    _, first, *_, more, _ = map(str.strip, clue_lines(replace(PUZZLE, clues=SOLUTION)))
    colours = " ".join(map(str, PUZZLE.edges(clue)))
    assert first == f"tile {clue.tile} at column 1, row 1, rotation {clue.rotation}: N E S W show {colours}"
    assert more == "and 17 more"
    assert clue_lines(replace(PUZZLE, clues=())) == []


def test_standard_input_is_read_once():
    with pytest.raises(InputError, match="only one file"):
        run("-")
