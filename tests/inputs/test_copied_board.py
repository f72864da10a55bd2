import shutil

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
