"""A method needs no change outside its own folder."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from methods.toy import SCATTER

import e2par
from e2par.cli.runs import runs
from e2par.methods import METHODS
from e2par.puzzle.generate import generate
from e2par.puzzle.score import check_board
from e2par.runs.summary import PassUnderWay
from e2par.views.figures import FIGURES
from e2par.views.live.dashboard import dashboard
from e2par.views.live.log_lines import progress_line
from e2par.views.reports.html import report_html
from e2par.views.reports.stats_table import stats_table
from e2par.views.reports.summary import summary_text
from e2par.views.terminal import Terminal

PUZZLE, _ = generate(6, 6, seed=1)
DEFAULTS = {"search/settings.py", "bench/measure.py", "bench/workload.py"}  # of --goal


@pytest.fixture(scope="module")
def summaries(tmp_path_factory):
    """Of a toy run, and of its resumption."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(METHODS, SCATTER.name, SCATTER)
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        out = tmp_path_factory.mktemp("runs") / "toy"
        first = e2par.sweep(PUZZLE, method=SCATTER, corners=[1, 2, 3], passes=2, seed=1, workers=2, out=out)
        yield first, e2par.resume(out, passes=6, workers=2)


def test_it_runs_and_resumes(summaries):
    first, last = summaries
    assert (first.passes, last.passes, last.placements, last.workers_lost) == (6, 18, 18 * 32, 0)
    assert check_board(PUZZLE, last.best).score == last.best_score == max(last.passes_by_worth)
    assert e2par.read_run(last.run).summary.passes_by_worth == last.passes_by_worth


def test_the_live_views_show_its_figures(summaries):
    summary = replace(summaries[1], under_way=(PassUnderWay(1, None, 0.5),))
    frame = "\n".join(dashboard(summary, {}, None, Terminal(140, 50, None)))
    for text in (
        "e2par scatter",
        "Passes     18",
        "Placements 576",
        f"Best score {summary.best_score} of 60",
    ):
        assert text in frame
    assert "Passes by score" in frame and "pass 50%" in frame and "Backtracks" not in frame
    line = progress_line(summary, {})
    assert f"576 placements, best score {summary.best_score} of 60" in line
    assert "passes 18 (scatter: " in line and "1 under way (one at 50%)" in line


def test_the_final_summary_and_the_list_show_it(summaries, capsys):
    summary = summaries[1]
    text = summary_text(summary, picture=None, link=None)
    assert f"the best score is {summary.best_score} of 60" in text and "scatter, seed 1" in text
    runs(summary.run.parent)
    assert f"score {summary.best_score}" in capsys.readouterr().out


def test_stats_compares_its_corners(summaries):
    comparison = e2par.compare_corners(summaries[1].run, repeats=0)
    assert "compared 3 corners, over 18 passes" in " ".join(stats_table(comparison, 100).split())
    rows = json.loads(json.dumps(comparison.to_json()))["corners"]
    assert [sum(row["scores"].values()) for row in rows] == [6, 6, 6]
    page = report_html(comparison)
    assert "Score by corner" in page and "e2par scatter PUZZLE" in page


def test_every_figure_that_a_method_names_is_declared():
    assert {name for method in METHODS.values() for name in method.figures} == FIGURES.keys()


def outside_the_methods(pattern):
    """The files of the package that match, less those whose job it is to know a goal."""
    package = Path(e2par.__file__).parent
    files = {path.relative_to(package).as_posix(): path for path in package.rglob("*")}
    return {
        name
        for name, path in files.items()
        if path.suffix in (".py", ".html") and not name.startswith(("methods/", "engines/", "search/goal.py"))
        if re.search(pattern, path.read_text(encoding="utf-8"))
    }


def test_only_methods_and_their_engines_name_a_goal():
    assert outside_the_methods(r"\b(SCORE|SOLVE)\b(?! = )") <= DEFAULTS


def test_nothing_else_tests_the_goal_or_the_method():
    comparing = r"\.(goal|method)(\.name)? (is|==|!=|in|not in) |\b(goal|method)(\.name)? (==|!=) "
    constants = r"(\bis|\bis not|==|!=) (SCORE|SOLVE|BACKTRACK|BEAM|IMPROVE)\b"
    assert not outside_the_methods(rf"{comparing}|{constants}|settings\.start is ")
