import pytest
import typer
from typer.testing import CliRunner

from e2par import load_board, load_puzzle
from e2par.cli import generate as command
from e2par.errors import InputError
from e2par.formats.e2rs import tiles_text
from e2par.puzzle.generate import generate
from e2par.puzzle.score import check_board

APP = typer.Typer()
APP.command()(command.generate)


def run(line):
    return CliRunner().invoke(APP, line, catch_exceptions=False)


def test_the_tiles_go_to_standard_output():
    assert run("--size 5x3 --seed 9").stdout == tiles_text(generate(5, 3, seed=9)[0])


@pytest.mark.parametrize("clues", [0, 3])
def test_a_folder_gets_the_clues_and_the_solution(tmp_path, monkeypatch, clues):
    monkeypatch.chdir(tmp_path)
    run(f"--size 7 --clues {clues} --out new")
    puzzle = load_puzzle("new/puzzle.txt", clues="new/puzzle.clues")
    assert puzzle == generate(7, 7, clues=clues)[0]
    assert check_board(puzzle, load_board(puzzle, "new/solution.txt")).solved
    with pytest.raises(InputError, match="--force"):
        run("--out new")
    run("--out new --force")
    assert load_puzzle("new/puzzle.txt").columns == 6


@pytest.mark.parametrize("line", ["--size 17x16", "--size big", "--clues 2"])
def test_refusals(line):
    with pytest.raises(InputError):
        run(line)
