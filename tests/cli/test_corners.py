import json
from dataclasses import replace

import typer
from typer.testing import CliRunner

from e2par import load_puzzle
from e2par.cli.corners import corners
from e2par.formats.e2rs import clues_text, tiles_text
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import generate

APP = typer.Typer()
APP.command()(corners)


def run(puzzle, line):
    return CliRunner().invoke(APP, f"- {line}", tiles_text(puzzle), catch_exceptions=False).stdout


def test_each_placement_is_written_for_both_programs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    puzzle, _ = generate(5, 5, clues=1)
    (tmp_path / "clues").write_text(clues_text(puzzle.clues))
    assert len(run(puzzle, "--clues clues --out out --e2c").splitlines()) == 25
    for placement in corner_placements(puzzle):
        expected = {*puzzle.clues, *placement.clues}
        for given in (
            {"clues": f"out/corner-{placement.id:02}.clues"},
            {"board": f"out/board-{placement.id:02}.txt"},
        ):
            loaded = load_puzzle("out/pieces.txt", **given)
            assert (loaded.tiles, set(loaded.clues)) == (puzzle.tiles, expected)


def test_touching_corners_that_clash_are_marked():
    puzzle = replace(generate(2, 2)[0], tiles=((0, 1, 4, 0), (0, 0, 2, 1), (4, 3, 0, 0), (2, 0, 0, 3)))
    listing = json.loads(run(puzzle, "--json"))["corners"]
    assert [corner["id"] for corner in listing] == list(range(1, 25))
    fitting = [corner["tiles"] for corner in listing if not corner["clash"]]
    assert fitting == [[1, 2, 3, 4], [2, 4, 1, 3], [3, 1, 4, 2], [4, 3, 2, 1]]
