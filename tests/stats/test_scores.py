"""Comparing corners by score."""

import csv
import io
from collections import Counter
from dataclasses import replace
from statistics import fmean

import pytest
from stats.records import SOLUTION, score_record, with_rows, with_summary

from e2par.errors import InputError
from e2par.methods import IMPROVE
from e2par.stats.compare import compare_corners
from e2par.stats.walks import weightiest
from e2par.views.passes import corner_means
from e2par.views.reports import plots
from e2par.views.reports.html import _command, report_html
from e2par.views.reports.stats_csv import write_csv
from e2par.views.reports.stats_table import corner_table, heading, short_form, stats_table

RUN = score_record(passes={64: 30, 1024: 20, 4096: 2}, bonus={3: 2, 4: 2, 9: -2})


@pytest.fixture(scope="module")
def comparison():
    return compare_corners(RUN, repeats=32)


def test_a_planted_difference_is_found_named_and_backed(comparison):
    verdict, ranking = comparison.verdict, comparison.ranking
    assert comparison.experiment.compared.name == "beam passes of width 1,024"
    assert (verdict.outcome, verdict.higher, verdict.lower, verdict.twins) == ("differ", (3, 4), (9,), None)
    assert ranking.command == ("e2par", "resume", "run-1", "--corners", "3,4")
    assert ranking.places[-1].id == 9
    assert comparison.measure.means[3].low > comparison.measure.means[5].high
    assert short_form(RUN).endswith("e2par resume run-1 --corners 3,4")


def test_equal_corners_are_seldom_told_apart_and_intervals_hold_their_mean():
    comparisons = [compare_corners(score_record(seed, {1024: 6}), repeats=0) for seed in range(120)]
    assert sum(len(each.ranking.back) < 24 for each in comparisons) <= 9
    means = [mean for each in comparisons for mean in each.measure.means.values()]
    assert 0.935 < fmean(low <= 46 <= high for _, low, high in means) < 0.965


def test_too_few_passes_of_any_one_width():
    comparison = compare_corners(score_record(passes={64: 4, 256: 4}), repeats=0)
    assert comparison.verdict.outcome == "too few passes" and "of one width" in comparison.verdict.text
    assert {place.rank for place in comparison.ranking.places} == {1}


def test_a_target_that_was_reached_is_raised():
    command = compare_corners(with_summary(RUN, status="reached"), repeats=0).ranking.command
    assert command[-2:] == ("--target", str(RUN.summary.best_score + 1))


def test_json_and_csv_hold_the_scores(comparison):
    stored = {each.walk["width"]: each.totals.by_worth for each in RUN.work if each.tree == 5}
    row = comparison.to_json()["corners"][4]
    assert {int(score): n for score, n in row["scores"].items()} == stored[1024]
    assert row["mean_score"]["estimate"] == pytest.approx(fmean(stored[1024].elements()))
    assert (row["passes"], row["passes_by_max_placed"], row["deep_arrivals_per_billion"]) == (20, {}, None)
    out, listed = io.StringIO(), {width: Counter() for width in stored}
    write_csv(comparison, "score", out)
    for line in csv.DictReader(out.getvalue().splitlines()):
        if line["id"] == "5":
            listed[int(line["width"])][int(line["score"])] += int(line["passes"])
    assert listed == stored
    with pytest.raises(InputError, match="--per score"):
        write_csv(comparison, "pass", out)


def test_the_table_and_the_page_speak_of_scores(comparison):
    text, page = stats_table(comparison, 80), report_html(comparison)
    assert max(map(len, text.splitlines())) < 80
    for output in (" ".join(text.split()), page):
        assert f"best score {RUN.summary.best_score} of 60" in output and "arrivals" not in output
    for title in ("Score by corner", "Score against CPU time", "Scores so far", "Best board"):
        assert f"<h2>{title}</h2>" in page
    assert "e2par sweep PUZZLE --clues none --goal score --seed 1 --time 9s" in page
    assert "does not repeat a device's passes" in page


def test_the_best_score_is_plotted_to_the_end_of_the_run(comparison):
    (line,) = plots.score_against_time(comparison).axes[0].lines
    assert line.get_xydata().tolist()[1:] == [[4, RUN.summary.best_score], [18, RUN.summary.best_score]]


@pytest.mark.parametrize(("passes", "width"), [({64: 6, 4096: 1}, 64), ({64: 2, 4096: 2}, 4096)])
def test_a_runs_table_and_its_verdict_use_one_walk_and_one_interval(passes, width):
    run = score_record(passes=passes)
    comparison, means = compare_corners(run, repeats=0), corner_means(run.summary)
    assert comparison.experiment.compared.walk["width"] == width
    for corner, (mean, _, high) in comparison.measure.means.items():
        assert means[corner] == pytest.approx((mean, high - mean))


def test_no_full_board_has_no_score_and_a_score_of_0_is_shown():
    def compared(worth, best):
        run = with_rows(RUN, lambda row: {"worth": worth, "best_score": 0, "best": best})
        return compare_corners(with_summary(replace(run, work=[]), records=()), repeats=0)

    empty, zero = compared(-1, SOLUTION[:3]), compared(0, SOLUTION)
    assert "no full board" in heading(empty) and "score 0" not in report_html(empty)
    header, rows = corner_table(zero)
    assert "best score 0 of 60" in heading(zero) and rows[0][header.index("score")] == "0"


@pytest.mark.parametrize(("clues", "word"), [((), "none"), (SOLUTION[14:15], "CLUES")])
def test_the_command_that_repeats_an_improvement_states_its_clues(clues, word):
    settings = replace(RUN.summary.settings, method=IMPROVE, start=SOLUTION, by_corner=False)
    run = with_summary(RUN, settings=settings, puzzle=replace(RUN.summary.puzzle, clues=clues))
    assert _command(run).startswith(f"e2par improve PUZZLE BOARD --clues {word} --seed 1 ")


def test_a_tie_between_walks_goes_to_the_newest_version():
    old, new = (replace(RUN.work[0].walk, version=version) for version in (1, 2))
    assert weightiest({old: [6, 6], new: [6, 6]}, 2) == weightiest({new: [6, 6], old: [6, 6]}, 2) == new
    assert weightiest({old: [6, 7], new: [6, 6]}, 2) == old
