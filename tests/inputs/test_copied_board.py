import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import e2par_run, puzzle_file

import e2par

PUZZLE = e2par.generate(7, 7, seed=3, clues=3)[0]
BARE = e2par.Puzzle(7, 7, PUZZLE.tiles)


def test_a_best_board_takes_its_clues_along_when_it_is_copied_out_of_its_run(tmp_path):
    options = {"width": 2, "passes": 1, "workers": 1}
    run = e2par.solve(PUZZLE, goal="score", out=tmp_path / "a" / "run", **options)
    copy = shutil.copy(run.best_board, tmp_path / "mine.txt")
    assert e2par.load_board(BARE, copy) == run.best
    improved = e2par.improve(BARE, copy, out=tmp_path / "b", **options)
    assert set(improved.puzzle.clues) == set(PUZZLE.clues) <= set(improved.best)
    assert set(PUZZLE.clues) <= set(e2par.load_puzzle(BARE, start_from=copy, first=0).clues)
    assert not e2par.improve(BARE, copy, clues="none", out=tmp_path / "c", **options).puzzle.clues


def test_convert_names_the_clues_and_improve_frees_borrowed_tiles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"width": 2, "passes": 1, "workers": 1}
    first = e2par.solve(PUZZLE, goal="score", out="first", **options)
    second = e2par.solve(
        e2par.load_puzzle(BARE, start_from=first, first=9), goal="score", out="second", **options
    )
    assert len(second.puzzle.clues) > 3
    assert e2par_run(f"convert {puzzle_file(BARE)} second --to clues --out copy.txt").returncode == 0
    for board in ("second", "copy.txt"):
        assert set(e2par.improve(BARE, board, **options).puzzle.clues) == set(PUZZLE.clues)


def test_an_older_runs_clues_are_neither_dropped_nor_forced_on_a_shorter_start(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-2" / "improve", tmp_path / "run")
    theirs = e2par.read_run(run).summary
    assert not theirs.puzzle.borrowed_known
    older = replace(theirs, puzzle=replace(theirs.puzzle, clues=theirs.best[:3]))
    bare = replace(theirs.puzzle, clues=())
    with pytest.raises(e2par.InputError, match="--clues FILE, or --clues none"):
        e2par.load_puzzle(bare, start_from=older, first=0)
    assert not e2par.load_puzzle(bare, start_from=older, first=0, clues="none").clues


def test_an_older_runs_best_file_does_not_stay_to_go_stale(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-2" / "improve", tmp_path / "run")
    (run / "best").mkdir(exist_ok=True)
    (run / "best" / "corner-01.clues").write_text("stale")
    summary = e2par.resume(run, passes=1, workers=1)
    assert list((run / "best").iterdir()) == [summary.best_board]
