"""Results say which clues they are about, and what a run found itself."""

from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import ENDLESS, puzzle_file

import e2par
from e2par.formats import e2c
from e2par.formats.e2rs import clues_text
from e2par.views.clues import described
from e2par.views.live.log_lines import Events
from e2par.views.reports.html import report_html

PUZZLE, SOLUTION = e2par.generate(4, 4, seed=1)
WRONG = SOLUTION[5]._replace(rotation=SOLUTION[5].rotation ^ 1)


def test_no_solution_comes_with_the_clues(cli):
    Path("wrong.clues").write_text(clues_text([WRONG]))
    for name, text in e2c.folder(replace(PUZZLE, clues=(WRONG,))).items():
        Path(name).write_text(text)
    given = [puzzle_file(PUZZLE), "--clues", "wrong.clues"]
    assert cli.json("sweep", *given, "--out", "run")["status"] == "exhausted"
    lines = [["solve", *given], ["sweep", *given, "--placements", 1], ["estimate", *given, "--workers", 1]]
    for line in [*lines, ["e2c"], ["resume", "run"], ["merge", "run"], ["watch", "run"]]:
        text = cli(*line).stdout
        assert "no solution" in text and described(WRONG) in text, line
        assert cli.json(*line)["clues"] == [WRONG._asdict()], line
    assert described(WRONG) in cli("stats", "run").stdout
    comparison = e2par.compare_corners("run", repeats=0)
    assert described(WRONG) in report_html(comparison) and described(WRONG) in comparison._repr_html_()
    events, summary = Events(), e2par.read_run("run").summary
    assert described(WRONG) in "".join(events.lines(summary)) and events.lines(summary) == []


def test_corners_that_clash_come_with_the_clues(cli):
    Path("edge.clues").write_text(clues_text(SOLUTION[1:2]))
    text = cli("corners", puzzle_file(PUZZLE), "--clues", "edge.clues").stdout
    assert "no solution" in text and described(SOLUTION[1]) in text


def test_runs_shows_the_clues_and_tells_a_given_board_from_a_find(pretend, cli):
    given = e2par.improve(pretend.file, pretend.board, keep=True, out="all/given")
    poor = e2par.solve(ENDLESS, goal="score", passes=1, width=1, seed=1, out="all/poor")
    better = e2par.improve(ENDLESS, poor, passes=1, width=64, seed=1, out="all/better")
    rows = {Path(line.split()[0]).name: line for line in cli("runs", "all").stdout.splitlines()}
    assert "5 clues (official)" in rows["given"] and f"none (given {given.best_score})" in rows["given"]
    assert "no clues" in rows["poor"] and "given" not in rows["poor"]
    assert f"score {better.best_score} (given {poor.best_score})" in rows["better"]
    listed = {Path(run["run"]).name: run for run in cli.json("runs", "all")["runs"]}
    assert [name for name in listed if listed[name]["best_is_given"]] == ["given"]
    assert listed["given"]["clues"] == [clue._asdict() for clue in pretend.clues]
    assert "the board that was given" in cli("resume", "all/given").stdout


@pytest.mark.parametrize("command", ["solve", "sweep"])
def test_an_exact_search_of_the_official_tiles_tells_of_the_other_goal(pretend, cli, command):
    done = cli(command, pretend.file, "--placements", 1)
    assert "--goal score" in done.stderr and "--goal score" in done.stdout
    assert "--goal score" not in cli(command, puzzle_file(ENDLESS, "other.txt"), "--placements", 1).output


def test_the_librarys_json_has_the_clues():
    puzzle = replace(PUZZLE, clues=(WRONG,))
    for result in (e2par.solve(puzzle, workers=1), e2par.estimate(puzzle, workers=1, seconds=0)):
        assert result.to_json()["clues"] == [WRONG._asdict()]
