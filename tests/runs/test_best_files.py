"""The names of the files that hold a run's best boards."""

import shutil
from pathlib import Path

import pytest
from runs.support import ENDLESS, scrambled

import e2par

pytestmark = pytest.mark.usefixtures("inline")


def names(summary):
    assert e2par.load_board(summary.puzzle, summary.best_board) == summary.best
    return sorted(file.name for file in (summary.run / "best").iterdir())


def test_only_a_sweep_names_its_files_after_corners():
    oblong = e2par.generate(5, 3, seed=3, frame_colours=2, inner_colours=3)[0]
    assert names(e2par.solve(ENDLESS, placements=100)) == ["board.clues"]
    assert names(e2par.solve(oblong, find_all=True)) == ["board-2.clues", "board.clues"]
    assert names(e2par.sweep(ENDLESS, placements=100, corners=[3])) == ["corner-03.clues"]


def test_a_folder_of_format_2_gets_the_file_on_resuming():
    shutil.copytree(Path(__file__).parents[1] / "fixtures/format-2/improve", "run")
    assert names(e2par.resume("run", passes=1)) == ["board.clues"]


def test_the_picture_and_the_link_are_of_the_best_board_all_along(eager):
    def current(summary):
        if summary.best_board:
            picture = (summary.run / "best.svg").read_text()
            assert picture == e2par.board_svg(ENDLESS, summary.best) and 'stroke="#e00000"' in picture
            assert (
                summary.run / "best-link.txt"
            ).read_text() == f"{e2par.viewer_link(ENDLESS, summary.best)}\n"
            seen.add(summary.best_score)

    seen, poor = set(), scrambled(*e2par.generate(12, 12, seed=1))
    summary = e2par.improve(ENDLESS, poor, width=1, passes=1, seed=1, progress=current)
    assert len(seen) > 1
    current(e2par.merge([summary.run]))
    current(e2par.read_run(e2par.back_up(summary.run, "copy")).summary)
