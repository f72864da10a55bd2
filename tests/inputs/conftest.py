import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest
from runs.conftest import _in_an_empty_folder, inline  # noqa: F401
from typer.testing import CliRunner

import e2par
from e2par.cli import watching
from e2par.cli.commands import build_app
from e2par.formats.e2rs import tiles_text
from e2par.puzzle import official
from e2par.puzzle.model import Board, Puzzle

CELLS = [(8, 9), (3, 3), (14, 3), (3, 14), (14, 14)]


class Set(NamedTuple):
    """Tiles that pass for the official ones, and a full board with breaks that holds their five clues."""

    file: str
    puzzle: Puzzle
    clues: Board
    board: Board


@pytest.fixture
def pretend(monkeypatch):
    puzzle, solution = e2par.generate(16, 16, seed=3)
    clues = tuple(next(tile for tile in solution if tile[1:3] == cell) for cell in CELLS)
    known = official.Official(clues, {colour: colour for colour in range(23)}, False, True)
    monkeypatch.setattr(official, "_recognise", lambda tiles: known if tiles == puzzle.tiles else None)
    Path("tiles.txt").write_text(tiles_text(puzzle))
    askew = solution[230]._replace(rotation=(solution[230].rotation + 1) % 4)
    return Set(
        "tiles.txt", replace(puzzle, name="tiles.txt"), clues, (*solution[:230], askew, *solution[231:])
    )


@pytest.fixture
def real(reference_data):
    puzzle = e2par.load_puzzle(file := str(reference_data / "puzzles/e2.txt"))
    board = e2par.load_board(puzzle, reference_data / "wild/record_464_fiveclue_riotte.url.txt")
    return Set(file, puzzle, official.official_clues(puzzle), board)


@pytest.fixture(params=["pretend", "real"])
def e2(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def cli(inline, monkeypatch):  # noqa: F811
    """Runs a command in this process, where the pretended set is known."""
    for hook in ("on_stop", "on_suspend"):
        monkeypatch.setattr(watching, hook, lambda _: None)
    monkeypatch.setattr(watching.Watch, "_look_for_a_gpu", lambda *_: None)

    def run(*words):
        app = build_app((words[0],))
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)

    run.json = lambda *words: json.loads(run(*words, "--json").stdout)
    return run
